//! Programs that dwell on what invocations do together: workgroups of several shapes, addresses that some of them share,
//! packed memory, exchanges between barriers, and atomics.
//!
//! Each invocation folds what it reads into one word, which it stores at the end. It writes only its own elements.

mod idioms;
mod memory;
mod packed;

use spirv::{BuiltIn, Decoration, Op, StorageClass};
use spvhone_job::Job;

use super::builder::{Builder, Id, Ty, instruction};
use crate::Dice;
use memory::Memory;

const SIZES: [[u32; 3]; 9] =
    [[4, 1, 1], [8, 1, 1], [8, 1, 1], [32, 1, 1], [16, 2, 1], [8, 2, 2], [4, 4, 2], [2, 4, 4], [3, 4, 2]];

/// So many of their tiles fit any device.
const MAX_COLUMNS: u32 = 3;

const UVEC3: Ty = Ty::Vector(&Ty::Uint, 3);

struct Team {
    dice: Dice,
    module: Builder,
    code: Vec<u32>,
    variables: Vec<u32>,
    size: [u32; 3],
    groups: [u32; 3],
    /// The variables of the local id, the global id, the workgroup's id and the local index.
    ids: [Id; 4],
    /// The local that holds what has been read.
    sum: Id,
    /// The counters of the loops around this point.
    counters: Vec<Id>,
    /// Whether the whole workgroup is here together.
    lockstep: bool,
    memory: Memory,
    /// How often [`Team::column`] has been used.
    columns: u32,
}

pub fn program(name: String, mut dice: Dice, size: u32) -> Job {
    let is_narrow = dice.chance(60);
    let mut module = Builder::new(if is_narrow { 5 } else { dice.pick(&[3, 5]) });
    let (shape, groups) = (dice.pick(&SIZES), dice.pick(&[[4, 1, 1], [2, 2, 1], [1, 2, 2], [3, 1, 1]]));
    let kinds =
        [BuiltIn::LocalInvocationId, BuiltIn::GlobalInvocationId, BuiltIn::WorkgroupId, BuiltIn::LocalInvocationIndex];
    let ids = kinds.map(|kind| {
        let ty = module.ty(if kind == BuiltIn::LocalInvocationIndex { Ty::Uint } else { UVEC3 });
        let id = module.variable(StorageClass::Input, ty, None);
        module.decorate(id, Decoration::BuiltIn, &[kind as u32]);
        id
    });
    let memory =
        Memory::declare(&mut module, &mut dice, is_narrow, [shape, groups].map(|counts| counts.iter().product()));
    let (code, variables, counters, columns) = Default::default();
    let mut team = Team {
        dice,
        module,
        code,
        variables,
        size: shape,
        groups,
        ids,
        sum: 0,
        counters,
        lockstep: true,
        memory,
        columns,
    };
    let zero = team.uint(0);
    team.sum = team.local(zero);
    (0..size + 1).for_each(|_| team.statement(2));
    team.store_sum();
    if team.dice.chance(20) {
        team.barrier();
    }
    team.finish(name)
}

impl Team {
    fn finish(mut self, name: String) -> Job {
        let void = self.module.ty(Ty::Void);
        let (signature, main, entry) =
            (self.module.intern(Op::TypeFunction, None, &[void]), self.module.id(), self.module.id());
        let (head, label) = (instruction(Op::Function, &[void, main, 0, signature]), instruction(Op::Label, &[entry]));
        let end = [Op::Return, Op::FunctionEnd].map(|op| instruction(op, &[])).concat();
        self.module.functions = [head, label, self.variables, self.code, end].concat();
        self.memory.job(name, self.module.finish(main, self.size), self.groups)
    }

    fn effect(&mut self, op: Op, operands: &[u32]) {
        self.code.extend(instruction(op, operands));
    }

    fn typed(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.module.id();
        self.effect(op, &[&[ty, id], operands].concat());
        id
    }

    fn emit(&mut self, op: Op, ty: Ty, operands: &[u32]) -> Id {
        let ty = self.module.ty(ty);
        self.typed(op, ty, operands)
    }

    fn uint(&mut self, bits: u32) -> Id {
        self.module.constant(Ty::Uint, bits)
    }

