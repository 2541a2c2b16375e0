use std::sync::OnceLock;

use isoshape_geometry::TriMesh;
use isoshape_spectral::{Discretization, Eigensolver, Laplacian, Spectrum};

use crate::Error;
use crate::landmarks::Landmarks;
use crate::points::Points;

/// Zero modes beyond this many are not made up for: the n x k array would grow without bound.
const MOST_EXTRA_PAIRS: usize = 500;

/// A mesh with what its descriptors share: its spectrum, and geodesics and normals once one
/// asks for them.
#[derive(Debug)]
pub struct Surface {
    mesh: TriMesh,
    laplacian: Laplacian,
    spectrum: Spectrum,
    landmarks: OnceLock<Landmarks>,
    points: OnceLock<Points>,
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
            points: OnceLock::new(),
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
    pub fn area_fractions(&self) -> ndarray::Array1<f32> {
        let area = self.spectrum.area();
        self.spectrum.masses().mapv(|mass| (mass / area) as f32)
    }

    pub(crate) fn landmarks(&self) -> Result<&Landmarks, Error> {
        once(&self.landmarks, || {
            Landmarks::new(&self.mesh, &self.laplacian, &self.spectrum)
        })
    }

    pub(crate) fn points(&self) -> Result<&Points, Error> {
        once(&self.points, || Points::new(&self.mesh))
    }
}

/// Never blocks: a thread that waited here could be holding the rayon task that it waits for.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
