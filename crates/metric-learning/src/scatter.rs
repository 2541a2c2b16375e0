//! The scatter matrix of many rows. The work is split in a fixed way, so the result does not depend
//! on the thread count.

use bytemuck::{cast_slice, cast_slice_mut};
use isoshape_numerics::simd::prefetch;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

/// ZᵀZ (d x d) and the sum of the rows of Z (d), for Z = `items` - `centres` (both n x d, and either
/// may be broadcast). Panics if the sizes disagree.
pub(crate) fn scatter(
    items: ArrayView2<f64>,
    centres: ArrayView2<f64>,
) -> (Array2<f64>, Array1<f64>) {
    assert_eq!(items.dim(), centres.dim());
    Arch::new().dispatch(Scatter {
        items: items.view(),
        centres: centres.view(),
    })
}

/// Centres, sums and packs each block of rows in one reading, where faer would copy it twice more.
struct Scatter<'a> {
    items: ArrayView2<'a, f64>,
    centres: ArrayView2<'a, f64>,
}

/// The rows in a block. The panels that a run of tiles shares stay in the nearest cache.
const DEPTH: usize = 128;
/// The columns that are multiplied by a few panels at once.
const TILE: usize = 4;
/// Rows that a tile takes in one turn of its loop.
const UNROLL: usize = 4;
/// The numbers in a cache line.
const LINE: usize = 8;

/// The rows are shared among at most this many tasks.
const MOST_PARTS: usize = 16;
/// Each part has d x d totals of its own; together they hold at most this many, which is 32 MB.
const MOST_TOTALS: usize = 1 << 22;
/// A part with fewer rows would not repay adding up its totals.
const FEWEST_ROWS: usize = 8 * DEPTH;

/// A register of columns of a block. The spare row keeps panels off each other's cache sets.
#[derive(Clone)]
#[repr(align(64))]
struct Panel<V>([V; DEPTH + 1]);

impl WithSimd for Scatter<'_> {
    type Output = (Array2<f64>, Array1<f64>);

    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let ((n, d), lanes) = (self.items.dim(), S::F64_LANES);
        let parts = (MOST_TOTALS / (d * d).max(1)).clamp(1, MOST_PARTS);
        let rows = n.div_ceil(parts).next_multiple_of(DEPTH).max(FEWEST_ROWS);
        let [items, centres] =
            [&self.items, &self.centres].map(|a| a.axis_chunks_iter(Axis(0), rows));
        let parts = items.into_par_iter().zip(centres);
        let parts = parts.map(|(items, centres)| simd.vectorize(Part { items, centres }));
        let parts = parts.collect::<Vec<_>>().into_iter();
        let Some(totals) = parts.reduce(Totals::add) else {
            return (Array2::zeros((d, d)), Array1::zeros(d));
        };
        let lower = |i: usize, j: usize| {
            let products = &totals.products[j / lanes];
            products[(i - first_column::<S>(j / lanes)) * lanes + j % lanes]
        };
        let matrix = Array2::from_shape_fn((d, d), |(i, j)| lower(i.max(j), i.min(j)));
        (matrix, totals.sums[..d].iter().copied().collect())
    }
}

/// What some rows add to the result, with the columns padded to whole panels and tiles.
struct Totals {
    /// Of each panel with every column from its [`first_column`].
    products: Vec<Vec<f64>>,
    sums: Vec<f64>,
}

impl Totals {
    fn add(mut self, other: Self) -> Self {
        let lists = self.products.iter_mut().zip(&other.products);
        for (list, more) in lists.chain([(&mut self.sums, &other.sums)]) {
            list.iter_mut().zip(more).for_each(|(x, more)| *x += more);
        }
        self
    }
}

/// Where the tile that holds the diagonal of `panel` starts.
#[inline(always)]
fn first_column<S: Simd>(panel: usize) -> usize {
    panel * S::F64_LANES / TILE * TILE
}

/// The rows of a [`Scatter`] that one thread takes.
struct Part<'a> {
    items: ArrayView2<'a, f64>,
    centres: ArrayView2<'a, f64>,
}

impl WithSimd for Part<'_> {
    type Output = Totals;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Totals {
        let lanes = S::F64_LANES;
        let columns = self.items.ncols().next_multiple_of(TILE.max(lanes));
        let mut panels = vec![Panel([simd.splat_f64s(0.0); DEPTH + 1]); columns / lanes];
        let mut sums = vec![0.0; columns];
        let zeros = |panel| vec![0.0; (columns - first_column::<S>(panel)) * lanes];
        let mut products: Vec<_> = (0..panels.len()).map(zeros).collect();
        // With 16 registers, a third panel would take them all, and the compiler then spills.
        let together = if S::REGISTER_COUNT >= 32 { 4 } else { 2 };
        let [items, centres] =
            [&self.items, &self.centres].map(|a| a.axis_chunks_iter(Axis(0), DEPTH));
        let tiles = panels.len().div_ceil(together) * columns.div_ceil(2 * TILE);
        let share = (DEPTH * columns / tiles.max(1))
            .next_multiple_of(LINE)
            .max(LINE);
        let mut later = items.clone().skip(1);
        for (items, centres) in items.zip(centres) {
            pack(simd, items, centres, &mut panels, &mut sums);
            // The next block arrives from memory while this one is multiplied, a share a tile.
            let next = later.next().and_then(|next| next.to_slice());
            let mut ahead = next.unwrap_or_default().chunks(share);
            for panel in (0..panels.len()).step_by(together) {
                for column in (first_column::<S>(panel)..columns).step_by(TILE) {
                    let (at, depth) = ([panel, column], items.nrows());
                    prefetch(ahead.next().unwrap_or_default());
                    // Panels past the diagonal are left out.
                    match together.min((column + TILE).div_ceil(lanes) - panel) {
                        1 => add_tile::<S, 1>(simd, &panels, at, depth, &mut products),
                        2 => add_tile::<S, 2>(simd, &panels, at, depth, &mut products),
                        3 => add_tile::<S, 3>(simd, &panels, at, depth, &mut products),
                        _ => add_tile::<S, 4>(simd, &panels, at, depth, &mut products),
                    }
                }
            }
        }
        Totals { products, sums }
    }
}

