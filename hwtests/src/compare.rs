//! The whole comparison: outputs, then the guilty pass or the timings.

use std::path::PathBuf;

use serde::Serialize;

use crate::blame::guilty_pass;
use crate::picture::Picture;
use crate::timing::{self, Clock, Timing, TimingOptions};
use crate::{Candidate, Error, Executor, Reference, ShaderBlame, Tolerance, Verdict, Workload, dump};

const LOOP_CAP: &str = "this lavapipe ends an invocation's loops after about 65,535 iterations in all, so unrolling \
    changes the result of longer ones; if that may be the cause, try smaller inputs or another driver";

/// How to compare. Start from `CompareOptions::default()` and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// In place of the workload's own tolerance.
    pub tolerance: Option<Tolerance>,
    /// How to time the sides that agree; not at all by default.
    pub timing: Option<TimingOptions>,
    /// A folder for the inputs, each side's outputs and modules, and the IR around a guilty pass.
    pub dump: Option<PathBuf>,
    /// Keep pictures of the images, for an HTML report.
    pub pictures: bool,
}

/// The result of [`compare`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The inputs, a line each.
    pub inputs: Vec<String>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// What the validation layer said, if it was loaded.
    pub validation_messages: Vec<String>,
    /// What the times were read from.
    pub clock: Option<Clock>,
    /// The original's times.
    pub original: Option<Timing>,
    /// Each candidate, in order.
    pub sides: Vec<Side>,
}

/// How one candidate did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// `optimized`, `spirv-opt`, or a job's label.
    pub label: String,
    /// Whether it only informs.
    pub peer: bool,
    /// How its outputs compare.
    pub verdict: Verdict,
    /// Its times, unless it is at fault.
    pub timing: Option<Timing>,
    /// The shader and the pass at fault, for an optimized side.
    pub blame: Option<ShaderBlame>,
    #[serde(skip)]
    pub(crate) pictures: Vec<Picture>,
}

/// Compares each candidate's outputs with the original's, and times those that are not at fault.
pub fn compare(
    executor: &mut Executor,
    workload: &Workload,
    candidates: &[Candidate],
    options: &CompareOptions,
) -> Result<Comparison, Error> {
    let mut reference =
        Reference::record(executor, workload, options.tolerance.as_ref().unwrap_or(&workload.tolerance))?;
    let mut validation_messages = executor.validation_messages()?;
    if let Some(folder) = &options.dump {
        dump::inputs(folder, workload)?;
        dump::side(folder, "original", workload, &workload.job, reference.outputs())?;
    }

    let (mut sides, mut jobs, mut warnings) = (Vec::new(), Vec::new(), workload.warnings.clone());
    if let Some(recorded) = &workload.recorded
        && reference.judge(&recorded.outputs).is_fault()
    {
        warnings.push("on this device the original does not give the recorded outputs; `spvhone run` says more".into());
    }
    for candidate in candidates {
        let job = candidate.job(workload, &mut warnings)?;
        let (verdict, outputs) = match &job {
            Ok(job) => reference.check_and_keep(executor, job)?,
            Err(reason) => (Verdict::Failed { reason: reason.clone() }, Vec::new()),
        };
        validation_messages.extend(executor.validation_messages()?);
        let blame = match candidate {
            Candidate::Optimized(optimizer) if verdict.is_fault() && reference.doubt().is_none() => {
                guilty_pass(executor, &mut reference, workload, optimizer)?
            }
            _ => None,
        };
        let label = candidate.label();
        if let (Some(folder), Ok(job)) = (&options.dump, &job) {
            dump::side(folder, label, workload, job, &outputs)?;
            blame.iter().try_for_each(|blame| dump::blame(folder, &blame.blame))?;
        }
        let pictures =
            if options.pictures { Picture::all(workload, reference.outputs(), &outputs) } else { Vec::new() };
        jobs.push(job.ok().filter(|_| !verdict.is_fault()));
        let peer = matches!(candidate, Candidate::SpirvOpt(_));
        sides.push(Side { label: label.into(), peer, verdict, timing: None, blame, pictures });
    }

    let driver = &executor.info().driver;
    let mismatch = sides.iter().any(|side| matches!(side.verdict, Verdict::Mismatch { .. }));
    if mismatch && driver.contains("llvmpipe") && driver.contains("Mesa 22.") {
        warnings.push(LOOP_CAP.into());
    }
    let mut comparison = Comparison {
        inputs: workload.inputs.clone(),
        warnings,
        validation_messages,
        clock: None,
        original: None,
        sides,
    };
    let mut timed = vec![("the original", &workload.job)];
    timed.extend(candidates.iter().zip(&jobs).filter_map(|(candidate, job)| Some((candidate.label(), job.as_ref()?))));
    if let Some(timing) = options.timing.as_ref().filter(|_| timed.len() > 1 && !workload.job.passes().is_empty()) {
        let (clock, timings) = timing::measure(executor, &timed, timing)?;
        let mut timings = timings.into_iter();
        (comparison.clock, comparison.original) = (Some(clock), timings.next());
        for (side, _) in comparison.sides.iter_mut().zip(&jobs).filter(|(_, job)| job.is_some()) {
            side.timing = timings.next();
        }
    }
    Ok(comparison)
}
