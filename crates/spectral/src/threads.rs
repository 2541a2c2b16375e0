//! When to use the ambient rayon pool.

use rayon::prelude::*;

/// Tasks are cut by the size of the problem alone and their results are combined in order, so the
/// outcome is the same to the last bit at any thread count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Threads {
    Caller,
    Pool,
}

/// The rows in one task of a pass over all rows.
pub(crate) const TASK_ROWS: usize = 4096;

impl Threads {
    /// Below this size a task is shorter than waking a thread.
    pub fn for_rows(rows: usize) -> Self {
        if rows < 4 * TASK_ROWS {
            Self::Caller
        } else {
            Self::Pool
        }
    }

    pub fn has_spare(self) -> bool {
        self == Self::Pool && rayon::current_num_threads() > 1
    }

    pub fn map<T: Send, R: Send>(
        self,
        tasks: impl IntoIterator<Item = T>,
        run: impl Fn(T) -> R + Send + Sync,
    ) -> Vec<R> {
        match self {
            Self::Caller => tasks.into_iter().map(run).collect(),
            Self::Pool => Vec::from_iter(tasks)
                .into_par_iter()
                .with_max_len(1)
                .map(run)
                .collect(),
        }
    }

    /// Appends `items`. Fresh pages are slow to touch, so that is shared too.
    pub fn extend<T: Copy + Send + Sync>(self, list: &mut Vec<T>, items: &[T]) {
        if self.has_spare() {
            list.par_extend(items.par_iter().with_min_len(TASK_ROWS / 4).copied());
        } else {
            list.extend_from_slice(items);
        }
    }

    /// Runs `job` where its tasks start fastest: from outside, each batch would wake the pool anew.
    pub fn enter<R: Send>(self, job: impl FnOnce() -> R + Send) -> R {
        match self {
            Self::Caller => job(),
            Self::Pool => rayon::scope(|_| job()),
        }
    }
}
