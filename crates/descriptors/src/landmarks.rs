use std::cmp::Reverse;
use std::collections::BinaryHeap;

use isoshape_geometry::{TriMesh, vec3};
use ndarray::Array2;

use crate::{Error, Surface};

const COUNT: usize = 192;

/// Evenly spread vertices and their geodesic distances to every vertex, at unit area.
#[derive(Debug)]
pub(crate) struct Landmarks {
    pub vertices: Vec<usize>,
    /// The share of the area that is nearest to each.
    pub weights: Vec<f64>,
    /// landmarks x n.
    pub distances: Array2<f32>,
}

impl Landmarks {
    pub fn new(surface: &Surface) -> Result<Self, Error> {
        let spectrum = surface.try_spectrum()?;
        let (masses, area) = (spectrum.masses(), spectrum.area());
        // The extreme of the lowest mode is a start that no pose or vertex order changes.
        let vectors = spectrum.eigenvectors();
        let lowest = vectors.column(spectrum.zero_modes().min(vectors.ncols() - 1));
        let start = position_of_max(lowest.iter().map(|v| v.abs()));
        let (vertices, owners) = farthest_points(surface.mesh(), start);
        let mut weights = vec![0.0; vertices.len()];
        for (owner, mass) in owners.into_iter().zip(masses) {
            if let Some(owner) = owner {
                weights[owner] += mass / area;
            }
        }
        let distances = surface.geodesics()?.distances(&vertices)?;
        let scale = area.sqrt().recip();
        Ok(Self {
            vertices,
            weights,
            distances: distances.mapv(|d| (d * scale) as f32),
        })
    }
}

fn position_of_max(values: impl Iterator<Item = f64>) -> usize {
    let larger = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.enumerate().fold((0, f64::NEG_INFINITY), larger).0
}

/// Farthest-point sampling along edges: the samples, and the nearest of them to each vertex.
fn farthest_points(mesh: &TriMesh, start: usize) -> (Vec<usize>, Vec<Option<usize>>) {
    let positions = mesh.vertices();
    let mut adjacent = vec![Vec::new(); positions.len()];
    for edge in mesh.edges() {
        let [a, b] = edge.map(|v| v as usize);
        let length = vec3::norm(vec3::sub(positions[a], positions[b]));
        adjacent[a].push((b, length));
        adjacent[b].push((a, length));
    }
    let mut distances = vec![f64::INFINITY; positions.len()];
    let mut owners = vec![None; positions.len()];
    let (mut samples, mut next) = (Vec::new(), start);
    // Non-negative floats order like their bits.
    let mut queue = BinaryHeap::new();
    while samples.len() < COUNT && distances[next] > 0.0 {
        distances[next] = 0.0;
        queue.push(Reverse((0, next)));
        while let Some(Reverse((bits, v))) = queue.pop() {
            if bits != distances[v].to_bits() {
                continue;
            }
            owners[v] = Some(samples.len());
            for &(w, length) in &adjacent[v] {
                if distances[v] + length < distances[w] {
                    distances[w] = distances[v] + length;
                    queue.push(Reverse((distances[w].to_bits(), w)));
                }
            }
        }
        samples.push(next);
        next = position_of_max(distances.iter().copied());
    }
    (samples, owners)
}
