//! The transform that makes a series swing as much at one level as at another.

use serde::{Deserialize, Serialize};

use crate::math::stats::{deviation, least, mean, mean_or_zero};

/// The Box-Cox powers 1, ½ and 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Power {
    None,
    Root,
    Log,
}

impl Power {
    /// The one under which the spread within a season, or within two rows, varies least (Guerrero,
    /// "Time-series analysis supported by power transformations", 1993).
    pub fn choose(series: &[&[f64]], season: usize) -> Self {
        let allowed = [Self::None, Self::Root, Self::Log].into_iter();
        let allowed: Vec<_> =
            allowed.filter(|power| series.iter().all(|s| power.admits(s))).collect();
        let unevenness = |power: &Self| {
            let spread = |group: &[f64]| deviation(group) * power.slope(mean(group));
            let of_series = |values: &&[f64]| {
                let spreads = values.rchunks_exact(season.max(2)).map(spread);
                let spreads: Vec<f64> = spreads.filter(|spread| spread.is_finite()).collect();
                deviation(&spreads) / mean_or_zero(&spreads).max(f64::MIN_POSITIVE)
            };
            // A transform must do clearly better than none.
            let handicap = if *power == Self::None { 1.0 } else { 1.15 };
            handicap * series.iter().map(of_series).sum::<f64>()
        };
        allowed[least(allowed.iter().map(unevenness))]
    }

    /// Whether it is defined on all these values.
    pub fn admits(self, values: &[f64]) -> bool {
        match self {
            Self::None => true,
            Self::Root => values.iter().all(|&value| value >= 0.0),
            Self::Log => values.iter().all(|&value| value > 0.0),
        }
    }

    fn slope(self, value: f64) -> f64 {
        match self {
            Self::None => 1.0,
            Self::Root => 0.5 / value.sqrt(),
            Self::Log => 1.0 / value,
        }
    }

    /// Transforms a value. A log takes `floor` in place of anything less, and a root 0.
    pub fn apply(self, value: f64, floor: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Root => value.max(0.0).sqrt(),
            Self::Log => value.max(floor).ln(),
        }
    }

    /// Undoes [`Self::apply`], and stays finite.
    pub fn invert(self, value: f64) -> f64 {
        match self {
            Self::None => value,
            Self::Root => value.max(0.0).powi(2),
            Self::Log => value.min(700.0).exp(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_power_follows_how_the_swing_grows_with_the_level() {
        for (growth, power) in [(0.0, Power::None), (0.5, Power::Root), (1.0, Power::Log)] {
            let pair = |level: f64| [-0.1, 0.1].map(|swing| level + swing * level.powf(growth));
            let values = [4.0, 16.0, 64.0, 256.0].map(pair).concat();
            assert_eq!(Power::choose(&[&values], 2), power);
        }
    }
}
