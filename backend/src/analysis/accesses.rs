//! When one access to an address may do the work of another.

use spirv::MemoryAccess;

use crate::grammar::Op;
use crate::ir::{Flags, Id, Module};

/// Whether barriers order an access wherever they order another, so that it may do that one's work.
pub fn is_ordered_like(m: &Module, access: Id, other: Id) -> bool {
    m.mask(other) & !m.mask(access) & MemoryAccess::NON_PRIVATE_POINTER.bits() == 0
}

/// The value that a plain access leaves for a later load of its address, if nothing writes between them.
pub fn value_left_by(m: &Module, access: Id, load: Id) -> Option<Id> {
    let (value, differs) = match m.op(access) {
        // A helper invocation's stores to buffers are dropped, and a derivative shows what it then reads.
        Op::Store => (m.arg(access, 1), m.may_have_helpers && m.is_buffer(m.arg(access, 0))),
        _ => (access, m.has(access, Flags::RELAXED) && !m.has(load, Flags::RELAXED)),
    };
    // A conversion with a rounding mode may feed only stores.
    let fits = m.ty(value) == m.ty(load) && !m.has(value, Flags::OTHER);
    (fits && !differs && is_ordered_like(m, access, load)).then_some(value)
}
