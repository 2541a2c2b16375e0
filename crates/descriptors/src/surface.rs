use std::sync::OnceLock;

use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::{orient, vertex_normals};
use isoshape_spectral::{Discretization, Eigensolver, HeatGeodesics, Laplacian, Spectrum};
use ndarray::{Array1, Array2, ArrayView1, array};

use crate::landmarks::Landmarks;
use crate::points::Points;
use crate::{Descriptor, Error, InputMap, Signature};

/// Zero modes beyond this many are not made up for: the n x k array would grow without bound.
const MOST_EXTRA_PAIRS: usize = 500;

/// A quantity that is computed once. A failure is kept too, so that it is not tried again.
type Attempt<T> = OnceLock<Result<T, isoshape_spectral::Error>>;

/// A prepared shape: a mesh of n vertices, and all that its descriptors share.
///
/// Normals, the Laplacian, the spectrum and geodesics are each computed when first asked for,
/// and then kept. All are in the mesh's own units.
///
/// ```
/// use isoshape_descriptors::{Discretization, Surface};
///
/// let sphere = isoshape_mesh_ops::shapes::icosphere(3);
/// let surface = Surface::lazy(sphere, Discretization::Delaunay, 0);
/// // This builds the Laplacian, and solves no eigenproblem.
/// let distances = surface.geodesics()?.distances(&[0])?;
/// let mean = distances.row(0).dot(&surface.masses()?) / surface.masses()?.sum();
/// assert!((mean - std::f64::consts::FRAC_PI_2).abs() < 0.05);
/// # Ok::<(), isoshape_descriptors::Error>(())
/// ```
#[derive(Debug)]
pub struct Surface {
    mesh: TriMesh,
    input: TriMesh,
    discretization: Discretization,
    eigenpairs: usize,
    normals: OnceLock<Vec<[f64; 3]>>,
    input_map: OnceLock<InputMap>,
    laplacian: Attempt<Laplacian>,
    spectrum: Attempt<Spectrum>,
    geodesics: Attempt<HeatGeodesics>,
    landmarks: OnceLock<Landmarks>,
    points: OnceLock<Points>,
    /// Set once an accessor that cannot fail has had to do without the spectrum.
    placeholder_spectrum: OnceLock<Spectrum>,
}

impl Surface {
    /// Like [`lazy`](Self::lazy), but solves for the spectrum at once.
    pub fn new(mesh: TriMesh, laplacian: Discretization, eigenpairs: usize) -> Result<Self, Error> {
        let surface = Self::lazy(mesh, laplacian, eigenpairs);
        surface.try_spectrum()?;
        Ok(surface)
    }

    /// A repaired mesh, of which nothing is computed yet.
    ///
    /// Its spectrum will have `eigenpairs` pairs, at least 2, and one more for each further piece,
    /// so that the number of non-zero eigenvalues does not depend on the number of pieces.
    pub fn lazy(mesh: TriMesh, laplacian: Discretization, eigenpairs: usize) -> Self {
        Self {
            input: mesh.clone(),
            mesh,
            discretization: laplacian,
            eigenpairs,
            normals: OnceLock::new(),
            input_map: OnceLock::new(),
            laplacian: OnceLock::new(),
            spectrum: OnceLock::new(),
            geodesics: OnceLock::new(),
            landmarks: OnceLock::new(),
            points: OnceLock::new(),
            placeholder_spectrum: OnceLock::new(),
        }
    }

    /// Names the mesh that this one was prepared from, in the same place and units. Clones of a
    /// mesh share their memory, so this copies nothing.
    pub fn with_input(self, input: TriMesh) -> Self {
        Self {
            input,
            input_map: OnceLock::new(),
            ..self
        }
    }

    /// The prepared mesh, which has the n positions and the faces.
    pub fn mesh(&self) -> &TriMesh {
        &self.mesh
    }

    /// The mesh as it was given: not repaired or resampled, and with every piece. Without
    /// [`with_input`](Self::with_input), that is [`mesh`](Self::mesh).
    pub fn input(&self) -> &TriMesh {
        &self.input
    }

    /// Which vertices of [`mesh`](Self::mesh) and of [`input`](Self::input) stand for each other.
    pub fn input_map(&self) -> &InputMap {
        once(&self.input_map, || InputMap::new(&self.input, &self.mesh))
    }

    /// The n outward normals, however the faces are wound: of unit length, or zero where the
    /// faces around a vertex cancel.
    pub fn normals(&self) -> &[[f64; 3]] {
        once(&self.normals, || outward_normals(&self.mesh)).as_slice()
    }

