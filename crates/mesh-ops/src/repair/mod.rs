//! Makes one surface of a mesh, however it was saved.

mod back_sides;
mod contacts;
mod junctions;
mod near;
mod report;
mod weld;

use isoshape_geometry::{DisjointSets, TriMesh, vec3};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use self::back_sides::{drop_repeated_pieces, drop_repeated_polygons, drop_whole_back};
pub use self::report::RepairReport;
use self::weld::weld;
use crate::Error;
use crate::topology::{Face, Point, compact, drop_collapsed, drop_repeats, gather, renamed};

/// A back side hides the seams of its front until it is dropped, so welding is repeated. Loose
/// seams can hide the back side in turn, which takes one round more.
const MOST_ROUNDS: usize = 3;

/// A gap is at most this share of the shortest edge beside it, or it is a detail of the shape.
const GAP_PER_EDGE: f64 = 0.25;

/// A face lower than this share of its longest side is a line, up to rounding.
const FLAT: f64 = 1e-9;

/// The result of [`repair`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Repaired {
    /// The repaired mesh. Its vertices and faces keep their order, positions and winding, and
    /// the faces that close T-junctions come last.
    pub mesh: TriMesh,
    /// What changed.
    pub report: RepairReport,
    /// For each vertex of the input, its index in `mesh`, or `None` if no face is left on it.
    pub vertex_map: Vec<Option<u32>>,
}

impl Repaired {
    /// `rows`, one for each vertex of `mesh`, in the input's vertex order. Welded copies get the
    /// same row, and an unused vertex gets zeros.
    pub fn input_rows<T: Copy + Default>(&self, rows: ArrayView2<T>) -> Array2<T> {
        Array2::from_shape_fn((self.vertex_map.len(), rows.ncols()), |(v, j)| {
            self.vertex_map[v].map_or_else(T::default, |r| rows[[r as usize, j]])
        })
    }

    /// `amounts` such as areas, one for each vertex of `mesh`, in the input's vertex order. Welded
    /// copies share theirs equally, so that weighted sums over [`input_rows`](Self::input_rows)
    /// equal those over `mesh`.
    pub fn input_shares(&self, amounts: ArrayView1<f64>) -> Array1<f64> {
        let mut copies = vec![0.0; self.mesh.vertices().len()];
        (self.vertex_map.iter().flatten()).for_each(|&r| copies[r as usize] += 1.0);
        let share = |r: u32| amounts[r as usize] / copies[r as usize];
        (self.vertex_map.iter().map(|r| r.map_or(0.0, share))).collect()
    }

    /// For each vertex of `mesh`, the first vertex of the input that became it.
    pub fn input_vertices(&self) -> Vec<usize> {
        let mut sources = vec![0; self.mesh.vertices().len()];
        for (v, r) in self.vertex_map.iter().enumerate().rev() {
            if let Some(r) = *r {
                sources[r as usize] = v;
            }
        }
        sources
    }
}

