use isoshape_encoding::{Assignment, Cells, Codebook, Gmm};
use isoshape_numerics::Metric;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::describe::encoding::Encoder;
use crate::describe::vocabulary::Vocabulary;

#[derive(Serialize, Deserialize)]
pub(super) enum StoredEncoder {
    Mean,
    Quantiles(usize),
    Bag(StoredCodebook, Assignment),
    WordPairs(StoredCodebook),
    Partial(
        StoredCodebook,
        Assignment,
        #[serde(with = "StoredCells")] Cells,
    ),
    Fisher(StoredGmm),
    SuperVector(Array2<f32>, StoredGmm),
    /// The patches' mean, the axes, and the words along them.
    Vlad(Array1<f32>, Array2<f32>, StoredCodebook),
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredCodebook {
    words: Array2<f32>,
    metric: Metric,
    width: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Cells")]
struct StoredCells {
    scales: usize,
    bands: usize,
    groups: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredGmm {
    priors: Array1<f32>,
    means: Array2<f32>,
    deviations: Array2<f32>,
}

impl StoredEncoder {
    pub fn new(encoder: &Encoder) -> Self {
        let words = StoredCodebook::new;
        match encoder {
            Encoder::Mean => Self::Mean,
            Encoder::Quantiles(count) => Self::Quantiles(*count),
            Encoder::Bag(codebook, assignment) => Self::Bag(words(codebook), *assignment),
            Encoder::WordPairs(codebook) => Self::WordPairs(words(codebook)),
            Encoder::Partial(codebook, assignment, cells) => {
                Self::Partial(words(codebook), *assignment, *cells)
            }
            Encoder::Vlad(Vocabulary {
                mean,
                axes,
                codebook,
            }) => Self::Vlad(mean.clone(), axes.clone(), words(codebook)),
            Encoder::Fisher(gmm) => Self::Fisher(StoredGmm::new(gmm)),
            Encoder::SuperVector(axes, gmm) => Self::SuperVector(axes.clone(), StoredGmm::new(gmm)),
        }
    }

    pub fn load(self) -> Result<Encoder, Error> {
        Ok(match self {
            Self::Mean => Encoder::Mean,
            Self::Quantiles(count) => Encoder::Quantiles(count),
            Self::Bag(codebook, assignment) => Encoder::Bag(codebook.load()?, assignment),
            Self::WordPairs(codebook) => Encoder::WordPairs(codebook.load()?),
            Self::Partial(codebook, assignment, cells) => {
                Encoder::Partial(codebook.load()?, assignment, cells)
            }
            Self::Vlad(mean, axes, codebook) => Encoder::Vlad(Vocabulary {
                mean,
                axes,
                codebook: codebook.load()?,
            }),
            Self::Fisher(gmm) => Encoder::Fisher(gmm.load()?),
            Self::SuperVector(axes, gmm) => Encoder::SuperVector(axes, gmm.load()?),
        })
    }
}

impl StoredCodebook {
    fn new(codebook: &Codebook) -> Self {
        Self {
            words: codebook.words().to_owned(),
            metric: codebook.metric(),
            width: codebook.width(),
        }
    }

    fn load(self) -> Result<Codebook, Error> {
        Ok(Codebook::new(self.words, self.metric, self.width)?)
    }
}

impl StoredGmm {
    fn new(gmm: &Gmm) -> Self {
        Self {
            priors: gmm.priors().to_owned(),
            means: gmm.means().to_owned(),
            deviations: gmm.deviations().to_owned(),
        }
    }

    fn load(self) -> Result<Gmm, Error> {
        Ok(Gmm::new(self.priors, self.means, self.deviations)?)
    }
}
