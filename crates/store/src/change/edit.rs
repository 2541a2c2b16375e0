//! Removing and labelling stored shapes.

use std::collections::BTreeSet;

use isoshape_numerics::NeighborGraph;

use crate::disk::entries;
use crate::disk::table::{self, BY_SHAPE};
use crate::error::Result;
use crate::state::State;
use crate::{Error, Library};

/// Removing one shape from the graph costs about as much as finding the neighbours of this many.
const REMOVAL_COST: usize = 64;

/// Takes the vectors at `positions`, in descending order, out of `graph`. Returns the rows that
/// changed, among which some may be gone.
fn remove_from_graph(graph: &mut NeighborGraph, positions: &[usize]) -> BTreeSet<usize> {
    let count = graph.vectors().len();
    if positions.len() * REMOVAL_COST < count {
        return positions
            .iter()
            .flat_map(|&position| graph.swap_remove(position))
            .collect();
    }
    let mut vectors = graph.vectors().clone();
    for &position in positions {
        vectors.swap_remove(position);
    }
    *graph = NeighborGraph::new(vectors, graph.k());
    (0..count).collect()
}

impl State {
    /// The last shape takes the position of each that goes.
    pub fn remove(&mut self, ids: &BTreeSet<&str>) -> Result<()> {
        let positions = ids.iter().map(|id| entries::known_position(&self.db, id));
        let mut positions = positions.collect::<Result<Vec<_>>>()?;
        positions.sort_unstable_by(|a, b| b.cmp(a));
        let Some(mut graph) = self.take_graph()? else {
            return Ok(());
        };
        let mut count = graph.vectors().len();
        let stale = remove_from_graph(&mut graph, &positions);
        self.commit(|state| {
            for &position in &positions {
                count -= 1;
                for table in BY_SHAPE {
                    table.swap_remove(&state.db, position, count)?;
                }
            }
            state.header.changes += positions.len();
            table::put_neighbors(&state.db, &graph, stale.range(..count).copied())?;
            state.loaded.graph = (count > 0).then_some(graph).into();
            Ok(())
        })
    }

    /// Makes `edit` and the fit that it brings one transaction.
    fn edit_and_refit(&mut self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        // A page that is written early would keep readers out for the whole fit, and one of those
        // reads the stored meshes for it.
        self.db.pragma_update(None, "cache_spill", false)?;
        let outcome = self.commit(|state| {
            edit(state)?;
            state.loaded.entries.take();
            state.refit_if_due()?;
            Ok(())
        });
        self.db.pragma_update(None, "cache_spill", true)?;
        outcome
    }
}

impl Library {
    /// Sets or clears a shape's label. The model learns from it at its next fit.
    pub fn set_label(&mut self, id: &str, label: Option<&str>) -> Result<(), Error> {
        self.write_upgraded(|state| {
            let position = entries::known_position(&state.db, id)?;
            state.edit_and_refit(|state| {
                state.header.changes += 1;
                entries::put_label(&state.db, position, label)
            })
        })
    }

    /// Removes the shape of that id.
    pub fn remove(&mut self, id: &str) -> Result<(), Error> {
        self.remove_many(&[id])?;
        Ok(())
    }

    /// Removes shapes, and returns how many. If any id is unknown, or the fit that follows fails
    /// or is cut short, it removes none.
    pub fn remove_many(&mut self, ids: &[impl AsRef<str>]) -> Result<usize, Error> {
        let ids = BTreeSet::from_iter(ids.iter().map(AsRef::as_ref));
        self.write_upgraded(|state| state.edit_and_refit(|state| state.remove(&ids)))?;
        Ok(ids.len())
    }
}