    fn with(&mut self, op: Op, value: Id, bits: u32) -> Id {
        let constant = self.uint(bits);
        self.emit(op, Ty::Uint, &[value, constant])
    }

    /// `a * factor + b`
    fn scaled(&mut self, a: Id, factor: u32, b: Id) -> Id {
        let product = self.with(Op::IMul, a, factor);
        self.emit(Op::IAdd, Ty::Uint, &[product, b])
    }

    fn local(&mut self, first: Id) -> Id {
        let (uint, id) = (self.module.ty(Ty::Uint), self.module.id());
        let pointer = self.module.pointer(StorageClass::Function, uint);
        self.variables.extend(instruction(Op::Variable, &[pointer, id, StorageClass::Function as u32]));
        self.effect(Op::Store, &[id, first]);
        id
    }

    fn read(&mut self, variable: Id) -> Id {
        self.emit(Op::Load, Ty::Uint, &[variable])
    }

    fn chain(&mut self, class: StorageClass, part: Id, operands: &[Id]) -> Id {
        let pointer = self.module.pointer(class, part);
        self.typed(Op::AccessChain, pointer, operands)
    }

    fn fold(&mut self, word: Id) {
        let sum = self.read(self.sum);
        let sum = self.scaled(sum, 31, word);
        self.effect(Op::Store, &[self.sum, sum]);
    }

    /// One lane of one of the three vectors of ids.
    fn id(&mut self, which: usize, axis: u32) -> Id {
        if self.dice.chance(50) {
            let whole = self.emit(Op::Load, UVEC3, &[self.ids[which]]);
            return self.emit(Op::CompositeExtract, Ty::Uint, &[whole, axis]);
        }
        let (uint, axis) = (self.module.ty(Ty::Uint), self.uint(axis));
        let pointer = self.chain(StorageClass::Input, uint, &[self.ids[which], axis]);
        self.read(pointer)
    }

    /// A number that no other invocation of the dispatch has, from zero on.
    fn unique(&mut self) -> Id {
        let ([x, y, z], widths) =
            ([0, 1, 2].map(|axis| self.id(1, axis)), [0, 1].map(|axis| self.size[axis] * self.groups[axis]));
        let row = self.scaled(z, widths[1], y);
        self.scaled(row, widths[0], x)
    }

    /// A number that some invocations are likely to share, and some not.
    fn number(&mut self, depth: u32) -> Id {
        let constant = self.dice.pick(&[1, 2, 3, 4, 4, 8, 8, 12, 16]);
        match self.dice.below(if depth == 0 { 6 } else { 16 }) {
            0..=2 => {
                let (which, axis) = (self.dice.below(3), self.dice.pick(&[0, 0, 1, 2]));
                self.id(which as usize, axis)
            }
            3 => self.read(self.ids[3]),
            4 | 5 => self.dice.any(&self.counters).unwrap_or_else(|| self.module.constant(Ty::Uint, constant)),
            6 => self.read(self.sum),
            7 | 8 => {
                let [a, b] = [0, 0].map(|_| self.number(depth - 1));
                self.scaled(a, constant, b)
            }
            9 => self.choice(depth - 1),
            _ => {
                let value = self.number(depth - 1);
                let shapes = [(Op::IAdd, constant), (Op::IMul, constant), (Op::UDiv, constant), (Op::UMod, constant)];
                let bits = [
                    (Op::ShiftRightLogical, constant % 5),
                    (Op::BitwiseAnd, constant.wrapping_neg()),
                    (Op::BitwiseXor, constant),
                ];
                let (op, constant) = self.dice.pick(&[&shapes[..], &bits].concat());
                self.with(op, value, constant)
            }
        }
    }

    /// A number that a run of neighbours shares. The run may begin inside a subgroup.
    fn row(&mut self) -> Id {
        let (index, offset, width) =
            (self.read(self.ids[3]), self.dice.pick(&[0, 0, 1, 4, 8]), self.dice.pick(&[4, 8, 16, 16]));
        let shifted = self.with(Op::IAdd, index, offset);
        self.with(Op::UDiv, shifted, width)
    }

