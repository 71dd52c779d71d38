//! Runs a job on a Vulkan device.
//!
//! A [`Job`] is plain data, from `spvhone-job`. [`Device::prepare`] turns it into Vulkan objects once, and
//! [`Prepared::run`] runs it any number of times, each from the job's initial contents.

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod check;
mod device;
mod prepared;
mod vulkan;

pub use device::{Device, DeviceOptions};
pub use prepared::Prepared;
pub use spvhone_job::{
    DeviceInfo, DeviceKind, Element, Error, Field, Format, Frame, Job, Limits, Numeric, Value, amber, reflect,
};
#[doc(hidden)]
pub use spvhone_job::{integer, words};

/// Parts of a job. `spvhone-job` has them all.
pub mod job {
    pub use spvhone_job::{
        AddressMode, Attachment, Attribute, Binding, Blend, BlendEquation, BlendFactor, BlendOp, BorderColor, Buffer,
        Command, CompareOp, Depth, Descriptor, DescriptorKind, Draw, Filter, Graphics, Image, ImageKind, Job, Pipeline,
        PolygonMode, Requirement, Resource, Sampler, Shader, Stage, StageKind, Stencil, StencilOp, SubgroupSize,
        Topology, Viewport,
    };
}
