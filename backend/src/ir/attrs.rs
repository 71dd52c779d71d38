//! Decorations, as interned sets.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};
use spirv::Decoration as Kind;

use super::{Id, Module, Span};
use crate::grammar::Op;

/// One decoration: its instruction without the target.
#[derive(Clone, Copy)]
pub struct Decoration {
    pub op: Op,
    /// The struct member that is decorated, if it is not the target as a whole.
    pub member: Option<u32>,
    /// The number of its [`Kind`].
    pub number: u32,
    pub flags: Flags,
    /// The operands after that. They are all of one kind.
    pub ids: Span,
    pub lits: Span,
}

impl Decoration {
    pub fn kind(&self) -> Option<Kind> {
        Kind::from_u32(self.number)
    }

    /// Whether this stands only on types and on what the interface has, which are never compared.
    fn is_declarative(&self) -> bool {
        use Kind::{ArrayStride, Binding, Block, BuiltIn, Location, SpecId};
        self.member.is_some()
            || matches!(self.kind(), Some(ArrayStride | Binding | Block | BuiltIn | Location | SpecId))
    }
}

impl Flags {
    fn of(decoration: u32) -> Flags {
        match Kind::from_u32(decoration) {
            Some(Kind::NonUniform) => Flags::NON_UNIFORM,
            Some(Kind::RelaxedPrecision) => Flags::RELAXED,
            Some(Kind::NoContraction | Kind::FPFastMathMode) => Flags::FLOAT_MODE,
            Some(Kind::NoSignedWrap | Kind::NoUnsignedWrap | Kind::Uniform | Kind::UniformId) => Flags::ASSERTS,
            Some(Kind::Volatile) => Flags::VOLATILE,
            Some(Kind::Coherent) => Flags::COHERENT,
            Some(Kind::NonWritable) => Flags::NON_WRITABLE,
            Some(Kind::Restrict) => Flags::RESTRICT,
            Some(Kind::Aliased) => Flags::ALIASED,
            Some(Kind::BufferBlock) => Flags::BUFFER_BLOCK,
            Some(Kind::AliasedPointer | Kind::RestrictPointer | Kind::UserSemantic | Kind::UserTypeGOOGLE) => {
                Flags::NOTE
            }
            _ => Flags::OTHER,
        }
    }
}

bitflags::bitflags! {
    /// Facts about a node that are asked for often.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const NON_UNIFORM = 1 << 0;
        const RELAXED = 1 << 1;
        const FLOAT_MODE = 1 << 2;
        /// A promise about the value that holds only where the instruction stands.
        const ASSERTS = 1 << 3;
        const VOLATILE = 1 << 4;
        const COHERENT = 1 << 5;
        const NON_WRITABLE = 1 << 6;
        const RESTRICT = 1 << 7;
        const ALIASED = 1 << 8;
        const BUFFER_BLOCK = 1 << 9;
        /// A decoration that can go with its target.
        const NOTE = 1 << 10;
        /// Any other decoration. It may change what an instruction computes.
        const OTHER = 1 << 11;
        /// A loop with its test first and its step last: a for-loop.
        const COUNTED = 1 << 12;
        /// A loop that a pass made from another, and that is not to be unrolled again.
        const UNROLLED = 1 << 13;
        /// A loop whose test is to stay out of its header, so that no decompiler takes it for a for-loop.
        const ENDLESS = 1 << 14;
        /// For the reader: the node is a type, which no loop is, or was defined inside a function.
        const TYPE = 1 << 14;
        const LOCAL = 1 << 15;
    }
}

impl Flags {
    /// Memory that others may change or watch between two accesses.
    pub const SHARED: Flags = Flags::VOLATILE.union(Flags::COHERENT);
}

/// A set of decorations. Equal sets have equal handles; the default is the empty set.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Attrs(u32);

impl Attrs {
    pub(super) fn number(self) -> u32 {
        self.0
    }
}

#[derive(Clone)]
pub(super) struct AttrTable {
    /// The decorations of all sets, one set after another.
    pool: Vec<Decoration>,
    sets: Vec<(Range<usize>, Flags)>,
    /// By hash. Only sets that a value could have.
    handles: FxHashMap<u64, Attrs>,
}

impl Default for AttrTable {
    fn default() -> Self {
        AttrTable { pool: Vec::new(), sets: vec![Default::default()], handles: FxHashMap::default() }
    }
}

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

    /// All that tells a decoration from another.
    pub fn decoration_key(&self, found: &Decoration) -> (Op, Option<u32>, u32, &[Id], &[u32]) {
        (found.op, found.member, found.number, &self.ids[found.ids], &self.words[found.lits])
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

    pub fn is_decorated(&self, id: Id) -> bool {
        self[id].attrs != Attrs::default()
    }

    fn set(&self, attrs: Attrs) -> &[Decoration] {
        &self.attrs.pool[self.attrs.sets[attrs.0 as usize].0.clone()]
    }

    pub fn decorations(&self, id: Id) -> &[Decoration] {
        self.set(self[id].attrs)
    }

    /// The flags of a node's own decorations.
    pub fn decoration_flags(&self, id: Id) -> Flags {
        self.attrs.sets[self[id].attrs.0 as usize].1
    }

    /// Whether a node has a decoration with any of these flags.
    pub fn has(&self, id: Id, flags: Flags) -> bool {
        self.is_decorated(id) && self.decoration_flags(id).intersects(flags)
    }

    /// The first operand of a decoration of a node, or of one of its members.
    #[inline]
    pub fn decoration(&self, id: Id, member: Option<u32>, kind: Kind) -> Option<u32> {
        let found = self.decorations(id).iter().find(|found| found.number == kind as u32 && found.member == member)?;
        self.words[found.lits].first().copied()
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

    pub fn same_decorations(&self, a: Id, b: Id) -> bool {
        self[a].attrs == self[b].attrs
    }
}
