//! Runs generated programs before and after optimization, and compares their outputs exactly.

use std::collections::BTreeMap;

use spvhone_backend::Options;
use spvhone_hunt::{generate, options_for};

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

impl Case {
    /// The case of a seed. `size` is about the program's number of statements.
    pub fn new(seed: u64, size: u32) -> Self {
        let mut job = generate::program(seed, size);
        let options = options_for(&mut job, seed);
        let mut workload = Workload::from(job);
        workload.tolerance = Tolerance::exact();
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
