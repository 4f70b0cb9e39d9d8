//! Permutation importance: the loss that is added when an input is shuffled among the rows.

use faer::{Mat, MatRef};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::{Variable, has_influences, sample_rows};
use crate::data::{Codec, Dataset};
use crate::math::stats::mean;
use crate::model::{Model, Predictions, Truth};

/// Each input is shuffled among this many rows, or more where the inputs are few.
const SHUFFLED_ROWS: usize = 1000;
const SHUFFLED_CELLS: usize = 40_000;
/// Fewer rows than this take their values from the training rows, and not from each other.
const FEWEST_TO_SHUFFLE: usize = 20;
/// Few rows are shuffled more often, towards this many answers.
const ANSWERS: usize = 300;
const SHUFFLES: std::ops::RangeInclusive<usize> = 3..=30;

/// What shuffling one input does to one target.
pub struct Importance {
    /// The rise in the RMSE or the log loss.
    pub added_loss: f64,
    /// Over the rows.
    pub standard_error: f64,
}

/// What shuffling did to some rows, for each variable and then each target. Those of several folds
/// add up.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Shuffles(Vec<Vec<LossSums>>);

/// Over the rows: their count, their loss, and what shuffling added to it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct LossSums {
    rows: f64,
    loss: f64,
    rise: f64,
    squared_rise: f64,
}

impl Shuffles {
    /// Shuffles each variable in turn among a sample of these rows.
    pub(super) fn of(
        model: &Model,
        inputs: MatRef<f64>,
        actual: MatRef<f64>,
        training: MatRef<f64>,
    ) -> Self {
        if !has_influences(&model.codec) || inputs.nrows() == 0 {
            return Self::default();
        }
        let most = SHUFFLED_ROWS.max(SHUFFLED_CELLS / inputs.ncols());
        let donors = if inputs.nrows() < FEWEST_TO_SHUFFLE { training } else { inputs };
        let [inputs, actual, donors] = [inputs, actual, donors].map(|all| sample_rows(all, most));
        let truth = Truth::unweighted(&model.codec, actual.as_ref());
        let intact = model.predict(inputs.as_ref());
        let count = (ANSWERS / inputs.nrows()).clamp(*SHUFFLES.start(), *SHUFFLES.end());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let of_variable = |variable: Variable| {
            let shuffle = |_| model.predict(variable.shuffled(&inputs, &donors, &mut rng).as_ref());
            let shuffled = Vec::from_iter((0..count).map(shuffle));
            (0..actual.ncols()).map(|at| LossSums::of(&intact, &shuffled, truth, at)).collect()
        };
        Self(Variable::all(&model.codec).into_iter().map(of_variable).collect())
    }

    /// Of the rows that a fold's model scores, in the order of the variables of the `whole` run. A
    /// fold lacks any that did not vary in it.
    pub fn of_fold(model: &Model, data: &Dataset, whole: &Codec) -> Self {
        let [inputs, actual] = [&data.fold.inputs, &data.fold.actual].map(Mat::as_ref);
        let own = Self::of(model, inputs, actual, data.train.inputs.as_ref());
        let variables = Variable::all(&model.codec);
        let sums = |variable: Variable| {
            let place = variables.iter().position(|own| own.name == variable.name);
            place.and_then(|place| own.0.get(place)).cloned().unwrap_or_default()
        };
        Self(if own.is_empty() {
            vec![]
        } else {
            Variable::all(whole).into_iter().map(sums).collect()
        })
    }

    /// Those of several folds as one. None if any has none, as in a checkpoint of format 2.
    pub fn pooled<'a>(folds: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let mut pooled = Vec::<Vec<LossSums>>::new();
        for fold in folds {
            if fold.is_empty() {
                return None;
            }
            pooled.resize(fold.0.len(), Vec::new());
            for (totals, targets) in pooled.iter_mut().zip(&fold.0) {
                totals.resize(totals.len().max(targets.len()), LossSums::default());
                totals.iter_mut().zip(targets).for_each(|(total, sums)| total.add(sums));
            }
        }
        (!pooled.is_empty()).then_some(Self(pooled))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn importance(&self, variable: usize, target: usize, codec: &Codec) -> Importance {
        let sums = self.0.get(variable).and_then(|targets| targets.get(target));
        sums.copied().unwrap_or_default().importance(codec.labels().is_some())
    }
}

impl Variable<'_> {
    /// The rows, each with this variable taken from another of the `donors`.
    fn shuffled(
        &self,
        inputs: &Mat<f64>,
        donors: &Mat<f64>,
        rng: &mut Xoshiro256PlusPlus,
    ) -> Mat<f64> {
        let mut order = Vec::from_iter(0..donors.nrows());
        order.shuffle(rng);
        Mat::from_fn(inputs.nrows(), inputs.ncols(), |row, feature| {
            let is_own = self.features.contains(&feature);
            if is_own {
                donors[(order[row % order.len()], feature)]
            } else {
                inputs[(row, feature)]
            }
        })
    }
}

impl LossSums {
    fn of(intact: &Predictions, shuffled: &[Predictions], truth: Truth, target: usize) -> Self {
        let mut sums = Self::default();
        for row in (0..truth.actual.nrows()).filter(|&row| !truth.actual[(row, target)].is_nan()) {
            let loss = truth.row_loss(intact, row, target);
            let after = mean(shuffled.iter().map(|answers| truth.row_loss(answers, row, target)));
            let rise = after - loss;
            sums.add(&Self { rows: 1.0, loss, rise, squared_rise: rise * rise });
        }
        sums
    }

    fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        self.loss += other.loss;
        self.rise += other.rise;
        self.squared_rise += other.squared_rise;
    }

    fn importance(self, is_log_loss: bool) -> Importance {
        let rows = self.rows.max(1.0);
        let rise = self.rise / rows;
        let variance = (self.squared_rise - rows * rise * rise) / (rows - 1.0).max(1.0);
        let standard_error = (variance / rows).sqrt().max(0.0);
        if is_log_loss {
            return Importance { added_loss: rise, standard_error };
        }
        // From the MSE to its root, whose slope is 1 / (2 RMSE).
        let mse = self.loss / rows;
        let rmse = (mse + rise).max(0.0).sqrt();
        Importance {
            added_loss: rmse - mse.sqrt(),
            standard_error: (standard_error / (2.0 * rmse)).max(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    #[test]
    fn importance_is_the_rise_in_rmse() {
        let actual = mat![[0.0], [0.0], [f64::NAN]];
        let intact = Predictions::numbers(mat![[1.0], [-1.0], [9.0]]);
        let shuffled = Predictions::numbers(mat![[1.0], [7.0], [0.0]]);
        let codec = crate::learn::dataset("x,y\n0,2\n1,3").codec;
        let truth = Truth::unweighted(&codec, actual.as_ref());
        let importance = LossSums::of(&intact, &[shuffled], truth, 0).importance(false);
        // The RMSE goes from 1 to 5, and the squares rise by 0 and 48.
        assert_eq!(importance.added_loss, 4.0);
        assert!((importance.standard_error - 2.4).abs() < 1e-12);
    }
}
