//! Closes T-junctions: places where a vertex of some faces lies on the side of another.
//!
//! The two banks of such a crack leave a common vertex in the same direction. They are followed
//! from there like a zip, so no search in space is needed, and borders that merely cross stay open.

use isoshape_geometry::vec3::{cross, dot, norm, sub, unit};

use super::GAP_PER_EDGE;
use crate::topology::{Buckets, Edges, Face, Point, Side, ends};

/// A vertex is off an edge by at most this share of its distance along it from either end.
/// Otherwise the two edges are the long sides of a narrow gap, or end in copies of one vertex.
const SLOPE: f64 = 0.05;

/// The edges at a vertex are sorted by their slope along this axis, which no model favours.
const SORTING_AXIS: Point = [0.802, 0.499, 0.328];

/// How many edges on either hand in that order are tried, so that a huge fan takes linear time.
const TRIED: usize = 8;

/// A place where a side must be split.
pub(super) struct Junction {
    side: u32,
    /// How far along the side it is.
    distance: f64,
    /// The corner of another face that lies there, numbered like the side that starts at it.
    corner: u32,
}

impl Junction {
    /// Takes face `f` to be face `numbers[f]`.
    pub fn renumber(&mut self, numbers: &[u32]) {
        for id in [&mut self.side, &mut self.corner] {
            *id = 3 * numbers[*id as usize / 3] + *id % 3;
        }
    }
}

/// What [`find_junctions`] finds.
pub(super) struct Search {
    pub junctions: Vec<Junction>,
    /// The least tolerance at which a search with no margin could find more.
    pub next_gap: f64,
}

/// The `open` vertices that lie within `tolerance` of an open edge, across a crack. Those within
/// `margin` of its end are left, since they may yet weld to it.
pub(super) fn find_junctions(
    vertices: &[Point],
    faces: &[Face],
    open: &[bool],
    tolerance: f64,
    margin: f64,
) -> Search {
    let edges = Edges::new(vertices.len(), faces);
    let is_open = |sides: &&[Side]| {
        let [a, b] = ends(faces, sides[0].id);
        sides.len() % 2 == 1 && open[a as usize] && open[b as usize]
    };
    let borders: Vec<&[Side]> = edges.iter().filter(is_open).collect();
    let mut exits = Vec::with_capacity(2 * borders.len());
    for (sides, border) in borders.iter().zip(0..) {
        let [a, b] = ends(faces, sides[0].id);
        let slope = slope(vertices, a, b);
        let exit = |slope, to| Exit { slope, to, border };
        exits.extend([(a, exit(slope, b)), (b, exit(-slope, a))]);
    }
    let mut zip = Zip {
        vertices,
        faces,
        tolerance,
        margin,
        exits: Buckets::new(vertices.len(), exits.iter().copied()).sorted(),
        is_zipped: vec![false; borders.len()],
        borders,
        found: Search {
            junctions: Vec::new(),
            next_gap: f64::INFINITY,
        },
    };
    for (from, exit) in exits {
        if !zip.is_zipped[exit.border as usize] {
            zip.follow(from, exit);
        }
    }
    zip.found
}

/// The slope of an edge along the [`SORTING_AXIS`], as an integer that can be sorted.
fn slope(vertices: &[Point], from: u32, to: u32) -> i32 {
    let direction = unit(sub(vertices[to as usize], vertices[from as usize]));
    (dot(direction, SORTING_AXIS) * f64::from(1 << 30)) as i32
}

/// An open edge, as seen from one of its ends.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    slope: i32,
    to: u32,
    border: u32,
}

/// Two open edges that leave a vertex side by side.
struct Crack {
    short: Exit,
    long: Exit,
    /// How far the end of `short` is off `long`.
    gap: f64,
}

struct Zip<'a> {
    vertices: &'a [Point],
    faces: &'a [Face],
    tolerance: f64,
    margin: f64,
    /// The sides along each open edge.
    borders: Vec<&'a [Side]>,
    exits: Buckets<Exit>,
    is_zipped: Vec<bool>,
    found: Search,
}

