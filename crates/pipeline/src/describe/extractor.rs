use isoshape_descriptors::Surface;
use isoshape_geometry::TriMesh;

use super::encoding::Encoder;
use super::features::{Features, Signatures};
use crate::{Error, Recipe, Vectors};

/// A recipe with its codebooks: it turns a mesh into one vector for each view.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Extractor {
    pub recipe: Recipe,
    /// One for each view.
    pub encoders: Vec<Encoder>,
}

impl Extractor {
    pub fn features(
        &self,
        mesh: &TriMesh,
        vectors: &Vectors,
    ) -> Result<(Features, Surface), Error> {
        let (shape, surface) = Signatures::new(&self.recipe, mesh, vectors)?;
        Ok((self.encode(shape)?, surface))
    }

    pub fn encode<F>(&self, shape: Signatures<F>) -> Result<Features<F>, Error> {
        let views = self
            .encoders
            .iter()
            .zip(&shape.views)
            .map(|(encoder, rows)| encoder.encode(rows));
        Ok(Features {
            views: views.collect::<Result<_, _>>()?,
            facts: shape.facts,
            fingerprint: shape.fingerprint,
        })
    }
}
