//! The blend of the members and its intervals, settled by forecasts from within the known rows.
//!
//! For that backtest the later part of each series is cut into blocks. For each, a whole new model
//! is fitted to the rows before it, so that every error is of a row which its forecast had not seen.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::linear::{ForecastSpec, LinearModel, MOST_ROWS, Past, Power};
use super::members::{MEMBERS, Members, WITHOUT_NET};
use super::residuals::Residuals;
use super::spread::Spread;
use super::year::Days;
use crate::cancel::{CancelToken, Cancelled};
use crate::math::optim::Optimizer;
use crate::math::stats::deviation;
use crate::math::system::MOST_DELAY;
use crate::math::vector::dot;

/// How the net is trained outside a run's own epochs, as in a backtest.
#[derive(Clone)]
pub struct NetTraining {
    pub units: usize,
    pub optimizer: Optimizer,
    pub epochs: usize,
    pub seed: u64,
}

/// Forecasts one column, of one series or of many.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forecaster {
    /// The rows ahead that it was fitted for.
    pub horizon: usize,
    pub members: Members,
    /// Each member's part in the blend. They sum to 1.
    pub shares: [f64; MEMBERS],
    pub spread: Spread,
    /// Whether the series never fell below 0, so that no forecast does.
    pub is_never_negative: bool,
}

/// The rows after the last known one, in the series' own units.
pub struct Forecast {
    pub values: Vec<f64>,
    /// The blend of the members that have no net.
    pub without_net: Vec<f64>,
    /// The lows and highs of the interval that was asked for.
    pub bounds: Vec<(f64, f64)>,
}

impl Members {
    /// The linear model, with a net that is trained for `training.epochs`.
    pub fn fit(
        series: &[Past],
        spec: &ForecastSpec,
        training: &NetTraining,
        token: &CancelToken,
    ) -> Result<Self, Cancelled> {
        let series: Vec<Past> = series.iter().map(|past| past.newest(MOST_ROWS)).collect();
        let linear = LinearModel::fit(&series, spec);
        let residuals = Residuals::of(&linear, &series);
        let mut net = residuals.starting_net(training.units, training.seed);
        if training.units > 0 {
            residuals.train(&mut net, training.optimizer.clone(), training.epochs, token)?;
        }
        Ok(Self { linear, net, gain: residuals.gain })
    }
}

impl Forecaster {
    /// Settles the blend and the intervals of `members`, which were fitted to these series.
    pub fn calibrate(
        members: Members,
        series: &[Past],
        spec: &ForecastSpec,
        training: &NetTraining,
        token: &CancelToken,
    ) -> Result<Self, Cancelled> {
        // Errors on different scales could not be pooled.
        let spec = ForecastSpec { power: Some(members.linear.power), ..spec.clone() };
        let fit = |earlier: &[Past]| Members::fit(earlier, &spec, training, token);
        let backtest = Backtest::run(series, spec.horizon, &members.linear, fit)?;
        let shares = shares(&backtest, spec.horizon);
        let blended = backtest
            .by_origin
            .iter()
            .map(|origin| origin.iter().map(|errors| dot(errors, &shares)).collect::<Vec<_>>());
        let spread = Spread::of(&blended.collect::<Vec<_>>(), backtest.rows, spec.horizon);
        let is_never_negative = series.iter().all(|past| past.values.iter().all(|&y| y >= 0.0));
        Ok(Self { horizon: spec.horizon, members, shares, spread, is_never_negative })
    }

    /// The part of the blend that each of autoregression, a damped trend and Theta has.
    pub fn shares_by_method(&self) -> [f64; WITHOUT_NET] {
        std::array::from_fn(|method| self.shares[method] + self.shares[WITHOUT_NET + method])
    }

    /// For one that was loaded: whether its parts fit together and every number is finite.
    pub fn fits(&self, inputs: usize) -> bool {
        let Members { linear, net, gain } = &self.members;
        let model = &linear.autoregression;
        let (centre, spread) = model.standard.unwrap_or((0.0, 1.0));
        let numbers = [&model.slopes[..], &linear.effects, &self.shares, &[*gain, centre, spread]];
        let is_delay = |delay: &usize| (1..=2 * MOST_DELAY + 1).contains(delay);
        numbers.concat().iter().all(|number| number.is_finite())
            && self.horizon > 0
            && spread > 0.0
            && linear.floor > 0.0
            && model.lags.iter().chain(&linear.periods).all(is_delay)
            && model.lags.len() == model.slopes.len()
            && model.is_stable()
            && linear.drive.len() == linear.effects.len()
            && linear.drive.iter().all(|tap| tap.source < inputs)
            && net.is_finite()
            && (net.shape.inputs(), net.shape.outputs()) == (linear.feature_count(), 1)
            && self.spread.is_sound()
    }

