//! Walks along the edges of a mesh.

use isoshape_geometry::TriMesh;
use isoshape_geometry::connectivity::Buckets;

/// The neighbours of each vertex.
pub(super) struct Graph(Buckets<u32>);

impl Graph {
    pub fn new(mesh: &TriMesh) -> Self {
        let edges = mesh.edges();
        let both_ways = edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
        Self(Buckets::new(mesh.vertices().len(), both_ways))
    }

    pub fn neighbors(&self, vertex: usize) -> impl Iterator<Item = usize> + '_ {
        self.0.of(vertex as u32).iter().map(|&next| next as usize)
    }

    /// Goes downhill from `start` to a vertex that costs no more than its neighbours. Unlike a
    /// search in space, this cannot jump to a limb that merely touches.
    pub fn descend(&self, start: usize, cost: impl Fn(usize) -> f64) -> usize {
        let (mut best, mut least) = (start, cost(start));
        loop {
            let here = best;
            for next in self.neighbors(here) {
                let cost = cost(next);
                if cost < least {
                    (best, least) = (next, cost);
                }
            }
            if best == here {
                return best;
            }
        }
    }
}
