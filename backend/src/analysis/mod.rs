//! What passes know about the code. Nothing here changes a module.

mod accesses;
mod alias;
mod bounds;
mod calls;
mod cost;
mod countdown;
mod divergence;
mod induction;
mod layout;
mod legality;
mod linear;
mod locals;
mod loops;
mod order;
mod pressure;
mod range;
mod ranges;
mod slice;
mod tiles;
mod trips;
mod uniform;
mod workgroup;
mod writes;

pub use accesses::{is_ordered_like, value_left_by};
pub use alias::Aliasing;
pub use bounds::{Bounds, bounds};
pub use calls::callees_first;
pub use cost::{cost, diamonds_fit};
pub use countdown::is_bound_test;
pub use divergence::Divergence;
pub use induction::{Counter, exits};
pub use layout::Place;
pub use legality::{Flaw, find_legality, flaw, flawed};
pub use linear::Linear;
pub use locals::Locals;
pub use loops::{free_loops, is_invariant, is_invariant_in, loops};
pub use order::Order;
pub use pressure::{Pressure, loaded_registers};
pub use range::Range;
pub use ranges::{Note, Ranges};
pub use slice::{feeding_invariant_outputs, slice};
pub use tiles::{array_nest, is_bare_access, is_own_index, is_workgroup_barrier, tiles};
pub use trips::{Trips, is_finite, trips};
pub use uniform::Uniformity;
pub use workgroup::{built_in, built_in_read, is_lone_compute, workgroup_bytes, workgroup_size};
pub use writes::Writes;

use crate::grammar::Op;
use crate::ir::{Id, Module};

/// The operands of a condition whose values follow from its own.
pub fn implied(m: &Module, condition: Id, holds: bool) -> impl Iterator<Item = (Id, bool)> + use<> {
    let [a, b, c] = [0, 1, 2].map(|index| m.arg(condition, index));
    let pairs = match (m.op(condition), holds) {
        (Op::LogicalNot, _) => [(a, !holds), (Id::NONE, false)],
        (Op::LogicalAnd, true) | (Op::LogicalOr, false) => [(a, holds), (b, holds)],
        (Op::Select, _) if m.bits(c) == Some(u64::from(!holds)) => [(a, true), (b, holds)],
        (Op::Select, _) if m.bits(b) == Some(u64::from(!holds)) => [(a, false), (c, holds)],
        _ => [(Id::NONE, false); 2],
    };
    pairs.into_iter().filter(|(value, _)| value.is_some())
}
