//! Nearest points in space.

use std::ops::Range;

use crate::vec3;

/// A k-d tree of points, which finds the nearest of them exactly.
///
/// Building takes O(n log n) time. A search near the points takes about O(log n), also where many
/// coincide or lie in one plane. Points farther apart than about 1e154, where the square of a
/// distance overflows, do not find each other.
///
/// ```
/// let points = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 3.0, 0.0]];
/// let tree = isoshape_geometry::PointTree::new(&points);
/// assert_eq!(tree.nearest([3.0, 1.0, 1.0]), Some(1));
/// ```
#[derive(Debug, Clone)]
pub struct PointTree<'a> {
    points: &'a [[f64; 3]],
    /// A subtree is a range of this order, with its root at the middle.
    order: Vec<u32>,
    /// At each root's place, the lowest and the highest corner of its subtree's box.
    boxes: Vec<[[f64; 3]; 2]>,
}

/// A straight line from one of the points to another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// The point where it starts.
    pub from: u32,
    /// The point where it ends.
    pub to: u32,
    /// The distance between them.
    pub length: f64,
}

/// The state of one search.
struct Search<P, S> {
    from: [f64; 3],
    /// Whether to pass over a point, by its index.
    skips_point: P,
    /// Whether to pass over a whole subtree, by its root's place.
    skips_subtree: S,
    /// Only points nearer than this count. It shrinks with each that is found.
    reach: f64,
    found: Option<u32>,
}

impl<'a> PointTree<'a> {
    /// The tree of fewer than 2³² `points`.
    pub fn new(points: &'a [[f64; 3]]) -> Self {
        let mut tree = Self {
            points,
            order: (0..points.len() as u32).collect(),
            boxes: vec![[[0.0; 3]; 2]; points.len()],
        };
        tree.build(0..points.len());
        tree
    }

    /// The index of the point nearest to `position`, or of any one of the equally near. There is
    /// none if the tree is empty or `position` is not finite.
    pub fn nearest(&self, position: [f64; 3]) -> Option<usize> {
        let mut search = Search {
            from: position,
            skips_point: |_| false,
            skips_subtree: |_| false,
            reach: f64::INFINITY,
            found: None,
        };
        self.search(0..self.points.len(), &mut search);
        search.found.map(|point| point as usize)
    }

    /// For each of `groups` groups, the shortest link from a point of it to a point of another.
    ///
    /// # Panics
    ///
    /// Unless `group_of` gives each point a group below `groups`.
    pub fn shortest_links(&self, group_of: &[u32], groups: usize) -> Vec<Option<Link>> {
        // A search passes over subtrees that lie within its own group, which is most of them.
        let mut shared = vec![None; self.points.len()];
        self.find_shared_groups(0..self.points.len(), group_of, &mut shared);
        let mut links: Vec<Option<Link>> = vec![None; groups];
        for &from in &self.order {
            let group = group_of[from as usize];
            let shortest = &mut links[group as usize];
            let mut search = Search {
                from: self.points[from as usize],
                skips_point: |point| group_of[point] == group,
                skips_subtree: |root: usize| shared[root] == Some(group),
                reach: shortest.map_or(f64::INFINITY, |link| link.length),
                found: None,
            };
            self.search(0..self.points.len(), &mut search);
            if let Some(to) = search.found {
                let length = search.reach;
                *shortest = Some(Link { from, to, length });
            }
        }
        links
    }

    fn build(&mut self, subtree: Range<usize>) {
        if subtree.is_empty() {
            return;
        }
        let (root, halves) = split(&subtree);
        let members = &mut self.order[subtree.clone()];
        let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
        for &member in &*members {
            let point = self.points[member as usize];
            low = std::array::from_fn(|axis| low[axis].min(point[axis]));
            high = std::array::from_fn(|axis| high[axis].max(point[axis]));
        }
        self.boxes[root] = [low, high];

        let size = vec3::sub(high, low);
        let longer = |best: usize, axis: usize| if size[axis] > size[best] { axis } else { best };
        let longest = (1..3).fold(0, longer);
        let along = |member: &u32| self.points[*member as usize][longest];
        members.select_nth_unstable_by(root - subtree.start, |a, b| along(a).total_cmp(&along(b)));
        for half in halves {
            self.build(half);
        }
    }

