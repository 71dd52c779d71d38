//! Removes the comparisons, clamps, masks and sign handling that the ranges of integers decide.
//! Ranges come from the operations, from loop counters, and from the branches that lead to an instruction.

use rustc_hash::FxHashMap;

use crate::analysis::{Note, Range, Ranges, implied, workgroup_size};
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Id, Module, Scalar};
use crate::pass::{Context, Pass};

pub const RANGES: Pass = Pass::new("ranges", ranges).only_if(may_apply);

/// What compares integers, or bounds one, or may be decided by the bounds of one.
#[rustfmt::skip]
const BOUNDED: [Op; 26] = [
    Op::IEqual, Op::INotEqual, Op::UGreaterThan, Op::SGreaterThan, Op::UGreaterThanEqual, Op::SGreaterThanEqual,
    Op::ULessThan, Op::SLessThan, Op::ULessThanEqual, Op::SLessThanEqual, Op::UDiv, Op::SDiv, Op::UMod, Op::SRem,
    Op::SMod, Op::BitwiseAnd, Op::ShiftRightLogical, Op::ShiftRightArithmetic, Op::BitFieldUExtract, Op::SAbs,
    Op::UMin, Op::SMin, Op::UMax, Op::SMax, Op::UClamp, Op::SClamp,
];

struct Walker<'m> {
    m: &'m mut Module,
    ranges: Ranges,
    /// The ranges that branches have narrowed, as they were before.
    undo: Vec<Note>,
    /// For two values, the region in the rest of which the first is below the second, unsigned.
    below: FxHashMap<(Id, Id), Id>,
    changed: bool,
}

fn may_apply(m: &Module, _: &Context) -> bool {
    // An invocation's place is a constant along a side of length one.
    m.has_op(&BOUNDED) || workgroup_size(m).is_some() || m.groups.is_some()
}

fn ranges(m: &mut Module, _: &mut Context) -> bool {
    let ranges = Ranges::for_notes(m);
    let mut walker = Walker { m, ranges, undo: Vec::new(), below: FxHashMap::default(), changed: false };
    walker.m.bodies().into_iter().for_each(|body| walker.region(body, None));
    walker.changed
}

