//! One job of a search: a member of one recipe, on one fold or on all the rows.

use std::sync::Arc;
use std::time::Instant;

use faer::Mat;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::cancel::{CancelToken, Cancelled};
use crate::data::{Dataset, Part, Partition};
use crate::learn::auto::{Fitted, Fitting, Holdout};
use crate::learn::{loss_for, nth_seed};
use crate::math::loss::probabilities;
use crate::math::net::Loss;
use crate::math::stats::{quantile, range, sorted};
use crate::math::temperature::Temperature;
use crate::model::Predictions;
use crate::run::protocol::{LossCurve, Stop};
use crate::run::study::job::{JobRecord, JobUpdate};
use crate::run::study::manifest::Job;
use crate::run::study::measure::Criterion;
use crate::run::study::search::Search;
use crate::run::study::trial::Trial;
use crate::run::study::{Study, StudyError};

impl Study {
    /// Does a job, and leaves its member in the folder.
    pub(in crate::run::study) fn fit_member(
        &self,
        search: &Search,
        job: &Job,
        data: &Dataset,
        token: &CancelToken,
        mut tell: impl FnMut(JobUpdate),
    ) -> Result<JobRecord, StudyError> {
        let entry = job.entries.start;
        let mut last_epoch = None;
        if job.fold >= search.folds {
            let mut reader = self.reader();
            let on_folds = reader
                .finished_trials()?
                .filter(|trial| trial.entry == entry && trial.fold < search.folds);
            last_epoch =
                Some(quantile(&sorted(on_folds.map(|trial| trial.epochs as f64)), 0.5) as u64);
        }
        let observe = |curve: &LossCurve| tell(JobUpdate::Curve(entry, curve));
        let (trial, fitted) = search.fit(job, last_epoch, data, token, observe)?;
        fitted.iter().try_for_each(|fitted| self.write_member(job.number, fitted))?;
        Ok(JobRecord::of(vec![trial]))
    }
}

/// Where a fold lacks a rare label, the label's indicator differs only in the blanks, which hold its
/// mean. That trace would be scaled up into an input, and the label itself to hundreds of deviations.
fn level_absent_labels(fold: &mut Mat<f64>, all: &Mat<f64>) {
    const TRACE: f64 = 0.1;
    for column in 0..all.ncols() {
        let values = fold.col_as_slice_mut(column);
        let (low, high) = range(values.iter().copied());
        let (lowest, highest) = range(all.col(column).iter().copied());
        let is_two_valued = || values.iter().all(|value| [low, high].contains(value));
        if high - low < TRACE * (highest - lowest) && is_two_valued() {
            values.fill(low);
        }
    }
}

impl Search {
    /// A final member trains for `last_epoch`, the median of the folds' best epochs.
    /// A recipe that fails gives no member.
    fn fit(
        &self,
        job: &Job,
        last_epoch: Option<u64>,
        data: &Dataset,
        token: &CancelToken,
        mut observe: impl FnMut(&LossCurve),
    ) -> Result<(Trial, Option<Fitted>), Cancelled> {
        let began = Instant::now();
        let recipe = self.recipes[job.entries.start];
        let (fit, held_out) = self.rows(job.fold, data);
        let mut fold = data.restricted(&Partition { fit, ..Partition::default() });
        level_absent_labels(&mut fold.train.inputs, &data.train.inputs);
        let held_out = data.train.select(&held_out);
        let loss = loss_for(&data.codec);
        // The seed does not depend on which other recipes take part.
        let seed = nth_seed(data.sampling.seed, 100 * recipe as usize + job.fold);

        let mut curve = LossCurve::default();
        let fitting = Fitting {
            data: &fold,
            fit: fold.train.as_rows(),
            holdout: Holdout { rows: held_out.as_rows(), in_second_half: &halves(&held_out.units) },
            loss,
            last_epoch,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            token,
            observe: &mut |epoch, error| {
                curve.push(epoch, error);
                observe(&curve);
            },
        };
        let fitted = recipe.fit(self.table_size(data), fitting)?;

        let mut trial = Trial::unbegun(job.entries.start, job, seed);
        trial.seconds = began.elapsed().as_secs_f64();
        let Some(Fitted { member, epoch, answers }) = &fitted else {
            token.check()?;
            trial.failure = Some(format!("`{recipe}` found no finite fit"));
            return Ok((trial, None));
        };
        trial.stop = Stop::Epochs;
        trial.epochs = *epoch;
        trial.weights = member.number_count();
        trial.loss = if loss == Loss::Mse { "scaled MSE" } else { "Brier score" }.into();
        trial.curve = Arc::new(curve);
        if !held_out.is_empty() {
            let predicted = Predictions::decode(as_in_blend(answers, &held_out, loss), &data.codec);
            let (error, _) = Criterion::of(data).score(&predicted, &held_out, data);
            trial.errors.validation = Some(error).filter(|error| error.is_finite());
            trial.error_rate = data
                .codec
                .labels()
                .map(|_| Criterion::ErrorRate.score(&predicted, &held_out, data).0);
        }
        Ok((trial, fitted))
    }
}

/// Logits are ranked as they would enter a blend: at their best temperature.
fn as_in_blend(answers: &Mat<f64>, rows: &Part, loss: Loss) -> Mat<f64> {
    if loss == Loss::Mse {
        return answers.clone();
    }
    let temperature =
        Temperature::fit(answers.as_ref(), rows.targets.as_ref(), rows.weights.as_deref());
    probabilities(temperature.apply(answers.as_ref()).as_ref())
}

/// Whether each row is in the second half. The rows of a unit lie together, and stay together.
fn halves(units: &[u32]) -> Vec<bool> {
    let mut halves = Vec::with_capacity(units.len());
    for unit in units.chunk_by(|a, b| a == b) {
        let is_second = 2 * halves.len() + unit.len() > units.len();
        halves.resize(halves.len() + unit.len(), is_second);
    }
    halves
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_unit_is_in_both_halves() {
        assert_eq!(halves(&[7, 2, 2, 2, 2, 5]), [false, false, false, false, false, true]);
        assert_eq!(halves(&[4, 4, 1, 1, 1]), [false, false, true, true, true]);
    }
}
