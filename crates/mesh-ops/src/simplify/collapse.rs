//! One pass: rank all edges, collapse the cheapest that do not touch, and renumber.

use isoshape_geometry::DisjointSets;
use isoshape_geometry::vec3::{cross, dot, norm, sub};

use super::normal;
use super::quadric::Quadric;
use crate::topology::{Buckets, Face, Point, drop_repeats, gather, is_collapsed, scramble};

/// What a collapse must keep. Each is tried only when the one before makes no headway.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    /// The topology, and faces that are not folded over.
    Shape,
    /// The topology.
    Topology,
    /// One face of every piece.
    Pieces,
}

/// An edge between this many faces waits for its neighbours to go, or a fan takes quadratic time.
const CROWDED: usize = 96;

/// How edges are ordered by their cost as an `f32`.
#[derive(Clone, Copy)]
struct Ranks {
    /// How many of its last bits are ignored.
    dropped_bits: u32,
    /// How many random bits order the edges of one rank.
    lot_bits: u32,
}

/// Costs within a factor of 4 are equal, and stay in order, which keeps memory access local.
const COARSE: Ranks = Ranks {
    dropped_bits: 24,
    lot_bits: 0,
};

/// Costs within a fifth are equal, and draw lots. In the file's order, whole rings of a regular
/// tube would merge at once, and its spectrum would be 5% from that of the same tube reordered.
const FINE: Ranks = Ranks {
    dropped_bits: 21,
    lot_bits: 3,
};

/// Above this many times the budget, the order of the collapses hardly matters.
const FAR: usize = 16;

pub(super) struct Collapser {
    quadrics: Vec<Quadric>,
    faces: Vec<Face>,
    /// The vertex that each has merged into during this pass, or itself.
    target: Vec<u32>,
    /// The last `visit` that saw each vertex.
    seen: Vec<u32>,
    visit: u32,
}

/// For each vertex, the other two corners of each of its faces.
type Rings = Buckets<[u32; 2]>;

impl Collapser {
    pub fn new(quadrics: Vec<Quadric>, faces: Vec<Face>) -> Self {
        let target = (0..quadrics.len() as u32).collect();
        let mut collapser = Self {
            quadrics,
            faces,
            target,
            seen: Vec::new(),
            visit: 0,
        };
        collapser.renumber();
        collapser
    }

    pub fn vertex_count(&self) -> usize {
        self.quadrics.len()
    }

    pub fn finish(self) -> (impl Iterator<Item = Point>, Vec<Face>) {
        (
            self.quadrics.into_iter().map(|quadric| quadric.position),
            self.faces,
        )
    }

    /// Removes up to about a third of the vertices, and tells whether the rules let enough go.
    pub fn pass(&mut self, budget: usize, rules: Rules) -> bool {
        let count = self.vertex_count();
        let excess = count - budget;
        let edges = self.ranked_edges(if count > FAR * budget { COARSE } else { FINE });
        if rules == Rules::Pieces {
            self.cluster(&edges, excess.min(count.div_ceil(8)), budget / 3);
            self.renumber();
            drop_repeats(self.quadrics.len(), &mut self.faces);
            return true;
        }
        let window = self.window(&edges, excess);
        // The dearest edges are what is left of the shape: bend a rule before taking them.
        let collapsed = self.collapse(&edges[..edges.len() * 3 / 4], window, excess, rules);
        collapsed >= excess.min(window.div_ceil(32))
    }

    /// Collapses edges whose surface moves by at most `distance`, as the root of the mean error,
    /// and returns how many.
    pub fn pass_within(&mut self, distance: f64) -> usize {
        let mut edges = self.ranked_edges(FINE);
        edges.retain(|&edge| {
            let (merged, error) = self.merge(edge);
            error <= distance * distance * merged.weight()
        });
        self.collapse(&edges, edges.len(), edges.len(), Rules::Shape)
    }

    /// Collapses those of `edges` that share no vertex with an earlier one, until `window` were
    /// within the rules or `most` are gone. Returns how many are.
    fn collapse(&mut self, edges: &[[u32; 2]], window: usize, most: usize, rules: Rules) -> usize {
        let corners = self
            .faces
            .iter()
            .flat_map(|&[a, b, c]| [(a, [b, c]), (b, [c, a]), (c, [a, b])]);
        let rings = Rings::new(self.vertex_count(), corners);
        let mut moved = vec![false; self.vertex_count()];
        let (mut tried, mut collapsed) = (0, 0);
        for &[a, b] in edges {
            if !(moved[a as usize] | moved[b as usize]) {
                if !self.keeps_topology(&rings, a, b) {
                    continue;
                }
                let (merged, _) = self.merge([a, b]);
                let upright = |v, other| self.stays_upright(&rings, v, other, merged.position);
                if rules == Rules::Shape && !(upright(a, b) && upright(b, a)) {
                    continue;
                }
                self.quadrics[a as usize] = merged;
                self.target[b as usize] = a;
                (moved[a as usize], moved[b as usize]) = (true, true);
                collapsed += 1;
            }
            tried += 1;
            if tried == window || collapsed == most {
                break;
            }
        }
        self.renumber();
        collapsed
    }

