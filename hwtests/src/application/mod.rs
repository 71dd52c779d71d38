//! Runs an unmodified application under the layer, and makes sense of what that reports.
//!
//! Not part of the API: it is public only for spvhone's own crates.

mod capture;
mod comparison;
mod install;
mod launch;
mod profile;
mod waiting;

pub use capture::{CaptureOptions, Captured, capture};
pub use comparison::{Change, Compared, Ended, compare};
pub use install::Layer;
pub use launch::{Application, Run};
pub use profile::{Profile, trace};

/// Of the JSON of a profile and of a comparison. Fields may be added within a version.
const VERSION: u32 = 1;
