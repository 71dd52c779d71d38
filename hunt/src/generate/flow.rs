//! Blocks, joins with their phis, selections, switches and jumps.

use spirv::{Op, SelectionControl};

use super::builder::{Id, Ty};
use super::counting::Step;
use super::{Generator, State, Value};

/// A block that branches may go to, by its place in the function's list.
pub type Label = usize;

pub struct Target {
    id: Id,
    /// How many slots are in scope there.
    slots: usize,
    edges: Vec<(Id, State)>,
}

#[derive(Clone, Copy)]
pub enum Construct {
    Function,
    Selection(Label),
    Switch(Label),
    /// `step` is what a `continue` has to do first, where the continue construct does not count.
    Loop {
        merge: Label,
        next: Label,
        step: Option<(usize, Step)>,
    },
    /// One that no jump may leave, such as a continue construct.
    Sealed,
}

#[derive(Clone, Copy)]
pub struct Scope {
    pub construct: Construct,
    /// Whether the workgroup must stay together in it, so that only all invocations at once may jump out.
    pub lockstep: bool,
}

#[derive(Clone, Copy)]
enum Jump {
    To(Label),
    Step(Label, usize, Step),
    Return,
}

impl Generator {
    pub(super) fn label(&mut self) -> Label {
        let target = Target { id: self.module.id(), slots: self.function.slots.len(), edges: Vec::new() };
        self.function.targets.push(target);
        self.function.targets.len() - 1
    }

    pub(super) fn label_id(&self, label: Label) -> Id {
        self.function.targets[label].id
    }

    /// Records an edge from the open block, and returns its destination's id.
    pub(super) fn edge(&mut self, to: Label) -> Id {
        let from = self.function.block.expect("a block is open");
        let target = &mut self.function.targets[to];
        if target.edges.iter().all(|edge| edge.0 != from) {
            target.edges.push((from, self.function.state.clone()));
        }
        target.id
    }

    pub(super) fn terminate(&mut self, op: Op, operands: &[u32]) {
        self.effect(op, operands);
        self.function.block = None;
    }

    /// Ends the open block, if there is one, with a branch.
    pub(super) fn go(&mut self, to: Label) {
        if self.function.block.is_some() {
            let id = self.edge(to);
            self.terminate(Op::Branch, &[id]);
        }
    }

    pub(super) fn fork(&mut self, condition: Value, yes: Label, no: Label) {
        let operands = [condition.id, self.edge(yes), self.edge(no)];
        self.terminate(Op::BranchConditional, &operands);
    }

    /// Opens a block, with a phi for each register that differs between its edges. Returns whether it has an edge; if
    /// not, the caller must end it.
    pub(super) fn open(&mut self, label: Label) -> bool {
        let target = &mut self.function.targets[label];
        let (id, slots, edges) = (target.id, target.slots, std::mem::take(&mut target.edges));
        self.effect(Op::Label, &[id]);
        self.function.block = Some(id);
        self.function.slots.truncate(slots);
        let Some((_, first)) = edges.first() else { return false };
        let mut state = first.clone();
        state.registers.truncate(slots);
        for (_, other) in &edges {
            let common = state.values.iter().zip(&other.values).take_while(|(a, b)| a.0.id == b.0.id).count();
            state.values.truncate(common);
        }
        for (slot, register) in state.registers.iter_mut().enumerate() {
            if edges.iter().any(|(_, other)| other.registers[slot] != *register) {
                let sources: Vec<_> = edges.iter().flat_map(|(from, other)| [other.registers[slot], *from]).collect();
                *register = self.emit(Op::Phi, self.function.slots[slot].ty, &sources).id;
            }
        }
        self.function.state = state;
        true
    }

    /// Opens a block, or declares it unreachable.
    pub(super) fn enter(&mut self, label: Label) {
        if !self.open(label) {
            self.terminate(Op::Unreachable, &[]);
        }
    }

    /// Runs `body` inside a construct. The workgroup stays together there if it was and `uniform` holds.
    pub(super) fn within(&mut self, construct: Construct, uniform: bool, body: impl FnOnce(&mut Self)) {
        let outside = (self.function.lockstep, self.function.loose);
        self.function.lockstep &= uniform;
        self.function.scopes.push(Scope { construct, lockstep: self.function.lockstep });
        body(self);
        self.function.scopes.pop();
        (self.function.lockstep, self.function.loose) = outside;
    }

    fn selection_merge(&mut self, merge: Label) {
        let hints = [(10, SelectionControl::NONE), (1, SelectionControl::FLATTEN), (1, SelectionControl::DONT_FLATTEN)];
        let operands = [self.label_id(merge), self.dice.weighted(&hints).bits()];
        self.effect(Op::SelectionMerge, &operands);
    }

    /// An `if`. `arm` is called with true for the first arm, and with false for the second if `both`.
    pub(super) fn branch(&mut self, condition: Value, both: bool, mut arm: impl FnMut(&mut Self, bool)) {
        let (merge, yes) = (self.label(), self.label());
        let no = if both { self.label() } else { merge };
        self.selection_merge(merge);
        self.fork(condition, yes, no);
        self.within(Construct::Selection(merge), condition.uniform, |this| {
            for (label, which) in [(yes, true), (no, false)].into_iter().take(1 + usize::from(both)) {
                this.enter(label);
                arm(this, which);
                this.go(merge);
            }
        });
        self.enter(merge);
    }

    pub(super) fn selection(&mut self) {
        let (condition, both) = (self.branch_condition(), self.dice.chance(45));
        self.branch(condition, both, |this, _| this.arm());
    }

    /// Statements that may end in a jump.
    pub(super) fn arm(&mut self) {
        self.statements(3);
        if self.function.block.is_some() && self.dice.chance(20) {
            self.jump_if(None);
        }
    }

