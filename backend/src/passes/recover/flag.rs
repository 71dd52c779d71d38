//! naga's way to write a continuing block in a language that has none.
//!
//! ```text
//! loop (first = true) { if !first { step }; body; repeat(false) }    =>    loop { body; step }
//! ```

use crate::grammar::Op;
use crate::ir::{Cloner, Id, Ids, Module};

pub fn remove_first_iteration_flag(m: &mut Module, construct: Id) -> bool {
    let Some((branch, [first, later])) = find(m, construct) else { return false };
    let body = m.body(construct);
    let (params, back) = (m.param_list(body), m.terminator(body));
    let (mut before, mut after) = (Cloner::default(), Cloner::default());
    before.map_all(&params, &m.arg_list(construct));
    after.map_all(&params, &m.edge_args(back));
    let prefix: Ids = m.insts(body).take_while(|&inst| inst != branch).collect();
    let mut copies = Ids::new();
    for inst in prefix {
        if !m.op(inst).is_conditional_jump() {
            copies.push(after.copy_before(m, back, inst));
            m.note_move(after.get(inst));
        }
    }
    // The step now runs before the exits that stood ahead of it.
    m.note_move(branch);
    after.copy_range(m, back, m.first(later), m.terminator(later));
    let mut carried = Ids::new();
    for (index, result) in m.param_list(branch).into_iter().enumerate() {
        let start = before.copy_expression(m, construct, body, m.edge_arg(m.terminator(first), index));
        m.push_arg(construct, start);
        m.push_arg(back, after.get(m.edge_arg(m.terminator(later), index)));
        carried.push(m.add_param_like(body, result));
    }
    m.bind_params(branch, &carried);
    m.remove_with_operands(branch);
    m.remove_unused(copies);
    true
}

/// The if on the flag, with the arm of the first iteration and that of the others.
fn find(m: &Module, construct: Id) -> Option<(Id, [Id; 2])> {
    let (body, back) = (m.body(construct), m.back_edge(construct)?);
    m.params(body).iter().find(|&&param| m.op(m.ty(param)) == Op::TypeBool)?;
    let is_pure = |inst: Id| m.effect(inst).is_speculatable();
    let branch =
        m.insts(body).take(super::MAX_SEARCH).find(|&inst| !is_pure(inst) && !m.op(inst).is_conditional_jump())?;
    let flag = m.arg(branch, 0);
    if m.op(branch) != Op::If || m.op(flag) != Op::Param || m.parent(flag) != body {
        return None;
    }
    let [start, next] = [construct, back].map(|edge| m.bits(m.arg(edge, m.param_index(flag))));
    let [yes, no] = m.arms(branch);
    let [first, later] = match (start?, next?) {
        (1, 0) => [yes, no],
        (0, 1) => [no, yes],
        _ => return None,
    };
    // The step will run before the exits that now stand ahead of it, so with any such exit it must be harmless.
    let has_exit = m.insts(body).take_while(|&inst| inst != branch).any(|inst| !is_pure(inst));
    let may_move = !has_exit || m.insts(later).all(|inst| is_pure(inst) || inst == m.terminator(later));
    let can_carry = m.can_merge_params(branch);
    (m.is_bare(first) && m.falls_through(first) && m.falls_through(later) && may_move && can_carry)
        .then_some((branch, [first, later]))
}
