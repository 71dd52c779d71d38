//! Moves the rest of a loop body into the arm that does not `continue`.
//!
//! ```text
//! if c { a; continue }      if c { a } else { b }
//! b                    =>
//! ```
//!
//! One copy of `b` stays under one guard, so subgroup operations in it see the same invocations.

use crate::analysis::free_loops;
use crate::grammar::Op;
use crate::ir::{Id, Module, reshape};
use crate::pass::{Context, Pass};

pub const REMOVE_CONTINUES: Pass = Pass::new("remove-continues", remove_continues).only_if(|m, _| m.has_loops());

fn remove_continues(m: &mut Module, cx: &mut Context) -> bool {
    let (cap, mut changed) = (cx.target.continues as usize, false);
    for construct in free_loops(m) {
        let blocks: Vec<Id> = m.insts(m.body(construct)).filter(|&inst| m.op(inst) == Op::Block).collect();
        for block in blocks {
            let count = m.edges(block).filter(|&edge| edge != m.terminator(m.body(block))).count();
            if count > cap {
                cx.missed(m, construct, format_args!("{count} continue paths kept: this target removes at most {cap}"));
            } else if m.ancestors(block).nth(reshape::MAX_GUARD_DEPTH).is_none()
                && reshape::nest_guards(m, block, cap + 1).is_some()
            {
                cx.did(m, construct, format_args!("continue turned into if/else ({count} in all)"));
                changed = true;
            } else {
                cx.missed(m, construct, "continue kept: removing it would take a flag or a copy of the body");
            }
        }
    }
    changed
}
