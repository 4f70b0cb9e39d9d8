//! The passes against independent answers: plain loops, finite differences and a dense Jacobian.

use faer::Mat;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};

use super::Activation::*;
use super::*;
use crate::cancel::{CancelToken, Cancelled, uncancellable};

/// Runs the body with the best instructions, and with those of lesser processors.
macro_rules! on_every_instruction_set {
    (|$simd:ident| $body:expr) => {
        crate::math::net::lanes::vectorised!(|$simd| $body);
        #[cfg(target_arch = "x86_64")]
        if let Some($simd) = pulp::x86::V3::try_new() {
            $body
        }
        let $simd = pulp::Scalar;
        $body
    };
}
pub(super) use on_every_instruction_set;

const ACTIVATIONS: [Activation; 10] =
    [Tansig, Logsig, Purelin, Satlin, Gaussian, Relu, Silu, SlopedLogsig(1.7), Hardlim, Softmax];

pub fn layers(spec: &[(usize, Activation)]) -> Vec<Layer> {
    spec.iter().map(|&(units, activation)| Layer { units, activation }).collect()
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    let allowed = tolerance * expected.abs().max(1.0);
    assert!((found - expected).abs() <= allowed, "found {found}, expected {expected}");
}

/// A random network with random rows.
pub struct RandomNet {
    pub net: Net,
    pub inputs: Mat<f64>,
    pub targets: Mat<f64>,
    weights: Option<Vec<f64>>,
}

impl RandomNet {
    /// The rows have weights if the seed is odd.
    pub fn new(
        inputs: usize,
        spec: &[(usize, Activation)],
        linear: bool,
        rows: usize,
        seed: u64,
    ) -> RandomNet {
        let rng = &mut Rng::seed_from_u64(seed);
        let shape = Shape::new(inputs, layers(spec), linear).unwrap();
        let mut targets = Mat::from_fn(rows, shape.outputs(), |_, _| rng.random::<f64>());
        if shape.loss_kind() == Loss::CrossEntropy {
            for mut row in targets.row_iter_mut() {
                row /= row.as_ref().sum();
            }
        }
        RandomNet {
            net: Net::start(shape, Start::Uniform(-0.8, 0.8), &vec![(-1.0, 1.0); inputs], rng),
            inputs: Mat::from_fn(rows, inputs, |_, _| rng.random_range(-1.0..1.0)),
            targets,
            weights: (seed % 2 == 1)
                .then(|| (0..rows).map(|_| 2.0 * rng.random::<f64>()).collect()),
        }
    }

    pub fn rows(&self) -> Rows<'_> {
        let inputs = self.inputs.as_ref();
        let targets = self.targets.as_ref();
        Rows { inputs, targets, weights: self.weights.as_deref(), cells: None }
    }

    pub fn gradient(&self) -> (Losses, Vec<f64>) {
        let Net { shape, weights } = &self.net;
        let mut gradient = vec![f64::NAN; weights.len()];
        (
            uncancellable(|token| shape.gradient(weights, self.rows(), &mut gradient, token)),
            gradient,
        )
    }

    fn loss(&self, w: &[f64]) -> Losses {
        uncancellable(|token| self.net.shape.loss(w, self.rows(), token))
    }

    fn gauss_newton(&self) -> Mat<f64> {
        uncancellable(|token| self.net.shape.gauss_newton(&self.net.weights, self.rows(), token))
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// One row's outputs and their derivatives by the weights, in plain loops.
    fn plain_row(&self, row: usize) -> (Vec<f64>, Mat<f64>) {
        let count = self.net.weights.len();
        let constant = |value: f64| (value, vec![0.0; count]);
        let inputs: Vec<_> = self.inputs.row(row).iter().copied().map(constant).collect();
        let mut values = inputs.clone();
        let mut weights = self.net.weights.iter().enumerate();
        for (number, layer) in (1..).zip(self.net.shape.layers()) {
            let mut features = std::mem::take(&mut values);
            features.push(constant(1.0));
            if self.net.shape.has_linear() && number == self.net.shape.layers().len() {
                features.extend(inputs.clone());
            }
            for _ in 0..layer.units {
                let (mut n, mut by_weights) = constant(0.0);
                for ((x, dx), (index, w)) in features.iter().zip(&mut weights) {
                    n += w * x;
                    for (dn, dx) in by_weights.iter_mut().zip(dx) {
                        *dn += w * dx;
                    }
                    by_weights[index] += x;
                }
                let (a, slope) = plain_activation(layer.activation, n);
                values.push((a, by_weights.iter().map(|dn| slope * dn).collect()));
            }
        }
        let mut outputs: Vec<f64> = values.iter().map(|value| value.0).collect();
        if self.net.shape.loss_kind() == Loss::CrossEntropy {
            let total: f64 = outputs.iter().map(|n| n.exp()).sum();
            for n in outputs.iter_mut() {
                *n = n.exp() / total;
            }
        }
        (outputs, Mat::from_fn(values.len(), count, |k, index| values[k].1[index]))
    }
}

