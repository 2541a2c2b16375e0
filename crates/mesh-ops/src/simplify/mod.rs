//! Edge collapse under quadric error, in passes over flat arrays instead of a priority queue.

mod collapse;
mod quadric;

use isoshape_mesh_io::TriMesh;
use isoshape_mesh_io::vec3::{add, cross, norm, scale, sub, unit};

use self::collapse::{Collapser, Rules};
use self::quadric::{Quadric, form};
use crate::Error;
use crate::repair::check_scale;
use crate::topology::{Edges, Face, Point, Sets, assemble, ends, is_collapsed, open_vertices};

/// The vertices of a tetrahedron, the least that a closed piece can have.
const PIECE: usize = 4;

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
/// first, only if there are more than `max_vertices` / 8. Time is linear in the size of the mesh.
pub fn simplify(mesh: &TriMesh, max_vertices: usize) -> Result<TriMesh, Error> {
    check_budget(max_vertices)?;
    if mesh.vertices().len() <= max_vertices {
        return Ok(mesh.clone());
    }
    let area = measure(mesh)?;
    let faces = affordable_faces(mesh, area, max_vertices);
    let (origin, length) = (mesh.vertices()[faces[0][0] as usize], area.sqrt());
    let normalised = |&p: &Point| Quadric::new(scale(sub(p, origin), 1.0 / length));
    let mut quadrics: Vec<Quadric> = mesh.vertices().iter().map(normalised).collect();
    include_faces(&mut quadrics, &faces);
    include_borders(&mut quadrics, &faces, (max_vertices as f64).sqrt().recip());

    let mut collapser = Collapser::new(quadrics, faces);
    let mut rules = Rules::Shape;
    while collapser.vertex_count() > max_vertices {
        let progressed = collapser.pass(max_vertices, rules);
        rules = match (progressed, rules) {
            (true, Rules::Shape | Rules::Topology) => Rules::Shape,
            (true, Rules::Pieces) | (false, Rules::Shape) => Rules::Topology,
            (false, Rules::Topology | Rules::Pieces) => Rules::Pieces,
        };
    }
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

/// The faces of the largest pieces that fit the budget, when each gets at least a tetrahedron
/// and half of its share by area.
fn affordable_faces(mesh: &TriMesh, area: f64, budget: usize) -> Vec<Face> {
    let mut faces = mesh.faces().to_vec();
    faces.retain(|&face| !is_collapsed(face));
    let pieces = mesh.pieces();
    if 2 * PIECE * pieces.count <= budget {
        return faces;
    }
    let piece = |face: &Face| pieces.of_vertex[face[0] as usize] as usize;
    let mut shares = vec![0.0; pieces.count];
    for (face, part) in mesh.faces().iter().zip(mesh.face_areas()) {
        shares[piece(face)] += part / area;
    }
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

fn normal(quadrics: &[Quadric], face: Face) -> Point {
    let [a, b, c] = face.map(|v| quadrics[v as usize].position);
    cross(sub(b, a), sub(c, a))
}

fn include_faces(quadrics: &mut [Quadric], faces: &[Face]) {
    let spread = 0.01;
    for &face in faces {
        let normal = normal(quadrics, face);
        let weight = norm(normal);
        if weight > 1e-100 {
            let form = form(normal, 1.0 / weight, spread * weight);
            face.iter()
                .for_each(|&v| quadrics[v as usize].include(form));
        }
    }
}

/// Holds each open edge to the plane that stands on it, as firmly as a strip of surface `width`
/// wide would. Short borders get a narrower strip, so that pinholes do not attract vertices.
fn include_borders(quadrics: &mut [Quadric], faces: &[Face], width: f64) {
    let open = open_vertices(quadrics.len(), faces);
    let on_border = |face: &Face| face.iter().filter(|&&v| open[v as usize]).count() >= 2;
    let faces: Vec<Face> = faces.iter().copied().filter(on_border).collect();
    if faces.is_empty() {
        return;
    }
    let edges = Edges::new(quadrics.len(), &faces);
    let mut loops = Sets::new(quadrics.len());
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
    let (wide, short) = (3.0, 0.05);
    for (ends, length, across) in border {
        let perimeter = perimeters[loops.find(ends[0]) as usize];
        let weight = length * (wide * width).min(short * perimeter * perimeter / width);
        // The trace of spread keeps A well conditioned beside a sliver.
        let form = form(across, weight, 1e-4 * weight);
        ends.iter()
            .for_each(|&v| quadrics[v as usize].include(form));
    }
}
