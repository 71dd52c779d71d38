//! Which thresholds to try next.
//!
//! Gains compound, and some show only together. So two proposals in three build on a variant that did well, first
//! with each single change and then with several at once, and the third draws every threshold afresh.

use std::collections::BTreeMap;

use spvhone_hunt::Dice;

/// The thresholds that are changed.
pub(super) type Choice = BTreeMap<String, u32>;

/// How many of the best variants are built on.
const PARENTS: usize = 3;

/// The thresholds that change a kernel most, where they apply. Large kernels leave time for few trials, so these are first.
const LEVERS: [&str; 5] = ["coarsen_x", "coarsen_y", "coarsen_z", "unit_bits", "workgroup_width"];

pub(super) struct Search {
    knobs: Vec<(String, Vec<u32>)>,
    /// The single changes that are yet to be proposed.
    singles: Vec<(String, u32)>,
    dice: Dice,
}

impl Search {
    pub fn new(knobs: &[(String, Vec<u32>)]) -> Self {
        let singles = knobs.iter().flat_map(|(name, values)| values.iter().map(|&value| (name.clone(), value)));
        let knobs = knobs.iter().filter(|(_, values)| !values.is_empty()).cloned().collect();
        Self { knobs, singles: singles.collect(), dice: Dice(1) }
    }

    pub fn has_singles_left(&self) -> bool {
        !self.singles.is_empty()
    }

    /// `ranked` is what has been measured, the fastest first, and is not empty.
    pub fn propose<'a>(&mut self, ranked: impl Iterator<Item = &'a Choice>) -> Choice {
        let (dice, parents) = (&mut self.dice, ranked.take(PARENTS).collect::<Vec<_>>());
        if let Some(place) = LEVERS.iter().find_map(|lever| self.singles.iter().rposition(|(name, _)| name == lever)) {
            // Only one axis is coarsened, so an earlier one would hide this.
            let (lever, is_axis) = (self.singles.remove(place), |name: &str| name.starts_with("coarsen_"));
            let mut choice = parents[0].clone();
            choice.retain(|name, _| !(is_axis(name) && is_axis(&lever.0)));
            return choice.into_iter().chain([lever]).collect();
        }
        if self.knobs.is_empty() || dice.below(3) == 0 {
            let drawn = self.knobs.iter().filter_map(|(name, values)| {
                let value = dice.pick(values);
                dice.chance(70).then(|| (name.clone(), value))
            });
            return drawn.collect();
        }
        if !self.singles.is_empty() {
            let mut choice = parents[0].clone();
            choice.extend([self.singles.swap_remove(dice.below(self.singles.len() as u32) as usize)]);
            return choice;
        }
        let mut choice = dice.pick(&parents).clone();
        for _ in 0..=dice.below(3) {
            let (name, values) = &self.knobs[dice.below(self.knobs.len() as u32) as usize];
            choice.insert(name.clone(), dice.pick(values));
        }
        choice
    }
}
