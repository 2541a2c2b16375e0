use std::sync::Arc;

use isoshape_descriptors::{self as descriptors, Descriptor, Signature, Surface};
use isoshape_geometry::TriMesh;
use ndarray::Array1;
use serde::{Deserialize, Serialize};

use crate::describe::prepare::MOST_PIECES;
use crate::{Error, Vectors};

/// Lists the built-in descriptors once, for the enum, its conversions and its dispatch.
macro_rules! sources {
    ($($name:literal => $type:ident,)*) => {
        /// Where a view's values come from.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
        #[non_exhaustive]
        pub enum ViewSource {
            $(
                #[doc = concat!("The built-in descriptor `", $name, "`.")]
                #[serde(rename = $name)]
                $type(descriptors::$type),
            )*
            /// A descriptor from outside; see [`View::custom`](crate::View::custom).
            Custom(CustomDescriptor),
            /// Vectors that come with each shape; see [`View::vectors`](crate::View::vectors).
            Vectors {
                /// The name under which shapes carry them.
                name: String,
            },
        }

        $(impl From<descriptors::$type> for ViewSource {
            fn from(descriptor: descriptors::$type) -> Self {
                Self::$type(descriptor)
            }
        })*

        impl ViewSource {
            /// The names of the built-in descriptors.
            pub const NAMES: &[&str] = &[$($name),*];

            /// The built-in descriptor of that name, with its default settings.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$type(Default::default())),)*
                    _ => None,
                }
            }

            /// Its code: `None` for plain vectors, and for a custom descriptor not yet attached.
            pub fn descriptor(&self) -> Option<&dyn Descriptor> {
                match self {
                    $(Self::$type(descriptor) => Some(descriptor),)*
                    Self::Custom(custom) => custom.code.as_deref(),
                    Self::Vectors { .. } => None,
                }
            }
        }
    };
}

sources! {
    "geodesic-balls" => GeodesicBalls,
    "hks" => Hks,
    "local-moments" => LocalMoments,
    "lsf" => Lsf,
    "mft" => Mft,
    "msc" => Msc,
    "sd-gdm" => SdGdm,
    "shape-dna" => ShapeDna,
    "sihks" => SiHks,
    "size" => LogSize,
    "thickness" => Thickness,
    "thickness-profile" => ThicknessProfile,
    "wks" => Wks,
}

/// An outside descriptor. Only its name and version are stored; its code is attached after loading.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CustomDescriptor {
    name: String,
    version: u32,
    #[serde(skip)]
    code: Option<Arc<dyn Descriptor>>,
}

impl PartialEq for CustomDescriptor {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.version) == (&other.name, other.version)
    }
}

impl std::fmt::Debug for CustomDescriptor {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} version {}", self.name, self.version)
    }
}

impl ViewSource {
    pub(crate) fn custom(code: Arc<dyn Descriptor>) -> Self {
        Self::Custom(CustomDescriptor {
            name: code.name().into(),
            version: code.version(),
            code: Some(code),
        })
    }

    /// The descriptor's or the vectors' name.
    pub fn name(&self) -> &str {
        match self {
            Self::Custom(CustomDescriptor { name, .. }) | Self::Vectors { name } => name,
            _ => self.descriptor().map_or("", Descriptor::name),
        }
    }

    pub(crate) fn version(&self) -> u32 {
        match self {
            Self::Custom(custom) => custom.version,
            _ => self.descriptor().map_or(0, Descriptor::version),
        }
    }

    pub(crate) fn eigenpairs(&self) -> usize {
        self.descriptor().map_or(0, Descriptor::eigenpairs)
    }

    /// Refuses settings that could only end in an error, before any eigensolve.
    pub(crate) fn check(&self) -> Result<(), String> {
        (self.descriptor().map_or(Ok(()), Descriptor::check))
            .map_err(|cause| format!("in {:?}, {cause}", self.name()))?;
        match self.eigenpairs() {
            0..=4096 => Ok(()),
            pairs => Err(format!(
                "{:?} needs {pairs} eigenpairs, and the limit is 4096",
                self.name()
            )),
        }
    }

    pub(crate) fn changes_with_pose(&self) -> bool {
        self.descriptor().is_some_and(Descriptor::changes_with_pose)
    }

    pub(crate) fn problem(&self, problem: impl Into<String>) -> Error {
        Error::View {
            view: self.name().into(),
            problem: problem.into(),
        }
    }

    pub(crate) fn uneven(&self) -> Error {
        self.problem("must have the same number of values for every shape")
    }

    pub(crate) fn check_attached(&self) -> Result<(), Error> {
        match self {
            Self::Custom(CustomDescriptor { code: None, .. }) => {
                Err(self.problem("is not built in: give its descriptor to `attach` first"))
            }
            _ => Ok(()),
        }
    }

    /// The signature, checked to be finite and not empty.
    pub(crate) fn describe(
        &self,
        surface: &Surface,
        vectors: &Vectors,
    ) -> Result<Signature, Error> {
        self.check_attached()?;
        let signature = match self.descriptor() {
            Some(descriptor) => surface
                .describe(descriptor)
                .map_err(|cause| Error::Describe {
                    stage: self.name().into(),
                    cause,
                })?,
            None => {
                let missing = || self.problem("needs a vector, and this shape was given none");
                Signature::PerShape(Array1::from(
                    vectors.get(self.name()).ok_or_else(missing)?.clone(),
                ))
            }
        };
        let (rows, vertices) = (signature.rows(), surface.mesh().vertices().len());
        if matches!(signature, Signature::PerVertex(_)) && rows.nrows() != vertices {
            return Err(self.problem(format!("has {} rows for {vertices} vertices", rows.nrows())));
        }
        if rows.is_empty() {
            return Err(self.problem("has no values"));
        }
        isoshape_numerics::linalg::check_finite(rows)
            .map_err(|cause| self.problem(format!("is not usable: {cause}")))?;
        Ok(signature)
    }
}

/// The signature of a mesh as given, which is repaired but not simplified. Per-vertex rows are in
/// the mesh's own vertex order, with zeros for a vertex that no face uses.
pub fn signature(mesh: &TriMesh, descriptor: &ViewSource) -> Result<Signature, Error> {
    descriptor.check().map_err(Error::Recipe)?;
    let repaired = isoshape_mesh_ops::repair(mesh)?;
    let pieces = repaired.mesh.pieces().count;
    if pieces > MOST_PIECES && descriptor.eigenpairs() > 0 {
        return Err(descriptor.problem(format!(
            "takes at most {MOST_PIECES} pieces, and the mesh has {pieces}: split it, or remove the small ones"
        )));
    }
    let surface = Surface::lazy(
        repaired.mesh.clone(),
        Default::default(),
        descriptor.eigenpairs(),
    )
    .with_input(mesh.clone());
    Ok(match descriptor.describe(&surface, &Vectors::new())? {
        Signature::PerVertex(rows) => Signature::PerVertex(repaired.input_rows(rows.view())),
        other => other,
    })
}
