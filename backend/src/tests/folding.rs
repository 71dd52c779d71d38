//! Folding against the oracle.

use proptest::prelude::*;
use proptest::sample::select;

use super::for_all;
use super::oracle::{self, boundaries, float_bits, float_value};
use super::program::op;
use super::random::{ARITHMETIC, COMPARISONS};
use crate::grammar::Op;
use crate::ir::{Scalar, Shape};
use crate::rules::eval::{Value, evaluate, int};

const BYTE: Scalar = Scalar::Int(8);
const FLOAT: Scalar = Scalar::Float(32);
const INTEGERS: [Scalar; 4] = [BYTE, Scalar::Int(16), Scalar::Int(32), Scalar::Int(64)];
const FLOATS: [Scalar; 3] = [Scalar::Float(16), FLOAT, Scalar::Float(64)];

/// An operation with its number of operands and its result's type.
type Signature = (Op, usize, Scalar);

fn signatures(groups: &[(&str, usize, Scalar)]) -> Vec<Signature> {
    groups.iter().flat_map(|&(names, count, to)| names.split(' ').map(move |name| (op(name), count, to))).collect()
}

fn on_integers(ty: Scalar) -> Vec<Signature> {
    let mut groups = vec![
        ("Not SNegate SAbs SSign BitCount BitReverse FindILsb FindUMsb FindSMsb", 1, ty),
        (ARITHMETIC, 2, ty),
        (COMPARISONS, 2, Scalar::Bool),
        ("UClamp SClamp BitFieldUExtract BitFieldSExtract", 3, ty),
        ("BitFieldInsert", 4, ty),
    ];
    groups.extend(INTEGERS.map(|to| ("UConvert SConvert", 1, to)));
    groups.extend(FLOATS.map(|to| ("ConvertUToF ConvertSToF", 1, to)));
    signatures(&groups)
}

fn on_floats(ty: Scalar) -> Vec<Signature> {
    let comparisons = "FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan \
        FUnordGreaterThan FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual";
    let mut groups = vec![
        ("FNegate FAbs FSign Floor Ceil Trunc Round RoundEven Fract Sqrt", 1, ty),
        ("IsNan IsInf", 1, Scalar::Bool),
        ("FAdd FSub FMul FDiv FRem FMod FMin FMax NMin NMax Step", 2, ty),
        (comparisons, 2, Scalar::Bool),
        ("FClamp NClamp Fma", 3, ty),
    ];
    groups.extend(INTEGERS.map(|to| ("ConvertFToU ConvertFToS", 1, to)));
    groups.extend(FLOATS.map(|to| ("FConvert", 1, to)));
    signatures(&groups)
}

fn value(scalar: Scalar, lanes: &[u64]) -> Value {
    Value { scalar, lanes: lanes.into() }
}

fn fold(op: Op, scalar: Scalar, lanes: usize, operands: &[Value]) -> Option<Vec<u64>> {
    evaluate(op, Shape { scalar, lanes }, operands, &[]).map(|value| value.lanes.to_vec())
}

fn is_nan_or_denormal(scalar: Scalar, bits: u64) -> bool {
    let Scalar::Float(width) = scalar else { return false };
    let (magnitude, least_normal) = (bits & scalar.mask() >> 1, float_bits(width, 2.0) - float_bits(width, 1.0));
    (1..least_normal).contains(&magnitude) || float_value(width, bits).is_nan()
}

/// Integers fold exactly where they are defined. Floats may be left, and must be where drivers differ.
/// Returns whether it folded.
fn check((op, count, to): Signature, from: Scalar, operands: &[u64]) -> bool {
    let operands = &operands[..count];
    let values: Vec<_> = operands.iter().map(|&bits| value(from, &[bits])).collect();
    let (folded, expected) = (fold(op, to, 1, &values).map(|lanes| lanes[0]), oracle::lane(op, from, to, operands));
    let case = || format!("{} of {from:?} {operands:x?} to {to:?}", op.name());
    if folded.is_some() || !matches!(from, Scalar::Float(_)) {
        assert_eq!(folded, expected, "{}", case());
    }
    let varies = operands.iter().any(|&bits| is_nan_or_denormal(from, bits))
        || folded.is_some_and(|bits| is_nan_or_denormal(to, bits));
    assert!(!varies || folded.is_none() || op == Op::IsNan || op == Op::IsInf, "{} is folded", case());
    folded.is_some()
}

