//! Reading decorations.

use spirv::Decoration as Kind;

use crate::grammar::Op;
use crate::ir::{Attrs, Decoration, Flags, Id, Module};

impl Module {
    pub fn is_decorated(&self, id: Id) -> bool {
        self[id].attrs != Attrs::default()
    }

    pub(in crate::ir) fn set(&self, attrs: Attrs) -> &[Decoration] {
        &self.attrs.pool[self.attrs.sets[attrs.0 as usize].0.clone()]
    }

    pub fn decorations(&self, id: impl Into<Id>) -> &[Decoration] {
        self.set(self[id.into()].attrs)
    }

    /// The flags of a node's own decorations.
    pub fn decoration_flags(&self, id: Id) -> Flags {
        self.attrs.sets[self[id].attrs.0 as usize].1
    }

    /// Whether a node has a decoration with any of these flags.
    pub fn has(&self, id: impl Into<Id>, flags: Flags) -> bool {
        let id = id.into();
        self.is_decorated(id) && self.decoration_flags(id).intersects(flags)
    }

    /// The first operand of a decoration of a node, or of one of its members.
    #[inline]
    pub fn decoration(&self, id: impl Into<Id>, member: Option<u32>, kind: Kind) -> Option<u32> {
        let found = self.decorations(id).iter().find(|found| found.number == kind as u32 && found.member == member)?;
        self.words[found.lits].first().copied()
    }

    pub fn same_decorations(&self, a: Id, b: Id) -> bool {
        self[a].attrs == self[b].attrs
    }

    /// All that tells a decoration from another.
    pub fn decoration_key(&self, found: &Decoration) -> (Op, Option<u32>, u32, &[Id], &[u32]) {
        (found.op, found.member, found.number, &self.ids[found.ids], &self.words[found.lits])
    }
}
