//! Whether a job gives the original's outputs.

use std::fmt;

use serde::Serialize;
use spvhone_job::Job;

use crate::tolerance::{Differences, Spread};
use crate::written::Written;
use crate::{Difference, Error, Executor, Tolerance, Workload};

/// How often the original runs again before a mismatch is believed: a race need not show in one repeat.
const CONFIRMING_RUNS: usize = 4;

/// How one side's outputs compare with the original's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Every number has the same bits, or is a NaN on both sides.
    Identical,
    /// Some floats differ, all within the tolerance.
    WithinTolerance {
        /// The largest difference.
        largest: Difference,
    },
    /// Some numbers differ by more than the tolerance.
    Mismatch {
        /// The first of them.
        first: Difference,
        /// How many they are.
        count: u64,
        /// How many numbers the buffers and images with a mismatch hold.
        of: u64,
    },
    /// The original's outputs prove nothing.
    Inconclusive {
        /// Why.
        reason: String,
    },
    /// This side could not be made or run, although the original ran.
    Failed {
        /// Why.
        reason: String,
    },
    /// The device lacks something that this side needs, and the original does not.
    Skipped {
        /// What.
        reason: String,
    },
}

impl Verdict {
    /// The largest error within the tolerance.
    pub(crate) fn error(&self) -> Option<f64> {
        if let Self::WithinTolerance { largest } = self { largest.error } else { None }
    }

    /// Whether the outputs are identical or within tolerance.
    pub fn agrees(&self) -> bool {
        matches!(self, Self::Identical | Self::WithinTolerance { .. })
    }

    /// Whether this side is at fault: a mismatch or a failure.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Mismatch { .. } | Self::Failed { .. })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Identical => write!(f, "outputs agree: identical"),
            Self::WithinTolerance { largest } => {
                let error = largest.error.unwrap_or(0.0);
                write!(f, "outputs agree within tolerance: the largest error is {error:.1e}, in {largest}")
            }
            Self::Mismatch { first, count, of } => {
                write!(f, "MISMATCH in {count} of {of} values; the first is in {first}")
            }
            Self::Inconclusive { reason } => write!(f, "inconclusive: {reason}"),
            Self::Failed { reason } => write!(f, "FAILED: {reason}"),
            Self::Skipped { reason } => write!(f, "skipped: {reason}"),
        }
    }
}

/// The original's outputs, against which other jobs are checked.
pub struct Reference<'a> {
    workload: &'a Workload,
    tolerance: Tolerance,
    outputs: Vec<Vec<u8>>,
    doubt: Option<String>,
    is_unstable: bool,
    confirmed: bool,
    /// For each output, the words in which the interpreter saw an integer stored last. Those get no tolerance.
    pub(crate) integers: Vec<Vec<bool>>,
}

impl<'a> Reference<'a> {
    /// Runs the original, and then again to see whether it repeats.
    pub fn record(executor: &mut Executor, workload: &'a Workload, tolerance: &Tolerance) -> Result<Self, Error> {
        let outputs = executor.outputs(&workload.job).map_err(original_failed)?;
        let mut reference =
            Self { doubt: Written::of(workload, &outputs).emptiness(), ..Self::given(workload, tolerance, outputs) };
        reference.repeat(executor, 1)?;
        Ok(reference)
    }

    /// From outputs that the original has given, whatever they are.
    pub(crate) fn given(workload: &'a Workload, tolerance: &Tolerance, outputs: Vec<Vec<u8>>) -> Self {
        Self {
            workload,
            tolerance: tolerance.clone(),
            outputs,
            doubt: None,
            is_unstable: false,
            confirmed: false,
            integers: Vec::new(),
        }
    }

    /// From what the original gave elsewhere.
    pub(crate) fn with_outputs(&self, outputs: Vec<Vec<u8>>) -> Self {
        Self { integers: self.integers.clone(), ..Self::given(self.workload, &self.tolerance, outputs) }
    }

    /// Whether the original has differed from itself.
    pub(crate) fn is_unstable(&self) -> bool {
        self.is_unstable
    }

