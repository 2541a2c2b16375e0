//! How points lie around their words.

use isoshape_numerics::linalg::matmul;
use ndarray::{Array1, ArrayView2, Axis, azip};

use crate::{Assignment, Codebook, Error};

/// A word's sum is divided by this power of its votes. At 0, something that a shape has much of,
/// such as flat wall, would drown the rest; at 1, a word with one vote would count in full.
const VOTES_POWER: f32 = 0.7;
/// Added to a word's share of the votes, so that one with next to none stays quiet.
const LEAST_SHARE: f32 = 4e-4;
/// Every value is then raised to this power, keeping its sign, which evens out bursts within a word.
const VALUE_POWER: f32 = 0.6;

impl Codebook {
    /// The vector of locally aggregated descriptors (VLAD) of `points` (n x d), which have equal
    /// weights: for each word in turn, the sum of the differences of its voters from it. The k · d
    /// values are damped by powers, and have unit length unless all are 0.
    pub fn vlad(
        &self,
        points: ArrayView2<f32>,
        assignment: Assignment,
    ) -> Result<Array1<f32>, Error> {
        if points.is_empty() {
            return Err(Error::Empty);
        }
        let votes = self.assign(points, assignment)? / points.nrows() as f32;
        let shares = votes.sum_axis(Axis(0));
        let mut sums = matmul(votes.t(), points);
        azip!((sum in sums.rows_mut(), word in self.words().rows(), &share in &shares) {
            let damping = (share + LEAST_SHARE).powf(-VOTES_POWER);
            azip!((value in sum, &centre in word) {
                let difference = (*value - share * centre) * damping;
                *value = difference.abs().powf(VALUE_POWER).copysign(difference);
            });
        });
        let vector = Array1::from_iter(sums);
        let length = vector.dot(&vector).sqrt().max(f32::MIN_POSITIVE);
        Ok(vector / length)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::array;

    use super::*;
    use crate::Metric;

    #[test]
    fn each_word_gets_the_damped_mean_difference_of_its_voters() {
        let words = array![[0.0, 0.0], [10.0, 0.0], [0.0, 50.0]];
        let codebook = Codebook::new(words, Metric::Euclidean, 1.0).unwrap();
        let points = array![[1.0, 0.0], [1.0, -3.0], [1.0, 0.0], [8.0, 0.0]];
        let vector = codebook.vlad(points.view(), Assignment::Hard).unwrap();

        let first = (0.75 / 0.7504_f32.powf(0.7)).powf(0.6);
        let second = (0.5 / 0.2504_f32.powf(0.7)).powf(0.6);
        let expected = array![first, -first, -second, 0.0, 0.0, 0.0];
        let length = expected.dot(&expected).sqrt();
        assert_relative_eq!(vector, expected / length, epsilon = 1e-6);
    }
}
