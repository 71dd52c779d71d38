//! Does several iterations of an innermost loop in each trip, where its count is known only at run time.

mod counted;
mod predicated;

use spirv::LoopControl;

use crate::analysis::{Uniformity, cost, diamonds_fit, free_loops};
use crate::grammar::Op;
use crate::ir::{Flags, Id, Module, Ty};
use crate::pass::{Context, Pass};

pub const PARTIAL_UNROLL: Pass = Pass::new("partial-unroll", partial_unroll)
    .only_if(|m, cx| cx.target.partial_factor.max(cx.target.predicated_factor) > 1 && m.has_loops());

fn partial_unroll(m: &mut Module, cx: &mut Context) -> bool {
    let (mut uniformity, mut changed) = (Uniformity::default(), false);
    for construct in free_loops(m) {
        let (target, hint) = (&cx.target, LoopControl::from_bits_truncate(m.lits(construct)[0]));
        let Some(cost) = body_cost(m, construct, target.partial_cost.max(target.predicated_cost)) else { continue };
        if hint.contains(LoopControl::DONT_UNROLL) || m[construct].flags.contains(Flags::UNROLLED) {
            continue;
        }
        // A loop in another is often short, as over a window. With branches in it, unrolling then only loses.
        let is_nested = m.ancestors(construct).any(|outer| m.op(outer) == Op::Loop);
        if is_nested && m.any_inside(construct, &mut |inst| m.op(inst).is_construct()) {
            continue;
        }
        // The largest power of two that both limits allow.
        let factor = |most: u32, limit: u32| most.min(limit / cost.max(1)).checked_ilog2().map_or(0, |bits| 1 << bits);
        let (counted, predicated) = (
            factor(target.partial_factor, target.partial_cost),
            factor(target.predicated_factor, target.predicated_cost),
        );
        if counted > 1
            && diamonds_fit(m, construct, counted + 1, true, target.loop_diamonds)
            && let Some(needs_alignment) =
                counted::unroll(m, construct, counted, target.vector_loads > 0, &mut uniformity)
        {
            // Other arrays would get no unrolling at all.
            if needs_alignment
                && 2 * counted * cost <= target.partial_cost
                && diamonds_fit(m, construct, 2 * counted + 1, true, target.loop_diamonds)
            {
                counted::unroll(m, construct, counted, false, &mut uniformity);
            }
            cx.did(m, construct, format_args!("loop unrolled by {counted}, with a second loop for the rest"));
        } else if predicated > 1 && predicated::unroll(m, construct, predicated) {
            cx.did(m, construct, format_args!("loop unrolled by {predicated}, with its exits turned into selects"));
        } else {
            continue;
        }
        changed = true;
    }
    changed
}

/// The cost of one iteration, if the loop may be unrolled. Two loops in place of one would split the invocations that
/// run a subgroup operation or a barrier together.
fn body_cost(m: &Module, construct: Id, limit: u32) -> Option<u32> {
    m.back_edge(construct)?;
    let (mut total, mut count) = (0, 0);
    let is_unfit = m.any_inside(construct, &mut |inst| {
        (total, count) = (total + cost(m, inst), count + 1);
        total > limit || count > 4 * limit || m.op(inst) == Op::Loop || m.is_convergent(inst)
    });
    (!is_unfit && m.can_merge_params(construct) && m.can_merge_params(m.body(construct))).then_some(total)
}

/// An empty loop before another, with the same parameters and first values. It has none of the other's hints and
/// assertions, which the other now loses too.
fn loop_like(m: &mut Module, construct: Id) -> (Id, Id) {
    let first = m.arg_list(construct);
    let copy = m.before(construct).with_lits(Op::Loop, Ty::NONE, &first, &[0]);
    let body = m.add_region(copy);
    for index in 0..first.len() {
        m.add_param_like(body, m.params(m.body(construct))[index]);
    }
    m[copy].flags |= Flags::UNROLLED;
    m.copy_lits(construct, copy);
    (copy, body)
}
