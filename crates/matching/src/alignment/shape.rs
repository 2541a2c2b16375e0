//! A mesh made ready for measuring against another.

use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{dot, norm};
use isoshape_mesh_ops::{SurfacePoint, sample_surface};

use super::frame::Frame;
use super::transform::Point;
use super::triangle::{self, Triangle, squared_distance};
use super::triangle_tree::TriangleTree;
use crate::Error;

/// How many points stand for a surface. It is a power of two.
pub(super) const SAMPLES: usize = 512;

/// The size is at most this many root mean square radii, so that a distant speck cannot loosen a
/// tolerance. A rod is 3.5 long.
const LARGEST_SIZE: f64 = 5.0;

/// A face lower than this is a line that rounding gave some area. Exporters drop such faces at
/// will, so the other surface need not have it.
const LINE_HEIGHT: f64 = 1e-7;

/// How many of the samples measure the thickness.
const THICKNESS_SAMPLES: usize = 32;

/// A mesh in its own [`Frame`], in whose units all lengths here are.
pub(super) struct Shape {
    pub frame: Frame,
    pub mesh: TriMesh,
    pub tree: TriangleTree,
    /// Spread evenly by area, as is any number of the first.
    pub samples: Vec<SurfacePoint>,
    /// The corners of the faces that have area.
    pub corners: Vec<Point>,
    /// The diameter of the ball around the centroid that holds the surface.
    pub size: f64,
    /// How far single precision may have moved a vertex, or 0 if the mesh has more digits.
    pub rounding: f64,
}

impl Shape {
    pub fn new(given: &TriMesh) -> Result<Self, Error> {
        let frame = Frame::new(given)?;
        let mesh = frame.place(given)?;
        let mut is_corner = vec![false; mesh.vertices().len()];
        for (face, vertices) in mesh.faces().iter().enumerate() {
            if !is_line(&mesh.corners(face)) {
                for &vertex in vertices {
                    is_corner[vertex as usize] = true;
                }
            }
        }
        let corners_of = |mesh: &TriMesh| {
            let marked = mesh.vertices().iter().zip(&is_corner);
            Vec::from_iter(marked.filter_map(|(&vertex, &is_corner)| is_corner.then_some(vertex)))
        };
        let corners = corners_of(&mesh);
        if corners.is_empty() {
            let faces = mesh.faces().len();
            return Err(isoshape_mesh_ops::Error::NoArea { faces }.into());
        }
        // The samples come in the order of the faces. Reversing the bits of the index deals them out.
        let samples = sample_surface(&mesh, SAMPLES, 0);
        let dealt = |index: usize| samples[index.reverse_bits() >> (usize::BITS - SAMPLES.ilog2())];
        Ok(Self {
            tree: TriangleTree::new(&mesh),
            samples: (0..SAMPLES).map(dealt).collect(),
            size: LARGEST_SIZE.min(2.0 * largest_norm(&corners)),
            rounding: single_precision_error(&corners_of(given)) / frame.radius(),
            corners,
            frame,
            mesh,
        })
    }

    /// The median distance along the normal, either way, to the next surface: the thickness of
    /// the walls or of the gaps between them. Surfaces within `skip` of each other count as one.
    pub fn thickness(&self, skip: f64) -> f64 {
        let across = |at: &SurfacePoint| self.tree.first_crossing(at.position, at.normal, skip);
        quantile(self.samples[..THICKNESS_SAMPLES].iter().map(across), 0.5)
    }
}

/// Whether a triangle in a shape's frame is too low to count as surface.
#[inline]
pub(super) fn is_line(corners: &Triangle) -> bool {
    let [start, end, _] = triangle::longest_side_first(corners);
    let normal = triangle::normal(corners);
    dot(normal, normal) <= LINE_HEIGHT * LINE_HEIGHT * squared_distance(start, end)
}

/// The value below which `share` of `values` lie. There must be some, and `share` below 1.
pub(super) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    let place = (share * values.len() as f64) as usize;
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}

fn largest_norm(points: &[Point]) -> f64 {
    points.iter().copied().map(norm).fold(0.0, f64::max)
}

fn single_precision_error(points: &[Point]) -> f64 {
    let is_single = |&value: &f64| f64::from(value as f32) == value;
    if points.as_flattened().iter().all(is_single) {
        f64::from(f32::EPSILON) * largest_norm(points)
    } else {
        0.0
    }
}
