//! The search for faults of the optimizer: programs to try, the pass to blame, and a smaller shader that shows the fault.
//!
//! Nothing here runs a shader. The caller says whether a module is wrong.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod blame;
mod dice;
pub mod generate;
mod options;
mod shrink;

pub use blame::{Blame, blame};
#[doc(hidden)]
pub use dice::Dice;
pub use options::{options_for, plainer, use_device};
pub use shrink::{instructions, shrink};
