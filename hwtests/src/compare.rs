//! The whole comparison: outputs, then the guilty pass or the timings.

use std::path::PathBuf;

use serde::Serialize;
use spvhone_backend::Options;
use spvhone_backend::frontend::{self, Peer, Validation};
use spvhone_runtime::Job;

use crate::report::Picture;
use crate::timing::{self, Clock, Timing, TimingOptions};
use crate::{Blame, Error, Executor, Reference, Tolerance, Verdict, Workload, blame, dump};

const LOOP_CAP: &str = "this lavapipe ends an invocation's loops after about 65,535 iterations in all, so unrolling \
    changes the result of longer ones; if that may be the cause, try smaller inputs or another driver";

/// What the original is compared with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Candidate {
    /// Its optimized form.
    Optimized(Options),
    /// Its form after these passes of spirv-opt. This side only informs: its faults fail nothing.
    SpirvOpt(Peer),
    /// A job with the same resources and other shaders, and its label.
    Job(String, Box<Job>),
}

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

/// The first pass that changes the result, in one shader of a job.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ShaderBlame {
    /// The shader's name.
    pub shader: String,
    /// The pass.
    #[serde(flatten)]
    pub blame: Blame,
}

impl std::fmt::Display for ShaderBlame {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { shader, blame } = self;
        match &blame.pass {
            Some(pass) => {
                write!(f, "the first pass that changes the result is {pass} (run {}, in {shader})", blame.run)
            }
            None => write!(
                f,
                "the result changes before any pass, when {shader} is read, given any assumed values, and written"
            ),
        }
    }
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

impl Candidate {
    fn label(&self) -> &str {
        match self {
            Self::Optimized(_) => "optimized",
            Self::SpirvOpt(_) => "spirv-opt",
            Self::Job(label, _) => label,
        }
    }

    /// Its job, or how its optimizer failed.
    pub(crate) fn job(&self, workload: &Workload, warnings: &mut Vec<String>) -> Result<Result<Job, String>, Error> {
        let mut job = workload.job.clone();
        for (index, (shader, source)) in job.shaders.iter_mut().zip(workload.sources()).enumerate() {
            let words = match self {
                Self::Job(_, job) => return Ok(Ok((**job).clone())),
                Self::SpirvOpt(peer) => frontend::spirv_opt(&shader.words, *peer).map_err(|error| error.to_string()),
                Self::Optimized(options) => {
                    match spvhone_backend::optimize(source, &workload.options_for(index, options)) {
                        Ok(optimized) => {
                            warnings
                                .extend(optimized.warnings.iter().map(|warning| format!("{}: {warning}", shader.name)));
                            Ok(optimized.words)
                        }
                        Err(spvhone_backend::Error::Usage(message)) => return Err(Error::Input(message)),
                        Err(error) => Err(error.to_string()),
                    }
                }
            };
            let problem = match words {
                Ok(words) if words == shader.words => None,
                Ok(words) => {
                    shader.words = words;
                    invalidity(&shader.words)?.map(|problem| format!("its output is {problem}"))
                }
                Err(problem) => Some(problem),
            };
            if let Some(problem) = problem {
                return Ok(Err(format!("{}: {problem}", shader.name)));
            }
        }
        Ok(Ok(job))
    }
}

pub(crate) fn invalidity(words: &[u32]) -> Result<Option<String>, Error> {
    match frontend::validate(words, &Validation::permissive()) {
        Err(frontend::Error::Input(problem)) => Ok(Some(problem)),
        checked => Ok(checked.map(|()| None)?),
    }
}

/// Optimizes one shader more at a time, in case the fault shows only with the ones before it optimized.
fn guilty_pass(
    executor: &mut Executor,
    reference: &mut Reference,
    workload: &Workload,
    options: &Options,
) -> Result<Option<ShaderBlame>, Error> {
    let mut job = workload.job.clone();
    for (index, source) in workload.sources().into_iter().enumerate() {
        let options = &workload.options_for(index, options);
        let mut was_valid = source == workload.job.shaders[index].words;
        let mut is_wrong = |words: &[u32]| {
            // HLSL that needs legalizing is invalid until the passes have done that.
            if invalidity(words)?.is_some() {
                return Ok(was_valid);
            }
            was_valid = true;
            job.shaders[index].words = words.to_vec();
            Ok(reference.check(executor, &job)?.is_fault())
        };
        let optimize = |options: &Options| spvhone_backend::optimize(source, options);
        if !optimize(options).map_or(Ok(true), |whole| is_wrong(&whole.words))? {
            continue;
        }
        let shader = workload.job.shaders[index].name.clone();
        return Ok(blame(options, &optimize, &mut is_wrong)?.map(|blame| ShaderBlame { shader, blame }));
    }
    Ok(None)
}
