//! Families of algorithms against answers that are known from theory. Steps that were worked by
//! hand are tested in each algorithm's own file.

use super::*;
use crate::math::vector::{dot, norm, plus};

fn least_squares(run: &Bench) -> Vec<f64> {
    Net::least_squares(run.fit.data()).weights
}

#[test]
fn conjugate_gradients_end_on_a_quadratic_in_as_many_steps_as_weights() {
    for name in ["cgf", "cgp", "cgb"] {
        let run = Bench::new(name, quadratic(5, 1)).after(5);
        assert!(norm(&run.point.gradient) > 1e-5, "{name} had too easy a problem");
        let run = run.after(1);
        assert_near(&run.point.weights, &least_squares(&run), 1e-8, name);
    }
}

#[test]
fn with_exact_searches_the_quasi_newton_methods_are_conjugate_gradients() {
    let conjugate = Bench::new("cgf", quadratic(5, 1)).after(4).point.weights;
    for name in ["bfg", "oss", "lbfgs"] {
        let run = Bench::new(name, quadratic(5, 1)).with("beta", 0.001).after(4);
        assert_near(&run.point.weights, &conjugate, 1e-8, name);
        let run = run.after(2);
        assert_near(&run.point.weights, &least_squares(&run), 1e-8, name);
    }
}

#[test]
fn a_search_meets_the_strong_wolfe_conditions() {
    for name in ["cgp", "lbfgs"] {
        let mut run = Bench::new(name, parabola(1));
        for epoch in 0..50 {
            let from = run.point.clone();
            run.step();
            let step = plus(&run.point.weights, -1.0, &from.weights);
            let slope = dot(&from.gradient, &step);
            assert!(run.point.loss <= from.loss + 0.001 * slope, "{name} {epoch}");
            assert!(dot(&run.point.gradient, &step).abs() <= -run.setting("beta") * slope);
        }
    }
}

#[test]
fn at_a_minimum_there_is_no_step() {
    for name in ["scg", "cgf", "cgp", "cgb", "bfg", "oss", "lbfgs"] {
        let mut run = Bench::new(name, quadratic(3, 1));
        assert!((0..500).any(|_| run.step() == Outcome::NoStep), "{name}");
        assert_near(&run.point.weights, &least_squares(&run), 1e-6, name);
    }
}

#[test]
fn one_pass_of_the_filter_on_a_linear_net_is_least_squares() {
    let run =
        Bench::new("ekf", quadratic(3, 2)).with("covariance", 1e7).with("drift", 0.0).after(1);
    assert_near(&run.point.weights, &least_squares(&run), 1e-6, "ekf");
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
