//! Stanford PLY. One reader serves text and both byte orders.

mod header;
mod plain;
mod write;

use header::{Element, Header, Kind, Role};
pub(crate) use write::write;

use crate::MeshError;
use crate::binary::{Binary, Endian, Scalar};
use crate::builder::{Builder, check_room, index, strip_triangle};
use crate::error::{Place, Result, malformed};
use crate::text::{self, Text};

pub(crate) fn read(bytes: &[u8]) -> Result<Builder> {
    let bytes = text::utf8(bytes);
    let mut text = Text::whole(&bytes);
    let header = Header::read(&mut text).map_err(|error| error.at(text.place()))?;
    if header.count(Kind::Face) == 0 && header.count(Kind::Strip) == 0 {
        return Err(MeshError::NoFaces {
            vertices: header.count(Kind::Vertex),
        }
        .into());
    }
    match header.endian {
        Some(endian) => body(&header, Binary::new(&bytes, text.offset(), endian)),
        // As in OFF, rows may wrap freely or carry undeclared values, but not both.
        None => body(&header, Words::<false>(text.clone()))
            .or_else(|error| body(&header, Words::<true>(text)).map_err(|_| error)),
    }
}

/// The values of the body, in order.
trait Values: Clone {
    fn number(&mut self, scalar: Scalar) -> Result<f64>;
    fn integer(&mut self, scalar: Scalar) -> Result<i64>;
    fn skip(&mut self, scalar: Scalar, count: usize) -> Result<()>;
    /// The fewest bytes that a value takes.
    fn size(scalar: Scalar) -> usize;
    fn room(&self) -> usize;
    fn place(&self) -> Place;
    /// Adds the first rows of `element` in bulk, if it can, and counts them.
    fn plain_rows(&mut self, _: &Element, _vertices: usize, _: &mut Builder) -> Result<usize> {
        Ok(0)
    }
    /// Moves to the next row or index, on whatever line it is.
    fn next_item(&mut self) {}
    fn end_row(&mut self) {}
    fn end_body(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Values for Binary<'_> {
    #[inline(always)]
    fn number(&mut self, scalar: Scalar) -> Result<f64> {
        Binary::number(self, scalar)
    }
    #[inline(always)]
    fn integer(&mut self, scalar: Scalar) -> Result<i64> {
        Binary::integer(self, scalar)
    }
    #[inline]
    fn skip(&mut self, scalar: Scalar, count: usize) -> Result<()> {
        self.take(count, scalar.size()).map(drop)
    }
    fn size(scalar: Scalar) -> usize {
        scalar.size()
    }
    fn room(&self) -> usize {
        self.rest().len()
    }
    fn place(&self) -> Place {
        Binary::place(self)
    }
    fn plain_rows(
        &mut self,
        element: &Element,
        vertices: usize,
        mesh: &mut Builder,
    ) -> Result<usize> {
        if self.endian() == Endian::Big {
            return Ok(0);
        }
        let (count, size) = plain::rows(element, self.rest(), vertices, mesh);
        self.take(count, size).map(|_| count)
    }
}

/// A text body. Unless it is `WRAPPED`, a row is a line, and only a list may go on to the next.
#[derive(Clone)]
struct Words<'a, const WRAPPED: bool>(Text<'a>);

impl<'a, const WRAPPED: bool> Words<'a, WRAPPED> {
    #[inline]
    fn next(&mut self) -> &mut Text<'a> {
        if WRAPPED {
            self.0.next_content();
        }
        &mut self.0
    }
}

