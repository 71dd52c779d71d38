//! Lays a large module's code out afresh, in program order.
//!
//! Inlining and promotion leave the live nodes scattered among dead ones. Once they outgrow the processor's caches,
//! each step of a walk waits for memory, whereas nodes in a row are fetched ahead.

use super::{BulkCloner, Module};
use crate::grammar::Op;

/// About four megabytes of them. With fewer, the copy costs more than it saves.
const MANY_NODES: usize = 1 << 16;

/// Whether the code lies among many nodes, of which a good part are dead.
pub fn is_scattered(m: &Module) -> bool {
    let ops = &m.ops[m.packed_from..m.node_count()];
    ops.len() > MANY_NODES && ops.iter().filter(|&&op| op == Op::Removed).count() > ops.len() / 4
}

/// Replaces every instruction of every function by a copy. The cloner that is returned knows the copies.
pub fn repack(m: &mut Module) -> BulkCloner {
    let mut cloner = BulkCloner::new();
    m.packed_from = m.node_count();
    for body in m.bodies() {
        let mut inst = m.first(body);
        while inst.is_some() {
            cloner.copy_before(m, inst, inst);
            inst = m.remove(inst);
        }
    }
    m.repacked += m.node_count() - m.packed_from;
    cloner
}
