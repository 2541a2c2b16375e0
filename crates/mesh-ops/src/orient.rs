use isoshape_mesh_io::TriMesh;
use isoshape_mesh_io::vec3::{add, dot, norm, scale, sub, unit};

use crate::topology::{Edges, NONE, Point, assemble, ends};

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

/// The outward winding of a mesh.
pub(crate) struct Winding {
    /// For each face, -1 if it must be reversed and otherwise 1.
    pub signs: Vec<i8>,
    /// The volume enclosed, if the rewound faces leave no edge open.
    pub volume: Option<f64>,
}

/// Faces joined by edges that have two faces each.
struct Patch {
    faces: Vec<u32>,
    /// Signed, of the cones from the centroid.
    volume: f64,
    area: f64,
}

impl Winding {
    pub fn new(mesh: &TriMesh) -> Self {
        let faces = mesh.faces();
        let edges = Edges::new(mesh.vertices().len(), faces);
        let mut across = vec![NONE; 3 * faces.len()];
        for sides in edges.iter() {
            if let [a, b] = sides {
                (across[a.id as usize], across[b.id as usize]) = (b.id, a.id);
            }
        }
        let start = |side: u32| faces.as_flattened()[side as usize];
        let mut signs = vec![0_i8; faces.len()];
        let mut volume = 0.0;
        for seed in 0..faces.len() {
            if signs[seed] != 0 {
                continue;
            }
            signs[seed] = 1;
            let mut reached = vec![seed as u32];
            let mut done = 0;
            while let Some(&f) = reached.get(done) {
                done += 1;
                for side in 3 * f..3 * f + 3 {
                    let other = across[side as usize];
                    if other != NONE && signs[other as usize / 3] == 0 {
                        let turn = if start(side) == start(other) { -1 } else { 1 };
                        signs[other as usize / 3] = turn * signs[f as usize];
                        reached.push(other / 3);
                    }
                }
            }
            let patch = Patch::new(mesh, reached, &signs);
            if patch.is_inside_out(mesh, &signs) {
                patch.faces.iter().for_each(|&f| signs[f as usize] *= -1);
            }
            volume += patch.volume.abs();
        }
        let closed = edges.iter().all(|sides| {
            let flow = sides.iter().map(|side| {
                let [from, to] = ends(faces, side.id);
                i32::from(signs[side.face() as usize]) * if from < to { 1 } else { -1 }
            });
            flow.sum::<i32>() == 0
        });
        Self {
            signs,
            volume: closed.then_some(volume),
        }
    }
}

impl Patch {
    fn new(mesh: &TriMesh, faces: Vec<u32>, signs: &[i8]) -> Self {
        let [origin, ..] = mesh.corners(faces[0] as usize);
        let (mut area, mut flux) = (0.0, 0.0);
        let (mut moment, mut normal): (Point, Point) = Default::default();
        for &f in &faces {
            let [a, b, c] = mesh.corners(f as usize).map(|p| sub(p, origin));
            let centre = scale(add(add(a, b), c), 1.0 / 3.0);
            let vector = scale(mesh.area_vector(f as usize), signs[f as usize].into());
            area += norm(vector);
            moment = add(moment, scale(centre, norm(vector)));
            normal = add(normal, vector);
            flux += dot(centre, vector);
        }
        let volume = if area > 0.0 {
            (flux - dot(moment, normal) / area) / 3.0
        } else {
            0.0
        };
        Self {
            faces,
            volume,
            area,
        }
    }

    fn is_inside_out(&self, mesh: &TriMesh, signs: &[i8]) -> bool {
        // Below this the patch is flat, and the sign of its volume is rounding.
        if self.volume.abs() > 1e-7 * self.area.powf(1.5) {
            return self.volume < 0.0;
        }
        let kept = |&f: &u32| f64::from(signs[f as usize]) * norm(mesh.area_vector(f as usize));
        self.faces.iter().map(kept).sum::<f64>() < 0.0
    }
}
