//! Whether a codec that was loaded makes sense, so that a damaged file cannot cause a panic.

use crate::data::{Codec, DataError, Input, Output, Projection, Quantity, Series, limits};

impl Codec {
    /// Refuses a codec whose sizes disagree, or whose numbers are not finite.
    pub fn check(&self) -> Result<(), DataError> {
        let width = self.unprojected_count();
        let has_inputs = self.feature_count() > 0 || self.is_sequential();
        let fault = if !has_inputs || width > limits::FEATURES.most {
            "it has no inputs, or too many"
        } else if !self.inputs.iter().all(Input::is_sound) {
            "an input's scaling or categories make no sense"
        } else if !self.output.is_sound() {
            "a target's scaling or classes make no sense"
        } else if self.pca.as_ref().is_some_and(|pca| !pca.is_sound(width)) {
            "the principal components do not fit the inputs"
        } else if self.series.as_ref().is_some_and(|series| !self.suits(series)) {
            "the lags do not fit the targets"
        } else {
            return Ok(());
        };
        Err(DataError::Damaged(fault))
    }

    fn suits(&self, series: &Series) -> bool {
        let targets = self.quantities();
        let is_fed_back = |(at, target): (usize, &Quantity)| {
            let input = self.inputs.get(at).and_then(Input::as_number);
            input.is_some_and(|input| input.name == target.name)
        };
        self.pca.is_none()
            && self.inputs_with_effects().next().is_none()
            && !self.inputs.iter().filter_map(Input::as_number).any(Quantity::flags_blanks)
            && !targets.is_empty()
            && series.fits(self.inputs.len(), targets.len())
            && (self.is_sequential() || targets.iter().enumerate().all(is_fed_back))
    }
}

impl Input {
    fn is_sound(&self) -> bool {
        match self {
            Self::Number(number) => number.is_sound(),
            Self::Category(category) => {
                category.labels.len() > 1
                    && category.shares.len() == category.labels.len()
                    && are_finite(&category.shares)
                    && rises(category.levels)
                    && category
                        .effects
                        .iter()
                        .all(|own| own.len() == category.labels.len() && are_finite(own))
            }
        }
    }
}

impl Output {
    fn is_sound(&self) -> bool {
        match self {
            Self::Nothing => true,
            Self::Numbers(targets) => !targets.is_empty() && targets.iter().all(Quantity::is_sound),
            Self::Classes(classes) => {
                classes.labels.len() > 1
                    && classes.coding.is_none_or(rises)
                    && classes.rule.as_ref().is_none_or(|rule| rule.is_sound(classes.labels.len()))
            }
        }
    }
}

impl Projection {
    fn is_sound(&self, width: usize) -> bool {
        let mut vectors = self.components.iter().chain([&self.means]);
        self.variance_kept.is_finite()
            && vectors.all(|vector| vector.len() == width && are_finite(vector))
    }
}

fn are_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

fn rises((off, on): (f64, f64)) -> bool {
    off < on && (on - off).is_finite()
}
