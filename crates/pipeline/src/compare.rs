//! Two meshes against each other, with nothing fitted.

use isoshape_geometry::{Size, TriMesh};
use isoshape_matching::{Alignment, Relation, Tolerance, align};
use serde::Serialize;

use crate::describe::prepare::Clean;
use crate::{Error, Fingerprint};

/// How alike two meshes are.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The distance between their fingerprints, whatever their sizes. Typically it is about
    /// 0.01 for one shape remeshed, 0.05 for another pose, and 0.7 for another object.
    pub distance: f32,
    /// Whether they are one surface, size and hand: whether their relation is [`Relation::Same`].
    pub duplicate: bool,
    /// Their relation, how far their surfaces differ, and how to lay the first on the second.
    #[serde(flatten)]
    pub alignment: Alignment,
    /// How many times longer the second is than the first. Unless their relation is
    /// [exact](Relation::is_exact), it is the root of the ratio of their areas.
    pub scale_ratio: f64,
    /// Their sizes, in their own units.
    pub sizes: [Size; 2],
    /// How many tiny loose pieces of each were left out of `distance` and `sizes`.
    pub specks: [usize; 2],
}

/// Compares two meshes, with nothing fitted.
///
/// ```
/// use isoshape_matching::Relation;
/// use isoshape_mesh_ops::{perturb, shapes};
///
/// let ring = shapes::torus(1.0, 0.3, 24, 12);
/// let comparison = isoshape_pipeline::compare(&ring, &perturb::scale(&ring, 25.4))?;
/// assert_eq!(comparison.alignment.relation, Relation::Rescaled);
/// assert!(!comparison.duplicate && (comparison.scale_ratio - 25.4).abs() < 1e-9);
/// # Ok::<(), isoshape_pipeline::Error>(())
/// ```
pub fn compare(first: &TriMesh, second: &TriMesh) -> Result<Comparison, Error> {
    compare_within(first, second, Tolerance::default())
}

/// [`compare`], with a `tolerance` for how near is the same.
pub fn compare_within(
    first: &TriMesh,
    second: &TriMesh,
    tolerance: Tolerance,
) -> Result<Comparison, Error> {
    let describe = |mesh| {
        let clean = Clean::new(mesh)?;
        Ok::<_, Error>((Fingerprint::of_mesh(&clean)?, clean.facts))
    };
    let described = rayon::join(|| describe(first), || describe(second));
    let (first_fingerprint, first_facts) = described.0?;
    let (second_fingerprint, second_facts) = described.1?;
    let alignment = align(first, second, tolerance)?;
    let sizes = [first_facts.size, second_facts.size];
    Ok(Comparison {
        distance: first_fingerprint.distance(&second_fingerprint),
        duplicate: alignment.relation == Relation::Same,
        scale_ratio: scale_ratio(Some(&alignment), sizes),
        alignment,
        sizes,
        specks: [first_facts.specks, second_facts.specks],
    })
}

/// How many times longer the second of two shapes is.
pub(crate) fn scale_ratio(alignment: Option<&Alignment>, [first, second]: [Size; 2]) -> f64 {
    match alignment {
        Some(alignment) if alignment.relation.is_exact() => alignment.transform.scale(),
        _ => (second.area / first.area).sqrt(),
    }
}
