//! Global code motion with value numbering, after Click (1995).
//!
//! Only pure instructions move. One walk numbers them and schedules them early, as far out of loops as pays; a second
//! schedules them late, into the innermost branch that holds all their uses, but never back into a loop. Memory
//! accesses, samples, derivatives and subgroup operations are pinned, and so no resource index changes its uniformity.

mod early;
mod late;

use crate::ir::Module;
use crate::pass::{Context, Litter, Pass};

pub const GCM: Pass = Pass::new("gcm", gcm).leaves(Litter::empty());

fn gcm(m: &mut Module, cx: &mut Context) -> bool {
    early::schedule(m, cx) | late::schedule(m)
}
