//! A workload's jobs on the interpreter, with the lines of their sources.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use spvhone_interp::{Budget, Finding, Kind, Options, Report};
use spvhone_job::Job;

use crate::Workload;
use crate::isolate::interrupted;

/// The instructions for a look at one side: a few tenths of a second in a release build.
pub(crate) const GLANCE: u64 = 30_000_000;

/// Those for finding out whose fault something is.
pub(crate) const INQUIRY: u64 = 1_000_000_000;

/// A budget of so many instructions.
pub(crate) fn options(subgroup_size: u32, instructions: u64) -> Options {
    let budget = Budget { instructions: Some(instructions), ..Budget::default() };
    Options {
        subgroup_size: subgroup_size.clamp(1, 128).next_power_of_two(),
        budget,
        watches: false,
        distrusts_robustness: false,
    }
}

/// An error says why the job cannot be interpreted.
pub(crate) fn interpret(workload: &Workload, job: &Job, mut options: Options) -> Result<Report, String> {
    let mut job = Cow::Borrowed(job);
    for index in 0..job.shaders.len() {
        if let Some(pair) = workload.lined.iter().find(|pair| pair[0] == job.shaders[index].words) {
            job.to_mut().shaders[index].words.clone_from(&pair[1]);
        }
    }
    (options.budget.is_interrupted, options.distrusts_robustness) =
        (Some(interrupted as fn() -> bool), workload.is_guarded());
    match catch_unwind(AssertUnwindSafe(|| spvhone_interp::check(&job, &options))) {
        Ok(Ok(report)) => Ok(report),
        Ok(Err(spvhone_job::Error::Unsupported(lack))) => Err(format!("the interpreter lacks {lack}")),
        Ok(Err(error)) => Err(error.to_string()),
        Err(_) => Err("an internal error of the interpreter".into()),
    }
}

pub(crate) fn first_error(report: &Report) -> Option<&Finding> {
    report.findings.iter().find(|finding| finding.is_error)
}

/// A fault of a kind that the original does not have. An access out of bounds counts even if our bounds checks catch it.
pub(crate) fn own_fault<'a>(side: &'a Report, original: &Report) -> Option<&'a Finding> {
    let counts = |finding: &&Finding| finding.is_error || finding.kind == Kind::OutOfBounds;
    let is_new = |finding: &&Finding| original.findings.iter().filter(counts).all(|known| known.kind != finding.kind);
    side.findings.iter().filter(counts).find(is_new)
}
