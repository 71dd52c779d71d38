//! Decorations, as interned sets.

use rustc_hash::FxHashMap;
use spirv::Decoration as Kind;
use std::ops::Range;

use super::Span;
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
    pub(super) fn is_declarative(&self) -> bool {
        use Kind::{ArrayStride, Binding, Block, BuiltIn, Location, SpecId};
        self.member.is_some()
            || matches!(self.kind(), Some(ArrayStride | Binding | Block | BuiltIn | Location | SpecId))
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
        /// A loop whose test is to stay out of its header, so that no decompiler takes it for a for-loop.
        const ENDLESS = 1 << 14;
        /// For the reader: the node is a type.
        const TYPE = 1 << 15;
        /// For the reader: the node was defined inside a function.
        const LOCAL = 1 << 16;
    }
}

impl Flags {
    pub(super) fn of(decoration: u32) -> Flags {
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

impl Flags {
    /// Memory that others may change or watch between two accesses.
    pub const SHARED: Flags = Flags::VOLATILE.union(Flags::COHERENT);
}

/// A set of decorations. Equal sets have equal handles; the default is the empty set.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Attrs(pub u32);

#[derive(Clone)]
pub(super) struct AttrTable {
    /// The decorations of all sets, one set after another.
    pub pool: Vec<Decoration>,
    pub sets: Vec<(Range<usize>, Flags)>,
    /// By hash. Only sets that a value could have.
    pub handles: FxHashMap<u64, Attrs>,
}

impl Default for AttrTable {
    fn default() -> Self {
        AttrTable { pool: Vec::new(), sets: vec![Default::default()], handles: FxHashMap::default() }
    }
}
