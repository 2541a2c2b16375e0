use isoshape_geometry::TriMesh;
use isoshape_pipeline::backend::{self, Features};
use isoshape_pipeline::{self as pipeline, Entry, Model, Vectors};
use rusqlite::Connection;

use crate::disk::origin::Origin;
use crate::disk::table::{FEATURES, FILES, MESHES, ORIGINALS, OWN_VECTORS, SIMPLIFIED, VECTORS};
use crate::disk::{blob, entries};
use crate::error::Result;

/// A described shape, ready to be written.
pub(crate) struct Record {
    /// Without one, a replaced shape keeps its own.
    pub label: Option<String>,
    pub origin: Option<Origin>,
    /// The packed mesh as given, if it is to be kept.
    pub original: Option<Vec<u8>>,
    pub features: Features,
    pub vector: Vec<f32>,
    /// Packed. Without them, a replaced shape keeps its own.
    own_vectors: Option<Vec<u8>>,
    mesh: Vec<u8>,
}

impl Record {
    pub fn new(
        model: &Model,
        features: Features,
        prepared: &TriMesh,
    ) -> Result<Self, pipeline::Error> {
        Ok(Self {
            label: None,
            origin: None,
            original: None,
            vector: backend::embed(model, &features)?,
            features,
            own_vectors: None,
            mesh: blob::pack_mesh(prepared)?,
        })
    }

    pub fn describe(
        model: &Model,
        mesh: &TriMesh,
        vectors: &Vectors,
    ) -> Result<Self, pipeline::Error> {
        let shape = backend::extract(model, mesh, vectors)?;
        let mut record = Self::new(model, shape.features, &shape.prepared)?;
        record.own_vectors = blob::pack_vectors(vectors);
        Ok(record)
    }

    /// Writes all its rows but its neighbours, in place of any shape at `position`.
    pub fn put(self, db: &Connection, position: usize, id: String) -> Result<()> {
        let mut label = self.label;
        if label.is_none() && position < entries::count(db)? {
            label = entries::get(db, position)?.label;
        }
        FEATURES.put(db, position, &self.features.to_bytes())?;
        let entry = Entry::new(id, label, &self.features.facts, self.features.fingerprint);
        entries::put(db, position, &entry)?;
        VECTORS.put(db, position, &blob::pack_floats(&self.vector))?;
        MESHES.put(db, position, &self.mesh)?;
        ORIGINALS.set(db, position, self.original.as_deref())?;
        SIMPLIFIED.delete(db, position)?;
        if let Some(vectors) = &self.own_vectors {
            OWN_VECTORS.put(db, position, vectors)?;
        }
        match self.origin {
            Some(origin) => origin.put(db, position),
            None => FILES.delete(db, position),
        }
    }
}
