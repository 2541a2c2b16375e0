//! Describing in parallel, and saving every so often.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use isoshape_pipeline::Stage;
use rayon::prelude::*;

use crate::error::Result;
use crate::state::State;

/// A batch takes on new shapes for this long. It bounds the work that a kill can undo.
const SHORTEST_BATCH: Duration = Duration::from_millis(250);
/// On a slow disk, a batch grows up to this long, until it takes `WORK_PER_SAVE` times as long as
/// saving it.
const LONGEST_BATCH: Duration = Duration::from_secs(5);
const WORK_PER_SAVE: u32 = 10;

impl State {
    /// Runs `work` on all `items` in parallel, and gives `save` the results in order, in batches.
    pub fn in_batches<I: Send, T: Send>(
        &mut self,
        items: impl ExactSizeIterator<Item = I> + Send,
        work: impl Fn(I) -> T + Sync,
        mut save: impl FnMut(&mut Self, Vec<T>) -> Result<()>,
    ) -> Result<()> {
        let reporter = self.reporter.clone();
        let (total, finished) = (items.len(), AtomicUsize::new(0));
        reporter.report(Stage::Describing, 0, total)?;
        let mut items = items.enumerate();
        let mut span = SHORTEST_BATCH;
        while items.len() > 0 {
            let (end, cancelled) = (Instant::now() + span, OnceLock::new());
            let batch = std::iter::from_fn(|| {
                let is_open = Instant::now() < end && cancelled.get().is_none();
                if is_open { items.next() } else { None }
            });
            let step = |(number, item)| {
                let result = work(item);
                let done = finished.fetch_add(1, Ordering::Relaxed) + 1;
                if let Err(cause) = reporter.report(Stage::Describing, done, total) {
                    cancelled.get_or_init(|| cause);
                }
                (number, result)
            };
            let mut results: Vec<(usize, T)> = batch.par_bridge().map(step).collect();
            results.sort_by_key(|(number, _)| *number);

            let start = Instant::now();
            save(
                self,
                results.into_iter().map(|(_, result)| result).collect(),
            )?;
            span = (WORK_PER_SAVE * start.elapsed()).clamp(SHORTEST_BATCH, LONGEST_BATCH);
            if let Some(cause) = cancelled.into_inner() {
                return Err(cause.into());
            }
        }
        Ok(())
    }
}
