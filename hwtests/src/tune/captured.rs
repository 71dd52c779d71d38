//! A captured dispatch as the layer sees it.

use spvhone_layer::facts::Facts;
use spvhone_layer::tuning::{self, Pipeline, Tunings};

use crate::source::capture::facts;
use crate::{Error, Workload};

impl Workload {
    pub(super) fn facts(&self) -> Facts {
        self.single.as_ref().map_or_else(Facts::default, |single| facts(&self.job, &single.interface))
    }

    /// The entry that a tuning would have for a captured dispatch, with nothing decided.
    pub(super) fn identity(&self) -> Pipeline {
        let (shader, stage) = (&self.job.shaders[0], &self.job.pipelines[0].stages[0]);
        let module = tuning::module_id(bytemuck::cast_slice(&shader.words));
        Pipeline {
            name: shader.name.clone(),
            module,
            entry: stage.entry.clone(),
            constants: stage.spec_values(),
            ..Pipeline::default()
        }
    }

    /// Makes the options give what the layer would run for a captured dispatch under a tuning.
    #[doc(hidden)]
    pub fn follow(
        &mut self,
        tunings: &Tunings,
        device: &str,
        options: &mut spvhone_backend::Options,
    ) -> Result<(), Error> {
        if self.recorded.is_none() {
            return Err(Error::Input("an application's tuning is for the application or its capture".into()));
        }
        let Pipeline { module, entry, constants, .. } = self.identity();
        let Some(found) = tunings.find(&module, &entry, &constants) else { return Ok(()) };
        if !tunings.is_for(device) {
            self.warnings.push(format!("the tuning is for {}, and the layer would ignore it here", tunings.device));
        }
        let seen = self.facts();
        options.target = tunings.target();
        match found.variants.iter().find(|variant| variant.facts.hold_in(&seen)).cloned().or_else(|| found.general()) {
            Some(variant) => variant.apply(options),
            None => options.passes = Some(Vec::new()),
        }
        Ok(())
    }
}
