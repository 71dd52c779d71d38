//! The application's shaders: what they are called, and what the driver gets in their place.

mod cache;
mod optimizer;
mod program;

pub use optimizer::{has_variants, leave, needs_buffers, substitute, variants};
pub use program::{Kind, Module, Program, Stage, Variants};
