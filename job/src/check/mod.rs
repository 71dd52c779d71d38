//! A job against itself and its shaders. An executor trusts what passes.
//!
//! Not part of the API: it is public only for spvhone's own crates.

mod consistency;
mod interface;

use std::collections::HashMap;

use crate::ensure::ensure;
use crate::reflect::Interface;
use crate::{Binding, Job, Pipeline};

pub(crate) use consistency::{command, image, sampler, steps};
pub(crate) use interface::reflect;

/// Returns the interface of each stage of each pipeline.
pub fn job(job: &Job) -> Result<Vec<Vec<Interface>>, String> {
    consistency::check(job)?;
    let (mut interfaces, mut shapes) = (vec![Vec::new(); job.pipelines.len()], HashMap::new());
    for (index, used) in job.uses() {
        check_use(job, &used, &mut interfaces[index])?;
        for Binding { set, binding, kind, descriptors } in &used.bindings {
            let shape = (*kind, descriptors.len());
            ensure!(
                *shapes.entry((index, *set, *binding)).or_insert(shape) == shape,
                "pipeline {}: its commands differ in the kind or the length of set {set} binding {binding}",
                used.name
            );
        }
    }
    job.all_commands().try_for_each(|each| command(job, each))?;
    Ok(interfaces)
}

/// Checks a pipeline against the job's resources and its shaders, and returns the interface of each stage.
pub(crate) fn pipeline(job: &Job, pipeline: &Pipeline) -> Result<Vec<Interface>, String> {
    let mut interfaces = Vec::new();
    check_use(job, pipeline, &mut interfaces).map(|()| interfaces)
}

/// Reflects the stages, unless an earlier use of the pipeline has.
fn check_use(job: &Job, pipeline: &Pipeline, interfaces: &mut Vec<Interface>) -> Result<(), String> {
    let mut check = || {
        consistency::check_pipeline(job, pipeline)?;
        if interfaces.is_empty() {
            *interfaces = pipeline.stages.iter().map(|stage| reflect(job, stage)).collect::<Result<_, _>>()?;
        }
        let mut stages = pipeline.stages.iter().zip(&*interfaces);
        stages.try_for_each(|(stage, interface)| interface::check(job, pipeline, stage, interface))
    };
    check().map_err(|why: String| format!("pipeline {}: {why}", pipeline.name))
}
