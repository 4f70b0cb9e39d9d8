//! What a forecaster's net learns: the errors of one step that the linear model leaves.
//!
//! Where there are inputs, the net adds to their effects, and its outputs are whitened as the
//! series is. Otherwise it adds to the autoregression. Its tanh units are bounded and the
//! autoregression is stable, so neither way can a forecast run away.

use std::ops::Range;

use faer::Mat;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::linear::{LinearModel, Past, Whitener};
use crate::cancel::{CancelToken, Cancelled, uncancellable};
use crate::math::linalg::{gram, select_rows};
use crate::math::net::{Net, Rows, Shape, Start};
use crate::math::optim::{Objective, Optimizer};
use crate::math::stats::deviation;
use crate::math::vector::dot;

/// The rows of all series together that the net learns from.
const MOST_ROWS: usize = 6000;

/// The net's training rows.
pub struct Residuals {
    /// The net's inputs, one series after another.
    pub features: Mat<f64>,
    /// Where there are inputs: each series' rows, and how they are whitened.
    whiteners: Vec<(Range<usize>, Whitener)>,
    /// With a deviation of 1.
    targets: Vec<f64>,
    /// What a target or an output of 1 stands for.
    pub gain: f64,
}

impl LinearModel {
    /// The number of values that the net reads. With no lags or inputs, it reads the last value.
    pub fn feature_count(&self) -> usize {
        if self.drive.is_empty() { self.autoregression.lags.len().max(1) } else { self.drive.len() }
    }
}

impl Residuals {
    /// What `linear` leaves of the newest rows of each series.
    pub fn of(linear: &LinearModel, series: &[Past]) -> Self {
        let model = &linear.autoregression;
        let width = linear.feature_count();
        let most = (MOST_ROWS / series.len().max(1)).max(30);
        let mut features = Vec::new();
        let mut whiteners = Vec::new();
        let mut targets = Vec::new();
        for &past in series.iter().step_by(series.len().div_ceil(MOST_ROWS / 30).max(1)) {
            if linear.drive.is_empty() {
                let adjusted = linear.adjusted(past, linear.unexplained(past));
                let scores = model.scores(&adjusted.remainder);
                let length = scores.values.len();
                let reach = model.lags.last().map_or(0, |&lag| lag.min(length / 4));
                for row in reach.max(length.saturating_sub(most))..length {
                    let mut lagged = model.lagged(&scores, row);
                    targets.push(scores.values[row] - model.predict(&lagged));
                    lagged.resize(width, 0.0);
                    features.extend(lagged.iter().map(|score| score * SCORE_GAIN));
                }
            } else {
                let past = past.newest(most);
                let length = past.values.len();
                let first = features.len() / width;
                for row in 0..length {
                    features.extend(linear.drive.iter().map(|tap| past.input(row, tap)));
                }
                let whitener = linear.whitener(length);
                targets.extend(whitener.apply(&linear.unexplained(past)));
                whiteners.push((first..first + length, whitener));
            }
        }
        let gain = deviation(&targets).max(1e-150);
        for target in targets.iter_mut() {
            *target /= gain;
        }
        let features = Mat::from_fn(features.len() / width, width, |i, j| features[i * width + j]);
        Self { features, whiteners, targets, gain }
    }

    /// How many errors there are to learn.
    pub fn rows(&self) -> usize {
        self.targets.len()
    }

    /// A net whose units add nothing yet, so that it starts as the linear model.
    pub fn starting_net(&self, units: usize, seed: u64) -> Net {
        let width = self.features.ncols();
        let shape = Shape::shallow(width, units, 1, false);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut net = Net::start(shape, Start::NguyenWidrow, &vec![(-1.0, 1.0); width], &mut rng);
        net.weights[units * (width + 1)..].fill(0.0);
        net
    }

