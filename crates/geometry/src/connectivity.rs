//! Which faces meet at which edges, in linear time.
//!
//! Side `3f + i` of a mesh runs from corner `i` of face `f` to the next corner.

/// Whether a face names one vertex twice.
#[inline]
pub fn is_collapsed([a, b, c]: [u32; 3]) -> bool {
    (a == b) | (b == c) | (c == a)
}

/// The vertices where a side starts and ends.
#[inline]
pub fn ends(faces: &[[u32; 3]], side: u32) -> [u32; 2] {
    let (face, corner) = (faces[side as usize / 3], side as usize % 3);
    [face[corner], face[(corner + 1) % 3]]
}

/// Items grouped by vertex with a counting sort.
#[derive(Debug, Clone)]
pub struct Buckets<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    /// Files each item under its vertex, which is below `vertices`. A bucket keeps their order.
    pub fn new(vertices: usize, items: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Counts sit two places up, so that filling the buckets leaves each start in its place.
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

    /// The items of vertex `v`.
    pub fn of(&self, v: u32) -> &[T] {
        &self.items[self.starts[v as usize] as usize..self.starts[v as usize + 1] as usize]
    }

    /// The items of each vertex in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.starts.len() as u32 - 1).map(|v| self.of(v))
    }
}

/// A side of a face, filed under the lower of its two vertices.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    upper: u32,
    /// Its number, which [`ends`] takes.
    pub id: u32,
}

impl Side {
    /// The face that it belongs to.
    #[inline]
    pub fn face(self) -> u32 {
        self.id / 3
    }
}

/// The edges of a mesh, each as the sides that run along it. Collapsed faces have none.
#[derive(Debug, Clone)]
pub struct Edges(Buckets<Side>);

impl Edges {
    /// The edges of `faces`, whose corners are below `vertices`.
    pub fn new(vertices: usize, faces: &[[u32; 3]]) -> Self {
        let whole = faces
            .iter()
            .zip(0_u32..)
            .filter(|(face, _)| !is_collapsed(**face));
        let side = |from: u32, to: u32, id| {
            let (lower, upper) = (from.min(to), from.max(to));
            (lower, Side { upper, id })
        };
        let sides = whole.flat_map(|(&[a, b, c], f)| {
            [
                side(a, b, 3 * f),
                side(b, c, 3 * f + 1),
                side(c, a, 3 * f + 2),
            ]
        });
        Self(Buckets::new(vertices, sides).sorted())
    }

    /// The sides along each edge, in ascending order of the edges' ends.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &[Side]> {
        self.0
            .iter()
            .flat_map(|sides| sides.chunk_by(|a, b| a.upper == b.upper))
    }
}

/// Spreads the bits of `x` over 64, as a hash of an index (the finaliser of SplitMix64).
#[inline]
pub fn scramble(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// For each vertex, whether it is on an edge with an odd number of faces.
pub fn open_vertices(vertices: usize, faces: &[[u32; 3]]) -> Vec<bool> {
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
