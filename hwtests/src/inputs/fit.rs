//! Chooses what nobody described: counts, the dispatch, buffer lengths and value ranges.
//!
//! Every open integer parameter gets one value, the scale, which keeps widths, heights and strides consistent. The
//! scale doubles until the job has enough work. At each, a few invocations are interpreted. They show how far the
//! dispatch should reach and how long the buffers must be, and whether anything is wrong: an index out of bounds, a
//! division by zero, two invocations storing to one place, no store at all. If so, one thing at a time is held at
//! another value until that stops. Last, the ranges of the data are widened as far as nothing goes wrong.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use spvhone_job::{DeviceInfo, DeviceKind};

use super::block::{Kind, SMALL_INTEGERS};
use super::dispatch::{reach, samples};
use super::fill::{Fill, integer_range};
use super::leaf::Role;
use super::plan::Plan;
use super::probe::{self, Probe, Trace};
use super::slot;

/// Up to this scale, faults are more likely to pass with size than to need a repair.
const SMALL_SCALE: u64 = 64;

/// With fewer invocations, a job that is too slow has a parameter to blame rather than its size.
const FEW_INVOCATIONS: f64 = 1024.0;

/// The length of an array whose accesses could not be followed.
const BLIND_LENGTH: u64 = 1 << 20;

/// The most that a chosen job may take.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// Unoptimized instructions, over all invocations.
    pub work: f64,
    pub invocations: f64,
    /// Of the buffers whose lengths are chosen.
    pub bytes: u64,
    /// The instructions that the search may interpret.
    pub fuel: u64,
}

impl Budget {
    pub fn of(device: &DeviceInfo) -> Self {
        // Under a second in a release build.
        let fuel = 10_000_000;
        match device.kind {
            DeviceKind::Interpreter => Self { work: 4e6, invocations: f64::from(1 << 14), bytes: 2 << 20, fuel },
            DeviceKind::Cpu => Self { work: 1.5e8, invocations: f64::from(1 << 18), bytes: 32 << 20, fuel },
            _ => Self { work: 2e10, invocations: f64::from(1 << 23), bytes: 128 << 20, fuel },
        }
    }
}

/// A block, and a leaf of it.
type Knob = (usize, usize);

#[derive(Clone, Default)]
pub(super) struct Choice {
    scale: u64,
    pub held: BTreeMap<Knob, Fill>,
    /// Whether open lengths are the scale too, for a shader that loops over `length()`.
    lengths_scale: bool,
    /// Halvings of the dispatch along axes that the shader does not guard, for invocations that cover several items.
    halvings: u32,
    /// Whether the dispatch has only one axis, for a shader that folds the three into one index.
    flat: bool,
    /// Whether it covers no more than the scale along each axis, for a shader that guards only the folded index.
    exact: bool,
}

#[derive(Clone)]
struct Trial {
    choice: Choice,
    groups: [u32; 3],
    lengths: Vec<u64>,
    faults: usize,
    too_much: bool,
    work: f64,
    invocations: f64,
}

impl Trial {
    fn flaws(&self) -> usize {
        self.faults + usize::from(self.too_much)
    }

    fn beats(&self, other: &Self) -> bool {
        let merit =
            |trial: &Self| if trial.too_much { trial.work.recip() } else { trial.work * trial.invocations.sqrt() };
        let rank = |trial: &Self| (trial.flaws(), trial.too_much);
        rank(self) < rank(other) || (rank(self) == rank(other) && merit(self) > 1.01 * merit(other))
    }
}

struct Search<'a> {
    probe: &'a Probe,
    plan: &'a mut Plan,
    /// The fills and lengths before any choice.
    start: Vec<(Vec<Fill>, Option<u64>)>,
    budget: Budget,
    spent: u64,
}

/// Completes the plan, and returns what it chose and the instructions that it took.
pub(super) fn fit(probe: &Probe, plan: &mut Plan, budget: Budget) -> (Choice, u64) {
    let mut search = Search::new(probe, plan, budget);
    let best = search.grow();
    let best = search.widen(best);
    search.conclude(&best);
    (best.choice, search.spent)
}

