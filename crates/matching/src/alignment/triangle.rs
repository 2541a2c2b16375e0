//! One triangle against a point or a line. It may have no area.

use isoshape_geometry::vec3::{add, cross, dot, scale, sub};

use super::transform::Point;

pub(super) type Triangle = [Point; 3];

/// A triangle lower than this share of its sides has no normal that rounding leaves usable.
const FLAT: f64 = 1e-9;

#[inline]
pub(super) fn squared_distance(a: Point, b: Point) -> f64 {
    let offset = sub(a, b);
    dot(offset, offset)
}

/// The mean of some corners.
#[inline]
pub(super) fn middle(corners: &[Point]) -> Point {
    let sum = corners.iter().copied().fold([0.0; 3], add);
    scale(sum, 1.0 / corners.len() as f64)
}

/// A normal, twice as long as the area.
#[inline]
pub(super) fn normal(&[a, b, c]: &Triangle) -> Point {
    cross(sub(b, a), sub(c, a))
}

/// The same corners, with the longest side between the first two.
#[inline]
pub(super) fn longest_side_first(&[a, b, c]: &Triangle) -> Triangle {
    let (ab, bc, ca) = (
        squared_distance(a, b),
        squared_distance(b, c),
        squared_distance(c, a),
    );
    if ab >= bc && ab >= ca {
        [a, b, c]
    } else if bc >= ca {
        [b, c, a]
    } else {
        [c, a, b]
    }
}

/// The point of `triangle` nearest to `point`, if its squared distance is below `squared_reach`.
#[inline]
pub(super) fn nearest_point(
    triangle: &Triangle,
    point: Point,
    squared_reach: f64,
) -> Option<Point> {
    let [a, b, c] = *triangle;
    let normal = normal(triangle);
    let squared_normal = dot(normal, normal);
    let is_flat =
        squared_normal <= (FLAT * (squared_distance(a, b) + squared_distance(a, c))).powi(2);
    let height = dot(sub(point, a), normal);
    if !is_flat && height * height >= squared_reach * squared_normal {
        return None;
    }
    let (mut nearest, mut least, mut is_inside) = (None, squared_reach, true);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        let (side, offset) = (sub(to, from), sub(point, from));
        if is_flat || dot(cross(side, offset), normal) < 0.0 {
            is_inside = false;
            let share = dot(offset, side) / dot(side, side).max(f64::MIN_POSITIVE);
            let on_side = add(from, scale(side, share.clamp(0.0, 1.0)));
            let squared = squared_distance(on_side, point);
            if squared < least {
                (nearest, least) = (Some(on_side), squared);
            }
        }
    }
    if is_inside {
        return Some(sub(point, scale(normal, height / squared_normal)));
    }
    nearest
}

/// How far from `origin`, either way, the line along the unit `direction` meets `triangle`.
pub(super) fn crossing(triangle: &Triangle, origin: Point, direction: Point) -> Option<f64> {
    let [a, b, c] = triangle.map(|corner| sub(corner, origin));
    let turns = [(a, b), (b, c), (c, a)].map(|(from, to)| dot(cross(from, to), direction));
    let is_inside = turns.iter().all(|&turn| turn > 0.0) || turns.iter().all(|&turn| turn < 0.0);
    let normal = normal(triangle);
    is_inside.then(|| (dot(a, normal) / dot(direction, normal)).abs())
}
