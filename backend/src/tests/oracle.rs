//! What SPIR-V says that one lane of an operation gives, worked out apart from `eval`: integers as mathematical
//! numbers, floats in the host's arithmetic of the same width, and halves by looking for the nearest.

use std::sync::LazyLock;

use crate::grammar::Op;
use crate::ir::Scalar;

/// `None` where the result is undefined. `from` is the first operand's type. Every NaN has the same bits.
pub fn lane(op: Op, from: Scalar, to: Scalar, operands: &[u64]) -> Option<u64> {
    let whole = match from {
        Scalar::Float(width) if matches!(to, Scalar::Float(_)) => {
            let x: Vec<f64> = operands.iter().map(|&bits| float_value(width, bits)).collect();
            return Some(float_bits(to.width(), float(op, width, &x)?));
        }
        Scalar::Float(width) => {
            from_float(op, to, float_value(width, operands[0]), operands.get(1).map(|&b| float_value(width, b)))?
        }
        _ => integer(op, from.width(), operands)?,
    };
    Some(match to {
        Scalar::Float(32) => (whole as f32).to_bits().into(),
        Scalar::Float(width) => float_bits(width, whole as f64),
        _ => whole.rem_euclid(1 << to.width()) as u64,
    })
}

fn integer(op: Op, width: u32, operands: &[u64]) -> Option<i128> {
    let span = 1i128 << width;
    let u = |index: usize| i128::from(operands[index]);
    let s = |index: usize| if 2 * u(index) >= span { u(index) - span } else { u(index) };
    let bit = |index: usize, place: i128| u(index) >> place & 1;
    let places = || 0..i128::from(width);
    let power = || (u(1) < width.into()).then(|| 1i128 << u(1));
    let quotient =
        || (s(1) != 0).then(|| s(0).abs() / s(1).abs() * s(0).signum() * s(1).signum()).filter(|q| 2 * q < span);
    let field =
        |offset: usize| (u(offset) + u(offset + 1) <= width.into()).then(|| u(offset)..u(offset) + u(offset + 1));
    Some(match op {
        Op::UConvert | Op::ConvertUToF => u(0),
        Op::SConvert | Op::ConvertSToF => s(0),
        Op::SNegate => -s(0),
        Op::Not | Op::LogicalNot => span - 1 - u(0),
        Op::SAbs => s(0).abs(),
        Op::SSign => s(0).signum(),
        Op::BitCount => places().map(|place| bit(0, place)).sum(),
        Op::BitReverse => places().fold(0, |so_far, place| 2 * so_far + bit(0, place)),
        Op::FindILsb => places().find(|&place| bit(0, place) == 1).unwrap_or(-1),
        Op::FindUMsb => places().rfind(|&place| bit(0, place) == 1).unwrap_or(-1),
        Op::FindSMsb => places().rfind(|&place| bit(0, place) != i128::from(s(0) < 0)).unwrap_or(-1),
        Op::IAdd => u(0) + u(1),
        Op::ISub => u(0) - u(1),
        Op::IMul => s(0) * s(1),
        Op::UDiv => (u(1) != 0).then(|| u(0) / u(1))?,
        Op::UMod => (u(1) != 0).then(|| u(0) - u(0) / u(1) * u(1))?,
        Op::SDiv => quotient()?,
        Op::SRem => s(0) - quotient()? * s(1),
        Op::SMod => quotient().map(|_| (s(0) * s(1).signum()).rem_euclid(s(1).abs()) * s(1).signum())?,
        Op::ShiftLeftLogical => s(0) * power()?,
        Op::ShiftRightLogical => u(0) / power()?,
        Op::ShiftRightArithmetic => s(0).div_euclid(power()?),
        Op::BitwiseAnd | Op::LogicalAnd => u(0) & u(1),
        Op::BitwiseOr | Op::LogicalOr => u(0) | u(1),
        Op::BitwiseXor => u(0) ^ u(1),
        Op::UMin => u(0).min(u(1)),
        Op::UMax => u(0).max(u(1)),
        Op::SMin => s(0).min(s(1)),
        Op::SMax => s(0).max(s(1)),
        Op::UClamp => (u(1) <= u(2)).then(|| u(0).max(u(1)).min(u(2)))?,
        Op::SClamp => (s(1) <= s(2)).then(|| s(0).max(s(1)).min(s(2)))?,
        Op::BitFieldUExtract => field(1)?.rev().fold(0, |so_far, place| 2 * so_far + bit(0, place)),
        Op::BitFieldSExtract => {
            let mut bits = field(1)?.rev().map(|place| bit(0, place));
            let sign = -bits.next().unwrap_or(0);
            bits.fold(sign, |so_far, bit| 2 * so_far + bit)
        }
        Op::BitFieldInsert => {
            let field = field(2)?;
            let chosen = |place| if field.contains(&place) { bit(1, place - field.start) } else { bit(0, place) };
            places().map(|place| chosen(place) << place).sum()
        }
        Op::IEqual | Op::LogicalEqual => (u(0) == u(1)).into(),
        Op::INotEqual | Op::LogicalNotEqual => (u(0) != u(1)).into(),
        Op::ULessThan => (u(0) < u(1)).into(),
        Op::ULessThanEqual => (u(0) <= u(1)).into(),
        Op::UGreaterThan => (u(0) > u(1)).into(),
        Op::UGreaterThanEqual => (u(0) >= u(1)).into(),
        Op::SLessThan => (s(0) < s(1)).into(),
        Op::SLessThanEqual => (s(0) <= s(1)).into(),
        Op::SGreaterThan => (s(0) > s(1)).into(),
        Op::SGreaterThanEqual => (s(0) >= s(1)).into(),
        _ => panic!("the oracle does not know {} of integers", op.name()),
    })
}

