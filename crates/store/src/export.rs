use std::path::Path;

use isoshape_eval::write_csv;
use isoshape_numerics::natural_order;
use isoshape_pipeline::Entry;
use ndarray::Array2;

use crate::disk::entries;
use crate::error::Cause;
use crate::{Error, Library};

/// A library's vectors, in the natural order of their ids.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Export {
    /// The n shapes.
    pub entries: Vec<Entry>,
    /// n x d: their vectors, to compare under the recipe's metric.
    pub vectors: Array2<f32>,
}

impl Library {
    /// All ids and vectors.
    pub fn export(&self) -> Result<Export, Error> {
        let (entries, values) =
            self.read_upgraded(|state| Ok((entries::all(&state.db)?, state.vectors()?)))?;
        let width = values.len().checked_div(entries.len()).unwrap_or(0);
        let mut numbered = Vec::from_iter(entries.into_iter().enumerate());
        numbered.sort_by(|(_, a), (_, b)| natural_order(&a.id, &b.id));
        let (positions, entries): (Vec<usize>, Vec<Entry>) = numbered.into_iter().unzip();
        let value = |(row, column): (usize, usize)| values[positions[row] * width + column];
        Ok(Export {
            vectors: Array2::from_shape_fn((entries.len(), width), value),
            entries,
        })
    }
}

impl Export {
    /// Writes the vectors as a `.npy` file of f32.
    pub fn write_npy(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let failed = |error| Cause::Io(std::io::Error::other(error)).at(path.as_ref());
        ndarray_npy::write_npy(&path, &self.vectors).map_err(failed)
    }

    /// Writes a CSV file of `id` and `label`, to go with [`write_npy`](Self::write_npy).
    pub fn write_ids(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.write_table(path.as_ref(), 0)
    }

    /// Writes a CSV file of `id`, `label` and the values `v0`, `v1` and so on.
    pub fn write_csv(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.write_table(path.as_ref(), self.vectors.ncols())
    }

    fn write_table(&self, path: &Path, width: usize) -> Result<(), Error> {
        let mut header = vec!["id".to_owned(), "label".to_owned()];
        header.extend((0..width).map(|j| format!("v{j}")));
        let rows = self.entries.iter().zip(self.vectors.outer_iter());
        let rows = rows.map(|(entry, vector)| {
            let mut row = vec![entry.id.clone(), entry.label.clone().unwrap_or_default()];
            row.extend(vector.iter().take(width).map(|x| format!("{x:?}")));
            row
        });
        Ok(write_csv(path, [header].into_iter().chain(rows))?)
    }
}
