//! What the classic networks share. Each is a [`Rule`], which holds its weights and takes a step;
//! [`Classic`] adds the settings, the measuring and the cancelling that make it a [`Learner`].

pub mod adaline;
pub mod memory;
pub mod perceptron;
pub mod rbf;
mod single_layer;
pub mod som;
#[cfg(test)]
pub mod tests;

use serde::{Deserialize, Serialize};

use super::loss::parts_with_rows;
use super::{
    AlgorithmChoice, LearnError, Learner, LearnerSpec, LearnerVerdict, LossKind, LossValue,
    Measures, Network, Picture, Steerable,
};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{Dataset, Part};
use crate::math::optim::{Info, Outcome};
use crate::setting::{Setting, SettingError, SettingValue};

/// A network's weights with their way of learning. A method that is not documented here does what
/// [`Learner`]'s of that name does.
pub trait Rule: Clone {
    /// What [`Self::loss`] measures.
    const LOSS: LossKind;
    /// Whether, with no validation rows, the last weights are the result.
    const KEEPS_LAST: bool = false;

    /// The untrained network.
    fn start(spec: LearnerSpec) -> Result<Self, LearnError>;

    /// Takes one epoch. It may fail half-way with anything changed, as it works on a copy.
    fn step(
        &mut self,
        algorithm: &AlgorithmChoice,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Outcome, Cancelled>;

    fn network(&self) -> Network;

    fn adopt(&mut self, network: &Network);

    /// By default, the mean squared error of its predictions.
    fn loss(&self, part: &Part, data: &Dataset) -> LossValue {
        LossKind::Mse.of(&self.network().predict(part.inputs.as_ref()), part, &data.codec)
    }

    /// The value in force for a setting, where the data decides or bounds it.
    fn in_force(&self, _setting: &str, _algorithm: &AlgorithmChoice) -> Option<f64> {
        None
    }

    /// Refuses an algorithm that cannot serve this data.
    fn admit(_algorithm: &AlgorithmChoice, _data: &Dataset) -> Result<(), LearnError> {
        Ok(())
    }

    fn remark(&self, _algorithm: &AlgorithmChoice) -> Option<String> {
        None
    }

    fn verdict(&self, _data: &Dataset) -> Option<LearnerVerdict> {
        None
    }

    fn picture(&self, _data: &Dataset) -> Option<Picture> {
        None
    }
}

/// The learner of a [`Rule`].
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Classic<R> {
    algorithm: AlgorithmChoice,
    rule: R,
    measures: Measures,
}

/// A rule's entry among the algorithms. It stops at `epochs`, and has no limit on its patience.
pub const fn info(
    name: &'static str,
    about: &'static str,
    settings: &'static [Setting],
    epochs: u64,
) -> Info {
    Info { name, about, settings, epochs, min_grad: 0.0, patience: 0, ..Info::FIRST_ORDER }
}

impl<R: Rule> Classic<R> {
    /// Starts the rule, and measures its first losses.
    pub fn new(spec: LearnerSpec, _: &CancelToken) -> Result<Self, LearnError> {
        R::admit(spec.algorithm, spec.data)?;
        let algorithm = spec.algorithm.clone();
        let rule = R::start(spec)?;
        let mut learner = Self { algorithm, rule, measures: Measures::default() };
        learner.measure(spec.data);
        Ok(learner)
    }

    fn measure(&mut self, data: &Dataset) {
        for (split, part) in parts_with_rows(data) {
            self.measures.record(split, self.rule.loss(part, data));
        }
    }
}

impl<R: Rule> Learner for Classic<R> {
    fn step(&mut self, data: &Dataset, token: &CancelToken) -> Result<Outcome, Cancelled> {
        let mut next = self.rule.clone();
        let outcome = next.step(&self.algorithm, data, token)?;
        self.rule = next;
        self.measure(data);
        Ok(outcome)
    }

    fn measures(&self) -> &Measures {
        &self.measures
    }

    fn network(&self) -> Network {
        self.rule.network()
    }

    fn loss_kind(&self) -> LossKind {
        R::LOSS
    }

    fn keeps_last(&self) -> bool {
        R::KEEPS_LAST
    }

    fn remark(&self) -> Option<String> {
        self.rule.remark(&self.algorithm)
    }

    fn verdict(&self, data: &Dataset) -> Option<LearnerVerdict> {
        self.rule.verdict(data)
    }

    fn picture(&self, data: &Dataset) -> Option<Picture> {
        self.rule.picture(data)
    }
}

impl<R: Rule> Steerable for Classic<R> {
    fn adopt(
        &mut self,
        network: &Network,
        data: &Dataset,
        _: &CancelToken,
    ) -> Result<(), Cancelled> {
        self.rule.adopt(network);
        self.measure(data);
        Ok(())
    }

    fn switch(&mut self, algorithm: &AlgorithmChoice, data: &Dataset) -> Result<(), LearnError> {
        R::admit(algorithm, data)?;
        self.algorithm = algorithm.clone();
        Ok(())
    }

    fn settings(&self) -> Vec<SettingValue> {
        let current = |(setting, value): (&Setting, f64)| SettingValue {
            setting: setting.clone(),
            value: self.get(&setting.name).unwrap_or(value),
            held: false,
        };
        self.algorithm.values().map(current).collect()
    }

    fn get(&self, setting: &str) -> Option<f64> {
        let (_, chosen) = self.algorithm.values().find(|(known, _)| known.name == setting)?;
        Some(self.rule.in_force(setting, &self.algorithm).unwrap_or(chosen))
    }

    fn set(&mut self, setting: &str, value: f64) -> Result<(), SettingError> {
        self.algorithm.set(setting, value)
    }

    fn hold(&mut self, setting: &str, held: bool) -> Result<(), SettingError> {
        self.algorithm.hold(setting, held)
    }
}
