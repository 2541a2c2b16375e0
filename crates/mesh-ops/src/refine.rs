use isoshape_mesh_io::{TriMesh, vec3};

use crate::topology::{Edges, Point, assemble, ends};

pub(crate) fn midpoint(a: Point, b: Point) -> Point {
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
