use serde::{Deserialize, Serialize};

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
