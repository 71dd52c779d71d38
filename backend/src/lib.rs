//! Shader in, optimized SPIR-V out.
//!
//! [`optimize`] takes a module's words and returns a module that computes the same. [`Shader`] reads a module once
//! for many such runs, and [`frontend`] turns source text into words.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod analysis;
mod error;
mod grammar;
mod ir;
mod options;
mod pass;
mod passes;
mod pipeline;
mod read;
mod report;
mod rules;
mod shader;
mod target;
#[cfg(test)]
mod tests;
mod write;

pub use error::Error;
pub use options::{Level, Options, TargetKind};
pub use pipeline::pass_names;
pub use report::{Optimized, PassRun, Remark};
pub use shader::{Shader, optimize};
pub use spvhone_frontend as frontend;
pub use target::{Knob, knobs};
