use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

pub(crate) type Result<T, E = Cause> = std::result::Result<T, E>;

/// What went wrong, and with which library. It prints as `file: cause`.
///
/// The errors of reading, labelling and describing convert to it, so `?` serves a whole program.
#[derive(thiserror::Error)]
#[error("{}{cause}", path.as_ref().map_or(String::new(), |it| format!("{}: ", it.display())))]
pub struct Error {
    path: Option<PathBuf>,
    cause: Box<Cause>,
}

impl Error {
    /// The library or the file that was being written, if the fault has to do with one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Whether a progress callback ended the job.
    pub fn is_cancelled(&self) -> bool {
        matches!(
            self.cause(),
            Cause::Pipeline(isoshape_pipeline::Error::Cancelled)
        )
    }

    /// What went wrong, to keep.
    pub fn into_cause(self) -> Cause {
        *self.cause
    }
}

/// The message, since that is what a `main` that returns the error should print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl<E: Into<isoshape_pipeline::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self {
            path: None,
            cause: Box::new(Cause::Pipeline(error.into())),
        }
    }
}

/// Why a library could not be read or changed. No error leaves it half changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// There is no file, or it has no bytes.
    #[error("there is no library here: make one with `index`")]
    Missing,
    /// A new library would overwrite a file.
    #[error("this file exists already: name a new one")]
    Exists,
    /// The file is something else.
    #[error("this is not an isoshape library, and was left as it is")]
    NotALibrary,
    /// The library has this format version, which is above [`FORMAT`](crate::FORMAT).
    #[error("this library has the newer format version {0}, and this program reads {ours}: upgrade isoshape", ours = crate::FORMAT)]
    Newer(u32),
    /// The file is cut short, or a checksum fails.
    #[error("the library is damaged ({0}): restore a copy, or index into a new file")]
    Damaged(String),
    /// The stored model is not one that this program can use.
    #[error(
        "its model is from another version of isoshape: `refit --recipe` describes its shapes again"
    )]
    Outdated,
    /// Another process, or another handle, is changing it.
    #[error("the library is locked by another writer: try again when that has finished")]
    Busy,
    /// The file or its folder cannot be written.
    #[error("the library or its folder is read-only: make both writable, or work on a copy")]
    ReadOnly,
    /// Writing failed for lack of room.
    #[error("the disk is full: what was finished is kept, so make room and run again")]
    Full,
    /// Its recipe has codebooks, and there was no shape to fit them to yet.
    #[error("the library has no shapes and no model yet: index a folder or insert a mesh first")]
    Empty,
    /// Going on would mix things that do not go together.
    #[error("{0}")]
    Mismatch(String),
    /// Describing, fitting or searching failed.
    #[error(transparent)]
    Pipeline(#[from] isoshape_pipeline::Error),
    /// The file system failed.
    #[error(transparent)]
    Io(std::io::Error),
    /// SQLite failed in another way.
    #[error("{0}")]
    Database(String),
}

impl Cause {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error {
            path: Some(path.into()),
            cause: Box::new(self),
        }
    }

    pub(crate) fn damaged(detail: impl ToString) -> Self {
        Self::Damaged(detail.to_string())
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind;
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Io(error),
        }
    }
}

#[doc(hidden)]
impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            Some(ErrorCode::NotADatabase) => Self::NotALibrary,
            Some(ErrorCode::SystemIoFailure) => Self::Database(format!(
                "{error}: what was finished is kept; check the disk's free space and your quota"
            )),
            // Our statements are right, so a missing table, row or value is the file's fault.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => Self::damaged(error),
            Some(_) => Self::Database(error.to_string()),
        }
    }
}

#[doc(hidden)]
impl From<rusqlite::types::FromSqlError> for Cause {
    fn from(error: rusqlite::types::FromSqlError) -> Self {
        Self::damaged(error)
    }
}
