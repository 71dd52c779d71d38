//! What stands between the harness and whatever runs a job.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{DeviceInfo, Error, Job, Requirement, Resource};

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

impl Frame {
    /// A run with these times of its passes, and this time on the host's clock.
    pub fn new(passes: Vec<Duration>, wall: Duration) -> Self {
        Frame { time: passes.iter().sum(), passes, wall }
    }
}

/// Something that runs jobs, such as a Vulkan device.
pub trait Executor {
    /// What it is.
    fn info(&self) -> &DeviceInfo;

    /// Whether a job with this requirement can run.
    fn supports(&self, requirement: &Requirement) -> bool;

    /// Checks a job and makes it ready to run. Several can be ready at once.
    fn prepare(&self, job: &Job) -> Result<Box<dyn Execution>, Error>;

    /// What its compiler says of each pipeline's first stage, such as the number of registers. Nothing runs.
    fn statistics(&self, _job: &Job) -> Result<Vec<BTreeMap<String, f64>>, Error> {
        Err(Error::Unsupported("statistics of pipelines".into()))
    }

    /// What it has found wrong with jobs since the last call, as the validation layer does.
    fn take_complaints(&self) -> Vec<String> {
        Vec::new()
    }
}

impl<T: Deref<Target: Executor>> Executor for T {
    fn info(&self) -> &DeviceInfo {
        (**self).info()
    }

    fn supports(&self, requirement: &Requirement) -> bool {
        (**self).supports(requirement)
    }

    fn prepare(&self, job: &Job) -> Result<Box<dyn Execution>, Error> {
        (**self).prepare(job)
    }

    fn statistics(&self, job: &Job) -> Result<Vec<BTreeMap<String, f64>>, Error> {
        (**self).statistics(job)
    }

    fn take_complaints(&self) -> Vec<String> {
        (**self).take_complaints()
    }
}

/// Hears a checkpoint's number, and may read the job's resources there.
pub type AtCheckpoint<'a> = &'a mut dyn FnMut(usize, &dyn Execution) -> Result<(), Error>;

/// A job that is ready to run, any number of times and each from its initial contents.
pub trait Execution: Send + Sync {
    /// How long it took to compile the pipelines.
    fn pipeline_time(&self) -> Duration;

    /// Gives what the job can write its initial contents again. A run does so when needed; call this first to keep
    /// that work out of a measurement of your own.
    fn restore(&mut self) -> Result<(), Error>;

    /// Runs the job, passing over checkpoints.
    fn run(&mut self) -> Result<Frame, Error>;

    /// Runs the job, and stops at each checkpoint.
    fn run_checked(&mut self, check: AtCheckpoint) -> Result<(), Error>;

    /// The present contents of a buffer or an image, laid out as its `data`.
    fn read(&self, resource: Resource) -> Result<Vec<u8>, Error>;
}
