//! A change of origin and unit: scaled = (value − offset) / gain.

use serde::{Deserialize, Serialize};

use super::{Real, Transform};

/// The last stage of every numeric column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Affine {
    pub gain: f64,
    pub offset: f64,
}

impl Transform for Affine {
    fn apply<T: Real>(&self, value: T) -> T {
        (value - self.offset.into()) / self.gain.into()
    }

    fn invert<T: Real>(&self, scaled: T) -> T {
        scaled * self.gain.into() + self.offset.into()
    }

    fn is_sound(&self) -> bool {
        self.gain > 0.0 && self.gain.is_finite() && self.offset.is_finite()
    }
}
