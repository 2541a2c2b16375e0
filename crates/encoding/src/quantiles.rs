//! The distribution of each column, with nothing fitted.

use isoshape_numerics::linalg::check_finite;
use isoshape_numerics::simd::vectorized;
use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::Error;
use crate::error::check_count;
use crate::points::Points;

/// Values go into this many equal ranges, and only the ranges that a cut falls in are sorted.
const BUCKETS: usize = 256;
const END: usize = usize::MAX;

/// For each column of `points` (n x d) in turn, the weighted means of `count` slices of its sorted
/// values, each of equal weight: d · `count` values. A point on a cut counts partly on each side.
///
/// The Euclidean distance between two results approximates the 2-Wasserstein distance between the
/// columns' distributions, times √`count`.
pub fn quantiles(
    points: ArrayView2<f32>,
    weights: ArrayView1<f32>,
    count: usize,
) -> Result<Array1<f32>, Error> {
    check_count("count", count)?;
    let points = Points::new(points, weights)?;
    let total: f64 = points.weights.iter().map(|&w| f64::from(w)).sum();
    let (mut lows, mut highs) = (points.row(0).to_vec(), points.row(0).to_vec());
    vectorized(
        #[inline(always)]
        || {
            for i in 1..points.len() {
                for ((low, high), &x) in lows.iter_mut().zip(&mut highs).zip(points.row(i)) {
                    (*low, *high) = (low.min(x), high.max(x));
                }
            }
            check_finite(points.rows.view())
        },
    )?;
    let mut means = Vec::with_capacity(points.dimensions() * count);
    let (mut next, mut members) = (vec![END; points.len()], Vec::new());
    for (j, column) in points.rows.columns().into_iter().enumerate() {
        let low = f64::from(lows[j]);
        let gain = BUCKETS as f64 / (f64::from(highs[j]) - low).max(1e-300);
        // The weight, the weighted sum and the head of a list of members.
        let mut buckets = [(0.0, 0.0, END); BUCKETS];
        for (i, (&x, &w)) in column.iter().zip(&points.weights).enumerate() {
            let (x, w) = (f64::from(x), f64::from(w));
            let bucket = &mut buckets[(((x - low) * gain) as u32 as usize).min(BUCKETS - 1)];
            next[i] = bucket.2;
            *bucket = (bucket.0 + w, bucket.1 + w * x, i);
        }
        let mut slices = Slices::new(total / count as f64, count, &mut means);
        for (weight, sum, mut member) in buckets {
            if slices.add_whole(weight, sum) {
                continue;
            }
            members.clear();
            while member != END {
                members.push((column[member], points.weights[member]));
                member = next[member];
            }
            members.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            for &(x, w) in &members {
                slices.add(x.into(), w.into());
            }
        }
        slices.close();
    }
    Ok(means.into())
}

/// Ascending values, poured into slices of one weight.
struct Slices<'a> {
    size: f64,
    /// The cuts still to come. The last slice takes all that is left, whatever the rounding.
    cuts: usize,
    room: f64,
    sum: f64,
    means: &'a mut Vec<f32>,
}

impl<'a> Slices<'a> {
    fn new(size: f64, count: usize, means: &'a mut Vec<f32>) -> Self {
        Self {
            size,
            cuts: count - 1,
            room: size,
            sum: 0.0,
            means,
        }
    }

    /// Adds a group of values if no cut falls within it.
    fn add_whole(&mut self, weight: f64, sum: f64) -> bool {
        let fits = weight <= self.room || self.cuts == 0;
        if fits {
            self.room -= weight;
            self.sum += sum;
        }
        fits
    }

    fn add(&mut self, value: f64, mut weight: f64) {
        while !self.add_whole(weight, weight * value) {
            self.sum += self.room * value;
            weight -= self.room;
            self.close();
            self.cuts -= 1;
        }
    }

    fn close(&mut self) {
        self.means.push((self.sum / self.size) as f32);
        (self.room, self.sum) = (self.size, 0.0);
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::{Array2, array};

    use super::*;

    #[test]
    fn a_weight_counts_as_that_many_copies() {
        let value = |(i, j): (usize, usize)| ((i * 37 % 101) as f32 / 50.0).powi(3 * j as i32);
        let points = Array2::from_shape_fn((900, 3), value);
        let weights = Array1::from_shape_fn(900, |i| (i % 3) as f32);
        let found = quantiles(points.view(), weights.view(), 12).unwrap();
        for j in 0..3 {
            let copies = (0..900).flat_map(|i| vec![points[[i, j]]; i % 3]);
            let mut sorted: Vec<f32> = copies.collect();
            sorted.sort_by(f32::total_cmp);
            for (s, slice) in sorted.chunks(75).enumerate() {
                let mean = slice.iter().sum::<f32>() / 75.0;
                assert_abs_diff_eq!(found[12 * j + s], mean, epsilon = 1e-4);
            }
        }
    }

    #[test]
    fn a_point_on_a_cut_is_shared() {
        let found = quantiles(array![[4.0], [0.0]].view(), array![1.0, 1.0].view(), 3);
        assert_abs_diff_eq!(found.unwrap(), array![0.0, 2.0, 4.0], epsilon = 1e-6);
    }
}
