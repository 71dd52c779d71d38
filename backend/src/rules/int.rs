//! Integer algebra. A constant operand of a commutative operation is the second.

use super::Site;
use super::eval::{Value, evaluate};
use crate::grammar::Op;
use crate::ir::{Id, Scalar};

pub(super) fn apply(s: &mut Site) -> Option<Id> {
    let scalar = s.m.shape(s.ty).map(|shape| shape.scalar)?;
    if s.op == Op::Bitcast {
        return bitcast(s);
    }
    if !scalar.is_int() || s.m.is_storage_only(s.ty) {
        return None;
    }
    let (a, b) = (s.a, s.b);
    match s.op {
        Op::SNegate | Op::Not => s.operands_of(a, s.op).map(|(inner, _)| inner),
        Op::SAbs => s.operands_of(a, Op::SAbs).map(|_| a),
        Op::UConvert | Op::SConvert => {
            let (inner, _) = s.operands_of(a, Op::UConvert).or(s.operands_of(a, Op::SConvert))?;
            let was_widened = s.m.shape_of(a)?.scalar.width() > scalar.width();
            (was_widened && s.m.shape_of(inner)?.scalar == scalar).then_some(inner)
        }
        Op::ISub | Op::BitwiseXor if a == b => s.constant(0),
        Op::BitwiseAnd | Op::BitwiseOr | Op::UMin | Op::UMax | Op::SMin | Op::SMax if a == b => Some(a),
        _ if s.m.is_constant(b) => identity(s, scalar).or_else(|| combine_constants(s)),
        Op::ISub if s.m.splat(a) == Some(0) => s.turn_into(Op::SNegate, &[b]),
        Op::ISub => s.operands_of(a, Op::IAdd).and_then(|(x, y)| if y == b { Some(x) } else { (x == b).then_some(y) }),
        Op::IAdd => [(a, b), (b, a)].into_iter().find_map(|(difference, other)| {
            s.operands_of(difference, Op::ISub).filter(|&(_, y)| y == other).map(|(x, _)| x)
        }),
        Op::ShiftLeftLogical | Op::ShiftRightLogical if s.m.splat(a) == Some(0) => s.constant(0),
        _ => None,
    }
}

fn bitcast(s: &mut Site) -> Option<Id> {
    if s.m.ty(s.a) == s.ty {
        return Some(s.a);
    }
    let (inner, _) = s.operands_of(s.a, Op::Bitcast)?;
    let (from, to) = (s.m.shape_of(inner)?, s.m.shape(s.ty)?);
    (from.lanes.max(to.lanes) % from.lanes.min(to.lanes) == 0).then(|| s.turn_into(Op::Bitcast, &[inner]))?
}

fn identity(s: &mut Site, scalar: Scalar) -> Option<Id> {
    let (a, k, ones) = (s.a, s.m.splat(s.b)?, scalar.mask());
    match (s.op, k) {
        (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor | Op::UMax, 0)
        | (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, 0)
        | (Op::IMul | Op::UDiv | Op::SDiv, 1) => Some(a),
        (Op::IMul | Op::BitwiseAnd | Op::UMin, 0) | (Op::UMod | Op::SRem | Op::SMod, 1) => s.constant(0),
        (Op::BitwiseAnd | Op::UMin, _) if k == ones => Some(a),
        (Op::BitwiseOr | Op::UMax, _) if k == ones => s.constant(ones),
        (Op::IMul, _) if k == ones => s.turn_into(Op::SNegate, &[a]),
        (Op::UDiv, _) if k.is_power_of_two() => s.turn_into_constant_form(Op::ShiftRightLogical, a, k.ilog2().into()),
        (Op::UMod, _) if k.is_power_of_two() => s.turn_into_constant_form(Op::BitwiseAnd, a, k - 1),
        (Op::ShiftLeftLogical | Op::ShiftRightLogical, _) => {
            let (x, first) = s.operands_of(a, s.op)?;
            let total = s.m.splat(first)?.checked_add(k).filter(|&total| total < scalar.width().into())?;
            s.turn_into_constant_form(s.op, x, total)
        }
        _ => None,
    }
}

/// `(x + 1) + 2` is `x + 3`, and likewise for every associative operation and for subtraction.
fn combine_constants(s: &mut Site) -> Option<Id> {
    let inner = s.m.op(s.a);
    let adds = |op| matches!(op, Op::IAdd | Op::ISub);
    let joined = match (inner, s.op) {
        _ if adds(inner) && adds(s.op) => {
            if inner == s.op {
                Op::IAdd
            } else {
                Op::ISub
            }
        }
        _ if inner == s.op && inner.is_commutative() => inner,
        _ => return None,
    };
    let (x, first) = s.operands_of(s.a, inner)?;
    let operands = [Value::of(s.m, first)?, Value::of(s.m, s.b)?];
    let value = evaluate(joined, s.m.shape(s.ty)?, &operands, &[])?;
    // The GLSL.std.450 instructions are kept to operands of one type.
    if inner.glsl_number().is_some() && s.m.ty(x) != s.ty {
        return None;
    }
    let constant = s.m.constant_lanes(s.ty, &value.lanes);
    s.turn_into(inner, &[x, constant])
}
