//! What a capture's dispatches mean for their application: each time counts as often as the dispatch ran.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::Serialize;
use spvhone_job::DeviceInfo;

use super::{Report, figure};
use crate::timing::quantile;
use crate::{Speedup, Timing};

/// One side of one capture on one device.
#[derive(Serialize)]
pub(super) struct Total<'a> {
    capture: String,
    device: usize,
    label: &'a str,
    /// How many dispatches were timed, and how many the capture has.
    timed: usize,
    dispatches: usize,
    original_ms: f64,
    ms: f64,
    speedup: Speedup,
}

impl Report {
    pub(super) fn totals_on<'a>(&'a self, device: &'a DeviceInfo) -> Vec<Total<'a>> {
        let (mut sides, mut counts) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, usize>::new());
        for case in self.cases_on(device) {
            let capture = Path::new(&case.name).parent().unwrap_or(Path::new(""));
            *counts.entry(capture).or_default() += 1;
            let Some((calls, comparison)) = case.calls.zip(case.comparison.as_ref()) else { continue };
            for side in comparison.sides.iter().filter(|side| side.verdict.agrees()) {
                let pair = comparison.original.as_ref().zip(side.timing.as_ref());
                sides
                    .entry((capture, &*side.label))
                    .or_default()
                    .extend(pair.map(|pair| (calls as f64, [pair.0, pair.1])));
            }
        }
        let total = |((capture, label), timed): ((&Path, _), Vec<(f64, [&Timing; 2])>)| {
            let processes = timed.iter().map(|(_, [original, _])| original.frames_ms.len()).min()?;
            let sum = |side: usize, ms: &dyn Fn(&Timing) -> f64| {
                timed.iter().map(|(calls, pair)| calls * ms(pair[side])).sum::<f64>()
            };
            // The dispatches' processes are independent, so the nth of each together are one sample of the whole.
            let whole = |process: usize| {
                [0, 1].map(|side| [sum(side, &|timing| quantile(timing.frames_ms[process].clone(), 0.5))])
            };
            let samples: Vec<_> = (0..processes).map(whole).collect();
            Some(Total {
                capture: capture.display().to_string(),
                device: device.index,
                label,
                timed: timed.len(),
                dispatches: counts[capture],
                original_ms: sum(0, &|timing| timing.median_ms),
                ms: sum(1, &|timing| timing.median_ms),
                speedup: Speedup::estimate(samples.iter().map(|[original, other]| (&original[..], &other[..]))),
            })
        };
        sides.into_iter().filter_map(total).collect()
    }
}

impl fmt::Display for Total<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { capture, label, timed, dispatches, speedup, .. } = self;
        let (before, after) = (figure(self.original_ms), figure(self.ms));
        write!(f, "{label}: total of {timed} of {dispatches} dispatches in {capture}, weighted by calls: ")?;
        write!(f, "{before} ms to {after} ms, {speedup}")
    }
}
