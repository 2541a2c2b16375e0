use std::path::PathBuf;

use crate::experiment::matrix::MOST_IN_A_MATRIX;
use crate::stored::FORMAT;
use crate::{ModelId, Recipe, Skipped};

type Source = Box<dyn std::error::Error + Send + Sync>;

/// Why a recipe, a shape or a whole job failed.
///
/// The message is complete in itself, and `source()` gives the cause as a value.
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
        #[source]
        cause: isoshape_descriptors::Error,
    },
    /// A view's values cannot be used.
    #[error("the view {view:?} {problem}")]
    View {
        /// Its descriptor's name.
        view: String,
        /// What is wrong.
        #[source]
        problem: ViewProblem,
    },
    /// Two meshes could not be aligned.
    #[error("aligning the meshes: {0}")]
    Align(#[from] isoshape_matching::Error),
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
    Recipe(#[from] RecipeProblem),
    /// A recipe is neither a known name nor a readable file.
    #[error("the recipe {path:?} is not a readable file ({cause}), nor one of: {}", Vec::from_iter(Recipe::names()).join(", "))]
    NoSuchRecipe {
        /// The name or path.
        path: PathBuf,
        /// Why it could not be read.
        #[source]
        cause: std::io::Error,
    },
    /// An experiment has no recipes.
    #[error("an experiment needs at least one recipe")]
    NoRecipes,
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
    #[error(
        "{0} shapes are too many for a full distance matrix (the limit is {MOST_IN_A_MATRIX}): search an index instead"
    )]
    TooManyShapes(usize),
    /// A description was made by another model than the one that is searched.
    #[error("the description is from the model {found}, not {expected}: describe the mesh again")]
    OtherModel {
        /// The description's model.
        found: ModelId,
        /// The model that is searched.
        expected: ModelId,
    },
    /// A model or an index was stored in this format, which is of a later release.
    #[error("it has format version {0}, and this program reads up to {FORMAT}: upgrade isoshape")]
    NewerFormat(u32),
    /// Stored values were computed by a later release, in a way that this one does not know.
    #[error(
        "it was made with version {stored} of the {step}, and this program has {ours}: upgrade isoshape"
    )]
    NewerStep {
        /// The preparation or the fingerprint.
        step: &'static str,
        /// The stored version.
        stored: u32,
        /// This program's.
        ours: u32,
    },
    /// Stored data is not as this crate would have written it.
    #[error("the stored data is faulty: {0}")]
    Stored(#[from] Flaw),
    /// A cutoff is negative or not a number.
    #[error("the cutoff is {0}, but must be a distance of 0 or more")]
    Cutoff(f32),
    /// A shape's loader failed.
    #[error(transparent)]
    Load(Source),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// What is wrong with a view. The message follows the view's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ViewProblem {
    /// It is a custom view whose code is missing; see [`Model::attach`](crate::Model::attach).
    #[error("is not built in, and its code has not been attached")]
    NotAttached,
    /// The recipe has no custom view of this name and version to attach the code to.
    #[error("is not in the recipe at version {version}: fit again to change a view")]
    NotInRecipe {
        /// The version of the code.
        version: u32,
    },
    /// Its descriptor now gives other values than the model was fitted to.
    #[error("was fitted at version {stored}, and this program has {ours}: fit again")]
    OtherVersion {
        /// The model's version of it.
        stored: u32,
        /// This program's.
        ours: u32,
    },
    /// It is a view of plain vectors, and a shape has none.
    #[error("needs a vector, and this shape was given none")]
    NoVector,
    /// Shapes differ in how many values they have.
    #[error("must have the same number of values for every shape")]
    Uneven,
    /// A per-vertex signature does not have a row for each vertex.
    #[error("has {rows} rows for {vertices} vertices")]
    RowCount {
        /// How many rows.
        rows: usize,
        /// How many vertices.
        vertices: usize,
    },
    /// Its signature is empty.
    #[error("has no values")]
    Empty,
    /// Its signature has a NaN or an infinity.
    #[error("is not usable: {0}")]
    NotFinite(#[source] isoshape_numerics::Error),
    /// The mesh has too many pieces for a spectrum.
    #[error(
        "takes at most {limit} pieces, and the mesh has {pieces}: split it, or remove the small ones"
    )]
    TooManyPieces {
        /// How many it has.
        pieces: usize,
        /// The most allowed.
        limit: usize,
    },
}

/// What is wrong with a recipe.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecipeProblem {
    /// The problem is in this file.
    #[error("{}: {problem}", path.display())]
    InFile {
        /// The file.
        path: PathBuf,
        /// What is wrong in it.
        #[source]
        problem: Box<RecipeProblem>,
    },
    /// The text is not TOML, or has an unknown key or a value of the wrong kind.
    #[error("{0}")]
    Syntax(#[source] Source),
    /// It has no views.
    #[error("it needs at least one view")]
    NoViews,
    /// A setting is out of its range.
    #[error("in {part:?}, {cause}")]
    Setting {
        /// `preparation`, `learning`, or the name of a view's descriptor.
        part: String,
        /// Which setting, and its range.
        #[source]
        cause: Source,
    },
    /// The built-in words of VLAD do not fit the descriptor of this name.
    #[error("the encoding \"vlad\" is for \"depth-patches\", not for {0:?}: use \"fisher\"")]
    NoVocabulary(String),
    /// Partial aggregation would pool the wrong rows of the multiscale shape context.
    #[error("msc has {descriptor} scales, but its cells have {cells}: make them equal")]
    UnequalScales {
        /// The descriptor's scales.
        descriptor: usize,
        /// The encoding's.
        cells: usize,
    },
}

/// What is wrong with stored data.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// The bytes cannot be decoded.
    #[error("it cannot be decoded ({0})")]
    Undecodable(#[source] Source),
    /// A model or a shape's features do not have one part for each view of the recipe.
    #[error("it has {found} views, and its recipe has {expected}")]
    ViewCount {
        /// How many it has.
        found: usize,
        /// How many the recipe has.
        expected: usize,
    },
    /// An index does not have one vector for each shape.
    #[error("it has {vectors} vectors for {shapes} shapes")]
    VectorCount {
        /// How many vectors.
        vectors: usize,
        /// How many shapes.
        shapes: usize,
    },
    /// Two shapes of an index have this id.
    #[error("it has the id {0:?} twice")]
    RepeatedId(String),
    /// A fingerprint is too short, or not finite.
    #[error("a fingerprint is too short, or not finite")]
    Fingerprint,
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

impl RecipeProblem {
    pub(crate) fn setting(part: &str, cause: impl Into<Source>) -> Self {
        Self::Setting {
            part: part.into(),
            cause: cause.into(),
        }
    }
}

fn no_shapes(skipped: &[Skipped]) -> String {
    let causes = skipped.iter().map(|skipped| format!("\n  {skipped}"));
    match skipped {
        [] => "there are no meshes (OFF, OBJ, PLY, STL, glTF or GLB)".into(),
        [first, _, ..] if skipped.iter().all(|other| other.cause == first.cause) => {
            format!(
                "none of the {} shapes could be used, for one cause:\n  {first}",
                skipped.len()
            )
        }
        _ => format!("no shape could be used:{}", causes.collect::<String>()),
    }
}
