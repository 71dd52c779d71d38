//! Putting instructions into regions, moving them and removing them.

use super::labels::Label;
use super::module::Node;
use super::{Id, Ids, Module};
use crate::grammar::Op;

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
        let unreachable = self.create(Op::Unreachable, Id::NONE, &[], &[]);
        self.append(region, unreachable);
    }

    pub fn insert_before(&mut self, at: Id, inst: Id) {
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

    /// Ends a region before `from`, with a jump.
    pub fn cut_with_jump(&mut self, from: Id, target: Id, args: &[Id]) -> Id {
        let jump = self.create_edge(Op::Jump, target, args);
        self[jump].loc = self[from].loc;
        self.insert_before(from, jump);
        self.remove_rest(from);
        jump
    }

    /// Removes what follows a construct whose end nothing reaches. Returns whether there was anything.
    pub fn cut_after(&mut self, construct: Id) -> bool {
        let next = self.next(construct);
        if self.op(next) == Op::Unreachable && self.params(construct).is_empty() {
            return false;
        }
        self.remove_rest(next);
        self.retain_params(construct, |_, _| false);
        self.append_unreachable(self.parent(construct));
        true
    }

    /// Makes a block around nothing yet, before a construct, and makes its results stand for the construct's.
    pub fn block_in_place_of(&mut self, construct: Id) -> (Id, Id) {
        let (block, body) = self.before(construct).block();
        self.take_over_results(block, construct);
        (block, body)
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

    pub(super) fn erase(&mut self, id: Id, unused: &mut impl FnMut(Id)) {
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

    /// Puts the instructions of one region of a construct in the construct's place, and drops its other regions.
    /// No edge in that region but its terminator may go to the construct's end.
    ///
    /// Returns the instruction that now stands in its place.
    pub fn dissolve(&mut self, construct: Id, region: Id) -> Id {
        let (mut first, last) = (self.first(region), self.terminator(region));
        self.move_range_before(construct, first, last);
        if self.target(last) != construct {
            self.move_before(construct, last);
            self.remove_rest(construct);
            return first;
        }
        self.bind_params(construct, &self.edge_args(last));
        let next = self.remove_with_operands(construct);
        if first == last {
            return next;
        }
        // A removed instruction still knows the one that followed it.
        while self.is_removed(first) {
            first = self.next(first);
        }
        first
    }
}
