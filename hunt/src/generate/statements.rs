//! Statements: assignments, memory traffic, atomics, barriers and subgroup operations.

use spirv::{Capability, GroupOperation, MemorySemantics, Op, Scope};

use super::builder::{FILE, Ty};
use super::flow::Construct;
use super::interface::{COUNTERS, INPUT, INVOCATIONS, SLICE, UVEC4};
use super::memory::Place;
use super::{Generator, Value};

/// The deepest nesting of constructs.
const MAX_DEPTH: usize = 6;

/// A kind of statement, with how often it is chosen.
type Kind = (u32, fn(&mut Generator));

impl Generator {
    /// Up to `most` statements, while there is fuel and control arrives.
    pub(super) fn statements(&mut self, most: u32) {
        for index in 0..1 + self.dice.below(most) {
            if self.function.block.is_none() || (self.function.fuel == 0 && index > 0) {
                break;
            }
            self.statement();
        }
    }

    pub(super) fn statement(&mut self) {
        self.function.fuel = self.function.fuel.saturating_sub(1);
        if self.style.lines {
            self.effect(Op::Line, &[FILE, self.function.code.len() as u32, 0]);
        }
        let nests = u32::from(self.function.fuel > 0 && self.function.scopes.len() < MAX_DEPTH);
        let in_loop = self.function.weight > 1;
        let kinds: [Kind; 12] = [
            (36, Self::simple_statement),
            (nests * if in_loop { 9 } else { 22 }, Self::counted_loop),
            (nests * 11, Self::selection),
            (nests * 3, Self::switch),
            (nests * 12 * u32::from(self.style.joins), Self::shared_join),
            (if in_loop { 14 } else { 3 }, Self::conditional_jump),
            (7 * u32::from(!self.callees.is_empty()), Self::call),
            (2, Self::guarded),
            (nests, Self::sort),
            (nests * 3, Self::recurrence),
            (8 * u32::from(self.style.subgroups && !self.function.loose), Self::partial_subgroup_operation),
            (nests * 5 * u32::from(self.may_exchange()), Self::tile_phase),
        ];
        self.dice.weighted(&kinds)(self);
    }

    /// A statement that stays within one block.
    pub(super) fn simple_statement(&mut self) {
        let kinds: [Kind; 13] = [
            (8, Self::arithmetic),
            (12 * u32::from(self.style.decorations), Self::mixed_precision),
            (3, Self::accumulation),
            (12, Self::observation),
            (12, Self::assignment),
            (8, Self::partial_assignment),
            (3, Self::rotation),
            (10, Self::buffer_store),
            (4, Self::reload),
            (3, Self::adjacent_accesses),
            (2, Self::atomic),
            (12 * u32::from(self.may_exchange()), Self::exchange),
            (12 * u32::from(self.style.subgroups && !self.function.loose), Self::subgroup_operation),
        ];
        self.dice.weighted(&kinds)(self);
    }

