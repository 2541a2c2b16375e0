//! Fitting codebooks on a sample, without holding spectra or signatures for a whole collection.

use ndarray::{Array2, Axis};

use crate::describe::extractor::Extractor;
use crate::describe::features::{Companion, Features, Signatures};
use crate::describe::prepare::content_hash;
use crate::input::skipped::Sifted;
use crate::{Collection, Error, Recipe, Stage, ViewProblem};

/// Codebooks are fitted on at most this many shapes, and this many rows of each.
const SAMPLE_SHAPES: usize = 64;
const SAMPLE_ROWS: usize = 320;
/// A sample shape with more signature values than this is described twice rather than kept.
const MOST_VALUES_KEPT: usize = 3_000_000;

/// A shape's signatures or its failure, unless that work is still to do.
type Done<F> = Option<Result<Signatures<F>, Error>>;

/// The features of each shape of a collection, or why it has none.
type Outcomes<F> = Vec<Result<Features<F>, Error>>;

/// What one shape gives to the sample.
struct Thinned {
    hash: [u8; 32],
    /// Some rows of each view.
    views: Vec<Array2<f32>>,
}

/// What the codebooks are fitted on.
struct Sample<F> {
    shapes: Vec<Thinned>,
    /// One for each shape of the collection.
    done: Vec<Done<F>>,
}

impl<F: Companion> Sample<F> {
    fn new(recipe: &Recipe, shapes: &Collection) -> Result<Self, Error> {
        recipe.check()?;
        recipe.check_attached()?;
        let mut sample = Self {
            shapes: Vec::new(),
            done: shapes.items.iter().map(|_| None).collect(),
        };
        if !recipe.has_codebooks() {
            return Ok(sample);
        }
        let mut candidates = candidates(shapes)?.into_iter();
        while sample.shapes.len() < SAMPLE_SHAPES && candidates.len() > 0 {
            let wanted = SAMPLE_SHAPES - sample.shapes.len();
            let batch = candidates.by_ref().take(wanted).collect();
            let described = shapes.run(Stage::Sampling, batch, |position| {
                let outcome = Signatures::of_item(recipe, &shapes.items[position]);
                let thinned = outcome.as_ref().ok().map(thin);
                let is_large = outcome.as_ref().is_ok_and(is_too_large_to_keep);
                (position, thinned, (!is_large).then_some(outcome))
            })?;
            for (position, thinned, done) in described {
                sample.shapes.extend(thinned);
                sample.done[position] = done;
            }
        }
        sample.shapes.sort_by_key(|shape| shape.hash);
        sample.shapes.dedup_by_key(|shape| shape.hash);
        if sample.shapes.is_empty() {
            // Every shape failed. Sifting says why for each.
            let outcomes = shapes
                .items
                .iter()
                .zip(sample.done)
                .map(|(item, done)| done.unwrap_or_else(|| Signatures::of_item(recipe, item)));
            return Err(Error::NoShapes(Sifted::new(shapes, outcomes)?.skipped));
        }
        Ok(sample)
    }

    fn fit(&self, recipe: &Recipe) -> Result<Extractor, Error> {
        let mut encoders = Vec::new();
        for (number, view) in recipe.views.iter().enumerate() {
            let rows = if view.encoding.needs_fitting() {
                let parts = self.shapes.iter().map(|shape| shape.views[number].view());
                ndarray::concatenate(Axis(0), &Vec::from_iter(parts))
                    .map_err(|_| view.descriptor.error(ViewProblem::Uneven))?
            } else {
                Array2::default((0, 0))
            };
            encoders.push(view.encoding.fit(rows.view(), recipe.seed)?);
        }
        Ok(Extractor {
            recipe: recipe.clone(),
            encoders,
        })
    }
}

fn thin<F>(shape: &Signatures<F>) -> Thinned {
    let views = shape.views.iter().map(|rows| rows.thinned(SAMPLE_ROWS));
    Thinned {
        hash: shape.facts.hash,
        views: views.collect(),
    }
}

fn is_too_large_to_keep<F>(shape: &Signatures<F>) -> bool {
    let values: usize = shape.views.iter().map(|rows| rows.values.len()).sum();
    values > MOST_VALUES_KEPT
}

/// The shapes in the order in which the sample takes them: by content, so that neither names nor
/// file order matter.
fn candidates(shapes: &Collection) -> Result<Vec<usize>, Error> {
    let all = (0..shapes.len()).collect();
    if shapes.len() <= SAMPLE_SHAPES {
        return Ok(all);
    }
    let hashes = shapes.run(Stage::Choosing, all, |position: usize| {
        let mesh = shapes.items[position].mesh().ok()?;
        Some((content_hash(&mesh), position))
    })?;
    let mut hashes = Vec::from_iter(hashes.into_iter().flatten());
    hashes.sort_unstable();
    hashes.dedup_by_key(|(hash, _)| *hash);
    Ok(hashes.into_iter().map(|(_, position)| position).collect())
}

impl Extractor {
    /// Fits the codebooks on a sample of `shapes`.
    pub fn new(recipe: &Recipe, shapes: &Collection) -> Result<Self, Error> {
        Sample::<()>::new(recipe, shapes)?.fit(recipe)
    }

    /// Fits the codebooks on a sample of `shapes`, and extracts the features of all.
    pub fn fit<F: Companion>(
        recipe: &Recipe,
        shapes: &Collection,
    ) -> Result<(Self, Outcomes<F>), Error> {
        let sample = Sample::new(recipe, shapes)?;
        let extractor = sample.fit(recipe)?;
        let work = shapes.items.iter().zip(sample.done).collect();
        let outcomes = shapes.run(Stage::Describing, work, |(item, done)| {
            extractor.encode(done.unwrap_or_else(|| Signatures::of_item(recipe, item))?)
        })?;
        Ok((extractor, outcomes))
    }
}