    /// Notes at each root's place the group of its subtree's points, if they all have the same.
    fn find_shared_groups(
        &self,
        subtree: Range<usize>,
        group_of: &[u32],
        shared: &mut [Option<u32>],
    ) {
        if subtree.is_empty() {
            return;
        }
        let (root, halves) = split(&subtree);
        shared[root] = Some(group_of[self.order[root] as usize]);
        for half in halves.into_iter().filter(|half| !half.is_empty()) {
            let (child, _) = split(&half);
            self.find_shared_groups(half, group_of, shared);
            if shared[child] != shared[root] {
                shared[root] = None;
            }
        }
    }

    fn search<P, S>(&self, subtree: Range<usize>, search: &mut Search<P, S>)
    where
        P: Fn(usize) -> bool,
        S: Fn(usize) -> bool,
    {
        if subtree.is_empty() {
            return;
        }
        let (root, halves) = split(&subtree);
        let point = self.order[root];
        let distance = vec3::norm(vec3::sub(self.points[point as usize], search.from));
        if distance < search.reach && !(search.skips_point)(point as usize) {
            search.reach = distance;
            search.found = Some(point);
        }
        let gaps = halves.each_ref().map(|half| {
            let (child, _) = split(half);
            if half.is_empty() || (search.skips_subtree)(child) {
                f64::INFINITY
            } else {
                distance_to_box(search.from, self.boxes[child])
            }
        });
        let nearer_first = if gaps[1] < gaps[0] { [1, 0] } else { [0, 1] };
        for side in nearer_first {
            if gaps[side] < search.reach {
                self.search(halves[side].clone(), search);
            }
        }
    }
}

/// The place of a subtree's root, and the subtrees on either side of it.
#[inline]
fn split(subtree: &Range<usize>) -> (usize, [Range<usize>; 2]) {
    let root = subtree.start.midpoint(subtree.end);
    (root, [subtree.start..root, root + 1..subtree.end])
}

#[inline]
fn distance_to_box(point: [f64; 3], [low, high]: [[f64; 3]; 2]) -> f64 {
    let outside = |axis: usize| point[axis] - point[axis].max(low[axis]).min(high[axis]);
    vec3::norm(std::array::from_fn(outside))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Points of a small lattice in no order, so that many coincide or tie.
    fn lattice(count: usize) -> Vec<[f64; 3]> {
        let point = |i: usize| [i * i % 11, i * 7 % 13, i * i * i % 5].map(|x| x as f64);
        (0..count).map(point).collect()
    }

    fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
        vec3::norm(vec3::sub(a, b))
    }

    #[test]
    fn the_nearest_point_is_that_of_a_full_scan() {
        for count in [0, 1, 2, 50, 2000] {
            let points = lattice(count);
            let tree = PointTree::new(&points);
            for near in lattice(200) {
                let query = vec3::sub(vec3::scale(near, 1.37), [2.0; 3]);
                let scanned = points.iter().map(|&point| distance(point, query));
                let found = tree.nearest(query).map(|at| distance(points[at], query));
                assert_eq!(found, scanned.reduce(f64::min));
            }
            assert_eq!(tree.nearest([f64::NAN; 3]), None);
        }
    }

    #[test]
    fn each_group_gets_its_shortest_way_out() {
        let stretch = |[x, y, z]: [f64; 3]| [x * x, y, z];
        let points = Vec::from_iter(lattice(300).into_iter().map(stretch));
        let group_of = Vec::from_iter(points.iter().map(|point| point[0] as u32 / 30));
        let links = PointTree::new(&points).shortest_links(&group_of, 4);
        for (group, link) in (0..).zip(links) {
            let pairs = (0..300).flat_map(|from| (0..300).map(move |to| (from, to)));
            let leaves =
                |&(from, to): &(usize, usize)| group_of[from] == group && group_of[to] != group;
            let lengths = pairs
                .filter(leaves)
                .map(|(from, to)| distance(points[from], points[to]));
            assert_eq!(link.map(|link| link.length), lengths.reduce(f64::min));
            assert!(link.is_none_or(|link| leaves(&(link.from as usize, link.to as usize))));
        }
    }
}
