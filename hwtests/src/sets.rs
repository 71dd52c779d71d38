//! Further sets of inputs for a lone shader, steered by what the interpreter sees of each side.

use spvhone_interp::{Finding, Reach, Report};
use spvhone_job::Job;

use crate::inputs::steer::{Observed, steer};
use crate::inputs::{Made, usage};
use crate::interpret::{self, interpret, own_fault};
use crate::workload::specialize;
use crate::written::Written;
use crate::{Reference, Tolerance, Workload};

/// The instructions for one side on one trial.
const TRIAL: u64 = 3_000_000;

#[derive(Default)]
pub(crate) struct Further {
    pub sets: Vec<Workload>,
    /// What the original does wrong on inputs that it may not be meant for, each with their flags.
    pub suspicions: Vec<(Finding, Vec<String>)>,
}

impl Workload {
    /// Whether a job is this one with another shader under test, and so can take other inputs too.
    pub(crate) fn is_reshaded(&self, job: &Job) -> bool {
        job.commands == self.job.commands
            && job.pipelines == self.reshaded_pipelines(job)
            && job.shaders.len() == self.job.shaders.len()
    }

    fn reshaded_pipelines(&self, like: &Job) -> Vec<spvhone_job::Pipeline> {
        let (mut pipelines, theirs) = (
            self.job.pipelines.clone(),
            like.pipelines.iter().flat_map(|own| &own.stages).find(|stage| stage.shader == 0),
        );
        let ours = pipelines.iter_mut().flat_map(|own| &mut own.stages).filter(|stage| stage.shader == 0);
        ours.zip(theirs).for_each(|(ours, theirs)| ours.entry.clone_from(&theirs.entry));
        pipelines
    }

    /// The job with the shader under test of another.
    pub(crate) fn reshaded(&self, like: &Job) -> Job {
        let mut job = self.job.clone();
        (job.shaders[0], job.pipelines) = (like.shaders[0].clone(), self.reshaded_pipelines(like));
        job
    }

    /// `promises` are the options of the optimized sides, whose assumptions every set keeps.
    pub(crate) fn further(
        &self,
        sides: &[&Job],
        promises: &[&spvhone_backend::Options],
        tolerance: &Tolerance,
        subgroup_size: u32,
    ) -> Further {
        let Some((recipe, single)) = self.recipe.as_deref().zip(self.single.as_ref()) else {
            return Further::default();
        };
        if recipe.shader != self.job.shaders[0] {
            return Further::default();
        }
        let mut recipe = recipe.clone();
        for mut options in promises.iter().map(|&options| options.clone()) {
            if options.freeze_spec_constants {
                specialize(&single.interface, &mut options);
            }
            recipe.inputs = recipe.inputs.assuming(&options);
        }
        let has_samples =
            sides.iter().copied().chain([&self.job]).any(|job| usage::knows_samples(&job.shaders[0].words));
        let steered = steer(&recipe, has_samples, &mut |made| {
            self.with_set(made.clone()).observe(sides, tolerance, subgroup_size)
        });
        Further {
            sets: steered.sets.into_iter().map(|made| self.with_set(made)).collect(),
            suspicions: steered.suspicions,
        }
    }

    fn with_set(&self, made: Made) -> Workload {
        let mut set = Workload::from_made(made);
        (set.tolerance, set.single, set.lined, set.recipe) =
            (self.tolerance.clone(), self.single.clone(), self.lined.clone(), self.recipe.clone());
        set.job.requirements.clone_from(&self.job.requirements);
        set
    }

    fn observe(&self, sides: &[&Job], tolerance: &Tolerance, subgroup_size: u32) -> Option<Observed> {
        let options = spvhone_interp::Options { watches: true, ..interpret::options(subgroup_size, TRIAL) };
        let original = interpret(self, &self.job, options).ok()?;
        let (written, mut observed) = (Written::of(self, &original.outputs), Observed::default());
        observed.worth = u8::from(written.emptiness().is_none()) * (2 - u8::from(written.is_constant()));
        (observed.findings, observed.has_ended) =
            (original.findings.clone(), original.groups[0] >= original.groups[1].min(2));
        note(&mut observed, 0, &original);
        let mut reference = Reference::given(self, tolerance, original.outputs.clone());
        reference.integers.clone_from(&original.integers);
        for (index, side) in (1..).zip(sides).filter(|(_, side)| side.shaders[0].words != self.job.shaders[0].words) {
            let Ok(other) = interpret(self, &self.reshaded(side), options) else { continue };
            let differs = original.is_complete && other.is_complete && reference.judge(&other.outputs).is_fault();
            observed.differs |= observed.worth > 0 && (differs || own_fault(&other, &original).is_some());
            note(&mut observed, index, &other);
        }
        Some(observed)
    }
}

fn note(observed: &mut Observed, side: usize, report: &Report) {
    for block in report.blocks.iter().filter(|block| block.place.0 == 0) {
        if block.reach == Reach::Ran { &mut observed.ran } else { &mut observed.missed }.insert((side, block.place.1));
    }
    let own = report.comparisons.iter().filter(|comparison| comparison.place.0 == 0);
    observed
        .comparisons
        .extend(own.map(|&own| spvhone_interp::Comparison { place: (side, own.place.1, own.place.2), ..own }));
    observed.cost += report.cost;
}
