//! The range of each integer value.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Counter, Range, built_in_read, workgroup_size};
use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar, Table};
use spirv::BuiltIn;

/// How many operations deep a range is worked out when it is not noted.
const MAX_DEPTH: u32 = 5;

/// Works out ranges on demand. A pass that walks the code can note what it knows.
#[derive(Default)]
pub struct Ranges {
    /// For a value, its place in `noted`, from one.
    places: Table<u32>,
    noted: Vec<Range>,
    /// For each parameter of the loops that were asked about, the counter that it is.
    counters: RefCell<FxHashMap<Id, Option<Counter>>>,
}

/// What was noted of a value before.
pub struct Note(Id, u32);

impl Ranges {
    /// With room to note any value of a module.
    pub fn for_notes(m: &Module) -> Ranges {
        let mut ranges =
            Ranges { places: m.table(), noted: Vec::with_capacity(m.node_count() / 4), ..Ranges::default() };
        for &global in m.globals.iter().filter(|&&global| m.uses(global) > 2) {
            m.int(global).into_iter().for_each(|bits| _ = ranges.note(global, Range::new(bits, bits)));
        }
        ranges
    }

    pub fn note(&mut self, value: Id, range: Range) -> Note {
        self.noted.push(range);
        Note(value, std::mem::replace(&mut self.places[value], self.noted.len() as u32))
    }

    pub fn restore(&mut self, Note(value, place): Note) {
        self.places[value] = place;
    }

    pub fn of(&self, m: &Module, value: Id) -> Range {
        self.within(m, value, MAX_DEPTH)
    }

    #[inline(always)]
    fn within(&self, m: &Module, value: Id, depth: u32) -> Range {
        let noted = self.noted.get((self.places[value] as usize).wrapping_sub(1));
        noted.copied().unwrap_or_else(|| self.work_out(m, value, depth))
    }

    #[inline(never)]
    fn work_out(&self, m: &Module, value: Id, depth: u32) -> Range {
        let Some(scalar @ Scalar::Int(_)) = m.scalar(m.ty(value)) else { return Range::new(0, u64::MAX) };
        let known = match m.bits(value) {
            Some(bits) => Some(Range::new(bits, bits)),
            None if depth == 0 || m.is_global(value) => None,
            None => self.derive(m, value, scalar, depth - 1),
        };
        known.unwrap_or(Range::full(scalar))
    }

    #[inline(always)]
    fn derive(&self, m: &Module, value: Id, scalar: Scalar, depth: u32) -> Option<Range> {
        let arg = |index| self.within(m, m.arg(value, index), depth);
        let from = m.scalar(m.ty(m.arg(value, 0))).filter(|from| from.is_int());
        match m.op(value) {
            Op::Param => self.param(m, value, depth),
            Op::Load | Op::CompositeExtract => built_in(m, value),
            Op::Select => Some(arg(1).join(arg(2))),
            Op::CopyObject | Op::Bitcast | Op::UConvert if from.is_some() => {
                Some(arg(0)).filter(|a| a.high <= scalar.mask())
            }
            Op::SConvert => {
                Some(arg(0)).filter(|a| a.high <= scalar.mask() && from.is_some_and(|from| a.is_non_negative(from)))
            }
            Op::BitCount => Some(Range::new(0, from?.width().into())),
            Op::BitFieldUExtract => Some(Range::new(0, 1u64.checked_shl(arg(2).high.try_into().ok()?)? - 1)),
            Op::UClamp => binary(Op::UMin, scalar, binary(Op::UMax, scalar, arg(0), arg(1))?, arg(2)),
            Op::SClamp => binary(Op::SMin, scalar, binary(Op::SMax, scalar, arg(0), arg(1))?, arg(2)),
            op if from.is_some() && m.arg_count(value) == 2 && scalar.width() <= 32 => {
                binary(op, scalar, arg(0), arg(1))
            }
            _ => None,
        }
    }

    /// Searches a loop once for all its parameters.
    fn counter(&self, m: &Module, construct: Id, param: Id) -> Option<Counter> {
        let mut counters = self.counters.borrow_mut();
        if !counters.contains_key(&param) {
            counters.extend(m.params(m.body(construct)).iter().map(|&param| (param, None)));
            for counter in Counter::all(m, construct) {
                counters.entry(counter.param).or_default().get_or_insert(counter);
            }
        }
        *counters.get(&param)?
    }

