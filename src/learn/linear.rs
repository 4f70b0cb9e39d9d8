//! Ridge or logistic regression, with its penalty chosen on folds of the rows that it is fitted to.
//!
//! With the inputs standardised, it minimises the summed squared error or cross-entropy plus
//! λ·Σ slope². This is the simple model that a careful analyst would fit, and so a fair baseline.

use faer::{Mat, MatRef};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::mlp::{NetObjective, rows_of};
use super::{AlgorithmChoice, loss_for};
use crate::cancel::{CancelToken, Cancelled, uncancellable};
use crate::data::{Dataset, Part};
use crate::math::linalg::{Cholesky, add_to_diagonal, gram, product};
use crate::math::net::{Activation, Layer, Loss, Net, Shape};
use crate::math::optim::{Outcome, Point, dot};
use crate::math::stats::{evenly, mean, standard_deviation};

const FOLDS: usize = 5;
/// One fold of this many rows chooses as well as all five of fewer.
const ROWS_FOR_ONE_FOLD: usize = 1000;
const MOST_ROWS_TO_CHOOSE_ON: usize = 4000;
/// More rows than this hardly move a linear fit.
const MOST_ROWS: usize = 50_000;
/// The largest matrix that is factored.
const MOST_UNKNOWNS: usize = 2000;
/// From strong to weak. Logistic regression takes only the first ones.
const PENALTIES: [f64; 16] =
    [1e5, 1e4, 1e3, 3e2, 1e2, 3e1, 1e1, 3.0, 1.0, 0.3, 0.1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8];
const LOGISTIC_PENALTIES: usize = 13;
/// Of L-BFGS, for each penalty that is tried and for the one that is chosen.
const TRIAL_STEPS: usize = 25;
const FINAL_STEPS: usize = 150;
/// A constant input of this size stands in for the biases, which so escape most of the penalty.
const BIAS_INPUT: f64 = 5.0;

/// A net with no hidden layer, from the features of `part` to the outputs of `data`'s codec. None
/// if that would be too large a net.
pub fn fit_linear(part: &Part, data: &Dataset) -> Option<Net> {
    let is_logistic = loss_for(&data.codec) == Loss::CrossEntropy;
    let width = part.inputs.ncols();
    let output = Layer { units: part.targets.ncols(), activation: Activation::Purelin };
    Shape::new(width + 1, vec![output], false).ok()?;
    let most = if width > MOST_UNKNOWNS && !is_logistic { MOST_UNKNOWNS } else { MOST_ROWS };
    let sample = |from: &Part, most: usize| from.select(&Vec::from_iter(evenly(from.rows(), most)));
    let mut rows = sample(part, most);
    let scales = standardise(&mut rows.inputs);

    let penalties = if is_logistic { &PENALTIES[..LOGISTIC_PENALTIES] } else { &PENALTIES[..] };
    let to_choose_on = sample(&rows, MOST_ROWS_TO_CHOOSE_ON);
    let penalty = choose_penalty(&to_choose_on, data, is_logistic, penalties);
    let mut net = PenaltyPath::new(&rows, is_logistic).fit(penalty, FINAL_STEPS);
    for unit in net.weights.chunks_mut(width + 1) {
        for (input, (centre, deviation)) in scales.iter().enumerate() {
            unit[input] /= deviation;
            unit[width] -= unit[input] * centre;
        }
    }
    Some(net)
}

/// Goes on from a ridge fit under `br`, which finds a penalty for each input from the evidence.
/// That needs no folds, so it serves where there are hardly more rows than inputs.
pub fn refit_by_evidence(net: Net, rows: &Part, token: &CancelToken) -> Result<Net, Cancelled> {
    const EPOCHS: usize = 40;
    let algorithm = AlgorithmChoice::named("br").expect("br is in the list");
    let mut optimizer = algorithm.optimizer().expect("its own settings are in range");
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut objective = NetObjective::new(&net.shape, rows, token);
    let mut point = Point::at(net.weights.clone(), &mut objective)?;
    for _ in 0..EPOCHS {
        optimizer.step(&mut point, &mut objective, &mut rng)?;
    }
    Ok(Net { shape: net.shape.clone(), weights: point.weights })
}

