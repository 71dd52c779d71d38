//! Decorations, as interned sets.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};
use spirv::Decoration as Kind;

use super::{Id, Ids, Lits, Module};
use crate::grammar::Op;

/// One decoration: its instruction without the target.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Decoration {
    pub op: Op,
    pub ids: Ids,
    pub lits: Lits,
}

impl Decoration {
    /// The struct member that is decorated, if it is not the target as a whole.
    pub fn member(&self) -> Option<u32> {
        matches!(self.op, Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT).then(|| self.lits[0])
    }

    fn kind_and_operands(&self) -> &[u32] {
        &self.lits[usize::from(self.member().is_some())..]
    }

    pub fn kind(&self) -> Option<Kind> {
        Kind::from_u32(self.kind_and_operands()[0])
    }

    pub fn operands(&self) -> &[u32] {
        &self.kind_and_operands()[1..]
    }

    pub fn flags(&self) -> Flags {
        match self.kind() {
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
    pub struct Flags: u32 {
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
        /// For the reader: the node is a type, or was defined inside a function.
        const TYPE = 1 << 14;
        const LOCAL = 1 << 15;
        /// A loop whose test is to stay out of its header, so that no decompiler takes it for a for-loop.
        const ENDLESS = 1 << 16;
    }
}

/// A set of decorations. Equal sets have equal handles; the default is the empty set.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Attrs(u32);

#[derive(Clone)]
pub(super) struct AttrTable {
    /// The decorations of all sets, one set after another.
    pool: Vec<Decoration>,
    sets: Vec<(Range<usize>, Flags)>,
    /// By hash. Only sets that a value could have: those of structs are long, and are never compared.
    handles: FxHashMap<u64, Attrs>,
}

impl Default for AttrTable {
    fn default() -> Self {
        AttrTable { pool: Vec::new(), sets: vec![Default::default()], handles: FxHashMap::default() }
    }
}

impl Module {
    pub fn intern_attrs(&mut self, set: impl IntoIterator<Item = Decoration>) -> Attrs {
        let AttrTable { pool, sets, handles } = &mut self.attrs;
        let (start, handle) = (pool.len(), Attrs(sets.len() as u32));
        pool.extend(set);
        let set = &pool[start..];
        if set.is_empty() {
            return Attrs::default();
        }
        if set.iter().all(|decoration| decoration.member().is_none()) {
            let known = *handles.entry(FxBuildHasher.hash_one(set)).or_insert(handle);
            if known != handle && pool[sets[known.0 as usize].0.clone()] == *set {
                pool.truncate(start);
                return known;
            }
        }
        let mut own = Flags::empty();
        for decoration in set {
            let flags = decoration.flags();
            self.decorated |= flags;
            own |= if decoration.member().is_none() { flags } else { Flags::empty() };
        }
        sets.push((start..pool.len(), own));
        handle
    }

    /// Makes room for this many more decorations.
    pub fn reserve_attrs(&mut self, count: usize) {
        self.attrs.pool.reserve(count);
        self.attrs.sets.reserve(count);
        self.attrs.handles.reserve(count.min(1 << 10));
    }

    pub fn decorations(&self, id: Id) -> &[Decoration] {
        &self.attrs.pool[self.attrs.sets[self[id].attrs.0 as usize].0.clone()]
    }

    /// The flags of a node's own decorations.
    pub fn decoration_flags(&self, id: Id) -> Flags {
        self.attrs.sets[self[id].attrs.0 as usize].1
    }

    /// Whether a node has a decoration with any of these flags.
    pub fn has(&self, id: Id, flags: Flags) -> bool {
        self[id].attrs != Attrs::default() && self.decoration_flags(id).intersects(flags)
    }

    /// The first operand of a decoration of a node, or of one of its members.
    pub fn decoration(&self, id: Id, member: Option<u32>, kind: Kind) -> Option<u32> {
        let mut own = self.decorations(id).iter().filter(|found| found.member() == member);
        let found = own.find(|found| found.kind_and_operands()[0] == kind as u32);
        found?.operands().first().copied()
    }

    /// Those of a node's decorations that have any of these flags.
    pub fn attrs_with(&mut self, id: Id, flags: Flags) -> Attrs {
        if flags.contains(self.decoration_flags(id)) {
            return self[id].attrs;
        }
        let set = self.decorations(id).iter().filter(|decoration| flags.intersects(decoration.flags())).cloned();
        self.intern_attrs(set.collect::<Vec<_>>())
    }

    /// Drops those of a node's decorations that `keep` rejects.
    pub fn retain_decorations(&mut self, id: Id, keep: impl Fn(&Decoration) -> bool) {
        if !self.decorations(id).iter().all(&keep) {
            let set: Vec<_> = self.decorations(id).iter().filter(|decoration| keep(decoration)).cloned().collect();
            self[id].attrs = self.intern_attrs(set);
        }
    }

    /// Prepares an instruction to run where it might not have run.
    pub fn drop_assertions(&mut self, inst: Id) {
        self[inst].attrs = self.attrs_with(inst, !Flags::ASSERTS);
    }
}
