//! From a shader and its flags to a job. It is kept, to make further sets of inputs from.

use spvhone_job::{DeviceInfo, Requirement, Shader};

use super::assemble::Made;
use super::fit::{self, Budget};
use super::flags::{Inputs, Robust};
use super::plan::Plan;
use super::{expect, limits, probe};
use crate::Error;

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub shader: Shader,
    pub entry: Option<String>,
    pub inputs: Inputs,
    pub device: DeviceInfo,
    /// The bounds checks that every set has.
    pub guards: Vec<Requirement>,
}

impl Recipe {
    /// With the first set. `supports` tells whether the device has a feature.
    pub fn new(
        shader: Shader,
        entry: Option<String>,
        inputs: Inputs,
        device: DeviceInfo,
        mut supports: impl FnMut(&str) -> Result<bool, Error>,
    ) -> Result<(Self, Made), Error> {
        let mut recipe = Self { shader, entry, inputs, device, guards: Vec::new() };
        let mut plan = recipe.plan(&recipe.inputs)?;
        let guessed = !plan.textures.is_empty()
            || plan.blocks.iter().any(|block| block.runtime_array().is_some() && block.length.is_none());
        if recipe.inputs.robust.map_or(guessed, |robust| robust != Robust::False) {
            // The first version lets a stray read give anything in the buffer, but it does keep the device safe.
            let buffers = if supports("robustBufferAccess2")? { "robustBufferAccess2" } else { "robustBufferAccess" };
            for feature in (!plan.textures.is_empty()).then_some("robustImageAccess").into_iter().chain([buffers]) {
                if recipe.inputs.robust == Some(Robust::True) || supports(feature)? {
                    recipe.guards.push(Requirement::Feature(feature.into()));
                }
            }
        }
        let probe = probe::prepare(&recipe.shader, &plan);
        match &probe {
            Ok(probe) => _ = fit::fit(probe, &mut plan, Budget::of(&recipe.device)),
            Err(_) => fit::blindly(&mut plan),
        }
        let mut made = recipe.make(&plan)?;
        made.warnings.extend(
            probe
                .err()
                .map(|lack| format!("the inputs were not fitted to the shader, as the interpreter lacks {lack}")),
        );
        made.answers = expect::answers(&plan, &made.job, &made.layouts, &recipe.inputs.expect)?;
        Ok((recipe, made))
    }

    pub(super) fn plan(&self, inputs: &Inputs) -> Result<Plan, Error> {
        let mut plan = Plan::new(&self.shader.words, self.entry.as_deref(), inputs, &self.device)?;
        expect::set_lengths(&mut plan, &inputs.expect).map(|()| plan)
    }

    pub(super) fn make(&self, plan: &Plan) -> Result<Made, Error> {
        limits::check(plan, &self.device)?;
        let mut made = plan.make(self.shader.clone())?;
        // Filling stops short then.
        if crate::isolate::interrupted() {
            return Err(Error::Interrupted);
        }
        made.flags.push(format!("--seed {}", self.inputs.seed.unwrap_or(1)));
        made.flags.extend(
            (!self.guards.is_empty()).then(|| if self.is_guarded() { "--robust=auto" } else { "--robust" }.into()),
        );
        made.job.requirements.extend(self.guards.iter().cloned());
        Ok(made)
    }

    /// Whether the bounds checks are ours, so that the shader cannot count on them.
    pub fn is_guarded(&self) -> bool {
        !self.guards.is_empty() && !self.inputs.counts_on_robustness()
    }
}