/// Completes the plan with this choice. Returns whether the job keeps to the budget, and the instructions that it took.
pub(super) fn settle(probe: &Probe, plan: &mut Plan, budget: Budget, choice: Choice) -> (bool, u64) {
    let mut search = Search::new(probe, plan, budget);
    let only = search.attempt(choice);
    search.conclude(&only);
    (!only.too_much, search.spent)
}

/// Completes a plan of which nothing can be learned.
pub(super) fn blindly(plan: &mut Plan) {
    let open = plan.blocks.iter_mut().filter(|block| block.runtime_array().is_some());
    open.for_each(|block| block.length = block.length.or(Some(BLIND_LENGTH)));
}

impl<'a> Search<'a> {
    fn new(probe: &'a Probe, plan: &'a mut Plan, budget: Budget) -> Self {
        let start =
            plan.blocks.iter().map(|b| (b.leaves.iter().map(|leaf| leaf.fill.clone()).collect(), b.length)).collect();
        Self { probe, plan, start, budget, spent: 0 }
    }

    fn conclude(&mut self, best: &Trial) {
        self.apply(&best.choice);
        self.plan.groups = Some(best.groups);
        for (block, &length) in
            self.plan.blocks.iter_mut().zip(&best.lengths).filter(|(b, _)| b.runtime_array().is_some())
        {
            block.length.get_or_insert(length);
        }
    }

    fn knobs(&self, role: Role) -> Vec<Knob> {
        let used = self.plan.blocks.iter().enumerate().filter(|(_, b)| b.binding.as_ref().is_none_or(|b| b.used));
        let leaves =
            used.flat_map(|(b, block)| block.leaves.iter().enumerate().map(move |(l, leaf)| ((b, l), leaf.role)));
        leaves.filter(|(_, its)| *its == role).map(|(knob, _)| knob).collect()
    }

    fn open_lengths(&self) -> bool {
        self.plan
            .blocks
            .iter()
            .zip(&self.start)
            .any(|(block, start)| block.runtime_array().is_some() && start.1.is_none())
    }

    /// Raises the scale until the job is too much, and returns the best trial on the way.
    fn grow(&mut self) -> Trial {
        if self.knobs(Role::Size).is_empty()
            && !self.open_lengths()
            && (self.plan.groups.is_some() || self.plan.is_draw())
        {
            let only = self.attempt(Choice { scale: SMALL_SCALE, ..Choice::default() });
            return self.repair(only);
        }
        // Scales are multiples of the workgroup's width, which some shaders count on.
        let width = self.plan.interface.workgroup_size[0];
        let odd = u64::from(width >> width.trailing_zeros());
        // A given length is a likely value for a count.
        let scales: BTreeSet<u64> =
            (1..=22).map(|power| odd << power).chain(self.start.iter().filter_map(|s| s.1)).collect();
        let mut last = self.attempt(Choice { scale: 2, ..Choice::default() });
        let (mut best, mut setbacks) = (last.clone(), 0);
        for &scale in scales.range(3..) {
            let mut trial = self.attempt(Choice { scale, ..last.choice.clone() });
            if trial.too_much && trial.invocations > FEW_INVOCATIONS || self.spent > self.budget.fuel {
                let trial = if best.flaws() > 0 { self.repair(trial) } else { trial };
                best = if trial.beats(&best) { trial } else { best };
                break;
            }
            if scale >= SMALL_SCALE || trial.too_much {
                trial = self.repair(trial);
                setbacks += usize::from(trial.flaws() > best.flaws());
            }
            if trial.beats(&best) {
                best = trial.clone();
            }
            if setbacks == 3 {
                break;
            }
            last = trial;
        }
        let last = self.repair(last);
        if last.beats(&best) { last } else { best }
    }

    /// Changes one thing at a time, for as long as that leaves fewer flaws.
    fn repair(&mut self, mut trial: Trial) -> Trial {
        while trial.flaws() > 0 {
            let mut best = trial.clone();
            for options in self.repairs(&trial.choice) {
                // Each list is in order of preference.
                let mut attempts = options
                    .into_iter()
                    .map_while(|option| (self.spent < self.budget.fuel).then(|| self.attempt(option)));
                if let Some(better) =
                    attempts.find(|attempt| attempt.flaws() < trial.flaws()).filter(|a| a.beats(&best))
                {
                    best = better;
                }
            }
            if best.flaws() == trial.flaws() {
                break;
            }
            trial = best;
        }
        trial
    }

