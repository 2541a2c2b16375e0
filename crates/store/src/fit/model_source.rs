//! Putting a library on another recipe, or on a fixed model.

use isoshape_pipeline::{Model, Recipe};

use super::rebuild::Target;
use crate::error::{Cause, Result};
use crate::state::State;
use crate::{Error, Folder, Library, ModelSource, Refit, Shard};

impl State {
    /// Files that have moved are looked for in `folder`.
    pub fn set_model_source(
        &mut self,
        source: ModelSource,
        folder: Option<&Folder>,
    ) -> Result<Refit> {
        self.keep_code(source.recipe());
        match source {
            ModelSource::Recipe(recipe) => self.set_recipe(self.with_code(recipe), folder),
            ModelSource::Model { model, shard } => {
                self.set_model(self.model_with_code(model), shard, folder)
            }
        }
    }

    fn set_recipe(&mut self, recipe: Recipe, folder: Option<&Folder>) -> Result<Refit> {
        let stored = Recipe {
            name: recipe.name.clone(),
            ..self.header.recipe()?
        };
        if stored == recipe {
            return self.upgrade_on(recipe, folder);
        }
        Recipe::from_toml(&recipe.to_toml())?;
        self.describe_again(Target::Recipe(recipe), folder)
    }

    fn set_model(
        &mut self,
        model: Model,
        shard: Option<Shard>,
        folder: Option<&Folder>,
    ) -> Result<Refit> {
        let stored = self.usable_model()?;
        let is_same = stored.is_some_and(|stored| stored.id() == model.id());
        // The library that an old shard took its model from gets a new one when it is upgraded.
        let is_superseded =
            self.header.fixed && stored.is_none_or(Model::is_outdated) && !model.is_outdated();
        if !is_same && !is_superseded {
            return Err(Cause::OtherModel);
        }
        if let Some(given) = shard
            && shard != self.header.shard
        {
            let stored = self.header.shard;
            return Err(Cause::OtherShard { stored, given });
        }
        if !is_same || self.is_outdated()? {
            return self.describe_again(Target::Model(model), folder);
        }
        if !self.header.fixed {
            self.commit(|state| {
                state.header.fixed = true;
                Ok(())
            })?;
        }
        Ok(Refit::default())
    }
}

impl Library {
    /// Makes sure that the library is on `source`. For another recipe it describes every shape
    /// again, all or nothing, and keeps the code of custom views and the shapes' plain vectors.
    ///
    /// Another shard is refused. So is another fixed model, unless it replaces one of an earlier
    /// release.
    pub fn set_model_source(&mut self, source: impl Into<ModelSource>) -> Result<Refit, Error> {
        self.with(|state| state.write(|state| state.set_model_source(source.into(), None)))
    }
}
