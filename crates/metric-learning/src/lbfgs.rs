//! L-BFGS (Nocedal 1980), with backtracking so that an objective may be infinite off its domain.

use std::collections::VecDeque;

use ndarray::Array1;
use serde::{Deserialize, Serialize};

const MEMORY: usize = 10;
/// Progress is judged over this many steps, since a single one can be short by chance.
const WINDOW: usize = 5;

/// How an optimisation went.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Convergence {
    /// Whether the objective settled before the limit on iterations. The map is usable either way.
    pub converged: bool,
    /// The objective at the start and after each step. Empty if the labels had nothing to teach.
    pub objective: Vec<f64>,
}

impl Convergence {
    /// The number of steps taken.
    pub fn iterations(&self) -> usize {
        self.objective.len().saturating_sub(1)
    }

    pub(crate) fn nothing_to_learn() -> Self {
        Self {
            converged: true,
            objective: Vec::new(),
        }
    }
}

/// Lowers `evaluate`, which gives a value and a gradient, by moving `x`. Stops when a step gains
/// less than the share `tolerance` of the value.
pub(crate) fn minimize(
    x: &mut Array1<f64>,
    iterations: usize,
    tolerance: f64,
    evaluate: impl Fn(&Array1<f64>) -> (f64, Array1<f64>),
) -> Convergence {
    let (mut value, mut gradient) = evaluate(x);
    let mut objective = vec![value];
    // Steps s, changes y of the gradient, and s·y.
    let mut history: VecDeque<(Array1<f64>, Array1<f64>, f64)> = VecDeque::new();
    for _ in 0..iterations {
        let mut direction = -&gradient;
        let mut alphas = Vec::with_capacity(MEMORY);
        for (s, y, sy) in history.iter().rev() {
            let alpha = s.dot(&direction) / sy;
            direction.scaled_add(-alpha, y);
            alphas.push(alpha);
        }
        direction *= match history.back() {
            Some((_, y, sy)) => sy / y.dot(y),
            None => 0.1 * (x.dot(x) / gradient.dot(&gradient)).sqrt(),
        };
        for ((s, y, sy), alpha) in history.iter().zip(alphas.iter().rev()) {
            let beta = y.dot(&direction) / sy;
            direction.scaled_add(alpha - beta, s);
        }
        let slope = gradient.dot(&direction);
        let lengths = (0..20).map(|tries| 0.4_f64.powi(tries));
        let accepted = lengths.take_while(|_| slope < 0.0).find_map(|length| {
            let step = &direction * length;
            let (next, gradient) = evaluate(&(&*x + &step));
            (next <= value + 1e-4 * length * slope).then_some((step, next, gradient))
        });
        // No step goes down: the minimum is reached, to rounding.
        let Some((step, next, next_gradient)) = accepted else {
            return Convergence {
                converged: value.is_finite(),
                objective,
            };
        };
        *x += &step;
        let change = &next_gradient - &gradient;
        let curvature = step.dot(&change);
        if curvature > 1e-10 * (step.dot(&step) * change.dot(&change)).sqrt() {
            if history.len() == MEMORY {
                history.pop_front();
            }
            history.push_back((step, change, curvature));
        }
        (value, gradient) = (next, next_gradient);
        objective.push(value);
        let earlier = objective.iter().rev().nth(WINDOW);
        if earlier.is_some_and(|earlier| earlier - value <= WINDOW as f64 * tolerance * value.abs())
        {
            return Convergence {
                converged: true,
                objective,
            };
        }
    }
    Convergence {
        converged: false,
        objective,
    }
}

/// The largest gap between the gradient and central differences, over the largest derivative.
#[cfg(test)]
pub(crate) fn gradient_error(
    x: &Array1<f64>,
    evaluate: impl Fn(&Array1<f64>) -> (f64, Array1<f64>),
) -> f64 {
    let gradient = evaluate(x).1;
    let differences = Array1::from_shape_fn(x.len(), |i| {
        let at = |step: f64| {
            let mut x = x.clone();
            x[i] += step;
            evaluate(&x).0
        };
        (at(1e-3) - at(-1e-3)) / 2e-3
    });
    let largest = |a: &Array1<f64>| a.fold(0.0, |most: f64, x| most.max(x.abs()));
    assert!(differences.sum().is_finite() && gradient.sum().is_finite());
    largest(&(&differences - &gradient)) / largest(&differences)
}
