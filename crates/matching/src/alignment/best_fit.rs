//! The pose in which two different surfaces fit best.

use std::f64::consts::PI;

use isoshape_geometry::vec3::scale;

use super::fit::Fit;
use super::pair::{Pair, Probe};
use super::starts::{axial_starts, half_turns, most_distinct_axis};
use super::transform::{Transform, XYZ};

/// Spreads that differ by less than this share may swap, or mix, between two similar shapes.
const SIMILAR_SPREADS: f64 = 0.2;

/// Into how many steps half a turn is cut, about an axis that leaves the turn open.
const SPINS: usize = 6;

/// Some starts also lay a corner on a corner, which puts the teeth of an edited gear in step. An
/// edit may have moved the frame this far.
const CORNER_STARTS: usize = 8;
const EDIT_SLACK: f64 = 0.02;

/// A mirror or a new scale is used only if it cuts the mean distance to this share.
const CLEARLY_BETTER: f64 = 0.6;

/// A gain in mean distance below this is chance: a small edit has a few probes or none.
const NO_GAIN: f64 = 1e-4;

/// Shapes whose sizes differ by more than this share are not tried at their true sizes.
const SIMILAR_SIZES: f64 = 0.3;

/// A pose with this many times the best mean distance drops out.
const OUTCLASSED: f64 = 30.0;

/// Many poses get a little work, and the best of them more.
const HEATS: [Heat; 3] = [
    Heat::new(usize::MAX, 24, 0.3, 0),
    Heat::new(6, 48, 0.3, 3),
    Heat::new(2, 96, 0.1, 5),
];

/// What the winner gets.
const FINAL: Heat = Heat::new(1, 256, 0.03, 12);

struct Heat {
    poses: usize,
    probes: usize,
    fit: Fit,
}

/// A pose, and how well it fits.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub pose: Transform,
    mean_distance: f64,
}

impl Heat {
    const fn new(poses: usize, probes: usize, reach: f64, rounds: usize) -> Self {
        let fit = Fit {
            may_scale: true,
            reach,
            rounds,
        };
        Self { poses, probes, fit }
    }

    fn run(&self, pair: Pair, start: Transform) -> Trial {
        let mut probes = pair.probes(self.probes);
        let pose = self.fit.run(pair, start, &mut probes, &mut []);
        let posed = pair.posed(&pose);
        let distance = |probe: &mut Probe| posed.distance(probe);
        Trial {
            pose,
            mean_distance: probes.iter_mut().map(distance).sum::<f64>() / self.probes as f64,
        }
    }
}

impl Trial {
    /// The mean distance below which another pose is clearly better.
    fn to_beat(self) -> f64 {
        CLEARLY_BETTER * self.mean_distance - NO_GAIN
    }

    /// This, unless `other` is clearly better.
    fn or_better(self, other: Self) -> Self {
        if other.mean_distance < self.to_beat() {
            other
        } else {
            self
        }
    }
}

/// The best pose that is found at any scale, and the best in a mirror if that could beat it.
pub(super) fn best_fits(pair: Pair) -> Vec<Trial> {
    let mut fits = vec![best_fit(pair, false)];
    if fits[0].to_beat() > 0.0 {
        fits.push(best_fit(pair, true));
    }
    fits
}

fn best_fit(pair: Pair, is_mirrored: bool) -> Trial {
    let mut poses = axial_starts(pair, is_mirrored, EDIT_SLACK);
    poses.truncate(CORNER_STARTS);
    poses.extend(rough_starts(pair, is_mirrored));
    for heat in &HEATS {
        let entrants = poses.iter().take(heat.poses);
        let mut trials = Vec::from_iter(entrants.map(|&pose| heat.run(pair, pose)));
        trials.sort_by(|a, b| a.mean_distance.total_cmp(&b.mean_distance));
        let limit = OUTCLASSED * (trials[0].mean_distance + NO_GAIN);
        trials.retain(|trial| trial.mean_distance <= limit);
        poses = trials.into_iter().map(|trial| trial.pose).collect();
    }
    FINAL.run(pair, poses[0])
}

/// The pose to show: with no mirror and at true size, unless that is clearly worse.
pub(super) fn plainest(pair: Pair, fits: &[Trial]) -> Transform {
    let scaled = fits.iter().copied().fold(fits[0], Trial::or_better);
    if pair.resizing(&scaled.pose) > SIMILAR_SIZES {
        return scaled.pose;
    }
    let mut rigid = FINAL;
    rigid.fit.may_scale = false;
    rigid.fit.reach = pair.resizing(&scaled.pose);
    rigid
        .run(pair, pair.at_true_size(&scaled.pose))
        .or_better(scaled)
        .pose
}

/// Principal axes on principal axes, and turned between those that are not clearly apart.
fn rough_starts(pair: Pair, is_mirrored: bool) -> Vec<Transform> {
    let are_similar = |lower: usize| {
        pair.0.iter().any(|shape| {
            let spreads = shape.frame.spreads;
            spreads[lower] >= (1.0 - SIMILAR_SPREADS) * spreads[lower + 1]
        })
    };
    let [x, y, z] = XYZ;
    let spun = |axis| {
        let step = move |step| Transform::rotation(scale(axis, PI * step as f64 / SPINS as f64));
        (0..SPINS).map(move |index| step(index).axes)
    };
    let frames = match (are_similar(0), are_similar(1)) {
        (false, false) => vec![XYZ],
        (true, false) => spun(z).collect(),
        (false, true) => spun(x).collect(),
        (true, true) => {
            let swapped = [[y, z, x], [z, x, y], [y, x, z], [x, z, y], [z, y, x]];
            spun(most_distinct_axis(pair.0[0]).0)
                .chain(swapped)
                .collect()
        }
    };
    let poses = |frame| half_turns(frame, is_mirrored);
    frames.into_iter().flat_map(poses).collect()
}
