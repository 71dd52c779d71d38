//! Walks in program order.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use crate::grammar::Op;
use crate::ir::{Id, MET_OPS, Module};

impl Module {
    /// The instructions of one region, without those nested in them.
    pub fn insts(&self, region: Id) -> impl Iterator<Item = Id> {
        self.insts_from(self.first(region))
    }

    /// `inst` and the instructions that follow it in its region.
    pub fn insts_from(&self, inst: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(inst.get(), |&inst| self.next(inst).get())
    }

    /// Whether `test` holds for any instruction nested in a construct or a function. Stops at the first.
    pub fn any_inside(&self, construct: Id, test: &mut impl FnMut(Id) -> bool) -> bool {
        for &region in self.regions(construct) {
            let mut inst = self.first(region);
            while inst.is_some() {
                let node = &self[inst];
                if test(inst) || (node.label != 0 && self.any_inside(inst, test)) {
                    return true;
                }
                inst = node.next;
            }
        }
        false
    }

    /// Calls `visit` for every instruction nested in a construct or a function.
    pub fn for_each_inside(&self, construct: Id, mut visit: impl FnMut(Id)) {
        self.any_inside(construct, &mut |inst| {
            visit(inst);
            false
        });
    }

    /// The instructions nested in a construct or a function that `test` accepts.
    pub fn find_inside(&self, construct: Id, mut test: impl FnMut(Id) -> bool) -> Vec<Id> {
        let mut found = Vec::new();
        self.for_each_inside(construct, |inst| {
            if test(inst) {
                found.push(inst);
            }
        });
        found
    }

    /// The instructions of all functions that `test` accepts.
    pub fn find(&self, mut test: impl FnMut(Id) -> bool) -> Vec<Id> {
        self.functions.iter().flat_map(|&function| self.find_inside(function, &mut test)).collect()
    }

    fn has_met(&self, op: Op) -> bool {
        self.met[op.number() as usize % MET_OPS]
    }

    /// Whether any node has one of these opcodes. Much quicker than a walk.
    #[inline]
    pub fn has_op(&self, ops: &[Op]) -> bool {
        ops.iter().any(|&op| self.has_met(op) && self.with_op(op).next().is_some())
    }

    /// The constructs of all functions, in no particular order.
    pub fn constructs(&self) -> impl Iterator<Item = Id> {
        self.constructs.iter().copied().filter(|construct| self.ops[construct.index()] != Op::Removed)
    }

    pub fn has_constructs(&self) -> bool {
        self.constructs().next().is_some()
    }

    pub fn has_loops(&self) -> bool {
        self.all_loops().next().is_some()
    }

    /// All loops, in no particular order.
    pub fn all_loops(&self) -> impl Iterator<Item = Id> {
        self.constructs.iter().copied().filter(|construct| self.ops[construct.index()] == Op::Loop)
    }

    /// The nodes with this opcode, in no particular order. Much quicker than a walk.
    pub fn with_op(&self, op: Op) -> impl Iterator<Item = Id> {
        let mask = move |chunk: &[Op; 32]| {
            (0..).zip(chunk).fold(0u32, |mask, (bit, &other)| mask | u32::from(other == op) << bit)
        };
        // Blank nodes fill the last chunk.
        let chunks = if self.has_met(op) { self.node_count().div_ceil(32) } else { 0 };
        let mut masks = self.ops.as_chunks().0[..chunks].iter().map(mask).enumerate();
        let (mut chunk, mut left) = (0, 0);
        std::iter::from_fn(move || {
            if left == 0 {
                (chunk, left) = masks.find(|&(_, mask)| mask != 0)?;
            }
            let index = 32 * chunk + left.trailing_zeros() as usize;
            left &= left - 1;
            Some(Id::new(index))
        })
    }

    /// The variables of all functions, in no particular order.
    pub fn local_variables(&self) -> impl Iterator<Item = Id> {
        self.with_op(Op::Variable).filter(|&variable| !self.is_global(variable))
    }

    /// The instructions of all functions that have one of these opcodes, in program order.
    pub fn find_ops(&self, ops: &[Op]) -> Vec<Id> {
        if self.has_op(ops) { self.find(|inst| ops.contains(&self.op(inst))) } else { Vec::new() }
    }

    /// How many instructions a construct or a function holds, or `None` if more than `limit`.
    pub fn size_within(&self, construct: Id, limit: usize) -> Option<usize> {
        let mut size = 0;
        let over = self.any_inside(construct, &mut |_| {
            size += 1;
            size > limit
        });
        (!over).then_some(size)
    }

    /// The constructs around a node, innermost first, and last its function.
    pub fn ancestors(&self, node: Id) -> impl Iterator<Item = Id> {
        let up = |inst: Id| self.parent(self.parent(inst)).get();
        std::iter::successors(up(node), move |&inst| up(inst))
    }

    /// The instruction of `region` that is `inst` or holds it.
    pub fn ancestor_in(&self, region: Id, inst: Id) -> Option<Id> {
        std::iter::once(inst).chain(self.ancestors(inst)).find(|&inst| self.parent(inst) == region)
    }

    /// Whether control may leave through `inst` for anywhere but the instruction that follows it.
    pub fn may_escape(&self, inst: Id) -> bool {
        let mut inside = FxHashSet::default();
        let mut escapes = |inner: Id| {
            if self.op(inner).is_construct() {
                inside.extend(self.regions(inner).iter().copied().chain([inner]));
            }
            self.op(inner).is_leave() || self.target(inner).get().is_some_and(|target| !inside.contains(&target))
        };
        escapes(inst) || self.any_inside(inst, &mut escapes)
    }

    /// The exit test and the step of a loop that has the shape of a for-loop: its first control instruction is a
    /// conditional exit, and the last instruction before its back edge makes a parameter's next value.
    pub fn counted_parts(&self, construct: Id) -> Option<(Id, Id)> {
        let (body, back) = (self.body(construct), self.back_edge(construct)?);
        let exit = self.insts(body).find(|&inst| self.op(inst).effect().is_control())?;
        let step = self.prev(back);
        let steps = self.args(back).any(|next| next == step) && self.rough_effect(step).is_pure();
        (self.op(exit).is_conditional_jump() && self.target(exit) == construct && steps).then_some((exit, step))
    }
}
