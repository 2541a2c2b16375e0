//! The projected problem: chosen eigenpairs of a symmetric matrix T of bandwidth four.
//!
//! Bisection isolates them and inverse iteration finds their vectors, eight at a time in SIMD
//! lanes, at O(m) each. Eigenvalues are addressed by u = 1/θ, in which they are evenly spread.
//! Elimination does not pivot. It runs from the last row up, since converged Ritz values are shared
//! by the leading submatrices but not by the trailing ones. Every pair is checked, and a dense
//! solver takes over if one fails.

use isoshape_numerics::linalg::symmetric_eigen;
use isoshape_numerics::simd::vectorized;
use ndarray::{Array2, Axis};

use super::Failure;
use super::block::Square;
use crate::simd::{LANES, Lanes};

/// Eigenvalues within this relative distance count as copies of one.
const RESOLUTION: f64 = 1e-12;

/// Row i holds T[i][i], T[i][i - 1], ... T[i][i - 4].
#[derive(Default)]
pub(super) struct Band(Vec<[f64; 5]>);

/// A range of u, and the rank of its ends.
#[derive(Clone, Copy)]
struct Bracket {
    low: (f64, isize),
    high: (f64, isize),
}

/// An approximate u, and the distance from there to the nearest other one.
struct Guess {
    at: f64,
    gap: f64,
}

impl Band {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds four rows: the upper triangle that couples them to the last four, and their own block.
    pub fn push(&mut self, coupling: &Square, own: &Square) {
        self.0.extend((0..4).map(|i: usize| {
            std::array::from_fn(|back| match i.checked_sub(back) {
                Some(j) => (own[i][j] + own[j][i]) / 2.0,
                None => coupling[i][4 + i - back],
            })
        }));
    }

    /// Eliminates T - shift, and hands over each row's reciprocal pivot and multipliers.
    #[inline(always)]
    fn eliminate(&self, shift: Lanes, mut keep: impl FnMut(usize, [Lanes; 5])) {
        // What the rows done so far take from the next four.
        let mut taken = [[Lanes::ZERO; 5]; 5];
        for (i, row) in self.0.iter().enumerate().rev() {
            let mut entries = [Lanes::ZERO; 5];
            for a in 0..5 {
                entries[a] = Lanes::splat(row[a]) - taken[0][a];
            }
            let mut factors = [(entries[0] - shift).map(f64::recip); 5];
            for a in 1..5 {
                factors[a] = entries[a] * factors[0];
                for b in a..5 {
                    taken[a - 1][b - a] = taken[a][b - a] + factors[a] * entries[b];
                }
            }
            keep(i, factors);
        }
    }

    /// For each u, a rank that rises by one at each eigenvalue's u.
    fn ranks(&self, u: Lanes) -> [isize; LANES] {
        let below = vectorized(
            #[inline(always)]
            || {
                let mut below = Lanes::ZERO;
                self.eliminate(
                    u.map(f64::recip),
                    #[inline(always)]
                    |_, factors| {
                        below = below + factors[0].map(|x| if x < 0.0 { 1.0 } else { 0.0 })
                    },
                );
                below
            },
        );
        let wrap = |lane: usize| {
            if u.0[lane].is_sign_positive() {
                self.len()
            } else {
                0
            }
        };
        std::array::from_fn(|lane| wrap(lane) as isize - below.0[lane] as isize)
    }

    /// How many eigenvalues have their u between `from` and each of `to`.
    pub fn count(&self, from: f64, to: [f64; 2]) -> [usize; 2] {
        let ranks = self.ranks(Lanes::of(&[from, to[0], to[1]], |&u| u));
        [1, 2].map(|lane| (ranks[lane] - ranks[0]).max(0) as usize)
    }

    /// The u between `from` and `to`, ascending, and their orthonormal eigenvectors as rows, with
    /// residuals below `accuracy` relative to θ.
    pub fn pairs(
        &self,
        from: f64,
        to: f64,
        accuracy: f64,
    ) -> Result<(Vec<f64>, Array2<f64>), Failure> {
        let guesses = self.isolate(from, to);
        let (mut values, mut vectors) = (Vec::new(), Array2::zeros((guesses.len(), self.len())));
        let groups = guesses
            .chunks(LANES)
            .zip(vectors.axis_chunks_iter_mut(Axis(0), LANES));
        let mut sound = true;
        for (guesses, mut vectors) in groups {
            let (theta, residual, y) = vectorized(
                #[inline(always)]
                || self.iterate(guesses, values.len()),
            );
            for (lane, guess) in guesses.iter().enumerate() {
                let u = 1.0 / theta.0[lane];
                sound &= (residual.0[lane] * u).abs() <= accuracy
                    && (u - guess.at).abs() <= guess.gap / 4.0 + accuracy * u.abs();
                values.push(u);
                vectors
                    .row_mut(lane)
                    .iter_mut()
                    .zip(&y[4..])
                    .for_each(|(x, y)| *x = y.0[lane]);
            }
        }
        if sound && separate(&values, &mut vectors, accuracy) {
            return Ok((values, vectors));
        }
        self.dense_pairs(from, to)
    }

