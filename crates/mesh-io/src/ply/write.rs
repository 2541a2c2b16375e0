use std::collections::HashMap;
use std::io;

use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, PropertyAccess, PropertyDef, PropertyType, ScalarType,
};
use ply_rs_bw::writer::Writer;

use crate::write::PLY_NAMES;
use crate::{TriMesh, VertexData};

/// One vertex or face, as the writer asks for it: by the names of its properties.
#[derive(Default)]
struct Row<'a> {
    position: [f64; 3],
    corners: [i32; 3],
    vertex: usize,
    colors: Option<&'a [[u8; 3]]>,
    columns: Option<&'a HashMap<&'a str, &'a [f64]>>,
}

impl PropertyAccess for Row<'_> {
    fn new() -> Self {
        Self::default()
    }

    fn get_double(&self, name: &str) -> Option<f64> {
        match PLY_NAMES[..3].iter().position(|axis| *axis == name) {
            Some(axis) => Some(self.position[axis]),
            None => Some(self.columns?.get(name)?[self.vertex]),
        }
    }

    fn get_uchar(&self, name: &str) -> Option<u8> {
        let channel = PLY_NAMES[3..].iter().position(|channel| *channel == name)?;
        Some(self.colors?[self.vertex][channel])
    }

    fn get_list_int(&self, _: &str) -> Option<&[i32]> {
        Some(&self.corners)
    }
}

pub(crate) fn write(out: &mut Vec<u8>, mesh: &TriMesh, data: VertexData) -> io::Result<()> {
    let (axes, channels) = PLY_NAMES.split_at(3);
    let channels = channels.iter().filter(|_| data.colors.is_some());
    let values = data
        .values
        .iter()
        .map(|(name, _)| (*name, ScalarType::Double));
    let scalars = axes
        .iter()
        .map(|name| (*name, ScalarType::Double))
        .chain(channels.map(|name| (*name, ScalarType::UChar)))
        .chain(values)
        .map(|(name, scalar)| (name, PropertyType::Scalar(scalar)));
    let vertex = element("vertex", mesh.vertices().len(), scalars);
    let list = PropertyType::List(ScalarType::UChar, ScalarType::Int);
    let face = element("face", mesh.faces().len(), [("vertex_indices", list)]);

    let mut header = Header::new();
    header.encoding = Encoding::BinaryLittleEndian;
    header
        .elements
        .extend([&vertex, &face].map(|element| (element.name.clone(), element.clone())));
    let writer = Writer::new();
    writer.write_header(out, &header)?;
    let columns = HashMap::from_iter(data.values.iter().copied());
    for (v, &position) in mesh.vertices().iter().enumerate() {
        let row = Row {
            position,
            vertex: v,
            colors: data.colors,
            columns: Some(&columns),
            ..Row::default()
        };
        writer.write_little_endian_element(out, &row, &vertex)?;
    }
    for corners in mesh.faces() {
        let row = Row {
            corners: corners.map(u32::cast_signed),
            ..Row::default()
        };
        writer.write_little_endian_element(out, &row, &face)?;
    }
    Ok(())
}

fn element<'a>(
    name: &str,
    count: usize,
    properties: impl IntoIterator<Item = (&'a str, PropertyType)>,
) -> ElementDef {
    let mut element = ElementDef::new(name.to_owned());
    element.count = count;
    for (name, kind) in properties {
        element
            .properties
            .insert(name.to_owned(), PropertyDef::new(name.to_owned(), kind));
    }
    element
}
