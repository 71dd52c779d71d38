//! Shader files and texts to SPIR-V words, and the Khronos tools that check them.
//!
//! Binary input needs no feature. GLSL and HLSL need `glslang`, WGSL needs `wgsl`, and assembly, validation and the
//! peer optimizer need `tools`, which runs the SPIRV-Tools programs on `PATH`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod compile;
mod compiled;
#[doc(hidden)]
pub mod delegate;
mod detect;
mod error;
mod file;
#[cfg(feature = "glslang")]
mod glslang;
#[cfg(feature = "glslang")]
mod includes;
mod named;
#[cfg(any(feature = "glslang", feature = "wgsl"))]
mod nesting;
mod options;
#[cfg(feature = "glslang")]
mod registers;
mod text;
mod tokens;
#[cfg(feature = "tools")]
mod tools;
#[cfg(feature = "wgsl")]
#[doc(hidden)]
pub mod unlayout;
#[cfg(feature = "wgsl")]
mod wgsl;

#[doc(hidden)]
pub use compile::read_binary;
pub use compile::{compile, compile_file, compile_reader};
pub use compiled::Compiled;
pub use detect::{is_shader_file, is_shader_file_for};
pub use error::Error;
pub use file::MAX_FILE_SIZE;
pub use options::{DebugInfo, Language, SourceOptions, Stage, TargetEnv};
#[cfg(feature = "tools")]
pub use tools::{Peer, Validation, disassemble, spirv_opt, validate};
