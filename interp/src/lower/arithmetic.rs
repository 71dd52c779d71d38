//! The core instructions that work on each component by itself.

use spirv::{Decoration, FPRoundingMode, Op};

use super::kernel::*;
use super::{Lower, Lowered, Value};
use crate::module::Instruction;
use crate::number::{Class, Num};
use crate::registers::{Kernel, Slot};

fn divides(num: Num, a: u64, b: u64) -> bool {
    b != 0 && (num.signed(b) != -1 || a != 1 << (num.bits - 1))
}

fn remainder(num: Num, a: u64, b: u64) -> i64 {
    num.signed(a).checked_rem(num.signed(b)).unwrap_or(0)
}

/// With the sign of the divisor.
fn modulo(num: Num, a: u64, b: u64) -> u64 {
    let (rest, b) = (remainder(num, a, b), num.signed(b));
    (if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest }) as u64
}

fn field(count: u64) -> u64 {
    u64::MAX.checked_shr(64 - count.min(64) as u32).unwrap_or(0)
}

fn fits(num: Num, offset: u64, count: u64) -> bool {
    offset.saturating_add(count) <= num.bits.into()
}

/// `is_total` if remainders of negative numbers are defined.
fn integer(op: Op, is_total: bool) -> Option<Kernel> {
    Some(match op {
        Op::SNegate => bits!(|_, a| a.wrapping_neg()),
        Op::IAdd => SUM,
        Op::ISub => bits!(|_, a, b| a.wrapping_sub(b)),
        Op::IMul => absorbing!(0, |a, b| a.wrapping_mul(b)),
        Op::UDiv => bits!(|_, a, b| a.checked_div(b).unwrap_or(u64::MAX), if b != 0),
        Op::UMod => bits!(|_, a, b| a.checked_rem(b).unwrap_or(u64::MAX), if b != 0),
        Op::SDiv => bits!(|n, a, b| n.signed(a).checked_div(n.signed(b)).unwrap_or(0) as u64, if divides(n, a, b)),
        Op::SRem if is_total => bits!(|n, a, b| remainder(n, a, b) as u64, if divides(n, a, b)),
        Op::SMod if is_total => bits!(|n, a, b| modulo(n, a, b), if divides(n, a, b)),
        Op::SRem => bits!(|n, a, b| remainder(n, a, b) as u64, if n.signed(a) >= 0 && n.signed(b) > 0),
        Op::SMod => bits!(|n, a, b| modulo(n, a, b), if n.signed(a) >= 0 && n.signed(b) > 0),
        Op::ShiftLeftLogical => bits!(|n, a, b| a << (b & u64::from(n.bits - 1)), if b < n.bits.into()),
        Op::ShiftRightLogical => bits!(|n, a, b| a >> (b & u64::from(n.bits - 1)), if b < n.bits.into()),
        Op::ShiftRightArithmetic => {
            bits!(|n, a, b| (n.signed(a) >> (b & u64::from(n.bits - 1))) as u64, if b < n.bits.into())
        }
        Op::BitwiseAnd | Op::LogicalAnd => AND,
        Op::BitwiseOr | Op::LogicalOr => OR,
        Op::BitwiseXor | Op::LogicalNotEqual => XOR,
        Op::LogicalEqual | Op::PtrEqual => EQUAL,
        Op::PtrNotEqual => bits!(|_, a, b| u64::from(a != b)),
        Op::Not | Op::LogicalNot => bits!(|_, a| !a),
        Op::BitCount => bits!(|_, a| a.count_ones().into()),
        Op::BitReverse => bits!(|n, a| a.reverse_bits() >> (64 - n.bits)),
        Op::BitFieldUExtract => bits!(|n, a, at, count| a >> (at & 63) & field(count), if fits(n, at, count)),
        Op::BitFieldSExtract => bits!(
            |n, a, at, count| if count == 0 { 0 } else { Num::new(Class::Sint, count.min(64) as u8).signed(a >> (at & 63)) as u64 },
            if fits(n, at, count)
        ),
        Op::BitFieldInsert => bits!(
            |n, a, new, at, count| a & !(field(count) << (at & 63)) | (new & field(count)) << (at & 63),
            if fits(n, at, count)
        ),
        Op::UConvert | Op::ConvertPtrToU | Op::ConvertUToPtr => bits!(|_, a| a),
        Op::SConvert => bits!(|n, a| n.signed(a) as u64),
        Op::Select => SELECT,
        _ => return None,
    })
}

