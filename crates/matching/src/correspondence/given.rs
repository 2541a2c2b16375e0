//! A mesh as the caller gave it, in a form that does not depend on its order, place or size.

use isoshape_geometry::vec3::{add, norm, scale, sub};
use isoshape_geometry::{PointTree, TriMesh};
use isoshape_mesh_ops::{orient, repair, vertex_normals};

use super::Error;
use super::graph::Graph;

pub(super) type Point = [f64; 3];

/// Beyond this distance from the centre, at unit area, single precision cannot tell neighbours apart.
const LARGEST_EXTENT: f64 = 100.0;

/// The repaired mesh: centred, of unit area, wound outwards, and sorted by position.
pub(super) struct Given {
    pub mesh: TriMesh,
    pub normals: Vec<Point>,
    pub graph: Graph,
    /// The root of the area, in the caller's units.
    pub unit: f64,
    /// For each of the caller's vertices, a vertex of `mesh`. One that no face uses gets the nearest.
    pub from_input: Vec<usize>,
    /// For each vertex of `mesh`, the first of the caller's that became it.
    pub to_input: Vec<usize>,
}

impl Given {
    pub fn new(input: &TriMesh) -> Result<Self, Error> {
        let repaired = repair(input)?;
        let positions = repaired.mesh.vertices();
        let mut order = Vec::from_iter(0..positions.len());
        order.sort_by(|&a, &b| {
            let order = positions[a].partial_cmp(&positions[b]);
            order.expect("coordinates are finite")
        });
        let rank = ranks(&order);
        let renumbered = |face: &[u32; 3]| {
            let mut face = face.map(|vertex| rank[vertex as usize]);
            let lowest = (0..3).min_by_key(|&corner| face[corner]);
            face.rotate_left(lowest.unwrap_or(0));
            face
        };
        let mut faces = Vec::from_iter(repaired.mesh.faces().iter().map(renumbered));
        faces.sort_unstable();
        let sorted = Vec::from_iter(order.iter().map(|&vertex| positions[vertex]));
        let sorted = TriMesh::new(sorted, faces)?;

        let mut tree = None;
        let mut from_input = Vec::with_capacity(input.vertices().len());
        for (kept, &position) in repaired.vertex_map.iter().zip(input.vertices()) {
            from_input.push(match *kept {
                Some(vertex) => rank[vertex as usize] as usize,
                None => {
                    let tree = tree.get_or_insert_with(|| PointTree::new(sorted.vertices()));
                    tree.nearest(position).unwrap_or(0)
                }
            });
        }
        let sources = repaired.input_vertices();

        let unit = sorted.area().sqrt();
        let mesh = orient(&normalized(&sorted, unit)?);
        Ok(Self {
            normals: vertex_normals(&mesh),
            graph: Graph::new(&mesh),
            mesh,
            unit,
            from_input,
            to_input: order.iter().map(|&vertex| sources[vertex]).collect(),
        })
    }
}

/// The place of each item in `order`, which holds each once.
pub(super) fn ranks(order: &[usize]) -> Vec<u32> {
    let mut ranks = vec![0; order.len()];
    for (place, &item) in (0..).zip(order) {
        ranks[item] = place;
    }
    ranks
}

fn normalized(mesh: &TriMesh, unit: f64) -> Result<TriMesh, Error> {
    let mut centre = [0.0; 3];
    for (&position, area) in mesh.vertices().iter().zip(mesh.vertex_areas()) {
        centre = add(centre, scale(position, area / (unit * unit)));
    }
    let place = |&position: &Point| scale(sub(position, centre), 1.0 / unit);
    let positions = Vec::from_iter(mesh.vertices().iter().map(place));
    let extent = positions.iter().copied().map(norm).fold(0.0, f64::max);
    if extent > LARGEST_EXTENT {
        return Err(Error::Scattered { extent });
    }
    Ok(TriMesh::new(positions, mesh.faces().to_vec())?)
}
