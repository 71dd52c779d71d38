//! Booleans, comparisons and selects.
//!
//! A select never becomes a logical and or or: those pass on the poison of an operand that a select would not choose.

use super::Site;
use crate::grammar::Op;
use crate::ir::{Id, Scalar};

pub(super) fn apply(s: &mut Site) -> Option<Id> {
    let (a, b) = (s.a, s.b);
    match (s.op, s.m.splat(b)) {
        (Op::Select, _) => select(s),
        (Op::LogicalNot, _) => negate(s),
        (Op::LogicalAnd | Op::LogicalOr, _) if a == b => Some(a),
        (Op::LogicalAnd | Op::LogicalEqual, Some(1)) | (Op::LogicalOr | Op::LogicalNotEqual, Some(0)) => Some(a),
        (Op::LogicalAnd, Some(0)) | (Op::LogicalOr, Some(1)) => Some(b),
        (Op::LogicalEqual, Some(0)) | (Op::LogicalNotEqual, Some(1)) => s.turn_into(Op::LogicalNot, &[a]),
        (Op::IEqual | Op::LogicalEqual | Op::ULessThanEqual | Op::UGreaterThanEqual, _)
        | (Op::SLessThanEqual | Op::SGreaterThanEqual, _)
            if a == b =>
        {
            s.constant(1)
        }
        (
            Op::INotEqual | Op::LogicalNotEqual | Op::ULessThan | Op::UGreaterThan | Op::SLessThan | Op::SGreaterThan,
            _,
        ) if a == b => s.constant(0),
        (Op::ULessThan, Some(0)) => s.constant(0),
        (Op::UGreaterThanEqual, Some(0)) => s.constant(1),
        (Op::IEqual | Op::INotEqual, Some(k)) => compare_choice(s, k),
        _ => None,
    }
}

fn negate(s: &mut Site) -> Option<Id> {
    let inner = s.m.op(s.a);
    let (x, y) = s.operands_of(s.a, inner)?;
    if inner == Op::LogicalNot {
        return Some(x);
    }
    // Float comparisons stay: drivers treat the unordered ones worse, and some ignore the difference.
    let opposite = inner.opposite().filter(|_| s.m.uses(s.a) == 1)?;
    s.turn_into(opposite, &[x, y])
}

/// `(c ? 1 : 0) != 0` is `c`: how a boolean comes back from an integer.
fn compare_choice(s: &mut Site, k: u64) -> Option<Id> {
    let (condition, yes) = s.operands_of(s.a, Op::Select).filter(|&(condition, _)| s.m.ty(condition) == s.ty)?;
    let holds = |arm: Id| Some((s.m.splat(arm)? == k) == (s.op == Op::IEqual));
    match (holds(yes)?, holds(s.m.arg(s.a, 2))?) {
        (true, false) => Some(condition),
        (false, true) => s.turn_into(Op::LogicalNot, &[condition]),
        (always, _) => s.constant(always.into()),
    }
}

fn select(s: &mut Site) -> Option<Id> {
    let (condition, yes, no) = (s.a, s.b, s.c);
    if let Some(bits) = s.m.splat(condition) {
        return Some(if bits != 0 { yes } else { no });
    }
    if yes == no || s.m.op(no) == Op::Undef {
        return Some(yes);
    }
    if s.m.op(yes) == Op::Undef {
        return Some(no);
    }
    if let Some((inner, _)) = s.operands_of(condition, Op::LogicalNot) {
        return s.turn_into(Op::Select, &[inner, no, yes]);
    }
    let chooses_alike = |arm| s.operands_of(arm, Op::Select).is_some_and(|(inner, _)| inner == condition);
    if chooses_alike(yes) {
        return s.turn_into(Op::Select, &[condition, s.m.arg(yes, 1), no]);
    }
    if chooses_alike(no) {
        return s.turn_into(Op::Select, &[condition, yes, s.m.arg(no, 2)]);
    }
    if s.m.ty(condition) != s.ty || s.m.shape(s.ty)?.scalar != Scalar::Bool {
        return None;
    }
    match (s.m.splat(yes)?, s.m.splat(no)?) {
        (1, 0) => Some(condition),
        (0, 1) => s.turn_into(Op::LogicalNot, &[condition]),
        _ => None,
    }
}
