//! Learns distances. Every method fits a [`LinearMap`]; the learned distance is the Euclidean
//! distance between mapped items.
//!
//! [`Pca`] needs no labels. [`WithinClassWhitening`] learns in closed form from the items that
//! have one, [`Lmnn`] and [`Itml`] refine its result, and [`Mfml`] learns from several views of the
//! same items at once. [`AdaptiveFusion`] fuses several views with no labels, or with some,
//! and [`CosineWhitening`] learns in the same way for one long vector.
//! Items are the rows of an `f32` or `f64` array; the arithmetic and the results are `f64`.
//!
//! ```
//! use isoshape_metric_learning::{Labels, Mfml, ndarray};
//!
//! // The first column tells the classes apart; the second is louder, and noise.
//! let items = ndarray::array![[0.0, 9.0], [0.1, -9.0], [1.0, 8.0], [1.1, -8.0]];
//! let fit = Mfml::default().fit(&[items.view()], &Labels::new(["a", "a", "b", "b"]))?;
//! let mapped = fit.maps[0].apply(items.view())?;
//! let distance = |i, j| (&mapped.row(i) - &mapped.row(j)).pow2().sum();
//! assert!(distance(0, 1) < distance(0, 2));
//! # Ok::<(), isoshape_metric_learning::Error>(())
//! ```

mod adaptive;
mod algebra;
mod contrasts;
mod cosine;
mod error;
mod forces;
mod itml;
mod krylov;
mod lbfgs;
mod linear_map;
mod lmnn;
mod mfml;
mod pairs;
mod pca;
mod prior;
mod scatter;
mod stand_ins;
mod training;
mod whitening;

pub use adaptive::{AdaptiveFit, AdaptiveFusion, AdaptiveView};
pub use contrasts::Contrasts;
pub use cosine::CosineWhitening;
pub use error::Error;
pub use isoshape_numerics::Labels;
pub use itml::Itml;
pub use lbfgs::Convergence;
pub use linear_map::LinearMap;
pub use lmnn::Lmnn;
pub use mfml::{Mfml, MfmlFit};
pub use ndarray;
pub use pca::{Pca, Scaling};
pub use prior::MetricFit;
pub use whitening::WithinClassWhitening;
