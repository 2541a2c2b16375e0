use isoshape_mesh_io::Listing;

use crate::{Collection, Error};

/// A file or shape that a job left out while the rest finished.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Skipped {
    /// Its id.
    pub id: String,
    /// Why.
    pub cause: String,
}

impl Skipped {
    /// The shape `id`, left out because of `error`.
    pub fn new(id: impl Into<String>, error: &Error) -> Self {
        let cause = match error {
            // The id already names the file.
            Error::Read(read) => read.without_path().to_string(),
            other => other.to_string(),
        };
        Self {
            id: id.into(),
            cause,
        }
    }

    /// What the listing of a folder left out.
    pub fn from_listing(listing: &Listing) -> Vec<Self> {
        let skipped = listing.skipped.iter().map(|(file, cause)| Self {
            id: file.id.clone(),
            cause: cause.clone(),
        });
        skipped.collect()
    }
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: {}", self.id, self.cause)
    }
}

/// The outcomes of a job over a collection, parted into what worked and what did not.
pub(crate) struct Sifted<T> {
    /// The positions of the shapes that worked, ascending. There is at least one.
    pub positions: Vec<usize>,
    /// What each of those gave.
    pub values: Vec<T>,
    pub skipped: Vec<Skipped>,
}

impl<T> Sifted<T> {
    /// Takes one outcome for each shape, and fails if none worked.
    pub fn new(
        shapes: &Collection,
        outcomes: impl IntoIterator<Item = Result<T, Error>>,
    ) -> Result<Self, Error> {
        let (mut positions, mut values) = (Vec::new(), Vec::new());
        let mut skipped = shapes.skipped().to_vec();
        for (position, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Ok(value) => {
                    positions.push(position);
                    values.push(value);
                }
                Err(error) => skipped.push(Skipped::new(&shapes.items[position].id, &error)),
            }
        }
        if values.is_empty() {
            return Err(Error::NoShapes(skipped));
        }
        Ok(Self {
            positions,
            values,
            skipped,
        })
    }
}
