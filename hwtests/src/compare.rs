//! The whole comparison: outputs on each set of inputs, then whose fault a mismatch is, or the timings.

use std::path::PathBuf;

use serde::Serialize;
use spvhone_interp::Finding;
use spvhone_job::Job;

use crate::blame::guilty_pass;
use crate::cause::{Cause, Culprit};
use crate::coverage::{Coverage, Tally};
use crate::picture::Picture;
use crate::round::{Judged, Round};
use crate::timing::{self, Clock, Timing, TimingOptions};
use crate::tolerance::Spread;
use crate::written::Written;
use crate::{Candidate, Error, Executor, ShaderBlame, Tolerance, Verdict, Workload, dump};

const LOOP_CAP: &str = "this lavapipe ends an invocation's loops after about 65,535 iterations in all, so unrolling \
    changes the result of longer ones; if that may be the cause, try smaller inputs or another driver";

/// The findings about the original that become warnings.
const SHOWN_FINDINGS: usize = 3;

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
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The first set of inputs, which is the one that is timed, a line each.
    pub inputs: Vec<String>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// What the validation layer said, if it was loaded.
    pub validation_messages: Vec<String>,
    /// What the times were read from.
    pub clock: Option<Clock>,
    /// The original's times.
    pub original: Option<Timing>,
    /// Each candidate, in order. If an answer is known, the original's verdict against that follows as `expected`.
    pub sides: Vec<Side>,
    /// How much of the original the verdicts cover, unless it cannot be interpreted.
    pub coverage: Option<Coverage>,
    /// What the interpreter finds in the original on the first set.
    #[doc(hidden)]
    pub findings: Vec<Finding>,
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
    /// Its times, if it agrees.
    pub timing: Option<Timing>,
    /// The shader and the pass at fault, for an optimized side.
    pub blame: Option<ShaderBlame>,
    /// Whose fault it is that it does not agree.
    pub cause: Option<Cause>,
    /// The largest value of a mismatch, and where all of them lie.
    pub spread: Option<Spread>,
    /// The flags of the set on which it is at fault, if that is not the first.
    pub inputs: Option<String>,
    #[serde(skip)]
    pub(crate) pictures: Vec<Picture>,
}

impl Side {
    fn new(label: &str, peer: bool, Judged { verdict, cause, spread, .. }: Judged) -> Self {
        Self {
            label: label.into(),
            peer,
            verdict,
            timing: None,
            blame: None,
            cause,
            spread,
            inputs: None,
            pictures: Vec::new(),
        }
    }

    /// What there is to say after the verdict, a line each.
    #[doc(hidden)]
    pub fn details(&self) -> Vec<String> {
        let inputs = self.inputs.as_ref().map(|flags| format!("these flags repeat it: {flags}"));
        [self.spread.as_ref().map(Spread::to_string), self.cause.as_ref().map(Cause::to_string), inputs]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// A candidate on its way through the sets.
struct Runner<'a> {
    candidate: &'a Candidate,
    job: Result<Job, String>,
    side: Side,
    /// Whether further sets may change its verdict.
    is_open: bool,
    /// The sets on which it agrees, and that count.
    agreed: usize,
}

struct Meeting<'a> {
    executor: &'a mut Executor,
    options: &'a CompareOptions,
    comparison: Comparison,
    tally: Tally,
    written: Written,
    /// Whether what the original stores can differ between its invocations.
    may_vary: bool,
}

