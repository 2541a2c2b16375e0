//! The coarse stand-in for a shape, on which the map is found.

use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{add, dot, norm, scale, sub};
use isoshape_mesh_ops::{close_holes, drop_specks, resample, vertex_normals};
use isoshape_spectral::{Discretization, Eigensolver, HeatGeodesics, Laplacian};
use ndarray::{Array2, s};

use super::Error;
use super::given::{Point, ranks};
use super::graph::Graph;
use super::join::join_pieces;
use super::nearest::nearest_both_ways;
use super::sampling::farthest_first;

/// Edges are then about 0.028 long. More vertices cost time and did not lower the error.
pub(super) const VERTICES: usize = 1500;
/// The first vertices, from which distances along the surface are known.
pub(super) const NODES: usize = 200;
/// Eigenfunctions, with the constant one.
pub(super) const MODES: usize = 80;
/// The length that a unit change of normal counts for, which keeps the two sides of an ear apart.
const NORMAL_LENGTH: f64 = 0.015;
/// Curvature is measured at a vertex, and after this many steps of averaging with the neighbours.
const SMOOTHING_STEPS: [usize; 2] = [0, 5];
/// About the radius of a limb. Curvature is levelled off above it, so that no spike dominates.
const TYPICAL_RADIUS: f64 = 0.04;

/// A shape of about unit area, in one piece. Its vertices are in farthest-point order, so the
/// first so many of them are always an even sample.
pub(super) struct Proxy {
    pub positions: Vec<Point>,
    pub normals: Vec<Point>,
    pub graph: Graph,
    /// The mean curvature at a fine and a coarse scale, from -π/2 to π/2.
    pub curvatures: Vec<[f32; 2]>,
    /// They sum to 1.
    pub masses: Vec<f32>,
    pub eigenvalues: Vec<f32>,
    /// A row for each vertex; orthonormal under the masses.
    pub modes: Array2<f32>,
    /// Along the surface, from each node (a row each) to each vertex.
    pub distances: Array2<f32>,
    geodesics: HeatGeodesics,
}

impl Proxy {
    /// Of a repaired mesh of unit area that is wound outwards.
    pub fn new(mesh: &TriMesh) -> Result<Self, Error> {
        let (whole, _) = drop_specks(mesh);
        let (closed, _) = close_holes(&whole);
        let mesh = in_sampling_order(&resample(&closed, VERTICES)?)?;
        let normals = vertex_normals(&mesh);
        let joined = join_pieces(&mesh, (VERTICES as f64).sqrt().recip())?;

        let laplacian = Laplacian::new(&joined, Discretization::Delaunay)?;
        let spectrum = Eigensolver::default().solve(&laplacian, MODES)?;
        let geodesics = HeatGeodesics::new(&laplacian)?;
        let nodes = Vec::from_iter(0..NODES.min(normals.len()));
        let area = spectrum.area();
        Ok(Self {
            positions: mesh.vertices().to_vec(),
            graph: Graph::new(&joined),
            curvatures: curvatures(&mesh, &normals),
            normals,
            masses: spectrum.masses().mapv(|mass| (mass / area) as f32).to_vec(),
            eigenvalues: spectrum.eigenvalues().mapv(|x| (x * area) as f32).to_vec(),
            modes: spectrum.eigenvectors().mapv(|x| (x * area.sqrt()) as f32),
            distances: geodesics.distances(&nodes)?.mapv(|x| x as f32),
            geodesics,
        })
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn nodes(&self) -> usize {
        self.distances.nrows()
    }

    /// How far `vertex` is from a point with a normal, squared.
    pub fn square_gap(&self, vertex: usize, position: Point, normal: Point) -> f64 {
        let step = sub(self.positions[vertex], position);
        let turn = scale(sub(self.normals[vertex], normal), NORMAL_LENGTH);
        dot(step, step) + dot(turn, turn)
    }

    /// The share of the area that each of the first `samples` vertices stands for.
    pub fn sample_areas(&self, samples: usize) -> Vec<f32> {
        if samples >= self.len() {
            return self.masses.clone();
        }
        let points = oriented_points(&self.positions, &self.normals);
        let owners = nearest_both_ways(points.view(), points.slice(s![..samples, ..])).forward;
        let mut areas = vec![0.0; samples];
        for (owner, mass) in owners.into_iter().zip(&self.masses) {
            areas[owner] += mass;
        }
        areas
    }

    /// Along the surface, from each of the `sources` (a row each) to each vertex.
    pub fn distances_from(&self, sources: &[usize]) -> Result<Array2<f32>, Error> {
        Ok(self.geodesics.distances(sources)?.mapv(|x| x as f32))
    }
}

/// A row for each point, such that distances between rows are those of [`Proxy::square_gap`].
fn oriented_points(positions: &[Point], normals: &[Point]) -> Array2<f32> {
    Array2::from_shape_fn((positions.len(), 6), |(point, column)| match column {
        0..3 => positions[point][column] as f32,
        _ => (NORMAL_LENGTH * normals[point][column - 3]) as f32,
    })
}

fn in_sampling_order(mesh: &TriMesh) -> Result<TriMesh, Error> {
    let positions = mesh.vertices();
    let points = oriented_points(positions, &vertex_normals(mesh));
    let outermost = (0..positions.len()).max_by_key(|&vertex| norm(positions[vertex]).to_bits());
    let order = farthest_first(points.t(), outermost.unwrap_or(0), positions.len());
    let rank = ranks(&order);
    let renumbered = |face: &[u32; 3]| face.map(|vertex| rank[vertex as usize]);
    Ok(TriMesh::new(
        order.iter().map(|&vertex| positions[vertex]).collect(),
        mesh.faces().iter().map(renumbered).collect(),
    )?)
}

fn curvatures(mesh: &TriMesh, normals: &[Point]) -> Vec<[f32; 2]> {
    let positions = mesh.vertices();
    let edges = Vec::from_iter(mesh.edges().iter().map(|edge| edge.map(|end| end as usize)));
    // κ = Σ Δn·Δp / Σ Δp·Δp over the edges nearby. These are the two sums.
    let mut sums = vec![[0.0; 3]; positions.len()];
    for &[a, b] in &edges {
        let step = sub(positions[a], positions[b]);
        let terms = [dot(sub(normals[a], normals[b]), step), dot(step, step), 0.0];
        (sums[a], sums[b]) = (add(sums[a], terms), add(sums[b], terms));
    }
    let scales = SMOOTHING_STEPS.map(|steps| {
        let mut sums = sums.clone();
        for _ in 0..steps {
            let before = sums.clone();
            for &[a, b] in &edges {
                (sums[a], sums[b]) = (add(sums[a], before[b]), add(sums[b], before[a]));
            }
        }
        sums
    });
    let levelled = |[turn, length, _]: Point| (TYPICAL_RADIUS * turn).atan2(length) as f32;
    let both_scales = |vertex: usize| scales.each_ref().map(|sums| levelled(sums[vertex]));
    (0..positions.len()).map(both_scales).collect()
}
