//! Removes the 64-bit countdown that naga adds to each loop, where the loop is proven to end without it.
//!
//! ```text
//! bound = (!0, !0); loop { break if all(bound == 0); bound -= (bound.y == 0 ? 1 : 0, 1); ... }
//! ```
//!
//! The countdown is there so that no driver meets an endless loop. No device runs long enough to use it up, even
//! where the iterations of a whole nest count against it.

use crate::analysis::{exits, is_bound_test, is_finite, loops};
use crate::ir::Module;
use crate::pass::{Context, Pass};

pub const UNBOUND: Pass = Pass::new("unbound", unbound).only_if(|m, _| m.has_loops());

fn unbound(m: &mut Module, cx: &mut Context) -> bool {
    let mut changed = false;
    for construct in loops(m) {
        let Some(exit) = exits(m, construct).find(|exit| exit.when && is_bound_test(m, exit.condition)) else {
            continue;
        };
        if is_finite(m, construct) {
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
