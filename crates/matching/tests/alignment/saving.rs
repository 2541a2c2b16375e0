//! What other programs do to a mesh without changing its surface.

use isoshape_geometry::{Size, TriMesh, vec3};
use isoshape_mesh_ops::{perturb, shapes, subdivide};

pub fn with_vertices(mesh: &TriMesh, change: impl Fn([f64; 3]) -> [f64; 3]) -> TriMesh {
    let vertices = mesh.vertices().iter().copied().map(change).collect();
    TriMesh::new(vertices, mesh.faces().to_vec()).unwrap()
}

pub fn in_single_precision(mesh: &TriMesh) -> TriMesh {
    with_vertices(mesh, |vertex| vertex.map(|x| f64::from(x as f32)))
}

/// Turned, shifted by some times its size, reordered and written in single precision.
pub fn moved(mesh: &TriMesh, sizes: f64, seed: u64) -> TriMesh {
    let offset = vec3::scale([0.6, -0.48, 0.64], sizes * Size::of(mesh).extent);
    let placed = perturb::translate(&perturb::rotate(mesh, seed), offset);
    in_single_precision(&perturb::shuffle(&placed, seed))
}

/// Every other face is cut in two, and its neighbour is not.
fn with_t_junctions(mesh: &TriMesh) -> TriMesh {
    let (mut vertices, mut faces) = mesh.clone().into_parts();
    for face in (0..faces.len()).step_by(2) {
        let ([a, b, c], [from, to, _]) = (faces[face], mesh.corners(face));
        let cut = vertices.len() as u32;
        vertices.push(vec3::add(vec3::scale(from, 0.3), vec3::scale(to, 0.7)));
        faces[face] = [a, cut, c];
        faces.push([cut, b, c]);
    }
    TriMesh::new(vertices, faces).unwrap()
}

/// The first `count` faces get a back side.
pub fn with_back_sides(mesh: &TriMesh, count: usize) -> TriMesh {
    let backs = mesh.faces()[..count].iter().map(|&[a, b, c]| [a, c, b]);
    shapes::join(
        mesh,
        &TriMesh::new(mesh.vertices().to_vec(), backs.collect()).unwrap(),
    )
}

/// Each corner of each face is off by about a millionth of the size.
fn with_loose_seams(mesh: &TriMesh) -> TriMesh {
    let side = |face| vec3::norm(vec3::sub(mesh.corners(face)[0], mesh.corners(face)[1]));
    let count = mesh.faces().len();
    let mean_side = (0..count).map(side).sum::<f64>() / count as f64;
    let share = 1e-6 * Size::of(mesh).extent / mean_side;
    perturb::noise(&perturb::soup(mesh), share, 5)
}

/// One surface in many files.
pub fn copies(mesh: &TriMesh, seed: u64) -> [(&'static str, TriMesh); 7] {
    let saved = |copy: &TriMesh| moved(copy, 2.0, seed);
    let two_sided = with_back_sides(mesh, mesh.faces().len());
    [
        ("moved", saved(mesh)),
        ("far from the origin", moved(mesh, 100.0, seed)),
        ("subdivided", saved(&subdivide(mesh))),
        ("a soup", saved(&perturb::soup(mesh))),
        ("with T-junctions", saved(&with_t_junctions(mesh))),
        ("two-sided", saved(&two_sided)),
        ("with loose seams", saved(&with_loose_seams(mesh))),
    ]
}
