//! Seeded changes to a mesh that a good descriptor ignores, for testing robustness.
//!
//! # Panics
//! If an amount makes a coordinate NaN or infinite.

use isoshape_geometry::{TriMesh, vec3};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::rotation::{Rotation, gaussian};
use crate::shapes::join;
use crate::subdivide;
use crate::topology::{Face, Point, assemble, bounds, compact};

fn moved(mesh: &TriMesh, to: impl FnMut(Point) -> Point) -> TriMesh {
    assemble(
        mesh.vertices().iter().copied().map(to).collect(),
        mesh.faces().to_vec(),
    )
}

/// Shifts by `offset`.
pub fn translate(mesh: &TriMesh, offset: [f64; 3]) -> TriMesh {
    moved(mesh, |p| vec3::add(p, offset))
}

/// Scales about the origin.
pub fn scale(mesh: &TriMesh, factor: f64) -> TriMesh {
    moved(mesh, |p| vec3::scale(p, factor))
}

/// Turns about the origin by a uniformly random rotation.
pub fn rotate(mesh: &TriMesh, seed: u64) -> TriMesh {
    let rotation = Rotation::random(&mut ChaCha8Rng::seed_from_u64(seed));
    moved(mesh, |p| rotation.apply(p))
}

/// Negates x, and reverses the winding so that outward stays outward.
pub fn mirror(mesh: &TriMesh) -> TriMesh {
    let vertices = mesh.vertices().iter().map(|&[x, y, z]| [-x, y, z]);
    assemble(
        vertices.collect(),
        mesh.faces().iter().map(|&[a, b, c]| [a, c, b]).collect(),
    )
}

/// Adds Gaussian noise to each coordinate, with a deviation of `fraction` of the mean edge.
pub fn noise(mesh: &TriMesh, fraction: f64, seed: u64) -> TriMesh {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let corners = (0..mesh.faces().len()).map(|f| mesh.corners(f));
    let sides = corners.flat_map(|[a, b, c]| [vec3::sub(a, b), vec3::sub(b, c), vec3::sub(c, a)]);
    let deviation = fraction * sides.map(vec3::norm).sum::<f64>() / (3 * mesh.faces().len()) as f64;
    moved(mesh, |p| p.map(|x| x + deviation * gaussian(&mut rng)))
}

/// Removes a random `fraction` of the faces, but never all, and the vertices left unused.
pub fn holes(mesh: &TriMesh, fraction: f64, seed: u64) -> TriMesh {
    let count = mesh.faces().len();
    let mut kept: Vec<usize> = (0..count).collect();
    kept.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    kept.truncate(count - ((fraction * count as f64).round() as usize).min(count - 1));
    kept.sort_unstable();
    compact(
        mesh.vertices(),
        kept.into_iter().map(|f| mesh.faces()[f]).collect(),
    )
    .0
}

/// Gives every face three vertices of its own, as an STL file does.
pub fn soup(mesh: &TriMesh) -> TriMesh {
    let faces = 0..mesh.faces().len();
    let vertices = faces.clone().flat_map(|f| mesh.corners(f)).collect();
    assemble(
        vertices,
        faces.map(|f| [0, 1, 2].map(|i| 3 * f as u32 + i)).collect(),
    )
}

/// Puts vertices and faces in a random order.
pub fn shuffle(mesh: &TriMesh, seed: u64) -> TriMesh {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut new: Vec<u32> = (0..mesh.vertices().len() as u32).collect();
    new.shuffle(&mut rng);
    let mut vertices = mesh.vertices().to_vec();
    for (&to, &position) in new.iter().zip(mesh.vertices()) {
        vertices[to as usize] = position;
    }
    let mut faces: Vec<_> = mesh
        .faces()
        .iter()
        .map(|face| face.map(|v| new[v as usize]))
        .collect();
    faces.shuffle(&mut rng);
    assemble(vertices, faces)
}

/// Splits a random half of the faces into four, on vertices of their own, which leaves a T-junction
/// on each edge between a split and a whole face.
pub fn t_junctions(mesh: &TriMesh, seed: u64) -> TriMesh {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let both = join(mesh, &subdivide(mesh));
    let (whole, quarters) = both.faces().split_at(mesh.faces().len());
    let mut faces = Vec::new();
    for (whole, quarters) in whole.chunks(1).zip(quarters.chunks(4)) {
        faces.extend(if rng.random() { whole } else { quarters });
    }
    compact(both.vertices(), faces).0
}

/// Adds a back to every face, on vertices of its own.
pub fn two_sided(mesh: &TriMesh) -> TriMesh {
    let backs = mesh.faces().iter().map(|&[a, b, c]| [a, c, b]);
    join(mesh, &assemble(mesh.vertices().to_vec(), backs.collect()))
}

/// Cuts the mesh in two along x, and rounds each half to a grid of `bits` bits over its own
/// bounding box, as a compressed glTF file does with each of its meshes.
pub fn quantised_halves(mesh: &TriMesh, bits: u32) -> TriMesh {
    let mut faces = mesh.faces().to_vec();
    let place = |face: &Face| {
        face.map(|v| mesh.vertices()[v as usize][0])
            .iter()
            .sum::<f64>()
    };
    faces.sort_by(|a, b| place(a).total_cmp(&place(b)));
    let halves = faces.chunks(faces.len().div_ceil(2));
    let halves = halves.map(|half| quantised(&compact(mesh.vertices(), half.to_vec()).0, bits));
    let joined = halves.reduce(|first, second| join(&first, &second));
    joined.expect("a mesh has a face")
}

fn quantised(mesh: &TriMesh, bits: u32) -> TriMesh {
    let [low, high] = bounds(mesh.vertices());
    let width = vec3::sub(high, low)
        .into_iter()
        .fold(f64::MIN_POSITIVE, f64::max);
    let step = width / (f64::from(bits).exp2() - 1.0);
    moved(mesh, |p| {
        vec3::add(low, vec3::sub(p, low).map(|x| (x / step).round() * step))
    })
}
