//! Functions, their variables, calls and returns.

use spirv::{FunctionControl, Op, StorageClass};

use super::builder::{Id, Ty, instruction};
use super::flow::Construct;
use super::interface::{GROUPS, INVOCATIONS, SLICE, UVEC4};
use super::{Function, Generator, MAX_ITERATIONS, Slot, Value};

const INTEGER_TYPES: [(u32, Ty); 12] = [
    (10, Ty::Uint),
    (5, Ty::Int),
    (2, Ty::Bool),
    (2, UVEC4),
    (1, Ty::Vector(&Ty::Int, 2)),
    (3, Ty::Array(&Ty::Uint, 4)),
    (2, Ty::Array(&Ty::Uint, 3)),
    (1, Ty::Array(&Ty::Int, 5)),
    (1, Ty::Array(&Ty::Uint, 8)),
    (1, Ty::Array(&Ty::Array(&Ty::Uint, 3), 2)),
    (1, Ty::Struct(&[Ty::Uint, Ty::Array(&Ty::Uint, 3), Ty::Bool])),
    (1, Ty::Array(&Ty::Struct(&[Ty::Int, Ty::Vector(&Ty::Int, 2)]), 2)),
];

const FLOAT_TYPES: [(u32, Ty); 4] = [
    (4, Ty::Float),
    (1, Ty::Vector(&Ty::Float, 2)),
    (1, Ty::Array(&Ty::Float, 4)),
    (2, Ty::Matrix(&Ty::Vector(&Ty::Float, 2), 2)),
];

#[derive(Clone)]
pub struct Callee {
    id: Id,
    /// Each parameter's type, and whether it is a pointer.
    parameters: Vec<(Ty, bool)>,
    result: Ty,
    /// Whether the whole workgroup must call it together.
    lockstep: bool,
    uses_subgroups: bool,
    iterations: u32,
}

impl Generator {
    /// Writes the helpers, each of which may call the earlier ones, and then the entry point, whose id it returns.
    pub(super) fn all_functions(&mut self, size: u32) -> Id {
        for _ in 0..self.dice.weighted(&[(3, 0), (2, 1), (1, 2)]) {
            let ty = self.some_type();
            let (pointee, initial) = (self.module.ty(ty), self.constant_of(ty));
            let id = self.module.variable(StorageClass::Private, pointee, Some(initial.id));
            self.globals.push(Slot::new(ty, Some((id, StorageClass::Private))));
        }
        let helpers = self.dice.weighted(&[(4, 0), (3, 1), (2, 2), (1, 3)]).min(size / 4);
        let share = size / (helpers + 2);
        for _ in 0..helpers {
            let parameters = (0..self.dice.below(4)).map(|_| (self.some_type(), self.dice.chance(50))).collect();
            let result = self.dice.weighted(&[(5, Ty::Uint), (2, Ty::Void), (1, Ty::Struct(&[Ty::Uint, Ty::Uint]))]);
            let lockstep = self.style.shared && self.dice.chance(30);
            let callee = self.define(parameters, Some(result), lockstep, share);
            self.callees.push(callee);
        }
        self.define(Vec::new(), None, self.style.shared, size - helpers * share).id
    }

    fn some_type(&mut self) -> Ty {
        if self.style.floats && self.dice.chance(35) {
            self.dice.weighted(&FLOAT_TYPES)
        } else if self.style.widths && self.dice.chance(35) {
            self.sized_type()
        } else {
            self.dice.weighted(&INTEGER_TYPES)
        }
    }

    /// Writes a function; without a `result`, the entry point.
    fn define(&mut self, parameters: Vec<(Ty, bool)>, result: Option<Ty>, lockstep: bool, fuel: u32) -> Callee {
        let mut signature = vec![self.module.ty(result.unwrap_or(Ty::Void))];
        for &(ty, is_pointer) in &parameters {
            let ty = self.module.ty(ty);
            signature.push(if is_pointer { self.module.pointer(StorageClass::Function, ty) } else { ty });
        }
        let hints = [(8, FunctionControl::NONE), (1, FunctionControl::INLINE), (2, FunctionControl::DONT_INLINE)];
        let hint = if result.is_some() { self.dice.weighted(&hints) } else { FunctionControl::NONE };
        let (function_type, id, entry) =
            (self.module.intern(Op::TypeFunction, None, &signature), self.module.id(), self.module.id());
        let mut words = instruction(Op::Function, &[signature[0], id, hint.bits(), function_type]);
        let ids: Vec<_> = parameters.iter().map(|_| self.module.id()).collect();
        words.extend(
            ids.iter().zip(&signature[1..]).flat_map(|(&id, &ty)| instruction(Op::FunctionParameter, &[ty, id])),
        );
        words.extend(instruction(Op::Label, &[entry]));

        // A helper counts as running in a loop already, which keeps its own loops short.
        let weight = if result.is_some() { 4 } else { 1 };
        self.function = Function { block: Some(entry), result, lockstep, weight, fuel, ..Function::default() };
        self.prologue(ids.into_iter().zip(parameters.iter().copied()));
        self.within(Construct::Function, true, |this| {
            while this.function.fuel > 0 && this.function.block.is_some() {
                this.statement();
            }
            if result.is_none() {
                this.call_remaining();
                if this.function.block.is_some() && this.dice.chance(8) {
                    this.lap();
                }
            }
            if this.function.block.is_some() {
                this.leave(true);
            }
        });
        let function = std::mem::take(&mut self.function);
        self.module.functions.extend([words, function.variables, function.code.concat()].concat());
        self.module.functions.extend(instruction(Op::FunctionEnd, &[]));
        let (result, iterations) = (result.unwrap_or(Ty::Void), function.iterations / weight + 1);
        Callee { id, parameters, result, lockstep, uses_subgroups: function.uses_subgroups, iterations }
    }

