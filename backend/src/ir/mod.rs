//! The IR: a tree of regions in SSA form. `docs/architecture.md` describes it.
//!
//! Everything is a node in one arena and is named by an [`Id`]: types, constants, variables, functions, regions,
//! instructions and parameters. A value is visible later in its region and in the regions nested there, so a walk in
//! program order meets every definition before its uses.

// The data.
mod attrs;
mod id;
mod index;
mod location;
mod module;
mod names;
mod node;
mod pool;
mod shape;

// The methods of `Module`.
mod edit;
mod query;

// What is built on those.
mod compact;
mod import;
mod numbering;
mod print;
pub mod reshape;
#[cfg(test)]
mod tests;
mod verify;

use attrs::{AttrTable, Attrs};
pub use attrs::{Decoration, Flags};
#[cfg(test)]
pub use compact::ALWAYS_SPARSE;
pub use compact::{compact, is_sparse};
pub use edit::{Builder, BulkCloner, Cloner, Edit};
pub use id::{Id, Ids, Lanes, Lits, Table, Ty};
use index::HashIndex;
use location::Debug;
pub use location::{Bindings, DebugOp, Description, Loc, Location, MAX_BINDINGS, Piece};
use module::MET_OPS;
pub use module::{Directive, Legality, Module};
pub use names::{Name, decode_string, encode_string};
use node::{Label, Node};
pub use numbering::Numbering;
pub use pool::{Pool, Span};
pub use print::print;
use query::hash_value;
use shape::TypeFacts;
pub use shape::{Holds, Scalar, Shape};
pub use verify::{MAX_NESTING, verify};