fn comparison(op: Op) -> Option<(Kernel, Option<Class>)> {
    let (unsigned, signed) = (Some(Class::Uint), Some(Class::Sint));
    Some(match op {
        Op::IEqual => (EQUAL, None),
        Op::INotEqual => (bits!(|_, a, b| u64::from(a != b)), None),
        Op::ULessThan => (bits!(|_, a, b| u64::from(a < b)), unsigned),
        Op::ULessThanEqual => (bits!(|_, a, b| u64::from(a <= b)), unsigned),
        Op::UGreaterThan => (bits!(|_, a, b| u64::from(a > b)), unsigned),
        Op::UGreaterThanEqual => (bits!(|_, a, b| u64::from(a >= b)), unsigned),
        Op::SLessThan => (bits!(|n, a, b| u64::from(n.signed(a) < n.signed(b))), signed),
        Op::SLessThanEqual => (bits!(|n, a, b| u64::from(n.signed(a) <= n.signed(b))), signed),
        Op::SGreaterThan => (bits!(|n, a, b| u64::from(n.signed(a) > n.signed(b))), signed),
        Op::SGreaterThanEqual => (bits!(|n, a, b| u64::from(n.signed(a) >= n.signed(b))), signed),
        Op::FOrdEqual => (holds!(|a, b| a == b), None),
        Op::FOrdNotEqual => (holds!(|a, b| a.partial_cmp(&b).is_some_and(|order| order.is_ne())), None),
        Op::FOrdLessThan => (LESS, None),
        Op::FOrdLessThanEqual => (holds!(|a, b| a <= b), None),
        Op::FOrdGreaterThan => (holds!(|a, b| a > b), None),
        Op::FOrdGreaterThanEqual => (holds!(|a, b| a >= b), None),
        Op::FUnordEqual => (holds!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_eq())), None),
        Op::FUnordNotEqual => (holds!(|a, b| a != b), None),
        Op::FUnordLessThan => (holds!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_lt())), None),
        Op::FUnordLessThanEqual => (holds!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_le())), None),
        Op::FUnordGreaterThan => (holds!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_gt())), None),
        Op::FUnordGreaterThanEqual => (holds!(|a, b| a.partial_cmp(&b).is_none_or(|order| order.is_ge())), None),
        _ => return None,
    })
}

/// A double that rounds to narrower floats as the integer does.
fn widen(magnitude: u64, out: Num) -> f64 {
    let is_long = magnitude >> 53 > 0 && out.bits < 64;
    (if is_long { magnitude & !0x7ff | u64::from(magnitude & 0x7ff != 0) << 11 } else { magnitude }) as f64
}

fn float(op: Op) -> Option<Kernel> {
    Some(match op {
        Op::FNegate => NEGATE,
        Op::FAdd => ADD,
        Op::FSub => SUBTRACT,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => MULTIPLY,
        Op::FDiv => DIVIDE,
        Op::FRem => real!(|a, b| a % b, unless b == 0.0),
        Op::FMod => {
            real!(|a, b| if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { a % b }, unless b == 0.0)
        }
        Op::FmaKHR => real!(|a, b, c| a.mul_add(b, c)),
        Op::FConvert => RESIZE_FLOAT,
        Op::QuantizeToF16 => real!(|a| Num { flushes: true, ..Num::F16 }.real(Num::F16.raw(a))),
        Op::IsNan => holds!(|a| a.is_nan()),
        Op::IsInf => holds!(|a| a.is_infinite()),
        Op::ConvertUToF => |registers, lanes, s| registers.map(lanes, s, |[a]| (s.out.raw(widen(a, s.out)), true)),
        Op::ConvertSToF => |registers, lanes, s| {
            let real = |a: i64| widen(a.unsigned_abs(), s.out).copysign(a as f64);
            registers.map(lanes, s, |[a]| (s.out.raw(real(s.num.signed(a))), true))
        },
        Op::ConvertFToU => |registers, lanes, s| {
            let end = 2f64.powi(s.out.bits.into());
            let convert = |a: f64| ((a as u64).min(s.out.wrap(u64::MAX)), a > -1.0 && a < end);
            registers.map(lanes, s, |[a]| convert(s.num.real(a)))
        },
        Op::ConvertFToS => |registers, lanes, s| {
            let (end, most) = (2f64.powi(i32::from(s.out.bits) - 1), i64::MAX >> (64 - s.out.bits));
            let convert =
                |a: f64| (s.out.wrap((a as i64).clamp(!most, most) as u64), a < end && (a >= -end || a > -end - 1.0));
            registers.map(lanes, s, |[a]| convert(s.num.real(a)))
        },
        _ => return None,
    })
}

/// The second member of a result that has two.
fn high_half(op: Op) -> Option<(Op, Kernel)> {
    Some(match op {
        Op::IAddCarry => (Op::IAdd, bits!(|n, a, b| u64::from(n.wrap(a.wrapping_add(b)) < a))),
        Op::ISubBorrow => (Op::ISub, bits!(|_, a, b| u64::from(a < b))),
        Op::UMulExtended => (Op::IMul, bits!(|n, a, b| ((u128::from(a) * u128::from(b)) >> n.bits) as u64)),
        Op::SMulExtended => {
            (Op::IMul, bits!(|n, a, b| ((i128::from(n.signed(a)) * i128::from(n.signed(b))) >> n.bits) as u64))
        }
        _ => return None,
    })
}

