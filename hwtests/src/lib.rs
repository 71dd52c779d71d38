//! Compares shaders on a device.
//!
//! A [`Workload`] is a job with the original shaders: a script's, or one made for a single shader from [`Inputs`]. An
//! [`Executor`] runs jobs. [`compare`] checks and times each [`Candidate`] against the original.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod agree;
mod blame;
mod compare;
mod dump;
mod error;
mod executor;
mod file;
pub mod fuzz;
pub mod generate;
mod inputs;
pub mod isolate;
mod layout;
pub mod reduce;
pub mod report;
pub mod script;
pub mod sources;
pub mod stats;
mod target;
mod timing;
mod tolerance;
mod trial;
pub mod tune;
mod verdict;
mod workload;

pub use agree::{assert_agree, assert_optimized_agrees};
pub use blame::{Blame, blame};
pub use compare::{Candidate, CompareOptions, Comparison, ShaderBlame, Side, compare};
pub use error::Error;
pub use executor::{DeviceService, Executor, Setup};
pub use inputs::Inputs;
pub use target::target_for;
pub use timing::{Clock, PassShare, Speedup, Timing, TimingOptions};
pub use tolerance::{Difference, Tolerance};
pub use trial::{Optimizer, Symptom};
pub use verdict::{Reference, Verdict};
pub use workload::{Workload, is_script};
