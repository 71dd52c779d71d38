//! Where an image's texels lie, and what their bits mean. Here the samples of a texel stand side by side.

use spvhone_job::{Field, Format, Image, ImageKind, Numeric};

pub type Texel = [f64; 4];

#[derive(Clone)]
pub struct Codec {
    pub stride: usize,
    /// Each with its channel. Depth is the first and stencil the second.
    fields: Vec<(usize, Field)>,
    is_srgb: bool,
}

impl Codec {
    pub fn new(format: Format) -> Codec {
        let element = format.element();
        let channel = |field: &Field| field.channel.and_then(|channel| "RGBADS".find(channel)).unwrap_or(0) % 4;
        let fields = element.fields.iter().map(|field| (channel(field), *field)).collect();
        Codec { stride: element.stride, fields, is_srgb: format.to_string().contains("SRGB") }
    }

    pub fn numeric(&self) -> Numeric {
        self.fields[0].1.numeric
    }

    pub fn is_integer(&self) -> bool {
        self.fields[0].1.is_integer()
    }

    pub fn has(&self, channel: usize) -> bool {
        self.fields.iter().any(|field| field.0 == channel)
    }

    /// With the channels that the format lacks as Vulkan fills them in.
    pub fn complete(&self, texel: Texel) -> Texel {
        let mut complete = [0.0, 0.0, 0.0, 1.0];
        self.fields.iter().for_each(|&(channel, _)| complete[channel] = texel[channel]);
        complete
    }

    pub fn read(&self, bytes: &[u8]) -> Texel {
        let mut texel = [0.0, 0.0, 0.0, 1.0];
        for &(channel, field) in &self.fields {
            let at = field.bit_offset as usize / 8;
            let value = match (field.numeric, field.bits, bytes[at..].first_chunk()) {
                (Numeric::Unorm, 8, _) => f64::from(bytes[at]) / 255.0,
                (Numeric::Float, 32, Some(&word)) => f32::from_le_bytes(word).into(),
                _ => field.real(bytes),
            };
            texel[channel] = match self.is_srgb && channel < 3 {
                true if value <= 0.04045 => value / 12.92,
                true => ((value + 0.055) / 1.055).powf(2.4),
                false => value,
            };
        }
        texel
    }

    /// Only the channels whose bits are set.
    pub fn write(&self, bytes: &mut [u8], texel: Texel, channels: u8) {
        for &(channel, field) in self.fields.iter().filter(|(channel, _)| channels >> channel & 1 == 1) {
            let value = match (self.is_srgb && channel < 3, texel[channel]) {
                (true, value) if value <= 0.0031308 => value * 12.92,
                (true, value) => 1.055 * value.powf(2.4f64.recip()) - 0.055,
                (false, value) => value,
            };
            match (field.numeric, field.bits, bytes[field.bit_offset as usize / 8..].first_chunk_mut()) {
                (Numeric::Float, 32, Some(word)) => *word = (value as f32).to_le_bytes(),
                _ => field.set_real(bytes, value),
            }
        }
    }
}

/// An image from one level on, or a texel buffer.
#[derive(Clone)]
pub struct Texture {
    pub kind: ImageKind,
    pub codec: Codec,
    pub layers: u32,
    pub samples: u32,
    /// The size of each level, and its first byte.
    pub levels: Vec<([u32; 3], usize)>,
}

impl Texture {
    pub fn new(image: &Image, base_level: u32) -> Texture {
        let (codec, mut start) = (Codec::new(image.format), 0);
        let levels = (0..image.levels).map(|level| {
            let size = image.level_texels(level) as usize * image.samples as usize * codec.stride;
            start += size;
            (image.level_size(level), start - size)
        });
        let levels = levels.collect::<Vec<_>>().split_off(base_level as usize);
        Texture { kind: image.kind, codec, layers: image.layers, samples: image.samples, levels }
    }

    pub fn of_buffer(format: Format, bytes: u64) -> Texture {
        let codec = Codec::new(format);
        let levels = vec![([(bytes / codec.stride as u64) as u32, 1, 1], 0)];
        Texture { kind: ImageKind::D1, codec, layers: 1, samples: 1, levels }
    }

    /// The coordinates within a layer or a face.
    pub fn dimensions(&self) -> usize {
        match self.kind {
            ImageKind::D1 | ImageKind::D1Array => 1,
            ImageKind::D3 => 3,
            _ => 2,
        }
    }

    pub fn is_cube(&self) -> bool {
        matches!(self.kind, ImageKind::Cube | ImageKind::CubeArray)
    }

    pub fn is_layered(&self) -> bool {
        !matches!(self.kind, ImageKind::D1 | ImageKind::D2 | ImageKind::D3)
    }

    /// The first byte of a sample, if there is one.
    pub fn offset(&self, level: i64, [x, y, z]: [i64; 3], layer: i64, sample: i64) -> Option<usize> {
        let &([width, height, depth], start) = self.levels.get(usize::try_from(level).ok()?)?;
        let mut index = 0;
        for (at, count) in [(layer, self.layers), (z, depth), (y, height), (x, width), (sample, self.samples)] {
            index = index * count as usize + usize::try_from(at).ok().filter(|&at| at < count as usize)?;
        }
        Some(start + index * self.codec.stride)
    }

    /// One texel for each pixel of a multisampled image: the mean, or of integers the first.
    pub fn resolve(&self, samples: &[u8]) -> Texel {
        let count = if self.codec.is_integer() { 1 } else { self.samples as usize };
        let all = samples.chunks(self.codec.stride).take(count).map(|sample| self.codec.read(sample));
        all.fold([0.0; 4], |sum, texel| std::array::from_fn(|channel| sum[channel] + texel[channel] / count as f64))
    }
}

/// Vulkan's standard place of a sample within its pixel.
pub fn sample_position(count: u32, sample: u32) -> [f64; 2] {
    // In sixteenths, x and then y.
    let places: &[u8] = match count {
        2 => &[0xcc, 0x44],
        4 => &[0x62, 0xe6, 0x2a, 0xae],
        8 => &[0x95, 0x7b, 0xd9, 0x53, 0x3d, 0x17, 0xbf, 0xf1],
        _ => &[0x88],
    };
    let place = places[sample as usize % places.len()];
    [place >> 4, place & 15].map(|sixteenths| f64::from(sixteenths) / 16.0)
}
