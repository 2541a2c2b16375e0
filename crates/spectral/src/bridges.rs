//! Straight links that join the pieces of a mesh: a minimum spanning tree of their closest vertices.

use isoshape_geometry::{DisjointSets, Link, PointTree};

/// The bridges out of each of `count` pieces; each appears at both its ends.
pub(crate) fn span(positions: &[[f64; 3]], piece_of: &[u32], count: usize) -> Vec<Vec<Link>> {
    let mut bridges = vec![Vec::new(); count];
    if count < 2 {
        return bridges;
    }
    let tree = PointTree::new(positions);
    let mut joined = DisjointSets::new(count);
    // Borůvka: every group of pieces takes its shortest way out, which at least halves the groups.
    let mut groups = count;
    while groups > 1 {
        let group_of: Vec<u32> = piece_of.iter().map(|&piece| joined.find(piece)).collect();
        let before = groups;
        for bridge in tree.shortest_links(&group_of, count).into_iter().flatten() {
            let [a, b] = [bridge.from, bridge.to].map(|vertex| piece_of[vertex as usize]);
            if joined.find(a) != joined.find(b) {
                joined.join(a, b);
                bridges[a as usize].push(bridge);
                bridges[b as usize].push(Link {
                    from: bridge.to,
                    to: bridge.from,
                    ..bridge
                });
                groups -= 1;
            }
        }
        if groups == before {
            // What is left is too far apart for f64.
            break;
        }
    }
    bridges
}
