//! The settings of the stop rules, and the one way from a typed `name=value` to a setting, for
//! flags, studies, the library and live keys.

use serde::{Deserialize, Deserializer, Serialize};

use super::Training;
use crate::learn::notation::{raw, value_of};
use crate::math::optim::{Info, SCHEDULE, Schedule};
use crate::setting::{self, Setting, SettingError, SettingValue, Step};

/// What is said of one setting, as it was typed.
#[derive(Clone, Debug, PartialEq)]
pub enum Override {
    Set {
        name: String,
        text: String,
    },
    /// Keeps the algorithm from adjusting it.
    Hold {
        name: String,
    },
}

/// A checked value, and whose setting it is.
pub enum Assignment {
    Learner { setting: String, value: f64 },
    Limit { setting: String, value: f64 },
    Schedule(Schedule),
    Pace(f64),
}

impl Override {
    pub fn set(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Set { name: name.into(), text: text.into() }
    }

    pub fn name(&self) -> &str {
        let (Self::Set { name, .. } | Self::Hold { name }) = self;
        name
    }
}

impl Assignment {
    /// `tunable` are the learner's settings, and `algorithm` names their owner in an error.
    pub fn parse(
        name: &str,
        text: &str,
        tunable: &[Setting],
        algorithm: &str,
    ) -> Result<Self, SettingError> {
        let of_run = Schedule::suits(tunable).then_some(&SCHEDULE).into_iter().chain([&PACE]);
        let found =
            setting::find(tunable.iter().chain(Limits::SETTINGS).chain(of_run), name, algorithm)?;
        let setting = found.name.to_string();
        let value = found.parse(text)?;
        Ok(if *found == PACE {
            Self::Pace(value)
        } else if *found == SCHEDULE {
            Self::Schedule(Schedule::of_value(value))
        } else if tunable.contains(found) {
            Self::Learner { setting, value }
        } else {
            Self::Limit { setting, value }
        })
    }
}

pub const EPOCHS: Setting =
    Setting::new("epochs", 1000.0, [0.0, 1e15], Step::Count, "Stop after this many epochs");
pub const GOAL: Setting = Setting::new(
    "goal",
    0.0,
    [0.0, 1e300],
    Step::Ladder,
    "Stop when the training loss is this low, in the target's units",
);
pub const PATIENCE: Setting = Setting::new(
    "patience",
    6.0,
    [0.0, 1e15],
    Step::Count,
    "Stop after this many epochs with the validation loss above its best",
)
.zero_means("off");
pub const MIN_GRAD: Setting = Setting::new(
    "min_grad",
    1e-7,
    [0.0, 1e300],
    Step::Decade,
    "Stop when the gradient is this small",
);
pub const MIN_STEP: Setting = Setting::new(
    "min_step",
    0.0,
    [0.0, 1e300],
    Step::Decade,
    "Stop when no weight moves further than this in an epoch",
)
.zero_means("off");
pub const TIME: Setting =
    Setting::new("time", 0.0, [0.0, 1e9], Step::Ladder, "Stop after this many seconds of training")
        .zero_means("off");
/// Not a stop rule, and so not in the journal: it changes when epochs happen, not what they do.
pub static PACE: Setting =
    Setting::new("pace", 0.0, [0.0, 1e6], Step::Ladder, "At most this many epochs a second")
        .zero_means("max");

/// The value of each stop rule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    pub epochs: u64,
    pub goal: f64,
    #[serde(alias = "max_fail")]
    pub patience: u64,
    pub min_grad: f64,
    pub min_step: f64,
    pub time: f64,
}

impl Limits {
    pub const SETTINGS: &[Setting] = &[EPOCHS, GOAL, PATIENCE, MIN_GRAD, MIN_STEP, TIME];

    /// What `training` sets, and for the rest what suits the algorithm.
    pub fn new(training: &Training, algorithm: &Info) -> Self {
        Self {
            epochs: training.epochs.unwrap_or(algorithm.epochs),
            goal: training.goal.unwrap_or(GOAL.default),
            patience: training.patience.unwrap_or(algorithm.patience),
            min_grad: training.min_grad.unwrap_or(algorithm.min_grad),
            min_step: training.min_step.unwrap_or(MIN_STEP.default),
            time: training.time.unwrap_or(TIME.default),
        }
    }

    pub fn write_to(&self, training: &mut Training) {
        training.epochs = Some(self.epochs);
        training.goal = Some(self.goal);
        training.patience = Some(self.patience);
        training.min_grad = Some(self.min_grad);
        training.min_step = Some(self.min_step);
        training.time = Some(self.time);
    }

    pub fn set(&mut self, name: &str, value: f64) -> Result<(), SettingError> {
        let setting = setting::find(Self::SETTINGS, name, "stopping")?;
        let value = setting.check(value)?;
        match &*setting.name {
            "epochs" => self.epochs = value as u64,
            "goal" => self.goal = value,
            "patience" => self.patience = value as u64,
            "min_grad" => self.min_grad = value,
            "min_step" => self.min_step = value,
            _ => self.time = value,
        }
        Ok(())
    }

    pub fn settings(&self) -> impl Iterator<Item = SettingValue> {
        let Self { epochs, goal, patience, min_grad, min_step, time } = *self;
        let values = [epochs as f64, goal, patience as f64, min_grad, min_step, time];
        let settings = Self::SETTINGS.iter().cloned().zip(values);
        settings.map(|(setting, value)| SettingValue { setting, value, held: false })
    }
}

/// Makes a function for each field of [`Training`] that reads it through its setting.
macro_rules! readers {
    ($($name:ident: $type:ty = $setting:ident;)*) => {$(
        pub fn $name<'de, D: Deserializer<'de>>(input: D) -> Result<Option<$type>, D::Error> {
            match raw(input)?.as_str() {
                "None" => Ok(None),
                text => value_of(&$setting, text).map(|value| Some(value as $type)),
            }
        }
    )*};
}

readers! {
    epochs: u64 = EPOCHS;
    goal: f64 = GOAL;
    patience: u64 = PATIENCE;
    min_grad: f64 = MIN_GRAD;
    min_step: f64 = MIN_STEP;
    time: f64 = TIME;
    pace: f64 = PACE;
}
