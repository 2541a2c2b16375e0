use std::borrow::Cow;

use isoshape_numerics::NeighborGraph;
use isoshape_pipeline::backend::Gallery;
use isoshape_pipeline::{Entry, Model};

use crate::disk::table::VECTORS;
use crate::disk::{entries, sql};
use crate::error::{Cause, Result};
use crate::state::State;

/// What a search reads. A plain one fetches only the entries of its hits.
pub(crate) struct Shapes<'a> {
    state: &'a State,
    model: &'a Model,
    graph: Option<&'a NeighborGraph>,
}

impl<'a> Shapes<'a> {
    pub fn new(state: &'a State) -> Result<Self> {
        Ok(Self {
            state,
            model: state.model()?,
            graph: state.graph()?,
        })
    }

    /// A position from SQLite's indexes, which have no checksums.
    fn checked(&self, position: usize) -> Result<usize> {
        let count = self.graph.map_or(0, |graph| graph.vectors().len());
        if position >= count {
            return Err(VECTORS.damage());
        }
        Ok(position)
    }
}

impl Gallery for Shapes<'_> {
    type Error = Cause;

    fn model(&self) -> &Model {
        self.model
    }

    fn graph(&self) -> Option<&NeighborGraph> {
        self.graph
    }

    fn entry(&self, position: usize) -> Result<Cow<'_, Entry>> {
        match self.state.loaded.entries.get() {
            Some(entries) => Ok(Cow::Borrowed(&entries[position])),
            None => entries::get(&self.state.db, position).map(Cow::Owned),
        }
    }

    fn entries(&self) -> Result<&[Entry]> {
        self.state.entries()
    }

    fn position(&self, id: &str) -> Result<Option<usize>> {
        let found = entries::position(&self.state.db, id)?;
        found.map(|position| self.checked(position)).transpose()
    }

    fn copies(&self, hash: &[u8; 32]) -> Result<Vec<usize>> {
        let sql = "SELECT position FROM shapes WHERE hash = ? ORDER BY position";
        sql::select(&self.state.db, sql, [hash], |row| self.checked(row.get(0)?))
    }

    fn has_labels(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM shapes INDEXED BY labelled WHERE label IS NOT NULL LIMIT 1";
        Ok(self.state.db.prepare_cached(sql)?.exists([])?)
    }
}
