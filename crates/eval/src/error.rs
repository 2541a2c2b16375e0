use std::path::{Path, PathBuf};

/// Why a file was refused or a score could not be computed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A file's content cannot be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong, and on which line if that is known.
        cause: String,
    },
    /// Two inputs describe different numbers of items.
    #[error("there are {found} {what} for {items} items; give one for each item")]
    Count {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// How many there should be.
        items: usize,
    },
    /// No item can ask a query.
    #[error(
        "nothing to score: no query has enough classmates in the gallery (a class needs three \
         members there); label more items, or hold more of them out"
    )]
    NoQueries,
    /// Class folders were asked for and there are none.
    #[error("no item lies in a class folder; give the labels as a .cla or CSV file")]
    NoFolders,
    /// A split, or the request for one, makes no sense.
    #[error("bad split: {0}")]
    Split(String),
    /// A distance cannot be used.
    #[error(transparent)]
    Distances(#[from] isoshape_numerics::Error),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File {
            path: path.into(),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn line(path: &Path, line: usize, cause: impl std::fmt::Display) -> Self {
        Self::file(path, format!("line {line}: {cause}"))
    }

    pub(crate) fn check_count(what: &'static str, found: usize, items: usize) -> Result<(), Self> {
        if found == items {
            Ok(())
        } else {
            Err(Self::Count { what, found, items })
        }
    }
}