    /// `a && b` or `a || b`, with `b` under a branch.
    pub(super) fn short_circuit(&mut self) -> Value {
        let first = self.condition(1);
        let (slot, negate) = (self.local(first), self.dice.chance(50));
        let guard = if negate { self.pure(Op::LogicalNot, Ty::Bool, &[first]) } else { first };
        self.branch(guard, false, |this, _| {
            let second = this.condition(1);
            this.write(slot, second);
        });
        let result = self.read(slot);
        self.forget(slot);
        result
    }

    /// A selection with a block that has two predecessors and is not its merge: a shared else, or arms that meet early.
    pub(super) fn shared_join(&mut self) {
        let condition = self.condition(1);
        let [merge, first, second, join] = [(); 4].map(|()| self.label());
        let has_second = self.dice.chance(50);
        self.selection_merge(merge);
        self.fork(condition, first, if has_second { second } else { join });
        self.within(Construct::Selection(merge), false, |this| {
            this.function.loose = true;
            for label in [first, second].into_iter().take(1 + usize::from(has_second)) {
                this.enter(label);
                this.statements(1);
                if this.function.block.is_some() && this.dice.chance(30) {
                    let (condition, rest) = (this.condition(1), this.label());
                    // A branch may go without a merge instruction if one of its targets is a merge block.
                    this.fork(condition, rest, merge);
                    this.enter(rest);
                }
                this.go(join);
            }
            if !this.function.targets[join].edges.is_empty() {
                this.enter(join);
                this.arm();
                this.go(merge);
            }
        });
        self.enter(merge);
    }

    pub(super) fn switch(&mut self) {
        let selector =
            self.sometimes_uniform(|this| if this.dice.chance(80) { this.index(8) } else { this.integer(1) });
        let merge = self.label();
        let cases: Vec<_> = (0..1 + self.dice.below(4)).map(|_| self.label()).collect();
        let default = if cases.len() == 1 || self.dice.chance(70) { self.dice.pick(&cases) } else { merge };
        let mut operands = vec![selector.id, self.edge(default)];
        let mut literals = vec![0, 1, 2, 3, 4, 5, 7, 0x8000_0000, u32::MAX];
        for &case in &cases {
            for _ in 0..self.dice.below(2) + u32::from(case != default) {
                let count = literals.len() as u32;
                let at = self.dice.below(count).min(self.dice.below(count));
                operands.extend([literals.remove(at as usize), self.edge(case)]);
            }
        }
        self.selection_merge(merge);
        self.terminate(Op::Switch, &operands);
        self.within(Construct::Switch(merge), selector.uniform, |this| {
            this.function.loose |= !selector.uniform;
            for (index, &case) in cases.iter().enumerate() {
                this.enter(case);
                this.arm();
                let falls = cases.get(index + 1).filter(|_| this.dice.chance(35));
                this.go(*falls.unwrap_or(&merge));
            }
        });
        self.enter(merge);
    }

    /// The jumps that may be taken here, by all invocations at once or not.
    fn jumps(&self, together: bool) -> Vec<(u32, Jump)> {
        let mut jumps = Vec::new();
        let (mut in_loop, mut in_switch) = (false, false);
        for (depth, scope) in self.function.scopes.iter().rev().enumerate() {
            match scope.construct {
                _ if scope.lockstep && !together => break,
                Construct::Sealed => break,
                Construct::Function => jumps.push((2, Jump::Return)),
                Construct::Selection(merge) if depth == 0 && self.style.joins => jumps.push((6, Jump::To(merge))),
                Construct::Switch(merge) if !in_loop && !in_switch => {
                    in_switch = true;
                    jumps.push((4, Jump::To(merge)));
                }
                Construct::Loop { merge, next, step } if !in_loop => {
                    in_loop = true;
                    jumps.push((5, Jump::To(merge)));
                    jumps.push((6, step.map_or(Jump::To(next), |(slot, step)| Jump::Step(next, slot, step))));
                }
                _ => {}
            }
        }
        jumps
    }

    /// Breaks, continues or returns, under a condition or at once, if any of them is allowed here.
    pub(super) fn jump_if(&mut self, condition: Option<Value>) {
        let jumps = self.jumps(self.function.lockstep && condition.is_none_or(|condition| condition.uniform));
        if jumps.is_empty() {
            return;
        }
        let jump = self.dice.weighted(&jumps);
        let Some(condition) = condition else { return self.jump(jump) };
        let leaves_selection = matches!((jump, self.function.scopes.last().map(|scope| scope.construct)),
            (Jump::To(to), Some(Construct::Selection(merge))) if to == merge);
        match jump {
            Jump::To(to) if leaves_selection || (self.style.odd_flow && self.dice.chance(50)) => {
                let rest = self.label();
                let (yes, no) = if self.dice.chance(50) { (to, rest) } else { (rest, to) };
                self.fork(condition, yes, no);
                self.enter(rest);
            }
            _ => {
                let (both, side) = self.dice.weighted(&[(4, (false, true)), (1, (true, true)), (1, (true, false))]);
                self.branch(condition, both, |this, which| {
                    if this.dice.chance(40) {
                        this.simple_statement();
                    }
                    if which == side {
                        this.jump(jump);
                    }
                });
            }
        }
    }

    fn jump(&mut self, jump: Jump) {
        match jump {
            Jump::To(label) => self.go(label),
            Jump::Step(label, slot, step) => {
                self.step(slot, step);
                if step.may_skip && self.dice.chance(25) {
                    self.step(slot, step);
                }
                self.go(label);
            }
            Jump::Return => self.leave(false),
        }
    }
}
