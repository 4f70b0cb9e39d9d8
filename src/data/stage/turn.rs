//! A target that comes round again, as a direction or an hour does.
//!
//! No one output can jump from 359° to 0°, so the net gives the angle's cosine and its sine.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use serde::{Deserialize, Serialize};

use super::{Real, Transform};

/// Keeps a tangent finite, in single precision too.
const LEAST_COSINE: f64 = 1e-15;

/// From `start` to a period later, onto radians from −π/2 to 3π/2. It is the target's only stage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub start: f64,
    pub period: f64,
}

impl Turn {
    /// Answers have a sign if the values have, whose least is `min`.
    pub fn fit(min: f64, period: f64) -> Self {
        Self { start: if min < 0.0 { -period / 2.0 } else { 0.0 }, period }
    }

    /// The radians of a direction, whatever its length.
    pub fn radians<T: Real>(cosine: T, sine: T) -> T {
        let right = sine.clone() / cosine.clone().at_least(LEAST_COSINE);
        let left = sine / cosine.clone().at_most(-LEAST_COSINE);
        cosine.if_below(0.0.into(), || left.atan() + PI.into(), || right.atan())
    }

    /// The same angle as `value`, by whole turns as near to `other` as can be.
    pub fn nearest(&self, value: f64, other: f64) -> f64 {
        let turns = ((other - value) / self.period).round();
        if turns.is_nan() { value } else { value + turns * self.period }
    }
}

impl Transform for Turn {
    fn apply<T: Real>(&self, value: T) -> T {
        (value - self.start.into()) * (TAU / self.period).into() - FRAC_PI_2.into()
    }

    fn invert<T: Real>(&self, radians: T) -> T {
        (radians + FRAC_PI_2.into()) * (self.period / TAU).into() + self.start.into()
    }

    fn is_sound(&self) -> bool {
        self.period > 0.0 && (self.start + self.period).is_finite()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direction_comes_back_within_its_turn() {
        let turn = Turn::fit(0.0, 360.0);
        for degrees in [0.5, 45.0, 90.0, 179.0, 180.0, 270.0, 359.5, 400.0] {
            let (sine, cosine) = turn.apply(degrees).sin_cos();
            let back = turn.invert(Turn::radians(0.3 * cosine, 0.3 * sine));
            assert!((back - degrees % 360.0).abs() < 1e-9, "{degrees}: {back}");
        }
        assert_eq!([turn.nearest(350.0, 10.0), turn.nearest(20.0, 10.0)], [-10.0, 20.0]);
    }
}
