use isoshape_geometry::TriMesh;
use isoshape_numerics::linalg::matmul;
use isoshape_spectral::Spectrum;
use ndarray::{Array1, Array2, ArrayViewMut2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::error::{check, check_count};
use crate::modes::Modes;
use crate::{Descriptor, Error, Signature, Surface};

const BINS: usize = 64;
const MOST_KEYPOINTS: usize = 16;
/// A keypoint is the outermost vertex within this share of its distance from the centre.
const ISOLATION: f64 = 0.8;

/// The multiscale shape context: histograms in balls of growing radius around the extremities of
/// a shape. It is a reconstruction of Kuang, Li, Liu and Zou 2016.
///
/// Distances are those between the points φ(x)/√λ, and are taken from the keypoints alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Msc {
    /// How many eigenpairs the heat kernel sums over.
    pub eigenpairs: usize,
    /// How many coordinates the points have. With many, all distances become alike.
    pub dimensions: usize,
    /// How many balls each keypoint has.
    pub scales: usize,
    /// Ball l, from 0, has the radius `reach` · (l + ½)/`scales`, where 1 is the distance from its
    /// keypoint to the farthest vertex.
    pub reach: f64,
    /// What is counted in a ball.
    pub feature: BallFeature,
}

/// What [`Msc`] counts in a ball, by area.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BallFeature {
    /// The local distribution feature: 64 bins of the distance to the keypoint.
    Ldf,
    /// The extended feature: those, then 64 bins of H(x, y)/√(H(x, x) H(y, y)), where H is the
    /// heat kernel integrated over time.
    #[default]
    Eldf,
}

impl Default for Msc {
    fn default() -> Self {
        Self {
            eigenpairs: 100,
            dimensions: 20,
            scales: 30,
            reach: 1.1,
            feature: BallFeature::Eldf,
        }
    }
}

impl Msc {
    /// From 1 to 16 vertices at the extremities of a mesh with that spectrum, outermost first.
    pub fn keypoints(&self, mesh: &TriMesh, spectrum: &Spectrum) -> Result<Vec<usize>, Error> {
        Ok(self.embedding(mesh, spectrum)?.keypoints(mesh))
    }

    /// (keypoints · `scales`) x 64 or 128: for each keypoint, a row for each of its balls from
    /// the smallest. A histogram is given as the square roots of its frequencies.
    pub fn compute(&self, mesh: &TriMesh, spectrum: &Spectrum) -> Result<Array2<f32>, Error> {
        let embedding = self.embedding(mesh, spectrum)?;
        let heat = Embedding::new(spectrum, self.eigenpairs)?;
        let keypoints = embedding.keypoints(mesh);
        let width = match self.feature {
            BallFeature::Ldf => BINS,
            BallFeature::Eldf => 2 * BINS,
        };
        let mut rows = Array2::zeros((keypoints.len() * self.scales, width));
        let contexts = rows.axis_chunks_iter_mut(Axis(0), self.scales);
        for (keypoint, context) in keypoints.into_iter().zip(contexts) {
            let distances = embedding.distances(keypoint);
            self.count(
                &distances,
                &heat.cosines(keypoint),
                &embedding.areas,
                context,
            );
        }
        for mut histogram in rows.exact_chunks_mut((1, BINS)) {
            let total = histogram.sum().max(f32::MIN_POSITIVE);
            histogram.mapv_inplace(|area| (area / total).sqrt());
        }
        Ok(rows)
    }

    fn embedding(&self, mesh: &TriMesh, spectrum: &Spectrum) -> Result<Embedding, Error> {
        self.check()?;
        let (rows, vertices) = (spectrum.masses().len() as f64, mesh.vertices().len() as f64);
        check("the spectrum's vertex count", rows, vertices, vertices)?;
        Embedding::new(spectrum, self.dimensions + 1)
    }

    /// Adds the area of each vertex to the histograms of every ball that holds it.
    fn count(
        &self,
        distances: &Array1<f64>,
        cosines: &Array1<f64>,
        areas: &Array1<f64>,
        mut balls: ArrayViewMut2<f32>,
    ) {
        let farthest = distances.fold(1e-100, |a: f64, &b| a.max(b));
        let step = self.reach * farthest / self.scales as f64;
        for ((distance, cosine), &area) in distances.iter().zip(cosines).zip(areas) {
            let steps = distance / step;
            let first = (steps - 0.5).ceil() as usize;
            for (l, ball) in balls.outer_iter_mut().enumerate().skip(first) {
                let ball = ball.into_slice().expect("rows are contiguous");
                let places = [steps / (l as f64 + 0.5), 0.5 + 0.5 * cosine];
                for (histogram, place) in ball.as_chunks_mut().0.iter_mut().zip(places) {
                    vote(histogram, place as f32, area as f32);
                }
            }
        }
    }
}