/// The output and its slope. Softmax passes its sums on.
fn plain_activation(activation: Activation, n: f64) -> (f64, f64) {
    match activation {
        Tansig => (n.tanh(), n.cosh().powi(-2)),
        Logsig => plain_activation(SlopedLogsig(1.0), n),
        SlopedLogsig(s) => (1.0 / (1.0 + (-s * n).exp()), s / (2.0 + 2.0 * (s * n).cosh())),
        Purelin | Softmax => (n, 1.0),
        Satlin => (n.clamp(0.0, 1.0), f64::from(0.0 < n && n < 1.0)),
        Gaussian => ((-n * n).exp(), -2.0 * n * (-n * n).exp()),
        Relu => (n.max(0.0), f64::from(n > 0.0)),
        Silu => {
            let (gate, slope) = plain_activation(Logsig, n);
            (n * gate, gate + n * slope)
        }
        Hardlim => (f64::from(n >= 0.0), 0.0),
    }
}

/// Small networks of none to three hidden layers, with every activation in every place.
pub fn cases(count: u64) -> impl Iterator<Item = RandomNet> {
    (0..count).map(|seed| {
        let rng = &mut Rng::seed_from_u64(!seed);
        let mut spec: Vec<_> = (0..rng.random_range(0..4))
            .map(|_| (rng.random_range(1..8), ACTIVATIONS[rng.random_range(0..9)]))
            .collect();
        let outputs = [Purelin, Softmax, ACTIVATIONS[seed as usize / 3 % 9]];
        spec.push((rng.random_range(1..5), outputs[seed as usize % 3]));
        RandomNet::new(rng.random_range(1..6), &spec, rng.random(), rng.random_range(1..40), seed)
    })
}

/// Networks that fill several strips, panels, chunks and blocks.
fn large_cases() -> [RandomNet; 3] {
    [
        RandomNet::new(24, &[(32, Tansig), (2, Purelin)], true, 4200, 1),
        RandomNet::new(6, &[(24, Tansig), (24, Logsig), (4, Softmax)], false, 600, 2),
        RandomNet::new(300, &[(3, Logsig)], false, 600, 3),
    ]
}

#[test]
fn outputs_and_losses_match_plain_loops() {
    for case in cases(120) {
        let found = case.net.predict(case.inputs.as_ref());
        let losses = case.loss(&case.net.weights);
        let (count, outputs) = found.shape();
        let mut squares = vec![0.0; outputs];
        let mut entropy = 0.0;
        for n in 0..count {
            for (k, y) in case.plain_row(n).0.into_iter().enumerate() {
                assert_close(found[(n, k)], y, 1e-13);
                let target = case.targets[(n, k)];
                let share = case.weight(n) / count as f64;
                squares[k] += share * (target - y).powi(2);
                entropy -= share * target * y.ln();
            }
        }
        if case.net.shape.loss_kind() == Loss::Mse {
            assert_close(losses.mean, squares.iter().sum::<f64>() / outputs as f64, 1e-13);
            for (k, &expected) in squares.iter().enumerate() {
                assert_close(losses.per_output[k], expected, 1e-13);
            }
        } else {
            assert_close(losses.mean, entropy, 1e-13);
            assert!(losses.per_output.is_empty());
        }
    }
}

