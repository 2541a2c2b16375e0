use std::path::PathBuf;

use crate::Skipped;

/// Why a recipe, a shape or a whole job failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mesh or a folder could not be read.
    #[error(transparent)]
    Read(#[from] isoshape_mesh_io::Error),
    /// Vertices and faces are not a mesh.
    #[error(transparent)]
    Mesh(#[from] isoshape_geometry::MeshError),
    /// A mesh could not be repaired or simplified.
    #[error("preparing the mesh: {0}")]
    Prepare(#[from] isoshape_mesh_ops::Error),
    /// The spectrum or a signature failed.
    #[error("computing {stage}: {cause}")]
    Describe {
        /// The spectrum, or a descriptor's name.
        stage: String,
        /// What went wrong.
        cause: isoshape_descriptors::Error,
    },
    /// A view's values cannot be used.
    #[error("the view {view:?} {problem}")]
    View {
        /// Its descriptor's name.
        view: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// A codebook failed.
    #[error("encoding: {0}")]
    Encode(#[from] isoshape_encoding::Error),
    /// A metric could not be fitted or applied.
    #[error("learning the metric: {0}")]
    Learn(#[from] isoshape_metric_learning::Error),
    /// Re-ranking failed.
    #[error("re-ranking: {0}")]
    Rerank(#[from] isoshape_rerank::Error),
    /// Labels, splits or scores failed.
    #[error(transparent)]
    Eval(#[from] isoshape_eval::Error),
    /// An array was refused.
    #[error(transparent)]
    Numerics(#[from] isoshape_numerics::Error),
    /// A recipe is not valid.
    #[error("bad recipe: {0}")]
    Recipe(String),
    /// A recipe is neither a known name nor a readable file.
    #[error("the recipe {path:?} is not a readable file ({cause}), nor one of: {}", crate::Recipe::names().collect::<Vec<_>>().join(", "))]
    NoSuchRecipe {
        /// The name or path.
        path: PathBuf,
        /// Why it could not be read.
        cause: std::io::Error,
    },
    /// A collection is empty, or every shape of it failed.
    #[error("{}", no_shapes(.0))]
    NoShapes(Vec<Skipped>),
    /// No shape has this id.
    #[error(
        "there is no shape with the id {0:?}: an id is a path below the indexed folder, or the name that a program gave"
    )]
    UnknownId(String),
    /// Labels are not one for each shape.
    #[error("there are {labels} labels for {shapes} shapes: give one for each id, in order")]
    LabelCount {
        /// How many labels.
        labels: usize,
        /// How many shapes.
        shapes: usize,
    },
    /// An all-against-all matrix would be too large.
    #[error("{0} shapes are too many for a full distance matrix (the limit is {limit}): search an index instead", limit = crate::experiment::matrix::MOST_IN_A_MATRIX)]
    TooManyShapes(usize),
    /// Stored vectors and this program, or two models, do not go together.
    #[error("{0}")]
    Incompatible(String),
    /// A cutoff is negative or not a number.
    #[error("the cutoff is {0}, but must be a distance of 0 or more")]
    Cutoff(f32),
    /// A shape's loader failed.
    #[error(transparent)]
    Load(Box<dyn std::error::Error + Send + Sync>),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// The message, since that is what a `main` that returns the error should print.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl From<isoshape_descriptors::Error> for Error {
    fn from(cause: isoshape_descriptors::Error) -> Self {
        let stage = "a signature".into();
        Self::Describe { stage, cause }
    }
}

impl From<isoshape_spectral::Error> for Error {
    fn from(cause: isoshape_spectral::Error) -> Self {
        Self::spectrum(cause.into())
    }
}

impl Error {
    pub(crate) fn spectrum(cause: isoshape_descriptors::Error) -> Self {
        Self::Describe {
            stage: "the spectrum".into(),
            cause,
        }
    }
}

fn no_shapes(skipped: &[Skipped]) -> String {
    let causes = skipped.iter().map(|skipped| format!("\n  {skipped}"));
    match skipped {
        [] => "there are no meshes (OFF, OBJ, PLY, STL, glTF or GLB)".into(),
        [first, _, ..] if skipped.iter().all(|it| it.cause == first.cause) => {
            format!(
                "none of the {} shapes could be used, for one cause:\n  {first}",
                skipped.len()
            )
        }
        _ => format!("no shape could be used:{}", causes.collect::<String>()),
    }
}
