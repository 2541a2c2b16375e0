//! Shapes from memory.

use isoshape_geometry::TriMesh;
use isoshape_pipeline::backend::Features;
use isoshape_pipeline::{Collection, Model};

use super::add::{Added, Failure, Outcome};
use super::record::Record;
use crate::disk::blob;
use crate::error::{Cause, Result};
use crate::state::State;
use crate::{Changes, Error, Library};

impl State {
    fn insert(&mut self, shapes: &Collection) -> Result<Added> {
        if shapes.is_empty() {
            return Ok(Added::default());
        }
        self.start(shapes.clone())?;
        let labels = shapes.labels();
        let keeps_meshes = self.model()?.recipe().has_codebooks() && !self.header.fixed;
        let describe = |model: &Model, (position, id): (usize, &str)| {
            let record = shapes.mesh(id).and_then(|mesh| {
                let mut record = Record::describe(model, &mesh, shapes.vectors(id)?)?;
                record.label = labels.name(position).map(String::from);
                record.original = keeps_meshes.then(|| blob::pack_original(&mesh));
                Ok(record)
            });
            Outcome {
                id: id.into(),
                record,
            }
        };
        let mut added = self.add(shapes.ids().into_iter().enumerate(), describe)?;
        added.changes.refitted = self.refit_if_due()?;
        Ok(added)
    }
}

impl Library {
    /// Adds a mesh, or replaces the shape of that id, which keeps its label and its plain vectors.
    /// No [`update`](Self::update) will count it as gone.
    pub fn insert(&mut self, id: &str, mesh: &TriMesh) -> Result<(), Error> {
        let shapes = Collection::from_iter([(id, mesh.clone())]);
        self.write_upgraded(|state| match state.insert(&shapes)?.failures.pop() {
            Some(failure) => Err(failure.error.into()),
            None => Ok(()),
        })
    }

    /// [`insert`](Self::insert)s many shapes in parallel, with their labels and plain vectors.
    /// The vectors are kept as given, whether or not the recipe has a view of them.
    pub fn insert_all(&mut self, shapes: &Collection) -> Result<Changes, Error> {
        let Added {
            mut changes,
            failures,
        } = self.write_upgraded(|state| {
            let own = state.reporter.clone();
            state.reporter = own.and(shapes.reporter());
            let outcome = state.insert(shapes);
            state.reporter = own;
            outcome
        })?;
        changes.skipped = shapes.skipped().to_vec();
        changes
            .skipped
            .extend(failures.iter().map(Failure::skipped));
        Ok(changes)
    }

    /// [`insert`](Self::insert)s shapes that were described elsewhere. Each is an id with the
    /// features and the prepared mesh that [`extract`](isoshape_pipeline::backend::extract) gave
    /// for a model of this library's recipe. A recipe with codebooks is refused, since features
    /// last only as long as those do.
    pub fn insert_features(
        &mut self,
        shapes: impl ExactSizeIterator<Item = (String, Features, TriMesh)> + Send,
    ) -> Result<Changes, Error> {
        self.write_upgraded(|state| {
            if state.recipe()?.has_codebooks() {
                return Err(Cause::NeedsMeshes);
            }
            let Added {
                mut changes,
                failures,
            } = state.add(shapes, |model, (id, features, prepared)| {
                let record = Record::new(model, features, &prepared);
                Outcome { id, record }
            })?;
            changes.skipped = failures.iter().map(Failure::skipped).collect();
            changes.refitted = state.refit_if_due()?;
            Ok(changes)
        })
    }
}

#[cfg(test)]
mod tests {
    use isoshape_mesh_ops::shapes::torus;
    use isoshape_pipeline::Recipe;

    use super::*;

    /// SQLite's limit on pages fails as a full disk does, and only this crate can set it.
    #[test]
    fn a_full_disk_loses_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let recipe = Recipe::named("shape-dna").unwrap();
        let mut library = Library::create(dir.path().join("db"), recipe).unwrap();
        let limit = |library: &Library, pages: u32| {
            library.read(|state| Ok(state.db.pragma_update(None, "max_page_count", pages)?))
        };
        let insert = |library: &mut Library, i: usize| {
            library.insert(&i.to_string(), &torus(1.0, 0.1 + 0.01 * i as f64, 14, 7))
        };
        limit(&library, 1).unwrap();
        let failure = |i| Some((i, insert(&mut library, i).err()?));
        let (count, error) = (0..50).find_map(failure).unwrap();
        assert!(count > 0 && matches!(error.cause(), Cause::Full));
        library.check().unwrap();
        assert_eq!(
            library.search("0", 50).unwrap().len() + 1,
            library.info().unwrap().shapes
        );

        limit(&library, 1000).unwrap();
        insert(&mut library, count).unwrap();
        assert_eq!(library.search("0", 50).unwrap().len(), count);
    }
}
