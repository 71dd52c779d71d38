//! The driver below the layer, and the structures that come from the application above it.

mod features;
mod gpu;
mod host;
pub mod raw;

pub use features::enabled_features;
pub use gpu::{Gpu, Instance, SetLoaderData, core_name};
pub use host::HostBuffer;
