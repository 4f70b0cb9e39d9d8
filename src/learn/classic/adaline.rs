//! Linear units under the delta rule (Widrow and Hoff, 1960). Weights start at 0, and an epoch
//! takes the rows in order. x includes the bias's 1, and e is target − output.
//!
//! - lms: dw = lr · Σ e·x over a batch. On all rows it converges to least squares for any lr below
//!   2/λ, λ being the largest eigenvalue of Σ xxᵀ.
//! - nlms: dw = alpha · e·x / ‖x‖² after each row, which is stable for 0 < alpha < 2.

use serde::{Deserialize, Serialize};

use super::single_layer::{SingleLayer, with_bias};
use super::{Classic, Rule, info};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::Dataset;
use crate::learn::learner::KindDefinition;
use crate::learn::{AlgorithmChoice, LearnError, LearnerSpec, LossKind, Network};
use crate::math::linalg::{eigenvalues, gram};
use crate::math::net::Activation;
use crate::math::optim::{Info, Outcome};
use crate::math::vector::dot;
use crate::setting::{Setting, Step};
use crate::text::significant;

/// The learner of `--network adaline`.
pub type Adaline = Classic<LinearUnits>;

static LMS: Info = Info { patience: 200, ..info("lms", "The delta rule", LMS_SETTINGS, 1000) };
static NLMS: Info = Info {
    patience: 200,
    ..info("nlms", "The normalised delta rule: its step divided by ‖x‖²", NLMS_SETTINGS, 1000)
};
const LMS_SETTINGS: &[Setting] = &[
    Setting::new("lr", 0.0, [0.0, 1e3], Step::Ladder, "The step; auto is half the stable limit")
        .zero_means("auto"),
    Setting::new("batch", 0.0, [0.0, 1e9], Step::Count, "Rows whose steps are summed")
        .zero_means("all"),
];
const NLMS_SETTINGS: &[Setting] = &[Setting::new(
    "alpha",
    0.1,
    [1e-9, 1.999],
    Step::Ladder,
    "The share of a row's error that its step removes",
)];

/// Its entry in the list of kinds.
pub static DEFINITION: KindDefinition = KindDefinition {
    name: "adaline",
    algorithms: || vec![&LMS, &NLMS],
    shape_data: crate::learn::learner::unweighted_targets,
    ..KindDefinition::DEFAULT
};

/// The weights, with what the rows say about a stable rate.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinearUnits {
    layer: SingleLayer,
    /// The largest eigenvalue of Σ xxᵀ.
    curvature: f64,
    /// The largest ‖x‖².
    longest: f64,
}

impl LinearUnits {
    /// No batch has an eigenvalue above that of all rows, or above the sum of its rows' ‖x‖².
    fn stable_limit(&self, algorithm: &AlgorithmChoice) -> f64 {
        let batch = algorithm.value("batch");
        2.0 / if batch == 0.0 { self.curvature } else { self.curvature.min(batch * self.longest) }
    }

    fn rate(&self, algorithm: &AlgorithmChoice) -> f64 {
        let given = algorithm.value("lr");
        if given > 0.0 { given } else { 0.49995 * self.stable_limit(algorithm) }
    }
}

impl Rule for LinearUnits {
    const LOSS: LossKind = LossKind::Mse;

    fn start(LearnerSpec { data, .. }: LearnerSpec) -> Result<Self, LearnError> {
        let inputs = &data.train.inputs;
        let width = data.train.inputs.ncols();
        let mut x = inputs.clone();
        x.resize_with(inputs.nrows(), width + 1, |_, _| 1.0);
        let moments = if x.nrows() < x.ncols() { gram(x.transpose()) } else { gram(&x) };
        let eigenvalues = eigenvalues(moments).unwrap_or_default();
        let lengths = (0..x.nrows()).map(|row| with_bias(&data.train, row)).map(|x| dot(&x, &x));
        Ok(Self {
            layer: SingleLayer::zeroed(Activation::Purelin, data)?,
            curvature: eigenvalues.into_iter().fold(1.0, f64::max),
            longest: lengths.fold(1.0, f64::max),
        })
    }

    fn step(
        &mut self,
        algorithm: &AlgorithmChoice,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Outcome, Cancelled> {
        let rows = data.train.rows();
        let normalised = algorithm.is(&NLMS);
        let rate = if normalised { algorithm.value("alpha") } else { self.rate(algorithm) };
        let batch = if normalised { 1 } else { algorithm.value("batch") as usize };
        let batch = if batch == 0 { rows } else { batch };
        token.begin(rows);
        for first in (0..rows).step_by(batch) {
            let factor = |sum: f64, target: f64, x: &[f64]| {
                rate * (target - sum) / if normalised { dot(x, x) } else { 1.0 }
            };
            self.layer.learn(&data.train, first..rows.min(first + batch), factor);
            token.advance(batch)?;
        }
        Ok(Outcome::Moved)
    }

    fn network(&self) -> Network {
        self.layer.network()
    }

    fn adopt(&mut self, network: &Network) {
        self.layer.adopt(network);
    }

    fn in_force(&self, setting: &str, algorithm: &AlgorithmChoice) -> Option<f64> {
        (setting == "lr").then(|| self.rate(algorithm))
    }

    fn remark(&self, algorithm: &AlgorithmChoice) -> Option<String> {
        Some(if algorithm.is(&NLMS) {
            "stable: 0 < alpha < 2".into()
        } else {
            format!("stable: lr < {}", significant(self.stable_limit(algorithm), 3))
        })
    }
}
