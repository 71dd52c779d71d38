//! Variables, and pointers into them and into buffers.

use spirv::{MemoryAccess, Op, StorageClass};

use super::builder::{Id, Ty, instruction};
use super::interface::{INPUT, INVOCATIONS, SLICE, UNIFORMS, UVEC3, UVEC4};
use super::{Generator, Slot, Value};

/// A pointer, with what it points at.
#[derive(Clone, Copy)]
pub struct Place {
    pub id: Id,
    pub ty: Ty,
}

impl Slot {
    pub fn new(ty: Ty, memory: Option<(Id, StorageClass)>) -> Self {
        Slot { ty, memory, locked: false, uniform: false, max: Value::any(0, ty).max }
    }
}

impl Generator {
    pub(super) fn variable(&mut self, ty: Ty, initializer: Option<Id>) -> Place {
        let pointee = self.module.ty(ty);
        let (pointer, id) = (self.module.pointer(StorageClass::Function, pointee), self.module.id());
        let operands = [&[pointer, id, StorageClass::Function as u32], initializer.as_slice()].concat();
        self.function.variables.extend(instruction(Op::Variable, &operands));
        Place { id, ty }
    }

    pub(super) fn add_slot(&mut self, slot: Slot) -> usize {
        self.function.slots.push(slot);
        self.function.state.registers.push(0);
        self.function.slots.len() - 1
    }

    /// A new slot, in memory or not as the program's style has it.
    pub(super) fn local(&mut self, initial: Value) -> usize {
        let in_memory = !self.dice.chance(self.style.registers);
        let memory = in_memory.then(|| (self.variable(initial.ty, None).id, StorageClass::Function));
        let slot = self.add_slot(Slot::new(initial.ty, memory));
        self.write(slot, initial);
        slot
    }

    /// Ends the scope of this slot and of all later ones.
    pub(super) fn forget(&mut self, slot: usize) {
        self.function.slots.truncate(slot);
        self.function.state.registers.truncate(slot);
    }

    pub(super) fn read(&mut self, index: usize) -> Value {
        let Slot { ty, memory, uniform, max, .. } = self.function.slots[index];
        let id = match memory {
            Some((id, _)) => self.load(Place { id, ty }).id,
            None => self.function.state.registers[index],
        };
        Value { id, ty, uniform, max }
    }

    pub(super) fn write(&mut self, index: usize, value: Value) {
        match self.function.slots[index].memory {
            Some((pointer, _)) => self.effect(Op::Store, &[pointer, value.id]),
            None => self.function.state.registers[index] = value.id,
        }
    }

    /// One of the slots that suit, preferring those of inner scopes.
    pub(super) fn slot(&mut self, suits: impl Fn(&Slot) -> bool) -> Option<usize> {
        let (slots, uniform_only) = (self.function.slots.iter().enumerate(), self.function.uniform_only);
        self.dice
            .recent(slots.filter(|(_, slot)| suits(slot) && (slot.uniform || !uniform_only)).map(|(index, _)| index))
    }

    pub(super) fn load(&mut self, place: Place) -> Value {
        let access = (self.style.decorations && self.dice.chance(2)).then_some(MemoryAccess::VOLATILE.bits());
        self.emit(Op::Load, place.ty, &[&[place.id], access.as_slice()].concat())
    }

    pub(super) fn store(&mut self, place: Place, value: Value) {
        let value = self.cast(value, place.ty);
        self.effect(Op::Store, &[place.id, value.id]);
    }

    pub(super) fn chain(&mut self, class: StorageClass, ty: Ty, base: Id, indices: &[Id]) -> Place {
        let pointee = self.module.ty(ty);
        let pointer = self.module.pointer(class, pointee);
        let op = self.dice.weighted(&[(15, Op::AccessChain), (1, Op::InBoundsAccessChain)]);
        Place { id: self.typed(op, pointer, &[&[base], indices].concat()), ty }
    }

