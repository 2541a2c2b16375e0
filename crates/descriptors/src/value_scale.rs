use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::modes::ln_in_place;

/// Keeps the logarithm from magnifying the noise where a signature, of mean 1 or so, nears zero.
const OFFSET: f32 = 0.02;

/// The scale on which a descriptor gives its values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValueScale {
    /// As published.
    #[default]
    Linear,
    /// ln λ for eigenvalues and ln(x + 0.02) for signatures: under a Euclidean distance, the large
    /// values then no longer drown the small ones.
    Logarithmic,
}

impl ValueScale {
    pub(crate) fn of_signature(self, mut signature: Array2<f32>) -> Array2<f32> {
        if self == Self::Logarithmic {
            signature += OFFSET;
            ln_in_place(signature.view_mut());
        }
        signature
    }
}
