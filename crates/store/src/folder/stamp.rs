//! How a changed file is told from an unchanged one.

use std::path::Path;
use std::time::{Duration, SystemTime};

use isoshape_mesh_io::Format;
use isoshape_pipeline::{self as pipeline, backend};

/// The coarsest clock of a file system: a file can change again this soon and keep its times.
const TICK: Duration = Duration::from_secs(2);

/// A glTF file can keep its geometry in other files, so its own bytes and times prove nothing.
fn stands_alone(path: &Path) -> bool {
    Format::from_path(path) != Some(Format::Gltf)
}

/// Something that is sure to change with the file's content, if there is such a thing.
///
/// Tools set a file's modification time at will, but not the time at which its inode last changed.
pub(crate) fn stamp(path: &Path) -> Option<String> {
    let (now, file) = (SystemTime::now(), std::fs::metadata(path).ok()?);
    let modified = file.modified().ok()?;
    #[cfg(unix)]
    let (changed, inode) = {
        use std::os::unix::fs::MetadataExt;
        let since = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32);
        (SystemTime::UNIX_EPOCH + since, file.ino())
    };
    #[cfg(not(unix))]
    let (changed, inode) = (modified, 0);
    let nanos =
        |time: SystemTime| Some(time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos());
    let stamp = format!(
        "{} {} {} {inode}",
        file.len(),
        nanos(modified)?,
        nanos(changed)?
    );
    (stands_alone(path) && now.duration_since(changed).ok()? > TICK).then_some(stamp)
}

/// A hash of the file's content.
pub(crate) fn digest(path: &Path) -> Result<[u8; 32], pipeline::Error> {
    match digest_of_bytes(path) {
        Some(digest) => Ok(digest),
        // Reading the mesh explains why a file cannot be opened, and refuses a huge one quickly.
        None => mesh_hash(path),
    }
}

/// The hash of the vertices and faces in a file.
pub(crate) fn mesh_hash(path: &Path) -> Result<[u8; 32], pipeline::Error> {
    Ok(backend::content_hash(&isoshape_mesh_io::read(path)?))
}

fn digest_of_bytes(path: &Path) -> Option<[u8; 32]> {
    let metadata = std::fs::metadata(path).ok()?;
    let is_huge = metadata.len() > isoshape_mesh_io::limits::BYTES as u64;
    if !metadata.is_file() || is_huge || !stands_alone(path) {
        return None;
    }
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(std::fs::File::open(path).ok()?).ok()?;
    Some(hasher.finalize().into())
}
