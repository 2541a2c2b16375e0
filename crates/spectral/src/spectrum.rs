use isoshape_geometry::TriMesh;
use isoshape_numerics::linalg::matmul;
use isoshape_numerics::simd::vectorized;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::error::MOST_VALUES;
use crate::sparse::Symmetric;
use crate::{Discretization, Eigensolver, Error, InputFault, Laplacian};

/// The k lowest eigenpairs of L φ = λ M φ on n vertices, in the mesh's own units.
///
/// Eigenvalues ascend from the zero modes, which are exactly 0. Eigenvectors are orthonormal under
/// M, and each lives on one connected piece. The entry of largest magnitude in each is positive.
#[derive(Debug, Clone, PartialEq)]
pub struct Spectrum {
    pub(crate) eigenvalues: Array1<f64>,
    pub(crate) eigenvectors: Array2<f64>,
    pub(crate) masses: Array1<f64>,
    pub(crate) mass: Symmetric,
    pub(crate) zero_modes: usize,
    pub(crate) evidence: Option<Evidence>,
}

/// What the solver checked before it returned a [`Spectrum`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// A bound, over all pairs, on the M norm of (L + λₖM)⁻¹(Lφ - λMφ). At most the tolerance.
    pub residual: f64,
    /// A value at or above the last eigenvalue. If that has too many copies to find them all, a
    /// value just below it.
    pub cutoff: f64,
    /// How many eigenvalues lie at or below `cutoff`, by Sylvester's law of inertia. The solver
    /// found every one of them, so none below the last was skipped.
    pub count: usize,
}

/// A distance between vertices of the form d(x, y)² = Σ w(λ) (φ(x) - φ(y))², without zero modes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum SpectralDistance {
    /// w = 1/λ² (Lipman, Rustamov and Funkhouser 2010).
    Biharmonic,
    /// w = 1/λ.
    CommuteTime,
    /// w = exp(-2λt) (Coifman and Lafon 2006).
    Diffusion {
        /// t, in units of area.
        time: f64,
    },
}

impl Spectrum {
    /// The `k` lowest eigenpairs of the default Laplacian of `mesh`, or all if there are fewer.
    pub fn compute(mesh: &TriMesh, k: usize) -> Result<Self, Error> {
        Eigensolver::default().solve(&Laplacian::new(mesh, Discretization::default())?, k)
    }

    /// Eigenpairs from elsewhere: k ascending `eigenvalues`, `eigenvectors` (n x k) and the n
    /// vertex `masses`. The first `zero_modes` eigenvalues, one for each piece, are set to 0.
    ///
    /// Eigenvectors are kept as they are, and must have unit norm under the masses.
    pub fn from_eigenpairs(
        mut eigenvalues: Array1<f64>,
        eigenvectors: Array2<f64>,
        masses: Array1<f64>,
        zero_modes: usize,
    ) -> Result<Self, Error> {
        let (n, k) = eigenvectors.dim();
        if k == 0 || (n, k) != (masses.len(), eigenvalues.len()) || zero_modes > k {
            return Err(InputFault::SpectrumSizes {
                rows: n,
                columns: k,
                masses: masses.len(),
                eigenvalues: eigenvalues.len(),
                zero_modes,
            }
            .into());
        }
        if !masses.iter().all(|m| m.is_finite() && *m >= 0.0) {
            return Err(InputFault::Masses.into());
        }
        eigenvalues.slice_mut(s![..zero_modes]).fill(0.0);
        let mut rest = eigenvalues.iter().skip(zero_modes);
        if !eigenvalues.iter().is_sorted() || !rest.all(|x| x.is_finite() && *x > 0.0) {
            return Err(InputFault::Eigenvalues { zero_modes }.into());
        }
        for (column, squared_norm) in masses.dot(&eigenvectors.pow2()).into_iter().enumerate() {
            // Loose enough for vectors that were normalised under the consistent mass.
            if !(0.9..4.1).contains(&squared_norm) {
                return Err(InputFault::Norm {
                    column,
                    squared_norm,
                }
                .into());
            }
        }
        Ok(Self {
            eigenvalues,
            eigenvectors: eigenvectors.as_standard_layout().into_owned(),
            mass: Symmetric::from_diagonal(masses.to_vec()),
            masses,
            zero_modes,
            evidence: None,
        })
    }

