//! The recipes, and how each is sized for a table. Sizes follow from the table's shape and the
//! effort alone, never from the clock, so a seed gives the same members on any number of cores.
//!
//! `radial` is tried on up to 8,000 rows and `radial-peaked` on 20,000; at most half that many are
//! fitted, with two units for every five rows, or up to 900 if that is more. `small-deep`, the radial and the Adam nets see skewed
//! inputs through a logarithm, and the Adam nets take fewer epochs past about 4,000 rows.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::fitting::{Fitted, Fitting};
use super::process::KernelSearch;
use super::{minibatch, polynomial, radial, small};
use crate::cancel::Cancelled;
use crate::data::Dataset;
use crate::learn::network::feature_map::Profile;
use crate::text::suggest;

/// Adam nets take fewer epochs once an epoch has more multiplications than this: 5,000 rows of a
/// narrow table.
const FULL_EPOCH_WORK: f64 = 5e7;
/// That of 2,000 rows of a narrow table.
const SMALL_TABLE_WORK: f64 = 2e7;
const MOST_SPARE_EFFORT: f64 = 2.5;
/// Encodings triple the first layer, which a wider table than this cannot pay for.
const MOST_ENCODED_COLUMNS: usize = 500;
/// A radial net's factorisation grows as the cube of this, and its memory as the square.
const MOST_RADIAL_ROWS: f64 = 10_000.0;
const COSTLY_RADIAL_ROWS: usize = 6000;
/// The multiplications of one Gauss-Newton epoch on a few thousand rows.
const SMALL_EPOCH_WORK: f64 = 1.2e8;
/// The most units in a small net's first layer, and in that of a deep one with plenty of rows.
const NARROW: f64 = 12.0;
const WIDE: f64 = 20.0;
/// Plenty is this many. A net as large as that of `train` then fits a smooth target best of all.
const VALUES_FOR_A_WEIGHT: f64 = 4.0;
const MOST_DEEP_WEIGHTS: f64 = 480.0;
const MOST_QUADRATIC_TERMS: usize = 300;

/// A family with its settings. The cheapest and the most often useful come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Recipe {
    Linear,
    Quadratic,
    Small,
    AdamFine,
    RadialPeaked,
    AdamSparse,
    Radial,
    SmallDeep,
    AdamCoarse,
    Adam,
}

/// What decides the size of every recipe.
#[derive(Clone, Copy, Debug)]
pub struct TableSize {
    pub rows: usize,
    pub inputs: usize,
    pub outputs: usize,
    /// Some cells of the targets are missing, are limits, or have a loss of their own.
    pub has_cell_rules: bool,
    /// The answer must rise or fall with some inputs.
    pub has_trends: bool,
    /// Multiplies the work.
    pub effort: f64,
}

/// What a recipe comes to on a table of some size.
enum Family {
    Plane,
    Quadratic,
    Small(small::SmallNetSettings),
    Radial(radial::RadialSettings),
    Minibatch(minibatch::MinibatchSettings),
}

impl Recipe {
    /// Each with its name.
    const ALL: [(Self, &str); 10] = [
        (Self::Linear, "linear"),
        (Self::Quadratic, "quadratic"),
        (Self::Small, "small"),
        (Self::AdamFine, "adam-fine"),
        (Self::RadialPeaked, "radial-peaked"),
        (Self::AdamSparse, "adam-sparse"),
        (Self::Radial, "radial"),
        (Self::SmallDeep, "small-deep"),
        (Self::AdamCoarse, "adam-coarse"),
        (Self::Adam, "adam"),
    ];

