//! The intrinsic Delaunay triangulation, on the tufted cover where one is needed.
//!
//! Sharp and Crane, "A Laplacian for Nonmanifold Triangle Meshes", 2020.

use isoshape_geometry::vec3;

use crate::element::{Element, area_from_sides};

/// Every triangle inequality holds by this much of the mean edge; the paper's value.
const MOLLIFY: f64 = 1e-5;
/// Weights above this stay. Ties, as in a grid, then do not flip on the rounding of coordinates.
const FLIP_BELOW: f64 = -1e-6;
/// Real meshes need under one flip for each side. Stopping early leaves a valid triangulation.
const FLIPS_PER_SIDE: usize = 200;

/// A closed oriented surface. Half-edge 3f + i runs from corner i of face f to the next corner.
struct Surface {
    tails: Vec<u32>,
    twins: Vec<u32>,
    lengths: Vec<f64>,
}

fn next(half: usize) -> usize {
    if half % 3 == 2 { half - 2 } else { half + 1 }
}

/// The elements of the triangulation of `faces`, whose corners must be distinct.
pub(crate) fn elements(positions: &[[f64; 3]], faces: &[[u32; 3]]) -> Vec<Element> {
    let mut surface = Surface::glue(positions, faces);
    surface.mollify();
    let mut elements = surface.flip_to_delaunay();
    if elements.len() > faces.len() {
        for element in &mut elements {
            element.area /= 2.0;
            element.weights = element.weights.map(|weight| weight / 2.0);
        }
    }
    elements
}

impl Surface {
    /// The mesh itself if it is closed and oriented, else its cover, with two sides to each face.
    fn glue(positions: &[[f64; 3]], faces: &[[u32; 3]]) -> Self {
        let mut tails = faces.as_flattened().to_vec();
        let count = tails.len();
        let at = |half: usize| positions[faces.as_flattened()[half] as usize];
        let side = |half| vec3::sub(at(next(half)), at(half));
        let mut lengths: Vec<f64> = (0..count).map(|half| vec3::norm(side(half))).collect();
        let mut by_edge = sort_by_edge(&tails, positions.len());
        let rises = |half: u32| tails[half as usize] < tails[next(half as usize)];

        let mut twins = vec![0; count];
        let closed = by_edge.chunk_by(|a, b| a.0 == b.0).all(|fan| match *fan {
            [(_, a), (_, b)] if rises(a) != rises(b) => {
                (twins[a as usize], twins[b as usize]) = (b, a);
                true
            }
            _ => false,
        });
        if closed {
            return Self {
                tails,
                twins,
                lengths,
            };
        }

        // The back of face (a, b, c) is (a, c, b), so its side 2 - i reverses side i.
        let back = |half: u32| count as u32 + half + 2 - 2 * (half % 3);
        twins.resize(2 * count, 0);
        for fan in by_edge.chunk_by_mut(|a, b| a.0 == b.0) {
            if fan.len() > 2 {
                let (first, sign) = (fan[0].1 as usize, if rises(fan[0].1) { 1.0 } else { -1.0 });
                let axis = vec3::unit(vec3::scale(side(first), sign));
                let normal = |half: u32| vec3::cross(axis, side(next(half as usize)));
                let x = normal(first as u32);
                let y = vec3::cross(axis, x);
                let angle = |half| vec3::dot(normal(half), y).atan2(vec3::dot(normal(half), x));
                fan.sort_by(|a, b| angle(a.1).total_cmp(&angle(b.1)));
            }
            // Around the edge, each face's one side meets the facing side of the next.
            for (i, &(_, a)) in fan.iter().enumerate() {
                let b = fan[if i + 1 < fan.len() { i + 1 } else { 0 }].1;
                let rising = if rises(a) { a } else { back(a) };
                let falling = if rises(b) { back(b) } else { b };
                (twins[rising as usize], twins[falling as usize]) = (falling, rising);
            }
        }
        tails.extend(faces.iter().flat_map(|&[a, b, c]| [a, c, b]));
        lengths.extend_from_within(..);
        lengths[count..]
            .chunks_exact_mut(3)
            .for_each(<[f64]>::reverse);
        Self {
            tails,
            twins,
            lengths,
        }
    }

