use isoshape_metric_learning::{Convergence, LinearMap};
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::blend::StoredBlend;
use crate::Error;
use crate::fit::fusion::{FusedView, Fusion, Step};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredFusion {
    /// The width of each view, and the steps that it takes alone.
    views: Vec<(usize, Vec<StoredStep>)>,
    joint: Vec<StoredStep>,
    convergence: Option<StoredConvergence>,
}

#[derive(Serialize, Deserialize)]
enum StoredStep {
    Scale(f64),
    Map(Box<StoredMap>),
    UnitLength,
    Blend(Box<StoredBlend>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredMap {
    mean: Array1<f64>,
    matrix: Array2<f64>,
    offset: Array1<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredConvergence {
    converged: bool,
    objective: Vec<f64>,
}

impl StoredFusion {
    pub fn new(fusion: &Fusion) -> Self {
        let store = |steps: &[Step]| steps.iter().map(StoredStep::new).collect();
        let views = fusion.views.iter();
        Self {
            views: views.map(|view| (view.width, store(&view.steps))).collect(),
            joint: store(&fusion.joint),
            convergence: fusion.convergence.as_ref().map(StoredConvergence::new),
        }
    }

    pub fn load(self, unrelated_distance: Option<f32>) -> Result<Fusion, Error> {
        let load = |steps: Vec<StoredStep>| -> Result<Vec<Step>, Error> {
            steps.into_iter().map(StoredStep::load).collect()
        };
        let mut views = Vec::new();
        for (width, steps) in self.views {
            let steps = load(steps)?;
            views.push(FusedView { width, steps });
        }
        Ok(Fusion {
            views,
            joint: load(self.joint)?,
            convergence: self.convergence.map(StoredConvergence::load),
            unrelated_distance,
        })
    }
}

impl StoredStep {
    fn new(step: &Step) -> Self {
        match step {
            Step::Scale(factor) => Self::Scale(*factor),
            Step::Map(map) => Self::Map(Box::new(StoredMap::new(map))),
            Step::UnitLength => Self::UnitLength,
            Step::Blend(blend) => Self::Blend(Box::new(StoredBlend::new(blend))),
        }
    }

    fn load(self) -> Result<Step, Error> {
        Ok(match self {
            Self::Scale(factor) => Step::Scale(factor),
            Self::Map(map) => Step::Map(map.load()?),
            Self::UnitLength => Step::UnitLength,
            Self::Blend(blend) => Step::Blend(Box::new(blend.load()?)),
        })
    }
}

impl StoredMap {
    pub fn new(map: &LinearMap) -> Self {
        Self {
            mean: map.mean().to_owned(),
            matrix: map.matrix().to_owned(),
            offset: map.offset().to_owned(),
        }
    }

    pub fn load(self) -> Result<LinearMap, Error> {
        Ok(LinearMap::with_offset(self.mean, self.matrix, self.offset)?)
    }
}

impl StoredConvergence {
    fn new(convergence: &Convergence) -> Self {
        Self {
            converged: convergence.converged,
            objective: convergence.objective.clone(),
        }
    }

    fn load(self) -> Convergence {
        let mut convergence = Convergence::default();
        convergence.converged = self.converged;
        convergence.objective = self.objective;
        convergence
    }
}
