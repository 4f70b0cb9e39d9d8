//! Ridge or logistic regression, with its penalty chosen on folds of the rows that it is fitted to.
//!
//! With the inputs standardised, it minimises the summed squared error or cross-entropy plus
//! λ·Σ slope², or the like under the rules of its cells. This is the simple model that a careful analyst would fit, and so a fair baseline.

use faer::Mat;

use super::loss_for;
use super::mlp::NetObjective;
use crate::cancel::{CancelToken, Cancelled, uncancellable};
use crate::data::{Dataset, Part};
use crate::math::least_squares::Ridge;
use crate::math::net::{Activation, Layer, Loss, Net, Shape};
use crate::math::optim::{Optimizer, Outcome};
use crate::math::stats::{mean, standard_deviation};

const FOLDS: usize = 5;
/// One fold of this many rows chooses as well as all five of fewer.
const ROWS_FOR_ONE_FOLD: usize = 1000;
const MOST_ROWS_TO_CHOOSE_ON: usize = 4000;
/// More rows than this hardly move a linear fit.
const MOST_ROWS: usize = 50_000;
/// The largest matrix that is factored.
const MOST_UNKNOWNS: usize = 2000;
/// From strong to weak. An iterative fit takes only the first ones.
const PENALTIES: [f64; 16] =
    [1e5, 1e4, 1e3, 3e2, 1e2, 3e1, 1e1, 3.0, 1.0, 0.3, 0.1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8];
const ITERATIVE_PENALTIES: usize = 13;
/// Of L-BFGS, for each penalty that is tried and for the one that is chosen.
const CHOOSING_STEPS: usize = 25;
const FINAL_STEPS: usize = 150;
/// A constant input of this size stands in for the biases, which so escape most of the penalty.
const BIAS_INPUT: f64 = 5.0;

/// A net with no hidden layer, from the features of `part` to the outputs of `data`'s codec. None
/// if that would be too large a net.
pub fn fit_linear(part: &Part, data: &Dataset) -> Option<Net> {
    let is_logistic = loss_for(&data.codec) == Loss::CrossEntropy;
    let is_iterative = is_logistic || part.cells.is_some();
    let width = part.inputs.ncols();
    let output = Layer { units: part.targets.ncols(), activation: Activation::Purelin };
    Shape::new(width + 1, vec![output], false).ok()?;
    let most = if width > MOST_UNKNOWNS && !is_iterative { MOST_UNKNOWNS } else { MOST_ROWS };
    let mut rows = part.sample(most);
    let scales = standardise(&mut rows.inputs);

    let penalties = if is_iterative { &PENALTIES[..ITERATIVE_PENALTIES] } else { &PENALTIES[..] };
    let to_choose_on = rows.sample(MOST_ROWS_TO_CHOOSE_ON);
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
    let mut objective = NetObjective::new(&net.shape, rows, token);
    let mut optimizer = Optimizer::named("br", &[]);
    let point = optimizer.descend(&net.weights, &mut objective, EPOCHS, |_, _, _| Ok(true))?;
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
        folds.map(|fold| [fold.fit, fold.stop].map(|side| rows.select(&side))).collect();
    let mut paths: Vec<PenaltyPath> =
        folds.iter().map(|[fit, _]| PenaltyPath::new(fit, is_logistic)).collect();

    let mut best = weakest;
    let mut lowest = f64::INFINITY;
    for &penalty in penalties {
        let loss = |(path, [_, held]): (&mut PenaltyPath, &[Part; 2])| {
            let net = path.fit(penalty, CHOOSING_STEPS);
            let losses = uncancellable(|token| net.shape.loss(&net.weights, held.as_rows(), token));
            losses.mean * held.rows() as f64
        };
        let loss: f64 = paths.iter_mut().zip(&folds).map(loss).sum();
        if loss < lowest {
            best = penalty;
            lowest = loss;
        } else if matches!(paths[0], PenaltyPath::Iterative(_)) && loss > 1.02 * lowest {
            break;
        }
    }
    best
}

/// Fits one set of rows under one penalty after another, and reuses what it can.
enum PenaltyPath {
    Ridge(Box<Ridge>),
    Iterative(Box<IterativeFit>),
}

impl PenaltyPath {
    fn new(rows: &Part, is_logistic: bool) -> Self {
        if is_logistic {
            Self::Iterative(Box::new(IterativeFit::new(rows, Activation::Softmax)))
        } else if rows.cells.is_some() {
            Self::Iterative(Box::new(IterativeFit::new(rows, Activation::Purelin)))
        } else {
            Self::Ridge(Box::new(Ridge::of(rows.as_rows())))
        }
    }

    fn fit(&mut self, penalty: f64, steps: usize) -> Net {
        match self {
            Self::Ridge(ridge) => ridge.fit(penalty),
            Self::Iterative(iterative) => iterative.fit(penalty, steps),
        }
    }
}

/// Any regression that has no closed form, by L-BFGS. Each fit starts from the last.
struct IterativeFit {
    rows: Part,
    shape: Shape,
    weights: Vec<f64>,
}

impl IterativeFit {
    fn new(rows: &Part, output: Activation) -> Self {
        let mut rows = rows.clone();
        rows.inputs.resize_with(rows.rows(), rows.inputs.ncols() + 1, |_, _| BIAS_INPUT);
        let shape = Shape::single_layer(rows.inputs.ncols(), rows.targets.ncols(), output);
        Self { weights: vec![0.0; shape.weight_count()], rows, shape }
    }

    fn fit(&mut self, penalty: f64, steps: usize) -> Net {
        let decay = (penalty / self.rows.rows() as f64).min(1e3);
        let mut optimizer = Optimizer::named("lbfgs", &[("decay", decay)]);
        let reached = uncancellable(|token| {
            let mut objective = NetObjective::new(&self.shape, &self.rows, token);
            optimizer.descend(&self.weights, &mut objective, steps, |optimizer, outcome, point| {
                Ok(outcome == Outcome::Moved && optimizer.gradient_norm(point) >= 1e-4)
            })
        });
        self.weights = reached.weights;

        let inputs = self.shape.inputs() - 1;
        let mut weights = Vec::new();
        for unit in self.weights.chunks(inputs + 2) {
            weights.extend(&unit[..inputs]);
            weights.push(unit[inputs] * BIAS_INPUT + unit[inputs + 1]);
        }
        Net {
            shape: Shape::single_layer(
                inputs,
                self.shape.outputs(),
                self.shape.layers()[0].activation,
            ),
            weights,
        }
    }
}
