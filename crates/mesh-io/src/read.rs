use std::fs;
use std::io::Read;
use std::path::Path;

use crate::builder::Builder;
use crate::error::{Error, Result, unsupported};
use crate::{Format, TriMesh, format, limits, sniff};

/// Reads the mesh file at `path`, in the format that its extension names.
pub fn read(path: impl AsRef<Path>) -> Result<TriMesh, Error> {
    let path = path.as_ref();
    let attempt = || {
        let size = file_size(path)?;
        let format = Format::from_path(path).ok_or_else(|| format::unknown_extension(path))?;
        limits::check(size, limits::BYTES, "bytes")?;
        #[cfg(feature = "stl")]
        if format == Format::Stl
            && let Some(mesh) = crate::stl::read_if_exact(fs::File::open(path)?, size)?
        {
            return mesh.finish();
        }
        parse(&fs::read(path)?, format, path.parent())
    };
    attempt().map_err(|error| error.in_file(path))
}

/// Reads a mesh from the content of a file. It opens no file, so glTF must embed its buffers.
pub fn read_bytes(bytes: &[u8], format: Format) -> Result<TriMesh, Error> {
    limits::check(bytes.len(), limits::BYTES, "bytes")?;
    parse(bytes, format, None)
}

/// Like [`read_bytes`], on all that `reader` gives.
pub fn read_from(reader: impl Read, format: Format) -> Result<TriMesh, Error> {
    let mut bytes = Vec::new();
    reader
        .take(limits::BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    read_bytes(&bytes, format)
}

/// The size of a regular file. Opening anything else could block for ever.
pub(crate) fn file_size(path: &Path) -> Result<usize> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(unsupported("it is a folder, not a file"));
    } else if !metadata.is_file() {
        return Err(unsupported("it is not a regular file"));
    }
    Ok(metadata.len().try_into().unwrap_or(usize::MAX))
}

fn parse(bytes: &[u8], format: Format, folder: Option<&Path>) -> Result<TriMesh> {
    let parsed: Result<Builder> = match format {
        #[cfg(feature = "off")]
        Format::Off => crate::off::read(bytes),
        #[cfg(feature = "obj")]
        Format::Obj => crate::obj::read(bytes),
        #[cfg(feature = "ply")]
        Format::Ply => crate::ply::read(bytes),
        #[cfg(feature = "stl")]
        Format::Stl => crate::stl::read(bytes),
        #[cfg(feature = "gltf")]
        Format::Gltf => crate::gltf::read(bytes, folder),
        #[allow(unreachable_patterns)]
        _ => return Err(format::disabled(format)),
    };
    parsed
        .and_then(Builder::finish)
        .map_err(|error| sniff::explain(bytes, format).unwrap_or(error))
}
