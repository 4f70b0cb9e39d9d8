//! Weight decay that is estimated from the rows, with a relevance for each input.
//!
//! With γ the number of weights that the rows determine, the evidence for a penalty of ridge·wᵀMw
//! on the summed loss is greatest where
//!
//! ```text
//! ridge = noise·γ / wᵀMw        noise = Σe²/(N − γ), or 1 under cross-entropy
//! ```
//!
//! The same ratio γ/Σw², over the weights from one input and set against that over all inputs,
//! gives the input's entry in M: large for an input that tells little, whose weights then fade.
//! Other weights have 1. Layers get no decay of their own, since saturated units would then drive
//! theirs down to nothing.
//!
//! MacKay, "A practical Bayesian framework for backpropagation networks", 1992.
//!
//! A net with under two values for each weight can go on to fit their noise, so if it is *wary*, γ
//! counts 1.4 times in N − γ, as in Kim and Gu, "Smoothing spline Gaussian regression", 2004.
//!
//! The decay is then raised by half, since the relevances are themselves fitted to the rows. An
//! untrained net misses everything, and the first estimates would take all that for noise. So where
//! inputs are few and rows many, the decay starts weak and grows by a bounded factor each epoch; if
//! the fit still goes flat, `br` starts once more with hardly any. A wary one does not on a few rows of
//! several inputs: there a flat fit is right more often than one that passes through them all.

use serde::{Deserialize, Serialize};

use super::objective::Penalty;
use super::{Objective, Point};
use crate::math::vector::squared_norm;

/// The estimates hold only near a minimum, so a ridge follows them by at most a factor an epoch:
/// upwards, one in this range.
const RISE: [f64; 2] = [1.2, 2.0];
const FALL: f64 = 3.0;
/// The range of an input's entry in M.
const METRIC: [f64; 2] = [0.7, 1e3];
/// The ratio is raised to this power. The plain one fades an input so slowly that the net fits the
/// noise with it first. Few rows tell the inputs apart less surely.
const SHARPNESS: i32 = 3;
const SHARPNESS_ON_FEW_ROWS: i32 = 2;
/// The values that each determined weight uses up, where they are few.
const COST_OF_A_WEIGHT: f64 = 1.4;
/// Choosing relevances fits the rows too, in ways that γ does not count.
const RELEVANCE_MARGIN: f64 = 1.5;
/// Each input is taken to have this many more determined weights of the usual size, which steadies
/// the estimate for one that has few.
const PRIOR_WEIGHTS: f64 = 0.5;
/// A net with a lower γ has learnt no more than a mean.
const FLAT: f64 = 1.5;
/// The first ridge, as a share of the loss, where a stronger one is not known to be safe.
const WEAK: f64 = 1e-4;
/// So few rows are easily taken for noise altogether, so their first ridge is weaker.
pub const FEW_ROWS: usize = 60;

/// The present estimate of each weight's decay.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    /// For each weight, its decay times N.
    ridges: Vec<f64>,
    errors: f64,
    /// The most that a ridge is multiplied by in an epoch.
    rise: f64,
    /// γ
    pub gamma: f64,
    /// Σw²
    pub squared_weights: f64,
    /// The starting weights, until a flat fit has sent the net back to them.
    start: Option<Vec<f64>>,
}

impl Evidence {
    /// The first estimates take all that the net has yet to learn for noise, so the first ridge
    /// decides what it gets the chance to learn. R rows of d inputs can show R^(1/d) bends along
    /// each, and weights must grow with the bends. So with few inputs the ridge starts weak and
    /// rises slowly, and with many, where the danger is noise, it starts strong.
    pub fn start(at: &Point, objective: &dyn Objective, is_wary: bool) -> Self {
        let inputs = objective.weight_inputs().and_then(|inputs| inputs.into_iter().max()?);
        let bends = inputs.map(|last| (objective.rows() as f64).powf(1.0 / (last + 1) as f64));
        let caution = if has_few_rows(objective) { 0.1 } else { 2.0 };
        let may_retreat =
            !(is_wary && has_few_rows(objective)) || inputs.is_none_or(|last| last == 0);
        let share = bends.map_or(WEAK, |bends| caution * bends.powf(-2.5));
        let errors = objective.error_count() as f64;
        Self {
            ridges: vec![bounded(share * at.loss.min(1.0)); at.weights.len()],
            errors,
            rise: bends.map_or(RISE[1], |bends| (1.0 + 2.5 / bends).clamp(RISE[0], RISE[1])),
            gamma: errors.min(at.weights.len() as f64),
            squared_weights: squared_norm(&at.weights),
            start: may_retreat.then(|| at.weights.clone()),
        }
    }

