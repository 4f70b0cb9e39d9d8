//! The scale of a target whose mean an output stands for by a [`Link`].

use serde::{Deserialize, Serialize};

use super::{Real, Transform};
use crate::math::net::Link;

/// An output is held within this size, so that a chance is never 0 or 1 and a count stays finite.
const FURTHEST_OUTPUT: f64 = 30.0;

/// The only stage of such a target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Linked {
    /// In units of this mean.
    Count { mean: f64 },
    /// Of a 1, where the other value is 0.
    Chance,
}

impl Linked {
    pub fn link(self) -> Link {
        match self {
            Self::Count { .. } => Link::Log,
            Self::Chance => Link::Logit,
        }
    }

    /// The mean that an output stands for, on this scale.
    pub fn mean<T: Real>(self, output: T) -> T {
        let power = output.at_least(-FURTHEST_OUTPUT).at_most(FURTHEST_OUTPUT).exp();
        match self {
            Self::Count { .. } => power,
            Self::Chance => power.clone() / (power + 1.0.into()),
        }
    }
}

impl Transform for Linked {
    fn apply<T: Real>(&self, value: T) -> T {
        match *self {
            Self::Count { mean } => value / mean.into(),
            Self::Chance => value,
        }
    }

    fn invert<T: Real>(&self, value: T) -> T {
        match *self {
            Self::Count { mean } => value.at_least(0.0) * mean.into(),
            Self::Chance => value.at_least(0.0).at_most(1.0),
        }
    }

    fn is_sound(&self) -> bool {
        match *self {
            Self::Count { mean } => mean > 0.0 && mean.is_finite(),
            Self::Chance => true,
        }
    }
}
