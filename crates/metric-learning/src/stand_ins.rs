//! Whitening where near neighbours stand in for classmates, which the learners without labels share.

use isoshape_numerics::Neighbors;
use isoshape_numerics::check::check_setting;
use isoshape_numerics::linalg::{matmul, symmetric_eigen};
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use rand::{Rng, SeedableRng};

use crate::algebra::gram;
use crate::{Error, Labels, Pca};

/// An item has one neighbour for every this many items at most, since few items make small classes.
const ITEMS_PER_NEIGHBOR: usize = 24;
/// The weight of a neighbour that does not return the favour; a reciprocal pair has 1.
const ONE_SIDED: f64 = 0.075;
/// About this share of an item's neighbours are reciprocal.
pub(crate) const RECIPROCAL_SHARE: f64 = 0.7;
/// Labels that cover only some kinds of item give their classes this weight. In full, they would
/// shape the metric for those kinds at the cost of the others.
const PARTIAL_LABELS_WEIGHT: f64 = 0.1;
/// Neighbours whose scatter is below this share of all the items' differ by rounding alone.
const ROUNDING: f64 = 1e-10;

pub(crate) fn check_settings(
    dimensions: usize,
    neighbors: usize,
    rounds: usize,
    shrinkage: f64,
) -> Result<(), Error> {
    let dimensions = dimensions as f64;
    check_setting("dimensions", dimensions, 1.0..=1024.0, "from 1 to 1024")?;
    check_setting("neighbors", neighbors as f64, 1.0..=256.0, "from 1 to 256")?;
    check_setting("rounds", rounds as f64, 0.0..=100.0, "at most 100")?;
    check_setting("shrinkage", shrinkage, 1e-6..=1e6, "from 1e-6 to 1e6")?;
    Ok(())
}

/// How many of the `wanted` neighbours an item gets among `items`.
pub(crate) fn neighbors_among(wanted: usize, items: usize) -> usize {
    wanted
        .min(items.div_ceil(ITEMS_PER_NEIGHBOR))
        .min(items - 1)
}

/// Whether the labels speak for the whole collection: most items without one are near one with.
fn labels_cover(graph: &Neighbors, labels: &Labels) -> bool {
    let has_label = |item: usize| labels.name(item).is_some();
    let unlabelled = (0..graph.len()).filter(|&item| !has_label(item));
    let is_near_label = |&item: &usize| {
        graph
            .row(item)
            .iter()
            .any(|other| has_label(other.index as usize))
    };
    2 * unlabelled.clone().filter(is_near_label).count() >= unlabelled.count()
}

/// The factor on the shrinkage: labels are surer than neighbours, and lower it to a third at most.
pub(crate) fn doubt(graph: &Neighbors, labels: &Labels) -> f64 {
    if !labels_cover(graph, labels) {
        return 1.0;
    }
    let classes = labels.members();
    let sizes = classes.iter().map(|class| class.len());
    let known: usize = sizes.filter(|&size| size > 1).sum();
    (1.0 - 4.0 / 3.0 * known as f64 / labels.len() as f64).max(1.0 / 3.0)
}

/// Rows that span up to `most` principal directions. Few items span few, and random rows then
/// make up the `least`, so that a map still tells later items apart.
pub(crate) fn basis(
    items: ArrayView2<f64>,
    least: usize,
    most: usize,
) -> Result<Array2<f64>, Error> {
    let columns = items.ncols();
    if columns <= least {
        return Ok(Array2::eye(columns));
    }
    let pca = Pca {
        dimensions: most,
        ..Pca::default()
    };
    let pca = pca.fit(items)?;
    let (principal, missing) = (pca.matrix(), least.saturating_sub(pca.outputs()));
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let entry = (missing as f64).sqrt().recip();
    let draw = || if rng.random() { entry } else { -entry };
    let random = Array2::from_shape_simple_fn((missing, columns), draw);
    let rest = &random - &matmul(matmul(random.view(), principal.t()).view(), principal);
    Ok(concatenate![Axis(0), principal, rest])
}

/// Σ w (xᵢ - xⱼ)(xᵢ - xⱼ)ᵀ over the `k` neighbours in `graph` and over classmates. Neighbours count
/// by the `weights` of their ends, unless their labels differ, or cover the collection.
pub(crate) fn scatter(
    items: ArrayView2<f64>,
    graph: &Neighbors,
    k: usize,
    labels: &Labels,
    weights: &[f64],
) -> Array2<f64> {
    let labels_lead = labels_cover(graph, labels);
    let mut differences = Array2::zeros((0, items.ncols()));
    for i in 0..graph.len() {
        for j in graph.row(i).iter().map(|neighbor| neighbor.index as usize) {
            let both_labels = labels.name(i).zip(labels.name(j));
            if both_labels.is_none_or(|(first, second)| first == second && !labels_lead) {
                // A reciprocal pair comes by twice.
                let reciprocal = graph.row(j).iter().any(|back| back.index as usize == i);
                let trust = if reciprocal { 0.5 } else { ONE_SIDED };
                let weight = trust * (weights[i] * weights[j]).sqrt();
                let difference = (&items.row(i) - &items.row(j)) * weight.sqrt();
                differences
                    .push_row(difference.view())
                    .expect("rows have one length");
            }
        }
    }
    let class_weight = if labels_lead {
        1.0
    } else {
        PARTIAL_LABELS_WEIGHT
    };
    gram(differences.view()) + class_scatter(items, &labels.members(), k) * class_weight
}

/// Each item of a class weighs what it would with k neighbours.
fn class_scatter(items: ArrayView2<f64>, classes: &[Vec<usize>], k: usize) -> Array2<f64> {
    let mut residuals = Array2::zeros((0, items.ncols()));
    for class in classes.iter().filter(|class| class.len() > 1) {
        let (members, size) = (items.select(Axis(0), class), class.len() as f64);
        let weight = RECIPROCAL_SHARE * k as f64 * size / (size - 1.0);
        let centred = (&members - members.sum_axis(Axis(0)) / size) * weight.sqrt();
        residuals
            .append(Axis(0), centred.view())
            .expect("rows have one length");
    }
    gram(residuals.view())
}

/// Σλ²/Σλ of a scatter matrix: the variance of a typical direction, however many quiet ones there are.
pub(crate) fn typical_variance(scatter: &Array2<f64>) -> f64 {
    scatter.pow2().sum() / scatter.diag().sum()
}

/// Whether the `scatter` of neighbours among `items` is more than rounding.
pub(crate) fn is_telling(scatter: &Array2<f64>, items: ArrayView2<f64>) -> bool {
    scatter.diag().sum() > ROUNDING * items.pow2().sum().max(1e-200)
}

/// d x d: shrinks each direction by how much neighbours differ along it, and leaves quiet ones.
pub(crate) fn shrinking_map(scatter: &Array2<f64>, shrinkage: f64) -> Result<Array2<f64>, Error> {
    let (values, vectors) = symmetric_eigen(scatter.view())?;
    let floor = shrinkage * typical_variance(scatter);
    Ok(vectors * values.mapv(|value| (floor / (value.max(0.0) + floor)).sqrt()))
}
