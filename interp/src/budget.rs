//! How long a run may take, and which workgroups it leaves out to keep to that.

use std::time::{Duration, Instant};

/// The limits of one run. The default has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// Instructions, over all invocations. Unlike a time, it gives the same result on every machine.
    pub instructions: Option<u64>,
    /// From the start of the run.
    pub time: Option<Duration>,
    /// Asked now and then. The run ends once it says so.
    pub is_interrupted: Option<fn() -> bool>,
}

/// The budget is spent.
#[derive(Debug)]
pub struct Spent;

/// The instructions between two looks at the clock.
const STRIDE: u64 = 1 << 14;

pub struct Meter {
    budget: Budget,
    start: Instant,
    pub instructions: u64,
    next_look: u64,
    /// The share of the time that was gone at the last look.
    time_share: f64,
}

impl Meter {
    pub fn new(budget: Budget) -> Meter {
        Meter { budget, start: Instant::now(), instructions: 0, next_look: STRIDE, time_share: 0.0 }
    }

    /// How much of the budget is gone.
    pub fn share(&self) -> f64 {
        let counted = self.budget.instructions.map_or(0.0, |limit| self.instructions as f64 / limit as f64);
        counted.max(self.time_share)
    }

    /// A workgroup that has begun may go on to twice the budget, so that the last one can run too.
    #[inline]
    pub fn charge(&mut self, instructions: u64) -> Result<(), Spent> {
        self.instructions += instructions;
        if self.instructions < self.next_look {
            return Ok(());
        }
        self.next_look = self.instructions + STRIDE;
        self.time_share = self.budget.time.map_or(0.0, |limit| self.start.elapsed().div_duration_f64(limit));
        if self.share() > 2.0 || self.budget.is_interrupted.is_some_and(|ask| ask()) { Err(Spent) } else { Ok(()) }
    }
}

/// Goes through workgroups in order. Once they will not all fit, it takes neighbouring pairs at even distances, and
/// always the last.
pub struct Sampler {
    total: u64,
    last: Option<u64>,
    pub taken: u64,
    start: f64,
    allowed: f64,
}

impl Sampler {
    /// It may take this part of what is left of the budget.
    pub fn new(total: u64, meter: &Meter, part: f64) -> Sampler {
        Sampler { total, last: None, taken: 0, start: meter.share(), allowed: (1.0 - meter.share()).max(0.0) * part }
    }

    pub fn next(&mut self, meter: &Meter) -> Option<u64> {
        let next = self.last.map_or(0, |last| last + 1);
        let (left, spent) = (self.total.checked_sub(next + 1)?, meter.share() - self.start);
        let affordable = (self.allowed - spent).max(0.0) * self.taken as f64 / spent;
        let skipped = match () {
            () if self.taken == 0 || spent <= self.allowed / 4.0 || affordable >= left as f64 => 0,
            () if self.taken % 2 == 1 && affordable >= 2.0 => 0,
            () => ((2.0 * (left as f64 / affordable - 1.0)) as u64 | 1).min(left),
        };
        (self.last, self.taken) = (Some(next + skipped), self.taken + 1);
        self.last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taken(total: u64, affordable: u64) -> Vec<u64> {
        let mut meter = Meter::new(Budget { instructions: Some(100 * affordable), ..Budget::default() });
        let mut sampler = Sampler::new(total, &meter, 1.0);
        std::iter::from_fn(|| sampler.next(&meter).inspect(|_| meter.charge(100).unwrap())).collect()
    }

    #[test]
    fn all_run_if_they_fit_and_else_the_ends_and_some_between() {
        assert_eq!((taken(0, 5), taken(5, 6), taken(1000, 1)), (vec![], vec![0, 1, 2, 3, 4], vec![0, 999]));
        let some = taken(1 << 40, 100);
        assert!((90..=102).contains(&some.len()) && some.is_sorted(), "{some:?}");
        assert_eq!((some[0], some[some.len() - 1]), (0, (1 << 40) - 1));
        assert!(some.iter().any(|group| (1 << 38..3 << 38).contains(group)));
    }
}
