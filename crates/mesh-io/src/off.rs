//! Geomview's OFF: `[ST][C][N][4][n]OFF [BINARY]`.

use std::io::{self, Write};

use crate::TriMesh;
use crate::binary::{Binary, Endian, Scalar, cut_short};
use crate::builder::{Builder, check_room, index};
use crate::error::{Error, Result, malformed, unsupported};
use crate::text::{self, Text};

/// What the letters before `OFF` say about each vertex.
#[derive(Clone, Copy, Default)]
struct Keyword<'a>(&'a [u8]);

impl Keyword<'_> {
    fn has(self, letter: u8) -> bool {
        self.0.contains(&letter)
    }

    /// How many numbers follow the position, if a colour takes `color`.
    fn extras(self, color: usize) -> usize {
        let sizes = [(b'N', 3), (b'C', color), (b'T', 2)];
        sizes
            .iter()
            .filter(|(letter, _)| self.has(*letter))
            .map(|(_, size)| size)
            .sum()
    }

    #[inline]
    fn position(self, dimension: usize, mut next: impl FnMut() -> Result<f64>) -> Result<[f64; 3]> {
        let position = [next()?, next()?, if dimension == 3 { next()? } else { 0.0 }];
        if !self.0.is_empty() && self.has(b'4') {
            let w = next()?;
            return Ok(position.map(|x| x / w));
        }
        Ok(position)
    }
}

