//! Wavefront OBJ. Only `v` and `f` shape the surface.

use std::io::{self, Write};

use crate::builder::Builder;
use crate::error::{Result, malformed, unsupported};
use crate::text::{self, Text, quoted};
use crate::{TriMesh, limits};

pub(crate) fn read(bytes: &[u8]) -> Result<Builder> {
    let bytes = text::utf8(bytes);
    let mut text = Text::whole(&bytes);
    statements(&mut text).map_err(|error| error.at(text.place()))
}

fn statements(text: &mut Text) -> Result<Builder> {
    let mut mesh = Builder::default();
    let mut corners = Vec::new();
    // A face may come before its vertices: the highest such index, and where it stands.
    let mut ahead = (0, text.clone());
    while text.next_content() {
        match text.rest_of_word() {
            b"v" | b"V" => {
                let mut position = [0.0; 3];
                for x in &mut position {
                    more_in_statement(text);
                    *x = text.number()?;
                }
                mesh.vertex(position)?;
            }
            b"f" | b"F" | b"fo" => {
                corners.clear();
                while more_in_statement(text) {
                    let index = corner(text, mesh.vertex_count())?;
                    if index > mesh.vertex_count().max(ahead.0) {
                        ahead = (index, text.clone());
                    }
                    corners.push(index as u32 - 1);
                }
                // Some exporters write loose edges as faces, but they finish the line.
                if corners.len() < 3 && text.rest().is_empty() {
                    return Err(text.expected("a vertex index"));
                }
                mesh.polygon(&corners)?;
            }
            b"vn" | b"vt" => {}
            b"surf" => {
                return Err(unsupported(
                    "free-form surfaces are not read: export them as polygons",
                ));
            }
            other => check_keyword(other)?,
        }
        // A name may end in a backslash, so only `v` and `f` are followed onto the next line.
        text.skip_line();
    }
    if ahead.0 > mesh.vertex_count() {
        return Err(out_of_range("", ahead.0 as u64, mesh.vertex_count()).at(ahead.1.place()));
    }
    Ok(mesh)
}

/// Passing over a damaged `v` would shift every later index.
fn check_keyword(word: &[u8]) -> Result<()> {
    let glued = matches!(word, [b'v' | b'f', next, ..] if !next.is_ascii_alphabetic());
    if glued || !word.iter().all(u8::is_ascii_graphic) {
        return Err(malformed(format!(
            "expected an OBJ statement, found {}",
            quoted(word)
        )));
    }
    Ok(())
}

/// Moves to the next word, across lines that end in a backslash.
#[inline]
fn more_in_statement(text: &mut Text) -> bool {
    while text.more_on_line() {
        if text.rest()[0] != b'\\' {
            return true;
        }
        let mut after = text.clone();
        after.advance(1);
        if after.more_on_line() {
            return true;
        }
        after.pass_line();
        *text = after;
    }
    false
}

/// The position index, from 1, of `v`, `v/vt`, `v//vn` or `v/vt/vn`.
#[inline]
fn corner(text: &mut Text, vertices: usize) -> Result<usize> {
    let sign = text.rest()[0];
    if matches!(sign, b'-' | b'+') {
        text.advance(1);
    }
    let (value, length) = text.digits();
    if length > 0 && text.rest().get(length) == Some(&b'/') {
        let in_corner = |c: &&u8| **c > b'#' && **c != b'\\';
        text.advance(text.rest().iter().take_while(in_corner).count());
    } else if length > 0 && text.ends_at(length) {
        text.advance(length);
    } else {
        return resolve(sign, text.natural("a vertex index")? as u64, vertices);
    }
    resolve(sign, value, vertices)
}

#[inline]
fn resolve(sign: u8, value: u64, vertices: usize) -> Result<usize> {
    match sign {
        b'-' if (1..=vertices as u64).contains(&value) => Ok(vertices + 1 - value as usize),
        b'-' => Err(out_of_range("-", value, vertices)),
        _ if (1..=limits::VERTICES as u64).contains(&value) => Ok(value as usize),
        _ => Err(out_of_range("", value, vertices)),
    }
}

#[cold]
fn out_of_range(sign: &str, index: u64, vertices: usize) -> crate::Error {
    malformed(format!(
        "the vertex index {sign}{index} is out of range: there are {vertices} vertices, numbered from 1"
    ))
}

pub(crate) fn write(
    out: &mut Vec<u8>,
    mesh: &TriMesh,
    colors: Option<&[[u8; 3]]>,
) -> io::Result<()> {
    for (v, [x, y, z]) in mesh.vertices().iter().enumerate() {
        write!(out, "v {x:?} {y:?} {z:?}")?;
        if let Some(colors) = colors {
            let [r, g, b] = colors[v].map(|c| f32::from(c) / 255.0);
            write!(out, " {r:.4} {g:.4} {b:.4}")?;
        }
        writeln!(out)?;
    }
    for [a, b, c] in mesh.faces() {
        writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)?;
    }
    Ok(())
}
