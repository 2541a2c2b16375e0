//! Edge collapse under quadric error, in passes over flat arrays instead of a priority queue.

mod collapse;
mod quadric;

use isoshape_geometry::vec3::{add, cross, norm, scale, sub, unit};
use isoshape_geometry::{DisjointSets, TriMesh};

use self::collapse::{Collapser, Rules};
use self::quadric::{Quadric, form};
use crate::Error;
use crate::pieces::piece_areas;
use crate::repair::check_scale;
use crate::topology::{
    Buckets, Edges, Face, Point, assemble, bounds, ends, gather, is_collapsed, open_vertices,
};

/// The weight of distance along the surface against distance from it. More gives rounder
/// triangles and less keeps creases better; the spectrum changes little from 0.001 to 0.01.
const SPREAD: f64 = 0.004;

/// A detail is this share of the spacing of the vertices. On a tube that they can just go round,
/// it leaves about 20 sides.
const DETAIL: f64 = 0.01;

/// Passes over details stop when they take less than one vertex in this many.
const LEAST_HEADWAY: usize = 16;

/// The vertices of a tetrahedron, the least that a closed piece can have.
const PIECE: usize = 4;

/// A mesh of up to this many vertices stays in the processor's cache, in whatever order.
const CACHED: usize = 30_000;

pub(crate) fn check_budget(vertices: usize) -> Result<(), Error> {
    if vertices < PIECE {
        Err(Error::Budget { vertices })
    } else {
        Ok(())
    }
}

/// Collapses edges of a repaired mesh until it has at most `max_vertices`; a mesh within the
/// budget comes back as it is.
///
/// Area, creases, borders and thin parts are kept, and so the low spectrum. Only vertices that
/// share an edge merge, so near parts are never glued. Holes much smaller than the new faces
/// close; other topology changes only if the budget leaves no choice. Pieces are lost, smallest
/// first, only if there are more than `max_vertices` / 5. Time is linear in the size of the mesh.
pub fn simplify(mesh: &TriMesh, max_vertices: usize) -> Result<TriMesh, Error> {
    check_budget(max_vertices)?;
    if mesh.vertices().len() <= max_vertices {
        return Ok(mesh.clone());
    }
    collapsed(mesh, max_vertices, |collapser| {
        let mut rules = Rules::Shape;
        while collapser.vertex_count() > max_vertices {
            let progressed = collapser.pass(max_vertices, rules);
            rules = match (progressed, rules) {
                (true, Rules::Shape | Rules::Topology) => Rules::Shape,
                (true, Rules::Pieces) | (false, Rules::Shape) => Rules::Topology,
                (false, Rules::Topology | Rules::Pieces) => Rules::Pieces,
            };
        }
    })
}

/// Collapses only the details that a mesh of `vertices` vertices could not show anyway, such as
/// the narrow sides of slivers.
pub(crate) fn drop_details(mesh: &TriMesh, vertices: usize) -> Result<TriMesh, Error> {
    let distance = DETAIL / (vertices as f64).sqrt();
    collapsed(mesh, vertices, |collapser| {
        while collapser.pass_within(distance) > collapser.vertex_count() / LEAST_HEADWAY {}
    })
}

/// The mesh after `collapse` has worked on it at unit area, on the way to `max_vertices`.
fn collapsed(
    mesh: &TriMesh,
    max_vertices: usize,
    collapse: impl FnOnce(&mut Collapser),
) -> Result<TriMesh, Error> {
    let area = measure(mesh)?;
    let mut faces = affordable_faces(mesh, area, max_vertices);
    let (origin, length) = (mesh.vertices()[faces[0][0] as usize], area.sqrt());
    let normalised = |&p: &Point| Quadric::new(scale(sub(p, origin), 1.0 / length));
    let mut quadrics: Vec<Quadric> = if mesh.vertices().len() > CACHED {
        sort_spatially(mesh.vertices(), &mut faces)
            .iter()
            .map(normalised)
            .collect()
    } else {
        mesh.vertices().iter().map(normalised).collect()
    };
    include_faces(&mut quadrics, &faces);
    include_borders(&mut quadrics, &faces, (max_vertices as f64).sqrt().recip());

    let mut collapser = Collapser::new(quadrics, faces);
    collapse(&mut collapser);
    let (positions, faces) = collapser.finish();
    Ok(assemble(
        positions.map(|p| add(origin, scale(p, length))).collect(),
        faces,
    ))
}

/// The area of a mesh that has some.
pub(crate) fn measure(mesh: &TriMesh) -> Result<f64, Error> {
    let area = mesh.area();
    if !(1e-100..1e100).contains(&area) {
        check_scale(mesh)?;
    }
    if area > 0.0 {
        Ok(area)
    } else {
        Err(Error::NoArea {
            faces: mesh.faces().len(),
        })
    }
}

