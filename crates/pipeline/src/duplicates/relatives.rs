//! The rescaled, mirrored, unverified and near relatives of each group.

use std::collections::HashSet;

use isoshape_matching::Relation;
use isoshape_numerics::natural_order;

use super::candidates::{ANY_COPY, EDITED_COPY, Gaps, MOST_CANDIDATES, USUAL_COPY};
use super::surfaces::Surfaces;
use super::vantage_tree::VantageTree;
use super::{DuplicateGroup, Relative};
use crate::compare::scale_ratio;
use crate::{Error, Stage};

/// Those of `groups` that are worth listing, with their relatives.
pub(super) fn list(
    surfaces: &Surfaces,
    groups: &[Vec<usize>],
) -> Result<Vec<DuplicateGroup>, Error> {
    let gaps = Gaps::new(surfaces);
    let firsts = || groups.iter().map(|group| group[0]);
    let by_moments = VantageTree::new(gaps.with_moments(firsts()), |a, b| {
        gaps.moments(a, b).unwrap_or(f32::INFINITY)
    });
    let by_fingerprints = VantageTree::new(firsts(), |a, b| gaps.fingerprints(a, b));

    let with_relatives = |group: &Vec<usize>| {
        // Most shapes have no duplicate. Their near relatives would cost most of the time.
        let (first, has_duplicates) = (group[0], group.len() > 1);
        let has_moments = surfaces.entries[first].moments.is_some();
        let mut candidates = [Vec::new(), Vec::new()];
        if has_moments {
            let reach = if has_duplicates {
                EDITED_COPY
            } else {
                USUAL_COPY
            };
            candidates[0] = by_moments.nearest(first, MOST_CANDIDATES, gaps.widened(reach));
        }
        if has_duplicates || !has_moments {
            let mut more = by_fingerprints.nearest(first, MOST_CANDIDATES, 1.0);
            more.retain(|shape| !candidates[0].contains(shape));
            candidates[1] = more;
        }
        let ids = group
            .iter()
            .map(|&shape| surfaces.entries[shape].id.clone());
        DuplicateGroup {
            ids: ids.collect(),
            related: relatives(surfaces, &gaps, first, &candidates),
        }
    };
    let all = surfaces
        .meshes
        .run(Stage::Relating, groups.iter().collect(), with_relatives)?;
    Ok(worth_listing(all))
}

/// The relatives of `first` among some lists of `candidates`, each with the most alike first.
fn relatives(
    surfaces: &Surfaces,
    gaps: &Gaps,
    first: usize,
    candidates: &[Vec<usize>],
) -> Vec<Relative> {
    if candidates.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let mesh = surfaces.mesh(first);
    let relative = |&other: &usize| {
        let alignment = mesh.as_ref().and_then(|mesh| surfaces.align(mesh, other));
        let may_be_copy = || match gaps.moments(first, other) {
            Some(gap) => gap <= gaps.widened(ANY_COPY),
            None => gaps.fingerprints(first, other) <= 1.0,
        };
        let relation = match alignment.as_ref().map(|alignment| alignment.relation) {
            None if may_be_copy() => Relation::Unverified,
            None | Some(Relation::None) => return None,
            // It is at the edge of the tolerance, or it would be in the group.
            Some(Relation::Same) => Relation::Near,
            Some(relation) => relation,
        };
        let sizes = [first, other].map(|shape| surfaces.entries[shape].size);
        Some(Relative {
            id: surfaces.entries[other].id.clone(),
            relation,
            scale_ratio: scale_ratio(alignment.as_ref(), sizes),
            deviation: alignment.map(|alignment| alignment.deviation),
        })
    };
    // After a candidate that is no relative, those less alike are not worth aligning.
    let found = candidates
        .iter()
        .flat_map(|list| list.iter().map_while(&relative));
    let mut related = Vec::from_iter(found.take(MOST_CANDIDATES));
    related.sort_by_key(|relative| relative.relation);
    related
}

/// The groups with duplicates, and the lone shapes that add a likely copy to what those show.
fn worth_listing(mut groups: Vec<DuplicateGroup>) -> Vec<DuplicateGroup> {
    let is_alone = |group: &DuplicateGroup| group.ids.len() == 1;
    groups.sort_by(|a, b| {
        let order = is_alone(a).cmp(&is_alone(b));
        order.then_with(|| natural_order(&a.ids[0], &b.ids[0]))
    });
    let mut shown = HashSet::new();
    groups.retain(|group| {
        let copies = group
            .related
            .iter()
            .filter(|relative| relative.relation < Relation::Near);
        let copies = Vec::from_iter(copies.map(|relative| relative.id.clone()));
        let is_listed = !is_alone(group) || !(copies.is_empty() || shown.contains(&group.ids[0]));
        if is_listed {
            shown.extend(copies);
        }
        is_listed
    });
    groups
}
