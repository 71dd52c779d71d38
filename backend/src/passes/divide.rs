//! Division by an invariant or uniform value, as a multiplication by its reciprocal.
//!
//! With `r = (2^32 - 1) / d`, the high word of `x * r` is the quotient or one less, for every `x` and every `d > 0`.
//! One comparison corrects it. A quotient and a remainder of the same operands then share all but their last step.

use super::Context;
use crate::analysis::Uniformity;
use crate::grammar::Op;
use crate::ir::{Builder, Cloner, Flags, Id, Ids, Module, Scalar};

pub fn divide(m: &mut Module, cx: &mut Context) -> bool {
    let divides = |inst| matches!(m.op(inst), Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod);
    let divisions =
        m.find(|inst| divides(inst) && m.scalar(m.ty(inst)) == Some(Scalar::Int(32)) && !m.has(inst, Flags::OTHER));
    let (mut uniformity, mut changed) = (Uniformity::default(), false);
    for division in divisions {
        let (dividend, divisor) = (m.arg(division, 0), m.arg(division, 1));
        let loops = m.ancestors(division).filter(|&outer| m.op(outer) == Op::Loop);
        let outermost = loops.take(8).take_while(|&outer| m.is_invariant(outer, divisor)).last();
        let outermost = outermost.filter(|&outer| cx.target.divide_invariant > 0 && !m.is_invariant(outer, dividend));
        let is_uniform = cx.target.divide_uniform > 0 && uniformity.holds(m, divisor) && !uniformity.holds(m, dividend);
        let kind = match m.int(divisor) {
            Some(1..) if cx.target.divide_constant > 0 => "a constant",
            // The driver will see a specialization constant as a constant.
            _ if m.is_global(divisor) => continue,
            _ if outermost.is_some() => "an invariant",
            _ if is_uniform => "a uniform",
            _ => continue,
        };
        cx.did(m, division, format!("division by {kind} value turned into a multiplication"));
        let (at, divisor) = match outermost {
            Some(outer) => (outer, Cloner::default().copy_expression(m, outer, m.body(outer), divisor)),
            None => (division, divisor),
        };
        let [value, unused] = multiply(m, division, at, divisor);
        m.replace(division, value);
        m.remove_unused(Ids::from_elem(unused, 1));
        changed = true;
    }
    changed
}

/// The value of a division, with its reciprocal made before `at`, and the quotient or remainder that it did not ask for.
fn multiply(m: &mut Module, division: Id, at: Id, divisor: Id) -> [Id; 2] {
    let (op, ty, dividend, uint) = (m.op(division), m.ty(division), m.arg(division, 0), m.uint_type());
    let (is_signed, wants_quotient) = (!matches!(op, Op::UDiv | Op::UMod), matches!(op, Op::UDiv | Op::SDiv));
    let magnitude = |build: &mut Builder, value: Id| {
        let value = if is_signed { build.op(Op::SAbs, build.m.ty(value), &[value]) } else { value };
        build.cast(uint, value)
    };
    let x = magnitude(&mut m.before(division), dividend);
    let [quotient, remainder] = match m.int(divisor).map(|bits| bits as u32) {
        Some(bits) => {
            by_constant(&mut m.before(division), x, if is_signed { (bits as i32).unsigned_abs() } else { bits })
        }
        None => {
            let (ones, mut build) = (m.uint(u32::MAX), m.before(at));
            let d = magnitude(&mut build, divisor);
            let never_zero = build.with_constant(Op::UMax, d, 1);
            let reciprocal = build.binary(Op::UDiv, ones, never_zero);
            by_reciprocal(&mut m.before(division), x, d, reciprocal)
        }
    };
    let (mut value, unused) = if wants_quotient { (quotient, remainder) } else { (remainder, quotient) };
    let mut build = m.before(division);
    if is_signed {
        value = restore_sign(&mut build, op, value, dividend, divisor);
    }
    [build.cast(ty, value), unused]
}

fn high_word(build: &mut Builder, a: Id, b: Id) -> Id {
    let uint = build.m.ty(a);
    let pair = build.m.intern(Op::TypeStruct, Id::NONE, &[uint, uint], &[]);
    let product = build.op(Op::UMulExtended, pair, &[a, b]);
    build.extract(product, 1)
}

fn by_reciprocal(build: &mut Builder, x: Id, d: Id, reciprocal: Id) -> [Id; 2] {
    let estimate = high_word(build, x, reciprocal);
    let covered = build.binary(Op::IMul, estimate, d);
    let rest = build.binary(Op::ISub, x, covered);
    let (is_short, more) = (build.compare(Op::UGreaterThanEqual, rest, d), build.with_constant(Op::IAdd, estimate, 1));
    let less = build.binary(Op::ISub, rest, d);
    [build.select(is_short, more, estimate), build.binary(Op::UMin, rest, less)]
}

/// A constant's reciprocal can be rounded up with enough bits to need no correction (Granlund and Montgomery, 1994).
fn by_constant(build: &mut Builder, x: Id, d: u32) -> [Id; 2] {
    let (shift, wide) = (d.ilog2(), u128::from(d));
    let rounded_up = |bits: u32| (1u128 << bits).div_ceil(wide);
    let scaled = if d.is_power_of_two() {
        x
    } else if rounded_up(32 + shift) * wide - (1 << (32 + shift)) <= 1 << shift {
        let factor = build.m.uint(rounded_up(32 + shift) as u32);
        high_word(build, x, factor)
    } else {
        // The factor has 33 bits: its top one adds `x`, in a way that cannot overflow.
        let factor = build.m.uint(rounded_up(33 + shift) as u32);
        let high = high_word(build, x, factor);
        let gap = build.binary(Op::ISub, x, high);
        let half = build.with_constant(Op::ShiftRightLogical, gap, 1);
        build.binary(Op::IAdd, half, high)
    };
    let quotient = build.with_constant(Op::ShiftRightLogical, scaled, shift.into());
    let covered = build.with_constant(Op::IMul, quotient, d.into());
    [quotient, build.binary(Op::ISub, x, covered)]
}

fn restore_sign(build: &mut Builder, op: Op, magnitude: Id, dividend: Id, divisor: Id) -> Id {
    let (uint, zero) = (build.m.ty(magnitude), build.m.uint(0));
    let signs = build.op(Op::BitwiseXor, uint, &[dividend, divisor]);
    let differ = build.compare(Op::SLessThan, signs, zero);
    let is_negative = if op == Op::SDiv { differ } else { build.compare(Op::SLessThan, dividend, zero) };
    let negated = build.op(Op::SNegate, uint, &[magnitude]);
    let value = build.select(is_negative, negated, magnitude);
    if op != Op::SMod {
        return value;
    }
    let is_left = build.compare(Op::INotEqual, value, zero);
    let (wraps, wrapped) = (build.binary(Op::LogicalAnd, differ, is_left), build.binary(Op::IAdd, value, divisor));
    build.select(wraps, wrapped, value)
}