fn from_float(op: Op, to: Scalar, a: f64, b: Option<f64>) -> Option<i128> {
    let span = 1i128 << to.width();
    let name = op.name();
    let holds = match (op, b.and_then(|b| a.partial_cmp(&b))) {
        (Op::ConvertFToU, _) => return Some(a as i128).filter(|n| !a.is_nan() && (0..span).contains(n)),
        (Op::ConvertFToS, _) => return Some(a as i128).filter(|n| !a.is_nan() && (-span / 2..span / 2).contains(n)),
        (Op::IsNan, _) => a.is_nan(),
        (Op::IsInf, _) => a.is_infinite(),
        (_, None) => name.starts_with("FUnord"),
        (_, Some(std::cmp::Ordering::Equal)) => name.ends_with("Equal") && !name.contains("Not"),
        (_, Some(order)) => name.contains("Not") || name.contains(if order.is_lt() { "Less" } else { "Greater" }),
    };
    Some(holds.into())
}

/// Sums and products of halves are exact as doubles, and their quotients and roots have bits to spare.
fn float(op: Op, width: u32, x: &[f64]) -> Option<f64> {
    macro_rules! in_type {
        ($ty:ty) => {{
            let [a, b, c] = [0, 1, 2].map(|index| x.get(index).copied().unwrap_or(0.0) as $ty);
            let is_ordered = !a.is_nan() && !b.is_nan() && !c.is_nan();
            let greater = |a: $ty, b: $ty| if a < b { b } else { a };
            let less = |a: $ty, b: $ty| if b < a { b } else { a };
            f64::from(match op {
                Op::FConvert => a,
                Op::FNegate => -a,
                Op::FAbs => a.abs(),
                Op::Floor => a.floor(),
                Op::Ceil => a.ceil(),
                Op::Trunc => a.trunc(),
                Op::RoundEven => a.round_ties_even(),
                Op::Round => Some(a.round()).filter(|away| (away - a).abs() != 0.5)?,
                Op::FSign => {
                    if a == 0.0 {
                        a
                    } else {
                        a.signum()
                    }
                }
                Op::Fract => a - a.floor(),
                Op::Sqrt => (a >= 0.0).then(|| a.sqrt())?,
                Op::FAdd => a + b,
                Op::FSub => a - b,
                Op::FMul | Op::VectorTimesScalar => a * b,
                Op::FDiv => a / b,
                Op::FRem => (b != 0.0).then(|| a % b)?,
                Op::FMod => {
                    (b != 0.0).then(|| if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { a % b })?
                }
                Op::FMin | Op::NMin => is_ordered.then(|| less(a, b))?,
                Op::FMax | Op::NMax => is_ordered.then(|| greater(a, b))?,
                Op::FClamp | Op::NClamp => (is_ordered && b <= c).then(|| less(greater(a, b), c))?,
                Op::Step => {
                    if b < a {
                        0.0
                    } else {
                        1.0
                    }
                }
                Op::Fma => a.mul_add(b, c),
                Op::Pow => (a > 0.0).then(|| a.powf(b))?,
                _ => panic!("the oracle does not know {} of floats", op.name()),
            })
        }};
    }
    Some(if width == 32 { in_type!(f32) } else { in_type!(f64) })
}