    /// Adds to every length the least amount that leaves no triangle degenerate.
    fn mollify(&mut self) {
        let mean = self.lengths.iter().sum::<f64>() / self.lengths.len() as f64;
        let slack = |&[a, b, c]: &[f64; 3]| a + b + c - 2.0 * a.max(b).max(c);
        let least = self
            .lengths
            .as_chunks()
            .0
            .iter()
            .map(slack)
            .fold(f64::MAX, f64::min);
        let extra = (MOLLIFY * mean - least).max(0.0);
        self.lengths.iter_mut().for_each(|length| *length += extra);
    }

    fn element(&self, face: usize) -> Element {
        Element::from_sides(
            self.tails.as_chunks().0[face],
            self.lengths.as_chunks().0[face],
        )
    }

    fn flip_to_delaunay(&mut self) -> Vec<Element> {
        let count = self.tails.len();
        let mut elements: Vec<_> = (0..count / 3).map(|face| self.element(face)).collect();
        let (mut pending, mut budget) = (Vec::new(), FLIPS_PER_SIDE * count);
        for start in 0..count {
            if start < self.twins[start] as usize {
                pending.push(start);
            }
            while let Some(half) = pending.pop() {
                let twin = self.twins[half] as usize;
                let weight = |half: usize| elements[half / 3].weights[half % 3];
                if weight(half) + weight(twin) < FLIP_BELOW && budget > 0 && self.flip(half) {
                    budget -= 1;
                    for half in [half, twin] {
                        elements[half / 3] = self.element(half / 3);
                        pending.extend([next(half), next(next(half))]);
                    }
                }
            }
        }
        elements
    }

    /// Turns the faces (a, b, c) and (b, a, d) into (d, c, a) and (c, d, b), unless one would be flat.
    fn flip(&mut self, ab: usize) -> bool {
        let ba = self.twins[ab] as usize;
        let (bc, ca, ad, db) = (next(ab), next(next(ab)), next(ba), next(next(ba)));
        let length = |half: usize| self.lengths[half];
        // Lays a at the origin and b on the x axis.
        let base = length(ab);
        let apex = |from_a: f64, from_b: f64| {
            let x = (base * base + (from_a - from_b) * (from_a + from_b)) / (2.0 * base);
            (x, 2.0 * area_from_sides([base, from_a, from_b]) / base)
        };
        let (c, d) = (apex(length(ca), length(bc)), apex(length(ad), length(db)));
        let diagonal = ((c.0 - d.0).powi(2) + (c.1 + d.1).powi(2)).sqrt();
        let solid = |x, y| area_from_sides([diagonal, length(x), length(y)]) > 0.0;
        if ab / 3 == ba / 3 || !solid(ca, ad) || !solid(db, bc) {
            return false;
        }
        let moves = [(ca, bc), (ad, ca), (db, ad), (bc, db)];
        let moved = |half| moves.iter().find(|m| m.0 == half).map_or(half, |m| m.1);
        let old = moves.map(|(from, _)| {
            (
                self.tails[from],
                self.lengths[from],
                moved(self.twins[from] as usize),
            )
        });
        (self.tails[ab], self.tails[ba]) = (self.tails[db], self.tails[ca]);
        (self.lengths[ab], self.lengths[ba]) = (diagonal, diagonal);
        for ((_, to), (tail, length, twin)) in moves.into_iter().zip(old) {
            (self.tails[to], self.lengths[to]) = (tail, length);
            (self.twins[to], self.twins[twin]) = (twin as u32, to as u32);
        }
        true
    }
}

/// Each half-edge with a key for its two ends, those of one edge next to each other.
fn sort_by_edge(tails: &[u32], vertices: usize) -> Vec<([u32; 2], u32)> {
    let ends = |half: usize| {
        let (a, b) = (tails[half], tails[next(half)]);
        [a.min(b), a.max(b)]
    };
    let mut starts = vec![0u32; vertices + 1];
    (0..tails.len()).for_each(|half| starts[ends(half)[0] as usize + 1] += 1);
    (0..vertices).for_each(|v| starts[v + 1] += starts[v]);
    let mut sorted = vec![([0; 2], 0); tails.len()];
    for half in 0..tails.len() {
        let at = &mut starts[ends(half)[0] as usize];
        sorted[*at as usize] = (ends(half), half as u32);
        *at += 1;
    }
    for around in sorted.chunk_by_mut(|a, b| a.0[0] == b.0[0]) {
        around.sort_unstable_by_key(|&([_, high], half)| u64::from(high) << 32 | u64::from(half));
    }
    sorted
}
