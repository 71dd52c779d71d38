//! Buffers, images and samplers.

use serde::{Deserialize, Serialize};

use super::CompareOp;
use crate::{Element, Format};

/// A buffer or an image of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Resource {
    /// An index into [`Job::buffers`](super::Job::buffers).
    Buffer(usize),
    /// An index into [`Job::images`](super::Job::images).
    Image(usize),
}

/// A buffer's address keeps its remainder by this on every device, and so each pointer keeps its alignment.
pub const ADDRESS_ALIGNMENT: u64 = 256;

/// A buffer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Buffer {
    /// Its name in messages.
    pub name: String,
    /// Its contents at the start of each run, and so its size.
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
    /// The type of its elements, for whoever compares it. The executor does not look at it.
    pub element: Option<Element>,
    /// Its device address as the job knows it, if shaders may reach it so: a multiple of [`ADDRESS_ALIGNMENT`], and not
    /// zero. An executor puts the buffer where it can, and changes each listed pointer into it or to its end
    /// to match; when a buffer is read, it changes them back. Other values, such as null, stay as they are.
    #[serde(default)]
    pub address: Option<u64>,
    /// The offsets in `data` that hold device addresses, or that shaders write one to.
    #[serde(default)]
    pub pointers: Vec<u64>,
}

impl Buffer {
    /// A buffer of untyped bytes.
    pub fn new(name: impl Into<String>, data: Vec<u8>) -> Self {
        Buffer { name: name.into(), data, element: None, address: None, pointers: Vec::new() }
    }
}

/// How shaders address an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ImageKind {
    D1,
    D2,
    D3,
    D1Array,
    D2Array,
    Cube,
    CubeArray,
}

/// An image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Image {
    /// Its name in messages.
    pub name: String,
    /// Its format.
    pub format: Format,
    /// How shaders address it.
    pub kind: ImageKind,
    /// Width, height and depth.
    pub size: [u32; 3],
    /// Array layers: six for each cube.
    pub layers: u32,
    /// Mip levels.
    pub levels: u32,
    /// Samples per texel. A multisampled image starts filled with its first texel, and is resolved when read.
    pub samples: u32,
    /// Its contents at the start of each run: level after level, each layer after layer, in rows without padding, with
    /// texels as in [`Format::element`]. What is left out is zero.
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
}

impl Image {
    /// A two-dimensional image of zeros, with one level.
    pub fn new(name: impl Into<String>, format: Format, width: u32, height: u32) -> Self {
        let (kind, size) = (ImageKind::D2, [width, height, 1]);
        Image { name: name.into(), format, kind, size, layers: 1, levels: 1, samples: 1, data: Vec::new() }
    }

    /// A copy without the contents.
    ///
    /// Not part of the API: it is public only for spvhone's own crates.
    #[doc(hidden)]
    pub fn without_data(&self) -> Self {
        Image { name: self.name.clone(), data: Vec::new(), ..*self }
    }

    /// Width, height and depth of a mip level.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|length| length.checked_shr(level).unwrap_or(0).max(1))
    }

    /// The texels of a mip level, in all layers.
    pub fn level_texels(&self, level: u32) -> u64 {
        self.level_size(level).iter().fold(self.layers.into(), |texels: u64, &n| texels.saturating_mul(n.into()))
    }

    /// The bytes of all levels.
    pub fn byte_size(&self) -> u64 {
        let texels = (0..self.levels.min(32)).map(|level| self.level_texels(level)).fold(0, u64::saturating_add);
        texels.saturating_mul(self.format.element().stride as u64)
    }

    #[doc(hidden)]
    pub fn is_readable(&self) -> bool {
        self.samples == 1 || self.format.is_color()
    }
}

/// How a sampler blends neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

/// What a sampler reads outside the image, as `VkSamplerAddressMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum AddressMode {
    #[default]
    Repeat,
    MirroredRepeat,
    ClampToEdge,
    ClampToBorder,
    MirrorClampToEdge,
}

/// The colour outside the image, as `VkBorderColor`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum BorderColor {
    #[default]
    FloatTransparentBlack,
    IntTransparentBlack,
    FloatOpaqueBlack,
    IntOpaqueBlack,
    FloatOpaqueWhite,
    IntOpaqueWhite,
}

/// A sampler, with the members of `VkSamplerCreateInfo`. The default reads the nearest texel of the first level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Sampler {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mipmap_filter: Filter,
    pub address_modes: [AddressMode; 3],
    pub border_color: BorderColor,
    pub min_lod: f32,
    pub max_lod: f32,
    pub unnormalized_coordinates: bool,
    pub compare: Option<CompareOp>,
}
