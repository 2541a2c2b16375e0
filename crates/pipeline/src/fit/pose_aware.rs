//! Finding how much the outside of shapes should count.

use isoshape_descriptors::{Normalization, ValueScale};
use isoshape_metric_learning::{AdaptiveFusion, AdaptiveView, CosineWhitening, LinearMap};
use isoshape_numerics::{Labels, Metric, Neighbors};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::blend::{Blend, Part, SizeColumn};
use super::families::families;
use super::fusion::{join, size_unit, spread};
use super::kinship::Kinship;
use crate::statistics::{mean, quantile};
use crate::{Error, Recipe, View, ViewSource};

/// Near neighbours are this many times as far apart in the outside part as in the intrinsic one.
/// On mixed sets of animals and furniture, anything from 1.2 to 1.6 does as well.
const OUTSIDE_RATIO: f64 = 1.35;
/// That is measured on this many neighbours of at most this many shapes.
const NEAR: usize = 5;
const MOST_MEASURED: usize = 2048;
/// Distances on the unit sphere below this are those of copies.
const COPY_DISTANCE: f64 = 1e-3;
/// Where spectra are typically further apart than this, they tell little, and the outside counts
/// more in proportion, up to a limit.
const TELLING_GAP: f64 = 0.05;
const MOST_DISTRUST: f64 = 2.3;
/// Between these shares of bending, the outside fades from its whole weight to none.
const SOME_BENDING: f64 = 0.33;
const MOSTLY_BENDING: f64 = 0.48;
/// The intrinsic metric is fitted to the shapes that have kin, if they are this many and this share.
/// The spectra of loose parts vary wildly, and would take up all its dimensions.
const LEAST_WITH_KIN: usize = 30;
const LEAST_SHARE_WITH_KIN: f64 = 0.05;
/// Each part's lift, in units of its spread. The outside is compared nearly by its cosine.
const INTRINSIC_LIFT: f64 = 1.0;
const OUTSIDE_LIFT: f64 = 0.1;
/// Rows that spread less than this are equal but for rounding, and have no unit of their own.
const LEAST_SPREAD: f64 = 1e-6;

/// Settings of [`Learning::PoseAware`](crate::Learning::PoseAware).
///
/// Views that [change with pose](isoshape_descriptors::Descriptor::changes_with_pose) are the
/// *outside*, and the others are *intrinsic*. The outside counts most among shapes whose spectra
/// are all far apart, such as web models, and not at all among bodies in many poses. Its views'
/// weights multiply that.
///
/// To tell those apart, the recipe needs the views `posture` and logarithmic `shape-dna`. The
/// posture is only evidence, and is in no distance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PoseAware {
    /// How the intrinsic views are learned.
    pub intrinsic: AdaptiveFusion,
    /// How the outside ones are.
    pub outside: CosineWhitening,
}

/// A view's values for the n shapes.
#[derive(Clone, Copy)]
struct Input<'a> {
    view: &'a View,
    rows: ArrayView2<'a, f64>,
    /// Its first column, with all views side by side.
    start: usize,
}

/// A part, with what it makes of the n shapes.
struct Fitted {
    part: Part,
    rows: Array2<f64>,
}

impl PoseAware {
    pub(super) fn check(&self) -> Result<(), isoshape_metric_learning::Error> {
        self.intrinsic.check()?;
        self.outside.check()
    }

    /// `views` holds n rows for each view of the recipe.
    pub(super) fn fit(
        &self,
        recipe: &Recipe,
        views: &[ArrayView2<f64>],
        labels: &Labels,
    ) -> Result<Blend, Error> {
        let roles = Roles::new(recipe, views);
        let kinship = roles.kinship()?;
        let intrinsic = self.fit_intrinsic(&roles.intrinsic, labels, &kinship)?;
        let trust = outside_trust(&kinship);
        let counts = trust > 0.0 || intrinsic.is_none();
        let outside = self.fit_outside(if counts { &roles.outside } else { &[] }, labels)?;

        let (mut outside_weight, mut found) = (1.0, Vec::new());
        if let (Some(intrinsic), Some(outside)) = (&intrinsic, &outside) {
            let (intrinsic, outside) = (intrinsic.rows.view(), outside.rows.view());
            let weights = roles.outside.iter().map(|input| input.view.weight.powi(2));
            outside_weight = weights.sum::<f64>().sqrt() * trust * balance(intrinsic, outside)?;
            let groups = [kinship.families, kinship.lone_bodies].concat();
            found = families(&groups, intrinsic, outside)?;
        }
        let mut blend = Blend {
            intrinsic: intrinsic.map(|fitted| fitted.part),
            outside: outside.map(|fitted| fitted.part),
            outside_weight,
            families: found,
            sizes: Vec::new(),
        };
        // Shapes of any size are each other's neighbours, so learning would remove what was asked for.
        if !roles.sizes.is_empty() {
            let unit = size_unit(blend.apply(join(views.iter().copied()).view())?.view());
            blend
                .sizes
                .extend(roles.sizes.iter().map(|size| SizeColumn {
                    column: size.start,
                    factor: size.view.weight * unit,
                }));
        }
        Ok(blend)
    }

