//! The real surfaces of stored shapes, where they are still at hand.

use std::path::Path;

use isoshape_geometry::TriMesh;
use isoshape_matching::{Alignment, Relation, Tolerance, align};
use isoshape_numerics::natural_order;

use crate::describe::prepare::content_hash;
use crate::{Collection, Entry};

pub(super) struct Surfaces<'a> {
    /// In the order of their hashes, so that nothing depends on when they came or on their ids.
    /// A *shape* in this module's folder is a place in this list.
    pub entries: Vec<&'a Entry>,
    pub meshes: &'a Collection,
    pub tolerance: Tolerance,
}

impl<'a> Surfaces<'a> {
    pub fn new(entries: &'a [Entry], meshes: &'a Collection, tolerance: Tolerance) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by(|a, b| {
            a.hash
                .cmp(&b.hash)
                .then_with(|| natural_order(&a.id, &b.id))
        });
        Self {
            entries,
            meshes,
            tolerance,
        }
    }

    /// The mesh that was described, unless it cannot be read or has changed since.
    pub fn mesh(&self, shape: usize) -> Option<TriMesh> {
        let entry = self.entries[shape];
        let mesh = self.meshes.mesh(&entry.id).ok()?;
        (content_hash(&mesh) == entry.hash).then(|| mesh.into_owned())
    }

    /// The file that the shape came from, if any.
    pub fn file(&self, shape: usize) -> Option<&Path> {
        self.meshes.file(&self.entries[shape].id)
    }

    /// `mesh` against another shape, if that can be verified.
    pub fn align(&self, mesh: &TriMesh, other: usize) -> Option<Alignment> {
        align(mesh, &self.mesh(other)?, self.tolerance).ok()
    }

    /// Whether `other` is proved to be the same as `mesh`.
    pub fn is_same(&self, mesh: &TriMesh, other: usize) -> bool {
        let alignment = self.align(mesh, other);
        alignment.is_some_and(|alignment| alignment.relation == Relation::Same)
    }
}