/// Each way to take `count` of the values.
fn tuples(values: &[u64], count: usize) -> impl Iterator<Item = [u64; 4]> {
    let digit = |number: usize, place: u32| values[number / values.len().pow(place) % values.len()];
    (0..values.len().pow(count as u32)).map(move |number| [0, 1, 2, 3].map(|place| digit(number, place)))
}

#[test]
fn every_pair_of_bytes() {
    for (op, _, to) in on_integers(BYTE).into_iter().filter(|&(_, count, _)| count == 2) {
        for operands in (0..1 << 16).map(|pair| [pair & 255, pair >> 8]) {
            let folded = int::evaluate(op, BYTE, &operands).map(|bits| bits & to.mask());
            assert_eq!(folded, oracle::lane(op, BYTE, to, &operands), "{} of {operands:?}", op.name());
        }
    }
}

#[test]
fn every_byte_alone_and_with_bit_fields_and_bounds() {
    for signature @ (_, count, _) in on_integers(BYTE).into_iter().filter(|&(_, count, _)| count != 2) {
        for rest in tuples(&[0, 1, 3, 5, 8, 127, 128, 255], (count - 1).min(2)) {
            for x in 0..256 {
                check(
                    signature,
                    BYTE,
                    &if count == 4 { [x, !x & 255, rest[0], rest[1]] } else { [x, rest[0], rest[1], 0] },
                );
            }
        }
    }
}

#[test]
fn booleans() {
    let names = "LogicalAnd LogicalOr LogicalEqual LogicalNotEqual";
    for signature in signatures(&[("LogicalNot", 1, Scalar::Bool), (names, 2, Scalar::Bool)]) {
        assert!(tuples(&[0, 1], 2).all(|operands| check(signature, Scalar::Bool, &operands)));
    }
}

#[test]
fn boundary_values_of_every_width() {
    for ty in INTEGERS.into_iter().skip(1).chain(FLOATS) {
        let values = boundaries(ty);
        for signature @ (op, count, _) in if ty.is_int() { on_integers(ty) } else { on_floats(ty) } {
            // Steps that share no factor with the number of values, so that each comes up in each place.
            let cases = tuples(&values, count).step_by([1, 1, 53, 331][count - 1]);
            let folds = cases.filter(|operands| check(signature, ty, operands)).count();
            assert!(folds > 0, "{} of {ty:?} never folds", op.name());
        }
    }
}

#[test]
fn random_values_of_every_width() {
    let bits = || (any::<u64>(), prop_oneof![Just(0), 0..64u32]).prop_map(|(bits, shift)| bits >> shift);
    let types: Vec<_> = INTEGERS.into_iter().chain(FLOATS).collect();
    for_all(600, (select(types), [bits(), bits(), bits(), bits()]), |(ty, bits)| {
        let any = bits.map(|bits| bits & ty.mask());
        // Random bits seldom make a defined shift or bit field, or floats of like size.
        let small = [any[0], any[1] % 65, any[2] % 33, any[3] % 33];
        let close = bits.map(|bits| float_bits(ty.width().max(16), f64::from(bits as i32) / f64::from(1 << 25)));
        for signature in if ty.is_int() { on_integers(ty) } else { on_floats(ty) } {
            check(signature, ty, &any);
            check(signature, ty, if ty.is_int() { &small } else { &close });
        }
    });
}

/// Rounding to a float first would make a tie of the one, and the tie would then go the wrong way.
#[test]
fn a_double_next_to_a_tie_becomes_the_nearer_half() {
    for x in [1.0 + 2f64.powi(-11) + 2f64.powi(-40), -1.0 - 3.0 * 2f64.powi(-11) + 2f64.powi(-40), 65520.0 - 1e-9] {
        assert!(check((Op::FConvert, 1, FLOATS[0]), FLOATS[2], &[x.to_bits()]));
    }
}

#[test]
fn a_modulus_whose_quotient_underflows_does_not_get_the_wrong_sign() {
    assert!(!check((Op::FMod, 2, FLOATS[2]), FLOATS[2], &[1e-200f64.to_bits(), (-1e200f64).to_bits()]));
}

fn floats(lanes: &[f32]) -> Value {
    Value { scalar: FLOAT, lanes: lanes.iter().map(|lane| lane.to_bits().into()).collect() }
}

