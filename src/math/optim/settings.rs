//! The present values of a list of settings, and the settings that several algorithms share.

use std::collections::BTreeMap;

use crate::setting::{self, Setting, SettingError, SettingValue, Step};

/// Weight decay. An algorithm only lists it: [`super::Optimizer`] applies it.
pub const DECAY: Setting =
    Setting::new("decay", 0.0, [0.0, 1e3], Step::Ladder, "Minimise mean loss + decay × Σ weight²");

/// For the algorithms that can go on finding tiny gains for hundreds of epochs. Whoever counts the
/// failed validation checks reads it.
pub const MIN_GAIN: Setting = Setting::new(
    "min_gain",
    0.0,
    [0.0, 0.5],
    Step::Ladder,
    "A validation loss that beats the best by less than this share uses up patience",
);

/// For the algorithms that remember their last step.
pub const MOMENTUM: Setting =
    fraction("momentum", 0.9, "The share of the last step that carries on");

/// The setting `lr`, with an algorithm's own default and help.
pub const fn learning_rate(default: f64, help: &'static str) -> Setting {
    Setting::new("lr", default, [1e-15, 1e9], Step::Ladder, help)
}

/// The learning rate of plain gradient descent.
pub const LR: Setting = learning_rate(0.01, "Learning rate: the step per unit of gradient");

/// A factor that must stay below 1.
pub const fn fraction(name: &'static str, default: f64, help: &'static str) -> Setting {
    Setting::new(name, default, [0.0, 0.9999], Step::TowardsOne, help)
}

/// The most settings that one algorithm may have.
pub const MOST_SETTINGS: usize = 10;

/// The values of an algorithm's settings. It has no heap behind it, so that a step can work on a
/// copy at no cost.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    owner: &'static str,
    settings: &'static [Setting],
    values: [f64; MOST_SETTINGS],
    held: [bool; MOST_SETTINGS],
}

impl Settings {
    /// The defaults. `owner` says in an error whose settings they are.
    pub fn new(owner: &'static str, settings: &'static [Setting]) -> Self {
        let values =
            std::array::from_fn(|at| settings.get(at).map_or(0.0, |setting| setting.default));
        Self { owner, settings, values, held: [false; MOST_SETTINGS] }
    }

    /// None if there is no setting of just this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.place(name).map(|at| self.values[at])
    }

    /// The value of a setting that is known to be in the list.
    pub fn of(&self, setting: &Setting) -> f64 {
        self.values[self.own_place(setting)]
    }

    /// Whether the user has stopped the algorithm from adapting it.
    pub fn is_held(&self, setting: &Setting) -> bool {
        self.held[self.own_place(setting)]
    }

    /// The algorithm's own change: kept inside the range, and ignored while the setting is held.
    pub fn adapt(&mut self, setting: &Setting, value: f64) {
        let at = self.own_place(setting);
        if !self.held[at] && !value.is_nan() {
            self.values[at] = value.clamp(setting.min, setting.max);
        }
    }

    /// The user's change, which is refused if it is out of range.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), SettingError> {
        let setting = setting::find(self.settings, name, self.owner)?;
        self.values[self.own_place(setting)] = setting.check(value)?;
        Ok(())
    }

    /// A setting that does not adapt stays put anyway, and is never marked as held.
    pub fn hold(&mut self, name: &str, held: bool) -> Result<(), SettingError> {
        let setting = setting::find(self.settings, name, self.owner)?;
        self.held[self.own_place(setting)] = held && setting.adapts;
        Ok(())
    }

    /// Each with its value, as a viewer shows them.
    pub fn list(&self) -> Vec<SettingValue> {
        let settings = self.settings.iter().cloned().zip(self.values).zip(self.held);
        settings.map(|((setting, value), held)| SettingValue { setting, value, held }).collect()
    }

    /// The stored form. It goes by name, so that a setting added later takes its default.
    pub fn by_name(&self) -> BTreeMap<String, f64> {
        self.settings.iter().map(|setting| setting.name.to_string()).zip(self.values).collect()
    }

    /// Takes back what [`Self::by_name`] gave, and checks each value.
    pub fn set_by_name(&mut self, values: &BTreeMap<String, f64>) -> Result<(), SettingError> {
        values.iter().try_for_each(|(name, &value)| self.set(name, value))
    }

    fn place(&self, name: &str) -> Option<usize> {
        self.settings.iter().position(|setting| setting.name == name)
    }

    fn own_place(&self, setting: &Setting) -> usize {
        self.place(&setting.name).expect("an algorithm lists the settings that it uses")
    }
}
