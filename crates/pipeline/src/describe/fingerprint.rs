use std::ops::Range;

use isoshape_descriptors::{Mft, ShapeDna, Surface, ValueScale};
use isoshape_geometry::{Size, TriMesh, vec3};
use isoshape_numerics::{Metric, linalg::symmetric_eigenvalues};
use isoshape_spectral::Discretization;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::prepare::Clean;
use crate::{Error, Flaw, MeshFacts, Preparation};

/// How many values each version has, from version 1. A new version keeps the meaning of the earlier
/// values and may append more, so that old and new fingerprints can still be compared.
const LENGTHS: &[usize] = &[POSTURE.end];

/// The first values are ShapeDNA: every eigenvalue but the zero.
const DNA_VALUES: usize = Fingerprint::EIGENPAIRS - 1;
/// Then comes the modal function transform, with this weight against ShapeDNA.
const MFT_VALUES: usize = 22;
const MFT_WEIGHT: f32 = 1.5;
/// Then come the values that tell the pose. They are scaled to count for nothing in a distance.
const POSTURE: Range<usize> = DNA_VALUES + MFT_VALUES..DNA_VALUES + MFT_VALUES + POSTURE_VALUES;
const POSTURE_VALUES: usize = 6;
const POSTURE_SCALE: f32 = 0.01;
/// Duplicates are at most this far apart.
const SAME_SHAPE: f32 = 0.05;
/// Remeshing moves the posture by less than this, and another pose by more.
const SAME_POSTURE: f32 = 0.012;

/// A short vector that needs no fitting, so that distances between fingerprints mean the same in
/// every collection: logarithmic ShapeDNA, the modal function transform, and a trace of the pose.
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

/// How alike two meshes are.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The distance between their fingerprints, whatever their sizes. Typically it is about
    /// 0.01 for one shape remeshed, 0.05 for another pose, and 0.7 for another object.
    pub distance: f32,
    /// Whether they are one object in one pose, though perhaps mirrored, rescaled or remeshed.
    pub duplicate: bool,
    /// How many times longer the second is than the first: the root of the ratio of their areas.
    pub scale_ratio: f64,
    /// Their sizes, in their own units.
    pub sizes: [Size; 2],
    /// How many tiny loose pieces of each were left out.
    pub specks: [usize; 2],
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

    /// The fingerprint and facts of a mesh that has had no preparation yet.
    pub(crate) fn of_mesh(mesh: &Clean) -> Result<(Self, MeshFacts), Error> {
        let (mesh, facts) = Self::PREPARATION.apply(mesh)?;
        let surface = Surface::new(mesh, Self::PREPARATION.laplacian, Self::EIGENPAIRS);
        let fingerprint = surface.and_then(|surface| Self::new(&surface));
        Ok((fingerprint.map_err(Error::spectrum)?, facts))
    }

    /// For a surface that has had [`Self::PREPARATION`].
    pub(crate) fn new(surface: &Surface) -> Result<Self, isoshape_descriptors::Error> {
        let dna = ShapeDna {
            count: DNA_VALUES,
            values: ValueScale::Logarithmic,
            ..Default::default()
        };
        let dna = dna.compute(surface.mesh(), surface.try_spectrum()?)?;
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
        values.extend(posture(surface.mesh())?.map(|x| x as f32 * POSTURE_SCALE));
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

    /// Whether both are of one object in one pose, though perhaps mirrored, rescaled or remeshed.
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

/// The spread along the principal axes, and the same with far parts weighted more, over the root
/// mean square radius. No rigid motion, mirror or scale changes them.
fn posture(mesh: &TriMesh) -> Result<[f64; POSTURE_VALUES], isoshape_numerics::Error> {
    // Edge midpoints integrate a quadratic exactly, so coarse and fine meshes agree.
    let areas: Vec<f64> = mesh.face_areas().collect();
    let total = 3.0 * areas.iter().sum::<f64>();
    let points = || {
        areas.iter().enumerate().flat_map(|(face, area)| {
            let [a, b, c] = mesh.corners(face);
            [(a, b), (b, c), (c, a)].map(|(p, q)| (vec3::scale(vec3::add(p, q), 0.5), area / total))
        })
    };
    let centre = points().fold([0.0; 3], |sum, (p, share)| {
        vec3::add(sum, vec3::scale(p, share))
    });
    let mut moments = [[0.0; 9]; 2];
    for (p, share) in points() {
        let d = vec3::scale(vec3::sub(p, centre), total.sqrt().recip());
        for (moment, weight) in moments.iter_mut().zip([share, share * vec3::dot(d, d)]) {
            (0..9).for_each(|at| moment[at] += weight * d[at / 3] * d[at % 3]);
        }
    }
    let square = moments[0][0] + moments[0][4] + moments[0][8];
    let mut values = [0.0; POSTURE_VALUES];
    for ((moment, unit), values) in moments
        .iter()
        .zip([square, square * square])
        .zip(values.chunks_mut(3))
    {
        let matrix = Array2::from_shape_fn((3, 3), |(i, j)| moment[3 * i + j] / unit);
        for (value, spread) in values.iter_mut().zip(symmetric_eigenvalues(matrix.view())?) {
            *value = spread.max(0.0).sqrt();
        }
    }
    Ok(values)
}

/// Compares two meshes, with nothing fitted.
pub fn compare(first: &TriMesh, second: &TriMesh) -> Result<Comparison, Error> {
    let describe = |mesh| Fingerprint::of_mesh(&Clean::new(mesh)?);
    let (first, second) = rayon::join(|| describe(first), || describe(second));
    let (first, first_facts) = first?;
    let (second, second_facts) = second?;
    Ok(Comparison {
        distance: first.distance(&second),
        duplicate: first.is_duplicate_of(&second),
        scale_ratio: (second_facts.size.area / first_facts.size.area).sqrt(),
        sizes: [first_facts.size, second_facts.size],
        specks: [first_facts.specks, second_facts.specks],
    })
}
