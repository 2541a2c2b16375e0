use std::f64::consts::TAU;

use isoshape_numerics::linalg::matmul;
use isoshape_numerics::simd::vectorized;
use isoshape_spectral::Spectrum;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::{check, check_count};
use crate::modes::{Modes, ln_in_place};
use crate::{Descriptor, Error, Signature, Surface, ValueScale};

/// The derivative is sampled at t = 2^τ for τ = 1, 1.2, ... 20.
const SAMPLES: usize = 96;
const STEP: f64 = 0.2;
/// The area that those published times assume.
const AREA: f64 = 40_000.0;

/// The scale-invariant heat kernel signature: the modulus of the discrete Fourier transform of
/// d ln HKS / dτ, without frequency 0 (Bronstein and Kokkinos 2010).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SiHks {
    /// How many eigenpairs it sums over.
    pub eigenpairs: usize,
    /// How many frequencies, from 1. Those above 48 mirror lower ones.
    pub frequencies: usize,
    /// Whether it is given as it is or as logarithms.
    pub values: ValueScale,
}

impl Default for SiHks {
    fn default() -> Self {
        Self {
            eigenpairs: 100,
            frequencies: 50,
            values: ValueScale::Linear,
        }
    }
}

impl SiHks {
    /// n x `frequencies`.
    pub fn compute(&self, spectrum: &Spectrum) -> Result<Array2<f32>, Error> {
        self.check()?;
        let d = self.frequencies;
        let modes = Modes::new(spectrum, self.eigenpairs)?;
        // Central differences need the kernel half a step to each side of every sample.
        let times: Vec<f64> = (0..=SAMPLES)
            .map(|j| (1.0 + STEP * (j as f64 - 0.5)).exp2() / AREA)
            .collect();
        let filter = modes.filter(SAMPLES + 1, |value, j| (-value * times[j]).exp());
        let transform = difference_then_fourier(d);
        let moduli = modes.map_diagonal(&filter, d, |mut heat, mut out| {
            ln_in_place(heat.view_mut());
            let parts = matmul(heat.view(), transform.view());
            let parts = parts.as_slice().expect("products are row-major");
            let out = out.as_slice_mut().expect("whole rows are contiguous");
            vectorized(
                #[inline(always)]
                || {
                    for (out, [re, im]) in out.iter_mut().zip(parts.as_chunks().0) {
                        *out = (re * re + im * im).sqrt();
                    }
                },
            );
        });
        Ok(self.values.of_signature(moduli))
    }
}

/// Both steps are linear, so one matrix does them: columns 2f - 2 and 2f - 1 give the real and
/// imaginary part of frequency f.
fn difference_then_fourier(frequencies: usize) -> Array2<f32> {
    let roots: Vec<[f64; 2]> = (0..SAMPLES)
        .map(|j| (TAU * j as f64 / SAMPLES as f64).sin_cos().into())
        .collect();
    Array2::from_shape_fn((SAMPLES + 1, 2 * frequencies), |(j, column)| {
        let wave = |sample: usize| roots[sample * (column / 2 + 1) % SAMPLES][column % 2];
        let before = if j > 0 { wave(j - 1) } else { 0.0 };
        let after = if j < SAMPLES { wave(j) } else { 0.0 };
        ((before - after) / STEP) as f32
    })
}

impl Descriptor for SiHks {
    fn name(&self) -> &str {
        "sihks"
    }

    fn version(&self) -> u32 {
        1
    }

    fn eigenpairs(&self) -> usize {
        self.eigenpairs
    }

    fn check(&self) -> Result<(), Error> {
        check_count("eigenpairs", self.eigenpairs, 2)?;
        check(
            "frequencies",
            self.frequencies as f64,
            1.0,
            (SAMPLES - 1) as f64,
        )
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface.try_spectrum()?)
            .map(Signature::PerVertex)
    }
}
