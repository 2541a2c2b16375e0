//! Describing the shapes of an earlier release's library as this release describes them.

use isoshape_pipeline::backend::{self, Versions};
use isoshape_pipeline::{Model, Recipe};

use super::rebuild::Target;
use crate::disk::{file, sql};
use crate::error::{Cause, Result};
use crate::state::{Loaded, State};
use crate::{Error, Folder, Library, Refit};

impl State {
    /// The model, unless there is none yet or a descriptor has changed since it was fitted.
    pub fn usable_model(&self) -> Result<Option<&Model>> {
        match self.model_if_any() {
            Err(Cause::Outdated) => Ok(None),
            other => other,
        }
    }

    fn has_unusable_model(&self) -> bool {
        matches!(self.model_if_any(), Err(Cause::Outdated))
    }

    pub fn is_outdated(&self) -> Result<bool> {
        self.header.versions.check()?;
        Ok(self.header.versions != Versions::CURRENT || self.has_unusable_model())
    }

    /// Upgrades an outdated library, as its writer. Files that have moved are looked for in `folder`.
    pub fn upgrade_as_writer(&mut self, folder: Option<&Folder>) -> Result<Refit> {
        self.upgrade_on(backend::successor(self.recipe()?), folder)
    }

    /// [`upgrade_as_writer`](Self::upgrade_as_writer), with `recipe` for a model that is fitted here.
    pub(super) fn upgrade_on(&mut self, recipe: Recipe, folder: Option<&Folder>) -> Result<Refit> {
        if !self.is_outdated()? {
            return Ok(Refit::default());
        }
        if self.header.is_format_1() {
            self.check_format_1()?;
        }
        // A fixed model stays, so that the parts that share it can still be merged.
        let target = match self.usable_model()? {
            Some(model) if self.header.fixed => Target::Model(model.clone()),
            _ => Target::Recipe(recipe),
        };
        let outcome = self.describe_again(target, folder);
        self.upgrade_failed = outcome.as_ref().is_err_and(|cause| !cause.is_cancelled());
        outcome
    }

    fn upgrade(&mut self) -> Result<Refit> {
        if !self.read(Self::is_outdated)? {
            return Ok(Refit::default());
        }
        match self.write(|state| state.upgrade_as_writer(None)) {
            Err(Cause::ReadOnly) if self.has_unusable_model() => {
                self.move_to_private_copy()?;
                self.upgrade_as_writer(None)
            }
            outcome => outcome,
        }
    }

    /// An upgrade that fails is no error while the stored model and vectors can still answer.
    pub fn upgrade_if_possible(&mut self) -> Result<()> {
        if self.upgrade_failed {
            return Ok(());
        }
        match self.upgrade() {
            Err(cause) if cause.is_cancelled() || self.has_unusable_model() => Err(cause),
            _ => self.header.versions.check().map_err(Cause::from),
        }
    }

    fn move_to_private_copy(&mut self) -> Result<()> {
        if self.private_folder.is_some() {
            return Ok(());
        }
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("library");
        sql::execute(&self.db, "VACUUM INTO ?", [path.to_string_lossy()])?;
        self.db = file::open(&path)?;
        self.path = path;
        self.private_folder = Some(folder);
        self.loaded = Loaded::default();
        Ok(())
    }
}

impl Library {
    /// Describes the shapes again if an earlier release described them in another way, and
    /// otherwise does nothing. The file stays as it was until all are done.
    ///
    /// Each shape is described from its file if that is unchanged, or else from its stored mesh.
    /// A library on an earlier release's default recipe moves to today's, and a fixed model stays.
    ///
    /// Searching and changing a library do this by themselves. If it fails there, as it does on a
    /// read-only file or before a custom view is [`attach`](Self::attach)ed, they go on with the
    /// stored vectors. Call it to choose the moment, or to learn why it fails.
    pub fn upgrade(&mut self) -> Result<Refit, Error> {
        self.with(State::upgrade)
    }
}
