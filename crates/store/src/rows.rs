//! The rows of each table.

use isoshape_geometry::Size;
use isoshape_numerics::NeighborGraph;
use isoshape_pipeline::{Entry, Fingerprint, Recipe};
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};

use crate::error::{Cause, Result};
use crate::{Shard, blob};

/// Calls `read` on each row of a query.
pub(crate) fn select<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    (db.prepare_cached(sql)?.query_and_then(params, read)?).collect()
}

/// The first column of each row of a query.
pub(crate) fn column<T: FromSql>(
    db: &Connection,
    sql: &str,
    params: impl Params,
) -> Result<Vec<T>> {
    select(db, sql, params, |row| Ok(row.get(0)?))
}

pub(crate) fn execute(db: &Connection, sql: &str, params: impl Params) -> Result<()> {
    db.prepare_cached(sql)?.execute(params)?;
    Ok(())
}

/// The row of the table `library`; `schema.sql` explains it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Header {
    pub generation: u64,
    pub recipe: String,
    pub fitted: usize,
    pub sampled: usize,
    pub changes: usize,
    pub fixed: bool,
    pub finished: bool,
    pub shard: Option<Shard>,
}

impl Header {
    pub fn read(db: &Connection) -> Result<Self> {
        let mut rows = select(db, "SELECT * FROM library", [], |row| {
            let shard = row.get::<_, Option<String>>(7)?.map(|text| text.parse());
            Ok(Self {
                generation: row.get(0)?,
                recipe: row.get(1)?,
                fitted: row.get(2)?,
                sampled: row.get(3)?,
                changes: row.get(4)?,
                fixed: row.get(5)?,
                finished: row.get(6)?,
                shard: shard.transpose().map_err(Cause::damaged)?,
            })
        })?;
        rows.pop().ok_or_else(|| Cause::damaged("it has no header"))
    }

    pub fn write(&self, db: &Connection) -> Result<()> {
        let values = params![
            self.generation,
            self.recipe,
            self.fitted,
            self.sampled,
            self.changes,
            self.fixed,
            self.finished,
            self.shard.map(|shard| shard.to_string()),
        ];
        execute(db, "DELETE FROM library", [])?;
        execute(db, "INSERT INTO library VALUES (?,?,?,?,?,?,?,?)", values)
    }

    pub fn recipe(&self) -> Result<Recipe> {
        Ok(isoshape_pipeline::backend::stored_recipe(&self.recipe)?)
    }
}

/// A table of one blob for each position. A blob ends in its CRC-32, since SQLite notices only
/// damage to its own structures.
#[derive(Clone, Copy)]
pub(crate) struct Table(pub &'static str);

pub(crate) const MODEL: Table = Table("model");
pub(crate) const VECTORS: Table = Table("vectors");
pub(crate) const NEIGHBORS: Table = Table("neighbors");
pub(crate) const FEATURES: Table = Table("features");
pub(crate) const MESHES: Table = Table("meshes");
pub(crate) const ORIGINALS: Table = Table("originals");
pub(crate) const FILES: Table = Table("files");
/// Every table that has rows for shapes.
pub(crate) const BY_SHAPE: [Table; 7] = [
    Table("shapes"),
    VECTORS,
    NEIGHBORS,
    FEATURES,
    MESHES,
    ORIGINALS,
    FILES,
];

impl Table {
    pub fn put(self, db: &Connection, position: usize, bytes: &[u8]) -> Result<()> {
        let data = [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
        let sql = format!("REPLACE INTO {} VALUES (?, ?)", self.0);
        execute(db, &sql, params![position, data])
    }

    pub fn delete(self, db: &Connection, position: usize) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE position = ?", self.0);
        execute(db, &sql, [position])
    }

    pub fn find(self, db: &Connection, position: usize) -> Result<Option<Vec<u8>>> {
        let sql = format!("SELECT position, data FROM {} WHERE position = ?", self.0);
        Ok(select(db, &sql, [position], |row| Ok(self.checked(row)?.to_vec()))?.pop())
    }

    pub fn get(self, db: &Connection, position: usize) -> Result<Vec<u8>> {
        self.find(db, position)?.ok_or_else(|| self.damage())
    }

    /// Calls `read` on every blob, in order of position.
    pub fn scan<T>(self, db: &Connection, mut read: impl FnMut(&[u8]) -> T) -> Result<Vec<T>> {
        let sql = format!("SELECT position, data FROM {} ORDER BY position", self.0);
        select(db, &sql, [], |row| Ok(read(self.checked(row)?)))
    }

    fn checked<'a>(self, row: &'a Row) -> Result<&'a [u8]> {
        match row.get_ref(1)?.as_blob()?.split_last_chunk() {
            Some((bytes, &sum)) if crc32fast::hash(bytes).to_le_bytes() == sum => Ok(bytes),
            _ => Err(self.damage()),
        }
    }

    pub fn damage(self) -> Cause {
        Cause::Damaged(format!("a row of the table `{}` is bad or missing", self.0))
    }
}