    /// A part of a variable, under constant and dynamic indices: a scalar if `whole` is 0, else stopping at each level
    /// with that chance.
    pub(super) fn part(&mut self, mut place: Place, class: StorageClass, whole: u32) -> Place {
        let mut indices = Vec::new();
        while let parts @ [_, ..] = &place.ty.parts()[..] {
            if self.dice.chance(whole) {
                break;
            }
            let count = parts.len() as u32;
            let member = self.dice.below(count);
            let index = match place.ty {
                Ty::Struct(_) => self.constant(Ty::Int, member),
                _ => self.index(count),
            };
            indices.push(index.id);
            place.ty = parts[member as usize];
            if self.dice.chance(15) {
                place = self.chain(class, place.ty, place.id, &std::mem::take(&mut indices));
            }
        }
        if indices.is_empty() { place } else { self.chain(class, place.ty, place.id, &indices) }
    }

    /// A part of one of the composite variables in memory.
    pub(super) fn variable_part(&mut self, writable: bool, whole: u32) -> Option<Place> {
        let slot =
            self.slot(|slot| slot.memory.is_some() && !slot.ty.parts().is_empty() && !(writable && slot.locked))?;
        let Slot { ty, memory, .. } = self.function.slots[slot];
        memory.map(|(id, class)| self.part(Place { id, ty }, class, whole))
    }

    pub(super) fn push_constant(&mut self, member: u32) -> Value {
        let index = self.uint(member);
        let place = self.chain(StorageClass::PushConstant, Ty::Uint, self.interface.push, &[index.id]);
        Value { uniform: true, max: self.interface.push_values[member as usize], ..self.load(place) }
    }

    /// A load of the read-only buffer at an index that is in bounds.
    pub(super) fn input_at(&mut self, index: Value) -> Value {
        let zero = self.uint(0);
        let place = self.chain(self.interface.storage, Ty::Uint, self.interface.input, &[zero.id, index.id]);
        let value = Value { uniform: index.uniform, ..self.load(place) };
        self.remember(value)
    }

    pub(super) fn input_length(&mut self) -> Value {
        let max = INPUT + self.interface.tail;
        Value { uniform: true, max, ..self.emit(Op::ArrayLength, Ty::Uint, &[self.interface.input, 0]) }
    }

    pub(super) fn input(&mut self) -> Value {
        let index = match self.dice.below(6) {
            0 => {
                let (wanted, length) = (self.unsigned(0), self.input_length());
                let last = self.with(Op::ISub, length, 1);
                self.glsl(spirv::GlslStd450Op::UMin, Ty::Uint, &[wanted, last])
            }
            1 | 2 => {
                let (row, column) = (self.index(8), self.index(8));
                let start = self.with(Op::IMul, row, 8);
                self.pure(Op::IAdd, Ty::Uint, &[start, column])
            }
            _ => self.index(INPUT),
        };
        self.input_at(index)
    }

    /// The last element of the buffer that ends before its padding, or a lane of it.
    pub(super) fn ragged_load(&mut self) -> Value {
        let (zero, last) = (self.uint(0), self.push_constant(0));
        let element = self.chain(self.interface.storage, UVEC3, self.interface.ragged, &[zero.id, last.id]);
        let place = self.part(element, self.interface.storage, 50);
        self.load(place)
    }

    /// A lookup in a local copy of the uniform array, which is how front ends pass one by value. Some copies change.
    pub(super) fn copied_uniforms(&mut self) -> Value {
        let (ty, zero, vectors) = (Ty::Array(&UVEC4, UNIFORMS), self.uint(0), self.interface.vectors);
        let pointer = self.module.pointer(StorageClass::Uniform, vectors);
        let source = self.typed(Op::AccessChain, pointer, &[self.interface.uniforms, zero.id]);
        let (whole, copy) = (self.typed(Op::Load, vectors, &[source]), self.variable(ty, None));
        if self.module.version >= 4 {
            let plain = self.emit(Op::CopyLogical, ty, &[whole]);
            self.store(copy, plain);
        } else {
            for row in 0..UNIFORMS {
                let (vector, index) = (self.emit(Op::CompositeExtract, UVEC4, &[whole, row]), self.uint(row));
                let place = self.chain(StorageClass::Function, UVEC4, copy.id, &[index.id]);
                self.store(place, vector);
            }
        }
        if self.dice.chance(20) {
            let place = self.part(copy, StorageClass::Function, 0);
            self.store(place, zero);
        }
        let place = self.part(copy, StorageClass::Function, 0);
        Value { uniform: self.function.uniform_only, ..self.load(place) }
    }

