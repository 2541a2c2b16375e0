//! From meshes to one vector per view, without holding spectra or signatures for a collection.

use isoshape_descriptors::Surface;
use isoshape_geometry::TriMesh;
use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::describe::encoding::Encoder;
use crate::describe::features::{Companion, Features, Signatures};
use crate::describe::prepare::content_hash;
use crate::{Collection, Error, Recipe, Skipped, Stage, Vectors};

/// Codebooks are fitted on at most this many shapes, and this many rows of each.
const SAMPLE_SHAPES: usize = 64;
const SAMPLE_ROWS: usize = 320;
/// A sample shape with more signature values than this is described twice rather than kept.
const MOST_VALUES_KEPT: usize = 3_000_000;

/// A recipe with its codebooks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extractor {
    #[serde(with = "crate::recipe::as_toml")]
    pub recipe: Recipe,
    encoders: Vec<Encoder>,
}

/// The features of each shape of a collection, or why it has none.
type Outcomes<F> = Vec<Result<Features<F>, Error>>;

/// What the codebooks' sample has yielded.
struct Sample<F> {
    /// The content hash and, for each view, the thinned rows of each sample shape.
    rows: Vec<([u8; 32], Vec<Array2<f32>>)>,
    /// For each shape of the collection, work that need not be done again.
    done: Vec<Option<Result<Signatures<F>, Error>>>,
}

impl<F: Companion> Sample<F> {
    fn new(recipe: &Recipe, shapes: &Collection) -> Result<Self, Error> {
        let mut sample = Self {
            rows: Vec::new(),
            done: shapes.items.iter().map(|_| None).collect(),
        };
        if !crate::storage::has_codebooks(recipe) {
            return Ok(sample);
        }
        let mut candidates = candidates(shapes)?.into_iter();
        while sample.rows.len() < SAMPLE_SHAPES && candidates.len() > 0 {
            let batch = candidates
                .by_ref()
                .take(SAMPLE_SHAPES - sample.rows.len())
                .collect();
            let described = shapes.run(Stage::Sampling, batch, |at| {
                match Signatures::of_item(recipe, &shapes.items[at]) {
                    Ok(shape) => {
                        let rows = shape
                            .views
                            .iter()
                            .map(|rows| rows.thinned(SAMPLE_ROWS))
                            .collect();
                        let values: usize = shape.views.iter().map(|rows| rows.values.len()).sum();
                        (
                            at,
                            Some((shape.facts.hash, rows)),
                            (values <= MOST_VALUES_KEPT).then_some(Ok(shape)),
                        )
                    }
                    Err(error) => (at, None, Some(Err(error))),
                }
            })?;
            for (at, rows, done) in described {
                sample.rows.extend(rows);
                sample.done[at] = done;
            }
        }
        sample.rows.sort_by_key(|(hash, _)| *hash);
        sample.rows.dedup_by_key(|(hash, _)| *hash);
        if sample.rows.is_empty() {
            let describe = |(item, done): (_, Option<_>)| {
                done.unwrap_or_else(|| Signatures::of_item(recipe, item))
            };
            let outcomes = shapes.items.iter().zip(sample.done).map(describe);
            return Err(Error::NoShapes(sift(shapes, outcomes.collect()).1));
        }
        Ok(sample)
    }
}

/// The shapes in the order in which the sample takes them: by content, so that neither names nor
/// file order matter.
fn candidates(shapes: &Collection) -> Result<Vec<usize>, Error> {
    let all = (0..shapes.len()).collect();
    if shapes.len() <= SAMPLE_SHAPES {
        return Ok(all);
    }
    let hash = |at: usize| Some((content_hash(shapes.items[at].mesh().ok()?.as_ref()), at));
    let mut hashes: Vec<_> = shapes
        .run(Stage::Choosing, all, hash)?
        .into_iter()
        .flatten()
        .collect();
    hashes.sort_unstable();
    hashes.dedup_by_key(|(hash, _)| *hash);
    Ok(hashes.into_iter().map(|(_, at)| at).collect())
}

impl Extractor {
    /// Fits the codebooks on a sample of `shapes`.
    pub fn new(recipe: &Recipe, shapes: &Collection) -> Result<Self, Error> {
        Ok(Self::sampled::<()>(recipe, shapes)?.0)
    }

    fn sampled<F: Companion>(
        recipe: &Recipe,
        shapes: &Collection,
    ) -> Result<(Self, Sample<F>), Error> {
        recipe.check().map_err(Error::Recipe)?;
        recipe.check_attached()?;
        let sample = Sample::new(recipe, shapes)?;
        let encoders = recipe.views.iter().enumerate().map(|(v, view)| {
            let rows: Vec<_> = sample.rows.iter().map(|(_, rows)| rows[v].view()).collect();
            let rows = match view.encoding.needs_fitting() {
                true => {
                    ndarray::concatenate(Axis(0), &rows).map_err(|_| view.descriptor.uneven())?
                }
                false => Array2::default((0, 0)),
            };
            view.encoding.fit(rows.view(), recipe.seed)
        });
        let extractor = Self {
            recipe: recipe.clone(),
            encoders: encoders.collect::<Result<_, _>>()?,
        };
        Ok((extractor, sample))
    }

    /// Fits the codebooks on a sample of `shapes`, and extracts the features of all.
    pub fn fit<F: Companion>(
        recipe: &Recipe,
        shapes: &Collection,
    ) -> Result<(Self, Outcomes<F>), Error> {
        let (extractor, sample) = Self::sampled(recipe, shapes)?;
        let work = shapes.items.iter().zip(sample.done).collect();
        let outcomes = shapes.run(Stage::Describing, work, |(item, done)| {
            extractor.encode(done.unwrap_or_else(|| Signatures::of_item(recipe, item))?)
        })?;
        Ok((extractor, outcomes))
    }

    pub fn features(
        &self,
        mesh: &TriMesh,
        vectors: &Vectors,
    ) -> Result<(Features, Surface), Error> {
        let (shape, surface) = Signatures::new(&self.recipe, mesh, vectors)?;
        Ok((self.encode(shape)?, surface))
    }

    fn encode<F>(&self, shape: Signatures<F>) -> Result<Features<F>, Error> {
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

/// The outcomes that worked, with their positions, and all that was skipped on the way.
pub(crate) fn sift<T>(
    shapes: &Collection,
    outcomes: Vec<Result<T, Error>>,
) -> (Vec<(usize, T)>, Vec<Skipped>) {
    let (mut kept, mut skipped) = (Vec::new(), shapes.skipped().to_vec());
    for (at, outcome) in outcomes.into_iter().enumerate() {
        match outcome {
            Ok(value) => kept.push((at, value)),
            Err(error) => skipped.push(Skipped::new(&shapes.items[at].id, &error)),
        }
    }
    (kept, skipped)
}
