//! A whole application, before and after.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use spvhone_layer::journal::{Pipeline, Time};
use spvhone_layer::{Mode, Settings};

use super::{Application, Run, VERSION};
use crate::timing::quantile;
use crate::{Error, Speedup};

#[derive(Debug, Serialize)]
pub struct Compared {
    version: u32,
    spvhone: &'static str,
    command: &'static str,
    pub application: String,
    pub devices: BTreeSet<String>,
    /// Always false: only a capture proves anything of those.
    outputs_compared: bool,
    /// Of each side, after one that warms the caches.
    pub runs: usize,
    /// The line of `spvhone exec`.
    pub shaders: String,
    #[serde(skip)]
    pub has_failure: bool,
    pub notes: BTreeSet<String>,
    /// The device's time for as many calls of each pipeline as the original made.
    pub total: Option<Change>,
    /// From start to end, on the host's clock.
    pub wall: Change,
    /// From one presented frame to the next.
    pub frame: Option<Change>,
    /// The most time first.
    pub pipelines: Vec<PipelineChange>,
}

#[derive(Debug, Serialize)]
pub struct PipelineChange {
    #[serde(flatten)]
    pub pipeline: Pipeline,
    /// In one run of the original.
    pub calls: f64,
    #[serde(flatten)]
    pub change: Change,
}

/// The medians of the runs.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Change {
    pub original_ms: f64,
    pub optimized_ms: f64,
    pub speedup: Speedup,
}

impl Change {
    /// From the seconds of each pair of runs. `None` if a run lacks them, or the clock read zero.
    fn new(pairs: &[[Run; 2]], seconds: impl Fn(&Run) -> Option<f64>) -> Option<Change> {
        let side = |side: usize| {
            pairs.iter().map(|pair| seconds(&pair[side]).filter(|&time| time > 0.0)).collect::<Option<Vec<_>>>()
        };
        let (original, optimized) = (side(0)?, side(1)?);
        let speedup = Speedup::estimate(original.chunks(1).zip(optimized.chunks(1)));
        Some(Change {
            original_ms: 1e3 * quantile(original, 0.5),
            optimized_ms: 1e3 * quantile(optimized, 0.5),
            speedup,
        })
    }
}

/// A run that failed or was interrupted, which ends the comparison.
pub struct Ended {
    pub was_optimized: bool,
    pub run: Run,
}

/// Runs each side once, and then `runs` times, at least twice. Which side goes first alternates, so that a drift favours neither.
pub fn compare(
    application: &mut Application,
    settings: &Settings,
    runs: usize,
) -> Result<Result<Compared, Ended>, Error> {
    let mut pairs = Vec::new();
    for round in 0..=runs.max(2) {
        let mut pair = [None, None];
        for side in [round % 2, 1 - round % 2] {
            let mode = [Mode::Time, Mode::TimeOptimized][side];
            let run = application.run(&Settings { mode, ..settings.clone() })?;
            if run.code != 0 || run.was_interrupted || run.record.devices.is_empty() {
                return Ok(Err(Ended { was_optimized: side == 1, run }));
            }
            pair[side] = Some(run);
        }
        pairs.extend((round > 0).then(|| pair.map(|run| run.expect("both sides ran"))));
    }
    Ok(Ok(summarize(application.name(), &pairs)))
}

/// An application that runs for a fixed time makes more calls when they are faster, so the time of one call is compared.
fn summarize(application: String, pairs: &[[Run; 2]]) -> Compared {
    let time_of = |run: &Run, key: u64| {
        let own = run.record.times.range([key, 0]..=[key, u64::MAX]).map(|(_, time)| time);
        own.copied().reduce(Time::and).map(|time| time.per_call())
    };
    let mut calls = BTreeMap::<u64, f64>::new();
    for (key, time) in pairs.iter().flat_map(|[original, _]| original.record.pipeline_times()) {
        *calls.entry(key).or_default() += time.calls as f64 / pairs.len() as f64;
    }
    let (runs, all) = (|| pairs.iter().flatten(), calls.len());
    calls.retain(|&key, _| runs().all(|run| time_of(run, key).is_some()));
    let mut notes: BTreeSet<_> = runs().flat_map(|run| run.notes.clone()).collect();
    notes.extend(
        (calls.len() < all)
            .then(|| format!("{} pipelines are left out, as some runs did not use them", all - calls.len())),
    );

    let [first, optimized] = &pairs[0];
    let pipelines = calls.iter().filter_map(|(&key, &calls)| {
        let change = Change::new(pairs, |run| Some(time_of(run, key)? * calls))?;
        Some(PipelineChange { pipeline: first.record.pipeline(key), calls, change })
    });
    let mut pipelines: Vec<_> = pipelines.collect();
    pipelines.sort_by(|a, b| b.change.original_ms.total_cmp(&a.change.original_ms));
    Compared {
        version: VERSION,
        spvhone: env!("CARGO_PKG_VERSION"),
        command: "compare",
        application,
        devices: first.record.devices.clone(),
        outputs_compared: false,
        runs: pairs.len(),
        shaders: optimized.record.summary(),
        has_failure: optimized.record.has_failure(),
        notes,
        total: Change::new(pairs, |run| calls.iter().map(|(&key, calls)| Some(time_of(run, key)? * calls)).sum()),
        wall: Change::new(pairs, |run| Some(run.wall.as_secs_f64())).expect("a process takes time"),
        frame: Change::new(pairs, |run| run.record.fps().map(f64::recip)),
        pipelines,
    }
}
