//! How a loop counts: a start, a step and a test that are simulated until they are known to end.

use std::ops::RangeInclusive;

use spirv::Op;
use spvhone_job::integer;

use super::builder::Ty;
use super::conditions::COMPARISONS;
use super::{Generator, Value};

#[derive(Clone, Copy)]
pub struct Step {
    pub op: Op,
    pub by: u32,
    /// Whether the loop still ends, with its counter in range, if it sometimes steps twice.
    pub may_skip: bool,
}

/// Where a loop tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    BeforeBody,
    AfterStep,
    /// At the bottom, but with the value from before the step.
    BeforeStep,
}

pub struct Plan {
    pub start: Value,
    pub bound: Value,
    pub step: Step,
    /// The loop goes on while this holds of counter and bound.
    pub comparison: Op,
    /// The most iterations.
    pub trips: u32,
    /// The counter's largest value in the body.
    pub max: u32,
}

/// In a narrow type, operands are truncated and the result is sign-extended. Counters of 64 bits stay near zero, where
/// they behave as those of 32 do.
fn evaluate(ty: Ty, op: Op, a: u32, b: u32) -> u32 {
    let width = ty.bits().min(32);
    let [a, b] = [a, b].map(|bits| integer::truncate(bits.into(), width));
    let result = integer::binary(op, width, a, b).expect("steps and comparisons are defined for every counter");
    integer::signed(result, width) as u32
}

/// The most trips and the largest counter over all starts and bounds, unless some take more than `limit` trips.
fn simulate(
    ty: Ty,
    [starts, bounds]: [RangeInclusive<u32>; 2],
    step: Step,
    comparison: Op,
    test: Test,
    limit: u32,
) -> Option<(u32, u32)> {
    let (mut most, mut max) = (0, 0);
    for (mut counter, bound) in starts.flat_map(|start| bounds.clone().map(move |bound| (start, bound))) {
        let mut trips = 0;
        let mut goes_on = test != Test::BeforeBody || evaluate(ty, comparison, counter, bound) != 0;
        while goes_on {
            trips += 1;
            if trips > limit {
                return None;
            }
            max = max.max(counter);
            let next = evaluate(ty, step.op, counter, step.by);
            goes_on = evaluate(ty, comparison, if test == Test::BeforeStep { counter } else { next }, bound) != 0;
            counter = next;
        }
        most = most.max(trips);
    }
    Some((most, max))
}

impl Generator {
    /// Chooses how to count at most `limit` trips, which is at least 2, and emits the start and the bound. With the
    /// chance `varies`, one of those is known only at run time, as in a triangular nest.
    pub(super) fn plan(&mut self, test: Test, limit: u32, varies: u32) -> Plan {
        let sized = self.style.widths && self.dice.chance(50);
        let ty = if sized { self.sized_type() } else { self.dice.pick(&[Ty::Uint, Ty::Int]) };
        let end = self.dice.pick(&[4, 8, 20, 20]).min(limit);
        let varying = self.dice.chance(varies).then(|| self.count(end));
        loop {
            let (step, comparison, ends) = match varying {
                None if ty.bits() <= 32 && self.dice.chance(40) => self.unusual_count(ty),
                _ => self.usual_count(ty, varying.is_some()),
            };
            let ranges = ends.map(|end| end.map_or_else(|| 0..=varying.map_or(0, |value| value.max), |at| at..=at));
            let Some((trips, max)) = simulate(ty, ranges, step, comparison, test, limit) else { continue };
            if trips < 2 && self.dice.chance(85) {
                continue;
            }
            let [start, bound] = ends.map(|end| match (end, varying) {
                (Some(bits), _) if self.dice.chance(10) => self.disguised(ty, bits),
                (Some(bits), _) => self.constant(ty, bits),
                (None, value) => self.cast(value.expect("only a varying count leaves an end open"), ty),
            });
            let step = Step { may_skip: step.may_skip && test == Test::BeforeBody, ..step };
            // Skipping visits values below the bound that plain counting passes over.
            let max = if step.may_skip { max.max(bound.max.saturating_sub(1)) } else { max };
            return Plan { start, bound, step, comparison, trips, max };
        }
    }

