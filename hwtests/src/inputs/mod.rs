//! Makes a job for one shader: from what the user described, and for the rest from what the shader does.
//!
//! `plan` applies the `flags` to the shader's interface, `fit` chooses what they leave open by running the `probe`,
//! and `assemble` makes the bytes and the job. A `recipe` does those in turn, and `steer` makes further sets from it.

mod assemble;
mod block;
mod dispatch;
mod expect;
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
mod recipe;
mod samples;
pub(crate) mod steer;
mod texture;
pub(crate) mod usage;
mod vertex;

use spvhone_job::reflect::Binding;

pub(crate) use assemble::Made;
pub(crate) use expect::Answer;
pub(crate) use fill::Noise;
pub use flags::Inputs;
pub(crate) use flags::{from_comments, parse};
pub(crate) use plan::specialization;
pub(crate) use recipe::Recipe;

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
