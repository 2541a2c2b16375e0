//! Brings a mesh to a number of vertices, by splitting and then collapsing edges.

use std::borrow::Cow;

use isoshape_geometry::TriMesh;

use crate::budget::{vertices_for_handles, vertices_for_thinness};
use crate::refine::{Cut, longest_square, split_longest};
use crate::simplify::{check_budget, drop_details, measure};
use crate::topology::{Face, open_vertices};
use crate::{Error, simplify};

/// The longest edge that is left, in units of √(area / vertices): about twice the side of the
/// equilateral triangles that would cover the surface.
const LONGEST_EDGE: f64 = 2.0;

/// A mesh that needs more than this many splits for each vertex of the budget is made of slivers.
/// Merging them first is faster, and keeps their splits from crumpling the surface.
const SLIVER_SPLITS: f64 = 3.0;

/// Simplifying undoes most splits of slivers, so a round makes at most this many for each vertex
/// of the budget.
const SPLITS_PER_ROUND: usize = 8;

/// Each round shortens the longest edges about tenfold.
const MOST_ROUNDS: usize = 3;

/// A mesh whose area changes by more than this share has become another surface.
const WRECKED: f64 = 0.2;

/// An even mesh is reached by way of this many times its vertices. Splitting alone would leave
/// them crowded at the corners of a gear or a grille, 3% in spectrum from a finer copy.
const DETOUR: usize = 3;

/// A mesh of more pieces than this is an assembly, which gets no detour. If it is open as well, its
/// spectrum hangs on what happens to touch what, and more vertices would be lost on it too.
const FEW_PIECES: usize = 2;

/// A budget that is higher by less than this factor is not worth resampling again.
const WORTHWHILE_GROWTH: f64 = 1.1;

/// Brings a repaired mesh to `vertices` vertices, from above or below.
///
/// The longest edges are split, which leaves the surface as it is, until there are enough
/// vertices and no edge is far longer than the budget allows. Then [`simplify`] takes away any
/// excess. So a box of 12 triangles, a part made of slivers and a fine scan of the same surface
/// all get about the same spectrum.
pub fn resample(mesh: &TriMesh, vertices: usize) -> Result<TriMesh, Error> {
    resample_within(mesh, vertices, vertices)
}

/// [`resample`]s a repaired mesh to `least` vertices, or to as many more as its thin parts and
/// handles need, up to `most`.
///
/// A wire gets about 6 vertices for each radius of its length, and a grille at least 48 for each
/// hole. A compact shape, or an animal, gets about `least`.
pub fn resample_within(mesh: &TriMesh, least: usize, most: usize) -> Result<TriMesh, Error> {
    check_budget(least)?;
    let area = measure(mesh)?;
    let has_few_pieces = mesh.pieces().count <= FEW_PIECES;
    let resample_to = |vertices: usize| {
        let detour = if has_few_pieces { DETOUR } else { 1 };
        resample_through(mesh, area, vertices.saturating_mul(detour), vertices)
    };
    let is_open = || open_vertices(mesh.vertices().len(), mesh.faces()).contains(&true);
    if most <= least || !has_few_pieces && is_open() {
        return resample_to(least);
    }
    let first = vertices_for_handles(mesh, least).min(most);
    let coarse = resample_to(first)?;
    // Measured on the mesh as given, noise and fine relief would count as thin parts.
    let needed = vertices_for_thinness(&coarse).min(most);
    if needed as f64 > WORTHWHILE_GROWTH * first as f64 {
        resample_to(needed)
    } else {
        Ok(coarse)
    }
}

/// Refines a mesh of `area` as if for `fine` vertices, and simplifies it to `vertices`.
fn resample_through(
    mesh: &TriMesh,
    area: f64,
    fine: usize,
    vertices: usize,
) -> Result<TriMesh, Error> {
    let limit = LONGEST_EDGE * (area / fine as f64).sqrt();
    let cut = if fine > vertices {
        Cut::Staggered
    } else {
        Cut::Middle
    };
    let mut resampled = Cow::Borrowed(mesh);
    if splits_needed(mesh, limit) > SLIVER_SPLITS * vertices as f64 {
        resampled = Cow::Owned(drop_details(mesh, vertices)?);
    }
    for _ in 0..MOST_ROUNDS {
        let given = resampled.vertices().len().max(fine);
        let most = given.saturating_add(vertices.saturating_mul(SPLITS_PER_ROUND));
        if let Some(split) = split_longest(&resampled, limit, fine, most, cut) {
            resampled = Cow::Owned(split);
        }
        let is_finished = resampled.vertices().len() < most;
        resampled = Cow::Owned(simplify(&resampled, vertices)?);
        if is_finished {
            break;
        }
    }
    if mesh.vertices().len() <= vertices && (resampled.area() / area - 1.0).abs() > WRECKED {
        // Ribbons narrower than any face can be: long faces are better than another surface.
        let split = split_longest(mesh, limit, vertices, vertices, Cut::Middle);
        return Ok(split.unwrap_or_else(|| mesh.clone()));
    }
    Ok(resampled.into_owned())
}

/// About how many splits leave no edge longer than `limit`.
fn splits_needed(mesh: &TriMesh, limit: f64) -> f64 {
    let splits = |&face: &Face| {
        let longest = longest_square(mesh.vertices(), face);
        if longest > limit * limit {
            longest.sqrt() / limit
        } else {
            0.0
        }
    };
    mesh.faces().iter().map(splits).sum()
}
