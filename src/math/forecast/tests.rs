//! Series whose futures are known.

use std::f64::consts::TAU;

use faer::Mat;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::*;
use crate::cancel::CancelToken;
use crate::math::optim::{self, Objective, Optimizer};
use crate::math::stats::mean;

fn noise(seed: u64, rows: usize) -> Vec<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..rows).map(|_| rng.sample(StandardNormal)).collect()
}

fn fitted(past: Past, horizon: usize, periods: &[usize]) -> Forecaster {
    let mut optimizer = Optimizer::new(optim::all().find(|info| info.name == "br").unwrap());
    optimizer.set("warm_up", 3.0).unwrap();
    let training = NetTraining { units: 4, optimizer, epochs: 25, seed: 1 };
    let spec = ForecastSpec {
        horizon,
        periods: periods.into(),
        seeks_year: true,
        ..ForecastSpec::default()
    };
    let token = CancelToken::default();
    let members = Members::fit(&[past], &spec, &training, &token).unwrap();
    Forecaster::calibrate(members, &[past], &spec, &training, &token).unwrap()
}

fn worst_error(forecast: &[f64], actual: &[f64]) -> f64 {
    forecast.iter().zip(actual).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn a_season_that_grows_with_its_trend_is_found_and_carried_on() {
    let shocks = noise(1, 132);
    let value = |t: usize| {
        (100.0 + 3.0 * t as f64) * (1.0 + 0.3 * (TAU * t as f64 / 12.0).sin() + 0.01 * shocks[t])
    };
    let values: Vec<f64> = (0..132).map(value).collect();
    assert_eq!(find_period(&values), 12);
    assert_eq!(find_period(&shocks), 1);
    let none = Mat::zeros(132, 0);
    let past = Past { values: &values[..120], inputs: none.as_ref(), days: None };
    let forecaster = fitted(past, 12, &[12]);
    assert_eq!(forecaster.members.linear.power, Power::Log);
    assert!(worst_error(&forecaster.forecast(past, 12, None).values, &values[120..]) < 25.0);
}

#[test]
fn the_net_learns_a_curved_effect_of_an_input_and_its_gradient_is_right() {
    let shocks = noise(2, 210);
    let inputs = Mat::from_fn(210, 1, |t, _| (t as f64 * 2.3).sin());
    let values: Vec<f64> =
        (0..210).map(|t| 20.0 * inputs[(t, 0)].powi(2) - 5.0 + 0.2 * shocks[t]).collect();
    let past = Past { values: &values[..200], inputs: inputs.as_ref(), days: None };
    let forecaster = fitted(past, 10, &[]);
    assert!(worst_error(&forecaster.forecast(past, 10, None).values, &values[200..]) < 1.5);

    let residuals = Residuals::of(&forecaster.members.linear, &[past]);
    let token = CancelToken::default();
    let net = residuals.starting_net(3, 1);
    let mut objective = residuals.objective(&net.shape, &token);
    let w = noise(3, net.weights.len());
    let mut gradient = w.clone();
    objective.gradient(&w, &mut gradient).unwrap();
    for j in 0..w.len() {
        let [above, below] = [1e-6, -1e-6].map(|shift| {
            let mut w = w.clone();
            w[j] += shift;
            objective.loss(&w).unwrap()
        });
        assert!(((above - below) / 2e-6 - gradient[j]).abs() < 1e-6);
    }
}

#[test]
fn ninety_percent_intervals_hold_about_that_share_of_random_walks() {
    let none = Mat::zeros(66, 0);
    let inside = |seed: u64| {
        let mut level = 0.0;
        let walk = noise(seed, 66).into_iter().map(|step| {
            level += step;
            level
        });
        let values: Vec<f64> = walk.collect();
        let past = Past { values: &values[..60], inputs: none.as_ref(), days: None };
        let bounds = fitted(past, 6, &[]).forecast(past, 6, Some(0.9)).bounds;
        bounds.iter().zip(&values[60..]).filter(|((low, high), y)| (low..=high).contains(y)).count()
    };
    let share = (0..80).map(inside).sum::<usize>() as f64 / 480.0;
    assert!((0.84..=0.96).contains(&share), "{share}");
}

#[test]
fn degenerate_series_give_finite_forecasts() {
    let none = Mat::zeros(1100, 0);
    let doubling: Vec<f64> = (0..40).map(|t| 2f64.powi(t)).collect();
    let cases = [
        vec![5.0; 30],
        vec![0.0; 30],
        vec![1.0, 2.0, 3.0],
        [0.0, 0.0, 0.0, 7.0].repeat(9),
        doubling,
    ];
    for values in cases {
        let past = Past { values: &values, inputs: none.as_ref(), days: None };
        let forecaster = fitted(past, 3, &[4]);
        assert!(forecaster.fits(0), "{values:?}");
        let forecast = forecaster.forecast(past, 1000, Some(0.9));
        let bounds = forecast.bounds.iter().flat_map(|(low, high)| [low, high]);
        assert!(forecast.values.iter().chain(bounds).all(|value| value.is_finite()), "{values:?}");
    }
}

/// Five years and some weeks of daily `values` from a Monday, and the forecast of the rest.
fn daily(values: &[f64], known: usize) -> (Forecaster, Vec<f64>) {
    let none = Mat::zeros(values.len(), 0);
    let days = Some(Days { first: 0, weekdays: 0b111_1111 });
    let past = Past { values: &values[..known], inputs: none.as_ref(), days };
    let forecaster = fitted(past, 30, &[7]);
    let forecast = forecaster.forecast(past, values.len() - known, None).values;
    (forecaster, forecast)
}

#[test]
fn daily_rows_keep_their_year_and_the_days_that_stood_out() {
    let truth = |day: usize| {
        let date = Days::MONDAY + jiff::Span::new().days(day as i64);
        let is_fourth_thursday = day % 7 == 3 && (22..=28).contains(&date.day());
        let is_holiday =
            (date.month(), date.day()) == (12, 25) || (date.month() == 11 && is_fourth_thursday);
        let course = 30.0 * (TAU * day as f64 / 365.25).sin();
        course - 10.0 * f64::from(day % 7 > 4) - 40.0 * f64::from(is_holiday)
    };
    let values = Vec::from_iter(noise(4, 2200).iter().enumerate().map(|(day, e)| truth(day) + e));
    let (_, forecast) = daily(&values, 2110);
    assert!(worst_error(&forecast, &Vec::from_iter((2110..2200).map(truth))) < 5.0);
}

#[test]
fn random_walks_seldom_get_a_yearly_course() {
    let has_course = |&seed: &u64| {
        let walk = noise(seed, 1100).into_iter().scan(0.0, |level, step| {
            *level += step;
            Some(*level)
        });
        let days = Days { first: 0, weekdays: 0b111_1111 };
        let pattern = year::YearlyPattern::of(&Vec::from_iter(walk), days);
        pattern.is_some_and(|pattern| (0..30).all(|row| pattern.at(row) != 0.0))
    };
    assert!((0..60).filter(has_course).count() <= 7);
}

#[test]
fn under_a_root_or_a_log_the_forecast_is_still_the_mean() {
    let none = Mat::zeros(630, 0);
    let sales: fn(f64) -> f64 = |draw| if draw > 0.8 { 9.0 } else { 0.0 };
    for (power, of_draw) in [(Power::Root, sales), (Power::Log, f64::exp)] {
        let values = Vec::from_iter(noise(5, 600).into_iter().map(of_draw));
        let past = Past { values: &values, inputs: none.as_ref(), days: None };
        let forecaster = fitted(past, 14, &[]);
        assert_eq!(forecaster.members.linear.power, power);
        let ratio = mean(forecaster.forecast(past, 14, None).values) / mean(&values);
        assert!((0.85..1.15).contains(&ratio), "{power:?}: {ratio}");
    }
}
