//! Near items under any metric, from a vantage-point tree (Yianilos 1993).

use isoshape_numerics::Neighbor;

/// The relative error of a distance that the triangle inequality must allow for.
const ROUNDING: f32 = 1e-5;

/// Numbered items under a metric. Where a radius is small beside typical distances, a search
/// compares few of them.
pub(super) struct VantageTree<D> {
    nodes: Vec<Node>,
    metric: D,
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

/// The state of one search for the nearest items.
struct Search {
    item: usize,
    count: usize,
    /// Only items nearer than this count. It shrinks once enough are found.
    reach: f32,
    found: Vec<Neighbor>,
}

impl<D: Fn(usize, usize) -> f32 + Sync> VantageTree<D> {
    pub fn new(items: impl IntoIterator<Item = usize>, metric: D) -> Self {
        let node = |item: usize| Node {
            item: Neighbor {
                index: item as u32,
                distance: 0.0,
            },
            split: 0.0,
            taken: false,
            exhausted: false,
        };
        let mut nodes = Vec::from_iter(items.into_iter().map(node));
        let mut tree = Self {
            nodes: Vec::new(),
            metric,
        };
        tree.build(&mut nodes);
        tree.nodes = nodes;
        tree
    }

    /// The groups of two or more items that are linked by steps of at most `radius`: each in
    /// ascending order, by first member. Many copies of one item cost no more than as many others.
    pub fn groups(mut self, radius: f32) -> Vec<Vec<usize>> {
        let mut tree = std::mem::take(&mut self.nodes);
        let mut groups = Vec::new();
        // In the tree's order, each search reads much what the last one left in the cache.
        for node in 0..tree.len() {
            let first = tree[node].item.index as usize;
            if tree[node].taken {
                continue;
            }
            let mut group = Vec::new();
            self.take_near(&mut tree, first, radius, &mut group);
            let mut next = 0;
            while let Some(&member) = group.get(next) {
                if member != first {
                    self.take_near(&mut tree, member, radius, &mut group);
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

    /// The nearest `count` other items that are nearer to `item` than `radius`, in order.
    pub fn nearest(&self, item: usize, count: usize, radius: f32) -> Vec<usize> {
        let mut search = Search {
            item,
            count,
            reach: radius,
            found: Vec::new(),
        };
        self.search(&self.nodes, &mut search);
        search
            .found
            .iter()
            .map(|neighbor| neighbor.index as usize)
            .collect()
    }

    fn search(&self, tree: &[Node], search: &mut Search) {
        let Some((root, rest)) = tree.split_first() else {
            return;
        };
        let (index, distance) = (root.item.index, self.distance(search.item, root));
        if distance < search.reach && index as usize != search.item {
            let place = search
                .found
                .partition_point(|neighbor| neighbor.distance <= distance);
            search.found.insert(place, Neighbor { index, distance });
            search.found.truncate(search.count);
            if let Some(last) = search.found.get(search.count - 1) {
                search.reach = last.distance;
            }
        }
        let (near, far) = rest.split_at(rest.len() / 2);
        let (own, other) = if distance < root.split {
            (near, far)
        } else {
            (far, near)
        };
        if search.reach > 0.0 {
            self.search(own, search);
        }
        if (distance - root.split).abs() < search.reach {
            self.search(other, search);
        }
    }

    fn distance(&self, item: usize, node: &Node) -> f32 {
        (self.metric)(item, node.item.index as usize)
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

    /// Moves what lies within `radius` of `item` from `tree` to `found`.
    fn take_near(&self, tree: &mut [Node], item: usize, radius: f32, found: &mut Vec<usize>) {
        let Some((root, rest)) = tree.split_first_mut().filter(|(root, _)| !root.exhausted) else {
            return;
        };
        let distance = self.distance(item, root);
        if !root.taken && distance <= radius {
            root.taken = true;
            found.push(root.item.index as usize);
        }
        let reach = radius + ROUNDING * (distance + root.split);
        let (near, far) = rest.split_at_mut(rest.len() / 2);
        if distance - reach <= root.split {
            self.take_near(near, item, radius, found);
        }
        if distance + reach >= root.split {
            self.take_near(far, item, radius, found);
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
    fn groups_and_nearest_items_are_those_of_a_full_scan() {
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
            let tree = VantageTree::new(0..n, distance);
            for item in 0..n {
                let others = (0..n).filter(|&other| other != item);
                let mut scanned = Vec::from_iter(others.map(|other| distance(item, other)));
                scanned.retain(|&found| found < 2.1 * radius);
                scanned.sort_by(f32::total_cmp);
                scanned.truncate(3);
                let found = tree.nearest(item, 3, 2.1 * radius).into_iter();
                assert_eq!(
                    Vec::from_iter(found.map(|other| distance(item, other))),
                    scanned
                );
            }
            assert_eq!(tree.groups(radius), expected);
        }
    }
}