/// An operation, its operands, and its result; none if it must not fold.
type Example<'a> = (&'a str, &'a [&'a [f32]], &'a [f32]);

#[rustfmt::skip]
const EXAMPLES: &[Example] = {
    use std::f32::consts::{E, FRAC_PI_3, FRAC_PI_4, FRAC_PI_6, LN_2, PI};
    &[
        ("Radians", &[&[180.0]], &[PI]), ("Degrees", &[&[FRAC_PI_4]], &[45.0]),
        ("Sin", &[&[FRAC_PI_6]], &[0.5]), ("Cos", &[&[FRAC_PI_3]], &[0.5]), ("Tan", &[&[-FRAC_PI_4]], &[-1.0]),
        ("Asin", &[&[0.5]], &[FRAC_PI_6]), ("Acos", &[&[0.5]], &[FRAC_PI_3]), ("Atan", &[&[1.0]], &[FRAC_PI_4]),
        ("Sinh", &[&[LN_2]], &[0.75]), ("Cosh", &[&[LN_2]], &[1.25]), ("Tanh", &[&[LN_2]], &[0.6]),
        ("Asinh", &[&[0.75]], &[LN_2]), ("Acosh", &[&[1.25]], &[LN_2]), ("Atanh", &[&[0.6]], &[LN_2]),
        ("Exp", &[&[1.0]], &[E]), ("Exp2", &[&[-3.0]], &[0.125]), ("Log", &[&[2.0]], &[LN_2]), ("Log2", &[&[8.0]], &[3.0]),
        ("InverseSqrt", &[&[4.0]], &[0.5]), ("Pow", &[&[4.0], &[1.5]], &[8.0]),
        ("Atan2", &[&[1.0], &[-1.0]], &[3.0 * FRAC_PI_4]), ("QuantizeToF16", &[&[2049.5]], &[2050.0]),
        ("FMix", &[&[2.0], &[6.0], &[0.25]], &[3.0]), ("SmoothStep", &[&[2.0], &[6.0], &[3.0]], &[0.15625]),
        ("VectorTimesScalar", &[&[1.0, 2.0], &[3.0]], &[3.0, 6.0]), ("Dot", &[&[1.0, 2.0], &[3.0, 4.0]], &[11.0]),
        ("Length", &[&[3.0, -4.0]], &[5.0]), ("Distance", &[&[1.0, 1.0], &[4.0, 5.0]], &[5.0]),
        ("Normalize", &[&[3.0, -4.0]], &[0.6, -0.8]), ("Cross", &[&[1.0, 2.0, 3.0], &[4.0, 5.0, 7.0]], &[-1.0, 5.0, -3.0]),
        ("FaceForward", &[&[1.0, 2.0], &[1.0, 0.0], &[0.0, 1.0]], &[-1.0, -2.0]),
        ("FaceForward", &[&[1.0, 2.0], &[1.0, 0.0], &[-1.0, 1.0]], &[1.0, 2.0]),
        ("Reflect", &[&[1.0, -2.0], &[0.0, 1.0]], &[1.0, 2.0]),
        ("Refract", &[&[0.8, -0.6], &[0.0, 1.0], &[0.75]], &[0.6, -0.8]),
        ("Refract", &[&[0.8, -0.6], &[0.0, 1.0], &[2.0]], &[0.0, 0.0]),
        ("Sin", &[&[100.0]], &[]), ("Asin", &[&[1.5]], &[]), ("Acosh", &[&[0.5]], &[]), ("Atanh", &[&[1.0]], &[]),
        ("Log", &[&[0.0]], &[]), ("InverseSqrt", &[&[0.0]], &[]), ("Pow", &[&[-2.0], &[2.0]], &[]),
        ("Pow", &[&[0.0], &[0.0]], &[]), ("Atan2", &[&[0.0], &[0.0]], &[]), ("QuantizeToF16", &[&[1e-6]], &[]),
        ("SmoothStep", &[&[2.0], &[2.0], &[3.0]], &[]), ("Length", &[&[1e30, 1e30]], &[]), ("Exp", &[&[-100.0]], &[]),
    ]
};

