//! Tunes an application from its capture, pipeline by pipeline, with the budget where the time is.
//!
//! The thresholds are searched on a pipeline's heaviest dispatch. What is kept is decided by other measurements, in fresh
//! processes, on each kind of dispatch: the application's own module, the optimized one, and variants that rest on
//! the facts of that kind, or on those that all kinds share.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spvhone_job::capture::Index;
use spvhone_layer::facts::Facts;
use spvhone_layer::tuning::{self, MAX_VARIANTS, Pipeline, Thresholds, Tunings, Variant};

use super::search::Search;
use super::{LEAST_GAIN, REPEATS, TuneOptions, first_timing};
use crate::round::Round;
use crate::timing::{self, Stopwatch, Timing, TimingOptions};
use crate::{Error, Executor, Inputs, Workload, dispatches_in, isolate};

/// A pipeline with less of the time is left to the untuned optimizer.
const LEAST_SHARE: f64 = 0.01;

/// The part of a pipeline's budget that goes to its thresholds.
const SEARCH_SHARE: f64 = 0.4;

/// How each kind of dispatch is measured.
const PROCESSES: usize = 5;
const MEASURING: Duration = Duration::from_secs(1);

/// How one pipeline fared.
pub struct Row {
    pub name: String,
    /// Of the captured time.
    pub share: f64,
    /// Of the untuned and of the tuned result over the application's own, weighted by time; or why it was not tuned.
    pub speedups: Result<[f64; 2], String>,
    /// What was kept, in words.
    pub kept: String,
    /// The candidates that were wrong.
    pub rejected: Vec<String>,
}

/// The recorded dispatches of one pipeline with equal facts.
struct Kind {
    samples: Vec<Workload>,
    facts: Facts,
    seconds: f64,
    calls: u64,
}

/// `tell` hears of each pipeline when it is done.
pub fn tune(
    executor: &mut Executor,
    folder: &Path,
    options: &TuneOptions,
    tell: &mut dyn FnMut(Row),
) -> Result<Tunings, Error> {
    let (start, mut groups) = (Instant::now(), Vec::<(Pipeline, Vec<PathBuf>, f64)>::new());
    for path in dispatches_in(folder) {
        let workload = Workload::from_dispatch(&path, &Inputs::default())?;
        let (identity, seconds) = (workload.identity(), seconds(&workload));
        let is_same = |own: &Pipeline| {
            (&own.module, &own.entry, &own.constants) == (&identity.module, &identity.entry, &identity.constants)
        };
        let index = groups.iter().position(|group| is_same(&group.0)).unwrap_or(groups.len());
        groups.extend((index == groups.len()).then_some((identity, Vec::new(), 0.0)));
        groups[index].1.push(path);
        groups[index].2 += seconds;
    }
    groups.sort_by(|a, b| b.2.total_cmp(&a.2));
    let total: f64 = groups.iter().map(|group| group.2).sum();
    let (mut left, mut pipelines) = (total, Vec::new());
    for (identity, paths, seconds) in groups {
        let (share, rest) = (seconds / total, options.budget.saturating_sub(start.elapsed()));
        let mut row = Row {
            name: identity.name.clone(),
            share,
            speedups: Err("it takes little time".into()),
            kept: String::new(),
            rejected: Vec::new(),
        };
        if rest.is_zero() && !pipelines.is_empty() {
            row.speedups = Err("the budget was spent".into());
        } else if share >= LEAST_SHARE {
            let budget = rest.mul_f64((seconds / left).clamp(0.0, 1.0));
            let (kinds, mut general) = (kinds(&paths)?, options.optimizer.clone());
            kinds[0].samples[0].specialize(&mut general, executor)?;
            let mut tuner =
                Tuner { executor, options, general, kinds, start: Instant::now(), budget, rejected: Vec::new() };
            match tuner.run(identity) {
                Ok((pipeline, speedups)) => {
                    (row.speedups, row.kept) = (Ok(speedups), describe(pipelines.push_mut(pipeline)))
                }
                Err(Error::Unsupported(cause) | Error::CouldNotRun(cause)) => row.speedups = Err(cause),
                Err(error) => return Err(error),
            }
            row.rejected = tuner.rejected;
        }
        left -= seconds;
        tell(row);
    }
    let application = Index::load(folder).map(|index| index.application).unwrap_or_default();
    let (device, target) = (executor.info().name.clone(), options.optimizer.target.to_string());
    Ok(Tunings { version: tuning::VERSION, application, device, target, pipelines })
}

