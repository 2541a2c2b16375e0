use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{add, cross, norm, scale, sub, unit};

use crate::pieces::piece_areas;
use crate::topology::{Buckets, Edges, NONE, Point, assemble, ends, open_vertices};

/// A small hole has at most this many corners.
const CORNERS: usize = 12;

/// A border that turns by less than this angle, in radians, has no corner: the vertex only
/// subdivides an edge.
const STRAIGHT: f64 = 0.01;

/// A small hole has at most this share of the area of its piece.
const SHARE: f64 = 0.02;

/// Small holes together have at most this share. A sheet with more is a grille, and keeps them.
const ALL_HOLES: f64 = 0.15;

/// The repaired `mesh` with its small holes closed, and how many there were.
///
/// A small hole has at most 12 corners and 2% of the area of its piece: a few missing faces, or a
/// crack. They stay if together they have over 15%. One of three edges gets a face, and a larger one a fan around a new vertex. Old
/// vertices and faces keep their indices.
pub fn close_holes(mesh: &TriMesh) -> (TriMesh, usize) {
    if !open_vertices(mesh.vertices().len(), mesh.faces()).contains(&true) {
        return (mesh.clone(), 0);
    }
    let pieces = mesh.pieces();
    let areas = piece_areas(mesh, &pieces);
    let mut holes = Vec::new();
    let mut missing = vec![0.0; pieces.count];
    for_each_border(mesh, |border| {
        let piece = pieces.of_vertex[border[0].from as usize] as usize;
        let area = areas[piece].unwrap_or(0.0);
        if let Some(hole) = Hole::new(mesh, border).filter(|hole| hole.area <= SHARE * area) {
            missing[piece] += hole.area / area;
            holes.push((piece, hole));
        }
    });
    holes.retain(|&(piece, _)| missing[piece] <= ALL_HOLES);
    let (mut vertices, mut faces) = mesh.clone().into_parts();
    for (_, hole) in &holes {
        if let [[a, b], [c, d], _] = hole.sides[..] {
            faces.push([b, a, if c == a || c == b { d } else { c }]);
        } else {
            faces.extend(
                hole.sides
                    .iter()
                    .map(|&[a, b]| [b, a, vertices.len() as u32]),
            );
            vertices.push(hole.centre);
        }
    }
    (assemble(vertices, faces), holes.len())
}

/// A border with few corners.
struct Hole {
    /// As the faces around it have them.
    sides: Vec<[u32; 2]>,
    centre: Point,
    /// Of the fan around the centre.
    area: f64,
}

impl Hole {
    fn new(mesh: &TriMesh, border: &[Step]) -> Option<Self> {
        let at = |v: u32| mesh.vertices()[v as usize];
        let direction = |i: usize| {
            let [from, to] = [i, i + 1].map(|i| at(border[i % border.len()].from));
            unit(sub(to, from))
        };
        let is_corner = |&i: &usize| norm(sub(direction(i), direction(i + 1))) > STRAIGHT;
        let corners = || (0..border.len()).filter(is_corner);
        let is_rim_of_one_face = border
            .iter()
            .all(|step| step.side / 3 == border[0].side / 3);
        // A circle of very many edges is straight at each vertex.
        let count = corners().take(CORNERS + 1).count();
        if is_rim_of_one_face || !(2..=CORNERS).contains(&count) {
            return None;
        }
        let positions = corners().map(|i| at(border[(i + 1) % border.len()].from));
        let centre = scale(positions.fold([0.0; 3], add), 1.0 / count as f64);
        let sides: Vec<[u32; 2]> = border
            .iter()
            .map(|step| ends(mesh.faces(), step.side))
            .collect();
        let area = |&[a, b]: &[u32; 2]| norm(cross(sub(at(a), centre), sub(at(b), centre))) / 2.0;
        Some(Self {
            area: sides.iter().map(area).sum(),
            centre,
            sides,
        })
    }
}

/// An open side, walked in either direction.
struct Step {
    from: u32,
    side: u32,
}

/// Visits each simple loop of open edges, so that holes that meet at a vertex are told apart.
fn for_each_border(mesh: &TriMesh, mut visit: impl FnMut(&[Step])) {
    let (count, faces) = (mesh.vertices().len(), mesh.faces());
    let edges = Edges::new(count, faces);
    let open: Vec<u32> = edges
        .iter()
        .filter(|sides| sides.len() == 1)
        .map(|sides| sides[0].id)
        .collect();
    let exits = Buckets::new(
        count,
        open.iter()
            .flat_map(|&side| ends(faces, side).map(|v| (v, side))),
    );
    let mut exits: Vec<_> = exits.iter().map(|sides| sides.iter()).collect();
    let mut walked = vec![false; 3 * faces.len()];
    let mut place = vec![NONE; count];
    let mut path: Vec<Step> = Vec::new();
    for &first in &open {
        let [mut at, _] = ends(faces, first);
        loop {
            if place[at as usize] != NONE {
                let border = path.split_off(place[at as usize] as usize);
                border
                    .iter()
                    .for_each(|step| place[step.from as usize] = NONE);
                visit(&border);
            }
            if let Some(&side) = exits[at as usize].find(|&&side| !walked[side as usize]) {
                walked[side as usize] = true;
                place[at as usize] = path.len() as u32;
                path.push(Step { from: at, side });
                let [a, b] = ends(faces, side);
                at ^= a ^ b;
            } else if let Some(step) = path.pop() {
                // A dead end, at a non-manifold edge.
                at = step.from;
                place[at as usize] = NONE;
            } else {
                break;
            }
        }
    }
}
