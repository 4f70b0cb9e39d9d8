//! Makes a recipe's logits as confident as its held-out answers warrant.
//!
//! ```text
//! logit′ = scale·logit + shift of the class
//! ```
//!
//! It is temperature scaling (Guo and others, 2017) with a bias, on Platt's softened targets, which
//! keep the scale finite where no answer is wrong.

use faer::{Mat, MatRef};

use super::loss::{log_total, mean_loss};
use super::net::{Loss, Net};

/// Of Newton's method, and of each step until it lowers the loss.
const MOST_STEPS: usize = 30;
const MOST_HALVINGS: i32 = 12;

/// A scale for all of a recipe's outputs, and a shift for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Temperature {
    scale: f64,
    shifts: Vec<f64>,
}

impl Temperature {
    /// The map that only multiplies.
    pub fn scaling(scale: f64, outputs: usize) -> Self {
        Self { scale, shifts: vec![0.0; outputs] }
    }

    /// The map with the least log loss on these rows.
    pub fn fit(logits: MatRef<f64>, targets: MatRef<f64>, weights: Option<&[f64]>) -> Self {
        let (rows, classes) = logits.shape();
        let softened = Mat::from_fn(rows, classes, |row, class| {
            (rows as f64 * targets[(row, class)] + 1.0 / classes as f64) / (rows as f64 + 1.0)
        });
        let loss_of = |mapped: &Mat<f64>| {
            mean_loss(Loss::CrossEntropy, mapped.as_ref(), softened.as_ref(), weights)
        };
        let mut map = Self::scaling(1.0, classes);
        let mut mapped = logits.to_owned();
        let mut loss = loss_of(&mapped);
        for _ in 0..MOST_STEPS {
            let step = Self::newton_step(logits, mapped.as_ref(), softened.as_ref(), weights);
            let mut trials = (0..MOST_HALVINGS).map(|halvings| {
                let next = map.moved(&step, 0.5_f64.powi(halvings));
                let mapped = next.apply(logits);
                (loss_of(&mapped), next, mapped)
            });
            let better = trials.find(|(next_loss, ..)| *next_loss < loss);
            let Some((next_loss, next, next_mapped)) = better else { break };
            let has_settled = next_loss > loss * (1.0 - 1e-5);
            loss = next_loss;
            map = next;
            mapped = next_mapped;
            if has_settled {
                break;
            }
        }
        map
    }

    /// With the shifts' curvature taken as diagonal, so that many classes cost little.
    fn newton_step(
        logits: MatRef<f64>,
        mapped: MatRef<f64>,
        targets: MatRef<f64>,
        weights: Option<&[f64]>,
    ) -> Self {
        let (rows, classes) = logits.shape();
        // Scaling about the mean logits leaves the shifts nearly as they should be.
        let means: Vec<f64> = logits.col_iter().map(|logits| logits.sum() / rows as f64).collect();
        // Each is a slope and a curvature.
        let mut of_scale = [0.0, 1e-12];
        let mut of_shifts = vec![[0.0, 1.0]; classes];
        for row in 0..rows {
            let weight = weights.map_or(1.0, |all| all[row]);
            let total = log_total(mapped, row);
            let mut expected = 0.0;
            for (class, of_shift) in of_shifts.iter_mut().enumerate() {
                let p = (mapped[(row, class)] - total).exp();
                let z = logits[(row, class)] - means[class];
                let error = weight * (p - targets[(row, class)]);
                of_shift[0] += error;
                of_shift[1] += 2.0 * weight * p * (1.0 - p);
                of_scale[0] += error * z;
                of_scale[1] += weight * p * z * z;
                expected += p * z;
            }
            of_scale[1] -= weight * expected * expected;
        }
        let scale = (-of_scale[0] / of_scale[1].max(1e-12)).clamp(-5.0, 5.0);
        let shift =
            |([slope, curvature], mean): (&[f64; 2], f64)| -slope / curvature - scale * mean;
        Self { scale, shifts: of_shifts.iter().zip(means).map(shift).collect() }
    }

    /// A negative scale would turn a member's chance mistakes into a rule.
    fn moved(&self, step: &Self, share: f64) -> Self {
        let shifts = self.shifts.iter().zip(&step.shifts).map(|(shift, by)| shift + share * by);
        Self { scale: (self.scale + share * step.scale).max(0.0), shifts: shifts.collect() }
    }

    /// Maps each row of outputs.
    pub fn apply(&self, outputs: MatRef<f64>) -> Mat<f64> {
        let cell = |row, k: usize| self.scale * outputs[(row, k)] + self.shifts[k];
        Mat::from_fn(outputs.nrows(), outputs.ncols(), cell)
    }

    /// Makes the map part of a net's linear last layer.
    pub fn apply_to(&self, net: &mut Net) {
        let sizes = net.shape.sizes();
        let bias = sizes[sizes.len() - 2];
        let unit_size = bias + 1 + if net.shape.has_linear() { sizes[0] } else { 0 };
        for (unit, shift) in net.weights.rchunks_mut(unit_size).zip(self.shifts.iter().rev()) {
            for weight in unit.iter_mut() {
                *weight *= self.scale;
            }
            unit[bias] += shift;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bold_and_biased_logits_are_put_right() {
        // The second class has 5%, 20% and 50% of three kinds of row.
        let chance = |row: usize| [0.05_f64, 0.2, 0.5][row / 1000];
        let is_second = |row: usize| ((row % 1000) as f64) < 1000.0 * chance(row);
        let targets = Mat::from_fn(3000, 2, |row, class| f64::from(is_second(row) == (class == 1)));
        let odds = |row: usize| (chance(row) / (1.0 - chance(row))).ln();
        let logits = Mat::from_fn(3000, 2, |row, class| class as f64 * (4.0 * odds(row) + 2.0));
        let mapped =
            Temperature::fit(logits.as_ref(), targets.as_ref(), None).apply(logits.as_ref());
        for row in [0, 1000, 2000] {
            assert!((mapped[(row, 1)] - mapped[(row, 0)] - odds(row)).abs() < 0.03);
        }
    }
}
