//! What is known of a type.

use spirv::StorageClass;

use super::{Flags, Ty};

/// A scalar type that the optimizer can compute with. Floats are IEEE 754 binary ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int(u32),
    Float(u32),
}

impl Scalar {
    pub fn width(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::Int(width) | Scalar::Float(width) => width,
        }
    }

    /// All of the type's bits.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// Reads bits as a two's complement number.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.width();
        (bits << unused) as i64 >> unused
    }

    pub fn is_int(self) -> bool {
        matches!(self, Scalar::Int(_))
    }
}

/// A scalar or a vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub scalar: Scalar,
    pub lanes: usize,
}

/// The answers to the commonest questions about a type, worked out when it is declared.
#[derive(Clone, Copy, Default)]
pub(super) struct TypeFacts {
    pub is_float: bool,
    pub width: u8,
    /// Zero for a type that has no [`Shape`].
    pub lanes: u8,
    /// For a vector.
    pub lane: Ty,
    /// For a pointer.
    pub class: Option<StorageClass>,
    pub pointee: Ty,
    /// For an array or a struct, the [`Flags::SHARED`] of the members at any depth.
    pub shared: Flags,
    pub holds: Holds,
}

bitflags::bitflags! {
    /// What a type is or has in it, not looking through pointers.
    #[derive(Clone, Copy, Default)]
    pub struct Holds: u8 {
        /// An image, a sampler or the like.
        const HANDLE = 1;
        const LOGICAL_POINTER = 2;
        const ADDRESS = 4;
        const ARRAY = 8;
        const RUNTIME_ARRAY = 16;
    }
}
