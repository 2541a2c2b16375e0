//! Principal component analysis.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Par};
use faer_ext::IntoFaer;
use isoshape_numerics::linalg::{matmul_into, symmetric_eigen};
use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder, Slice, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::algebra::checked_mean;
use crate::error::check_setting;
use crate::{Error, LinearMap, krylov};

/// A direction with less than this share of the first one's variance is rounding noise.
const RANK_TOLERANCE: f64 = 1e-12;

/// What [`Pca`] does to the spread along each component.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// Keeps it: the map is an orthogonal projection.
    #[default]
    Preserve,
    /// Makes the sample variance 1.
    Whiten,
}

/// Projects onto the directions of greatest variance.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Pca {
    /// The most components to keep. Items that span fewer directions give fewer, and identical
    /// items give one, which is always 0.
    pub dimensions: usize,
    /// Whether to whiten.
    pub scaling: Scaling,
}

impl Default for Pca {
    fn default() -> Self {
        Self {
            dimensions: 30,
            scaling: Scaling::Preserve,
        }
    }
}

impl Pca {
    /// Fits to `items` (n x d). Components come in order of variance, each with its largest entry
    /// positive.
    pub fn fit(&self, items: ArrayView2<f64>) -> Result<LinearMap, Error> {
        check_setting("dimensions", self.dimensions as f64, 1.0.., "at least 1")?;
        let (n, d) = items.dim();
        let mean = checked_mean(items)?;
        // Z is the centred items or their transpose, whichever makes ZᵀZ smaller.
        let wide = d > n;
        let means = mean.broadcast((n, d)).expect("one mean for each column");
        let z = if wide {
            Centred(items.t(), means.t())
        } else {
            Centred(items.view(), means.view())
        };
        let wanted = self.dimensions.min(n.min(d));
        let (values, vectors) = if krylov::pays(n.min(d), wanted) {
            krylov::leading_eigenpairs(z.0, z.1, wanted)?
        } else {
            symmetric_eigen(z.lower_gram().view())?
        };
        let floor = (values[values.len() - 1] * RANK_TOLERANCE).max(1e-270);
        let rank = values
            .iter()
            .rev()
            .take(wanted)
            .take_while(|&&v| v > floor)
            .count();
        if rank == 0 {
            return LinearMap::new(mean, Array2::zeros((1, d)));
        }
        let values: Array1<f64> = values.iter().rev().take(rank).copied().collect();
        let vectors = vectors
            .slice(s![.., -(rank as isize)..;-1])
            .t()
            .as_standard_layout()
            .into_owned();
        let mut components = if wide {
            z.combine_columns(vectors.view())
        } else {
            vectors
        };
        for (mut component, value) in components.rows_mut().into_iter().zip(values) {
            // Of entries equal but for rounding, the first decides.
            let peak = component.fold(0.0, |a: f64, &b| {
                if b.abs() > a.abs() * (1.0 + 1e-9) {
                    b
                } else {
                    a
                }
            });
            let spread = match self.scaling {
                Scaling::Preserve => 1.0,
                Scaling::Whiten => (value / (n - 1) as f64).sqrt(),
            };
            component *= peak.signum() / (component.dot(&component).sqrt() * spread);
        }
        LinearMap::new(mean, components)
    }
}

/// The difference Z (l x s) of two arrays, formed a block of rows at a time.
struct Centred<'a>(ArrayView2<'a, f64>, ArrayView2<'a, f64>);

impl Centred<'_> {
    const ROWS: usize = 512;

    fn block(&self, index: usize) -> Array2<f64> {
        let rows = Slice::from(index * Self::ROWS..self.0.nrows().min((index + 1) * Self::ROWS));
        &self.0.slice_axis(Axis(0), rows) - &self.1.slice_axis(Axis(0), rows)
    }

    /// ZᵀZ (s x s), of which only the lower triangle is complete.
    fn lower_gram(&self) -> Array2<f64> {
        use BlockStructure::{Rectangular, TriangularLower};
        let (long, short) = self.0.dim();
        let blocks: Vec<usize> = (0..long.div_ceil(Self::ROWS)).collect();
        // A fixed split keeps the sum the same at any thread count.
        let parts = ((1 << 22) / (short * short)).clamp(1, 16);
        let parts = blocks
            .par_chunks(blocks.len().div_ceil(parts))
            .map(|blocks| {
                let mut gram = Array2::zeros((short, short).f());
                for &index in blocks {
                    let block = self.block(index);
                    let (out, z) = (gram.view_mut().into_faer(), block.view().into_faer());
                    triangular::matmul(
                        out,
                        TriangularLower,
                        Accum::Add,
                        z.transpose(),
                        Rectangular,
                        z,
                        Rectangular,
                        1.0,
                        Par::Seq,
                    );
                }
                gram
            });
        let parts = parts.collect::<Vec<_>>().into_iter();
        parts.reduce(|a, b| a + b).expect("there is a block")
    }

    /// `factors` Zᵀ (k x l), for `factors` of k x s.
    fn combine_columns(&self, factors: ArrayView2<f64>) -> Array2<f64> {
        let mut out = Array2::zeros((factors.nrows(), self.0.nrows()));
        let blocks = out
            .axis_chunks_iter_mut(Axis(1), Self::ROWS)
            .into_par_iter();
        blocks
            .enumerate()
            .for_each(|(index, out)| matmul_into(out, factors, self.block(index).t()));
        out
    }
}
