//! Opening and making the file.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use super::lock::Lock;
use super::sql;
use crate::error::{Cause, Damage, Result};

/// The version of the file format that this release writes, kept as SQLite's `user_version`.
/// It reads the earlier ones too.
pub const FORMAT: u32 = 2;
const APPLICATION: i32 = i32::from_be_bytes(*b"isos");
/// How long a reader waits for a commit, and a commit for the readers.
const PATIENCE: Duration = Duration::from_secs(30);
/// Enough for every statement that a job repeats.
const CACHED_STATEMENTS: usize = 96;
/// In bytes. A shape's features then mostly fit one page.
const PAGE_SIZE: u32 = 8192;

/// The journal is SQLite's default, not a write-ahead log: the library is then one file at rest,
/// and works in a read-only folder and on a network file system. A reader asks to write as well,
/// so that it can roll back the journal of a killed run; SQLite settles for reading if it must.
fn connect(path: &Path) -> Result<Connection> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Cause::Missing),
        Err(error) => return Err(error.into()),
        Ok(found) if !found.is_file() => return Err(Cause::NotALibrary),
        Ok(_) => {}
    }
    // An absolute path is never taken for a URI, or for `:memory:`.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
    db.busy_timeout(PATIENCE)?;
    db.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    Ok(db)
}

/// A run that was killed while making the file leaves no bytes, once its journal is rolled back.
fn is_blank(db: &Connection, path: &Path) -> Result<bool> {
    Ok(sql::value::<i64>(db, "PRAGMA page_count")? == 0 && fs::metadata(path)?.len() == 0)
}

pub(crate) fn open(path: &Path) -> Result<Connection> {
    let db = connect(path)?;
    if is_blank(&db, path)? {
        return Err(Cause::Missing);
    }
    if sql::value::<i32>(&db, "PRAGMA application_id")? != APPLICATION {
        return Err(Cause::NotALibrary);
    }
    Ok(db)
}

/// The file's format, if this program reads it.
pub(crate) fn format(db: &Connection) -> Result<u32> {
    match sql::value::<i32>(db, "PRAGMA user_version")?.cast_unsigned() {
        0 => Err(Damage::NoFormat.into()),
        known @ ..=FORMAT => Ok(known),
        newer => Err(Cause::Newer(newer)),
    }
}

/// Makes those tables of today's format that are missing.
pub(crate) fn make_tables(db: &Connection) -> Result<()> {
    db.pragma_update(None, "user_version", FORMAT)?;
    Ok(db.execute_batch(include_str!("schema.sql"))?)
}

/// Makes the tables and has `fill` put in the first rows, all or nothing.
pub(crate) fn create(path: &Path, fill: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
    if !matches!(open(path), Err(Cause::Missing)) {
        return Err(Cause::Exists);
    }
    // The lock comes first, so that no empty file stays behind if it cannot be had.
    let _lock = Lock::take(path)?;
    File::options().create(true).append(true).open(path)?;
    let db = connect(path)?;
    if !is_blank(&db, path)? {
        return Err(Cause::Exists);
    }
    let build = || {
        db.pragma_update(None, "page_size", PAGE_SIZE)?;
        let transaction = db.unchecked_transaction()?;
        db.pragma_update(None, "application_id", APPLICATION)?;
        make_tables(&db)?;
        fill(&db)?;
        Ok(transaction.commit()?)
    };
    let outcome = build();
    // Windows does not remove a file that SQLite has open.
    drop(db);
    if outcome.is_err() {
        let _ = fs::remove_file(path);
    }
    outcome
}
