//! What it takes for a read of a buffer to be safe where the shader might not have made it.

use crate::grammar::Op;
use crate::ir::{Flags, Id, Module, Scalar};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bounds {
    /// It is within the declared block, which the bound range may or may not cover.
    Declared,
    /// It is within the bound range if the index at this place of its path is below the run-time array's length.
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
    let (mut ty, mut bounds) = (m.pointee(root), Bounds::Declared);
    for (place, index) in m.path(pointer).into_iter().enumerate() {
        match m.int(index) {
            _ if m.op(ty) == Op::TypeRuntimeArray && m.scalar(m.ty(index)) == Some(Scalar::Int(32)) => {
                bounds = Bounds::Checked(place)
            }
            Some(constant) if Some(constant) < m.length(ty) => {}
            _ => return Bounds::Unknown,
        }
        ty = m.element(ty, m.int(index).unwrap_or(0));
    }
    bounds
}
