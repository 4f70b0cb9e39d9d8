//! The several forecasts that a forecaster blends.

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::linear::{Adjusted, LinearModel, Past};
use super::residuals::SCORE_GAIN;
use super::smoothing::{damped_trend, seasonal_naive, theta};
use crate::math::net::Net;
use crate::math::stats::{deviation, differences, mean};

/// Autoregression, a damped trend and Theta, first without the net and then with it.
pub const MEMBERS: usize = 2 * WITHOUT_NET;
/// How many of the members come first, and have no net.
pub const WITHOUT_NET: usize = 3;

/// A linear model and the net that adds to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Members {
    pub linear: LinearModel,
    pub net: Net,
    /// What an output of 1 stands for.
    pub gain: f64,
}

impl Members {
    /// Each member's forecast, on the transformed scale.
    pub fn forecasts(&self, past: Past, steps: usize) -> [Vec<f64>; MEMBERS] {
        let linear = &self.linear;
        let past = past.newest(linear.window());
        let rows = past.values.len() + steps;
        let effects: Vec<f64> = (0..rows).map(|row| linear.effect(past, row)).collect();
        let plain = Remainder::of(linear, past, &effects);
        let [auto, damped, theta] = plain.forecasts(steps);
        let [net_auto, net_damped, net_theta] = if linear.drive.is_empty() {
            let extra = |lagged: &[f64]| self.net_on_lags(1, |_| lagged.to_vec())[0];
            let path = linear.autoregression.forecast(&plain.adjusted.remainder, steps, extra);
            [plain.restored(path), damped.clone(), theta.clone()]
        } else {
            Remainder::of(linear, past, &self.effects_with_net(past, rows)).forecasts(steps)
        };
        [auto, damped, theta, net_auto, net_damped, net_theta]
    }

    /// What the net adds to the autoregression's score, on rows with these values at the lags.
    fn net_on_lags(&self, rows: usize, lagged: impl Fn(usize) -> Vec<f64>) -> Vec<f64> {
        let mut features = Mat::zeros(rows, self.net.shape.inputs());
        for (row, features) in features.row_iter_mut().enumerate() {
            for (x, score) in features.iter_mut().zip(lagged(row)) {
                *x = score * SCORE_GAIN;
            }
        }
        self.net.predict(features.as_ref()).col(0).iter().map(|y| self.gain * y).collect()
    }

    /// The effects of the inputs, linear and through the net, on the first `rows` rows.
    fn effects_with_net(&self, past: Past, rows: usize) -> Vec<f64> {
        let drive = &self.linear.drive;
        if drive.is_empty() {
            return vec![0.0; rows];
        }
        let inputs = Mat::from_fn(rows, drive.len(), |row, tap| past.input(row, &drive[tap]));
        let extra = self.net.predict(inputs.as_ref());
        // Whitening hides a constant from training, so the net's own mean is arbitrary.
        let centre = mean(&extra.col_as_slice(0)[..past.values.len()]);
        let effect = |row| self.linear.effect(past, row) + self.gain * (extra[(row, 0)] - centre);
        (0..rows).map(effect).collect()
    }

    /// Each known value as the autoregression and the net fit it from the rows before. The seasons
    /// come from all the rows, so this is no forecast.
    pub fn fitted(&self, past: Past) -> Vec<f64> {
        let LinearModel { autoregression: model, drive, .. } = &self.linear;
        let effects = self.effects_with_net(past, past.values.len());
        let remainder = Remainder::of(&self.linear, past, &effects).adjusted.remainder;
        let scores = model.scores(&remainder);
        let rows = scores.values.len();
        let mut extra = vec![0.0; rows];
        if drive.is_empty() {
            extra = self.net_on_lags(rows, |row| model.lagged(&scores, row));
        }
        let mut values = self.linear.transformed(past);
        let mut errors = Vec::new();
        for (row, at) in (past.values.len() - rows..past.values.len()).enumerate() {
            let score = model.predict(&model.lagged(&scores, row)) + extra[row];
            let before = if model.differenced { remainder[at - 1] } else { 0.0 };
            errors.push(before + scores.value_of(score) - remainder[at]);
            values[at] += errors[row];
        }
        let variance = deviation(&errors).powi(2);
        values.into_iter().map(|value| self.linear.answer(value, variance)).collect()
    }

    /// Seasonal naive, a damped trend and Theta, in the series' own units. They see no inputs.
    pub fn baselines(&self, past: Past, steps: usize) -> [Vec<f64>; 3] {
        let linear = &self.linear;
        let past = past.newest(linear.window());
        let no_effects = vec![0.0; past.values.len() + steps];
        let [_, damped, theta] = Remainder::of(linear, past, &no_effects).forecasts(steps);
        let restored = |path: Vec<f64>| path.into_iter().map(|y| linear.power.invert(y)).collect();
        [seasonal_naive(past.values, linear.season(), steps), restored(damped), restored(theta)]
    }

    /// The usual size of a series' change over a season, on the transformed scale. Errors are
    /// measured in it, so that large and small series count alike.
    pub fn unit(&self, past: Past) -> f64 {
        let values = self.linear.transformed(past.newest(self.linear.window()));
        let season = if values.len() > 2 * self.linear.season() { self.linear.season() } else { 1 };
        let change = mean(differences(&values, season).into_iter().map(f64::abs));
        let level = values.last().map_or(0.0, |value| value.abs());
        change.max(1e-9 * level).max(1e-150)
    }
}

/// A series without its inputs' effects and its seasons.
struct Remainder<'a> {
    linear: &'a LinearModel,
    adjusted: Adjusted,
    effects_ahead: Vec<f64>,
}

impl<'a> Remainder<'a> {
    fn of(linear: &'a LinearModel, past: Past, effects: &[f64]) -> Self {
        let (then, ahead) = effects.split_at(past.values.len());
        let values = linear.transformed(past).into_iter().zip(then).map(|(y, effect)| y - effect);
        let adjusted = linear.adjusted(past, values.collect());
        Self { linear, adjusted, effects_ahead: ahead.to_vec() }
    }

    fn restored(&self, mut path: Vec<f64>) -> Vec<f64> {
        for (step, value) in path.iter_mut().enumerate() {
            *value += self.adjusted.season_ahead(step) + self.effects_ahead[step];
        }
        path
    }

    fn forecasts(&self, steps: usize) -> [Vec<f64>; WITHOUT_NET] {
        let LinearModel { power, floor, autoregression, .. } = self.linear;
        let remainder = &self.adjusted.remainder;
        // A straight line in logarithms is growth without end, so trends are drawn in the
        // series' own units.
        let smoothed = |smooth: fn(&[f64], usize) -> Vec<f64>| {
            let values: Vec<f64> = remainder.iter().map(|&value| power.invert(value)).collect();
            smooth(&values, steps).into_iter().map(|value| power.apply(value, *floor)).collect()
        };
        let auto = autoregression.forecast(remainder, steps, |_| 0.0);
        [auto, smoothed(damped_trend), smoothed(theta)].map(|path| self.restored(path))
    }
}
