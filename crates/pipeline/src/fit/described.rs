use isoshape_numerics::{DistanceMatrix, Labels};
use ndarray::Array2;

use crate::describe::extractor::{Extractor, sift};
use crate::experiment::matrix::{distances, stack};
use crate::fit::fusion::Fusion;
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
        let (kept, skipped) = sift(shapes, outcomes);
        if kept.is_empty() {
            return Err(Error::NoShapes(skipped));
        }
        let (positions, features): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
        let labels = shapes.labels().select(&positions);
        let model = Model::new(
            extractor,
            Some(Fusion::fit(
                self,
                &features.iter().collect::<Vec<_>>(),
                &labels,
            )?),
        );
        let descriptions = shapes.run(Stage::Learning, features, |shape| model.embed(shape))?;
        let descriptions = descriptions.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(DescribedCollection::new(
            model,
            shapes,
            positions.into_iter().zip(descriptions).collect(),
            skipped,
        ))
    }
}

impl Model {
    /// Describes every shape, in parallel, without fitting anything. It fails if none works.
    pub fn describe_all(&self, shapes: &Collection) -> Result<DescribedCollection, Error> {
        self.recipe().check_attached()?;
        let outcomes = shapes.run(Stage::Describing, shapes.items.iter().collect(), |item| {
            self.describe_with(item.mesh()?.as_ref(), &item.vectors)
        })?;
        match sift(shapes, outcomes) {
            (kept, skipped) if kept.is_empty() => Err(Error::NoShapes(skipped)),
            (kept, skipped) => Ok(DescribedCollection::new(
                self.clone(),
                shapes,
                kept,
                skipped,
            )),
        }
    }
}

impl DescribedCollection {
    fn new(
        model: Model,
        shapes: &Collection,
        kept: Vec<(usize, Description)>,
        skipped: Vec<Skipped>,
    ) -> Self {
        let (positions, descriptions): (Vec<_>, _) = kept.into_iter().unzip();
        let ids = positions
            .iter()
            .map(|&at| shapes.items[at].id.clone())
            .collect();
        Self {
            model,
            ids,
            labels: shapes.labels().select(&positions),
            descriptions,
            skipped,
        }
    }

    /// n x d: the vector of each shape.
    pub fn vectors(&self) -> Array2<f32> {
        stack(
            &self
                .descriptions
                .iter()
                .map(|shape| &shape.vector)
                .collect::<Vec<_>>(),
        )
    }

    /// All against all, re-ranked if the recipe says so.
    pub fn distances(&self) -> Result<DistanceMatrix, Error> {
        distances(&self.vectors(), self.model.metric(), self.model.reranker())
    }
}