    #[inline(always)]
    fn merge(&self, [a, b]: [u32; 2]) -> (Quadric, f64) {
        self.quadrics[a as usize].merge(&self.quadrics[b as usize])
    }

    /// How many of the ranked edges a pass tries.
    fn window(&self, edges: &[[u32; 2]], excess: usize) -> usize {
        // A collapse takes three edges away, so a strict queue would reach about this far.
        let most = (2 * excess).clamp(edges.len() / 16, edges.len() / 2).max(1);
        // In a graded mesh the coarse regions wait until the fine ones have caught up.
        let least = most / 4;
        let ceiling = 8.0 * self.merge(edges[least]).1;
        least
            + edges[least..most]
                .partition_point(|&edge| self.merge(edge).1 <= ceiling)
                .max(1)
    }

    /// Every edge, cheapest first.
    fn ranked_edges(&self, ranks: Ranks) -> Vec<[u32; 2]> {
        // Where faces are closed and wound alike, each edge has one side that runs upward.
        // Elsewhere the neighbours that a vertex leads to and follows do not cancel.
        let mut balance = vec![0_u32; self.vertex_count()];
        for &[a, b, c] in &self.faces {
            for (v, next, last) in [(a, b, c), (b, c, a), (c, a, b)] {
                let balance = &mut balance[v as usize];
                *balance = balance.wrapping_add(next.wrapping_sub(last));
            }
        }
        let mut edges = vec![[0; 2]; 3 * self.faces.len()];
        let mut count = 0;
        for &[a, b, c] in &self.faces {
            let irregular = |v: u32| balance[v as usize] != 0;
            for (from, to) in [(a, b), (b, c), (c, a)] {
                // Written always and counted sometimes: a branch here would be unpredictable.
                edges[count] = [from.min(to), from.max(to)];
                count += usize::from((from < to) | (irregular(from) & irregular(to)));
            }
        }
        edges.truncate(count);
        let rank = |&[a, b]: &[u32; 2]| {
            let cost = (self.merge([a, b]).1 as f32).abs().to_bits();
            let lot = scramble(u64::from(a) << 32 | u64::from(b)) as u32;
            (cost >> ranks.dropped_bits) << ranks.lot_bits | lot & ((1 << ranks.lot_bits) - 1)
        };
        let keys: Vec<u32> = edges.iter().map(rank).collect();
        let ranked = keys.iter().copied().zip(edges.iter().copied());
        Buckets::new(1 << (31 - ranks.dropped_bits + ranks.lot_bits), ranked).into_items()
    }

