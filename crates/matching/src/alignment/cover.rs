//! The proof that two surfaces coincide everywhere, and not only at some samples.
//!
//! From each triangle of one surface, what lies close to the nearest triangle of the other is cut
//! away, and so on with the pieces, until nothing is left or a piece is too far from everything.
//! So a pin hole is found however small it is, and the two need share no vertex.

use isoshape_geometry::vec3::{add, cross, dot, scale, sub, unit};

use super::pair::{Posed, Probe};
use super::shape::is_line;
use super::transform::{Point, axes_along};
use super::triangle::{self, Triangle, squared_distance};
use super::triangle_tree::TriangleTree;

/// What is cut away reaches this many tolerances beyond a triangle's walls, so that no piece meets
/// one triangle twice. Its corners then reach 1.1 √3 < 2 tolerances.
const MARGIN: f64 = 1.1;

/// The proof gives up after this many pieces, and [`PIECES_PER_FACE`] more for each face. Only
/// fans of thousands of slivers that cross each other need as many.
const PIECES: usize = 2_000_000;
const PIECES_PER_FACE: usize = 50;

pub(super) enum Coverage {
    /// No point of either surface is two tolerances from the other. All that were measured, the
    /// vertices among them, are within one, and this is the largest of their distances.
    Whole(f64),
    /// This point is beyond the tolerance.
    Gap(Probe),
    /// The proof was given up.
    Unknown,
}

/// Whether each surface of `posed` lies within `tolerance` of the other.
pub(super) fn coverage(posed: &Posed, tolerance: f64) -> Coverage {
    let counts = posed.shapes.map(|shape| shape.tree.triangles().len());
    let mut has_twin = counts.map(|count| vec![false; count]);
    let mut pieces_left = PIECES + PIECES_PER_FACE * (counts[0] + counts[1]);
    let mut largest = 0.0_f64;
    for side in 0..2 {
        let (shape, across) = (posed.shapes[side], &posed.across[side]);
        let mut cutter = Cutter {
            other: &posed.shapes[1 - side].tree,
            tolerance: tolerance * posed.unit_opposite(side),
            largest: 0.0,
            pieces_left,
            pieces: Pieces::default(),
        };
        let mut is_measured = vec![false; shape.mesh.vertices().len()];
        for (index, own) in shape.tree.triangles().iter().enumerate() {
            if has_twin[side][index] || is_line(own) {
                continue;
            }
            let vertices = shape.mesh.faces()[shape.tree.face(index)];
            let is_new = |corner: usize| {
                !std::mem::replace(&mut is_measured[vertices[corner] as usize], true)
            };
            match cutter.cover(own.map(|corner| across.apply(corner)), is_new) {
                Ok(Some(twin)) => has_twin[1 - side][twin] = true,
                Ok(None) => {}
                Err(Stop::TooManyPieces) => return Coverage::Unknown,
                Err(Stop::Gap(point)) => {
                    return Coverage::Gap(Probe::new(side, posed.across[1 - side].apply(point)));
                }
            }
        }
        pieces_left = cutter.pieces_left;
        largest = largest.max(cutter.largest / posed.unit_opposite(side));
    }
    Coverage::Whole(largest)
}

enum Stop {
    Gap(Point),
    TooManyPieces,
}

/// Covers triangles with the surface `other`, in its frame.
struct Cutter<'a> {
    other: &'a TriangleTree,
    tolerance: f64,
    largest: f64,
    pieces_left: usize,
    pieces: Pieces,
}

