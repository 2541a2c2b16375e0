//! STL, which repeats the vertices of each facet. They are kept as written.

use std::io::Read;
use std::iter::once;

use isoshape_geometry::vec3;

use crate::builder::{BATCH, Builder, check_room};
use crate::error::{Place, Result, malformed};
use crate::sniff::stl_size;
use crate::text::{self, Text};

const HEADER: usize = 84;
const FACET: usize = 50;
/// The facets to read at a time: few calls to the system, and still within the cache.
const BLOCK: usize = 8 * BATCH;

/// Reads a file of `size` bytes if it is binary and just as long as it declares, as nearly all
/// are. Holding it whole would take longer than converting it.
pub(crate) fn read_if_exact(mut file: impl Read, size: usize) -> Result<Option<Builder>> {
    let mut header = [0; HEADER];
    if file.read_exact(&mut header).is_err() || stl_size(&header) != Some(size as u64) {
        return Ok(None);
    }
    read_facets(file, (size - HEADER) / FACET).map(Some)
}

pub(crate) fn read(bytes: &[u8]) -> Result<Builder> {
    let size = stl_size(bytes);
    if size != Some(bytes.len() as u64) {
        // Binary headers often start with `solid` too, so what follows the header decides.
        let decoded = text::utf8(bytes);
        let body = decoded.get(80..decoded.len().min(1024)).unwrap_or_default();
        let has_keyword = body
            .windows(6)
            .any(|word| word.eq_ignore_ascii_case(b"vertex"));
        let mut text = Text::whole(&decoded);
        if has_keyword || size.is_none() || body.iter().all(|&byte| byte >= b'\t') {
            return read_text(&mut text).map_err(|error| error.at(text.place()));
        }
    }
    read_binary(
        bytes,
        size.map_or(0, |size| (size - HEADER as u64) / FACET as u64) as usize,
    )
}

fn read_binary(bytes: &[u8], declared: usize) -> Result<Builder> {
    let body = &bytes[HEADER..];
    check_room(declared, "triangles", FACET, body.len()).map_err(|e| e.at(Place::Byte(80)))?;
    let (facets, spare) = body.as_chunks::<FACET>();
    // Writers that stream cannot go back to fill in the count.
    let count = if declared == 0 && spare.is_empty() {
        facets.len()
    } else {
        declared
    };
    // Padding and remarks may follow, but more facets would be lost.
    if facets.get(count).is_some_and(looks_like_facet) {
        let why = format!("it has more than the {declared} triangles that it declares");
        return Err(malformed(why).at(Place::Byte(HEADER + FACET * count)));
    }
    read_facets(body, count)
}

fn read_facets(mut body: impl Read, count: usize) -> Result<Builder> {
    let mut mesh = Builder::default();
    mesh.reserve(3 * count, count)?;
    let mut block = vec![[0; FACET]; BLOCK.min(count)];
    for start in (0..count).step_by(BLOCK) {
        let facets = &mut block[..BLOCK.min(count - start)];
        body.read_exact(facets.as_flattened_mut())?;
        let corners = |facet| [vector(facet, 1), vector(facet, 2), vector(facet, 3)];
        let batches = facets
            .chunks(BATCH)
            .map(|batch| batch.iter().flat_map(corners));
        let added = mesh.vertices_while_allowed(batches);
        for at in added..3 * facets.len() {
            let (facet, corner) = (at / 3, at % 3 + 1);
            let place = Place::Byte(HEADER + FACET * (start + facet) + 12 * corner);
            mesh.vertex(vector(&facets[facet], corner))
                .map_err(|error| error.at(place))?;
        }
        let numbers = start as u32..(start + facets.len()) as u32;
        let triangles = numbers.map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
        mesh.triangles_while_below(3 * count, once(triangles));
    }
    Ok(mesh)
}

/// The normal (0) or a corner (1 to 3).
#[inline]
fn vector(facet: &[u8; FACET], which: usize) -> [f64; 3] {
    let words = facet.as_chunks::<4>().0;
    [0, 1, 2].map(|axis| f32::from_le_bytes(words[3 * which + axis]).into())
}

fn looks_like_facet(facet: &[u8; FACET]) -> bool {
    let [normal, a, b, c] = [0, 1, 2, 3].map(|which| vector(facet, which));
    let length = vec3::norm(normal);
    (length == 0.0 || (length - 1.0).abs() < 1e-3) && a != b && b != c
}

fn read_text(text: &mut Text) -> Result<Builder> {
    let mut mesh = Builder::default();
    let mut corners = Vec::new();
    let (mut in_facet, mut ended) = (false, false);
    while text.next_content() {
        let word = text.rest_of_word();
        let is = |keyword: &[u8]| word.eq_ignore_ascii_case(keyword);
        if is(b"vertex") {
            corners.push(mesh.vertex_count() as u32);
            mesh.vertex(text.point()?)?;
            (in_facet, ended) = (true, false);
            continue;
        }
        // Other words carry no shape: normals, which may be any rubbish, `outer loop`, colours.
        let word = if is(b"end") {
            [word, text.word()].concat().into()
        } else {
            std::borrow::Cow::from(word)
        };
        let starts = |keyword: &[u8]| {
            word.get(..keyword.len())
                .is_some_and(|w| w.eq_ignore_ascii_case(keyword))
        };
        let (facet, solid, end) = (starts(b"facet"), starts(b"solid"), starts(b"endsolid"));
        if in_facet && (facet || solid || end || starts(b"endloop") || starts(b"endfacet")) {
            if corners.len() < 3 {
                return Err(malformed(format!(
                    "a facet has {} vertices, not 3",
                    corners.len()
                )));
            }
            mesh.polygon(&corners)?;
            corners.clear();
            in_facet = false;
        }
        if facet {
            (in_facet, ended) = (true, false);
        } else if solid || end {
            ended = end;
            skip_name(text);
        }
    }
    match (ended, mesh.vertex_count()) {
        (true, _) => Ok(mesh),
        (_, 0) => Err(malformed(
            "it has no faces and no `endsolid`: it is cut short, or not STL",
        )),
        _ => Err(malformed(
            "it ends without `endsolid`, so it seems cut short; if it is whole, add that line",
        )),
    }
}

/// A name may hold any word, and a file may be a single line.
fn skip_name(text: &mut Text) {
    loop {
        let mut ahead = text.clone();
        let word = ahead.word();
        if word.is_empty()
            || word.eq_ignore_ascii_case(b"facet") && ahead.word().eq_ignore_ascii_case(b"normal")
        {
            return;
        }
        text.word();
    }
}
