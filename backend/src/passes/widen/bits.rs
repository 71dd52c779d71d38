//! Values from the bits of words, and back.

use smallvec::SmallVec;
use spirv::Capability;

use crate::grammar::Op;
use crate::ir::{Builder, Id, Ids, Module, Scalar, Ty};

/// A word, and the byte of it at which a lane starts.
pub type Bits = (Id, u32);

pub fn unit_type(m: &mut Module, bytes: u32) -> Ty {
    if bytes == 8 {
        m.add_capability(Capability::Int64);
    }
    m.intern_type(Op::TypeInt, &[], &[8 * bytes, 0])
}

/// The words of a unit.
pub fn words(build: &mut Builder, unit: Id) -> Ids {
    let uint = build.m.uint_type();
    if build.m.ty(unit) == uint {
        return Ids::from_slice(&[unit]);
    }
    let pair = build.m.vector_type(uint, 2);
    let pair = build.cast(pair, unit);
    (0..2).map(|lane| build.extract(pair, lane)).collect()
}

/// The unit of one word or of two.
pub fn unit(build: &mut Builder, words: &[Id]) -> Id {
    let (ty, joined) = (unit_type(build.m, 4 * words.len() as u32), vector(build, words));
    build.cast(ty, joined)
}

/// A scalar stays as it is.
pub fn vector(build: &mut Builder, lanes: &[Id]) -> Id {
    let ty = build.m.vector_type(build.m.ty(lanes[0]), lanes.len());
    if let &[lane] = lanes { lane } else { build.op(Op::CompositeConstruct, ty, lanes) }
}

/// A scalar or a vector of at most 32 bits a lane. A type that may only be stored is made in 32 bits and converted.
pub fn value(build: &mut Builder, ty: Ty, lanes: &[Bits]) -> Id {
    let (lane_type, scalar) = (build.m.lane_type(ty), build.m.shape(ty).map(|shape| shape.scalar));
    let is_stored = build.m.is_storage_only(ty);
    let lane = |&(word, byte): &Bits| {
        let lowered = |build: &mut Builder| build.with_constant(Op::ShiftRightLogical, word, (8 * byte).into());
        match scalar {
            Some(Scalar::Float(16)) if is_stored => {
                let float = build.m.intern_type(Op::TypeFloat, &[], &[32]);
                let pair = build.m.vector_type(float, 2);
                let pair = build.op(Op::UnpackHalf2x16, pair, &[word]);
                build.extract(pair, byte / 2)
            }
            Some(Scalar::Float(16)) => {
                let pair = build.m.vector_type(lane_type, 2);
                let pair = build.cast(pair, word);
                build.extract(pair, byte / 2)
            }
            Some(Scalar::Int(8 | 16)) => lowered(build),
            _ => build.cast(lane_type, word),
        }
    };
    let lanes: Ids = lanes.iter().map(lane).collect();
    let wide = vector(build, &lanes);
    match scalar {
        _ if build.m.ty(wide) == ty => wide,
        Some(Scalar::Float(_)) => build.op(Op::FConvert, ty, &[wide]),
        _ => build.op(if build.m.lits(lane_type)[1] == 0 { Op::UConvert } else { Op::SConvert }, ty, &[wide]),
    }
}

/// The words that a scalar or a vector fills. The last is filled up with zeros.
pub fn to_words(build: &mut Builder, value: Id) -> Ids {
    let (uint, Some(shape)) = (build.m.uint_type(), build.m.shape_of(value)) else { return Ids::new() };
    let (width, wide) = (shape.scalar.width(), build.m.vector_type(uint, shape.lanes));
    let whole = if shape.scalar.is_int() && width < 32 { build.op(Op::UConvert, wide, &[value]) } else { value };
    let lanes: SmallVec<[Id; 4]> =
        (0..shape.lanes as u32).map(|lane| if shape.lanes == 1 { whole } else { build.extract(whole, lane) }).collect();
    let word = |lanes: &[Id]| match shape.scalar {
        Scalar::Float(16) => {
            let high = lanes.get(1).copied().unwrap_or_else(|| build.m.constant(build.m.ty(lanes[0]), 0));
            let pair = vector(build, &[lanes[0], high]);
            build.cast(uint, pair)
        }
        _ => {
            let first = build.cast(uint, lanes[0]);
            (1..).zip(&lanes[1..]).fold(first, |word, (place, &lane)| {
                let raised = build.with_constant(Op::ShiftLeftLogical, lane, u64::from(place * width));
                build.binary(Op::BitwiseOr, word, raised)
            })
        }
    };
    lanes.chunks(32 / width as usize).map(word).collect()
}
