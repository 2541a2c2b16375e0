//! Whether a query is like any class.

use isoshape_numerics::Metric;

use crate::Fingerprint;
use crate::statistics::quantile;

/// A class is measured on this many of its members, those nearest to the query.
const MEMBERS: usize = 32;
/// Its spread is how far this share of them are from their nearest classmates.
const SPREAD_QUANTILE: f64 = 0.9;
/// Near copies would make the spread 0, so it is at least this share of the distance to the rival.
const LEAST_SPREAD: f64 = 0.2;
/// With this many classmates, the spread has half its full say. Fewer were fitted too closely.
const HALF_SURE: f64 = 3.0;
/// With no other class in sight, a rival is taken to be this many spreads away.
const UNSEEN_RIVAL: f64 = 3.0;
/// With no spread either, it is taken to be at this fingerprint distance: that of another object.
const UNSEEN_FINGERPRINT: f64 = 0.25;
/// The fingerprint's say beside the model's. It needs no fitting, so it steadies small libraries.
const FINGERPRINT_SHARE: f64 = 0.25;
/// A query whose remoteness is this or more is like no class. Confidence is a half there.
const MOST_REMOTE: f64 = 0.76;
/// Confidence is 0.9 at a remoteness of 0.6, and 0.99 at 0.48.
const CONFIDENCE_POWER: i32 = 10;

/// A shape, as both kinds of plain distance see it.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    pub vector: &'a [f32],
    pub fingerprint: &'a Fingerprint,
}

/// How sure it is, from 0.5 to 1, that `query` is of the class of `members` and not that of any of
/// the `rivals`; or `None` if it is not likely. The members come nearest first, and are at least one.
pub(super) fn confidence(
    query: Point,
    members: &[Point],
    rivals: &[Point],
    metric: Metric,
) -> Option<f32> {
    let members = &members[..members.len().min(MEMBERS)];
    let by_vector = |a: Point, b: Point| metric.distance(a.vector, b.vector).into();
    let by_fingerprint = |a: Point, b: Point| a.fingerprint.distance(b.fingerprint).into();
    let fixed = remoteness(query, members, rivals, by_fingerprint)
        .unwrap_or_else(|| by_fingerprint(query, members[0]) / UNSEEN_FINGERPRINT);
    let fitted = remoteness(query, members, rivals, by_vector).unwrap_or(fixed);
    let remoteness = fitted.powf(1.0 - FINGERPRINT_SHARE) * fixed.powf(FINGERPRINT_SHARE);
    let odds_against = (remoteness / MOST_REMOTE).powi(CONFIDENCE_POWER);
    (odds_against < 1.0).then(|| (1.0 + odds_against).recip() as f32)
}

/// The distance to the nearest member, over a geometric mean of the class's spread and the distance
/// to the nearest rival. There is none if neither can be measured.
fn remoteness(
    query: Point,
    members: &[Point],
    rivals: &[Point],
    distance: impl Fn(Point, Point) -> f64,
) -> Option<f64> {
    let nearest = |others: &[Point]| {
        others
            .iter()
            .map(|&other| distance(query, other))
            .reduce(f64::min)
    };
    let to_classmate = |&member: &Point| {
        let distances = members.iter().map(|&other| distance(member, other));
        distances.filter(|&apart| apart > 0.0).reduce(f64::min)
    };
    let gaps = Vec::from_iter(members.iter().filter_map(to_classmate));
    let classmates = gaps.len().saturating_sub(1) as f64;
    let spread = quantile(gaps.into_iter(), SPREAD_QUANTILE);
    let rival = nearest(rivals).or((spread > 0.0).then_some(UNSEEN_RIVAL * spread))?;
    if rival == 0.0 {
        // The query is a copy of a shape in another class.
        return Some(1.0);
    }
    let say = 0.5 * classmates / (classmates + HALF_SURE);
    let spread = spread.max(LEAST_SPREAD * rival);
    Some(nearest(members)? / (spread.powf(say) * rival.powf(1.0 - say)))
}
