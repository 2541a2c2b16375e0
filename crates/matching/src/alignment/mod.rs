//! Lays one surface on another, and tells whether they are the same.

mod best_fit;
mod cover;
mod fit;
mod frame;
mod moments;
mod pair;
mod shape;
mod starts;
mod tolerance;
mod transform;
mod triangle;
mod triangle_tree;
mod units;
mod verify;

use std::fmt;

use isoshape_geometry::TriMesh;
use serde::Serialize;

pub use moments::Moments;
pub use tolerance::Tolerance;
pub use transform::Transform;
pub use units::unit_change;

use crate::Error;
use best_fit::{best_fits, plainest};
use pair::{Pair, Posed};
use shape::{SAMPLES, Shape, quantile};
use starts::starts;
use tolerance::Misfit;
use verify::{PROBES, Verifier};

/// Two shapes are near if [`NEAR_AREA`] of their surfaces is within this share of the size, or of
/// the root of the area if that is less: by its length alone, any wire would be near any rod.
const NEAR_DISTANCE: f64 = 0.01;
const NEAR_AREA: f64 = 0.8;

/// A face longer than this share of the size may be far from the other surface though its corners
/// are on it, as the wall of a hole is.
const LARGE_FACE: f64 = 0.03;

/// What one shape is to another, from the closest to the farthest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Relation {
    /// One surface, size and hand, however it is tessellated, wound or placed.
    Same,
    /// The same but for its size.
    Rescaled,
    /// The same but for its hand, and perhaps its size. The mirror image of a symmetric shape is
    /// not this, but the same.
    Mirrored,
    /// It may be any of the above, but a surface was not at hand. [`align`] never says this.
    Unverified,
    /// They align, but differ: coarser facets, another engraving, an edit.
    Near,
    /// They do not align.
    None,
}

