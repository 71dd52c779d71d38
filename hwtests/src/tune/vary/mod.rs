//! Searches a shader's own knobs: its spec constants, its macros and its workgroup size.
//!
//! Each candidate is optimized, checked against the original, and timed briefly. The leaders are then checked on other
//! inputs and by the interpreter, and timed again in fresh processes.

mod knob;
mod ranking;
mod space;

use std::path::Path;
use std::time::{Duration, Instant};

use spvhone_frontend::SourceOptions;
use spvhone_job::{Command, Job, reflect};

use knob::{Knob, Subject};
pub use ranking::{Entry, Ranking};
pub use space::{Axis, Formula, Space};

use super::{FINAL_PROCESSES, FINALISTS, TuneOptions, first_timing};
use crate::round::Round;
use crate::timing::{self, Stopwatch, TimingOptions};
use crate::{Error, Executor, Reference, Verdict, Workload, isolate, workload};

/// A candidate that agrees, with its place in the ranking.
struct Sound {
    entry: Entry,
    words: Vec<u32>,
    entry_point: String,
}

impl Sound {
    fn job(&self, workload: &Workload) -> Job {
        let mut job = workload.job_with(0, &self.words);
        job.pipelines[0]
            .stages
            .iter_mut()
            .filter(|stage| stage.shader == 0)
            .for_each(|stage| stage.entry.clone_from(&self.entry_point));
        for command in &mut job.commands {
            if let (Command::Dispatch { groups, pipeline: 0, .. }, Some(own)) = (command, self.entry.groups) {
                *groups = own;
            }
        }
        job
    }
}

/// Why a job cannot stand for the original, if so. It stays loaded.
fn disagreement(executor: &mut Executor, reference: &mut Reference, job: &Job) -> Result<Option<String>, Error> {
    match reference.check(executor, job)? {
        doubt @ Verdict::Inconclusive { .. } => Err(Error::CouldNotRun(doubt.to_string())),
        verdict => Ok((!verdict.agrees()).then(|| verdict.to_string())),
    }
}

struct Searcher<'a> {
    subject: Subject<'a>,
    knobs: Vec<Knob>,
    space: &'a Space,
    options: &'a TuneOptions,
}

impl Searcher<'_> {
    /// The optimized candidate with each dispatch that may suit it, the least first; or why there is none.
    fn build(&self, (values, groups): &space::Point) -> Result<Vec<Sound>, String> {
        let settings =
            self.knobs.iter().zip(&self.space.axes).zip(values).map(|((&knob, axis), value)| (knob, &axis.name, value));
        let job = self.subject.job(settings).map_err(|error| error.to_string())?;
        let stage = job.pipelines[0].stages.iter().find(|stage| stage.shader == 0).expect("the shader has a stage");
        let interface = reflect::reflect(&job.shaders[0].words, Some(&stage.entry), &stage.spec_values())
            .map_err(|error| error.to_string())?;
        let mut options = self.options.optimizer.clone();
        workload::specialize(&interface, &mut options);
        options.strict = true;
        let words =
            spvhone_backend::optimize(&job.shaders[0].words, &options).map_err(|error| error.to_string())?.words;
        if let Some(problem) = self.subject.workload.rules.broken_by(&words).map_err(|error| error.to_string())? {
            return Err(format!("it is {problem}"));
        }
        let own = job.commands.iter().find_map(|command| match command {
            Command::Dispatch { groups, pipeline: 0, .. } => Some(*groups),
            _ => None,
        });
        let [before, after] = [self.subject.interface, &interface].map(|interface| interface.workgroup_size);
        let as_many =
            |own: [u32; 3]| [0, 1, 2].map(|axis| own[axis].saturating_mul(before[axis]).div_ceil(after[axis].max(1)));
        let mut dispatches = if groups.is_some() { vec![*groups] } else { vec![own, own.map(as_many)] };
        dispatches.dedup();
        dispatches.sort_by_key(|groups| groups.iter().flatten().map(|&count| u128::from(count)).product::<u128>());
        let sound = |groups| Sound {
            entry: Entry::new(values, groups),
            words: words.clone(),
            entry_point: stage.entry.clone(),
        };
        Ok(dispatches.into_iter().map(sound).collect())
    }
}

