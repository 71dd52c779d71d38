//! Records dispatches with what they read and wrote.
//!
//! `resources` and `sets` follow what the application makes and binds. At a dispatch that is wanted, `plan` works out
//! what it can reach, and `snapshot` copies that before and after it, inside the application's command buffer. Once that
//! has run, `pointers` keeps what addresses reach, and the job is stored.

mod bound;
mod images;
mod plan;
mod pointers;
mod regions;
pub mod resources;
pub mod sets;
mod snapshot;
mod wanted;

pub use bound::{Bound, Groups};
pub use snapshot::Snapshot;
pub use wanted::{Claim, work_key};
