//! Choosing among the connected pieces of a mesh.

use isoshape_geometry::vec3::{add, norm, scale, sub};
use isoshape_geometry::{Pieces, TriMesh};

use crate::topology::{Point, compact};

/// A speck has less than this share of the area of the largest piece.
const SPECK: f64 = 1e-3;
/// Specks together have at most this share of the whole area.
const ALL_SPECKS: f64 = 0.02;

/// Areas that differ by less than this share may differ by rounding alone.
const EQUAL: f64 = 1e-3;
/// Lots run from 0 to 1 this many times in a distance of √area: too fast to favour a region, and
/// too slowly for rounding to change them.
const LOT_SHELLS: f64 = 101.0;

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

/// The `count` pieces of `mesh` that have the most area; at least one.
///
/// Of pieces that are equal to 0.1%, such as the leaves of a tree, those that stay are spread over
/// the shape, and are the same however it is ordered, turned or scaled.
pub fn largest_pieces(mesh: &TriMesh, count: usize) -> TriMesh {
    let pieces = mesh.pieces();
    let areas = piece_areas(mesh, &pieces);
    let lots = lots(mesh, &pieces, &areas);
    let merit = |piece: usize| Some((piece, areas[piece]? * (1.0 + EQUAL * lots[piece])));
    let mut order = Vec::from_iter((0..pieces.count).filter_map(merit));
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut kept = vec![false; pieces.count];
    for &(piece, _) in order.iter().take(count.max(1)) {
        kept[piece] = true;
    }
    select(mesh, &pieces, &kept)
}

/// For each piece a number from 0 to 1, which looks random but follows from its distance to the
/// centroid of the surface.
fn lots(mesh: &TriMesh, pieces: &Pieces, areas: &[Option<f64>]) -> Vec<f64> {
    let mut moments = vec![[0.0; 3]; pieces.count];
    let vertices = mesh.vertices().iter().zip(mesh.vertex_areas());
    for ((&position, area), &piece) in vertices.zip(&pieces.of_vertex) {
        moments[piece as usize] = add(moments[piece as usize], scale(position, area));
    }
    let total: f64 = areas.iter().flatten().sum();
    let centroid = scale(moments.iter().copied().fold([0.0; 3], add), total.recip());
    let lot = |(moment, area): (Point, &Option<f64>)| match area {
        Some(area) if *area > 0.0 => {
            let distance = norm(sub(scale(moment, area.recip()), centroid));
            (LOT_SHELLS * distance / total.sqrt()).fract()
        }
        _ => 0.0,
    };
    moments.into_iter().zip(areas).map(lot).collect()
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
