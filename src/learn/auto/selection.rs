//! Which recipes go into a blend, and with what shares.
//!
//! Recipes are picked one at a time, and again and again: each time the one that gives the mean of
//! all picks the lowest loss on held-out rows (Caruana and others, "Ensemble selection from
//! libraries of models", 2004). So a recipe that errs in its own way gets the credit that a ranking
//! would deny it, and a poor one does no harm.
//!
//! The loss is the squared error, or for classes the log loss of temperature-scaled logits. No row
//! both chooses and scores: each half of a net's fold is answered with the epoch that the other
//! half chose, and each fold with the shares that the other folds chose.

use std::ops::Range;

use faer::{Mat, MatRef};

use crate::data::Dataset;
use crate::learn::loss_for;
use crate::math::linalg::select_rows;
use crate::math::loss::mean_loss;
use crate::math::net::{CellRules, Loss, Rows};
use crate::math::stats::{evenly, least};
use crate::math::temperature::Temperature;

const MOST_PICKS: usize = 20;
/// More values than this would change the shares by less than a pick.
const ENOUGH_VALUES: usize = 100_000;
const FEWEST_SAMPLED_ROWS: usize = 2000;

/// The recipes' answers on rows that their members were not fitted to.
pub struct HeldOutAnswers {
    pub loss: Loss,
    pub targets: Mat<f64>,
    pub weights: Option<Vec<f64>>,
    pub cells: Option<CellRules>,
    pub by_recipe: Vec<Mat<f64>>,
}

/// The picks, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    /// For each recipe, the map that its outputs go through.
    pub temperatures: Vec<Temperature>,
    pub picks: Vec<usize>,
}

impl HeldOutAnswers {
    /// For these training rows of `data`.
    pub fn new(data: &Dataset, rows: &[usize], by_recipe: Vec<Mat<f64>>) -> Self {
        let weights = data.train.weights.as_ref();
        Self {
            loss: loss_for(&data.codec),
            targets: select_rows(data.train.targets.as_ref(), rows),
            weights: weights.map(|all| rows.iter().map(|&row| all[row]).collect()),
            cells: data.train.cells.as_ref().map(|cells| cells.select(rows)),
            by_recipe,
        }
    }

    /// The same on some of the rows.
    pub fn at(&self, rows: &[usize]) -> Self {
        Self {
            loss: self.loss,
            targets: select_rows(self.targets.as_ref(), rows),
            weights: self.weights.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect()),
            cells: self.cells.as_ref().map(|cells| cells.select(rows)),
            by_recipe: self
                .by_recipe
                .iter()
                .map(|answers| select_rows(answers.as_ref(), rows))
                .collect(),
        }
    }

    /// The mean loss of some outputs on these rows; infinite if it is no number.
    pub fn loss_of(&self, outputs: MatRef<f64>) -> f64 {
        let (weights, cells) = (self.weights.as_deref(), self.cells.as_ref());
        let rows = Rows { weights, cells, ..Rows::new(outputs, self.targets.as_ref()) };
        let is_plain = self.loss == Loss::Mse && weights.is_none() && cells.is_none();
        // The picks ask for this thousands of times.
        let loss = if is_plain {
            (outputs - &self.targets).squared_norm_l2() / (outputs.nrows() * outputs.ncols()) as f64
        } else {
            mean_loss(self.loss, outputs, rows)
        };
        if loss.is_nan() { f64::INFINITY } else { loss }
    }

    /// The picks up to the one that left the lowest loss. There must be a recipe.
    pub fn select(&self) -> Selection {
        let (rows, outputs) = self.targets.shape();
        let most = (ENOUGH_VALUES / outputs).max(FEWEST_SAMPLED_ROWS);
        let mut selection = self.at(&Vec::from_iter(evenly(rows, most))).pick();
        let mut sum = Mat::<f64>::zeros(rows, outputs);
        let mut lowest = f64::INFINITY;
        let mut best_count = 1;
        for (count, &pick) in (1..).zip(&selection.picks) {
            sum += selection.temperatures[pick].apply(self.by_recipe[pick].as_ref());
            let loss = self.loss_of((&sum / count as f64).as_ref());
            if loss < lowest * (1.0 - 1e-9) {
                lowest = loss;
                best_count = count;
            }
        }
        selection.picks.truncate(best_count);
        selection
    }

    /// The same, by all the rows but those of one fold.
    pub fn select_without(&self, fold: Range<usize>) -> Selection {
        let others = (0..self.targets.nrows()).filter(|row| !fold.contains(row));
        self.at(&Vec::from_iter(others)).select()
    }

    /// Fits each recipe's temperature, and makes all the picks that are allowed.
    fn pick(&self) -> Selection {
        let (rows, outputs) = self.targets.shape();
        let temperature = |answers: &Mat<f64>| match self.loss {
            Loss::Mse => Temperature::scaling(1.0, outputs),
            Loss::CrossEntropy => {
                Temperature::fit(answers.as_ref(), self.targets.as_ref(), self.weights.as_deref())
            }
        };
        let temperatures: Vec<_> = self.by_recipe.iter().map(temperature).collect();
        let mapped = temperatures.iter().zip(&self.by_recipe);
        let mapped: Vec<_> = mapped.map(|(map, answers)| map.apply(answers.as_ref())).collect();

        let mut picks = Vec::new();
        let mut sum = Mat::<f64>::zeros(rows, outputs);
        for count in 1..=MOST_PICKS {
            let losses =
                mapped.iter().map(|next| self.loss_of(((&sum + next) / count as f64).as_ref()));
            let pick = least(losses);
            sum += &mapped[pick];
            picks.push(pick);
        }
        Selection { temperatures, picks }
    }
}

impl Selection {
    /// The mean of the picks, from each recipe's own outputs.
    pub fn mix(&self, by_recipe: &[Mat<f64>]) -> Mat<f64> {
        let mut sum = Mat::zeros(by_recipe[0].nrows(), by_recipe[0].ncols());
        for (recipe, outputs) in by_recipe.iter().enumerate() {
            if self.picks.contains(&recipe) {
                let mapped = self.temperatures[recipe].apply(outputs.as_ref());
                sum += mapped * share_of(recipe, &self.picks);
            }
        }
        sum
    }
}

/// A recipe's share of some picks.
pub fn share_of(recipe: usize, picks: &[usize]) -> f64 {
    picks.iter().filter(|&&pick| pick == recipe).count() as f64 / picks.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opposite_errors_are_paired_and_a_broken_recipe_is_left_out() {
        let answers = HeldOutAnswers {
            loss: Loss::Mse,
            targets: Mat::zeros(1, 1),
            weights: None,
            cells: None,
            by_recipe: [f64::NAN, 1.0, -3.0, 1.5].map(|error| Mat::full(1, 1, error)).into(),
        };
        let selection = answers.select();
        let shares = [0, 1, 2, 3].map(|recipe| share_of(recipe, &selection.picks));
        assert_eq!(shares, [0.0, 0.75, 0.25, 0.0]);
        assert_eq!(selection.mix(&answers.by_recipe)[(0, 0)], 0.0);
    }
}
