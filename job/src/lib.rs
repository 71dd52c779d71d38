//! What to run and what came out, as plain data: no Vulkan calls and no optimizer.
//!
//! A [`Job`] holds resources, pipelines and commands. An [`Executor`] runs one. [`amber`] reads and writes jobs as
//! text, and [`reflect`] tells what a shader takes.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod amber;
#[doc(hidden)]
pub mod capture;
#[doc(hidden)]
pub mod check;
mod device;
mod element;
mod ensure;
mod error;
mod executor;
mod format;
#[doc(hidden)]
pub mod integer;
mod job;
pub mod reflect;
#[doc(hidden)]
pub mod registry;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod words;

pub use device::{DeviceInfo, DeviceKind, Limits};
pub use element::{Element, Field, Numeric, Value};
pub use error::Error;
pub use executor::{AtCheckpoint, Execution, Executor, Frame};
pub use format::Format;
pub use job::*;
