//! Expressions. None of them branches.

use spirv::{GlslStd450Op as Glsl, Op};

use super::builder::Ty;
use super::counting::COMPARISONS;
use super::floats::STORED_FLOAT;
use super::interface::{GROUPS, INVOCATIONS};
use super::{Generator, Value};

pub const WRAPPING: [Op; 8] =
    [Op::IAdd, Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseXor];
pub const SHIFTS: [Op; 3] = [Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic];

impl Generator {
    /// Builds from uniform values alone some of the time, and more often where that keeps the workgroup together.
    pub(super) fn sometimes_uniform<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.function.uniform_only;
        self.function.uniform_only |= self.dice.chance(if self.function.lockstep { 50 } else { 15 });
        let built = build(self);
        self.function.uniform_only = before;
        built
    }

    /// An earlier value that suits, or its instruction once more.
    pub(super) fn earlier(&mut self, suits: impl Fn(&Value) -> bool) -> Option<Value> {
        let (values, uniform_only) = (self.function.state.values.iter(), self.function.uniform_only);
        let (value, recipe) =
            *self.dice.recent(values.filter(|(value, _)| suits(value) && (value.uniform || !uniform_only)))?;
        let Some(recipe) = recipe.filter(|_| self.dice.chance(50)) else { return Some(value) };
        let mut again = self.function.code[recipe].clone();
        again[2] = self.module.id();
        let id = again[2];
        self.function.code.push(again);
        Some(Value { id, ..value })
    }

    /// The same integer in the other signedness, if need be, or a small one in another width.
    pub(super) fn cast(&mut self, value: Value, ty: Ty) -> Value {
        let op = if value.ty.bits() == ty.bits() { Op::Bitcast } else { Op::SConvert };
        if value.ty == ty { value } else { self.pure(op, ty, &[value]).at_most(value.max) }
    }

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
                0 | 1 if offset > 0 => self.with(Op::IAdd, counter, offset).at_most(counter.max + offset),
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

    pub(super) fn extract(&mut self, value: Value, part: u32) -> Value {
        let ty = value.ty.parts()[part as usize];
        Value { uniform: value.uniform, ..self.emit(Op::CompositeExtract, ty, &[value.id, part]) }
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
                let ty = self.dice.pick(&[Ty::Vector(&Ty::Uint, 4), Ty::Vector(&Ty::Uint, 3), Ty::Vector(&Ty::Int, 2)]);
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

    pub(super) fn branch_condition(&mut self) -> Value {
        if self.dice.chance(12) { self.short_circuit() } else { self.sometimes_uniform(|this| this.condition(1)) }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Value {
        let comparison = self.dice.pick(&COMPARISONS)[0];
        let value = match self.dice.below(24) {
            0 => return self.constant_of(Ty::Bool),
            1 => return self.interface.spec_flag,
            2 | 3 if let Some(value) = self.earlier(|value| value.ty == Ty::Bool) => return value,
            4 | 5 if let Some(slot) = self.slot(|slot| slot.ty == Ty::Bool) => return self.read(slot),
            6..=8 if depth > 0 => {
                let op = self.dice.pick(&[Op::LogicalAnd, Op::LogicalOr, Op::LogicalEqual, Op::LogicalNotEqual]);
                let operands = [self.condition(depth - 1), self.condition(depth - 1)];
                self.pure(op, Ty::Bool, &operands)
            }
            9 if depth > 0 => {
                let operand = self.condition(depth - 1);
                self.pure(Op::LogicalNot, Ty::Bool, &[operand])
            }
            10 | 11 if self.style.floats => {
                let op = self.dice.pick(&[
                    Op::FOrdLessThan,
                    Op::FOrdGreaterThanEqual,
                    Op::FOrdEqual,
                    Op::FUnordLessThanEqual,
                    Op::FUnordGreaterThan,
                    Op::FUnordNotEqual,
                ]);
                let operands = [self.float(depth), self.float(0)];
                self.pure(op, Ty::Bool, &operands)
            }
            12 if depth > 0 => {
                let operands = [(); 2].map(|()| self.value(Ty::Vector(&Ty::Int, 2), 0));
                let lanes = self.pure(comparison, Ty::Vector(&Ty::Bool, 2), &operands);
                let op = self.dice.pick(&[Op::Any, Op::All]);
                self.pure(op, Ty::Bool, &[lanes])
            }
            13..=15 => {
                let operands = [self.integer(depth), self.integer(0)];
                self.pure(comparison, Ty::Bool, &operands)
            }
            // Small numbers, so that both outcomes are common.
            _ => {
                let (any, end) = (self.integer(0), self.dice.pick(&[2, 4, 8]));
                let small = if any.max < 40 { any } else { self.with(Op::BitwiseAnd, any, end - 1).at_most(end - 1) };
                let bits = self.dice.below(small.max + 1);
                let constant = self.constant(small.ty, bits);
                self.pure(comparison, Ty::Bool, &[small, constant])
            }
        };
        self.remember(value)
    }

    pub(super) fn constant_composite(&mut self, ty: Ty, parts: &[Value]) -> Value {
        let (type_id, ids): (_, Vec<_>) = (self.module.ty(ty), parts.iter().map(|part| part.id).collect());
        Value { uniform: true, ..Value::any(self.module.intern(Op::ConstantComposite, Some(type_id), &ids), ty) }
    }

    pub(super) fn constant_of(&mut self, ty: Ty) -> Value {
        if self.dice.chance(4) {
            let type_id = self.module.ty(ty);
            return Value { uniform: true, ..Value::any(self.module.intern(Op::ConstantNull, Some(type_id), &[]), ty) };
        }
        match ty {
            Ty::Bool | Ty::Uint | Ty::Int => {
                let bits = if ty == Ty::Bool { self.dice.below(2) } else { self.dice.integer() };
                self.constant(ty, bits)
            }
            Ty::Sized { .. } => self.sized_constant(ty),
            Ty::Float => {
                let number = self.dice.pick(&[0.0, -0.0, 1.0, 1.0, -1.0, 2.0, 3.0, -7.0, 100.0]);
                self.float_constant(number)
            }
            _ => {
                let parts: Vec<_> = ty.parts().into_iter().map(|part| self.constant_of(part)).collect();
                self.constant_composite(ty, &parts)
            }
        }
    }

    /// A value of any type, fit to be stored.
    pub(super) fn value(&mut self, ty: Ty, depth: u32) -> Value {
        match ty {
            Ty::Bool => self.condition(depth),
            Ty::Uint | Ty::Int => {
                let value = self.integer(depth);
                self.cast(value, ty)
            }
            Ty::Sized { .. } => self.sized(ty, depth),
            Ty::Float => {
                let value = self.float(depth);
                self.float_within(value, STORED_FLOAT)
            }
            _ => {
                let value = self.composite(ty, depth);
                self.share(value)
            }
        }
    }

    fn composite(&mut self, ty: Ty, depth: u32) -> Value {
        let parts = ty.parts();
        let count = parts.len() as u32;
        let is_vector = matches!(ty, Ty::Vector(..));
        match self.dice.below(if depth == 0 { 6 } else { 14 }) {
            0 | 1 if let Some(slot) = self.slot(|slot| slot.ty == ty) => self.read(slot),
            2 if let Some(value) = self.earlier(|value| value.ty == ty) => value,
            3 => self.constant_of(ty),
            6 | 7 => {
                let whole = self.value(ty, depth - 1);
                self.insert(whole)
            }
            8..=10 if is_vector && parts[0].is_integer() => {
                let (op, operands) = (self.dice.pick(&WRAPPING), [self.value(ty, depth - 1), self.value(ty, 0)]);
                self.pure(op, ty, &operands)
            }
            11 | 12 if is_vector => {
                let [a, b] = [self.value(ty, depth - 1), self.value(ty, 0)];
                let lanes = (0..count).map(|_| self.dice.below(2 * count));
                let operands: Vec<_> = [a.id, b.id].into_iter().chain(lanes).collect();
                Value { uniform: a.uniform && b.uniform, ..self.emit(Op::VectorShuffle, ty, &operands) }
            }
            13 if is_vector || self.module.version >= 4 => {
                let mut condition = self.condition(0);
                if self.module.version < 4 {
                    condition =
                        self.pure(Op::CompositeConstruct, Ty::Vector(&Ty::Bool, count), &vec![condition; parts.len()]);
                }
                let operands = [condition, self.value(ty, 0), self.value(ty, 0)];
                self.pure(Op::Select, ty, &operands)
            }
            _ => {
                let part = |ty| {
                    if self.dice.chance(if count > 3 { 60 } else { 30 }) {
                        self.constant_of(ty)
                    } else {
                        self.value(ty, 0)
                    }
                };
                let parts: Vec<_> = parts.into_iter().map(part).collect();
                self.pure(Op::CompositeConstruct, ty, &parts)
            }
        }
    }

    /// The composite with one part, at any depth, replaced.
    pub(super) fn insert(&mut self, whole: Value) -> Value {
        if let Ty::Vector(&part, count) = whole.ty
            && self.dice.chance(25)
        {
            let operands = [whole, self.value(part, 0), self.index(count)];
            return self.pure(Op::VectorInsertDynamic, whole.ty, &operands);
        }
        let (mut ty, mut path) = (whole.ty, Vec::new());
        while let parts @ [_, ..] = &ty.parts()[..]
            && (path.is_empty() || self.dice.chance(70))
        {
            let index = self.dice.below(parts.len() as u32);
            path.push(index);
            ty = parts[index as usize];
        }
        let part = self.value(ty, 0);
        let inserted = self.emit(Op::CompositeInsert, whole.ty, &[&[part.id, whole.id], &path[..]].concat());
        Value { uniform: part.uniform && whole.uniform, ..inserted }
    }
}
