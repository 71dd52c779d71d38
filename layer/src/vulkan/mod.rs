//! The driver below the layer, and the structures that come from the application above it.

mod gpu;
mod host;
pub mod raw;

pub use gpu::{Gpu, Instance, SetLoaderData, core_name};
pub use host::HostBuffer;