    /// For each thing that can change, the choices with it changed.
    fn repairs(&self, choice: &Choice) -> Vec<Vec<Choice>> {
        let hold = |knob, fill| {
            let mut choice = choice.clone();
            choice.held.insert(knob, fill);
            choice
        };
        let mut all = Vec::new();
        if self.open_lengths() && !choice.lengths_scale {
            all.push(vec![Choice { lengths_scale: true, ..choice.clone() }]);
        }
        if self.plan.groups.is_none() && !self.plan.is_draw() {
            all.push(vec![Choice { exact: true, ..choice.clone() }]);
            all.push(vec![Choice { flat: true, ..choice.clone() }]);
            all.push([1, 2, 3, 32].map(|more| Choice { halvings: choice.halvings + more, ..choice.clone() }).into());
        }
        for knob in self.knobs(Role::Size) {
            let smaller = [16, 4, 2, 1, 0].into_iter().filter(|&value| value < choice.scale / 2);
            all.push(
                [choice.scale / 2].into_iter().chain(smaller).map(|value| hold(knob, Fill::integer(value))).collect(),
            );
        }
        for knob in
            self.knobs(Role::Data).into_iter().filter(|&(b, l)| self.plan.blocks[b].leaves[l].field.is_integer())
        {
            let fills =
                [Fill::Iota, Fill::Integers(1, 16), Fill::Integers(0, 4), Fill::Integers(0, 2), Fill::integer(0)];
            all.push(fills.map(|fill| hold(knob, fill)).into());
        }
        all
    }

    /// Gives data negative floats and all the bits of its integers, where that does no harm.
    fn widen(&mut self, mut best: Trial) -> Trial {
        // Integers may be indices into this, and the samples could miss the few that are too large.
        let shortest = self.start.iter().filter_map(|start| start.1).min().unwrap_or(u64::MAX);
        for knob @ (block, leaf) in self.knobs(Role::Data) {
            let (kind, field) = (self.plan.blocks[block].kind, self.plan.blocks[block].leaves[leaf].field);
            let (least, limit) = integer_range(field);
            let wider = match field.is_integer() {
                _ if kind != Kind::Storage || best.choice.held.contains_key(&knob) => Vec::new(),
                true => {
                    let ends = [best.choice.scale, 256].map(|end| limit.min(end.min(shortest).into()));
                    let indices =
                        ends.into_iter().filter(|&end| end > SMALL_INTEGERS).map(|end| Fill::Integers(0, end));
                    std::iter::once(Fill::Integers(least, limit)).chain(indices).collect()
                }
                false => vec![Fill::Floats(-1.0, 1.0)],
            };
            for fill in wider {
                if self.spent > self.budget.fuel * 3 / 2 {
                    return best;
                }
                let mut choice = best.choice.clone();
                choice.held.insert(knob, fill);
                let trial = self.attempt(choice);
                // Where much of the work went away, the values now miss what the shader is for.
                if trial.flaws() <= best.flaws() && (0.7..2.0).contains(&(trial.work / best.work)) {
                    best = trial;
                    break;
                }
            }
        }
        best
    }

    fn apply(&mut self, choice: &Choice) {
        for (b, (block, (fills, length))) in self.plan.blocks.iter_mut().zip(&self.start).enumerate() {
            block.length = length.or((choice.lengths_scale && block.runtime_array().is_some()).then_some(choice.scale));
            for (l, (leaf, first)) in block.leaves.iter_mut().zip(fills).enumerate() {
                leaf.fill = match choice.held.get(&(b, l)) {
                    Some(held) => held.clone(),
                    None if leaf.role == Role::Size => Fill::integer(choice.scale.min(1 << (leaf.field.bits - 2))),
                    None => first.clone(),
                };
            }
        }
    }

