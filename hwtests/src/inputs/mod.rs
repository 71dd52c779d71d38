//! Makes a job for one shader: from what the user described, and for the rest from what the shader does.
//!
//! `plan` applies the `flags` to the shader's interface, `fit` chooses what they leave open by running the `probe`,
//! and `assemble` makes the bytes and the job.

mod assemble;
mod block;
mod dispatch;
mod fill;
mod fit;
mod flags;
pub(crate) mod fullscreen;
mod guess;
mod leaf;
mod limits;
pub(crate) mod npy;
mod plan;
mod pointers;
mod probe;
mod raw;
mod texture;

use spvhone_job::reflect::Binding;
use spvhone_job::{DeviceInfo, Requirement, Shader};

use assemble::Made;
pub(crate) use fill::Noise;
pub use flags::Inputs;
pub(crate) use flags::{from_comments, parse};
use plan::Plan;

use crate::Error;

/// The descriptors in an array that has no length.
const OPEN_DESCRIPTORS: u32 = 16;

/// Its name if it has one, `SET.BINDING`, and in set 0 the binding alone.
fn binding_names(binding: &Binding) -> Vec<String> {
    let name = Some(binding.name.clone()).filter(|name| !name.is_empty());
    let alone = (binding.set == 0).then(|| binding.binding.to_string());
    name.into_iter().chain([format!("{}.{}", binding.set, binding.binding)]).chain(alone).collect()
}

fn slot(binding: &Binding) -> (u32, u32) {
    (binding.set, binding.binding)
}

fn copies(binding: &Binding) -> u32 {
    binding.count.unwrap_or(OPEN_DESCRIPTORS)
}

/// Makes the job. `supports` tells whether the device has a feature.
pub(crate) fn build(
    shader: Shader,
    entry: Option<&str>,
    inputs: &Inputs,
    device: &DeviceInfo,
    mut supports: impl FnMut(&str) -> Result<bool, Error>,
) -> Result<Made, Error> {
    let mut plan = Plan::new(&shader.words, entry, inputs, device)?;
    let guessed = !plan.textures.is_empty()
        || plan.blocks.iter().any(|block| block.runtime_array().is_some() && block.length.is_none());
    let warnings = fit::fit(&shader.words, &mut plan, device);
    limits::check(&plan, device)?;
    let mut made = plan.make(shader)?;
    // Filling stops short then.
    if crate::isolate::interrupted() {
        return Err(Error::Interrupted);
    }
    made.warnings = warnings;
    made.flags.push(format!("--seed {}", inputs.seed.unwrap_or(1)));

    if inputs.robust.unwrap_or(guessed) {
        let images = (!plan.textures.is_empty()).then_some("robustImageAccess");
        for feature in images.into_iter().chain(["robustBufferAccess2"]) {
            if inputs.robust.is_some() || supports(feature)? {
                made.job.requirements.push(Requirement::Feature(feature.into()));
            }
        }
    }
    if made.job.requirements.contains(&Requirement::Feature("robustBufferAccess2".into())) {
        made.flags.push("--robust".into());
    }
    Ok(made)
}
