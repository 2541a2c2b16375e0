//! Which stored shapes are worth aligning.

use super::surfaces::Surfaces;
use crate::Fingerprint;

/// A shape is aligned with at most this many others, the most alike. A thousand nameplates then
/// cost time in proportion to their number.
pub(super) const MOST_CANDIDATES: usize = 8;

/// The moments of copies are this close even where rounding is coarse, and mostly this close.
pub(super) const ANY_COPY: f64 = 0.01;
pub(super) const USUAL_COPY: f64 = 0.002;

/// The moments of a part with coarser facets or a small edit are this close.
pub(super) const EDITED_COPY: f64 = 0.05;

/// The radius, the area and the extent of copies differ by less than this share.
const SAME_SIZE: f64 = 0.002;

/// A tolerance of some share of the size lets all of these differ by this many times as much.
const TOLERANCE_EFFECT: f64 = 10.0;

/// Metrics on the stored shapes.
pub(super) struct Gaps<'a> {
    surfaces: &'a Surfaces<'a>,
    /// Fingerprints of several versions are compared on the values that all have.
    shared_values: usize,
}

impl<'a> Gaps<'a> {
    pub fn new(surfaces: &'a Surfaces<'a>) -> Self {
        let entries = surfaces.entries.iter();
        let lengths = entries.map(|entry| entry.fingerprint.values().len());
        Self {
            surfaces,
            shared_values: lengths.min().unwrap_or(0),
        }
    }

    /// `limit`, or more if the tolerance allows more.
    pub fn widened(&self, limit: f64) -> f32 {
        limit.max(TOLERANCE_EFFECT * self.surfaces.tolerance.largest_share()) as f32
    }

    /// Those of `shapes` that have moments. Shapes that release 0.1.0 described have none.
    pub fn with_moments(&self, shapes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let has_moments = |&shape: &usize| self.surfaces.entries[shape].moments.is_some();
        shapes.into_iter().filter(has_moments).collect()
    }

    /// The distance between their moments, whatever their sizes, if both have any.
    pub fn moments(&self, first: usize, second: usize) -> Option<f32> {
        let entries = &self.surfaces.entries;
        Some(entries[first].moments?.distance(&entries[second].moments?))
    }

    /// At most 1 for one object in one pose, whatever their sizes.
    pub fn fingerprints(&self, first: usize, second: usize) -> f32 {
        let values = |shape: usize| self.surfaces.entries[shape].fingerprint.values();
        let shared = self.shared_values;
        Fingerprint::unlikeness(&values(first)[..shared], &values(second)[..shared])
    }

    /// At most 1 for copies of one size, by their triangles as given.
    pub fn as_given(&self, first: usize, second: usize) -> f32 {
        let entries = &self.surfaces.entries;
        let (Some(first), Some(second)) = (&entries[first].moments, &entries[second].moments)
        else {
            return f32::INFINITY;
        };
        let form = first.distance(second) / self.widened(ANY_COPY);
        form.max(self.sizes(first.radius(), second.radius()))
    }

    /// Likewise, after repair. It also finds a copy that has lost some repeated faces.
    pub fn as_repaired(&self, first: usize, second: usize) -> f32 {
        let entries = &self.surfaces.entries;
        let (ours, theirs) = (entries[first].size, entries[second].size);
        self.fingerprints(first, second)
            .max(self.sizes(ours.area, theirs.area))
            .max(self.sizes(ours.extent, theirs.extent))
    }

    fn sizes(&self, first: f64, second: f64) -> f32 {
        (first / second).ln().abs() as f32 / self.widened(SAME_SIZE)
    }
}
