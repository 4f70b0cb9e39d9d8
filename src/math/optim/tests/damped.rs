//! lm and br.

use rand_distr::StandardNormal;

use super::*;

#[test]
fn both_forms_take_the_same_steps() {
    let start = curve(40, 70, 1, |x| (5.0 * x).sin());
    let lm = Bench::new("lm", start.clone());
    let br = Bench::new("br", start).with("matlab", 1.0);
    for dual in [lm.clone(), lm.with("decay", 0.01), br] {
        let dual = dual.with("mu", 10.0);
        let mut normal = dual.clone();
        normal.fit.hides_jacobian = true;
        let [dual, normal] = [dual, normal].map(|run| run.after(4));
        assert!(dual.fit.gauss_newton_passes == 0 && normal.fit.gauss_newton_passes >= 4);
        assert_near(&dual.point.weights, &normal.point.weights, 1e-8, "the dual form");
    }
}

#[test]
fn an_accepted_step_costs_one_product_and_one_gradient() {
    let run = Bench::new("lm", quadratic(3, 2));
    assert_eq!(run.fit.passes + 2, run.after(1).fit.passes);
    let br = Bench::new("br", curve(5, 21, 1, f64::sin)).with("matlab", 1.0);
    assert_eq!(br.after(6).fit.gauss_newton_passes, 1 + 6);
}

#[test]
fn a_singular_system_is_a_failed_trial() {
    let (mut fit, weights) = quadratic(3, 1);
    fit.inputs.fill(1.0);
    let mut run = Bench::new("lm", (fit, weights)).with("mu", 1e-20);
    assert_eq!(run.step(), Outcome::Moved);
    assert!(run.setting("mu") > 1e-19);
}

/// A run whose first attempts overshoot: a unit far out on its flat tail, and next to no damping.
fn too_bold() -> Bench {
    let shape = shape(1, &[(1, Activation::Tansig)]);
    let fit = Fit::new(shape, Mat::zeros(3, 1), Mat::full(3, 1, 0.5));
    Bench::new("lm", (fit, vec![3.0; 2])).with("mu", 1e-9)
}

#[test]
fn a_held_mu_gets_one_trial() {
    let mut run = too_bold();
    run.optimizer.hold("mu", true).unwrap();
    let before = run.stored();
    let passes = run.fit.passes;
    assert_eq!(run.step(), Outcome::Refused);
    assert_eq!((run.stored(), run.fit.passes), (before, passes + 2));
}

#[test]
fn lifting_the_mu_limit_lets_training_go_on() {
    let mut run = too_bold().with("mu_max", 1e-8);
    let start = run.point.clone();
    assert_eq!((run.step(), &run.point), (Outcome::MuLimit, &start));
    run.optimizer.lift();
    assert_eq!(run.step(), Outcome::Moved);

    let before = run.stored();
    run.optimizer.lift();
    assert_eq!(run.stored(), before);
}

#[test]
fn br_finds_the_noise_level_and_does_not_overfit() {
    const NOISE: f64 = 0.1;
    let mut rng = Rng::seed_from_u64(3);
    let mut noise_squares = 0.0;
    let truth = |x: f64| (2.0 * x).sin();
    let noisy = curve(20, 100, 1, |x| {
        let noise = NOISE * rng.sample::<f64, _>(StandardNormal);
        noise_squares += noise * noise;
        truth(x) + noise
    });
    let [br, lm] = ["br", "lm"].map(|name| Bench::new(name, noisy.clone()).after(200));

    let [("gamk", gamma), ("ssX", _)] = br.optimizer.figures()[..] else { panic!("no figures") };
    assert!((4.0..15.0).contains(&gamma), "{gamma} of 61 weights");
    let variance = 100.0 * br.point.loss / (100.0 - gamma);
    assert_near(&[variance / (noise_squares / 100.0)], &[1.0], 0.1, "the noise's variance");

    let (mut clean, _) = curve(20, 333, 1, truth);
    let [br, lm] = [br, lm].map(|run| clean.loss(&run.point.weights).unwrap());
    assert!(br < 0.2 * NOISE * NOISE && 3.0 * br < lm, "br {br}, lm {lm}");
}

#[test]
fn br_that_was_stored_with_no_choice_of_steps_keeps_trainbrs() {
    let stored = r#"(algorithm: Br(estimate: None), settings: {"mu": 0.05}, held: [])"#;
    assert_eq!(ron().from_str::<Optimizer>(stored).unwrap().get("matlab"), Some(1.0));
    let new = ron().to_string(&Bench::new("br", parabola(1)).optimizer).unwrap();
    assert_eq!(ron().from_str::<Optimizer>(&new).unwrap().get("matlab"), Some(0.0));
}