    fn prologue(&mut self, parameters: impl Iterator<Item = (Id, (Ty, bool))>) {
        let global_id = self.emit(Op::Load, Ty::Vector(&Ty::Uint, 3), &[self.interface.global_id]);
        let invocation = self.extract(global_id, 0).at_most(GROUPS * INVOCATIONS - 1);
        (self.function.invocation, self.function.base) = (invocation.id, self.with(Op::IMul, invocation, SLICE).id);
        self.local(invocation);
        if self.function.result.is_none() && self.style.shared {
            let own = self.own_shared();
            self.store(own, invocation);
        }
        for global in self.globals.clone() {
            self.add_slot(global);
        }
        for (id, (ty, is_pointer)) in parameters {
            if is_pointer {
                self.add_slot(Slot::new(ty, Some((id, StorageClass::Function))));
            } else {
                self.local(Value::any(id, ty));
            }
        }
        for _ in 0..1 + self.dice.below(if self.function.result.is_some() { 2 } else { 4 }) {
            let ty = self.some_type();
            if self.style.registers < 100 && self.dice.chance(20) {
                let initial = self.constant_of(ty);
                let variable = self.variable(ty, Some(initial.id));
                self.add_slot(Slot::new(ty, Some((variable.id, StorageClass::Function))));
            } else {
                let initial = self.value(ty, 0);
                self.local(initial);
            }
        }
    }

    /// Returns. At the function's `end`, most variables are observed first; the others may be dead.
    pub(super) fn leave(&mut self, end: bool) {
        for slot in 1..self.function.slots.len() {
            if self.dice.chance(if end { 80 } else { 10 }) {
                let value = self.read(slot);
                self.observe(value);
            }
        }
        let trace = self.read(0);
        match self.function.result {
            Some(Ty::Uint) => self.terminate(Op::ReturnValue, &[trace.id]),
            Some(pair @ Ty::Struct(_)) => {
                let other = self.unsigned(0);
                let both = self.pure(Op::CompositeConstruct, pair, &[trace, other]);
                self.terminate(Op::ReturnValue, &[both.id]);
            }
            result => {
                let offset = self.uint(result.is_some().into());
                let place = self.slice_word(self.interface.output, offset);
                let old = if result.is_some() { Some(self.load(place)) } else { None };
                let sum = old.map_or(trace, |old| self.pure(Op::IAdd, Ty::Uint, &[old, trace]));
                self.store(place, sum);
                self.terminate(Op::Return, &[]);
            }
        }
    }

    pub(super) fn call(&mut self) {
        let index = self.dice.below(self.callees.len() as u32);
        self.call_one(index as usize);
    }

    /// Calls most helpers once more, so that few are dead.
    fn call_remaining(&mut self) {
        for index in 0..self.callees.len() {
            if self.function.block.is_some() && self.dice.chance(70) {
                self.call_one(index);
            }
        }
    }

    fn call_one(&mut self, index: usize) {
        let callee = self.callees[index].clone();
        let iterations = self.function.iterations + self.function.weight * callee.iterations;
        if (callee.lockstep && !self.function.lockstep)
            || (callee.uses_subgroups && self.function.loose)
            || self.function.reads_tile
            || iterations > MAX_ITERATIONS
        {
            return self.simple_statement();
        }
        self.function.iterations = iterations;
        self.function.uses_subgroups |= callee.uses_subgroups;
        let (mut operands, mut copies) = (vec![callee.id], Vec::new());
        for &(ty, is_pointer) in &callee.parameters {
            // No variable is passed twice: parameters are not Aliased.
            let is_free = |slot: &Slot| {
                slot.ty == ty
                    && !slot.locked
                    && slot.memory.is_some_and(|(id, class)| class == StorageClass::Function && !operands.contains(&id))
            };
            let own = self.slot(is_free).and_then(|slot| self.function.slots[slot].memory);
            let argument = match own {
                Some((pointer, _)) if is_pointer => pointer,
                _ if is_pointer => {
                    let (copy, initial) = (self.variable(ty, None), self.value(ty, 0));
                    self.store(copy, initial);
                    copies.push(copy);
                    copy.id
                }
                _ => self.value(ty, 0).id,
            };
            operands.push(argument);
        }
        let result = self.emit(Op::FunctionCall, callee.result, &operands);
        if callee.result != Ty::Void && self.dice.chance(90) {
            self.observe(result);
        }
        for copy in copies {
            let value = self.load(copy);
            self.observe(value);
        }
    }
}