/// Closes seams, triangle soups and T-junctions, and drops collapsed faces, repeated faces, the
/// back of two-sided surfaces and unused vertices.
///
/// Only open edges are closed, the narrowest gaps first, up to 0.05% of the mesh's extent, or 0.2%
/// if the gaps are of all sizes, as quantisation leaves them. Closed parts that merely touch stay
/// apart, even in one soup. Nothing is moved or rewound, and a clean mesh comes back equal. Time is
/// linear in the size of the mesh.
pub fn repair(mesh: &TriMesh) -> Result<Repaired, Error> {
    check_scale(mesh)?;
    let vertices = mesh.vertices();
    let mut faces = mesh.faces().to_vec();
    let mut report = RepairReport {
        collapsed_faces: drop_collapsed(&mut faces),
        repeated_faces: drop_repeats(vertices.len(), &mut faces),
        ..RepairReport::default()
    };
    // The vertex that each has merged into, or itself.
    let mut merged: Vec<u32> = (0..vertices.len() as u32).collect();
    let mut merge = |names: &[u32]| merged.iter_mut().for_each(|v| *v = names[*v as usize]);
    let before = faces.len();
    if let Some(originals) = drop_whole_back(vertices, &mut faces) {
        merge(&originals);
        report.repeated_faces += before - faces.len();
    }
    for round in 0..MOST_ROUNDS {
        let before = faces.len();
        let welded = weld(vertices, &mut faces);
        report.t_junctions += faces.len() - before;
        let mut repeats = 0;
        if let Some(welded) = welded {
            merge(&welded);
            faces = renamed(&faces, &welded);
            report.collapsed_faces += drop_collapsed(&mut faces);
            repeats += drop_repeats(vertices.len(), &mut faces);
        } else if round > 0 {
            break;
        }
        let before = faces.len();
        if let Some(originals) = drop_repeated_pieces(vertices, &mut faces) {
            merge(&originals);
        }
        drop_repeated_polygons(vertices, &mut faces);
        repeats += before - faces.len();
        report.repeated_faces += repeats;
        if repeats == 0 {
            break;
        }
    }
    report.collapsed_faces += drop_pieces_without_area(vertices, &mut faces);
    if faces.is_empty() {
        return Err(Error::NoArea {
            faces: mesh.faces().len(),
        });
    }
    let (mesh, index) = compact(vertices, faces);
    report.welded_vertices = merged.iter().zip(0..).filter(|&(&to, v)| to != v).count();
    report.unused_vertices = vertices.len() - mesh.vertices().len() - report.welded_vertices;
    Ok(Repaired {
        mesh,
        report,
        vertex_map: merged.iter().map(|&v| index[v as usize]).collect(),
    })
}

/// A face without area may hold a surface together, but a piece of nothing else is no surface.
/// Returns how many faces went.
fn drop_pieces_without_area(vertices: &[Point], faces: &mut Vec<Face>) -> usize {
    let has_area = |face: &Face| has_area(gather(vertices, *face));
    if faces.iter().all(has_area) {
        return 0;
    }
    let piece = piece_names(vertices.len(), faces);
    let mut is_surface = vec![false; vertices.len()];
    for face in faces.iter().filter(|face| has_area(face)) {
        is_surface[piece[face[0] as usize] as usize] = true;
    }
    let before = faces.len();
    faces.retain(|face| is_surface[piece[face[0] as usize] as usize]);
    before - faces.len()
}

/// For each vertex, the first vertex of its connected piece.
fn piece_names(vertices: usize, faces: &[Face]) -> Vec<u32> {
    let mut pieces = DisjointSets::new(vertices);
    faces.iter().for_each(|&face| pieces.join_all(face));
    pieces.names()
}

/// A key that is equal for equal positions.
fn position_key([x, y, z]: Point) -> (u64, u64, u64) {
    // Adding zero turns -0 into 0.
    (
        (x + 0.0).to_bits(),
        (y + 0.0).to_bits(),
        (z + 0.0).to_bits(),
    )
}

/// Refuses a mesh whose squared areas would leave the range of `f64`.
pub(crate) fn check_scale(mesh: &TriMesh) -> Result<(), Error> {
    let [origin, ..] = mesh.corners(0);
    let mut width = 0.0;
    for &v in mesh.faces().as_flattened() {
        let [x, y, z] = vec3::sub(mesh.vertices()[v as usize], origin).map(f64::abs);
        if x > width || y > width || z > width {
            width = x.max(y).max(z);
        }
    }
    match width {
        0.0 => Err(Error::NoArea {
            faces: mesh.faces().len(),
        }),
        1e-60..=1e60 => Ok(()),
        _ => Err(Error::Scale { width }),
    }
}

fn has_area([a, b, c]: [Point; 3]) -> bool {
    let (u, v) = (vec3::sub(b, a), vec3::sub(c, a));
    let normal = vec3::cross(u, v);
    vec3::dot(normal, normal) > (FLAT * (vec3::dot(u, u) + vec3::dot(v, v))).powi(2)
}
