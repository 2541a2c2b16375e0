//! Principal component analysis.

use isoshape_numerics::Real;
use isoshape_numerics::check::check_setting;
use isoshape_numerics::linalg::{matmul_into, symmetric_eigen};
use ndarray::{Array1, Array2, ArrayView2, Axis, Slice, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::algebra::checked_mean;
use crate::error::{LARGEST, check_values};
use crate::scatter::scatter;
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
    pub fn fit<T: Real>(&self, items: ArrayView2<T>) -> Result<LinearMap, Error> {
        self.fit_f64(T::widen(items).view())
    }

    fn fit_f64(&self, items: ArrayView2<f64>) -> Result<LinearMap, Error> {
        check_setting("dimensions", self.dimensions as f64, 1.0.., "at least 1")?;
        let (n, d) = items.dim();
        let wanted = self.dimensions.min(n.min(d));
        let (wide, iterate) = (d > n, krylov::pays(n.min(d), wanted));
        let (mean, (values, vectors)) = if wide || iterate {
            let mean = checked_mean(items)?;
            let z = Centred::tall(items.view(), &mean);
            let pairs = if iterate {
                krylov::leading_eigenpairs(z.0, z.1, wanted)?
            } else {
                symmetric_eigen(scatter(z.0, z.1).0.view())?
            };
            (mean, pairs)
        } else {
            let (mean, scatter) = checked_mean_and_scatter(items)?;
            (mean, symmetric_eigen(scatter.view())?)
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
            Centred::tall(items.view(), &mean).combine_columns(vectors.view())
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

/// The mean m of `items` (n x d, n ≥ d) and Σ (x - m)(x - m)ᵀ, from one reading of them.
fn checked_mean_and_scatter(items: ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>), Error> {
    // The mean c of every k-th row is within √k standard deviations of m, and nearly always far
    // closer, so moving the sums from c to m cancels nothing that matters.
    let k = (items.nrows() / 1000).clamp(1, 64);
    let centre = checked_mean(items.slice(s![..;k, ..]))
        // The sample's row numbers are not the caller's.
        .or_else(|_| checked_mean(items))?;
    let z = Centred::tall(items.view(), &centre);
    let (mut scatter, sum) = scatter(z.0, z.1);
    // |x| ≤ |c| + √Σ (x - c)²
    if !(..LARGEST).contains(&(centre.abs().sum() + scatter.diag().sum().sqrt())) {
        check_values(items)?;
    }
    // Σ (x - m)(x - m)ᵀ = Σ (x - c)(x - c)ᵀ - n (m - c)(m - c)ᵀ
    let shift = &sum / items.nrows() as f64;
    for (mut row, &sum) in scatter.rows_mut().into_iter().zip(&sum) {
        row.scaled_add(-sum, &shift);
    }
    Ok((centre + shift, scatter))
}

/// The difference Z (l x s) of two arrays, formed a block of rows at a time.
struct Centred<'a>(ArrayView2<'a, f64>, ArrayView2<'a, f64>);

impl<'a> Centred<'a> {
    const ROWS: usize = 512;

    /// The centred items or their transpose, whichever makes ZᵀZ smaller.
    fn tall(items: ArrayView2<'a, f64>, mean: &'a Array1<f64>) -> Self {
        let means = mean
            .broadcast(items.dim())
            .expect("one mean for each column");
        if items.ncols() > items.nrows() {
            Self(items.reversed_axes(), means.reversed_axes())
        } else {
            Self(items, means)
        }
    }

    fn block(&self, index: usize) -> Array2<f64> {
        let rows = Slice::from(index * Self::ROWS..self.0.nrows().min((index + 1) * Self::ROWS));
        &self.0.slice_axis(Axis(0), rows) - &self.1.slice_axis(Axis(0), rows)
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