    /// Counting up from or down to about zero. An end that is `None` is the varying one.
    fn usual_count(&mut self, ty: Ty, varying: bool) -> (Step, Op, [Option<u32>; 2]) {
        let signed = usize::from(ty.is_signed());
        let high = self.dice.pick(&[2, 3, 3, 4, 4, 4, 5, 5, 8, 8, 9, 16, 33]);
        let mut ends = [Some(self.dice.pick(&[0, 0, 0, 1])), Some(high)];
        if varying {
            ends[usize::from(self.dice.chance(75))] = None;
        }
        let by = self.dice.pick(&[1, 1, 1, 1, 2, 3]);
        if self.dice.chance(75) {
            let below = [Op::ULessThan, Op::SLessThan][signed];
            let or_equal = [Op::ULessThanEqual, Op::SLessThanEqual][signed];
            let comparison = self.dice.weighted(&[(6, below), (1, or_equal), (1, Op::INotEqual)]);
            (Step { op: Op::IAdd, by, may_skip: comparison == below }, comparison, ends)
        } else {
            let above = [[Op::UGreaterThan, Op::INotEqual], [Op::SGreaterThan, Op::SGreaterThanEqual]][signed];
            let (op, by) = self.dice.pick(&[(Op::ISub, by), (Op::IAdd, by.wrapping_neg()), (Op::ShiftRightLogical, 1)]);
            (Step { op, by, may_skip: false }, self.dice.pick(&above), [ends[1], ends[0]])
        }
    }

    /// Any step and comparison, from anywhere, up to a bound near one of the counter's values.
    fn unusual_count(&mut self, ty: Ty) -> (Step, Op, [Option<u32>; 2]) {
        let (any, small) = (self.dice.integer(), 1 + self.dice.below(3));
        let (op, by) = self.dice.pick(&[
            (Op::IAdd, any),
            (Op::IAdd, small),
            (Op::ISub, any),
            (Op::ISub, small),
            (Op::IMul, small + 1),
            (if ty.is_signed() { Op::SDiv } else { Op::UDiv }, small + 1),
            (Op::ShiftLeftLogical, small),
            (Op::ShiftRightLogical, small),
            (Op::ShiftRightArithmetic, small),
        ]);
        let start = self.dice.integer().wrapping_add(self.dice.below(7)).wrapping_sub(3);
        let reached = (0..self.dice.below(9)).fold(start, |counter, _| evaluate(ty, op, counter, by));
        let bound = reached.wrapping_add(self.dice.pick(&[0, 0, 1, u32::MAX]));
        (Step { op, by, may_skip: false }, self.dice.pick(&COMPARISONS)[0], [Some(start), Some(bound)])
    }

    /// A counter that steps over its bound and off the end of its type, and meets the bound after going all the way
    /// round in small steps: 65,537 to 131,072 of them.
    pub(super) fn wrapping_plan(&mut self) -> Plan {
        let (by, ty) = (0xffff - 2 * self.dice.below(0x4000), self.dice.pick(&[Ty::Uint, Ty::Int]));
        // How much further on a whole round ends than it began. An odd step makes that at least 1.
        let drift = by - u32::MAX % by - 1;
        let last = u32::MAX - drift - self.dice.below(by - drift);
        let before = self.dice.pick(&[0, 1, 3, 3, 7, 7]);
        let (start, bound) = (last - by * before, last + 1 + self.dice.below(drift));
        let (down, inclusive) = (self.dice.chance(30), self.dice.chance(30));
        let mirror = (u32::from(ty.is_signed()) << 31) ^ if down { u32::MAX } else { 0 };
        let [start, bound] = [start, bound - u32::from(inclusive)].map(|bits| self.constant(ty, bits ^ mirror));
        let row = 2 + 4 * usize::from(ty.is_signed()) + 2 * usize::from(down) + usize::from(inclusive);
        let step = Step { op: if down { Op::ISub } else { Op::IAdd }, by, may_skip: false };
        Plan { start, bound, step, comparison: COMPARISONS[row][0], trips: before + u32::MAX / by + 1, max: u32::MAX }
    }

    /// A run-time value below `end`.
    fn count(&mut self, end: u32) -> Value {
        if self.dice.chance(65) {
            let (member, spec) = (if end < 20 { self.dice.below(3) } else { 2 }, self.interface.specs[0].0);
            let value = if self.dice.chance(80) { self.push_constant(member) } else { spec };
            if value.max < end {
                return value;
            }
        }
        self.index(end)
    }

    /// A constant that the optimizer cannot know.
    pub(super) fn disguised(&mut self, ty: Ty, bits: u32) -> Value {
        let (hidden, actual) = match self.dice.below(8) {
            member @ 0..6 => (self.push_constant(member), self.interface.push_values[member as usize]),
            _ => self.dice.pick(&self.interface.specs),
        };
        let sum = self.with(Op::IAdd, hidden, bits.wrapping_sub(actual));
        self.cast(sum.at_most(bits), ty)
    }

    pub(super) fn step(&mut self, slot: usize, step: Step) {
        let counter = self.read(slot);
        let next = self.with(step.op, counter, step.by);
        self.write(slot, next);
    }
}
