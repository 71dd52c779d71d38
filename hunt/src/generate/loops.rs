//! Loops, in the shapes of front ends, of translators and of optimizers.

use spirv::{LoopControl, Op};

use super::builder::{Id, Ty};
use super::conditions::COMPARISONS;
use super::counting::{Plan, Step, Test};
use super::flow::{Construct, Label};
use super::{Generator, MAX_ITERATIONS, Value};

/// The most times that one point of a nest may run.
const MAX_WEIGHT: u32 = 160;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// As glslang writes `for`: the test has a block of its own.
    For,
    TestInHeader,
    DoWhile,
    SingleBlock,
    /// An endless loop with `if (..) break` at the top, and the step at the bottom and before each `continue`.
    Translated,
    /// naga's: a 64-bit bound on iterations, a first-iteration flag that skips the step, then `if (..) {} else break`.
    Naga,
}

/// A loop under construction.
struct Loop {
    plan: Plan,
    counter: usize,
    header: Id,
    merge: Label,
    next: Label,
    /// Each phi of the header: its slot and its place in the code.
    phis: Vec<(usize, usize)>,
    together: bool,
}

impl Generator {
    /// The most trips that a loop may make here.
    pub(super) fn trip_limit(&self) -> u32 {
        (MAX_WEIGHT.min(MAX_ITERATIONS.saturating_sub(self.function.iterations) / 2) / self.function.weight).min(40)
    }

    /// A plain `for` loop, whose body is given the counter and where to break to. It may change the slots after
    /// the counter's, which start as `carried`. Returns the last values of the counter and of those.
    pub(super) fn loop_over(
        &mut self,
        plan: Plan,
        carried: &[Value],
        body: impl FnOnce(&mut Self, Value, Label),
    ) -> Vec<Value> {
        let weight = self.function.weight;
        self.function.weight *= plan.trips.max(1);
        self.function.iterations += self.function.weight + weight;
        let counter = self.local(plan.start);
        carried.iter().for_each(|&value| _ = self.local(value));
        let outside = self.function.slots.clone();
        let built = self.header(plan, counter, false);
        self.top(&built, Shape::For, None);
        self.counting(&built, Construct::Sealed, |this| {
            let value = this.read(counter);
            body(this, value, built.merge);
        });
        self.go(built.next);
        self.continuing(&built, Shape::For, Test::BeforeBody, None);
        self.enter(built.merge);
        (self.function.slots, self.function.weight) = (outside, weight);
        let last = (counter..=counter + carried.len()).map(|slot| self.read(slot)).collect();
        self.forget(counter);
        last
    }

    pub(super) fn counted_loop(&mut self) {
        let (weight, limit) = (self.function.weight, self.trip_limit());
        if limit < 2 {
            return self.simple_statement();
        }
        use Shape::*;
        let shape = self.dice.weighted(&[
            (6, For),
            (3, TestInHeader),
            (2, DoWhile),
            (1, SingleBlock),
            (3, Translated),
            (2, Naga),
        ]);
        let test = match shape {
            DoWhile | SingleBlock => self.dice.pick(&[Test::AfterStep, Test::BeforeStep]),
            _ => Test::BeforeBody,
        };
        let is_tight = self.dice.chance(if self.function.reads_tile { 60 } else { 30 });
        let plan = self.sometimes_uniform(|this| this.plan(test, limit, if is_tight { 75 } else { 40 }));
        let together = self.function.lockstep && plan.start.uniform && plan.bound.uniform && self.dice.chance(70);
        self.function.weight *= plan.trips.max(1);
        self.function.iterations += self.function.weight + weight;

        let counter = self.local(plan.start);
        let derived = self.dice.chance(25).then(|| {
            let start = self.integer(0);
            (self.local(start), Step { op: Op::IAdd, by: self.dice.integer(), may_skip: false })
        });
        let naga = (shape == Naga).then(|| {
            let (first, all) = (self.constant(Ty::Bool, 1), self.pair([u32::MAX; 2]));
            (self.local(first), self.local(all))
        });
        let outside = self.function.slots.clone();
        let built = self.header(plan, counter, together);
        match shape {
            SingleBlock => self.single_block(&built, test),
            _ => {
                self.top(&built, shape, naga);
                self.body(&built, shape, is_tight);
                self.continuing(&built, shape, test, derived);
            }
        }
        self.enter(built.merge);
        self.function.slots = outside;
        self.function.weight = weight;
        // The counter lives on in some programs, and belongs to its loop in others.
        let kept = counter + usize::from(self.dice.chance(30)) * (1 + usize::from(derived.is_some()));
        self.forget(kept);
    }

