//! Straight links that join the pieces of a mesh: a minimum spanning tree of their closest vertices.

use isoshape_geometry::{DisjointSets, vec3};

/// A link from a vertex of one piece to a vertex of another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bridge {
    pub from: u32,
    pub to: u32,
    pub length: f64,
}

/// The bridges out of each of `count` pieces; each appears at both its ends.
pub(crate) fn span(positions: &[[f64; 3]], piece_of: &[u32], count: usize) -> Vec<Vec<Bridge>> {
    let mut bridges = vec![Vec::new(); count];
    if count < 2 {
        return bridges;
    }
    let mut tree = Tree::new(positions);
    let mut joined = DisjointSets::new(count);
    // Borůvka: every group of pieces takes its shortest way out, which at least halves the groups.
    let mut groups = count;
    while groups > 1 {
        let group_of: Vec<u32> = piece_of.iter().map(|&piece| joined.find(piece)).collect();
        tree.label(0, positions.len(), &group_of);
        let mut shortest = vec![
            Bridge {
                from: 0,
                to: 0,
                length: f64::INFINITY
            };
            count
        ];
        for &from in &tree.vertices {
            let best = &mut shortest[group_of[from as usize] as usize];
            tree.nearest(0, positions.len(), from, &group_of, best);
        }
        let before = groups;
        for bridge in shortest
            .into_iter()
            .filter(|bridge| bridge.length.is_finite())
        {
            let [a, b] = [bridge.from, bridge.to].map(|vertex| piece_of[vertex as usize]);
            if joined.find(a) != joined.find(b) {
                joined.join(a, b);
                bridges[a as usize].push(bridge);
                bridges[b as usize].push(Bridge {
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

/// A k-d tree. The node of a range of `vertices` is stored at the range's middle.
struct Tree<'a> {
    positions: &'a [[f64; 3]],
    vertices: Vec<u32>,
    boxes: Vec<[[f64; 3]; 2]>,
    /// The group of all vertices of the range, if they have the same.
    groups: Vec<Option<u32>>,
}

impl<'a> Tree<'a> {
    fn new(positions: &'a [[f64; 3]]) -> Self {
        let n = positions.len();
        let (vertices, boxes) = ((0..n as u32).collect(), vec![[[0.0; 3]; 2]; n]);
        let mut tree = Self {
            positions,
            vertices,
            boxes,
            groups: vec![None; n],
        };
        tree.build(0, n);
        tree
    }

    fn build(&mut self, start: usize, end: usize) {
        if start == end {
            return;
        }
        let (middle, vertices) = ((start + end) / 2, &mut self.vertices[start..end]);
        let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
        for point in vertices
            .iter()
            .map(|&vertex| self.positions[vertex as usize])
        {
            low = std::array::from_fn(|axis| low[axis].min(point[axis]));
            high = std::array::from_fn(|axis| high[axis].max(point[axis]));
        }
        let size = vec3::sub(high, low);
        let axis = (1..3).fold(
            0,
            |best, axis| if size[axis] > size[best] { axis } else { best },
        );
        let along = |vertex: &u32| self.positions[*vertex as usize][axis];
        vertices.select_nth_unstable_by(middle - start, |a, b| along(a).total_cmp(&along(b)));
        self.boxes[middle] = [low, high];
        self.build(start, middle);
        self.build(middle + 1, end);
    }

    fn label(&mut self, start: usize, end: usize, group_of: &[u32]) {
        let middle = (start + end) / 2;
        let mut group = Some(group_of[self.vertices[middle] as usize]);
        for (start, end) in [(start, middle), (middle + 1, end)] {
            if start < end {
                self.label(start, end, group_of);
                group = group.filter(|_| self.groups[(start + end) / 2] == group);
            }
        }
        self.groups[middle] = group;
    }

    /// Shortens `best` to the nearest vertex in the range that is not in the group of `from`.
    fn nearest(&self, start: usize, end: usize, from: u32, group_of: &[u32], best: &mut Bridge) {
        let (middle, point) = ((start + end) / 2, self.positions[from as usize]);
        let (to, group) = (self.vertices[middle], group_of[from as usize]);
        let length = vec3::norm(vec3::sub(self.positions[to as usize], point));
        if group_of[to as usize] != group && length < best.length {
            *best = Bridge { from, to, length };
        }
        let mut halves = [(start, middle), (middle + 1, end)].map(|(start, end)| {
            if start == end || self.groups[(start + end) / 2] == Some(group) {
                return (f64::INFINITY, start, end);
            }
            let [low, high] = self.boxes[(start + end) / 2];
            let outside = |axis: usize| point[axis] - point[axis].max(low[axis]).min(high[axis]);
            (vec3::norm(std::array::from_fn(outside)), start, end)
        });
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (least, start, end) in halves {
            if least < best.length {
                self.nearest(start, end, from, group_of, best);
            }
        }
    }
}
