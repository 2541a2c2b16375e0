use isoshape_geometry::Size;
use isoshape_matching::Moments;
use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::{pack, unpack, unpack_start};
use crate::describe::features::Features;
use crate::{Error, Fingerprint, MeshFacts};

/// It is always stored as bytes of its own, so its extras simply follow it.
#[derive(Serialize, Deserialize)]
struct StoredFeatures {
    views: Vec<Array1<f32>>,
    hash: [u8; 32],
    #[serde(with = "StoredSize")]
    size: Size,
    specks: usize,
    fingerprint: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
enum Extra {
    Moments(Moments),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Size")]
pub(super) struct StoredSize {
    area: f64,
    extent: f64,
    volume: Option<f64>,
}

impl Features {
    /// Bytes that every later release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = StoredFeatures {
            views: self.views.clone(),
            hash: self.facts.hash,
            size: self.facts.size,
            specks: self.facts.specks,
            fingerprint: self.fingerprint.values().to_vec(),
        };
        let extras = Vec::from_iter(self.facts.moments.map(Extra::Moments));
        pack(&(stored, extras))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (stored, rest): (StoredFeatures, _) = unpack_start(bytes)?;
        let extras: Vec<Extra> = if rest.is_empty() {
            Vec::new()
        } else {
            unpack(rest)?
        };
        Ok(Self {
            views: stored.views,
            facts: MeshFacts {
                hash: stored.hash,
                size: stored.size,
                specks: stored.specks,
                moments: extras.first().map(|&Extra::Moments(moments)| moments),
            },
            fingerprint: Fingerprint::from_values(stored.fingerprint)?,
        })
    }
}
