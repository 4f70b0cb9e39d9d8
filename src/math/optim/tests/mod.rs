//! The algorithms on real networks, and what those tests share.

mod damped;
mod every_algorithm;
mod fast;
mod genetic;
mod known_answers;
mod trajectories;

use faer::Mat;
use rand::{RngExt, SeedableRng};
use ron::extensions::Extensions;

use super::{Info, Objective, Optimizer, Outcome, Point, Rng, Sample};
use crate::cancel::{CancelToken, Cancelled};
use crate::learn::{AlgorithmChoice, LearnError};
use crate::math::net::{Activation, Layer, Net, Rows, Shape, Start};

/// A network's loss on some rows. Weights beyond the network's own are allowed, and do nothing.
#[derive(Clone)]
struct Fit {
    shape: Shape,
    inputs: Mat<f64>,
    targets: Mat<f64>,
    row_weights: Option<Vec<f64>>,
    token: CancelToken,
    passes: usize,
    /// The pass at which the user cancels.
    cancel_at: Option<usize>,
    gauss_newton_passes: usize,
    /// Denies having a Jacobian, which keeps lm to the normal equations.
    hides_jacobian: bool,
}

impl Fit {
    fn new(shape: Shape, inputs: Mat<f64>, targets: Mat<f64>) -> Self {
        Self {
            shape,
            inputs,
            targets,
            row_weights: None,
            token: CancelToken::default(),
            passes: 0,
            cancel_at: None,
            gauss_newton_passes: 0,
            hides_jacobian: false,
        }
    }

    /// Counts a pass, and gives the number of weights that the network takes.
    fn begin_pass(&mut self) -> usize {
        self.passes += 1;
        if self.cancel_at == Some(self.passes) {
            self.token.cancel();
        }
        self.shape.weight_count()
    }

    fn data(&self) -> Rows<'_> {
        let weights = self.row_weights.as_deref();
        Rows { inputs: self.inputs.as_ref(), targets: self.targets.as_ref(), weights, cells: None }
    }
}

impl Objective for Fit {
    fn rows(&self) -> usize {
        self.inputs.nrows()
    }

    fn error_count(&self) -> usize {
        self.shape.error_count(self.rows())
    }

    fn is_squared_error(&self) -> bool {
        self.shape.loss_kind() == crate::math::net::Loss::Mse
    }

    fn token(&self) -> &CancelToken {
        &self.token
    }

    fn loss(&mut self, w: &[f64]) -> Result<f64, Cancelled> {
        let used = self.begin_pass();
        Ok(self.shape.loss(&w[..used], self.data(), &self.token)?.mean)
    }

    fn gradient(&mut self, w: &[f64], gradient: &mut [f64]) -> Result<f64, Cancelled> {
        let used = self.begin_pass();
        Ok(self.shape.gradient(&w[..used], self.data(), &mut gradient[..used], &self.token)?.mean)
    }

    fn batch_gradient(&mut self, w: &[f64], batch: &[usize], gradient: &mut [f64]) {
        self.begin_pass();
        self.shape.batch_gradient(w, self.data(), batch, gradient);
    }

    fn gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled> {
        self.begin_pass();
        self.gauss_newton_passes += 1;
        self.shape.gauss_newton(w, self.data(), &self.token)
    }

    fn jacobian(&mut self, w: &[f64], batch: &[usize]) -> (Mat<f64>, Vec<f64>) {
        let used = self.begin_pass();
        let (mut jacobian, errors) = self.shape.jacobian(&w[..used], self.data(), batch);
        jacobian.resize_with(errors.len(), w.len(), |_, _| 0.0);
        (jacobian, errors)
    }

    fn jacobian_rows(&self) -> Option<usize> {
        (!self.hides_jacobian).then(|| self.rows() * self.shape.outputs())
    }

    fn rough_gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled> {
        self.begin_pass();
        self.gauss_newton_passes += 1;
        self.shape.rough_gauss_newton(w, self.data(), &self.token)
    }

    fn anchored_gradient(
        &mut self,
        w: &[f64],
        anchor: &[f64],
        gradient: &mut [f64],
    ) -> Result<Option<f64>, Cancelled> {
        self.begin_pass();
        Ok(Some(self.shape.anchored_gradient(w, anchor, self.data(), gradient, &self.token)?.mean))
    }

    fn importance(&self) -> Option<Vec<f64>> {
        Some(self.data().importance())
    }

    fn over(&self, sample: &Sample) -> Option<Box<dyn Objective>> {
        let picked = self.data().pick(&sample.rows, &sample.factors);
        let Rows { inputs, targets, weights, .. } = picked.rows();
        Some(Box::new(Fit {
            row_weights: weights.map(<[f64]>::to_vec),
            token: self.token.clone(),
            ..Fit::new(self.shape.clone(), inputs.to_owned(), targets.to_owned())
        }))
    }

