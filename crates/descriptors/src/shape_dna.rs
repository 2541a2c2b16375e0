use std::f64::consts::PI;

use isoshape_geometry::{Size, TriMesh};
use isoshape_spectral::Spectrum;
use ndarray::Array1;
use serde::{Deserialize, Serialize};

use crate::error::check_count;
use crate::modes::{Modes, check_length};
use crate::{Descriptor, Error, Signature, Surface, ValueScale};

/// ShapeDNA: the first non-zero eigenvalues (Reuter, Wolter and Peinecke 2006).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShapeDna {
    /// How many. Where a tiny mesh has fewer, Weyl's law continues them.
    pub count: usize,
    /// What makes them independent of size.
    pub normalization: Normalization,
    /// Whether they are given as they are or as logarithms.
    pub values: ValueScale,
}

/// How [`ShapeDna`] removes the size of a shape, as in LaPy's `normalize_ev`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Normalization {
    /// λ, in the mesh's units.
    None,
    /// λ · area.
    #[default]
    Area,
    /// λ · volume^(2/3), for closed meshes.
    Volume,
}

impl Default for ShapeDna {
    fn default() -> Self {
        Self {
            count: 40,
            normalization: Normalization::Area,
            values: ValueScale::Linear,
        }
    }
}

impl ShapeDna {
    /// The `count` values of a mesh with that spectrum.
    pub fn compute(&self, mesh: &TriMesh, spectrum: &Spectrum) -> Result<Array1<f64>, Error> {
        self.check()?;
        let modes = Modes::new(spectrum, self.count + 1)?;
        check_length(spectrum, modes.zeros + self.count)?;
        let size = match self.normalization {
            Normalization::None => 1.0,
            Normalization::Area => modes.area,
            Normalization::Volume => {
                let volume = Size::of(mesh).volume.filter(|&v| v > 0.0);
                volume.ok_or(Error::NoVolume)?.powf(2.0 / 3.0)
            }
        };
        let known = modes.non_zero();
        Ok(Array1::from_shape_fn(self.count, |i| {
            let last = i.min(known.len() - 1);
            let value = (known[last] + 4.0 * PI * (i - last) as f64) * (size / modes.area);
            match self.values {
                ValueScale::Linear => value,
                ValueScale::Logarithmic => value.ln(),
            }
        }))
    }
}

impl Descriptor for ShapeDna {
    fn name(&self) -> &str {
        "shape-dna"
    }

    fn version(&self) -> u32 {
        1
    }

    fn eigenpairs(&self) -> usize {
        self.count.saturating_add(1)
    }

    fn check(&self) -> Result<(), Error> {
        check_count("count", self.count, 1)
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        let values = self.compute(surface.mesh(), surface.try_spectrum()?)?;
        Ok(Signature::PerShape(values.mapv(|value| value as f32)))
    }
}
