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
    /// Aligning the shapes that may be duplicates.
    Verifying,
    /// Aligning each group of duplicates with its likely relatives.
    Relating,
}

impl std::fmt::Display for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(match self {
            Self::Choosing => "choosing",
            Self::Sampling => "sampling",
            Self::Describing => "describing",
            Self::Learning => "learning",
            Self::Verifying => "verifying",
            Self::Relating => "relating",
        })
    }
}

type Callback = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

/// The callbacks that a job reports to. The default has none, and clones are cheap.
#[derive(Clone, Default)]
pub struct Reporter {
    callbacks: Vec<Arc<Callback>>,
}

impl Reporter {
    /// One that reports to `callback`, which ends the job by returning `Break`.
    pub fn new(callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self {
            callbacks: vec![Arc::new(callback)],
        }
    }

    /// One that reports to this one's callbacks, and then to those of `other`.
    #[must_use]
    pub fn and(&self, other: &Self) -> Self {
        Self {
            callbacks: [&self.callbacks[..], &other.callbacks].concat(),
        }
    }

    /// Says that `done` of `total` steps are finished. It fails with [`Error::Cancelled`] if a
    /// callback asks to stop.
    pub fn report(&self, stage: Stage, done: usize, total: usize) -> Result<(), Error> {
        for callback in &self.callbacks {
            if callback(Progress { stage, done, total }).is_break() {
                return Err(Error::Cancelled);
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Reporter {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Reporter").finish_non_exhaustive()
    }
}
