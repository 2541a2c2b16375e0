//! Describing every shape again, all or nothing.

use isoshape_pipeline::backend::{self, Features, Versions};
use isoshape_pipeline::{self as pipeline, Entry, Model, Recipe};

use super::sources::Sources;
use crate::disk::table::{FEATURES, MESHES, MODEL, SIMPLIFIED, Table};
use crate::disk::{blob, entries};
use crate::error::{Cause, Result};
use crate::library::model_without_shapes;
use crate::state::State;
use crate::{Folder, Refit};

/// New rows wait in these, outside the library's file, until all are ready.
const STAGED_FEATURES: Table = Table::new("temp.staged_features");
const STAGED_MESHES: Table = Table::new("temp.staged_meshes");

/// What the shapes are described with.
pub(super) enum Target {
    /// A model of this recipe, fitted to them.
    Recipe(Recipe),
    /// This model, which stays fixed.
    Model(Model),
}

impl Target {
    pub fn recipe(&self) -> &Recipe {
        match self {
            Self::Recipe(recipe) => recipe,
            Self::Model(model) => model.recipe(),
        }
    }
}

/// One shape, described again.
struct Renewed {
    entry: Entry,
    features: Features,
    /// The packed mesh to store, unless the stored one is all that there is.
    mesh: Option<Vec<u8>>,
}

impl Renewed {
    /// `versions` are those that `old` was described with.
    fn new(
        model: &Model,
        old: &Entry,
        versions: Versions,
        sources: &Sources,
    ) -> Result<Self, pipeline::Error> {
        let shapes = &sources.shapes;
        let shape = backend::extract(model, &*shapes.mesh(&old.id)?, shapes.vectors(&old.id)?)?;
        let (mut features, mut mesh) = (shape.features, None);
        if sources.simplified.contains(&old.id) {
            // A simplified mesh stands in for the shape, and does not become it.
            features.facts.hash = old.hash;
            features.facts.size = old.size;
            features.facts.moments = old.moments;
            if versions == Versions::CURRENT {
                features.fingerprint = old.fingerprint.clone();
            }
        } else {
            mesh = Some(blob::pack_mesh(&shape.prepared)?);
        }
        let fingerprint = features.fingerprint.clone();
        let entry = Entry::new(
            old.id.clone(),
            old.label.clone(),
            &features.facts,
            fingerprint,
        );
        Ok(Self {
            entry,
            features,
            mesh,
        })
    }
}

impl State {
    /// The file is changed by one transaction at the end, and not at all if any shape fails.
    pub(super) fn rebuild(&mut self, target: Target, sources: Sources) -> Result<Refit> {
        sources.check_vectors(target.recipe())?;
        let model = match &target {
            Target::Recipe(recipe) if sources.shapes.is_empty() => return self.restart(recipe),
            Target::Recipe(recipe) => backend::start(recipe, &sources.shapes)?,
            Target::Model(model) => model.clone(),
        };
        let renewed = self.stage(&model, &sources)?;
        let embedding = match target {
            Target::Recipe(_) => self.fit(&model, &renewed, STAGED_FEATURES)?,
            Target::Model(_) => self.embed(model, STAGED_FEATURES)?,
        };
        self.commit(|state| {
            state.put_staged(&renewed)?;
            state.header.sampled = renewed.len();
            state.header.versions = Versions::CURRENT;
            state.publish(embedding)?;
            Ok(Refit {
                described: renewed.len(),
                simplified: state.simplified()?,
            })
        })
    }

    /// Puts a library that has no shapes on `recipe`.
    fn restart(&mut self, recipe: &Recipe) -> Result<Refit> {
        let model = model_without_shapes(recipe)?;
        self.commit(|state| {
            MODEL.set(&state.db, 0, model.as_ref().map(Model::to_bytes).as_deref())?;
            state.loaded.model = model.into();
            state.header.recipe = recipe.to_toml();
            state.header.versions = Versions::CURRENT;
            state.header.fixed = false;
            state.header.fitted = 0;
            state.header.sampled = 0;
            Ok(Refit::default())
        })
    }

    /// Describes the shapes into the staging tables, and returns their new entries.
    fn stage(&mut self, model: &Model, sources: &Sources) -> Result<Vec<Entry>> {
        STAGED_FEATURES.recreate(&self.db)?;
        STAGED_MESHES.recreate(&self.db)?;
        let (stored, versions) = (entries::all(&self.db)?, self.header.versions);
        let describe = |old: &Entry| {
            Renewed::new(model, old, versions, sources).map_err(|cause| Cause::Shape {
                id: old.id.clone(),
                cause: Box::new(cause),
            })
        };
        let mut renewed = Vec::new();
        self.in_batches(stored.iter(), describe, |state, batch| {
            for shape in batch {
                let (shape, position) = (shape?, renewed.len());
                STAGED_FEATURES.put(&state.db, position, &shape.features.to_bytes())?;
                STAGED_MESHES.set(&state.db, position, shape.mesh.as_deref())?;
                renewed.push(shape.entry);
            }
            Ok(())
        })?;
        Ok(renewed)
    }

    fn put_staged(&self, renewed: &[Entry]) -> Result<()> {
        let db = &self.db;
        for (position, entry) in renewed.iter().enumerate() {
            entries::put(db, position, entry)?;
            FEATURES.put(db, position, &STAGED_FEATURES.get(db, position)?)?;
            match STAGED_MESHES.find(db, position)? {
                Some(mesh) => {
                    MESHES.put(db, position, &mesh)?;
                    SIMPLIFIED.delete(db, position)?;
                }
                None => SIMPLIFIED.put(db, position, entry.id.as_bytes())?,
            }
        }
        STAGED_FEATURES.drop(db)?;
        STAGED_MESHES.drop(db)
    }

    /// [`rebuild`](Self::rebuild)s from the best sources, looking for moved files in `folder`.
    pub(super) fn describe_again(
        &mut self,
        target: Target,
        folder: Option<&Folder>,
    ) -> Result<Refit> {
        // Finding the sources reads every file, so this comes first.
        if self.count()? > 0 {
            target.recipe().check_attached()?;
        }
        self.rebuild(target, self.sources(folder)?)
    }
}
