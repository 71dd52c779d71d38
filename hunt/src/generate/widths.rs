//! Integers of 8, 16 and 64 bits.

use spirv::{GlslStd450Op as Glsl, Op};

use super::builder::Ty;
use super::conditions::COMPARISONS;
use super::integers::{SHIFTS, WRAPPING};
use super::{Generator, Value};

impl Generator {
    pub(super) fn sized_type(&mut self) -> Ty {
        Ty::Sized { bits: self.dice.pick(&[8, 16, 64, 64]), signed: self.dice.chance(50) }
    }

    /// Truncates or extends an integer to another width.
    pub(super) fn convert(&mut self, value: Value, ty: Ty) -> Value {
        let zero_extends = matches!(ty, Ty::Uint | Ty::Sized { signed: false, .. }) && self.dice.chance(70);
        self.pure(if zero_extends { Op::UConvert } else { Op::SConvert }, ty, &[value])
    }

    /// A 32-bit integer that depends on every bit of the value.
    pub(super) fn sized_as_integer(&mut self, value: Value) -> Value {
        let low = self.convert(value, Ty::Uint);
        if value.ty.bits() < 64 {
            return low;
        }
        let high = if self.dice.chance(50) {
            let halves = self.pure(Op::Bitcast, Ty::Vector(&Ty::Uint, 2), &[value]);
            self.extract(halves, 1)
        } else {
            let shifted = self.with(Op::ShiftRightLogical, value, 32);
            self.convert(shifted, Ty::Uint)
        };
        let scaled = self.with(Op::IMul, high, 3);
        self.pure(Op::IAdd, Ty::Uint, &[low, scaled])
    }

    pub(super) fn sized_constant(&mut self, ty: Ty) -> Value {
        let top = 1u64 << (ty.bits() - 1);
        let (high, low) = (u64::from(self.dice.integer()), self.dice.integer());
        let bits = self.dice.pick(&[top, top - 1, low as i32 as u64, low.into(), high << 32 | u64::from(low)]);
        Value { uniform: true, ..Value::any(self.module.wide_constant(ty, bits), ty) }
    }

    pub(super) fn sized(&mut self, ty: Ty, depth: u32) -> Value {
        if depth == 0 {
            return match self.dice.below(5) {
                0 | 1 if let Some(slot) = self.slot(|slot| slot.ty == ty) => self.read(slot),
                2 => self.sized_constant(ty),
                _ => {
                    let value = self.integer(0);
                    self.convert(value, ty)
                }
            };
        }
        let [a, b] = [self.sized(ty, depth - 1), self.sized(ty, 0)];
        match self.dice.below(10) {
            0 | 1 => {
                let (op, amount) = (self.dice.pick(&SHIFTS), self.index(ty.bits()));
                self.pure(op, ty, &[a, amount])
            }
            2 => {
                let op = self.dice.pick(&[Glsl::UMin, Glsl::UMax, Glsl::SMin, Glsl::SMax]);
                self.glsl(op, ty, &[a, b])
            }
            3 | 4 => {
                let even = self.with(Op::BitwiseAnd, b, !3);
                let (divisor, unsigned) = (self.with(Op::BitwiseOr, even, 1), self.dice.pick(&[Op::UDiv, Op::UMod]));
                self.pure(if ty.is_signed() { Op::SDiv } else { unsigned }, ty, &[a, divisor])
            }
            5 => {
                let op = self.dice.pick(&COMPARISONS)[0];
                let (holds, other) = (self.pure(op, Ty::Bool, &[a, b]), self.sized_constant(ty));
                self.pure(Op::Select, ty, &[holds, a, other])
            }
            _ => {
                let op = self.dice.pick(&WRAPPING);
                self.pure(op, ty, &[a, b])
            }
        }
    }
}
