use isoshape_descriptors::{ShapeDna, Surface, Values};
use isoshape_mesh_io::TriMesh;
use isoshape_mesh_ops::Size;
use isoshape_numerics::Metric;
use serde::{Deserialize, Serialize};

use crate::{Error, Recipe};

/// A short vector that needs no fitting, so that distances between fingerprints mean the same in
/// every collection.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint(Vec<f32>);

/// How alike two meshes are.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The distance between their fingerprints, whatever their sizes.
    pub distance: f32,
    /// How many times longer the second is than the first: the root of the ratio of their areas.
    pub scale_ratio: f64,
    /// Their sizes, in their own units.
    pub sizes: [Size; 2],
}

impl Fingerprint {
    pub(crate) const EIGENPAIRS: usize = 50;

    pub(crate) fn new(surface: &Surface) -> Result<Self, isoshape_descriptors::Error> {
        let dna = ShapeDna {
            count: Self::EIGENPAIRS - 1,
            values: Values::Logarithmic,
            ..Default::default()
        };
        let logs = dna.compute(surface.mesh(), surface.spectrum())?;
        Ok(Self(logs.iter().map(|&x| x as f32 / 7.0).collect()))
    }

    /// Its values.
    pub fn values(&self) -> &[f32] {
        &self.0
    }

    /// The fingerprint that has these [`values`](Self::values).
    pub fn from_values(values: Vec<f32>) -> Self {
        Self(values)
    }

    /// The distance to another fingerprint.
    pub fn distance(&self, other: &Self) -> f32 {
        Metric::Euclidean.distance(&self.0, &other.0)
    }
}

/// Compares two meshes, with nothing fitted.
pub fn compare(first: &TriMesh, second: &TriMesh) -> Result<Comparison, Error> {
    let preparation = Recipe::default().preparation;
    let describe = |mesh| {
        let (mesh, facts) = preparation.apply(mesh)?;
        let fingerprint = Surface::new(mesh, preparation.laplacian, Fingerprint::EIGENPAIRS)
            .and_then(|surface| Fingerprint::new(&surface))
            .map_err(Error::spectrum)?;
        Ok::<_, Error>((fingerprint, facts.size))
    };
    let (first, second) = rayon::join(|| describe(first), || describe(second));
    let (first, second) = (first?, second?);
    Ok(Comparison {
        distance: first.0.distance(&second.0),
        scale_ratio: (second.1.area / first.1.area).sqrt(),
        sizes: [first.1, second.1],
    })
}
