//! Writing described shapes into the tables and the graph.

use std::collections::BTreeSet;

use isoshape_numerics::NeighborGraph;
use isoshape_pipeline::backend::{self, Features};
use isoshape_pipeline::{self as pipeline, Collection, Model, Skipped, ViewProblem};

use super::record::Record;
use crate::Changes;
use crate::disk::entries;
use crate::disk::table::{self, FEATURES};
use crate::error::Result;
use crate::state::State;

/// What came of describing a shape.
pub(crate) struct Outcome {
    pub id: String,
    pub record: Result<Record, pipeline::Error>,
}

/// A shape that was left out.
pub(crate) struct Failure {
    pub id: String,
    pub error: pipeline::Error,
}

impl Failure {
    pub fn skipped(&self) -> Skipped {
        Skipped::new(&self.id, &self.error)
    }
}

/// What came of adding shapes.
#[derive(Default)]
pub(crate) struct Added {
    /// Only the counts of added and replaced shapes and of specks are set.
    pub changes: Changes,
    pub failures: Vec<Failure>,
}

/// The graph, while a batch of shapes is put into it.
struct Placement {
    model: Model,
    graph: Option<NeighborGraph>,
    /// The rows of the graph that have changed.
    stale: BTreeSet<usize>,
    /// A shape whose views all others must match in length.
    pattern: Option<Features>,
}

impl Placement {
    fn place(&mut self, position: usize, record: Record) -> Result<Record, pipeline::Error> {
        let pattern = self.pattern.get_or_insert_with(|| record.features.clone());
        let pairs = pattern.views.iter().zip(&record.features.views);
        for (view, (theirs, ours)) in self.model.recipe().views.iter().zip(pairs) {
            if theirs.len() != ours.len() {
                return Err(pipeline::Error::View {
                    view: view.descriptor.name().into(),
                    problem: ViewProblem::Uneven,
                });
            }
        }
        let changed = backend::place(&self.model, &mut self.graph, position, &record.vector)?;
        self.stale.extend(changed);
        Ok(record)
    }
}

impl State {
    /// Makes sure of a model that can describe shapes. If there is none yet, its codebooks are
    /// fitted to `shapes`, which are the first to come.
    pub fn start(&mut self, mut shapes: Collection) -> Result<()> {
        if self.model_if_any()?.is_none() {
            shapes.set_reporter(self.reporter.clone());
            let model = backend::start(&self.recipe()?, &shapes)?;
            self.commit(|state| {
                state.header.sampled = shapes.len();
                state.put_model(model)
            })?;
        }
        Ok(self.model()?.recipe().check_attached()?)
    }

    /// Describes `items`, and saves them as it goes.
    pub fn add<I: Send>(
        &mut self,
        items: impl ExactSizeIterator<Item = I> + Send,
        describe: impl Fn(&Model, I) -> Outcome + Sync,
    ) -> Result<Added> {
        let (model, mut added) = (self.model()?.clone(), Added::default());
        self.in_batches(
            items,
            |item| describe(&model, item),
            |state, batch| state.commit(|state| state.save(batch, &mut added)),
        )?;
        Ok(added)
    }

    fn save(&mut self, batch: Vec<Outcome>, added: &mut Added) -> Result<()> {
        let mut count = self.count()?;
        let mut placement = Placement {
            model: self.model()?.clone(),
            graph: self.take_graph()?,
            stale: BTreeSet::new(),
            pattern: (count > 0)
                .then(|| FEATURES.features(&self.db, 0))
                .transpose()?,
        };
        for Outcome { id, record } in batch {
            let position = entries::position(&self.db, &id)?.unwrap_or(count);
            let record = match record.and_then(|record| placement.place(position, record)) {
                Ok(record) => record,
                Err(error) => {
                    added.failures.push(Failure { id, error });
                    continue;
                }
            };
            added.changes.specks += record.features.facts.specks;
            record.put(&self.db, position, id)?;
            self.header.changes += 1;
            if position == count {
                count += 1;
                added.changes.added += 1;
            } else {
                added.changes.replaced += 1;
            }
        }
        if let Some(graph) = &placement.graph {
            table::put_neighbors(&self.db, graph, placement.stale)?;
        }
        self.loaded.graph = placement.graph.into();
        Ok(())
    }
}