    /// The k eigenvalues, ascending, in units of 1/area.
    pub fn eigenvalues(&self) -> ArrayView1<'_, f64> {
        self.eigenvalues.view()
    }

    /// The eigenvectors as the columns of a row-major n x k array. An unused vertex has zeros.
    pub fn eigenvectors(&self) -> ArrayView2<'_, f64> {
        self.eigenvectors.view()
    }

    /// The area of each of the n vertices.
    pub fn masses(&self) -> ArrayView1<'_, f64> {
        self.masses.view()
    }

    /// How many of the k eigenvalues are zero: one for each connected piece, up to k.
    pub fn zero_modes(&self) -> usize {
        self.zero_modes
    }

    /// The area of the surface.
    pub fn area(&self) -> f64 {
        self.masses.sum()
    }

    /// The solver's checks; `None` for eigenpairs from elsewhere.
    pub fn evidence(&self) -> Option<Evidence> {
        self.evidence
    }

    /// fᵀ M g, the integral of the product of two functions with n values each.
    pub fn inner_product(&self, f: ArrayView1<f64>, g: ArrayView1<f64>) -> Result<f64, Error> {
        check_rows(f.len(), self.masses.len(), "vertices")?;
        check_rows(g.len(), self.masses.len(), "vertices")?;
        Ok(self.mass.entries().map(|(i, j, m)| f[i] * m * g[j]).sum())
    }

    /// The coefficients Φᵀ M f (k x m) of the columns of `functions` (n x m).
    pub fn project(&self, functions: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        check_rows(functions.nrows(), self.masses.len(), "vertices")?;
        Ok(matmul(
            self.eigenvectors.t(),
            self.mass.times(functions).view(),
        ))
    }

    /// The functions Φ c (n x m) that have the columns of `coefficients` (k x m).
    pub fn reconstruct(&self, coefficients: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        check_rows(coefficients.nrows(), self.eigenvalues.len(), "eigenpairs")?;
        Ok(matmul(self.eigenvectors.view(), coefficients))
    }

    /// The columns of `functions` (n x m) after heat has flowed for `time`, in units of area.
    pub fn diffuse(&self, functions: ArrayView2<f64>, time: f64) -> Result<Array2<f64>, Error> {
        check_time(time)?;
        let decay = self.eigenvalues.mapv(|value| (-value * time).exp());
        self.reconstruct((self.project(functions)? * decay.insert_axis(Axis(1))).view())
    }

    /// A point for each vertex (n x (k - zero modes)), such that Euclidean distance is `distance`.
    pub fn embedding(&self, distance: SpectralDistance) -> Result<Array2<f64>, Error> {
        let values = self.eigenvalues.slice(s![self.zero_modes..]);
        let scales = match distance {
            SpectralDistance::Biharmonic => values.recip(),
            SpectralDistance::CommuteTime => values.sqrt().recip(),
            SpectralDistance::Diffusion { time } => {
                check_time(time)?;
                (&values * -time).exp()
            }
        };
        Ok(&self.eigenvectors.slice(s![.., self.zero_modes..]) * &scales)
    }

    /// The `distance` from each of the `sources` (a row each) to all n vertices.
    pub fn distances(
        &self,
        distance: SpectralDistance,
        sources: &[usize],
    ) -> Result<Array2<f64>, Error> {
        let n = self.masses.len();
        check_sources(sources, n)?;
        let points = self.embedding(distance)?;
        let axes = points.t();
        let axes = axes.as_standard_layout();
        let mut out = Array2::zeros((sources.len(), n));
        // A block of vertices stays in the cache for all sources.
        const BLOCK: usize = 256;
        let blocks = out.axis_chunks_iter_mut(Axis(1), BLOCK);
        for (mut out, block) in blocks.zip(axes.axis_chunks_iter(Axis(1), BLOCK)) {
            for (mut out, &source) in out.outer_iter_mut().zip(sources) {
                let sums = out.as_slice_mut().expect("rows are contiguous");
                vectorized(
                    #[inline(always)]
                    || {
                        for (axis, from) in block.outer_iter().zip(axes.column(source)) {
                            let axis = axis.as_slice().expect("rows are contiguous");
                            sums.iter_mut()
                                .zip(axis)
                                .for_each(|(sum, x)| *sum += (x - from) * (x - from));
                        }
                        sums.iter_mut().for_each(|sum: &mut f64| *sum = sum.sqrt());
                    },
                );
            }
        }
        Ok(out)
    }
}

fn check_rows(rows: usize, expected: usize, what: &'static str) -> Result<(), Error> {
    if rows != expected {
        return Err(InputFault::Rows {
            rows,
            expected,
            what,
        }
        .into());
    }
    Ok(())
}

fn check_time(time: f64) -> Result<(), Error> {
    if !time.is_finite() || time < 0.0 {
        return Err(InputFault::Time(time).into());
    }
    Ok(())
}

pub(crate) fn check_sources(sources: &[usize], n: usize) -> Result<(), Error> {
    if n.saturating_mul(sources.len()) > MOST_VALUES {
        return Err(InputFault::TooManySources {
            sources: sources.len(),
            vertices: n,
        }
        .into());
    }
    for &vertex in sources {
        if vertex >= n {
            return Err(InputFault::Source {
                vertex,
                vertices: n,
            }
            .into());
        }
    }
    Ok(())
}
