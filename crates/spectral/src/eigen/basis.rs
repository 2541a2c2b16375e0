//! An orthonormal basis that grows by blocks.

use std::array::from_fn;
use std::borrow::Cow;

use isoshape_numerics::linalg::matmul_into;
use ndarray::{Array2, ArrayView2, Axis, s};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::Failure;
use super::block::{Square, Tile, divide, dots, from_rows, product, subtract, to_rows};
use super::meter::Stage;
use super::piece::Piece;
use super::verify::pad_columns;
use crate::simd::{Pack, Quad};
use crate::threads::TASK_ROWS;

/// How much of the basis a new block is orthogonalised against.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// The last two blocks, and the first ones, which hold the pairs nearest to the shift.
    Ends,
    All,
}

/// How a block w was appended: w = (last block) `along` + (new block) `upper` + earlier blocks.
pub(super) struct Step {
    pub along: Square,
    pub upper: Square,
    /// The largest component, relative to what is new in w, along a block between the ends.
    pub drift: f64,
}

pub(super) struct Basis<'a, P> {
    piece: &'a Piece,
    /// Block after block: first the locked vectors, padded with zero columns, then the Krylov ones.
    tiles: Vec<Tile<P>>,
    locked: usize,
    /// The block under construction.
    next: Vec<Tile<P>>,
}

impl<'a, P: Pack> Basis<'a, P> {
    /// An empty basis that stays orthogonal to the orthonormal columns of `locked`.
    pub fn new(piece: &'a Piece, locked: ArrayView2<f64>, expected_blocks: usize) -> Self {
        /// Reserved pages cost nothing until they are touched. After one allocation of this size,
        /// glibc keeps the solver's memory from one mesh to the next, which saves the page faults.
        const LEAST_BYTES: usize = 24 << 20;
        let next = vec![[P::zeroed(); 4]; piece.pattern.padded_rows() / P::LANES];
        let count = locked.ncols().div_ceil(4);
        let capacity =
            ((count + expected_blocks) * next.len()).max(LEAST_BYTES / size_of::<Tile<P>>());
        let mut basis = Self {
            piece,
            tiles: Vec::with_capacity(capacity),
            locked: count,
            next,
        };
        for columns in locked.axis_chunks_iter(Axis(1), 4) {
            let mut rows = vec![[Quad::ZERO]; piece.pattern.padded_rows()];
            columns
                .indexed_iter()
                .for_each(|((row, c), &x)| rows[row][0].0[c] = x);
            from_rows(piece.threads, 1.0, &rows, &mut basis.next);
            piece.threads.extend(&mut basis.tiles, &basis.next);
        }
        basis
    }

    fn blocks(&self) -> usize {
        self.tiles.len() / (self.piece.pattern.padded_rows() / P::LANES)
    }

    fn block(&self, number: usize) -> &[Tile<P>] {
        let tiles = self.piece.pattern.padded_rows() / P::LANES;
        &self.tiles[number * tiles..][..tiles]
    }

    /// Writes B times the newest block into `rows`.
    pub fn weigh_last(&self, rows: &mut [[Quad; 1]]) {
        to_rows(
            self.piece.threads,
            &self.weigh(self.block(self.blocks() - 1)),
            rows,
        );
    }

    /// Forgets the newest block.
    pub fn pop(&mut self) {
        self.tiles.truncate(self.tiles.len() - self.next.len());
    }

