//! Says what a file is, once it has failed to be what its extension says.

use crate::Format;
use crate::error::{Cause, Error, malformed};
use crate::text::{self, Text};

const SIGNATURES: &[(&[u8], &str)] = &[
    (
        b"version https://git-lfs",
        "a Git LFS pointer, not the data: run `git lfs pull`",
    ),
    (
        b"/annex/objects/",
        "a git-annex pointer, not the data: run `git annex get`",
    ),
    (
        b"<!doctype html",
        "a web page, not a mesh: download the raw file",
    ),
    (b"<html", "a web page, not a mesh: download the raw file"),
    (b"<?xml", "XML, such as COLLADA or AMF: convert it"),
    (b"PK\x03\x04", "a ZIP archive or 3MF: unpack or convert it"),
    (b"\x1f\x8b", "compressed with gzip: unpack it"),
    (b"{\\rtf", "rich text: save it as plain text"),
    (
        b"\0\x05\x16\x07",
        "macOS metadata about another file, not a mesh",
    ),
    (b"Kaydara FBX", "FBX: convert it"),
    (b"ISO-10303", "STEP: convert it"),
    (b"# vtk DataFile", "VTK: convert it"),
    (b"#VRML", "VRML: convert it"),
    (b"DRACO", "compressed with Draco: decode it"),
];

/// Names content that is no mesh file at all.
pub(crate) fn foreign(bytes: &[u8]) -> Option<Error> {
    let start = bytes.trim_ascii_start();
    if start.is_empty() {
        return Some(malformed("it is empty, so it has no faces"));
    }
    let (_, what) = SIGNATURES.iter().find(|(signature, _)| {
        let start = start.get(..signature.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(signature))
    })?;
    Some(malformed(format!("it is {what}")))
}

/// A better error than the parser's, if the content is not `expected` at all.
pub(crate) fn explain(bytes: &[u8], expected: Format) -> Option<Error> {
    let start = text::utf8(&bytes[..bytes.len().min(1 << 16)]);
    foreign(&start).or_else(|| {
        let found = if stl_size(bytes) == Some(bytes.len() as u64) {
            Format::Stl
        } else {
            format_of(&start)?
        };
        (found != expected).then(|| Cause::WrongFormat { expected, found }.into())
    })
}

/// The size that a binary STL file with this header should have.
pub(crate) fn stl_size(bytes: &[u8]) -> Option<u64> {
    let count = u32::from_le_bytes(*bytes.get(80..)?.first_chunk()?);
    Some(84 + 50 * u64::from(count))
}

fn format_of(start: &[u8]) -> Option<Format> {
    let mut text = Text::new(start);
    text.next_content();
    let word = text.word().to_ascii_lowercase();
    let has = |part: &[u8]| start.windows(part.len()).any(|window| window == part);
    let letters = word.iter().take_while(|c| c.is_ascii_alphabetic()).count();
    match &word[..] {
        b"ply" => Some(Format::Ply),
        b"solid" => Some(Format::Stl),
        [b'g', b'l', b't', b'f', 1 | 2, ..] => Some(Format::Gltf),
        [b'{', ..] if has(b"\"asset\"") || has(b"\"accessors\"") => Some(Format::Gltf),
        b"v" | b"vn" | b"vt" | b"o" | b"g" | b"mtllib" if has(b"v ") => Some(Format::Obj),
        _ => (letters <= 7 && word[..letters].ends_with(b"off")).then_some(Format::Off),
    }
}
