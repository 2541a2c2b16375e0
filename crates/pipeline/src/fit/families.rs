//! Poses of one body, in a collection where the outside counts.
//!
//! From outside, a sitting cat is more like a sitting dog than like itself standing. So all poses
//! of a body, or of bodies as alike as two men, are given one look: their mean. The intrinsic views
//! then order them, and other shapes that look like them still find them. Every other fitted shape
//! is a family of one, which a query in another pose joins. So does a query that looks just like it
//! but is built otherwise, such as the union of its overlapping parts.

use isoshape_numerics::check::check_size;
use isoshape_numerics::{Metric, Neighbor, Neighbors};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis};

use crate::Error;
use crate::statistics::quantile;

/// A family reaches as far as this share of its members are from their third nearest.
const REACH_QUANTILE: f64 = 0.9;
const REACH_NEIGHBORS: usize = 3;
/// It also reaches this share of the way to the nearest stranger, so that its pull ends before.
const CLEARANCE: f32 = 0.4;
/// A shape within a family's reach takes its look, and one at this many reaches keeps its own.
const FADE: f32 = 2.0;
/// Strangers are sought among this many neighbours of each member.
const NEIGHBORS: usize = 16;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Family {
    /// The intrinsic part of each member's vector.
    pub members: Array2<f32>,
    /// How near to a member another pose of the family is.
    pub reach: f32,
    /// The mean of the members' outside parts.
    pub look: Array1<f32>,
    /// For a family of one, how near to that look the same surface is. It is 0 for the others.
    pub look_reach: f32,
}

/// The families of n shapes, given the positions of those that belong together.
pub(super) fn families(
    groups: &[Vec<usize>],
    intrinsic: ArrayView2<f64>,
    outside: ArrayView2<f64>,
) -> Result<Vec<Family>, Error> {
    let intrinsic = intrinsic.mapv(|value| value as f32);
    let graph = Neighbors::from_vectors(intrinsic.view(), Metric::Euclidean, NEIGHBORS)?;
    let family = |positions: &[usize]| {
        let (mut gaps, mut to_strangers) = (Vec::new(), Vec::new());
        for &member in positions {
            let is_member = |index: u32| positions.binary_search(&(index as usize)).is_ok();
            let neighbors = graph.row(member).iter();
            let (own, strangers): (Vec<_>, Vec<_>) =
                neighbors.partition(|other| is_member(other.index));
            let third = own.into_iter().take(REACH_NEIGHBORS).next_back();
            gaps.extend(third.map(|other: &Neighbor| f64::from(other.distance)));
            to_strangers.extend(strangers.first().map(|other| other.distance));
        }
        let clearance = CLEARANCE * to_strangers.into_iter().reduce(f32::min).unwrap_or(0.0);
        let look = outside.select(Axis(0), positions).sum_axis(Axis(0)) / positions.len() as f64;
        Family {
            members: intrinsic.select(Axis(0), positions),
            reach: clearance.max(quantile(gaps.into_iter(), REACH_QUANTILE) as f32),
            look: look.mapv(|value| value as f32),
            look_reach: 0.0,
        }
    };
    let mut families = Vec::from_iter(groups.iter().map(|positions| family(positions)));
    let nearest_looks = Neighbors::from_vectors(outside, Metric::Euclidean, 1)?;
    let is_alone = |&shape: &usize| {
        let intrinsic = intrinsic.row(shape).to_vec();
        families.iter().all(|family| family.pull(&intrinsic) == 0.0)
    };
    for shape in Vec::from_iter((0..graph.len()).filter(is_alone)) {
        let stranger = nearest_looks.row(shape).first();
        families.push(Family {
            look_reach: stranger.map_or(0.0, |other| CLEARANCE * other.distance),
            ..family(&[shape])
        });
    }
    Ok(families)
}

impl Family {
    fn pull(&self, intrinsic: &[f32]) -> f32 {
        pull(self.members.as_slice(), intrinsic, self.reach)
    }

    fn pull_by_look(&self, outside: &[f32]) -> f32 {
        pull(self.look.as_slice(), outside, self.look_reach)
    }
}

/// From 1 for a `point` within `reach` of any of the `rows` to 0 for one that is far from all.
fn pull(rows: Option<&[f32]>, point: &[f32], reach: f32) -> f32 {
    let rows = rows.unwrap_or_default().chunks_exact(point.len());
    let distances = rows.map(|row| Metric::Euclidean.distance(row, point));
    let reaches = distances.fold(f32::MAX, f32::min) / reach.max(f32::MIN_POSITIVE);
    ((FADE - reaches) / (FADE - 1.0)).clamp(0.0, 1.0)
}

fn strongest(families: &[Family], pull: impl Fn(&Family) -> f32) -> Option<(f32, &Family)> {
    let pulls = families.iter().map(|family| (pull(family), family));
    let strongest = pulls.max_by(|(a, _), (b, _)| a.total_cmp(b));
    strongest.filter(|&(pull, _)| pull > 0.0)
}

/// Draws a shape to the family that one of its parts puts it in, by moving the other part.
pub(super) fn join_family(
    families: &[Family],
    mut intrinsic: ArrayViewMut1<f64>,
    mut outside: ArrayViewMut1<f64>,
) -> Result<(), Error> {
    let narrow = |part: &ArrayViewMut1<f64>| Vec::from_iter(part.iter().map(|&value| value as f32));
    let (body, look) = (narrow(&intrinsic), narrow(&outside));
    // The look comes first: two heaps of the same blocks have one spectrum, however they are stacked.
    let mut freedom = 1.0;
    if let Some((pull, family)) = strongest(families, |family| family.pull_by_look(&look))
        && let Some(member) = family.members.outer_iter().next()
    {
        move_towards(&mut intrinsic, member, pull)?;
        freedom -= pull;
    }
    if let Some((pull, family)) = strongest(families, |family| family.pull(&body)) {
        move_towards(&mut outside, family.look.view(), freedom * pull)?;
    }
    Ok(())
}

fn move_towards(
    part: &mut ArrayViewMut1<f64>,
    goal: ArrayView1<f32>,
    share: f32,
) -> Result<(), Error> {
    check_size("values in a part of a family", part.len(), goal.len())?;
    *part *= f64::from(1.0 - share);
    part.scaled_add(f64::from(share), &goal.mapv(f64::from));
    Ok(())
}
