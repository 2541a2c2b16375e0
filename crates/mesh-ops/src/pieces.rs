//! Choosing among the connected pieces of a mesh.

use isoshape_geometry::{Pieces, TriMesh};

use crate::topology::compact;

/// A speck has less than this share of the area of the largest piece.
const SPECK: f64 = 1e-3;
/// Specks together have at most this share of the whole area.
const ALL_SPECKS: f64 = 0.02;

/// The repaired `mesh` without its specks, and how many there were.
///
/// A speck is a piece with less than 0.1% of the area of the largest one. Specks go smallest
/// first, and only up to 2% of the whole area, so a shape that consists of tiny pieces keeps them.
pub fn drop_specks(mesh: &TriMesh) -> (TriMesh, usize) {
    let pieces = mesh.pieces();
    if pieces.count == 1 {
        return (mesh.clone(), 0);
    }
    let areas = piece_areas(mesh, &pieces);
    let mut sorted: Vec<f64> = areas.iter().flatten().copied().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut limit = SPECK * sorted[sorted.len() - 1];
    let mut allowance = ALL_SPECKS * sorted.iter().sum::<f64>();
    for &area in sorted.iter().take_while(|&&area| area < limit) {
        allowance -= area;
        if allowance < 0.0 {
            // Pieces of about this size are part of the shape: keep them all, not an arbitrary few.
            limit = area / 2.0;
            break;
        }
    }
    let kept = Vec::from_iter(
        areas
            .iter()
            .map(|area| area.is_some_and(|area| area >= limit)),
    );
    (
        select(mesh, &pieces, &kept),
        sorted.partition_point(|&area| area < limit),
    )
}

/// The `count` pieces of `mesh` that have the most area; at least one. Of equal pieces, the earlier stay.
pub fn largest_pieces(mesh: &TriMesh, count: usize) -> TriMesh {
    let pieces = mesh.pieces();
    let areas = piece_areas(mesh, &pieces);
    let mut order = Vec::from_iter((0..pieces.count).filter_map(|at| Some((at, areas[at]?))));
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut kept = vec![false; pieces.count];
    (order.iter().take(count.max(1))).for_each(|&(piece, _)| kept[piece] = true);
    select(mesh, &pieces, &kept)
}

/// The area of each piece; none for an unused vertex.
pub(crate) fn piece_areas(mesh: &TriMesh, pieces: &Pieces) -> Vec<Option<f64>> {
    let mut areas = vec![None; pieces.count];
    for (face, area) in mesh.faces().iter().zip(mesh.face_areas()) {
        *areas[pieces.of_vertex[face[0] as usize] as usize].get_or_insert(0.0) += area;
    }
    areas
}

fn select(mesh: &TriMesh, pieces: &Pieces, kept: &[bool]) -> TriMesh {
    let mut faces = mesh.faces().to_vec();
    faces.retain(|face| kept[pieces.of_vertex[face[0] as usize] as usize]);
    compact(mesh.vertices(), faces).0
}
