//! Data types with their layout in memory.

use std::fmt;
use std::sync::Arc;

/// A number or a boolean. Widths are in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scalar {
    /// A boolean, which takes four bytes as a specialization constant.
    Bool,
    /// A signed integer.
    Int(u32),
    /// An unsigned integer.
    Uint(u32),
    /// An IEEE 754 float.
    Float(u32),
    /// The upper half of a 32-bit float.
    BFloat16,
    /// A pointer into a physical storage buffer.
    Address,
}

impl Scalar {
    /// Its size in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Bool => 4,
            Self::Int(bits) | Self::Uint(bits) | Self::Float(bits) => bits / 8,
            Self::BFloat16 => 2,
            Self::Address => 8,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Uint(bits) => write!(f, "u{bits}"),
            Self::Float(bits) => write!(f, "f{bits}"),
            Self::BFloat16 => write!(f, "bf16"),
            Self::Address => write!(f, "address"),
        }
    }
}

/// A data type. Offsets and strides are in bytes, and zero where the module declares no layout.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// One value.
    Scalar(Scalar),
    /// So many adjacent values.
    Vector(Scalar, u32),
    /// Columns of values.
    Matrix {
        /// The component type.
        scalar: Scalar,
        /// The number of columns.
        columns: u32,
        /// The number of rows.
        rows: u32,
        /// The distance between columns, or between rows if `row_major`.
        stride: u32,
        /// Whether a row's components are adjacent.
        row_major: bool,
    },
    /// An array.
    Array {
        /// The element type.
        element: Arc<Type>,
        /// The length after specialization, or `None` for a runtime array.
        length: Option<u32>,
        /// The distance between elements.
        stride: u32,
    },
    /// A struct or block.
    Struct(Arc<Struct>),
    /// A type that has no layout, or one that is not known here.
    Opaque,
}

/// A struct or block.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Struct {
    /// Its name, if it has one.
    pub name: String,
    /// Its members, in the order of declaration.
    pub members: Vec<Member>,
    pub(super) size: u64,
}

/// A member of a struct.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Its name, if it has one.
    pub name: String,
    /// Its offset in the struct.
    pub offset: u32,
    /// Its type.
    pub ty: Type,
    /// If it holds device addresses, be it as integers, their key in [`Interface::pointees`](super::Interface).
    #[doc(hidden)]
    pub pointer: Option<u32>,
}

impl Type {
    /// A block of nothing but a runtime array of this type.
    pub(super) fn repeated(&self, stride: u32, pointer: Option<u32>) -> Self {
        let ty = Self::Array { element: Arc::new(self.clone()), length: None, stride };
        let members = vec![Member { name: String::new(), offset: 0, ty, pointer }];
        Self::Struct(Arc::new(Struct { name: String::new(), members, size: 0 }))
    }

    /// The bytes that it takes, with no element in a runtime array. Saturates.
    pub fn size(&self) -> u64 {
        match self {
            Self::Scalar(scalar) => scalar.size().into(),
            Self::Vector(scalar, count) => u64::from(scalar.size()) * u64::from(*count),
            Self::Matrix { columns, rows, stride, row_major, .. } => {
                u64::from(*stride) * u64::from(if *row_major { *rows } else { *columns })
            }
            Self::Array { length, stride, .. } => u64::from(length.unwrap_or(0)) * u64::from(*stride),
            Self::Struct(block) => block.size,
            Self::Opaque => 0,
        }
    }

    /// The runtime array that ends a block: its member, and the stride of its elements.
    pub fn runtime_array(&self) -> Option<(&Member, u32)> {
        let Self::Struct(block) = self else { return None };
        let last = block.members.last()?;
        match last.ty {
            Self::Array { length: None, stride, .. } => Some((last, stride)),
            _ => None,
        }
    }

    /// The type with a member's matrix layout applied, through any arrays.
    pub(super) fn with_matrix_layout(&self, stride: u32, row_major: bool) -> Self {
        let mut ty = self.clone();
        match &mut ty {
            Self::Matrix { stride: old_stride, row_major: old_major, .. } => {
                (*old_stride, *old_major) = (stride, row_major);
            }
            Self::Array { element, .. } => *element = Arc::new(element.with_matrix_layout(stride, row_major)),
            _ => {}
        }
        ty
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => write!(f, "{scalar}"),
            Self::Vector(scalar, count) => write!(f, "{scalar}x{count}"),
            Self::Matrix { scalar, columns, rows, .. } => write!(f, "{scalar}x{columns}x{rows}"),
            Self::Array { element, length: Some(length), .. } => write!(f, "{element}[{length}]"),
            Self::Array { element, length: None, .. } => write!(f, "{element}[]"),
            Self::Struct(block) if !block.name.is_empty() => write!(f, "{}", block.name),
            Self::Struct(_) => write!(f, "struct"),
            Self::Opaque => write!(f, "opaque"),
        }
    }
}
