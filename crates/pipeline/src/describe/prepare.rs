use isoshape_geometry::TriMesh;
use isoshape_matching::Moments;
use isoshape_mesh_ops::{Size, close_holes, drop_specks, largest_pieces, repair, resample_within};
use isoshape_numerics::check::check_setting;
use isoshape_spectral::Discretization;
use serde::{Deserialize, Serialize};

use crate::{Error, RecipeProblem};

/// Each piece costs an eigenpair. Beyond this many, only the largest are in the prepared mesh: the
/// lowest modes are theirs.
pub(crate) const MOST_PIECES: usize = 500;
/// A closed piece needs about this many vertices, and simplifying would rather drop it than go
/// over the budget.
const VERTICES_PER_PIECE: usize = 5;
/// A budget that has no room for this many pieces is raised for them.
const LEAST_PIECES: usize = 200;
/// Thin parts and handles raise the budget by at most this factor, which a lattice of 500 struts
/// needs, and to at most this many vertices, which take about a second to describe.
const MOST_GROWTH: usize = 40;
const MOST_GROWN_VERTICES: usize = 40_000;

/// What is done to a mesh before it is described. It is always repaired, and its specks dropped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preparation {
    /// Closes small holes, and simplifies or refines every mesh to this many vertices. Wires,
    /// lattices and the like get up to 40 times as many. Without it, meshes stay as given.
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
    /// The moments of its triangles as given, unless release 0.1.0 described it.
    #[serde(default)]
    pub moments: Option<Moments>,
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

    /// The mesh to describe.
    pub(crate) fn apply(&self, clean: &Clean) -> Result<TriMesh, Error> {
        let room = self.most_pieces();
        let mesh = at_most(room, &clean.mesh, clean.pieces);
        let Some(budget) = self.vertices else {
            return Ok(mesh);
        };
        let least = budget.max(VERTICES_PER_PIECE * clean.pieces.min(room));
        let most = MOST_GROWN_VERTICES.min(MOST_GROWTH * budget);
        let mesh = resample_within(&close_holes(&mesh).0, least, most)?;
        // Simplifying can break a piece where it hung together by a vertex.
        Ok(at_most(MOST_PIECES, &mesh, mesh.pieces().count))
    }

    /// How many pieces the prepared mesh has room for.
    pub(crate) fn most_pieces(&self) -> usize {
        let room =
            |vertices: usize| (vertices / VERTICES_PER_PIECE).clamp(LEAST_PIECES, MOST_PIECES);
        self.vertices.map_or(MOST_PIECES, room)
    }
}

/// The `room` largest pieces of a mesh that has `pieces`.
fn at_most(room: usize, mesh: &TriMesh, pieces: usize) -> TriMesh {
    if pieces > room {
        largest_pieces(mesh, room)
    } else {
        mesh.clone()
    }
}

/// A mesh after the steps that every [`Preparation`] starts with.
pub(crate) struct Clean {
    pub mesh: TriMesh,
    pub pieces: usize,
    pub facts: MeshFacts,
}

impl Clean {
    pub fn new(given: &TriMesh) -> Result<Self, Error> {
        let (mesh, specks) = drop_specks(&repair(given)?.mesh);
        let facts = MeshFacts {
            hash: content_hash(given),
            size: Size::of(&mesh),
            specks,
            moments: Moments::new(given).ok(),
        };
        Ok(Self {
            pieces: mesh.pieces().count,
            mesh,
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
