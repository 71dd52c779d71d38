//! Operations that move bits between lanes.

use super::Value;
use super::float::{decode, encode};
use crate::grammar::Op;
use crate::ir::{Lanes, Scalar, Shape};

const HALF: Scalar = Scalar::Float(16);
const FLOAT: Scalar = Scalar::Float(32);

pub fn bitcast(value: &Value, result: Shape) -> Lanes {
    let (from, to) = (value.scalar.width() as usize, result.scalar.width() as usize);
    if from <= to {
        let join = |parts: &[u64]| parts.iter().enumerate().fold(0, |whole, (k, part)| whole | part << (k * from));
        value.lanes.chunks(to / from).map(join).collect()
    } else {
        let split = |whole: u64| (0..from / to).map(move |k| whole >> (k * to) & result.scalar.mask());
        value.lanes.iter().copied().flat_map(split).collect()
    }
}

pub fn evaluate(op: Op, value: &Value) -> Option<Lanes> {
    let (part, packs) = match op {
        Op::PackUnorm4x8 | Op::PackSnorm4x8 => (Scalar::Int(8), true),
        Op::PackUnorm2x16 | Op::PackSnorm2x16 => (Scalar::Int(16), true),
        Op::PackHalf2x16 => (HALF, true),
        Op::UnpackUnorm4x8 | Op::UnpackSnorm4x8 => (Scalar::Int(8), false),
        Op::UnpackUnorm2x16 | Op::UnpackSnorm2x16 => (Scalar::Int(16), false),
        Op::UnpackHalf2x16 => (HALF, false),
        _ => return None,
    };
    let signed = matches!(op, Op::PackSnorm4x8 | Op::PackSnorm2x16 | Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16);
    let (low, scale) = if signed { (-1.0, (part.mask() >> 1) as f64) } else { (0.0, part.mask() as f64) };
    let narrow = |&bits: &u64| {
        let x = decode(FLOAT, bits)?;
        if part == HALF {
            // Drivers round this either way.
            return encode(HALF, x).filter(|&half| decode(HALF, half) == Some(x));
        }
        let scaled = (x.clamp(low, 1.0) * scale) as f32;
        (scaled.fract().abs() != 0.5).then_some(scaled.round() as i64 as u64 & part.mask())
    };
    let widen = |&bits: &u64| match part {
        HALF => encode(FLOAT, decode(HALF, bits)?),
        _ if signed => encode(FLOAT, (part.signed(bits) as f64 / scale).max(low)),
        _ => encode(FLOAT, bits as f64 / scale),
    };
    if packs {
        let parts = Value { scalar: part, lanes: value.lanes.iter().map(narrow).collect::<Option<_>>()? };
        Some(bitcast(&parts, Shape { scalar: Scalar::Int(32), lanes: 1 }))
    } else {
        bitcast(value, Shape { scalar: part, lanes: 32 / part.width() as usize }).iter().map(widen).collect()
    }
}
