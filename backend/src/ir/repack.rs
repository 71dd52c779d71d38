//! Lays a large module's code out afresh, in program order.
//!
//! Promotion and unrolling leave the live nodes scattered among dead ones. Once they outgrow the processor's caches,
//! each step of a walk waits for memory, whereas nodes in a row are fetched ahead.

use super::{BulkCloner, Module};
use crate::grammar::Op;

/// About four megabytes of them. With fewer, the copy costs more than it saves.
const MANY_NODES: usize = 1 << 16;

impl Module {
    /// Whether there are many nodes from this one on, and a good part of them are dead.
    pub fn is_scattered(&self, first: usize) -> bool {
        let ops = &self.ops[first..self.node_count()];
        ops.len() > MANY_NODES && ops.iter().filter(|&&op| op == Op::Removed).count() > ops.len() / 4
    }

    /// Replaces every instruction of every function by a copy. The cloner that is returned knows the copies.
    pub fn repack(&mut self) -> BulkCloner {
        let mut cloner = BulkCloner::new();
        for body in self.bodies() {
            let mut inst = self.first(body);
            while inst.is_some() {
                cloner.copy_before(self, inst, inst);
                inst = self.remove(inst);
            }
        }
        let declarations = std::mem::take(&mut self.debug.declarations).into_iter();
        self.debug.declarations = declarations
            .map(|(variable, (loc, operands))| (cloner.get(variable), (loc, cloner.get_all(&operands))))
            .collect();
        cloner
    }
}
