//! Where the parts of a block lie, by its decorations.

use spirv::Decoration;

use crate::grammar::Op;
use crate::ir::{Module, Ty};

/// A part of a block.
#[derive(Clone, Copy)]
pub struct Place {
    pub ty: Ty,
    /// In bytes.
    pub offset: u64,
    /// In a matrix, the stride between its columns, or between its rows if it is row-major.
    matrix_stride: u64,
    is_row_major: bool,
}

impl Place {
    pub fn whole(block: Ty) -> Place {
        Place { ty: block, offset: 0, matrix_stride: 0, is_row_major: false }
    }

    /// The bytes from one element, column or lane to the next.
    pub fn stride(self, m: &Module) -> Option<u64> {
        let lane_bytes = || Some(u64::from(m.shape(m.inner(self.ty))?.scalar.width() / 8));
        match m.op(self.ty) {
            Op::TypeArray | Op::TypeRuntimeArray => m.decoration(self.ty, None, Decoration::ArrayStride).map(u64::from),
            Op::TypeMatrix if !self.is_row_major => Some(self.matrix_stride),
            Op::TypeVector if self.is_row_major && self.matrix_stride > 0 => Some(self.matrix_stride),
            Op::TypeMatrix | Op::TypeVector => lane_bytes(),
            _ => None,
        }
    }

    /// `None` past a declared length.
    pub fn part(self, m: &Module, index: u64) -> Option<Place> {
        let part = Place { ty: m.element(self.ty, index).get()?, ..self };
        if m.length(self.ty).is_some_and(|length| index >= length) {
            return None;
        }
        if m.op(self.ty) != Op::TypeStruct {
            return Some(Place { offset: self.offset.checked_add(index.checked_mul(self.stride(m)?)?)?, ..part });
        }
        let member = Some(index as u32);
        let number = |kind| m.decoration(self.ty, member, kind).map(u64::from);
        let mut marks = m.decorations(self.ty).iter().filter(|mark| mark.member == member);
        Some(Place {
            offset: self.offset.checked_add(number(Decoration::Offset)?)?,
            matrix_stride: number(Decoration::MatrixStride).unwrap_or(0),
            is_row_major: marks.any(|mark| mark.kind() == Some(Decoration::RowMajor)),
            ..part
        })
    }
}