fn check_dimension(dimension: usize) -> Result<usize> {
    match dimension {
        2 | 3 => Ok(dimension),
        _ => Err(unsupported(format!(
            "its vertices have {dimension} dimensions, not 2 or 3"
        ))),
    }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Builder> {
    let bytes = text::utf8(bytes);
    let mut text = Text::whole(&bytes);
    text.next_content();
    // The keyword is optional, and ModelNet glues the first count to it.
    let start = text.rest();
    let letters = start
        .iter()
        .take_while(|c| b"STCN4nstc".contains(c))
        .count();
    let mut keyword = Keyword::default();
    if start[letters..]
        .get(..3)
        .is_some_and(|word| word.eq_ignore_ascii_case(b"OFF"))
    {
        keyword = Keyword(&start[..letters.min(6)]);
        text.advance(letters + 3);
    } else if text.digits().1 == 0 {
        return Err(text.expected("the keyword OFF").at(text.place()));
    }
    if text.clone().word().eq_ignore_ascii_case(b"BINARY") {
        text.pass_line();
        return read_binary(&bytes, text.offset(), keyword);
    }
    // The format lets vertices wrap freely, but exporters add undeclared numbers to their lines.
    // A file has enough lines for only one of the two readings.
    let mut by_line = text.clone();
    read_text(&mut by_line, keyword, Layout::Lines).or_else(|error| {
        read_text(&mut text, keyword, Layout::Wrapped).map_err(|_| error.at(by_line.place()))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Lines,
    Wrapped,
}

fn read_text(text: &mut Text, keyword: Keyword, layout: Layout) -> Result<Builder> {
    let count = |text: &mut Text, what| {
        text.next_content();
        text.natural(what)
    };
    let dimension = if keyword.has(b'n') {
        check_dimension(count(text, "the dimension")?)?
    } else {
        3
    };
    let vertices = count(text, "the number of vertices")?;
    let one_a_line = !text.more_on_line();
    let faces = count(text, "the number of faces")?;
    if one_a_line || text.more_on_line() {
        count(text, "the number of edges")?;
    }
    if layout == Layout::Lines {
        if keyword.has(b'4') && text.more_on_line() {
            return Err(unsupported(
                "it counts cells, so it is a four-dimensional polytope",
            ));
        }
        text.skip_line();
    }
    check_room(vertices, "vertices", 2 * dimension, text.rest().len())?;
    check_room(faces, "faces", 4, text.rest().len())?;
    let mut mesh = Builder::default();
    mesh.reserve(vertices, faces)?;

    for done in 0..vertices {
        if !text.next_content() {
            return Err(ends_after(done, vertices, "vertices"));
        }
        let mut next = || {
            if layout == Layout::Wrapped {
                text.next_content();
            }
            text.number()
        };
        mesh.vertex(keyword.position(dimension, &mut next)?)?;
        match layout {
            Layout::Lines => text.skip_line(),
            Layout::Wrapped => (0..keyword.extras(4)).try_for_each(|_| next().map(drop))?,
        }
    }
    if text.more_on_line() {
        return Err(text.expected("a new line"));
    }
    let mut corners = Vec::new();
    for done in 0..faces {
        if !text.next_content() {
            return Err(ends_after(done, faces, "faces"));
        }
        text_face(text, vertices, &mut corners)?;
        mesh.polygon(&corners)?;
    }
    // A list of edges or a remark may follow, but more faces would be lost.
    text.next_content();
    let mut line = text.clone();
    let words = std::iter::from_fn(|| line.integer("").ok()).count();
    if text_face(&mut text.clone(), vertices, &mut corners).is_ok()
        && (3..words).contains(&corners.len())
    {
        return Err(malformed(format!(
            "it has more than the {faces} faces that it declares"
        )));
    }
    Ok(mesh)
}

#[inline]
fn text_face(text: &mut Text, vertices: usize, corners: &mut Vec<u32>) -> Result<()> {
    corners.clear();
    for _ in 0..check_corners(text.natural("the number of corners of a face")?)? {
        text.next_content();
        corners.push(index(text.integer("a vertex index")?, vertices)?);
    }
    // The rest of the line is a colour.
    text.skip_line();
    Ok(())
}

#[inline]
fn check_corners(count: usize) -> Result<usize> {
    match count {
        0 => Err(malformed(
            "a face has no corners: check the number of vertices in the header",
        )),
        _ => Ok(count),
    }
}

fn ends_after(done: usize, declared: usize, what: &str) -> Error {
    malformed(format!(
        "it ends after {done} of its {declared} {what}: the file is cut short, or a count is wrong"
    ))
}

/// What a binary file does not say about itself. Geomview and CGAL write big-endian words and a
/// count of colour words after each face; OpenMesh and PMP write little-endian words and no count.
#[derive(Clone, Copy)]
struct Dialect {
    vertex_color: usize,
    /// The colour words of each face, if they are not counted.
    face_color: Option<usize>,
}

/// Takes the dialect that accounts for the whole file, or reports the one that got furthest.
fn read_binary(bytes: &[u8], start: usize, keyword: Keyword) -> Result<Builder> {
    let mut furthest = (None, cut_short());
    for endian in [Endian::Big, Endian::Little] {
        for &vertex_color in if keyword.has(b'C') { &[4, 3][..] } else { &[0] } {
            for face_color in [None, Some(0), Some(3), Some(4)] {
                let mut data = Binary::new(bytes, start, endian);
                match read_dialect(
                    &mut data,
                    keyword,
                    Dialect {
                        vertex_color,
                        face_color,
                    },
                ) {
                    Ok(mesh) => return Ok(mesh),
                    Err(error) if Some(data.place()) > furthest.0 => {
                        furthest = (Some(data.place()), error.at(data.place()));
                    }
                    Err(_) => {}
                }
            }
        }
    }
    Err(furthest.1)
}

fn read_dialect(data: &mut Binary, keyword: Keyword, dialect: Dialect) -> Result<Builder> {
    let dimension = if keyword.has(b'n') {
        check_dimension(data.u32()?)?
    } else {
        3
    };
    let (vertices, faces, _edges) = (data.u32()?, data.u32()?, data.u32()?);
    let extras = keyword.extras(dialect.vertex_color);
    let size = 4 * (dimension + usize::from(keyword.has(b'4')) + extras);
    check_room(vertices, "vertices", size, data.rest().len())?;
    let mut positions = data.clone();
    data.take(vertices, size)?;
    check_room(faces, "faces", 8, data.rest().len())?;
    let mut mesh = Builder::default();
    mesh.reserve(vertices, faces)?;

    // Faces go first, because a wrong dialect fails on them at once.
    let mut corners = Vec::new();
    for _ in 0..faces {
        corners.clear();
        for _ in 0..check_corners(data.u32()?)? {
            corners.push(index(data.integer(Scalar::I32)?, vertices)?);
        }
        mesh.polygon(&corners)?;
        let color = dialect.face_color.map_or_else(|| data.u32(), Ok)?;
        if color > 4 {
            return Err(malformed(format!("a face has a colour of {color} numbers")));
        }
        data.take(color, 4)?;
    }
    if Text::new(data.rest()).next_content() {
        return Err(malformed(format!(
            "data follows the {faces} faces that it declares"
        )));
    }
    for _ in 0..vertices {
        let place = positions.place();
        let position = keyword.position(dimension, || positions.number(Scalar::F32))?;
        mesh.vertex(position).map_err(|error| error.at(place))?;
        positions.take(extras, 4)?;
    }
    Ok(mesh)
}

pub(crate) fn write(
    out: &mut Vec<u8>,
    mesh: &TriMesh,
    colors: Option<&[[u8; 3]]>,
) -> io::Result<()> {
    let keyword = if colors.is_some() { "COFF" } else { "OFF" };
    writeln!(
        out,
        "{keyword}\n{} {} 0",
        mesh.vertices().len(),
        mesh.faces().len()
    )?;
    for (v, [x, y, z]) in mesh.vertices().iter().enumerate() {
        write!(out, "{x:?} {y:?} {z:?}")?;
        if let Some([r, g, b]) = colors.map(|colors| colors[v]) {
            write!(out, " {r} {g} {b} 255")?;
        }
        writeln!(out)?;
    }
    for [a, b, c] in mesh.faces() {
        writeln!(out, "3 {a} {b} {c}")?;
    }
    Ok(())
}
