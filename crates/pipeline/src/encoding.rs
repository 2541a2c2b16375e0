use isoshape_descriptors::{Signature, Surface};
use isoshape_encoding::{Assignment, Codebook, Gmm, GmmParams, KMeans, quantiles};
use isoshape_numerics::Metric;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::Error;

/// How the rows of a signature become one vector. Rows count by their share of the area.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Encoding {
    /// Their mean, which leaves a per-shape signature as it is.
    #[default]
    Mean,
    /// For each column, the means of slices of its sorted values, each slice of equal area.
    Quantiles {
        /// How many slices.
        count: usize,
    },
    /// A bag of words over the rows, each scaled to unit length.
    Bag {
        /// The size of the codebook.
        words: usize,
        /// How a row votes.
        #[serde(default)]
        assignment: Assignment,
        /// The distance between a row and a word.
        #[serde(default)]
        metric: Metric,
    },
    /// A Fisher vector.
    Fisher {
        /// The size of the mixture.
        components: usize,
    },
}

/// An [`Encoding`], fitted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Encoder {
    Mean,
    Quantiles(usize),
    Bag(Codebook, Assignment),
    Fisher(Gmm),
}

/// A signature as the rows and weights that its encoding takes.
pub(crate) struct Rows {
    pub values: Array2<f32>,
    pub weights: Array1<f32>,
}

impl Encoding {
    pub(crate) fn needs_fitting(self) -> bool {
        !matches!(self, Self::Mean | Self::Quantiles { .. })
    }

    pub(crate) fn rows(self, signature: Signature, surface: &Surface) -> Rows {
        let equal = |rows: usize| Array1::from_elem(rows, 1.0 / rows as f32);
        let (weights, mut values) = match signature {
            Signature::PerShape(values) => (equal(1), values.insert_axis(Axis(0))),
            Signature::PerVertex(values) => (surface.weights(), values),
            Signature::PerPoint(values) => (equal(values.nrows()), values),
        };
        if let Self::Bag { .. } = self {
            for mut row in values.rows_mut() {
                row *= row.dot(&row).sqrt().max(f32::MIN_POSITIVE).recip();
            }
        }
        Rows { values, weights }
    }

    /// Fits to rows of equal weight, which an encoding that needs no fitting ignores.
    pub(crate) fn fit(self, sample: ArrayView2<f32>, seed: u64) -> Result<Encoder, Error> {
        let weights = Array1::ones(sample.nrows());
        Ok(match self {
            Self::Mean => Encoder::Mean,
            Self::Quantiles { count } => Encoder::Quantiles(count),
            Self::Bag {
                words,
                assignment,
                metric,
            } => {
                let params = KMeans {
                    words,
                    metric,
                    seed,
                    ..Default::default()
                };
                Encoder::Bag(params.fit(sample, weights.view())?, assignment)
            }
            Self::Fisher { components } => {
                let params = GmmParams {
                    components,
                    seed,
                    ..Default::default()
                };
                Encoder::Fisher(params.fit(sample, weights.view())?)
            }
        })
    }
}

impl Encoder {
    pub fn encode(&self, rows: &Rows) -> Result<Array1<f32>, Error> {
        let (values, weights) = (rows.values.view(), rows.weights.view());
        Ok(match self {
            Self::Mean => weights.dot(&values),
            Self::Quantiles(count) => quantiles(values, weights, *count)?,
            Self::Bag(codebook, assignment) => codebook.bag(values, weights, *assignment)?,
            Self::Fisher(gmm) => gmm.fisher_vector(values, weights)?,
        })
    }
}

impl Rows {
    /// `count` rows at equal steps of the cumulative weight, so that each stands for equal area.
    pub fn thinned(&self, count: usize) -> Array2<f32> {
        let count = count.min(self.weights.len());
        let step = f64::from(self.weights.sum()) / count as f64;
        let (mut chosen, mut passed) = (Vec::new(), 0.0);
        for (row, &weight) in self.weights.iter().enumerate() {
            passed += f64::from(weight);
            while chosen.len() < count && (chosen.len() as f64 + 0.5) * step <= passed {
                chosen.push(row);
            }
        }
        self.values.select(Axis(0), &chosen)
    }
}
