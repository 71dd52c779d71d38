//! Finds the latest instruction that computes the same as another.

use super::{HashIndex, Id, Module, Table};

/// Most instructions are the first to use their newest operand. They are kept with it, and need no hash.
pub struct Numbering {
    firsts: Table<Id>,
    others: HashIndex,
}

impl Numbering {
    pub fn new(m: &Module) -> Numbering {
        Numbering { firsts: m.table(), others: HashIndex::with_capacity(m.node_count() / 12) }
    }

    /// Notes a parameter by a hash of the caller's, and returns what was noted last with that hash.
    pub fn exchange(&mut self, hash: u32, param: Id) -> Option<Id> {
        std::mem::replace(self.others.slot(hash), param).get()
    }

    /// Returns the equal instruction that was noted last if `is_usable` accepts it, and otherwise notes this one.
    /// No operand may have been replaced since [`Module::compress_args`].
    #[inline(always)]
    pub fn equal(&mut self, m: &Module, inst: Id, is_usable: impl FnOnce(Id) -> bool) -> Option<Id> {
        let args = m.stored_args(inst);
        let rank = |arg: Option<&Id>| {
            let arg = arg.copied().unwrap_or_default();
            std::hint::select_unpredictable(m.is_constant(arg), Id::NONE, arg)
        };
        let newest = rank(args.first()).max(rank(args.last()));
        let first = &mut self.firsts[newest];
        if first.is_none() {
            *first = inst;
            return None;
        }
        let is_equal = |other: Id| m.op(other) == m.op(inst) && m.same_value(other, inst);
        let is_first = is_equal(*first);
        let slot = if is_first { first } else { self.others.slot(m.compressed_hash(inst)) };
        let earlier = *slot;
        if earlier != inst && (is_first || is_equal(earlier)) && is_usable(earlier) {
            return Some(earlier);
        }
        *slot = inst;
        None
    }
}