    /// A number that depends on the way that an invocation takes, or on when it leaves a loop.
    fn choice(&mut self, depth: u32) -> Id {
        let (first, second) = (self.uint(0), self.uint(1));
        let chosen = self.local(first);
        match self.dice.chance(50) {
            true => self.branch(depth, |this| this.effect(Op::Store, &[chosen, second])),
            false => {
                self.repeat(depth, |this| this.effect(Op::Store, &[chosen, this.counters[this.counters.len() - 1]]))
            }
        }
        self.read(chosen)
    }

    fn below(&mut self, end: u32, depth: u32) -> Id {
        let number = self.number(depth);
        self.with(Op::UMod, number, end)
    }

    /// A number below `end`, and whether the whole workgroup is sure to have the same.
    fn decider(&mut self, end: u32, depth: u32) -> (Id, bool) {
        match self.dice.below(4) {
            0 => (self.uint(end - 1), true),
            1 => {
                let axis = self.dice.below(2);
                let group = self.id(2, axis);
                (self.with(Op::UMod, group, end), true)
            }
            _ => (self.below(end, depth), false),
        }
    }

    fn inside(&mut self, is_uniform: bool, body: impl FnOnce(&mut Self)) {
        let before = self.lockstep;
        self.lockstep &= is_uniform;
        body(self);
        self.lockstep = before;
    }

    fn branch(&mut self, depth: u32, body: impl FnOnce(&mut Self)) {
        let ((number, is_uniform), one) = (self.decider(2, depth), self.uint(1));
        let condition = self.emit(Op::IEqual, Ty::Bool, &[number, one]);
        self.when(condition, |this| this.inside(is_uniform, body));
    }

    fn when(&mut self, condition: Id, body: impl FnOnce(&mut Self)) {
        let [arm, merge] = [0, 0].map(|_| self.module.id());
        self.effect(Op::SelectionMerge, &[merge, 0]);
        self.effect(Op::BranchConditional, &[condition, arm, merge]);
        self.effect(Op::Label, &[arm]);
        body(self);
        self.effect(Op::Branch, &[merge]);
        self.effect(Op::Label, &[merge]);
    }

    fn repeat(&mut self, depth: u32, body: impl FnOnce(&mut Self)) {
        let ((count, is_uniform), zero) = (self.decider(4, depth), self.uint(0));
        self.counted(zero, (Op::ULessThan, count), (Op::IAdd, 1), |this, now| {
            this.counters.push(now);
            this.inside(is_uniform, body);
            this.counters.pop();
        });
    }

    /// `for (i = start; i test bound; i = i op amount) body(i)`
    fn counted(
        &mut self,
        start: Id,
        (test, bound): (Op, Id),
        (op, amount): (Op, u32),
        body: impl FnOnce(&mut Self, Id),
    ) {
        let (counter, [header, first, step, merge]) = (self.local(start), [0; 4].map(|_| self.module.id()));
        self.effect(Op::Branch, &[header]);
        self.effect(Op::Label, &[header]);
        let now = self.read(counter);
        let goes_on = self.emit(test, Ty::Bool, &[now, bound]);
        // Without or with DontUnroll.
        let hint = self.dice.pick(&[0, 2]);
        self.effect(Op::LoopMerge, &[merge, step, hint]);
        self.effect(Op::BranchConditional, &[goes_on, first, merge]);
        self.effect(Op::Label, &[first]);
        body(self, now);
        self.effect(Op::Branch, &[step]);
        self.effect(Op::Label, &[step]);
        let next = self.with(op, now, amount);
        self.effect(Op::Store, &[counter, next]);
        self.effect(Op::Branch, &[header]);
        self.effect(Op::Label, &[merge]);
    }

    fn statement(&mut self, depth: u32) {
        let body = |this: &mut Self| (0..1 + this.dice.below(2)).for_each(|_| this.statement(depth - 1));
        match self.dice.below(if depth == 0 { 16 } else { 19 }) {
            0..=3 => self.read_run(),
            4 | 5 => self.use_own_element(),
            6..=8 if self.lockstep => self.exchange(),
            6..=10 => self.atomic(),
            11 | 15 if self.lockstep => self.tree(),
            12 if self.lockstep => self.butterfly(),
            13 if self.lockstep && self.columns < MAX_COLUMNS => {
                self.columns += 1;
                self.column();
            }
            11..=15 => self.byte_products(),
            16 => self.branch(1, body),
            _ => self.repeat(1, body),
        }
    }
}
