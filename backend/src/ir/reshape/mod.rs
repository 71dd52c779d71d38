//! Changes to control flow that several passes make.

mod nest;

pub use nest::{MAX_GUARD_DEPTH, nest_guards, unwrap_block};

use super::{Edit, Id, Ids, Module};
use crate::grammar::Op;

/// Runs both arms of an if in its place, and chooses its results by selects.
pub fn branch_to_selects(m: &mut Module, construct: Id) {
    let (condition, ends) = (m.arg(construct, 0), m.arms(construct).map(|arm| m.terminator(arm)));
    for end in ends {
        m.move_range_before(construct, m.first(m.parent(end)), end);
    }
    let mut values = Ids::new();
    for (index, result) in m.param_list(construct).into_iter().enumerate() {
        let [yes, no] = ends.map(|end| m.edge_arg(end, index));
        let select = m.before(construct).select_for(result, condition, yes, no);
        m[select].name = m[result].name;
        values.push(select);
    }
    m.bind_params(construct, &values);
    m.remove_with_operands(construct);
}

/// Ends a region before `from`, with a jump.
pub fn cut_with_jump(m: &mut Module, from: Id, target: Id, args: &[Id]) -> Id {
    let jump = m.create_edge(Op::Jump, target, args);
    m[jump].loc = m[from].loc;
    m.insert_before(from, jump);
    m.remove_rest(from);
    jump
}

/// Removes what follows a construct whose end nothing reaches. Returns whether there was anything.
pub fn cut_after(m: &mut Module, construct: Id) -> bool {
    let next = m.next(construct);
    if m.op(next) == Op::Unreachable && m.params(construct).is_empty() {
        return false;
    }
    m.remove_rest(next);
    m.retain_params(construct, |_, _| false);
    m.append_unreachable(m.parent(construct));
    true
}

/// Makes a block around nothing yet, before a construct, and makes its results stand for the construct's.
pub fn block_in_place_of(m: &mut Module, construct: Id) -> (Id, Id) {
    let (block, body) = m.before(construct).block();
    take_over_results(m, block, construct);
    (block, body)
}

/// Gives a construct results like those of another, and the uses of those.
pub fn take_over_results(m: &mut Module, construct: Id, from: Id) {
    for old in m.param_list(from) {
        let new = m.add_param_for(construct, old, Edit::Replace);
        m.replace_uses(old, new);
    }
}

/// Sends the edges to a construct's end straight to where the jump after it goes.
pub fn thread_through_next_jump(m: &mut Module, construct: Id) {
    let next = m.next(construct);
    for edge in m.edge_list(construct) {
        let through = |value: Id| match m.parent(value) == construct {
            true => m.edge_arg(edge, m.param_index(value)),
            false => value,
        };
        let values: Ids = m.args(next).map(through).collect();
        m.redirect(edge, m.target(next), &values);
    }
}

/// Puts the instructions of one region of a construct in the construct's place, and drops its other regions.
/// No edge in that region but its terminator may go to the construct's end.
///
/// Returns the instruction that now stands in its place.
pub fn dissolve(m: &mut Module, construct: Id, region: Id) -> Id {
    let (mut first, last) = (m.first(region), m.terminator(region));
    m.move_range_before(construct, first, last);
    if m.target(last) != construct {
        m.move_before(construct, last);
        m.remove_rest(construct);
        return first;
    }
    m.bind_params(construct, &m.edge_args(last));
    let next = m.remove_with_operands(construct);
    if first == last {
        return next;
    }
    // A removed instruction still knows the one that followed it.
    while m.is_removed(first) {
        first = m.next(first);
    }
    first
}

/// Moves the variables of a construct before it, so that copies of its code share them.
pub fn lift_variables(m: &mut Module, construct: Id) {
    for variable in m.find_inside(construct, |inst| matches!(m.op(inst), Op::Variable | Op::UntypedVariableKHR)) {
        m.move_before(construct, variable);
    }
}
