use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Format, MeshError};

/// Why a file could not be read or written. It prints as `file: line 7: cause`.
///
/// As the message holds the [`Cause`], that is given by [`cause`](Self::cause) and not again as a source.
#[derive(Debug, thiserror::Error)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    path: Option<PathBuf>,
    place: Option<Place>,
    cause: Cause,
}

/// Where in a file the fault is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// A line of text, from 1.
    Line(usize),
    /// An offset in binary data, from 0.
    Byte(usize),
}

/// What is wrong, without the file and the place.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is well formed, but holds no valid mesh.
    #[error(transparent)]
    Mesh(#[from] MeshError),
    /// Every face is a point or a line.
    #[error("it has no area: every face is collapsed to a point or a line")]
    NoArea,
    /// The file breaks the rules of its format.
    #[error("{0}")]
    Malformed(String),
    /// The file uses a format or a feature that this crate does not handle.
    #[error("{0}")]
    Unsupported(String),
    /// The content is of another format than the one asked for.
    #[error("the content is {found}, not {expected}: change its extension to .{}", found.extension())]
    WrongFormat {
        /// The format that the extension or the caller named.
        expected: Format,
        /// The format that the content has.
        found: Format,
    },
    /// The per-vertex data cannot be written with this mesh.
    #[error(transparent)]
    VertexData(VertexDataFault),
    /// The file is past a size limit.
    #[error("it has more than {limit} {what}, which is the limit: split or simplify it")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
}

/// Why [`VertexData`](crate::VertexData) does not go with a mesh or a format.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VertexDataFault {
    /// The colours are not one for each vertex.
    #[error("there are {colors} colours for {vertices} vertices")]
    ColorCount {
        /// How many colours there are.
        colors: usize,
        /// How many vertices there are.
        vertices: usize,
    },
    /// The values under a name are not one for each vertex.
    #[error("{name:?} has {values} values for {vertices} vertices")]
    ValueCount {
        /// Their name.
        name: String,
        /// How many values there are.
        values: usize,
        /// How many vertices there are.
        vertices: usize,
    },
    /// The format cannot hold named values.
    #[error("{0} has no place for values: write PLY, or colours")]
    NoPlace(Format),
    /// A name cannot stand in a PLY header.
    #[error("{0:?} is no name: use a letter, then letters, digits, _ or -")]
    BadName(String),
    /// A name is given twice, or is that of a position or a colour.
    #[error("the name {0:?} is taken: choose another")]
    NameTaken(String),
}

impl Error {
    /// The file, unless the mesh came from memory.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The line or byte, if the fault has one.
    pub fn place(&self) -> Option<Place> {
        self.0.place
    }

    /// What is wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The message without the file, for a caller that names the file in its own way.
    pub fn without_path(&self) -> impl fmt::Display {
        fmt::from_fn(|f| match self.place() {
            Some(Place::Line(line)) => write!(f, "line {line}: {}", self.cause()),
            Some(Place::Byte(byte)) => write!(f, "byte {byte}: {}", self.cause()),
            None => write!(f, "{}", self.cause()),
        })
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.path = Some(path.to_owned());
        self
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }
}

impl<C: Into<Cause>> From<C> for Error {
    #[cold]
    fn from(cause: C) -> Self {
        Self(Box::new(Details {
            path: None,
            place: None,
            cause: cause.into(),
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(f, "{}: ", path.display())?;
        }
        self.without_path().fmt(f)
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[cold]
pub(crate) fn malformed(why: impl Into<String>) -> Error {
    Cause::Malformed(why.into()).into()
}

#[cold]
pub(crate) fn unsupported(why: impl Into<String>) -> Error {
    Cause::Unsupported(why.into()).into()
}
