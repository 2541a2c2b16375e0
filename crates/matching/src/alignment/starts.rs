//! The poses in which two copies of one surface may coincide.
//!
//! Principal axes alone fail where two spreads are equal, as in gears, bolts and cubes. Corners do
//! not: the point of a surface farthest from a point or a line is a vertex of every tessellation,
//! so it must go to a vertex of the copy that lies as far out.

use isoshape_geometry::vec3::{cross, dot, norm, scale, unit};

use super::pair::Pair;
use super::shape::Shape;
use super::transform::{Axes, Point, Transform, XYZ, axes_along};

/// An axis whose spread differs by this much from both others is steady under rounding.
const DISTINCT_SPREAD: f64 = 0.02;

/// The most pairs of corners that are looked at. Only a fine sphere has more.
const MOST_CORNER_PAIRS: usize = 20_000_000;

/// The most poses that are tried.
const MOST_POSES: usize = 4096;

/// Corners within this share of the slack are one, as those of a triangle soup are.
const SAME_CORNER: f64 = 0.1;

/// The weight of lying far along an axis, beside that of lying far from it.
const ALONG_AXIS: f64 = 0.3;

/// The likeliest poses first, of one hand. A corner may be `slack` from where it should be.
pub(super) fn starts(pair: Pair, is_mirrored: bool, slack: f64) -> Vec<Transform> {
    let matcher = Matcher { pair, slack };
    let mut candidates = matcher.about_axis();
    if most_distinct_axis(pair.0[0]).1 < DISTINCT_SPREAD {
        candidates.extend(matcher.by_corners());
    }
    best_poses(candidates, is_mirrored)
}

/// Those of the [`starts`] that lay a principal axis on its like, which are quick to find.
pub(super) fn axial_starts(pair: Pair, is_mirrored: bool, slack: f64) -> Vec<Transform> {
    best_poses(Matcher { pair, slack }.about_axis(), is_mirrored)
}

/// The four poses of one hand that lay x, y and z along some axes, either way.
pub(super) fn half_turns([x, y, _]: Axes, is_mirrored: bool) -> impl Iterator<Item = Transform> {
    let signs = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    signs.into_iter().map(move |(first, second)| {
        pose_between(XYZ, scale(x, first), scale(y, second), is_mirrored)
    })
}

/// The principal axis whose spread differs most from the other two, and by how much.
pub(super) fn most_distinct_axis(shape: &Shape) -> (Point, f64) {
    let [least, middle, most] = shape.frame.spreads;
    if middle - least > most - middle {
        (XYZ[0], middle - least)
    } else {
        (XYZ[2], most - middle)
    }
}

/// The pose that turns the first of the axes `from` to `first`, and the second towards `second`.
fn pose_between(from: Axes, first: Point, second: Point, is_mirrored: bool) -> Transform {
    let [x, y, z] = axes_along(first, second);
    let hand = if is_mirrored { -1.0 } else { 1.0 };
    Transform::between(from, [x, y, scale(z, hand)])
}

#[derive(Clone, Copy)]
struct Matcher<'a> {
    pair: Pair<'a>,
    slack: f64,
}

/// Axes in the first shape, two directions in the second, and how badly they match.
struct Candidate {
    from: Axes,
    axis: Point,
    corner: Point,
    mismatch: f64,
}

impl Matcher<'_> {
    /// The poses that keep the most distinct principal axis, or reverse it.
    fn about_axis(self) -> Vec<Candidate> {
        let (axis, _) = most_distinct_axis(self.pair.0[0]);
        self.candidates(axis, &[axis, scale(axis, -1.0)])
    }

    /// The poses that take the farthest corner to one as far.
    fn by_corners(self) -> Vec<Candidate> {
        let farthest = self.farthest_corner(norm);
        self.candidates(farthest, &self.corners_at(norm(farthest)))
    }

    /// The poses that take `pole` to one of `images`, and a corner far from its line to a corner.
    fn candidates(self, pole: Point, images: &[Point]) -> Vec<Candidate> {
        let anchor = self.anchor(unit(pole));
        let from = axes_along(pole, anchor);
        let (along, away) = (dot(from[0], anchor), dot(from[1], anchor));
        let corners = self.corners_at(norm(anchor));
        let mut candidates = Vec::new();
        for &image in images.iter().take(MOST_CORNER_PAIRS / corners.len().max(1)) {
            let (axis, error_of_pole) = (unit(image), (norm(image) - norm(pole)).abs());
            for &corner in &corners {
                let error_along = (dot(axis, corner) - along).abs();
                if error_along > self.slack {
                    continue;
                }
                let error_away = (norm(cross(axis, corner)) - away).abs();
                if error_away <= self.slack {
                    candidates.push(Candidate {
                        from,
                        axis,
                        corner,
                        mismatch: error_of_pole + error_along + error_away,
                    });
                }
            }
            if candidates.len() > 2 * MOST_POSES {
                keep_best(&mut candidates);
            }
        }
        candidates
    }

    /// A corner of the first shape that is far from `axis`. Of an edge along the axis it is an end,
    /// since a copy need not have the vertices between.
    fn anchor(self, axis: Point) -> Point {
        let away = |corner| norm(cross(axis, corner));
        let along = |corner| dot(axis, corner).abs();
        let width = away(self.farthest_corner(away)).max(f64::MIN_POSITIVE);
        let length = along(self.farthest_corner(along)).max(self.slack);
        self.farthest_corner(|corner| {
            (away(corner) / width).powi(2) + ALONG_AXIS * (along(corner) / length).powi(2)
        })
    }

    /// The corner of the first shape with the greatest `distance`.
    fn farthest_corner(self, distance: impl Fn(Point) -> f64) -> Point {
        let corners = self.pair.0[0].corners.iter();
        let measured = corners.map(|&corner| (distance(corner), corner));
        let farthest = measured.max_by(|a, b| a.0.total_cmp(&b.0));
        farthest.map_or(XYZ[0], |(_, corner)| corner)
    }

    /// The vertices of the second shape at `radius` from its centroid, the best first.
    fn corners_at(self, radius: f64) -> Vec<Point> {
        let error = |corner: &Point| (norm(*corner) - radius).abs();
        let vertices = self.pair.0[1].mesh.vertices().iter().copied();
        let mut corners = Vec::from_iter(vertices.filter(|corner| error(corner) <= self.slack));
        corners.sort_by(|a, b| error(a).total_cmp(&error(b)));
        let cell = |corner: &Point| corner.map(|x| (x / (SAME_CORNER * self.slack)).round() as i64);
        let mut taken = std::collections::HashSet::new();
        corners.retain(|corner| taken.insert(cell(corner)));
        corners
    }
}

fn best_poses(mut candidates: Vec<Candidate>, is_mirrored: bool) -> Vec<Transform> {
    keep_best(&mut candidates);
    let pose = |to: &Candidate| pose_between(to.from, to.axis, to.corner, is_mirrored);
    candidates.iter().map(pose).collect()
}

fn keep_best(candidates: &mut Vec<Candidate>) {
    candidates.sort_by(|a, b| a.mismatch.total_cmp(&b.mismatch));
    candidates.truncate(MOST_POSES);
}