#[test]
fn functions_give_their_known_values() {
    for &(name, operands, expected) in EXAMPLES {
        let operands: Vec<_> = operands.iter().map(|lanes| floats(lanes)).collect();
        let folded = fold(op(name), FLOAT, expected.len().max(1), &operands).unwrap_or_default();
        let folded: Vec<_> = folded.into_iter().map(|bits| f32::from_bits(bits as u32)).collect();
        let is_close = folded.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-6 * b.abs());
        assert!(folded.len() == expected.len() && is_close, "{name} gives {folded:?}, not {expected:?}");
    }
    let scale = |exponent: i8| fold(Op::Ldexp, FLOAT, 1, &[floats(&[3.0]), value(BYTE, &[(exponent as u8).into()])]);
    assert_eq!([-2, 127, -128].map(scale), [Some(vec![0.75f32.to_bits().into()]), None, None]);
}

#[test]
fn packing_and_unpacking_agree_with_each_code() {
    for code in 0..=255u8 {
        let (unsigned, signed) = (f32::from(code) / 255.0, (f32::from(code as i8) / 127.0).max(-1.0));
        let wide = u16::from(code) * 257;
        let forms: [(&str, &[f32], u64); 5] = [
            ("Unorm4x8", &[0.0, unsigned, 0.0, 1.0], u64::from(code) << 8 | 0xff00_0000),
            ("Snorm4x8", &[-1.0, 0.0, signed, 0.0], u64::from((code as i8).max(-127) as u8) << 16 | 0x81),
            ("Unorm2x16", &[0.0, f32::from(wide) / 65535.0], u64::from(wide) << 16),
            ("Snorm2x16", &[f32::from(wide as i16) / 32767.0, -1.0], u64::from(wide) | 0x8001_0000),
            ("Half2x16", &[f32::from(code), -2.0], float_bits(16, code.into()) | 0xc000_0000),
        ];
        for (form, lanes, word) in forms {
            let (lanes, packed) = (floats(lanes), value(INTEGERS[2], &[word]));
            let unpacked = fold(op(&format!("Unpack{form}")), FLOAT, lanes.lanes.len(), &[packed]);
            assert_eq!(unpacked, Some(lanes.lanes.to_vec()), "{form} of {word:x}");
            assert_eq!(fold(op(&format!("Pack{form}")), INTEGERS[2], 1, &[lanes]), Some(vec![word]), "{form}");
        }
    }
    let pack = |op, lanes| fold(op, INTEGERS[2], 1, &[floats(lanes)]);
    assert_eq!(pack(Op::PackSnorm2x16, &[-7.0, 7.0]), Some(vec![0x7fff_8001]));
    assert_eq!([pack(Op::PackHalf2x16, &[0.1, 0.0]), pack(Op::PackUnorm2x16, &[0.5, 0.0])], [None, None]);
}

#[test]
fn a_bitcast_keeps_the_order_of_bytes() {
    let whole = 0x8877_ff55_4483_22f1u64;
    let split = |ty: Scalar| -> Vec<u64> {
        let lane = |bytes: &[u8]| bytes.iter().rfold(0, |high, &low| high * 256 + u64::from(low));
        whole.to_le_bytes().chunks(ty.width() as usize / 8).map(lane).collect()
    };
    for (from, to) in INTEGERS.into_iter().flat_map(|from| INTEGERS.into_iter().chain(FLOATS).map(move |to| (from, to)))
    {
        assert_eq!(fold(Op::Bitcast, to, split(to).len(), &[value(from, &split(from))]), Some(split(to)));
    }
}

#[test]
fn lanes_are_chosen_and_reduced() {
    let (vector, flags) = (value(BYTE, &[5, 6, 7]), value(Scalar::Bool, &[1, 0, 1]));
    let byte = |bits| value(BYTE, &[bits]);
    assert_eq!(
        fold(Op::Select, BYTE, 3, &[flags.clone(), vector.clone(), value(BYTE, &[1, 2, 3])]),
        Some(vec![5, 2, 7])
    );
    assert_eq!(
        [2, 3].map(|at| fold(Op::VectorExtractDynamic, BYTE, 1, &[vector.clone(), byte(at)])),
        [Some(vec![7]), None]
    );
    let insert = |at| fold(Op::VectorInsertDynamic, BYTE, 3, &[vector.clone(), byte(9), byte(at)]);
    assert_eq!([1, 3].map(insert), [Some(vec![5, 9, 7]), None]);
    assert_eq!(
        [Op::Any, Op::All].map(|op| fold(op, Scalar::Bool, 1, std::slice::from_ref(&flags))),
        [Some(vec![1]), Some(vec![0])]
    );
}
