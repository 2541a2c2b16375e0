//! Which point of one shape is which point of another, across poses and individuals.
//!
//! [`correspond`] needs no training and no landmarks, takes the meshes in any place, size and
//! orientation, and keeps left from right.
//!
//! ```
//! use isoshape_matching::correspondence::correspond;
//! use isoshape_mesh_ops::{Creature, Species};
//!
//! let standing = Creature::new(Species::Horse).mesh(2000);
//! let moving = Creature::new(Species::Horse).individual(1).pose(1).mesh(3000);
//! let found = correspond(&moving, &standing, &[])?;
//! assert!(found.quality().doubt.is_none());
//!
//! // Labels made once on the standing one now serve the other.
//! let is_left = ndarray::Array1::from_iter(standing.vertices().iter().map(|p| p[1] > 0.0));
//! assert_eq!(found.transfer(is_left.view())?.len(), 3000);
//! # Ok::<(), isoshape_matching::correspondence::Error>(())
//! ```

mod anchors;
mod bases;
mod deformation;
mod error;
mod given;
mod graph;
mod join;
mod landmarks;
mod lift;
mod motion;
mod nearest;
mod proxy;
mod quality;
mod refine;
mod sampling;
mod search;
mod shape;
mod starts;

use std::collections::HashMap;

use isoshape_geometry::TriMesh;
use isoshape_spectral::Spectrum;
use ndarray::{Array, Array2, ArrayView, Axis, RemoveAxis};

use self::anchors::Anchors;
pub use self::error::Error;
pub use self::landmarks::{LandmarksError, parse_landmarks};
use self::lift::{lift_map, lift_values};
pub use self::quality::{Doubt, Quality};
use self::search::search;
use self::shape::Shape;

/// A map from the n vertices of a first mesh to the m of a second, both as they were given.
#[derive(Debug, Clone, PartialEq)]
pub struct Correspondence {
    map: Vec<usize>,
    second_vertices: usize,
    quality: Quality,
    scale_ratio: f64,
    local_scales: Vec<f64>,
    rotation: [[f64; 3]; 3],
}

/// Maps every vertex of `first` to a vertex of `second`.
///
/// The meshes need no repair, and may be open or in pieces, but each must be the whole shape.
/// Each of the `landmarks`, of which there may be none, is a vertex of `first` and its vertex of
/// `second`; the map keeps them exactly. Nothing is random, and nothing depends on the order of the
/// vertices or on the number of threads. Time and memory are about linear in the vertices.
pub fn correspond(
    first: &TriMesh,
    second: &TriMesh,
    landmarks: &[[usize; 2]],
) -> Result<Correspondence, Error> {
    let vertices = [first, second].map(|mesh| mesh.vertices().len());
    check_landmarks(landmarks, vertices)?;
    let (first, second) = rayon::join(|| Shape::new(first), || Shape::new(second));
    let (first, second) = (first?, second?);
    let anchors = Anchors::new(&first, &second, landmarks)?;
    let found = search(&first.proxy, &second.proxy, &anchors);

    let mut map = lift_map(&first, &second, &found.best.maps.forward, &found.motions);
    for &[vertex, image] in landmarks {
        map[vertex] = image;
    }
    Ok(Correspondence {
        map,
        second_vertices: vertices[1],
        quality: Quality::of(&first.proxy, &second.proxy, &anchors, &found),
        scale_ratio: second.given.unit / first.given.unit,
        rotation: found.overall.0.map(|[x, y, z, _]| [x, y, z]),
        local_scales: lift_values(&first, &found.scales),
    })
}

fn check_landmarks(landmarks: &[[usize; 2]], vertices: [usize; 2]) -> Result<(), Error> {
    let mut images = HashMap::new();
    for &landmark in landmarks {
        if let Some(side) = (0..2).find(|&side| landmark[side] >= vertices[side]) {
            let vertices = vertices[side];
            return Err(Error::LandmarkOutOfRange {
                landmark,
                side,
                vertices,
            });
        }
        let [vertex, image] = landmark;
        if let Some(other) = images.insert(vertex, image).filter(|&other| other != image) {
            let images = [other, image];
            return Err(Error::LandmarkConflict { vertex, images });
        }
    }
    Ok(())
}

impl Correspondence {
    /// For each of the n vertices of the first mesh, its vertex of the second. One that no face uses
    /// goes where the nearest used one does.
    pub fn map(&self) -> &[usize] {
        &self.map
    }

    /// Whether to trust it.
    pub fn quality(&self) -> &Quality {
        &self.quality
    }

    /// Lengths in the second mesh over lengths in the first, by their areas.
    pub fn scale_ratio(&self) -> f64 {
        self.scale_ratio
    }

    /// For each of the n vertices, how much larger the second shape is there, beyond
    /// [`scale_ratio`](Self::scale_ratio): 1.1 where lengths are a tenth greater. It is measured over
    /// about a tenth of the root of the area, and a bent joint changes it too.
    pub fn local_scales(&self) -> &[f64] {
        &self.local_scales
    }

    /// The rows of the rotation that makes the first mesh face the way the second does, as nearly
    /// as their poses allow.
    pub fn rotation(&self) -> [[f64; 3]; 3] {
        self.rotation
    }

    /// Carries labels, colours or any other `values` from the second mesh (m rows) to the first (n
    /// rows). For the other direction, [`correspond`] the meshes the other way round.
    pub fn transfer<T: Clone, D: RemoveAxis>(
        &self,
        values: ArrayView<T, D>,
    ) -> Result<Array<T, D>, Error> {
        let (rows, vertices) = (values.len_of(Axis(0)), self.second_vertices);
        if rows != vertices {
            return Err(Error::ValueCount { rows, vertices });
        }
        Ok(values.select(Axis(0), &self.map))
    }

    /// The functional map C = Φᵀ M P Ψ (k x l), for spectra of the `first` mesh (k pairs) and the
    /// `second` (l pairs) as they were given. It takes the coefficients of a function on the second
    /// to those of the [`transfer`](Self::transfer)red function on the first.
    pub fn functional_map(
        &self,
        first: &Spectrum,
        second: &Spectrum,
    ) -> Result<Array2<f64>, Error> {
        Ok(first.project(self.transfer(second.eigenvectors())?.view())?)
    }
}