/// Turns each column into standard scores, and gives its mean and deviation. A constant has an
/// infinite deviation, and so becomes zeros.
fn standardise(inputs: &mut Mat<f64>) -> Vec<(f64, f64)> {
    let width = inputs.ncols();
    let column = |at: usize| {
        let values = inputs.col_as_slice_mut(at);
        let centre = values[0] + mean(values.iter().map(|value| value - values[0]));
        let deviation = standard_deviation(values);
        let deviation = if deviation > 1e-14 * centre.abs() { deviation } else { f64::INFINITY };
        for value in values.iter_mut() {
            *value = (*value - centre) / deviation;
        }
        (centre, deviation)
    };
    (0..width).map(column).collect()
}

fn choose_penalty(rows: &Part, data: &Dataset, is_logistic: bool, penalties: &[f64]) -> f64 {
    let order = data.resampling_of(rows, data.sampling.seed);
    let of = FOLDS.min(order.unit_count());
    let weakest = penalties[penalties.len() - 1];
    if of < 2 {
        return weakest;
    }
    let used = if rows.rows() >= ROWS_FOR_ONE_FOLD { of - 1..of } else { 0..of };
    let folds = used.map(|index| order.stopping_fold(index, of));
    let folds: Vec<_> =
        folds.map(|fold| [fold.fit, fold.stop].map(|own| rows.select(&own))).collect();
    let mut paths: Vec<PenaltyPath> =
        folds.iter().map(|[fit, _]| PenaltyPath::new(fit, is_logistic)).collect();

    let mut best = weakest;
    let mut lowest = f64::INFINITY;
    for &penalty in penalties {
        let loss = |(path, [_, held]): (&mut PenaltyPath, &[Part; 2])| {
            let net = path.fit(penalty, TRIAL_STEPS);
            let losses = uncancellable(|token| net.shape.loss(&net.weights, rows_of(held), token));
            losses.mean * held.rows() as f64
        };
        let loss: f64 = paths.iter_mut().zip(&folds).map(loss).sum();
        if loss < lowest {
            best = penalty;
            lowest = loss;
        } else if is_logistic && loss > 1.02 * lowest {
            break;
        }
    }
    best
}

/// Fits one set of rows under one penalty after another, and reuses what it can.
enum PenaltyPath {
    Ridge(Ridge),
    Logistic(Logistic),
}

impl PenaltyPath {
    fn new(rows: &Part, is_logistic: bool) -> Self {
        if is_logistic {
            Self::Logistic(Logistic::new(rows))
        } else {
            Self::Ridge(Ridge::new(rows))
        }
    }

    fn fit(&mut self, penalty: f64, steps: usize) -> Net {
        match self {
            Self::Ridge(ridge) => ridge.fit(penalty),
            Self::Logistic(logistic) => logistic.fit(penalty, steps),
        }
    }
}

fn one_layer(inputs: usize, units: usize, activation: Activation) -> Shape {
    Shape::new(inputs, vec![Layer { units, activation }], false).expect("the size has been checked")
}

/// With X and T centred, the slopes are (XᵀX + λI)⁻¹XᵀT, or from the smaller system of a wide
/// table Xᵀ(XXᵀ + λI)⁻¹T.
struct Ridge {
    /// Only of a wide table.
    inputs: Option<Mat<f64>>,
    gram: Mat<f64>,
    right: Mat<f64>,
    input_means: Vec<f64>,
    target_means: Vec<f64>,
}

impl Ridge {
    fn new(rows: &Part) -> Self {
        let (x, input_means) = centred(rows.inputs.as_ref(), rows.weights.as_deref());
        let (t, target_means) = centred(rows.targets.as_ref(), rows.weights.as_deref());
        if x.nrows() < x.ncols() {
            return Self {
                gram: gram(x.transpose()),
                right: t,
                inputs: Some(x),
                input_means,
                target_means,
            };
        }
        Self {
            gram: gram(&x),
            right: product(x.transpose(), &t),
            inputs: None,
            input_means,
            target_means,
        }
    }

