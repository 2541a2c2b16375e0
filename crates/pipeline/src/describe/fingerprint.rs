use std::ops::Range;

use isoshape_descriptors::{Mft, ShapeDna, Spread, Surface, ValueScale};
use isoshape_numerics::Metric;
use isoshape_spectral::Discretization;
use serde::{Deserialize, Serialize};

use super::prepare::Clean;
use crate::{Error, Flaw, Preparation};

/// How many values each version has, from version 1. A new version keeps the meaning of the earlier
/// values and may append more, so that old and new fingerprints can still be compared.
const LENGTHS: &[usize] = &[POSTURE.end, POSTURE.end + LAYOUT_VALUES];

/// The first values are ShapeDNA: every eigenvalue but the zero.
const DNA_VALUES: usize = Fingerprint::EIGENPAIRS - 1;
/// Then comes the modal function transform, with this weight against ShapeDNA.
const MFT_VALUES: usize = 22;
const MFT_WEIGHT: f32 = 1.5;
/// Then come the values that tell the pose. They are scaled to count for nothing in a distance.
const POSTURE: Range<usize> = DNA_VALUES + MFT_VALUES..DNA_VALUES + MFT_VALUES + POSTURE_VALUES;
const POSTURE_VALUES: usize = 6;
const POSTURE_SCALE: f32 = 0.01;
/// Last comes the layout, which is zero unless the shape is a heap of small pieces.
const LAYOUT_VALUES: usize = POSTURE_VALUES + 2;
/// With these weights, a crown that is a fifth taller, or half as dense, is about 0.2 away.
const LAYOUT_AXES: f64 = 2.0;
const LAYOUT_DENSITY: f64 = 0.5;
/// The radius of a typical heap, over the root of its area.
const USUAL_RADIUS: f64 = 0.4;
/// A piece with this share of the area is no part of a heap. A chain of up to 64 links then has
/// the same fingerprint however it lies.
const LARGE_PIECE: f64 = 1.0 / 64.0;
/// Small pieces with up to this share of the area, such as eyes and teeth, make no heap.
const LOOSE_DETAILS: f64 = 0.1;
/// Duplicates are at most this far apart.
const SAME_SHAPE: f32 = 0.05;
/// Remeshing moves the posture by less than this, and another pose by more.
const SAME_POSTURE: f32 = 0.012;

/// A short vector that needs no fitting, so that distances between fingerprints mean the same in
/// every collection: logarithmic ShapeDNA, the modal function transform, a trace of the pose, and
/// for foliage and other heaps of small pieces their layout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Fingerprint(Vec<f32>);

#[derive(Deserialize)]
#[serde(rename = "Fingerprint")]
struct Unchecked(Vec<f32>);

impl TryFrom<Unchecked> for Fingerprint {
    type Error = Error;

    fn try_from(Unchecked(values): Unchecked) -> Result<Self, Error> {
        Self::from_values(values)
    }
}

impl Fingerprint {
    /// To raise it, add to [`LENGTHS`]. Libraries then describe their shapes again.
    pub(crate) const VERSION: u32 = LENGTHS.len() as u32;

    pub(crate) const EIGENPAIRS: usize = 50;

    /// Fixed here, so that fingerprints mean the same under every recipe.
    pub(crate) const PREPARATION: Preparation = Preparation {
        vertices: Some(1000),
        laplacian: Discretization::Delaunay,
    };

    /// The fingerprint of a mesh that has had no preparation yet.
    pub(crate) fn of_mesh(clean: &Clean) -> Result<Self, Error> {
        let mesh = Self::PREPARATION.apply(clean)?;
        let surface = Surface::lazy(mesh, Self::PREPARATION.laplacian, Self::EIGENPAIRS);
        Self::new(clean, &surface).map_err(Error::spectrum)
    }

