//! Commands that take many meshes and treat each on its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, ensure};
use isoshape::mesh_io::{self, find_meshes};
use isoshape::numerics::natural_order;
use rayon::prelude::*;

use crate::advice::explain;
use crate::console::Console;

/// The files that `arguments` name. A folder stands for the meshes below it.
pub fn mesh_files(arguments: &[PathBuf], console: &Console) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in arguments {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        match find_meshes(path) {
            Ok(mut listing) => {
                let named = |path: &Path, cause: &str| format!("{}: {cause}", path.display());
                console.skip(
                    listing
                        .skipped
                        .iter()
                        .map(|(file, cause)| named(&file.path, cause)),
                );
                if listing.files.is_empty() {
                    console.skip([named(path, "there are no meshes in this folder")]);
                }
                listing.files.sort_by(|a, b| natural_order(&a.id, &b.id));
                files.extend(listing.files.into_iter().map(|file| file.path));
            }
            Err(error) => console.skip([error]),
        }
    }
    files
}

/// Runs `work` on all `files` in parallel, and hands the results to `show` in the files' order, as
/// they come. A file that fails is skipped; it is an error if all do.
pub fn each_file<T: Send>(
    files: &[PathBuf],
    stage: &str,
    console: &Console,
    work: impl Fn(&Path) -> Result<T> + Sync,
    show: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    console.progress(stage, 0, files.len());
    let queue = Mutex::new(Queue {
        waiting: BTreeMap::new(),
        next: 0,
        worked: 0,
        show,
    });
    // A bridge hands the files out in order, so few results wait for an earlier one.
    let numbered = files.iter().enumerate().par_bridge();
    numbered.try_for_each(|(position, file)| {
        let outcome = work(file).map_err(|error| named(file, &error));
        let mut queue = queue.lock().expect("no thread panicked");
        queue.waiting.insert(position, outcome);
        console.progress(stage, queue.next + queue.waiting.len(), files.len());
        queue.flush(console)
    })?;
    let worked = queue.into_inner().expect("no thread panicked").worked;
    ensure!(worked > 0, "no mesh could be used");
    Ok(())
}

struct Queue<T, F> {
    waiting: BTreeMap<usize, Result<T, String>>,
    next: usize,
    worked: usize,
    show: F,
}

impl<T, F: FnMut(T) -> Result<()>> Queue<T, F> {
    fn flush(&mut self, console: &Console) -> Result<()> {
        while let Some(outcome) = self.waiting.remove(&self.next) {
            self.next += 1;
            match outcome {
                Ok(result) => {
                    self.worked += 1;
                    (self.show)(result)?;
                }
                Err(cause) => console.skip([cause]),
            }
        }
        Ok(())
    }
}

/// `file: cause`. The readers' errors name their file already.
fn named(file: &Path, error: &anyhow::Error) -> String {
    let read = error.downcast_ref::<mesh_io::Error>();
    if read.is_some_and(|read| read.path() == Some(file)) {
        return explain(error);
    }
    format!("{}: {}", file.display(), explain(error))
}
