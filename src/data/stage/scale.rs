//! Bringing a column to a standard size: scaled = (value − offset) / gain.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Affine;
use crate::data::DataError;
use crate::data::column::moments::Moments;

/// The size that a column is brought to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scale {
    None,
    /// Onto −1 to 1.
    MinMax,
    /// To mean 0 and standard deviation 1.
    Std,
    /// As `Std`, after far values of an input have been drawn in.
    Robust,
    /// Onto this range.
    Range(f64, f64),
}

impl Scale {
    /// Refuses a range that is empty, or too wide to compute with.
    pub fn check(&self) -> Result<(), DataError> {
        match *self {
            Self::Range(low, high) if !(low >= -1e6 && high <= 1e6 && high - low >= 1e-6) => Err(
                DataError::value("--scale", self, "a rising range within ±1e6, such as 0.2..0.8"),
            ),
            _ => Ok(()),
        }
    }

    /// The map that brings values with these moments to this scale. A constant is only moved, to
    /// the middle of the range.
    pub(in crate::data) fn fit(self, moments: &Moments) -> Affine {
        let onto = |low: f64, high: f64| {
            let gain = if moments.is_constant() {
                1.0
            } else {
                (moments.max - moments.min) / (high - low)
            };
            Affine { gain, offset: moments.min.midpoint(moments.max) - gain * low.midpoint(high) }
        };
        match self {
            Self::None => Affine { gain: 1.0, offset: 0.0 },
            Self::Std | Self::Robust if !moments.is_constant() => {
                Affine { gain: moments.deviation, offset: moments.mean }
            }
            Self::Std | Self::Robust | Self::MinMax => onto(-1.0, 1.0),
            Self::Range(low, high) => onto(low, high),
        }
    }

    /// What a category's indicator is when off and when on. Standardising would make a rare
    /// category's indicator huge, so indicators keep to the scale's range.
    pub(in crate::data) fn indicator_levels(self) -> (f64, f64) {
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
        scale.check()?;
        Ok(scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::stage::Transform;

    #[test]
    fn each_scale_brings_a_column_to_its_size() {
        let values = [10.0, 20.0, 30.0];
        let moments = Moments::of_values(values.into_iter()).unwrap();
        let cases = [("none", values), ("std", [-1.0, 0.0, 1.0]), ("0..4", [0.0, 2.0, 4.0])];
        for (scale, expected) in cases {
            let affine = scale.parse::<Scale>().unwrap().fit(&moments);
            assert_eq!(values.map(|value| affine.apply(value)), expected);
        }
    }
}
