//! Compares shaders on a device.
//!
//! A [`Workload`] is a job with the original shaders: a script's, or one made for a single shader from [`Inputs`]. An
//! [`Executor`] runs jobs. [`compare`] checks and times each [`Candidate`] against the original.
//!
//! The modules follow a comparison one way: `source`, `inputs` and `workload`, `executor`, `verdict`, `round`, `timing`, `report`.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod agree;
#[doc(hidden)]
pub mod application;
mod blame;
mod candidate;
mod cause;
#[doc(hidden)]
pub mod check;
mod compare;
mod coverage;
mod devices;
mod dump;
mod error;
mod executor;
mod file;
pub mod fuzz;
mod inputs;
mod interpret;
pub mod isolate;
mod layout;
mod picture;
pub mod reduce;
#[doc(hidden)]
pub mod replay;
pub mod report;
mod round;
pub mod script;
mod sets;
mod source;
pub mod stats;
mod target;
mod timing;
mod tolerance;
mod trial;
pub mod tune;
mod verdict;
mod workload;
mod written;

pub use agree::{assert_agree, assert_optimized_agrees};
pub use blame::{ShaderBlame, blame};
pub use candidate::Candidate;
pub use cause::{Cause, Culprit};
pub use compare::{CompareOptions, Comparison, Side, compare};
pub use coverage::Coverage;
pub use error::Error;
pub use executor::{DeviceService, Executor, Setup};
pub use inputs::Inputs;
#[doc(hidden)]
pub use source::capture::{dispatches_in, is_capture, is_captured};
pub use source::isolated::{SourceService, isolate as isolate_front_ends};
pub use source::script::is_script;
pub use spvhone_hunt::{Blame, generate};
pub use target::target_for;
pub use timing::{Clock, PassShare, Speedup, Timing, TimingOptions};
pub use tolerance::{Difference, Spread, Tolerance};
pub use trial::{Optimizer, Symptom};
pub use verdict::{Reference, Verdict};
pub use workload::Workload;
