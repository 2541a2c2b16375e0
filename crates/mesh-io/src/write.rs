use std::collections::HashSet;
use std::path::Path;

use crate::error::{Cause, Error, Result, VertexDataFault, unsupported};
use crate::{Format, TriMesh, format};

/// The properties that hold a position and a colour in PLY.
pub(crate) const PLY_NAMES: [&str; 6] = ["x", "y", "z", "red", "green", "blue"];

/// What to write beside the position of each of the n vertices.
#[derive(Debug, Clone, Copy, Default)]
pub struct VertexData<'a> {
    /// n colours, as red, green and blue.
    pub colors: Option<&'a [[u8; 3]]>,
    /// Named columns of n values. Only PLY has a place for them; MeshLab shows one named `quality`.
    pub values: &'a [(&'a str, &'a [f64])],
}

/// Writes OFF, OBJ or binary PLY, by the extension of `path`. Coordinates read back exactly.
pub fn write(path: impl AsRef<Path>, mesh: &TriMesh) -> Result<(), Error> {
    write_with(path, mesh, VertexData::default())
}

/// Like [`write()`], with colours and values. If they are refused, the file is not touched.
pub fn write_with(path: impl AsRef<Path>, mesh: &TriMesh, data: VertexData) -> Result<(), Error> {
    let path = path.as_ref();
    let attempt = || {
        let format = Format::from_path(path).ok_or_else(not_written)?;
        Ok(std::fs::write(path, to_bytes(mesh, format, data)?)?)
    };
    attempt().map_err(|error: Error| error.in_file(path))
}

/// The content of the file that [`write_with`] writes.
pub fn to_bytes(mesh: &TriMesh, format: Format, data: VertexData) -> Result<Vec<u8>, Error> {
    data.check(mesh.vertices().len(), format)
        .map_err(Cause::VertexData)?;
    let mut out = Vec::new();
    match format {
        #[cfg(feature = "off")]
        Format::Off => crate::off::write(&mut out, mesh, data.colors)?,
        #[cfg(feature = "obj")]
        Format::Obj => crate::obj::write(&mut out, mesh, data.colors)?,
        #[cfg(feature = "ply")]
        Format::Ply => crate::ply::write(&mut out, mesh, data)?,
        Format::Stl | Format::Gltf => return Err(not_written()),
        #[allow(unreachable_patterns)]
        _ => return Err(format::disabled(format)),
    }
    Ok(out)
}

fn not_written() -> Error {
    unsupported("meshes are written only as .off, .obj or .ply")
}

impl VertexData<'_> {
    fn check(&self, vertices: usize, format: Format) -> Result<(), VertexDataFault> {
        if let Some(colors) = self.colors.filter(|colors| colors.len() != vertices) {
            return Err(VertexDataFault::ColorCount {
                colors: colors.len(),
                vertices,
            });
        }
        let mut names = HashSet::from(PLY_NAMES.map(String::from));
        for (name, values) in self.values {
            let name = name.to_string();
            let plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name
                    .bytes()
                    .all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c));
            if format != Format::Ply {
                return Err(VertexDataFault::NoPlace(format));
            } else if values.len() != vertices {
                return Err(VertexDataFault::ValueCount {
                    name,
                    values: values.len(),
                    vertices,
                });
            } else if !plain {
                return Err(VertexDataFault::BadName(name));
            } else if !names.insert(name.to_ascii_lowercase()) {
                return Err(VertexDataFault::NameTaken(name));
            }
        }
        Ok(())
    }
}

/// Colours from dark violet for the lowest value, through teal, to yellow for the highest,
/// after the viridis map of Smith and van der Walt. A value that is not finite is grey.
pub fn color_scale(values: &[f64]) -> Vec<[u8; 3]> {
    const STOPS: [[f64; 3]; 5] = [
        [68.0, 1.0, 84.0],
        [59.0, 82.0, 139.0],
        [33.0, 145.0, 140.0],
        [94.0, 201.0, 98.0],
        [253.0, 231.0, 37.0],
    ];
    // Halves, so that the range cannot overflow.
    let halves = || {
        values
            .iter()
            .filter(|value| value.is_finite())
            .map(|value| value / 2.0)
    };
    let low = halves().fold(f64::INFINITY, f64::min);
    let range = halves().fold(f64::NEG_INFINITY, f64::max) - low;
    let color = |value: &f64| {
        if !value.is_finite() {
            return [128; 3];
        }
        let at = if range > 0.0 {
            (value / 2.0 - low) / range * 4.0
        } else {
            2.0
        };
        let stop = (at as usize).min(3);
        let (from, to) = (STOPS[stop], STOPS[stop + 1]);
        [0, 1, 2].map(|c| (from[c] + (to[c] - from[c]) * (at - stop as f64)).round() as u8)
    };
    values.iter().map(color).collect()
}
