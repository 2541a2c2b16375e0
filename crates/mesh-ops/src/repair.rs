use std::fmt;

use isoshape_geometry::{DisjointSets, TriMesh, vec3};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::topology::{Face, Point, compact, for_each_repeat, gather, is_collapsed};
use crate::weld::weld;

/// A face lower than this share of its longest side is a line, up to rounding.
const FLAT: f64 = 1e-9;

/// The result of [`repair`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Repaired {
    /// The repaired mesh. Its vertices and faces keep their order, positions and winding.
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

/// What [`repair`] changed. It prints as one line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RepairReport {
    /// Vertices merged into a copy of themselves.
    pub welded_vertices: usize,
    /// Faces dropped because two corners are one vertex, or because their whole piece has no area.
    pub collapsed_faces: usize,
    /// Faces dropped because an earlier one has the same vertices, in either winding.
    pub repeated_faces: usize,
    /// Vertices dropped because no face is left on them.
    pub unused_vertices: usize,
}

impl RepairReport {
    /// Whether nothing changed.
    pub fn is_clean(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for RepairReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_clean() {
            return f.write_str("nothing to repair");
        }
        let changes = [
            ("welded", self.welded_vertices, "vertex", "vertices"),
            (
                "dropped",
                self.collapsed_faces,
                "collapsed face",
                "collapsed faces",
            ),
            (
                "dropped",
                self.repeated_faces,
                "repeated face",
                "repeated faces",
            ),
            (
                "dropped",
                self.unused_vertices,
                "unused vertex",
                "unused vertices",
            ),
        ];
        let mut separator = "";
        for (verb, count, one, many) in changes.into_iter().filter(|change| change.1 > 0) {
            write!(
                f,
                "{separator}{verb} {count} {}",
                if count == 1 { one } else { many }
            )?;
            separator = ", ";
        }
        Ok(())
    }
}

/// Welds seams and triangle soups, then drops collapsed and repeated faces, then unused vertices.
///
/// Vertices on open edges weld when they coincide to a thousandth of their shortest edge.
/// Closed parts that merely touch stay apart, even in one soup. Nothing is moved, split or
/// rewound, so a clean mesh comes back equal. Time is linear in the size of the mesh.
pub fn repair(mesh: &TriMesh) -> Result<Repaired, Error> {
    let vertices = mesh.vertices();
    let no_area = Error::NoArea {
        faces: mesh.faces().len(),
    };
    check_scale(mesh)?;
    let mut report = RepairReport::default();
    let mut faces = mesh.faces().to_vec();
    // A repeated face would make the seam beside it look closed, so clean before welding too.
    drop_faces(vertices.len(), &mut faces, &mut report);
    let welded = weld(vertices, &faces);
    if let Some(welded) = &welded {
        report.welded_vertices = welded.iter().zip(0..).filter(|&(&to, v)| to != v).count();
        faces
            .as_flattened_mut()
            .iter_mut()
            .for_each(|v| *v = welded[*v as usize]);
        drop_faces(vertices.len(), &mut faces, &mut report);
    }
    let has_area = |face: &Face| has_area(gather(vertices, *face));
    if !faces.iter().any(has_area) {
        return Err(no_area);
    }
    if !faces.iter().all(has_area) {
        // A zero-area face may hold a surface together, but a piece of nothing else is no surface.
        let mut pieces = DisjointSets::new(vertices.len());
        faces.iter().for_each(|&face| pieces.join_all(face));
        let mut solid = vec![false; vertices.len()];
        for face in faces.iter().filter(|face| has_area(face)) {
            solid[pieces.find(face[0]) as usize] = true;
        }
        let before = faces.len();
        faces.retain(|face| solid[pieces.find(face[0]) as usize]);
        report.collapsed_faces += before - faces.len();
    }
    let (mesh, mut vertex_map) = compact(vertices, faces);
    if let Some(welded) = welded {
        vertex_map = welded.iter().map(|&v| vertex_map[v as usize]).collect();
    }
    report.unused_vertices = vertices.len() - mesh.vertices().len() - report.welded_vertices;
    Ok(Repaired {
        mesh,
        report,
        vertex_map,
    })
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

/// Drops collapsed faces, then repeated ones.
pub(crate) fn drop_faces(vertices: usize, faces: &mut Vec<Face>, report: &mut RepairReport) {
    let before = faces.len();
    faces.retain(|&face| !is_collapsed(face));
    report.collapsed_faces += before - faces.len();
    let mut repeats = Vec::new();
    for_each_repeat(vertices, faces, |_, repeat| repeats.push(repeat));
    if !repeats.is_empty() {
        report.repeated_faces += repeats.len();
        repeats.into_iter().for_each(|f| faces[f as usize] = [0; 3]);
        faces.retain(|&face| face != [0; 3]);
    }
}
