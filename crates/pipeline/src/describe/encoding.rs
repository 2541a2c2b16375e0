use isoshape_descriptors::{Signature, Spectrum, Surface};
use isoshape_encoding::{Assignment, Cells, Codebook, Gmm, GmmParams, KMeans, quantiles};
use isoshape_metric_learning::Pca;
use isoshape_numerics::Metric;
use isoshape_numerics::check::{check_setting, check_size};
use isoshape_numerics::linalg::matmul;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::vocabulary::Vocabulary;
use crate::{Error, RecipeProblem, ViewSource};

/// A super vector's mixture is large, and its k-means start needs little refining.
const EM_PASSES: usize = 12;
/// Every surface has at least this many eigenpairs.
const HEAT_PAIRS: usize = crate::Fingerprint::EIGENPAIRS;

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
    /// Partial aggregation, for a signature with a run of scales for each keypoint: under the
    /// Manhattan distance a row votes for its nearest words, in a bag for its position and scale.
    Partial {
        /// The size of the codebook.
        words: usize,
        /// How many words share a row's vote.
        nearest: usize,
        /// How the rows are divided among the bags.
        #[serde(default)]
        cells: Cells,
    },
    /// Shape Google's spatially sensitive bag, for a per-vertex signature: how often each two
    /// words occur near each other, by the heat kernel.
    WordPairs {
        /// The size of the codebook.
        words: usize,
        /// The heat kernel's time at unit area.
        time: f64,
    },
    /// A Fisher vector.
    Fisher {
        /// The size of the mixture.
        components: usize,
    },
    /// A super vector.
    SuperVector {
        /// The size of the mixture.
        components: usize,
        /// First reduces the rows by PCA to at most this many values.
        dimensions: usize,
    },
    /// VLAD, for depth patches. Its words are built in, so it needs no fitting.
    Vlad,
}

/// An [`Encoding`], fitted.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Encoder {
    Mean,
    Quantiles(usize),
    Bag(Codebook, Assignment),
    WordPairs(Codebook),
    Partial(Codebook, Assignment, Cells),
    Fisher(Gmm),
    /// The principal axes (d x dimensions) and the mixture along them.
    SuperVector(Array2<f32>, Gmm),
    Vlad(Vocabulary),
}

/// A signature as the rows and weights that its encoding takes.
pub(crate) struct Rows {
    pub values: Array2<f32>,
    pub weights: Array1<f32>,
    /// For `WordPairs`, a factor of the heat kernel between the rows; otherwise empty.
    spread: Array2<f32>,
}

impl Encoding {
    pub(crate) fn needs_fitting(self) -> bool {
        !matches!(self, Self::Mean | Self::Quantiles { .. } | Self::Vlad)
    }

    /// Refuses what would otherwise pool the wrong rows, or fail for every shape.
    pub(crate) fn check(self, source: &ViewSource) -> Result<(), RecipeProblem> {
        match (self, source) {
            (Self::Partial { cells, .. }, ViewSource::Msc(msc)) if cells.scales != msc.scales => {
                Err(RecipeProblem::UnequalScales {
                    descriptor: msc.scales,
                    cells: cells.scales,
                })
            }
            (Self::WordPairs { time, .. }, _) => {
                check_setting("time", time, 1e-3..=1e3, "from 0.001 to 1000")
                    .map_err(|cause| RecipeProblem::setting(source.name(), cause))
            }
            (Self::Vlad, ViewSource::DepthPatches(_)) => Ok(()),
            (Self::Vlad, _) => Err(RecipeProblem::NoVocabulary(source.name().into())),
            _ => Ok(()),
        }
    }

    /// Its settings that count something, by name.
    pub(crate) fn counts(self) -> Vec<(&'static str, usize)> {
        match self {
            Self::Mean | Self::Vlad => vec![],
            Self::Quantiles { count } => vec![("count", count)],
            Self::Bag { words, .. } | Self::WordPairs { words, .. } => vec![("words", words)],
            Self::Partial { words, nearest, .. } => vec![("words", words), ("nearest", nearest)],
            Self::Fisher { components } => vec![("components", components)],
            Self::SuperVector {
                components,
                dimensions,
            } => vec![("components", components), ("dimensions", dimensions)],
        }
    }

