//! What the operations share to take meshes apart and put them together, in linear time.

use isoshape_geometry::TriMesh;
pub(crate) use isoshape_geometry::connectivity::{Buckets, Edges, Side, ends, is_collapsed};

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

/// Spreads the bits of `x` over 64 (the finaliser of SplitMix64).
pub(crate) fn scramble(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// For each vertex, whether it is on an edge with an odd number of faces.
pub(crate) fn open_vertices(vertices: usize, faces: &[Face]) -> Vec<bool> {
    // Neighbours that occur in pairs cancel, so no table of edges is needed.
    let mut odd = vec![0_u64; vertices];
    for face in faces.iter().filter(|&&face| !is_collapsed(face)) {
        let hash = |corner: usize| scramble(face[corner].into());
        let (a, b, c) = (hash(0), hash(1), hash(2));
        odd[face[0] as usize] ^= b ^ c;
        odd[face[1] as usize] ^= c ^ a;
        odd[face[2] as usize] ^= a ^ b;
    }
    odd.into_iter().map(|bits| bits != 0).collect()
}
