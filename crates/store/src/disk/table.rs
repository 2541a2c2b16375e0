//! The tables that have a row for a position.

use isoshape_numerics::NeighborGraph;
use isoshape_pipeline::backend::Features;
use rusqlite::{Connection, Row, params};

use super::{blob, sql};
use crate::error::{Cause, Damage, Result};

/// A table whose rows have positions. All but `shapes` and `files` hold one blob in each. A blob
/// ends in its CRC-32, since SQLite notices only damage to its own structures.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    name: &'static str,
}

pub(crate) const MODEL: Table = Table::new("model");
pub(crate) const SHAPES: Table = Table::new("shapes");
pub(crate) const VECTORS: Table = Table::new("vectors");
pub(crate) const NEIGHBORS: Table = Table::new("neighbors");
pub(crate) const FEATURES: Table = Table::new("features");
pub(crate) const MESHES: Table = Table::new("meshes");
pub(crate) const ORIGINALS: Table = Table::new("originals");
pub(crate) const OWN_VECTORS: Table = Table::new("own_vectors");
pub(crate) const SIMPLIFIED: Table = Table::new("simplified");
pub(crate) const FILES: Table = Table::new("files");
/// Every table that has rows for shapes.
pub(crate) const BY_SHAPE: [Table; 9] = [
    SHAPES,
    VECTORS,
    NEIGHBORS,
    FEATURES,
    MESHES,
    ORIGINALS,
    OWN_VECTORS,
    SIMPLIFIED,
    FILES,
];

impl Table {
    pub const fn new(name: &'static str) -> Self {
        Self { name }
    }

    /// Makes an empty table of blobs, in place of any that has its name.
    pub fn recreate(self, db: &Connection) -> Result<()> {
        self.drop(db)?;
        let sql = format!(
            "CREATE TABLE {} (position INTEGER PRIMARY KEY, data BLOB)",
            self.name
        );
        Ok(db.execute_batch(&sql)?)
    }

    pub fn drop(self, db: &Connection) -> Result<()> {
        Ok(db.execute_batch(&format!("DROP TABLE IF EXISTS {}", self.name))?)
    }

    pub fn put(self, db: &Connection, position: usize, bytes: &[u8]) -> Result<()> {
        let data = [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
        let sql = format!("REPLACE INTO {} VALUES (?, ?)", self.name);
        sql::execute(db, &sql, params![position, data])
    }

    /// Puts `bytes` at a position, or deletes what is there if there are none.
    pub fn set(self, db: &Connection, position: usize, bytes: Option<&[u8]>) -> Result<()> {
        match bytes {
            Some(bytes) => self.put(db, position, bytes),
            None => self.delete(db, position),
        }
    }

    pub fn delete(self, db: &Connection, position: usize) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE position = ?", self.name);
        sql::execute(db, &sql, [position])
    }

    /// Deletes the row at `position`, and moves that of `last` there.
    pub fn swap_remove(self, db: &Connection, position: usize, last: usize) -> Result<()> {
        self.delete(db, position)?;
        let sql = format!("UPDATE {} SET position = ? WHERE position = ?", self.name);
        sql::execute(db, &sql, [position, last])
    }

    pub fn find(self, db: &Connection, position: usize) -> Result<Option<Vec<u8>>> {
        let sql = format!("SELECT data FROM {} WHERE position = ?", self.name);
        let mut rows = sql::select(db, &sql, [position], |row| Ok(self.checked(row)?.to_vec()))?;
        Ok(rows.pop())
    }

    pub fn get(self, db: &Connection, position: usize) -> Result<Vec<u8>> {
        self.find(db, position)?.ok_or_else(|| self.damage())
    }

    /// The blob at a position of a table of features.
    pub fn features(self, db: &Connection, position: usize) -> Result<Features> {
        Features::from_bytes(&self.get(db, position)?).map_err(Cause::unreadable)
    }

    /// Calls `read` on every blob, in order of position.
    pub fn scan<T>(self, db: &Connection, mut read: impl FnMut(&[u8]) -> T) -> Result<Vec<T>> {
        let sql = format!("SELECT data FROM {} ORDER BY position", self.name);
        sql::select(db, &sql, [], |row| Ok(read(self.checked(row)?)))
    }

    /// The positions that have a row, ascending.
    pub fn positions(self, db: &Connection) -> Result<Vec<usize>> {
        let sql = format!("SELECT position FROM {} ORDER BY position", self.name);
        sql::select(db, &sql, [], |row| Ok(row.get(0)?))
    }

    fn checked<'a>(self, row: &'a Row) -> Result<&'a [u8]> {
        match sql::bytes(row, 0)?.split_last_chunk() {
            Some((bytes, &sum)) if crc32fast::hash(bytes).to_le_bytes() == sum => Ok(bytes),
            _ => Err(self.damage()),
        }
    }

    pub fn damage(self) -> Cause {
        Damage::Row(self.name).into()
    }
}

pub(crate) fn put_neighbors(
    db: &Connection,
    graph: &NeighborGraph,
    positions: impl IntoIterator<Item = usize>,
) -> Result<()> {
    for position in positions {
        let row = graph.neighbors().row(position);
        NEIGHBORS.put(db, position, &blob::pack_neighbors(row))?;
    }
    Ok(())
}

/// Writes every vector and every neighbour list.
pub(crate) fn put_graph(db: &Connection, graph: Option<&NeighborGraph>) -> Result<()> {
    // Rows that are written into an empty table fill their pages.
    db.execute_batch("DELETE FROM vectors; DELETE FROM neighbors")?;
    let Some(graph) = graph else { return Ok(()) };
    let vectors = graph.vectors();
    for position in 0..vectors.len() {
        VECTORS.put(db, position, &blob::pack_floats(vectors.vector(position)))?;
    }
    put_neighbors(db, graph, 0..vectors.len())
}