    /// Bisects until each eigenvalue is much nearer to its guess than any other that differs.
    fn isolate(&self, from: f64, to: f64) -> Vec<Guess> {
        let ranks = self.ranks(Lanes::of(&[from, to], |&u| u));
        let mut brackets = vec![Bracket {
            low: (from, ranks[0]),
            high: (to, ranks[1].max(ranks[0])),
        }];
        let middle = |bracket: &Bracket| (bracket.low.0 + bracket.high.0) / 2.0;
        let gap = |brackets: &[Bracket], i: usize| {
            let before = if i == 0 { from } else { brackets[i - 1].high.0 };
            let after = brackets.get(i + 1).map_or(to, |next| next.low.0);
            (brackets[i].low.0 - before).min(after - brackets[i].high.0)
        };
        for _ in 0..f64::MANTISSA_DIGITS + 20 {
            let is_open = |&i: &usize| {
                let Bracket { low, high } = brackets[i];
                let crowded =
                    high.1 - low.1 > 1 || high.0 - low.0 > gap(&brackets, i).min(low.0.abs()) / 8.0;
                crowded && high.0 - low.0 > RESOLUTION / 8.0 * low.0.abs()
            };
            let open: Vec<usize> = (0..brackets.len()).filter(is_open).collect();
            if open.is_empty() {
                break;
            }
            let ranks = |open| self.ranks(Lanes::of(open, |&i: &usize| middle(&brackets[i])));
            let mut cuts = open
                .iter()
                .zip(open.chunks(LANES).flat_map(ranks))
                .peekable();
            let mut halves = Vec::with_capacity(2 * brackets.len());
            for (i, &Bracket { low, high }) in brackets.iter().enumerate() {
                let cut = match cuts.next_if(|cut| *cut.0 == i) {
                    Some((_, rank)) => (middle(&brackets[i]), rank.clamp(low.1, high.1)),
                    None => high,
                };
                let both = [Bracket { low, high: cut }, Bracket { low: cut, high }];
                halves.extend(both.into_iter().filter(|half| half.low.1 < half.high.1));
            }
            brackets = halves;
        }
        let copies = |i: usize| (brackets[i].low.1..brackets[i].high.1).map(move |_| i);
        let guess = |i| Guess {
            at: middle(&brackets[i]),
            gap: gap(&brackets, i),
        };
        (0..brackets.len()).flat_map(copies).map(guess).collect()
    }

    /// θ, the residual norm and the vector (between four zeros at each end) for each guess.
    #[inline(always)]
    fn iterate(&self, guesses: &[Guess], seed: usize) -> (Lanes, Lanes, Vec<Lanes>) {
        let m = self.len();
        let mut factors = vec![[Lanes::ZERO; 5]; m];
        let (mut y, mut r) = (vec![Lanes::ZERO; m + 8], vec![Lanes::ZERO; m + 8]);
        // Chirps: starts with no structure in common, as copies of one eigenvalue need.
        let rates = Lanes(std::array::from_fn(|lane| {
            ((seed + lane) as f64 + 2.5).sqrt()
        }));
        for (i, y) in y[4..m + 4].iter_mut().enumerate() {
            *y = (rates * Lanes::splat(((i + 7) * (i + 7)) as f64)).map(|x| x - x.floor() - 0.5);
        }
        let aside = Lanes::of(guesses, |guess| {
            (1e-6 * guess.gap).max(RESOLUTION * guess.at.abs())
        });
        let shift = (Lanes::of(guesses, |guess| guess.at) + aside).map(f64::recip);
        self.eliminate(
            shift,
            #[inline(always)]
            |i, row| factors[i] = row,
        );
        for _ in 0..3 {
            solve(&factors, &mut y);
        }
        // From here on, corrections are solved for, so that the elimination's errors shrink too.
        let mut theta = self.residual(&mut y, &mut r);
        let shift = (theta.map(f64::recip) + aside).map(f64::recip);
        self.eliminate(
            shift,
            #[inline(always)]
            |i, row| factors[i] = row,
        );
        let mut norm = Lanes::ZERO;
        for round in 0..5 {
            solve(&factors, &mut r);
            for (y, r) in y.iter_mut().zip(&r) {
                *y = *y - *r;
            }
            theta = self.residual(&mut y, &mut r);
            norm = dot(&r, &r).map(f64::sqrt);
            if round > 0
                && (0..LANES).all(|lane| norm.0[lane] <= RESOLUTION / 10.0 * theta.0[lane].abs())
            {
                break;
            }
        }
        (theta, norm, y)
    }

