//! What the layer tells the command that started it.
//!
//! Each process appends lines of JSON to a file of its own, so what it has said survives its crash. A [`Record`] sums
//! them up. The files last for one command, and are no stored format.

mod event;
mod record;
mod writer;

pub use event::{Event, Pipeline, Span, Time, Unchanged};
pub use record::Record;
pub(crate) use writer::{SETTINGS, conclude, guard, note, write};
