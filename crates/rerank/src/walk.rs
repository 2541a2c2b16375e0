//! Random walks from every node of a patch at once, and how much they overlap.

use std::ops::Range;

use isoshape_numerics::linalg::matmul_into;
use isoshape_numerics::simd::vectorized;
use ndarray::parallel::prelude::*;
use ndarray::{Array2, ArrayViewMut2, Axis};

use crate::node::{Edge, total_weight};
use crate::patch::{Rows, cells, cells_around_first};

/// Columns that take their steps together: eight AVX2 registers a row.
const PANEL: usize = 64;
/// Walks are followed to this many places at most, which keeps their comparison quadratic.
const CELLS: usize = 1024;
/// Below this many nodes, threads cost more than they save.
const SERIAL: usize = 256;
/// Smaller probabilities become 0, before they turn into slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-12;

/// The weights, scaled so that each row sums to 1.
pub(crate) fn transitions(weights: &Rows) -> Rows {
    let scaled = |row: &Vec<Edge>| {
        let total = total_weight(row);
        row.iter()
            .map(|edge| Edge::new(edge.to, edge.weight / total))
            .collect()
    };
    weights.iter().map(scaled).collect()
}

/// The identity matrix of `n` nodes.
pub(crate) fn identity(n: usize) -> Rows {
    (0..n as u32)
        .map(|node| vec![Edge::new(node, 1.0)])
        .collect()
}

/// `rows` as a dense matrix, with column j added into column `cells[j]`.
pub(crate) fn dense(rows: &Rows, cells: &[usize]) -> Array2<f32> {
    let width = cells.iter().max().map_or(0, |last| last + 1);
    let mut matrix = Array2::zeros((rows.len(), width));
    for (row, mut out) in rows.iter().zip(matrix.outer_iter_mut()) {
        for &Edge { to, weight } in row {
            out[cells[to as usize]] += weight;
        }
    }
    matrix
}

/// The cells by which the walks of the first `count` nodes are compared with all.
pub(crate) fn cells_for(transitions: &Rows, count: usize) -> Vec<usize> {
    // A patch that holds a whole piece stays exact, and so agrees with the full matrix.
    let (inside, outside) = (transitions.len() - 1, transitions.len() as u32 - 1);
    let leaks = || {
        transitions[..inside]
            .iter()
            .flatten()
            .any(|edge| edge.to == outside)
    };
    if count == 1 && leaks() {
        cells_around_first(transitions, PANEL)
    } else {
        cells(transitions, CELLS)
    }
}

/// Each node's row of `start` after [`propagate`], by cell.
pub(crate) fn profiles(
    transitions: &Rows,
    start: &Rows,
    cells: &[usize],
    steps: u8,
    restart: f32,
) -> Array2<f32> {
    let mut matrix = dense(start, cells);
    propagate(transitions, matrix.view_mut(), steps, restart);
    matrix
}

/// A ← (1 - restart) P A + restart A₀, `steps` times, where A₀ is the matrix as it is given.
pub(crate) fn propagate(p: &Rows, mut matrix: ArrayViewMut2<f32>, steps: u8, restart: f32) {
    let panels = matrix.axis_chunks_iter_mut(Axis(1), PANEL);
    let advance = |mut panel: ArrayViewMut2<f32>| {
        let width = panel.ncols();
        let mut first = vec![Lanes([0.0; PANEL]); p.len()];
        for (lanes, row) in first.iter_mut().zip(panel.outer_iter()) {
            row.assign_to(&mut lanes.0[..width]);
        }
        let (mut now, mut next) = (first.clone(), first.clone());
        for _ in 0..steps {
            step(p, &now, &mut next);
            if restart > 0.0 {
                for (lanes, first) in next.iter_mut().zip(&first) {
                    for (x, x0) in lanes.0.iter_mut().zip(&first.0) {
                        *x += restart * (x0 - *x);
                    }
                }
            }
            std::mem::swap(&mut now, &mut next);
        }
        for (lanes, mut row) in now.iter().zip(panel.outer_iter_mut()) {
            row.assign(&ndarray::aview1(&lanes.0[..width]));
        }
    };
    if p.len() <= SERIAL {
        panels.for_each(advance)
    } else {
        panels.into_par_iter().for_each(advance)
    }
}

/// One row of a panel, aligned so that no load straddles two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f32; PANEL]);

fn step(p: &Rows, now: &[Lanes], next: &mut [Lanes]) {
    vectorized(
        #[inline(always)]
        || {
            for (row, out) in p.iter().zip(next) {
                let mut sums = [0.0; PANEL];
                for &Edge { to, weight } in row {
                    for (sum, x) in sums.iter_mut().zip(&now[to as usize].0) {
                        *sum += weight * x;
                    }
                }
                for (out, sum) in out.0.iter_mut().zip(sums) {
                    *out = if sum < NEGLIGIBLE { 0.0 } else { sum };
                }
            }
        },
    );
}

/// The Bhattacharyya coefficients Σ √(pᵢ pⱼ) of the first `count` profiles with all of them.
pub(crate) fn bhattacharyya(mut profiles: Array2<f32>, count: usize) -> Array2<f32> {
    vectorized(
        #[inline(always)]
        || profiles.mapv_inplace(f32::sqrt),
    );
    cosines(profiles, count)
}

/// The cosines of the first `count` rows with all rows; 0 with a row of zeros.
pub(crate) fn cosines(mut vectors: Array2<f32>, count: usize) -> Array2<f32> {
    for mut row in vectors.outer_iter_mut() {
        let norm = row.dot(&row).sqrt();
        row *= 1.0 / norm.max(f32::MIN_POSITIVE);
    }
    by_blocks(count, vectors.nrows(), |rows, out| {
        matmul_into(out, vectors.slice_axis(Axis(0), rows.into()), vectors.t());
    })
}

/// A `count` x `n` matrix whose blocks of rows are filled in parallel, starting from zeros.
pub(crate) fn by_blocks(
    count: usize,
    n: usize,
    fill: impl Fn(Range<usize>, ArrayViewMut2<f32>) + Sync,
) -> Array2<f32> {
    let mut out = Array2::zeros((count, n));
    let blocks = out.axis_chunks_iter_mut(Axis(0), SERIAL).into_par_iter();
    blocks.enumerate().for_each(|(block, out)| {
        fill(block * SERIAL..block * SERIAL + out.nrows(), out);
    });
    out
}