/// All faces if the budget has room for every piece. Otherwise those of the largest pieces
/// that fit, when each gets at least a tetrahedron and half of its share by area.
fn affordable_faces(mesh: &TriMesh, area: f64, budget: usize) -> Vec<Face> {
    let mut faces = mesh.faces().to_vec();
    faces.retain(|&face| !is_collapsed(face));
    let pieces = mesh.pieces();
    if (PIECE + 1) * pieces.count <= budget {
        return faces;
    }
    let piece = |face: &Face| pieces.of_vertex[face[0] as usize] as usize;
    let share = |piece: Option<f64>| piece.unwrap_or(0.0) / area;
    let shares = Vec::from_iter(piece_areas(mesh, &pieces).into_iter().map(share));
    let mut order: Vec<usize> = (0..pieces.count).collect();
    order.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    let mut kept = vec![false; pieces.count];
    let mut left = budget as f64;
    for piece in order {
        left -= (shares[piece] * budget as f64 / 2.0).max(PIECE as f64);
        kept[piece] = left >= 0.0;
    }
    faces.retain(|face| kept[piece(face)]);
    faces
}

/// Renumbers vertices and faces along a Z-order curve, so that neighbours are close in memory.
fn sort_spatially(vertices: &[Point], faces: &mut Vec<Face>) -> Vec<Point> {
    const BITS: u32 = 6;
    let [low, high] = bounds(vertices);
    let density = f64::from(1 << BITS) / sub(high, low).into_iter().fold(0.0, f64::max);
    let spread: [u32; 1 << BITS] = std::array::from_fn(|x| {
        (0..BITS)
            .map(|bit| (x as u32 >> bit & 1) << (3 * bit))
            .sum()
    });
    let cell = |&p: &Point| {
        let bits = |axis: usize| {
            spread[(((p[axis] - low[axis]) * density) as usize).min(spread.len() - 1)]
        };
        bits(0) | bits(1) << 1 | bits(2) << 2
    };
    let order = Buckets::new(1 << (3 * BITS), vertices.iter().map(cell).zip(0_u32..)).into_items();
    let mut index = vec![0; vertices.len()];
    (0..)
        .zip(&order)
        .for_each(|(new, &old)| index[old as usize] = new);
    faces
        .iter_mut()
        .for_each(|face| *face = gather(&index, *face));
    let blocks = faces.iter().map(|&face| (face[0] >> 8, face));
    *faces = Buckets::new((vertices.len() >> 8) + 1, blocks).into_items();
    order
        .into_iter()
        .map(|old| vertices[old as usize])
        .collect()
}

fn normal(quadrics: &[Quadric], face: Face) -> Point {
    let [a, b, c] = gather(quadrics, face);
    let (a, b, c) = (a.position, b.position, c.position);
    cross(sub(b, a), sub(c, a))
}

fn include_faces(quadrics: &mut [Quadric], faces: &[Face]) {
    for &face in faces {
        let normal = normal(quadrics, face);
        let weight = norm(normal);
        if weight > 1e-100 {
            let form = form(normal, 1.0 / weight, SPREAD * weight);
            face.iter()
                .for_each(|&v| quadrics[v as usize].include(form));
        }
    }
}

/// Holds each open edge to the plane that stands on it, as firmly as a strip of surface about
/// `width` wide would. Short borders get a narrower strip, so that pinholes do not attract vertices.
fn include_borders(quadrics: &mut [Quadric], faces: &[Face], width: f64) {
    let open = open_vertices(quadrics.len(), faces);
    let on_border = |face: &Face| face.iter().filter(|&&v| open[v as usize]).count() >= 2;
    let faces: Vec<Face> = faces.iter().copied().filter(on_border).collect();
    if faces.is_empty() {
        return;
    }
    let edges = Edges::new(quadrics.len(), &faces);
    let mut loops = DisjointSets::new(quadrics.len());
    let mut border = Vec::new();
    for sides in edges.iter().filter(|sides| sides.len() == 1) {
        let [a, b] = ends(&faces, sides[0].id);
        if open[a as usize] && open[b as usize] {
            let edge = sub(quadrics[b as usize].position, quadrics[a as usize].position);
            let across = unit(cross(
                edge,
                normal(quadrics, faces[sides[0].face() as usize]),
            ));
            loops.join(a, b);
            border.push(([a, b], norm(edge), across));
        }
    }
    let mut perimeters = vec![0.0; quadrics.len()];
    for &([a, _], length, _) in &border {
        perimeters[loops.find(a) as usize] += length;
    }

    for (ends, length, across) in border {
        let perimeter = perimeters[loops.find(ends[0]) as usize];
        let weight = length * (3.0 * width).min(0.05 * perimeter * perimeter / width);
        // A little spread keeps A well conditioned beside a sliver.
        let form = form(across, weight, 1e-4 * weight);
        ends.iter()
            .for_each(|&v| quadrics[v as usize].include(form));
    }
}
