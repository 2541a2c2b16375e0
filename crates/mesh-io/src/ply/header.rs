//! The header of a PLY file, with the part that each property plays in the mesh.

use crate::binary::{Endian, Scalar};
use crate::error::{Result, malformed};
use crate::text::{Text, quoted};

pub(super) struct Header {
    /// The byte order, unless the body is text.
    pub endian: Option<Endian>,
    pub elements: Vec<Element>,
}

pub(super) struct Element {
    pub name: String,
    pub kind: Kind,
    pub count: usize,
    pub properties: Vec<Property>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Vertex,
    Face,
    Strip,
    Other,
}

pub(super) struct Property {
    name: Vec<u8>,
    /// The type of the length, if it is a list.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
    pub role: Role,
}

#[derive(Clone, Copy)]
pub(super) enum Role {
    Axis(usize),
    Corners,
    Unused,
}

impl Header {
    /// Reads up to the first byte of the body.
    pub fn read(text: &mut Text) -> Result<Self> {
        text.next_content();
        if !text.clone().word().eq_ignore_ascii_case(b"ply") {
            return Err(text.expected("the keyword `ply`"));
        }
        text.skip_line();
        let lone_cr = text.rest().starts_with(b"\r") && !text.rest().starts_with(b"\r\n");
        let (mut format, mut elements) = (None, Vec::<Element>::new());
        loop {
            if !text.next_content() || matches!(text.rest()[0], b'0'..=b'9' | b'-') {
                return Err(text.expected("`end_header`"));
            }
            match &text.word().to_ascii_lowercase()[..] {
                b"format" => format = Some(encoding(text)?),
                b"element" => elements.push(Element::read(text)?),
                b"property" => {
                    let element = elements.last_mut();
                    let element = element.ok_or_else(|| malformed("a property has no element"))?;
                    element.properties.push(Property::read(text)?);
                }
                b"end_header" => break,
                // Comments, `obj_info`, and the remarks that some exporters write bare.
                _ => {}
            }
            text.skip_line();
        }
        let endian = format.ok_or_else(|| malformed("the header has no `format` line"))?;
        if elements
            .iter()
            .filter(|element| element.kind == Kind::Vertex)
            .count()
            > 1
        {
            return Err(malformed("the header has more than one vertex element"));
        }
        elements.retain(|element| element.count > 0);
        elements.iter_mut().try_for_each(Element::assign_roles)?;
        // A binary body may start with a line feed of its own.
        text.skip_line();
        let ending = if text.rest().starts_with(b"\r\n") && !lone_cr {
            2
        } else {
            1
        };
        text.advance(text.rest().len().min(ending));
        Ok(Self { endian, elements })
    }

    pub fn count(&self, kind: Kind) -> usize {
        let elements = self.elements.iter().filter(|element| element.kind == kind);
        elements.fold(0, |sum, element| sum.saturating_add(element.count))
    }
}

fn encoding(text: &Text) -> Result<Option<Endian>> {
    match &text.clone().word().to_ascii_lowercase()[..] {
        b"ascii" => Ok(None),
        b"binary_little_endian" => Ok(Some(Endian::Little)),
        b"binary_big_endian" => Ok(Some(Endian::Big)),
        _ => Err(text.expected("ascii, binary_little_endian or binary_big_endian")),
    }
}

impl Element {
    fn read(text: &mut Text) -> Result<Self> {
        let name = text.word();
        let kind = match &name.to_ascii_lowercase()[..] {
            b"vertex" | b"vertices" => Kind::Vertex,
            b"face" | b"faces" | b"polygon" | b"triangle" => Kind::Face,
            b"tristrips" | b"tristrip" => Kind::Strip,
            _ => Kind::Other,
        };
        let count = text.natural("the number of elements")?;
        Ok(Self {
            name: quoted(name),
            kind,
            count,
            properties: Vec::new(),
        })
    }

    fn assign_roles(&mut self) -> Result<()> {
        let mut assign = |role, test: &dyn Fn(&Property) -> bool| {
            let property = self.properties.iter_mut().find(|property| test(property));
            property.map(|property| property.role = role).is_some()
        };
        let missing = match self.kind {
            Kind::Vertex => ["x", "y", "z"]
                .into_iter()
                .enumerate()
                .find_map(|(axis, name)| {
                    let named = |p: &Property| p.length.is_none() && p.name == name.as_bytes();
                    (!assign(Role::Axis(axis), &named)).then_some(name)
                }),
            Kind::Face | Kind::Strip => {
                let named = |p: &Property| p.length.is_some() && p.name.starts_with(b"vertex_ind");
                let whole = |p: &Property| {
                    p.length.is_some() && !matches!(p.scalar, Scalar::F32 | Scalar::F64)
                };
                let found = assign(Role::Corners, &named) || assign(Role::Corners, &whole);
                (!found).then_some("vertex_indices")
            }
            Kind::Other => None,
        };
        match missing {
            Some(name) => Err(malformed(format!(
                "the element {} has no property `{name}`",
                self.name
            ))),
            None => Ok(()),
        }
    }
}

impl Property {
    fn read(text: &mut Text) -> Result<Self> {
        let mut length = None;
        if text.clone().word().eq_ignore_ascii_case(b"list") {
            text.word();
            length = Some(scalar(text)?);
        }
        let scalar = scalar(text)?;
        Ok(Self {
            name: text.word().to_ascii_lowercase(),
            length,
            scalar,
            role: Role::Unused,
        })
    }
}

fn scalar(text: &mut Text) -> Result<Scalar> {
    let before = text.clone();
    Ok(match &text.word().to_ascii_lowercase()[..] {
        b"char" | b"int8" => Scalar::I8,
        b"uchar" | b"uint8" | b"bool" => Scalar::U8,
        b"short" | b"int16" => Scalar::I16,
        b"ushort" | b"uint16" => Scalar::U16,
        b"int" | b"int32" => Scalar::I32,
        b"uint" | b"uint32" => Scalar::U32,
        b"int64" => Scalar::I64,
        b"uint64" => Scalar::U64,
        b"float" | b"float32" => Scalar::F32,
        b"double" | b"float64" => Scalar::F64,
        _ => return Err(before.expected("a type such as `float` or `uchar`")),
    })
}