/// Compares each candidate's outputs with the original's, and times those that agree.
///
/// A lone shader is also compared on further, small sets of the inputs that were left open.
pub fn compare(
    executor: &mut Executor,
    workload: &Workload,
    candidates: &[Candidate],
    options: &CompareOptions,
) -> Result<Comparison, Error> {
    let tolerance = options.tolerance.as_ref().unwrap_or(&workload.tolerance);
    let mut first = Round::start(executor, workload, tolerance)?;
    let comparison =
        Comparison { inputs: workload.inputs.clone(), warnings: workload.warnings.clone(), ..Comparison::default() };
    let mut meeting =
        Meeting { executor, options, comparison, tally: Tally::default(), written: Written::default(), may_vary: true };
    meeting.open(&first)?;
    let mut runners = Vec::new();
    for candidate in candidates {
        let job = candidate.job(workload, &mut meeting.comparison.warnings)?;
        let unmade = job.as_ref().err().map_or(Verdict::Identical, |reason| Verdict::Failed { reason: reason.clone() });
        let side = Side::new(candidate.label(), matches!(candidate, Candidate::SpirvOpt(_)), unmade.into());
        runners.push(Runner { candidate, job, side, is_open: true, agreed: 0 });
    }
    meeting.hold(&mut first, &mut runners, true)?;
    let expected = first.reference.against_answers();
    meeting.hold_further(workload, tolerance, &mut runners)?;
    meeting.weigh(workload, &first, &mut runners);
    drop(first);

    let Meeting { executor, mut comparison, .. } = meeting;
    let driver = &executor.info().driver;
    let mismatch = runners.iter().any(|runner| matches!(runner.side.verdict, Verdict::Mismatch { .. }));
    comparison
        .warnings
        .extend((mismatch && driver.contains("llvmpipe") && driver.contains("Mesa 22.")).then(|| LOOP_CAP.into()));
    let agreeing = runners.iter().filter(|runner| runner.side.verdict.agrees());
    let others = agreeing.filter_map(|runner| Some((runner.candidate.label(), runner.job.as_ref().ok()?)));
    let timed: Vec<_> = [("the original", &workload.job)].into_iter().chain(others).collect();
    if let Some(timing) = options.timing.as_ref().filter(|_| timed.len() > 1 && !workload.job.passes().is_empty()) {
        let (clock, timings) = timing::measure(executor, &timed, timing, &mut comparison.warnings)?;
        let mut timings = timings.into_iter();
        (comparison.clock, comparison.original) = (Some(clock), timings.next());
        runners
            .iter_mut()
            .filter(|runner| runner.side.verdict.agrees())
            .for_each(|runner| runner.side.timing = timings.next());
    }
    comparison.sides.extend(runners.into_iter().map(|runner| runner.side));
    comparison
        .sides
        .extend(expected.map(|(verdict, spread)| Side { spread, ..Side::new("expected", false, verdict.into()) }));
    Ok(comparison)
}

