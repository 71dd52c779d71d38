//! Removes the 64-bit countdown that naga adds to each loop, where the loop is proven to end without it.
//!
//! ```text
//! bound = (!0, !0); loop { break if all(bound == 0); bound -= (bound.y == 0 ? 1 : 0, 1); ... }
//! ```
//!
//! The countdown is there so that no driver meets an endless loop. No device runs long enough to use it up, even
//! where the iterations of a whole nest count against it.

use crate::analysis::{Counter, Uniformity, exits, is_bound_test, is_finite, is_invariant, loops};
use crate::grammar::Op;
use crate::ir::{Id, Module};
use crate::pass::{Context, Pass};

pub const UNBOUND: Pass = Pass::new("unbound", unbound).only_if(|m, _| m.has_loops());

fn unbound(m: &mut Module, cx: &mut Context) -> bool {
    let mut changed = false;
    for construct in loops(m) {
        let Some(exit) = exits(m, construct).find(|exit| exit.when && is_bound_test(m, exit.condition)) else {
            continue;
        };
        if is_finite(m, construct) || limit_stride(m, construct) {
            let never = m.boolean(false);
            m.set_arg(exit.inst, 0, never);
            cx.did(m, construct, "loop bound removed: the loop always ends before it");
            changed = true;
        } else {
            cx.missed(m, construct, "loop bound kept: the loop is not proven to end without it");
        }
    }
    changed
}

/// A counter whose step is a power of two has one value in the last step before it wraps. If that passes the test, it
/// goes round until the countdown ends. So ending the loop there changes no run that ends, and the loop always does.
fn limit_stride(m: &mut Module, construct: Id) -> bool {
    let strides = |counter: &Counter| {
        let is_alone =
            exits(m, construct).all(|exit| exit.inst == counter.exit.inst || is_bound_test(m, exit.condition));
        let step = u64::try_from(counter.step).is_ok_and(u64::is_power_of_two);
        let has_no_other_end = is_alone && m.edges(construct).count() == 2 && !m.may_escape(construct);
        step && counter.test == Op::ULessThan && !counter.tests_next && has_no_other_end
    };
    let counters = exits(m, construct).filter_map(|exit| Counter::of(m, construct, exit));
    let Some(counter) = counters.filter(strides).find(|counter| is_fixed_for(m, construct, counter.bound)) else {
        return false;
    };
    let (exit, last) = (counter.exit, counter.scalar.mask() - counter.step as u64 + 1);
    let mut build = m.before(exit.inst);
    let bound = build.cast(build.m.ty(counter.param), counter.bound);
    let bound = build.with_constant(Op::UMin, bound, last);
    let test = build.compare(if exit.when { Op::UGreaterThanEqual } else { Op::ULessThan }, counter.param, bound);
    m.set_arg(exit.inst, 0, test);
    true
}

fn is_fixed_for(m: &Module, construct: Id, value: Id) -> bool {
    is_invariant(m, construct, value) || Uniformity::default().holds(m, value)
}