    /// The faces around `v` as they are now.
    fn ring<'a>(
        target: &'a [u32],
        rings: &'a Rings,
        v: u32,
    ) -> impl Iterator<Item = [u32; 2]> + 'a {
        let current = rings
            .of(v)
            .iter()
            .map(|corners| [target[corners[0] as usize], target[corners[1] as usize]]);
        current.filter(|[next, last]| next != last)
    }

    /// The link condition (Dey et al. 1999), except that a three-sided hole may close.
    fn keeps_topology(&mut self, rings: &Rings, a: u32, b: u32) -> bool {
        if rings.of(a).len() + rings.of(b).len() > CROWDED {
            return false;
        }
        self.visit += 2;
        // Neighbours of `a` get this mark, and those of both ends the next.
        let beside_a = self.visit;
        let (mut faces, mut shared, mut common) = ([0, 0], 0, 0);
        // Neighbours that are in two faces cancel, so this is zero unless the vertex is on a border.
        let mut border = [0, 0];
        for [next, last] in Self::ring(&self.target, rings, a) {
            (self.seen[next as usize], self.seen[last as usize]) = (beside_a, beside_a);
            faces[0] += 1;
            border[0] ^= next ^ last;
            shared += usize::from((next == b) | (last == b));
        }
        for [next, last] in Self::ring(&self.target, rings, b) {
            for w in [next, last] {
                let is_common = self.seen[w as usize] == beside_a;
                common += usize::from(is_common);
                self.seen[w as usize] += u32::from(is_common);
            }
            faces[1] += 1;
            border[1] ^= next ^ last;
        }
        if shared == 2
            && common == 2
            && border.contains(&0)
            && faces[0].max(faces[1]) > 3
            && faces[0].min(faces[1]) > 2
        {
            return true;
        }
        self.keeps_irregular_topology(rings, [a, b], shared, border)
    }

    /// The slow and general form of the test, for borders and non-manifold places.
    #[cold]
    fn keeps_irregular_topology(
        &self,
        rings: &Rings,
        [a, b]: [u32; 2],
        shared: usize,
        border: [u32; 2],
    ) -> bool {
        let ring = |v| Self::ring(&self.target, rings, v);
        let others = |v, w| ring(v).filter(move |corners| !corners.contains(&w));
        let faces_on = |v, w| ring(v).filter(|corners| corners.contains(&w)).count();
        let is_apex = |w| ring(a).any(|corners| corners == [b, w] || corners == [w, b]);
        let pinches = shared == 2 && !border.contains(&0);
        let vanishes = others(a, b).chain(others(b, a)).next().is_none();
        let is_common = |w: &u32| self.seen[*w as usize] == self.visit + 1;
        let mut common = ring(b).flatten().filter(is_common);
        // A common neighbour is the apex of a face on the edge, unless that face alone holds it,
        // or else the third corner of a hole.
        let joins_well =
            |w| (faces_on(a, w) + faces_on(b, w) == 2) != is_apex(w) && (shared == 1 || is_apex(w));
        let doubles = |[v, w]: [u32; 2]| {
            is_common(&v) && is_common(&w) && others(a, b).any(|c| c == [v, w] || c == [w, v])
        };
        shared > 0 && !pinches && !vanishes && common.all(joins_well) && !others(b, a).any(doubles)
    }

    /// Whether no face folds over or flattens to a line when `v` meets `other` at `position`.
    fn stays_upright(&self, rings: &Rings, v: u32, other: u32, position: Point) -> bool {
        let at = |v: u32| self.quadrics[v as usize].position;
        let (from, mut upright) = (at(v), true);
        let step = sub(position, from);
        for corners in rings.of(v) {
            let (next, last) = (
                self.target[corners[0] as usize],
                self.target[corners[1] as usize],
            );
            let (side, base) = (sub(at(next), from), sub(at(last), at(next)));
            let (old, change) = (cross(side, base), cross(step, base));
            let area = dot(old, old);
            let goes = (next == other) | (last == other);
            // The normal of a face without area is only rounding.
            let is_line = area <= 1e-12 * dot(base, base).powi(2);
            // The new normal is old - change.
            upright &= goes | is_line | (dot(old, change) < 0.99 * area);
        }
        upright
    }

    /// Merges across the `goal` cheapest edges regardless of topology, sparing the largest face
    /// of each piece, but at most `spare` of them.
    fn cluster(&mut self, edges: &[[u32; 2]], mut goal: usize, spare: usize) {
        let count = self.vertex_count();
        let mut pieces = DisjointSets::new(count);
        self.faces.iter().for_each(|&face| pieces.join_all(face));
        let mut largest: Vec<Option<(f64, Face)>> = vec![None; count];
        for &face in &self.faces {
            let area = norm(normal(&self.quadrics, face));
            let slot = &mut largest[pieces.find(face[0]) as usize];
            if slot.is_none_or(|(most, _)| area > most) {
                *slot = Some((area, face));
            }
        }
        let mut largest: Vec<(f64, Face)> = largest.into_iter().flatten().collect();
        largest.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut spared = vec![false; count];
        for v in largest.into_iter().take(spare).flat_map(|(_, face)| face) {
            spared[v as usize] = true;
        }
        // Ranking can overlook an edge where windings disagree, and this must make progress.
        let sides = self.faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c]]);
        let mut clusters = DisjointSets::new(count);
        for edge in edges.iter().copied().chain(sides) {
            let [a, b] = edge.map(|v| clusters.find(v) as usize);
            if goal > 0 && a != b && !(spared[a] && spared[b]) {
                clusters.join(a as u32, b as u32);
                self.quadrics[a.min(b)] = self.quadrics[a].merge(&self.quadrics[b]).0;
                spared[a.min(b)] = spared[a] || spared[b];
                goal -= 1;
            }
        }
        self.target = clusters.names();
    }

    /// Applies `target` to the faces, and drops what is left collapsed or unused.
    fn renumber(&mut self) {
        let mut index = vec![0_u32; self.vertex_count()];
        let mut kept = 0;
        for f in 0..self.faces.len() {
            let face = gather(&self.target, self.faces[f]);
            let whole = !is_collapsed(face);
            face.iter()
                .for_each(|&v| index[v as usize] |= u32::from(whole));
            self.faces[kept] = face;
            kept += usize::from(whole);
        }
        self.faces.truncate(kept);
        let mut count = 0;
        for (v, index) in index.iter_mut().enumerate() {
            self.quadrics[count as usize] = self.quadrics[v];
            count += std::mem::replace(index, count);
        }
        self.quadrics.truncate(count as usize);
        self.faces
            .as_flattened_mut()
            .iter_mut()
            .for_each(|v| *v = index[*v as usize]);
        self.target = (0..count).collect();
        self.seen = vec![0; count as usize];
        self.visit = 0;
    }
}
