//! Makes a classifier's logits as confident as its held-out answers warrant.
//!
//! ```text
//! logit′ = scale·logit + shift of the class
//! ```
//!
//! It is temperature scaling (Guo and others, 2017) with a bias, fitted by Newton's method.

use faer::{Mat, MatRef};

use super::linalg::centred;
use super::loss::{mean_loss, probabilities};
use super::net::{Loss, Net, Rows};
use super::stats::mean;
use super::vector::{plus, squared_norm};

/// Of Newton's method, and of each step until it lowers the loss.
const MOST_STEPS: usize = 30;
const MOST_HALVINGS: i32 = 12;
/// Logits that deviate by more than this give probabilities of 0 and 1, which have no curvature.
const SATURATED: f64 = 20.0;

/// What holds a fit back.
struct Restraint {
    /// Of a normal prior at no change, on the scale and on the gap between two shifts.
    precision: f64,
    /// A negative scale would turn chance mistakes into a rule.
    scales: (f64, f64),
    has_shifts: bool,
    /// The share of the loss below which a step's gain ends the fit.
    least_gain: f64,
}

/// The rows that a temperature is fitted to.
struct Fit<'a> {
    /// Their inputs are the logits.
    rows: Rows<'a>,
    restraint: Restraint,
    /// The logit of each class that a change of scale leaves as it is: 0 under a prior, which holds
    /// the shifts there.
    pivots: Vec<f64>,
}

/// A scale for all the outputs, and a shift for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Temperature {
    pub scale: f64,
    pub shifts: Vec<f64>,
}

impl Temperature {
    /// The map that only multiplies.
    pub fn scaling(scale: f64, outputs: usize) -> Self {
        Self { scale, shifts: vec![0.0; outputs] }
    }

    /// The map with the least log loss on these rows. Platt's softened targets keep its scale finite
    /// where no answer is wrong.
    pub fn fit(logits: MatRef<f64>, targets: MatRef<f64>, weights: Option<&[f64]>) -> Self {
        let (rows, classes) = logits.shape();
        let softened = Mat::from_fn(rows, classes, |row, class| {
            (rows as f64 * targets[(row, class)] + 1.0 / classes as f64) / (rows as f64 + 1.0)
        });
        let restraint = Restraint {
            precision: 0.0,
            scales: (0.0, f64::MAX),
            has_shifts: true,
            least_gain: 1e-5,
        };
        // Scaling about the mean logits leaves the shifts nearly as they should be.
        let pivots = logits.col_iter().map(|logits| mean(logits.iter())).collect();
        let rows = Rows { inputs: logits, targets: softened.as_ref(), weights, cells: None };
        Fit { rows, restraint, pivots }.best()
    }

    /// The same under a prior at no change, so that a few rows cannot do harm, and with shifts only
    /// for two classes. `classes` has each row's true class.
    pub fn fit_cautiously(logits: MatRef<f64>, classes: &[f64], weights: Option<&[f64]>) -> Self {
        let is_true = |row: usize, class: usize| f64::from(classes[row] == class as f64);
        let targets = Mat::from_fn(logits.nrows(), logits.ncols(), is_true);
        let restraint = Restraint {
            precision: 0.3_f64.powi(-2),
            scales: (0.1, 4.0),
            has_shifts: logits.ncols() == 2,
            least_gain: 1e-12,
        };
        let rows = Rows { inputs: logits, targets: targets.as_ref(), weights, cells: None };
        Fit { rows, restraint, pivots: vec![0.0; logits.ncols()] }.best()
    }

    /// Maps each row of outputs.
    pub fn apply(&self, outputs: MatRef<f64>) -> Mat<f64> {
        let cell = |row, k: usize| self.scale * outputs[(row, k)] + self.shifts[k];
        Mat::from_fn(outputs.nrows(), outputs.ncols(), cell)
    }

    /// Makes the map part of a net's linear last layer.
    pub fn apply_to(&self, net: &mut Net) {
        for ((on_hidden, bias, on_inputs), shift) in net.output_units_mut().zip(&self.shifts) {
            for weight in on_hidden.iter_mut().chain(on_inputs) {
                *weight *= self.scale;
            }
            *bias = *bias * self.scale + shift;
        }
    }
}

