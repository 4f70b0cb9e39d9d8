//! The level that an interval is asked for at, and the reasons why a model may have none.

use std::fmt;
use std::str::FromStr;

use crate::text::{brief, counted};

/// The share of rows that an interval is to hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level(f64);

/// Why a model gives no interval at a level.
#[derive(Debug, thiserror::Error)]
pub enum IntervalError {
    #[error(
        "this model holds no calibration, as it is from nntop 0.1, is still training or is of a \
         kind that has none; stop its run, or train its scenario.ron again"
    )]
    Uncalibrated,
    #[error(
        "this model's errors grow with the rows that it looks ahead; `nntop forecast --interval` \
         gives its intervals"
    )]
    Sequential,
    #[error(
        "no rows were held out to calibrate this model on; train it with validation rows, --folds \
         or --members"
    )]
    NothingHeldOut,
    #[error("intervals are for at most {0} targets; train with fewer")]
    TooManyTargets(usize),
    #[error(
        "a {level} interval needs {} to be calibrated on, and this model had {has}; ask for at \
         most {highest}, or train with --folds 5 or --members 5, which calibrate on every row",
        counted(*.needs, .unit)
    )]
    TooFewRows { level: Level, needs: usize, has: usize, unit: &'static str, highest: String },
}

impl Level {
    /// The one that verdicts and figures use.
    pub const USUAL: Self = Self(0.9);

    /// From 0 to 1.
    pub fn share(self) -> f64 {
        self.0
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let share = match text.trim().strip_suffix('%') {
            Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
            None => text.trim().parse(),
        };
        match share {
            Ok(share) if share > 0.0 && share < 1.0 => Ok(Self(share)),
            _ => Err("give a share between 0 and 1, such as 0.9"),
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}%", brief(100.0 * self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_a_share_or_a_percentage_short_of_certainty() {
        assert_eq!(["0.9", " 90% "].map(str::parse), [Ok(Level::USUAL); 2]);
        for text in ["90", "1", "0", "100%", "NaN", ""] {
            assert!(text.parse::<Level>().is_err(), "{text}");
        }
    }
}