#[test]
fn gradients_match_finite_differences() {
    let small = cases(120).map(|case| (case, 1));
    for (case, step) in small.chain(large_cases().map(|case| (case, 97))) {
        let (losses, gradient) = case.gradient();
        assert_eq!(losses, case.loss(&case.net.weights));
        for (index, &slope) in gradient.iter().enumerate().step_by(step) {
            let moved = |by: f64| {
                let mut w = case.net.weights.clone();
                w[index] += by;
                case.loss(&w).mean
            };
            assert_close(slope, (moved(1e-7) - moved(-1e-7)) / 2e-7, 1e-6);
        }
    }
}

#[test]
fn a_batch_has_the_gradient_of_its_rows_alone() {
    for (case, size) in cases(30).zip([1, 5, 300].into_iter().cycle()) {
        let batch: Vec<usize> = (0..size).map(|n| (7 * n + 3) % case.inputs.nrows()).collect();
        let pick = |all: &Mat<f64>| Mat::from_fn(size, all.ncols(), |n, a| all[(batch[n], a)]);
        let alone = RandomNet {
            net: case.net.clone(),
            inputs: pick(&case.inputs),
            targets: pick(&case.targets),
            weights: Some(batch.iter().map(|&row| case.weight(row)).collect()),
        };
        let mut gradient = vec![f64::NAN; case.net.weights.len()];
        case.net.shape.batch_gradient(&case.net.weights, case.rows(), &batch, &mut gradient);
        assert_eq!(gradient, alone.gradient().1);
    }
}

#[test]
fn the_jacobian_matches_plain_loops() {
    for case in cases(120).filter(|case| case.net.shape.loss_kind() == Loss::Mse) {
        let batch: Vec<usize> = (0..case.inputs.nrows()).rev().collect();
        let (jacobian, errors) = case.net.shape.jacobian(&case.net.weights, case.rows(), &batch);
        for (place, &row) in batch.iter().enumerate() {
            let (outputs, expected) = case.plain_row(row);
            let root = case.weight(row).sqrt();
            let first = place * outputs.len();
            assert!((jacobian.subrows(first, outputs.len()) - expected * root).norm_max() < 1e-13);
            for (k, y) in outputs.iter().enumerate() {
                assert_close(errors[first + k], root * (case.targets[(row, k)] - y), 1e-13);
            }
        }
    }
}

#[track_caller]
fn assert_same_lower_triangle(found: &Mat<f64>, expected: &Mat<f64>) {
    for j in 0..expected.ncols() {
        for i in j..expected.nrows() {
            assert_close(found[(i, j)], expected[(i, j)], 1e-11);
        }
    }
}

#[test]
fn gauss_newton_matches_a_dense_product() {
    for case in cases(200) {
        let size = case.net.weights.len();
        let mut expected = Mat::zeros(size, size);
        for row in 0..case.inputs.nrows() {
            let (p, jacobian) = case.plain_row(row);
            let curvature =
                Mat::from_fn(p.len(), p.len(), |k, l| match case.net.shape.loss_kind() {
                    Loss::Mse => f64::from(k == l),
                    Loss::CrossEntropy => p[k] * (f64::from(k == l) - p[l]),
                });
            expected += jacobian.transpose() * curvature * &jacobian * case.weight(row);
        }
        assert_same_lower_triangle(&case.gauss_newton(), &expected);
    }
}

#[test]
fn large_products_match_the_jacobian() {
    let deep = RandomNet::new(6, &[(24, Tansig), (20, Tansig), (3, Purelin)], false, 600, 4);
    let [shallow, _, flat] = large_cases();
    let few_units = RandomNet::new(70, &[(3, Tansig), (2, Purelin)], false, 300, 5);
    let one_output = RandomNet::new(70, &[(2, Tansig), (3, Tansig), (1, Logsig)], true, 300, 6);
    for case in [shallow, deep, flat, few_units, one_output] {
        let all: Vec<usize> = (0..case.inputs.nrows()).collect();
        let (jacobian, _) = case.net.shape.jacobian(&case.net.weights, case.rows(), &all);
        assert_same_lower_triangle(&case.gauss_newton(), &(jacobian.transpose() * &jacobian));
    }
}

