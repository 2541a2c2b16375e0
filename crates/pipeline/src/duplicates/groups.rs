//! Sorts shapes into groups whose members are each the same as the first.

use isoshape_geometry::{DisjointSets, TriMesh};
use isoshape_numerics::natural_order;
use rayon::prelude::*;

use super::candidates::{Gaps, MOST_CANDIDATES};
use super::surfaces::Surfaces;
use super::vantage_tree::VantageTree;
use crate::{Error, Stage};

/// Every shape in exactly one group, which may have no other.
pub(super) fn find(surfaces: &Surfaces) -> Result<Vec<Vec<usize>>, Error> {
    let gaps = Gaps::new(surfaces);
    let (families, mut groups): (Vec<_>, Vec<_>) = families(surfaces, &gaps)
        .into_iter()
        .partition(|family| family.len() > 1);
    let split = |family: Vec<usize>| split(surfaces, &gaps, &family);
    let outcomes = surfaces.meshes.run(Stage::Verifying, families, split)?;
    groups.extend(outcomes.into_iter().flatten());
    groups.sort_unstable();
    Ok(groups)
}

/// Sets of shapes in ascending order, such that no two sets can share a duplicate.
fn families(surfaces: &Surfaces, gaps: &Gaps) -> Vec<Vec<usize>> {
    let count = surfaces.entries.len();
    let as_given = VantageTree::new(gaps.with_moments(0..count), |a, b| gaps.as_given(a, b));
    let as_repaired = VantageTree::new(0..count, |a, b| gaps.as_repaired(a, b));
    let (first, second) = rayon::join(|| as_given.groups(1.0), || as_repaired.groups(1.0));
    let mut sets = DisjointSets::new(count);
    for linked in first.iter().chain(&second) {
        for &shape in linked {
            sets.join(linked[0] as u32, shape as u32);
        }
    }
    let mut families = vec![Vec::new(); count];
    for (shape, name) in sets.names().into_iter().enumerate() {
        families[name as usize].push(shape);
    }
    families.retain(|family| !family.is_empty());
    families
}

fn split(surfaces: &Surfaces, gaps: &Gaps, family: &[usize]) -> Vec<Vec<usize>> {
    let (mut verified, mut unverified) = (Vec::<Vec<usize>>::new(), Vec::new());
    // Equal hashes prove equal meshes, so each run of them is aligned once.
    let hash = |shape: usize| surfaces.entries[shape].hash;
    for equals in family.chunk_by(|&a, &b| hash(a) == hash(b)) {
        let (mut mesh, mut members) = (None, Vec::new());
        for &shape in equals {
            match surfaces.mesh(shape) {
                // Whoever keeps a file that is gone, and deletes its duplicate, loses the part.
                None if surfaces.file(shape).is_some() => unverified.push(vec![shape]),
                found => {
                    // A group's first must have a mesh if any has.
                    let place = if mesh.is_none() && found.is_some() {
                        0
                    } else {
                        members.len()
                    };
                    members.insert(place, shape);
                    mesh = mesh.or(found);
                }
            }
        }
        match mesh {
            Some(mesh) => match same_group(surfaces, gaps, &verified, members[0], &mesh) {
                Some(group) => verified[group].extend(members),
                None => verified.push(members),
            },
            None if members.is_empty() => {}
            None => unverified.push(members),
        }
    }
    let groups = verified.into_iter().chain(unverified);
    groups.map(|group| in_order(surfaces, group)).collect()
}

/// The one of `groups` whose first is the same as `shape`, which has `mesh`.
fn same_group(
    surfaces: &Surfaces,
    gaps: &Gaps,
    groups: &[Vec<usize>],
    shape: usize,
    mesh: &TriMesh,
) -> Option<usize> {
    let gap = |first| {
        gaps.as_given(shape, first)
            .min(gaps.as_repaired(shape, first))
    };
    let measured = groups.iter().map(|group| gap(group[0])).zip(0..);
    let mut candidates: Vec<(f32, usize)> = measured.filter(|&(gap, _)| gap <= 1.0).collect();
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    candidates.truncate(MOST_CANDIDATES);
    let candidates = candidates.into_par_iter().map(|(_, group)| group);
    candidates.find_first(|&group| surfaces.is_same(mesh, groups[group][0]))
}

/// A group in the natural order of its ids, with links last. If that would put first a shape that some member is
/// not the same as, the one that all were verified against stays first.
fn in_order(surfaces: &Surfaces, mut group: Vec<usize>) -> Vec<usize> {
    let entry = |shape: usize| surfaces.entries[shape];
    if group.len() == 1 {
        return group;
    }
    let founder = group[0];
    group.sort_by(|&a, &b| natural_order(&entry(a).id, &entry(b).id));
    // Whoever keeps only the first must not be left with a link to a deleted file.
    group.sort_by_cached_key(|&shape| surfaces.file(shape).is_some_and(|file| file.is_symlink()));
    let first = group[0];
    if entry(first).hash == entry(founder).hash {
        return group;
    }
    let is_known = |shape: usize| {
        [first, founder]
            .iter()
            .any(|&known| entry(known).hash == entry(shape).hash)
    };
    let serves = surfaces.mesh(first).is_some_and(|mesh| {
        let is_same = |&shape: &usize| is_known(shape) || surfaces.is_same(&mesh, shape);
        group.par_iter().all(is_same)
    });
    if !serves {
        group.retain(|&shape| shape != founder);
        group.insert(0, founder);
    }
    group
}
