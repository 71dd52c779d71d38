//! All that is checked before a job reaches a driver, which checks nothing.

mod consistency;
mod interface;
mod limits;
mod needs;

use crate::vulkan::{Enabled, Physical};
use crate::{Error, Job};

pub(crate) use needs::{asked_for, of as needs_of};

/// Checks the job against itself, its shaders and the device, and returns what to enable for it.
pub(crate) fn for_device(job: &Job, device: &Physical) -> Result<Enabled, Error> {
    let interfaces = alone(job)?;
    let enabled = needs::of(job, device)?;
    limits::check(job, &interfaces, device)?;
    Ok(enabled)
}

/// Checks what holds on any device, and returns the interface of each stage of each pipeline.
pub(crate) fn alone(job: &Job) -> Result<Vec<Vec<crate::reflect::Interface>>, Error> {
    consistency::check(job).map_err(Error::Invalid)?;
    (job.pipelines.iter())
        .map(|pipeline| {
            let stages = pipeline.stages.iter().map(|stage| interface::check(job, pipeline, stage));
            stages.collect::<Result<_, _>>().map_err(|why| Error::Invalid(format!("pipeline {}: {why}", pipeline.name)))
        })
        .collect()
}

/// Returns the message as an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)*));
        }
    }};
}
pub(crate) use ensure;
