use isoshape_geometry::TriMesh;
use isoshape_geometry::vec3::{add, cross, norm, scale, sub};

use crate::topology::{Buckets, Edges, NONE, assemble, ends, open_vertices};

/// A small hole has at most this many edges.
const EDGES: usize = 12;

/// A small hole has at most this share of the area of its piece.
const SHARE: f64 = 0.02;

/// The repaired `mesh` with its small holes closed, and how many there were.
///
/// A small hole has at most 12 edges and 2% of the area of its piece: a few missing faces, or a
/// crack. One of three edges gets a face, and a larger one a fan around a new vertex. Old
/// vertices and faces keep their indices.
pub fn close_holes(mesh: &TriMesh) -> (TriMesh, usize) {
    if !open_vertices(mesh.vertices().len(), mesh.faces()).contains(&true) {
        return (mesh.clone(), 0);
    }
    let pieces = mesh.pieces();
    let piece = |v: u32| pieces.of_vertex[v as usize] as usize;
    let mut areas = vec![0.0; pieces.count];
    for (face, area) in mesh.faces().iter().zip(mesh.face_areas()) {
        areas[piece(face[0])] += area;
    }
    let (mut vertices, mut faces) = mesh.clone().into_parts();
    let mut closed = 0;
    for_each_border(mesh, |border| {
        // The rim of a single face is no hole.
        if border.len() > EDGES
            || border
                .iter()
                .all(|step| step.side / 3 == border[0].side / 3)
        {
            return;
        }
        let at = |v: u32| mesh.vertices()[v as usize];
        let mean = |sum, step: &Step| add(sum, scale(at(step.from), 1.0 / border.len() as f64));
        let centre = border.iter().fold([0.0; 3], mean);
        let sides = || border.iter().map(|step| ends(mesh.faces(), step.side));
        let fan = sides().map(|[a, b]| norm(cross(sub(at(a), centre), sub(at(b), centre))) / 2.0);
        if fan.sum::<f64>() > SHARE * areas[piece(border[0].from)] {
            return;
        }
        if let [first, second, third] = border {
            let [a, b] = ends(mesh.faces(), first.side);
            faces.push([b, a, first.from ^ second.from ^ third.from ^ a ^ b]);
        } else {
            faces.extend(sides().map(|[a, b]| [b, a, vertices.len() as u32]));
            vertices.push(centre);
        }
        closed += 1;
    });
    (assemble(vertices, faces), closed)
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
