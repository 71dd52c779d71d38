//! Float algebra. Nothing here makes an Fma: fusing is the driver's choice.

use super::Site;
use super::eval::{decode, encode};
use crate::grammar::Op;
use crate::ir::{Edit, Flags, Id, Scalar};

pub(super) fn apply(s: &mut Site, fast_math: bool) -> Option<Id> {
    let scalar @ Scalar::Float(width) = s.m.shape(s.ty)?.scalar else { return None };
    // Where denormals must be flushed, `x * 1.0` is not `x`.
    if s.m.special_floats & (width / 8) != 0 {
        return None;
    }
    let k = s.m.splat(s.b).and_then(|bits| decode(scalar, bits));
    let is_loose = fast_math && !s.m.has(s.inst, Flags::FLOAT_MODE) && !s.m.is_fixed(s.inst);
    exact(s, scalar, k).or_else(|| if is_loose { loose(s, scalar, k?) } else { None })
}

fn exact(s: &mut Site, scalar: Scalar, k: Option<f64>) -> Option<Id> {
    let a = s.a;
    // Without its decoration, what an identity stands between could be fused.
    let may_drop = !s.m.has(s.inst, Flags::FLOAT_MODE);
    match (s.op, k) {
        (Op::FNegate, _) if may_drop && !s.m.has(a, Flags::FLOAT_MODE) => {
            s.operands_of(a, Op::FNegate).map(|(inner, _)| inner)
        }
        (Op::FAbs, _) if s.m.op(a) == Op::FNegate => s.turn_into(Op::FAbs, &[s.m.arg(a, 0)]),
        (Op::FAbs | Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven, _) => s.operands_of(a, s.op).map(|_| a),
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar, Some(1.0)) if may_drop => Some(a),
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar, Some(-1.0)) => s.turn_into(Op::FNegate, &[a]),
        (Op::FAdd | Op::FSub, Some(zero @ 0.0)) if may_drop && zero.is_sign_negative() == (s.op == Op::FAdd) => Some(a),
        (Op::FDiv, Some(k)) if k.is_normal() && k.to_bits() << 12 == 0 => {
            s.turn_into_constant_form(Op::FMul, a, encode(scalar, 1.0 / k)?)
        }
        _ => None,
    }
}

fn loose(s: &mut Site, scalar: Scalar, k: f64) -> Option<Id> {
    let a = s.a;
    match (s.op, k) {
        (Op::FAdd | Op::FSub, 0.0) | (Op::Pow, 1.0) => Some(a),
        (Op::FMul | Op::VectorTimesScalar, 0.0) => s.constant(0),
        (Op::FDiv, _) if k != 0.0 => s.turn_into_constant_form(Op::FMul, a, encode(scalar, 1.0 / k)?),
        (Op::Pow, 0.5) => s.turn_into(Op::Sqrt, &[a]),
        (Op::Pow, 2.0..=64.0) if k.fract() == 0.0 => Some(power(s, k as u32)),
        (Op::FAdd | Op::FMul, _) if !s.m.has(a, Flags::FLOAT_MODE) => {
            let (x, first) = s.operands_of(a, s.op)?;
            let first = decode(scalar, s.m.splat(first)?)?;
            let joined = encode(scalar, if s.op == Op::FAdd { first + k } else { first * k })?;
            decode(scalar, joined).filter(|joined| joined.is_finite())?;
            s.turn_into_constant_form(s.op, x, joined)
        }
        _ => None,
    }
}

/// The first operand to a whole power, by squaring.
fn power(s: &mut Site, exponent: u32) -> Id {
    let (base, inst) = (s.a, s.inst);
    let mut times = |a, b| {
        let product = s.m.before(inst).binary(Op::FMul, a, b);
        s.m.inherit(product, inst, Edit::Fold);
        product
    };
    (0..exponent.ilog2()).rev().fold(base, |so_far, bit| {
        let square = times(so_far, so_far);
        if exponent >> bit & 1 == 1 { times(square, base) } else { square }
    })
}
