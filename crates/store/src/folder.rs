//! A folder of mesh files, and how a changed file is told from an unchanged one.

use std::path::Path;
use std::time::{Duration, SystemTime};

use isoshape_eval::{LabelSource, LabelWarning};
use isoshape_mesh_io::{Format, Listing, MeshFile, find_meshes};
use isoshape_numerics::{Labels, natural_order};
use isoshape_pipeline::{self as pipeline, Skipped, backend};

use crate::Error;

/// The coarsest clock of a file system: a file can change again this soon and keep its times.
const TICK: Duration = Duration::from_secs(2);

/// The mesh files below a folder, for [`Library::update`](crate::Library::update).
#[derive(Debug, Clone)]
pub struct Folder {
    /// The real path, by which a library knows the folder.
    pub(crate) root: String,
    pub(crate) listing: Listing,
    pub(crate) labels: Option<Labels>,
    pub(crate) prefix: Option<String>,
    pub(crate) prunes: bool,
}

impl Folder {
    /// Lists the mesh files at any depth below `dir`. Their ids are their paths below it.
    pub fn scan(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let dir = dir.as_ref().canonicalize().unwrap_or(dir.as_ref().into());
        let mut listing = find_meshes(&dir)?;
        listing.files.sort_by(|a, b| natural_order(&a.id, &b.id));
        Ok(Self {
            listing,
            root: dir.to_string_lossy().into(),
            labels: None,
            prefix: None,
            prunes: false,
        })
    }

    /// Whether there are no mesh files.
    pub fn is_empty(&self) -> bool {
        self.listing.files.is_empty()
    }

    /// What could not be listed, such as 3D files of other formats.
    pub fn skipped(&self) -> Vec<Skipped> {
        let skipped = |(file, cause): &(MeshFile, String)| Skipped {
            id: file.id.clone(),
            cause: cause.clone(),
        };
        self.listing.skipped.iter().map(skipped).collect()
    }

    /// Labels the files from `source`, and returns what did not fit. These labels replace the
    /// stored ones of this folder's shapes, which otherwise stay.
    pub fn read_labels(&mut self, source: &LabelSource) -> Result<Vec<LabelWarning>, Error> {
        let labelling = source.read(&Vec::from_iter(self.listing.files.iter().map(|it| &it.id)))?;
        self.labels = Some(labelling.labels);
        Ok(labelling.warnings)
    }

    /// Puts `prefix` before each id, to keep them apart from those of another folder. A library
    /// remembers it.
    #[must_use]
    pub fn with_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = Some(prefix.into());
        self
    }

    /// Has the update remove this folder's shapes whose files are gone, and not only report them.
    #[must_use]
    pub fn with_pruning(mut self) -> Self {
        self.prunes = true;
        self
    }
}

/// One of N parts of a folder, written `I/N`. Count I from 0 or from 1: `0/N` is `N/N`.
///
/// A file's part depends on its path below the folder alone, so new files move no others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    pub(crate) count: u32,
    /// From 1.
    pub(crate) number: u32,
}

impl Shard {
    /// Part `number` of `count`, if there is such a part.
    pub fn new(number: u32, count: u32) -> Option<Self> {
        (count > 0 && number <= count).then_some(Self {
            count,
            number: if number == 0 { count } else { number },
        })
    }

    pub(crate) fn takes(self, name: &str) -> bool {
        let [a, b, c, d, ..] = *blake3::hash(name.as_bytes()).as_bytes();
        u32::from_le_bytes([a, b, c, d]) % self.count == self.number - 1
    }
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(i, n): (&str, &str)| Self::new(i.parse().ok()?, n.parse().ok()?);
        (text.split_once('/').and_then(parse))
            .ok_or_else(|| format!("{text:?} is no shard: write I/N with I up to N, such as 3/8"))
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl serde::Serialize for Shard {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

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
    let of_bytes = || {
        // Reading the mesh explains why a file cannot be opened, and refuses a huge one quickly.
        let size = std::fs::metadata(path)
            .ok()
            .filter(|it| it.is_file())?
            .len();
        let fits = size <= isoshape_mesh_io::limits::BYTES as u64 && stands_alone(path);
        let file = fits.then(|| std::fs::File::open(path))?.ok()?;
        Some(
            blake3::Hasher::new()
                .update_reader(file)
                .ok()?
                .finalize()
                .into(),
        )
    };
    of_bytes().map_or_else(
        || Ok(backend::content_hash(&isoshape_mesh_io::read(path)?)),
        Ok,
    )
}
