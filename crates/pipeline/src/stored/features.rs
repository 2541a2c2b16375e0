use isoshape_geometry::Size;
use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::{pack, unpack};
use crate::describe::features::Features;
use crate::{Error, Fingerprint, MeshFacts};

/// It is always stored as bytes of its own, so its extras, if it gets any, can simply follow it.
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
#[serde(remote = "Size")]
pub(super) struct StoredSize {
    area: f64,
    extent: f64,
    volume: Option<f64>,
}

impl Features {
    /// Bytes that every later release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(&StoredFeatures {
            views: self.views.clone(),
            hash: self.facts.hash,
            size: self.facts.size,
            specks: self.facts.specks,
            fingerprint: self.fingerprint.values().to_vec(),
        })
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let stored: StoredFeatures = unpack(bytes)?;
        Ok(Self {
            views: stored.views,
            facts: MeshFacts {
                hash: stored.hash,
                size: stored.size,
                specks: stored.specks,
            },
            fingerprint: Fingerprint::from_values(stored.fingerprint)?,
        })
    }
}
