//! Generated collections, and their scores.

use std::f32::consts::TAU;

use isoshape_eval::{Measures, score_queries};
use isoshape_numerics::{DistanceMatrix, Labels, Metric, Neighbor, Neighbors, nearest};
use isoshape_rerank::Reranker;
use ndarray::{Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Set {
    pub distances: DistanceMatrix,
    pub labels: Labels,
}

/// Standard normal values.
pub fn noise(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || {
        let radius = (-2.0 * (1.0 - rng.random::<f32>()).ln()).sqrt();
        radius * (TAU * rng.random::<f32>()).cos()
    })
}

pub fn euclidean(points: &Array2<f32>) -> DistanceMatrix {
    DistanceMatrix::from_vectors(points.view(), Metric::Euclidean).unwrap()
}

/// The points and classes of Gaussian clusters around standard normal centres.
pub fn clusters(sizes: &[usize], dimensions: usize, spread: f32) -> (Array2<f32>, Vec<usize>) {
    let members = sizes.iter().enumerate().map(|(c, &size)| vec![c; size]);
    let classes: Vec<usize> = members.flatten().collect();
    let centres = noise(sizes.len(), dimensions, 1).select(Axis(0), &classes);
    let points = centres + noise(classes.len(), dimensions, 2) * spread;
    (points, classes)
}

impl Set {
    pub fn new(points: &Array2<f32>, classes: impl IntoIterator<Item = usize>) -> Self {
        Self {
            distances: euclidean(points),
            labels: Labels::new(classes),
        }
    }

    pub fn clusters(sizes: &[usize], dimensions: usize, spread: f32) -> Self {
        let (points, classes) = clusters(sizes, dimensions, spread);
        Self::new(&points, classes)
    }

    /// Noisy curves of `size` points each; `curve` maps a class and a place from 0 to 1 to a point.
    pub fn curves(count: usize, size: usize, curve: impl Fn(f32, f32) -> [f32; 2]) -> Self {
        let point = |(i, axis): (usize, usize)| {
            curve((i / size) as f32, (i % size) as f32 / size as f32)[axis]
        };
        let n = count * size;
        let points = Array2::from_shape_fn((n, 2), point) + noise(n, 2, 3) * 0.08;
        Self::new(&points, (0..n).map(|i| i / size))
    }

    /// NN and FT in percent, of every item that has a classmate.
    pub fn score(&self, distances: &DistanceMatrix) -> [f64; 2] {
        let members = self.labels.members();
        let longest = members.iter().map(Vec::len).max().unwrap();
        let lists = Neighbors::from_matrix(distances, longest);
        let asking = members.iter().filter(|class| class.len() > 1);
        let queries = asking.flat_map(|class| class.iter().map(|&i| (i, class.len() - 1)));
        let (mut sums, mut count) = ([0.0; 2], 0.0);
        for (i, classmates) in queries {
            sums[0] += self.precision(i, &lists.row(i)[..1]);
            sums[1] += self.precision(i, &lists.row(i)[..classmates]);
            count += 1.0;
        }
        sums.map(|sum| 100.0 * sum / count)
    }

    /// The share of `hits` in the class of `query`.
    pub fn precision(&self, query: usize, hits: &[Neighbor]) -> f64 {
        let classes = self.labels.classes();
        let right = |hit: &&Neighbor| classes[hit.index as usize] == classes[query];
        hits.iter().filter(right).count() as f64 / hits.len() as f64
    }

    /// The scores of every fourth item as a new query against the others.
    pub fn score_new_queries(&self, method: Option<&Reranker>) -> Measures {
        let (queries, gallery): (Vec<_>, Vec<_>) = (0..self.labels.len()).partition(|i| i % 4 == 0);
        let graph = Neighbors::from_matrix(&self.distances.select(&gallery), 64);
        let mut table = Array2::zeros((queries.len(), gallery.len()));
        for (&query, mut row) in queries.iter().zip(table.outer_iter_mut()) {
            let mut hits = ranked(gallery.iter().map(|&j| self.distances.row(query)[j]));
            if let Some(method) = method {
                hits = method.rerank_query(&graph, &hits).unwrap();
            }
            for hit in hits {
                row[hit.index as usize] = hit.distance.into();
            }
        }
        let (queries, gallery) = (self.labels.select(&queries), self.labels.select(&gallery));
        let scores = score_queries(table.view(), &queries, &gallery);
        scores.unwrap().micro_average
    }
}

/// All items in rank order, given their distances in item order.
pub fn ranked(distances: impl IntoIterator<Item = f64>) -> Vec<Neighbor> {
    let neighbor = |(index, distance): (u32, f64)| Neighbor {
        index,
        distance: distance as f32,
    };
    nearest((0..).zip(distances).map(neighbor), usize::MAX)
}
