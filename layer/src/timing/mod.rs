//! Times each dispatch and draw with a pair of timestamps in the application's own command buffers.
//!
//! `recording` writes them. Queries cannot be reset or read inside a render pass, so a `courier` does that in command
//! buffers of the layer's own, before and after the application's in the same batch. The `collector` waits for each
//! submission on a thread, and `tally` sums up. The application never waits for any of that.

mod collector;
mod courier;
mod recording;
mod tally;

pub use collector::{Collector, finish_all};
pub use courier::{Courier, Slot};
pub use recording::{Log, Queries, Recording};
pub use tally::count_frame;
