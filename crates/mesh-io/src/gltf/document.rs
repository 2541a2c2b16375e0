//! The part of glTF 2 that bears on shape. Faults in materials and the like do not matter.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::binary::{Binary, Endian};
use crate::builder::check_room;
use crate::error::{Error, Place, Result, malformed, unsupported};
use crate::text::quoted;

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document<'a> {
    asset: Option<Asset>,
    extensions_required: Vec<String>,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    #[serde(borrow)]
    pub buffers: Vec<Buffer<'a>>,
}

#[derive(Deserialize)]
struct Asset {
    #[serde(default)]
    version: Value,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Node {
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub extensions: Extensions,
}

#[derive(Deserialize, Default)]
pub(super) struct Extensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Attributes,
}

/// Accessors by the name of what they hold.
pub(super) type Attributes = std::collections::BTreeMap<String, usize>;

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f64>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub mode: Option<u32>,
    pub targets: Vec<Attributes>,
    pub extensions: Extensions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    pub buffer_view: usize,
    #[serde(default)]
    pub byte_offset: usize,
    #[serde(default)]
    pub component_type: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Buffer<'a> {
    #[serde(borrow)]
    pub uri: Option<Uri<'a>>,
}

/// Borrowed if it can be, since it may be most of the file.
#[derive(Deserialize)]
pub(super) struct Uri<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// Item `index` of one of the document's lists.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    let missing = || {
        malformed(format!(
            "it refers to {what} {index}, but has {}",
            list.len()
        ))
    };
    list.get(index).ok_or_else(missing)
}

/// The JSON and the binary chunk of a GLB file.
pub(super) fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let mut data = Binary::new(bytes, 4, Endian::Little);
    let mut split = || {
        let (version, length) = (data.u32()?, data.u32()?);
        if version != 2 {
            return Err(wrong_version(version));
        }
        check_room(length, "bytes", 1, bytes.len())?;
        let (mut json, mut binary) = (None, None);
        while binary.is_none() && data.rest().len() >= 8 + bytes.len() - length {
            let (size, kind) = (data.u32()?, data.take(4, 1)?);
            let chunk = data.take(size, 1)?;
            match kind {
                b"JSON" => json = json.or(Some(chunk)),
                b"BIN\0" => binary = Some(chunk),
                _ => {}
            }
        }
        let json = json.ok_or_else(|| malformed("it has no JSON chunk"))?;
        // The padding should be spaces, but some exporters use zeros.
        let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
        Ok((&json[..json.len() - padding], binary))
    };
    split().map_err(|error: Error| error.at(data.place()))
}

fn wrong_version(version: impl std::fmt::Display) -> Error {
    unsupported(format!(
        "it is glTF version {version}, and only version 2 is read: convert it"
    ))
}

pub(super) fn compressed(method: &str) -> Error {
    unsupported(format!(
        "its meshes are compressed with {method}, which is not read: export it without compression"
    ))
}

impl Asset {
    fn check(&self) -> Result<()> {
        match self.version.to_string().trim_matches('"').as_bytes() {
            [b'2', ..] | b"null" => Ok(()),
            version => Err(wrong_version(quoted(version))),
        }
    }
}

impl<'a> Document<'a> {
    pub fn parse(json: &'a [u8]) -> Result<Self> {
        let document: Self = serde_json::from_slice(json).or_else(|error| {
            let invalid = || {
                let cut = if error.is_eof() {
                    "it is cut short"
                } else {
                    "it is not valid glTF"
                };
                let why: String = error.to_string().chars().take(160).collect();
                malformed(format!("{cut}: {why}")).at(Place::Line(error.line()))
            };
            let mut tree: Value = serde_json::from_slice(json).map_err(|_| invalid())?;
            if let Ok(asset) = Asset::deserialize(&tree["asset"]) {
                asset.check()?;
            }
            restore_integers(&mut tree);
            Self::deserialize(tree).map_err(|_| invalid())
        })?;
        let asset = document.asset.as_ref();
        asset
            .ok_or_else(|| malformed("it is JSON, but not glTF: it has no `asset`"))?
            .check()?;
        document
            .extensions_required
            .iter()
            .try_for_each(|name| check_extension(name))?;
        Ok(document)
    }
}

/// The format lets an integer be written as `24.0` or `1e2`, which serde refuses.
fn restore_integers(tree: &mut Value) {
    match tree {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(fields) => fields.values_mut().for_each(restore_integers),
        _ => {
            if let Some(x) = tree.as_f64().filter(|&x| f64::from(x as u32) == x) {
                *tree = (x as u32).into();
            }
        }
    }
}

fn check_extension(name: &str) -> Result<()> {
    const READ: [&str; 2] = ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing"];
    const NOT_SHAPE: [&str; 6] = [
        "material",
        "texture",
        "light",
        "technique",
        "animation",
        "audio",
    ];
    if name.contains("draco") {
        Err(compressed("Draco"))
    } else if name.contains("meshopt") {
        Err(compressed("meshopt"))
    } else if READ.contains(&name) || NOT_SHAPE.iter().any(|part| name.contains(part)) {
        Ok(())
    } else {
        let name = quoted(name.as_bytes());
        Err(unsupported(format!(
            "it requires the extension {name}: export it without"
        )))
    }
}
