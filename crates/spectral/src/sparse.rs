//! Sparse symmetric matrices.

use ndarray::{Array2, ArrayView2};

use crate::error::{Limit, MOST_ELEMENTS};
use crate::{Error, InputFault};

/// A caller's square symmetric matrix in compressed sparse rows, with both triangles stored.
///
/// Columns may come in any order; repeated entries add up.
#[derive(Debug, Clone, Copy)]
pub struct Csr<'a> {
    /// Where each of the n rows starts in `columns`, then the number of entries (SciPy's `indptr`).
    pub row_starts: &'a [usize],
    /// The column of each entry.
    pub columns: &'a [usize],
    /// The value of each entry.
    pub values: &'a [f64],
}

/// An entry above or below the diagonal; its mirror image is implied.
pub(crate) type Link = (u32, u32, f64);

impl Csr<'_> {
    /// The checked diagonal, and links that add up to the rest.
    pub(crate) fn split(&self, matrix: &'static str) -> Result<(Vec<f64>, Vec<Link>), Error> {
        /// Mirror entries may differ by this much of their diagonal: assembly in f32 does.
        const ASYMMETRY: f64 = 1e-6;
        let (starts, count) = (self.row_starts, self.columns.len());
        if starts.len() < 2 || starts[0] != 0 || !starts.is_sorted() || !starts.ends_with(&[count])
        {
            return Err(InputFault::RowStarts {
                matrix,
                entries: count,
            }
            .into());
        }
        let (n, values) = (starts.len() - 1, self.values.len());
        if values != count {
            return Err(InputFault::EntryCount {
                matrix,
                columns: count,
                values,
            }
            .into());
        }
        check_size(n.max(count / 6))?;
        let (mut diagonal, mut links) = (vec![0.0; n], Vec::new());
        for row in 0..n {
            for at in starts[row]..starts[row + 1] {
                let (column, value) = (self.columns[at], self.values[at]);
                if column >= n || !value.is_finite() {
                    return Err(InputFault::Entry {
                        matrix,
                        size: n,
                        row,
                        column,
                        value,
                    }
                    .into());
                }
                if column == row {
                    diagonal[row] += value;
                } else if value != 0.0 {
                    links.push((row as u32, column as u32, value / 2.0));
                }
            }
        }
        let signed = links
            .iter()
            .map(|&(i, j, w)| (i, j, if i < j { w } else { -w }));
        let skew = Symmetric::assemble(vec![0.0; n], signed);
        for i in 0..n {
            for (j, gap) in skew.row(i) {
                if !gap.is_finite()
                    || gap.abs() > ASYMMETRY * diagonal[i].abs().max(diagonal[j].abs())
                {
                    return Err(InputFault::Asymmetric {
                        matrix,
                        row: i,
                        column: j,
                    }
                    .into());
                }
            }
        }
        Ok((diagonal, links))
    }
}

/// Refuses too many vertices or faces.
pub(crate) fn check_size(count: usize) -> Result<(), Error> {
    if count > MOST_ELEMENTS {
        return Err(Error::TooLarge(Limit::Elements(count)));
    }
    Ok(())
}

/// A symmetric matrix: its diagonal, and the rest of each row.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Symmetric {
    pub diagonal: Vec<f64>,
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

impl Symmetric {
    pub fn from_diagonal(diagonal: Vec<f64>) -> Self {
        Self::assemble(diagonal, std::iter::empty())
    }

    /// Adds up `links`. The pattern depends on their positions and order, not on their values.
    pub fn assemble(diagonal: Vec<f64>, links: impl Iterator<Item = Link> + Clone) -> Self {
        let n = diagonal.len();
        let mut starts = vec![0u32; n + 2];
        links.clone().for_each(|(i, j, _)| {
            starts[i as usize + 2] += 1;
            starts[j as usize + 2] += 1;
        });
        for i in 0..n {
            starts[i + 2] += starts[i + 1];
        }
        let count = starts[n + 1] as usize;
        let (mut columns, mut values) = (vec![0u32; count], vec![0.0; count]);
        links.for_each(
            #[inline(always)]
            |(i, j, value)| {
                for (row, column) in [(i, j), (j, i)] {
                    let at = &mut starts[row as usize + 1];
                    (columns[*at as usize], values[*at as usize]) = (column, value);
                    *at += 1;
                }
            },
        );
        // Merges repeats in place; `seen` holds one past where each column was last written.
        let (mut seen, mut end, mut from) = (vec![0u32; n], 0, 0);
        for row in 0..n {
            let (first, to) = (end, starts[row + 1] as usize);
            for at in from..to {
                let (column, value) = (columns[at], values[at]);
                let last = seen[column as usize] as usize;
                if last > first {
                    values[last - 1] += value;
                } else {
                    (columns[end], values[end]) = (column, value);
                    end += 1;
                    seen[column as usize] = end as u32;
                }
            }
            (from, starts[row + 1]) = (to, end as u32);
        }
        starts.truncate(n + 1);
        columns.truncate(end);
        values.truncate(end);
        Self {
            diagonal,
            starts,
            columns,
            values,
        }
    }

