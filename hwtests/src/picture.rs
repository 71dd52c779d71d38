//! Images as PNG files for people to look at.

use spvhone_job::Element;

use crate::Workload;
use crate::layout::Layout;

/// The longest side of a picture in a report.
const MAX_SIDE: usize = 512;

/// The most images of one side in a report.
const MAX_PICTURES: usize = 8;

/// One image on both sides, and their difference.
#[derive(Clone, Debug)]
pub(crate) struct Picture {
    pub name: String,
    pub size: [usize; 2],
    /// PNG files of the original, the other side and the difference.
    pub files: [Vec<u8>; 3],
    /// The difference that is drawn brightest.
    pub largest: f64,
}

/// The first slice of an image's first level.
struct Plane<'a> {
    element: &'a Element,
    size: [usize; 2],
    data: &'a [u8],
}

impl<'a> Plane<'a> {
    fn new(layout: &'a Layout, data: &'a [u8]) -> Option<Self> {
        let Layout::Texels(element, image) = layout else { return None };
        let size = [image.size[0] as usize, image.size[1] as usize];
        Some(Self { element, size, data: data.get(..size[0] * size[1] * element.stride)? })
    }

    fn texel(&self, [x, y]: [usize; 2]) -> &[u8] {
        &self.data[(y * self.size[0] + x) * self.element.stride..]
    }

    /// Floats from 0 to 1 and integers from 0 to 255, without alpha. A lone channel is grey.
    fn color(&self, at: [usize; 2]) -> [u8; 3] {
        let mut color = [0; 3];
        for field in &self.element.fields {
            let scale = if field.is_integer() { 1.0 } else { 255.0 };
            let value = (field.real(self.texel(at)) * scale).round() as u8;
            match field.channel.and_then(|channel| "RGB".find(channel)) {
                _ if self.element.fields.len() == 1 || field.channel == Some('D') => color = [value; 3],
                Some(channel) => color[channel] = value,
                None => {}
            }
        }
        color
    }

    /// The largest difference in any channel; infinite where only one side is a number.
    fn distance(&self, other: &Self, at: [usize; 2]) -> f64 {
        let distances =
            self.element.fields.iter().map(|field| match [self, other].map(|plane| field.real(plane.texel(at))) {
                [a, b] if a == b || (a.is_nan() && b.is_nan()) => 0.0,
                [a, b] => (a - b).abs().min(f64::INFINITY),
            });
        distances.fold(0.0, f64::max)
    }
}

fn encode([width, height]: [usize; 2], mut color: impl FnMut([usize; 2]) -> [u8; 3]) -> Option<Vec<u8>> {
    let pixels: Vec<u8> = (0..width * height).flat_map(|index| color([index % width, index / width])).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels)).ok()?;
    Some(file)
}

/// An image at its full size; `None` for a buffer.
pub(crate) fn png_of(layout: &Layout, data: &[u8]) -> Option<Vec<u8>> {
    let plane = Plane::new(layout, data)?;
    encode(plane.size, |at| plane.color(at))
}

impl Picture {
    /// The images that a job writes, those that differ first and then the last declared.
    pub fn all(workload: &Workload, original: &[Vec<u8>], other: &[Vec<u8>]) -> Vec<Self> {
        let mut written: Vec<_> = workload.written().zip(original.iter().zip(other)).collect();
        written.reverse();
        written.sort_by_key(|(_, (original, other))| original == other);
        let pictures = written.into_iter().filter_map(|((resource, layout), (original, other))| {
            Self::new(workload.job.name(resource), Plane::new(layout, original)?, Plane::new(layout, other)?)
        });
        pictures.take(MAX_PICTURES).collect()
    }

    fn new(name: &str, original: Plane, other: Plane) -> Option<Self> {
        let size @ [width, height] = original.size;
        let step = width.max(height).div_ceil(MAX_SIDE);
        let small = size.map(|side| side.div_ceil(step));
        // A pixel shows the worst of the texels that it stands for, so that none is lost.
        let mut worst = vec![0.0f64; small[0] * small[1]];
        let differing = if original.data == other.data { 0 } else { width * height };
        for (x, y) in (0..differing).map(|index| (index % width, index / width)) {
            let pixel = &mut worst[y / step * small[0] + x / step];
            *pixel = pixel.max(original.distance(&other, [x, y]));
        }
        let largest = worst.iter().copied().fold(0.0, f64::max);
        let heat = |[x, y]: [usize; 2]| match worst[y * small[0] + x] {
            0.0 => [0; 3],
            distance => {
                let share = (distance / largest).min(1.0);
                [(128.0 + 127.0 * share) as u8, (230.0 * share) as u8, 40]
            }
        };
        let shrunk = |plane: &Plane| encode(small, |at| plane.color(at.map(|n| n * step)));
        Some(Self {
            name: name.to_owned(),
            size,
            files: [shrunk(&original)?, shrunk(&other)?, encode(small, heat)?],
            largest,
        })
    }
}
