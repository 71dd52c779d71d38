//! GLSL.std.450.

use spirv::{GlslStd450Op as Std, Op};

use super::kernel::*;
use super::{Lower, Lowered, Value};
use crate::module::Instruction;
use crate::number::{Class, Num};
use crate::registers::{Kernel, Slot};

fn highest_bit(bits: u64) -> u64 {
    bits.checked_ilog2().map_or(u64::MAX, u64::from)
}

/// The power of two by which a number is from a half up to 1.
fn exponent(value: f64) -> i32 {
    match (value.to_bits() >> 52 & 0x7ff) as i32 {
        _ if value == 0.0 || !value.is_finite() => 0,
        0 => exponent(value * 2f64.powi(64)) - 64,
        biased => biased - 1022,
    }
}

fn scale(value: f64, power: i64) -> f64 {
    let power = power.clamp(-3000, 3000) as i32;
    value * 2f64.powi(power - 2 * (power / 3)) * 2f64.powi(power / 3) * 2f64.powi(power / 3)
}

fn plain(function: Std) -> Option<Kernel> {
    Some(match function {
        Std::Round | Std::RoundEven => real!(|a| a.round_ties_even()),
        Std::Trunc => real!(|a| a.trunc()),
        Std::Floor => real!(|a| a.floor()),
        Std::Ceil => real!(|a| a.ceil()),
        Std::Fract => real!(|a| a - a.floor()),
        Std::FAbs => bits!(|n, a| a & !(1 << (n.bits - 1))),
        Std::FSign => real!(|a| if a == 0.0 { 0.0 } else { a.signum() }),
        Std::SAbs => bits!(|n, a| n.signed(a).unsigned_abs()),
        Std::SSign => bits!(|n, a| n.signed(a).signum() as u64),
        Std::Radians => real!(|a| a.to_radians()),
        Std::Degrees => real!(|a| a.to_degrees()),
        Std::Sin => real!(|a| a.sin()),
        Std::Cos => real!(|a| a.cos()),
        Std::Tan => real!(|a| a.tan()),
        Std::Asin => real!(|a| a.asin(), unless a.abs() > 1.0),
        Std::Acos => real!(|a| a.acos(), unless a.abs() > 1.0),
        Std::Atan => real!(|a| a.atan()),
        Std::Atan2 => real!(|y, x| y.atan2(x)),
        Std::Sinh => real!(|a| a.sinh()),
        Std::Cosh => real!(|a| a.cosh()),
        Std::Tanh => real!(|a| a.tanh()),
        Std::Asinh => real!(|a| a.asinh()),
        Std::Acosh => real!(|a| a.acosh(), unless a < 1.0),
        Std::Atanh => real!(|a| a.atanh(), unless a.abs() > 1.0),
        Std::Pow => real!(|a, b| a.powf(b), unless a < 0.0 || (a == 0.0 && b <= 0.0)),
        Std::Exp => real!(|a| a.exp()),
        Std::Exp2 => real!(|a| a.exp2()),
        Std::Log => real!(|a| a.ln(), unless a < 0.0),
        Std::Log2 => real!(|a| a.log2(), unless a < 0.0),
        Std::Sqrt => ROOT,
        Std::InverseSqrt => real!(|a| a.sqrt().recip(), unless a < 0.0),
        Std::FMin | Std::NMin => real!(|a, b| a.min(b)),
        Std::FMax | Std::NMax => real!(|a, b| a.max(b)),
        Std::FClamp | Std::NClamp => real!(|a, low, high| a.max(low).min(high)),
        Std::UMin => bits!(|_, a, b| a.min(b)),
        Std::UMax => bits!(|_, a, b| a.max(b)),
        Std::UClamp => bits!(|_, a, low, high| a.max(low).min(high)),
        Std::SMin => bits!(|n, a, b| n.signed(a).min(n.signed(b)) as u64),
        Std::SMax => bits!(|n, a, b| n.signed(a).max(n.signed(b)) as u64),
        Std::SClamp => bits!(|n, a, low, high| n.signed(a).max(n.signed(low)).min(n.signed(high)) as u64),
        Std::FMix => real!(|a, b, share| a * (1.0 - share) + b * share),
        Std::Step => real!(|edge, a| if a < edge { 0.0 } else { 1.0 }),
        Std::SmoothStep => real!(|low, high, a| {
            let share = ((a - low) / (high - low)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        }),
        Std::Fma => real!(|a, b, c| a.mul_add(b, c)),
        Std::FindILsb => bits!(|_, a| highest_bit(a & a.wrapping_neg())),
        Std::FindUMsb => bits!(|_, a| highest_bit(a)),
        Std::FindSMsb => bits!(|n, a| highest_bit(n.signed(a).max(!n.signed(a)) as u64)),
        _ => return None,
    })
}

/// For a function that chooses, the operand that it compares with the others, or else with zero, and as what.
fn chooser(function: Std) -> Option<(usize, Class)> {
    use Std::*;
    Some(match function {
        FMin | FMax | NMin | NMax | FClamp | NClamp | FAbs | FSign | Step => (0, Class::Float),
        SmoothStep => (2, Class::Float),
        UMin | UMax | UClamp => (0, Class::Uint),
        SMin | SMax | SClamp | SAbs | SSign => (0, Class::Sint),
        _ => return None,
    })
}

/// The bits of each part of a packed word, how a float becomes one, and how one becomes a float.
fn packing(function: Std) -> Option<(u8, [Kernel; 2])> {
    const UNORM: [Kernel; 2] = [
        |registers, lanes, s| {
            let most = s.out.wrap(u64::MAX) as f32;
            registers
                .map(lanes, s, |[a]| (((s.num.real(a) as f32).clamp(0.0, 1.0) * most).round_ties_even() as u64, true))
        },
        |registers, lanes, s| registers.map(lanes, s, |[a]| (s.out.raw(a as f64 / s.num.wrap(u64::MAX) as f64), true)),
    ];
    const SNORM: [Kernel; 2] = [
        |registers, lanes, s| {
            let scaled = |a: f64| (a as f32).clamp(-1.0, 1.0) * (s.out.wrap(u64::MAX) / 2) as f32;
            registers.map(lanes, s, |[a]| (s.out.wrap(scaled(s.num.real(a)).round_ties_even() as i64 as u64), true))
        },
        |registers, lanes, s| {
            let most = (s.num.wrap(u64::MAX) / 2) as f64;
            registers.map(lanes, s, |[a]| (s.out.raw((s.num.signed(a) as f64 / most).max(-1.0)), true))
        },
    ];
    Some(match function {
        Std::PackUnorm4x8 | Std::UnpackUnorm4x8 => (8, UNORM),
        Std::PackUnorm2x16 | Std::UnpackUnorm2x16 => (16, UNORM),
        Std::PackSnorm4x8 | Std::UnpackSnorm4x8 => (8, SNORM),
        Std::PackSnorm2x16 | Std::UnpackSnorm2x16 => (16, SNORM),
        Std::PackHalf2x16 | Std::UnpackHalf2x16 => (16, [RESIZE_FLOAT; 2]),
        _ => return None,
    })
}

impl Lower<'_> {
    pub(super) fn extended(&mut self, instruction: &Instruction) -> Lowered<Option<Value>> {
        let (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[set, number, ref args @ ..]) =
            (instruction.op, &instruction.args[..])
        else {
            return Ok(None);
        };
        let set = self.module.text(set);
        match Std::from_u32(number).filter(|_| set == "GLSL.std.450") {
            Some(function) => self.standard(function, instruction.ty, args).map(|slots| Some(slots.into())),
            None if set.starts_with("NonSemantic.") => Ok(Some(Vec::new().into())),
            None => Err(format!("the instructions of {set}")),
        }
    }

    fn standard(&mut self, function: Std, ty: u32, args: &[u32]) -> Lowered<Vec<Slot>> {
        use Std::*;
        let (num, out) = (self.num_of(args[0]), self.program.types[ty].num);
        if let Some(kernel) = plain(function) {
            return self.each(args, |lower, slots| {
                if let Some((own, class)) = chooser(function) {
                    let others = if slots.len() == 1 { vec![lower.constant(0)] } else { slots.to_vec() };
                    let others = others.into_iter().filter(|&other| other != slots[own]);
                    others.for_each(|other| lower.watch(Num { class, ..num }, [slots[own], other]));
                }
                lower.convert(kernel, [num, out], slots)
            });
        }
        if let Some((bits, [pack, unpack])) = packing(function) {
            let part = Num::new(Class::Float, bits);
            if num.is_float() {
                let parts = self.each(args, |lower, slots| lower.convert(pack, [num, part], slots))?;
                return Ok(self.recut(&parts, bits, 32));
            }
            let word = self.slots(args[0])?;
            return Ok(self
                .recut(&word, 32, bits)
                .iter()
                .map(|&slot| self.convert(unpack, [part, out], &[slot]))
                .collect());
        }
        let [first, second]: [Kernel; 2] = match function {
            Modf | ModfStruct => {
                [real!(|a| if a.is_infinite() { 0.0 } else { a.fract() }.copysign(a)), real!(|a| a.trunc())]
            }
            Frexp | FrexpStruct => [real!(|a| scale(a, (-exponent(a)).into())), |registers, lanes, s| {
                registers.map(lanes, s, |[a]| ((exponent(s.num.real(a)) as u32).into(), true))
            }],
            Ldexp => {
                let power = self.num_of(args[1]);
                return self.each(args, |lower, slots| {
                    let power = lower.convert(bits!(|n, a| n.signed(a) as u64), [power, Num::U64], &slots[1..]);
                    lower.apply(bits!(|n, a, power| n.raw(scale(n.real(a), power as i64))), num, &[slots[0], power])
                });
            }
            PackDouble2x32 | UnpackDouble2x32 => {
                let slots = self.slots(args[0])?;
                return Ok(self.recut(&slots, num.bits, out.bits));
            }
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                return self.interpolate(function, out, args);
            }
            _ => {
                return self
                    .geometric_function(function, num, args)?
                    .ok_or_else(|| format!("{function:?} of GLSL.std.450"));
            }
        };
        let [first, second] =
            [first, second].map(|kernel| self.each(&args[..1], |lower, slots| lower.apply(kernel, num, slots)));
        match args.get(1) {
            Some(&pointer) => self.store(pointer, &second?, None).and(first),
            None => Ok([first?, second?].concat()),
        }
    }
}
