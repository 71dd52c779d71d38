//! The names of nodes.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;

/// Names a node.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);
entity_impl!(Id, "%");

impl Id {
    /// No node: the type of what has no value, the parent of a global, the end of a list.
    pub const NONE: Id = Id(0);
    pub(super) const MAX: Id = Id(u32::MAX);

    pub fn is_some(self) -> bool {
        self != Id::NONE
    }

    pub fn is_none(self) -> bool {
        self == Id::NONE
    }

    pub fn get(self) -> Option<Id> {
        self.is_some().then_some(self)
    }
}

/// Names a node that is a type, so that a value cannot be passed where its type is meant, nor the other way round.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ty(Id);

impl Ty {
    pub const NONE: Ty = Ty(Id::NONE);

    /// For a node that is known to be a type by its opcode or its place.
    pub fn from_node(id: Id) -> Ty {
        Ty(id)
    }

    pub fn node(self) -> Id {
        self.0
    }

    pub fn is_some(self) -> bool {
        self.0.is_some()
    }

    pub fn is_none(self) -> bool {
        self.0.is_none()
    }

    pub fn get(self) -> Option<Ty> {
        self.is_some().then_some(self)
    }
}

impl From<Ty> for Id {
    fn from(ty: Ty) -> Id {
        ty.0
    }
}

pub type Ids = SmallVec<[Id; 4]>;
pub type Lits = SmallVec<[u32; 4]>;
/// The bits of each lane of a scalar or a vector, zero above the type's width.
pub type Lanes = SmallVec<[u64; 4]>;

/// A table with a default entry for every node.
pub type Table<T> = cranelift_entity::SecondaryMap<Id, T>;
