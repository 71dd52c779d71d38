//! All that is checked before a job reaches a driver, which checks nothing.

mod consistency;
mod interface;
mod limits;
mod needs;

use crate::job::Pipeline;
use crate::reflect::Interface;
use crate::vulkan::{Enabled, Physical};
use crate::{Error, Job};

pub(crate) use consistency::{command, image, sampler, steps};
pub(crate) use interface::reflect;
pub(crate) use needs::{asked_for, of as needs_of};

/// Checks the job against itself, its shaders and the device, and returns what to enable for it.
pub(crate) fn for_device(job: &Job, device: &Physical) -> Result<Enabled, Error> {
    consistency::check(job).map_err(Error::Invalid)?;
    let interfaces =
        job.pipelines.iter().map(|each| pipeline(job, each)).collect::<Result<Vec<_>, _>>().map_err(Error::Invalid)?;
    job.all_commands().try_for_each(|each| command(job, each)).map_err(Error::Invalid)?;
    let enabled = needs::of(job, device)?;
    limits::check(job, &interfaces, device)?;
    Ok(enabled)
}

/// Checks a pipeline against the job's resources and its shaders, and returns the interface of each stage.
pub(crate) fn pipeline(job: &Job, pipeline: &Pipeline) -> Result<Vec<Interface>, String> {
    consistency::check_pipeline(job, pipeline)
        .and_then(|()| pipeline.stages.iter().map(|stage| interface::check(job, pipeline, stage)).collect())
        .map_err(|why| format!("pipeline {}: {why}", pipeline.name))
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