    /// Whether a stored estimate is for this many weights.
    pub fn fits(&self, point: &Point) -> bool {
        let size = point.weights.len();
        self.ridges.len() == size && self.start.as_ref().is_none_or(|start| start.len() == size)
    }

    /// The ridges as a decay of the mean loss.
    pub fn penalty(&self) -> Penalty {
        let least = self.ridges.iter().copied().fold(f64::INFINITY, f64::min);
        let metric = self.ridges.iter().map(|ridge| ridge / least).collect();
        Penalty { decay: least / self.errors, metric }
    }

    /// Moves the ridges towards a new estimate. `determined` has each weight's share of γ, and
    /// `inputs` its input if that is to count.
    pub fn update(
        &mut self,
        at: &Point,
        determined: &[f64],
        inputs: &[Option<usize>],
        objective: &dyn Objective,
        is_wary: bool,
    ) {
        let each = determined.iter().zip(&at.weights);
        let each =
            each.map(|(share, w)| WeightSums { gamma: share.clamp(0.0, 1.0), squares: w * w });
        let by_weight: Vec<WeightSums> = each.collect();
        self.gamma = by_weight.iter().map(|weight| weight.gamma).sum();
        self.squared_weights = squared_norm(&at.weights);
        let sharpness =
            if is_wary && has_few_rows(objective) { SHARPNESS_ON_FEW_ROWS } else { SHARPNESS };
        let metric = metric(&by_weight, inputs, sharpness);
        let weighted: f64 =
            by_weight.iter().zip(&metric).map(|(weight, m)| m * weight.squares).sum();
        let values = objective.measured_count() as f64;
        let is_crowded = 2.0 * at.weights.len() as f64 > values;
        let cost = if is_wary && is_crowded { COST_OF_A_WEIGHT } else { 1.0 };
        let freedom = (values - cost * self.gamma).max(1.0);
        let noise =
            if objective.is_squared_error() { self.errors * at.loss / freedom } else { 1.0 };
        let margin = if inputs.iter().any(Option::is_some) { RELEVANCE_MARGIN } else { 1.0 };
        for (ridge, entry) in self.ridges.iter_mut().zip(metric) {
            let wanted = margin * entry * noise * self.gamma / weighted;
            if wanted.is_finite() {
                *ridge = bounded(wanted.max(*ridge / FALL).min(*ridge * self.rise));
            }
        }
    }

    /// If the decay has flattened the fit, from where no step leads out, weakens it and gives the
    /// starting weights. That is tried once: a second flat fit means that there is nothing to
    /// learn.
    pub fn retreat(&mut self, loss: f64) -> Option<Vec<f64>> {
        let start = self.start.take_if(|start| self.gamma < FLAT && start.len() > 2)?;
        self.ridges.fill(bounded(WEAK * loss.min(1.0)));
        self.rise = RISE[0];
        self.squared_weights = squared_norm(&start);
        Some(start)
    }
}

fn has_few_rows(objective: &dyn Objective) -> bool {
    objective.rows() < FEW_ROWS && objective.is_squared_error()
}

/// Keeps the ratio of any two ridges finite.
fn bounded(ridge: f64) -> f64 {
    ridge.clamp(1e-100, 1e100)
}

/// Over one or more weights: their share of γ, and Σw².
#[derive(Clone, Copy, Default)]
struct WeightSums {
    gamma: f64,
    squares: f64,
}

/// The diagonal of M.
fn metric(by_weight: &[WeightSums], inputs: &[Option<usize>], sharpness: i32) -> Vec<f64> {
    let count = inputs.iter().flatten().max().map_or(0, |last| last + 1);
    let mut sums = vec![WeightSums::default(); count];
    for (weight, input) in by_weight.iter().zip(inputs) {
        if let &Some(input) = input {
            sums[input].gamma += weight.gamma;
            sums[input].squares += weight.squares;
        }
    }
    let gamma: f64 = sums.iter().map(|sum| sum.gamma).sum();
    let squares: f64 = sums.iter().map(|sum| sum.squares).sum();
    let entry = |input: usize| {
        let usual_weights = sums[input].squares * gamma / squares;
        let ratio = (sums[input].gamma + PRIOR_WEIGHTS) / (usual_weights + PRIOR_WEIGHTS);
        if ratio.is_nan() { 1.0 } else { ratio.powi(sharpness).clamp(METRIC[0], METRIC[1]) }
    };
    inputs.iter().map(|input| input.map_or(1.0, entry)).collect()
}
