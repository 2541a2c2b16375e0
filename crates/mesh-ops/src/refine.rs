use std::collections::BinaryHeap;

use isoshape_geometry::{TriMesh, vec3};

use crate::simplify::{check_budget, measure};
use crate::topology::{Edges, Face, Point, assemble, ends, gather, is_collapsed};
use crate::{Error, simplify};

fn midpoint(a: Point, b: Point) -> Point {
    vec3::add(vec3::scale(a, 0.5), vec3::scale(b, 0.5))
}

/// Splits every face into four at the midpoints of its edges, leaving the surface as it is.
///
/// The old vertices come first, and face `f` becomes faces `4f` to `4f + 3`.
pub fn subdivide(mesh: &TriMesh) -> TriMesh {
    let mut vertices = mesh.vertices().to_vec();
    // A collapsed face has no edges, and so stays on its own corners.
    let mut middles = mesh.faces().to_vec();
    for sides in Edges::new(vertices.len(), mesh.faces()).iter() {
        for side in sides {
            middles.as_flattened_mut()[side.id as usize] = vertices.len() as u32;
        }
        let [a, b] = ends(mesh.faces(), sides[0].id).map(|v| vertices[v as usize]);
        vertices.push(midpoint(a, b));
    }
    let faces = mesh
        .faces()
        .iter()
        .zip(middles)
        .flat_map(|(&[a, b, c], [ab, bc, ca])| {
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        });
    assemble(vertices, faces.collect())
}

/// Brings a repaired mesh to `vertices` vertices, from above or below.
///
/// The longest edges are split, which leaves the surface as it is, until there are enough
/// vertices and no edge is far longer than the budget allows. Then [`simplify`] takes away any
/// excess. So a box of 12 triangles, a part made of slivers and a fine scan of the same surface
/// all get about the same spectrum.
pub fn resample(mesh: &TriMesh, vertices: usize) -> Result<TriMesh, Error> {
    check_budget(vertices)?;
    let area = measure(mesh)?;
    // About twice the side of the equilateral triangles that would cover the surface.
    let limit = 2.0 * (area / vertices as f64).sqrt();
    let round = |mesh: &TriMesh| {
        // Slivers need many splits, of which simplifying undoes most; bound the detour.
        let most = mesh
            .vertices()
            .len()
            .max(vertices)
            .saturating_add(vertices.saturating_mul(8));
        match split_longest(mesh, limit, vertices, most) {
            Some(split) => Ok((simplify(&split, vertices)?, split.vertices().len() == most)),
            None => Ok((simplify(mesh, vertices)?, false)),
        }
    };
    let resampled = match round(mesh)? {
        (mesh, true) => round(&mesh)?.0,
        (mesh, false) => mesh,
    };
    if mesh.vertices().len() <= vertices && (resampled.area() / area - 1.0).abs() > 0.01 {
        // Ribbons narrower than any face can be: long faces are better than another surface.
        return Ok(split_longest(mesh, limit, vertices, vertices).unwrap_or_else(|| mesh.clone()));
    }
    Ok(resampled)
}

/// Bisects the longest edge until there are `least` vertices and no edge is over `limit`, or
/// there are `most`. Returns `None` if that is already so.
fn split_longest(mesh: &TriMesh, limit: f64, least: usize, most: usize) -> Option<TriMesh> {
    // Squared lengths are not negative, so their bits order as they do. With the ends as the
    // tie-break, all faces on an edge leave the queue in a row and no crack opens.
    let longest = |vertices: &[Point], [a, b, c]: Face| {
        let side = |face: Face| {
            let edge = vec3::sub(vertices[face[0] as usize], vertices[face[1] as usize]);
            (
                vec3::dot(edge, edge).to_bits(),
                [face[0].min(face[1]), face[0].max(face[1])],
                face,
            )
        };
        side([a, b, c]).max(side([b, c, a])).max(side([c, a, b]))
    };
    let limit = (limit * limit).to_bits();
    let short = if mesh.vertices().len() < least {
        0
    } else {
        limit
    };
    let is_short = |&face: &Face| {
        let [a, b, c] = gather(mesh.vertices(), face);
        let sides = [vec3::sub(a, b), vec3::sub(b, c), vec3::sub(c, a)];
        sides
            .iter()
            .all(|&side| vec3::dot(side, side).to_bits() <= short)
            || is_collapsed(face)
    };
    if mesh.faces().iter().all(is_short) {
        return None;
    }
    let mut vertices = mesh.vertices().to_vec();
    let (mut faces, long): (Vec<Face>, Vec<Face>) =
        mesh.faces().iter().copied().partition(is_short);
    let mut queue: BinaryHeap<_> = long
        .into_iter()
        .map(|face| longest(&vertices, face))
        .collect();
    while let Some(&(length, edge, _)) = queue.peek() {
        if vertices.len() >= if length > limit { most } else { least } {
            break;
        }
        let middle = vertices.len() as u32;
        vertices.push(midpoint(
            vertices[edge[0] as usize],
            vertices[edge[1] as usize],
        ));
        let mut halves = Vec::new();
        while let Some(&(_, _, [a, b, c])) = queue.peek().filter(|top| top.1 == edge) {
            queue.pop();
            halves.extend([[a, middle, c], [middle, b, c]]);
        }
        queue.extend(halves.into_iter().map(|face| longest(&vertices, face)));
    }
    faces.extend(queue.into_iter().map(|(_, _, face)| face));
    Some(assemble(vertices, faces))
}
