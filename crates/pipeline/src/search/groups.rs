//! Groups of nearly equal items, from a vantage-point tree (Yianilos 1993).

use isoshape_numerics::Neighbor;

/// The relative error of a distance that the triangle inequality must allow for.
const ROUNDING: f32 = 1e-5;

/// The groups of two or more of `count` items that are linked by steps of at most `radius`: each
/// in ascending order, by first member. `distance` must be a metric.
///
/// It is exact. If `radius` is small beside typical distances it compares few of the pairs, and
/// many copies of one item cost no more than as many different ones.
pub(crate) fn groups_within(
    count: usize,
    radius: f32,
    distance: impl Fn(usize, usize) -> f32 + Sync,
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
    let mut tree: Vec<Node> = (0..count as u32).map(node).collect();
    let space = Space {
        distance: &distance,
        radius,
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
    distance: &'a (dyn Fn(usize, usize) -> f32 + Sync),
    radius: f32,
}

impl Space<'_> {
    fn distance(&self, item: usize, node: &Node) -> f32 {
        (self.distance)(item, node.item.index as usize)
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
        let (_, median, _) = rest.select_nth_unstable_by(half, order);
        root.split = median.item.distance;
        let (near, far) = rest.split_at_mut(half);
        rayon::join(|| self.build(near), || self.build(far));
    }

    /// Moves what lies within the radius of `item` from `tree` to `found`.
    fn take_near(&self, tree: &mut [Node], item: usize, found: &mut Vec<usize>) {
        let Some((root, rest)) = tree.split_first_mut().filter(|(root, _)| !root.exhausted) else {
            return;
        };
        let distance = self.distance(item, root);
        if !root.taken && distance <= self.radius {
            root.taken = true;
            found.push(root.item.index as usize);
        }
        let reach = self.radius + ROUNDING * (distance + root.split);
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
    use isoshape_numerics::Metric;
    use rand::{Rng, SeedableRng};

    #[test]
    fn groups_are_the_pieces_of_the_radius_graph() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for (n, radius) in [(0, 1.0), (1, 1.0), (300, 0.0), (300, 1.0), (300, 1.5)] {
            let mut point = |_| [(); 3].map(|()| rng.random_range(0..12) as f32);
            let points: Vec<[f32; 3]> = (0..n).map(&mut point).collect();
            let distance = |a: usize, b: usize| Metric::Euclidean.distance(&points[a], &points[b]);
            let mut piece: Vec<usize> = (0..n).collect();
            for (a, b) in (0..n).flat_map(|a| (0..a).map(move |b| (a, b))) {
                if distance(a, b) <= radius {
                    let (low, high) = (piece[a].min(piece[b]), piece[a].max(piece[b]));
                    piece
                        .iter_mut()
                        .filter(|p| **p == high)
                        .for_each(|p| *p = low);
                }
            }
            let members = |p| (0..n).filter(|&i| piece[i] == p).collect::<Vec<_>>();
            let expected: Vec<_> = (0..n).map(members).filter(|g| g.len() > 1).collect();
            assert_eq!(groups_within(n, radius, distance), expected);
        }
    }
}