impl Zip<'_> {
    fn step(&self, from: u32, to: u32) -> Point {
        sub(self.vertices[to as usize], self.vertices[from as usize])
    }

    /// Zips the crack, if any, that has `bank` on one hand from the vertex `at` on.
    fn follow(&mut self, mut at: u32, mut bank: Exit) {
        while let Some(Crack { short, long, gap }) = self.narrowest_crack(at, bank) {
            let (along, rest) = (self.step(at, short.to), self.step(short.to, long.to));
            let is_end = short.to == long.to;
            let may_weld = !is_end && norm(rest) < self.margin.min(GAP_PER_EDGE * norm(along));
            if gap > self.tolerance || may_weld {
                self.found.next_gap = self.found.next_gap.min(gap);
                return;
            }
            self.is_zipped[short.border as usize] = true;
            self.is_zipped[long.border as usize] = true;
            if is_end {
                return;
            }
            self.add_junctions(short, long);
            (at, bank) = (short.to, long);
        }
    }

    /// The crack between the rest of `bank` and the open edge from `at` that is closest to it.
    fn narrowest_crack(&self, at: u32, bank: Exit) -> Option<Crack> {
        let exits = self.exits.of(at);
        let place = exits.partition_point(|exit| exit.slope < bank.slope);
        let tried = &exits[place.saturating_sub(TRIED)..exits.len().min(place + TRIED)];
        let free = tried
            .iter()
            .filter(|exit| exit.border != bank.border && !self.is_zipped[exit.border as usize]);
        let cracks = free.filter_map(|&exit| self.crack(at, bank, exit));
        cracks.min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// The crack between two edges from `at`, if the shorter ends beside the longer or at its end.
    fn crack(&self, at: u32, first: Exit, second: Exit) -> Option<Crack> {
        let (u, v) = (self.step(at, first.to), self.step(at, second.to));
        if dot(u, v) <= 0.0 {
            return None;
        }
        let (short, long) = if dot(u, u) < dot(v, v) {
            (first, second)
        } else {
            (second, first)
        };
        let length = dot(u, u).max(dot(v, v)).sqrt();
        let (along, gap) = (dot(u, v) / length, norm(cross(u, v)) / length);
        let is_beside = gap < SLOPE * along.min(length - along);
        // Between the sides of one face there is surface, however narrow, and no crack.
        let sides = |exit: Exit| self.borders[exit.border as usize];
        let is_apex = || match (sides(long), sides(short)) {
            ([side], [_]) => self.faces[side.face() as usize].contains(&short.to),
            _ => false,
        };
        (short.to == long.to || is_beside && !is_apex()).then_some(Crack { short, long, gap })
    }

    /// Notes that the end of `short` lies on each side along `long`.
    fn add_junctions(&mut self, short: Exit, long: Exit) {
        let neighbour = self.borders[short.border as usize][0];
        let corners = 3 * neighbour.face()..3 * neighbour.face() + 3;
        for corner in corners.filter(|&id| ends(self.faces, id)[0] == short.to) {
            for side in self.borders[long.border as usize] {
                let [start, _] = ends(self.faces, side.id);
                self.found.junctions.push(Junction {
                    side: side.id,
                    distance: norm(self.step(start, short.to)),
                    corner,
                });
            }
        }
    }
}

/// Splits each face at the junctions on its sides. One part keeps its place, and the rest go last.
pub(super) fn split_faces(faces: &mut Vec<Face>, mut junctions: Vec<Junction>) {
    junctions.sort_by(|a, b| a.side.cmp(&b.side).then(a.distance.total_cmp(&b.distance)));
    let vertex = |junction: &Junction| faces.as_flattened()[junction.corner as usize];
    let splits: Vec<(u32, u32)> = junctions.iter().map(|at| (at.side, vertex(at))).collect();
    for of_face in splits.chunk_by(|a, b| a.0 / 3 == b.0 / 3) {
        // The part that has what is left of each side, at the same corner as the face had it.
        let mut holder = [of_face[0].0 as usize / 3; 3];
        for &(side, vertex) in of_face {
            let corner = side as usize % 3;
            let next = (corner + 1) % 3;
            let part = holder[corner];
            let mut rest = faces[part];
            rest[corner] = vertex;
            faces[part][next] = vertex;
            if holder[next] == part {
                holder[next] = faces.len();
            }
            holder[corner] = faces.len();
            faces.push(rest);
        }
    }
}
