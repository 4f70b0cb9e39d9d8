//! Each remaining algorithm against an answer that is known from theory or worked by hand.

use super::*;
use crate::optim::vector::{dot, norm, plus};

fn least_squares(run: &Run) -> Vec<f64> {
    Net::least_squares(run.fit.data()).weights
}

/// The loss (b − 1)² of a lone bias b, which starts at 0.
fn bowl(algorithm: &str) -> Run {
    let shape = shape(1, &[(1, Activation::Purelin)]);
    Run::new(algorithm, (Fit::new(shape, Mat::zeros(3, 1), Mat::ones(3, 1)), vec![0.0; 2]))
}

#[track_caller]
fn assert_path(mut run: Run, biases: &[f64]) {
    let step = |_| {
        run.step();
        run.point.weights.iter().sum()
    };
    let path: Vec<f64> = biases.iter().map(step).collect();
    assert_near(&path, biases, 1e-8, run.optimizer.info().name);
}

#[test]
fn conjugate_gradients_end_on_a_quadratic_in_as_many_steps_as_weights() {
    for name in ["cgf", "cgp", "cgb"] {
        let run = Run::new(name, quadratic(5, 1)).after(5);
        assert!(norm(&run.point.gradient) > 1e-5, "{name} had too easy a problem");
        let run = run.after(1);
        assert_near(&run.point.weights, &least_squares(&run), 1e-8, name);
    }
}

#[test]
fn with_exact_searches_the_quasi_newton_methods_are_conjugate_gradients() {
    let conjugate = Run::new("cgf", quadratic(5, 1)).after(4).point.weights;
    for name in ["bfg", "oss", "lbfgs"] {
        let run = Run::new(name, quadratic(5, 1)).with("beta", 0.001).after(4);
        assert_near(&run.point.weights, &conjugate, 1e-8, name);
        let run = run.after(2);
        assert_near(&run.point.weights, &least_squares(&run), 1e-8, name);
    }
}

#[test]
fn a_search_meets_the_strong_wolfe_conditions() {
    for name in ["cgp", "lbfgs"] {
        let mut run = Run::new(name, parabola(1));
        for epoch in 0..50 {
            let from = run.point.clone();
            run.step();
            let step = plus(&run.point.weights, -1.0, &from.weights);
            let slope = dot(&from.gradient, &step);
            assert!(run.point.loss <= from.loss + 0.001 * slope, "{name} {epoch}");
            assert!(dot(&run.point.gradient, &step).abs() <= -run.knob("beta") * slope);
        }
    }
}

#[test]
fn at_a_minimum_there_is_no_step() {
    for name in ["scg", "cgf", "cgp", "cgb", "bfg", "oss", "lbfgs"] {
        let mut run = Run::new(name, quadratic(3, 1));
        assert!((0..500).any(|_| run.step() == Outcome::NoStep), "{name}");
        assert_near(&run.point.weights, &least_squares(&run), 1e-6, name);
    }
}

#[test]
fn one_pass_of_the_filter_on_a_linear_net_is_least_squares() {
    let run = Run::new("ekf", quadratic(3, 2)).with("covariance", 1e7).with("drift", 0.0).after(1);
    assert_near(&run.point.weights, &least_squares(&run), 1e-6, "ekf");
}

#[test]
fn sgd_adds_momentum_to_each_step() {
    let run = bowl("sgd").with("lr", 0.1).with("momentum", 0.5);
    assert_path(run.clone(), &[0.2, 0.46, 0.698]);
    // The three rows are alike, so row by row one epoch takes those three steps.
    assert_path(run.clone().with("batch", 1.0), &[0.698]);
    assert_path(run.with("batch", 2.0), &[0.46]);
}

#[test]
fn decay_acts_in_every_batch() {
    let run = bowl("sgd").with("lr", 0.1).with("momentum", 0.0).with("decay", 1.0);
    assert_path(run.with("batch", 1.0), &[0.392]);
}

#[test]
fn adam_corrects_its_moments_for_their_start_at_zero() {
    // The gradients are −2 and −1.
    let mean = (0.9 * 0.1 * 2.0 + 0.1) / (1.0 - 0.9 * 0.9);
    let square: f64 = (0.999 * 0.001 * 4.0 + 0.001) / (1.0 - 0.999 * 0.999);
    assert_path(bowl("adam").with("lr", 0.5), &[0.5, 0.5 + 0.5 * mean / square.sqrt()]);
}

#[test]
fn irprop_undoes_an_overshoot_only_if_the_loss_rose() {
    assert_path(bowl("irprop").with("delta0", 0.5), &[0.5, 1.1, 1.1, 0.8]);
    assert_path(bowl("irprop").with("delta0", 0.9), &[0.9, 1.98, 0.9, 1.44]);
}

#[test]
fn quickprop_jumps_to_the_bottom_of_a_parabola_within_reach() {
    assert_path(bowl("quickprop").with("lr", 0.75), &[1.5, 1.0]);
    assert_path(bowl("quickprop"), &[0.2, 0.2 + 1.75 * 0.2 + 0.1 * 1.6]);
}

#[test]
fn dbd_raises_a_rate_by_addition_and_cuts_it_by_a_share() {
    assert_path(bowl("dbd").with("lr", 0.25), &[0.5, 0.5 + 0.26]);
    assert_path(bowl("dbd").with("lr", 0.75), &[1.5, 1.5 - 0.6]);
}

#[test]
fn annealing_at_a_held_temperature_has_boltzmanns_mean_loss() {
    // Under exp(−E/T) a quadratic in one variable has the mean T/2.
    let mut run = bowl("anneal").with("temperature", 0.01);
    run.optimizer.hold("temperature", true).unwrap();
    run = run.after(200);
    let losses = (0..10_000).map(|_| {
        run.step();
        run.point.loss
    });
    assert_near(&[losses.sum::<f64>() / 10_000.0], &[0.005], 0.0005, "the mean loss");
}
