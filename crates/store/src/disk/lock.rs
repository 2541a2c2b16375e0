use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::{Cause, Result};

/// The right to change a library, for a whole job. SQLite's own locks last for one transaction.
/// It is held on a file beside the library, and the system lets go of it if the process dies.
pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// The library need not exist yet.
    pub fn take(library: &Path) -> Result<Self> {
        Self::take_with(library, File::try_lock)
    }

    fn take_with(
        library: &Path,
        try_lock: impl FnOnce(&File) -> Result<(), TryLockError>,
    ) -> Result<Self> {
        // The system would let an administrator write even so.
        if fs::metadata(library).is_ok_and(|file| file.permissions().readonly()) {
            return Err(Cause::ReadOnly);
        }
        // Every link to one library must lead to one lock.
        let real = fs::canonicalize(library).or_else(|_| std::path::absolute(library))?;
        let path = real.with_added_extension("lock");
        // Windows cannot lock a file that is open for appending alone.
        let opened = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path);
        let file = opened.map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Cause::ReadOnly,
            _ => error.into(),
        })?;
        match try_lock(&file) {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(Cause::Busy),
            Err(TryLockError::Error(error)) => {
                tidy(&path);
                return Err(Cause::NoLocks(error));
            }
        }
        // The last holder may have removed the file between our opening and our locking it.
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0 {
            return Err(Cause::Busy);
        }
        Ok(Self { path, _file: file })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        tidy(&self.path);
    }
}

/// Removes a lock file. One that stays does no harm, and one with content is somebody's own file.
fn tidy(path: &Path) {
    if fs::metadata(path).is_ok_and(|file| file.len() == 0) {
        let _ = fs::remove_file(path);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_system_without_locks_is_named_and_left_clean() {
        let dir = tempfile::tempdir().unwrap();
        let refuse = |_: &File| Err(TryLockError::Error(ErrorKind::Unsupported.into()));
        let outcome = Lock::take_with(&dir.path().join("db"), refuse);
        assert!(matches!(outcome, Err(Cause::NoLocks(_))));
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
    }

    #[test]
    fn the_file_is_open_for_writing_and_neither_appended_to_nor_cut() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("db.lock");
        fs::write(&path, "mine").unwrap();
        let overwrite = |mut file: &File| file.write_all(b"n").map_err(TryLockError::Error);
        drop(Lock::take_with(&dir.path().join("db"), overwrite).unwrap());
        assert_eq!(fs::read_to_string(path).unwrap(), "nine");
    }
}