    /// Mixes every scalar of a value into slot 0, which reaches the output.
    pub(super) fn observe(&mut self, value: Value) {
        let mut trace = self.read(0);
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            let count = value.ty.parts().len() as u32;
            pending.extend((0..count).map(|part| self.extract(value, part)).collect::<Vec<_>>());
            if count == 0 {
                let (scaled, scalar) = (self.with(Op::IMul, trace, 31), self.some_integer(value));
                trace = self.pure(Op::IAdd, Ty::Uint, &[scaled, scalar]);
            }
        }
        self.write(0, trace);
    }

    fn observation(&mut self) {
        let value = self.integer(2);
        self.observe(value);
    }

    /// A few operations on words of the input, none of which can be lost under a mask or in a dead variable.
    fn arithmetic(&mut self) {
        let inputs = [self.input(), self.input()].map(|input| self.cast(input, Ty::Int));
        for _ in 0..4 {
            let value =
                self.operation(|this| if this.dice.chance(75) { this.dice.pick(&inputs) } else { this.integer(0) });
            self.observe(value);
        }
    }

    fn conditional_jump(&mut self) {
        let condition = self.branch_condition();
        self.jump_if(Some(condition));
    }

    /// A new value for something that holds `old`; mostly one that keeps the old one's information.
    fn updated(&mut self, ty: Ty, old: impl FnOnce(&mut Self) -> Value) -> Value {
        if !ty.is_integer() || self.dice.chance(35) {
            return self.value(ty, 2);
        }
        let (op, operands) =
            (self.dice.pick(&[Op::IAdd, Op::IAdd, Op::BitwiseXor, Op::ISub]), [old(self), self.integer(1)]);
        self.pure(op, ty, &operands)
    }

    /// Any slot but the first that may be written.
    fn writable(&mut self, suits: impl Fn(Ty) -> bool) -> Option<usize> {
        let slots = self.function.slots.iter().enumerate().skip(1);
        self.dice.recent(slots.filter(|(_, slot)| !slot.locked && suits(slot.ty)).map(|(index, _)| index))
    }

    fn assignment(&mut self) {
        let Some(slot) = self.writable(|_| true) else { return self.observation() };
        let value = self.updated(self.function.slots[slot].ty, |this| this.read(slot));
        self.write(slot, value);
    }

    fn partial_assignment(&mut self) {
        let Some(place) = self.variable_part(true, 20) else {
            let Some(slot) = self.writable(|ty| !ty.parts().is_empty()) else { return self.assignment() };
            let whole = self.read(slot);
            let changed = self.insert(whole);
            return self.write(slot, changed);
        };
        if self.dice.chance(30) {
            let source = self.variable_part(false, 30).filter(|source| source.ty == place.ty);
            if let Some(source) = source {
                return self.effect(Op::CopyMemory, &[place.id, source.id]);
            }
        }
        self.update(place);
    }

    fn update(&mut self, place: Place) {
        let value = self.updated(place.ty, |this| this.load(place));
        self.store(place, value);
    }

    /// Swaps or shifts variables. Of registers in a loop, that makes phis that feed each other.
    fn rotation(&mut self) {
        let Some(first) = self.writable(|_| true) else { return self.observation() };
        let ty = self.function.slots[first].ty;
        let second = self.writable(|other| other == ty).unwrap_or(first);
        let (a, b) = (self.read(first), self.read(second));
        let next = if self.dice.chance(60) { a } else { self.updated(ty, |_| a) };
        self.write(first, b);
        self.write(second, next);
    }

    fn buffer_store(&mut self) {
        let place = self.own_memory(true);
        self.update(place);
    }

    /// A load or a store, a store that may overlap it, and the first place read again.
    fn reload(&mut self) {
        let place = self.own_memory(false);
        if self.dice.chance(50) {
            let before = self.load(place);
            self.observe(before);
        } else {
            self.update(place);
        }
        self.buffer_store();
        let after = self.load(place);
        self.observe(after);
    }

    fn adjacent_accesses(&mut self) {
        let (loads, stores) = self.dice.pick(&[(true, false), (true, true), (false, true)]);
        let (group, count) = match self.interface.tail {
            tail @ 2.. if !stores && self.dice.chance(50) => (self.disguised(Ty::Uint, INPUT / 4), tail),
            _ => (self.index(SLICE / 4), self.dice.pick(&[2, 3, 4, 4, 4])),
        };
        let start = self.with(Op::IMul, group, 4);
        for offset in 0..count {
            let index = self.with(Op::IAdd, start, offset);
            let value = if loads { self.input_at(index) } else { self.integer(0) };
            if stores {
                let place = self.slice_word(self.interface.data, index);
                self.store(place, value);
            } else {
                self.observe(value);
            }
        }
    }

    /// A load or a division that is defined only under its guard.
    fn guarded(&mut self) {
        let loads = self.dice.chance(50);
        let any = self.sometimes_uniform(|this| this.unsigned(0));
        let operand = self.with(Op::BitwiseAnd, any, if loads { 2 * INPUT - 1 } else { 3 });
        let (op, limit) = if loads { (Op::ULessThan, self.input_length()) } else { (Op::INotEqual, self.uint(0)) };
        let safe = self.pure(op, Ty::Bool, &[operand, limit]);
        self.branch(safe, false, |this, _| {
            let value = if loads {
                this.input_at(operand)
            } else {
                let dividend = this.unsigned(0);
                this.pure(Op::UDiv, Ty::Uint, &[dividend, operand])
            };
            this.observe(value);
        });
    }

    fn atomic(&mut self) {
        const COMMUTATIVE: [Op; COUNTERS as usize] = [Op::AtomicIAdd, Op::AtomicXor, Op::AtomicUMax, Op::AtomicSMin];
        let (operand, relaxed, device) = (self.unsigned(1), self.uint(0), self.uint(Scope::Device as u32));
        let which = self.dice.below(COUNTERS);
        if self.dice.chance(50) {
            // All invocations meet here, so the value returned is not repeatable.
            let index = self.uint(which);
            let place = self.chain(self.interface.storage, Ty::Uint, self.interface.output, &[relaxed.id, index.id]);
            self.emit(COMMUTATIVE[which as usize], Ty::Uint, &[place.id, device.id, relaxed.id, operand.id]);
        } else {
            let (place, op) =
                (self.own_memory(false), self.dice.pick(&[COMMUTATIVE[which as usize], Op::AtomicExchange]));
            let old = self.emit(op, Ty::Uint, &[place.id, device.id, relaxed.id, operand.id]);
            self.observe(old);
        }
    }

    fn barrier(&mut self) {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        let (scope, semantics) = (self.uint(Scope::Workgroup as u32), self.uint(semantics.bits()));
        self.effect(Op::ControlBarrier, &[scope.id, scope.id, semantics.id]);
    }

    fn may_exchange(&self) -> bool {
        self.style.shared && self.function.lockstep && !self.function.reads_tile
    }

    /// A loop between two barriers, which may read the whole shared tile.
    fn tile_phase(&mut self) {
        let own = self.own_shared();
        self.update(own);
        self.barrier();
        self.function.reads_tile = true;
        self.within(Construct::Sealed, true, Self::counted_loop);
        self.function.reads_tile = false;
        if self.function.block.is_some() {
            self.barrier();
        }
    }

    /// Reads another invocation's shared word, between barriers.
    fn exchange(&mut self) {
        if self.dice.chance(75) {
            let own = self.own_shared();
            self.update(own);
        }
        let index = if self.dice.chance(50) {
            self.index(INVOCATIONS)
        } else {
            let distance = 1 + self.dice.below(INVOCATIONS - 1);
            let neighbour = self.with(Op::IAdd, Value::any(self.function.invocation, Ty::Uint), distance);
            self.with(Op::BitwiseAnd, neighbour, INVOCATIONS - 1)
        };
        self.barrier();
        let value = self.shared_at(index);
        self.barrier();
        self.share(value);
        self.observe(value);
    }

    /// A small arm that only some invocations take, and that invites speculation.
    fn partial_subgroup_operation(&mut self) {
        let (lane, first) =
            (self.with(Op::BitwiseAnd, Value::any(self.function.invocation, Ty::Uint), 3), self.uint(0));
        let takes_part = self.pure(Op::INotEqual, Ty::Bool, &[lane, first]);
        self.branch(takes_part, false, |this, _| this.subgroup_operation());
    }

    fn subgroup_operation(&mut self) {
        self.function.uses_subgroups = true;
        let scope = self.uint(Scope::Subgroup as u32).id;
        // Often an operand that is the same everywhere, so that only the set of invocations tells two apart.
        let invocation = Value::any(self.function.invocation, Ty::Uint);
        let operand = if self.dice.chance(50) { invocation } else { self.unsigned(0) };
        let (capability, value) = match self.dice.below(8) {
            0 => (Capability::GroupNonUniform, self.emit(Op::GroupNonUniformElect, Ty::Bool, &[scope])),
            1 => {
                let (op, vote) = (self.dice.pick(&[Op::GroupNonUniformAll, Op::GroupNonUniformAny]), self.condition(0));
                (Capability::GroupNonUniformVote, self.emit(op, Ty::Bool, &[scope, vote.id]))
            }
            2 => {
                let vote = self.condition(0);
                let ballot = self.emit(Op::GroupNonUniformBallot, UVEC4, &[scope, vote.id]);
                (Capability::GroupNonUniformBallot, self.extract(ballot, 0))
            }
            3 => {
                let first = self.emit(Op::GroupNonUniformBroadcastFirst, Ty::Uint, &[scope, operand.id]);
                (Capability::GroupNonUniformBallot, first)
            }
            _ => {
                let op =
                    self.dice.pick(&[Op::GroupNonUniformIAdd, Op::GroupNonUniformUMax, Op::GroupNonUniformBitwiseXor]);
                let how = self.dice.pick(&[GroupOperation::Reduce, GroupOperation::InclusiveScan]);
                (Capability::GroupNonUniformArithmetic, self.emit(op, Ty::Uint, &[scope, how as u32, operand.id]))
            }
        };
        self.module.require(Capability::GroupNonUniform);
        self.module.require(capability);
        self.share(value);
        // A result that is used only later, if at all, invites sinking.
        if self.dice.chance(75) {
            self.observe(value);
        }
    }
}
