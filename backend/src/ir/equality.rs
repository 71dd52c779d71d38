//! Whether two instructions have the same value.

use cranelift_entity::EntityRef;

use super::{Attrs, Id, Module};
use crate::grammar::Op;

impl Module {
    /// A hash of all that decides an instruction's value.
    #[inline(always)]
    pub(super) fn value_hash(&self, id: Id) -> u64 {
        hash_value(self.op(id), self.ty(id), self[id].attrs, self.args(id), self.lits(id))
    }

    /// The same in half the room, for tables in which a rare collision only loses a reuse.
    #[inline(always)]
    pub fn short_hash(&self, id: Id) -> u32 {
        self.value_hash(id) as u32
    }

    /// Whether two instructions compute the same from the same operands.
    pub fn same_value(&self, a: Id, b: Id) -> bool {
        let (x, y) = (&self[a], &self[b]);
        let is_swapped = || self.op(a).is_commutative() && self.args(a).eq(self.args(b).rev());
        (self.op(a), x.ty, x.attrs) == (self.op(b), y.ty, y.attrs)
            && self.lits(a).iter().eq(self.lits(b))
            && (self.args(a).eq(self.args(b)) || is_swapped())
    }
}

#[inline]
pub(super) fn hash_value(op: Op, ty: Id, attrs: Attrs, mut args: impl Iterator<Item = Id>, lits: &[u32]) -> u64 {
    let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let head = mix((ty.index() as u64) << 32, u64::from(op.number() ^ attrs.number() << 13));
    let hash = if op.is_commutative() {
        let [a, b] = [args.next(), args.next()].map(|arg| arg.unwrap_or_default().index() as u64);
        mix(mix(head, a.min(b)), a.max(b))
    } else {
        args.fold(head, |hash, arg| mix(hash, arg.index() as u64))
    };
    lits.iter().fold(hash, |hash, &lit| mix(hash, lit.into()))
}