    /// In the order in which they are tried.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().map(|(recipe, _)| recipe)
    }

    /// What it is, in a phrase for a paper.
    pub fn about(self) -> &'static str {
        match self {
            Self::Linear => "ridge or logistic regression",
            Self::Quadratic => "a penalised quadratic surface",
            Self::Small => "one small tanh layer under regularised Levenberg-Marquardt",
            Self::SmallDeep => "two small tanh layers under regularised Levenberg-Marquardt",
            Self::Radial => "a sparse Gaussian-process mean, with a squared-exponential kernel",
            Self::RadialPeaked => "a sparse Gaussian-process mean, with an exponential kernel",
            Self::Adam => "three SiLU layers under Adam",
            Self::AdamCoarse => "three SiLU layers under Adam, on 12-bin encodings",
            Self::AdamFine => "three SiLU layers under Adam, on 32-bin encodings",
            Self::AdamSparse => "three SiLU layers under Adam, on sparsely used 32-bin encodings",
        }
    }

    /// Whether it can be fitted to a table of this size, at a cost that is worth paying.
    pub fn suits(self, size: TableSize) -> bool {
        self.family(size).is_some()
    }

    /// Whether it is tried without being named. Beside the nets with encodings, `adam` adds nothing.
    pub fn is_usual(self, size: TableSize) -> bool {
        self != Self::Adam || !Self::AdamCoarse.suits(size)
    }

    /// Whether it takes longer than all the cheap recipes together.
    pub fn is_costly(self, size: TableSize) -> bool {
        self == Self::RadialPeaked && size.rows > COSTLY_RADIAL_ROWS
    }

    /// Whether a second fit to the same rows would come out much as the first.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Linear | Self::Quadratic | Self::Radial | Self::RadialPeaked)
    }

    /// How many of its fold members one final member is worth. A polynomial's folds add nothing
    /// but a spread; a radial net's even out the chance in its widths.
    pub fn final_weight(self, folds: usize) -> f64 {
        match self {
            Self::Linear | Self::Quadratic => 9.0 * folds.max(1) as f64,
            Self::Radial | Self::RadialPeaked => folds.max(1) as f64,
            _ => 1.0,
        }
    }

    /// Fits a member; none if this recipe fails on these rows.
    pub fn fit(self, size: TableSize, fitting: Fitting) -> Result<Option<Fitted>, Cancelled> {
        fitting.token.check()?;
        let fitted = match self.family(size) {
            Some(Family::Plane) => polynomial::fit_plane(&fitting),
            Some(Family::Quadratic) => polynomial::fit_quadratic(&fitting)?,
            Some(Family::Small(settings)) => small::fit(&settings, fitting)?,
            Some(Family::Radial(settings)) => radial::fit(settings, fitting)?,
            Some(Family::Minibatch(settings)) => minibatch::fit(settings, fitting)?,
            None => None,
        };
        Ok(fitted.filter(|fitted| {
            fitted.member.fits(size.inputs, size.outputs) && fitted.answers.is_all_finite()
        }))
    }

    fn family(self, size: TableSize) -> Option<Family> {
        use minibatch::MinibatchSettings as Adam;
        let adam = |settings: Adam| {
            (settings.bins == 0 || size.inputs <= MOST_ENCODED_COLUMNS)
                .then_some(Family::Minibatch(settings))
        };
        let can_keep_signs = matches!(self, Self::Linear | Self::Small | Self::SmallDeep);
        match self {
            _ if size.has_trends && !can_keep_signs => None,
            Self::Linear => Some(Family::Plane),
            Self::Quadratic => size.has_room_for_quadratic().then_some(Family::Quadratic),
            Self::Small => size.small(|units| vec![units]).map(Family::Small),
            Self::SmallDeep => {
                size.small(|units| vec![units, (2 * units / 3).max(2)]).map(Family::Small)
            }
            // Their equations are those of plain least squares.
            Self::Radial | Self::RadialPeaked if size.has_cell_rules => None,
            Self::Radial => size.radial(Profile::Gaussian, 5.0).map(Family::Radial),
            Self::RadialPeaked => size.radial(Profile::Peaked, 1.0).map(Family::Radial),
            Self::Adam => adam(Adam { dropout: 0.1, scale_rate: 1.0, ..size.adam(60.0) }),
            Self::AdamCoarse => {
                adam(Adam { bins: 12, dropout: 0.05, sparsity: 0.01, ..size.adam(90.0) })
            }
            Self::AdamFine => adam(Adam { bins: 32, sparsity: 0.02, ..size.adam(120.0) }),
            Self::AdamSparse => {
                let bins = if size.inputs <= MOST_ENCODED_COLUMNS { 32 } else { 0 };
                adam(Adam { bins, dropout: 0.15, decay: 0.01, sparsity: 0.15, ..size.adam(60.0) })
            }
        }
    }
}

impl TableSize {
    /// Of the training rows.
    pub fn of(data: &Dataset, effort: f64) -> Self {
        let inputs = data.codec.feature_count();
        Self {
            rows: data.train.rows(),
            inputs,
            outputs: data.codec.output_count(),
            has_cell_rules: data.train.cells.is_some(),
            has_trends: data.trends.is_some(),
            effort,
        }
    }

    /// How many times longer than a narrow table of 5,000 rows it would take at full length.
    fn relative_work(self) -> f64 {
        (self.epoch_work() / FULL_EPOCH_WORK).max(1.0)
    }

    fn epoch_work(self) -> f64 {
        let weights = 64 * (128 + 3 * self.inputs + self.outputs);
        (self.rows * weights) as f64
    }

    /// The factor by which a small table can be given more effort, and still be done in seconds.
    pub fn spare_effort(self) -> f64 {
        (SMALL_TABLE_WORK / self.epoch_work()).clamp(1.0, MOST_SPARE_EFFORT)
    }

