//! Which samples a triangle covers, and how its corners weigh there.

use std::ops::Range;

use spvhone_job::{Graphics, Viewport};

/// Corners snap to this part of a pixel.
const SUBPIXELS: f64 = 256.0;

pub struct Triangle {
    /// In the frame, with the depth and one over w.
    corners: [[f64; 4]; 3],
    /// Twice the area. It is negative if the corners go anticlockwise on the screen.
    area: f64,
    /// Of the depths that are not clipped.
    pub depths: [f64; 2],
    /// The pixels around it, along each axis.
    pub bounds: [Range<u32>; 2],
}

impl Triangle {
    /// `None` if it has no area, or reaches behind the eye, where nothing here clips it.
    pub fn new(positions: [[f64; 4]; 3], state: &Graphics) -> Option<Triangle> {
        let whole = Viewport { origin: [0.0; 2], size: state.size.map(|side| side as f32), depth_range: [0.0, 1.0] };
        let Viewport { origin, size, depth_range } = state.viewport.unwrap_or(whole);
        let [origin, size, [near, far]] = [origin, size, depth_range].map(|pair| pair.map(f64::from));
        let corners = positions.map(|[x, y, z, w]| {
            let along = |axis: usize, at: f64| {
                ((origin[axis] + (at / w + 1.0) * size[axis] / 2.0) * SUBPIXELS).round() / SUBPIXELS
            };
            [along(0, x), along(1, y), near + (far - near) * z / w, w.recip()]
        });
        let bounds = [0, 1].map(|axis| {
            let (all, ends) = (corners.map(|corner| corner[axis]), [origin[axis], origin[axis] + size[axis]]);
            let low = all.into_iter().fold(f64::MAX, f64::min).floor().max(ends[0].min(ends[1]).round());
            let high = all.into_iter().fold(f64::MIN, f64::max).ceil().min(ends[0].max(ends[1]).round());
            low as u32..(high as u32).min(state.size[axis])
        });
        let mut triangle = Triangle { corners, area: 1.0, depths: [near.min(far), near.max(far)], bounds };
        triangle.area = triangle.weights([corners[0][0], corners[0][1]])[0];
        (triangle.area.is_normal() && positions.iter().all(|position| position[3] > 0.0)).then_some(triangle)
    }

    pub fn faces_front(&self) -> bool {
        self.area < 0.0
    }

    /// The edge across from a corner.
    fn edge(&self, corner: usize) -> ([f64; 4], [f64; 2]) {
        let (from, to) = (self.corners[(corner + 1) % 3], self.corners[(corner + 2) % 3]);
        (from, [to[0] - from[0], to[1] - from[1]])
    }

    /// On the screen, without perspective.
    pub fn weights(&self, [x, y]: [f64; 2]) -> [f64; 3] {
        [0, 1, 2]
            .map(|corner| self.edge(corner))
            .map(|(from, [dx, dy])| (dx * (y - from[1]) - dy * (x - from[0])) / self.area)
    }

    /// A sample on an edge belongs to the triangle to its right, or else below it.
    pub fn covers(&self, weights: [f64; 3]) -> bool {
        (0..3).all(|corner| {
            let [dx, dy] = self.edge(corner).1.map(|change| change * self.area.signum());
            weights[corner] > 0.0 || weights[corner] == 0.0 && (dy < 0.0 || dy == 0.0 && dx > 0.0)
        })
    }

    /// The depth, and one over w.
    pub fn depth(&self, weights: [f64; 3]) -> [f64; 2] {
        [2, 3].map(|part| mix(self.corners.map(|corner| corner[part]), weights))
    }

    pub fn in_perspective(&self, weights: [f64; 3]) -> [f64; 3] {
        let sum = self.depth(weights)[1];
        [0, 1, 2].map(|corner| weights[corner] * self.corners[corner][3] / sum)
    }
}

/// Exact if the three are equal.
pub fn mix([a, b, c]: [f64; 3], weights: [f64; 3]) -> f64 {
    a + (b - a) * weights[1] + (c - a) * weights[2]
}
