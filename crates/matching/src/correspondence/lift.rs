//! From results on the proxies to results at every vertex.

use isoshape_geometry::PointTree;
use isoshape_geometry::connectivity::Buckets;
use isoshape_geometry::vec3::{dot, norm, sub};
use rayon::prelude::*;

use super::deformation::rise;
use super::given::Point;
use super::motion::Motion;
use super::shape::Shape;

/// For each vertex of the first caller's mesh, a vertex of the second's.
///
/// A vertex moves with its cell, which has a `forward` image and one of the `motions`, and takes
/// the vertex nearest to where it lands. So the map is as fine as the meshes, not as the proxies.
pub(super) fn lift_map(
    first: &Shape,
    second: &Shape,
    forward: &[usize],
    motions: &[Motion],
) -> Vec<usize> {
    let (targets, proxy) = (second.given.mesh.vertices(), &second.proxy);
    let mut members = Vec::from_iter(second.cells.iter().map(|&cell| cell as u32).zip(0_u32..));
    members.extend(stand_ins(second));
    let members = Buckets::new(proxy.len(), members.into_iter());
    let positions = |cell: &[u32]| {
        cell.iter()
            .map(|&vertex| targets[vertex as usize])
            .collect()
    };
    let points: Vec<Vec<Point>> = members.iter().map(positions).collect();
    let trees = Vec::from_iter(points.iter().map(|points| PointTree::new(points)));

    let image = |(vertex, &cell): (usize, &usize)| {
        let (motion, image) = (&motions[cell], forward[cell]);
        // Where the shapes differ in girth the cell lands above or below the surface.
        let height = rise(motion, &first.proxy, proxy, [cell, image]);
        let position = sub(motion.position(first.given.mesh.vertices()[vertex]), height);
        let normal = motion.normal(first.given.normals[vertex]);

        let gap_to_cell = |cell| proxy.square_gap(cell, position, normal);
        let cell = proxy.graph.descend(image, gap_to_cell);
        let member = members.of(cell as u32)[trees[cell].nearest(position).unwrap_or(0)];
        let gap = |target: usize| norm(sub(targets[target], position));
        second.given.to_input[second.given.graph.descend(member as usize, gap)]
    };
    let images: Vec<usize> = first.cells.par_iter().enumerate().map(image).collect();
    first
        .given
        .from_input
        .iter()
        .map(|&vertex| images[vertex])
        .collect()
}

/// For each cell that holds no vertex, as where a mesh is coarser than its proxy, the nearest.
fn stand_ins(shape: &Shape) -> Vec<(u32, u32)> {
    let mut member = vec![None; shape.proxy.len()];
    for (vertex, &cell) in shape.cells.iter().enumerate() {
        member[cell] = Some(vertex);
    }
    let positions = shape.given.mesh.vertices();
    let mut tree = None;
    let mut stand_ins = Vec::new();
    for cell in (0..member.len()).filter(|&cell| member[cell].is_none()) {
        let centre = shape.proxy.positions[cell];
        let beside = shape
            .proxy
            .graph
            .neighbors(cell)
            .find_map(|next| member[next]);
        let start = beside.or_else(|| {
            let tree = tree.get_or_insert_with(|| PointTree::new(positions));
            tree.nearest(centre)
        });
        let gap = |vertex: usize| norm(sub(positions[vertex], centre));
        let nearest = shape.given.graph.descend(start.unwrap_or(0), gap);
        stand_ins.push((cell as u32, nearest as u32));
    }
    stand_ins
}

/// The `values` of a proxy's vertices at those of the caller's mesh, by Shepard's interpolation.
pub(super) fn lift_values(shape: &Shape, values: &[f64]) -> Vec<f64> {
    /// Keeps the weight of a proxy vertex finite at that vertex.
    const LEAST_SQUARE: f64 = 1e-4;
    let interpolate = |&vertex: &usize| {
        let (cell, position) = (shape.cells[vertex], shape.given.mesh.vertices()[vertex]);
        let (mut sum, mut total) = (0.0, 0.0);
        for near in shape.proxy.graph.neighbors(cell).chain([cell]) {
            let step = sub(shape.proxy.positions[near], position);
            let weight = (dot(step, step) + LEAST_SQUARE).powi(-2);
            sum += weight * values[near];
            total += weight;
        }
        sum / total
    };
    shape.given.from_input.par_iter().map(interpolate).collect()
}
