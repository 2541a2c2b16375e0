//! A knock-out among the first guesses: each level refines fewer maps in more detail.

use isoshape_geometry::vec3::{norm, sub};
use rayon::prelude::*;

use super::anchors::Anchors;
use super::deformation::overall_motion;
use super::motion::Motion;
use super::nearest::Maps;
use super::proxy::{MODES, NODES, Proxy, VERTICES};
use super::refine::{Candidate, Level, Refiner};
use super::starts::starts;

/// Patches shrink and modes are added from level to level, as in ZoomOut (Melzi et al. 2019) and
/// Smooth Shells (Eisenberger, Lähner and Cremers 2020).
#[rustfmt::skip]
const LEVELS: [Level; 6] = [
    Level { samples: NODES, patches: 40, reach: 0.2, slides: false, modes: 10, rounds: 2, survivors: 48 },
    Level { samples: NODES, patches: 40, reach: 0.12, slides: false, modes: 16, rounds: 3, survivors: 8 },
    Level { samples: 500, patches: 100, reach: 0.08, slides: true, modes: 24, rounds: 5, survivors: 4 },
    Level { samples: 500, patches: 100, reach: 0.06, slides: true, modes: 40, rounds: 5, survivors: 3 },
    Level { samples: VERTICES, patches: NODES, reach: 0.05, slides: true, modes: 60, rounds: 4, survivors: 2 },
    Level { samples: VERTICES, patches: NODES, reach: 0.04, slides: true, modes: MODES, rounds: 3, survivors: 1 },
];
/// Maps whose images are nearer than this on average are the same map.
const SAME_MAP: f64 = 0.04;
/// Once patches slide, a map that costs this many times the best never catches up.
const HOPELESS: f32 = 2.2;

/// The best map between two proxies, and what was learnt on the way.
pub(super) struct Found {
    pub best: Candidate,
    /// The cost of the last map to be knocked out, over that of the best at the time.
    pub lead: Option<f32>,
    /// For each vertex of the first proxy.
    pub motions: Vec<Motion>,
    pub scales: Vec<f64>,
    /// The one rigid motion that fits the whole map best.
    pub overall: Motion,
}

pub(super) fn search(first: &Proxy, second: &Proxy, anchors: &Anchors) -> Found {
    let [earlier @ .., last] = LEVELS;
    let mut field = starts(first, second, anchors);
    let mut lead = None;
    let mut play = |field: Vec<Maps>, refiner: &Refiner, level: Level| {
        let refined = field.into_par_iter().map(|maps| refiner.refine(maps));
        let mut ranked = rank(refined.collect(), second);
        let least = ranked[0].cost;
        let has_hope = |candidate: &Candidate| !level.slides || candidate.cost <= HOPELESS * least;
        let survivors = ranked.partition_point(has_hope).clamp(1, level.survivors);
        if let Some(runner_up) = ranked.get(survivors) {
            lead = Some(runner_up.cost / least);
        }
        ranked.truncate(survivors);
        ranked
    };
    for level in earlier {
        let survivors = play(field, &Refiner::new(first, second, anchors, level), level);
        field = survivors
            .into_iter()
            .map(|candidate| candidate.maps)
            .collect();
    }
    let refiner = Refiner::new(first, second, anchors, last);
    let best = play(field, &refiner, last).swap_remove(0);
    let pairs = refiner.pairs(&best.maps);
    Found {
        motions: refiner.patches.motions(&pairs),
        scales: refiner.patches.scales(&pairs),
        overall: overall_motion(first, second, &pairs),
        best,
        lead,
    }
}

/// Best first, without those that have become the same as a better one.
fn rank(mut candidates: Vec<Candidate>, second: &Proxy) -> Vec<Candidate> {
    let separation = |a: &Maps, b: &Maps| {
        let images = a.forward.iter().zip(&b.forward);
        let gaps = images.map(|(&a, &b)| norm(sub(second.positions[a], second.positions[b])));
        gaps.sum::<f64>() / a.forward.len() as f64
    };
    candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut ranked: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        let differs = |better: &Candidate| separation(&better.maps, &candidate.maps) > SAME_MAP;
        if ranked.iter().all(differs) {
            ranked.push(candidate);
        }
    }
    ranked
}
