//! Values of any type, constants and composites. No expression here branches.

use spirv::Op;

use super::builder::Ty;
use super::floats::STORED_FLOAT;
use super::integers::WRAPPING;
use super::{Generator, Value};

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

    pub(super) fn extract(&mut self, value: Value, part: u32) -> Value {
        let ty = value.ty.parts()[part as usize];
        Value { uniform: value.uniform, ..self.emit(Op::CompositeExtract, ty, &[value.id, part]) }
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