    pub fn len(&self) -> usize {
        self.diagonal.len()
    }

    pub fn is_diagonal(&self) -> bool {
        self.columns.is_empty()
    }

    #[inline(always)]
    pub fn span(&self, row: usize) -> std::ops::Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    /// The columns and values of a row, without its diagonal.
    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + Clone + '_ {
        let entries = self.columns[self.span(row)]
            .iter()
            .zip(&self.values[self.span(row)]);
        entries.map(|(&column, &value)| (column as usize, value))
    }

    pub fn row_sum(&self, row: usize) -> f64 {
        self.diagonal[row] + self.values[self.span(row)].iter().sum::<f64>()
    }

    /// Every stored entry as (row, column, value).
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        (0..self.len()).flat_map(|i| {
            let row = std::iter::once((i, self.diagonal[i])).chain(self.row(i));
            row.map(move |(j, value)| (i, j, value))
        })
    }

    /// The product with `x` (n x m).
    pub fn times(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let mut product = Array2::zeros(x.dim());
        for (i, j, value) in self.entries() {
            product.row_mut(i).scaled_add(value, &x.row(j));
        }
        product
    }

    /// The matrix on `rows`, in that order, which must be whole pieces. `position` inverts `rows`.
    pub fn select(&self, rows: &[u32], position: &[u32]) -> Self {
        let count = rows.iter().map(|&row| self.span(row as usize).len()).sum();
        let (mut columns, mut values) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut starts = Vec::with_capacity(rows.len() + 1);
        starts.push(0);
        for &row in rows {
            let span = self.span(row as usize);
            columns.extend(
                self.columns[span.clone()]
                    .iter()
                    .map(|&j| position[j as usize]),
            );
            values.extend(self.values[span].iter().copied());
            starts.push(columns.len() as u32);
        }
        let diagonal = rows
            .iter()
            .map(|&row| self.diagonal[row as usize])
            .collect();
        Self {
            diagonal,
            starts,
            columns,
            values,
        }
    }

    /// Multiplies entry (i, j) by `factor` sᵢ sⱼ.
    pub fn scale(&mut self, factor: f64, scales: &[f64]) {
        for (row, &scale) in scales.iter().enumerate() {
            self.diagonal[row] *= factor * (scale * scale);
            let span = self.span(row);
            for (value, &column) in self.values[span.clone()]
                .iter_mut()
                .zip(&self.columns[span])
            {
                *value *= factor * (scale * scales[column as usize]);
            }
        }
    }

    /// The connected sets among the rows that are `used`, each ascending, by their first row.
    pub fn pieces(&self, used: impl Fn(usize) -> bool) -> Vec<Vec<u32>> {
        let (mut piece_of, mut sizes) = (vec![u32::MAX; self.len()], Vec::new());
        let mut queue = Vec::new();
        for seed in (0..self.len()).filter(|&seed| used(seed)) {
            if piece_of[seed] != u32::MAX {
                continue;
            }
            piece_of[seed] = sizes.len() as u32;
            queue.clear();
            queue.push(seed as u32);
            let mut next = 0;
            while let Some(&row) = queue.get(next) {
                next += 1;
                for &column in &self.columns[self.span(row as usize)] {
                    if piece_of[column as usize] == u32::MAX {
                        piece_of[column as usize] = sizes.len() as u32;
                        queue.push(column);
                    }
                }
            }
            sizes.push(queue.len());
        }
        let mut pieces: Vec<_> = sizes.into_iter().map(Vec::with_capacity).collect();
        for (row, &piece) in (0..)
            .zip(&piece_of)
            .filter(|(_, piece)| **piece != u32::MAX)
        {
            pieces[piece as usize].push(row);
        }
        pieces
    }
}

/// Notes in `position` where each of the `rows` stands among them.
pub(crate) fn invert(rows: &[u32], position: &mut [u32]) {
    (0..)
        .zip(rows)
        .for_each(|(at, &row)| position[row as usize] = at);
}
