//! The table `shapes`.

use isoshape_geometry::Size;
use isoshape_pipeline::{self as pipeline, Entry, Fingerprint};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row, params};

use super::table::SHAPES;
use super::{blob, sql};
use crate::error::{Cause, Result};

/// Stands for no volume in a checksum.
const NO_VOLUME: f64 = -1.0;

pub(crate) fn count(db: &Connection) -> Result<usize> {
    sql::value(db, "SELECT coalesce(max(position) + 1, 0) FROM shapes")
}

pub(crate) fn position(db: &Connection, id: &str) -> Result<Option<usize>> {
    let sql = "SELECT position FROM shapes WHERE id = ?";
    Ok(sql::select(db, sql, [id], |row| Ok(row.get(0)?))?.pop())
}

pub(crate) fn known_position(db: &Connection, id: &str) -> Result<usize> {
    position(db, id)?.ok_or_else(|| pipeline::Error::UnknownId(id.into()).into())
}

pub(crate) fn put(db: &Connection, position: usize, entry: &Entry) -> Result<()> {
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
        entry.moments.as_ref().map(blob::pack),
    ];
    sql::execute(
        db,
        "REPLACE INTO shapes VALUES (?,?,?,?,?,?,?,?,?,?)",
        values,
    )
}

pub(crate) fn put_label(db: &Connection, position: usize, label: Option<&str>) -> Result<()> {
    let mut entry = get(db, position)?;
    entry.label = label.map(String::from);
    put(db, position, &entry)
}

pub(crate) fn get(db: &Connection, position: usize) -> Result<Entry> {
    let sql = "SELECT * FROM shapes WHERE position = ?";
    let mut rows = sql::select(db, sql, [position], read)?;
    rows.pop().ok_or_else(|| SHAPES.damage())
}

pub(crate) fn all(db: &Connection) -> Result<Vec<Entry>> {
    let entries = sql::select(db, "SELECT * FROM shapes ORDER BY position", [], read)?;
    if entries.len() != count(db)? {
        return Err(SHAPES.damage());
    }
    Ok(entries)
}

fn read(row: &Row) -> Result<Entry> {
    let fingerprint = blob::floats(sql::bytes(row, 7)?).collect();
    // Format 1 lacks the column.
    let moments = match row.get_ref(9) {
        Ok(ValueRef::Blob(bytes)) => Some(blob::unpack(bytes)?),
        _ => None,
    };
    let entry = Entry {
        moments,
        id: row.get(1)?,
        label: row.get(2)?,
        hash: row.get(3)?,
        size: Size {
            area: row.get(4)?,
            extent: row.get(5)?,
            volume: row.get(6)?,
        },
        fingerprint: Fingerprint::from_values(fingerprint).map_err(Cause::unreadable)?,
    };
    if checksum(&entry) != row.get::<_, u32>(8)? {
        return Err(SHAPES.damage());
    }
    Ok(entry)
}

fn checksum(entry: &Entry) -> u32 {
    // Adding 0 drops the sign of a zero, as SQLite does.
    let volume = entry.size.volume.unwrap_or(NO_VOLUME) + 0.0;
    let size = [entry.size.area, entry.size.extent, volume];
    let mut bytes = blob::pack(&(&entry.id, &entry.label, entry.hash, size));
    bytes.extend(blob::pack_floats(entry.fingerprint.values()));
    bytes.extend(entry.moments.iter().flat_map(blob::pack));
    crc32fast::hash(&bytes)
}
