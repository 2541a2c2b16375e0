use isoshape_spectral::Spectrum;
use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

use crate::error::{check, check_count};
use crate::modes::{Modes, steps};
use crate::{Descriptor, Error, Signature, Surface, ValueScale};

/// The wave kernel signature Σ w φ(x)² / Σ w with w = exp(-(e - ln λ)² / 2σ²), at unit area
/// (Aubry, Schlickewei and Cremers 2011).
///
/// The authors' reference code says that the method is patented; we could not confirm that.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wks {
    /// How many eigenpairs it sums over.
    pub eigenpairs: usize,
    /// How many energies e, in equal steps.
    pub energies: usize,
    /// σ, in steps between energies.
    pub sigma: f64,
    /// The first and last energy at unit area. By default ln λ_1 and (ln λ_max) / 1.02.
    pub range: Option<[f64; 2]>,
    /// Whether it is given as it is or as logarithms.
    pub values: ValueScale,
}

impl Default for Wks {
    fn default() -> Self {
        Self {
            eigenpairs: 100,
            energies: 100,
            sigma: 6.0,
            range: None,
            values: ValueScale::Linear,
        }
    }
}

impl Wks {
    /// n x `energies`.
    pub fn compute(&self, spectrum: &Spectrum) -> Result<Array2<f32>, Error> {
        self.check()?;
        let modes = Modes::new(spectrum, self.eigenpairs)?;
        let (lowest, highest) = modes.range();
        let [first, last] = self.range.unwrap_or([lowest.ln(), highest.ln() / 1.02]);
        let energies = steps(first, last, self.energies);
        // The range is empty when a tiny mesh has one distinct eigenvalue.
        let sigma = (self.sigma * (energies[1] - energies[0]).abs()).max(1e-6);
        let mut filter = modes.filter(self.energies, |value, j| {
            -0.5 * ((energies[j] - value.ln()) / sigma).powi(2)
        });
        filter
            .slice_mut(s![..modes.zeros, ..])
            .fill(f64::NEG_INFINITY);
        for mut weights in filter.columns_mut() {
            // Relative to the largest, so that a gap in the spectrum cannot give 0/0.
            let largest = weights.fold(f64::NEG_INFINITY, |a, &b| a.max(b));
            weights.mapv_inplace(|exponent| (exponent - largest).exp());
            weights /= weights.sum();
        }
        Ok(self.values.of_signature(modes.diagonal(&filter)))
    }
}

impl Descriptor for Wks {
    fn name(&self) -> &str {
        "wks"
    }

    fn version(&self) -> u32 {
        1
    }

    fn eigenpairs(&self) -> usize {
        self.eigenpairs
    }

    fn check(&self) -> Result<(), Error> {
        check_count("eigenpairs", self.eigenpairs, 2)?;
        check_count("energies", self.energies, 2)?;
        check("sigma", self.sigma, 1e-3, 1e3)?;
        self.range
            .iter()
            .flatten()
            .try_for_each(|&energy| check("an energy", energy, -100.0, 100.0))
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface.try_spectrum()?)
            .map(Signature::PerVertex)
    }
}
