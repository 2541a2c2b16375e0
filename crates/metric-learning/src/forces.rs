//! The gradient of any loss on the squared distances within groups, as matrix products.
//!
//! With u = xᵢ - xⱼ and wᵢⱼ the derivative of the loss in |Lu|², the gradient is 2 L Σ wᵢⱼ u uᵀ.
//! The sum is the graph Laplacian form Xᵀ(D - W - Wᵀ)X, so no pair needs an outer product.

use isoshape_numerics::linalg::{matmul, matmul_add, matmul_into};
use isoshape_numerics::simd::vectorized;
use ndarray::{Array1, Array2, ArrayView2, s};
use rayon::prelude::*;

use crate::algebra::squared_norms;

/// Rows of the distance matrix held at once.
const STRIP: usize = 48;

/// Which distances from an item a loss needs.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    /// To every item.
    All,
    /// To itself and later items, at half the cost.
    Later,
}

/// A loss and Xᵀ(D/2 - W)X, being summed under one map.
pub(crate) struct Forces<'a> {
    map: ArrayView2<'a, f64>,
    value: f64,
    half: Array2<f64>,
}

impl Forces<'_> {
    /// The loss that `add` sums over `groups` under `map` (L, k x d), and its gradient.
    pub fn total<G: Sync>(
        map: ArrayView2<f64>,
        groups: &[G],
        add: impl Fn(&mut Forces, &G) + Sync,
    ) -> (f64, Array2<f64>) {
        // A fixed split keeps the sum the same at any thread count.
        let parts = groups.par_chunks(groups.len().div_ceil(16)).map(|groups| {
            let half = Array2::zeros((map.ncols(), map.ncols()));
            let mut forces = Forces {
                map,
                value: 0.0,
                half,
            };
            for group in groups {
                add(&mut forces, group);
            }
            (forces.value, forces.half)
        });
        let parts = parts.collect::<Vec<_>>().into_iter();
        let (value, half) = parts
            .reduce(|a, b| (a.0 + b.0, a.1 + b.1))
            .expect("there is a group");
        (value, matmul(map, ((&half + &half.t()) * 2.0).view()))
    }

    /// Calls `loss` with each item's number and its squared distances. It returns their loss,
    /// replaces them by its derivatives, and should be `#[inline(always)]`.
    pub fn add(
        &mut self,
        items: ArrayView2<f64>,
        reach: Reach,
        mut loss: impl FnMut(usize, &mut [f64]) -> f64,
    ) {
        let n = items.nrows();
        let first = |i| match reach {
            Reach::All => 0,
            Reach::Later => i,
        };
        let mapped = matmul(self.map, items.t());
        let norms = squared_norms(mapped.t()).to_vec();
        let (mut degrees, mut pulls) = (vec![0.0; n], Array2::zeros(items.dim()));
        let mut buffer = Array1::zeros(STRIP * n);
        for start in (0..n).step_by(STRIP) {
            let (end, left) = (n.min(start + STRIP), first(start));
            let strip = buffer.slice_mut(s![..(end - start) * (n - left)]);
            let mut strip = strip
                .into_shape_with_order((end - start, n - left))
                .expect("contiguous");
            matmul_into(
                strip.view_mut(),
                mapped.slice(s![.., start..end]).t(),
                mapped.slice(s![.., left..]),
            );
            vectorized(
                #[inline(always)]
                || {
                    for (i, row) in (start..).zip(strip.rows_mut()) {
                        let row = row.into_slice().expect("contiguous");
                        let (skipped, row) = row.split_at_mut(first(i) - left);
                        skipped.fill(0.0);
                        let own = norms[i];
                        for (entry, norm) in row.iter_mut().zip(&norms[first(i)..]) {
                            *entry = own + norm - 2.0 * *entry;
                        }
                        self.value += loss(i, row);
                        for (degree, slope) in degrees[first(i)..].iter_mut().zip(&*row) {
                            *degree += slope;
                        }
                        degrees[i] += sum(row);
                    }
                },
            );
            matmul_into(
                pulls.slice_mut(s![start..end, ..]),
                strip.view(),
                items.slice(s![left.., ..]),
            );
        }
        for (i, mut pull) in pulls.rows_mut().into_iter().enumerate() {
            pull.scaled_add(-0.5 * degrees[i], &items.row(i));
        }
        matmul_add(self.half.view_mut(), -1.0, items.t(), pulls.view());
    }
}

/// A sum that vectorises.
#[inline(always)]
pub(crate) fn sum<T: Copy + Into<f64>>(values: &[T]) -> f64 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for chunk in chunks {
        for lane in 0..8 {
            lanes[lane] += chunk[lane].into();
        }
    }
    lanes.iter().sum::<f64>() + rest.iter().map(|&x| x.into()).sum::<f64>()
}
