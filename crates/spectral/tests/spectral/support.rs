//! Awkward meshes, and a dense solver that shares nothing with the one under test.

use isoshape_geometry::{TriMesh, vec3};
use isoshape_mesh_ops::{perturb, shapes};
use isoshape_numerics::linalg::{cholesky, invert_lower, matmul, symmetric_eigenvalues};
use isoshape_spectral::{Discretization, Eigensolver, Laplacian, Spectrum};
use ndarray::{Array1, Array2, ArrayView2, Axis};

pub const BOTH: [Discretization; 2] = [Discretization::Cotan, Discretization::Delaunay];

pub fn dense(n: usize, entries: impl Iterator<Item = (usize, usize, f64)>) -> Array2<f64> {
    let mut matrix = Array2::zeros((n, n));
    entries.for_each(|(i, j, value)| matrix[[i, j]] += value);
    matrix
}

pub fn times(
    entries: impl Iterator<Item = (usize, usize, f64)>,
    x: ArrayView2<f64>,
) -> Array2<f64> {
    let mut product = Array2::zeros(x.dim());
    entries.for_each(|(i, j, value)| product.row_mut(i).scaled_add(value, &x.row(j)));
    product
}

pub fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    let magnitudes = values.into_iter().map(|x| x.abs());
    magnitudes.max_by(f64::total_cmp).unwrap()
}

/// A Laplacian with all its eigenvalues.
pub struct Truth {
    pub laplacian: Laplacian,
    pub values: Array1<f64>,
}

impl Truth {
    pub fn of(mesh: &TriMesh, discretization: Discretization) -> Self {
        Self::new(Laplacian::new(mesh, discretization).unwrap())
    }

    pub fn new(laplacian: Laplacian) -> Self {
        // On the inverse, which keeps the low eigenvalues accurate beside slivers.
        let (n, shift) = (laplacian.masses().len(), 100.0 / laplacian.masses().sum());
        let whiten = Self::whiten(&laplacian, shift);
        let inverse = matmul(
            whiten.view(),
            times(laplacian.mass_entries(), whiten.t()).view(),
        );
        let theta = symmetric_eigenvalues(inverse.view()).unwrap();
        let values = Array1::from_shape_fn(n, |i| 1.0 / theta[n - 1 - i].abs() - shift);
        Self { laplacian, values }
    }

    /// W with (L + shift M)⁻¹ = Wᵀ W.
    fn whiten(laplacian: &Laplacian, shift: f64) -> Array2<f64> {
        let mass = laplacian
            .mass_entries()
            .map(|(i, j, value)| (i, j, shift * value));
        let shifted = dense(
            laplacian.masses().len(),
            laplacian.stiffness_entries().chain(mass),
        );
        invert_lower(cholesky(shifted.view()).unwrap().view())
    }

    /// Solves, and checks the eigenvalues, orthonormality, signs and count.
    pub fn check_pairs(&self, k: usize, tolerance: f64) -> Spectrum {
        let context = format!("n {}, k {k}, tolerance {tolerance:e}", self.values.len());
        let solved = Eigensolver::default()
            .tolerance(tolerance)
            .solve(&self.laplacian, k);
        let spectrum = solved.unwrap_or_else(|error| panic!("{context}: {error}"));
        let (values, vectors) = (spectrum.eigenvalues(), spectrum.eigenvectors());
        assert_eq!(vectors.dim(), (self.values.len(), k.min(self.values.len())));
        assert!(values.iter().is_sorted());
        let (relative, floor) = ((tolerance / 10.0).max(1e-8), 1e-7 / spectrum.area());
        for (i, (&value, &truth)) in values.iter().zip(&self.values).enumerate() {
            assert_eq!(value == 0.0, i < spectrum.zero_modes());
            let allowed = relative * truth + floor;
            assert!(
                (value - truth).abs() <= allowed,
                "{context}: {i} is {value}, not {truth}"
            );
        }
        let gram = matmul(
            vectors.t(),
            times(self.laplacian.mass_entries(), vectors).view(),
        );
        let error = largest(&(gram - Array2::<f64>::eye(values.len())));
        assert!(
            error < (tolerance / 30.0).max(1e-9),
            "{context}: orthonormal to {error:e}"
        );
        for vector in vectors.columns() {
            assert!(vector.iter().any(|&x| x >= largest(vector) * (1.0 - 1e-14)));
        }
        let evidence = spectrum.evidence().unwrap();
        assert!(evidence.residual <= tolerance);
        assert!(evidence.cutoff >= values[values.len() - 1] * (1.0 - 1e-6));
        let below = |limit: f64| self.values.iter().filter(|&&value| value < limit).count();
        let counts = below(evidence.cutoff * (1.0 - 1e-9) - floor)
            ..=below(evidence.cutoff * (1.0 + 1e-9) + floor);
        assert!(
            counts.contains(&evidence.count),
            "{context}: {evidence:?}, not {counts:?}"
        );
        spectrum
    }