impl Cutter<'_> {
    /// Covers `corners`, and returns the other surface's triangle with the same corners, if any:
    /// that one is then covered too. `is_new` tells whether a corner has yet to be measured.
    fn cover(
        &mut self,
        corners: Triangle,
        mut is_new: impl FnMut(usize) -> bool,
    ) -> Result<Option<usize>, Stop> {
        let mut nearest = self.measure(triangle::middle(&corners))?;
        let gap = corner_gap(&corners, &self.other.triangles()[nearest]);
        if gap <= self.tolerance {
            self.largest = self.largest.max(gap);
            return Ok(Some(nearest));
        }
        // The distance from one triangle is convex, so it is largest at a corner.
        let mut is_covered = true;
        for (index, &corner) in corners.iter().enumerate() {
            let distance = self.other.nearest_on(nearest, corner).distance;
            is_covered &= distance <= self.tolerance;
            if is_new(index) && distance > self.largest {
                self.measure(corner)?;
            }
        }
        if is_covered {
            return Ok(None);
        }
        self.pieces.current.clear();
        self.pieces.current.extend(corners);
        loop {
            for wall in walls(&self.other.triangles()[nearest], MARGIN * self.tolerance) {
                self.pieces.set_aside_beyond(&wall);
            }
            if !self.pieces.take_next() {
                return Ok(None);
            }
            self.pieces_left = self.pieces_left.checked_sub(1).ok_or(Stop::TooManyPieces)?;
            nearest = self.measure(triangle::middle(&self.pieces.current))?;
        }
    }

    /// A triangle within the tolerance of `point`: the nearest, if its distance is a new largest.
    fn measure(&mut self, point: Point) -> Result<usize, Stop> {
        let foot = self
            .other
            .nearest_within(point, self.tolerance, self.largest);
        let foot = foot.ok_or(Stop::Gap(point))?;
        self.largest = self.largest.max(foot.distance);
        Ok(foot.triangle)
    }
}

/// The farthest that a corner of either triangle is from the nearest corner of the other.
fn corner_gap(first: &Triangle, second: &Triangle) -> f64 {
    let mut largest = 0.0_f64;
    for (corners, [a, b, c]) in [(first, *second), (second, *first)] {
        for &corner in corners {
            let to = |other| squared_distance(corner, other);
            largest = largest.max(to(a).min(to(b)).min(to(c)));
        }
    }
    largest.sqrt()
}

/// The plane of the points whose dot product with `outward` is `offset`.
struct Wall {
    outward: Point,
    offset: f64,
}

/// Planes at `margin` around a triangle: above and below it, along its sides, and across its
/// corners, where the sides of a sliver would meet far beyond its tip.
fn walls(corners: &Triangle, margin: f64) -> [Wall; 8] {
    let [a, b, c] = triangle::longest_side_first(corners);
    let [along, up, normal] = axes_along(sub(b, a), sub(c, a));
    let beside = |from, to| unit(cross(sub(to, from), normal));
    let [back, down, below] = [along, up, normal].map(|direction| scale(direction, -1.0));
    [
        normal,
        below,
        down,
        beside(b, c),
        beside(c, a),
        along,
        back,
        up,
    ]
    .map(|outward| Wall {
        outward,
        offset: dot(outward, a).max(dot(outward, b)).max(dot(outward, c)) + margin,
    })
}

/// Convex polygons: one at hand, and a stack of others.
#[derive(Default)]
struct Pieces {
    current: Vec<Point>,
    /// The corners of the stacked polygons, one after another, and where each starts.
    stacked: Vec<Point>,
    starts: Vec<usize>,
    spare: Vec<Point>,
}

impl Pieces {
    /// Cuts the current polygon in two, and stacks the part beyond `wall`.
    fn set_aside_beyond(&mut self, wall: &Wall) {
        let height = |point: Point| dot(point, wall.outward) - wall.offset;
        if !self.current.iter().any(|&corner| height(corner) > 0.0) {
            return;
        }
        self.starts.push(self.stacked.len());
        self.spare.clear();
        let mut from = self.current[self.current.len() - 1];
        for &to in &self.current {
            let (before, after) = (height(from), height(to));
            if (before > 0.0) != (after > 0.0) {
                let crossing = add(from, scale(sub(to, from), before / (before - after)));
                self.stacked.push(crossing);
                self.spare.push(crossing);
            }
            if after > 0.0 {
                self.stacked.push(to);
            } else {
                self.spare.push(to);
            }
            from = to;
        }
        std::mem::swap(&mut self.current, &mut self.spare);
    }

    /// Drops the current polygon for the last one stacked, if there is any.
    fn take_next(&mut self) -> bool {
        let Some(start) = self.starts.pop() else {
            return false;
        };
        self.current.clear();
        self.current.extend(self.stacked.drain(start..));
        true
    }
}