/// Each half from zero on, and last what infinity would be if the exponent went on.
static HALVES: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let value = |bits: i32| match bits / 1024 {
        0 => f64::from(bits) * 2f64.powi(-24),
        exponent => f64::from(1024 + bits % 1024) * 2f64.powi(exponent - 25),
    };
    (0..=0x7c00).map(value).collect()
});

pub fn float_value(width: u32, bits: u64) -> f64 {
    let sign = if bits >> (width - 1) == 1 { -1.0 } else { 1.0 };
    match (width, bits as usize & 0x7fff) {
        (64, _) => f64::from_bits(bits),
        (32, _) => f32::from_bits(bits as u32).into(),
        (_, 0x7c00) => sign * f64::INFINITY,
        (_, magnitude) => HALVES.get(magnitude).map_or(f64::NAN, |value| sign * value),
    }
}

/// The nearest float, and of two the even one.
pub fn float_bits(width: u32, x: f64) -> u64 {
    match width {
        _ if x.is_nan() => u64::MAX >> (65 - width),
        64 => x.to_bits(),
        32 => (x as f32).to_bits().into(),
        _ => {
            let above = HALVES.partition_point(|&half| half < x.abs()).clamp(1, 0x7c00);
            let middle = (HALVES[above - 1] + HALVES[above]) / 2.0;
            let goes_up = x.abs() > middle || x.abs() == middle && above % 2 == 0;
            u64::from(x.is_sign_negative()) << 15 | (above - usize::from(!goes_up)) as u64
        }
    }
}

/// The values at which arithmetic tends to go wrong.
pub fn boundaries(scalar: Scalar) -> Vec<u64> {
    let (width, top) = (u64::from(scalar.width()), 1u64 << (scalar.width() - 1));
    match scalar {
        Scalar::Bool => vec![0, 1],
        Scalar::Int(_) => {
            let small = [1, 2, 3, 7, width - 1, width, width + 1, 1 << (width / 2), top / 2, top - 2, top - 1];
            small.into_iter().flat_map(|n| [n, n.wrapping_neg() & scalar.mask()]).chain([0, top]).collect()
        }
        Scalar::Float(width) => {
            let bits = |x| float_bits(width, x);
            let (infinity, least_normal) = (bits(f64::INFINITY), bits(2.0) - bits(1.0));
            let edges = [0, 1, least_normal - 1, least_normal, bits(1.0) - 1, bits(1.0) + 1, infinity - 1, infinity];
            let plain =
                [0.1, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 127.5, 128.0, 255.0, 256.0, 65520.0, 2147483648.0].map(bits);
            edges.into_iter().chain(plain).flat_map(|bits| [bits, bits | top]).chain([bits(f64::NAN)]).collect()
        }
    }
}
