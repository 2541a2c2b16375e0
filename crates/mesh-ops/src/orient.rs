use isoshape_geometry::vec3::{add, unit};
use isoshape_geometry::{TriMesh, Winding};

use crate::topology::assemble;

/// Winds the faces of each piece consistently, with normals pointing out of it.
///
/// Winding spreads across edges that have exactly two faces. An open piece gets the side that
/// faces away from its centroid, a flat one the winding of most of its area, and a
/// non-orientable one is left with a seam. Vertices and the order of faces do not change.
pub fn orient(mesh: &TriMesh) -> TriMesh {
    let mut faces = mesh.faces().to_vec();
    for (face, sign) in faces.iter_mut().zip(Winding::new(mesh).signs) {
        if sign < 0 {
            face.swap(1, 2);
        }
    }
    assemble(mesh.vertices().to_vec(), faces)
}

/// For each vertex, the area-weighted mean normal of its faces: of unit length, or zero if they
/// cancel. It follows the winding, so [`orient`] a mesh first.
pub fn vertex_normals(mesh: &TriMesh) -> Vec<[f64; 3]> {
    let mut normals = vec![[0.0; 3]; mesh.vertices().len()];
    for (f, face) in mesh.faces().iter().enumerate() {
        let normal = mesh.area_vector(f);
        for &v in face {
            normals[v as usize] = add(normals[v as usize], normal);
        }
    }
    normals.into_iter().map(unit).collect()
}
