//! Whether a job gives the original's outputs.

use std::fmt;

use serde::Serialize;
use spvhone_job::Job;

use crate::tolerance::Differences;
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
}

impl Verdict {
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
        }
    }
}

/// The original's outputs, against which other jobs are checked.
pub struct Reference<'a> {
    workload: &'a Workload,
    tolerance: Tolerance,
    outputs: Vec<Vec<u8>>,
    doubt: Option<String>,
    confirmed: bool,
}

impl<'a> Reference<'a> {
    /// Runs the original, and then again to see whether it repeats.
    pub fn record(executor: &mut Executor, workload: &'a Workload, tolerance: &Tolerance) -> Result<Self, Error> {
        let outputs = executor.outputs(&workload.job).map_err(original_failed)?;
        let mut reference = Self { workload, tolerance: tolerance.clone(), outputs, doubt: None, confirmed: false };
        reference.doubt = reference.emptiness();
        reference.repeat(executor, 1)?;
        Ok(reference)
    }

    /// From outputs that the original has given, whatever they are.
    pub(crate) fn given(workload: &'a Workload, tolerance: &Tolerance, outputs: Vec<Vec<u8>>) -> Self {
        Self { workload, tolerance: tolerance.clone(), outputs, doubt: None, confirmed: false }
    }

    /// Why these outputs prove nothing, if so.
    pub(crate) fn doubt(&self) -> Option<&str> {
        self.doubt.as_deref()
    }

    /// Runs a job that has the original's resources, and judges its outputs.
    pub fn check(&mut self, executor: &mut Executor, job: &Job) -> Result<Verdict, Error> {
        self.check_and_keep(executor, job).map(|(verdict, _)| verdict)
    }

    pub(crate) fn outputs(&self) -> &[Vec<u8>] {
        &self.outputs
    }

    /// As [`check`](Self::check), with the outputs; none if the job failed.
    pub(crate) fn check_and_keep(
        &mut self,
        executor: &mut Executor,
        job: &Job,
    ) -> Result<(Verdict, Vec<Vec<u8>>), Error> {
        let outputs = match executor.outputs(job) {
            Ok(outputs) => outputs,
            Err(Error::Interrupted) => return Err(Error::Interrupted),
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
            self.doubt = self.differences(&again).first_mismatch.map(|first| {
                format!("the original is not repeatable (in {first}); look for a race or an uninitialized read")
            });
        }
        Ok(())
    }

    fn differences(&self, outputs: &[Vec<u8>]) -> Differences {
        let mut found = Differences::default();
        for (((resource, layout), original), other) in self.workload.written().zip(&self.outputs).zip(outputs) {
            found.add(self.workload.job.name(resource), layout, [original, other], &self.tolerance);
        }
        found
    }

    /// Says so if the original left no number but NaN behind.
    fn emptiness(&self) -> Option<String> {
        let (mut wrote, mut wrote_a_number) = (false, false);
        for ((resource, layout), after) in self.workload.written().zip(&self.outputs) {
            let mut before = self.workload.job.data(resource).to_vec();
            before.resize(after.len(), 0);
            if wrote_a_number || before == *after {
                continue;
            }
            layout.for_each(after.len(), &mut |number| {
                let (field, at) = (number.field, number.offset as usize);
                if !wrote_a_number && field.raw(&before[at..]) != field.raw(&after[at..]) {
                    wrote = true;
                    wrote_a_number = !field.real(&after[at..]).is_nan();
                }
            });
        }
        let what = if wrote { "only NaNs" } else { "nothing" };
        (!wrote_a_number).then(|| format!("the original wrote {what} with these inputs"))
    }
}

fn original_failed(error: Error) -> Error {
    error.during("the original failed")
}
