use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::linalg::{Real, check_finite};
use crate::simd::{sum_pairs, vectorized};

/// How two vectors are compared. For the cosine, scale them to unit length and use `Euclidean`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// √Σ (aᵢ - bᵢ)²
    #[default]
    Euclidean,
    /// Σ |aᵢ - bᵢ|
    Manhattan,
}

impl Metric {
    /// The distance between `a` and `b`: symmetric to the bit, and exactly 0 for equal vectors.
    ///
    /// Panics if their lengths differ.
    pub fn distance(self, a: &[f32], b: &[f32]) -> f32 {
        assert_eq!(a.len(), b.len(), "vectors must have one length");
        vectorized(
            #[inline(always)]
            || match self {
                Self::Euclidean => sum_pairs(a, b, |a, b| (a - b) * (a - b)).sqrt(),
                Self::Manhattan => sum_pairs(a, b, |a, b| (a - b).abs()),
            },
        )
    }
}

/// The rows of `vectors` one after another in `f32`, and the factor on their distances.
///
/// That unit is a power of two, so it changes no digit. It brings their largest value near 1e12,
/// which leaves the most room below for squares. `f64` rows are also centred, or their mean could
/// take up all the digits.
pub(crate) fn narrowed<T: Real>(vectors: ArrayView2<T>) -> Result<(Vec<f32>, f64), Error> {
    check_finite(vectors)?;
    let centre = |column: ndarray::ArrayView1<T>| {
        let mut column = Vec::from_iter(column.iter().map(|&x| x.into()));
        let middle = column.len() / 2;
        *column.select_nth_unstable_by(middle, f64::total_cmp).1
    };
    let centres = if size_of::<T>() > size_of::<f32>() && !vectors.is_empty() {
        Vec::from_iter(vectors.columns().into_iter().map(centre))
    } else {
        vec![0.0; vectors.ncols()]
    };
    let values = || {
        vectors
            .iter()
            .zip(centres.iter().cycle())
            .map(|(&x, centre)| x.into() - centre)
    };
    let largest = values().fold(f64::MIN_POSITIVE, |most, x| x.abs().max(most));
    let unit = (largest.log2().floor() - 40.0).exp2();
    Ok((values().map(|x| (x / unit) as f32).collect(), unit))
}
