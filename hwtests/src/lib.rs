//! Compares shaders on a device.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod generate;
pub mod isolate;