#[test]
fn a_rough_product_is_right_to_six_digits() {
    for case in cases(60).chain(large_cases()) {
        let Net { shape, weights } = &case.net;
        let rough = uncancellable(|token| shape.rough_gauss_newton(weights, case.rows(), token));
        let exact = case.gauss_newton();
        assert!((rough - &exact).norm_max() <= 1e-6 * exact.norm_max());
    }
}

#[test]
fn the_jacobian_gives_the_product_and_the_gradient_under_either_loss() {
    for case in cases(60) {
        let all: Vec<usize> = (0..case.inputs.nrows()).collect();
        let (jacobian, errors) = case.net.shape.jacobian(&case.net.weights, case.rows(), &all);
        assert_same_lower_triangle(&case.gauss_newton(), &(jacobian.transpose() * &jacobian));
        let scale = -2.0 / case.net.shape.error_count(all.len()) as f64;
        for (column, slope) in jacobian.col_iter().zip(case.gradient().1) {
            assert_close(
                scale * (column.transpose() * faer::ColRef::from_slice(&errors)),
                slope,
                1e-12,
            );
        }
    }
}

#[test]
fn an_anchored_gradient_has_the_old_jacobian_and_the_new_errors() {
    for case in
        cases(120).filter(|case| case.net.shape.layers().last().unwrap().activation == Purelin)
    {
        let Net { shape, weights: anchor } = &case.net;
        let moved: Vec<f64> = anchor.iter().map(|w| 0.9 * w + 0.1).collect();
        let all: Vec<usize> = (0..case.inputs.nrows()).collect();
        let (jacobian, _) = shape.jacobian(anchor, case.rows(), &all);
        let (_, errors) = shape.jacobian(&moved, case.rows(), &all);
        let mut found = vec![f64::NAN; moved.len()];
        let losses = uncancellable(|token| {
            shape.anchored_gradient(&moved, anchor, case.rows(), &mut found, token)
        });
        assert_eq!(losses, case.loss(&moved));
        let scale = -2.0 / errors.len() as f64;
        for (column, slope) in jacobian.col_iter().zip(found) {
            assert_close(
                scale * (column.transpose() * faer::ColRef::from_slice(&errors)),
                slope,
                1e-12,
            );
        }
    }
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    for case in large_cases() {
        assert!(case.net.weights.len() > 800);
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let inputs = case.inputs.as_ref();
            pool.install(|| (case.net.predict(inputs), case.gradient(), case.gauss_newton()))
        };
        let alone = on(1);
        assert!([2, 3, 8].into_iter().all(|threads| on(threads) == alone));
    }
}

#[test]
fn a_prediction_depends_on_its_row_alone() {
    for mut case in cases(40).chain(large_cases()) {
        let before = case.net.predict(case.inputs.as_ref());
        case.inputs[(0, 0)] = f64::NAN;
        let after = case.net.predict(case.inputs.as_ref().reverse_rows());
        let after = after.as_ref().reverse_rows();
        assert!(after.row(0).iter().all(|output| output.is_nan()));
        assert!(after.get(1.., ..) == before.get(1.., ..));
    }
}

#[test]
fn a_confident_mistake_has_a_finite_cross_entropy() {
    let mut case = RandomNet::new(1, &[(2, Softmax)], false, 1, 0);
    case.net.weights = vec![0.0, 5000.0, 0.0, -5000.0];
    case.targets = faer::mat![[0.0, 1.0]];
    let (losses, gradient) = case.gradient();
    assert_eq!((losses.mean, gradient[1], gradient[3]), (10_000.0, 1.0, -1.0));
}

#[test]
fn no_rows_give_no_outputs_and_no_slope() {
    let case = RandomNet::new(2, &[(3, Tansig), (1, Purelin)], false, 0, 0);
    assert_eq!(case.net.predict(case.inputs.as_ref()).shape(), (0, 1));
    assert_eq!(case.gradient().1, [0.0; 13]);
    assert_eq!(case.gauss_newton().norm_max(), 0.0);
}

