//! A speedup with a 95% interval, from paired times in several processes.
//!
//! Within a process the ratio of two shaders' times is steady, but it moves between processes, with the addresses
//! that code and data get. More pairs cannot average that away. So each process gives one estimate, the median of its
//! pairs' log ratios, and the interval is Student's over those estimates.

use std::fmt;

use serde::Serialize;

/// The original's time over another side's: above 1 is faster.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Speedup {
    /// The estimate.
    pub ratio: f64,
    /// The lower end of the 95% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Speedup {
    /// From each process's times for the original and for the other side, pair by pair. Needs two processes.
    pub(crate) fn estimate<'a>(processes: impl Iterator<Item = (&'a [f64], &'a [f64])>) -> Self {
        let log_ratios = |(original, other): (&[f64], &[f64])| {
            quantile(original.iter().zip(other).map(|(a, b)| (a / b).ln()).collect(), 0.5)
        };
        let estimates: Vec<f64> = processes.map(log_ratios).collect();
        let count = estimates.len() as f64;
        let mean = estimates.iter().sum::<f64>() / count;
        let variance = estimates.iter().map(|estimate| (estimate - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let margin = student_975(estimates.len() - 1) * (variance / count).sqrt();
        Self { ratio: mean.exp(), low: (mean - margin).exp(), high: (mean + margin).exp() }
    }

    /// Whether the interval leaves out 1.
    pub fn is_measurable(&self) -> bool {
        self.low > 1.0 || self.high < 1.0
    }

    /// Whether the whole interval says that the time grew by more than `percent`.
    pub fn is_slower_than(&self, percent: f64) -> bool {
        1.0 / self.high > 1.0 + percent / 100.0
    }
}

impl fmt::Display for Speedup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { ratio, low, high } = *self;
        let near_one = |end: f64| (end - 1.0).abs() < 0.005;
        let digits = if near_one(low) || near_one(high) { 3 } else { 2 };
        let interval = format!("95% interval {low:.digits$} to {high:.digits$}");
        match (self.is_measurable(), ratio > 1.0) {
            (false, _) => write!(f, "no measurable change ({ratio:.digits$}x, {interval})"),
            (true, true) => write!(f, "{ratio:.digits$}x faster ({interval})"),
            (true, false) => write!(f, "slower: {ratio:.digits$}x the speed ({interval})"),
        }
    }
}

/// With linear interpolation. The values must not be empty.
pub(crate) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let place = share * (values.len() - 1) as f64;
    let (below, above) = (values[place.floor() as usize], values[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

/// The 97.5th percentile of Student's t.
fn student_975(freedom: usize) -> f64 {
    const SMALL: [f64; 8] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306];
    // Past the table, the series in 1/n is right to three decimals.
    let n = freedom as f64;
    SMALL.get(freedom - 1).copied().unwrap_or(1.959964 + 2.372272 / n + 2.8225 / n.powi(2) + 2.5558 / n.powi(3))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::inputs::Noise;

    /// The share of simulated comparisons in which `holds` does. Each side's speed is off by `between` in each
    /// process; each run by `within`, by a drift that both share, and one time in ten by a long stall.
    fn share(speedup: f64, between: f64, within: f64, processes: usize, holds: fn(Speedup) -> bool) -> f64 {
        const TRIALS: usize = 2000;
        let mut draws = (0..).map(|i| Noise::new(7).unit(i));
        let mut unit = move || draws.next().unwrap();
        let mut side = |time: f64| {
            let mut normal = || (0..12).map(|_| unit()).sum::<f64>() - 6.0;
            let level = time * (between * normal()).exp();
            let steady: Vec<f64> =
                (0..6).map(|run| level * (0.03 * f64::from(run) + within * normal()).exp()).collect();
            steady.iter().map(|time| time * if unit() < 0.1 { 1.0 + 4.0 * unit() } else { 1.0 }).collect::<Vec<_>>()
        };
        let mut trial = || {
            let times: Vec<_> = (0..processes).map(|_| (side(speedup), side(1.0))).collect();
            Speedup::estimate(times.iter().map(|(original, other)| (&original[..], &other[..])))
        };
        (0..TRIALS).filter(|_| holds(trial())).count() as f64 / TRIALS as f64
    }

    #[rstest]
    #[case::processes_differ(0.1, 0.005, 6)]
    #[case::runs_differ(0.0, 0.1, 6)]
    #[case::both(0.05, 0.1, 12)]
    #[case::two_processes(0.1, 0.05, 2)]
    fn equal_shaders_are_seldom_called_different(#[case] between: f64, #[case] within: f64, #[case] processes: usize) {
        let alarms = share(1.0, between, within, processes, |speedup| speedup.is_measurable());
        // 5%, and two standard errors of the simulation.
        assert!(alarms <= 0.06, "{alarms}");
    }

    #[test]
    fn a_real_change_is_found() {
        let found = share(1.3, 0.03, 0.03, 6, |speedup| speedup.low > 1.0);
        assert!(found >= 0.9, "{found}");
    }

    #[test]
    fn the_gate_looks_at_the_interval() {
        let slower = Speedup { ratio: 0.8, low: 0.7, high: 0.9 };
        assert!(slower.is_slower_than(11.0) && !slower.is_slower_than(12.0));
    }
}
