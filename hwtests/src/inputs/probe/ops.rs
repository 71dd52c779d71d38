//! Arithmetic on one lane. It steers a search for inputs and judges no result, so floats need only be close.

use half::f16;
use spirv::{GlslStd450Op as Glsl, Op};
use spvhone_job::integer;

use super::Fault;

/// What a lane holds. Its value is kept as bits, with zeros above them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kind {
    pub float: bool,
    pub bits: u32,
}

impl Default for Kind {
    fn default() -> Self {
        Self { float: false, bits: 32 }
    }
}

impl Kind {
    pub fn wrap(self, bits: u64) -> u64 {
        integer::truncate(bits, self.bits)
    }

    pub fn signed(self, bits: u64) -> i64 {
        integer::signed(bits, self.bits)
    }

    pub fn real(self, bits: u64) -> f64 {
        match self.bits {
            64 => f64::from_bits(bits),
            32 => f32::from_bits(bits as u32).into(),
            _ => f16::from_bits(bits as u16).into(),
        }
    }

    pub fn encode(self, real: f64) -> u64 {
        match self.bits {
            64 => real.to_bits(),
            32 => (real as f32).to_bits().into(),
            _ => f16::from_f64(real).to_bits().into(),
        }
    }
}

/// A lane's result, or `None` for an operation that is not known here. `from` is the first operand's kind.
pub(super) fn core(op: Op, to: Kind, from: Kind, [a, b, c]: [u64; 3]) -> Option<Result<u64, Fault>> {
    if from.float && op != Op::Bitcast {
        return float(op, to, from.real(a), from.real(b));
    }
    Some(Ok(to.wrap(match op {
        Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod if b == 0 => return Some(Err(Fault::DivisionByZero)),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic if b >= from.bits.into() => {
            return Some(Err(Fault::WideShift));
        }
        Op::SNegate => a.wrapping_neg(),
        Op::Not | Op::LogicalNot => !a,
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => a.reverse_bits() >> (64 - from.bits),
        Op::BitFieldUExtract if b.saturating_add(c) < 64 => a >> b & ((1 << c) - 1),
        Op::UConvert | Op::ConvertPtrToU | Op::ConvertUToPtr => a,
        Op::Bitcast if from.bits == to.bits => a,
        Op::SConvert => from.signed(a) as u64,
        Op::ConvertUToF => to.encode(a as f64),
        Op::ConvertSToF => to.encode(from.signed(a) as f64),
        _ => integer::binary(op, from.bits, a, b)?,
    })))
}

fn float(op: Op, to: Kind, a: f64, b: f64) -> Option<Result<u64, Fault>> {
    let whole = |low: f64| match a.trunc() {
        whole if (low..low + f64::from(to.bits).exp2()).contains(&whole) => Ok(to.wrap(whole as i128 as u64)),
        _ => Err(Fault::Conversion),
    };
    Some(Ok(match op {
        Op::FAdd => to.encode(a + b),
        Op::FSub => to.encode(a - b),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => to.encode(a * b),
        Op::FDiv => to.encode(a / b),
        Op::FRem => to.encode(a % b),
        Op::FMod => to.encode(a - b * (a / b).floor()),
        Op::FNegate => to.encode(-a),
        Op::FConvert | Op::QuantizeToF16 => to.encode(a),
        Op::ConvertFToU => return Some(whole(0.0)),
        Op::ConvertFToS => return Some(whole(-f64::from(to.bits - 1).exp2())),
        Op::FOrdEqual | Op::FUnordEqual => (a == b).into(),
        Op::FOrdNotEqual | Op::FUnordNotEqual => (a != b).into(),
        Op::FOrdLessThan | Op::FUnordLessThan => (a < b).into(),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => (a <= b).into(),
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => (a > b).into(),
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => (a >= b).into(),
        Op::IsNan => a.is_nan().into(),
        Op::IsInf => a.is_infinite().into(),
        _ => return None,
    }))
}

/// As [`core`], for GLSL.std.450.
pub(super) fn extended(op: Glsl, kind: Kind, lanes: [u64; 3]) -> Option<Result<u64, Fault>> {
    if !kind.float {
        let ([a, b, c], [x, y, z]) = (lanes, lanes.map(|lane| kind.signed(lane)));
        return Some(Ok(kind.wrap(match op {
            Glsl::UMin => a.min(b),
            Glsl::UMax => a.max(b),
            Glsl::UClamp => a.max(b).min(c),
            Glsl::SMin => x.min(y) as u64,
            Glsl::SMax => x.max(y) as u64,
            Glsl::SClamp => x.max(y).min(z) as u64,
            Glsl::SAbs => x.unsigned_abs(),
            Glsl::SSign => x.signum() as u64,
            Glsl::FindUMsb => a.checked_ilog2().map_or(u64::MAX, u64::from),
            Glsl::FindSMsb => x.max(!x).checked_ilog2().map_or(u64::MAX, u64::from),
            Glsl::FindILsb if a != 0 => a.trailing_zeros().into(),
            _ => return None,
        })));
    }
    let [a, b, c] = lanes.map(|lane| kind.real(lane));
    Some(Ok(kind.encode(match op {
        Glsl::Sqrt | Glsl::InverseSqrt | Glsl::Log | Glsl::Log2 | Glsl::Pow if a < 0.0 => {
            return Some(Err(Fault::Domain));
        }
        Glsl::Sqrt => a.sqrt(),
        Glsl::InverseSqrt => a.sqrt().recip(),
        Glsl::Log => a.ln(),
        Glsl::Log2 => a.log2(),
        Glsl::Pow => a.powf(b),
        Glsl::Exp => a.exp(),
        Glsl::Exp2 => a.exp2(),
        Glsl::Sin => a.sin(),
        Glsl::Cos => a.cos(),
        Glsl::Tanh => a.tanh(),
        Glsl::FAbs => a.abs(),
        Glsl::Floor => a.floor(),
        Glsl::Ceil => a.ceil(),
        Glsl::Trunc => a.trunc(),
        Glsl::Round | Glsl::RoundEven => a.round_ties_even(),
        Glsl::Fract => a - a.floor(),
        Glsl::FMin | Glsl::NMin => a.min(b),
        Glsl::FMax | Glsl::NMax => a.max(b),
        Glsl::FClamp | Glsl::NClamp => a.max(b).min(c),
        Glsl::FMix => a + (b - a) * c,
        Glsl::Step => f64::from(b >= a),
        Glsl::Fma => a * b + c,
        _ => return None,
    })))
}