    #[inline(never)]
    fn param(&self, m: &Module, param: Id, depth: u32) -> Option<Range> {
        let label = m.parent(param);
        if m.op(label) != Op::Region {
            let few = m.edges(label).nth(if depth + 1 == MAX_DEPTH { 64 } else { 4 }).is_none();
            return few.then(|| m.sources(param).map(|source| self.within(m, source, depth)).reduce(Range::join))?;
        }
        let construct = Some(m.parent(label)).filter(|&owner| m.op(owner) == Op::Loop)?;
        let counter = self.counter(m, construct, param)?;
        let first = self.within(m, counter.first(m), depth);
        let span = counter.span(first, self.within(m, m.resolve(counter.bound), depth));
        let range = span.map_or(Range::full(counter.scalar), |(low, high)| Range::wrapped(counter.scalar, low, high));
        Some(range.with_zeros(first.zeros.min(counter.step.trailing_zeros())))
    }
}

#[inline]
fn binary(op: Op, scalar: Scalar, a: Range, b: Range) -> Option<Range> {
    // The commonest case, which needs no wide arithmetic.
    if matches!(op, Op::IAdd | Op::ISub) && (a.high - a.low == scalar.mask() || b.high - b.low == scalar.mask()) {
        return Some(Range::full(scalar).with_zeros(a.zeros.min(b.zeros)));
    }
    let wrapped = |low, high| Range::wrapped(scalar, low, high);
    let ((a0, a1), (b0, b1)) = (a.read(scalar, false), b.read(scalar, false));
    let (signed, shifts) = ([a, b].map(|range| range.read(scalar, true)), b.high < scalar.width().into());
    let are_positive = a.is_non_negative(scalar) && b.is_non_negative(scalar);
    let zeros = a.zeros.min(b.zeros);
    Some(match op {
        Op::IAdd => wrapped(a0 + b0, a1 + b1).with_zeros(zeros),
        Op::ISub => wrapped(a0 - b1, a1 - b0).with_zeros(zeros),
        Op::IMul if scalar.width() <= 32 => wrapped(a0 * b0, a1 * b1).with_zeros(a.zeros + b.zeros),
        Op::ShiftLeftLogical if shifts => wrapped(a0 << b0, a1 << b1).with_zeros(a.zeros + b.low as u32),
        Op::ShiftRightLogical if shifts => {
            Range::new(a.low >> b.high, a.high >> b.low).with_zeros(a.zeros.saturating_sub(b.high as u32))
        }
        Op::ShiftRightArithmetic if shifts && are_positive => Range::new(a.low >> b.high, a.high >> b.low),
        // A zero divisor is undefined behaviour, but shaders do divide by zero and then clamp the result.
        Op::UDiv if b.low > 0 => Range::new(a.low / b.high, a.high / b.low),
        Op::UMod if b.low > 0 => Range::new(0, a.high.min(b.high - 1)),
        Op::SDiv if are_positive => binary(Op::UDiv, scalar, a, b)?,
        Op::SRem | Op::SMod if are_positive => binary(Op::UMod, scalar, a, b)?,
        Op::BitwiseAnd => Range::new(0, a.high.min(b.high)).with_zeros(a.zeros.max(b.zeros)),
        Op::BitwiseOr | Op::BitwiseXor => {
            Range::new(0, u64::MAX >> (a.high | b.high | 1).leading_zeros()).with_zeros(zeros)
        }
        Op::UMin => Range::new(a.low.min(b.low), a.high.min(b.high)).with_zeros(zeros),
        Op::UMax => Range::new(a.low.max(b.low), a.high.max(b.high)).with_zeros(zeros),
        Op::SMin => wrapped(signed[0].0.min(signed[1].0), signed[0].1.min(signed[1].1)),
        Op::SMax => wrapped(signed[0].0.max(signed[1].0), signed[0].1.max(signed[1].1)),
        _ => return None,
    })
}

/// The range of an invocation's place, where the workgroup's size or the counts of workgroups are fixed.
fn built_in(m: &Module, value: Id) -> Option<Range> {
    let (kind, lane) = built_in_read(m, value)?;
    let (size, groups) = (|| workgroup_size(m)?.get(lane?).copied(), || m.groups?.get(lane?).copied().map(u64::from));
    let count = match kind {
        BuiltIn::LocalInvocationId => size()?,
        BuiltIn::LocalInvocationIndex => workgroup_size(m)?.into_iter().try_fold(1, u64::checked_mul)?,
        BuiltIn::WorkgroupId => groups()?,
        BuiltIn::GlobalInvocationId => groups()?.checked_mul(size()?)?,
        BuiltIn::SubgroupLocalInvocationId => 128,
        _ => return None,
    };
    Some(Range::new(0, count.checked_sub(1).filter(|&last| last <= u32::MAX.into())?))
}
