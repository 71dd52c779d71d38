//! PNG files as inputs.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use spvhone_job::Value;

use crate::file::{MAX_IMAGE_SIDE, MAX_RESOURCE_BYTES, read_input, too_large};

/// A decoded file, with 8 or 16 bits in each of 1 to 4 channels.
#[derive(Clone, Debug)]
pub(crate) struct Png {
    pub path: PathBuf,
    channels: usize,
    pub sample_bytes: usize,
    data: Vec<u8>,
}

/// A PNG file's size, and its pixels with four channels of 8 bits.
pub(crate) fn read_rgba8(path: &Path) -> Result<([u32; 2], Vec<u8>), String> {
    let (png, [width, height]) = Png::read(path)?;
    let byte = |index: usize| (png.sample(index / 4, index % 4, false).as_f64() * 255.0).round() as u8;
    Ok(([width, height], (0..4 * width as usize * height as usize).map(byte).collect()))
}

impl Png {
    pub fn read(path: &Path) -> Result<(Self, [u32; 2]), String> {
        let bytes = read_input(path)?;
        let unreadable = |error| format!("it is not a sound PNG file: {error}");
        let mut decoder = png::Decoder::new(Cursor::new(&bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let header = decoder.read_header_info().map_err(unreadable)?;
        let (width, height, packed) = (header.width, header.height, header.raw_bytes());
        if width.max(height) > MAX_IMAGE_SIDE {
            return Err(format!("it is {width}x{height}, and a side may be at most {MAX_IMAGE_SIDE}"));
        }
        // Deflate packs at most 1032 bytes into one, so this is known before anything is allocated.
        if packed / 1032 > bytes.len() {
            return Err(format!("it is too short to hold {width}x{height} pixels"));
        }
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let size = reader.output_buffer_size().unwrap_or(usize::MAX);
        if size as u64 > MAX_RESOURCE_BYTES {
            return Err(too_large("the image", size as u64).to_string());
        }
        let mut data = vec![0; size];
        let frame = reader.next_frame(&mut data).map_err(unreadable)?;
        let (channels, sample_bytes) = (frame.color_type.samples(), frame.bit_depth as usize / 8);
        Ok((Self { path: path.to_owned(), channels, sample_bytes, data }, [width, height]))
    }

    /// Red, green, blue or alpha: as stored, or from 0 to 1.
    pub fn sample(&self, pixel: usize, channel: usize, as_stored: bool) -> Value {
        let largest = (1 << (8 * self.sample_bytes)) - 1;
        let stored = match (self.channels, channel) {
            (1 | 3, 3) => None,
            (1 | 2, _) => Some(channel / 3),
            _ => Some(channel),
        };
        let value = stored.map_or(largest, |channel| {
            let at = (pixel * self.channels + channel) * self.sample_bytes % self.data.len();
            self.data[at..at + self.sample_bytes].iter().fold(0, |value, &byte| value << 8 | u32::from(byte))
        });
        Value::Float(f64::from(value) / if as_stored { 1.0 } else { f64::from(largest) })
    }
}
