//! When the model is fitted again.

use super::rebuild::Target;
use crate::error::Result;
use crate::state::State;
use crate::{Error, Library, Refit};

/// Up to this size a dozen shapes can move the first tier by a point, and a fit is quick, so every
/// change brings one.
const TINY: usize = 512;
/// Up to this size a library is fitted again when one in `SMALL_SHARE` of its shapes has changed.
const SMALL: usize = 4096;
const SMALL_SHARE: usize = 40;
/// Beyond that the fit has settled and costs more, so one in this many must change.
const LARGE_SHARE: usize = 4;
/// Codebooks follow a library's growth until their sample was drawn from this many shapes.
const SETTLED_CODEBOOKS: usize = 1000;

/// How many changes bring a fit, after one to `fitted` shapes. Beyond a tiny library it is a fixed
/// share, so all fits together cost a multiple of the last.
fn changes_per_fit(fitted: usize) -> usize {
    if fitted <= TINY {
        1
    } else if fitted <= SMALL {
        fitted / SMALL_SHARE
    } else {
        fitted / LARGE_SHARE
    }
}

impl State {
    /// Returns whether it fitted.
    pub fn refit_if_due(&mut self) -> Result<bool> {
        let (header, count) = (&self.header, self.count()?);
        if header.fixed || count == 0 || header.changes < changes_per_fit(header.fitted) {
            return Ok(false);
        }
        let has_grown_by_half = 2 * count >= 3 * header.sampled;
        let is_unsettled = header.sampled < SETTLED_CODEBOOKS && has_grown_by_half;
        if is_unsettled && self.model()?.recipe().has_codebooks() {
            self.refit_all()?;
        } else {
            self.refit_metric()?;
        }
        Ok(true)
    }

    /// Describes every shape again if that can be done from what was given, and otherwise fits
    /// the metric alone.
    fn refit_all(&mut self) -> Result<Refit> {
        let recipe = self.recipe()?;
        if recipe.check_attached().is_ok() {
            let sources = self.sources(None)?;
            if sources.simplified.is_empty() && sources.check_vectors(&recipe).is_ok() {
                return self.rebuild(Target::Recipe(recipe), sources);
            }
        }
        self.refit_metric()?;
        Ok(Refit::default())
    }
}

impl Library {
    /// Fits the model to the shapes and labels as they are now, as if they had come at once.
    ///
    /// The metric needs no source file. Codebooks stay as they are unless every mesh is at hand.
    pub fn refit(&mut self) -> Result<Refit, Error> {
        self.write_upgraded(|state| {
            if state.count()? == 0 {
                return Ok(Refit::default());
            }
            if state.recipe()?.has_codebooks() || !state.simplified()?.is_empty() {
                return state.refit_all();
            }
            state.refit_metric()?;
            Ok(Refit::default())
        })
    }
}
