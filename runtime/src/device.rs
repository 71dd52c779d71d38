//! Devices, and jobs prepared on them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::job::Resource;
use crate::{Error, Job};

/// The kind of a device, from the most to the least preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with its own memory.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A GPU of a virtual machine.
    Virtual,
    /// None of the others.
    Other,
    /// A software driver.
    Cpu,
}

/// The limits that decide how large a job may be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Workgroups of a dispatch, along each axis.
    pub groups: [u32; 3],
    /// Invocations of a workgroup.
    pub invocations: u32,
    /// Bytes of shared memory.
    pub shared_memory: u32,
    /// Bytes of a storage buffer binding.
    pub storage_range: u32,
    /// Bytes of a uniform buffer binding.
    pub uniform_range: u32,
    /// Bytes of push constants.
    pub push_constants: u32,
}

/// What a device is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its place in [`Device::list`].
    pub index: usize,
    /// Its name.
    pub name: String,
    /// Its kind.
    pub kind: DeviceKind,
    /// Its PCI vendor id, such as 0x1002 for AMD and 0x10de for NVIDIA.
    pub vendor_id: u32,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version: major, minor, patch.
    pub vulkan: [u32; 3],
    /// The default subgroup size.
    pub subgroup_size: u32,
    /// Whether it has timestamps. Without them, a [`Frame`] holds the host's time.
    pub timestamps: bool,
    /// Its limits.
    pub limits: Limits,
}

/// How to open a device. Start from `DeviceOptions::default()` and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// An index, or part of a name in any letter case. By default, a real GPU where there is one.
    pub select: Option<String>,
    /// Load the Khronos validation layer, or fail; see [`Device::take_validation_messages`].
    pub validate: bool,
    /// The longest wait for one submission.
    pub timeout: Duration,
}

impl Default for DeviceOptions {
    fn default() -> Self {
        DeviceOptions { select: None, validate: false, timeout: Duration::from_secs(600) }
    }
}

/// The times of one run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// The sum of `passes`.
    pub time: Duration,
    /// The device's time for each of [`Job::passes`], summed over repeats.
    pub passes: Vec<Duration>,
    /// The host's time from submitting all the commands to their end. Restoring inputs is not part of it.
    pub wall: Duration,
}

/// A Vulkan device.
pub struct Device {
    info: DeviceInfo,
}

fn no_executor<T>() -> Result<T, Error> {
    Err(Error::NoDriver("this build has no executor".into()))
}

impl Device {
    /// Every device with Vulkan 1.1 or later.
    pub fn list() -> Result<Vec<DeviceInfo>, Error> {
        no_executor()
    }

    /// Opens one device.
    pub fn open(_options: &DeviceOptions) -> Result<Device, Error> {
        no_executor()
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Checks the job against the device, and creates its resources and pipelines.
    pub fn prepare(&self, _job: &Job) -> Result<Prepared, Error> {
        no_executor()
    }

    /// The validation layer's warnings and errors since the last call.
    pub fn take_validation_messages(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A job that is ready to run. Several can be alive at once.
pub struct Prepared {
    pipeline_time: Duration,
}

impl Prepared {
    /// How long the driver took to create the pipelines.
    pub fn pipeline_time(&self) -> Duration {
        self.pipeline_time
    }

    /// Gives what the job can write its initial contents again. [`run`](Self::run) does so when needed; call this
    /// first to keep that work out of a measurement of your own.
    pub fn restore(&mut self) -> Result<(), Error> {
        no_executor()
    }

    /// Runs the job from its initial contents, passing over checkpoints.
    pub fn run(&mut self) -> Result<Frame, Error> {
        no_executor()
    }

    /// Runs the job from its initial contents, and calls `check` at each checkpoint with its number.
    pub fn run_checked(&mut self, _check: impl FnMut(usize, &Prepared) -> Result<(), Error>) -> Result<(), Error> {
        no_executor()
    }

    /// The present contents of a buffer or an image, laid out as its `data`.
    pub fn read(&self, _resource: Resource) -> Result<Vec<u8>, Error> {
        no_executor()
    }
}
