//! How a run cross-validates before its final fit.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{ScenarioError, Training};
use crate::data::{Dataset, Fold};
use crate::learn::notation;

const MOST_FITS: usize = 5000;
/// Where the data asks for folds, up to this many units are each one. More are dealt into the usual number.
const MOST_LEFT_OUT_SINGLY: usize = 20;
const FEWEST_IN_A_STRETCH: usize = 5;
const USUAL_FOLDS: usize = 10;

/// `5` or `Loo` in a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folds {
    Count(usize),
    /// Each row, or each group, is a fold.
    LeaveOneOut,
}

/// The folds of a run, checked against its data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrossValidation {
    pub asked: Folds,
    pub folds: usize,
    pub repeats: usize,
}

impl CrossValidation {
    pub(super) fn new(training: &Training, data: &Dataset) -> Result<Option<Self>, ScenarioError> {
        let repeats = training.repeats.unwrap_or(1);
        let refuse = |problem, way_out| Err(ScenarioError::Folds { problem, way_out });
        // Where the groups or the rows are few, the data itself asks for folds.
        let of_data = data.sampling.is_cross_validated && !data.sampling.has_own_folds;
        let usual = || match data.resampling(0).most_folds() {
            // The first fold learns from one stretch alone.
            units if data.held_out.is_in_order => {
                Folds::Count((units / FEWEST_IN_A_STRETCH).clamp(2, USUAL_FOLDS))
            }
            ..=MOST_LEFT_OUT_SINGLY if repeats == 1 => Folds::LeaveOneOut,
            units => Folds::Count(USUAL_FOLDS.min(units)),
        };
        let Some(asked) = training.folds.or_else(|| of_data.then(usual)) else {
            return match training.repeats {
                Some(_) => refuse("--repeats repeats a cross-validation", "add --folds K"),
                None => Ok(None),
            };
        };
        let folds = match asked {
            Folds::Count(count) => count,
            Folds::LeaveOneOut => data.resampling(0).most_folds().max(2),
        };
        // The table is kept, and each fold is prepared from it while the last is still held.
        data.room_for_copies(2 * data.train.rows())?;
        if repeats == 0 {
            return refuse("--repeats cannot be 0", "give 1 or more");
        }
        if repeats > 1 && (asked == Folds::LeaveOneOut || data.held_out.is_in_order) {
            return refuse("these folds would be the same in every repeat", "leave out --repeats");
        }
        if folds.saturating_mul(repeats) > MOST_FITS {
            return refuse(
                "a cross-validation has at most 5,000 fits",
                "use --folds 10, or fewer --repeats",
            );
        }
        if data.codec.output_count() == 0 || data.spec.keep_constants {
            return refuse(
                "this kind of network has no score to cross-validate",
                "leave out --folds",
            );
        }
        if data.sampling.rows_met.is_some() {
            return refuse(
                "each fold must start from weights that have met none of its rows",
                "leave out --init or --folds",
            );
        }
        Ok(Some(Self { asked, folds, repeats }))
    }

    pub fn fits(&self) -> usize {
        self.folds * self.repeats
    }

    /// `fit` counts through all the repeats.
    pub fn fold(&self, fit: usize) -> Fold {
        Fold { index: fit % self.folds, of: self.folds, repeat: fit / self.folds }
    }
}

impl FromStr for Folds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().parse() {
            Ok(count @ 2..) => Ok(Self::Count(count)),
            _ if text.trim().eq_ignore_ascii_case("loo") => Ok(Self::LeaveOneOut),
            _ => Err("give 2 or more folds, or loo to leave one out"),
        }
    }
}

impl fmt::Display for Folds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::LeaveOneOut => f.pad("Loo"),
        }
    }
}

impl Serialize for Folds {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        notation::write_raw(&self.to_string(), out)
    }
}

impl<'de> Deserialize<'de> for Folds {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        notation::raw(input)?.parse().map_err(de::Error::custom)
    }
}
