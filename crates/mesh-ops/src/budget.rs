//! How many vertices a shape needs.

use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{add, cross, norm, sub, unit};

use crate::pieces::piece_areas;
use crate::topology::{Edges, gather, open_vertices};

/// Vertices for each unit of thinness. With fewer, the spectrum of a wire or a chain depends on
/// where they happen to fall.
const VERTICES_PER_THINNESS: f64 = 4.0;

/// Vertices for each handle: a square hole through a plate has 8, and needs rings of more around each rim.
const VERTICES_PER_HANDLE: f64 = 48.0;

/// The sum of `need(piece, area)` over the pieces, each weighted by its area over the largest:
/// small pieces have no part in the low spectrum.
fn weighted_sum(areas: &[Option<f64>], need: impl Fn(usize, f64) -> f64) -> f64 {
    let largest = areas.iter().flatten().copied().fold(0.0, f64::max);
    let weighted = |(piece, area): (usize, &Option<f64>)| {
        let area = area.filter(|&area| area > 0.0)?;
        Some(need(piece, area) * area / largest)
    };
    areas.iter().enumerate().filter_map(weighted).sum()
}

/// The vertices that the genus needs, and at least `least`. An open mesh has half a handle for
/// each hole.
pub(crate) fn vertices_for_handles(mesh: &TriMesh, least: usize) -> usize {
    let pieces = mesh.pieces();
    // A bound that spares most meshes a table of edges: there are about 3/2 edges for each face,
    // and half of one more for each open vertex.
    let open = open_vertices(mesh.vertices().len(), mesh.faces());
    let gained = 4 * pieces.count + mesh.faces().len() + open.iter().filter(|&&open| open).count();
    let most_handles = gained.saturating_sub(2 * mesh.vertices().len()) / 4;
    if VERTICES_PER_HANDLE * most_handles as f64 <= least as f64 {
        return least;
    }
    // V - E + F = 2 - 2 genus
    let mut euler = vec![0_i64; pieces.count];
    let piece = |v: u32| pieces.of_vertex[v as usize] as usize;
    for &piece in &pieces.of_vertex {
        euler[piece as usize] += 1;
    }
    for sides in Edges::new(mesh.vertices().len(), mesh.faces()).iter() {
        euler[piece(mesh.faces()[sides[0].face() as usize][0])] -= 1;
    }
    for face in mesh.faces() {
        euler[piece(face[0])] += 1;
    }
    let genus = |piece: usize, _| ((2 - euler[piece]) / 2).max(0) as f64;
    let handles = weighted_sum(&piece_areas(mesh, &pieces), genus);
    least.max((VERTICES_PER_HANDLE * handles) as usize)
}

/// The vertices that the thinness needs. That is (∫ |H|)² / area, for the mean curvature H: 4π
/// for a sphere, and π/2 times length over radius for a wire.
pub(crate) fn vertices_for_thinness(mesh: &TriMesh) -> usize {
    // The gradient of the area at a vertex is 2 H times the vertex's area, in any winding.
    let mut gradients = vec![[0.0; 3]; mesh.vertices().len()];
    for &face in mesh.faces() {
        let [a, b, c] = gather(mesh.vertices(), face);
        let normal = unit(cross(sub(b, a), sub(c, a)));
        for (v, opposite) in face.into_iter().zip([sub(c, b), sub(a, c), sub(b, a)]) {
            let twice = &mut gradients[v as usize];
            *twice = add(*twice, cross(normal, opposite));
        }
    }
    let pieces = mesh.pieces();
    let mut curvatures = vec![0.0; pieces.count];
    for (&piece, twice) in pieces.of_vertex.iter().zip(gradients) {
        curvatures[piece as usize] += norm(twice) / 4.0;
    }
    let thinness = |piece: usize, area: f64| curvatures[piece].powi(2) / area;
    (VERTICES_PER_THINNESS * weighted_sum(&piece_areas(mesh, &pieces), thinness)) as usize
}
