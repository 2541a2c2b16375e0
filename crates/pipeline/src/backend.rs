//! Keeping shapes somewhere other than in an [`Index`](crate::Index), such as in a database.
//!
//! A backend that implements [`Gallery`] searches exactly as an index does. One that also keeps
//! each shape's [`Features`] can fit its metric again without the meshes. `isoshape-store` is
//! written on this module and the crate's other public items alone.
//!
//! | step | call | keep |
//! | --- | --- | --- |
//! | Begin | [`start`] | [`Model::to_bytes`], and [`Versions::CURRENT`] |
//! | Describe a shape | [`extract`] | [`Features::to_bytes`], and its [`Entry`] |
//! | Fit the metric | [`fit_metric`], [`embed`] for every shape, [`build_graph`] | the new model, the vectors and their neighbours |
//! | Add a shape between fits | [`extract`], [`embed`], [`place`] | as above, and the changed rows of the graph |
//! | Search | [`search`], [`duplicates`] | |
//!
//! When [`Versions::CURRENT`] differs from the kept one, or [`Model::from_bytes`] reports
//! [`ViewProblem::OtherVersion`](crate::ViewProblem::OtherVersion), describe the shapes again.
//!
//! ```
//! use isoshape_mesh_ops::shapes::torus;
//! use isoshape_pipeline::backend::{self, Features};
//! use isoshape_pipeline::{Collection, Entry, Error, Index, Recipe, Vectors};
//!
//! let recipe = Recipe::named("shape-dna").unwrap();
//! let model = backend::start(&recipe, &Collection::new())?;
//! let (mut entries, mut rows) = (Vec::new(), Vec::new());
//! for (id, radius) in [("thin", 0.1), ("thick", 0.5)] {
//!     let mesh = torus(1.0, radius, 16, 8);
//!     let features = backend::extract(&model, &mesh, &Vectors::new())?.features;
//!     rows.push(features.to_bytes());
//!     entries.push(Entry::new(id.into(), None, &features.facts, features.fingerprint));
//! }
//!
//! // Later, and without the meshes:
//! let load = |position: usize| Features::from_bytes(&rows[position]);
//! let model = backend::fit_metric(&model, &entries, load)?;
//! let mut values = Vec::new();
//! for position in 0..entries.len() {
//!     values.extend(backend::embed(&model, &load(position)?)?);
//! }
//! let graph = backend::build_graph(&model, values, entries.len())?;
//!
//! // An index is the simplest `Gallery`.
//! let gallery = Index::from_parts(model, entries, graph)?;
//! let query = torus(1.0, 0.45, 16, 8);
//! assert_eq!(backend::search(&gallery, (&query).into(), &1.into())?[0].id, "thick");
//! # Ok::<(), Error>(())
//! ```

use isoshape_geometry::TriMesh;

pub use crate::describe::features::Features;
pub use crate::describe::prepare::content_hash;
pub use crate::describe::versions::Versions;
pub use crate::duplicates::duplicates;
pub use crate::input::progress::Reporter;
pub use crate::search::gallery::{Gallery, search};
pub use crate::search::graph::{build_graph, neighbors_needed, place};
pub use crate::stored::recipe::{stored_recipe, successor};

use crate::describe::extractor::Extractor;
use crate::fit::fusion::Fusion;
use crate::fit::sample::{Candidate, Sample};
use crate::{Collection, Entry, Error, Model, Recipe, Vectors};

/// What [`extract`] makes of a mesh.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Extracted {
    /// Its views, facts and fingerprint.
    pub features: Features,
    /// The mesh as the recipe prepares it.
    pub prepared: TriMesh,
}

/// A model with no metric yet, whose vectors are therefore the fingerprints.
///
/// If the recipe [has codebooks](Recipe::has_codebooks), they are fitted on a sample of `shapes`.
/// Otherwise `shapes` may be empty.
pub fn start(recipe: &Recipe, shapes: &Collection) -> Result<Model, Error> {
    Ok(Model::new(Extractor::new(recipe, shapes)?, None))
}

/// Describes a mesh as given, with its plain `vectors`. The features depend on the model's recipe
/// and codebooks, and not on its metric.
pub fn extract(model: &Model, mesh: &TriMesh, vectors: &Vectors) -> Result<Extracted, Error> {
    let (features, surface) = model.extractor().features(mesh, vectors)?;
    Ok(Extracted {
        features,
        prepared: surface.mesh().clone(),
    })
}

/// `model` with its metric fitted to the shapes of `entries` and to their labels, exactly as
/// [`Recipe::fit`] would fit it. With no shapes, it has no metric.
///
/// `features` loads those of the shape at a position in `entries`. It is called only for the
/// sample that the fit looks at, of which at most 8,192 shapes are held.
pub fn fit_metric<E: From<Error>>(
    model: &Model,
    entries: &[Entry],
    mut features: impl FnMut(usize) -> Result<Features, E>,
) -> Result<Model, E> {
    let candidates = entries.iter().map(|entry| Candidate {
        hash: entry.hash,
        label: entry.label.as_deref(),
    });
    let sample = Sample::choose(candidates, |position| {
        let shape = features(position)?;
        model.recipe().check_view_count(shape.views.len())?;
        Ok::<_, E>(shape.views.into())
    })?;
    let fusion = if entries.is_empty() {
        None
    } else {
        Some(Fusion::fit(model.recipe(), &sample)?)
    };
    Ok(Model::new(model.extractor().clone(), fusion))
}

/// The vector that `model` gives a shape.
pub fn embed(model: &Model, shape: &Features) -> Result<Vec<f32>, Error> {
    model.recipe().check_view_count(shape.views.len())?;
    model.vector(shape)
}
