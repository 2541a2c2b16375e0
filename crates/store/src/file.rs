//! Opening, making and locking the file.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::error::{Cause, Result};

/// The version of the file format, kept as SQLite's `user_version`.
pub const FORMAT: u32 = 1;
const APPLICATION: i32 = i32::from_be_bytes(*b"isos");
/// How long a reader waits for a commit, and a commit for the readers.
const PATIENCE: Duration = Duration::from_secs(30);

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
    db.set_prepared_statement_cache_capacity(64);
    Ok(db)
}

fn pragma(db: &Connection, name: &str) -> Result<i64> {
    Ok(db.pragma_query_value(None, name, |row| row.get(0))?)
}

/// A run that was killed while making the file leaves no bytes, once its journal is rolled back.
fn is_blank(db: &Connection, path: &Path) -> Result<bool> {
    Ok(pragma(db, "page_count")? == 0 && fs::metadata(path)?.len() == 0)
}

pub(crate) fn open(path: &Path) -> Result<Connection> {
    let db = connect(path)?;
    if is_blank(&db, path)? {
        return Err(Cause::Missing);
    } else if pragma(&db, "application_id")? != i64::from(APPLICATION) {
        return Err(Cause::NotALibrary);
    }
    match pragma(&db, "user_version")? as u32 {
        FORMAT => Ok(db),
        0 => Err(Cause::damaged("it has no format version")),
        newer => Err(Cause::Newer(newer)),
    }
}

/// Makes the tables and has `fill` put in the first rows, all or nothing.
pub(crate) fn create(path: &Path, fill: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
    match open(path) {
        Err(Cause::Missing) => {}
        _ => return Err(Cause::Exists),
    }
    File::options().create(true).append(true).open(path)?;
    let _lock = Lock::take(path)?;
    let db = connect(path)?;
    if !is_blank(&db, path)? {
        return Err(Cause::Exists);
    }
    let build = || {
        db.pragma_update(None, "page_size", 8192)?;
        let transaction = db.unchecked_transaction()?;
        db.pragma_update(None, "application_id", APPLICATION)?;
        db.pragma_update(None, "user_version", FORMAT)?;
        db.execute_batch(include_str!("schema.sql"))?;
        fill(&db)?;
        Ok(transaction.commit()?)
    };
    build().inspect_err(|_| drop(fs::remove_file(path)))
}

/// The right to change a library, for a whole job. SQLite's own locks last for one transaction.
/// It is held on a file beside the library, and the system lets go of it if the process dies.
pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub fn take(library: &Path) -> Result<Self> {
        let path = fs::canonicalize(library)?.with_added_extension("lock");
        let opened = File::options().create(true).append(true).open(&path);
        let file = opened.map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Cause::ReadOnly,
            _ => error.into(),
        })?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Cause::Busy,
            TryLockError::Error(error) => error.into(),
        })?;
        // The last holder may have removed the file between our opening and our locking it.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0 {
            return Err(Cause::Busy);
        }
        Ok(Self { path, _file: file })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that stays behind does no harm, and one with content is somebody's own file.
        if fs::metadata(&self.path).is_ok_and(|file| file.len() == 0) {
            drop(fs::remove_file(&self.path));
        }
    }
}
