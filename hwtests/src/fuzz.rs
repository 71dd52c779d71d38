//! Runs generated programs before and after optimization, and compares their outputs exactly.

use std::collections::BTreeMap;

use spvhone_backend::{Level, Options, TargetKind};
use spvhone_runtime::{Job, integer};

use crate::generate::{self, Dice};
use crate::trial::Trial;
use crate::{Blame, Error, Executor, Optimizer, Symptom, Tolerance, Workload};

/// How many programs the quick run has, from seed 0.
pub const QUICK_COUNT: u32 = 200;
/// About how many statements each of them has.
pub const QUICK_SIZE: u32 = 12;

/// A program with the options that it is optimized under.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// The program, to be compared exactly.
    pub workload: Workload,
    /// The level, the target with its thresholds, the order of passes and the promises.
    pub options: Options,
}

/// What became of a case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Each pass that ran, and whether it changed anything.
    pub passes: BTreeMap<&'static str, bool>,
    /// What went wrong, if anything did.
    pub finding: Option<Finding>,
}

/// Something wrong with a case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Finding {
    /// A fault of the optimizer, as far as can be told, with the first pass that shows it.
    Optimizer(Symptom, Option<Blame>),
    /// The sides differ, but on the second driver they agree.
    Driver(String),
    /// The driver does not run the original, or not repeatably, or gets it wrong.
    Skipped(String),
}

/// Makes some of the promises that are true of a generated job.
fn promise(job: &mut Job, options: &mut Options, dice: &mut Dice) {
    let pipeline = &job.pipelines[0];
    let word = |bytes: &[u8]| integer::from_le_bytes(bytes).to_string();
    let pushed = generate::PUSH_NAMES.iter().zip(pipeline.push_constants.chunks(4));
    options.push_constants =
        pushed.filter(|_| dice.chance(25)).map(|(&name, bytes)| (name.into(), word(bytes))).collect();
    let specialized = pipeline.stages[0].specialization.iter();
    options.spec_constants = specialized.filter(|_| dice.chance(40)).map(|(id, bytes)| (*id, word(bytes))).collect();
    let overlaps = pipeline.bindings.windows(2).any(|pair| pair[0].descriptors == pair[1].descriptors);
    options.assume_no_alias = !overlaps && dice.chance(70);
    // The floats of these programs are exact in any order.
    options.fast_math = dice.chance(50);
    options.assume_robust_access = dice.chance(40);
    if options.assume_robust_access {
        job.requirements.push(crate::workload::robust_access());
    }
}

impl Case {
    /// The case of a seed. `size` is about the program's number of statements.
    pub fn new(seed: u64, size: u32) -> Self {
        let mut workload = Workload::from(generate::program(seed, size));
        workload.tolerance = Tolerance::exact();
        let (mut dice, mut options, names) = (Dice(!seed), Options::default(), spvhone_backend::pass_names());
        options.strict = true;
        // The cost model for software drivers lets the most passes fire.
        let targets = [(2, TargetKind::Generic), (5, TargetKind::Cpu), (2, TargetKind::Amd), (1, TargetKind::Nvidia)];
        options.target = dice.weighted(&targets);
        options.level = dice.weighted(&[(7, Level::Speed), (1, Level::Size)]);
        options.opengl_safe_loops = dice.chance(5);
        let (kind, count) = (dice.below(10), 1 + dice.below(2 * names.len() as u32 + 1));
        let mut some_passes = |count| (0..count).filter_map(|_| dice.any(&names)).map(String::from).collect();
        match kind {
            0..=2 => options.passes = Some(some_passes(count)),
            3 | 4 => options.without = some_passes(1 + count % 3),
            _ => {}
        }
        if dice.chance(30) {
            let knobs = spvhone_backend::knobs().iter();
            let setting = |knob: &spvhone_backend::Knob| {
                Some((knob.name.into(), dice.any(knob.values).filter(|_| dice.chance(40))?))
            };
            options.tuning = knobs.filter_map(setting).collect();
        }
        if dice.chance(30) {
            promise(&mut workload.job, &mut options, &mut dice);
        }
        Self { workload, options }
    }

    /// Runs the case. If it goes wrong on the device, the `second` one tells whose fault that is.
    pub fn check(
        &self,
        executor: &mut Executor,
        second: Option<&mut Executor>,
        optimizer: Optimizer,
    ) -> Result<Outcome, Error> {
        let mut trial = Trial::new(&self.workload, 0, optimizer);
        let result = trial.optimize(&self.options);
        let mut passes = BTreeMap::new();
        for run in result.iter().flat_map(|optimized| &optimized.runs) {
            *passes.entry(run.name).or_default() |= run.changed;
        }
        let finding = match trial.examine(executor, &result) {
            Ok(None) => None,
            Ok(Some(symptom)) => {
                let excuse = match (second, &result) {
                    (Some(second), Ok(optimized)) if symptom.is_on_device() => {
                        self.second_opinion(executor, second, &optimized.words, &symptom)
                    }
                    _ => None,
                };
                match excuse {
                    Some(finding) => Some(finding),
                    None => {
                        let blame = trial.blame(executor, &self.options, &symptom)?;
                        Some(Finding::Optimizer(symptom, blame))
                    }
                }
            }
            Err(Error::CouldNotRun(cause) | Error::Unsupported(cause)) => Some(Finding::Skipped(cause)),
            Err(error) => return Err(error),
        };
        Ok(Outcome { passes, finding })
    }

    /// Lays a symptom to the first driver, if both sides agree on the second.
    fn second_opinion(
        &self,
        first: &mut Executor,
        second: &mut Executor,
        optimized: &[u32],
        symptom: &Symptom,
    ) -> Option<Finding> {
        let job = self.workload.job_with(0, optimized);
        let right = second.outputs(&self.workload.job).ok()?;
        let name = second.info().name.clone();
        (second.outputs(&job).ok()? == right).then(|| {
            if first.outputs(&job).is_ok_and(|outputs| outputs == right) {
                Finding::Skipped(format!(
                    "the driver gets the original wrong: {name} gives the optimized side's outputs"
                ))
            } else {
                Finding::Driver(format!("{symptom}; but both sides agree on {name}"))
            }
        })
    }
}