/// Returns the ranking, and the words of its first entry if that is confirmed. `other` is the shader with other inputs.
/// `progress` hears how many candidates are done, and of how many.
pub fn vary(
    executor: &mut Executor,
    [workload, other]: [&Workload; 2],
    (path, source): (&Path, &SourceOptions),
    space: &Space,
    options: &TuneOptions,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<(Ranking, Option<Vec<u32>>), Error> {
    let single = workload.single.as_ref().ok_or(Error::Input("only a single shader can be tuned".into()))?;
    let (start, subject, points) =
        (Instant::now(), Subject { workload, interface: &single.interface, path, source }, space.points()?);
    let knobs = space.axes.iter().map(|axis| subject.knob(&axis.name, &axis.values)).collect::<Result<_, _>>()?;
    let searcher = Searcher { subject, knobs, space, options };
    let tolerance = options.tolerance.as_ref().unwrap_or(&workload.tolerance);
    let timing = TimingOptions {
        processes: FINAL_PROCESSES,
        duration: options.timing.duration.min(options.budget / 20),
        keeps_caches: true,
        ..options.timing.clone()
    };

    let mut round = Round::start(executor, other, tolerance)?;
    if let Some(finding) = round.fault() {
        return Err(Error::CouldNotRun(format!("what the original does is undefined: {finding}")));
    }
    let checking = start.elapsed();
    let stopwatch = Stopwatch::new(executor, &workload.job, &timing)?;
    let (mut base, mut trial) = (stopwatch.open()?, stopwatch.open()?);
    let mut reference = Reference::record(&mut base, workload, tolerance)?;
    let (mut ranked, mut rejected, searching) = (Vec::<Sound>::new(), Vec::new(), Instant::now());
    for (done, point) in points.iter().enumerate() {
        // Confirming a leader takes the interpreter's time, and about that of a candidate in each process.
        let each = searching.elapsed().checked_div(done as u32).unwrap_or(Duration::ZERO);
        let reserve = (checking + each * FINAL_PROCESSES as u32 / 2) * FINALISTS as u32 + timing.duration;
        if done > 0 && start.elapsed() + each + reserve.min(options.budget / 2) > options.budget {
            break;
        }
        if isolate::interrupted() {
            return Err(Error::Interrupted);
        }
        progress(done, points.len());
        let built = searcher.build(point);
        let mut fault = built.as_ref().err().cloned();
        for mut candidate in built.into_iter().flatten() {
            fault = disagreement(&mut trial, &mut reference, &candidate.job(workload))?;
            if fault.is_none() {
                candidate.entry.speedup = Some(first_timing(&stopwatch, &mut base, &mut trial)?);
                ranked
                    .insert(ranked.partition_point(|known| known.entry.speedup >= candidate.entry.speedup), candidate);
                break;
            }
        }
        rejected.extend(fault.map(|fault| Entry { rejected: Some(fault), ..Entry::new(&point.0, point.1) }));
    }

    let (mut leaders, mut rest) = (Vec::new(), ranked.into_iter());
    while let Some(leader) = (leaders.is_empty() || leaders.len() < FINALISTS && start.elapsed() < options.budget)
        .then(|| rest.next())
        .flatten()
    {
        let job = leader.job(other);
        let fault = match round.own_fault(&job) {
            Some(finding) => Some(finding.to_string()),
            None => {
                disagreement(executor, &mut round.reference, &job)?.map(|fault| format!("on other inputs: {fault}"))
            }
        };
        match fault {
            Some(fault) => rejected.push(Entry { speedup: None, rejected: Some(fault), ..leader.entry }),
            None => leaders.push(leader),
        }
    }
    if !leaders.is_empty() {
        let jobs: Vec<_> = leaders.iter().map(|leader| leader.job(other)).collect();
        let sides: Vec<_> =
            [("the original", &other.job)].into_iter().chain(jobs.iter().map(|job| ("a candidate", job))).collect();
        let (_, timings) = timing::measure(executor, &sides, &timing, &mut Vec::new())?;
        for (leader, own) in leaders.iter_mut().zip(&timings[1..]) {
            let gain = own.against(&timings[0]);
            (leader.entry.speedup, leader.entry.interval) = (Some(gain.ratio), Some([gain.low, gain.high]));
        }
        leaders.sort_by(|a, b| b.entry.speedup.unwrap_or(0.0).total_cmp(&a.entry.speedup.unwrap_or(0.0)));
    }
    let words = leaders.first().map(|best| best.words.clone());
    let entries: Vec<_> = leaders.into_iter().chain(rest).map(|sound| sound.entry).chain(rejected).collect();
    let names = space.axes.iter().map(|axis| axis.name.clone()).collect();
    let (shader, device) = (path.display().to_string(), executor.info().to_string());
    Ok((Ranking { version: 1, shader, device, names, untried: points.len() - entries.len(), entries }, words))
}
