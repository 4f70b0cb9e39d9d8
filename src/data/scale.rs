//! Bringing a column to a standard size: scaled = (value − offset) / gain.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::DataError;
use super::limits::LARGEST;
use super::stage::Affine;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scale {
    None,
    /// Onto −1 to 1.
    MinMax,
    /// To mean 0 and standard deviation 1.
    Std,
    /// As `Std`, after far values of an input have been drawn in.
    Robust,
    Range(f64, f64),
}

/// The size and spread of some numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spread {
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    /// With the divisor n − 1.
    pub deviation: f64,
}

impl Spread {
    /// Of the values in those rows.
    pub fn of(values: &[f64], rows: &[usize]) -> Option<Self> {
        Self::of_values(rows.iter().map(|&row| values[row]))
    }

    /// Passes over missing values.
    pub fn of_values(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let values = values.filter(|value| !value.is_nan());
        // Summing from the first value keeps the digits of a column that lies far from zero.
        let first = values.clone().next()?;
        let (mut count, mut min, mut max, mut sum) = (0, first, first, 0.0);
        for value in values.clone() {
            (count, min, max, sum) =
                (count + 1, min.min(value), max.max(value), sum + (value - first));
        }
        let mean = first + sum / count as f64;
        let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
        Some(Self { min, max, mean, deviation: (squares / (count - 1).max(1) as f64).sqrt() })
    }

    pub fn is_constant(&self) -> bool {
        is_flat(self.min, self.max)
    }
}

/// Whether a range is too narrow to divide by.
pub(super) fn is_flat(min: f64, max: f64) -> bool {
    max - min < 1.0 / LARGEST
}

impl Scale {
    pub fn check(&self) -> Result<(), DataError> {
        match *self {
            Self::Range(low, high) if !(low >= -1e6 && high <= 1e6 && high - low >= 1e-6) => Err(
                DataError::value("--scale", self, "a rising range within ±1e6, such as 0.2..0.8"),
            ),
            _ => Ok(()),
        }
    }

    /// A constant is only moved, to the middle of the range.
    pub(super) fn fit(self, spread: &Spread) -> Affine {
        let onto = |low: f64, high: f64| {
            let gain =
                if spread.is_constant() { 1.0 } else { (spread.max - spread.min) / (high - low) };
            Affine { gain, offset: spread.min.midpoint(spread.max) - gain * low.midpoint(high) }
        };
        match self {
            Self::None => Affine { gain: 1.0, offset: 0.0 },
            Self::Std | Self::Robust if !spread.is_constant() => {
                Affine { gain: spread.deviation, offset: spread.mean }
            }
            Self::Std | Self::Robust | Self::MinMax => onto(-1.0, 1.0),
            Self::Range(low, high) => onto(low, high),
        }
    }

    /// What a category's indicator is when off and when on. Standardising would make a rare
    /// category's indicator huge, so indicators keep to the scale's range.
    pub(super) fn indicator_levels(self) -> (f64, f64) {
        match self {
            Self::None => (0.0, 1.0),
            Self::Std | Self::Robust | Self::MinMax => (-1.0, 1.0),
            Self::Range(low, high) => (low, high),
        }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.pad("none"),
            Self::MinMax => f.pad("minmax"),
            Self::Std => f.pad("std"),
            Self::Robust => f.pad("robust"),
            Self::Range(low, high) => write!(f, "{low}..{high}"),
        }
    }
}

impl FromStr for Scale {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        let scale = match text.trim().to_lowercase().as_str() {
            "none" => Some(Self::None),
            "minmax" | "mapminmax" => Some(Self::MinMax),
            "std" | "mapstd" => Some(Self::Std),
            "robust" => Some(Self::Robust),
            range => range.split_once("..").and_then(|(low, high)| {
                Some(Self::Range(low.trim().parse().ok()?, high.trim().parse().ok()?))
            }),
        };
        let allowed = "robust, std, minmax, none, or a range such as 0.2..0.8";
        let scale = scale.ok_or_else(|| DataError::value("--scale", text, allowed))?;
        scale.check().map(|()| scale)
    }
}
