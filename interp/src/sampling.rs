//! Filtering, by the formulas of Vulkan's chapter on image operations. A cube is filtered within each face.

use spvhone_job::{AddressMode, BorderColor, CompareOp, Filter, ImageKind, Numeric, Sampler};

use crate::texture::{Texel, Texture};

pub fn compare(op: CompareOp, a: f64, b: f64) -> bool {
    // The operators are numbered by their bits for less, equal and greater.
    a.partial_cmp(&b)
        .map_or(matches!(op, CompareOp::NotEqual | CompareOp::Always), |order| op as u8 >> (order as i8 + 1) & 1 == 1)
}

/// One lookup.
pub struct Lookup<'a> {
    pub texture: &'a Texture,
    pub sampler: &'a Sampler,
    pub bytes: &'a [u8],
    pub coordinates: [f64; 4],
    pub offset: [i64; 3],
    pub reference: Option<f64>,
}

/// The face that a direction points at.
fn face(direction: [f64; 4]) -> usize {
    let axis = (0..3).max_by(|&a, &b| direction[a].abs().total_cmp(&direction[b].abs())).unwrap_or(0);
    2 * axis + usize::from(direction[axis] < 0.0)
}

fn on_face(face: usize, [x, y, z, _]: [f64; 4]) -> [f64; 3] {
    let [s, t, major] = [[-z, -y, x], [z, -y, -x], [x, z, y], [x, -z, -y], [x, -y, z], [-x, -y, -z]][face];
    [0.5 * s / major + 0.5, 0.5 * t / major + 0.5, 0.0]
}

impl Lookup<'_> {
    /// The place within a layer, and the layer.
    fn place(&self) -> ([f64; 3], i64) {
        let (Texture { kind, layers, .. }, at) = (self.texture, self.coordinates);
        let nearest = |layer: f64, count: u32| (layer.round_ties_even() as i64).clamp(0, i64::from(count) - 1);
        match kind {
            ImageKind::Cube | ImageKind::CubeArray => {
                (on_face(face(at), at), face(at) as i64 + 6 * nearest(at[3], layers / 6))
            }
            _ => ([at[0], at[1], at[2]], nearest(at[self.texture.dimensions()], *layers)),
        }
    }

    /// The level of detail for these changes of the coordinates from one pixel to the next.
    pub fn level(&self, gradients: [[f64; 4]; 2]) -> f64 {
        let (size, at) = (self.texture.levels[0].0, self.coordinates);
        let length = |mut change: [f64; 4]| {
            if self.texture.is_cube() {
                let (here, there) =
                    (self.place().0, on_face(face(at), std::array::from_fn(|i| at[i] + change[i] / 64.0)));
                change = [64.0 * (there[0] - here[0]), 64.0 * (there[1] - here[1]), 0.0, 0.0];
            }
            (0..self.texture.dimensions()).map(|axis| (change[axis] * f64::from(size[axis])).powi(2)).sum::<f64>()
        };
        0.5 * length(gradients[0]).max(length(gradients[1])).log2()
    }

    /// The level that is read, for a level of detail.
    pub fn clamped(&self, level: f64) -> f64 {
        let level = level.max(self.sampler.min_lod.into()).min(self.sampler.max_lod.into());
        let level = level.clamp(0.0, self.texture.levels.len() as f64 - 1.0);
        if self.sampler.mipmap_filter == Filter::Nearest { (level + 0.5).ceil() - 1.0 } else { level }
    }

    pub fn sample(&self, level: f64) -> Texel {
        let is_magnified = level.max(self.sampler.min_lod.into()).min(self.sampler.max_lod.into()) <= 0.0;
        let filter = if is_magnified { self.sampler.mag_filter } else { self.sampler.min_filter };
        let level = self.clamped(level);
        let near = self.filtered(level as usize, filter);
        if level.fract() == 0.0 {
            return near;
        }
        let far = self.filtered(level as usize + 1, filter);
        std::array::from_fn(|channel| near[channel] + (far[channel] - near[channel]) * level.fract())
    }

    /// In texels of a level, and the layer.
    fn scaled(&self, level: usize) -> ([f64; 3], i64) {
        let ((place, layer), size) = (self.place(), self.texture.levels[level].0);
        let scale = |axis: usize| if self.sampler.unnormalized_coordinates { 1.0 } else { size[axis].into() };
        let along = |axis: usize| (place[axis] * scale(axis)).clamp(-1e15, 1e15) + self.offset[axis] as f64;
        (std::array::from_fn(|axis| if axis < self.texture.dimensions() { along(axis) } else { 0.5 }), layer)
    }

    fn filtered(&self, level: usize, filter: Filter) -> Texel {
        let (place, layer) = self.scaled(level);
        if filter == Filter::Nearest {
            return self.texel(level, place.map(|along| along.floor() as i64), layer);
        }
        let (first, mut sum) = (place.map(|along| (along - 0.5).floor()), [0.0; 4]);
        for corner in 0..1 << self.texture.dimensions() {
            let at: [f64; 3] = std::array::from_fn(|axis| first[axis] + f64::from(corner >> axis & 1));
            let weight: f64 = (0..3).map(|axis| 1.0 - (place[axis] - 0.5 - at[axis]).abs()).product();
            if weight > 0.0 {
                let texel = self.texel(level, at.map(|along| along as i64), layer);
                (0..4).for_each(|channel| sum[channel] += weight * texel[channel]);
            }
        }
        sum
    }

    /// One of the four texels that a linear filter would blend, in the order of a gather.
    pub fn corner(&self, corner: usize) -> Texel {
        let ((place, layer), [right, down]) = (self.scaled(0), [[0, 1], [1, 1], [1, 0], [0, 0]][corner]);
        let first = place.map(|along| (along - 0.5).floor() as i64);
        self.texel(0, [first[0] + right, first[1] + down, 0], layer)
    }

    fn texel(&self, level: usize, at: [i64; 3], layer: i64) -> Texel {
        let Texture { codec, levels, .. } = self.texture;
        let wrapped = std::array::from_fn(|axis| {
            let (at, size) = (at[axis], i64::from(levels[level].0[axis]));
            let mirror = |at: i64| if at < 0 { -1 - at } else { at };
            match if self.texture.is_cube() { AddressMode::ClampToEdge } else { self.sampler.address_modes[axis] } {
                AddressMode::Repeat => at.rem_euclid(size),
                AddressMode::MirroredRepeat => size - 1 - mirror(at.rem_euclid(2 * size) - size),
                AddressMode::ClampToEdge => at.clamp(0, size - 1),
                AddressMode::ClampToBorder => at,
                AddressMode::MirrorClampToEdge => mirror(at).min(size - 1),
            }
        });
        let texel = match (self.texture.offset(level as i64, wrapped, layer, 0), self.sampler.border_color) {
            (Some(offset), _) => codec.read(&self.bytes[offset..]),
            (_, BorderColor::FloatTransparentBlack | BorderColor::IntTransparentBlack) => codec.complete([0.0; 4]),
            (_, BorderColor::FloatOpaqueBlack | BorderColor::IntOpaqueBlack) => [0.0, 0.0, 0.0, 1.0],
            _ => codec.complete([1.0; 4]),
        };
        let Some(reference) = self.reference else { return texel };
        let reference = if codec.numeric() == Numeric::Unorm { reference.clamp(0.0, 1.0) } else { reference };
        [f64::from(compare(self.sampler.compare.unwrap_or_default(), reference, texel[0])); 4]
    }
}
