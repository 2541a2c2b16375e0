//! Collects what a parser finds, and checks it.

use std::io;
use std::ops::Range;

use isoshape_geometry::vec3;

use crate::error::{Cause, Error, Result, malformed};
use crate::polygon::Splitter;
use crate::{MeshError, TriMesh, limits};

/// The rows to add at a time, so that they are checked while still in the nearest cache.
pub(crate) const BATCH: usize = 256;

#[derive(Default)]
pub(crate) struct Builder {
    vertices: Vec<[f64; 3]>,
    faces: Vec<[u32; 3]>,
    /// The fans that stand for larger polygons until all positions are known.
    fans: Vec<Range<u32>>,
    /// Whether a vertex has a NaN, which is how scanners mark a missing sample.
    has_missing: bool,
}

impl Builder {
    /// Refuses counts that would take the mesh past a limit.
    pub fn check_counts(&self, vertices: usize, triangles: usize) -> Result<()> {
        let total = self.vertices.len().saturating_add(vertices);
        limits::check(total, limits::VERTICES, "vertices")?;
        let total = self.faces.len().saturating_add(triangles);
        limits::check(total, limits::TRIANGLES, "triangles")
    }

    /// Makes room for counts that the caller has checked against the size of the file.
    pub fn reserve(&mut self, vertices: usize, triangles: usize) -> Result<()> {
        self.check_counts(vertices, triangles)?;
        self.vertices
            .try_reserve(vertices)
            .map_err(io::Error::from)?;
        self.faces.try_reserve(triangles).map_err(io::Error::from)?;
        Ok(())
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    #[inline]
    pub fn vertex(&mut self, position: [f64; 3]) -> Result<()> {
        if !are_allowed(&[position]) {
            self.note_missing(self.vertices.len(), position)?;
        }
        if self.vertices.len() == self.vertices.capacity() {
            self.reserve(1, 0)?;
        }
        self.vertices.push(position);
        Ok(())
    }

    #[inline]
    pub fn triangle(&mut self, corners: [u32; 3]) -> Result<()> {
        if self.faces.len() == self.faces.capacity() {
            self.reserve(0, 1)?;
        }
        self.faces.push(corners);
        Ok(())
    }

    /// Adds many vertices, whose count has been checked.
    pub fn vertices(&mut self, positions: Vec<[f64; 3]>) -> Result<()> {
        let at = count_good(&positions, are_allowed);
        for (at, &position) in positions.iter().enumerate().skip(at) {
            if !are_allowed(&[position]) {
                self.note_missing(self.vertices.len() + at, position)?;
            }
        }
        append(&mut self.vertices, positions)
    }

    /// Lets a `position` that is not allowed pass if it is a missing sample.
    #[cold]
    fn note_missing(&mut self, vertex: usize, position: [f64; 3]) -> Result<()> {
        if !is_missing(position) {
            return Err(bad_position(vertex, position));
        }
        self.has_missing = true;
        Ok(())
    }

    /// Adds many triangles, whose count has been checked.
    pub fn triangles(&mut self, triangles: Vec<[u32; 3]>) -> Result<()> {
        append(&mut self.faces, triangles)
    }

    /// Adds vertices up to the first that is missing or past the limit, and counts them.
    pub fn vertices_while_allowed(
        &mut self,
        batches: impl Iterator<Item: Iterator<Item = [f64; 3]>>,
    ) -> usize {
        extend_while(&mut self.vertices, batches, are_allowed)
    }

    /// Adds triangles up to the first with a corner that [`index`] would refuse, and counts them.
    /// Room for them is reserved.
    pub fn triangles_while_below(
        &mut self,
        vertices: usize,
        batches: impl Iterator<Item: Iterator<Item = [u32; 3]>>,
    ) -> usize {
        extend_while(&mut self.faces, batches, |faces| {
            are_below(faces.as_flattened(), vertices)
        })
    }

    /// Adds a polygon of n corners as n - 2 triangles. Points and lines add nothing.
    #[inline(always)]
    pub fn polygon(&mut self, corners: &[u32]) -> Result<()> {
        match *corners {
            [a, b, c] => self.triangle([a, b, c]),
            [first, _, _, _, ..] => self.fan(first, &corners[1..]),
            _ => Ok(()),
        }
    }

    fn fan(&mut self, first: u32, others: &[u32]) -> Result<()> {
        self.reserve(0, others.len() - 1)?;
        let start = self.faces.len() as u32;
        self.faces
            .extend(others.array_windows().map(|&[b, c]| [first, b, c]));
        self.fans.push(start..self.faces.len() as u32);
        Ok(())
    }

    /// The mesh. Every index must have passed [`index`].
    pub fn finish(mut self) -> Result<TriMesh> {
        self.check_counts(0, 0)?;
        if self.has_missing {
            self.collapse_missing()?;
        }
        let mut splitter = Splitter::default();
        for fan in self.fans {
            let fan = &mut self.faces[fan.start as usize..fan.end as usize];
            splitter.mend(fan, &self.vertices)?;
        }
        let mesh = TriMesh::from_checked(self.vertices, self.faces)?;
        let has_area = |face| {
            let [a, b, c] = mesh.corners(face);
            let sides = vec3::norm(vec3::sub(b, a)) * vec3::norm(vec3::sub(c, a));
            // Rounding leaves points on a line with a trace of area.
            vec3::norm(mesh.area_vector(face)) > 1e-14 * sides
        };
        if !(0..mesh.faces().len()).any(has_area) {
            return Err(Cause::NoArea.into());
        }
        Ok(mesh)
    }

    /// Collapses each polygon with a missing corner to a point, for repair to drop and report.
    /// The missing vertices keep their numbers, and move onto the surface.
    fn collapse_missing(&mut self) -> Result<()> {
        let is_lost = |face: &[u32; 3]| face.iter().any(|&v| is_missing(self.vertices[v as usize]));
        let mut lost: Vec<bool> = self.faces.iter().map(is_lost).collect();
        for fan in &self.fans {
            let fan = &mut lost[fan.start as usize..fan.end as usize];
            fan.fill(fan.contains(&true));
        }
        let Some(whole) = lost.iter().position(|&lost| !lost) else {
            let mut positions = self.vertices.iter().enumerate();
            return match positions.find(|(_, position)| is_missing(**position)) {
                Some((vertex, &position)) => Err(bad_position(vertex, position)),
                None => Ok(()),
            };
        };
        let [anchor, ..] = self.faces[whole];
        for (face, _) in self.faces.iter_mut().zip(lost).filter(|(_, lost)| *lost) {
            *face = [anchor; 3];
        }
        let anchor = self.vertices[anchor as usize];
        for position in self
            .vertices
            .iter_mut()
            .filter(|position| is_missing(**position))
        {
            *position = anchor;
        }
        Ok(())
    }
}

fn is_missing(position: [f64; 3]) -> bool {
    position.iter().any(|x| x.is_nan())
}

/// Spares the copy when `more` is the first part, as it is often the only one.
fn append<T>(list: &mut Vec<T>, more: Vec<T>) -> Result<()> {
    if list.is_empty() {
        *list = more;
    } else {
        list.try_reserve(more.len()).map_err(io::Error::from)?;
        list.extend(more);
    }
    Ok(())
}

/// Adds items up to the first that is not good, and counts them. Adding a whole batch and taking
/// some back leaves the copying loop with no test in it.
fn extend_while<T>(
    list: &mut Vec<T>,
    batches: impl Iterator<Item: Iterator<Item = T>>,
    are_good: impl Fn(&[T]) -> bool,
) -> usize {
    let before = list.len();
    for batch in batches {
        let start = list.len();
        list.extend(batch);
        let end = start + count_good(&list[start..], &are_good);
        if end < list.len() {
            list.truncate(end);
            break;
        }
    }
    list.len() - before
}

/// How many items come before the first that is not good.
fn count_good<T>(items: &[T], are_good: impl Fn(&[T]) -> bool) -> usize {
    if are_good(items) {
        items.len()
    } else {
        items.chunks(1).take_while(|item| are_good(item)).count()
    }
}

/// Whether every coordinate is within the limit. Sizes order as their bits do, with NaN last, and
/// gathering the signs of differences vectorises better than comparing.
#[inline]
fn are_allowed(positions: &[[f64; 3]]) -> bool {
    let room = |x: &f64| limits::COORDINATE.to_bits() as i64 - x.abs().to_bits() as i64;
    positions
        .as_flattened()
        .iter()
        .fold(0, |signs, x| signs | room(x))
        >= 0
}

/// Whether [`index`] accepts every corner; by signs, like [`are_allowed`].
#[inline]
pub(crate) fn are_below(corners: &[u32], vertices: usize) -> bool {
    let room = |corner: i32| corner | (vertices as i32 - 1).wrapping_sub(corner);
    corners
        .iter()
        .fold(0, |signs, &corner| signs | room(corner as i32))
        >= 0
}

#[cold]
fn bad_position(vertex: usize, position: [f64; 3]) -> Error {
    let limit = limits::COORDINATE;
    match position.into_iter().find(|x| !x.is_finite()) {
        Some(value) => MeshError::NotFinite { vertex, value }.into(),
        None => malformed(format!(
            "vertex {vertex} (from 0) is at {position:?}, past the limit of {limit:e}"
        )),
    }
}

/// Checks an index from 0 against a count of vertices that is within the limit.
#[inline]
pub(crate) fn index(index: i64, vertices: usize) -> Result<u32> {
    #[cold]
    fn out_of_range(index: i64, vertices: usize) -> Error {
        malformed(format!(
            "the vertex index {index} is out of range: there are {vertices} vertices, numbered from 0"
        ))
    }
    if (index as u64) < vertices as u64 {
        Ok(index as u32)
    } else {
        Err(out_of_range(index, vertices))
    }
}

/// Refuses a declared count of items of at least `size` bytes that `room` bytes cannot hold.
pub(crate) fn check_room(count: usize, what: &str, size: usize, room: usize) -> Result<()> {
    if count.saturating_mul(size) > room {
        return Err(malformed(format!(
            "it declares {count} {what}, which {room} bytes cannot hold: \
             the file is cut short, or the count is wrong"
        )));
    }
    Ok(())
}

/// Triangle `i` of a strip, whose every other triangle runs backwards.
pub(crate) fn strip_triangle(i: usize, [a, b, c]: [u32; 3]) -> [u32; 3] {
    if i.is_multiple_of(2) {
        [a, b, c]
    } else {
        [b, a, c]
    }
}
