//! Where a solve spends its time.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde::Serialize;

/// One row of [`Eigensolver::profile`](crate::Eigensolver::profile).
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Phase {
    /// What was done.
    pub name: &'static str,
    /// The wall time.
    pub seconds: f64,
    /// The 256-bit multiply-adds that it needs at least; 0 if they are not what it does.
    pub products: usize,
    /// The bytes of its large arrays, once for each pass over them.
    pub bytes: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Ordering,
    Factors,
    Solves,
    Basis,
    Projected,
    Vectors,
    Checks,
    Output,
}

const NAMES: [&str; 8] = [
    "ordering and symbolic analysis",
    "factorisations",
    "triangular solves",
    "orthogonalisation",
    "projected problem",
    "Ritz vectors",
    "checks",
    "output",
];

/// Adds up phases. The default one does nothing, and never reads the clock.
#[derive(Clone, Default)]
pub(super) struct Meter(Option<Arc<Mutex<[Phase; 8]>>>);

impl Meter {
    pub fn running() -> Self {
        let phases = NAMES.map(|name| Phase {
            name,
            seconds: 0.0,
            products: 0,
            bytes: 0,
        });
        Self(Some(Arc::new(Mutex::new(phases))))
    }

    pub fn time<R>(&self, stage: Stage, work: impl FnOnce() -> R) -> R {
        let start = self.0.as_ref().map(|_| Instant::now());
        let result = work();
        if let Some(start) = start {
            self.update(stage, |phase| {
                phase.seconds += start.elapsed().as_secs_f64()
            });
        }
        result
    }

    pub fn count(&self, stage: Stage, products: usize, bytes: usize) {
        self.update(stage, |phase| {
            phase.products += products;
            phase.bytes += bytes;
        });
    }

    fn update(&self, stage: Stage, change: impl FnOnce(&mut Phase)) {
        if let Some(Ok(mut phases)) = self.0.as_ref().map(|phases| phases.lock()) {
            change(&mut phases[stage as usize]);
        }
    }

    pub fn phases(&self) -> Vec<Phase> {
        self.0
            .iter()
            .flat_map(|phases| phases.lock())
            .flat_map(|phases| *phases)
            .collect()
    }
}