    /// Normalises `y`, writes T y - θ y into `r`, and returns the Rayleigh quotient θ.
    #[inline(always)]
    fn residual(&self, y: &mut [Lanes], r: &mut [Lanes]) -> Lanes {
        let scale = dot(y, y).map(|x| 1.0 / x.sqrt());
        for y in y.iter_mut() {
            *y = *y * scale;
        }
        for (i, row) in self.0.iter().enumerate() {
            let (y, r) = (&y[i..i + 5], &mut r[i..i + 5]);
            let mut sum = Lanes::splat(row[0]) * y[4];
            for a in 1..5 {
                sum = sum + Lanes::splat(row[a]) * y[4 - a];
                r[4 - a] = r[4 - a] + Lanes::splat(row[a]) * y[4];
            }
            r[4] = sum;
        }
        let theta = dot(y, r);
        for (r, y) in r.iter_mut().zip(y) {
            *r = *r - theta * *y;
        }
        theta
    }

    fn dense_pairs(&self, from: f64, to: f64) -> Result<(Vec<f64>, Array2<f64>), Failure> {
        let entry = |(i, j): (usize, usize)| *self.0[i].get(i.wrapping_sub(j)).unwrap_or(&0.0);
        let matrix = Array2::from_shape_fn((self.len(), self.len()), entry);
        let (theta, vectors) =
            symmetric_eigen(matrix.view()).map_err(|_| "the projected problem has no solution")?;
        let u = theta.recip();
        let mut chosen: Vec<usize> = (0..u.len())
            .filter(|&i| (from..to).contains(&u[i]))
            .collect();
        chosen.sort_by(|&a, &b| u[a].total_cmp(&u[b]));
        Ok((
            chosen.iter().map(|&i| u[i]).collect(),
            vectors.t().select(Axis(0), &chosen),
        ))
    }
}

#[inline(always)]
fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let mut sum = Lanes::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sum = sum + a * b;
    }
    sum
}

/// x ← (T - shift)⁻¹ x
#[inline(always)]
fn solve(factors: &[[Lanes; 5]], x: &mut [Lanes]) {
    let mut taken = [Lanes::ZERO; 5];
    for (row, x) in factors.iter().zip(&mut x[4..]).rev() {
        let value = *x - taken[0];
        for a in 1..5 {
            taken[a - 1] = taken[a] + row[a] * value;
        }
        *x = value * row[0];
    }
    let mut last = [Lanes::ZERO; 4];
    for (row, x) in factors.iter().zip(&mut x[4..]) {
        *x = *x - row[4] * last[3] - row[3] * last[2] - row[2] * last[1] - row[1] * last[0];
        last = [*x, last[0], last[1], last[2]];
    }
}

/// Orthogonalises the vectors of close eigenvalues; false if that costs them their accuracy.
fn separate(values: &[f64], vectors: &mut Array2<f64>, accuracy: f64) -> bool {
    for (i, &u) in values.iter().enumerate() {
        let (done, mut rest) = vectors.view_mut().split_at(Axis(0), i);
        let (mut vector, mut harm) = (rest.row_mut(0), 0.0);
        let distance = |j: usize| ((u - values[j]) / u).abs();
        let close = (0..i).rev().take_while(|&j| distance(j) < 1e-3);
        for j in close.clone().chain(close) {
            let overlap = vector.dot(&done.row(j));
            vector.scaled_add(-overlap, &done.row(j));
            harm += overlap.abs() * distance(j);
        }
        let norm = vector.dot(&vector).sqrt();
        vector *= 1.0 / norm;
        if norm < 0.01 || harm > 10.0 * accuracy * norm {
            return false;
        }
    }
    true
}
