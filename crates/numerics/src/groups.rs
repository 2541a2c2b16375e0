//! Groups of nearly equal vectors, from a vantage-point tree (Yianilos 1993).

use crate::{Metric, Neighbor};

/// The groups of two or more `vectors` that are linked by steps of at most `radius` that pass
/// the symmetric test `links`: each in ascending order, by first member. Panics unless all vectors
/// have one length.
///
/// It is exact. If `radius` is small beside typical distances it compares few of the pairs, and
/// many copies of one vector cost no more than as many different ones.
pub fn groups_within(
    vectors: &[&[f32]],
    metric: Metric,
    radius: f32,
    links: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<Vec<usize>> {
    let node = |index| Node {
        item: Neighbor {
            index,
            distance: 0.0,
        },
        split: 0.0,
        taken: false,
        exhausted: false,
    };
    let mut tree: Vec<Node> = (0..vectors.len() as u32).map(node).collect();
    let space = Space {
        vectors,
        metric,
        radius,
        links: &links,
    };
    space.build(&mut tree);
    let mut groups = Vec::new();
    // In the tree's order, each search reads much what the last one left in the cache.
    for node in 0..tree.len() {
        let first = tree[node].item.index as usize;
        if tree[node].taken {
            continue;
        }
        let mut group = Vec::new();
        space.take_near(&mut tree, first, &mut group);
        let mut next = 0;
        while let Some(&member) = group.get(next) {
            if member != first {
                space.take_near(&mut tree, member, &mut group);
            }
            next += 1;
        }
        if group.len() > 1 {
            group.sort_unstable();
            groups.push(group);
        }
    }
    groups.sort_unstable();
    groups
}

/// A subtree is a slice: its root, the nearer half of the others, then the farther half.
struct Node {
    item: Neighbor,
    /// The distance from this item that parts the halves.
    split: f32,
    taken: bool,
    /// Whether the whole subtree is taken.
    exhausted: bool,
}

struct Space<'a> {
    vectors: &'a [&'a [f32]],
    metric: Metric,
    radius: f32,
    links: &'a (dyn Fn(usize, usize) -> bool + Sync),
}

impl Space<'_> {
    fn distance(&self, item: usize, node: &Node) -> f32 {
        (self.metric).distance(self.vectors[item], self.vectors[node.item.index as usize])
    }

    fn build(&self, tree: &mut [Node]) {
        // From the edge of the cloud, distances vary the most.
        let order = |a: &Node, b: &Node| a.item.rank_order(&b.item);
        let Some(farthest) = (1..tree.len()).max_by(|&a, &b| order(&tree[a], &tree[b])) else {
            return;
        };
        tree.swap(0, farthest);
        let (root, rest) = tree.split_first_mut().expect("two or more nodes");
        for node in rest.iter_mut() {
            node.item.distance = self.distance(root.item.index as usize, node);
        }
        let half = rest.len() / 2;
        root.split = rest.select_nth_unstable_by(half, order).1.item.distance;
        let (near, far) = rest.split_at_mut(half);
        rayon::join(|| self.build(near), || self.build(far));
    }

    /// Moves what lies within the radius of `item` from `tree` to `found`.
    fn take_near(&self, tree: &mut [Node], item: usize, found: &mut Vec<usize>) {
        let Some((root, rest)) = tree.split_first_mut().filter(|(root, _)| !root.exhausted) else {
            return;
        };
        let distance = self.distance(item, root);
        if !root.taken && distance <= self.radius && (self.links)(item, root.item.index as usize) {
            root.taken = true;
            found.push(root.item.index as usize);
        }
        // The margin covers rounding in the triangle inequality.
        let reach = self.radius + 1e-5 * (distance + root.split);
        let (near, far) = rest.split_at_mut(rest.len() / 2);
        if distance - reach <= root.split {
            self.take_near(near, item, found);
        }
        if distance + reach >= root.split {
            self.take_near(far, item, found);
        }
        let exhausted = |half: &[Node]| half.first().is_none_or(|node| node.exhausted);
        root.exhausted = root.taken && exhausted(near) && exhausted(far);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn groups_are_the_pieces_of_the_radius_graph() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let links = |a: usize, b: usize| a == b || !(a + b).is_multiple_of(5);
        for (n, radius) in [(0, 1.0), (1, 1.0), (300, 0.0), (300, 1.0), (300, 1.5)] {
            let mut point = |_| [(); 3].map(|()| rng.random_range(0..12) as f32);
            let points: Vec<[f32; 3]> = (0..n).map(&mut point).collect();
            let vectors: Vec<&[f32]> = points.iter().map(|point| &point[..]).collect();
            let mut piece: Vec<usize> = (0..n).collect();
            for (a, b) in (0..n).flat_map(|a| (0..a).map(move |b| (a, b))) {
                if Metric::Euclidean.distance(vectors[a], vectors[b]) <= radius && links(a, b) {
                    let (low, high) = (piece[a].min(piece[b]), piece[a].max(piece[b]));
                    (piece.iter_mut().filter(|p| **p == high)).for_each(|p| *p = low);
                }
            }
            let members = |p| (0..n).filter(|&i| piece[i] == p).collect::<Vec<_>>();
            let expected: Vec<_> = (0..n).map(members).filter(|g| g.len() > 1).collect();
            assert_eq!(
                groups_within(&vectors, Metric::Euclidean, radius, links),
                expected
            );
        }
    }
}
