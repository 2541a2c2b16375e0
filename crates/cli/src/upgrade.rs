//! Telling the user when a library's shapes are described again.

use std::path::Path;

use anyhow::Result;
use isoshape::store::{Library, Refit};

use crate::advice::explain;
use crate::console::Console;

/// Opens a library that reports to the progress bar.
pub fn open(path: &Path, console: &Console) -> Result<Library> {
    let mut library = Library::open(path)?;
    library.on_progress(console.callback());
    Ok(library)
}

/// [`open`]s a library and [`upgrade`]s it.
pub fn open_upgraded(path: &Path, console: &Console) -> Result<Library> {
    let mut library = open(path, console)?;
    upgrade(&mut library, console)?;
    Ok(library)
}

/// Upgrades a library of an earlier release. If that fails while its model can still answer, it
/// only warns.
pub fn upgrade(library: &mut Library, console: &Console) -> Result<Refit> {
    match library.upgrade() {
        Ok(refit) => {
            report(refit.described, &refit.simplified, console);
            Ok(refit)
        }
        Err(error) if library.stored_model().is_ok() => {
            console.warn(format_args!(
                "the library is of an earlier release and is used as it is, since it cannot be upgraded: {}",
                explain(&error.into())
            ));
            Ok(Refit::default())
        }
        Err(error) => Err(error.into()),
    }
}

/// Says that shapes were `described` again, and which of them from `simplified` meshes.
pub fn report(described: usize, simplified: &[String], console: &Console) {
    if described > 0 {
        console.note(format_args!(
            "described the library's {described} shapes again"
        ));
    }
    if let Some(first) = simplified.first() {
        console.warn(format_args!(
            "for lack of their files, {} shapes such as {first} were described from their stored meshes; \
             `isoshape index` on their folder mends them",
            simplified.len()
        ));
    }
}
