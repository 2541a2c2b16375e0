//! Triangular solves on 4 W right-hand sides, stored by rows.

use super::split::Split;
use super::{Factor, Pattern};
use crate::simd::{Isa, Pack, Quad, dispatch};
use crate::threads::Threads;

/// x[row - offset] += entry · weights, for each row and its entry.
#[inline(always)]
pub(super) fn scatter<const W: usize>(
    isa: impl Isa,
    rows: &[u32],
    entries: &[Quad],
    weights: &[[Quad; W]; 4],
    x: &mut [[Quad; W]],
    offset: usize,
) {
    for (&row, entry) in rows.iter().zip(entries) {
        let target = &mut x[row as usize - offset];
        for w in 0..W {
            let mut sum = target[w];
            for c in 0..4 {
                sum = isa.fma(Quad::splat(entry.0[c]), weights[c][w], sum);
            }
            target[w] = sum;
        }
    }
}

/// sums += entryᵀ x[row - offset], for each row and its entry.
#[inline(always)]
fn gather<const W: usize>(
    isa: impl Isa,
    rows: &[u32],
    entries: &[Quad],
    sums: &mut [[Quad; W]; 4],
    x: &[[Quad; W]],
    offset: usize,
) {
    // From the far rows inwards: the near ones were written last.
    for (&row, entry) in rows.iter().zip(entries).rev() {
        let source = x[row as usize - offset];
        for c in 0..4 {
            for w in 0..W {
                sums[c][w] = isa.fma(Quad::splat(entry.0[c]), source[w], sums[c][w]);
            }
        }
    }
}

impl Factor {
    /// x ← (L D Lᵀ)⁻¹ x
    pub fn solve<const W: usize>(&self, pattern: &Pattern, x: &mut [[Quad; W]]) {
        let Some(split) = &pattern.split else {
            self.forward(pattern, 0..pattern.panels(), x);
            return self.backward(pattern, 0..pattern.panels(), x);
        };
        let updates = Threads::Pool.map(split.share(x), |(part, x)| {
            let mut top = vec![[Quad::ZERO; W]; 4 * split.top.len()];
            dispatch!(|isa| for panel in part.clone() {
                let (offset, (inner, outer, slots)) = (4 * part.start, split.spans(pattern, panel));
                let solved = self.solve_head(isa, panel, &mut x[4 * panel - offset..]);
                scatter(
                    isa,
                    &pattern.rows[inner.clone()],
                    &self.entries[inner],
                    &solved,
                    x,
                    offset,
                );
                scatter(isa, slots, &self.entries[outer], &solved, &mut top, 0);
            });
            top
        });
        for top in updates {
            for (row, update) in split.top_rows().zip(top) {
                x[row] = std::array::from_fn(|w| {
                    Quad(std::array::from_fn(|c| x[row][w].0[c] + update[w].0[c]))
                });
            }
        }
        self.forward(pattern, split.top.iter().copied(), x);
        self.backward(pattern, split.top.iter().copied(), x);
        self.backward_parts(pattern, split, x);
    }

    /// x ← L⁻¹ x, for the columns of `panels`.
    fn forward<const W: usize>(
        &self,
        pattern: &Pattern,
        panels: impl Iterator<Item = usize>,
        x: &mut [[Quad; W]],
    ) {
        dispatch!(|isa| for panel in panels {
            let (solved, span) = (
                self.solve_head(isa, panel, &mut x[4 * panel..]),
                pattern.span(panel),
            );
            scatter(
                isa,
                &pattern.rows[span.clone()],
                &self.entries[span],
                &solved,
                x,
                0,
            );
        });
    }

    /// x ← L⁻ᵀ D⁻¹ x, for the rows of `panels`.
    fn backward<const W: usize>(
        &self,
        pattern: &Pattern,
        panels: impl DoubleEndedIterator<Item = usize>,
        x: &mut [[Quad; W]],
    ) {
        dispatch!(|isa| for panel in panels.rev() {
            let (mut sums, span) = (
                self.divide(isa, panel, &x[4 * panel..]),
                pattern.span(panel),
            );
            gather(
                isa,
                &pattern.rows[span.clone()],
                &self.entries[span],
                &mut sums,
                x,
                0,
            );
            self.finish_head(isa, panel, sums, &mut x[4 * panel..]);
        });
    }

    fn backward_parts<const W: usize>(
        &self,
        pattern: &Pattern,
        split: &Split,
        x: &mut [[Quad; W]],
    ) {
        let top: Vec<_> = split.top_rows().map(|row| x[row]).collect();
        Threads::Pool.map(split.share(x), |(part, x)| {
            dispatch!(|isa| for panel in part.clone().rev() {
                let (offset, (inner, outer, slots)) = (4 * part.start, split.spans(pattern, panel));
                let mut sums = self.divide(isa, panel, &x[4 * panel - offset..]);
                gather(isa, slots, &self.entries[outer], &mut sums, &top, 0);
                gather(
                    isa,
                    &pattern.rows[inner.clone()],
                    &self.entries[inner],
                    &mut sums,
                    x,
                    offset,
                );
                self.finish_head(isa, panel, sums, &mut x[4 * panel - offset..]);
            })
        });
    }

    /// Solves the first four rows of `x` with the panel's triangle, and returns them.
    #[inline(always)]
    fn solve_head<const W: usize>(
        &self,
        isa: impl Isa,
        panel: usize,
        x: &mut [[Quad; W]],
    ) -> [[Quad; W]; 4] {
        let (head, own) = (&self.heads[panel], &mut x.as_chunks_mut::<4>().0[0]);
        let mut solved = *own;
        for r in 1..4 {
            for c in 0..r {
                for w in 0..W {
                    solved[r][w] =
                        isa.fma(Quad::splat(head.inverse(r, c)), own[c][w], solved[r][w]);
                }
            }
        }
        *own = solved;
        solved
    }

    /// The first four rows of `x` over the panel's pivots.
    #[inline(always)]
    fn divide<const W: usize>(
        &self,
        isa: impl Isa,
        panel: usize,
        x: &[[Quad; W]],
    ) -> [[Quad; W]; 4] {
        let mut rows = x.as_chunks::<4>().0[0];
        for (row, &reciprocal) in rows.iter_mut().zip(&self.heads[panel].reciprocals) {
            for quad in row {
                *quad = isa.fma(Quad::splat(reciprocal), *quad, Quad::ZERO);
            }
        }
        rows
    }

    /// Solves `sums` with the transpose of the panel's triangle, into the first four rows of `x`.
    #[inline(always)]
    fn finish_head<const W: usize>(
        &self,
        isa: impl Isa,
        panel: usize,
        mut sums: [[Quad; W]; 4],
        x: &mut [[Quad; W]],
    ) {
        let head = &self.heads[panel];
        for r in 1..4 {
            for c in 0..r {
                for w in 0..W {
                    sums[c][w] = isa.fma(Quad::splat(head.inverse(r, c)), sums[r][w], sums[c][w]);
                }
            }
        }
        x.as_chunks_mut::<4>().0[0] = sums;
    }
}
