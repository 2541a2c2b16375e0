//! Connectivity in linear time. Side `3f + i` of a mesh runs from corner `i` of face `f` to the next.

use isoshape_mesh_io::TriMesh;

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

/// Whether a face names one vertex twice.
pub(crate) fn is_collapsed([a, b, c]: Face) -> bool {
    (a == b) | (b == c) | (c == a)
}

/// The corners of a face in ascending order.
pub(crate) fn ascending([a, b, c]: Face) -> Face {
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    [low, a ^ b ^ c ^ low ^ high, high]
}

/// Where a side starts and ends.
pub(crate) fn ends(faces: &[Face], side: u32) -> [u32; 2] {
    let (face, i) = (faces[side as usize / 3], side as usize % 3);
    [face[i], face[(i + 1) % 3]]
}

/// Items grouped by vertex with a counting sort.
pub(crate) struct Buckets<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    pub fn new(vertices: usize, items: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; vertices + 2];
        items.clone().for_each(|(v, _)| starts[v as usize + 2] += 1);
        for v in 2..starts.len() {
            starts[v] += starts[v - 1];
        }
        let mut sorted = vec![T::default(); starts[vertices + 1] as usize];
        items.for_each(|(v, item)| {
            let next = &mut starts[v as usize + 1];
            sorted[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self {
            starts,
            items: sorted,
        }
    }

    /// Sorts each bucket.
    pub fn sorted(mut self) -> Self
    where
        T: Ord,
    {
        for range in self.starts.windows(2) {
            self.items[range[0] as usize..range[1] as usize].sort_unstable();
        }
        self
    }

    /// All items, bucket after bucket.
    pub fn into_items(self) -> Vec<T> {
        self.items
    }

    pub fn of(&self, v: u32) -> &[T] {
        &self.items[self.starts[v as usize] as usize..self.starts[v as usize + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.starts.len() as u32 - 1).map(|v| self.of(v))
    }
}

/// A side of a face, filed under the lower of its two vertices.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side {
    upper: u32,
    pub id: u32,
}

impl Side {
    pub fn face(self) -> u32 {
        self.id / 3
    }
}

/// The edges of a mesh, each as the sides that run along it. Collapsed faces have none.
pub(crate) struct Edges(Buckets<Side>);

impl Edges {
    pub fn new(vertices: usize, faces: &[Face]) -> Self {
        let whole = faces
            .iter()
            .zip(0_u32..)
            .filter(|(face, _)| !is_collapsed(**face));
        let sides = whole.flat_map(|(&[a, b, c], f)| {
            let side = |from: u32, to: u32, id| {
                (
                    from.min(to),
                    Side {
                        upper: from.max(to),
                        id,
                    },
                )
            };
            [
                side(a, b, 3 * f),
                side(b, c, 3 * f + 1),
                side(c, a, 3 * f + 2),
            ]
        });
        Self(Buckets::new(vertices, sides).sorted())
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Side]> {
        self.0
            .iter()
            .flat_map(|sides| sides.chunk_by(|a, b| a.upper == b.upper))
    }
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