/// Shares `area` between the two bins around `place`, which is from 0 to 1.
fn vote(histogram: &mut [f32; BINS], place: f32, area: f32) {
    let place = place.clamp(0.0, 1.0) * (BINS - 1) as f32;
    let bin = (place as usize).min(BINS - 2);
    let upper = area * (place - bin as f32);
    histogram[bin] += area - upper;
    histogram[bin + 1] += upper;
}

/// The vertices at φ(x)/√λ, at unit area. Their centre is the origin, and the inner product of two
/// is the heat kernel integrated over time, Σ φ(x)φ(y)/λ.
struct Embedding {
    points: Array2<f64>,
    /// The squared distance of each from the centre.
    heights: Array1<f64>,
    areas: Array1<f64>,
}

impl Embedding {
    fn new(spectrum: &Spectrum, eigenpairs: usize) -> Result<Self, Error> {
        let modes = Modes::new(spectrum, eigenpairs)?;
        let scales = (modes.area / &modes.non_zero()).sqrt();
        let points = &modes.vectors.slice(s![.., modes.zeros..]) * &scales;
        Ok(Self {
            heights: points.map_axis(Axis(1), |point| point.dot(&point)),
            points,
            areas: &spectrum.masses() / modes.area,
        })
    }

    fn products(&self, vertex: usize) -> Array1<f64> {
        let point = self.points.row(vertex).insert_axis(Axis(1));
        matmul(self.points.view(), point).into_flat()
    }

    fn distances(&self, vertex: usize) -> Array1<f64> {
        let squares = &self.heights + self.heights[vertex] - 2.0 * self.products(vertex);
        squares.mapv(|square| square.max(0.0).sqrt())
    }

    fn cosines(&self, vertex: usize) -> Array1<f64> {
        let lengths = |height: f64| (height * self.heights[vertex]).sqrt().max(1e-300);
        self.products(vertex) / self.heights.mapv(lengths)
    }

    fn keypoints(&self, mesh: &TriMesh) -> Vec<usize> {
        let heights = &self.heights;
        let mut is_peak = vec![true; heights.len()];
        for face in mesh.faces() {
            let face = face.map(|v| v as usize);
            let highest = face.iter().fold(0.0, |top: f64, &v| top.max(heights[v]));
            for v in face {
                is_peak[v] &= heights[v] == highest;
            }
        }
        let mut peaks: Vec<usize> = (0..heights.len()).filter(|&v| is_peak[v]).collect();
        peaks.sort_by(|&a, &b| heights[b].total_cmp(&heights[a]));
        // The first peak always stays: a sphere too needs a keypoint.
        let least = heights.dot(&self.areas).min(heights[peaks[0]]);
        let is_isolated = |&peak: &usize| {
            let (radius, distances) = (ISOLATION * heights[peak].sqrt(), self.distances(peak));
            let mut others = distances.iter().zip(heights);
            others.all(|(&distance, &height)| distance >= radius || height <= heights[peak])
        };
        // Each test reads every vertex, so their number is bounded too.
        let high = peaks.into_iter().take_while(|&v| heights[v] >= least);
        let isolated = high.take(4 * MOST_KEYPOINTS).filter(is_isolated);
        isolated.take(MOST_KEYPOINTS).collect()
    }
}

impl Descriptor for Msc {
    fn name(&self) -> &str {
        "msc"
    }

    fn version(&self) -> u32 {
        1
    }

    fn eigenpairs(&self) -> usize {
        self.eigenpairs.max(self.dimensions.saturating_add(1))
    }

    fn check(&self) -> Result<(), Error> {
        check_count("eigenpairs", self.eigenpairs, 2)?;
        check_count("dimensions", self.dimensions, 1)?;
        check_count("scales", self.scales, 1)?;
        check("reach", self.reach, 1e-3, 10.0)
    }

    fn describe(&self, surface: &Surface) -> Result<Signature, Error> {
        self.compute(surface.mesh(), surface.try_spectrum()?)
            .map(Signature::PerPoint)
    }
}
