//! Takes an if on an invariant, uniform condition out of its loop.
//!
//! ```text
//! loop { a; if u { b } else { c } }    =>    if u { loop { a; b } } else { loop { a; c } }
//! ```
//!
//! All invocations take the same copy, so subgroup operations and barriers in it see the same ones as before.

use spirv::SelectionControl;

use crate::analysis::{Uniformity, free_loops, is_invariant, loaded_registers, trips};
use crate::grammar::Op;
use crate::ir::{BulkCloner, Cloner, Id, Module, reshape};
use crate::pass::{Context, Pass};

pub const UNSWITCH: Pass = Pass::new("unswitch", unswitch).only_if(|m, _| m.has_loops());

fn unswitch(m: &mut Module, cx: &mut Context) -> bool {
    let (mut uniformity, mut cloner, mut changed) = (Uniformity::default(), BulkCloner::new(), false);
    for construct in free_loops(m) {
        let is_small = m.size_within(construct, cx.target.unswitch_size as usize).is_some();
        if !is_small || !m.can_merge_params(construct) {
            continue;
        }
        // The driver removes a branch on a specialization constant.
        let is_switch = |inst: Id| {
            let condition = m.arg(inst, 0);
            m.op(inst) == Op::If
                && m.lits(inst)[0] & SelectionControl::FLATTEN.bits() == 0
                && !m.is_global(condition)
                && is_invariant(m, construct, condition)
                && uniformity.holds(m, condition)
        };
        // A driver unrolls a short loop once it is free of branches, and then issues all its loads together.
        let loads = || {
            trips(m, construct, cx.target.unroll_trips)
                .map_or(0, |trips| trips.repeats * loaded_registers(m, construct))
        };
        if let Some(&branch) = m.find_inside(construct, is_switch).first().filter(|_| loads() <= cx.target.unroll_loads)
        {
            cx.did(m, construct, "loop copied for each side of a uniform condition");
            copy_for_each_side(m, &mut cloner, construct, branch);
            changed = true;
        }
    }
    changed
}

fn copy_for_each_side(m: &mut Module, cloner: &mut BulkCloner, construct: Id, branch: Id) {
    reshape::lift_variables(m, construct);
    let condition = Cloner::default().copy_expression(m, construct, m.body(construct), m.arg(branch, 0));
    let (outer, ends) = m.before(construct).empty_branch(condition);
    let results = m.param_list(construct);
    for (end, holds) in ends.into_iter().zip([true, false]) {
        let constant = m.boolean(holds);
        cloner.copy_before(m, end, construct);
        m.set_arg(cloner.get(branch), 0, constant);
        m.set_args(end, &cloner.get_all(&results));
    }
    reshape::take_over_results(m, outer, construct);
    m.remove(construct);
}
