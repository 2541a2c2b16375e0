//! Groups of shapes that are proved to be one surface, and their relatives.
//!
//! What is stored of each shape finds a few candidates for it. Only those are read and aligned.

mod candidates;
mod groups;
mod relatives;
mod surfaces;
mod vantage_tree;

use isoshape_matching::{Relation, Tolerance};
use isoshape_numerics::natural_order;
use serde::Serialize;

use crate::{Collection, Entry, Error};
use surfaces::Surfaces;

/// Shapes that are one surface, size and hand, so that all but one can be deleted.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DuplicateGroup {
    /// Each is verified against the first. A shape with no duplicate is here alone if it has a
    /// rescaled, mirrored or unverified relative, and is not listed as such a relative itself.
    pub ids: Vec<String>,
    /// At most eight shapes that are like the first but no duplicates of it, the closest first.
    /// The first of another group stands for that group.
    pub related: Vec<Relative>,
}

/// A shape that is like the first of a [`DuplicateGroup`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Relative {
    /// Its id.
    pub id: String,
    /// Rescaled, mirrored, unverified or near.
    pub relation: Relation,
    /// How many times longer it is, as in a [`Comparison`](crate::Comparison).
    pub scale_ratio: f64,
    /// The largest distance between the two surfaces, in the units of the group's first. An
    /// unverified relative has none.
    pub deviation: Option<f64>,
}

impl DuplicateGroup {
    /// The ids of those of `groups` that have more than one.
    pub fn ids_of(groups: Vec<Self>) -> Vec<Vec<String>> {
        let ids = groups.into_iter().map(|group| group.ids);
        ids.filter(|ids| ids.len() > 1).collect()
    }
}

/// The groups among `entries`, as [`Index::duplicate_groups`](crate::Index::duplicate_groups)
/// gives them. `meshes` has the meshes as given of those that it can, and gets the progress.
pub fn duplicates(
    entries: &[Entry],
    meshes: &Collection,
    tolerance: Tolerance,
) -> Result<Vec<DuplicateGroup>, Error> {
    let surfaces = Surfaces::new(entries, meshes, tolerance);
    let groups = groups::find(&surfaces)?;
    let mut listed = relatives::list(&surfaces, &groups)?;
    listed.sort_by(|a, b| natural_order(&a.ids[0], &b.ids[0]));
    Ok(listed)
}

/// Whether what is stored of two shapes suggests one surface, at any size and in either hand.
pub(crate) fn is_likely_copy(first: &Entry, second: &Entry) -> bool {
    let moments = first.moments.zip(second.moments);
    let has_like_moments =
        moments.is_none_or(|(a, b)| f64::from(a.distance(&b)) <= candidates::USUAL_COPY);
    first.hash == second.hash
        || (has_like_moments && first.fingerprint.is_duplicate_of(&second.fingerprint))
}
