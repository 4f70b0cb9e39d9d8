//! fastlm, and br on its steps.

use rand_distr::StandardNormal;

use super::*;
use crate::math::optim::cholesky::{Precision, Workspace};
use crate::math::optim::linear_system::LinearSystem;
use crate::math::optim::sample::Sampler;

/// A net from small weights, on rows with inputs uniform on ±1 and a target of y(inputs) and noise.
fn table(
    [rows, inputs, hidden]: [usize; 3],
    seed: u64,
    noise: f64,
    y: impl Fn(&[f64]) -> f64,
) -> (Fit, Vec<f64>) {
    let mut rng = Rng::seed_from_u64(seed);
    let x = Mat::from_fn(rows, inputs, |_, _| rng.random_range(-1.0..1.0));
    let targets = Mat::from_fn(rows, 1, |n, _| {
        let row: Vec<f64> = x.row(n).iter().copied().collect();
        y(&row) + noise * rng.sample::<f64, _>(StandardNormal)
    });
    let shape = shape(inputs, &[(hidden, Activation::Tansig), (1, Activation::Purelin)]);
    let net = Net::start(shape, Start::Glorot, &vec![(-1.0, 1.0); inputs], &mut rng);
    (Fit::new(net.shape, x, targets), net.weights)
}

fn tall() -> (Fit, Vec<f64>) {
    table([20_000, 3, 6], 1, 0.05, |x| (2.0 * x[0]).sin() * x[1] + x[2])
}

#[test]
fn samples_do_most_of_the_work_yet_every_loss_is_exact_and_lower() {
    let mut run = Bench::new("fastlm", tall()).after(1);
    assert_eq!(run.fit.passes, 2, "over all the rows: one at the start, and one for the epoch");
    for _ in 0..5 {
        let before = run.point.loss;
        assert_eq!(run.step(), Outcome::Moved);
        assert!(run.point.loss < before);
        assert_eq!(Point::at(run.point.weights.clone(), &mut run.fit).unwrap(), run.point);
    }
    assert!(run.point.loss < 1.2 * 0.05 * 0.05, "{}", run.point.loss);
}

#[test]
fn sampled_steps_keep_their_bits_through_storing_cancelling_and_threads() {
    for name in ["fastlm", "br"] {
        let expected = Bench::new(name, tall()).after(5).stored();
        let mut run = Bench::new(name, tall());
        for threads in [1, 2, 3, 8, 1] {
            (run.optimizer, run.point, run.rng) = ron().from_str(&run.stored()).unwrap();
            run.fit.cancel_at = Some(run.fit.passes + 1);
            assert_eq!(run.try_step(), Err(Cancelled));
            run.fit.token.reset();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| run.step());
        }
        assert_eq!(run.stored(), expected, "{name}");
    }
}

#[test]
fn neither_samples_nor_f32_limit_the_final_loss() {
    // The columns are powers of one number, so JᵀJ has a condition of about 1e13.
    let inputs = Mat::from_fn(5000, 9, |n, a| (n as f64 / 5000.0).powi(a as i32 + 1));
    let targets = Mat::from_fn(5000, 1, |n, _| inputs[(n, 8)] - 3.0 * inputs[(n, 4)]);
    let fit = Fit::new(shape(9, &[(1, Activation::Purelin)]), inputs, targets);
    let loss = Bench::new("fastlm", (fit, vec![0.0; 10])).after(100).point.loss;
    assert!(loss < 1e-26, "{loss}");
    let loss = Bench::new("fastlm", parabola(1)).after(300).point.loss;
    assert!(loss < 1e-11, "{loss}");
}

#[test]
fn a_sample_holds_a_rare_class_and_a_far_row_and_has_no_bias() {
    let is_rare = |row: usize| row % 5000 == 7;
    let inputs = Mat::from_fn(50_000, 1, |n, _| if n == 99 { 1e3 } else { (n as f64).sin() });
    let targets = Mat::from_fn(50_000, 2, |n, class| f64::from(is_rare(n) == (class == 1)));
    let rows = Rows::new(inputs.as_ref(), targets.as_ref());
    let Sample { rows, factors } =
        Sampler::new(rows.importance()).draw(500, &mut Rng::seed_from_u64(1));
    assert!((7..50_000).step_by(5000).chain([99]).all(|row| rows.contains(&row)));
    let rare = rows.iter().zip(&factors).filter(|&(&row, _)| is_rare(row));
    let rare: f64 = rare.map(|(_, factor)| factor * 100.0).sum();
    assert_near(&[rare / 10.0, factors.iter().sum::<f64>() / 500.0], &[1.0; 2], 0.05, "the counts");
}

#[test]
fn both_forms_solve_and_count_alike_under_a_metric() {
    let (mut fit, weights) = table([20, 6, 5], 1, 0.1, |x| x[0]);
    let metric: Vec<f64> = (0..weights.len()).map(|i| 1.0 + (i % 7) as f64).collect();
    let systems = [
        LinearSystem::primal(&mut fit, &weights, metric.clone(), Precision::Double),
        LinearSystem::primal(&mut fit, &weights, metric.clone(), Precision::Single),
        LinearSystem::dual(&mut fit, &weights, metric),
    ];
    let [exact, rough, dual] = systems.map(|system| {
        let system = system.unwrap().scaled(3.0);
        let mut workspace = Workspace::default();
        let damped = system.damped(0.5, &mut workspace).unwrap();
        let determined = damped.determined(&fit.token).unwrap();
        [damped.solve(&weights), determined, vec![system.mean_curvature()]].concat()
    });
    assert_near(&dual, &exact, 1e-11, "the dual form");
    assert_near(&rough, &exact, 1e-3, "f32");
}

#[test]
fn br_does_not_flatten_a_target_that_has_no_trend() {
    let egg = |x: &[f64]| 2.0 * (4.0 * x[0]).sin() * (4.0 * x[1]).sin();
    for seed in 1..=6 {
        let wave = table([40, 1, 6], seed, 0.05, |x| 1.4 * (7.0 * x[0]).cos());
        for start in
            [wave, table([300, 2, 16], seed, 0.05, egg), table([500, 6, 16], seed, 0.05, egg)]
        {
            let inputs = start.0.inputs.ncols();
            let loss = Bench::new("br", start).after(80).point.loss;
            assert!(loss < 0.2, "{inputs} inputs, seed {seed}: {loss}");
        }
    }
}

#[test]
fn relevance_silences_inputs_that_tell_nothing() {
    let truth = |x: &[f64]| (3.0 * x[0]).sin() + x[1] * x[1];
    let (mut unseen, _) = table([1000, 20, 6], 9, 0.0, truth);
    let [with, without] = [1.0, 0.0].map(|relevance| {
        let run = Bench::new("br", table([200, 20, 6], 1, 0.1, truth)).with("relevance", relevance);
        unseen.loss(&run.after(80).point.weights).unwrap()
    });
    assert!(with < 0.01 && 2.0 * with < without, "{with} and {without}");
}