    fn weight_inputs(&self) -> Option<Vec<Option<usize>>> {
        Some(self.shape.weight_inputs())
    }
}

/// Everything that a step takes.
#[derive(Clone)]
pub struct Bench {
    optimizer: Optimizer,
    point: Point,
    fit: Fit,
    rng: Rng,
}

impl Bench {
    fn new(algorithm: &str, (mut fit, weights): (Fit, Vec<f64>)) -> Self {
        let optimizer = Optimizer::new(find(algorithm).unwrap());
        let point = Point::at(weights, &mut fit).unwrap();
        Self { optimizer, point, fit, rng: Rng::seed_from_u64(1) }
    }

    pub fn with(mut self, setting: &str, value: f64) -> Self {
        self.optimizer.set(setting, value).unwrap();
        self
    }

    fn try_step(&mut self) -> Result<Outcome, Cancelled> {
        self.optimizer.step(&mut self.point, &mut self.fit, &mut self.rng)
    }

    fn step(&mut self) -> Outcome {
        self.try_step().unwrap()
    }

    /// Stops early if the algorithm can go no further.
    fn after(mut self, epochs: usize) -> Self {
        (0..epochs).all(|_| matches!(self.step(), Outcome::Moved | Outcome::Refused));
        self
    }

    fn setting(&self, name: &str) -> f64 {
        self.optimizer.get(name).unwrap()
    }

    /// All that a checkpoint holds, to the bit.
    fn stored(&self) -> String {
        ron().to_string(&(&self.optimizer, &self.point, &self.rng)).unwrap()
    }
}

fn find(name: &str) -> Result<&'static Info, LearnError> {
    AlgorithmChoice::named(name).map(|algorithm| algorithm.info())
}

fn ron() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

fn shape(inputs: usize, layers: &[(usize, Activation)]) -> Shape {
    let layers = layers.iter().map(|&(units, activation)| Layer { units, activation });
    Shape::new(inputs, layers.collect(), false).unwrap()
}

/// A 1-`hidden`-1 net with a Nguyen-Widrow start, on `rows` points of y(x) from −2 to 2.
fn curve(hidden: usize, rows: usize, seed: u64, mut y: impl FnMut(f64) -> f64) -> (Fit, Vec<f64>) {
    let inputs = Mat::from_fn(rows, 1, |row, _| 4.0 * row as f64 / (rows - 1) as f64 - 2.0);
    let targets = Mat::from_fn(rows, 1, |row, _| y(inputs[(row, 0)]));
    let shape = shape(1, &[(hidden, Activation::Tansig), (1, Activation::Purelin)]);
    let net = Net::start(shape, Start::NguyenWidrow, &[(-2.0, 2.0)], &mut Rng::seed_from_u64(seed));
    (Fit::new(net.shape, inputs, targets), net.weights)
}

/// The loss (b − 1)² of a lone bias b, which starts at 0.
pub fn bowl(algorithm: &str) -> Bench {
    let shape = shape(1, &[(1, Activation::Purelin)]);
    Bench::new(algorithm, (Fit::new(shape, Mat::zeros(3, 1), Mat::ones(3, 1)), vec![0.0; 2]))
}

/// Checks the bias of a [`bowl`] after each epoch.
#[track_caller]
pub fn assert_path(mut run: Bench, biases: &[f64]) {
    let step = |_| {
        run.step();
        run.point.weights.iter().sum()
    };
    let path: Vec<f64> = biases.iter().map(step).collect();
    assert_near(&path, biases, 1e-8, run.optimizer.info().name);
}

fn parabola(seed: u64) -> (Fit, Vec<f64>) {
    curve(8, 21, seed, |x| 5.0 - x * x)
}

/// A linear net on random rows, from zero weights: its loss is a quadratic.
fn quadratic(inputs: usize, outputs: usize) -> (Fit, Vec<f64>) {
    let mut rng = Rng::seed_from_u64(2);
    let mut random = |columns| {
        Mat::from_fn(30, columns, |_, j| rng.random_range(-0.5..1.0) * (1.0 + 0.3 * j as f64))
    };
    let fit =
        Fit::new(shape(inputs, &[(outputs, Activation::Purelin)]), random(inputs), random(outputs));
    let weights = vec![0.0; fit.shape.weight_count()];
    (fit, weights)
}

#[track_caller]
fn assert_near(actual: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    let near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near && actual.len() == expected.len(), "{what}: {actual:?} is not {expected:?}");
}
