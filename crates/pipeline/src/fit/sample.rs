//! Which shapes a fusion is fitted on.

use std::borrow::Cow;

use isoshape_numerics::Labels;
use ndarray::Array1;

use crate::Error;
use crate::describe::features::Features;

/// Fitting sees at most this many shapes, so that its memory is bounded.
const MOST_FITTED: usize = 8192;

/// One vector for each view of a shape.
type Views<'a> = Cow<'a, [Array1<f32>]>;

/// What decides a shape's place in the queue for the sample.
pub(crate) struct Candidate<'a> {
    pub hash: [u8; 32],
    pub label: Option<&'a str>,
}

/// The shapes that a fusion is fitted on.
pub(crate) struct Sample<'a> {
    pub shapes: Vec<Views<'a>>,
    pub labels: Labels,
}

impl<'a> Sample<'a> {
    /// Takes labelled shapes first, and within that goes by content, so that not even rounding
    /// depends on the order of the files. `views` loads those of the candidate at a position.
    pub fn choose<'b, E>(
        candidates: impl Iterator<Item = Candidate<'b>>,
        mut views: impl FnMut(usize) -> Result<Views<'a>, E>,
    ) -> Result<Self, E> {
        let mut queue = Vec::from_iter(candidates.enumerate());
        queue.sort_by_key(|(_, shape)| (shape.label.is_none(), shape.hash, shape.label));
        let (mut shapes, mut labels) = (Vec::new(), Vec::new());
        for (position, candidate) in queue {
            if shapes.len() == MOST_FITTED {
                break;
            }
            let shape = views(position)?;
            // Copies would be each other's only neighbours, and teach nothing.
            let is_copy = shapes.last() == Some(&shape) && labels.last() == Some(&candidate.label);
            if !is_copy {
                shapes.push(shape);
                labels.push(candidate.label);
            }
        }
        // One class that holds every shape says nothing about what is alike.
        if labels.iter().all(|&label| label == labels[0]) {
            labels.fill(None);
        }
        Ok(Self {
            shapes,
            labels: Labels::partial(labels),
        })
    }

    /// The sample of shapes that are in memory. `labels` has an entry for each.
    pub fn of<F>(shapes: &'a [Features<F>], labels: &Labels) -> Result<Self, Error> {
        let candidates = shapes
            .iter()
            .enumerate()
            .map(|(position, shape)| Candidate {
                hash: shape.facts.hash,
                label: labels.name(position),
            });
        Self::choose(candidates, |position| {
            Ok(Cow::from(&shapes[position].views))
        })
    }

    /// Whether the labels show both a like and an unlike pair.
    pub fn teaches(&self) -> bool {
        let classes = self.labels.members();
        classes.len() > 1 && classes.iter().any(|class| class.len() > 1)
    }
}