    fn fit_intrinsic(
        &self,
        inputs: &[Input],
        labels: &Labels,
        kinship: &Kinship,
    ) -> Result<Option<Fitted>, Error> {
        if inputs.is_empty() {
            return Ok(None);
        }
        let least = LEAST_WITH_KIN.max((LEAST_SHARE_WITH_KIN * labels.len() as f64) as usize);
        let has_enough_kin = kinship.with_kin.len() >= least;
        let teaches = |&shape: &usize| {
            let has_kin = kinship.with_kin.binary_search(&shape).is_ok();
            !has_enough_kin || has_kin || labels.name(shape).is_some()
        };
        let chosen = Vec::from_iter((0..labels.len()).filter(teaches));
        let rows = Vec::from_iter(
            inputs
                .iter()
                .map(|input| input.rows.select(Axis(0), &chosen)),
        );
        let views = inputs.iter().zip(&rows).map(|(input, rows)| AdaptiveView {
            weight: input.view.weight,
            ..AdaptiveView::new(rows.view())
        });
        let (views, contrasts) = (Vec::from_iter(views), kinship.contrasts(&chosen));
        let fit = self
            .intrinsic
            .fit_with_contrasts(&views, &labels.select(&chosen), &contrasts)?;

        let mapped = fit
            .map
            .apply(join(inputs.iter().map(|input| input.rows)).view())?;
        let lift = INTRINSIC_LIFT * unit_of(mapped.select(Axis(0), &chosen).view());
        Ok(Some(Fitted::new(inputs, fit.map, mapped, lift)))
    }

    fn fit_outside(&self, inputs: &[Input], labels: &Labels) -> Result<Option<Fitted>, Error> {
        if inputs.is_empty() {
            return Ok(None);
        }
        let scales = Array1::from_iter(inputs.iter().flat_map(|input| {
            std::iter::repeat_n(input.view.weight / unit_of(input.rows), input.rows.ncols())
        }));
        let scaled = join(inputs.iter().map(|input| input.rows)) * &scales;
        let map = self.outside.fit(scaled.view(), labels)?;
        let mapped = map.apply(scaled.view())?;
        let lift = OUTSIDE_LIFT * unit_of(mapped.view());
        let of_unscaled = LinearMap::new(&map.mean() / &scales, &map.matrix() * &scales)?;
        Ok(Some(Fitted::new(inputs, of_unscaled, mapped, lift)))
    }
}

impl Fitted {
    fn new(inputs: &[Input], map: LinearMap, mapped: Array2<f64>, lift: f64) -> Self {
        let columns = |input: &Input| input.start..input.start + input.rows.ncols();
        let columns = inputs.iter().flat_map(columns).collect();
        let part = Part { columns, map, lift };
        Self {
            rows: part.onto_sphere(mapped.view()),
            part,
        }
    }
}

/// A recipe's views, by what they are for.
#[derive(Default)]
struct Roles<'a> {
    intrinsic: Vec<Input<'a>>,
    outside: Vec<Input<'a>>,
    sizes: Vec<Input<'a>>,
    posture: Option<Input<'a>>,
}

impl<'a> Roles<'a> {
    fn new(recipe: &'a Recipe, views: &'a [ArrayView2<f64>]) -> Self {
        let (mut roles, mut start) = (Self::default(), 0);
        for (view, rows) in recipe.views.iter().zip(views) {
            let input = Input {
                view,
                rows: rows.view(),
                start,
            };
            start += rows.ncols();
            match &view.descriptor {
                ViewSource::LogSize(_) => roles.sizes.push(input),
                ViewSource::Posture(_) if views.len() > 1 => roles.posture = Some(input),
                source if source.changes_with_pose() => roles.outside.push(input),
                _ => roles.intrinsic.push(input),
            }
        }
        roles
    }

    fn kinship(&self) -> Result<Kinship, Error> {
        let is_spectrum = |input: &&Input| {
            matches!(&input.view.descriptor, ViewSource::ShapeDna(dna)
                if dna.values == ValueScale::Logarithmic && dna.normalization != Normalization::None)
        };
        match (self.intrinsic.iter().find(is_spectrum), self.posture) {
            (Some(spectra), Some(postures)) => {
                Kinship::new(spectra.rows.view(), postures.rows.view())
            }
            _ => Ok(Kinship::default()),
        }
    }
}

fn unit_of(rows: ArrayView2<f64>) -> f64 {
    let spread = spread(rows);
    if spread > LEAST_SPREAD { spread } else { 1.0 }
}

/// How much the outside counts, from 0, where 1 is right for a mixed collection.
fn outside_trust(kinship: &Kinship) -> f64 {
    let rigidity = (MOSTLY_BENDING - kinship.bending) / (MOSTLY_BENDING - SOME_BENDING);
    let distrust_of_spectra = kinship.typical_gap / TELLING_GAP;
    rigidity.clamp(0.0, 1.0) * distrust_of_spectra.clamp(1.0, MOST_DISTRUST)
}

/// The weight of the outside that gives [`OUTSIDE_RATIO`] for the median shape. The part whose
/// clusters are tighter so gets more say between clusters.
fn balance(intrinsic: ArrayView2<f64>, outside: ArrayView2<f64>) -> Result<f64, Error> {
    let near_distances = |rows: ArrayView2<f64>| -> Result<Vec<f64>, Error> {
        let step = rows.nrows().div_ceil(MOST_MEASURED);
        let rows = rows.slice(ndarray::s![..;step, ..]);
        let graph = Neighbors::from_vectors(rows, Metric::Euclidean, NEAR)?;
        let near = |shape| mean(graph.row(shape).iter().map(|other| other.distance.into()));
        Ok((0..graph.len())
            .map(|shape| near(shape) + COPY_DISTANCE)
            .collect())
    };
    let (intrinsic, outside) = (near_distances(intrinsic)?, near_distances(outside)?);
    let ratios = intrinsic.iter().zip(&outside).map(|(a, b)| a / b);
    Ok(OUTSIDE_RATIO * quantile(ratios, 0.5))
}
