use std::ops::ControlFlow;
use std::sync::Arc;

use crate::Error;

/// How far a job over a [`Collection`](crate::Collection) has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// Steps finished in this stage.
    pub done: usize,
    /// Steps in this stage.
    pub total: usize,
}

/// The stages of a job, in order. A job may skip some.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading every mesh, to choose the codebooks' sample by content.
    Choosing,
    /// Describing that sample.
    Sampling,
    /// Describing the other shapes.
    Describing,
    /// Fitting metrics and scoring.
    Learning,
}

impl std::fmt::Display for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Choosing => "choosing",
            Self::Sampling => "sampling",
            Self::Describing => "describing",
            Self::Learning => "learning",
        })
    }
}

/// What a job reports to.
pub type Callback = Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>;

/// Tells `to` that `done` of `total` steps are finished, and fails if it asks to stop.
pub fn report(to: &Callback, stage: Stage, done: usize, total: usize) -> Result<(), Error> {
    match to(Progress { stage, done, total }) {
        ControlFlow::Continue(()) => Ok(()),
        ControlFlow::Break(()) => Err(Error::Cancelled),
    }
}
