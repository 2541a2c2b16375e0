//! The left-looking factorisation.

use std::array::from_fn;

use super::Pattern;
use super::ordering::NONE;
use super::solve::scatter;
use crate::simd::{Isa, Pack, Quad, dispatch};
use crate::sparse::Symmetric;

/// The values of L and D for some [`Pattern`]. Factorising again reuses the memory.
#[derive(Debug, Clone, Default)]
pub(crate) struct Factor {
    /// The entries of -L, beside the pattern's rows.
    pub(super) entries: Vec<Quad>,
    pub(super) heads: Vec<Head>,
    pivots: Vec<Quad>,
    /// The shift of the last factorisation, if it succeeded.
    pub shift: Option<f64>,
}

/// The diagonal block of a panel.
#[derive(Debug, Clone, Copy)]
pub(super) struct Head {
    /// The inverse of its unit triangle, below the diagonal, by rows.
    inverse: [f64; 6],
    pub reciprocals: [f64; 4],
}

impl Head {
    /// Factorises the lower triangle of `block`, and returns the pivots too.
    #[inline(always)]
    fn new(mut block: [[f64; 4]; 4]) -> (Self, Quad) {
        let (mut l, mut reciprocals) = ([[0.0; 4]; 4], [0.0; 4]);
        for c in 0..4 {
            reciprocals[c] = 1.0 / block[c][c];
            for r in c + 1..4 {
                l[r][c] = block[r][c] * reciprocals[c];
                for s in c + 1..=r {
                    block[r][s] -= l[r][c] * block[s][c];
                }
            }
        }
        let (i20, i31) = (l[2][1] * l[1][0] - l[2][0], l[3][2] * l[2][1] - l[3][1]);
        let i30 = l[3][1] * l[1][0] - l[3][2] * i20 - l[3][0];
        let inverse = [-l[1][0], i20, -l[2][1], i30, i31, -l[3][2]];
        (
            Self {
                inverse,
                reciprocals,
            },
            Quad(from_fn(|c| block[c][c])),
        )
    }

    /// The entry of the inverse triangle at a `row` below `column`.
    #[inline(always)]
    pub fn inverse(&self, row: usize, column: usize) -> f64 {
        self.inverse[row * (row - 1) / 2 + column]
    }
}

impl Factor {
    /// Factorises `stiffness - shift mass`, where `mass` is the identity if absent.
    ///
    /// Returns the number of negative pivots, which is the number of eigenvalues below the shift,
    /// or `None` if a pivot is zero or not finite.
    pub fn compute(
        &mut self,
        pattern: &Pattern,
        stiffness: &Symmetric,
        mass: Option<&Symmetric>,
        shift: f64,
    ) -> Option<usize> {
        self.entries.resize(pattern.rows.len(), Quad::ZERO);
        self.heads.clear();
        self.heads.reserve(pattern.panels());
        self.pivots.clear();
        dispatch!(|isa| self.eliminate(isa, pattern, stiffness, mass, shift));
        let pivots: &[f64] = bytemuck::cast_slice(&self.pivots);
        let sound = pivots.iter().all(|pivot| pivot.is_normal());
        self.shift = sound.then_some(shift);
        sound.then(|| pivots.iter().filter(|&&pivot| pivot < 0.0).count())
    }

    #[inline(always)]
    fn eliminate(
        &mut self,
        isa: impl Isa,
        pattern: &Pattern,
        stiffness: &Symmetric,
        mass: Option<&Symmetric>,
        shift: f64,
    ) {
        let (rows, entries) = (&pattern.rows[..], &mut self.entries[..]);
        // The current panel, dense. Rows above it are never read again, so they may hold anything.
        let mut work = vec![[Quad::ZERO]; pattern.padded_rows()];
        // Each finished panel waits in the list of the next panel that it updates.
        let mut firsts = vec![NONE; pattern.panels()];
        let mut waiting = vec![(NONE, 0u32); pattern.panels()];
        for panel in 0..pattern.panels() {
            for (c, column) in (4 * panel..4 * panel + 4).enumerate() {
                if column >= stiffness.len() {
                    work[column][0].0[c] = 1.0;
                    continue;
                }
                for (row, value) in stiffness.row(column) {
                    work[row][0].0[c] = value;
                }
                let weight = mass.map_or(1.0, |mass| mass.diagonal[column]);
                work[column][0].0[c] = stiffness.diagonal[column] - shift * weight;
                if let Some(mass) = mass {
                    mass.row(column)
                        .for_each(|(row, value)| work[row][0].0[c] -= shift * value);
                }
            }

            let mut earlier = firsts[panel];
            while earlier != NONE {
                let source = earlier as usize;
                let (next, from) = waiting[source];
                let span = from as usize..pattern.span(source).end;
                let (rows, entries) = (&rows[span.clone()], &entries[span]);
                // work -= L D Lᵀ, where the last factor is the source's rows within this panel.
                let (mut block, mut within) = ([[0.0; 4]; 4], 0);
                while within < rows.len() && rows[within] as usize / 4 == panel {
                    block[rows[within] as usize % 4] = entries[within].0;
                    within += 1;
                }
                let pivots = self.pivots[source].0;
                let mut weights = [[Quad::ZERO]; 4];
                for (c, [weight]) in weights.iter_mut().enumerate() {
                    let column = Quad([block[0][c], block[1][c], block[2][c], block[3][c]]);
                    *weight = isa.fma(column, Quad::splat(-pivots[c]), Quad::ZERO);
                }
                scatter(isa, rows, entries, &weights, &mut work, 0);
                if let Some(&row) = rows.get(within) {
                    let first = std::mem::replace(&mut firsts[row as usize / 4], earlier);
                    waiting[source] = (first, from + within as u32);
                }
                earlier = next;
            }

            let (head, pivots) = Head::new(from_fn(|r| work[4 * panel + r][0].0));
            // -L = -work L₀⁻ᵀ D⁻¹
            let mut weights = [Quad::ZERO; 4];
            for (c, weight) in weights.iter_mut().enumerate() {
                weight.0[c] = -head.reciprocals[c];
                (c + 1..4).for_each(|r| weight.0[r] = -head.inverse(r, c) * head.reciprocals[r]);
            }
            let span = pattern.span(panel);
            for (&row, entry) in rows[span.clone()].iter().zip(&mut entries[span.clone()]) {
                let [values] = &mut work[row as usize];
                let mut sum = Quad::ZERO;
                for (&value, &weight) in values.0.iter().zip(&weights) {
                    sum = isa.fma(Quad::splat(value), weight, sum);
                }
                (*entry, *values) = (sum, Quad::ZERO);
            }
            if !span.is_empty() {
                let first = &mut firsts[rows[span.start] as usize / 4];
                waiting[panel] = (std::mem::replace(first, panel as u32), span.start as u32);
            }
            self.heads.push(head);
            self.pivots.push(pivots);
        }
    }
}
