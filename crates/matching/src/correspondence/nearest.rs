//! Nearest rows between two small sets of vectors, both ways from one product.

use isoshape_numerics::linalg::matmul_into;
use isoshape_numerics::simd::vectorized;
use ndarray::{Array2, ArrayView2, Axis, s};

/// An index takes this many low bits of its squared distance, so that one integer minimum finds
/// both. That leaves the distance three decimal digits.
const INDEX_BITS: u32 = 12;
const INDEX_MASK: i32 = (1 << INDEX_BITS) - 1;
/// Rows of the product that stay in the cache.
const BLOCK: usize = 96;

/// A map each way between the samples of two shapes.
#[derive(Debug, Clone)]
pub(super) struct Maps {
    pub forward: Vec<usize>,
    pub backward: Vec<usize>,
    /// The mean distance between the rows that were paired.
    pub residual: f32,
}

impl Maps {
    /// With the shapes swapped.
    pub fn reversed(self) -> Self {
        Self {
            forward: self.backward,
            backward: self.forward,
            ..self
        }
    }
}

/// For each row of `first` the nearest of `second`, and the reverse. Each has at most 4,096 rows.
pub(super) fn nearest_both_ways(first: ArrayView2<f32>, second: ArrayView2<f32>) -> Maps {
    assert!(first.nrows().max(second.nrows()) <= 1 << INDEX_BITS);
    let half_squares = |rows: ArrayView2<f32>| -> Vec<f32> {
        rows.outer_iter().map(|row| 0.5 * row.dot(&row)).collect()
    };
    let (first_halves, second_halves) = (half_squares(first), half_squares(second));
    let columns = second.t().as_standard_layout().into_owned();
    let mut forward = Vec::with_capacity(first.nrows());
    let mut backward = vec![i32::MAX; second.nrows()];
    let mut products = Array2::zeros((BLOCK, second.nrows()));
    for block in first.axis_chunks_iter(Axis(0), BLOCK) {
        let mut products = products.slice_mut(s![..block.nrows(), ..]);
        matmul_into(products.view_mut(), block, columns.view());
        for products in products.outer_iter() {
            let products = products.to_slice().expect("rows are contiguous");
            let row = forward.len();
            forward.push(vectorized(
                #[inline(always)]
                || {
                    scan_row(
                        row,
                        first_halves[row],
                        products,
                        &second_halves,
                        &mut backward,
                    )
                },
            ));
        }
    }
    let distance = |key: &i32| (2.0 * f32::from_bits((key & !INDEX_MASK) as u32)).sqrt();
    let total: f32 = forward.iter().chain(&backward).map(distance).sum();
    let index = |key: &i32| (key & INDEX_MASK) as usize;
    Maps {
        residual: total / (forward.len() + backward.len()) as f32,
        forward: forward.iter().map(index).collect(),
        backward: backward.iter().map(index).collect(),
    }
}

/// The least key of a row. It also lowers the least keys of the `columns`.
#[inline(always)]
fn scan_row(row: usize, half: f32, products: &[f32], halves: &[f32], columns: &mut [i32]) -> i32 {
    let mut least = i32::MAX;
    let entries = products.iter().zip(halves).zip(columns);
    for (column, ((product, other_half), column_least)) in entries.enumerate() {
        // |a - b|² / 2 = |a|² / 2 + |b|² / 2 - a·b. The bits of such floats order as they do.
        let key = (half + other_half - product).abs().to_bits() as i32 & !INDEX_MASK;
        least = least.min(key | column as i32);
        *column_least = (*column_least).min(key | row as i32);
    }
    least
}