#[test]
fn every_pass_reports_to_the_token_and_obeys_it() {
    let case = RandomNet::new(4, &[(9, Tansig), (2, Purelin)], false, 5000, 0);
    let Net { shape, weights: w } = &case.net;
    let rows = case.rows();
    type Pass<'a> = &'a dyn Fn(&CancelToken) -> Option<Cancelled>;
    let passes: [Pass; 4] = [
        &|token| shape.forward(w, rows.inputs, token).err(),
        &|token| shape.loss(w, rows, token).err(),
        &|token| shape.gradient(w, rows, &mut w.clone(), token).err(),
        &|token| shape.gauss_newton(w, rows, token).err(),
    ];
    for pass in passes {
        let token = CancelToken::default();
        assert_eq!((pass(&token), token.progress()), (None, 1.0));
        token.cancel();
        assert_eq!(pass(&token), Some(Cancelled));
        assert!(token.progress() < 0.9);
    }
}

/// Each kind of cell under each link that it can have.
fn mixed_cells(case: &RandomNet) -> Option<CellRules> {
    let links = [Link::Identity, Link::Log, Link::Logit].into_iter().cycle();
    let links: Vec<Link> = links.take(case.targets.ncols()).collect();
    let known = |row: usize, output: usize| {
        let kinds = [Known::Not, Known::Exactly, Known::AtLeast, Known::AtMost];
        kinds[(row + output) % if links[output] == Link::Identity { 4 } else { 2 }]
    };
    let cells = CellRules::new(links.clone(), case.inputs.nrows(), known)?;
    Some(cells.with_noise(&vec![0.4; links.len()]))
}

#[test]
fn cells_of_every_kind_have_the_gradient_and_the_curvature_of_their_losses() {
    for case in cases(60).filter(|case| case.net.shape.loss_kind() == Loss::Mse) {
        let cells = mixed_cells(&case).unwrap();
        let rows = Rows { cells: Some(&cells), ..case.rows() };
        let Net { shape, weights } = &case.net;
        let mut gradient = vec![0.0; weights.len()];
        uncancellable(|token| shape.gradient(weights, rows, &mut gradient, token));
        let all = Vec::from_iter(0..case.inputs.nrows());
        let (jacobian, errors) = shape.jacobian(weights, rows, &all);
        for (index, &slope) in gradient.iter().enumerate() {
            let moved = |by: f64| {
                let mut w = weights.clone();
                w[index] += by;
                uncancellable(|token| shape.loss(&w, rows, token)).mean
            };
            assert_close(slope, (moved(1e-7) - moved(-1e-7)) / 2e-7, 1e-6);
            let pull = crate::math::vector::dot(jacobian.col_as_slice(index), &errors);
            assert_close(slope, -2.0 * pull / errors.len() as f64, 1e-11);
        }

        let mut expected = Mat::zeros(weights.len(), weights.len());
        for row in all {
            let (outputs, slopes) = case.plain_row(row);
            for (k, &y) in outputs.iter().enumerate() {
                let curvature = cells.loss(row, k, y, case.targets[(row, k)]).curvature;
                let slopes = slopes.subrows(k, 1);
                expected += slopes.transpose() * slopes * (case.weight(row) * curvature);
            }
        }
        let found = uncancellable(|token| shape.gauss_newton(weights, rows, token));
        assert_same_lower_triangle(&found, &expected);
        assert_same_lower_triangle(&(jacobian.transpose() * &jacobian), &expected);
    }
}

#[test]
fn a_solved_output_layer_has_no_slope_left_and_any_other_stays() {
    let ridge = 0.3;
    let large = RandomNet::new(5, &[(9, Tansig), (7, Silu), (3, Purelin)], false, 4200, 1);
    let mut solved = 0;
    for mut case in cases(60).chain([large]) {
        let Net { shape, weights: before } = case.net.clone();
        let mut weights = before.clone();
        uncancellable(|token| shape.solve_output_layer(&mut weights, case.rows(), ridge, token));
        if weights == before {
            continue;
        }
        solved += 1;
        let layout = shape.output_layout();
        assert_eq!(layout.activation, Purelin);
        assert_eq!(weights[..layout.first_weight], before[..layout.first_weight]);
        case.net.weights.clone_from(&weights);
        let (_, gradient) = case.gradient();
        let errors = shape.error_count(case.inputs.nrows()) as f64;
        for at in layout.weights() {
            assert_close(errors / 2.0 * gradient[at], -ridge * weights[at], 1e-8);
        }
    }
    assert!(solved > 5, "{solved}");
}
