//! Searches the optimizer's thresholds for the variant of a shader that is fastest on a device.
//!
//! Each new variant is checked against the original and timed briefly beside the plain result. The best of many noisy
//! figures flatters, so the leaders are timed again, and the winner a third time, on other inputs.

#[doc(hidden)]
pub mod capture;
mod captured;
mod file;
mod search;
#[doc(hidden)]
pub mod vary;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use spvhone_backend::Options;

pub use file::Tuning;
use search::{Choice, Search};

use crate::timing::{self, Stopwatch, quantile};
use crate::{Error, Executor, Optimizer, Reference, Speedup, TimingOptions, Tolerance, Verdict, Workload, isolate};

/// The variants that are timed a second time.
const FINALISTS: usize = 3;

/// The processes of that second timing.
const FINAL_PROCESSES: usize = 3;

/// After so many proposals in a row that give nothing new, the search has seen all there is.
const REPEATS: usize = 300;

/// How long a variant's first timing lasts, and the fewest and the most pairs of runs in it.
const SCREENING: (Duration, usize, usize) = (Duration::from_millis(80), 3, 30);

/// The least gain for which the plain result is given up.
const LEAST_GAIN: f64 = 1.02;

/// How to tune. Start from `TuneOptions::default()` and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TuneOptions {
    /// The options of the plain result.
    pub optimizer: Options,
    /// Each threshold with the values to try; by default, all of [`spvhone_backend::knobs`].
    pub knobs: Vec<(String, Vec<u32>)>,
    /// About how long to take in all. Confirming a winner is never cut short.
    pub budget: Duration,
    /// How the winner is confirmed. Its duration is cut to a twentieth of the budget.
    pub timing: TimingOptions,
    /// In place of the workload's own tolerance.
    pub tolerance: Option<Tolerance>,
}

impl Default for TuneOptions {
    fn default() -> Self {
        let knobs = spvhone_backend::knobs().iter().map(|knob| (knob.name.to_owned(), knob.values.to_vec())).collect();
        let (budget, timing) = (Duration::from_secs(60), TimingOptions::default());
        Self { optimizer: Options::default(), knobs, budget, timing, tolerance: None }
    }
}

/// The result of [`tune`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// The winner, or the plain result if nothing won.
    pub words: Vec<u32>,
    /// What gives those words again.
    pub tuning: Tuning,
    /// The distinct modules that were tried, without the plain one.
    pub variants: usize,
    /// Whether the search ran out of new variants before it ran out of time.
    pub exhausted: bool,
    /// The variants that were wrong.
    pub rejected: Vec<Rejected>,
    /// The plain result against the original, on the other inputs.
    pub plain: Speedup,
    /// The winner against the original and against the plain result, on the other inputs.
    pub winner: Option<[Speedup; 2]>,
}

/// A variant that is invalid, does not run, or gives other outputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejected {
    /// What gives it again.
    pub tuning: Tuning,
    /// What is wrong with it.
    pub reason: String,
}

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TuneError {
    /// The plain result is wrong itself.
    #[error("the plain result is wrong, and compare names the pass: {0}")]
    Wrong(String),
    /// No comparison could be made.
    #[error(transparent)]
    Other(#[from] Error),
}

struct Variant {
    choice: Choice,
    words: Vec<u32>,
    /// Against the plain result, by the first timing.
    speedup: f64,
    /// What it took to load and check.
    cost: Duration,
}

struct Tuner<'a> {
    source: &'a [u32],
    options: &'a TuneOptions,
    optimizer: Optimizer<'a>,
    device: String,
    rejected: Vec<Rejected>,
}

