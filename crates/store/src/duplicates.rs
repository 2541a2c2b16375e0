//! Duplicates among a library's shapes, verified on their files.

use isoshape_matching::Tolerance;
use isoshape_pipeline::{Collection, DuplicateGroup, Entry, backend};

use crate::disk::entries;
use crate::disk::origin::Origin;
use crate::disk::table::ORIGINALS;
use crate::error::Result;
use crate::fit::sources::StoredMeshes;
use crate::state::State;
use crate::{Error, Library};

impl State {
    /// All shapes, and where the meshes as given are of those that have any.
    pub fn given_meshes(&self) -> Result<(Vec<Entry>, Collection)> {
        let (entries, mut meshes) = (entries::all(&self.db)?, Collection::new());
        for (entry, origin) in entries.iter().zip(Origin::all(&self.db, &self.header)?) {
            if let Some(origin) = origin {
                meshes.insert_file(&entry.id, origin.path());
            }
        }
        let originals = ORIGINALS.positions(&self.db)?;
        if !originals.is_empty() {
            let stored = StoredMeshes::open(self)?;
            for position in originals {
                let entry = entries.get(position).ok_or_else(|| ORIGINALS.damage())?;
                stored.add_to(&mut meshes, &entry.id);
            }
        }
        Ok((entries, meshes))
    }
}

impl Library {
    /// Groups shapes as [`Index::duplicate_groups`](isoshape_pipeline::Index::duplicate_groups)
    /// does, on the [`given_meshes`](Self::given_meshes). A shape whose file is gone or has changed
    /// is in no group, and its likely copies are listed as unverified.
    pub fn duplicate_groups(&self, tolerance: Tolerance) -> Result<Vec<DuplicateGroup>, Error> {
        // Aligning takes long, so it is done outside the transaction, and keeps no writer waiting.
        let (entries, mut meshes) = self.read_upgraded(State::given_meshes)?;
        self.with(|state| {
            meshes.set_reporter(state.reporter.clone());
            Ok(backend::duplicates(&entries, &meshes, tolerance)?)
        })
    }

    /// The ids of the [`duplicate_groups`](Self::duplicate_groups) that have two or more, at the
    /// default tolerance.
    pub fn duplicates(&self) -> Result<Vec<Vec<String>>, Error> {
        self.duplicate_groups(Tolerance::default())
            .map(DuplicateGroup::ids_of)
    }

    /// The shapes that came from files, which may since have changed or gone, and those from
    /// memory that a recipe with codebooks has kept. Nothing is read until it is asked for.
    pub fn given_meshes(&self) -> Result<Collection, Error> {
        self.read(|state| Ok(state.given_meshes()?.1))
    }
}
