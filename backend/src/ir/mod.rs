//! The IR: a tree of regions in SSA form. `docs/architecture.md` describes it.
//!
//! Everything is a node in one arena and is named by an [`Id`]: types, constants, variables, functions, regions,
//! instructions and parameters. A value is visible later in its region and in the regions nested there, so a walk in
//! program order meets every definition before its uses.

mod attrs;
mod build;
mod calls;
mod clone;
mod constants;
mod edit;
mod effects;
mod equality;
mod import;
mod index;
mod labels;
mod legality;
mod list;
mod location;
mod memory;
mod module;
mod names;
mod nest;
mod numbering;
mod pool;
mod print;
mod repack;
mod signature;
mod survival;
#[cfg(test)]
mod tests;
mod types;
mod verify;
mod walk;

use attrs::Attrs;
pub use attrs::{Decoration, Flags};
pub use build::Builder;
pub use clone::{BulkCloner, Cloner};
pub use constants::Lanes;
use index::HashIndex;
pub use legality::{Flaw, Legality};
pub use location::{DebugOp, Loc, Location};
pub use module::{Directive, Id, Ids, Lits, Module};
pub use names::{Name, decode_string, encode_string};
pub use nest::MAX_GUARD_DEPTH;
pub use numbering::Numbering;
pub use pool::{Pool, Span};
pub use print::print;
pub use survival::Edit;
pub use types::{Holds, Scalar, Shape};
pub use verify::{MAX_NESTING, verify};

/// A table with a default entry for every node.
pub type Table<T> = cranelift_entity::SecondaryMap<Id, T>;
