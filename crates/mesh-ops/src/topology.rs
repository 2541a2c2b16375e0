//! What the operations share to take meshes apart and put them together, in linear time.

use isoshape_geometry::TriMesh;
pub(crate) use isoshape_geometry::connectivity::{
    Buckets, Edges, Side, ends, is_collapsed, open_vertices, scramble,
};

pub(crate) type Point = [f64; 3];
pub(crate) type Face = [u32; 3];

/// Marks the absence of an index.
pub(crate) const NONE: u32 = u32::MAX;

/// A mesh from parts that are valid by construction.
pub(crate) fn assemble(vertices: Vec<Point>, faces: Vec<Face>) -> TriMesh {
    TriMesh::new(vertices, faces).expect("there is a face, and every position is finite")
}

/// The mesh of `faces` without unused vertices, and the new index of each old vertex.
pub(crate) fn compact(vertices: &[Point], mut faces: Vec<Face>) -> (TriMesh, Vec<Option<u32>>) {
    let mut map = vec![None; vertices.len()];
    for &v in faces.as_flattened() {
        map[v as usize] = Some(0);
    }
    let mut kept = Vec::with_capacity(vertices.len().min(3 * faces.len()));
    for (slot, &position) in map.iter_mut().zip(vertices) {
        if let Some(index) = slot {
            *index = kept.len() as u32;
            kept.push(position);
        }
    }
    if kept.len() < vertices.len() {
        for v in faces.as_flattened_mut() {
            *v = map[*v as usize].unwrap_or(NONE);
        }
    }
    (assemble(kept, faces), map)
}

/// The lowest and the highest corner of the box around some points.
pub(crate) fn bounds(points: &[Point]) -> [Point; 2] {
    let (mut low, mut high) = (points[0], points[0]);
    for p in points {
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].min(p[axis]), high[axis].max(p[axis]));
        }
    }
    [low, high]
}

/// The values at the corners of a face. `array::map` is not reliably inlined.
#[inline(always)]
pub(crate) fn gather<T: Copy>(values: &[T], [a, b, c]: Face) -> [T; 3] {
    [values[a as usize], values[b as usize], values[c as usize]]
}

/// The corners of a face in ascending order.
pub(crate) fn ascending([a, b, c]: Face) -> Face {
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    [low, a ^ b ^ c ^ low ^ high, high]
}

/// Calls `visit(first, repeat)` for each face with the same three vertices as an earlier one.
pub(crate) fn for_each_repeat(vertices: usize, faces: &[Face], mut visit: impl FnMut(u32, u32)) {
    let keys = faces.iter().zip(0_u32..).map(|(&face, f)| {
        let [a, b, c] = ascending(face);
        (a, (u64::from(b) << 32 | u64::from(c), f))
    });
    for bucket in Buckets::new(vertices, keys).sorted().iter() {
        for same in bucket.chunk_by(|a, b| a.0 == b.0) {
            same[1..]
                .iter()
                .for_each(|repeat| visit(same[0].1, repeat.1));
        }
    }
}

/// Drops the faces that name a vertex twice, and counts them.
pub(crate) fn drop_collapsed(faces: &mut Vec<Face>) -> usize {
    let before = faces.len();
    faces.retain(|&face| !is_collapsed(face));
    before - faces.len()
}

/// Drops the faces that have the vertices of an earlier one, and counts them. None is collapsed.
pub(crate) fn drop_repeats(vertices: usize, faces: &mut Vec<Face>) -> usize {
    let mut repeats = Vec::new();
    for_each_repeat(vertices, faces, |_, repeat| repeats.push(repeat));
    for &repeat in &repeats {
        faces[repeat as usize] = [0; 3];
    }
    drop_collapsed(faces)
}

/// The faces with each vertex replaced by its entry in `names`.
pub(crate) fn renamed(faces: &[Face], names: &[u32]) -> Vec<Face> {
    faces.iter().map(|&face| gather(names, face)).collect()
}
