use std::sync::Arc;

use isoshape_descriptors::{self as descriptors, Descriptor, Signature, Surface};
use isoshape_geometry::TriMesh;
use isoshape_numerics::check::check_setting;
use isoshape_numerics::linalg::check_finite;
use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::prepare::MOST_PIECES;
use crate::{Error, RecipeProblem, Vectors, ViewProblem};

/// A descriptor that asks for more eigenpairs than this can only be a slip.
const MOST_EIGENPAIRS: f64 = 4096.0;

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
    "depth-patches" => DepthPatches,
    "geodesic-balls" => GeodesicBalls,
    "hks" => Hks,
    "local-moments" => LocalMoments,
    "lsf" => Lsf,
    "mft" => Mft,
    "msc" => Msc,
    "posture" => Posture,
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
    pub(crate) fn check(&self) -> Result<(), RecipeProblem> {
        if let Some(descriptor) = self.descriptor() {
            descriptor
                .check()
                .map_err(|cause| RecipeProblem::setting(self.name(), cause))?;
        }
        let (pairs, rule) = (
            self.eigenpairs() as f64,
            format!("at most {MOST_EIGENPAIRS}"),
        );
        check_setting("the number of eigenpairs", pairs, ..=MOST_EIGENPAIRS, rule)
            .map_err(|cause| RecipeProblem::setting(self.name(), cause))
    }

    pub(crate) fn changes_with_pose(&self) -> bool {
        self.descriptor().is_some_and(Descriptor::changes_with_pose)
    }

    pub(crate) fn error(&self, problem: ViewProblem) -> Error {
        Error::View {
            view: self.name().into(),
            problem,
        }
    }

    pub(crate) fn check_attached(&self) -> Result<(), Error> {
        match self {
            Self::Custom(CustomDescriptor { code: None, .. }) => {
                Err(self.error(ViewProblem::NotAttached))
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
                let values = vectors
                    .get(self.name())
                    .ok_or_else(|| self.error(ViewProblem::NoVector))?;
                Signature::PerShape(Array1::from(values.clone()))
            }
        };
        let (rows, vertices) = (signature.rows(), surface.mesh().vertices().len());
        if matches!(signature, Signature::PerVertex(_)) && rows.nrows() != vertices {
            return Err(self.error(ViewProblem::RowCount {
                rows: rows.nrows(),
                vertices,
            }));
        }
        if rows.is_empty() {
            return Err(self.error(ViewProblem::Empty));
        }
        check_finite(rows).map_err(|cause| self.error(ViewProblem::NotFinite(cause)))?;
        Ok(signature)
    }
}

/// The signature of a mesh as given, which is repaired but not simplified. Per-vertex rows are in
/// the mesh's own vertex order, with zeros for a vertex that no face uses.
pub fn signature(mesh: &TriMesh, descriptor: &ViewSource) -> Result<Signature, Error> {
    descriptor.check()?;
    let repaired = isoshape_mesh_ops::repair(mesh)?;
    let pieces = repaired.mesh.pieces().count;
    if pieces > MOST_PIECES && descriptor.eigenpairs() > 0 {
        return Err(descriptor.error(ViewProblem::TooManyPieces {
            pieces,
            limit: MOST_PIECES,
        }));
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
