//! Runs a job on a Vulkan device.
//!
//! A [`Job`] is plain data. [`Device::prepare`] turns it into Vulkan objects once, and [`Prepared::run`] runs it any
//! number of times, each from the job's initial contents.

#![deny(unsafe_code)]
#![warn(missing_docs)]

pub mod amber;
mod check;
mod device;
mod element;
mod error;
mod format;
#[doc(hidden)]
pub mod integer;
pub mod job;
mod prepared;
mod reconvergence;
pub mod reflect;
mod vulkan;
#[doc(hidden)]
pub mod words;

pub use device::{Device, DeviceInfo, DeviceKind, DeviceOptions, Limits};
pub use element::{Element, Field, Numeric, Value};
pub use error::Error;
pub use format::Format;
pub use job::Job;
pub use prepared::{Frame, Prepared};
