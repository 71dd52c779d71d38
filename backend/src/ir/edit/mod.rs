//! The methods that change a module, by subject. Each keeps the counts of uses and the lists of edges right.

mod build;
mod clone;
mod debug;
mod decorations;
mod described;
mod globals;
mod interface;
mod labels;
mod list;
mod operands;
mod settle;
mod survival;

pub use build::Builder;
pub use clone::{BulkCloner, Cloner};
pub use survival::Edit;