    pub(crate) fn rows(self, signature: Signature, surface: &Surface) -> Result<Rows, Error> {
        let equal = |rows: usize| Array1::from_elem(rows, 1.0 / rows as f32);
        let (weights, mut values) = match signature {
            Signature::PerShape(values) => (equal(1), values.insert_axis(Axis(0))),
            Signature::PerVertex(values) => (surface.area_fractions(), values),
            Signature::PerPoint(values) => (equal(values.nrows()), values),
        };
        if let Self::Bag { .. } | Self::WordPairs { .. } = self {
            for mut row in values.rows_mut() {
                row *= row.dot(&row).sqrt().max(f32::MIN_POSITIVE).recip();
            }
        }
        let spread = match self {
            Self::WordPairs { time, .. } => {
                heat_factor(surface.try_spectrum().map_err(Error::spectrum)?, time)
            }
            _ => Array2::default((0, 0)),
        };
        Ok(Rows {
            values,
            weights,
            spread,
        })
    }

    /// Fits to rows of equal weight, which an encoding that needs no fitting ignores.
    pub(crate) fn fit(self, sample: ArrayView2<f32>, seed: u64) -> Result<Encoder, Error> {
        let weights = Array1::ones(sample.nrows());
        let codebook = |words, metric| {
            let params = KMeans {
                words,
                metric,
                seed,
                ..Default::default()
            };
            params.fit(sample, weights.view())
        };
        Ok(match self {
            Self::Mean => Encoder::Mean,
            Self::Vlad => Encoder::Vlad(Vocabulary::built_in()),
            Self::Quantiles { count } => Encoder::Quantiles(count),
            Self::Bag {
                words,
                assignment,
                metric,
            } => Encoder::Bag(codebook(words, metric)?, assignment),
            Self::WordPairs { words, .. } => {
                Encoder::WordPairs(codebook(words, Metric::Euclidean)?)
            }
            Self::Partial {
                words,
                nearest,
                cells,
            } => {
                let assignment = Assignment::Partial { nearest };
                Encoder::Partial(codebook(words, Metric::Manhattan)?, assignment, cells)
            }
            Self::Fisher { components } => {
                let params = GmmParams {
                    components,
                    seed,
                    ..Default::default()
                };
                Encoder::Fisher(params.fit(sample, weights.view())?)
            }
            Self::SuperVector {
                components,
                dimensions,
            } => {
                let pca = Pca {
                    dimensions,
                    ..Pca::default()
                };
                // The mixture is fitted about any origin, so the rows need no centring.
                let map = pca.fit(sample)?;
                let axes = map.matrix().t().mapv(|x| x as f32);
                let params = GmmParams {
                    components,
                    seed,
                    iterations: EM_PASSES,
                    ..Default::default()
                };
                let gmm = params.fit(matmul(sample, axes.view()).view(), weights.view())?;
                Encoder::SuperVector(axes, gmm)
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
            Self::WordPairs(codebook) => {
                codebook.pairs(values, rows.spread.view(), Assignment::Soft)?
            }
            Self::Partial(codebook, assignment, cells) => {
                codebook.aggregate(values, *cells, *assignment)?
            }
            Self::Vlad(vocabulary) => vocabulary.encode(values)?,
            Self::Fisher(gmm) => gmm.fisher_vector(values, weights)?,
            Self::SuperVector(axes, gmm) => {
                check_size("columns, as in the sample", axes.nrows(), values.ncols())?;
                gmm.super_vector(matmul(values, axes.view()).view(), weights)?
            }
        })
    }
}

/// M Φ exp(-λt/2) at unit area: times its transpose, it is the area-weighted heat kernel.
fn heat_factor(spectrum: &Spectrum, time: f64) -> Array2<f32> {
    let (vectors, masses, area) = (spectrum.eigenvectors(), spectrum.masses(), spectrum.area());
    let decay = (&spectrum.eigenvalues() * (-0.5 * time * area)).exp() / area.sqrt();
    // A fixed cut, so that other views, which may need more pairs, do not change this one.
    let pairs = decay.len().min(spectrum.zero_modes() + HEAT_PAIRS - 1);
    Array2::from_shape_fn((masses.len(), pairs), |(v, i)| {
        (masses[v] * vectors[[v, i]] * decay[i]) as f32
    })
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
