use isoshape_geometry::TriMesh;
use isoshape_mesh_ops::{Size, close_holes, drop_specks, largest_pieces, repair, resample};
use isoshape_numerics::check::check_setting;
use isoshape_spectral::Discretization;
use serde::{Deserialize, Serialize};

use crate::{Error, RecipeProblem};

/// Each piece costs an eigenpair. Beyond this many, the smallest count as specks.
pub(crate) const MOST_PIECES: usize = 500;
/// A closed piece needs about this many vertices, and simplifying would rather drop it than go
/// over the budget.
const VERTICES_PER_PIECE: usize = 5;

/// What is done to a mesh before it is described. It is always repaired, and its specks dropped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preparation {
    /// Closes small holes, and simplifies or refines every mesh to this many vertices. Without it,
    /// meshes stay as given.
    pub vertices: Option<usize>,
    /// The Laplacian.
    pub laplacian: Discretization,
}

/// What is known of a shape whatever the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshFacts {
    /// A hash of its vertices and faces as given.
    pub hash: [u8; 32],
    /// Its size in its own units, after repair.
    pub size: Size,
    /// How many tiny loose pieces were dropped.
    pub specks: usize,
}

impl Preparation {
    /// Raise it whenever repair or resampling give another mesh for some input. Libraries then
    /// describe their shapes again.
    pub(crate) const VERSION: u32 = 2;

    pub(crate) fn check(&self) -> Result<(), RecipeProblem> {
        let Some(vertices) = self.vertices else {
            return Ok(());
        };
        check_setting(
            "vertices",
            vertices as f64,
            50.0..=1e6,
            "from 50 to 1000000",
        )
        .map_err(|cause| RecipeProblem::setting("preparation", cause))
    }

    /// The mesh to describe, and the facts with the specks that did not fit the budget.
    pub(crate) fn apply(&self, clean: &Clean) -> Result<(TriMesh, MeshFacts), Error> {
        let mut facts = clean.facts.clone();
        let Some(budget) = self.vertices else {
            return Ok((clean.mesh.clone(), facts));
        };
        let pieces = clean.pieces;
        let (closed, _) = close_holes(&clean.mesh);
        let mesh = resample(&closed, budget.max(VERTICES_PER_PIECE * pieces))?;
        facts.specks += pieces.saturating_sub(mesh.pieces().count);
        Ok((mesh, facts))
    }
}

/// A mesh after the steps that every [`Preparation`] starts with.
pub(crate) struct Clean {
    mesh: TriMesh,
    pieces: usize,
    facts: MeshFacts,
}

impl Clean {
    pub fn new(given: &TriMesh) -> Result<Self, Error> {
        let (mut mesh, specks) = drop_specks(&repair(given)?.mesh);
        let found = mesh.pieces().count;
        let pieces = found.min(MOST_PIECES);
        let facts = MeshFacts {
            hash: content_hash(given),
            size: Size::of(&mesh),
            specks: specks + found - pieces,
        };
        if found > pieces {
            mesh = largest_pieces(&mesh, pieces);
        }
        Ok(Self {
            mesh,
            pieces,
            facts,
        })
    }
}

/// The hash that a mesh as given has in its [`MeshFacts`].
pub fn content_hash(mesh: &TriMesh) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new();
    hasher.update(bytemuck::cast_slice(mesh.vertices()));
    hasher.update(bytemuck::cast_slice(mesh.faces()));
    hasher.finalize().into()
}