impl Lower<'_> {
    pub(super) fn arithmetic(
        &mut self,
        &Instruction { op, ty, id, ref args, .. }: &Instruction,
    ) -> Lowered<Option<Value>> {
        let Some(&first) = args.first() else { return Ok(None) };
        let (num, mut out) = (self.num_of(first), self.program.types[ty].num);
        if let Some(mode) = self.module.decoration(id, None, Decoration::FPRoundingMode) {
            out.rounds_to_zero = mode == FPRoundingMode::RTZ as u32;
        }
        let slots = if let Some(kernel) = integer(op, self.settings.has_maintenance8).or_else(|| float(op)) {
            self.each(args, |lower, slots| {
                let result = lower.convert(kernel, [num, out], slots);
                if matches!(op, Op::IsNan | Op::IsInf) {
                    let yes = lower.constant(1);
                    lower.watch(out, [result, yes]);
                }
                result
            })?
        } else if let Some((kernel, class)) = comparison(op) {
            self.each(args, |lower, slots| {
                lower.watch(Num { class: class.unwrap_or(num.class), ..num }, [slots[0], slots[1]]);
                lower.convert(kernel, [num, out], slots)
            })?
        } else if let Some((low, high)) = high_half(op) {
            let halves = integer(low, true).into_iter().chain([high]);
            halves
                .map(|kernel| self.each(args, |lower, slots| lower.apply(kernel, num, slots)))
                .collect::<Lowered<Vec<_>>>()?
                .concat()
        } else {
            match op {
                Op::Bitcast => {
                    let slots = self.slots(first)?;
                    self.recut(&slots, num.bits, out.bits)
                }
                Op::Any | Op::All => {
                    let slots = self.slots(first)?;
                    vec![self.reduce(if op == Op::Any { OR } else { AND }, num, &slots)]
                }
                Op::SDot | Op::SDotAccSat => vec![self.integer_dot([true; 2], op == Op::SDotAccSat, out, args)?],
                Op::UDot | Op::UDotAccSat => vec![self.integer_dot([false; 2], op == Op::UDotAccSat, out, args)?],
                Op::SUDot | Op::SUDotAccSat => {
                    vec![self.integer_dot([true, false], op == Op::SUDotAccSat, out, args)?]
                }
                _ => return Ok(None),
            }
        };
        Ok(Some(slots.into()))
    }

    pub(super) fn reduce(&mut self, kernel: Kernel, num: Num, slots: &[Slot]) -> Slot {
        let all = slots.iter().copied().reduce(|a, b| self.apply(kernel, num, &[a, b]));
        all.unwrap_or_else(|| self.undefined())
    }

    /// The same bits in scalars of another width, the lowest first.
    pub(super) fn recut(&mut self, slots: &[Slot], from: u8, to: u8) -> Vec<Slot> {
        if from == to {
            return slots.to_vec();
        }
        let num = Num::new(Class::Uint, to);
        let places: Vec<_> =
            (0..from.max(to)).step_by(from.min(to).into()).map(|at| self.constant(at.into())).collect();
        if from > to {
            let all = slots.iter().flat_map(|&slot| places.iter().map(move |&at| [slot, at]));
            return all.map(|args| self.apply(TAKE, num, &args)).collect();
        }
        let join = |parts: &[Slot]| {
            parts
                .iter()
                .zip(&places)
                .skip(1)
                .fold(parts[0], |low, (&high, &at)| self.apply(JOIN, num, &[low, high, at]))
        };
        slots.chunks(places.len()).map(join).collect()
    }

    fn integer_dot(&mut self, signs: [bool; 2], saturates: bool, out: Num, args: &[u32]) -> Lowered<Slot> {
        let mut sides = Vec::new();
        for (&id, is_signed) in args.iter().zip(signs) {
            let (mut slots, mut num) = (self.slots(id)?.to_vec(), self.num_of(id));
            if slots.len() == 1 {
                (slots, num) = (self.recut(&slots, num.bits, 8), Num::new(Class::Uint, 8));
            }
            let widen = integer(if is_signed { Op::SConvert } else { Op::UConvert }, true).expect("it is listed");
            sides.push(Vec::from_iter(slots.iter().map(|&slot| self.convert(widen, [num, out], &[slot]))));
        }
        let multiply = integer(Op::IMul, true).expect("it is listed");
        let products: Vec<_> =
            sides[0].iter().zip(&sides[1]).map(|(&a, &b)| self.apply(multiply, out, &[a, b])).collect();
        let sum = self.reduce(SUM, out, &products);
        let add: Kernel = match signs[0] {
            _ if !saturates => return Ok(sum),
            true => bits!(|n, a, b| {
                let most = i64::MAX >> (64 - n.bits);
                n.signed(a).saturating_add(n.signed(b)).clamp(!most, most) as u64
            }),
            false => bits!(|n, a, b| a.saturating_add(b).min(n.wrap(u64::MAX))),
        };
        let start = self.scalar(args[2])?;
        Ok(self.apply(add, out, &[sum, start]))
    }
}
