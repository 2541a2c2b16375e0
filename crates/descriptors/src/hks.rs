use std::f64::consts::LN_10;

use isoshape_spectral::Spectrum;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::{check, check_count};
use crate::modes::{Modes, steps};
use crate::{Descriptor, Error, Signature, Surface, ValueScale};

/// The heat kernel signature Σ exp(-λt) φ(x)² at unit area, zero modes included (Sun, Ovsjanikov
/// and Guibas 2009).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hks {
    /// How many eigenpairs it sums over.
    pub eigenpairs: usize,
    /// How many times, in geometric steps.
    pub times: usize,
    /// The first and last time at unit area. By default 4 ln 10 / λ_max and 4 ln 10 / λ_1.
    pub range: Option<[f64; 2]>,
    /// Whether it is given as it is or as logarithms.
    pub values: ValueScale,
}

impl Default for Hks {
    fn default() -> Self {
        Self {
            eigenpairs: 100,
            times: 100,
            range: None,
            values: ValueScale::Linear,
        }
    }
}

impl Hks {
    /// n x `times`.
    pub fn compute(&self, spectrum: &Spectrum) -> Result<Array2<f32>, Error> {
        self.check()?;
        let modes = Modes::new(spectrum, self.eigenpairs)?;
        let (lowest, highest) = modes.range();
        let [first, last] = self
            .range
            .unwrap_or([highest, lowest].map(|l| 4.0 * LN_10 / l));
        let times = steps(first.ln(), last.ln(), self.times).exp();
        let filter = modes.filter(self.times, |value, j| (-value * times[j]).exp());
        Ok(self.values.of_signature(modes.diagonal(&filter)))
    }
}

impl Descriptor for Hks {
    fn name(&self) -> &str {
        "hks"
    }

    fn version(&self) -> u32 {
        1
    }

    fn eigenpairs(&self) -> usize {
        self.eigenpairs
    }

    fn check(&self) -> Result<(), Error> {
        check_count("eigenpairs", self.eigenpairs, 2)?;
        check_count("times", self.times, 1)?;
        self.range.map_or(Ok(()), |[first, last]| {
            check("the first time", first, 1e-30, 1e30)?;
            check("the last time", last, first, 1e30)
        })
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface.try_spectrum()?)
            .map(Signature::PerVertex)
    }
}
