//! Making instructions, changing their operands and replacing them.

use cranelift_entity::EntityRef;

use crate::grammar::Op;
use crate::ir::{Edit, Id, Module, Span, Ty};

impl Module {
    /// A new instruction that is in no region yet.
    pub fn create(&mut self, op: Op, ty: Ty, args: &[Id], lits: &[u32]) -> Id {
        let (id, args, lits) = (self.add_blank(), self.ids.add(args), self.words.add(lits));
        self.define(id, op, ty, args, lits);
        id
    }

    /// Fills in a node that has no operands yet.
    #[inline(always)]
    pub fn define(&mut self, id: Id, op: Op, ty: Ty, args: Span, lits: Span) {
        self.set_op(id, op);
        let node = &mut self[id];
        (node.ty, node.lits) = (ty, lits);
        self.own_args(id, args);
    }

    /// Gives a node that has no operands this list of them.
    #[inline(always)]
    fn own_args(&mut self, id: Id, args: Span) {
        self[id].args = args;
        for arg in &mut self.ids[args] {
            while let Some(next) = self.forward[arg.index()].get() {
                *arg = next;
            }
            self.nodes[arg.index()].uses += 1;
        }
    }

    pub fn set_lits(&mut self, id: Id, lits: &[u32]) {
        self[id].lits = self.words.add(lits);
    }

    /// Gives a node the literals of another.
    pub fn copy_lits(&mut self, id: Id, from: Id) {
        self[id].lits = self[from].lits;
    }

    pub fn set_args(&mut self, id: Id, args: &[Id]) {
        self.release_args(id, &mut |_| ());
        let args = self.ids.add(args);
        self.own_args(id, args);
    }

    /// Makes an instruction another operation, and removes what only its old operands kept alive.
    pub fn rewrite(&mut self, inst: Id, op: Op, args: &[Id], lits: &[u32]) {
        let old = self.arg_list(inst);
        self.note_edit(inst, self.fold_to(inst, op, args));
        self.set_args(inst, args);
        self.set_op(inst, op);
        self.set_lits(inst, lits);
        self.remove_unused(old);
    }

    pub fn push_arg(&mut self, id: Id, arg: Id) {
        let arg = self.resolve(arg);
        self[arg].uses += 1;
        self[id].args = self.ids.push(self[id].args, arg);
    }

    pub fn set_arg(&mut self, id: Id, index: usize, arg: Id) {
        let (old, arg) = (self.arg(id, index), self.resolve(arg));
        self[old].uses -= 1;
        self[arg].uses += 1;
        let args = self[id].args;
        self.ids[args][index] = arg;
    }

    /// Makes the way to each operand short again: replacements lengthen it.
    #[inline]
    pub fn compress_args(&mut self, id: Id) {
        let args = self[id].args;
        for arg in &mut self.ids[args] {
            while let Some(next) = self.forward[arg.index()].get() {
                *arg = next;
            }
        }
    }

    pub(super) fn release_args(&mut self, id: Id, unused: &mut impl FnMut(Id)) {
        let args = std::mem::take(&mut self[id].args);
        for index in 0..args.len() {
            let arg = self.resolve(self.ids.get(args, index));
            self[arg].uses -= 1;
            if self[arg].uses == 0 {
                unused(arg);
            }
        }
    }

    /// Makes every use of `old` a use of `new`, in constant time.
    pub fn replace_uses(&mut self, old: Id, new: Id) {
        let new = self.resolve(new);
        debug_assert!(old != new && self.forward[old.index()].is_none());
        self.forward[old.index()] = new;
        self[new].uses += std::mem::take(&mut self[old].uses);
    }

    pub fn turn_into_copy(&mut self, id: Id, value: Id) {
        self.note_edit(id, Edit::Copy);
        self.set_op(id, Op::CopyObject);
        self.set_lits(id, &[]);
        self.set_args(id, &[value]);
    }

    /// Puts a value in an instruction's place, and returns the instruction that follows.
    pub fn replace(&mut self, inst: Id, value: Id) -> Id {
        if self.loses_non_uniform(inst, self.resolve(value)) {
            self.turn_into_copy(inst, value);
            return self.next(inst);
        }
        self.replace_uses(inst, value);
        self.remove_with_operands(inst)
    }

    /// The same, but its operands stay though they may now be unused.
    #[inline]
    pub fn replace_alone(&mut self, inst: Id, value: Id) {
        if self.loses_non_uniform(inst, self.resolve(value)) {
            return self.turn_into_copy(inst, value);
        }
        self.replace_uses(inst, value);
        self.remove(inst);
    }
}
