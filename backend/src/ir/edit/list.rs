//! Putting instructions into regions, moving them and removing them.

use crate::grammar::Op;
use crate::ir::{Id, Ids, Label, Module, Node, Ty};

impl Module {
    fn link(&mut self, region: Id, prev: Id, next: Id, inst: Id) {
        let node = &mut self[inst];
        (node.parent, node.prev, node.next) = (region, prev, next);
        self[prev.get().unwrap_or(region)].next = inst;
        self[next.get().unwrap_or(region)].prev = inst;
    }

    fn unlink(&mut self, inst: Id) {
        let Node { parent, prev, next, .. } = self[inst];
        if parent.is_some() {
            self[prev.get().unwrap_or(parent)].next = next;
            self[next.get().unwrap_or(parent)].prev = prev;
        }
    }

    pub fn append(&mut self, region: Id, inst: Id) {
        self.link(region, self.terminator(region), Id::NONE, inst);
    }

    /// Appends instructions that are in no region yet.
    pub fn append_all(&mut self, region: Id, insts: &[Id]) {
        let mut prev = self.terminator(region);
        let Some(&first) = insts.first() else { return };
        self[prev.get().unwrap_or(region)].next = first;
        for (index, &inst) in insts.iter().enumerate() {
            let node = &mut self[inst];
            (node.parent, node.prev, node.next) = (region, prev, insts.get(index + 1).copied().unwrap_or_default());
            prev = inst;
        }
        self[region].prev = prev;
    }

    pub fn append_jump(&mut self, region: Id, target: Id, args: &[Id]) -> Id {
        let jump = self.create_edge(Op::Jump, target, args);
        self.append(region, jump);
        jump
    }

    pub fn append_unreachable(&mut self, region: Id) {
        let unreachable = self.create(Op::Unreachable, Ty::NONE, &[], &[]);
        self.append(region, unreachable);
    }

    pub(in crate::ir) fn insert_before(&mut self, at: Id, inst: Id) {
        self.link(self.parent(at), self.prev(at), at, inst);
    }

    pub fn move_before(&mut self, at: Id, inst: Id) {
        self.unlink(inst);
        self.insert_before(at, inst);
    }

    pub fn move_to_start(&mut self, region: Id, inst: Id) {
        self.unlink(inst);
        self.insert_before(self.first(region), inst);
    }

    /// Moves the instructions from `from` up to but not including `until` (none: to the end) before `at`.
    pub fn move_range_before(&mut self, at: Id, mut from: Id, until: Id) {
        while from != until {
            let next = self.next(from);
            self.move_before(at, from);
            from = next;
        }
    }

    /// Moves `from` and all that follows it to the end of another region.
    pub fn move_rest(&mut self, region: Id, mut from: Id) {
        while from.is_some() {
            let next = self.next(from);
            self.unlink(from);
            self.append(region, from);
            from = next;
        }
    }

    /// Removes an instruction with the regions that it holds, and returns the instruction that followed.
    pub fn remove(&mut self, inst: Id) -> Id {
        self.unlink(inst);
        self.erase(inst, &mut |_| ());
        self.next(inst)
    }

    /// Removes `from` and all that follows it.
    pub fn remove_rest(&mut self, mut from: Id) {
        while from.is_some() {
            from = self.remove(from);
        }
    }

    /// Removes an instruction, then every producer that this leaves unused and that has no effect.
    ///
    /// Returns a cursor to where it stood: the first surviving instruction after it, or none at the end of its region.
    /// Producers stand before their users, so the cursor is valid whichever neighbours went too.
    pub fn remove_with_operands(&mut self, inst: Id) -> Id {
        let mut work = Ids::new();
        self.unlink(inst);
        self.erase(inst, &mut |unused| work.push(unused));
        self.remove_unused(work);
        self.next(inst)
    }

    /// Removes those of `work` that are unused and have no effect, and what dies with them.
    pub fn remove_unused(&mut self, mut work: Ids) {
        while let Some(value) = work.pop() {
            if self.uses(value) == 0 && !self.is_global(value) && self.rough_effect(value).is_removable() {
                self.unlink(value);
                self.erase(value, &mut |unused| work.push(unused));
            }
        }
    }

    pub(in crate::ir) fn erase(&mut self, id: Id, unused: &mut impl FnMut(Id)) {
        self.release_args(id, unused);
        if self.op(id) == Op::Region {
            let mut inst = self.first(id);
            while inst.is_some() {
                self.erase(inst, unused);
                inst = self.next(inst);
            }
        }
        self.set_op(id, Op::Removed);
        if self[id].label != 0 {
            let Label { params, regions, .. } = std::mem::take(self.label_mut(id));
            (0..params.len()).for_each(|index| self.set_op(self.ids.get(params, index), Op::Removed));
            (0..regions.len()).for_each(|index| self.erase(self.ids.get(regions, index), unused));
        }
    }
}