pub(crate) fn put_neighbors(
    db: &Connection,
    graph: &NeighborGraph,
    positions: impl IntoIterator<Item = usize>,
) -> Result<()> {
    let put = |at| NEIGHBORS.put(db, at, &blob::pack_neighbors(graph.neighbors().row(at)));
    positions.into_iter().try_for_each(put)
}

/// Writes every vector and every neighbour list.
pub(crate) fn put_graph(db: &Connection, graph: Option<&NeighborGraph>) -> Result<()> {
    // Rows that are written into an empty table fill their pages.
    db.execute_batch("DELETE FROM vectors; DELETE FROM neighbors")?;
    let Some(graph) = graph else { return Ok(()) };
    let (vectors, all) = (graph.vectors(), 0..graph.vectors().len());
    (all.clone()).try_for_each(|at| VECTORS.put(db, at, &blob::pack_floats(vectors.vector(at))))?;
    put_neighbors(db, graph, all)
}

pub(crate) fn count(db: &Connection) -> Result<usize> {
    let sql = "SELECT coalesce(max(position) + 1, 0) FROM shapes";
    Ok(db.prepare_cached(sql)?.query_row([], |row| row.get(0))?)
}

pub(crate) fn position(db: &Connection, id: &str) -> Result<Option<usize>> {
    let mut statement = db.prepare_cached("SELECT position FROM shapes WHERE id = ?")?;
    Ok(statement.query_row([id], |row| row.get(0)).optional()?)
}

pub(crate) fn known_position(db: &Connection, id: &str) -> Result<usize> {
    Ok(position(db, id)?.ok_or_else(|| isoshape_pipeline::Error::UnknownId(id.into()))?)
}

pub(crate) fn put_entry(db: &Connection, position: usize, entry: &Entry) -> Result<()> {
    let values = params![
        position,
        entry.id,
        entry.label,
        entry.hash,
        entry.size.area,
        entry.size.extent,
        entry.size.volume,
        blob::pack_floats(entry.fingerprint.values()),
        checksum(entry),
    ];
    execute(db, "REPLACE INTO shapes VALUES (?,?,?,?,?,?,?,?,?)", values)
}

pub(crate) fn entry(db: &Connection, position: usize) -> Result<Entry> {
    let sql = "SELECT * FROM shapes WHERE position = ?";
    (select(db, sql, [position], read_entry)?.pop()).ok_or_else(|| BY_SHAPE[0].damage())
}

pub(crate) fn entries(db: &Connection) -> Result<Vec<Entry>> {
    let entries = select(db, "SELECT * FROM shapes ORDER BY position", [], read_entry)?;
    (entries.len() == count(db)?)
        .then_some(entries)
        .ok_or_else(|| BY_SHAPE[0].damage())
}

fn read_entry(row: &Row) -> Result<Entry> {
    let entry = Entry {
        id: row.get(1)?,
        label: row.get(2)?,
        hash: row.get(3)?,
        size: Size {
            area: row.get(4)?,
            extent: row.get(5)?,
            volume: row.get(6)?,
        },
        fingerprint: Fingerprint::from_values(blob::floats(row.get_ref(7)?.as_blob()?).collect())
            .map_err(Cause::damaged)?,
    };
    (checksum(&entry) == row.get::<_, u32>(8)?)
        .then_some(entry)
        .ok_or_else(|| BY_SHAPE[0].damage())
}

fn checksum(entry: &Entry) -> u32 {
    // Adding 0 drops the sign of a zero, as SQLite does.
    let (size, values) = (entry.size, entry.fingerprint.values());
    let size = [size.area, size.extent, size.volume.unwrap_or(-1.0) + 0.0];
    let mut bytes = blob::pack(&(&entry.id, &entry.label, entry.hash, size));
    bytes.extend(blob::pack_floats(values));
    crc32fast::hash(&bytes)
}

/// A row of the table `files`: where a shape came from.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Origin {
    pub folder: String,
    pub name: String,
    pub stamp: Option<String>,
    pub digest: [u8; 32],
}

impl Origin {
    pub fn put(&self, db: &Connection, position: usize) -> Result<()> {
        let values = params![position, self.folder, self.name, self.stamp, self.digest];
        execute(db, "REPLACE INTO files VALUES (?,?,?,?,?)", values)
    }

    /// One for each position; a shape from memory has none.
    pub fn all(db: &Connection) -> Result<Vec<Option<Self>>> {
        let mut all = vec![None; count(db)?];
        select(db, "SELECT * FROM files", [], |row| {
            let place = all.get_mut(row.get::<_, usize>(0)?);
            *place.ok_or_else(|| FILES.damage())? = Some(Self {
                folder: row.get(1)?,
                name: row.get(2)?,
                stamp: row.get(3)?,
                digest: row.get(4)?,
            });
            Ok(())
        })?;
        Ok(all)
    }

    pub fn path(&self) -> std::path::PathBuf {
        std::path::Path::new(&self.folder).join(&self.name)
    }
}

pub(crate) fn put_label(db: &Connection, position: usize, label: Option<&str>) -> Result<()> {
    let mut entry = entry(db, position)?;
    entry.label = label.map(String::from);
    put_entry(db, position, &entry)
}
