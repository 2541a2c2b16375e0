//! From stored features to a metric, vectors and a graph. No mesh is read.

use isoshape_numerics::NeighborGraph;
use isoshape_pipeline::{Entry, Model, Stage, backend};
use rayon::prelude::*;

use crate::disk::table::{self, FEATURES, Table};
use crate::error::Result;
use crate::state::State;

/// Shapes that are held at once while they get their vectors.
const CHUNK: usize = 1024;

/// A model with the graph of its vectors, not yet written.
pub(super) struct Embedding {
    model: Model,
    graph: Option<NeighborGraph>,
    /// False if the model was fitted elsewhere.
    is_own: bool,
}

impl State {
    pub(super) fn refit_metric(&mut self) -> Result<()> {
        let embedding = self.fit(self.model()?, self.entries()?, FEATURES)?;
        self.commit(|state| state.publish(embedding))
    }

    /// Fits the metric of `model` to the shapes of `entries`, whose features are in `table`.
    pub(super) fn fit(&self, model: &Model, entries: &[Entry], table: Table) -> Result<Embedding> {
        self.report_learning(0)?;
        let model = backend::fit_metric(model, entries, |position| {
            table.features(&self.db, position)
        })?;
        Ok(Embedding {
            is_own: true,
            ..self.embed(model, table)?
        })
    }

    /// Applies `model` as it is to the features in `table`.
    pub(super) fn embed(&self, model: Model, table: Table) -> Result<Embedding> {
        let count = self.count()?;
        let mut values = Vec::new();
        for first in (0..count).step_by(CHUNK) {
            let end = count.min(first + CHUNK);
            let shapes = (first..end).map(|position| table.features(&self.db, position));
            let shapes = shapes.collect::<Result<Vec<_>>>()?;
            let vectors = shapes.par_iter().map(|shape| backend::embed(&model, shape));
            values.extend(vectors.collect::<Result<Vec<_>, _>>()?.concat());
            self.report_learning(end)?;
        }
        let graph = backend::build_graph(&model, values, count)?;
        self.report_learning(count + 1)?;
        Ok(Embedding {
            model,
            graph,
            is_own: false,
        })
    }

    /// The steps are the shapes' vectors, and one for the graph.
    fn report_learning(&self, done: usize) -> Result<()> {
        Ok(self
            .reporter
            .report(Stage::Learning, done, self.count()? + 1)?)
    }

    /// Writes `embedding`, within a commit.
    pub(super) fn publish(&mut self, embedding: Embedding) -> Result<()> {
        table::put_graph(&self.db, embedding.graph.as_ref())?;
        self.loaded.graph = embedding.graph.into();
        self.header.fixed = !embedding.is_own;
        if embedding.is_own {
            self.header.fitted = self.count()?;
            self.header.changes = 0;
        }
        self.put_model(embedding.model)
    }
}
