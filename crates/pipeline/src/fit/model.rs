use std::sync::Arc;

use isoshape_descriptors::Descriptor;
use isoshape_geometry::TriMesh;
use isoshape_metric_learning::Convergence;
use isoshape_numerics::Metric;
use isoshape_rerank::Reranker;
use serde::{Deserialize, Serialize};

use crate::describe::extractor::Extractor;
use crate::describe::features::Features;
use crate::fit::fusion::Fusion;
use crate::{Collection, Error, Fingerprint, MeshFacts, Recipe, Vectors};

/// The version of the serialised form, and of every step that has no version of its own.
const FORMAT: u32 = 1;

/// A fitted recipe: it turns any mesh into a vector. Made by [`Recipe::fit`].
///
/// Clones are cheap. `Model::default()` is fitted to nothing, and its vectors are the fingerprints.
///
/// It serialises with a format version, its whole recipe and the version of each view, and refuses
/// to load into a program that would compute other vectors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Arc<Parts>")]
pub struct Model {
    parts: Arc<Parts>,
    id: ModelId,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Parts {
    format: Format,
    versions: Vec<u32>,
    extractor: Extractor,
    /// Without one, the fingerprint is the vector.
    fusion: Option<Fusion>,
}

/// Read first, so that a newer form is named as such before its fields confuse the reader.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Format;

/// A hash of everything that was fitted: equal for two models only if their vectors go together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ModelId([u8; 16]);

/// What a [`Model`] makes of one mesh.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Description {
    /// The values that are searched, under the recipe's metric.
    pub vector: Vec<f32>,
    /// The values that do not depend on fitting.
    pub fingerprint: Fingerprint,
    /// Its hash and size.
    pub facts: MeshFacts,
    /// The model that made it.
    pub model: ModelId,
}

impl Default for Model {
    fn default() -> Self {
        let extractor = Extractor::new(&Recipe::default(), &Collection::new());
        Self::new(
            extractor.expect("the default recipe has no codebooks"),
            None,
        )
    }
}

impl Model {
    pub(crate) fn new(extractor: Extractor, fusion: Option<Fusion>) -> Self {
        let versions = extractor
            .recipe
            .views
            .iter()
            .map(|view| view.descriptor.version())
            .collect();
        Self::identified(Parts {
            format: Format,
            versions,
            extractor,
            fusion,
        })
    }

    fn identified(parts: Parts) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&postcard::to_stdvec(&parts).expect("a model is plain data"));
        let mut id = [0; 16];
        hasher.finalize_xof().fill(&mut id);
        Self {
            parts: Arc::new(parts),
            id: ModelId(id),
        }
    }

    /// The recipe, with every setting as it was when fitted.
    pub fn recipe(&self) -> &Recipe {
        &self.parts.extractor.recipe
    }

    /// Its identity.
    pub fn id(&self) -> ModelId {
        self.id
    }

    /// How the optimisation of MfML, LMNN or ITML went, if one ran.
    pub fn convergence(&self) -> Option<&Convergence> {
        self.parts.fusion.as_ref()?.convergence.as_ref()
    }

    /// Whether its metric was fitted to shapes. If not, its vectors are the fingerprints.
    pub fn is_fitted(&self) -> bool {
        self.parts.fusion.is_some()
    }

    /// How its vectors are compared.
    pub fn metric(&self) -> Metric {
        match self.is_fitted() {
            true => self.recipe().metric,
            false => Metric::Euclidean,
        }
    }

    pub(crate) fn reranker(&self) -> Option<&Reranker> {
        self.recipe().rerank.as_ref().filter(|_| self.is_fitted())
    }

    pub(crate) fn extractor(&self) -> &Extractor {
        &self.parts.extractor
    }

    /// Supplies the code of a custom view after loading. Its name and version must match.
    pub fn attach(&mut self, descriptor: impl Descriptor + 'static) -> Result<(), Error> {
        self.recipe_mut().attach(descriptor)
    }

    pub(crate) fn recipe_mut(&mut self) -> &mut Recipe {
        &mut Arc::make_mut(&mut self.parts).extractor.recipe
    }

    /// Describes a mesh as given: it is repaired and prepared as the recipe says.
    pub fn describe(&self, mesh: &TriMesh) -> Result<Description, Error> {
        self.describe_with(mesh, &Vectors::new())
    }

    /// [`describe`](Self::describe), for a recipe with views of plain vectors.
    pub fn describe_with(&self, mesh: &TriMesh, vectors: &Vectors) -> Result<Description, Error> {
        self.embed(self.parts.extractor.features(mesh, vectors)?.0)
    }

    pub(crate) fn vector(&self, shape: &Features) -> Result<Vec<f32>, Error> {
        match &self.parts.fusion {
            Some(fusion) => fusion.embed(self.recipe(), shape),
            None => Ok(shape.fingerprint.values().to_vec()),
        }
    }

    pub(crate) fn check(&self, description: &Description) -> Result<(), Error> {
        match description.model == self.id {
            true => Ok(()),
            false => Err(Error::Incompatible(format!(
                "the description is from the model {}, not {}: describe the mesh again",
                description.model, self.id
            ))),
        }
    }

    pub(crate) fn embed(&self, shape: Features) -> Result<Description, Error> {
        Ok(Description {
            vector: self.vector(&shape)?,
            fingerprint: shape.fingerprint,
            facts: shape.facts,
            model: self.id,
        })
    }
}

impl From<Model> for Arc<Parts> {
    fn from(model: Model) -> Self {
        model.parts
    }
}

impl TryFrom<Parts> for Model {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        for (view, &stored) in parts.extractor.recipe.views.iter().zip(&parts.versions) {
            let ours = view.descriptor.version();
            if stored != ours {
                let problem = format!(
                    "was fitted at version {stored}, and this program has {ours}: fit again"
                );
                return Err(view.descriptor.problem(problem));
            }
        }
        Ok(Self::identified(parts))
    }
}

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        FORMAT
    }
}

impl TryFrom<u32> for Format {
    type Error = Error;

    fn try_from(format: u32) -> Result<Self, Error> {
        let problem = || {
            format!(
                "it has format version {format}, and this program reads {FORMAT}: upgrade isoshape"
            )
        };
        (format == FORMAT)
            .then_some(Self)
            .ok_or_else(|| Error::Incompatible(problem()))
    }
}

impl std::fmt::Display for ModelId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
