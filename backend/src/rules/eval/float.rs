//! One lane of an operation on floats. Each step is computed in double precision and rounded to the type, which for
//! the basic operations gives the correctly rounded result.

use std::f64::consts::PI;

use half::f16;

use crate::grammar::Op;
use crate::ir::Scalar;

fn smallest_normal(ty: Scalar) -> f64 {
    match ty.width() {
        16 => f16::MIN_POSITIVE.into(),
        32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    }
}

/// Whether every driver computes alike with this number: it is neither NaN nor a denormal.
fn is_portable(ty: Scalar, x: f64) -> bool {
    x == 0.0 || x.abs() >= smallest_normal(ty)
}

fn widen(ty: Scalar, bits: u64) -> f64 {
    match ty.width() {
        16 => f16::from_bits(bits as u16).into(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

pub fn decode(ty: Scalar, bits: u64) -> Option<f64> {
    Some(widen(ty, bits)).filter(|&x| is_portable(ty, x))
}

pub fn encode(ty: Scalar, x: f64) -> Option<u64> {
    is_portable(ty, x).then(|| nearest(ty, x))
}

/// The bits of the type's nearest number, be it NaN or a denormal.
pub fn nearest(ty: Scalar, x: f64) -> u64 {
    match ty.width() {
        16 => f16::from_f32(round_to_odd(x)).to_bits().into(),
        32 => (x as f32).to_bits().into(),
        _ => x.to_bits(),
    }
}

/// A float that rounds to the same half as `x`. The nearest float may be a tie between two halves where `x` is not.
fn round_to_odd(x: f64) -> f32 {
    let (near, bits) = (f64::from(x as f32), (x as f32).to_bits());
    f32::from_bits((bits - u32::from(near.abs() > x.abs())) | u32::from(near != x))
}

/// The nearest number of the type, or NaN if drivers may differ.
pub fn round(ty: Scalar, x: f64) -> f64 {
    encode(ty, x).map_or(f64::NAN, |bits| widen(ty, bits))
}

pub fn from_integer(ty: Scalar, x: i128) -> Option<u64> {
    encode(ty, if ty.width() == 64 { x as f64 } else { (x as f32).into() })
}

pub fn scale(ty: Scalar, bits: u64, exponent: i64) -> Option<u64> {
    let limit = 1 - smallest_normal(ty).log2() as i64;
    let scaled = decode(ty, bits)? * 2f64.powi((exponent.abs() < limit).then_some(exponent)? as i32);
    encode(ty, scaled).filter(|&bits| widen(ty, bits).is_finite())
}

pub fn evaluate(op: Op, ty: Scalar, result: Scalar, operands: &[u64]) -> Option<u64> {
    let number = |index: usize| decode(ty, operands[index]);
    match (op, operands.len()) {
        (Op::IsNan, _) => Some(widen(ty, operands[0]).is_nan().into()),
        (Op::IsInf, _) => Some(widen(ty, operands[0]).is_infinite().into()),
        (Op::ConvertFToU | Op::ConvertFToS, _) => {
            let (whole, span) = (number(0)?.trunc(), 2f64.powi(result.width() as i32));
            let low = if op == Op::ConvertFToS { -span / 2.0 } else { 0.0 };
            (low..low + span).contains(&whole).then_some(whole as i128 as u64)
        }
        (_, 2) if result == Scalar::Bool => compare(op, number(0)?, number(1)?).map(u64::from),
        (_, 1) => encode(result, unary(op, number(0)?)?),
        (_, 2) => encode(result, binary(op, ty, number(0)?, number(1)?)?),
        (_, 3) => encode(result, ternary(op, ty, number(0)?, number(1)?, number(2)?)?),
        _ => None,
    }
}

fn compare(op: Op, a: f64, b: f64) -> Option<bool> {
    Some(match op {
        Op::FOrdEqual | Op::FUnordEqual => a == b,
        Op::FOrdNotEqual | Op::FUnordNotEqual => a != b,
        Op::FOrdLessThan | Op::FUnordLessThan => a < b,
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => a <= b,
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => a > b,
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => a >= b,
        _ => return None,
    })
}

fn unary(op: Op, x: f64) -> Option<f64> {
    // Outside this range Vulkan sets no bound on the error, so a shader may rely on what its driver gives.
    let is_small_angle = x.abs() <= PI;
    Some(match op {
        Op::FConvert => x,
        Op::QuantizeToF16 => round(Scalar::Float(16), x),
        Op::FNegate => -x,
        Op::FAbs => x.abs(),
        Op::FSign if x != 0.0 || x.is_sign_positive() => f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        Op::Floor => x.floor(),
        Op::Ceil => x.ceil(),
        Op::Trunc => x.trunc(),
        Op::RoundEven => x.round_ties_even(),
        Op::Round if x.fract().abs() != 0.5 => x.round(),
        Op::Fract if x >= 0.0 || x <= -1.0 / 1024.0 => x - x.floor(),
        Op::Sqrt => x.sqrt(),
        _ if x.is_infinite() => return None,
        Op::Radians => x.to_radians(),
        Op::Degrees => x.to_degrees(),
        Op::Sin if is_small_angle => x.sin(),
        Op::Cos if is_small_angle => x.cos(),
        Op::Tan if is_small_angle => x.tan(),
        Op::Asin => x.asin(),
        Op::Acos => x.acos(),
        Op::Atan => x.atan(),
        Op::Sinh => x.sinh(),
        Op::Cosh => x.cosh(),
        Op::Tanh => x.tanh(),
        Op::Asinh => x.asinh(),
        Op::Acosh => x.acosh(),
        Op::Atanh if x.abs() < 1.0 => x.atanh(),
        Op::Exp => x.exp(),
        Op::Exp2 => x.exp2(),
        Op::Log if x > 0.0 => x.ln(),
        Op::Log2 if x > 0.0 => x.log2(),
        Op::InverseSqrt if x > 0.0 => 1.0 / x.sqrt(),
        _ => return None,
    })
}

fn binary(op: Op, ty: Scalar, a: f64, b: f64) -> Option<f64> {
    let are_opposite_zeros = a == b && a.to_bits() != b.to_bits();
    // Drivers compute a remainder from the rounded quotient: fold only where that gives the true one.
    let remainder = |whole: fn(f64) -> f64| {
        let exact = if op == Op::FMod && a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { a % b };
        (round(ty, a - round(ty, b * whole(round(ty, a / b)))).to_bits() == exact.to_bits()).then_some(exact)
    };
    Some(match op {
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul | Op::VectorTimesScalar => a * b,
        Op::FDiv if b != 0.0 => a / b,
        Op::FRem => remainder(f64::trunc)?,
        Op::FMod => remainder(f64::floor)?,
        Op::FMin | Op::NMin if !are_opposite_zeros => a.min(b),
        Op::FMax | Op::NMax if !are_opposite_zeros => a.max(b),
        Op::Step => f64::from(u8::from(b >= a)),
        _ if a.is_infinite() || b.is_infinite() => return None,
        Op::Pow if a > 0.0 => a.powf(b),
        Op::Atan2 if a != 0.0 || b > 0.0 => a.atan2(b),
        _ => return None,
    })
}

fn ternary(op: Op, ty: Scalar, a: f64, b: f64, c: f64) -> Option<f64> {
    let r = |x| round(ty, x);
    Some(match op {
        Op::FClamp | Op::NClamp if b <= c => binary(Op::FMin, ty, binary(Op::FMax, ty, a, b)?, c)?,
        Op::FMix => r(a * r(1.0 - c)) + r(b * c),
        // A driver may fuse this or not: fold only where that makes no difference.
        Op::Fma if r(a.mul_add(b, c)).to_bits() == r(r(a * b) + c).to_bits() => r(a * b) + c,
        Op::SmoothStep if a < b => {
            let t = r(r(c - a) / r(b - a)).clamp(0.0, 1.0);
            r(t * t) * r(3.0 - r(2.0 * t))
        }
        _ => return None,
    })
}
