//! Runs points past a table in blocks that stay in cache.

use std::ops::Range;

use isoshape_numerics::linalg::check_finite;
use isoshape_numerics::simd::{sum_pairs, vectorized};
use rayon::prelude::*;

use crate::Error;
use crate::kernel::{TILE, Table};
use crate::points::{Frame, Points};

const BLOCK: usize = 8 * TILE;
/// Points in one task. Fixed, so that sums do not depend on the thread count.
pub(crate) const TASK: usize = 32 * BLOCK;

/// One point, scored.
pub(crate) struct Scored<'a> {
    pub index: usize,
    /// The point in the frame.
    pub point: &'a [f32],
    /// Its squared length.
    pub norm: f32,
    /// Its padded row of costs.
    pub costs: &'a mut [f32],
}

/// Scores the `chosen` points and hands each to `visit`, which should be `#[inline(always)]`.
/// A table twice as deep as the points is given their coordinates and then the squares of those.
pub(crate) fn scan(
    points: &Points,
    chosen: impl IntoIterator<Item = usize>,
    frame: &Frame,
    table: &Table,
    mut visit: impl FnMut(Scored),
) -> Result<(), Error> {
    let (d, depth, stride) = (points.dimensions(), table.depth, table.stride());
    let chosen: Vec<usize> = chosen.into_iter().collect();
    let (mut block, mut costs) = (vec![0.0; BLOCK * depth], vec![0.0; BLOCK * stride]);
    let mut norms = [0.0; BLOCK];
    vectorized(
        #[inline(always)]
        || {
            for chosen in chosen.chunks(BLOCK) {
                for (r, &index) in chosen.iter().enumerate() {
                    let (point, squares) = block[r * depth..][..depth].split_at_mut(d);
                    frame.place(points.row(index), point);
                    for (square, x) in squares.iter_mut().zip(&*point) {
                        *square = x * x;
                    }
                    norms[r] = sum_pairs(point, point, |a, b| a * b);
                    // Under this bound no cost overflows.
                    if !(..1e26).contains(&norms[r]) {
                        check_finite(points.rows.view())?;
                        return Err(Error::TooFar(index));
                    }
                }
                table.score(
                    &block[..chosen.len().next_multiple_of(TILE) * depth],
                    &mut costs,
                );
                for (r, &index) in chosen.iter().enumerate() {
                    visit(Scored {
                        index,
                        point: &block[r * depth..][..d],
                        norm: norms[r],
                        costs: &mut costs[r * stride..][..stride],
                    });
                }
            }
            Ok(())
        },
    )
}

/// The sum of the `len` values that `task` adds up for each range of `0..count`.
pub(crate) fn sum_tasks(
    count: usize,
    len: usize,
    task: impl Fn(Range<usize>, &mut [f32]) -> Result<(), Error> + Sync,
) -> Result<Vec<f64>, Error> {
    let mut total = vec![0.0; len];
    let starts: Vec<usize> = (0..count).step_by(TASK).collect();
    // Waves bound the memory that partial sums hold.
    for wave in starts.chunks(4 * rayon::current_num_threads()) {
        let run = |&start: &usize| {
            let mut sums = vec![0.0; len];
            task(start..count.min(start + TASK), &mut sums).map(|()| sums)
        };
        for sums in wave.par_iter().map(run).collect::<Vec<_>>() {
            for (total, sum) in total.iter_mut().zip(sums?) {
                *total += f64::from(sum);
            }
        }
    }
    Ok(total)
}
