//! The best that is still at hand of what each shape was described from.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use isoshape_geometry::TriMesh;
use isoshape_pipeline::{self as pipeline, Collection, Recipe, ViewProblem, ViewSource};
use rayon::prelude::*;
use rusqlite::Connection;

use crate::Folder;
use crate::disk::origin::Origin;
use crate::disk::table::{MESHES, ORIGINALS};
use crate::disk::{blob, entries, file};
use crate::error::{Cause, Result};
use crate::folder::plan::Plan;
use crate::folder::stamp::digest;
use crate::state::State;

pub(crate) struct Sources {
    /// Every shape's best mesh and its own vectors, in order of position.
    pub shapes: Collection,
    /// The ids of those whose mesh is the stored, simplified one.
    pub simplified: HashSet<String>,
}

impl Sources {
    /// Refuses a recipe with a view of vectors that some shape lacks.
    pub fn check_vectors(&self, recipe: &Recipe) -> Result<()> {
        for view in &recipe.views {
            let ViewSource::Vectors { name } = &view.descriptor else {
                continue;
            };
            for id in self.shapes.ids() {
                if !self.shapes.vectors(id)?.contains_key(name) {
                    let cause = Box::new(pipeline::Error::View {
                        view: name.clone(),
                        problem: ViewProblem::NoVector,
                    });
                    return Err(Cause::Shape {
                        id: id.into(),
                        cause,
                    });
                }
            }
        }
        Ok(())
    }
}

/// The file of `origin`, if it still has the content that was described.
fn intact_file(origin: Option<Origin>) -> Option<PathBuf> {
    let origin = origin?;
    let path = origin.path();
    let is_intact = digest(&path).is_ok_and(|digest| digest == origin.digest);
    is_intact.then_some(path)
}

/// Loads stored meshes from the pool's threads, which need a connection of their own.
#[derive(Clone)]
pub(crate) struct StoredMeshes(Arc<Mutex<Connection>>);

impl StoredMeshes {
    pub fn open(state: &State) -> Result<Self> {
        Ok(Self(Arc::new(Mutex::new(file::open(&state.path)?))))
    }

    /// Gives `shapes` the best stored mesh of `id`.
    pub fn add_to(&self, shapes: &mut Collection, id: &str) {
        let (meshes, own_id) = (self.clone(), id.to_owned());
        shapes.insert_with(id, move || Ok(meshes.load(&own_id)?));
    }

    /// It goes by id, because this connection does not see a removal that is still to be committed.
    fn load(&self, id: &str) -> Result<TriMesh> {
        let db = self.0.lock().expect("no thread panicked");
        let position = entries::known_position(&db, id)?;
        match ORIGINALS.find(&db, position)? {
            Some(bytes) => blob::original(&bytes),
            None => blob::mesh(&MESHES.get(&db, position)?),
        }
    }
}

impl State {
    /// Files that have moved are looked for in `folder`.
    pub(super) fn sources(&self, folder: Option<&Folder>) -> Result<Sources> {
        let mut origins = Origin::all(&self.db, &self.header)?;
        if let Some(folder) = folder {
            for (position, origin) in Plan::new(self, folder)?.origins {
                origins[position] = Some(origin);
            }
        }
        let files: Vec<_> = origins.into_par_iter().map(intact_file).collect();
        let (entries, own_vectors) = (self.entries()?, self.own_vectors()?);
        let originals = ORIGINALS.positions(&self.db)?;
        let stored = StoredMeshes::open(self)?;

        let (mut shapes, mut simplified) = (Collection::new(), HashSet::new());
        shapes.set_reporter(self.reporter.clone());
        for (position, (file, vectors)) in files.into_iter().zip(own_vectors).enumerate() {
            let id = &entries[position].id;
            if let Some(path) = file {
                shapes.insert_file(id, path);
            } else {
                if originals.binary_search(&position).is_err() {
                    simplified.insert(id.clone());
                }
                stored.add_to(&mut shapes, id);
            }
            for (view, values) in vectors {
                shapes.set_vector(id, &view, values)?;
            }
        }
        Ok(Sources { shapes, simplified })
    }
}
