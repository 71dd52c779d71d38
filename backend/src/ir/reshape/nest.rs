//! Takes a block away by turning its guards into if/else.
//!
//! ```text
//! block { if c { a; jump end }; b }    =>    if c { a } else { b }
//! ```
//!
//! One copy of `b` stays under one guard, so subgroup operations in it see the same invocations. Early returns and
//! `continue` are both jumps to the end of a block.

use rustc_hash::FxHashSet;

use super::{dissolve, thread_through_next_jump};
use crate::grammar::Op;
use crate::ir::{Id, Ids, Module};

struct Nesting {
    block: Id,
    /// The jumps to the block's end, and the constructs that hold them.
    leaving: FxHashSet<Id>,
}

/// Each guard nests what follows it one deeper, so only this many of a block's are nested, and only this far down.
const MAX_GUARDS: usize = 32;
pub const MAX_GUARD_DEPTH: usize = 512;

/// Replaces a block at this depth by its contents where that is possible, and returns the first of them.
pub fn unwrap_block(m: &mut Module, block: Id, depth: usize) -> Option<Id> {
    nest_guards(m, block, if depth < MAX_GUARD_DEPTH { MAX_GUARDS } else { 1 })
}

/// Replaces a block by its contents if at most `max_jumps` jumps go to its end and that takes no flag and no copy.
/// Returns the instruction that now stands in its place.
pub fn nest_guards(m: &mut Module, block: Id, max_jumps: usize) -> Option<Id> {
    if m.edges(block).nth(max_jumps).is_some() {
        return None;
    }
    let body = m.body(block);
    if m.edges(block).any(|edge| edge != m.terminator(body)) {
        let mut leaving = FxHashSet::default();
        for edge in m.edges(block) {
            leaving.insert(edge);
            leaving.extend(m.ancestors(edge).take_while(|&outer| outer != block));
        }
        let nesting = Nesting { block, leaving };
        if !nesting.is_possible(m, body, false) {
            return None;
        }
        nesting.nest(m, body, block);
    }
    Some(dissolve(m, block, body))
}

impl Nesting {
    /// `ends_after` says that nothing but a jump to the block's end follows the if that `region` is an arm of.
    fn is_possible(&self, m: &Module, region: Id, ends_after: bool) -> bool {
        m.insts(region).filter(|inst| self.leaving.contains(inst) && m.op(*inst).is_construct()).all(|inst| {
            let next = m.next(inst);
            let is_last = !m.is_reached(inst)
                || (m.op(next) == Op::Jump
                    && (m.target(next) == self.block || (ends_after && m.target(next) == m.parent(region))));
            if m.op(inst) != Op::If {
                return is_last;
            }
            (is_last || m.edges(inst).count() == 1)
                && m.arms(inst).into_iter().all(|arm| self.is_possible(m, arm, is_last))
        })
    }

    /// Makes `region` reach the block's end only by its terminator, and through the end of `exit`.
    fn nest(&self, m: &mut Module, region: Id, exit: Id) {
        let leaves = |inst: &Id| self.leaving.contains(inst) || m.target(*inst) == self.block;
        let Some(inst) = m.insts(region).find(leaves) else { return };
        let construct = match m.op(inst) {
            Op::Jump => {
                m.redirect(inst, exit, &m.edge_args(inst));
                return;
            }
            Op::JumpIf | Op::JumpUnless => self.branch_around_rest(m, inst),
            _ => {
                self.absorb_rest(m, inst);
                inst
            }
        };
        let results: Ids = m.param_list(self.block).into_iter().map(|like| m.add_param_like(construct, like)).collect();
        if m.op(construct) == Op::If {
            m.arms(construct).into_iter().for_each(|arm| self.nest(m, arm, construct));
        } else {
            for edge in m.edge_list(self.block) {
                if m.contains(construct, edge) {
                    m.redirect(edge, construct, &m.edge_args(edge));
                }
            }
        }
        m.append_jump(region, exit, &results);
    }

    /// Turns a conditional jump into an if that has the rest of the region as its other arm.
    fn branch_around_rest(&self, m: &mut Module, jump: Id) -> Id {
        let condition = m.arg(jump, 0);
        let (construct, mut arms) = m.before(jump).branch(condition);
        if m.op(jump) == Op::JumpUnless {
            arms.reverse();
        }
        m.append_jump(arms[0], self.block, &m.edge_args(jump));
        let rest = m.remove(jump);
        m.move_rest(arms[1], rest);
        construct
    }

    /// Moves what follows a construct to where its end is jumped to, which leaves it with no results.
    fn absorb_rest(&self, m: &mut Module, construct: Id) {
        let (edges, next) = (m.edge_list(construct), m.next(construct));
        if let (Op::If, &[edge]) = (m.op(construct), &edges[..]) {
            m.bind_params(construct, &m.edge_args(edge));
            let arm = m.parent(edge);
            m.remove(edge);
            m.move_rest(arm, m.next(construct));
            return;
        }
        thread_through_next_jump(m, construct);
        m.remove_rest(next);
        m.retain_params(construct, |_, _| false);
    }
}
