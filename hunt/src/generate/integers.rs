//! Integer expressions of 32 bits, and indices that are known to be in bounds.

use spirv::{GlslStd450Op as Glsl, Op};

use super::builder::Ty;
use super::conditions::COMPARISONS;
use super::interface::{GROUPS, INVOCATIONS, UVEC3, UVEC4};
use super::{Generator, Value};

pub const WRAPPING: [Op; 8] =
    [Op::IAdd, Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseXor];
pub const SHIFTS: [Op; 3] = [Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic];

impl Generator {
    pub(super) fn unsigned(&mut self, depth: u32) -> Value {
        let value = self.integer(depth);
        self.cast(value, Ty::Uint)
    }

    /// An integer below `end`: a loop's counter where one fits.
    pub(super) fn index(&mut self, end: u32) -> Value {
        if let Some(slot) = self.slot(|slot| slot.ty.is_integer() && slot.max < end).filter(|_| self.dice.chance(65)) {
            let counter = self.read(slot);
            let offset = self.dice.below((end - counter.max).min(4));
            return match self.dice.below(6) {
                0 | 1 if offset > 0 => {
                    let sum = self.with(Op::IAdd, counter, offset);
                    self.asserted(sum.at_most(counter.max + offset))
                }
                2 => {
                    let last = self.constant(counter.ty, end - 1);
                    self.pure(Op::ISub, counter.ty, &[last, counter]).at_most(end - 1)
                }
                _ => counter,
            };
        }
        if end == 1 || self.dice.chance(45) {
            let (ty, bits) = (self.dice.pick(&[Ty::Uint, Ty::Int]), self.dice.below(end));
            return self.constant(ty, bits);
        }
        let value = self.plain_leaf();
        self.below(value, end)
    }

    fn below(&mut self, value: Value, end: u32) -> Value {
        if value.max < end {
            return value;
        }
        let bounded = match self.dice.below(6) {
            0 => {
                let last = self.constant(value.ty, end - 1);
                self.glsl(Glsl::UMin, value.ty, &[value, last])
            }
            1 => {
                let (zero, last) = (self.constant(value.ty, 0), self.constant(value.ty, end - 1));
                self.glsl(Glsl::SClamp, value.ty, &[value, zero, last])
            }
            _ if end.is_power_of_two() => self.with(Op::BitwiseAnd, value, end - 1),
            _ => {
                let value = self.cast(value, Ty::Uint);
                self.with(Op::UMod, value, end)
            }
        };
        self.remember(bounded.at_most(end - 1))
    }

    /// An integer that needs no index.
    pub(super) fn plain_leaf(&mut self) -> Value {
        let found = match self.dice.below(10) {
            0..=4 => self.slot(|slot| slot.ty.is_integer()).map(|slot| self.read(slot)),
            5..=7 => self.earlier(|value| value.ty.is_integer()),
            _ => None,
        };
        found.unwrap_or_else(|| match self.dice.below(8) {
            0 if !self.function.uniform_only => self.local_index(),
            1 | 2 if !self.function.uniform_only => {
                Value::any(self.function.invocation, Ty::Uint).at_most(GROUPS * INVOCATIONS - 1)
            }
            3 => self.dice.pick(&self.interface.specs).0,
            4 => {
                let group = self.emit(Op::Load, Ty::Vector(&Ty::Uint, 3), &[self.interface.group_id]);
                Value { uniform: true, max: GROUPS - 1, ..self.emit(Op::CompositeExtract, Ty::Uint, &[group.id, 0]) }
            }
            _ => {
                let member = self.dice.below(6);
                self.push_constant(member)
            }
        })
    }

    fn leaf(&mut self) -> Value {
        let varying = !self.function.uniform_only;
        match self.dice.below(24) {
            0..=3 => {
                let ty = self.dice.pick(&[Ty::Uint, Ty::Int]);
                self.constant_of(ty)
            }
            4 | 5 => self.input(),
            6 if self.dice.chance(20) => self.copied_uniforms(),
            6 => self.uniform_load(),
            7 => self.table(),
            8..=10 if varying => {
                let place = self.own_memory(true);
                let value = self.load(place);
                self.remember(value);
                self.some_integer(value)
            }
            11..=13 if let Some(place) = self.variable_part(false, 15) => {
                let value = self.load(place);
                self.some_integer(value)
            }
            14 if let Some(slot) = self.slot(|slot| !slot.ty.is_integer()) => {
                let value = self.read(slot);
                self.some_integer(value)
            }
            _ => self.plain_leaf(),
        }
    }

    /// A scalar as an integer, or that of one part of a composite.
    pub(super) fn some_integer(&mut self, value: Value) -> Value {
        let part = match value.ty {
            Ty::Uint | Ty::Int => return value,
            Ty::Sized { .. } => return self.sized_as_integer(value),
            Ty::Float => return self.pure(Op::ConvertFToS, Ty::Int, &[value]),
            Ty::Bool => {
                let (one, zero) = (self.uint(1), self.uint(0));
                return self.pure(Op::Select, Ty::Uint, &[value, one, zero]).at_most(1);
            }
            Ty::Vector(&part, count) if self.dice.chance(25) => {
                let index = self.index(count);
                self.pure(Op::VectorExtractDynamic, part, &[value, index])
            }
            ty => {
                let part = self.dice.below(ty.parts().len() as u32);
                self.extract(value, part)
            }
        };
        self.some_integer(part)
    }

