//! The functional map between the proxies (Ovsjanikov et al. 2012), and the coordinates in which it
//! puts corresponding points near each other.

use isoshape_numerics::linalg::{cholesky, invert_lower, matmul};
use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::deformation::Pair;
use super::proxy::Proxy;

/// The highest mode is damped by e to this power, since it may have no partner below the cut.
const TAPER: f32 = 0.5;
/// Two modes can correspond if their frequencies √λ differ by about this much...
const FREQUENCY_SLACK: f32 = 1.0;
/// ...plus this share of their mean. The band does what wavelets do for Hu et al. 2021.
const RELATIVE_SLACK: f32 = 0.07;
/// Keeps products clear of the slow subnormal floats.
const LEAST_MASK: f32 = 1e-6;
/// Steps towards the nearest orthogonal matrix, which is that of a map that keeps areas.
const ORTHOGONAL_STEPS: usize = 3;
/// Those steps diverge on a squared singular value above 3.
const LARGEST_SQUARE: f32 = 2.5;

/// Keeps a mode that the samples miss from being blown up.
const RIDGE: f64 = 1e-3;

/// The lowest modes of both shapes, at the samples of one level.
pub(super) struct Bases {
    first: Array2<f32>,
    second: Array2<f32>,
    /// Scales the second's modes so that a step along the surface is about as long in them.
    weights: Array1<f32>,
    /// How far each mode of the first may stand for each of the second.
    mask: Array2<f32>,
}

impl Bases {
    /// On the samples that have these `areas`, in each shape.
    pub fn new(first: &Proxy, second: &Proxy, areas: [&[f32]; 2], modes: usize) -> Self {
        let modes = modes
            .min(first.eigenvalues.len())
            .min(second.eigenvalues.len());
        let values = Array1::from(second.eigenvalues[..modes].to_vec());
        let taper = values.mapv(|value| (-TAPER * value / values[modes - 1]).exp());
        // The mean of |∇φ|² is λ, half of it along any one direction.
        let slope = (0.5 * (&taper * &taper).dot(&values)).sqrt();
        let mask = Array2::from_shape_fn((modes, modes), |(i, j)| {
            let (a, b) = (first.eigenvalues[i].sqrt(), second.eigenvalues[j].sqrt());
            let slack = FREQUENCY_SLACK + RELATIVE_SLACK * a.midpoint(b);
            (-0.5 * ((a - b) / slack).powi(2)).exp().max(LEAST_MASK)
        });
        Self {
            first: sampled_modes(first, areas[0], modes),
            second: sampled_modes(second, areas[1], modes),
            weights: taper / slope,
            mask,
        }
    }

    /// A row for each sample of the second shape.
    pub fn second_coordinates(&self) -> Array2<f32> {
        &self.second * &self.weights
    }

    /// A row for each sample of the first, near that of its image under the map that the `pairs` sample.
    pub fn first_coordinates(&self, pairs: &[Pair]) -> Array2<f32> {
        // C = Σ w φ(x)ᵀ ψ(y)
        let mut images = Array2::zeros(self.first.dim());
        for pair in pairs {
            images
                .row_mut(pair.first)
                .scaled_add(pair.weight, &self.second.row(pair.second));
        }
        let mut map = matmul(self.first.t(), images.view()) * &self.mask;
        for _ in 0..ORTHOGONAL_STEPS {
            let gram = matmul(map.t(), map.view());
            // No eigenvalue exceeds the largest sum of a row's magnitudes.
            let row_sums = gram
                .outer_iter()
                .map(|row| row.fold(0.0, |sum, x| sum + x.abs()));
            let shrink = (LARGEST_SQUARE / row_sums.fold(0.0, f32::max)).min(1.0);
            // Newton and Schulz: C ← C (3 I - CᵀC) / 2
            let cubed = matmul(map.view(), gram.view()) * shrink;
            map = (map * 3.0 - cubed) * (0.5 * shrink.sqrt());
        }
        matmul(self.first.view(), (map * &self.weights).view())
    }
}

/// The lowest modes at the first samples, made orthonormal again under the samples' `areas`.
/// Otherwise even the map from a shape to itself would drift.
fn sampled_modes(shape: &Proxy, areas: &[f32], count: usize) -> Array2<f32> {
    let modes = shape.modes.slice(s![..areas.len(), ..count]);
    let weighted = &modes * &ArrayView1::from(areas).insert_axis(Axis(1));
    let gram = matmul(modes.t(), weighted.view()).mapv(f64::from);
    match cholesky((gram + Array2::<f64>::eye(count) * RIDGE).view()) {
        Ok(factor) => matmul(modes, invert_lower(factor.view()).mapv(|x| x as f32).t()),
        Err(_) => modes.to_owned(),
    }
}
