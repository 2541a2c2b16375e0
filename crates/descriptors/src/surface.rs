use std::sync::OnceLock;

use isoshape_mesh_io::{TriMesh, vec3};
use isoshape_spectral::{Discretization, Eigensolver, Laplacian, Spectrum};

use crate::Error;
use crate::landmarks::Landmarks;

/// Zero modes beyond this many are not made up for: the n x k array would grow without bound.
const MOST_EXTRA_PAIRS: usize = 500;

/// A mesh with what its descriptors share: its spectrum, and geodesics once one asks for them.
#[derive(Debug)]
pub struct Surface {
    mesh: TriMesh,
    laplacian: Laplacian,
    spectrum: Spectrum,
    landmarks: OnceLock<Landmarks>,
}

impl Surface {
    /// Solves for `eigenpairs` pairs of a repaired mesh, and one more for each further piece, so
    /// that the number of non-zero eigenvalues does not depend on the number of pieces.
    pub fn new(mesh: TriMesh, laplacian: Discretization, eigenpairs: usize) -> Result<Self, Error> {
        let laplacian = Laplacian::new(&mesh, laplacian)?;
        let extra = (mesh.pieces().count - 1).min(MOST_EXTRA_PAIRS);
        let spectrum = Eigensolver::default().solve(&laplacian, eigenpairs.max(2) + extra)?;
        Ok(Self {
            mesh,
            laplacian,
            spectrum,
            landmarks: OnceLock::new(),
        })
    }

    /// The mesh, in its own units.
    pub fn mesh(&self) -> &TriMesh {
        &self.mesh
    }

    /// Its eigenpairs, in the mesh's units.
    pub fn spectrum(&self) -> &Spectrum {
        &self.spectrum
    }

    /// The n vertex areas as fractions of the whole: the weights for pooling.
    pub fn weights(&self) -> ndarray::Array1<f32> {
        let area = self.spectrum.area();
        self.spectrum.masses().mapv(|mass| (mass / area) as f32)
    }

    pub(crate) fn landmarks(&self) -> Result<&Landmarks, Error> {
        if let Some(landmarks) = self.landmarks.get() {
            return Ok(landmarks);
        }
        let landmarks = Landmarks::new(&self.mesh, &self.laplacian, &self.spectrum)?;
        Ok(self.landmarks.get_or_init(|| landmarks))
    }

    /// Positions and outward normals at unit area, about the centroid, one array per axis.
    pub(crate) fn oriented_points(&self) -> OrientedPoints {
        let (masses, area) = (self.spectrum.masses(), self.spectrum.area());
        let vertices = self.mesh.vertices();
        let weighted = vertices
            .iter()
            .zip(masses)
            .map(|(&p, m)| vec3::scale(p, m / area));
        let centre = weighted.fold([0.0; 3], vec3::add);
        let normals = isoshape_mesh_ops::vertex_normals(&isoshape_mesh_ops::orient(&self.mesh));
        let unit = |p: &[f64; 3], axis: usize| ((p[axis] - centre[axis]) / area.sqrt()) as f32;
        OrientedPoints {
            positions: [0, 1, 2].map(|axis| vertices.iter().map(|p| unit(p, axis)).collect()),
            normals: [0, 1, 2].map(|axis| normals.iter().map(|n| n[axis] as f32).collect()),
        }
    }
}

pub(crate) struct OrientedPoints {
    pub positions: [Vec<f32>; 3],
    pub normals: [Vec<f32>; 3],
}

impl OrientedPoints {
    #[inline(always)]
    pub fn get(&self, i: usize) -> ([f32; 3], [f32; 3]) {
        let ([x, y, z], [u, v, w]) = (&self.positions, &self.normals);
        ([x[i], y[i], z[i]], [u[i], v[i], w[i]])
    }
}
