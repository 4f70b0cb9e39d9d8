//! An algorithm with its settings and state: tuned live, cancelled cleanly, stored and restored.

use std::collections::BTreeMap;
use std::mem::take;

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::algorithm::{CostedPoint, DeltaRule, EpochContext, Move, penalised_gradient};
use super::algorithms::{AnyAlgorithm, all};
use super::settings::{DECAY, Settings};
use super::{Info, Objective, Point, Rng, damping};
use crate::cancel::Cancelled;
use crate::math::vector::norm;
use crate::setting::{Setting, SettingError, SettingValue};

/// How an attempt at an epoch ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The weights have changed.
    Moved,
    /// The step was no good. The weights are unchanged, but the epoch counts.
    Refused,
    /// No mu up to mu_max lowers the loss. No epoch was taken.
    MuLimit,
    /// The algorithm finds no way down from here. No epoch was taken.
    NoStep,
}

impl Outcome {
    /// Whether no epoch was taken, and another attempt would fare no better.
    pub fn is_stuck(self) -> bool {
        matches!(self, Self::MuLimit | Self::NoStep)
    }
}

/// Any algorithm, ready to take its next step.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Optimizer {
    algorithm: AnyAlgorithm,
    settings: Settings,
}

impl Optimizer {
    /// Default settings. The state fills itself in at the first step.
    pub fn new(info: &'static Info) -> Optimizer {
        Self {
            algorithm: AnyAlgorithm::start(info),
            settings: Settings::new(info.name, info.settings),
        }
    }

    /// The algorithm of this name, with the settings in which it differs from the default.
    ///
    /// # Panics
    /// On a name or a value that is unknown or out of range, so it is not for what a user gives.
    pub fn named(name: &str, settings: &[(&str, f64)]) -> Optimizer {
        let mut optimizer = Self::new(all().find(|info| info.name == name).expect("an algorithm"));
        for &(setting, value) in settings {
            optimizer.set(setting, value).expect("it is within the setting's range");
        }
        optimizer
    }

    /// Which algorithm it is.
    pub fn info(&self) -> &'static Info {
        self.algorithm.info()
    }

    /// The value of a setting now, as the algorithm has adapted it.
    pub fn get(&self, setting: &str) -> Option<f64> {
        self.settings.get(setting)
    }

    /// Changes a setting from the next step on.
    pub fn set(&mut self, setting: &str, value: f64) -> Result<(), SettingError> {
        let before = self.settings;
        self.settings.set(setting, value)?;
        let changed = |setting: &Setting| self.get(&setting.name) != before.get(&setting.name);
        // Under another decay the remembered gradients are those of another function.
        if changed(&DECAY) || self.algorithm.starting_settings().iter().any(changed) {
            self.forget();
        }
        Ok(())
    }

    /// Stops the algorithm from adapting a setting, or lets it again.
    pub fn hold(&mut self, setting: &str, held: bool) -> Result<(), SettingError> {
        self.settings.hold(setting, held)
    }

    /// Each with its value now, as a viewer shows them.
    pub fn settings(&self) -> Vec<SettingValue> {
        self.settings.list()
    }

    /// Drops the state and keeps the settings: for when the weights or the rows have been replaced.
    pub fn forget(&mut self) {
        self.algorithm = AnyAlgorithm::start(self.info());
    }

    /// Makes a step possible again after [`Outcome::MuLimit`], and does nothing otherwise.
    /// After [`Outcome::NoStep`] the algorithm has already gone back to its start.
    pub fn lift(&mut self) {
        damping::lift(&mut self.settings);
    }

    /// Whether the lowest training loss is not what is aimed at, so that the last weights are best.
    pub fn keeps_last(&self) -> bool {
        self.info().keeps_last || self.decay() > 0.0
    }

    /// The norm of the gradient of what is being minimised, penalty included.
    pub fn gradient_norm(&self, point: &Point) -> f64 {
        let of_algorithm = self.algorithm.own_gradient(point);
        let penalised = of_algorithm.or_else(|| penalised_gradient(point, self.decay()));
        norm(penalised.as_ref().unwrap_or(&point.gradient))
    }

    /// The algorithm's own columns of the history, as of its last step.
    pub fn figures(&self) -> Vec<(&'static str, f64)> {
        self.algorithm.figures()
    }

    /// The next step, if that is simple enough to be worked by hand.
    pub fn delta_rule(&self) -> Option<DeltaRule> {
        self.algorithm.delta_rule(&self.settings)
    }

    /// Takes one epoch. If it is cancelled, `self`, `point` and `rng` are as they were.
    pub fn step(
        &mut self,
        point: &mut Point,
        objective: &mut dyn Objective,
        rng: &mut Rng,
    ) -> Result<Outcome, Cancelled> {
        if point.gradient.len() != point.weights.len() {
            *point = Point::at(point.weights.clone(), objective)?;
        }
        let decay = self.decay();
        let before = self.algorithm.clone();
        let mut epoch =
            EpochContext { objective, decay, settings: self.settings, rng: rng.clone() };
        let from = CostedPoint::new(take(point), decay);
        let result = self.algorithm.step(&from, &mut epoch);
        *point = from.point;
        if result.is_err() {
            self.algorithm = before;
        }
        let taken = result?;
        self.settings = epoch.settings;
        *rng = epoch.rng;
        Ok(match taken {
            Move::To(reached) => {
                *point = reached.point;
                Outcome::Moved
            }
            Move::Refused => Outcome::Refused,
            Move::MuLimit => Outcome::MuLimit,
            Move::NoStep => {
                self.forget();
                Outcome::NoStep
            }
        })
    }

    /// Takes up to `epochs` epochs from `weights` in one go, for as long as `goes_on` says after each.
    pub fn descend(
        &mut self,
        weights: &[f64],
        objective: &mut dyn Objective,
        epochs: usize,
        mut goes_on: impl FnMut(&Self, Outcome, &Point) -> Result<bool, Cancelled>,
    ) -> Result<Point, Cancelled> {
        let mut point = Point::at(weights.to_vec(), objective)?;
        let mut rng = Rng::seed_from_u64(0);
        for _ in 0..epochs {
            let outcome = self.step(&mut point, objective, &mut rng)?;
            if !goes_on(self, outcome, &point)? {
                break;
            }
        }
        Ok(point)
    }

    /// The factor of ‖w‖² in the cost.
    pub fn decay(&self) -> f64 {
        self.get(&DECAY.name).unwrap_or(0.0)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Optimizer", deny_unknown_fields)]
struct Stored {
    algorithm: AnyAlgorithm,
    settings: BTreeMap<String, f64>,
    held: Vec<String>,
}

impl From<Optimizer> for Stored {
    fn from(Optimizer { algorithm, settings }: Optimizer) -> Self {
        let held = settings.list().into_iter().filter(|current| current.held);
        let held = held.map(|current| current.setting.name.into_owned()).collect();
        Self { algorithm, settings: settings.by_name(), held }
    }
}

impl TryFrom<Stored> for Optimizer {
    type Error = SettingError;

    fn try_from(stored: Stored) -> Result<Self, SettingError> {
        let mut settings = Self::new(stored.algorithm.info()).settings;
        for (setting, value) in stored.algorithm.former_values() {
            settings.set(&setting.name, *value)?;
        }
        settings.set_by_name(&stored.settings)?;
        stored.held.iter().try_for_each(|name| settings.hold(name, true))?;
        Ok(Self { algorithm: stored.algorithm, settings })
    }
}
