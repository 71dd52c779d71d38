//! The passes. None imports another.

mod atomics;
mod barriers;
mod coarsen;
mod continues;
mod dce;
mod divide;
mod dots;
mod flatten;
mod gcm;
mod hoist;
mod in_place;
mod inline;
mod lanes;
pub mod legalize;
mod localize;
pub mod lower;
mod memory;
mod merge_loads;
mod pad;
mod partial;
mod pin;
mod promote;
mod ranges;
mod recover;
mod rotate;
mod seal;
mod select_arrays;
mod share;
mod simplify;
mod slots;
pub mod specialize;
mod split;
mod strength;
pub mod strip;
mod tables;
mod trees;
mod trim;
mod unbound;
mod unroll;
mod unswitch;
mod widen;

use crate::pass::Pass;

pub use atomics::COMBINE_ATOMICS;
pub use barriers::BARRIERS;
pub use coarsen::COARSEN;
pub use continues::REMOVE_CONTINUES;
pub use dce::DCE;
pub use divide::DIVIDE;
pub use dots::DOT_PRODUCTS;
pub use flatten::FLATTEN;
pub use gcm::GCM;
pub use hoist::HOIST;
pub use in_place::READ_IN_PLACE;
pub use inline::INLINE;
pub use lanes::{EXCHANGE, NUMBER_LANES};
pub use localize::LOCALIZE;
pub use memory::MEMORY;
pub use merge_loads::MERGE_LOADS;
pub use pad::PAD_TILES;
pub use partial::PARTIAL_UNROLL;
pub use pin::PIN_LOOPS;
pub use promote::PROMOTE;
pub use ranges::RANGES;
pub use recover::RECOVER_LOOPS;
pub use rotate::ROTATE;
pub use seal::SEAL_EXITS;
pub use select_arrays::SELECT_ARRAYS;
pub use share::SHARE_LOADS;
pub use simplify::SIMPLIFY;
pub use slots::OWN_SLOTS;
pub use split::SPLIT;
pub use strength::REDUCE_STRENGTH;
pub use tables::TABLES;
pub use trees::REDUCE_TREES;
pub use trim::TRIM_BLOCKS;
pub use unbound::UNBOUND;
pub use unroll::UNROLL;
pub use unswitch::UNSWITCH;
pub use widen::WIDEN;

/// The passes that options can name.
pub const PASSES: &[Pass] = &[
    INLINE,
    LOCALIZE,
    TABLES,
    SPLIT,
    PROMOTE,
    READ_IN_PLACE,
    SIMPLIFY,
    DCE,
    MEMORY,
    HOIST,
    UNROLL,
    RECOVER_LOOPS,
    UNBOUND,
    REMOVE_CONTINUES,
    GCM,
    RANGES,
    SELECT_ARRAYS,
    FLATTEN,
    DIVIDE,
    UNSWITCH,
    PARTIAL_UNROLL,
    REDUCE_STRENGTH,
    ROTATE,
    SEAL_EXITS,
    MERGE_LOADS,
    TRIM_BLOCKS,
    OWN_SLOTS,
    COARSEN,
    BARRIERS,
    COMBINE_ATOMICS,
    NUMBER_LANES,
    SHARE_LOADS,
    WIDEN,
    REDUCE_TREES,
    EXCHANGE,
    PAD_TILES,
    DOT_PRODUCTS,
    PIN_LOOPS,
];