    fn weigh<'w>(&self, w: &'w [Tile<P>]) -> Cow<'w, [Tile<P>]> {
        let Some(mass) = &self.piece.mass else {
            return Cow::Borrowed(w);
        };
        let mut rows = vec![[Quad::ZERO]; w.len() * P::LANES];
        to_rows(self.piece.threads, w, &mut rows);
        let mut weighed = rows.clone();
        for (i, [sum]) in weighed.iter_mut().enumerate().take(mass.len()) {
            for (j, value) in mass.row(i) {
                sum.0 = from_fn(|c| sum.0[c] + value * rows[j][0].0[c]);
            }
        }
        let mut block = w.to_vec();
        from_rows(self.piece.threads, 1.0, &weighed, &mut block);
        Cow::Owned(block)
    }

    /// Removes from `w` its components along the chosen blocks, and returns them.
    fn project(&self, chosen: &[usize], w: &mut [Tile<P>]) -> Vec<Square> {
        let blocks: Vec<_> = chosen.iter().map(|&block| self.block(block)).collect();
        let packs = 2 * 4 * w.len() * blocks.len();
        self.piece
            .meter
            .count(Stage::Basis, 4 * packs, packs * size_of::<P>());
        let components = dots(self.piece.threads, &blocks, &self.weigh(w));
        subtract(self.piece.threads, &blocks, &components, w);
        components
    }

    /// Appends what is new in `scale` times the `rows`.
    pub fn append(
        &mut self,
        scale: f64,
        rows: &[[Quad; 1]],
        reach: Reach,
        rng: &mut ChaCha8Rng,
    ) -> Result<Step, Failure> {
        let mut next = std::mem::take(&mut self.next);
        from_rows(self.piece.threads, scale, rows, &mut next);
        let step = self.orthonormalize(&mut next, reach, rng);
        if self.tiles.spare_capacity_mut().len() < next.len() {
            // Doubling would overshoot by gigabytes on a large mesh.
            self.tiles.reserve_exact(self.tiles.len() / 4 + next.len());
        }
        self.piece.threads.extend(&mut self.tiles, &next);
        self.next = next;
        step
    }

    /// Gram-Schmidt and Cholesky QR, repeated while they cancel digits.
    fn orthonormalize(
        &self,
        w: &mut [Tile<P>],
        reach: Reach,
        rng: &mut ChaCha8Rng,
    ) -> Result<Step, Failure> {
        /// Each pass recovers half the digits, so even pure rounding noise needs only three.
        const MOST_PASSES: usize = 8;
        let (count, threads) = (self.blocks(), self.piece.threads);
        let local = count.saturating_sub(2).max(self.locked);
        let early = local.min(self.locked + (count - self.locked).div_ceil(5));
        let mut step = Step {
            along: [[0.0; 4]; 4],
            upper: from_fn(|i| from_fn(|j| f64::from(i == j))),
            drift: 0.0,
        };
        if let Some(along) = self.project(&Vec::from_iter(local..count), w).last() {
            step.along = *along;
        }
        let mut chosen: Vec<usize> = match reach {
            Reach::Ends => (0..early).chain(local..count).collect(),
            Reach::All => (0..count).collect(),
        };
        for _ in 0..MOST_PASSES {
            let components = self.project(&chosen, w);
            let gram = dots(threads, &[w], &self.weigh(w))[0];
            let mut before: [f64; 4] = from_fn(|j| gram[j][j]);
            for (&block, square) in chosen.iter().zip(&components) {
                for row in square {
                    for j in 0..4 {
                        before[j] += row[j] * row[j];
                        if (early..local).contains(&block) {
                            step.drift = step.drift.max(row[j].abs() / gram[j][j].sqrt());
                        }
                    }
                }
                if block + 1 == count {
                    let more = product(square, &step.upper);
                    step.along = from_fn(|i| from_fn(|j| step.along[i][j] + more[i][j]));
                }
            }
            if !before.iter().all(|norm| norm.is_finite()) {
                return Err("a solve overflowed");
            }
            let mut kept = 0.0;
            if let Some(empty) = (0..4).find(|&j| gram[j][j] < 1e-30) {
                // The Krylov space is invariant, so any new direction continues it.
                step.upper[empty] = [0.0; 4];
                for row in 0..self.piece.len() {
                    let value = P::narrow(rng.random::<f64>() - 0.5);
                    w[row / P::LANES][empty].lanes_mut()[row % P::LANES] = value;
                }
            } else {
                let upper = cholesky(&gram, P::EPSILON);
                divide(threads, &upper, w);
                step.upper = product(&upper, &step.upper);
                kept = (0..4)
                    .map(|j| upper[j][j].powi(2) / before[j])
                    .fold(1.0, f64::min);
            }
            if kept > 0.2 {
                return Ok(step);
            }
            // Cholesky QR loses twice as many digits as the projection does.
            chosen = (0..if kept > 0.01 { 0 } else { count }).collect();
        }
        Err("the basis lost its rank")
    }

    /// The combinations of the first m Krylov vectors that the rows of `weights` (c x m) give, as
    /// columns, padded as the checks take them.
    pub fn combine(self, weights: ArrayView2<f64>) -> Array2<P::Scalar> {
        const ROWS: usize = 128;
        // Converged pairs have weights that fall without end; subnormal ones would be slow.
        let flush = |x: f64| P::narrow(if x.abs() < 1e-20 { 0.0 } else { x });
        let weights = pad_columns(weights.t()).mapv(flush);
        let (depth, columns) = weights.dim();
        let blocks: Vec<_> = (0..depth / 4)
            .map(|block| self.block(self.locked + block))
            .collect();
        let packs = self.piece.len() / P::LANES;
        self.piece.meter.count(
            Stage::Vectors,
            packs * depth * columns,
            packs * (depth + columns) * size_of::<P>(),
        );
        let mut vectors = Array2::zeros((self.piece.len(), columns));
        let tasks = vectors.axis_chunks_iter_mut(Axis(0), TASK_ROWS).enumerate();
        self.piece.threads.map(tasks, |(task, mut vectors)| {
            let mut gathered = vec![P::zeroed(); depth * ROWS / P::LANES];
            for (run, out) in vectors.axis_chunks_iter_mut(Axis(0), ROWS).enumerate() {
                let (first, tiles) = ((task * TASK_ROWS + run * ROWS) / P::LANES, ROWS / P::LANES);
                for (block, gathered) in blocks.iter().zip(gathered.chunks_exact_mut(4 * tiles)) {
                    for (t, tile) in block[first..].iter().take(tiles).enumerate() {
                        (0..4).for_each(|c| gathered[c * tiles + t] = tile[c]);
                    }
                }
                let flat = bytemuck::cast_slice(&gathered);
                let basis = ArrayView2::from_shape((depth, ROWS), flat).expect("sized above");
                let basis = basis.slice(s![.., ..out.nrows()]);
                matmul_into(out, basis.t(), weights.view());
            }
        });
        vectors
    }
}

/// An upper triangle r with rᵀr = gram, but for pivots lost to rounding, which are raised.
fn cholesky(gram: &Square, epsilon: f64) -> Square {
    let mut r = [[0.0; 4]; 4];
    for j in 0..4 {
        for i in 0..=j {
            let rest = gram[i][j] - (0..i).map(|t| r[t][i] * r[t][j]).sum::<f64>();
            r[i][j] = if i < j {
                rest / r[i][i]
            } else {
                rest.max(16.0 * epsilon * gram[j][j]).sqrt()
            };
        }
    }
    r
}
