//! Finding and opening devices.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::job::Requirement;
use crate::vulkan::{Enabled, Instance, Logical, Physical};
use crate::{Error, Job, Prepared, check};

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

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Virtual => "virtual GPU",
            Self::Other => "other device",
            Self::Cpu => "software driver",
        })
    }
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
    /// Texels along a side of an image of one, two and three dimensions, and of a cube.
    #[serde(default)]
    pub image_sides: [u32; 4],
    /// Layers of an image.
    #[serde(default)]
    pub image_layers: u32,
    /// Texels of a texel buffer.
    #[serde(default)]
    pub texels: u32,
    /// The width and the height of a frame.
    #[serde(default)]
    pub frame: [u32; 2],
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
    /// Whether it has timestamps. Without them, a [`Frame`](crate::Frame) holds the host's time.
    pub timestamps: bool,
    /// Its limits.
    pub limits: Limits,
}

/// Its name and its driver.
impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {}", self.name, self.driver)
    }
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

/// A Vulkan device.
pub struct Device {
    physical: Arc<Physical>,
    timeout: Duration,
    /// The last job's logical device, with what that job asked for by name.
    last: Mutex<Option<(Enabled, Arc<Logical>)>>,
}

impl DeviceInfo {
    /// Picks a device as [`DeviceOptions::select`] does.
    pub fn select<'a>(devices: &'a [DeviceInfo], wanted: Option<&str>) -> Result<&'a DeviceInfo, Error> {
        let wanted = wanted.unwrap_or_default();
        let part = wanted.to_lowercase();
        let named = |device: &&DeviceInfo| format!("{} {}", device.name, device.driver).to_lowercase().contains(&part);
        // A longer number is part of a name, as in "4090".
        match wanted.parse::<usize>() {
            Ok(index) if wanted.len() <= 2 => devices.get(index),
            _ => devices.iter().filter(named).min_by_key(|device| device.kind),
        }
        .ok_or_else(|| Error::NoSuchDevice {
            wanted: wanted.into(),
            available: devices.iter().map(|device| format!("{}: {}", device.index, device.name)).collect(),
        })
    }
}

impl Device {
    /// Every device with Vulkan 1.1 or later.
    pub fn list() -> Result<Vec<DeviceInfo>, Error> {
        Ok(Physical::list(&Instance::new(false)?)?.into_iter().map(|device| device.info).collect())
    }

    /// Opens one device.
    pub fn open(options: &DeviceOptions) -> Result<Device, Error> {
        let mut devices = Physical::list(&Instance::new(options.validate)?)?;
        let infos: Vec<_> = devices.iter().map(|device| device.info.clone()).collect();
        let index = DeviceInfo::select(&infos, options.select.as_deref())?.index;
        Ok(Device { physical: Arc::new(devices.swap_remove(index)), timeout: options.timeout, last: Mutex::default() })
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.physical.info
    }

    /// Whether a job with this requirement can run.
    pub fn supports(&self, requirement: &Requirement) -> bool {
        self.physical.enable(requirement, &mut Enabled::default())
    }

    /// Checks the job against the device, and creates its resources and pipelines.
    pub fn prepare(&self, job: &Job) -> Result<Prepared, Error> {
        Prepared::new(self.logical_for(job)?, job)
    }

    /// Checks the job, and gives a logical device with what it needs. A job that needs no more than the last one
    /// shares its device, as the two sides of a comparison should.
    pub(crate) fn logical_for(&self, job: &Job) -> Result<Arc<Logical>, Error> {
        let needed = check::for_device(job, &self.physical)?;
        let asked = check::asked_for(job, &self.physical)?;
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((last_asked, logical)) = &*last
            && *last_asked == asked
            && logical.enabled.includes(&needed)
            && !logical.has_failed()
        {
            return Ok(logical.clone());
        }
        Ok(last.insert((asked, Logical::new(&self.physical, needed, self.timeout)?)).1.clone())
    }

    /// Compiles each pipeline, and gives the driver's statistics of its first stage, by the driver's names.
    ///
    /// Nothing runs, so descriptors need refer to nothing: only their kinds and numbers count.
    pub fn statistics(&self, job: &Job) -> Result<Vec<std::collections::BTreeMap<String, f64>>, Error> {
        let mut enabled = check::needs_of(job, &self.physical)?;
        if !self.physical.enable(&Requirement::Feature("pipelineExecutableInfo".into()), &mut enabled) {
            return Err(Error::Unsupported("VK_KHR_pipeline_executable_properties".into()));
        }
        let logical = Logical::new(&self.physical, enabled, self.timeout)?;
        job.pipelines.iter().map(|pipeline| crate::vulkan::statistics(&logical, job, pipeline)).collect()
    }

    /// The validation layer's warnings and errors since the last call.
    pub fn take_validation_messages(&self) -> Vec<String> {
        self.physical.instance.take_messages()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selection_prefers_a_real_gpu_and_takes_an_index_or_part_of_a_name() {
        let limits = Limits {
            groups: [0; 3],
            invocations: 0,
            shared_memory: 0,
            storage_range: 0,
            uniform_range: 0,
            push_constants: 0,
            image_sides: [0; 4],
            image_layers: 0,
            texels: 0,
            frame: [0; 2],
        };
        let kinds =
            [("llvmpipe", DeviceKind::Cpu), ("Intel UHD", DeviceKind::Integrated), ("RTX 4090", DeviceKind::Discrete)];
        let devices: Vec<_> = (kinds.into_iter().enumerate())
            .map(|(index, (name, kind))| DeviceInfo {
                index,
                name: name.into(),
                kind,
                vendor_id: 0,
                driver: String::new(),
                vulkan: [1, 1, 0],
                subgroup_size: 8,
                timestamps: true,
                limits: limits.clone(),
            })
            .collect();
        let select = |wanted| DeviceInfo::select(&devices, wanted).map(|device| device.index);
        assert_eq!([None, Some("0"), Some("intel"), Some("4090")].map(select), [Ok(2), Ok(0), Ok(1), Ok(2)]);
        let error = select(Some("4")).unwrap_err().to_string();
        assert_eq!(error, "no device matches \"4\"; there are: 0: llvmpipe, 1: Intel UHD, 2: RTX 4090");
    }
}