impl Relation {
    /// Whether the surfaces coincide, perhaps after a new scale or a mirror.
    pub fn is_exact(self) -> bool {
        self <= Self::Mirrored
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The result of [`align`]. Lengths are in the units of the first mesh.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alignment {
    /// What the second mesh is to the first.
    pub relation: Relation,
    /// Moves the first mesh onto the second. If they differ, it has a scale or a mirror only where
    /// that fits clearly better.
    pub transform: Transform,
    /// The largest distance found from a point of either surface to the other.
    pub deviation: f64,
    /// The mean of that distance over both surfaces, from 1,024 samples.
    pub mean_deviation: f64,
    /// The deviation up to which this pair counts as one surface.
    pub tolerance: f64,
}

/// Lays `first` on `second`, and measures each surface against the other.
///
/// The meshes need no repair: soups, T-junctions, back sides and open seams change nothing. An
/// [exact](Relation::is_exact) relation is proved for every triangle, and leaves no point as far
/// as twice the tolerance from the other surface. When in doubt the relation is
/// [`Near`](Relation::Near). Time is about linear in the number of faces.
///
/// ```
/// use isoshape_matching::{Relation, Tolerance, align};
/// use isoshape_mesh_ops::{perturb, shapes, subdivide};
///
/// let plate = shapes::cuboid([200.0, 100.0, 1.0]);
/// let copy = perturb::rotate(&subdivide(&plate), 1);
/// assert_eq!(align(&plate, &copy, Tolerance::default())?.relation, Relation::Same);
///
/// let thicker = align(&plate, &shapes::cuboid([200.0, 100.0, 2.0]), Tolerance::default())?;
/// assert_eq!(thicker.relation, Relation::Near);
/// assert!(thicker.deviation >= 0.5);
/// # Ok::<(), isoshape_matching::Error>(())
/// ```
pub fn align(first: &TriMesh, second: &TriMesh, tolerance: Tolerance) -> Result<Alignment, Error> {
    let (first, second) = rayon::join(|| Shape::new(first), || Shape::new(second));
    let (first, second) = (first?, second?);
    let pair = Pair([&first, &second]);
    let mut verifier = Verifier::new(pair, tolerance);
    let slack = verifier.slack();

    // Faces that only one copy repeats move its frame, so the best fit gets a chance of proof too.
    let proof = match verifier.prove(|is_mirrored| starts(pair, is_mirrored, slack)) {
        Some(proof) => Ok(proof),
        None => {
            let fits = best_fits(pair);
            let start = |is_mirrored| {
                let poses = fits.iter().map(|fit| fit.pose);
                poses
                    .filter(|pose| pose.is_mirrored() == is_mirrored)
                    .collect()
            };
            verifier.prove(start).ok_or_else(|| plainest(pair, &fits))
        }
    };
    let pose = proof.as_ref().map_or_else(|&pose| pose, |proof| proof.pose);
    let posed = pair.posed(&pose);
    let mut probes = pair.probes(2 * SAMPLES);
    let distances = Vec::from_iter(probes.iter_mut().map(|probe| posed.distance(probe)));
    let sampled = distances.iter().copied().fold(0.0, f64::max);

    let (relation, largest, allowed) = match proof {
        Ok(proof) => {
            let largest = proof.largest_distance.max(sampled.min(proof.tolerance));
            (proof.relation, largest, proof.tolerance)
        }
        Err(_) => {
            let most = quantile(distances.iter().copied(), NEAR_AREA);
            let relation = if most <= NEAR_DISTANCE * first.size.min(first.mesh.area().sqrt()) {
                Relation::Near
            } else {
                Relation::None
            };
            let witnesses = verifier.witnesses.iter_mut();
            let known = witnesses.fold(sampled, |known, probe| known.max(posed.distance(probe)));
            let allowed = verifier
                .allowance
                .at(Misfit::new(&posed, &mut probes[..PROBES]));
            (relation, largest_distance(&posed, known), allowed)
        }
    };
    let unit = first.frame.radius();
    let to_second = pose.then(&second.frame.from_mesh.inverse());
    let mut transform = first.frame.from_mesh.then(&to_second);
    if pair.resizing(&pose) == 0.0 {
        transform.scale = 1.0;
    }
    Ok(Alignment {
        relation,
        transform,
        deviation: unit * largest,
        mean_deviation: unit * distances.iter().sum::<f64>() / distances.len() as f64,
        tolerance: unit * allowed,
    })
}

/// The distance from each of `points` to the surface of `mesh`, to colour a deviation.
///
/// ```
/// let cube = isoshape_mesh_ops::shapes::cuboid([2.0; 3]);
/// let distances = isoshape_matching::distances_to(&cube, &[[1.0, 1.0, 5.0], [0.5, 1.0, 1.0]])?;
/// assert!((distances[0] - 3.0).abs() < 1e-12 && (distances[1] - 0.5).abs() < 1e-12);
/// # Ok::<(), isoshape_matching::Error>(())
/// ```
pub fn distances_to(mesh: &TriMesh, points: &[[f64; 3]]) -> Result<Vec<f64>, Error> {
    isoshape_numerics::linalg::check_finite(ndarray::aview2(points))?;
    let shape = Shape::new(mesh)?;
    let mut guess = 0;
    let distance = |&point| {
        let foot = shape
            .tree
            .nearest(shape.frame.from_mesh.apply(point), guess);
        guess = foot.triangle;
        foot.distance * shape.frame.radius()
    };
    Ok(points.iter().map(distance).collect())
}

/// The greater of `known` and the distances of all corners, and of the middles of large faces.
fn largest_distance(posed: &Posed, known: f64) -> f64 {
    (0..2).fold(known, |largest, side| {
        let shape = posed.shapes[side];
        let mut is_measured = vec![false; shape.mesh.vertices().len()];
        let mut points = Vec::new();
        for (index, corners) in shape.tree.triangles().iter().enumerate() {
            if shape::is_line(corners) {
                continue;
            }
            let [start, end, _] = triangle::longest_side_first(corners);
            if triangle::squared_distance(start, end) > (LARGE_FACE * shape.size).powi(2) {
                points.push(triangle::middle(corners));
            }
            let vertices = shape.mesh.faces()[shape.tree.face(index)];
            for (&corner, vertex) in corners.iter().zip(vertices) {
                if !std::mem::replace(&mut is_measured[vertex as usize], true) {
                    points.push(corner);
                }
            }
        }
        posed.farthest(side, &points, largest)
    })
}
