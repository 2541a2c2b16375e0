//! The search for a pose in which two surfaces are proved to coincide.

use super::Relation;
use super::cover::{Coverage, coverage};
use super::fit::Fit;
use super::pair::{Pair, Probe};
use super::tolerance::{Allowance, Misfit, Tolerance};
use super::transform::Transform;

/// How far rounding may move the centroid and the radius of a thin shape, and with them a start.
const FRAME_ERROR: f64 = 1e-3;

/// A start whose corners match within the slack has all its points within this many slacks.
const LEVERAGE: f64 = 3.0;

/// Starts that fit this well at once go first. On a ball, many others fit within the slack.
const CLOSE_START: f64 = 5e-5;

/// A change of size below this share is rounding, and no new scale.
const SAME_SIZE: f64 = 2e-5;

/// How many points screen and fit a pose, and in how many rounds at most.
pub(super) const PROBES: usize = 128;
const FIT_ROUNDS: usize = 8;

/// A pose is fitted again for at most this many points that are off: one for each unknown.
const MOST_CORRECTIONS: usize = 7;

/// How much work one relation gets.
const BUDGET: Budget = Budget {
    fits: 1500,
    misses: 32,
    proofs: 24,
};

struct Budget {
    fits: usize,
    /// Fits that leave most of the surface off. The best starts come first, and of a symmetric
    /// shape the rest are much alike.
    misses: usize,
    proofs: usize,
}

/// Two surfaces coincide.
pub(super) struct Proof {
    pub relation: Relation,
    pub pose: Transform,
    pub largest_distance: f64,
    pub tolerance: f64,
}

pub(super) struct Verifier<'a> {
    pair: Pair<'a>,
    pub allowance: Allowance<'a>,
    probes: Vec<Probe>,
    /// The points at which proofs have failed. They lie on what breaks a symmetry, such as a
    /// keyway, so each rules out most other wrong poses at once.
    pub witnesses: Vec<Probe>,
    /// The least in any pose so far. More than that comes of a bad pose, and is no rounding.
    least_misfit: Option<Misfit>,
    left: Budget,
}

impl<'a> Verifier<'a> {
    pub fn new(pair: Pair<'a>, tolerance: Tolerance) -> Self {
        Self {
            pair,
            allowance: Allowance::new(pair, tolerance),
            probes: pair.probes(PROBES),
            witnesses: Vec::new(),
            least_misfit: None,
            left: BUDGET,
        }
    }

    /// How far a corner may be from its place in a start.
    pub fn slack(&self) -> f64 {
        FRAME_ERROR + self.allowance.largest()
    }

    /// The closest relation that can be proved from `starts`, which gives the poses of one hand.
    pub fn prove(&mut self, starts: impl Fn(bool) -> Vec<Transform>) -> Option<Proof> {
        let unmirrored = starts(false);
        self.prove_relation(Relation::Same, &unmirrored)
            .or_else(|| self.prove_relation(Relation::Rescaled, &unmirrored))
            .or_else(|| self.prove_relation(Relation::Mirrored, &starts(true)))
    }

    fn prove_relation(&mut self, relation: Relation, starts: &[Transform]) -> Option<Proof> {
        let (pair, slack) = (self.pair, self.slack());
        let suits = |pose: &Transform| match relation {
            Relation::Same => pair.resizing(pose) <= slack,
            Relation::Rescaled => pair.resizing(pose) > SAME_SIZE,
            _ => true,
        };
        self.left = BUDGET;
        let mut untried = Vec::from_iter(starts.iter().filter(|start| suits(start)));
        for reach in [CLOSE_START, LEVERAGE * slack] {
            for start in std::mem::take(&mut untried) {
                let posed = pair.posed(start);
                let mut probes = self.witnesses.iter().rev().chain(&self.probes);
                if !probes.all(|probe| posed.is_within(probe, reach)) {
                    untried.push(start);
                    continue;
                }
                if let Some(proof) = self.prove_from(relation, *start) {
                    return suits(&proof.pose).then_some(proof);
                }
                self.left.fits -= 1;
                if self.left.fits == 0 || self.left.misses == 0 || self.left.proofs == 0 {
                    return None;
                }
            }
        }
        None
    }

    fn prove_from(&mut self, relation: Relation, mut pose: Transform) -> Option<Proof> {
        let fit = Fit {
            may_scale: relation != Relation::Same,
            reach: self.slack(),
            rounds: FIT_ROUNDS,
        };
        if !fit.may_scale {
            pose = self.pair.at_true_size(&pose);
        }
        // Even samples miss what is small, such as the ends of a wire, and the pose may have slid
        // along it. So a point that is off gets the chance to pull the pose into place.
        let mut pinned = Vec::new();
        while pinned.len() <= MOST_CORRECTIONS {
            pose = fit.run(self.pair, pose, &mut self.probes, &mut pinned);
            let posed = self.pair.posed(&pose);
            let misfit = Misfit::new(&posed, &mut self.probes);
            let least = self
                .least_misfit
                .filter(|least| least.median < misfit.median);
            let tolerance = self
                .allowance
                .at(*self.least_misfit.insert(least.unwrap_or(misfit)));
            if misfit.median > tolerance {
                self.left.misses -= 1;
                return None;
            }
            let is_off = |probe: &&Probe| !posed.is_within(probe, tolerance);
            if pinned.iter().any(|probe| is_off(&probe)) {
                return None;
            }
            let known = self.witnesses.iter().chain(&self.probes).find(is_off);
            if let Some(&probe) = known {
                pinned.push(probe);
            } else {
                self.left.proofs = self.left.proofs.checked_sub(1)?;
                match coverage(&posed, tolerance) {
                    Coverage::Whole(largest_distance) => {
                        return Some(Proof {
                            relation,
                            pose,
                            largest_distance,
                            tolerance,
                        });
                    }
                    Coverage::Gap(probe) => {
                        self.witnesses.push(probe);
                        pinned.push(probe);
                    }
                    Coverage::Unknown => {
                        self.left.proofs = 0;
                        return None;
                    }
                }
            }
        }
        None
    }
}
