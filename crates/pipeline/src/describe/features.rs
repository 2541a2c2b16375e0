//! One shape's views: as signatures, and then as one vector each.

use isoshape_descriptors::Surface;
use isoshape_geometry::TriMesh;
use ndarray::Array1;

use super::encoding::Rows;
use super::prepare::Clean;
use crate::input::collection::Item;
use crate::{Error, Fingerprint, MeshFacts, Recipe, Vectors};

/// One shape's views before they are fused: all that fitting a metric needs of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Features<F = Fingerprint> {
    /// One vector for each view of the recipe.
    pub views: Vec<Array1<f32>>,
    /// Its hash and size.
    pub facts: MeshFacts,
    /// Its fingerprint, or `()` for a job that does not search.
    pub fingerprint: F,
}

/// One shape's views, before they are encoded.
pub(crate) struct Signatures<F> {
    pub views: Vec<Rows>,
    pub facts: MeshFacts,
    pub fingerprint: F,
}

/// What is computed beside the views. Only a search needs fingerprints, which can cost a second
/// spectrum.
pub(crate) trait Companion: Sized + Send {
    /// `surface` is the recipe's if it is prepared as a fingerprint's must be.
    fn compute(mesh: &Clean, surface: Option<&Surface>) -> Result<Self, Error>;
}

impl Companion for () {
    fn compute(_: &Clean, _: Option<&Surface>) -> Result<(), Error> {
        Ok(())
    }
}

impl Companion for Fingerprint {
    fn compute(mesh: &Clean, surface: Option<&Surface>) -> Result<Self, Error> {
        match surface {
            Some(surface) => Self::new(mesh, surface).map_err(Error::spectrum),
            None => Self::of_mesh(mesh),
        }
    }
}

impl<F: Companion> Signatures<F> {
    pub fn new(
        recipe: &Recipe,
        mesh: &TriMesh,
        vectors: &Vectors,
    ) -> Result<(Self, Surface), Error> {
        let clean = Clean::new(mesh)?;
        let prepared = recipe.preparation.apply(&clean)?;
        let shared = recipe.preparation == Fingerprint::PREPARATION;
        let needs = recipe.views.iter().map(|view| view.descriptor.eigenpairs());
        let eigenpairs = needs.fold(if shared { Fingerprint::EIGENPAIRS } else { 0 }, usize::max);
        let surface = Surface::lazy(prepared, recipe.preparation.laplacian, eigenpairs)
            .with_input(mesh.clone());
        let views = recipe.views.iter().map(|view| {
            let signature = view.descriptor.describe(&surface, vectors)?;
            view.encoding.rows(signature, &surface)
        });
        let shape = Self {
            views: views.collect::<Result<_, Error>>()?,
            fingerprint: F::compute(&clean, shared.then_some(&surface))?,
            facts: clean.facts,
        };
        Ok((shape, surface))
    }

    pub fn of_item(recipe: &Recipe, item: &Item) -> Result<Self, Error> {
        let (shape, _) = Self::new(recipe, item.mesh()?.as_ref(), &item.vectors)?;
        Ok(shape)
    }
}
