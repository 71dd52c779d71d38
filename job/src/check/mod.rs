//! A job against itself and its shaders. An executor trusts what passes.
//!
//! Not part of the API: it is public only for spvhone's own crates.

mod consistency;
mod interface;

use crate::reflect::Interface;
use crate::{Job, Pipeline};

pub(crate) use consistency::{command, image, sampler, steps};
pub(crate) use interface::reflect;

/// Returns the interface of each stage of each pipeline.
pub fn job(job: &Job) -> Result<Vec<Vec<Interface>>, String> {
    consistency::check(job)?;
    let interfaces = job.pipelines.iter().map(|each| pipeline(job, each)).collect::<Result<_, _>>()?;
    job.all_commands().try_for_each(|each| command(job, each))?;
    Ok(interfaces)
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