impl Walker<'_> {
    fn range(&self, value: Id) -> Range {
        self.ranges.of(self.m, value)
    }

    fn note(&mut self, value: Id) -> Option<Range> {
        let range = (self.m.op(self.m.ty(value)) == Op::TypeInt).then(|| self.range(value))?;
        self.ranges.note(value, range);
        Some(range)
    }

    fn region(&mut self, region: Id, fact: Option<(Id, bool)>) {
        let mark = self.undo.len();
        self.m.param_list(region).into_iter().for_each(|param| _ = self.note(param));
        fact.into_iter().for_each(|(condition, holds)| self.assume(condition, holds, region, 4));
        let mut inst = self.m.first(region);
        while inst.is_some() {
            let (op, next) = (self.m.op(inst), self.m.next(inst));
            if op.is_construct() {
                let condition = self.m.arg(inst, 0);
                for (index, inner) in self.m.region_list(inst).into_iter().enumerate() {
                    self.region(inner, (op == Op::If).then_some((condition, index == 0)));
                }
                self.m.param_list(inst).into_iter().for_each(|result| _ = self.note(result));
                let leaving = self.m.regions(inst).iter().position(|&arm| op == Op::If && !self.m.falls_through(arm));
                leaving.into_iter().for_each(|arm| self.assume(condition, arm == 1, region, 4));
            } else if op.is_conditional_jump() {
                self.assume(self.m.arg(inst, 0), op == Op::JumpUnless, region, 4);
            } else if matches!(self.m.op(self.m.ty(inst)), Op::TypeInt | Op::TypeBool) {
                self.value(inst);
            }
            inst = next;
        }
        self.undo.drain(mark..).rev().for_each(|note| self.ranges.restore(note));
    }

    fn assume(&mut self, condition: Id, holds: bool, region: Id, depth: u32) {
        for (part, holds) in implied(self.m, condition, holds).filter(|_| depth > 0) {
            self.assume(part, holds, region, depth - 1);
        }
        let (op, a, b) = (self.m.op(condition), self.m.arg(condition, 0), self.m.arg(condition, 1));
        let (Some(op), Some(scalar)) = (if holds { Some(op) } else { op.opposite() }, self.m.scalar(self.m.ty(a)))
        else {
            return;
        };
        let Some(mirrored) = op.mirrored() else { return };
        for (op, x, y) in [(op, a, b), (mirrored, b, a)] {
            if op == Op::ULessThan && !self.is_below(x, y, region) {
                self.below.insert((x, y), region);
            }
            if let Some(range) = narrow(op, scalar, self.range(x), self.range(y)).filter(|_| !self.m.is_global(x)) {
                self.undo.push(self.ranges.note(x, range));
            }
        }
    }

    fn is_below(&self, a: Id, b: Id, at: Id) -> bool {
        self.below.get(&(a, b)).is_some_and(|&region| self.m.contains(region, at))
    }

    /// Whether `a <= b` wherever `at` runs.
    fn is_at_most(&self, a: Id, b: Id, signed: bool, at: Id) -> bool {
        let m = &*self.m;
        let Some(scalar) = m.scalar(m.ty(a)) else { return false };
        let is_last_of = m.op(b) == Op::ISub && m.int(m.arg(b, 1)) == Some(1) && self.is_below(a, m.arg(b, 0), at);
        self.range(a).read(scalar, signed).1 <= self.range(b).read(scalar, signed).0
            || (!signed && (is_last_of || self.is_below(a, b, at)))
    }

    fn value(&mut self, inst: Id) {
        let (range, ty) = (self.note(inst), self.m.ty(inst));
        if !self.m.op(inst).is_among(&BOUNDED) && range.is_none_or(|range| range.low != range.high) {
            debug_assert!(
                self.compare(inst).is_none() && self.simpler(inst).is_none(),
                "BOUNDED hides a rule for Op{:?}",
                self.m.op(inst)
            );
            return;
        }
        if self.m.has(inst, Flags::OTHER) || self.m.is_storage_only(ty) || !self.m.rough_effect(inst).is_repeatable() {
            return;
        }
        let value = match range {
            Some(range) if range.low == range.high => Some(self.m.constant(ty, range.low)),
            Some(_) => self.simpler(inst),
            None => self.compare(inst).map(|holds| self.m.boolean(holds)),
        };
        if let Some(value) = value {
            let value = self.m.before(inst).cast(ty, value);
            self.m.replace(inst, value);
            self.changed = true;
        }
    }

    fn compare(&self, inst: Id) -> Option<bool> {
        let (op, a, b) = (self.m.op(inst), self.m.arg(inst, 0), self.m.arg(inst, 1));
        let (mirrored, scalar) = (op.mirrored()?, self.m.scalar(self.m.ty(a))?);
        let always = |op: Op, a: Id, b: Id| {
            let signed = matches!(op, Op::SLessThan | Op::SLessThanEqual);
            let (x, y) = (self.range(a).read(scalar, signed), self.range(b).read(scalar, signed));
            match op {
                Op::ULessThan | Op::SLessThan | Op::INotEqual => x.1 < y.0 || (!signed && self.is_below(a, b, inst)),
                Op::ULessThanEqual | Op::SLessThanEqual => self.is_at_most(a, b, signed, inst),
                Op::IEqual => x.0 == x.1 && x == y,
                _ => false,
            }
        };
        let tests = [(op, mirrored, true), (op.opposite()?, mirrored.opposite()?, false)];
        tests.into_iter().find(|&(op, mirrored, _)| always(op, a, b) || always(mirrored, b, a)).map(|(.., holds)| holds)
    }

    fn simpler(&mut self, inst: Id) -> Option<Id> {
        let (op, [a, b, c]) = (self.m.op(inst), [0, 1, 2].map(|index| self.m.arg(inst, index)));
        let (scalar, signed) = (self.m.scalar(self.m.ty(inst))?, matches!(op, Op::SMin | Op::SMax | Op::SClamp));
        let at_most = |x, y| self.is_at_most(x, y, signed, inst);
        match op {
            Op::UMin | Op::SMin => [(a, b), (b, a)].into_iter().find(|&(x, y)| at_most(x, y)).map(|(least, _)| least),
            Op::UMax | Op::SMax => [(a, b), (b, a)].into_iter().find(|&(x, y)| at_most(x, y)).map(|(_, most)| most),
            Op::UClamp | Op::SClamp => match (at_most(b, a), at_most(a, c)) {
                (true, true) => Some(a),
                (true, false) => Some(self.fold(inst, if signed { Op::SMin } else { Op::UMin }, a, c)),
                _ => None,
            },
            Op::SAbs => self.range(a).is_non_negative(scalar).then_some(a),
            Op::UMod => (self.range(a).high < self.range(b).low).then_some(a),
            Op::BitwiseAnd => {
                let (mask, range) = (self.m.int(b)?, self.range(a));
                let possible = u64::MAX >> (range.high | 1).leading_zeros() & u64::MAX.unbounded_shl(range.zeros);
                (possible & !mask == 0).then_some(a)
            }
            Op::ShiftRightLogical if self.m.op(a) == Op::IAdd && self.m.uses(a) == 1 => {
                // With the constant outside, the distance between two indices shows.
                let (x, addend, shift) = (self.m.arg(a, 0), self.m.int(self.m.arg(a, 1))?, self.m.int(b)?);
                let fits = self.range(x).high.checked_add(addend).is_some_and(|most| most <= scalar.mask());
                (fits && addend != 0 && shift <= addend.trailing_zeros().into() && !self.m.is_decorated(a)).then(|| {
                    let shifted = self.fold(inst, op, x, b);
                    self.m.before(inst).with_constant(Op::IAdd, shifted, addend >> shift)
                })
            }
            Op::SDiv | Op::SRem | Op::SMod if [a, b].iter().all(|&x| self.range(x).is_non_negative(scalar)) => {
                let unsigned = self.m.intern_type(Op::TypeInt, &[], &[scalar.width(), 0]);
                let mut build = self.m.before(inst);
                let (x, y) = (build.cast(unsigned, a), build.cast(unsigned, b));
                Some(self.fold(inst, if op == Op::SDiv { Op::UDiv } else { Op::UMod }, x, y))
            }
            _ => None,
        }
    }

    /// Another operation on operands that an instruction has.
    fn fold(&mut self, inst: Id, op: Op, a: Id, b: Id) -> Id {
        let folded = self.m.before(inst).binary(op, a, b);
        self.m.inherit(folded, inst, Edit::Fold);
        folded
    }
}

/// The range of `x` where `x op y` holds. `None` if that says nothing, or cannot hold.
fn narrow(op: Op, scalar: Scalar, x: Range, y: Range) -> Option<Range> {
    let signed = op.is_signed_comparison();
    let ((low, high), (least, most)) = (x.read(scalar, signed), y.read(scalar, signed));
    let (low, high) = match op {
        Op::ULessThan | Op::SLessThan => (low, high.min(most - 1)),
        Op::ULessThanEqual | Op::SLessThanEqual => (low, high.min(most)),
        Op::UGreaterThan | Op::SGreaterThan => (low.max(least + 1), high),
        Op::UGreaterThanEqual | Op::SGreaterThanEqual => (low.max(least), high),
        Op::INotEqual if least == most && least == low => (low + 1, high),
        _ => return None,
    };
    let range = Range::wrapped(scalar, low, high);
    (low <= high && range != Range::full(scalar)).then_some(Range { zeros: x.zeros, ..range })
}
