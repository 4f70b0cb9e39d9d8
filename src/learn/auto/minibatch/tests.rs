//! The f32 passes against the f64 member that they make.

use faer::Mat;
use pulp::Scalar;
use rand::SeedableRng;

use super::*;
use crate::math::loss::row_loss;
use crate::math::net::Loss;

const HYPER: MinibatchSettings = MinibatchSettings {
    layers: 2,
    units: 20,
    bins: 4,
    epochs: 1,
    batch: 11,
    dropout: 0.0,
    decay: 0.0,
    sparsity: 0.0,
    scale_rate: 1.0,
    warps: true,
    least_gain: None,
};

/// Two graded columns and an indicator, and three classes.
fn table() -> (Mat<f64>, Mat<f64>) {
    let cell = |row: usize, a| [(row as f64).sin(), (row % 2) as f64, (row as f64).sqrt()][a];
    (Mat::from_fn(11, 3, cell), Mat::from_fn(11, 3, |row, k| f64::from(row % 3 == k)))
}

/// A net that has left its start, where the last layer is 0, with the gradient of all the rows.
#[inline(always)]
fn after_three_steps<S: Simd>(simd: S, rows: Rows, loss: Loss) -> TrainingNet {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut network = TrainingNet::new(HYPER, rows, loss, &mut rng);
    let examples = network.examples(rows);
    let batch = Vec::from_iter(0..11);
    for _ in 0..3 {
        network.differentiate(simd, &examples, &batch, &mut rng);
        network.update(0.1);
    }
    network.differentiate(simd, &examples, &batch, &mut rng);
    network
}

#[test]
fn the_f32_gradient_is_that_of_the_f64_member() {
    let (inputs, targets) = table();
    let rows = Rows::new(inputs.as_ref(), targets.as_ref());
    // The squared error is halved and summed over the 3 outputs.
    for (loss, factor) in [(Loss::Mse, 1.5), (Loss::CrossEntropy, 1.0)] {
        let mut network = after_three_steps(Scalar, rows, loss);
        let gradients: Vec<_> = network.parameters().map(|p| p.gradient.to_vec()).collect();
        let snapshot = network.snapshot();
        let mut loss_at = |group: usize, at: usize, by: f32| {
            let mut moved = snapshot.clone();
            moved[group][at] += by;
            let (curves, net) = network.export(&moved).unwrap();
            let outputs = Member::new(vec![FeatureMap::Curves(curves)], net).predict(rows.inputs);
            let each = (0..11).map(|row| row_loss(loss, outputs.as_ref(), rows, row));
            factor * each.sum::<f64>() / 11.0
        };
        for (group, gradient) in gradients.iter().enumerate() {
            assert!(gradient.iter().any(|slope| slope.abs() > 1e-3));
            for (at, &slope) in gradient.iter().enumerate().step_by(gradient.len() / 37 + 1) {
                let expected = (loss_at(group, at, 0.01) - loss_at(group, at, -0.01)) / 0.02;
                assert!((f64::from(slope) - expected).abs() < 2e-4, "{loss:?} {group} {at}");
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_width_of_the_registers_changes_no_bit() {
    let (inputs, targets) = table();
    let rows = Rows::new(inputs.as_ref(), targets.as_ref());
    if let (Some(narrow), Some(wide)) = (pulp::x86::V3::try_new(), pulp::x86::V4::try_new()) {
        let expected = after_three_steps(narrow, rows, Loss::CrossEntropy).snapshot();
        assert_eq!(after_three_steps(wide, rows, Loss::CrossEntropy).snapshot(), expected);
    }
}
