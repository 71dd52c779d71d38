//! The contents of one image or texel buffer: generated, or from a PNG file.

use std::f64::consts::TAU;

use spvhone_job::reflect::{self, Binding, BindingKind, Dim, ImageFormat, Scalar};
use spvhone_job::{Field, Format, Image, ImageKind, Value};

use super::binding_names;
use super::fill::{Fill, Noise};
use super::flags::Description;
use crate::Error;
use crate::file::{MAX_RESOURCE_BYTES, too_large};
use crate::isolate::interrupted;
use crate::source::png::Png;

/// The depth of a volume, and the layers of an array, that nobody described.
const SLICES: u32 = 4;

#[derive(Clone, Debug)]
pub(super) struct Texture {
    pub binding: Binding,
    pub names: Vec<String>,
    pub ty: reflect::Image,
    pub format: Format,
    /// Width, height, and depth or layers; `None` until given or taken from the frame.
    pub size: Option<[u32; 3]>,
    pub fill: Option<Fill>,
    picture: Option<Png>,
    noise: Noise,
}

/// The Vulkan format that a shader's layout qualifier stands for.
fn declared_format(declared: ImageFormat) -> Option<Format> {
    let name = match declared {
        ImageFormat::Unknown => return None,
        ImageFormat::R11fG11fB10f => "B10G11R11_UFLOAT_PACK32".to_owned(),
        ImageFormat::Rgb10A2 => "A2B10G10R10_UNORM_PACK32".to_owned(),
        ImageFormat::Rgb10a2ui => "A2B10G10R10_UINT_PACK32".to_owned(),
        // The others are named as Rgba16f is: channels, bits, kind.
        _ => {
            let name = format!("{declared:?}").to_uppercase();
            let (channels, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
            let (bits, kind) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
            let kinds = [("", "UNORM"), ("F", "SFLOAT"), ("I", "SINT"), ("UI", "UINT"), ("SNORM", "SNORM")];
            let numeric = kinds.iter().find(|(suffix, _)| *suffix == kind)?.1;
            format!("{}_{numeric}", channels.chars().map(|channel| format!("{channel}{bits}")).collect::<String>())
        }
    };
    name.parse().ok()
}

impl Texture {
    pub fn new(binding: &Binding, ty: reflect::Image, noise: Noise) -> Self {
        let format = declared_format(ty.format).unwrap_or_else(|| match (&binding.kind, ty.scalar) {
            (BindingKind::StorageImage(_), _) | (_, Scalar::Int(_) | Scalar::Uint(_)) => Format::wide(ty.scalar),
            _ if ty.depth => Format::D32_SFLOAT,
            _ => Format::R8G8B8A8_UNORM,
        });
        let noise = noise.fork(u64::from(binding.set) << 32 | u64::from(binding.binding));
        Self {
            binding: binding.clone(),
            names: binding_names(binding),
            ty,
            format,
            size: None,
            fill: None,
            picture: None,
            noise,
        }
    }

    /// What the values of a fill are.
    pub fn field(&self) -> Field {
        let first = self.format.element().fields[0];
        if first.is_integer() { first } else { crate::layout::field(Scalar::Float(32)) }
    }

    /// Whether nobody has given its contents.
    pub fn is_open(&self) -> bool {
        self.fill.is_none() && self.picture.is_none()
    }

    /// Whether a sampler may read it.
    pub fn is_filtered(&self) -> bool {
        !(matches!(self.binding.kind, BindingKind::StorageImage(_))
            || self.ty.multisampled
            || self.ty.dim == Dim::DimBuffer)
    }

    pub fn describe(&mut self, description: &Description) -> Result<(), Error> {
        let name = self.names[0].clone();
        let wrong = |cause: &str| Error::Input(format!("image {name}: {cause}"));
        if description.length.is_some() {
            return Err(wrong("it takes size=WxH, not len"));
        }
        if let Some(format) = description.format {
            if let Some(declared) = declared_format(self.ty.format).filter(|&declared| declared != format) {
                return Err(wrong(&format!("the shader declares it as {declared}")));
            }
            if format.is_integer() != self.format.is_integer() {
                return Err(wrong(&format!("the shader reads it as {}, which {format} does not hold", self.ty.scalar)));
            }
            self.format = format;
        }
        if let Some(setting) = &description.setting {
            let field = self.field();
            (self.fill, self.picture) = (Some(Fill::parse(setting, field).map_err(|cause| wrong(&cause))?), None);
        }
        if let Some(path) = &description.file {
            let (picture, [width, height]) =
                Png::read(path).map_err(|cause| wrong(&format!("{}: {cause}", path.display())))?;
            if picture.sample_bytes == 2
                && self.format == Format::R8G8B8A8_UNORM
                && self.ty.format == ImageFormat::Unknown
            {
                self.format = description.format.unwrap_or(Format::R16G16B16A16_UNORM);
            }
            (self.picture, self.size) = (Some(picture), Some([width, height, 1]));
        }
        if let Some([width, height, _]) = self.size.filter(|_| self.picture.is_some())
            && description.size.is_some_and(|size| size[..2] != [width, height])
        {
            return Err(wrong(&format!("its file is {width}x{height}, and is not scaled")));
        }
        self.size = description.size.or(self.size);
        Ok(())
    }

    /// The image without its contents. A texel buffer is one row of it.
    pub fn image(&self, frame: [u32; 2], has_levels: bool) -> Result<Image, Error> {
        let [width, height, slices] = self.size.unwrap_or([frame[0], frame[1], SLICES]);
        if self.ty.dim == Dim::DimCube && self.size.is_some() && width != height {
            return Err(Error::Input(format!("image {}: the faces of a cube must be square", self.names[0])));
        }
        let mut image = Image::new(&self.names[0], self.format, width, height);
        (image.kind, image.size, image.layers) = match (self.ty.dim, self.ty.arrayed) {
            (Dim::DimBuffer, _) => (ImageKind::D1, [width * height, 1, 1], 1),
            (Dim::Dim1D, false) => (ImageKind::D1, [width, 1, 1], 1),
            (Dim::Dim1D, true) => (ImageKind::D1Array, [width, 1, 1], slices),
            (Dim::Dim3D, _) => (ImageKind::D3, [width, height, slices], 1),
            (Dim::DimCube, false) => (ImageKind::Cube, [width, width, 1], 6),
            (Dim::DimCube, true) => (ImageKind::CubeArray, [width, width, 1], 6 * slices),
            (_, false) => (ImageKind::D2, [width, height, 1], 1),
            (_, true) => (ImageKind::D2Array, [width, height, 1], slices),
        };
        image.samples = if self.ty.multisampled { 4 } else { 1 };
        if has_levels && self.is_filtered() {
            image.levels = image.size.into_iter().max().unwrap_or(1).ilog2() + 1;
        }
        if image.byte_size() > MAX_RESOURCE_BYTES {
            return Err(too_large(&image.name, image.byte_size()));
        }
        Ok(image)
    }

    /// The texels of descriptor `copy`. A file is repeated in every layer.
    pub fn texels(&self, image: &Image, copy: u32) -> Vec<u8> {
        let (element, noise) = (self.format.element(), self.noise.fork(copy.into()));
        let mut data = vec![0; image.byte_size() as usize];
        let places =
            (0..image.levels).flat_map(|level| (0..image.level_texels(level)).map(move |index| (level, index)));
        for ((level, index), texel) in places.zip(data.chunks_exact_mut(element.stride)).take_while(|_| !interrupted())
        {
            let (size, noise) =
                (image.level_size(level), if level == 0 { noise } else { noise.fork(!u64::from(level)) });
            let (x, y) = (index % u64::from(size[0]), index / u64::from(size[0]));
            for field in &element.fields {
                let channel = field.channel.and_then(|channel| "RGBA".find(channel)).unwrap_or(0);
                let ordinal = index * 4 + channel as u64;
                let value = match (&self.picture, &self.fill) {
                    (Some(picture), _) => picture.sample(
                        ((y * u64::from(image.size[0]) + x) << level) as usize,
                        channel,
                        field.is_integer(),
                    ),
                    (_, Some(fill)) => fill.value(noise, ordinal),
                    _ if field.is_integer() => Fill::Integers(0, 16).value(noise, ordinal),
                    _ => Value::Float(waves(noise.fork(channel as u64), size, index)),
                };
                field.set_real(texel, value.as_f64());
            }
        }
        data
    }

    /// The flag that would give these contents.
    pub fn flag(&self, frame: [u32; 2]) -> String {
        let [width, height, slices] = self.size.unwrap_or([frame[0], frame[1], SLICES]);
        let slices = if self.ty.arrayed || self.ty.dim == Dim::Dim3D { format!("x{slices}") } else { String::new() };
        let file = self.picture.as_ref().map(|picture| format!("file={}", picture.path.display()));
        let contents = file.or(self.fill.as_ref().map(Fill::as_key)).map(|key| format!(",{key}")).unwrap_or_default();
        format!("--image {}:size={width}x{height}{slices},format={}{contents}", self.names[0], self.format)
    }
}

/// Broad waves with a little grain, from 0.05 to 0.95. In white noise, the last bit of a coordinate would move a
/// filtered sample by more than any sensible tolerance.
fn waves(noise: Noise, [width, height, _]: [u32; 3], index: u64) -> f64 {
    let (x, y) = (index as f64 / f64::from(width), (index / u64::from(width)) as f64 / f64::from(height));
    let phase = noise.fork(y as u64);
    let wave = |along: f64, key| (TAU * (along * (1 + noise.bits(key) % 3) as f64 + phase.unit(key))).sin();
    0.495 + 0.22 * (wave(x, 0) + wave(y, 1)) + 0.01 * noise.unit(index + 2)
}
