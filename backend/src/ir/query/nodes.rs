//! A node's opcode, operands and place.

use cranelift_entity::EntityRef;

use crate::grammar::Op;
use crate::ir::{Id, Ids, Module, Ty};

impl Module {
    /// Follows replacements to the value that stands for `id` now.
    pub fn resolve(&self, mut id: Id) -> Id {
        while let Some(next) = self.forward[id.index()].get() {
            id = next;
        }
        id
    }

    pub(in crate::ir) fn is_replaced(&self, id: Id) -> bool {
        self.forward[id.index()].is_some()
    }

    pub fn op(&self, id: impl Into<Id>) -> Op {
        self[id.into()].op
    }

    pub fn ty(&self, id: Id) -> Ty {
        self[id].ty
    }

    /// An id operand, or none past the last.
    #[inline]
    pub fn arg(&self, id: impl Into<Id>, index: usize) -> Id {
        self.resolve(self.ids.get(self[id.into()].args, index))
    }

    #[inline]
    pub fn args(&self, id: impl Into<Id>) -> impl DoubleEndedIterator<Item = Id> + ExactSizeIterator + Clone {
        self.ids[self[id.into()].args].iter().map(|&arg| self.resolve(arg))
    }

    /// The operands, of which some may have been replaced.
    #[inline]
    pub fn stored_args(&self, id: Id) -> &[Id] {
        &self.ids[self[id].args]
    }

    pub fn arg_count(&self, id: impl Into<Id>) -> usize {
        self[id.into()].args.len()
    }

    pub fn arg_list(&self, id: Id) -> Ids {
        let mut args = Ids::new();
        self.args(id).for_each(|arg| args.push(arg));
        args
    }

    /// The literal operands.
    #[inline]
    pub fn lits(&self, id: impl Into<Id>) -> &[u32] {
        &self.words[self[id.into()].lits]
    }

    pub fn uses(&self, id: Id) -> u32 {
        self[id].uses
    }

    pub fn is_removed(&self, id: Id) -> bool {
        self.op(id) == Op::Removed
    }

    pub fn is_global(&self, id: Id) -> bool {
        self[id].parent.is_none()
    }

    pub fn parent(&self, id: Id) -> Id {
        self[id].parent
    }

    pub fn next(&self, inst: Id) -> Id {
        self[inst].next
    }

    pub fn prev(&self, inst: Id) -> Id {
        self[inst].prev
    }

    pub fn first(&self, region: Id) -> Id {
        self[region].next
    }

    pub fn terminator(&self, region: Id) -> Id {
        self[region].prev
    }

    /// The region in which a value is defined; none for a global.
    #[inline]
    pub fn region_of(&self, value: Id) -> Id {
        let parent = self.parent(value);
        if self.op(parent).is_construct() && self.op(value) == Op::Param { self.parent(parent) } else { parent }
    }

    /// Whether `node` is `ancestor` or lies inside it. A construct's results count as inside it.
    pub fn contains(&self, ancestor: Id, mut node: Id) -> bool {
        while node.is_some() && node != ancestor {
            node = self.parent(node);
        }
        node.is_some()
    }

    /// Whether an Invariant output depends on an instruction or a construct. Another shader that computes the same
    /// must get the same code, so no choice that weighs the code around it may change it, and no inexact rule.
    #[inline]
    pub fn is_fixed(&self, id: Id) -> bool {
        self.has_invariant && self.fixed[id]
    }
}