    /// The loss of a net of this shape on them.
    pub fn objective<'a>(&'a self, shape: &'a Shape, token: &'a CancelToken) -> OneStep<'a> {
        OneStep { residuals: self, shape, token }
    }

    /// Trains a net in one go, for up to `epochs` epochs.
    pub fn train(
        &self,
        net: &mut Net,
        mut optimizer: Optimizer,
        epochs: usize,
        token: &CancelToken,
    ) -> Result<(), Cancelled> {
        if self.rows() == 0 {
            return Ok(());
        }
        let mut objective = self.objective(&net.shape, token);
        let point = optimizer.descend(&net.weights, &mut objective, epochs, |_, outcome, _| {
            Ok(!outcome.is_stuck())
        })?;
        if point.loss.is_finite() {
            net.weights = point.weights;
        }
        Ok(())
    }

    fn whitened(&self, column: &[f64]) -> Vec<f64> {
        if self.whiteners.is_empty() {
            return column.to_vec();
        }
        let each = self.whiteners.iter();
        each.flat_map(|(rows, whitener)| whitener.apply(&column[rows.clone()])).collect()
    }
}

/// Brings standard scores to about ±1.
pub const SCORE_GAIN: f64 = 0.4;

/// The net's mean squared error on the residuals.
pub struct OneStep<'a> {
    residuals: &'a Residuals,
    shape: &'a Shape,
    token: &'a CancelToken,
}

impl OneStep<'_> {
    fn errors(&self, w: &[f64]) -> Vec<f64> {
        let features = self.residuals.features.as_ref();
        let outputs = uncancellable(|token| self.shape.forward(w, features, token));
        let outputs = self.residuals.whitened(outputs.col_as_slice(0));
        self.residuals.targets.iter().zip(outputs).map(|(target, output)| target - output).collect()
    }

    fn derivatives(&self, w: &[f64]) -> Mat<f64> {
        let inputs = self.residuals.features.as_ref();
        let targets = Mat::zeros(inputs.nrows(), 1);
        let rows = Rows::new(inputs, targets.as_ref());
        let (plain, _) = self.shape.jacobian(w, rows, &(0..inputs.nrows()).collect::<Vec<_>>());
        let mut whitened = Mat::zeros(self.rows(), w.len());
        for weight in 0..w.len() {
            let column = self.residuals.whitened(plain.col_as_slice(weight));
            whitened.col_as_slice_mut(weight).copy_from_slice(&column);
        }
        whitened
    }
}

fn fill_gradient(derivatives: &Mat<f64>, errors: &[f64], gradient: &mut [f64]) {
    for (weight, slope) in gradient.iter_mut().enumerate() {
        *slope = -2.0 * dot(derivatives.col_as_slice(weight), errors) / errors.len().max(1) as f64;
    }
}

fn mean_square(errors: &[f64]) -> f64 {
    dot(errors, errors) / errors.len().max(1) as f64
}

impl Objective for OneStep<'_> {
    fn rows(&self) -> usize {
        self.residuals.rows()
    }

    fn error_count(&self) -> usize {
        self.residuals.rows()
    }

    fn is_squared_error(&self) -> bool {
        true
    }

    fn token(&self) -> &CancelToken {
        self.token
    }

    fn loss(&mut self, w: &[f64]) -> Result<f64, Cancelled> {
        self.token.check()?;
        Ok(mean_square(&self.errors(w)))
    }

    fn gradient(&mut self, w: &[f64], gradient: &mut [f64]) -> Result<f64, Cancelled> {
        self.token.check()?;
        let errors = self.errors(w);
        fill_gradient(&self.derivatives(w), &errors, gradient);
        Ok(mean_square(&errors))
    }

    fn batch_gradient(&mut self, w: &[f64], batch: &[usize], gradient: &mut [f64]) {
        let (derivatives, errors) = self.jacobian(w, batch);
        fill_gradient(&derivatives, &errors, gradient);
    }

    fn gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled> {
        self.token.check()?;
        Ok(gram(self.derivatives(w)))
    }

    fn jacobian(&mut self, w: &[f64], batch: &[usize]) -> (Mat<f64>, Vec<f64>) {
        let derivatives = self.derivatives(w);
        let errors = self.errors(w);
        let chosen = select_rows(derivatives.as_ref(), batch);
        (chosen, batch.iter().map(|&row| errors[row]).collect())
    }
}