    /// Roughly the processor seconds of all the recipes on all the folds.
    pub fn seconds(self) -> f64 {
        4.0 * self.effort * self.relative_work().powf(0.4)
    }

    /// Half of the effort goes into width, and half into epochs.
    fn adam(self, epochs: f64) -> minibatch::MinibatchSettings {
        let units = 16 * (4.0 * self.effort.powf(0.25)).round().max(1.0) as usize;
        let largest_batch = if self.rows > 50_000 { 256 } else { 128 };
        minibatch::MinibatchSettings {
            layers: 3,
            units,
            bins: 0,
            epochs: (epochs * self.effort.sqrt() / self.relative_work().powf(0.6)).ceil().max(2.0)
                as u64,
            batch: (self.rows / 10).clamp(12, largest_batch),
            dropout: 0.0,
            decay: 0.0,
            sparsity: 0.0,
            scale_rate: 3.0,
            warps: true,
            least_gain: Some(0.01),
        }
    }

    fn has_room_for_quadratic(self) -> bool {
        let terms = (self.inputs + 1) * (self.inputs + 2) / 2;
        terms <= MOST_QUADRATIC_TERMS.min(2 * self.rows)
    }

    /// The widest net of a form that the work allows.
    fn small(self, form: impl Fn(usize) -> Vec<usize>) -> Option<small::SmallNetSettings> {
        let values = (self.rows * self.outputs) as f64;
        let growth = self.effort.max(1.0).powf(0.25);
        let suits = |hidden: &Vec<usize>| {
            let sizes = [&[self.inputs], &hidden[..], &[self.outputs]].concat();
            let weights =
                sizes.windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum::<usize>() as f64;
            let work = (self.rows.min(3000) * self.outputs) as f64 * weights.powi(2)
                + 2.0 * weights.powi(3);
            let is_cheap =
                hidden[0] as f64 <= NARROW * growth && work < SMALL_EPOCH_WORK * self.effort.sqrt();
            // On so many values, the curvature is that of a sample.
            let is_well_fed = hidden.len() > 1
                && VALUES_FOR_A_WEIGHT * weights <= values
                && weights <= MOST_DEEP_WEIGHTS * self.effort.powf(1.0 / 6.0);
            is_cheap || is_well_fed
        };
        let hidden = (2..=(WIDE * growth) as usize).rev().map(form).find(suits)?;
        let epochs = (60.0 * self.effort.sqrt()).ceil() as u64;
        Some(small::SmallNetSettings { warps: hidden.len() > 1, hidden, epochs })
    }

    /// A net on less than half of the rows could not keep up with the others.
    fn radial(self, profile: Profile, likeness: f64) -> Option<radial::RadialSettings> {
        // Smooth units gain little from crowding, and so are not worth the largest systems.
        let part = if profile == Profile::Gaussian { 0.4 } else { 1.0 };
        let most_rows = (part * MOST_RADIAL_ROWS * self.effort.min(1.0).cbrt()) as usize;
        let steps = (30.0 * self.effort.sqrt()).clamp(10.0, 500.0) as i32;
        let search = KernelSearch { profile, steps, likeness };
        (self.rows <= 2 * most_rows).then_some(radial::RadialSettings { search, most_rows })
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(Self::ALL[*self as usize].1)
    }
}

impl FromStr for Recipe {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
        found
            .map(|&(recipe, _)| recipe)
            .ok_or_else(|| suggest(text, Self::ALL.map(|(_, name)| name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        for recipe in Recipe::all() {
            assert_eq!(recipe.to_string().parse(), Ok(recipe));
        }
    }

    #[test]
    fn the_deep_small_net_grows_only_where_the_rows_can_feed_it() {
        let hidden = |rows| {
            let size = TableSize {
                rows,
                inputs: 8,
                outputs: 1,
                has_cell_rules: false,
                has_trends: false,
                effort: 1.0,
            };
            let Some(Family::Small(settings)) = Recipe::SmallDeep.family(size) else { panic!() };
            settings.hidden
        };
        assert_eq!([hidden(300), hidden(3000)], [[12, 8], [20, 13]]);
    }

    #[test]
    fn a_quadratic_needs_a_row_for_every_two_terms() {
        // Three inputs give 10 terms.
        let size = |rows| TableSize {
            rows,
            inputs: 3,
            outputs: 1,
            has_cell_rules: false,
            has_trends: false,
            effort: 1.0,
        };
        assert!(Recipe::Quadratic.suits(size(5)));
        assert!(!Recipe::Quadratic.suits(size(4)));
    }
}
