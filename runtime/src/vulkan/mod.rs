//! The Vulkan layer: the only place with `unsafe`.
//!
//! Every image stays in the `GENERAL` layout, and a full barrier separates any two commands. Indices and sizes in a
//! job are trusted here: [`check`](crate::check) has seen them.

#![allow(unsafe_code)]

mod descriptors;
mod graphics;
mod instance;
mod logical;
mod memory;
mod physical;
mod pipeline;
mod reconvergence;
mod record;
mod statistics;
mod transfer;

use ash::vk;

pub(crate) use instance::Instance;
pub(crate) use logical::{Commands, Logical, Recorder};
pub(crate) use physical::{Enabled, Physical};
pub(crate) use reconvergence::module_for;
pub(crate) use record::{Bound, Objects, Timestamps};
pub(crate) use statistics::statistics;
pub(crate) use transfer::Upload;

use crate::Error;

/// For a part of a job that is newer than this crate.
pub(crate) fn unknown(part: impl std::fmt::Debug) -> Error {
    Error::Unsupported(format!("support for {part:?}"))
}

/// Turns a Vulkan error into ours.
trait Doing<T> {
    fn doing(self, what: &str) -> Result<T, Error>;
}

impl<T> Doing<T> for Result<T, vk::Result> {
    fn doing(self, what: &str) -> Result<T, Error> {
        self.map_err(|error| match error {
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            _ => Error::Driver(format!("the driver failed to {what}: {error:?}")),
        })
    }
}
