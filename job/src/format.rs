//! Texel formats, described by their Vulkan names.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use ash::vk;
use serde::{Deserialize, Serialize};

use crate::reflect::Scalar;
use crate::{Element, Error, Field, Numeric};

/// An uncompressed format of Vulkan 1.0. Parse one from its name without the prefix, such as `R32G32_SFLOAT`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Format(i32);

static BY_NAME: LazyLock<HashMap<String, Format>> = LazyLock::new(|| {
    (1..=vk::Format::D32_SFLOAT_S8_UINT.as_raw())
        // Its channels share an exponent, which fields cannot express.
        .filter(|&raw| raw != vk::Format::E5B9G9R9_UFLOAT_PACK32.as_raw())
        .map(|raw| (Format(raw).to_string(), Format(raw)))
        .collect()
});

impl Format {
    /// Four bytes a texel, as in a PNG file.
    pub const R8G8B8A8_UNORM: Format = Format(vk::Format::R8G8B8A8_UNORM.as_raw());
    /// The usual format of a swap chain.
    pub const B8G8R8A8_UNORM: Format = Format(vk::Format::B8G8R8A8_UNORM.as_raw());
    /// Two floats.
    pub const R32G32_SFLOAT: Format = Format(vk::Format::R32G32_SFLOAT.as_raw());
    /// Four floats.
    pub const R32G32B32A32_SFLOAT: Format = Format(vk::Format::R32G32B32A32_SFLOAT.as_raw());
    /// Four channels of 16 bits, as in a deep PNG file.
    pub const R16G16B16A16_UNORM: Format = Format(vk::Format::R16G16B16A16_UNORM.as_raw());
    /// Depth as a float.
    pub const D32_SFLOAT: Format = Format(vk::Format::D32_SFLOAT.as_raw());

    /// Four channels of 32 bits that a shader reads and writes as this kind of scalar.
    ///
    /// Not part of the API: it is public only for spvhone's own crates.
    #[doc(hidden)]
    pub fn wide(scalar: Scalar) -> Format {
        match scalar {
            Scalar::Int(_) => Format(vk::Format::R32G32B32A32_SINT.as_raw()),
            Scalar::Uint(_) => Format(vk::Format::R32G32B32A32_UINT.as_raw()),
            _ => Format::R32G32B32A32_SFLOAT,
        }
    }

    #[doc(hidden)]
    pub fn vk(self) -> vk::Format {
        vk::Format::from_raw(self.0)
    }

    /// One texel, with its fields in the order of the name. Stencil directly follows depth.
    pub fn element(self) -> Element {
        let name = self.to_string();
        let mut fields: Vec<Field> = Vec::new();
        let (mut typed, mut total) = (0, 0);
        for part in name.split('_').filter(|part| !part.starts_with("PACK")) {
            let numeric = match part {
                "UNORM" | "SRGB" => Numeric::Unorm,
                "SNORM" => Numeric::Snorm,
                "UINT" | "USCALED" => Numeric::Uint,
                "SINT" | "SSCALED" => Numeric::Sint,
                "SFLOAT" | "UFLOAT" => Numeric::Float,
                channels => {
                    let widths = channels.split(char::is_alphabetic).filter_map(|bits| bits.parse::<u32>().ok());
                    for (channel, bits) in channels.chars().filter(|c| c.is_alphabetic()).zip(widths) {
                        fields.push(Field { bit_offset: total, bits, numeric: Numeric::Uint, channel: Some(channel) });
                        total += bits;
                    }
                    continue;
                }
            };
            fields[typed..].iter_mut().for_each(|field| field.numeric = numeric);
            typed = fields.len();
        }
        if name.contains("PACK") {
            // A packed format is named from its highest bit down.
            fields.iter_mut().for_each(|field| field.bit_offset = total - field.bit_offset - field.bits);
        }
        fields.retain(|field| field.channel != Some('X'));
        Element { stride: total as usize / 8, fields }
    }

    /// What a shader reads from one field of `texel`: as [`Field::real`], with sRGB decoded.
    pub fn linear(self, field: &Field, texel: &[u8]) -> f64 {
        let value = field.real(texel);
        use vk::Format as F;
        let srgb = [
            F::R8_SRGB,
            F::R8G8_SRGB,
            F::R8G8B8_SRGB,
            F::B8G8R8_SRGB,
            F::R8G8B8A8_SRGB,
            F::B8G8R8A8_SRGB,
            F::A8B8G8R8_SRGB_PACK32,
        ];
        if !srgb.contains(&self.vk()) || field.channel == Some('A') {
            value
        } else if value <= 0.04045 {
            value / 12.92
        } else {
            ((value + 0.055) / 1.055).powf(2.4)
        }
    }

    /// Whether shaders read it as integers.
    pub fn is_integer(self) -> bool {
        self.element().fields[0].is_integer()
    }

    /// Whether its channels share one integer, which is how AmberScript writes a texel of it.
    ///
    /// Not part of the API: it is public only for spvhone's own crates.
    #[doc(hidden)]
    pub fn is_packed(self) -> bool {
        self.to_string().contains("PACK")
    }

    /// Whether it has a depth channel.
    pub fn has_depth(self) -> bool {
        self.0 >= vk::Format::D16_UNORM.as_raw() && self.vk() != vk::Format::S8_UINT
    }

    /// Whether it has a stencil channel.
    pub fn has_stencil(self) -> bool {
        self.0 >= vk::Format::S8_UINT.as_raw()
    }

    /// Whether it has neither depth nor stencil.
    pub fn is_color(self) -> bool {
        !self.has_depth() && !self.has_stencil()
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        BY_NAME.get(&name.to_ascii_uppercase()).copied().ok_or_else(|| {
            Error::Invalid(format!("\"{name}\" is not an uncompressed Vulkan format, such as R8G8B8A8_UNORM"))
        })
    }
}

impl TryFrom<String> for Format {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

impl From<Format> for String {
    fn from(format: Format) -> String {
        format.to_string()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.vk())
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Value;

    fn values(format: &str, texel: &[u8]) -> Vec<f64> {
        let element = format.parse::<Format>().unwrap().element();
        assert_eq!(element.stride, texel.len());
        element.fields.iter().map(|field| field.get(texel).as_f64()).collect()
    }

    #[test]
    fn texels_decode() {
        assert_eq!(values("B8G8R8A8_SNORM", &[1, 2, 0xff, 4]), [1.0, 2.0, -1.0, 4.0]);
        assert_eq!(values("A2B10G10R10_UINT_PACK32", &(3u32 << 30 | 5 << 20 | 7).to_le_bytes()), [3.0, 5.0, 0.0, 7.0]);
        assert_eq!(
            values("B10G11R11_UFLOAT_PACK32", &(15u32 << 27 | 16 << 17 | 31 << 5).to_le_bytes()),
            [1.0, 2.0, 1.5]
        );
        assert_eq!(values("X8_D24_UNORM_PACK32", &[1, 0, 0, 9]), [1.0]);
        assert_eq!(values("D32_SFLOAT_S8_UINT", &[0, 0, 0x80, 0x3f, 6]), [1.0, 6.0]);
    }

    #[test]
    fn every_field_of_every_format_keeps_its_neighbours() {
        for format in BY_NAME.values() {
            let element = format.element();
            let mut texel = vec![0xff; element.stride];
            element.fields.iter().for_each(|field| field.set_raw(&mut texel, field.encode(Value::Int(1))));
            assert!(element.fields.iter().all(|field| field.get(&texel).as_f64() == 1.0), "{format}");
        }
    }
}
