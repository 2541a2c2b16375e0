use std::sync::Arc;

use isoshape_descriptors::Descriptor;
use isoshape_geometry::TriMesh;
use isoshape_metric_learning::Convergence;
use isoshape_numerics::Metric;
use isoshape_rerank::Reranker;
use serde::{Deserialize, Serialize};

use super::fusion::Fusion;
use crate::describe::extractor::Extractor;
use crate::describe::features::Features;
use crate::describe::versions::Versions;
use crate::{Collection, Error, Fingerprint, MeshFacts, Recipe, Vectors, ViewSource};

/// A fitted recipe: it turns any mesh into a vector. Made by [`Recipe::fit`].
///
/// Clones are cheap. `Model::default()` is fitted to nothing, and its vectors are the fingerprints.
///
/// It serialises, in any serde format, with its whole recipe and the version of each step. What an
/// earlier release stored loads with the same [`id`](Self::id), unless a descriptor of its recipe
/// has changed since.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(crate) parts: Arc<Parts>,
    pub(crate) id: ModelId,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Parts {
    /// Those of the program that fitted it.
    pub versions: Versions,
    pub extractor: Extractor,
    /// Without one, the fingerprint is the vector.
    pub fusion: Option<Fusion>,
}

/// A hash of everything that was fitted: equal for two models only if their vectors go together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ModelId(pub(crate) [u8; 16]);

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
        let extractor = Extractor::new(&Recipe::default(), &Collection::new())
            .expect("the default recipe has no codebooks");
        Self::new(extractor, None)
    }
}

impl Model {
    pub(crate) fn new(extractor: Extractor, fusion: Option<Fusion>) -> Self {
        let parts = Parts {
            versions: Versions::CURRENT,
            extractor,
            fusion,
        };
        Self {
            id: ModelId::of(&parts),
            parts: Arc::new(parts),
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

    /// Whether it was fitted by an earlier release that prepared meshes or took fingerprints in
    /// another way. It still works, on meshes as this release prepares them.
    pub fn is_outdated(&self) -> bool {
        self.parts.versions != Versions::CURRENT
    }

    /// How its vectors are compared.
    pub fn metric(&self) -> Metric {
        if self.is_fitted() {
            self.recipe().metric
        } else {
            Metric::Euclidean
        }
    }

    pub(crate) fn reranker(&self) -> Option<&Reranker> {
        self.recipe().rerank.as_ref().filter(|_| self.is_fitted())
    }

    pub(crate) fn unrelated_distance(&self) -> Option<f32> {
        self.parts.fusion.as_ref()?.unrelated_distance
    }

    pub(crate) fn extractor(&self) -> &Extractor {
        &self.parts.extractor
    }

    /// Supplies the code of a custom view after loading. Its name and version must match.
    pub fn attach(&mut self, descriptor: impl Descriptor + 'static) -> Result<(), Error> {
        self.recipe_mut().attach(descriptor)
    }

    /// Takes the code of its custom views from `sources`; see [`Recipe::attach_from`].
    pub fn attach_from(&mut self, sources: &[ViewSource]) {
        self.recipe_mut().attach_from(sources);
    }

    fn recipe_mut(&mut self) -> &mut Recipe {
        &mut Arc::make_mut(&mut self.parts).extractor.recipe
    }

    /// Describes a mesh as given: it is repaired and prepared as the recipe says.
    pub fn describe(&self, mesh: &TriMesh) -> Result<Description, Error> {
        self.describe_with(mesh, &Vectors::new())
    }

    /// [`describe`](Self::describe), for a recipe with views of plain vectors.
    pub fn describe_with(&self, mesh: &TriMesh, vectors: &Vectors) -> Result<Description, Error> {
        let (features, _) = self.parts.extractor.features(mesh, vectors)?;
        self.embed(features)
    }

    pub(crate) fn vector(&self, shape: &Features) -> Result<Vec<f32>, Error> {
        let version = self.parts.versions.fingerprint;
        match &self.parts.fusion {
            Some(fusion) => fusion.embed(self.recipe(), &shape.views),
            None => Ok(shape.fingerprint.values_of_version(version).to_vec()),
        }
    }

    pub(crate) fn check(&self, description: &Description) -> Result<(), Error> {
        if description.model != self.id {
            return Err(Error::OtherModel {
                found: description.model,
                expected: self.id,
            });
        }
        Ok(())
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

impl std::fmt::Display for ModelId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