    /// Opens the header. A register either gets a phi or is locked, and so invariant.
    fn header(&mut self, plan: Plan, counter: usize, together: bool) -> Loop {
        let (before, label) = (self.function.block.expect("a block is open"), self.label());
        self.go(label);
        self.enter(label);
        let mut phis = Vec::new();
        for index in 0..self.function.slots.len() {
            let slot = self.function.slots[index];
            let changes = index == 0 || index >= counter || (!slot.locked && self.dice.chance(75));
            self.function.slots[index].locked = !changes || index >= counter;
            // A callee may write a global whatever its lock says, which is harmless: counters are never global.
            if changes && slot.memory.is_none() {
                phis.push((index, self.function.code.len()));
                let phi = self.emit(Op::Phi, slot.ty, &[self.function.state.registers[index], before]);
                self.function.state.registers[index] = phi.id;
            }
        }
        Loop { plan, counter, header: self.label_id(label), merge: self.label(), next: self.label(), phis, together }
    }

    fn loop_merge(&mut self, built: &Loop, next: Id) {
        // Mesa would take minutes to obey.
        let unroll = 2 * u32::from(built.plan.trips <= MAX_ITERATIONS);
        let hints = [(10, LoopControl::NONE), (unroll, LoopControl::UNROLL), (1, LoopControl::DONT_UNROLL)];
        let operands = [self.label_id(built.merge), next, self.dice.weighted(&hints).bits()];
        self.effect(Op::LoopMerge, &operands);
    }

    /// The test in one of its four spellings, and whether the loop goes on when it is true.
    fn test(&mut self, built: &Loop, counter: Value) -> (Value, bool) {
        let row = |op| *COMPARISONS.iter().find(|row| row[0] == op).expect("every comparison has a row");
        let goes_on = self.dice.chance(70);
        let op = row(built.plan.comparison)[usize::from(!goes_on)];
        let mut test = if self.dice.chance(80) {
            self.pure(op, Ty::Bool, &[counter, built.plan.bound])
        } else {
            self.pure(row(op)[2], Ty::Bool, &[built.plan.bound, counter])
        };
        if !built.together && self.dice.chance(12) {
            let also = self.condition(1);
            test = self.pure(if goes_on { Op::LogicalAnd } else { Op::LogicalOr }, Ty::Bool, &[test, also]);
        }
        (Value { uniform: built.together, ..test }, goes_on)
    }

    /// From the header's phis to the start of the body.
    fn top(&mut self, built: &Loop, shape: Shape, naga: Option<(usize, usize)>) {
        let (next, body) = (self.label_id(built.next), self.label());
        if shape != Shape::TestInHeader {
            let first = self.label();
            self.loop_merge(built, next);
            self.go(first);
            self.enter(first);
        }
        if let Some((first, remaining)) = naga {
            self.naga_prologue(built, first, remaining);
        }
        if shape == Shape::DoWhile {
            return;
        }
        let counter = self.read(built.counter);
        let (test, goes_on) = self.test(built, counter);
        if shape == Shape::TestInHeader {
            self.loop_merge(built, next);
        }
        if matches!(shape, Shape::For | Shape::TestInHeader) {
            let (yes, no) = if goes_on { (body, built.merge) } else { (built.merge, body) };
            self.fork(test, yes, no);
            self.enter(body);
        } else {
            self.break_when(built, test, !goes_on);
        }
    }

    fn break_when(&mut self, built: &Loop, test: Value, outcome: bool) {
        self.branch(test, !outcome, |this, which| {
            if which == outcome {
                this.go(built.merge);
            }
        });
    }

    fn pair(&mut self, bits: [u32; 2]) -> Value {
        let parts = bits.map(|bits| self.uint(bits));
        self.constant_composite(Ty::Vector(&Ty::Uint, 2), &parts)
    }

