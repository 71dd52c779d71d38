//! Moves a loop's test to its end, behind a copy that guards the first iteration.
//!
//! ```text
//! while c { a }    =>    if c { do { a } while c }
//! ```
//!
//! Software drivers run all lanes together and leave a loop only at its end, so after a test at the top has failed
//! for every lane, they still run the whole body once more.

use crate::analysis::free_loops;
use crate::grammar::Op;
use crate::ir::{Cloner, Flags, Id, Ids, Module, reshape};
use crate::pass::{Context, Pass};
use spirv::LoopControl;

pub const ROTATE: Pass = Pass::new("rotate", rotate).only_if(|m, cx| cx.target.rotate_size > 0 && m.has_loops());

fn rotate(m: &mut Module, cx: &mut Context) -> bool {
    let mut changed = false;
    for construct in free_loops(m) {
        let is_pure = |inst: &Id| m.effect(*inst).is_speculatable();
        let first = m.insts(m.body(construct)).take(cx.target.rotate_size as usize).find(|inst| !is_pure(inst));
        let Some((exit, back)) = first.zip(m.back_edge(construct)) else { continue };
        let is_top_test = m.op(exit).is_conditional_jump()
            && m.target(exit) == construct
            && !m.insts_from(m.next(exit)).all(|inst| inst == back);
        let can_carry = m.can_merge_params(construct);
        if is_top_test && can_carry && m.ancestors(construct).nth(reshape::MAX_GUARD_DEPTH).is_none() {
            cx.did(m, construct, "loop test moved to the end");
            move_test(m, construct, exit, back);
            changed = true;
        }
    }
    changed
}

fn move_test(m: &mut Module, construct: Id, exit: Id, back: Id) {
    let (body, results) = (m.body(construct), m.param_list(construct));
    let copy_test = |m: &mut Module, edge: Id| {
        let mut cloner = Cloner::default();
        cloner.map_all(m.params(body), &m.arg_list(edge));
        m.arg_list(exit).into_iter().map(|value| cloner.copy_expression(m, edge, body, value)).collect::<Ids>()
    };
    let (before, after, when) = (copy_test(m, construct), copy_test(m, back), m.op(exit) == Op::JumpIf);
    m.before(back).jump_when(after[0], when, construct, &after[1..]);
    m.remove_with_operands(exit);

    let (guard, ends) = m.before(construct).empty_branch(before[0]);
    let [leaves, enters] = if when { ends } else { [ends[1], ends[0]] };
    m.set_args(leaves, &before[1..]);
    m.move_before(enters, construct);
    for result in results {
        let joined = m.add_param_like(guard, result);
        let inner = m.renew_param(result, joined);
        m.push_arg(enters, inner);
    }
    // Its assertions about iterations count them from the top.
    m.set_lits(construct, &[m.lits(construct)[0] & (LoopControl::UNROLL | LoopControl::DONT_UNROLL).bits()]);
    m[construct].flags -= Flags::COUNTED;
}
