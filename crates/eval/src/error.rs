use std::path::{Path, PathBuf};

/// Why a file was refused or a score could not be computed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("cannot use {}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        #[source]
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
    Split(SplitFault),
    /// A distance cannot be used.
    #[error(transparent)]
    Distances(#[from] isoshape_numerics::Error),
}

/// What is wrong with a split, or with the request for one.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SplitFault {
    /// The share to train on is out of range.
    #[error("the training fraction must be above 0 and below 1, not {0}")]
    Fraction(f64),
    /// No training items were asked for.
    #[error("train on at least one item a class")]
    NoTraining,
    /// No runs were asked for.
    #[error("ask for at least one run")]
    NoRuns,
    /// No class can have an item on each side.
    #[error("no class has two members; label more items")]
    NoPairs,
    /// An item is repeated or out of range.
    #[error("item {item} is listed twice, or is not one of the {items} items")]
    Item {
        /// Its position.
        item: usize,
        /// How many items there are.
        items: usize,
    },
    /// The protocol without labels was given training items.
    #[error("the no-labels protocol allows no training items")]
    TrainingNotAllowed,
    /// One side has no labelled item.
    #[error("classifying needs labelled items on both sides")]
    UnlabelledSide,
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