    /// As `check_pairs` at two tolerances, and that the evidence bounds the true residual.
    pub fn check(&self, k: usize) {
        for tolerance in [1e-4, 1e-8] {
            let spectrum = self.check_pairs(k, tolerance);
            let (values, vectors) = (spectrum.eigenvalues(), spectrum.eigenvectors());
            if spectrum.zero_modes() == values.len() {
                continue;
            }
            let mass = |x: ArrayView2<f64>| times(self.laplacian.mass_entries(), x);
            let residuals =
                times(self.laplacian.stiffness_entries(), vectors) - mass(vectors) * values;
            let whiten = Self::whiten(&self.laplacian, values[values.len() - 1]);
            let solved = matmul(whiten.t(), matmul(whiten.view(), residuals.view()).view());
            let worst = largest(&(mass(solved.view()) * solved).sum_axis(Axis(0))).sqrt();
            let claimed = spectrum.evidence().unwrap().residual;
            assert!(
                worst <= claimed * 1.001 + 1e-9,
                "k {k}: {worst:e} is above {claimed:e}"
            );
        }
    }
}

/// `count` copies of `mesh`, side by side.
pub fn copies(mesh: &TriMesh, count: usize) -> TriMesh {
    let moved = |i: usize| perturb::translate(mesh, [4.0 * i as f64, 0.0, 0.0]);
    (1..count).fold(moved(0), |all, i| shapes::join(&all, &moved(i)))
}

/// `count` equal strips on one shared edge, so that most eigenvalues have `count` - 1 copies.
/// Each is longer than the last by the fraction `spread`.
pub fn book(count: usize, cells: usize, spread: f64) -> TriMesh {
    let (mut vertices, mut faces) = (vec![[0.0; 3], [0.0, 0.0, 1.0]], Vec::new());
    for page in 0..count {
        let (sin, cos) = (std::f64::consts::TAU * page as f64 / count as f64).sin_cos();
        let mut last = 0;
        for cell in 1..=cells {
            let (radius, next) = (
                cell as f64 * (1.0 + spread * page as f64),
                vertices.len() as u32,
            );
            vertices.extend([0.0, 1.0].map(|z| [radius * cos, radius * sin, z]));
            faces.extend([[last, next, next + 1], [last, next + 1, last + 1]]);
            last = next;
        }
    }
    TriMesh::new(vertices, faces).unwrap()
}

/// Splits every `every`-th face at a point that is `height` of the way from a side to its corner.
pub fn slivers(mesh: &TriMesh, every: usize, height: f64) -> TriMesh {
    let (mut vertices, mut faces) = mesh.clone().into_parts();
    for face in (0..faces.len()).step_by(every) {
        let ([a, b, c], [p, q, r], new) = (faces[face], mesh.corners(face), vertices.len() as u32);
        let middle = vec3::scale(vec3::add(p, q), 0.5);
        vertices.push(vec3::add(middle, vec3::scale(vec3::sub(r, middle), height)));
        faces[face] = [a, b, new];
        faces.extend([[b, c, new], [c, a, new]]);
    }
    TriMesh::new(vertices, faces).unwrap()
}