impl Fit<'_> {
    fn best(&self) -> Temperature {
        let mut map = self.start();
        let mut cost = self.cost(&map);
        for _ in 0..MOST_STEPS {
            let step = self.newton_step(&map);
            let attempts =
                (0..MOST_HALVINGS).map(|halvings| self.moved(&map, &step, 0.5_f64.powi(halvings)));
            let better =
                attempts.map(|next| (self.cost(&next), next)).find(|(next, _)| *next < cost);
            let Some((next_cost, next)) = better else { break };
            map = next;
            if next_cost > cost * (1.0 - self.restraint.least_gain) {
                break;
            }
            cost = next_cost;
        }
        map
    }

    /// No change, or for saturated logits the map that gives them a deviation of 1.
    fn start(&self) -> Temperature {
        let (gaps, _) = centred(self.rows.inputs.transpose());
        let deviation = (gaps.squared_norm_l2() / (gaps.nrows() * gaps.ncols()) as f64).sqrt();
        let scale = if deviation > SATURATED { deviation.recip() } else { 1.0 };
        Temperature::scaling(scale, self.pivots.len())
    }

    /// The mean log loss, with the prior's share of it.
    fn cost(&self, map: &Temperature) -> f64 {
        let change = (map.scale - 1.0).powi(2) / 2.0 + squared_norm(&map.shifts);
        mean_loss(Loss::CrossEntropy, map.apply(self.rows.inputs).as_ref(), self.rows)
            + self.restraint.precision * change / self.rows.inputs.nrows() as f64
    }

    /// With the shifts' curvature taken as diagonal, so that many classes cost little.
    fn newton_step(&self, map: &Temperature) -> Temperature {
        let Self { rows, restraint, pivots } = self;
        let Restraint { precision, scales: (least, most), has_shifts, .. } = *restraint;
        // Each is a slope and a curvature, which begin as the prior's.
        let mut of_scale = [precision * (map.scale - 1.0), precision];
        let of_shift = |shift: &f64| [2.0 * precision * shift, (2.0 * precision).max(1.0)];
        let mut of_shifts: Vec<[f64; 2]> = map.shifts.iter().map(of_shift).collect();
        let shares = probabilities(map.apply(rows.inputs).as_ref());
        for row in 0..shares.nrows() {
            let weight = rows.weight(row);
            let mut expected = 0.0;
            for (class, of_shift) in of_shifts.iter_mut().enumerate() {
                let p = shares[(row, class)];
                let z = rows.inputs[(row, class)] - pivots[class];
                let error = weight * (p - rows.targets[(row, class)]);
                of_shift[0] += error;
                of_shift[1] += 2.0 * weight * p * (1.0 - p);
                of_scale[0] += error * z;
                of_scale[1] += weight * p * z * z;
                expected += p * z;
            }
            of_scale[1] -= weight * expected * expected;
        }
        let wanted = (-of_scale[0] / of_scale[1].max(1e-12)).clamp(-5.0, 5.0);
        let is_at_limit = map.scale == if wanted < 0.0 { least } else { most };
        let scale = if is_at_limit { 0.0 } else { wanted };
        let shift = |([slope, curvature], pivot): (&[f64; 2], &f64)| {
            if has_shifts { -slope / curvature - scale * pivot } else { 0.0 }
        };
        Temperature { scale, shifts: of_shifts.iter().zip(pivots).map(shift).collect() }
    }

    fn moved(&self, map: &Temperature, step: &Temperature, share: f64) -> Temperature {
        let (least, most) = self.restraint.scales;
        let scale = (map.scale + share * step.scale).clamp(least, most);
        Temperature { scale, shifts: plus(&map.shifts, share, &step.shifts) }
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
        for (boldness, bias, level) in
            [(4.0, 2.0, 0.0), (100.0, 0.0, 0.0), (1.0, 300.0, 0.0), (1.0, 0.0, 300.0)]
        {
            let logit = |row, class| level + class as f64 * (boldness * odds(row) + bias);
            let logits = Mat::from_fn(3000, 2, logit);
            let mapped =
                Temperature::fit(logits.as_ref(), targets.as_ref(), None).apply(logits.as_ref());
            for row in [0, 1000, 2000] {
                assert!(
                    (mapped[(row, 1)] - mapped[(row, 0)] - odds(row)).abs() < 0.03,
                    "{boldness}, {bias}, {level}"
                );
            }
        }
    }

    #[test]
    fn a_classifier_that_is_twice_too_sure_has_its_logits_halved() {
        // It gives odds of 9 to 1, and is right 3 times in 4.
        let rows = 8000;
        let logits = Mat::from_fn(rows, 2, |row, class| f64::from(row % 2 == class) * 9f64.ln());
        let class = |row: usize| ((row + usize::from(row % 8 < 2)) % 2) as f64;
        let map = Temperature::fit_cautiously(
            logits.as_ref(),
            &Vec::from_iter((0..rows).map(class)),
            None,
        );
        assert!((map.scale - 0.5).abs() < 0.005 && (map.shifts[1] - map.shifts[0]).abs() < 1e-9);
    }

    #[test]
    fn a_cautious_fit_to_no_rows_changes_nothing() {
        assert_eq!(
            Temperature::fit_cautiously(Mat::zeros(0, 2).as_ref(), &[], None),
            Temperature::scaling(1.0, 2)
        );
    }

    #[test]
    fn a_cautious_fit_to_a_rare_class_ends_where_the_slopes_vanish() {
        let odds = |row: usize| 1.0 - row as f64 / 20.0;
        let logits = Mat::from_fn(200, 2, |row, class| class as f64 * odds(row));
        let classes = Vec::from_iter((0..200).map(|row| f64::from(row < 24 && row % 5 != 4)));
        let map = Temperature::fit_cautiously(logits.as_ref(), &classes, None);
        let shares = probabilities(map.apply(logits.as_ref()).as_ref());
        let mut by_scale = (map.scale - 1.0) / 0.09;
        let mut by_shift = (map.shifts[1] - map.shifts[0]) / 0.09;
        for (row, class) in classes.iter().enumerate() {
            by_scale += (shares[(row, 1)] - class) * odds(row);
            by_shift += shares[(row, 1)] - class;
        }
        assert!(by_scale.abs() < 1e-3 && by_shift.abs() < 1e-3, "{by_scale}, {by_shift}");
    }
}
