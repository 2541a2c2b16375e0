//! Bags that keep something of where their points lie.

use isoshape_numerics::check::{check_setting, check_size};
use isoshape_numerics::linalg::{check_finite, matmul};
use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::check_count;
use crate::{Assignment, Codebook, Error};

/// How partial aggregation divides multiscale features among bags.
///
/// The points come keypoint by keypoint, in an order that means something, such as outermost first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Cells {
    /// How many points each keypoint has, in order of scale.
    pub scales: usize,
    /// Into how many bands the scales fall.
    pub bands: usize,
    /// Into how many groups the keypoints fall.
    pub groups: usize,
}

impl Default for Cells {
    fn default() -> Self {
        Self {
            scales: 30,
            bands: 4,
            groups: 2,
        }
    }
}

impl Codebook {
    /// Partial aggregation of `points` (n x d): a bag for each group and band of `cells`, one
    /// after another (groups · bands · k). They are given as the square roots of their
    /// shares of all votes, so that a limb which a shape has many of does not drown the others.
    ///
    /// A point between the middles of two cells counts in both, so no small change moves a whole vote.
    pub fn aggregate(
        &self,
        points: ArrayView2<f32>,
        cells: Cells,
        assignment: Assignment,
    ) -> Result<Array1<f32>, Error> {
        let (
            n,
            Cells {
                scales,
                bands,
                groups,
            },
        ) = (points.nrows(), cells);
        check_count("scales", scales)?;
        for (name, count) in [("bands", bands), ("groups", groups)] {
            check_setting(name, count as f64, 1.0..=64.0, "from 1 to 64")?;
        }
        let whole = n.max(1).next_multiple_of(scales);
        check_size("points, with every scale of each keypoint", whole, n)?;
        let shares = Array2::from_shape_fn((groups * bands, n), |(cell, i)| {
            share(i / scales, n / scales, cell / bands, groups)
                * share(i % scales, scales, cell % bands, bands)
                / n as f32
        });
        Ok(
            matmul(shares.view(), self.assign(points, assignment)?.view())
                .into_flat()
                .sqrt(),
        )
    }

    /// How often each two words are voted for at `points` (n x d) that are near each other: the
    /// upper triangle of VᵀKV by rows (k(k + 1)/2), for the votes V and the n x n kernel
    /// K = `factor` `factor`ᵀ, which is never formed (Bronstein et al. 2011).
    ///
    /// Entries off the diagonal stand for both halves, and are doubled.
    pub fn pairs(
        &self,
        points: ArrayView2<f32>,
        factor: ArrayView2<f32>,
        assignment: Assignment,
    ) -> Result<Array1<f32>, Error> {
        check_size(
            "points, one for each row of the kernel",
            factor.nrows(),
            points.nrows(),
        )?;
        check_finite(factor)?;
        let half = matmul(factor.t(), self.assign(points, assignment)?.view());
        let pairs = matmul(half.t(), half.view());
        let upper = pairs.indexed_iter().filter(|((i, j), _)| i <= j);
        Ok(upper
            .map(|((i, j), &x)| if i == j { x } else { 2.0 * x })
            .collect())
    }
}

/// The share of item `i` of `items` in `cell` of `cells`, when both are spread along one line.
fn share(i: usize, items: usize, cell: usize, cells: usize) -> f32 {
    let place = (i as f32 + 0.5) / items as f32 * cells as f32 - 0.5;
    (1.0 - (place.clamp(0.0, (cells - 1) as f32) - cell as f32).abs()).max(0.0)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::array;

    use super::*;

    fn two_words() -> Codebook {
        Codebook::new(array![[0.0], [1.0]], crate::Metric::Manhattan, 0.1).unwrap()
    }

    #[test]
    fn votes_fall_in_the_cells_of_their_keypoint_and_scale() {
        let cells = Cells {
            scales: 3,
            bands: 2,
            groups: 2,
        };
        let points = array![[0.0], [0.0], [1.0], [1.0], [1.0], [1.0]];
        let bags = two_words().aggregate(points.view(), cells, Assignment::Hard);
        // The middle scale lies halfway between the two bands.
        let expected = array![1.5, 0.0, 0.5, 1.0, 0.0, 1.5, 0.0, 1.5] / 6.0;
        assert_abs_diff_eq!(bags.unwrap().pow2(), expected, epsilon = 1e-6);
        let partial_run = points.slice(ndarray::s![..4, ..]);
        assert!(
            two_words()
                .aggregate(partial_run, cells, Assignment::Hard)
                .is_err()
        );
    }

    #[test]
    fn pairs_sum_the_kernel_over_the_points_of_two_words() {
        let factor = array![[1.0, 0.0], [2.0, 1.0], [0.0, 3.0]];
        let k = factor.dot(&factor.t());
        let points = array![[0.0], [1.0], [1.0]];
        let pairs = two_words().pairs(points.view(), factor.view(), Assignment::Hard);
        let expected = array![
            k[[0, 0]],
            2.0 * (k[[0, 1]] + k[[0, 2]]),
            k[[1, 1]] + 2.0 * k[[1, 2]] + k[[2, 2]]
        ];
        assert_abs_diff_eq!(pairs.unwrap(), expected, epsilon = 1e-5);
    }
}
