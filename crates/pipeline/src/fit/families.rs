//! Poses of one body, in a collection where the outside counts.
//!
//! From outside, a sitting cat is more like a sitting dog than like itself standing. So all poses
//! of a body, or of bodies as alike as two men, are given one look: their mean. The intrinsic views
//! then order them, and other shapes that look like them still find them. Every other fitted shape
//! is a family of one, which a query in another pose joins.

use isoshape_numerics::check::check_size;
use isoshape_numerics::{Metric, Neighbor, Neighbors};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};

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
        }
    };
    let mut families = Vec::from_iter(groups.iter().map(|positions| family(positions)));
    let is_alone =
        |&shape: &usize| strongest_pull(&families, &intrinsic.row(shape).to_vec()).is_none();
    let alone = Vec::from_iter((0..graph.len()).filter(is_alone));
    families.extend(alone.into_iter().map(|shape| family(&[shape])));
    Ok(families)
}

impl Family {
    /// From 1 for a shape within its reach to 0 for one that is far.
    fn pull(&self, intrinsic: &[f32]) -> f32 {
        let members = self.members.as_slice().unwrap_or_default();
        let members = members.chunks_exact(intrinsic.len());
        let distances = members.map(|member| Metric::Euclidean.distance(member, intrinsic));
        let reaches = distances.fold(f32::MAX, f32::min) / self.reach.max(f32::MIN_POSITIVE);
        ((FADE - reaches) / (FADE - 1.0)).clamp(0.0, 1.0)
    }
}

fn strongest_pull<'a>(families: &'a [Family], intrinsic: &[f32]) -> Option<(f32, &'a Family)> {
    let pulls = families
        .iter()
        .map(|family| (family.pull(intrinsic), family));
    let strongest = pulls.max_by(|(a, _), (b, _)| a.total_cmp(b));
    strongest.filter(|&(pull, _)| pull > 0.0)
}

/// Moves the `outside` of each shape towards the look of the family that it is in, if any.
pub(super) fn give_family_looks(
    families: &[Family],
    intrinsic: ArrayView2<f64>,
    mut outside: ArrayViewMut2<f64>,
) -> Result<(), Error> {
    for (intrinsic, mut outside) in intrinsic.outer_iter().zip(outside.outer_iter_mut()) {
        let intrinsic = Vec::from_iter(intrinsic.iter().map(|&value| value as f32));
        if let Some((pull, family)) = strongest_pull(families, &intrinsic) {
            check_size("values in a look", outside.len(), family.look.len())?;
            outside *= f64::from(1.0 - pull);
            outside.scaled_add(f64::from(pull), &family.look.mapv(f64::from));
        }
    }
    Ok(())
}
