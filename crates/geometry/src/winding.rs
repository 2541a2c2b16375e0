use crate::TriMesh;
use crate::cavities::{Shell, solid_volume};
use crate::connectivity::{Edges, ends};
use crate::vec3::{add, dot, norm, scale, sub};

/// Marks a side whose edge does not have exactly two faces.
const NONE: u32 = u32::MAX;

/// A patch whose volume is below this share of area^1.5 is flat: the volume's sign is rounding.
const FLAT: f64 = 1e-7;

/// The outward winding of a mesh.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Winding {
    /// For each face, -1 if it must be reversed and otherwise 1.
    pub signs: Vec<i8>,
    /// The volume enclosed, less cavities, if the rewound faces leave no edge open.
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
    /// Spreads one winding across the edges that have exactly two faces, and turns each patch
    /// that this joins to face away from its centroid.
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
        let mut shells = Vec::new();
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
            shells.push(Shell {
                faces: patch.faces,
                volume: patch.volume.abs(),
            });
        }
        let closed = edges.iter().all(|sides| {
            let flow = sides.iter().map(|side| {
                let [from, to] = ends(faces, side.id);
                i32::from(signs[side.face() as usize]) * if from < to { 1 } else { -1 }
            });
            flow.sum::<i32>() == 0
        });
        Self {
            volume: closed.then(|| solid_volume(mesh, &signs, &shells)),
            signs,
        }
    }
}

impl Patch {
    fn new(mesh: &TriMesh, faces: Vec<u32>, signs: &[i8]) -> Self {
        let [origin, ..] = mesh.corners(faces[0] as usize);
        let (mut area, mut flux) = (0.0, 0.0);
        let (mut moment, mut normal): ([f64; 3], [f64; 3]) = Default::default();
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
        if self.volume.abs() > FLAT * self.area.powf(1.5) {
            return self.volume < 0.0;
        }
        let kept = |&f: &u32| f64::from(signs[f as usize]) * norm(mesh.area_vector(f as usize));
        self.faces.iter().map(kept).sum::<f64>() < 0.0
    }
}
