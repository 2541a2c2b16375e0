//! Output files: checked before the work, and replaced only by a complete new version.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use isoshape::eval::{self, MatrixFile};
use isoshape::store::{self, Cause};
use ndarray_npy::WriteNpyExt;
use tempfile::TempDir;

use crate::console::usage;

/// A file that can be written.
pub struct Destination {
    path: PathBuf,
    /// Where `path` leads, if it is a link.
    target: PathBuf,
}

impl Destination {
    /// Checks that `path` ends in one of `extensions`, can be written, and is none of `inputs`.
    pub fn new(path: &Path, extensions: &[&str], inputs: &[&Path]) -> Result<Self> {
        let file = Self {
            path: path.into(),
            target: fs::canonicalize(path).unwrap_or_else(|_| path.into()),
        };
        if !extensions.contains(&file.extension().as_str()) {
            let endings = extensions.join(" or .");
            return Err(usage(format!("{} must end in .{endings}", path.display())));
        }
        let check = || {
            if let Ok(old) = fs::metadata(path) {
                ensure!(old.is_file(), "it is not a plain file");
                ensure!(!old.permissions().readonly(), "it is read-only");
                let is_it = |input: &&Path| fs::canonicalize(input).is_ok_and(|p| p == file.target);
                ensure!(
                    !inputs.iter().any(is_it),
                    "it is an input of this command; name another file"
                );
            }
            file.workspace().map(drop)
        };
        check().with_context(|| file.failure())?;
        Ok(file)
    }

    /// Like [`new`](Self::new), for an option that may not have been given.
    pub fn optional(
        path: Option<&Path>,
        extensions: &[&str],
        inputs: &[&Path],
    ) -> Result<Option<Self>> {
        path.map(|path| Self::new(path, extensions, inputs))
            .transpose()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// In lower case.
    pub fn extension(&self) -> String {
        let extension = self.path.extension().unwrap_or_default();
        extension.to_string_lossy().to_lowercase()
    }

    /// Has `fill` write a file at the path that it is given, and then moves that into place.
    pub fn write_with(&self, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let write = || {
            let workspace = self.workspace()?;
            let draft = workspace
                .path()
                .join("new")
                .with_extension(self.extension());
            fill(&draft).map_err(without_path)?;
            if let Ok(old) = fs::metadata(&self.target) {
                fs::set_permissions(&draft, old.permissions())?;
                // Without this, a power cut could leave neither the old content nor the new.
                fs::File::options().write(true).open(&draft)?.sync_data()?;
            }
            anyhow::Ok(fs::rename(&draft, &self.target)?)
        };
        write().with_context(|| self.failure())
    }

    pub fn write(&self, content: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(|draft| Ok(fs::write(draft, content)?))
    }

    pub fn write_npy(&self, array: &impl WriteNpyExt) -> Result<()> {
        self.write_with(|draft| Ok(ndarray_npy::write_npy(draft, array)?))
    }

    /// A hidden folder beside the file, since only a move within one file system is atomic.
    fn workspace(&self) -> Result<TempDir> {
        let target = std::path::absolute(&self.target)?;
        let folder = target.parent().unwrap_or(&target);
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        Ok(TempDir::with_prefix_in(".isoshape-", folder)?)
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}

/// The cause of a writer's error, without the path of the draft, which would only puzzle.
fn without_path(error: anyhow::Error) -> anyhow::Error {
    let error = match error
        .downcast::<store::Error>()
        .map(store::Error::into_cause)
    {
        Ok(Cause::Pipeline(isoshape::Error::Eval(error))) => error.into(),
        Ok(cause) => cause.into(),
        Err(error) => error,
    };
    match error.downcast::<eval::Error>() {
        Ok(eval::Error::Io { cause, .. }) => cause.into(),
        Ok(eval::Error::File { cause, .. }) => anyhow::Error::msg(cause),
        Ok(other) => other.into(),
        Err(error) => error,
    }
}

/// Makes an output folder and those above it.
pub fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))
}

/// A distance matrix and the ids file beside it.
pub struct MatrixDestination {
    matrix: Destination,
    ids: Destination,
}

impl MatrixDestination {
    pub fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        Ok(Self {
            matrix: Destination::new(path, &MatrixFile::EXTENSIONS, inputs)?,
            ids: Destination::new(&MatrixFile::ids_path(path), &["csv"], inputs)?,
        })
    }

    /// Returns the path of the ids file, if the matrix has one.
    pub fn write(&self, matrix: &MatrixFile) -> Result<Option<&Path>> {
        let mut ids = None;
        self.matrix.write_with(|draft| {
            matrix.write(draft)?;
            let beside = MatrixFile::ids_path(draft);
            ids = beside.exists().then(|| fs::read(beside)).transpose()?;
            // Old ids must never pass for those of the new rows.
            if self.ids.target.exists() {
                fs::remove_file(&self.ids.target)?;
            }
            Ok(())
        })?;
        ids.map(|ids| self.ids.write(ids).map(|()| self.ids.path()))
            .transpose()
    }
}
