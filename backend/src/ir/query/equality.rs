//! Whether two instructions have the same value.

use cranelift_entity::EntityRef;

use crate::grammar::Op;
use crate::ir::{Attrs, Id, Module, Ty};

impl Module {
    /// A hash of all that decides an instruction's value.
    #[inline(always)]
    pub(in crate::ir) fn value_hash(&self, id: Id) -> u32 {
        hash_value(self.op(id), self.ty(id), self[id].attrs, self.args(id), self.lits(id))
    }

    /// The same, where no operand has been replaced since [`Module::compress_args`].
    #[inline(always)]
    pub(in crate::ir) fn compressed_hash(&self, id: Id) -> u32 {
        let node = &self[id];
        let hash = hash_value(self.op(id), node.ty, node.attrs, self.ids[node.args].iter().copied(), self.lits(id));
        debug_assert_eq!(hash, self.value_hash(id));
        hash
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

#[inline(always)]
pub(in crate::ir) fn hash_value(op: Op, ty: Ty, attrs: Attrs, args: impl Iterator<Item = Id>, lits: &[u32]) -> u32 {
    let mix = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let head = mix((ty.node().index() as u64) << 32, u64::from(op.number() ^ attrs.0 << 13));
    // Without a turn between them, the order of the operands does not count. A branch here would be mispredicted.
    let turn = if op.is_commutative() { 0 } else { 7 };
    // Squared, as sums of linear terms would be equal for many pairs.
    let spread = |arg: Id| mix(head, arg.index() as u64).wrapping_pow(2);
    let hash = args.fold(head, |hash, arg| hash.rotate_left(turn).wrapping_add(spread(arg)));
    (lits.iter().fold(hash, |hash, &lit| mix(hash, lit.into())).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