    pub(super) fn integer(&mut self, depth: u32) -> Value {
        if depth == 0 || self.dice.chance(15) {
            return self.leaf();
        }
        let depth = depth - 1;
        let value = match self.dice.below(40) {
            0..=3 => self.division(depth),
            4..=7 if self.style.floats => {
                let float = self.float(depth + 1);
                self.some_integer(float)
            }
            8 | 9 => {
                let ty = self.dice.pick(&[UVEC4, UVEC3, Ty::Vector(&Ty::Int, 2)]);
                let vector = self.value(ty, depth + 1);
                self.some_integer(vector)
            }
            // All operands constant: work for the folder.
            10..=12 => self.operation(|this| this.constant_of(Ty::Int)),
            13..=15 => {
                let (condition, yes) = (self.condition(depth), self.integer(depth));
                let no = self.value(yes.ty, depth);
                self.pure(Op::Select, yes.ty, &[condition, yes, no]).at_most(yes.max.max(no.max))
            }
            16 => {
                let dividend = self.integer(depth);
                self.guarded_division(dividend)
            }
            17..=24 if self.style.widths => {
                let ty = self.sized_type();
                let value = self.sized(ty, depth + 1);
                self.some_integer(value)
            }
            _ => self.operation(|this| this.integer(depth)),
        };
        self.remember(value)
    }

    pub(super) fn operation(&mut self, mut operand: impl FnMut(&mut Self) -> Value) -> Value {
        let a = operand(self);
        let ty = a.ty;
        let mut second = |this: &mut Self| {
            let b = if this.dice.chance(8) { a } else { operand(this) };
            this.cast(b, ty)
        };
        match self.dice.below(20) {
            0..=6 => {
                let (op, b) = (self.dice.pick(&WRAPPING), second(self));
                self.pure(op, ty, &[a, b])
            }
            // Two steps with constants, which may cancel or combine.
            7..=10 => (0..1 + self.dice.below(2)).fold(a, |value, _| {
                let (op, bits) = match self.dice.below(3) {
                    0 => (self.dice.pick(&SHIFTS), self.dice.pick(&[0, 1, 2, 4, 8, 16, 24, 31])),
                    _ => (self.dice.pick(&WRAPPING), self.dice.integer()),
                };
                self.with(op, value, bits)
            }),
            11 | 12 => {
                let (op, b) = (self.dice.pick(&SHIFTS), second(self));
                let amount = self.below(b, 32);
                self.pure(op, ty, &[a, amount])
            }
            13 => {
                let op = self.dice.pick(&[Op::Not, Op::SNegate, Op::BitCount, Op::BitReverse, Op::CopyObject]);
                self.pure(op, ty, &[a])
            }
            14 => {
                let op = self.dice.pick(&[Glsl::SAbs, Glsl::SSign, Glsl::FindILsb, Glsl::FindSMsb, Glsl::FindUMsb]);
                self.glsl(op, ty, &[a])
            }
            15 | 16 => {
                let (op, b) = (self.dice.pick(&[Glsl::UMin, Glsl::UMax, Glsl::SMin, Glsl::SMax]), second(self));
                self.glsl(op, ty, &[a, b])
            }
            17 => {
                let (offset, count) = (self.index(16), self.index(16));
                match self.dice.pick(&[Op::BitFieldUExtract, Op::BitFieldSExtract, Op::BitFieldInsert]) {
                    Op::BitFieldInsert => {
                        let b = second(self);
                        self.pure(Op::BitFieldInsert, ty, &[a, b, offset, count])
                    }
                    op => self.pure(op, ty, &[a, offset, count]),
                }
            }
            18 => {
                let op = self.dice.pick(&[Op::IAddCarry, Op::ISubBorrow, Op::UMulExtended, Op::SMulExtended]);
                let operands = [a, second(self)].map(|value| self.cast(value, Ty::Uint));
                let pair = self.pure(op, Ty::Struct(&[Ty::Uint, Ty::Uint]), &operands);
                self.some_integer(pair)
            }
            _ => {
                let (op, b) = (self.dice.pick(&COMPARISONS)[0], second(self));
                let holds = self.pure(op, Ty::Bool, &[a, b]);
                self.some_integer(holds)
            }
        }
    }

    /// The divisor is never 0 or -1, and a signed remainder has no negative operand.
    fn division(&mut self, depth: u32) -> Value {
        let op = self.dice.pick(&[Op::UDiv, Op::UDiv, Op::UMod, Op::UMod, Op::SDiv, Op::SDiv, Op::SRem, Op::SMod]);
        let ty = if matches!(op, Op::UDiv | Op::UMod) { Ty::Uint } else { Ty::Int };
        let mut dividend = if self.dice.chance(20) { self.constant_of(ty) } else { self.value(ty, depth) };
        let divisor = match self.dice.below(3) {
            0 => {
                let bits = self.dice.integer().clamp(1, u32::MAX - 1);
                self.constant(ty, bits)
            }
            1 => {
                let member = 3 + self.dice.below(2);
                self.push_constant(member)
            }
            _ => {
                let any = self.sometimes_uniform(|this| this.integer(0));
                let mask = self.dice.pick(&[0xd, 0xfd, 0xffff_fffd]);
                let masked = self.with(Op::BitwiseAnd, any, mask);
                self.with(Op::BitwiseOr, masked, 1).at_most(mask)
            }
        };
        let mut divisor = self.cast(divisor, ty);
        if matches!(op, Op::SRem | Op::SMod) {
            dividend = self.with(Op::BitwiseAnd, dividend, i32::MAX as u32);
            if divisor.max > i32::MAX as u32 {
                divisor = self.constant(ty, 7);
            }
        }
        if ty == Ty::Uint && self.dice.chance(25) {
            let twin = self.pure(if op == Op::UDiv { Op::UMod } else { Op::UDiv }, ty, &[dividend, divisor]);
            self.remember(twin);
        }
        self.pure(op, ty, &[dividend, divisor])
    }
}