    /// The next `steps` rows, with intervals of this `level`. The inputs of `past` must reach that
    /// far beyond its values.
    pub fn forecast(&self, past: Past, steps: usize, level: Option<f64>) -> Forecast {
        let forecasts = self.members.forecasts(past, steps);
        let blend = |shares: &[f64]| {
            let at = |step: usize| shares.iter().zip(&forecasts).map(|(s, f)| s * f[step]).sum();
            (0..steps).map(at).collect::<Vec<f64>>()
        };
        let is_floored = self.is_never_negative && past.values.iter().all(|&value| value >= 0.0);
        let restore = |value: f64| {
            let value = self.members.linear.power.invert(value);
            if is_floored { value.max(0.0) } else { value }
        };
        let centre = blend(&self.shares);
        let unit = self.members.unit(past);
        let widths = level.into_iter().flat_map(|level| self.spread.half_widths(level));
        let bounds = centre.iter().zip(widths);
        let bounds = bounds.map(|(y, half)| (restore(y - unit * half), restore(y + unit * half)));

        let linear = &self.members.linear;
        // No error is larger than the series' own swing, however far ahead.
        let most = deviation(&linear.transformed(past.newest(linear.window())));
        let answers = |shares: &[f64]| {
            if !linear.gives_means || linear.power == Power::None {
                return blend(shares).into_iter().map(restore).collect();
            }
            let answer = |step: usize, member: usize| {
                // The smoothers work in the series' own units, and so give its mean already.
                let is_median = member.is_multiple_of(WITHOUT_NET);
                let error = if is_median { unit * self.spread.deviation(step + 1) } else { 0.0 };
                linear.answer(forecasts[member][step], error.min(most).powi(2))
            };
            let at =
                |step: usize| (0..shares.len()).map(|own| shares[own] * answer(step, own)).sum();
            (0..steps).map(at).collect()
        };
        Forecast {
            bounds: bounds.collect(),
            without_net: answers(&self.shares_by_method()),
            values: answers(&self.shares),
        }
    }
}

/// Each member's part in the blend, in inverse proportion to a power of its error. The power grows
/// with the evidence, so a short series gets nearly the plain mean, and a long one its best
/// members.
fn shares(backtest: &Backtest, horizon: usize) -> [f64; MEMBERS] {
    let errors = backtest.by_origin.iter().flatten();
    let sizes: [f64; MEMBERS] = std::array::from_fn(|member| {
        errors.clone().map(|errors| errors[member].abs()).sum::<f64>() + 1e-100
    });
    let best = sizes.iter().copied().fold(f64::INFINITY, f64::min);
    let power = 1.5 * (backtest.rows as f64 / horizon as f64).sqrt();
    let weights = sizes.map(|size| (best / size).powf(power.min(12.0)));
    let total: f64 = weights.iter().sum();
    if total.is_normal() {
        weights.map(|weight| weight / total)
    } else {
        [1.0 / MEMBERS as f64; MEMBERS]
    }
}

const BLOCKS: usize = 4;
/// In each block, over all series.
const ORIGINS: usize = 12;
const MOST_SERIES: usize = 60;
const FEWEST_ROWS: usize = 3;

/// One origin's errors, in the series' unit: for each step ahead, each member's.
type OriginErrors = Vec<[f64; MEMBERS]>;

/// The errors of every origin that was tried.
struct Backtest {
    by_origin: Vec<OriginErrors>,
    /// The rows that were forecast, over all series.
    rows: usize,
}

impl Backtest {
    /// `fit` makes a model from the rows before a block. The blocks are fitted side by side.
    pub fn run(
        series: &[Past],
        horizon: usize,
        linear: &LinearModel,
        fit: impl Fn(&[Past]) -> Result<Members, Cancelled> + Sync,
    ) -> Result<Self, Cancelled> {
        let season = linear.season();
        let edge = |past: &Past, block: usize| {
            let length = past.values.len();
            // Two cycles are the least that shows a season.
            let cycle = past.days.filter(|_| linear.has_year).map_or(season, Days::rows_in_a_year);
            let spare = length.saturating_sub(2 * cycle).max(length / 5);
            let tested = (length / 2).min(spare).min(30 * horizon.max(season).max(10));
            (length - tested + tested * block / BLOCKS).max(FEWEST_ROWS).min(length)
        };
        let tested: Vec<Past> =
            series.iter().copied().step_by(series.len().div_ceil(MOST_SERIES).max(1)).collect();
        let each = (ORIGINS * 4 / tested.len().max(4)).max(1);
        let block = |block: usize| {
            let earlier: Vec<Past> =
                series.iter().map(|past| past.until(edge(past, block))).collect();
            let members = fit(&earlier)?;
            let mut by_origin = Vec::new();
            for past in &tested {
                let origins = spaced(edge(past, block)..edge(past, block + 1), each, season);
                by_origin
                    .extend(origins.map(|origin| errors_from(&members, *past, origin, horizon)));
            }
            Ok(by_origin)
        };
        let blocks: Vec<Vec<OriginErrors>> =
            (0..BLOCKS).into_par_iter().map(block).collect::<Result<_, _>>()?;
        let rows = tested.iter().map(|past| past.values.len() - edge(past, 0)).sum();
        Ok(Self { by_origin: blocks.into_iter().flatten().collect(), rows })
    }
}

/// At most `count` evenly spaced origins, which do not all fall at one place in the season.
pub fn spaced(
    rows: std::ops::Range<usize>,
    count: usize,
    season: usize,
) -> impl Iterator<Item = usize> {
    let stride = rows.len().div_ceil(count).max(1);
    rows.step_by(if season > 1 && stride.is_multiple_of(season) { stride + 1 } else { stride })
}

fn errors_from(members: &Members, past: Past, origin: usize, horizon: usize) -> OriginErrors {
    let steps = horizon.min(past.values.len() - origin);
    let forecasts = members.forecasts(past.until(origin), steps);
    // Later rows have a part in the unit, but it only weighs one series against another.
    let unit = members.unit(past);
    let linear = &members.linear;
    let errors = (0..steps).map(|step| {
        let actual = linear.power.apply(past.values[origin + step], linear.floor);
        forecasts.each_ref().map(|forecast| (actual - forecast[step]) / unit)
    });
    errors.collect()
}
