//! Blocks of four vectors, and the skinny products between them.

#![expect(
    clippy::needless_range_loop,
    reason = "the kernels index small matrices"
)]

use std::array::from_fn;

use crate::simd::{Isa, Pack, Quad, dispatch};
use crate::threads::{TASK_ROWS, Threads};

/// `P::LANES` consecutive rows of each of four vectors. A block has an even number of tiles.
pub(super) type Tile<P> = [P; 4];
pub(super) type Square = [[f64; 4]; 4];

/// 8 KiB: this much of one block stays in the first cache while the basis streams past.
const RUN: usize = 64;

pub(super) fn product(a: &Square, b: &Square) -> Square {
    from_fn(|i| from_fn(|j| (0..4).map(|t| a[i][t] * b[t][j]).sum()))
}

/// Vᵀ w for each block V.
pub(super) fn dots<P: Pack>(threads: Threads, blocks: &[&[Tile<P>]], w: &[Tile<P>]) -> Vec<Square> {
    let tiles = TASK_ROWS / P::LANES;
    let parts = threads.map(w.chunks(tiles).enumerate(), |(task, w)| {
        dispatch!(|isa| dots_task(isa, blocks, task * tiles, w))
    });
    let sum = |block: usize| from_fn(|i| from_fn(|j| parts.iter().map(|p| p[block][i][j]).sum()));
    (0..blocks.len()).map(sum).collect()
}

#[inline(always)]
fn dots_task<P: Pack>(
    isa: impl Isa,
    blocks: &[&[Tile<P>]],
    first: usize,
    w: &[Tile<P>],
) -> Vec<Square> {
    let one = P::splat(P::narrow(1.0));
    let mut totals = vec![[[P::zeroed(); 4]; 4]; blocks.len()];
    for (run, w) in w.chunks(RUN).enumerate() {
        for (number, totals) in totals.iter_mut().enumerate() {
            let block = &blocks[number][first + run * RUN..][..w.len()];
            // The processor cannot foresee the jump to the next block.
            let next = match blocks.get(number + 1) {
                Some(next) => next.as_ptr().wrapping_add(first + run * RUN),
                None => blocks[0].as_ptr().wrapping_add(first + (run + 1) * RUN),
            };
            // Sixteen sums would leave no register for the operands.
            for half in [0, 2] {
                let mut sums = [[P::zeroed(); 4]; 2];
                for (t, (v, w)) in block.iter().zip(w).enumerate() {
                    isa.prefetch(next.cast::<P>().wrapping_add(4 * t + half));
                    for i in 0..2 {
                        for j in 0..4 {
                            sums[i][j] = isa.fma(v[half + i], w[j], sums[i][j]);
                        }
                    }
                }
                for i in 0..2 {
                    for j in 0..4 {
                        totals[half + i][j] = isa.fma(one, sums[i][j], totals[half + i][j]);
                    }
                }
            }
        }
    }
    let mut squares = vec![[[0.0; 4]; 4]; blocks.len()];
    let packs = totals.as_flattened().as_flattened();
    for (sum, pack) in squares
        .as_flattened_mut()
        .as_flattened_mut()
        .iter_mut()
        .zip(packs)
    {
        *sum = pack.lanes().iter().map(|&lane| lane.into()).sum();
    }
    squares
}

/// w -= V c for each block V and its square c.
pub(super) fn subtract<P: Pack>(
    threads: Threads,
    blocks: &[&[Tile<P>]],
    squares: &[Square],
    w: &mut [Tile<P>],
) {
    let weights: Vec<_> = squares
        .iter()
        .map(|c| c.map(|row| row.map(|x| P::narrow(-x))))
        .collect();
    let tiles = TASK_ROWS / P::LANES;
    threads.map(w.chunks_mut(tiles).enumerate(), |(task, w)| {
        dispatch!(|isa| add_task(isa, blocks, &weights, task * tiles, w))
    });
}

#[inline(always)]
fn add_task<P: Pack>(
    isa: impl Isa,
    blocks: &[&[Tile<P>]],
    weights: &[[[P::Scalar; 4]; 4]],
    first: usize,
    w: &mut [Tile<P>],
) {
    // Pairs of tiles share each weight; few blocks at once keep the prefetcher on track.
    for (run, w) in w.chunks_mut(RUN).enumerate() {
        let (w, first) = (w.as_chunks_mut::<2>().0, (first + run * RUN) / 2);
        for (blocks, weights) in blocks.chunks(4).zip(weights.chunks(4)) {
            for (at, pair) in (first..).zip(&mut *w) {
                let mut sums = *pair;
                for (block, weights) in blocks.iter().zip(weights) {
                    let v = &block.as_chunks::<2>().0[at];
                    for i in 0..4 {
                        for j in 0..4 {
                            let weight = P::splat(weights[i][j]);
                            sums[0][j] = isa.fma(v[0][i], weight, sums[0][j]);
                            sums[1][j] = isa.fma(v[1][i], weight, sums[1][j]);
                        }
                    }
                }
                *pair = sums;
            }
        }
    }
}

/// w ← w r⁻¹ for an upper triangular r.
pub(super) fn divide<P: Pack>(threads: Threads, r: &Square, w: &mut [Tile<P>]) {
    let weight = |i: usize, j: usize| P::narrow(if i == j { 1.0 / r[i][i] } else { -r[i][j] });
    let weights: [[P; 4]; 4] = from_fn(|i| from_fn(|j| P::splat(weight(i, j))));
    threads.map(w.chunks_mut(TASK_ROWS / P::LANES), |w| {
        dispatch!(|isa| for tile in w.iter_mut() {
            for j in 0..4 {
                for i in 0..j {
                    tile[j] = isa.fma(tile[i], weights[i][j], tile[j]);
                }
                tile[j] = isa.fma(tile[j], weights[j][j], P::zeroed());
            }
        })
    });
}

/// Writes `block` by rows, as the solves take it.
pub(super) fn to_rows<P: Pack>(threads: Threads, block: &[Tile<P>], rows: &mut [[Quad; 1]]) {
    let tasks = block
        .chunks(TASK_ROWS / P::LANES)
        .zip(rows.chunks_mut(TASK_ROWS));
    threads.map(tasks, |(block, rows)| {
        dispatch!(
            |_isa| for (tile, rows) in block.iter().zip(rows.chunks_exact_mut(P::LANES)) {
                for (lane, [row]) in rows.iter_mut().enumerate() {
                    for c in 0..4 {
                        row.0[c] = tile[c].lanes()[lane].into();
                    }
                }
            }
        )
    });
}

/// Writes `scale` times the `rows` into `block`.
pub(super) fn from_rows<P: Pack>(
    threads: Threads,
    scale: f64,
    rows: &[[Quad; 1]],
    block: &mut [Tile<P>],
) {
    let tasks = block
        .chunks_mut(TASK_ROWS / P::LANES)
        .zip(rows.chunks(TASK_ROWS));
    threads.map(tasks, |(block, rows)| {
        dispatch!(
            |_isa| for (tile, rows) in block.iter_mut().zip(rows.chunks_exact(P::LANES)) {
                for (c, pack) in tile.iter_mut().enumerate() {
                    for (lane, [row]) in pack.lanes_mut().iter_mut().zip(rows) {
                        *lane = P::narrow(scale * row.0[c]);
                    }
                }
            }
        )
    });
}
