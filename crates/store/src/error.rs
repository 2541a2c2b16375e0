use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use isoshape_pipeline as pipeline;
use rusqlite::ErrorCode;

use crate::{FORMAT, Shard};

pub(crate) type Result<T, E = Cause> = std::result::Result<T, E>;

type Source = Box<dyn std::error::Error + Send + Sync>;

/// What went wrong, and with which library. It prints as `file: cause`, and its `source()` is the
/// [`Cause`].
///
/// The errors of reading, labelling and describing convert to it, so `?` serves a whole program.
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
        self.cause.is_cancelled()
    }

    /// What went wrong, to keep.
    pub fn into_cause(self) -> Cause {
        *self.cause
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        self.cause.fmt(f)
    }
}

/// The message, since that is what a `main` that returns the error should print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause())
    }
}

impl<E: Into<pipeline::Error>> From<E> for Error {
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
    #[error("there is no library here")]
    Missing,
    /// A new library would overwrite a file.
    #[error("this file exists already: name a new one")]
    Exists,
    /// The file is something else.
    #[error("this is not an isoshape library, and was left as it is")]
    NotALibrary,
    /// The library has this format version, which is above [`FORMAT`].
    #[error(
        "this library has the newer format version {0}, and this program reads up to {FORMAT}: upgrade isoshape"
    )]
    Newer(u32),
    /// The file is cut short, or a checksum fails.
    #[error("the library is damaged ({0}): restore a copy, or build it again in a new file")]
    Damaged(#[from] Damage),
    /// A descriptor of the stored model has changed, and the shapes have not been described again.
    #[error("its model is from another version of isoshape, and cannot be used")]
    Outdated,
    /// Another process, or another handle, is changing it.
    #[error("the library is locked by another writer: try again when that has finished")]
    Busy,
    /// The file system cannot lock files, so a second writer could not be kept out.
    #[error(
        "this file system cannot lock files ({0}): write the library on a local disk, and copy it here"
    )]
    NoLocks(#[source] std::io::Error),
    /// The file or its folder cannot be written.
    #[error("the library or its folder is read-only: make both writable, or work on a copy")]
    ReadOnly,
    /// Writing failed for lack of room.
    #[error("the disk is full: what was finished is kept, so make room and run again")]
    Full,
    /// Its recipe has codebooks, and there was no shape to fit them to yet.
    #[error("the library has no shapes, and so no model yet")]
    Empty,
    /// A shape could not be described again, so none was.
    #[error("nothing was changed, because the recipe fails on the shape {id}: {cause}")]
    Shape {
        /// Its id.
        id: String,
        /// Why.
        #[source]
        cause: Box<pipeline::Error>,
    },
    /// Features were given to a library whose codebooks would soon make them obsolete.
    #[error("its recipe has codebooks, which change: give it the meshes instead of their features")]
    NeedsMeshes,
    /// It was to take a fixed model, and has another.
    #[error("it has another model: use a new file")]
    OtherModel,
    /// It was to take a shard, and takes another, or whole folders.
    #[error("it takes {}, not shard {given}: give each shard a file of its own", share(*stored))]
    OtherShard {
        /// The one that it takes, if any.
        stored: Option<Shard>,
        /// The one that was asked for.
        given: Shard,
    },
    /// A folder's shapes have another prefix than the one given.
    #[error("the shapes of {folder} have the prefix {stored:?}, not {given:?}: remove them first")]
    OtherPrefix {
        /// The folder.
        folder: String,
        /// The prefix that they have.
        stored: String,
        /// The one that was asked for.
        given: String,
    },
    /// Pruning would remove every shape of this folder, which may merely not be mounted.
    #[error("{0} has no meshes, so nothing was pruned: check that it is mounted")]
    EmptyFolder(String),
    /// There is nothing to merge.
    #[error("there are no parts to merge")]
    NoParts,
    /// A part to merge was cut short, or is still being written.
    #[error("its indexing has not finished: run that again first")]
    Unfinished,
    /// A part to merge has another model than the first, which is this one.
    #[error("it has another model than {}", .0.display())]
    UnlikePart(PathBuf),
    /// The parts to merge are shards, and this one is not among them.
    #[error("shard {0} is not among the parts")]
    MissingShard(Shard),
    /// Two parts to merge have different shapes or labels under one id.
    #[error("{} and {} differ in the shape or label of {id:?}", parts[0].display(), parts[1].display())]
    Clash {
        /// The id.
        id: String,
        /// The two parts.
        parts: [PathBuf; 2],
    },
    /// A part to merge could not be copied.
    #[error("while copying {0}")]
    Part(#[source] Error),
    /// Describing, fitting or searching failed.
    #[error("{0}")]
    Pipeline(#[from] pipeline::Error),
    /// The file system failed.
    #[error("{0}")]
    Io(#[source] std::io::Error),
    /// SQLite could not read or write the disk.
    #[error(
        "the disk failed, and what was finished is kept; check its free space and your quota: {0}"
    )]
    Disk(#[source] Source),
    /// SQLite failed in another way.
    #[error("{0}")]
    Database(#[source] Source),
}

/// Where a library is damaged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Damage {
    /// A row of this table fails its checksum, or is missing.
    #[error("a row of the table `{0}` is bad or missing")]
    Row(&'static str),
    /// The file has no format version.
    #[error("it has no format version")]
    NoFormat,
    /// SQLite's own structures, or a value, make no sense.
    #[error("{0}")]
    Unreadable(#[source] Source),
}

fn share(shard: Option<Shard>) -> String {
    match shard {
        Some(shard) => format!("shard {shard}"),
        None => "whole folders".into(),
    }
}

impl Cause {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error {
            path: Some(path.into()),
            cause: Box::new(self),
        }
    }

    pub(crate) fn unreadable(cause: impl Into<Source>) -> Self {
        Damage::Unreadable(cause.into()).into()
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        matches!(self, Self::Pipeline(pipeline::Error::Cancelled))
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Io(error),
        }
    }
}

/// Sorts SQLite's errors by what a user can do about them.
impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            Some(ErrorCode::NotADatabase) => Self::NotALibrary,
            Some(ErrorCode::SystemIoFailure) => Self::Disk(error.into()),
            // Our statements are right, so a missing table, row or value is the file's fault.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => Self::unreadable(error),
            Some(_) => Self::Database(error.into()),
        }
    }
}
