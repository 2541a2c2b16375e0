use isoshape_numerics::{DistanceMatrix, Labels};
use ndarray::Array2;

use super::fusion::Fusion;
use super::sample::Sample;
use crate::describe::extractor::Extractor;
use crate::experiment::matrix::{distances, stack};
use crate::input::skipped::Sifted;
use crate::{Collection, Description, Error, Model, Recipe, Skipped, Stage};

/// A collection as a model sees it. Shapes that failed are left out, and the rest keep their order.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DescribedCollection {
    /// The model.
    pub model: Model,
    /// The ids of the n shapes.
    pub ids: Vec<String>,
    /// Their labels.
    pub labels: Labels,
    /// Their descriptions.
    pub descriptions: Vec<Description>,
    /// What was left out, and why.
    pub skipped: Vec<Skipped>,
}

impl Recipe {
    /// Fits a model to `shapes`, with their labels if they have any, and describes them all.
    ///
    /// It runs on the current rayon pool. The result depends neither on the number of threads nor
    /// on the shapes' ids or order. It fails if no shape works.
    pub fn fit(&self, shapes: &Collection) -> Result<DescribedCollection, Error> {
        let (extractor, outcomes) = Extractor::fit(self, shapes)?;
        let features = Sifted::new(shapes, outcomes)?;
        let labels = shapes.labels().select(&features.positions);
        let fusion = Fusion::fit(self, &Sample::of(&features.values, &labels)?)?;
        let model = Model::new(extractor, Some(fusion));
        let embedded = shapes.run(Stage::Learning, features.values, |shape| model.embed(shape))?;
        let described = Sifted {
            values: embedded.into_iter().collect::<Result<_, _>>()?,
            positions: features.positions,
            skipped: features.skipped,
        };
        Ok(DescribedCollection::new(model, shapes, described))
    }
}

impl Model {
    /// Describes every shape, in parallel, without fitting anything. It fails if none works.
    pub fn describe_all(&self, shapes: &Collection) -> Result<DescribedCollection, Error> {
        self.recipe().check_attached()?;
        let outcomes = shapes.run(Stage::Describing, shapes.items.iter().collect(), |item| {
            self.describe_with(item.mesh()?.as_ref(), &item.vectors)
        })?;
        let described = Sifted::new(shapes, outcomes)?;
        Ok(DescribedCollection::new(self.clone(), shapes, described))
    }
}

impl DescribedCollection {
    fn new(model: Model, shapes: &Collection, described: Sifted<Description>) -> Self {
        let id = |&position: &usize| shapes.items[position].id.clone();
        Self {
            model,
            ids: described.positions.iter().map(id).collect(),
            labels: shapes.labels().select(&described.positions),
            descriptions: described.values,
            skipped: described.skipped,
        }
    }

    /// n x d: the vector of each shape.
    pub fn vectors(&self) -> Array2<f32> {
        let vectors = self.descriptions.iter().map(|shape| &shape.vector);
        stack(&Vec::from_iter(vectors))
    }

    /// All against all, re-ranked if the recipe says so.
    pub fn distances(&self) -> Result<DistanceMatrix, Error> {
        distances(&self.vectors(), self.model.metric(), self.model.reranker())
    }
}
