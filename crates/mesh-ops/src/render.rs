//! Orthographic z-buffers, for descriptors and for pictures.
//!
//! The caller projects the vertices: x and y are in pixels from the corner of a square image, and
//! z grows towards the viewer. A face covers the pixels whose centres it holds, whatever its
//! winding. Images are stored row by row, and time is linear in the faces and what they cover.
//!
//! ```
//! use isoshape_mesh_ops::render::{BACKGROUND, depth_images};
//!
//! let ramp = [[0.0, 0.0, 0.0], [4.0, 0.0, 4.0], [0.0, 4.0, 0.0]];
//! let [front, back] = depth_images(&ramp, &[[0, 1, 2]], 4);
//! assert_eq!((front[1], back[1], front[15]), (1.5, -1.5, BACKGROUND));
//! ```

use std::ops::Range;

/// The depth of a pixel that no face covers. It is finite, so that differences of depths are too.
pub const BACKGROUND: f32 = -1e30;

/// The greatest z at each of `side` x `side` pixels, and the greatest -z, which is what a viewer on
/// the other side sees, mirrored.
///
/// Panics if a face names a vertex that is not among `points`.
pub fn depth_images(points: &[[f32; 3]], faces: &[[u32; 3]], side: usize) -> [Vec<f32>; 2] {
    let mut front = vec![BACKGROUND; side * side];
    let mut back = front.clone();
    for &face in faces {
        scan(points, face, side, |span| {
            let pixels = front[span.pixels.clone()].iter_mut();
            for ((front, back), step) in pixels.zip(&mut back[span.pixels.clone()]).zip(0..) {
                let depth = span.depth(step);
                *front = greater(*front, depth);
                *back = greater(*back, -depth);
            }
        });
    }
    [front, back]
}

/// The face with the greatest z at each of `side` x `side` pixels, if any covers it.
///
/// Panics if a face names a vertex that is not among `points`.
pub fn visible_faces(points: &[[f32; 3]], faces: &[[u32; 3]], side: usize) -> Vec<Option<u32>> {
    let mut depths = vec![BACKGROUND; side * side];
    let mut visible = vec![None; side * side];
    for (&face, number) in faces.iter().zip(0..) {
        scan(points, face, side, |span| {
            for (pixel, step) in span.pixels.clone().zip(0..) {
                if span.depth(step) > depths[pixel] {
                    depths[pixel] = span.depth(step);
                    visible[pixel] = Some(number);
                }
            }
        });
    }
    visible
}

/// The pixels that a face covers in one row.
struct Span {
    pixels: Range<usize>,
    first_depth: f32,
    slope: f32,
}

impl Span {
    fn depth(&self, step: i32) -> f32 {
        self.first_depth + self.slope * step as f32
    }
}

/// A side of a face, from its end with the lower y. Both faces of an edge so find the same
/// crossings, and no pixel falls between them.
struct Side {
    start: [f32; 3],
    x_slope: f32,
    z_slope: f32,
}

impl Side {
    fn new(start: [f32; 3], end: [f32; 3]) -> Self {
        let per_row = (end[1] - start[1]).recip();
        Self {
            start,
            x_slope: (end[0] - start[0]) * per_row,
            z_slope: (end[2] - start[2]) * per_row,
        }
    }

    /// x and z where it crosses `y`.
    fn crossing(&self, y: f32) -> (f32, f32) {
        let rows = y - self.start[1];
        let [x, _, z] = self.start;
        (x + self.x_slope * rows, z + self.z_slope * rows)
    }
}

#[inline(always)]
fn scan(points: &[[f32; 3]], face: [u32; 3], side: usize, mut visit: impl FnMut(Span)) {
    // The first pixel whose centre lies beyond a coordinate.
    let next_pixel = |at: f32| ((at + 0.5) as i32).clamp(0, side as i32);
    let mut corners = [
        points[face[0] as usize],
        points[face[1] as usize],
        points[face[2] as usize],
    ];
    // Most faces of a fine mesh lie between the centres of two rows or of two columns.
    let falls_between = |axis: usize| {
        let [a, b, c] = [corners[0][axis], corners[1][axis], corners[2][axis]];
        next_pixel(lesser(lesser(a, b), c)) == next_pixel(greater(greater(a, b), c))
    };
    if falls_between(0) | falls_between(1) {
        return;
    }
    for (upper, lower) in [(0, 1), (1, 2), (0, 1)] {
        if corners[upper][1] > corners[lower][1] {
            corners.swap(upper, lower);
        }
    }
    let [top, middle, bottom] = corners;
    let long = Side::new(top, bottom);
    for (from, to) in [(top, middle), (middle, bottom)] {
        let short = Side::new(from, to);
        for row in next_pixel(from[1])..next_pixel(to[1]) {
            let y = row as f32 + 0.5;
            let (one, other) = (long.crossing(y), short.crossing(y));
            let ((left, left_depth), (right, right_depth)) = if one.0 < other.0 {
                (one, other)
            } else {
                (other, one)
            };
            let (first, end) = (next_pixel(left), next_pixel(right));
            if first < end {
                let slope = (right_depth - left_depth) / (right - left);
                let row_start = row as usize * side;
                visit(Span {
                    pixels: row_start + first as usize..row_start + end as usize,
                    first_depth: left_depth + slope * (first as f32 + 0.5 - left),
                    slope,
                });
            }
        }
    }
}

// `f32::max` and `f32::min` take three instructions each, to look after NaN.

fn greater(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shapes::icosphere;

    const SIDE: usize = 40;

    /// A sphere of radius 25 about the middle, so that the image cuts it off on every side.
    fn sphere(level: u32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
        let (vertices, faces) = icosphere(level).into_parts();
        let place = |[x, y, z]: [f64; 3]| [20.0 + 25.0 * x, 20.0 + 25.0 * y, 25.0 * z];
        let points = vertices.into_iter().map(|p| place(p).map(|x| x as f32));
        (points.collect(), faces)
    }

    #[test]
    fn a_sphere_has_its_analytic_depths_whether_faces_are_larger_than_pixels_or_smaller() {
        for level in [4, 6] {
            let (points, faces) = sphere(level);
            let [front, back] = depth_images(&points, &faces, SIDE);
            for pixel in 0..SIDE * SIDE {
                let [x, y] = [pixel % SIDE, pixel / SIDE].map(|at| at as f32 - 19.5);
                let square = 625.0 - x * x - y * y;
                for depth in [front[pixel], back[pixel]] {
                    if square > 25.0 {
                        assert!((depth - square.sqrt()).abs() < 0.15, "{x} {y}: {depth}");
                    } else if square < 0.0 {
                        assert_eq!(depth, BACKGROUND);
                    }
                }
            }
        }
    }

    #[test]
    fn visible_faces_are_those_in_front() {
        let (points, faces) = sphere(2);
        let [front, _] = depth_images(&points, &faces, SIDE);
        for (face, depth) in visible_faces(&points, &faces, SIDE).into_iter().zip(front) {
            assert_eq!(face.is_some(), depth != BACKGROUND);
            if let Some(face) = face {
                let corners = faces[face as usize].map(|vertex| points[vertex as usize][2]);
                assert!(corners.iter().any(|&z| z >= depth) && corners.iter().any(|&z| z <= depth));
            }
        }
    }
}
