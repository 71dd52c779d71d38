//! The methods of a module that only read it, by subject.

mod constants;
mod debug;
mod declarations;
mod decorations;
mod effects;
mod equality;
mod labels;
mod memory;
mod nodes;
mod types;
mod walk;

pub(super) use equality::hash_value;
