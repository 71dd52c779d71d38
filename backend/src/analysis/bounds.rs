//! What it takes for a read of a buffer to be safe where the shader might not have made it.

use spirv::Decoration;

use crate::grammar::Op;
use crate::ir::{Flags, Id, Module, Scalar, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bounds {
    /// It is within the declared block, which the bound range may or may not cover. No test tells which.
    Declared,
    /// It is within the bound range exactly if the index at this place of its path is below the run-time array's length.
    Checked(usize),
    Unknown,
}

/// Only a single descriptor that the module does not write qualifies. It is taken to be bound.
pub fn bounds(m: &Module, pointer: Id) -> Bounds {
    let root = m.root(pointer);
    let is_read_only = m.op(root) == Op::Variable && m[root].flags.contains(Flags::NON_WRITABLE);
    if !is_read_only || !m.is_buffer(root) || m.op(m.pointee(root)) != Op::TypeStruct {
        return Bounds::Unknown;
    }
    let (mut ty, path, mut array) = (m.pointee(root), m.path(pointer), None);
    for (place, &index) in path.iter().enumerate() {
        match m.int(index) {
            _ if m.op(ty) == Op::TypeRuntimeArray && m.scalar(m.ty(index)) == Some(Scalar::Int(32)) => {
                array = Some((place, ty))
            }
            Some(constant) if Some(constant) < m.length(ty) => {}
            _ => return Bounds::Unknown,
        }
        ty = m.element(ty, m.int(index).unwrap_or(0));
    }
    // OpArrayLength takes no uniform block, and counts only the elements that are bound to their last byte.
    let is_checked = |&(place, array): &(usize, Ty)| {
        let stride = m.decoration(array, None, Decoration::ArrayStride).map(u64::from);
        m.is_storage_buffer(root) && stride.is_some() && end_within(m, m.inner(array), &path[place + 1..]) == stride
    };
    array.filter(is_checked).map_or(Bounds::Declared, |(place, _)| Bounds::Checked(place))
}

/// The offset of the byte after the scalar or vector that constant indices select in a type.
fn end_within(m: &Module, mut ty: Ty, path: &[Id]) -> Option<u64> {
    let bytes = |ty| m.shape(ty).map(|shape| shape.lanes as u64 * u64::from(shape.scalar.width() / 8));
    let mut start = 0u64;
    for &index in path {
        let index = m.int(index)?;
        let offset = match m.op(ty) {
            Op::TypeStruct => m.decoration(ty, Some(index as u32), Decoration::Offset)?.into(),
            Op::TypeArray => index.checked_mul(m.decoration(ty, None, Decoration::ArrayStride)?.into())?,
            Op::TypeVector => index * bytes(m.lane_type(ty))?,
            _ => return None,
        };
        (start, ty) = (start.checked_add(offset)?, m.element(ty, index));
    }
    start.checked_add(bytes(ty)?)
}
