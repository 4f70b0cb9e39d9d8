//! Series whose futures are known.

use std::f64::consts::TAU;

use faer::Mat;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::*;
use crate::cancel::CancelToken;
use crate::math::optim::{self, Objective, Optimizer};

fn noise(seed: u64, rows: usize) -> Vec<f64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..rows).map(|_| rng.sample(StandardNormal)).collect()
}

fn fitted(past: Past, horizon: usize, periods: &[usize]) -> Forecaster {
    let mut optimizer = Optimizer::new(optim::all().find(|info| info.name == "br").unwrap());
    optimizer.set("warm_up", 3.0).unwrap();
    let training = NetTraining { units: 4, optimizer, epochs: 25, seed: 1 };
    let spec = ForecastSpec { horizon, periods: periods.into(), ..ForecastSpec::default() };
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
    let past = Past { values: &values[..120], inputs: none.as_ref() };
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
    let past = Past { values: &values[..200], inputs: inputs.as_ref() };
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
        let past = Past { values: &values[..60], inputs: none.as_ref() };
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
        let past = Past { values: &values, inputs: none.as_ref() };
        let forecaster = fitted(past, 3, &[4]);
        assert!(forecaster.fits(0), "{values:?}");
        let forecast = forecaster.forecast(past, 1000, Some(0.9));
        let bounds = forecast.bounds.iter().flat_map(|(low, high)| [low, high]);
        assert!(forecast.values.iter().chain(bounds).all(|value| value.is_finite()), "{values:?}");
    }
}