    /// The n vertex areas, which are the row sums of the Laplacian's mass matrix.
    pub fn masses(&self) -> Result<ArrayView1<'_, f64>, Error> {
        Ok(self.laplacian()?.masses())
    }

    /// The stiffness and the mass.
    pub fn laplacian(&self) -> Result<&Laplacian, Error> {
        Ok(self.assembled()?)
    }

    /// The lowest eigenpairs of the Laplacian.
    pub fn try_spectrum(&self) -> Result<&Spectrum, Error> {
        let solve = || {
            let extra = (self.mesh.pieces().count - 1).min(MOST_EXTRA_PAIRS);
            let pairs = self.eigenpairs.max(2).saturating_add(extra);
            Eigensolver::default().solve(self.assembled()?, pairs)
        };
        Ok(attempt(&self.spectrum, solve)?)
    }

    /// Distances along the surface, ready for any sources.
    pub fn geodesics(&self) -> Result<&HeatGeodesics, Error> {
        Ok(attempt(&self.geodesics, || {
            HeatGeodesics::new(self.assembled()?)
        })?)
    }

    /// [`try_spectrum`](Self::try_spectrum) for where it is known to succeed: after
    /// [`new`](Self::new), and in a descriptor that states its [`Descriptor::eigenpairs`].
    ///
    /// Elsewhere a failure gives a placeholder of two pairs, and [`describe`](Self::describe)
    /// then returns the error in place of the signature.
    pub fn spectrum(&self) -> &Spectrum {
        self.try_spectrum().unwrap_or_else(|_| {
            once(&self.placeholder_spectrum, || {
                placeholder(self.mesh.vertices().len())
            })
        })
    }

    /// The n [`masses`](Self::masses) as fractions of the whole: the weights for pooling. A mesh
    /// that has no Laplacian gets the equal ones of [`spectrum`](Self::spectrum)'s placeholder.
    pub fn area_fractions(&self) -> Array1<f32> {
        let masses = self.masses().unwrap_or_else(|_| self.spectrum().masses());
        let area = masses.sum();
        masses.mapv(|mass| (mass / area) as f32)
    }

    /// The signature by `descriptor`, or the failure of anything that it rests on. This is how a
    /// recipe calls a descriptor.
    pub fn describe(&self, descriptor: &dyn Descriptor) -> Result<Signature, Error> {
        if descriptor.eigenpairs() > 0 {
            self.try_spectrum()?;
        }
        let signature = descriptor.describe(self);
        if self.placeholder_spectrum.get().is_some() {
            self.try_spectrum()?;
        }
        if let Ok(Signature::PerVertex(_)) = signature {
            // Its rows are pooled by these.
            self.masses()?;
        }
        signature
    }

    pub(crate) fn landmarks(&self) -> Result<&Landmarks, Error> {
        try_once(&self.landmarks, || Landmarks::new(self))
    }

    pub(crate) fn points(&self) -> Result<&Points, Error> {
        try_once(&self.points, || Points::new(self))
    }

    fn assembled(&self) -> Result<&Laplacian, isoshape_spectral::Error> {
        attempt(&self.laplacian, || {
            Laplacian::new(&self.mesh, self.discretization)
        })
    }
}

pub(crate) fn outward_normals(mesh: &TriMesh) -> Vec<[f64; 3]> {
    vertex_normals(&orient(mesh))
}

/// Two constant modes on `vertices` vertices of equal mass: meaningless, but safe to index.
fn placeholder(vertices: usize) -> Spectrum {
    let masses = Array1::from_elem(vertices, 1.0 / vertices as f64);
    Spectrum::from_eigenpairs(array![0.0, 1.0], Array2::ones((vertices, 2)), masses, 1)
        .expect("constants have unit norm under masses that sum to 1")
}

/// Never blocks: a thread that waited here could be holding the rayon task that it waits for.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

fn attempt<T>(
    cell: &Attempt<T>,
    make: impl FnOnce() -> Result<T, isoshape_spectral::Error>,
) -> Result<&T, isoshape_spectral::Error> {
    once(cell, make).as_ref().map_err(Clone::clone)
}

/// Like [`once`], but a failure leaves the cell empty.
fn try_once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{LocalMoments, LogSize, Lsf, ShapeDna, Thickness};
    use isoshape_mesh_ops::shapes::icosphere;

    #[test]
    fn nothing_is_computed_before_a_descriptor_needs_it() {
        let surface = Surface::lazy(icosphere(2), Discretization::Delaunay, 41);
        surface.describe(&Lsf::default()).unwrap();
        assert!(surface.laplacian.get().is_none());

        surface.describe(&LogSize::default()).unwrap();
        surface.describe(&Thickness::default()).unwrap();
        surface.describe(&LocalMoments::default()).unwrap();
        surface.area_fractions();
        surface.geodesics().unwrap();
        assert!(surface.spectrum.get().is_none());

        surface.describe(&ShapeDna::default()).unwrap();
        assert!(surface.spectrum.get().is_some());
    }
}
