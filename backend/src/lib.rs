//! Shader in, optimized SPIR-V out.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
pub mod frontend;
mod options;
mod pipeline;

pub use error::Error;
pub use options::{Level, Options, TargetKind};
pub use pipeline::{Optimized, PassRun, Remark, optimize, pass_names};
