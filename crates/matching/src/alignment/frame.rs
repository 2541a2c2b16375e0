//! Where a surface is, how large, and along which axes it spreads.

use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{add, norm, scale, sub};
use isoshape_numerics::linalg::symmetric_eigen;
use ndarray::arr2;

use super::transform::{Axes, Point, Transform, axes_along};
use super::triangle;
use crate::Error;

/// Beyond these areas, their squares leave the range of `f64`.
const AREAS: std::ops::Range<f64> = 1e-130..1e130;

/// A weighted sum of the products v vᵀ of vectors.
#[derive(Default)]
pub(super) struct Scatter([[f64; 3]; 3]);

impl Scatter {
    #[inline]
    pub fn add(&mut self, vector: Point, weight: f64) {
        for (row, value) in self.0.iter_mut().zip(vector) {
            *row = add(*row, scale(vector, weight * value));
        }
    }

    /// Its eigenvalues in ascending order, and right-handed axes along its eigenvectors.
    pub fn principal(&self) -> Result<([f64; 3], Axes), Error> {
        let (values, vectors) = symmetric_eigen(arr2(&self.0).view())?;
        let [least, middle] = [0, 1].map(|column| [0, 1, 2].map(|row| vectors[[row, column]]));
        let values = [0, 1, 2].map(|axis| values[axis].max(0.0));
        Ok((values, axes_along(least, middle)))
    }
}

/// The frame in which a surface has its centroid at the origin, a root mean square radius of 1,
/// and its principal axes along x, y and z. The integrals are exact, so tessellation changes nothing.
pub(super) struct Frame {
    /// From the mesh's own coordinates to this frame.
    pub from_mesh: Transform,
    /// The root mean square of x, y and z, which ascends.
    pub spreads: [f64; 3],
}

impl Frame {
    pub fn new(mesh: &TriMesh) -> Result<Self, Error> {
        let faces = 0..mesh.faces().len();
        // From a point of the mesh, so that one far from the origin loses no digits.
        let [origin, ..] = mesh.corners(0);
        let areas = Vec::from_iter(mesh.face_areas());
        let total: f64 = areas.iter().sum();
        if total == 0.0 {
            return Err(isoshape_mesh_ops::Error::NoArea { faces: faces.len() }.into());
        }
        if !AREAS.contains(&total) {
            return Err(Error::Scale);
        }
        let mut offset = [0.0; 3];
        for face in faces.clone() {
            let corners = mesh.corners(face).map(|corner| sub(corner, origin));
            offset = add(
                offset,
                scale(triangle::middle(&corners), areas[face] / total),
            );
        }
        let centroid = add(origin, offset);

        // The mean of p pᵀ over a triangle is (a aᵀ + b bᵀ + c cᵀ + s sᵀ) / 12, for s = a + b + c.
        let mut scatter = Scatter::default();
        for face in faces {
            let [a, b, c] = mesh.corners(face).map(|corner| sub(corner, centroid));
            let weight = areas[face] / (12.0 * total);
            for vector in [a, b, c, add(add(a, b), c)] {
                scatter.add(vector, weight);
            }
        }
        let (variances, axes) = scatter.principal()?;
        let spreads = variances.map(f64::sqrt);
        let mut from_mesh = Transform::turning(axes);
        from_mesh.scale = norm(spreads).recip();
        from_mesh.shift = scale(from_mesh.apply(centroid), -1.0);
        Ok(Self {
            from_mesh,
            spreads: scale(spreads, from_mesh.scale),
        })
    }

    /// The root mean square radius, in the mesh's own units.
    pub fn radius(&self) -> f64 {
        self.from_mesh.scale.recip()
    }

    /// `mesh` in this frame. Unused vertices, which may be anywhere, go to the origin.
    pub fn place(&self, mesh: &TriMesh) -> Result<TriMesh, Error> {
        let mut is_used = vec![false; mesh.vertices().len()];
        for &vertex in mesh.faces().as_flattened() {
            is_used[vertex as usize] = true;
        }
        let place = |(&vertex, is_used)| {
            if is_used {
                self.from_mesh.apply(vertex)
            } else {
                [0.0; 3]
            }
        };
        let vertices = mesh.vertices().iter().zip(is_used).map(place).collect();
        TriMesh::new(vertices, mesh.faces().to_vec()).map_err(|_| Error::Scale)
    }
}
