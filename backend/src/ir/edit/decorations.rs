//! Making sets of decorations.

use rustc_hash::FxHasher;
use spirv::Decoration as Kind;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use crate::grammar::Op;
use crate::ir::{AttrTable, Attrs, Decoration, Flags, Id, Module, Span};

impl Module {
    /// A decoration whose literals start with its member, if it has one, and its kind.
    #[inline]
    pub fn read_decoration(&self, op: Op, ids: Span, lits: Span) -> Decoration {
        let is_member = matches!(op, Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT);
        let (words, at) = (&self.words[lits], usize::from(is_member));
        let (member, number) = (is_member.then_some(words[0]), words[at]);
        Decoration { op, member, number, flags: Flags::of(number), ids, lits: lits.skip(at + 1) }
    }

    fn new_decoration(&mut self, op: Op, lits: &[u32]) -> Decoration {
        let lits = self.words.add(lits);
        self.read_decoration(op, Span::default(), lits)
    }

    fn intern_attrs(&mut self, set: impl IntoIterator<Item = Decoration>) -> Attrs {
        let (start, handle) = (self.attrs.pool.len(), Attrs(self.attrs.sets.len() as u32));
        self.attrs.pool.extend(set);
        if self.attrs.pool.len() == start {
            return Attrs::default();
        }
        if !self.attrs.pool[start..].iter().any(Decoration::is_declarative) {
            let mut hasher = FxHasher::default();
            self.attrs.pool[start..].iter().for_each(|found| self.decoration_key(found).hash(&mut hasher));
            let known = *self.attrs.handles.entry(hasher.finish()).or_insert(handle);
            let keys = |range: Range<usize>| self.attrs.pool[range].iter().map(|found| self.decoration_key(found));
            if known != handle
                && keys(self.attrs.sets[known.0 as usize].0.clone()).eq(keys(start..self.attrs.pool.len()))
            {
                self.attrs.pool.truncate(start);
                return known;
            }
        }
        let (AttrTable { pool, sets, .. }, mut own) = (&mut self.attrs, Flags::empty());
        for decoration in &pool[start..] {
            self.decorated |= decoration.flags;
            self.has_invariant |= decoration.number == Kind::Invariant as u32;
            own |= if decoration.member.is_none() { decoration.flags } else { Flags::empty() };
        }
        sets.push((start..pool.len(), own));
        handle
    }

    /// Makes room for this many more decorations.
    pub fn reserve_attrs(&mut self, count: usize) {
        self.attrs.pool.reserve(count);
        self.attrs.sets.reserve(count);
    }

    /// Those of a node's decorations that `keep` accepts.
    pub(super) fn attrs_where(&mut self, id: Id, keep: impl Fn(&Decoration) -> bool) -> Attrs {
        if self.decorations(id).iter().all(&keep) {
            return self[id].attrs;
        }
        let set: Vec<_> = self.decorations(id).iter().filter(|decoration| keep(decoration)).copied().collect();
        self.intern_attrs(set)
    }

    /// One set, with the kinds that only the other has.
    pub(super) fn joined_attrs(&mut self, own: Attrs, other: Attrs) -> Attrs {
        if own == Attrs::default() || own == other {
            return other;
        }
        let is_new =
            |new: &&Decoration| !self.set(own).iter().any(|old| (old.member, old.number) == (new.member, new.number));
        let set: Vec<_> = self.set(own).iter().chain(self.set(other).iter().filter(is_new)).copied().collect();
        self.intern_attrs(set)
    }

    /// Drops those of a node's decorations that `keep` rejects.
    pub fn retain_decorations(&mut self, id: Id, keep: impl Fn(&Decoration) -> bool) {
        self[id].attrs = self.attrs_where(id, keep);
    }

    /// Adds a decoration whose literals start with its member, if it has one, and its kind.
    pub fn decorate(&mut self, id: Id, op: Op, lits: &[u32]) {
        let decoration = self.new_decoration(op, lits);
        let added = self.intern_attrs([decoration]);
        self[id].attrs = self.joined_attrs(self[id].attrs, added);
    }

    /// For declarations, and for the reader. What a pass makes from an instruction inherits its decorations.
    pub fn set_decorations(&mut self, id: Id, set: impl IntoIterator<Item = Decoration>) {
        debug_assert!(self.is_global(id));
        self[id].attrs = self.intern_attrs(set);
    }
}
