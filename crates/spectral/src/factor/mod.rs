//! Sparse LDLᵀ without pivoting, in panels of four columns.
//!
//! A row of a panel is one SIMD register, and so is a row of four right-hand sides. Factorising and
//! solving then share one kernel, with one index for every sixteen multiplications.

#![expect(
    clippy::needless_range_loop,
    reason = "the kernels index small matrices"
)]

mod numeric;
mod ordering;
mod pattern;
mod solve;
mod split;

pub(crate) use numeric::Factor;
pub(crate) use ordering::elimination_order;
pub(crate) use pattern::Pattern;
