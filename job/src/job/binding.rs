//! What shaders are given: descriptors and push constants.

use serde::{Deserialize, Serialize};

use super::Resource;
use crate::Format;

/// The type of a binding, as `VkDescriptorType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    UniformBufferDynamic,
    StorageBufferDynamic,
}

impl DescriptorKind {
    /// Whether shaders can write through it.
    #[doc(hidden)]
    pub fn is_storage(self) -> bool {
        matches!(self, Self::StorageBuffer | Self::StorageBufferDynamic | Self::StorageTexelBuffer | Self::StorageImage)
    }

    #[doc(hidden)]
    pub fn is_dynamic(self) -> bool {
        matches!(self, Self::UniformBufferDynamic | Self::StorageBufferDynamic)
    }
}

/// What one element of a binding refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Descriptor {
    /// Part of a uniform or storage buffer.
    Buffer {
        /// The buffer.
        buffer: usize,
        /// The first byte.
        offset: u64,
        /// How many bytes; the rest of the buffer by default.
        range: Option<u64>,
        /// Added to `offset` in a dynamic binding.
        dynamic_offset: u32,
    },
    /// A texel buffer.
    Texels {
        /// The buffer.
        buffer: usize,
        /// Its texels' format.
        format: Format,
    },
    /// An image, from one mip level on.
    Image {
        /// The image.
        image: usize,
        /// The level that the shader sees as the first.
        base_level: u32,
        /// The sampler of a combined image sampler.
        sampler: Option<usize>,
    },
    /// A sampler.
    Sampler(usize),
    /// Part of a buffer as a texel buffer.
    TexelRange {
        /// The buffer.
        buffer: usize,
        /// Its texels' format.
        format: Format,
        /// The first byte.
        offset: u64,
        /// How many bytes: a whole number of texels.
        range: u64,
    },
}

impl Descriptor {
    /// A whole buffer.
    pub fn buffer(buffer: usize) -> Self {
        Descriptor::Buffer { buffer, offset: 0, range: None, dynamic_offset: 0 }
    }

    #[doc(hidden)]
    pub fn resource(&self) -> Option<Resource> {
        match *self {
            Descriptor::Buffer { buffer, .. }
            | Descriptor::Texels { buffer, .. }
            | Descriptor::TexelRange { buffer, .. } => Some(Resource::Buffer(buffer)),
            Descriptor::Image { image, .. } => Some(Resource::Image(image)),
            Descriptor::Sampler(_) => None,
        }
    }
}

/// One binding of a descriptor set, seen by every stage of its pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding's number.
    pub binding: u32,
    /// Its type.
    pub kind: DescriptorKind,
    /// One descriptor, or each of an array.
    pub descriptors: Vec<Descriptor>,
}

/// What one dispatch or draw is given, over what its pipeline has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Arguments {
    /// Each takes the place of the pipeline's binding with its set and number. All that one pipeline is ever given in
    /// one place must be of one kind and one length.
    pub bindings: Vec<Binding>,
    /// In place of the pipeline's, unless empty.
    pub push_constants: Vec<u8>,
    /// The offsets of the device addresses in those; see [`Buffer::address`](super::Buffer::address).
    pub push_pointers: Vec<u64>,
}

impl Arguments {
    /// Whether the pipeline's own are used.
    pub fn is_empty(&self) -> bool {
        self.bindings.is_empty() && self.push_constants.is_empty()
    }
}