impl Meeting<'_> {
    fn open(&mut self, first: &Round) -> Result<(), Error> {
        let (workload, warnings) = (first.workload, &mut self.comparison.warnings);
        if let Some(folder) = &self.options.dump {
            dump::inputs(folder, workload)?;
            dump::side(folder, "original", workload, &workload.job, first.reference.outputs())?;
        }
        if workload.recorded.as_ref().is_some_and(|recorded| first.reference.judge(&recorded.outputs).is_fault()) {
            warnings
                .push("on this device the original does not give the recorded outputs; `spvhone run` says more".into());
        }
        match &first.report {
            Ok(report) => {
                (self.comparison.findings, self.may_vary) =
                    (report.findings.clone(), report.may_vary[0..workload.tested()].contains(&true))
            }
            Err(reason) => warnings.push(format!("not checked for undefined behaviour or coverage: {reason}")),
        }
        Ok(())
    }

    /// Judges the open sides on one set.
    fn hold(&mut self, round: &mut Round, runners: &mut [Runner], is_first: bool) -> Result<(), Error> {
        self.comparison.validation_messages.extend(self.executor.validation_messages()?);
        for runner in runners.iter_mut().filter(|runner| runner.is_open) {
            let (set, label) = (round.workload, runner.candidate.label());
            let job = runner.job.as_ref().ok().map(|job| if is_first { job.clone() } else { set.reshaded(job) });
            let owner =
                if matches!(runner.candidate, Candidate::Job(..)) { Culprit::OtherShader } else { Culprit::Optimizer };
            let judged = match (&job, job.as_ref().and_then(|job| set.surplus(job))) {
                (_, Some(reason)) => Verdict::Failed { reason }.into(),
                (Some(job), _) => round.judge(self.executor, job, owner)?,
                (None, _) => runner.side.verdict.clone().into(),
            };
            self.comparison.validation_messages.extend(self.executor.validation_messages()?);
            let (agrees, is_fault) = (judged.verdict.agrees(), judged.verdict.is_fault());
            let is_worse = !runner.side.verdict.agrees() || judged.verdict.error() > runner.side.verdict.error();
            runner.agreed += usize::from(agrees);
            if !(is_first || is_fault) {
                if agrees && is_worse {
                    (runner.side.verdict, runner.side.cause) = (judged.verdict, None);
                }
                continue;
            }
            let mut side = Side::new(label, runner.side.peer, judged.clone());
            side.inputs = set.flags().filter(|_| !is_first);
            let is_ours =
                side.cause.as_ref().is_none_or(|cause| matches!(cause.culprit, Culprit::Optimizer | Culprit::Unknown));
            if let (Candidate::Optimized(optimizer), true) =
                (runner.candidate, is_fault && is_ours && round.reference.doubt().is_none())
            {
                side.blame = guilty_pass(self.executor, round, optimizer, &mut self.comparison.warnings)?;
            }
            if let (Some(folder), Some(job)) = (&self.options.dump, &job) {
                let folder = if is_first { folder.clone() } else { folder.join("failed-set") };
                if !is_first {
                    dump::inputs(&folder, set)?;
                    dump::side(&folder, "original", set, &set.job, round.reference.outputs())?;
                }
                dump::side(&folder, label, set, job, &judged.outputs)?;
                side.blame.iter().try_for_each(|blame| dump::blame(&folder, &blame.blame))?;
            }
            side.pictures = if self.options.pictures {
                Picture::all(set, round.reference.outputs(), &judged.outputs)
            } else {
                Vec::new()
            };
            runner.is_open = !judged.is_final && job.is_some_and(|job| set.is_reshaded(&job));
            runner.side = side;
        }
        if round.is_sound() {
            round.report.iter().for_each(|report| self.tally.add(report, round.workload.tested()));
            self.written.add(round.workload, round.reference.outputs());
        }
        Ok(())
    }

    fn hold_further(
        &mut self,
        workload: &Workload,
        tolerance: &Tolerance,
        runners: &mut [Runner],
    ) -> Result<(), Error> {
        let open = || runners.iter().filter(|runner| runner.is_open);
        if open().next().is_none() {
            return Ok(());
        }
        let jobs: Vec<_> =
            open().filter(|runner| !runner.side.peer).filter_map(|runner| runner.job.as_ref().ok()).collect();
        let promises =
            open().filter_map(
                |runner| if let Candidate::Optimized(options) = runner.candidate { Some(options) } else { None },
            );
        let further = workload.further(&jobs, &Vec::from_iter(promises), tolerance, self.executor.info().subgroup_size);
        for set in further.sets.iter().filter(|set| set.inputs != workload.inputs) {
            match Round::start(self.executor, set, tolerance) {
                Ok(mut round) if round.is_sound() => self.hold(&mut round, runners, false)?,
                // It may be past a limit of the device.
                Ok(_) | Err(Error::Unsupported(_)) => {}
                Err(Error::CouldNotRun(message)) => {
                    self.comparison.warnings.push(format!("no more sets of inputs were tried, as {message}"));
                    break;
                }
                Err(error) => return Err(error),
            }
            if runners.iter().all(|runner| !runner.is_open) {
                break;
            }
        }
        Ok(())
    }

    /// Takes back an agreement that proves too little. A script's and a capture's inputs are the user's own choice.
    fn weigh(&mut self, workload: &Workload, first: &Round, runners: &mut [Runner]) {
        let coverage = self.tally.coverage();
        let is_constant =
            self.written.is_constant() && coverage.as_ref().is_some_and(|own| self.may_vary || !own.is_whole());
        let doubt = match &coverage {
            Some(coverage) if coverage.is_slight() => Some("little of the shader ran; give inputs that reach the rest"),
            _ => is_constant.then_some("the original's output is constant; give inputs on which it varies"),
        };
        for runner in runners.iter_mut().filter(|runner| runner.side.verdict.agrees() && workload.recipe.is_some()) {
            runner.side.verdict =
                doubt.map_or(runner.side.verdict.clone(), |reason| Verdict::Inconclusive { reason: reason.into() });
        }
        if !first.is_sound() && runners.iter().any(|runner| runner.agreed > 0) {
            let why = first.reference.doubt().unwrap_or("what the original does with these inputs is undefined");
            self.comparison.warnings.push(format!("{why}, so only the further sets count"));
        }
        let is_told = |text: &String| {
            runners.iter().flat_map(|runner| &runner.side.cause).any(|cause| cause.evidence.ends_with(text))
        };
        // One of each kind is enough to send the user to `spvhone check`.
        let mut findings = self.comparison.findings.clone();
        findings.sort_by_key(|finding| (!finding.is_error, finding.kind));
        findings.dedup_by_key(|finding| finding.kind);
        let findings = findings.iter().map(Finding::to_string).filter(|text| !is_told(text));
        self.comparison.warnings.extend(findings.take(SHOWN_FINDINGS));
        first.report.iter().filter(|_| coverage.is_none()).for_each(|report| self.tally.add(report, workload.tested()));
        self.comparison.coverage = self.tally.coverage();
    }
}