/// Puts `items` - `centres` in `panels`, and adds its rows to `sums`.
#[inline(always)]
fn pack<S: Simd>(
    simd: S,
    items: ArrayView2<f64>,
    centres: ArrayView2<f64>,
    panels: &mut [Panel<S::f64s>],
    sums: &mut [f64],
) {
    let (lanes, mut done) = (S::F64_LANES, 0);
    let spare = items.nrows()..items.nrows().next_multiple_of(UNROLL);
    for panel in &mut *panels {
        panel.0[spare.clone()].fill(simd.splat_f64s(0.0));
    }
    for (k, (item, centre)) in (0..DEPTH).zip(items.outer_iter().zip(centres.outer_iter())) {
        let Some((item, centre)) = item.to_slice().zip(centre.to_slice()) else {
            break;
        };
        done = item.len() / lanes * lanes;
        let pairs = S::as_simd_f64s(item)
            .0
            .iter()
            .zip(S::as_simd_f64s(centre).0);
        for ((panel, sum), (&x, &centre)) in panels
            .iter_mut()
            .zip(S::as_mut_simd_f64s(sums).0)
            .zip(pairs)
        {
            panel.0[k] = simd.sub_f64s(x, centre);
            *sum = simd.add_f64s(*sum, panel.0[k]);
        }
    }
    // What is left of a register, or every column if the rows have gaps.
    for j in done..items.ncols() {
        let panel: &mut [f64] = cast_slice_mut(&mut panels[j / lanes].0);
        let (items, centres, mut sum) = (items.column(j), centres.column(j), sums[j]);
        for (k, row) in panel.chunks_exact_mut(lanes).take(items.len()).enumerate() {
            row[j % lanes] = items[k] - centres[k];
            sum += row[j % lanes];
        }
        sums[j] = sum;
    }
}

/// Adds the products of N panels from `panel` with [`TILE`] columns from `column`.
#[inline(always)]
fn add_tile<S: Simd, const N: usize>(
    simd: S,
    panels: &[Panel<S::f64s>],
    [panel, column]: [usize; 2],
    depth: usize,
    products: &mut [Vec<f64>],
) {
    // `column` starts a tile. Saying so makes each lane a constant.
    let (lanes, column) = (S::F64_LANES, column / TILE * TILE);
    let left = &panels[panel..][..N];
    let right = &panels[column / lanes..][..TILE.div_ceil(lanes)];
    let mut tile = [[simd.splat_f64s(0.0); TILE]; N];
    for turn in 0..depth.min(DEPTH).div_ceil(UNROLL) {
        for k in UNROLL * turn..UNROLL * (turn + 1) {
            for c in 0..TILE {
                let row: &[f64] = cast_slice(&right[c / lanes].0[k..=k]);
                let x = simd.splat_f64s(row[(column + c) % lanes]);
                for p in 0..N {
                    tile[p][c] = simd.mul_add_e_f64s(left[p].0[k], x, tile[p][c]);
                }
            }
        }
    }
    for p in 0..N {
        let out = S::as_mut_simd_f64s(&mut products[panel + p]).0;
        let out = &mut out[column - first_column::<S>(panel + p)..][..TILE];
        for c in 0..TILE {
            out[c] = simd.add_f64s(out[c], tile[p][c]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::ShapeBuilder;

    #[test]
    fn scatter_is_the_plain_product_at_any_size_and_layout() {
        for (n, d) in [
            (0, 3),
            (3, 0),
            (1, 1),
            (5, 4),
            (128, 9),
            (129, 14),
            (1100, 23),
        ] {
            // Small whole numbers leave nothing to rounding.
            let entry = |(i, j): (usize, usize)| ((i * i + 7 * j + i * j) % 19) as f64;
            let by_columns = Array2::from_shape_fn((n, d).f(), entry);
            let centre = Array1::from_shape_fn(d, |j| j as f64);
            let z = &by_columns - &centre;
            let truth = (z.t().dot(&z), z.sum_axis(Axis(0)));
            let centres = centre.broadcast((n, d)).unwrap();
            for items in [Array2::from_shape_fn((n, d), entry), by_columns] {
                assert_eq!(scatter(items.view(), centres), truth);
                assert_eq!(
                    Arch::Scalar.dispatch(Scatter {
                        items: items.view(),
                        centres: centres.view()
                    }),
                    truth
                );
            }
        }
    }
}
