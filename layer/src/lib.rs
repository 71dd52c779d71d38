//! A Vulkan layer that optimizes an application's shaders, times its work and captures its dispatches.
//!
//! It is told what to do by [`Settings`] in the environment, and answers in a [`journal`]. It may never be the reason
//! that an application fails: what it does not understand passes through, and a panic stops at the boundary.
//!
//! Not part of spvhone's API: users meet it through the commands and the variables of `docs/applications.md`.

#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "an unsafe function here has one contract: its arguments are what Vulkan requires of the application"
)]

mod capture;
mod device;
mod entry;
pub mod facts;
mod hooks;
pub mod journal;
mod settings;
mod shaders;
mod sync;
mod timing;
pub mod tuning;
mod vulkan;

pub use entry::{Negotiation, negotiate};
pub use settings::{Mode, Settings, cache_folder, parse_size};

/// The layer's name in its manifest.
pub const NAME: &str = "VK_LAYER_SPVHONE_shaders";
