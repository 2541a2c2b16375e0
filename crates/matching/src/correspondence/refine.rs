//! Improves a map by turns: fit a functional map and a deformation to it, and then pair each sample
//! with the nearest under both.

use isoshape_geometry::vec3::{dot, norm};
use ndarray::{Array2, ArrayView2, s};

use super::anchors::Anchors;
use super::bases::Bases;
use super::deformation::{Pair, Patches, rise};
use super::motion::Motion;
use super::nearest::{Maps, nearest_both_ways};
use super::proxy::Proxy;

// What each kind of coordinate counts for, where a step along the surface in the modes counts 1.
const POSITION_WEIGHT: f64 = 0.7;
const NORMAL_WEIGHT: f64 = 0.07;
const CURVATURE_WEIGHTS: [f32; 2] = [0.04, 0.06];
/// Position, normal and the two curvatures.
const LOCAL_COLUMNS: usize = 8;
/// Each round goes on by this share of its step. Without it a twisted limb unwinds very slowly.
const MOMENTUM: f32 = 0.9;
// Values below these are the noise of the proxies, and say nothing.
const LEAST_DETAIL: f32 = 5e-4;
const LEAST_BENDING: f32 = 0.05;
const LEAST_RESIDUAL: f32 = 5e-3;

/// One stage of the refinement.
#[derive(Clone, Copy)]
pub(super) struct Level {
    /// How many vertices of each proxy take part.
    pub samples: usize,
    pub patches: usize,
    /// The radius of a patch.
    pub reach: f32,
    pub slides: bool,
    pub modes: usize,
    pub rounds: usize,
    /// How many maps go on to the next level, at most.
    pub survivors: usize,
}

/// A refined map, and how badly it fits.
pub(super) struct Candidate {
    pub maps: Maps,
    /// The mean distance across the surface from the deformed first shape to the second.
    pub misfit: f32,
    /// Lower is better. Only ratios within one level mean anything.
    pub cost: f32,
}

/// What all maps share at one level.
pub(super) struct Refiner<'a> {
    first: &'a Proxy,
    second: &'a Proxy,
    anchors: &'a Anchors,
    rounds: usize,
    first_areas: Vec<f32>,
    second_areas: Vec<f32>,
    bases: Bases,
    pub patches: Patches<'a>,
    first_anchoring: Array2<f32>,
    second_rows: Array2<f32>,
}

impl<'a> Refiner<'a> {
    pub fn new(first: &'a Proxy, second: &'a Proxy, anchors: &'a Anchors, level: Level) -> Self {
        let samples = [first, second].map(|shape| level.samples.min(shape.len()));
        let first_areas = first.sample_areas(samples[0]);
        let second_areas = second.sample_areas(samples[1]);
        let bases = Bases::new(first, second, [&first_areas, &second_areas], level.modes);
        let patches = Patches::new(first, second, level.patches, samples[0], level.reach);
        let [first_anchoring, second_anchoring] = anchors.coordinates(samples);
        let at_rest = vec![Motion::NONE; samples[1]];
        Self {
            second_rows: rows(
                second,
                &at_rest,
                bases.second_coordinates().view(),
                second_anchoring.view(),
            ),
            first_areas,
            second_areas,
            patches: if level.slides {
                patches.sliding()
            } else {
                patches
            },
            rounds: level.rounds,
            first,
            second,
            anchors,
            bases,
            first_anchoring,
        }
    }

    /// The pairs of both directions, so that all of each shape is covered. The `maps` may be of an
    /// earlier level.
    pub fn pairs(&self, maps: &Maps) -> Vec<Pair> {
        // The samples of an earlier level are even enough to count alike.
        let area = |areas: &[f32], count: usize, sample: usize| {
            if count == areas.len() {
                areas[sample]
            } else {
                1.0 / count as f32
            }
        };
        let forward = maps
            .forward
            .iter()
            .enumerate()
            .map(|(first, &second)| Pair {
                first,
                second,
                weight: 0.5 * area(&self.first_areas, maps.forward.len(), first),
            });
        let backward = maps
            .backward
            .iter()
            .enumerate()
            .map(|(second, &first)| Pair {
                first,
                second,
                weight: 0.5 * area(&self.second_areas, maps.backward.len(), second),
            });
        forward.chain(backward).collect()
    }

    pub fn refine(&self, mut maps: Maps) -> Candidate {
        let mut previous: Option<Array2<f32>> = None;
        for round in 1..=self.rounds {
            let pairs = self.pairs(&maps);
            let spectral = self.bases.first_coordinates(&pairs);
            let motions = self.patches.motions(&pairs);
            let rows = rows(
                self.first,
                &motions,
                spectral.view(),
                self.first_anchoring.view(),
            );
            let mut ahead = rows.clone();
            if let Some(previous) = previous.filter(|_| round < self.rounds) {
                ahead.zip_mut_with(&previous, |now, before| *now += MOMENTUM * (*now - before));
            }
            maps = nearest_both_ways(ahead.view(), self.second_rows.view());
            previous = Some(rows);
        }
        self.judge(maps)
    }

    /// A person turned front to back often keeps distances along the surface better than the right
    /// map does. But knees and elbows must then bend far, and face and feet do not fit.
    fn judge(&self, maps: Maps) -> Candidate {
        let pairs = self.pairs(&maps);
        let motions = self.patches.motions(&pairs);
        let height = |pair: &Pair| {
            let rise = rise(
                &motions[pair.first],
                self.first,
                self.second,
                [pair.first, pair.second],
            );
            let side = dot(rise, self.second.normals[pair.second]).signum();
            (side * norm(rise)) as f32
        };
        // What is left without the local mean is detail, and no longer girth.
        let girths = self.patches.smoothed(&pairs, height);
        let (mut misfit, mut root_detail, mut bending) = (0.0, 0.0, 0.0);
        for pair in &pairs {
            let height = height(pair);
            misfit += pair.weight * height.abs();
            // Roots, so that the folds at a few joints do not decide.
            root_detail += pair.weight * (height - girths[pair.first]).abs().sqrt();
            bending += pair.weight * motions[pair.first].bending() as f32;
        }
        let cost = (root_detail.powi(2) + LEAST_DETAIL)
            * (bending + LEAST_BENDING)
            * (maps.residual + LEAST_RESIDUAL)
            * self.anchors.penalty(&maps);
        Candidate { maps, misfit, cost }
    }
}

/// The coordinates in which samples are paired: a row for each of the `motions`.
fn rows(
    shape: &Proxy,
    motions: &[Motion],
    spectral: ArrayView2<f32>,
    anchoring: ArrayView2<f32>,
) -> Array2<f32> {
    let spectral_end = LOCAL_COLUMNS + spectral.ncols();
    let mut rows = Array2::zeros((motions.len(), spectral_end + anchoring.ncols()));
    rows.slice_mut(s![.., LOCAL_COLUMNS..spectral_end])
        .assign(&spectral);
    rows.slice_mut(s![.., spectral_end..]).assign(&anchoring);
    for (sample, mut row) in rows.outer_iter_mut().enumerate() {
        let position = motions[sample].position(shape.positions[sample]);
        let normal = motions[sample].normal(shape.normals[sample]);
        for axis in 0..3 {
            row[axis] = (POSITION_WEIGHT * position[axis]) as f32;
            row[3 + axis] = (NORMAL_WEIGHT * normal[axis]) as f32;
        }
        for (scale, weight) in CURVATURE_WEIGHTS.into_iter().enumerate() {
            row[6 + scale] = weight * shape.curvatures[sample][scale];
        }
    }
    rows
}