impl<const WRAPPED: bool> Values for Words<'_, WRAPPED> {
    #[inline]
    fn number(&mut self, _: Scalar) -> Result<f64> {
        self.next().number()
    }
    #[inline]
    fn integer(&mut self, _: Scalar) -> Result<i64> {
        self.next().integer("a whole number")
    }
    #[inline]
    fn skip(&mut self, _: Scalar, count: usize) -> Result<()> {
        for _ in 0..count {
            if self.next().word().is_empty() {
                return Err(self.0.expected("a value for each property in the header"));
            }
        }
        Ok(())
    }
    fn size(_: Scalar) -> usize {
        1
    }
    fn room(&self) -> usize {
        self.0.rest().len()
    }
    fn place(&self) -> Place {
        self.0.place()
    }
    #[inline]
    fn next_item(&mut self) {
        self.0.next_content();
    }
    #[inline]
    fn end_row(&mut self) {
        if !WRAPPED {
            self.0.skip_line();
        }
    }
    fn end_body(&mut self) -> Result<()> {
        if WRAPPED && self.0.next_content() {
            Err(self.0.expected("the end of the file"))
        } else {
            Ok(())
        }
    }
}

fn body<V: Values>(header: &Header, mut values: V) -> Result<Builder> {
    elements(header, &mut values).map_err(|error| error.at(values.place()))
}

fn elements<V: Values>(header: &Header, values: &mut V) -> Result<Builder> {
    let mut mesh = Builder::default();
    let vertices = header.count(Kind::Vertex);
    let elements = || {
        header
            .elements
            .iter()
            .filter(|element| !element.properties.is_empty())
    };
    for element in elements() {
        let sizes = element
            .properties
            .iter()
            .map(|p| V::size(p.length.unwrap_or(p.scalar)));
        check_room(
            element.count,
            &format!("of {}", element.name),
            sizes.sum(),
            values.room(),
        )?;
    }
    mesh.reserve(vertices, header.count(Kind::Face))?;
    let mut corners = Vec::new();
    for element in elements() {
        for _ in values.plain_rows(element, vertices, &mut mesh)?..element.count {
            let position = row(element, values, vertices, &mut corners)?;
            match element.kind {
                Kind::Vertex => mesh.vertex(position)?,
                Kind::Face => mesh.polygon(&corners)?,
                Kind::Strip => strips(&corners, &mut mesh)?,
                Kind::Other => {}
            }
            values.end_row();
        }
    }
    values.end_body()?;
    // Padding or a remark may follow, but more faces would be lost.
    if let Some(last) = elements()
        .next_back()
        .filter(|last| last.kind == Kind::Face)
        && row(last, &mut values.clone(), vertices, &mut corners).is_ok()
        && corners.len() >= 3
    {
        values.next_item();
        return Err(malformed(format!(
            "it has more than the {} faces that it declares",
            last.count
        )));
    }
    Ok(mesh)
}

/// Stands for the -1 between two strips.
const RESTART: u32 = u32::MAX;

/// Reads one row: a vertex gives its position, and a face or a strip fills `corners`.
#[inline(always)]
fn row(
    element: &Element,
    values: &mut impl Values,
    vertices: usize,
    corners: &mut Vec<u32>,
) -> Result<[f64; 3]> {
    let mut position = [0.0; 3];
    values.next_item();
    for property in &element.properties {
        let count = match property.length {
            Some(scalar) => usize::try_from(values.integer(scalar)?)
                .map_err(|_| malformed("a list has a negative length"))?,
            None => 1,
        };
        match property.role {
            Role::Axis(axis) => position[axis] = values.number(property.scalar)?,
            Role::Unused => values.skip(property.scalar, count)?,
            Role::Corners => {
                corners.clear();
                for _ in 0..count {
                    values.next_item();
                    corners.push(match values.integer(property.scalar)? {
                        -1 | 0xffff_ffff if element.kind == Kind::Strip => RESTART,
                        corner => index(corner, vertices)?,
                    });
                }
            }
        }
    }
    Ok(position)
}

fn strips(corners: &[u32], mesh: &mut Builder) -> Result<()> {
    for strip in corners.split(|&corner| corner == RESTART) {
        for (i, &triangle) in strip.array_windows().enumerate() {
            mesh.triangle(strip_triangle(i, triangle))?;
        }
    }
    Ok(())
}