/// A capture that was cut short has no times, and its dispatches then weigh the same.
fn seconds(workload: &Workload) -> f64 {
    workload.recorded.as_ref().map_or(0.0, |recorded| recorded.origin.seconds).max(1e-12)
}

/// The heaviest first.
fn kinds(paths: &[PathBuf]) -> Result<Vec<Kind>, Error> {
    let mut kinds = Vec::<Kind>::new();
    for path in paths {
        let workload = Workload::from_dispatch(path, &Inputs::default())?;
        let facts = workload.facts();
        let index = kinds.iter().position(|kind| kind.facts == facts).unwrap_or(kinds.len());
        kinds.extend((index == kinds.len()).then_some(Kind { samples: Vec::new(), facts, seconds: 0.0, calls: 0 }));
        let kind = &mut kinds[index];
        (kind.seconds, kind.calls) = (kind.seconds + seconds(&workload), kind.calls + workload.calls().unwrap_or(1));
        kind.samples.push(workload);
        kind.samples.sort_by(|a, b| seconds(b).total_cmp(&seconds(a)));
    }
    kinds.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    Ok(kinds)
}

fn describe(pipeline: &Pipeline) -> String {
    let list =
        |thresholds: &Thresholds| thresholds.iter().map(|(name, value)| format!(" {name}={value}")).collect::<String>();
    let general =
        pipeline.thresholds.as_ref().map_or("the application's own".into(), |own| format!("optimized{}", list(own)));
    match &pipeline.variants[..] {
        [] => general,
        all @ [first, ..] => {
            format!("{general}; {} resting on {}{}", all.len(), first.facts.names().join(", "), list(&first.thresholds))
        }
    }
}

/// A way to make the module. Without a variant it is the application's own.
#[derive(Clone)]
struct Way {
    variant: Option<Variant>,
    words: Vec<u32>,
}

struct Tuner<'a> {
    executor: &'a mut Executor,
    options: &'a TuneOptions,
    /// As the layer has them for this pipeline.
    general: spvhone_backend::Options,
    kinds: Vec<Kind>,
    start: Instant,
    budget: Duration,
    rejected: Vec<String>,
}