    fn fit(&self, penalty: f64) -> Net {
        let size = self.gram.nrows();
        let mut system = self.gram.clone();
        // Below this the penalty is lost in the rounding of the matrix.
        let least = 1e-13 * self.gram.diagonal().column_vector().sum();
        add_to_diagonal(&mut system, penalty.max(least));
        let solution = Cholesky::of(system).map(|factor| factor.solve(&self.right));
        let solution = solution.unwrap_or_else(|| Mat::zeros(size, self.right.ncols()));
        let slopes = match &self.inputs {
            Some(x) => product(x.transpose(), solution),
            None => solution,
        };

        let mut weights = Vec::new();
        for (output, level) in self.target_means.iter().enumerate() {
            let slopes = slopes.col_as_slice(output);
            weights.extend(slopes);
            weights.push(level - dot(slopes, &self.input_means));
        }
        Net { shape: one_layer(slopes.nrows(), slopes.ncols(), Activation::Purelin), weights }
    }
}

/// The columns less their weighted means, each row times the root of its weight; and those means.
fn centred(matrix: MatRef<f64>, weights: Option<&[f64]>) -> (Mat<f64>, Vec<f64>) {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let means = matrix
        .col_iter()
        .map(|column| mean(column.iter().enumerate().map(|(row, x)| x * weight(row))));
    let means: Vec<f64> = means.collect();
    let cell =
        |row: usize, column: usize| (matrix[(row, column)] - means[column]) * weight(row).sqrt();
    (Mat::from_fn(matrix.nrows(), matrix.ncols(), cell), means)
}

/// Softmax regression by L-BFGS. Each fit starts from the last.
struct Logistic {
    rows: Part,
    shape: Shape,
    weights: Vec<f64>,
}

impl Logistic {
    fn new(rows: &Part) -> Self {
        let mut rows = rows.clone();
        rows.inputs.resize_with(rows.rows(), rows.inputs.ncols() + 1, |_, _| BIAS_INPUT);
        let shape = one_layer(rows.inputs.ncols(), rows.targets.ncols(), Activation::Softmax);
        Self { weights: vec![0.0; shape.weight_count()], rows, shape }
    }

    fn fit(&mut self, penalty: f64, steps: usize) -> Net {
        let mut algorithm = AlgorithmChoice::named("lbfgs").expect("lbfgs is in the list");
        let decay = (penalty / self.rows.rows() as f64).min(1e3);
        let mut optimizer = algorithm
            .set("decay", decay)
            .and_then(|()| algorithm.optimizer())
            .expect("the decay is in range");
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        self.weights = uncancellable(|token| {
            let mut objective = NetObjective::new(&self.shape, &self.rows, token);
            let mut point = Point::at(self.weights.clone(), &mut objective)?;
            for _ in 0..steps {
                let outcome = optimizer.step(&mut point, &mut objective, &mut rng)?;
                if outcome != Outcome::Moved || optimizer.gradient_norm(&point) < 1e-4 {
                    break;
                }
            }
            Ok(point.weights)
        });

        let inputs = self.shape.inputs() - 1;
        let mut weights = Vec::new();
        for unit in self.weights.chunks(inputs + 2) {
            weights.extend(&unit[..inputs]);
            weights.push(unit[inputs] * BIAS_INPUT + unit[inputs + 1]);
        }
        Net { shape: one_layer(inputs, self.shape.outputs(), Activation::Softmax), weights }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ridge_shrinks_the_slope_as_the_formula_says_in_either_form() {
        // Σx² = 2 and Σx·t = 4 about the means, so under λ = 2 the slope is 1 and the bias 3 − 1.
        let data = crate::learn::classic::tests::dataset("x,t\n0,1\n1,3\n2,5");
        let mut rows = data.train.clone();
        for width in [1, 5] {
            rows.inputs.resize_with(3, width, |_, _| 0.0);
            let weights = Ridge::new(&rows).fit(2.0).weights;
            assert!((weights[0] - 1.0).abs() < 1e-12 && (weights[width] - 2.0).abs() < 1e-12);
        }
    }
}