    fn naga_prologue(&mut self, built: &Loop, first: usize, remaining: usize) {
        let (left, zeros, zero, one) = (self.read(remaining), self.pair([0; 2]), self.uint(0), self.uint(1));
        let equal = self.pure(Op::IEqual, Ty::Vector(&Ty::Bool, 2), &[zeros, left]);
        let spent = self.pure(Op::All, Ty::Bool, &[equal]);
        self.break_when(built, spent, true);
        let low = self.emit(Op::CompositeExtract, Ty::Uint, &[left.id, 1]);
        let borrows = self.pure(Op::IEqual, Ty::Bool, &[low, zero]);
        let borrow = self.pure(Op::Select, Ty::Uint, &[borrows, one, zero]);
        let decrement = self.pure(Op::CompositeConstruct, left.ty, &[borrow, one]);
        let left = self.pure(Op::ISub, left.ty, &[left, decrement]);
        self.write(remaining, left);

        let is_first = self.read(first);
        let is_later = self.pure(Op::LogicalNot, Ty::Bool, &[is_first]);
        self.branch(is_later, false, |this, _| this.step(built.counter, built.plan.step));
        let no = self.constant(Ty::Bool, 0);
        self.write(first, no);
    }

    /// Runs `body` where the counter's range is known.
    fn counting(&mut self, built: &Loop, construct: Construct, body: impl FnOnce(&mut Self)) {
        let slot = &mut self.function.slots[built.counter];
        let unknown = *slot;
        (slot.max, slot.uniform) = (built.plan.max, built.together);
        self.within(construct, built.together, body);
        self.function.slots[built.counter] = unknown;
    }

    fn body(&mut self, built: &Loop, shape: Shape, is_tight: bool) {
        let step = (shape == Shape::Translated).then_some((built.counter, built.plan.step));
        self.counting(built, Construct::Loop { merge: built.merge, next: built.next, step }, |this| {
            if is_tight {
                return this.tight_body();
            }
            this.function.fuel += 1;
            this.statements(4);
            if this.function.block.is_some() && this.dice.chance(3) {
                this.jump_if(None);
            }
        });
        if let (Some((slot, step)), Some(_)) = (step, self.function.block) {
            self.step(slot, step);
        }
        self.go(built.next);
    }

    fn continuing(&mut self, built: &Loop, shape: Shape, test: Test, derived: Option<(usize, Step)>) {
        if !self.open(built.next) {
            for &(slot, at) in &built.phis {
                self.function.state.registers[slot] = self.function.code[at][3];
            }
            self.close_phis(built);
            return self.terminate(Op::Branch, &[built.header]);
        }
        if self.dice.chance(15) {
            self.within(Construct::Sealed, built.together, |this| this.statements(1));
        }
        if let Some((slot, step)) = derived {
            self.step(slot, step);
        }
        if shape == Shape::DoWhile {
            return self.bottom_test(built, test, false);
        }
        if matches!(shape, Shape::For | Shape::TestInHeader) {
            self.step(built.counter, built.plan.step);
        }
        self.close_phis(built);
        self.terminate(Op::Branch, &[built.header]);
    }

    fn single_block(&mut self, built: &Loop, test: Test) {
        self.counting(built, Construct::Sealed, |this| (0..2).for_each(|_| this.simple_statement()));
        self.bottom_test(built, test, true);
    }

    fn bottom_test(&mut self, built: &Loop, test: Test, is_header: bool) {
        let old = self.read(built.counter);
        let new = self.with(built.plan.step.op, old, built.plan.step.by);
        self.write(built.counter, new);
        let (test, goes_on) = self.test(built, if test == Test::BeforeStep { old } else { new });
        if is_header {
            self.loop_merge(built, built.header);
        }
        self.close_phis(built);
        let merge = self.edge(built.merge);
        let (yes, no) = if goes_on { (built.header, merge) } else { (merge, built.header) };
        self.terminate(Op::BranchConditional, &[test.id, yes, no]);
    }

    /// Gives the header's phis their values from the open block.
    fn close_phis(&mut self, built: &Loop) {
        let function = &mut self.function;
        for &(slot, at) in &built.phis {
            function.code[at].extend([function.state.registers[slot], function.block.expect("a block is open")]);
            function.code[at][0] += 2 << 16;
        }
    }
}
