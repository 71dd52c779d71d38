//! Division by an invariant or uniform value, as a multiplication by its reciprocal.
//!
//! With `r = (2^32 - 1) / d`, the high word of `x * r` is the quotient or one less, for every `x` and every `d > 0`.
//! One comparison corrects it. A quotient and a remainder of the same operands then share all but their last step.

use crate::analysis::{Uniformity, is_invariant};
use crate::grammar::Op;
use crate::ir::{Builder, Cloner, Flags, Id, Module, Scalar};
use crate::pass::{Context, Pass};

pub const DIVIDE: Pass = Pass::new("divide", divide);

fn divide(m: &mut Module, cx: &mut Context) -> bool {
    let mut divisions = Vec::new();
    for op in [Op::UDiv, Op::UMod, Op::SDiv, Op::SRem, Op::SMod] {
        // A driver does this itself for a constant, and a specialization constant will be one.
        divisions.extend(m.with_op(op).filter(|&inst| !m.is_global(m.arg(inst, 1))));
    }
    divisions.retain(|&inst| m.scalar(m.ty(inst)) == Some(Scalar::Int(32)) && !m.has(inst, Flags::OTHER));
    divisions.sort_unstable();
    let (mut uniformity, mut changed) = (Uniformity::default(), false);
    for division in divisions {
        let (dividend, divisor) = (m.arg(division, 0), m.arg(division, 1));
        let loops = m.ancestors(division).filter(|&outer| m.op(outer) == Op::Loop);
        let outermost = loops.take(8).take_while(|&outer| is_invariant(m, outer, divisor)).last();
        let outermost = outermost.filter(|&outer| cx.target.divide_invariant > 0 && !is_invariant(m, outer, dividend));
        let is_uniform = cx.target.divide_uniform > 0 && uniformity.holds(m, divisor) && !uniformity.holds(m, dividend);
        if outermost.is_none() && !is_uniform {
            continue;
        }
        let kind = if outermost.is_some() { "an invariant" } else { "a uniform" };
        cx.did(m, division, format_args!("division by {kind} value turned into a multiplication"));
        let (at, divisor) = match outermost {
            Some(outer) => (outer, Cloner::default().copy_expression(m, outer, m.body(outer), divisor)),
            None => (division, divisor),
        };
        let value = multiply(m, division, at, divisor);
        m.replace(division, value);
        changed = true;
    }
    changed
}

/// The value of a division, with its reciprocal made before `at`.
fn multiply(m: &mut Module, division: Id, at: Id, divisor: Id) -> Id {
    let (op, ty, dividend, uint) = (m.op(division), m.ty(division), m.arg(division, 0), m.uint_type());
    let (ones, pair) = (m.uint(u32::MAX), m.intern_type(Op::TypeStruct, &[uint.node(); 2], &[]));
    let is_signed = !matches!(op, Op::UDiv | Op::UMod);
    let magnitude = |build: &mut Builder, value: Id| {
        let value = if is_signed { build.op(Op::SAbs, build.m.ty(value), &[value]) } else { value };
        build.cast(uint, value)
    };
    let mut build = m.before(at);
    let d = magnitude(&mut build, divisor);
    let never_zero = build.with_constant(Op::UMax, d, 1);
    let reciprocal = build.binary(Op::UDiv, ones, never_zero);

    let mut build = m.before(division);
    let x = magnitude(&mut build, dividend);
    let product = build.op(Op::UMulExtended, pair, &[x, reciprocal]);
    let estimate = build.extract(product, 1);
    let covered = build.binary(Op::IMul, estimate, d);
    let rest = build.binary(Op::ISub, x, covered);
    let mut value = if matches!(op, Op::UDiv | Op::SDiv) {
        let (is_short, more) =
            (build.compare(Op::UGreaterThanEqual, rest, d), build.with_constant(Op::IAdd, estimate, 1));
        build.select(is_short, more, estimate)
    } else {
        let less = build.binary(Op::ISub, rest, d);
        build.binary(Op::UMin, rest, less)
    };
    if is_signed {
        value = restore_sign(&mut build, op, value, dividend, divisor);
    }
    build.cast(ty, value)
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