    /// How the original does against the known answers, if there are any.
    pub(crate) fn against_answers(&self) -> Option<(Verdict, Option<Spread>)> {
        let (mut right, written) = (self.outputs.clone(), self.workload.job.written());
        for answer in Some(&self.workload.answers).filter(|answers| !answers.is_empty())? {
            let index = written.iter().position(|&resource| resource == answer.resource)?;
            right[index].get_mut(answer.start..answer.bytes.len())?.copy_from_slice(&answer.bytes[answer.start..]);
        }
        let truth = self.with_outputs(right);
        let found = truth.differences(&self.outputs);
        Some((truth.judge(&self.outputs), found.spread))
    }

    /// Why these outputs prove nothing, if so.
    pub(crate) fn doubt(&self) -> Option<&str> {
        self.doubt.as_deref()
    }

    /// Runs a job that has the original's resources, and judges its outputs.
    pub fn check(&mut self, executor: &mut Executor, job: &Job) -> Result<Verdict, Error> {
        self.check_and_keep(executor, job, false).map(|(verdict, _)| verdict)
    }

    pub(crate) fn outputs(&self) -> &[Vec<u8>] {
        &self.outputs
    }

    /// As [`check`](Self::check), with the outputs; none if the job failed.
    pub(crate) fn check_and_keep(
        &mut self,
        executor: &mut Executor,
        job: &Job,
        may_skip: bool,
    ) -> Result<(Verdict, Vec<Vec<u8>>), Error> {
        let outputs = match executor.outputs(job) {
            Ok(outputs) => outputs,
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(Error::Unsupported(reason)) if may_skip => return Ok((Verdict::Skipped { reason }, Vec::new())),
            Err(error) => return Ok((Verdict::Failed { reason: error.to_string() }, Vec::new())),
        };
        let found = self.differences(&outputs);
        if found.mismatches > 0 {
            self.confirm(executor)?;
        }
        Ok((self.verdict(found), outputs))
    }

    /// Judges outputs without running anything.
    pub(crate) fn judge(&self, outputs: &[Vec<u8>]) -> Verdict {
        self.verdict(self.differences(outputs))
    }

    fn verdict(&self, found: Differences) -> Verdict {
        match (&self.doubt, found.first_mismatch, found.largest) {
            (Some(reason), ..) => Verdict::Inconclusive { reason: reason.clone() },
            (_, Some(first), _) => Verdict::Mismatch { first, count: found.mismatches, of: found.compared },
            (_, _, Some(largest)) => Verdict::WithinTolerance { largest },
            _ => Verdict::Identical,
        }
    }

    /// Runs the original afresh a few more times, once.
    pub(crate) fn confirm(&mut self, executor: &mut Executor) -> Result<(), Error> {
        if self.doubt.is_none() && !std::mem::replace(&mut self.confirmed, true) {
            executor.load(&self.workload.job).map_err(original_failed)?;
            self.repeat(executor, CONFIRMING_RUNS)?;
        }
        Ok(())
    }

    /// Runs the original, which is loaded, until it differs from its first run.
    fn repeat(&mut self, executor: &mut Executor, runs: usize) -> Result<(), Error> {
        for _ in 0..runs {
            if self.doubt.is_some() {
                break;
            }
            let again = executor.run_and_read().map_err(original_failed)?;
            self.doubt = self
                .differences(&again)
                .first_mismatch
                .map(|first| format!("the original is not repeatable (in {first})"));
            self.is_unstable = self.doubt.is_some();
        }
        Ok(())
    }

    pub(crate) fn differences(&self, outputs: &[Vec<u8>]) -> Differences {
        let mut found = Differences::default();
        for (index, ((resource, layout), other)) in self.workload.written().zip(outputs).enumerate() {
            let integers = self.integers.get(index).map_or(&[][..], Vec::as_slice);
            found.add(
                self.workload.job.name(resource),
                layout,
                [&self.outputs[index], other],
                &self.tolerance,
                integers,
            );
        }
        found
    }
}

fn original_failed(error: Error) -> Error {
    error.during("the original failed")
}
