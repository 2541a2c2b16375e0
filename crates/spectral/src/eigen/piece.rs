//! The eigenproblem of one connected piece.

use ndarray::{Array2, ArrayView2};

use super::meter::{Meter, Stage};
use crate::factor::{Factor, Pattern, elimination_order};
use crate::simd::Quad;
use crate::sparse::{Symmetric, invert};
use crate::threads::Threads;
use crate::{Error, Laplacian};

/// What the matrices are divided by, so that the solver sees the same numbers in any units.
#[derive(Debug, Clone, Copy)]
pub(super) struct Units {
    pub stiffness: f64,
    pub mass: f64,
}

/// A y = λ B y, with A = S L S and B = S M S for the diagonal S that gives B a unit diagonal.
/// Rows are in elimination order.
pub(super) struct Piece {
    /// The vertex of each row.
    pub vertices: Vec<u32>,
    /// S, which turns y into φ.
    pub scales: Vec<f64>,
    pub stiffness: Symmetric,
    /// `None` for the identity.
    pub mass: Option<Symmetric>,
    /// The zero mode as a column of unit norm, or no column if there is none.
    pub null: Array2<f64>,
    pub pattern: Pattern,
    pub threads: Threads,
    pub meter: Meter,
}

/// Whether the constant function on `vertices` is an eigenvector with the eigenvalue zero.
pub(super) fn has_zero_mode(laplacian: &Laplacian, vertices: &[u32]) -> bool {
    let stiffness = &laplacian.stiffness;
    let balanced = |v: usize| stiffness.row_sum(v).abs() <= 1e-12 * stiffness.diagonal[v];
    laplacian.geometry.is_some() || vertices.iter().all(|&v| balanced(v as usize))
}

impl Piece {
    /// `position` is scratch space with an entry for each vertex of the whole Laplacian.
    pub fn new(
        laplacian: &Laplacian,
        members: &[u32],
        units: Units,
        position: &mut [u32],
        meter: Meter,
    ) -> Result<Self, Error> {
        let order = if members.len() == position.len() {
            elimination_order(&laplacian.stiffness)?
        } else {
            invert(members, position);
            elimination_order(&laplacian.stiffness.select(members, position))?
        };
        let vertices: Vec<u32> = order.iter().map(|&at| members[at as usize]).collect();
        invert(&vertices, position);
        let scale = |&v: &u32| (units.mass / laplacian.mass.diagonal[v as usize]).sqrt();
        let scales: Vec<f64> = vertices.iter().map(scale).collect();
        let scaled = |matrix: &Symmetric, unit: f64| {
            let mut matrix = matrix.select(&vertices, position);
            matrix.scale(1.0 / unit, &scales);
            matrix
        };
        let stiffness = scaled(&laplacian.stiffness, units.stiffness);
        let mass = (!laplacian.mass.is_diagonal()).then(|| scaled(&laplacian.mass, units.mass));
        let root = (laplacian.area_of(members) / units.mass).sqrt();
        let shape = (
            members.len(),
            usize::from(has_zero_mode(laplacian, members)),
        );
        Ok(Self {
            null: Array2::from_shape_fn(shape, |(row, _)| 1.0 / (scales[row] * root)),
            pattern: Pattern::new(&stiffness),
            threads: Threads::for_rows(members.len()),
            vertices,
            scales,
            stiffness,
            mass,
            meter,
        })
    }

    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    /// B x
    pub fn weigh(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.mass
            .as_ref()
            .map_or_else(|| x.to_owned(), |mass| mass.times(x))
    }

    /// Factorises A - shift B, and counts the eigenvalues below the shift, without the zero mode.
    pub fn factorize(&self, shift: f64, factor: &mut Factor) -> Option<usize> {
        self.meter.count(
            Stage::Factors,
            self.pattern.products(),
            self.pattern.bytes(),
        );
        let compute = || factor.compute(&self.pattern, &self.stiffness, self.mass.as_ref(), shift);
        Some(
            self.meter
                .time(Stage::Factors, compute)?
                .saturating_sub(self.null.ncols()),
        )
    }

    /// Solves with a `factor` of this piece, as part of `stage`.
    pub fn solve<const W: usize>(&self, stage: Stage, factor: &Factor, rows: &mut [[Quad; W]]) {
        self.meter.count(
            stage,
            2 * 4 * W * self.pattern.entries(),
            2 * self.pattern.bytes(),
        );
        factor.solve(&self.pattern, rows);
    }

    /// Refuses a caller's matrices if the mass is not positive or the stiffness is negative.
    pub fn check_signs(&self, factor: &mut Factor) -> Result<(), Error> {
        /// Assembly in f32 leaves a negative eigenvalue below this much of the mean diagonal.
        const ROUNDING: f64 = 1e-7;
        if let Some(mass) = &self.mass
            && Factor::default().compute(&self.pattern, mass, None, 0.0) != Some(0)
        {
            return Err(Error::Indefinite("mass is not positive definite"));
        }
        let mean = self.stiffness.diagonal.iter().sum::<f64>() / self.len() as f64;
        let shift = -ROUNDING * mean.max(1.0);
        match factor.compute(&self.pattern, &self.stiffness, self.mass.as_ref(), shift) {
            Some(0) => Ok(()),
            _ => Err(Error::Indefinite("stiffness is not positive semi-definite")),
        }
    }
}
