//! How far a map can be trusted, judged without knowing the answer.

use serde::Serialize;

use super::anchors::Anchors;
use super::nearest::Maps;
use super::proxy::Proxy;
use super::search::Found;

/// Right maps between the most strongly bent animals reach about 0.08.
const MOST_DISTORTION: f64 = 0.1;
/// Right maps between different builds and species reach about 0.006.
const MOST_MISFIT: f64 = 0.0075;
/// Where no map is right, as between a person and a horse, the winner leads by 1.0 to 1.2.
const LEAST_LEAD: f64 = 1.2;
/// About three edges of a proxy.
const MOST_LANDMARK_MISS: f64 = 0.08;

/// How well a map fits. Lengths are shares of the root of the area, which for a person is 1.4 m.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Quality {
    /// The mean change in the distance along the surface between two points. It is measured both
    /// ways, so it also grows if the map leaves out a part of the second shape.
    pub distortion: f64,
    /// The mean gap that is left between the surfaces once the first is bent onto the second.
    pub misfit: f64,
    /// How many times worse the best clearly different map fits, if one was found. Near 1, the
    /// choice between them was luck.
    pub lead: Option<f64>,
    /// How far the map would have put the worst landmark from where the caller did, if there are any.
    pub landmark_miss: Option<f64>,
    /// Why the map should not be trusted, if there is a reason.
    pub doubt: Option<Doubt>,
}

/// A reason not to trust a map. It prints as a clause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Doubt {
    /// The shapes do not fit the landmarks.
    Landmarks,
    /// The distortion or the misfit is beyond that of poses and individuals.
    Distorted,
    /// Another map fits nearly as well.
    Ambiguous,
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Landmarks => "the landmarks contradict each other or the shapes",
            Self::Distorted => "it distorts more than a change of pose or build does",
            Self::Ambiguous => "a different map fits nearly as well, as on a symmetric shape",
        })
    }
}

impl Quality {
    pub(super) fn of(first: &Proxy, second: &Proxy, anchors: &Anchors, found: &Found) -> Self {
        let distortion = distortion(first, second, &found.best.maps);
        let misfit = f64::from(found.best.misfit);
        let lead = found.lead.map(f64::from);
        let misses = anchors.misses(&found.best.maps);
        let landmark_miss = misses.into_iter().map(f64::from).reduce(f64::max);
        let doubt = if landmark_miss.is_some_and(|miss| miss > MOST_LANDMARK_MISS) {
            Some(Doubt::Landmarks)
        } else if distortion > MOST_DISTORTION || misfit > MOST_MISFIT {
            Some(Doubt::Distorted)
        } else if lead.is_some_and(|lead| lead < LEAST_LEAD) {
            Some(Doubt::Ambiguous)
        } else {
            None
        };
        Self {
            distortion,
            misfit,
            lead,
            landmark_miss,
            doubt,
        }
    }
}

/// The mean of |d(x, T⁻¹y) - d(Tx, y)| over the nodes x of the first shape and y of the second.
fn distortion(first: &Proxy, second: &Proxy, maps: &Maps) -> f64 {
    let second_areas = second.sample_areas(second.nodes());
    let mut mean = 0.0;
    for (x, x_area) in first.sample_areas(first.nodes()).into_iter().enumerate() {
        for (y, y_area) in second_areas.iter().enumerate() {
            let before = first.distances[[x, maps.backward[y]]];
            let after = second.distances[[y, maps.forward[x]]];
            mean += f64::from(x_area * y_area * (after - before).abs());
        }
    }
    mean
}