    /// For the `surface` that [`Self::PREPARATION`] has made of `clean`.
    pub(crate) fn new(
        clean: &Clean,
        surface: &Surface,
    ) -> Result<Self, isoshape_descriptors::Error> {
        let dna = ShapeDna {
            count: DNA_VALUES,
            values: ValueScale::Logarithmic,
            ..Default::default()
        };
        let mut dna = dna.compute(surface.mesh(), surface.try_spectrum()?)?;
        let mut whole = surface.mesh();
        if clean.pieces > Self::PREPARATION.most_pieces() {
            // The pieces that were left out have no low modes, but their area and places count.
            whole = &clean.mesh;
            dna += (clean.facts.size.area / surface.mesh().area()).ln();
        }
        let mft = Mft {
            eigenpairs: Self::EIGENPAIRS,
            count: MFT_VALUES,
            power: 0.25,
        };
        // The first part is then the root mean square of the eigenvalues' relative differences.
        let mut values: Vec<f32> = dna
            .iter()
            .map(|x| (x / (DNA_VALUES as f64).sqrt()) as f32)
            .collect();
        values.extend(mft.compute(surface.try_spectrum()?)? * MFT_WEIGHT);
        let spread = Spread::of(whole)?;
        values.extend(spread.axes.map(|x| x as f32 * POSTURE_SCALE));
        values.extend(layout(&spread, heap_weight(clean)));
        debug_assert_eq!(Some(&values.len()), LENGTHS.last());
        Ok(Self(values))
    }

    /// Its values.
    pub fn values(&self) -> &[f32] {
        &self.0
    }

    /// The values that an earlier `version` had too.
    pub(crate) fn values_of_version(&self, version: u32) -> &[f32] {
        let lengths = LENGTHS.iter().take(version as usize);
        let length = lengths.max().unwrap_or(&POSTURE.end);
        self.0.get(..*length).unwrap_or(&self.0)
    }

    /// The fingerprint whose [`values`](Self::values) a backend has stored. It refuses too few
    /// values, and any that is not finite.
    pub fn from_values(values: Vec<f32>) -> Result<Self, Error> {
        if values.len() < POSTURE.end || !values.iter().all(|value| value.is_finite()) {
            return Err(Flaw::Fingerprint.into());
        }
        Ok(Self(values))
    }

    /// The distance to another fingerprint. If that is of an earlier release and has fewer values,
    /// only those count.
    pub fn distance(&self, other: &Self) -> f32 {
        shared_distance(&self.0, &other.0)
    }

    /// Whether both may be of one object in one pose, though perhaps mirrored, rescaled or remeshed.
    /// Gears of 20 and 21 teeth also pass, so delete nothing that [`compare`](crate::compare)
    /// has not verified.
    pub fn is_duplicate_of(&self, other: &Self) -> bool {
        Self::unlikeness(&self.0, &other.0) <= 1.0
    }

    /// A metric on the values of fingerprints, under which duplicates are at most 1 apart.
    pub(crate) fn unlikeness(first: &[f32], second: &[f32]) -> f32 {
        let shape = shared_distance(first, second);
        let posture = Metric::Euclidean.distance(&first[POSTURE], &second[POSTURE]);
        (shape / SAME_SHAPE).max(posture / (SAME_POSTURE * POSTURE_SCALE))
    }
}

fn shared_distance(first: &[f32], second: &[f32]) -> f32 {
    let shared = first.len().min(second.len());
    Metric::Euclidean.distance(&first[..shared], &second[..shared])
}

/// Where the pieces of a heap lie. Two trees of the same leaves have the same spectrum, and only
/// this tells them apart. A ball that is evenly filled has values near zero.
fn layout(spread: &Spread, weight: f64) -> impl Iterator<Item = f32> {
    let axes = spread.axes.map(|axis| LAYOUT_AXES * (axis - Spread::ROUND));
    let density = LAYOUT_DENSITY * (spread.radius / USUAL_RADIUS).ln();
    let values = axes.into_iter().chain([spread.skew, density]);
    values.map(move |value| (weight * value) as f32)
}

/// How far a mesh is a heap, from 0 to 1, by the share of its area that is in small pieces.
fn heap_weight(clean: &Clean) -> f64 {
    if clean.pieces == 1 {
        return 0.0;
    }
    let pieces = clean.mesh.pieces();
    let mut shares = vec![0.0; pieces.count];
    for (&piece, area) in pieces.of_vertex.iter().zip(clean.mesh.vertex_areas()) {
        shares[piece as usize] += area / clean.facts.size.area;
    }
    let ramp = |x: f64, from: f64, to: f64| ((x - from) / (to - from)).clamp(0.0, 1.0);
    let small = |share: &f64| share * ramp(*share, LARGE_PIECE, 0.0);
    ramp(shares.iter().map(small).sum(), LOOSE_DETAILS, 1.0)
}
