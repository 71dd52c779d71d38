//! Finding and opening devices.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use spvhone_job::{DeviceInfo, Error, Execution, Executor, Job, Requirement};

use crate::vulkan::{Enabled, Instance, Logical, Physical};
use crate::{Prepared, check};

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
    pub fn statistics(&self, job: &Job) -> Result<Vec<BTreeMap<String, f64>>, Error> {
        let mut enabled = check::needs_of(job, &self.physical)?;
        if !self.physical.enable(&Requirement::Feature("pipelineExecutableInfo".into()), &mut enabled) {
            return Err(Error::Unsupported("VK_KHR_pipeline_executable_properties".into()));
        }
        let logical = Logical::new(&self.physical, enabled, self.timeout)?;
        job.layouts().iter().map(|pipeline| crate::vulkan::statistics(&logical, job, pipeline)).collect()
    }

    /// The validation layer's warnings and errors since the last call.
    pub fn take_validation_messages(&self) -> Vec<String> {
        self.physical.instance.take_messages()
    }
}

impl Executor for Device {
    fn info(&self) -> &DeviceInfo {
        self.info()
    }

    fn supports(&self, requirement: &Requirement) -> bool {
        self.supports(requirement)
    }

    fn prepare(&self, job: &Job) -> Result<Box<dyn Execution>, Error> {
        Ok(Box::new(self.prepare(job)?))
    }

    fn statistics(&self, job: &Job) -> Result<Vec<BTreeMap<String, f64>>, Error> {
        self.statistics(job)
    }

    fn take_complaints(&self) -> Vec<String> {
        self.take_validation_messages()
    }
}
