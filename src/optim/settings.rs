//! The present values of a list of knobs, and the knobs that several algorithms share.

use std::collections::BTreeMap;

use crate::knob::{self, Knob, KnobError, Setting, Step};

/// Weight decay. An algorithm only lists it: [`super::Optimizer`] applies it.
pub const DECAY: Knob =
    Knob::new("decay", 0.0, [0.0, 1e3], Step::Ladder, "Minimise mean loss + decay × Σ weight²");

/// For the algorithms that can go on finding tiny gains for hundreds of epochs. Whoever counts the
/// failed validation checks reads it.
pub const MIN_GAIN: Knob = Knob::new(
    "min_gain",
    0.0,
    [0.0, 0.5],
    Step::Ladder,
    "A validation loss that beats the best by less than this share counts towards max_fail",
);

/// For the algorithms that remember their last step.
pub const MOMENTUM: Knob = fraction("momentum", 0.9, "The share of the last step that carries on");

/// The setting `lr`, with an algorithm's own default and help.
pub const fn learning_rate(default: f64, help: &'static str) -> Knob {
    Knob::new("lr", default, [1e-15, 1e9], Step::Ladder, help)
}

/// The learning rate of plain gradient descent.
pub const LR: Knob = learning_rate(0.01, "Learning rate: the step per unit of gradient");

/// A factor that must stay below 1.
pub const fn fraction(name: &'static str, default: f64, help: &'static str) -> Knob {
    Knob::new(name, default, [0.0, 0.9999], Step::TowardsOne, help)
}

/// The most settings that one algorithm may have.
pub const MOST_KNOBS: usize = 8;

/// The values of an algorithm's settings. It has no heap behind it, so that a step can work on a
/// copy at no cost.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    owner: &'static str,
    knobs: &'static [Knob],
    values: [f64; MOST_KNOBS],
    held: [bool; MOST_KNOBS],
}

impl Settings {
    /// The defaults. `owner` says in an error whose knobs they are.
    pub fn new(owner: &'static str, knobs: &'static [Knob]) -> Self {
        let values = std::array::from_fn(|at| knobs.get(at).map_or(0.0, |knob| knob.default));
        Self { owner, knobs, values, held: [false; MOST_KNOBS] }
    }

    /// None if there is no setting of just this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.place(name).map(|at| self.values[at])
    }

    /// The value of a knob that is known to be in the list.
    pub fn of(&self, knob: &Knob) -> f64 {
        self.values[self.own_place(knob)]
    }

    /// Whether the user has stopped the algorithm from adapting it.
    pub fn is_held(&self, knob: &Knob) -> bool {
        self.held[self.own_place(knob)]
    }

    /// The algorithm's own change: kept inside the range, and ignored while the knob is held.
    pub fn adapt(&mut self, knob: &Knob, value: f64) {
        let at = self.own_place(knob);
        if !self.held[at] && !value.is_nan() {
            self.values[at] = value.clamp(knob.min, knob.max);
        }
    }

    /// The user's change, which is refused if it is out of range.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), KnobError> {
        let knob = knob::find(self.knobs, name, self.owner)?;
        self.values[self.own_place(knob)] = knob.check(value)?;
        Ok(())
    }

    /// A knob that does not adapt stays put anyway, and is never marked as held.
    pub fn hold(&mut self, name: &str, held: bool) -> Result<(), KnobError> {
        let knob = knob::find(self.knobs, name, self.owner)?;
        self.held[self.own_place(knob)] = held && knob.adapts;
        Ok(())
    }

    /// Each with its value, as a viewer shows them.
    pub fn list(&self) -> Vec<Setting> {
        let knobs = self.knobs.iter().cloned().zip(self.values).zip(self.held);
        knobs.map(|((knob, value), held)| Setting { knob, value, held }).collect()
    }

    /// The stored form. It goes by name, so that a knob added later takes its default.
    pub fn by_name(&self) -> BTreeMap<String, f64> {
        self.knobs.iter().map(|knob| knob.name.to_string()).zip(self.values).collect()
    }

    /// Takes back what [`Self::by_name`] gave, and checks each value.
    pub fn set_by_name(&mut self, values: &BTreeMap<String, f64>) -> Result<(), KnobError> {
        values.iter().try_for_each(|(name, &value)| self.set(name, value))
    }

    fn place(&self, name: &str) -> Option<usize> {
        self.knobs.iter().position(|knob| knob.name == name)
    }

    fn own_place(&self, knob: &Knob) -> usize {
        self.place(&knob.name).expect("an algorithm lists the knobs that it uses")
    }
}