impl Tuner<'_> {
    fn timing(&self) -> TimingOptions {
        TimingOptions {
            processes: PROCESSES,
            duration: MEASURING.min(self.budget / 20),
            keeps_caches: true,
            ..self.options.timing.clone()
        }
    }

    fn words(&self, variant: &Variant) -> Result<Vec<u32>, spvhone_backend::Error> {
        let (workload, mut options) = (&self.kinds[0].samples[0], self.general.clone());
        variant.apply(&mut options);
        options.strict = true;
        spvhone_backend::optimize(&workload.job.shaders[0].words, &options).map(|optimized| optimized.words)
    }

    /// Without the facts and the thresholds that make no difference: the fewer facts, the more often they hold.
    fn way(&self, mut variant: Variant) -> Result<Way, Error> {
        let words = self
            .words(&variant)
            .map_err(|error| Error::Unsupported(format!("the optimizer does not take it: {error}")))?;
        let (removals, names) = (variant.facts.removals(), Vec::from_iter(variant.thresholds.keys().cloned()));
        let mut drop = |remove: &dyn Fn(&mut Variant)| {
            let mut fewer = variant.clone();
            remove(&mut fewer);
            if fewer != variant && self.words(&fewer).is_ok_and(|own| own == words) {
                variant = fewer;
            }
        };
        removals.iter().for_each(|remove| drop(&|own| remove(&mut own.facts)));
        names.iter().for_each(|name| drop(&|own| _ = own.thresholds.remove(name)));
        Ok(Way { variant: Some(variant), words })
    }

    /// The best thresholds for the heaviest kind, by brief timings. Its facts are given, as some thresholds need them.
    fn search(&mut self) -> Result<Thresholds, Error> {
        let (workload, timing) = (&self.kinds[0].samples[0], self.timing());
        let stopwatch = Stopwatch::new(self.executor, &workload.job, &timing)?;
        let (mut base, mut trial) = (stopwatch.open()?, stopwatch.open()?);
        let mut reference = crate::Reference::record(
            &mut base,
            workload,
            self.options.tolerance.as_ref().unwrap_or(&workload.tolerance),
        )?;
        let (mut search, mut seen, mut ranked, mut repeats) =
            (Search::new(&self.options.knobs), HashSet::new(), Vec::<(f64, Variant)>::new(), 0);
        let mut firsts = vec![Variant { facts: self.kinds[0].facts.clone(), ..Variant::default() }, Variant::default()];
        while !firsts.is_empty()
            || !ranked.is_empty() && repeats < REPEATS && self.start.elapsed() < self.budget.mul_f64(SEARCH_SHARE)
        {
            if isolate::interrupted() {
                return Err(Error::Interrupted);
            }
            let mut propose = || Variant {
                facts: self.kinds[0].facts.clone(),
                thresholds: search.propose(ranked.iter().map(|own| &own.1.thresholds)),
            };
            let variant = firsts.pop().unwrap_or_else(&mut propose);
            let Some(words) = self.words(&variant).ok().filter(|words| seen.insert(words.clone())) else {
                repeats += usize::from(!search.has_singles_left());
                continue;
            };
            repeats = 0;
            match super::fault(&mut trial, &mut reference, workload, &words)? {
                Some(fault) => self.rejected.push(format!("{:?}: {fault}", variant.thresholds)),
                None => {
                    // The best of many noisy figures flatters, so a new leader is timed again.
                    let mut speedup = first_timing(&stopwatch, &mut base, &mut trial)?;
                    if ranked.first().is_some_and(|leader| speedup > leader.0) {
                        speedup = speedup.min(first_timing(&stopwatch, &mut base, &mut trial)?);
                    }
                    ranked.insert(ranked.partition_point(|known| known.0 >= speedup), (speedup, variant));
                }
            }
        }
        Ok(ranked.first().map(|leader| leader.1.thresholds.clone()).unwrap_or_default())
    }

    /// Which of the ways agree on each sample of a kind, and on its first do nothing undefined that the original does not.
    fn sound(&mut self, kind: usize, ways: &[Way]) -> Result<Vec<bool>, Error> {
        let mut sound = vec![true; ways.len()];
        for (index, workload) in self.kinds[kind].samples.iter().enumerate() {
            let mut round =
                Round::start(self.executor, workload, self.options.tolerance.as_ref().unwrap_or(&workload.tolerance))?;
            if let Some(finding) = round.fault() {
                // A difference from such an original is no fault of a candidate.
                self.rejected.clear();
                return Err(Error::Unsupported(format!("what the original does is undefined: {finding}")));
            }
            for (way, is_sound) in
                ways.iter().zip(&mut sound).filter(|(way, is_sound)| way.variant.is_some() && **is_sound)
            {
                let own = || round.own_fault(&workload.job_with(0, &way.words)).map(|finding| finding.to_string());
                let fault = (index == 0).then(own).flatten();
                let fault = if fault.is_some() {
                    fault
                } else {
                    super::fault(self.executor, &mut round.reference, workload, &way.words)?
                };
                *is_sound = fault.is_none();
                self.rejected.extend(
                    fault.map(|fault| format!("{:?}: {fault}", way.variant.as_ref().map(|own| &own.thresholds))),
                );
            }
        }
        Ok(sound)
    }

    /// The times of the ways that are sound on a kind. Equal modules are timed once.
    fn measure(&mut self, kind: usize, ways: &[Way]) -> Result<Vec<Option<Timing>>, Error> {
        let first = |way: &Way| ways.iter().position(|own| own.words == way.words).unwrap_or(0);
        let distinct: Vec<_> =
            ways.iter().enumerate().filter(|(index, way)| first(way) == *index).map(|(_, way)| way.clone()).collect();
        let sound: Vec<_> =
            self.sound(kind, &distinct)?.into_iter().zip(distinct).filter(|own| own.0).map(|own| own.1.words).collect();
        let jobs: Vec<_> = sound.iter().map(|words| self.kinds[kind].samples[0].job_with(0, words)).collect();
        let (_, timings) = timing::measure(
            self.executor,
            &Vec::from_iter(jobs.iter().map(|job| ("a variant", job))),
            &self.timing(),
            &mut Vec::new(),
        )?;
        Ok(ways
            .iter()
            .map(|way| sound.iter().position(|words| *words == way.words).map(|index| timings[index].clone()))
            .collect())
    }

    fn run(&mut self, mut pipeline: Pipeline) -> Result<(Pipeline, [f64; 2]), Error> {
        const OWN: usize = 0;
        const PLAIN: usize = 1;
        const STEADY: usize = 3;
        const FIXED: usize = 4;
        let thresholds = self.search()?;
        let steady = self.kinds.iter().fold(self.kinds[0].facts.clone(), |all, kind| all.shared_with(&kind.facts));
        let with = |facts| Variant { facts, thresholds: thresholds.clone() };
        let own = Way { variant: None, words: self.kinds[0].samples[0].job.shaders[0].words.clone() };
        let shared = [own, self.way(Variant::default())?, self.way(with(Facts::default()))?, self.way(with(steady))?];

        let (mut measured, mut is_sound) = (Vec::new(), [true; 4]);
        for kind in 0..self.kinds.len() {
            if kind == 0 || kind + 1 < MAX_VARIANTS && self.start.elapsed() < self.budget {
                // Facts that were seen once are unlikely to come again.
                let fixed = if self.kinds[kind].calls > 1 {
                    self.way(with(self.kinds[kind].facts.clone()))?
                } else {
                    shared[STEADY].clone()
                };
                let timings = self.measure(kind, &[&shared[..], std::slice::from_ref(&fixed)].concat())?;
                is_sound.iter_mut().zip(&timings).for_each(|(is_sound, timing)| *is_sound &= timing.is_some());
                measured.push((self.kinds[kind].seconds, fixed, timings));
            } else {
                is_sound.iter_mut().zip(self.sound(kind, &shared)?).for_each(|(is_sound, here)| *is_sound &= here);
            }
        }
        let against = |timings: &[Option<Timing>], way: usize, base: usize| {
            Some(timings[way].as_ref()?.against(timings[base].as_ref()?))
        };
        let wins = |timings: &[_], way, base| {
            against(timings, way, base).is_some_and(|gain| gain.low > 1.0 && gain.ratio >= LEAST_GAIN)
        };
        let time = |way: &dyn Fn(usize) -> usize| {
            measured
                .iter()
                .enumerate()
                .map(|(kind, own)| own.0 / against(&own.2, way(kind), OWN).map_or(1.0, |gain| gain.ratio))
                .sum::<f64>()
        };
        let whole = |way: usize| time(&|_| way);
        let general =
            (OWN..STEADY).filter(|&way| is_sound[way]).min_by(|&a, &b| whole(a).total_cmp(&whole(b))).unwrap_or(OWN);
        let has_steady = is_sound[STEADY] && wins(&measured[0].2, STEADY, general) && whole(STEADY) < whole(general);
        let usual = if has_steady { STEADY } else { general };
        let chosen = |kind: usize| if wins(&measured[kind].2, FIXED, usual) { FIXED } else { usual };

        pipeline.thresholds = shared[general].variant.clone().map(|variant| variant.thresholds);
        let kept = (0..measured.len()).filter(|&kind| chosen(kind) == FIXED).map(|kind| &measured[kind].1);
        for variant in kept.chain(has_steady.then_some(&shared[STEADY])).filter_map(|way| way.variant.as_ref()) {
            pipeline.variants.extend((!pipeline.variants.contains(variant)).then(|| variant.clone()));
        }
        Ok((pipeline, [whole(OWN) / whole(PLAIN), whole(OWN) / time(&chosen)]))
    }
}
