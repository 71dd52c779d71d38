//! Runs generated programs before and after optimization, and compares their outputs exactly.

use std::collections::BTreeMap;

use spvhone_backend::Options;
use spvhone_hunt::{generate, options_for};
use spvhone_job::DeviceKind;

use crate::interpret::first_error;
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
    /// Whether the interpreter and the device give the same for the original, if both ran it.
    pub interpreter_agrees: Option<bool>,
}

/// Something wrong with a case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Finding {
    /// A fault of the optimizer, as far as can be told, with the first pass that shows it.
    Optimizer(Symptom, Option<Blame>),
    /// The sides differ, but on the interpreter or on the second driver they agree.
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

    /// The same, with options that may use what a software driver or the interpreter has. It is then for that device alone.
    #[doc(hidden)]
    pub fn on(executor: &mut Executor, seed: u64, size: u32) -> Result<Self, Error> {
        let mut case = Self::new(seed, size);
        let features = [executor.supports("shaderInt64")?, executor.supports("shaderIntegerDotProduct")?];
        let is_software = matches!(executor.info().kind, DeviceKind::Cpu | DeviceKind::Interpreter);
        spvhone_hunt::use_device(
            &mut case.options,
            seed,
            features,
            is_software.then_some(executor.info().subgroup_size),
        );
        Ok(case)
    }

    /// Runs the case. If it goes wrong on the device, the interpreter tells whose fault that is, or else the `second` device.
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
        let examined = trial.examine(executor, &result);
        let both = trial.truth(executor).zip(trial.original_outputs());
        let interpreter_agrees = both.map(|(truth, outputs)| trial.agree(&truth.outputs, outputs));
        if let Some(fault) = trial.truth(executor).and_then(first_error) {
            let finding = Some(Finding::Skipped(format!("the program is not sound: {}", fault.message)));
            return Ok(Outcome { passes, finding, interpreter_agrees: None });
        }
        let is_valid = examined.as_ref().is_ok_and(|symptom| symptom.as_ref().is_none_or(Symptom::is_on_device));
        let judged =
            result.as_ref().ok().filter(|_| is_valid).and_then(|optimized| trial.objection(executor, &optimized.words));
        let finding = match examined {
            Ok(None) if let Some(Some(cause)) = judged => {
                trial.turn_to_interpreter();
                let symptom = Symptom::Interpreted(cause);
                let blame = trial.blame(executor, &self.options, &symptom)?;
                Some(Finding::Optimizer(symptom, blame))
            }
            Ok(None) => None,
            Ok(Some(symptom)) => {
                let excuse = match (judged, second, &result) {
                    (Some(None), ..) if interpreter_agrees == Some(false) => Some(Finding::Skipped(
                        "the driver gets the original wrong, and both sides agree on the interpreter".into(),
                    )),
                    (Some(None), ..) => {
                        Some(Finding::Driver(format!("{symptom}; but both sides agree on the interpreter")))
                    }
                    (None, Some(second), Ok(optimized)) if symptom.is_on_device() => {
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
        Ok(Outcome { passes, finding, interpreter_agrees })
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
