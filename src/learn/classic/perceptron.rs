//! Threshold units, which give 1 when their sum is at least 0. Weights start at 0, and an epoch
//! takes the rows in order.
//!
//! - The perceptron rule (Rosenblatt, 1958): dw = (target − output) · x.
//! - Hebb's rule: dw = lr · a · x, with the unit's activity a held at the target, as −1 or 1.

use serde::{Deserialize, Serialize};

use super::single_layer::SingleLayer;
use super::{Classic, Rule, info};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{DataSpec, Dataset, Part, Task};
use crate::learn::learner::KindDefinition;
use crate::learn::{
    AlgorithmChoice, LearnError, LearnerSpec, LearnerVerdict, LossKind, LossValue, Network,
};
use crate::math::net::Activation;
use crate::math::optim::{Info, Outcome};
use crate::setting::{Setting, Step};
use crate::text::counted;

/// The learner of `--network perceptron`.
pub type Perceptron = Classic<Thresholds>;

static PERCEPTRON: Info =
    info("perceptron", "The perceptron rule: moves the boundary at each mistake", &[], 1000);
static HEBB: Info = info(
    "hebb",
    "Hebb's rule: strengthens a weight when input and target agree",
    HEBB_SETTINGS,
    20,
);
const HEBB_SETTINGS: &[Setting] =
    &[Setting::new("lr", 0.01, [1e-9, 1e3], Step::Ladder, "How much each row adds")];

/// Its entry in the list of kinds.
pub static DEFINITION: KindDefinition = KindDefinition {
    name: "perceptron",
    algorithms: || vec![&PERCEPTRON, &HEBB],
    shape_data,
    ..KindDefinition::DEFAULT
};

fn shape_data(spec: &mut DataSpec) -> Result<(), LearnError> {
    let task = *spec.task.get_or_insert(Task::Classification);
    let coding = *spec.coding.get_or_insert((0.0, 1.0));
    if task != Task::Classification || coding != (0.0, 1.0) || spec.class_weights.is_some() {
        let way_out = "leave out --task, --coding and --class-weights";
        return Err(LearnError::conflict("a perceptron tells classes apart, as 0 and 1", way_out));
    }
    Ok(())
}

/// A threshold unit for each class, or one for two classes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Thresholds(SingleLayer);

impl Rule for Thresholds {
    const LOSS: LossKind = LossKind::Mistakes;

    fn start(spec: LearnerSpec) -> Result<Self, LearnError> {
        SingleLayer::zeroed(Activation::Hardlim, spec.data).map(Self)
    }

    fn step(
        &mut self,
        algorithm: &AlgorithmChoice,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Outcome, Cancelled> {
        let hebb_rate = algorithm.is(&HEBB).then(|| algorithm.value("lr"));
        token.begin(data.train.rows());
        for row in 0..data.train.rows() {
            self.0.learn(&data.train, row..row + 1, |sum, target, _| match hebb_rate {
                Some(rate) => rate * (2.0 * target - 1.0),
                None => target - f64::from(sum >= 0.0),
            });
            token.advance(1)?;
        }
        Ok(Outcome::Moved)
    }

    fn network(&self) -> Network {
        self.0.network()
    }

    fn adopt(&mut self, network: &Network) {
        self.0.adopt(network);
    }

    fn loss(&self, part: &Part, _: &Dataset) -> LossValue {
        let outputs = self.network().predict(part.inputs.as_ref());
        let wrong = outputs
            .row_iter()
            .zip(part.targets.row_iter())
            .filter(|(output, target)| output != target);
        let mistakes = wrong.count() as f64;
        LossValue { original: mistakes, scaled: mistakes / part.rows() as f64 }
    }

    fn verdict(&self, data: &Dataset) -> Option<LearnerVerdict> {
        let border = if data.codec.feature_count() > 2 { "plane" } else { "line" };
        let wrong = self.loss(&data.train, data).original as usize;
        let outcome = if wrong == 0 {
            format!("A {border} was found that separates every training row.")
        } else {
            format!(
                "No {border} was found that separates the classes: {} still wrong. If there is \
                 none, it takes a hidden layer (--network mlp).",
                counted(wrong, "row")
            )
        };
        Some(LearnerVerdict::new(wrong == 0, outcome))
    }
}
