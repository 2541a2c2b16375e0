use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::{Error, Surface};

/// What a descriptor says about one shape.
#[derive(Debug, Clone, PartialEq)]
pub enum Signature {
    /// d values for the whole shape.
    PerShape(Array1<f32>),
    /// n x d: a row for each vertex of the surface, pooled with vertex areas as weights.
    PerVertex(Array2<f32>),
    /// p x d: a row for each keypoint or sample, pooled with equal weights.
    PerPoint(Array2<f32>),
}

impl Signature {
    /// The values as a matrix: 1 x d for a whole shape.
    pub fn rows(&self) -> ArrayView2<'_, f32> {
        match self {
            Self::PerShape(values) => values.view().insert_axis(Axis(0)),
            Self::PerVertex(rows) | Self::PerPoint(rows) => rows.view(),
        }
    }
}

/// A named, versioned way to describe a shape. Implement it to add a view to a recipe.
pub trait Descriptor: Send + Sync {
    /// The name under which recipes and stored models know it.
    fn name(&self) -> &str;

    /// Raise it whenever the values change, so that old and new vectors are never mixed.
    fn version(&self) -> u32;

    /// How many eigenpairs of a connected shape it reads, the zero mode included. A descriptor
    /// that does not read the spectrum leaves this at 0.
    fn eigenpairs(&self) -> usize {
        0
    }

    /// Refuses settings that would fail for every shape. A recipe asks before it starts any work.
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Whether bending a shape changes it markedly. Fusion then takes care that shapes do not
    /// group by pose.
    fn changes_with_pose(&self) -> bool {
        false
    }

    /// The signature: of one kind and one width d for every shape, and finite.
    fn describe(&self, surface: &Surface) -> Result<Signature, Error>;
}
