use std::path::Path;

use crate::error::{Error, malformed, unsupported};
use crate::{Format, TriMesh};

/// Reads the mesh file at `path`, in the format that its extension names.
pub fn read(path: impl AsRef<Path>) -> Result<TriMesh, Error> {
    let path = path.as_ref();
    let attempt = || {
        let format = Format::from_path(path).ok_or_else(|| unsupported("unknown extension"))?;
        read_bytes(&std::fs::read(path)?, format)
    };
    attempt().map_err(|error| error.in_file(path))
}

/// Reads a mesh from the content of a file.
pub fn read_bytes(bytes: &[u8], format: Format) -> Result<TriMesh, Error> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    let mut lines = text.lines().enumerate().filter_map(|(i, line)| {
        let words: Vec<&str> = line.split('#').next()?.split_ascii_whitespace().collect();
        (!words.is_empty()).then_some((i + 1, words))
    });
    let mut count = 0;
    match format {
        Format::Off => count = lines.nth(1).and_then(|l| l.1[0].parse().ok()).unwrap_or(0),
        Format::Obj => {}
        _ => return Err(unsupported(format!("{format} is not read"))),
    }
    for (line, words) in lines {
        let number = |word: &&str| {
            let word = word.split('/').next().unwrap_or_default();
            word.parse::<f64>()
                .map_err(|_| malformed("expected a number").at(crate::Place::Line(line)))
        };
        let obj = usize::from(format == Format::Obj);
        if obj == 1 && !matches!(words[0], "v" | "f") {
            continue;
        }
        let x = words[obj..]
            .iter()
            .map(number)
            .collect::<Result<Vec<_>, _>>()?;
        if x.len() < 3 {
            return Err(malformed("too few numbers"));
        } else if words[0] == "v" || vertices.len() < count {
            vertices.push([x[0], x[1], x[2]]);
        } else {
            let corners = if obj == 1 {
                &x[..]
            } else {
                &x[1..=(x[0] as usize).clamp(1, x.len() - 1)]
            };
            for pair in corners[1..].windows(2) {
                faces.push([corners[0], pair[0], pair[1]].map(|v| (v - obj as f64) as u32));
            }
        }
    }
    Ok(TriMesh::new(vertices, faces)?)
}
