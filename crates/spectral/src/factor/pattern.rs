//! Where the factor has entries.

use std::ops::Range;

use super::ordering::NONE;
use super::split::Split;
use crate::threads::Threads;

use crate::sparse::Symmetric;

/// The pattern of the factor of a matrix whose rows are in elimination order. Panel p is the
/// columns 4p to 4p + 3.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    starts: Vec<u32>,
    /// For each panel, the rows below it in which it has entries, ascending.
    pub(super) rows: Vec<u32>,
    /// How the solves of a large matrix are shared among threads.
    pub(super) split: Option<Split>,
}

impl Pattern {
    /// Analyses a `matrix` whose rows are in elimination order.
    pub fn new(matrix: &Symmetric) -> Self {
        let panels = matrix.len().next_multiple_of(16) / 4;
        let mut starts = vec![0u32; panels + 2];
        let mut visits = Vec::with_capacity(2 * matrix.columns.len());
        let mut row_ends = Vec::with_capacity(matrix.len());
        // Row i has entries in the panels on the tree's paths from its matrix entries up to itself.
        let (mut parents, mut last_row) = (vec![NONE; panels], vec![NONE; panels]);
        for row in 0..matrix.len() as u32 {
            for &column in &matrix.columns[matrix.span(row as usize)] {
                let mut panel = column / 4;
                while panel < row / 4 && last_row[panel as usize] != row {
                    last_row[panel as usize] = row;
                    starts[panel as usize + 2] += 1;
                    visits.push(panel);
                    let parent = &mut parents[panel as usize];
                    *parent = (*parent).min(row / 4);
                    panel = *parent;
                }
            }
            row_ends.push(visits.len());
        }
        (0..panels).for_each(|panel| starts[panel + 2] += starts[panel + 1]);
        let (mut rows, mut from) = (vec![0; visits.len()], 0);
        for (row, to) in (0..).zip(row_ends) {
            for &panel in &visits[from..to] {
                let at = &mut starts[panel as usize + 1];
                rows[*at as usize] = row;
                *at += 1;
            }
            from = to;
        }
        starts.pop();
        let mut pattern = Self {
            starts,
            rows,
            split: None,
        };
        if Threads::for_rows(matrix.len()) == Threads::Pool {
            pattern.split = Some(Split::new(&pattern, &parents));
        }
        pattern
    }

    /// The stored rows of all panels, of four numbers each.
    pub fn entries(&self) -> usize {
        self.rows.len()
    }

    /// The size of a factor.
    pub fn bytes(&self) -> usize {
        self.entries() * (4 * size_of::<f64>() + size_of::<u32>())
    }

    /// The four-lane multiplications of a factorisation.
    pub fn products(&self) -> usize {
        (0..self.panels())
            .map(|panel| (self.span(panel).len() + 4).pow(2) / 2)
            .sum()
    }

    /// The rows of a right-hand side: those of the matrix, padded to a multiple of sixteen.
    pub fn padded_rows(&self) -> usize {
        4 * self.panels()
    }

    #[inline(always)]
    pub(super) fn panels(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub(super) fn span(&self, panel: usize) -> Range<usize> {
        self.starts[panel] as usize..self.starts[panel + 1] as usize
    }
}
