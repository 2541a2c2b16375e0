//! One pass: rank all edges, collapse the cheapest that do not touch, and renumber.

use isoshape_mesh_io::vec3::{cross, dot, norm, sub};

use super::quadric::Quadric;
use super::normal;
use crate::repair::{RepairReport, drop_faces};
use crate::topology::{Buckets, Face, NONE, Point, Sets, is_collapsed};

/// What a collapse must keep. Each is tried only when the one before makes no headway.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    /// The topology, and faces that are neither folded over nor thin.
    Shape,
    /// The topology.
    Topology,
    /// One face of every piece.
    Pieces,
}

/// An edge between this many faces waits for its neighbours to go, or a fan takes quadratic time.
const CROWDED: usize = 96;

pub(super) struct Collapser {
    quadrics: Vec<Quadric>,
    faces: Vec<Face>,
    /// The vertex that each has merged into during this pass, or itself.
    target: Vec<u32>,
    /// The last `visit` that saw each vertex.
    seen: Vec<u32>,
    visit: u32,
    thin: f64,
    fold: f64,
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
            thin: 0.2,
            fold: 0.3,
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
        let corners = self
            .faces
            .iter()
            .flat_map(|&[a, b, c]| [(a, [b, c]), (b, [c, a]), (c, [a, b])]);
        let rings = Rings::new(count, corners);
        // Far from the budget the order hardly matters, and coarse ranks keep memory access local.
        let edges = self.ranked_edges(&rings, if count > 16 * budget { 24 } else { 21 });
        if rules == Rules::Pieces {
            self.cluster(&edges, excess.min(count.div_ceil(8)));
            self.renumber();
            drop_faces(
                self.quadrics.len(),
                &mut self.faces,
                &mut RepairReport::default(),
            );
            return true;
        }
        // A collapse takes three edges away, so a strict queue would reach at least this far.
        let window = (3 * excess)
            .clamp(
                edges.len() / 16,
                (edges.len() as f64 * 0.5) as usize,
            )
            .max(1);
        let mut moved = vec![false; count];
        let (mut tried, mut collapsed) = (0, 0);
        // The dearest edges are what is left of the shape: bend a rule before taking them.
        for &[a, b] in &edges[..edges.len() * 3 / 4] {
            if !(moved[a as usize] | moved[b as usize]) {
                if !self.keeps_topology(&rings, a, b) {
                    continue;
                }
                let (merged, _) = self.quadrics[a as usize].merge(&self.quadrics[b as usize]);
                if rules == Rules::Shape && !self.keeps_shape(&rings, [a, b], merged.position) {
                    continue;
                }
                self.quadrics[a as usize] = merged;
                self.target[b as usize] = a;
                (moved[a as usize], moved[b as usize]) = (true, true);
                collapsed += 1;
            }
            tried += 1;
            if tried == window || collapsed == excess {
                break;
            }
        }
        self.renumber();
        collapsed >= excess.min(window.div_ceil(32))
    }

    /// Every edge, cheapest first, by its cost as an `f32` without the last `shift` bits.
    fn ranked_edges(&self, rings: &Rings, shift: u32) -> Vec<[u32; 2]> {
        let mut edges = vec![[0; 2]; 3 * self.faces.len() + 1];
        let mut last = vec![NONE; self.vertex_count()];
        let mut count = 0;
        for (a, ring) in (0..).zip(rings.iter()) {
            for &b in ring.as_flattened() {
                // Written always and counted sometimes: a branch here would be unpredictable.
                edges[count] = [a, b];
                count += usize::from((b > a) & (last[b as usize] != a));
                last[b as usize] = a;
            }
        }
        edges.truncate(count);
        let rank = |&[a, b]: &[u32; 2]| {
            let (_, cost) = self.quadrics[a as usize].merge(&self.quadrics[b as usize]);
            ((cost as f32).abs().to_bits() >> shift) as u16
        };
        let ranks: Vec<u16> = edges.iter().map(rank).collect();
        let ranked = ranks
            .iter()
            .map(|&rank| rank.into())
            .zip(edges.iter().copied());
        Buckets::new(1 << (31 - shift), ranked).into_items()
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
            .map(|corners| corners.map(|w| target[w as usize]));
        current.filter(|[next, last]| next != last)
    }

    /// The link condition (Dey et al. 1999), except that a three-sided hole may close.
    fn keeps_topology(&mut self, rings: &Rings, a: u32, b: u32) -> bool {
        if rings.of(a).len() + rings.of(b).len() > CROWDED {
            return false;
        }
        self.visit += 2;
        let (beside_a, beside_both) = (self.visit, self.visit + 1);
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
                self.seen[w as usize] += u32::from(is_common) * (beside_both - beside_a);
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
        // A face that hangs by its apex alone would take the connection with it.
        let joins_well =
            |w| (faces_on(a, w) + faces_on(b, w) == 2) != is_apex(w) && (shared == 1 || is_apex(w));
        let doubles = |[v, w]: [u32; 2]| {
            is_common(&v) && is_common(&w) && others(a, b).any(|c| c == [v, w] || c == [w, v])
        };
        shared > 0 && !pinches && !vanishes && common.all(joins_well) && !others(b, a).any(doubles)
    }

    /// Whether no face folds over or becomes thin when both ends of an edge move to `position`.
    fn keeps_shape(&self, rings: &Rings, [a, b]: [u32; 2], position: Point) -> bool {
        let at = |v: u32| self.quadrics[v as usize].position;
        let (thin, fold) = (self.thin * self.thin / 12.0, self.fold * self.fold);
        [[a, b], [b, a]].into_iter().all(|[v, other]| {
            Self::ring(&self.target, rings, v).all(|[next, last]| {
                if (next == other) | (last == other) {
                    return true;
                }
                let base = sub(at(last), at(next));
                let measure = |apex: Point| {
                    let side = sub(apex, at(next));
                    let normal = cross(base, side);
                    let half_squares = dot(base, base) + dot(side, side) - dot(base, side);
                    (
                        normal,
                        dot(normal, normal),
                        4.0 * half_squares * half_squares,
                    )
                };
                let (old, old_area, old_size) = measure(at(v));
                let (new, new_area, new_size) = measure(position);
                let turn = dot(old, new);
                // The normal of a face without area is only rounding.
                let upright =
                    turn * turn.abs() >= fold * old_area * new_area || old_area <= 1e-12 * old_size;
                upright
                    && (new_area >= thin * new_size
                        || new_area * old_size >= 0.8 * old_area * new_size)
            })
        })
    }

    /// Merges across the cheapest edges regardless of topology, sparing each piece's largest face.
    fn cluster(&mut self, edges: &[[u32; 2]], mut goal: usize) {
        let count = self.vertex_count();
        let mut pieces = Sets::new(count);
        edges.iter().for_each(|&[a, b]| pieces.join(a, b));
        let mut largest: Vec<Option<(f64, Face)>> = vec![None; count];
        for &face in &self.faces {
            let area = norm(normal(&self.quadrics, face));
            let slot = &mut largest[pieces.find(face[0]) as usize];
            if slot.is_none_or(|(most, _)| area > most) {
                *slot = Some((area, face));
            }
        }
        let mut spared = vec![false; count];
        largest
            .iter()
            .flatten()
            .flat_map(|&(_, face)| face)
            .for_each(|v| spared[v as usize] = true);
        let mut clusters = Sets::new(count);
        for edge in edges {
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
            let face = self.faces[f].map(|v| self.target[v as usize]);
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