    pub(super) fn uniform_load(&mut self) -> Value {
        let (zero, row) = (self.uint(0), self.index(UNIFORMS));
        let lane = self.dice.below(4);
        let (class, block) = (StorageClass::Uniform, self.interface.uniforms);
        let value = if self.dice.chance(50) {
            let lane = self.uint(lane);
            let place = self.chain(class, Ty::Uint, block, &[zero.id, row.id, lane.id]);
            self.load(place)
        } else {
            let place = self.chain(class, UVEC4, block, &[zero.id, row.id]);
            let vector = self.load(place);
            self.emit(Op::CompositeExtract, Ty::Uint, &[vector.id, lane])
        };
        self.remember(Value { uniform: row.uniform, ..value })
    }

    /// The word at `offset` in this invocation's slice of a buffer of words.
    pub(super) fn slice_word(&mut self, buffer: Id, offset: Value) -> Place {
        let member = self.uint((buffer == self.interface.output).into());
        let index = self.emit(Op::IAdd, Ty::Uint, &[self.function.base, offset.id]);
        self.chain(self.interface.storage, Ty::Uint, buffer, &[member.id, index.id])
    }

    /// Memory that only this invocation uses between barriers: a word, or with `vectors` maybe four.
    pub(super) fn own_memory(&mut self, vectors: bool) -> Place {
        if self.style.shared && !self.function.reads_tile && self.dice.chance(35) {
            return self.own_shared();
        }
        let buffer = self.dice.pick(&[self.interface.data, self.interface.other]);
        if buffer == self.interface.data || !self.interface.other_is_vectors {
            // Few places, so that accesses meet.
            let end = self.dice.pick(&[1, 2, 2, SLICE]);
            let offset = self.index(end);
            return self.slice_word(buffer, offset);
        }
        let (zero, which, lane) = (self.uint(0), self.dice.below(4) / 3, self.index(4));
        let first = self.with(Op::IMul, Value::any(self.function.invocation, Ty::Uint), SLICE / 4);
        let row = self.with(Op::IAdd, first, which);
        if vectors && self.dice.chance(50) {
            self.chain(self.interface.storage, UVEC4, buffer, &[zero.id, row.id])
        } else {
            self.chain(self.interface.storage, Ty::Uint, buffer, &[zero.id, row.id, lane.id])
        }
    }

    pub(super) fn own_shared(&mut self) -> Place {
        let index = self.local_index();
        self.chain(StorageClass::Workgroup, Ty::Uint, self.interface.shared, &[index.id])
    }

    /// The invocation's index in its workgroup.
    pub(super) fn local_index(&mut self) -> Value {
        let index = if self.dice.chance(60) {
            let id = self.emit(Op::Load, Ty::Vector(&Ty::Uint, 3), &[self.interface.local_id]);
            self.extract(id, 0)
        } else {
            self.with(Op::BitwiseAnd, Value::any(self.function.invocation, Ty::Uint), INVOCATIONS - 1)
        };
        index.at_most(INVOCATIONS - 1)
    }

    pub(super) fn shared_at(&mut self, index: Value) -> Value {
        let place = self.chain(StorageClass::Workgroup, Ty::Uint, self.interface.shared, &[index.id]);
        self.load(place)
    }

    /// A lookup in a constant table, as glslang writes it or in a variable with an initializer.
    pub(super) fn table(&mut self) -> Value {
        let ty = self.dice.pick(&[
            Ty::Array(&Ty::Uint, 4),
            Ty::Array(&Ty::Int, 5),
            Ty::Array(&Ty::Uint, 8),
            Ty::Array(&Ty::Vector(&Ty::Int, 2), 3),
        ]);
        let contents = self.constant_of(ty);
        let (place, class) = match self.dice.below(3) {
            0 => {
                let pointee = self.module.ty(ty);
                let id = self.module.variable(StorageClass::Private, pointee, Some(contents.id));
                (Place { id, ty }, StorageClass::Private)
            }
            1 => (self.variable(ty, Some(contents.id)), StorageClass::Function),
            _ => {
                let place = self.variable(ty, None);
                self.store(place, contents);
                (place, StorageClass::Function)
            }
        };
        let entry = self.part(place, class, 0);
        let value = self.load(entry);
        Value { uniform: self.function.uniform_only, ..value }
    }
}
