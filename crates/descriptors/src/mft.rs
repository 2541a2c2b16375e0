use isoshape_numerics::linalg::symmetric_eigenvalues;
use isoshape_spectral::Spectrum;
use ndarray::{Array1, Array2, ArrayView2, s};
use serde::{Deserialize, Serialize};

use crate::error::{check, check_count};
use crate::modes::Modes;
use crate::{Descriptor, Error, Signature, Surface};

/// The modal function transform of the squared biharmonic distance (Ye and Yu's R-BiHDM): the
/// leading eigenvalues of that pairwise function, taken in the eigenbasis, over the largest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mft {
    /// The size of the eigenbasis.
    pub eigenpairs: usize,
    /// How many eigenvalues after the largest.
    pub count: usize,
    /// The power to which their moduli are raised; below 1, the small ones count for more.
    pub power: f64,
}

impl Default for Mft {
    fn default() -> Self {
        Self {
            eigenpairs: 50,
            count: 22,
            power: 1.0,
        }
    }
}

impl Mft {
    /// The `count` values.
    pub fn compute(&self, spectrum: &Spectrum) -> Result<Array1<f32>, Error> {
        self.check()?;
        let modes = Modes::new(spectrum, self.eigenpairs)?;
        let weights = modes.non_zero().mapv(|value| value.powi(-2));
        let vectors = modes.vectors.slice(s![.., modes.zeros..]);
        // g = Σ φ²/λ², times the vertex's share of the area
        let mut g = Array1::zeros(vectors.nrows());
        for (vector, &weight) in vectors.columns().into_iter().zip(&weights) {
            g.zip_mut_with(&vector, |g, &v| *g += weight * v * v);
        }
        g *= &spectrum.masses();
        // K_00 = 2 Σ λ⁻², K_ii = -2 λ_i⁻², K_i0 = ∫ g φ_i
        let mut kernel = Array2::zeros((weights.len() + 1, weights.len() + 1));
        kernel[[0, 0]] = 2.0 * weights.sum();
        for (i, vector) in vectors.columns().into_iter().enumerate() {
            kernel[[i + 1, i + 1]] = -2.0 * weights[i];
            kernel[[i + 1, 0]] = g.dot(&vector) * modes.area.sqrt();
        }
        let moduli = leading_moduli(kernel.view(), self.count + 1)?;
        Ok(moduli[1..]
            .iter()
            .map(|m| (m / moduli[0]).powf(self.power) as f32)
            .collect())
    }
}

/// The `count` largest moduli of a symmetric matrix's eigenvalues, descending, padded with zeros.
pub(crate) fn leading_moduli(matrix: ArrayView2<f64>, count: usize) -> Result<Vec<f64>, Error> {
    let mut moduli = symmetric_eigenvalues(matrix)?.mapv(f64::abs).to_vec();
    moduli.sort_by(|a, b| b.total_cmp(a));
    moduli.resize(count, 0.0);
    Ok(moduli)
}

impl Descriptor for Mft {
    fn name(&self) -> &str {
        "mft"
    }

    fn version(&self) -> u32 {
        1
    }

    fn eigenpairs(&self) -> usize {
        self.eigenpairs
    }

    fn check(&self) -> Result<(), Error> {
        check_count("eigenpairs", self.eigenpairs, 2)?;
        check_count("count", self.count, 1)?;
        check("power", self.power, 0.01, 2.0)
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface.try_spectrum()?)
            .map(Signature::PerShape)
    }
}