    fn attempt(&mut self, choice: Choice) -> Trial {
        self.apply(&choice);
        let (plan, is_draw) = (&*self.plan, self.plan.is_draw());
        let mut spent: u64 = plan.blocks.iter().map(|block| block.leaves.len() as u64).sum();
        let mut run = |invocation| {
            let trace = probe::run(self.probe, plan, invocation);
            spent += trace.steps + self.probe.overhead();
            trace
        };
        let size = plan.interface.workgroup_size;
        let groups = match plan.groups {
            _ if is_draw => [plan.frame[0], plan.frame[1], 1],
            Some(groups) => groups,
            None => [0, 1, 2].map(|axis| {
                let most = if choice.exact { (choice.scale / u64::from(size[axis])).max(1) as u32 } else { u32::MAX };
                if choice.flat && axis > 0 {
                    1
                } else {
                    reach(axis, size, choice.scale, choice.halvings, &mut run).min(most)
                }
            }),
        };
        let mut traces = Vec::new();
        for invocation in samples(groups, size, choice.scale) {
            traces.push(run(invocation));
            // A long invocation is dear to interpret, and the next would say much the same.
            if traces.iter().any(|trace| !trace.finished)
                || (traces.len() > 3 && traces.iter().map(|t| t.steps).sum::<u64>() > 200_000)
            {
                break;
            }
        }
        self.spent += spent;
        self.judge(choice, groups, &traces)
    }

    fn judge(&self, choice: Choice, groups: [u32; 3], traces: &[Trace]) -> Trial {
        let any = |holds: fn(&Trace) -> bool| traces.iter().any(holds);
        let invocations: f64 =
            groups.iter().chain(&self.plan.interface.workgroup_size).map(|&n| f64::from(n)).product();
        let work = invocations * traces.iter().map(|trace| trace.steps as f64).sum::<f64>() / traces.len() as f64;
        let unfinished = any(|trace| !trace.finished);

        let (mut lengths, mut bytes) = (Vec::new(), BTreeMap::new());
        for (index, block) in self.plan.blocks.iter().enumerate() {
            let seen = traces.iter().map(|trace| trace.lengths[index]).max().unwrap_or(0);
            let least = match () {
                () if unfinished || any(|trace| trace.blind) => BLIND_LENGTH,
                // Another path than the guessed one may well use an element for each invocation.
                () if any(|trace| trace.guessed) => (invocations as u64).min(BLIND_LENGTH),
                () => 1,
            };
            // The samples may have missed the largest index.
            lengths.push(block.length.unwrap_or(seen.max(least).next_power_of_two()));
            if self.start[index].1.is_none() && block.runtime_array().is_some() {
                let (size, place) = (block.size_with(block.length.unwrap_or(seen)), block.binding.as_ref().map(slot));
                bytes.insert(
                    place.ok_or(index),
                    size.saturating_mul(if block.is_target() { block.copies.into() } else { 1 }),
                );
            }
        }
        let faults: BTreeSet<_> = traces.iter().flat_map(|trace| &trace.faults).collect();
        let mut stored = HashMap::new();
        let races = traces
            .iter()
            .flat_map(|trace| &trace.stores)
            .any(|(place, value)| *stored.entry(place).or_insert(value) != value);
        let mut owners = HashMap::new();
        let twice = traces
            .iter()
            .filter(|trace| !trace.stores.is_empty())
            .any(|trace| *owners.entry(trace.footprint).or_insert(trace.group) != trace.group);
        let silent = !any(|trace| trace.wrote) && !unfinished;
        let too_long = bytes.values().filter(|&&size| size > self.budget.bytes).count();
        Trial {
            faults: faults.len()
                + usize::from(unfinished)
                + usize::from(races || twice)
                + 8 * usize::from(silent)
                + too_long.saturating_sub(1),
            too_much: unfinished
                || work > self.budget.work
                || (invocations > self.budget.invocations && self.plan.groups.is_none() && !self.plan.is_draw())
                || bytes.values().fold(0, |sum: u64, &size| sum.saturating_add(size)) > self.budget.bytes,
            choice,
            groups,
            lengths,
            work,
            invocations,
        }
    }
}