/// Tunes the shader of a workload that [`Workload::from_shader`] made. `other` is the same shader with other inputs.
///
/// `progress` hears the number of variants so far and the best first timing against the plain result.
pub fn tune(
    executor: &mut Executor,
    [workload, other]: [&Workload; 2],
    options: &TuneOptions,
    optimizer: Optimizer,
    progress: &mut dyn FnMut(usize, f64),
) -> Result<Tuned, TuneError> {
    let start = Instant::now();
    let single = workload.single.as_ref().ok_or(Error::Input("only a single shader can be tuned".into()))?;
    let device = executor.info().to_string();
    let mut tuner = Tuner { source: &single.source, options, optimizer, device, rejected: Vec::new() };
    let plain = match tuner.optimize(&Choice::new()) {
        Err(spvhone_backend::Error::Usage(message)) => return Err(Error::Input(message).into()),
        result => result.map_err(|error| TuneError::Wrong(error.to_string()))?,
    };
    let mut references = Vec::new();
    for workload in [workload, other] {
        let mut reference =
            Reference::record(executor, workload, options.tolerance.as_ref().unwrap_or(&workload.tolerance))?;
        fault(executor, &mut reference, workload, &plain)?.map_or(Ok(()), |fault| Err(TuneError::Wrong(fault)))?;
        references.push(reference);
    }

    let (mut ranked, variants, exhausted) =
        tuner.screen(executor, workload, &mut references[0], &plain, start, progress)?;
    ranked.retain(|variant| variant.speedup > 1.0);
    let mut finalists = Vec::new();
    for variant in ranked {
        match fault(executor, &mut references[1], other, &variant.words)? {
            Some(fault) => tuner.reject(&variant.choice, &variant.words, format!("on other inputs: {fault}")),
            None => finalists.push(variant),
        }
        if finalists.len() == FINALISTS {
            break;
        }
    }
    let mut timing = options.timing.clone();
    timing.duration = timing.duration.min(options.budget / 20);
    let leader =
        fastest(executor, workload, finalists, &TimingOptions { processes: FINAL_PROCESSES, ..timing.clone() })?;

    let jobs = [Some(&plain), leader.as_ref().map(|leader| &leader.words)].map(|words| Some(other.job_with(0, words?)));
    let mut sides = vec![("the original", &other.job)];
    sides.extend(["the plain result", "the winner"].into_iter().zip(jobs.iter().flatten()));
    let (_, timings) = timing::measure(executor, &sides, &timing, &mut Vec::new())?;
    let winner = timings.get(2).map(|winner| [0, 1].map(|base| winner.against(&timings[base])));
    let winner = winner.filter(|[_, gain]| gain.low > 1.0 && gain.ratio >= LEAST_GAIN);
    let (choice, words) = winner.and(leader).map_or((Choice::new(), plain), |leader| (leader.choice, leader.words));
    let (tuning, plain) = (tuner.tuning(&choice, &words), timings[1].against(&timings[0]));
    Ok(Tuned { words, tuning, variants, exhausted, rejected: tuner.rejected, plain, winner })
}

/// What is wrong with a variant. If nothing is, it stays loaded.
fn fault(
    executor: &mut Executor,
    reference: &mut Reference,
    workload: &Workload,
    words: &[u32],
) -> Result<Option<String>, Error> {
    if let Some(problem) = workload.rules.broken_by(words)? {
        return Ok(Some(format!("it is {problem}")));
    }
    match reference.check(executor, &workload.job_with(0, words))? {
        doubt @ Verdict::Inconclusive { .. } => Err(Error::CouldNotRun(doubt.to_string())),
        verdict => Ok(verdict.is_fault().then(|| verdict.to_string())),
    }
}

fn fastest(
    executor: &Executor,
    workload: &Workload,
    mut finalists: Vec<Variant>,
    options: &TimingOptions,
) -> Result<Option<Variant>, Error> {
    if finalists.len() < 2 {
        return Ok(finalists.pop());
    }
    let jobs: Vec<_> = finalists.iter().map(|variant| workload.job_with(0, &variant.words)).collect();
    let (_, timings) = timing::measure(
        executor,
        &Vec::from_iter(jobs.iter().map(|job| ("a variant", job))),
        options,
        &mut Vec::new(),
    )?;
    let speedups = timings.iter().map(|timing| timing.speedup.map_or(1.0, |speedup| speedup.ratio));
    Ok(finalists.into_iter().zip(speedups).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(variant, _)| variant))
}

