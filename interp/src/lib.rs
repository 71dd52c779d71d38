//! Runs jobs in plain Rust, and sees what a device would let pass: races, accesses out of bounds, undefined values and
//! barriers that not all invocations reach. It shares no code with the optimizer, so it cannot share its faults.
//!
//! `module` reads the words, `lower` turns them into `code`, a `machine` runs that, and the `log` holds what it saw.
//!
//! A whole workgroup runs in step, one instruction for all of its invocations. Races are found from what orders the
//! accesses, and not from the order in which they happen to run here.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod budget;
mod code;
mod device;
mod dispatch;
mod draw;
mod log;
mod lower;
mod machine;
mod memory;
mod module;
mod number;
#[doc(hidden)]
pub mod probe;
mod race;
mod registers;
mod run;
mod sampling;
mod texture;
mod types;
mod variance;

#[doc(hidden)]
pub use budget::Budget;
pub use device::Interpreter;
#[doc(hidden)]
pub use log::{Block, Comparison, Finding, Kind, Reach};
#[doc(hidden)]
pub use run::{Options, Report, check};
