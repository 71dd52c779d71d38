//! Lays a large module's code out afresh, in program order.
//!
//! Promotion and unrolling leave the live nodes scattered among dead ones. Once they outgrow the processor's caches,
//! each step of a walk waits for memory, whereas nodes in a row are fetched ahead.

use super::{BulkCloner, Module};
use crate::grammar::Op;

/// About four megabytes of them. With fewer, the copy costs more than it saves.
const MANY_NODES: usize = 1 << 16;

impl Module {
    /// How many nodes reading and the passes have made: the measure for budgets, which repacking must not move.
    pub fn size(&self) -> usize {
        self.node_count() - self.repacked
    }

    /// Whether the code lies among many nodes, of which a good part are dead.
    pub fn is_scattered(&self) -> bool {
        let ops = &self.ops[self.packed_from..self.node_count()];
        ops.len() > MANY_NODES && ops.iter().filter(|&&op| op == Op::Removed).count() > ops.len() / 4
    }

    /// Replaces every instruction of every function by a copy. The cloner that is returned knows the copies.
    pub fn repack(&mut self) -> BulkCloner {
        let mut cloner = BulkCloner::new();
        self.packed_from = self.node_count();
        for body in self.bodies() {
            let mut inst = self.first(body);
            while inst.is_some() {
                cloner.copy_before(self, inst, inst);
                inst = self.remove(inst);
            }
        }
        self.repacked += self.node_count() - self.packed_from;
        let declarations = std::mem::take(&mut self.debug.declarations).into_iter();
        self.debug.declarations = declarations
            .map(|(variable, (loc, operands))| (cloner.get(variable), (loc, cloner.get_all(&operands))))
            .collect();
        cloner
    }
}