impl Tuner<'_> {
    fn optimize(&self, choice: &Choice) -> Result<Vec<u32>, spvhone_backend::Error> {
        let mut options = self.options.optimizer.clone();
        options.tuning.extend(choice.clone());
        options.strict = true;
        (self.optimizer)(self.source, &options).map(|optimized| optimized.words)
    }

    /// Without the thresholds that make no difference to the words.
    fn tuning(&self, choice: &Choice, words: &[u32]) -> Tuning {
        let mut thresholds = choice.clone();
        for (name, &value) in choice {
            thresholds.remove(name);
            if self.optimize(&thresholds).unwrap_or_default() != words {
                thresholds.insert(name.clone(), value);
            }
        }
        let Options { target, tuning: given, .. } = self.options.optimizer.clone();
        Tuning { target, thresholds: given.into_iter().chain(thresholds).collect(), device: self.device.clone() }
    }

    fn reject(&mut self, choice: &Choice, words: &[u32], reason: String) {
        self.rejected.push(Rejected { tuning: self.tuning(choice, words), reason });
    }

    /// The sound variants with the fastest first, the number of all, and whether there are no more.
    fn screen(
        &mut self,
        executor: &Executor,
        workload: &Workload,
        reference: &mut Reference,
        plain: &[u32],
        start: Instant,
        progress: &mut dyn FnMut(usize, f64),
    ) -> Result<(Vec<Variant>, usize, bool), Error> {
        // A process each, so that a variant that crashes the driver does not take the plain result with it.
        let stopwatch = Stopwatch::new(executor, &workload.job, &self.options.timing)?;
        let (mut base, mut trial) = (stopwatch.open()?, stopwatch.open()?);
        let loading = Instant::now();
        base.outputs(&workload.job_with(0, plain))?;
        let mut ranked =
            vec![Variant { choice: Choice::new(), words: plain.to_vec(), speedup: 1.0, cost: loading.elapsed() }];
        let (mut search, mut seen) = (Search::new(&self.options.knobs), HashSet::from([plain.to_vec()]));
        let mut repeats = 0;
        while repeats < REPEATS && start.elapsed() < self.search_time(&ranked) {
            if isolate::interrupted() {
                return Err(Error::Interrupted);
            }
            let choice = search.propose(ranked.iter().map(|variant| &variant.choice));
            let result = self.optimize(&choice);
            // All failures of the optimizer count as one variant, without words.
            if !seen.insert(result.clone().unwrap_or_default()) {
                repeats += usize::from(!search.has_singles_left());
                continue;
            }
            repeats = 0;
            let loading = Instant::now();
            let fault = match &result {
                Ok(words) => fault(&mut trial, reference, workload, words)?,
                Err(error) => Some(format!("the optimizer failed: {error}")),
            };
            let (words, cost) = (result.unwrap_or_default(), loading.elapsed());
            if let Some(fault) = fault {
                self.reject(&choice, &words, fault);
                continue;
            }
            let speedup = first_timing(&stopwatch, &mut base, &mut trial)?;
            let place = ranked.partition_point(|known| known.speedup >= speedup);
            ranked.insert(place, Variant { choice, words, speedup, cost });
            progress(seen.len() - 1, ranked[0].speedup);
        }
        Ok((ranked, seen.len() - 1, repeats >= REPEATS))
    }

    /// The budget, less what timing the leaders again will take, but at least a third of it.
    fn search_time(&self, ranked: &[Variant]) -> Duration {
        let (budget, leaders) = (self.options.budget, &ranked[..ranked.len().min(FINALISTS)]);
        let load = leaders.iter().map(|variant| variant.cost).sum::<Duration>() / leaders.len() as u32;
        let loads = FINALISTS * (FINAL_PROCESSES + 1) + 3 * self.options.timing.processes;
        budget.saturating_sub(load * loads as u32 + budget / 10).max(budget / 3)
    }
}

/// How much faster the job of `trial` is than that of `base`.
fn first_timing(stopwatch: &Stopwatch, base: &mut Executor, trial: &mut Executor) -> Result<f64, Error> {
    let ((duration, fewest, most), start, mut ratios) = (SCREENING, Instant::now(), Vec::new());
    while ratios.len() < fewest || (ratios.len() < most && start.elapsed() < duration) {
        ratios.push(stopwatch.clock.read(&base.run(0)?) / stopwatch.clock.read(&trial.run(0)?));
    }
    Ok(quantile(ratios, 0.5))
}
