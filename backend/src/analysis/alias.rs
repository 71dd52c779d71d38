//! Whether two pointers may reach the same memory.

use spirv::{Decoration, StorageClass};

use super::Linear;
use crate::grammar::Op;
use crate::ir::{Flags, Id, Module};

#[derive(Clone, Copy)]
pub struct Aliasing {
    /// Buffers on different bindings are taken not to overlap.
    pub assume_none: bool,
}

impl Aliasing {
    /// Whether the pointers may overlap, given the values that their indices have at one time.
    pub fn may_overlap(self, m: &Module, a: Id, b: Id) -> bool {
        let (Some(class), Some(other)) = (m.class_of(a), m.class_of(b)) else { return true };
        let (x, y) = (m.root(a), m.root(b));
        if x == y {
            return !paths_part(m, x, a, b);
        }
        let are_variables = m.op(x) == Op::Variable && m.op(y) == Op::Variable;
        if m.is_buffer(a) && m.is_buffer(b) {
            // The promise is about bindings, and a device address is none.
            let is_alone = |root| (self.assume_none && are_variables) || m.memory_flags(root).contains(Flags::RESTRICT);
            let is_aliased = |root| m.memory_flags(root).contains(Flags::ALIASED);
            let binding =
                |root| [Decoration::DescriptorSet, Decoration::Binding].map(|kind| m.decoration(root, None, kind));
            // A pointer that is chosen or passed may have been derived from either variable.
            let is_declared =
                |root| m.op(root) == Op::Variable || m.class_of(root) == Some(StorageClass::PhysicalStorageBuffer);
            let may_differ = is_declared(x) && is_declared(y) && binding(x) != binding(y);
            return !may_differ || is_aliased(x) || is_aliased(y) || !(is_alone(x) || is_alone(y));
        }
        match class {
            _ if class != other => false,
            StorageClass::Function | StorageClass::Private | StorageClass::Output => !are_variables,
            // Workgroup blocks all lie over one another.
            StorageClass::Workgroup => !are_variables || m.has(m.pointee(x), Flags::OTHER) || m.has(x, Flags::ALIASED),
            _ => true,
        }
    }
}

/// Whether two access chains from one root go to different members or elements.
fn paths_part(m: &Module, root: Id, a: Id, b: Id) -> bool {
    let (a, b) = (m.path(a), m.path(b));
    if m.is_descriptor_array(root) && a.first() != b.first() {
        return false;
    }
    a.iter().zip(&b).any(|(&i, &j)| match (m.int(i), m.int(j)) {
        (Some(i), Some(j)) => i != j,
        _ => i != j && Linear::of(m, i).distance(&Linear::of(m, j)).is_some_and(|distance| distance != 0),
    })
}
