use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::format::{Format, unread_format};

/// A file in a folder of meshes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MeshFile {
    /// The path below the folder, joined by `/`. A byte that is not UTF-8 is written as `\xE9`.
    pub id: String,
    /// The path to open.
    pub path: PathBuf,
}

/// What [`find_meshes`] found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// The mesh files, in the byte order of their ids.
    pub files: Vec<MeshFile>,
    /// What may hold a shape but cannot be read, with the reason: other 3D formats, broken
    /// links, closed folders.
    pub skipped: Vec<(MeshFile, String)>,
}

/// Lists the mesh files at any depth below `dir`, by extension, without opening them.
///
/// Hidden files and folders, `__MACOSX` and files of other kinds are passed over. Links are
/// followed, but each folder is listed once, under its real name if that is below `dir`.
pub fn find_meshes(dir: impl AsRef<Path>) -> Result<Listing, Error> {
    let mut walk = Walk::default();
    let dir = dir.as_ref();
    let failed = |error: std::io::Error| Error::from(error).in_file(dir);
    if dir.is_file() {
        let advice = "this is a file: give a folder of meshes";
        return Err(failed(std::io::Error::new(
            std::io::ErrorKind::NotADirectory,
            advice,
        )));
    }
    // A link to a folder above is a loop, and must not bring in that folder's other content.
    let real = dir.canonicalize().map_err(failed)?;
    walk.seen
        .extend(real.ancestors().skip(1).map(Path::to_owned));
    walk.list(dir, "").map_err(failed)?;
    while let Some((path, prefix)) = walk.folders.pop_front() {
        if let Err(error) = walk.list(&path, &prefix) {
            let id = prefix.trim_end_matches('/').into();
            walk.listing
                .skipped
                .push((MeshFile { id, path }, error.to_string()));
        }
    }
    let mut listing = walk.listing;
    listing.files.sort_by(|a, b| a.id.cmp(&b.id));
    listing.skipped.sort_by(|a, b| a.0.id.cmp(&b.0.id));
    Ok(listing)
}

#[derive(Default)]
struct Walk {
    listing: Listing,
    /// Folders to list, with the prefix of their ids. Real ones come before linked ones.
    folders: VecDeque<(PathBuf, String)>,
    seen: HashSet<PathBuf>,
}

impl Walk {
    fn list(&mut self, dir: &Path, prefix: &str) -> std::io::Result<()> {
        if !self.seen.insert(dir.canonicalize()?) {
            return Ok(());
        }
        let mut entries = fs::read_dir(dir)?.collect::<Result<Vec<_>, _>>()?;
        // Which of two links names a folder must not depend on the file system's order.
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = printable(entry.file_name().as_encoded_bytes());
            if name.starts_with('.') || name == "__MACOSX" {
                continue;
            }
            let (path, id) = (entry.path(), format!("{prefix}{name}"));
            let is_mesh = Format::from_path(&path).is_some();
            let reason = match fs::metadata(&path) {
                Ok(target) if target.is_dir() => {
                    if path.is_symlink() {
                        self.folders.push_back((path, id + "/"));
                    } else {
                        self.folders.push_front((path, id + "/"));
                    }
                    continue;
                }
                Ok(target) if is_mesh && target.is_file() => {
                    self.listing.files.push(MeshFile { id, path });
                    continue;
                }
                Ok(_) if is_mesh => Some("it is not a regular file".to_owned()),
                // Without an extension, it may be a link to a whole folder of meshes.
                Err(error) if is_mesh || path.extension().is_none() => {
                    Some(format!("it cannot be opened: {error}"))
                }
                _ => unread_format(&path),
            };
            self.listing
                .skipped
                .extend(reason.map(|why| (MeshFile { id, path }, why)));
        }
        Ok(())
    }
}

/// Escapes rather than replaces bad bytes, so that different names keep different ids.
fn printable(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}
