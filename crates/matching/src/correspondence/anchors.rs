//! The caller's landmarks on the proxies, where they guide the search.

use ndarray::{Array1, Array2, Axis, s};

use super::Error;
use super::nearest::Maps;
use super::sampling::farthest_first;
use super::shape::Shape;

/// Each costs a coordinate, and this many that are spread out already fix the map.
const MOST: usize = 32;
/// A landmark pulls on the points within about this distance of it.
const REACH: f32 = 0.15;
/// How hard it pulls beside it, where the modes pull with 1.
const PULL: f32 = 2.0;
/// Whether a map keeps a landmark is judged by the samples within about this distance.
const VICINITY: f32 = 0.03;
/// Each miss of this length, on average, adds the cost of a map once more.
const COSTLY_MISS: f32 = 0.01;

/// The distances along each shape from each landmark (a row each) to the vertices of its proxy.
pub(super) struct Anchors {
    pub first: Array2<f32>,
    pub second: Array2<f32>,
}

impl Anchors {
    /// The `landmarks` are in range.
    pub fn new(first: &Shape, second: &Shape, landmarks: &[[usize; 2]]) -> Result<Self, Error> {
        let cells = |&[a, b]: &[usize; 2]| [first.cell_of_input(a), second.cell_of_input(b)];
        let mut cells = Vec::from_iter(landmarks.iter().map(cells));
        cells.sort_unstable();
        cells.dedup();
        let coordinate =
            |(axis, at): (usize, usize)| first.proxy.positions[cells[at][0]][axis] as f32;
        let positions = Array2::from_shape_fn((3, cells.len()), coordinate);
        let chosen = farthest_first(positions.view(), 0, MOST);
        let sources = |side: usize| Vec::from_iter(chosen.iter().map(|&at| cells[at][side]));
        Ok(Self {
            first: first.proxy.distances_from(&sources(0))?,
            second: second.proxy.distances_from(&sources(1))?,
        })
    }

    /// For the first `samples` of each shape (a row each), how near each landmark is.
    pub fn coordinates(&self, samples: [usize; 2]) -> [Array2<f32>; 2] {
        let nearness = |distance: f32| PULL * REACH * (-distance / REACH).exp();
        [(&self.first, samples[0]), (&self.second, samples[1])]
            .map(|(distances, samples)| distances.slice(s![.., ..samples]).t().mapv(nearness))
    }

    /// For each landmark, how much the `maps` change the distance to it from the samples beside it.
    pub fn misses(&self, maps: &Maps) -> Array1<f32> {
        let miss = |landmark: usize| {
            let distances = self.first.slice(s![landmark, ..maps.forward.len()]);
            let nearest = distances.fold(f32::INFINITY, |least, &distance| least.min(distance));
            let weights = distances.mapv(|distance| ((nearest - distance) / VICINITY).exp());
            let images = self.second.row(landmark).select(Axis(0), &maps.forward);
            (images - distances).abs().dot(&weights) / weights.sum()
        };
        (0..self.first.nrows()).map(miss).collect()
    }

    /// The factor on the cost of `maps`: 1 if they keep to the landmarks.
    pub fn penalty(&self, maps: &Maps) -> f32 {
        1.0 + self.misses(maps).mean().unwrap_or(0.0) / COSTLY_MISS
    }
}
