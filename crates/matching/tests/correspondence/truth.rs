//! Scores a map against known answers, as the Princeton protocol does (Kim, Lipman and Funkhouser 2011).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use isoshape_geometry::vec3::{add, norm, scale, sub};
use isoshape_geometry::{PointTree, TriMesh};
use isoshape_mesh_ops::{orient, perturb, resample, subdivide, vertex_normals};

/// The error is measured at every so many vertices of the template.
const STEP: usize = 10;

/// A mesh with triangles, an order and an orientation of its own, and its ties to the template
/// that all poses of its set share.
pub struct Remeshed {
    pub mesh: TriMesh,
    /// For each vertex of the template, the nearest here.
    pub from_template: Vec<usize>,
    neighbors: Vec<Vec<usize>>,
}

impl Remeshed {
    pub fn new(pose: &TriMesh, vertices: usize, seed: u64) -> Self {
        let template = perturb::rotate(pose, seed);
        // A little noise makes the simplifier choose other edges in each mesh.
        let noisy = perturb::noise(&subdivide(&template), 0.03, seed);
        let mesh = perturb::shuffle(&resample(&noisy, vertices).unwrap(), seed);
        let mut neighbors = vec![Vec::new(); mesh.vertices().len()];
        for [a, b] in mesh.edges() {
            neighbors[a as usize].push(b as usize);
            neighbors[b as usize].push(a as usize);
        }
        let tree = PointTree::new(mesh.vertices());
        let nearest = |&position| tree.nearest(position).unwrap();
        Self {
            from_template: template.vertices().iter().map(nearest).collect(),
            mesh,
            neighbors,
        }
    }

    /// The mean error of `map` x 100, over the root of the area.
    pub fn error(&self, other: &Self, map: &[usize]) -> f64 {
        let truths = self
            .from_template
            .iter()
            .zip(&other.from_template)
            .step_by(STEP);
        let count = truths.len() as f64;
        let errors = truths.map(|(&vertex, &image)| other.path(map[vertex], image));
        100.0 * errors.sum::<f64>() / count / other.mesh.area().sqrt()
    }

    /// The shortest way along edges, by A*; between pieces, the straight line.
    fn path(&self, from: usize, to: usize) -> f64 {
        let positions = self.mesh.vertices();
        let line = |a: usize, b: usize| norm(sub(positions[a], positions[b]));
        let mut reached = vec![f64::INFINITY; positions.len()];
        reached[from] = 0.0;
        let mut queue = BinaryHeap::from([(Reverse(0), from)]);
        while let Some((_, vertex)) = queue.pop() {
            if vertex == to {
                return reached[to];
            }
            for &next in &self.neighbors[vertex] {
                let length = reached[vertex] + line(vertex, next);
                if length < reached[next] {
                    reached[next] = length;
                    queue.push((Reverse((length + line(next, to)).to_bits()), next));
                }
            }
        }
        line(from, to)
    }
}

/// Another individual in the same pose: thicker here and thinner there by about 1% of the root of
/// its area, and stretched along one direction by an eighth.
pub fn other_build(pose: &TriMesh, seed: u64) -> TriMesh {
    let turned = perturb::rotate(pose, seed);
    let size = turned.area().sqrt();
    let normals = vertex_normals(&orient(&turned));
    let moved = turned
        .vertices()
        .iter()
        .zip(normals)
        .map(|(&position, normal)| {
            let wave = (7.0 * position[0] / size).sin() * (5.0 * position[1] / size).cos();
            let [x, y, z] = add(position, scale(normal, 0.01 * size * (0.6 + wave)));
            [x, y, 1.125 * z]
        });
    TriMesh::new(moved.collect(), turned.faces().to_vec()).unwrap()
}
