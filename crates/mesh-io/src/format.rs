use std::fmt;
use std::path::Path;

use crate::error::{Error, unsupported};

/// A mesh file format. Each is a Cargo feature of the same name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Geomview's Object File Format, text or binary.
    Off,
    /// Wavefront OBJ.
    Obj,
    /// Stanford PLY, text or binary.
    Ply,
    /// STL, text or binary.
    Stl,
    /// glTF 2, as JSON or GLB.
    Gltf,
}

impl Format {
    /// The format that the extension of `path` names, in any letter case.
    pub fn from_path(path: &Path) -> Option<Self> {
        match extension(path)?.as_str() {
            "off" | "coff" | "noff" | "cnoff" => Some(Self::Off),
            "obj" => Some(Self::Obj),
            "ply" => Some(Self::Ply),
            "stl" => Some(Self::Stl),
            "gltf" | "glb" => Some(Self::Gltf),
            _ => None,
        }
    }

    /// The usual extension, without a dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Obj => "obj",
            Self::Ply => "ply",
            Self::Stl => "stl",
            Self::Gltf => "gltf",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Gltf => f.write_str("glTF"),
            _ => f.write_str(&self.extension().to_uppercase()),
        }
    }
}

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}

/// What to tell someone whose file has the extension of a 3D format that is not read.
pub(crate) fn unread_format(path: &Path) -> Option<String> {
    const UNREAD: &str = "3dm 3ds 3dxml 3mf abc ac amf blend brep byu c4d catpart ctm dae drc dwg \
        dxf e57 f3d fbx fcstd gii gts ifc iges igs ipt iv jt las laz lwo ma max mb md2 md3 md5mesh \
        mesh meshb msh pcd pmx scad skp sldasm sldprt smf step stp u3d usd usda usdc usdz vox vrm \
        vrml vtk vtm vtp vtu wrl x3d x_t xdmf xyz ztl";
    let extension = extension(path)?;
    if matches!(extension.as_str(), "gz" | "bz2" | "xz" | "zst" | "zip") {
        let inner = Format::from_path(Path::new(path.file_stem()?))?;
        return Some(format!("compressed {inner} is not read: unpack it"));
    }
    UNREAD.split(' ').any(|known| known == extension).then(|| {
        format!("the .{extension} format is not read: convert it to OFF, OBJ, PLY, STL or glTF")
    })
}

/// Why the extension of `path` names no [`Format`].
pub(crate) fn unknown_extension(path: &Path) -> Error {
    unsupported(unread_format(path).unwrap_or_else(|| {
        "its extension names no mesh format: use .off, .obj, .ply, .stl, .gltf or .glb".to_owned()
    }))
}

/// The error for a format whose Cargo feature is off.
pub(crate) fn disabled(format: Format) -> Error {
    let feature = format.extension();
    unsupported(format!(
        "this build has no {format}: turn on the `{feature}` feature of isoshape-mesh-io"
    ))
}
