//! What a spec says of a series, and the defaults for what it leaves open.

use crate::data::cell::names::fold;
use crate::data::series::{Aim, Lags, Series, TimeOrder};
use crate::data::{DataError, DataSpec, Scale, Split};
use crate::math::system::MOST_DELAY;

/// With fewer rows in a series, the default is to hold none out from a forecaster.
const FEWEST_TO_TEST: usize = 8;
/// More held-out horizons than this add little to a score, and keep the rows from the fit.
const MOST_HORIZONS: usize = 50;

impl DataSpec {
    /// None unless the rows are a series.
    pub fn aim(&self) -> Option<Aim> {
        match self.horizon {
            Some(rows) => Some(Aim::Horizon(rows)),
            None if self.simulate => Some(Aim::FreeRun),
            None => self.lags.as_ref().map(|_| Aim::NextRow),
        }
    }

    /// Whether the rows follow one another in time, and are modelled so.
    pub fn is_series(&self) -> bool {
        self.aim().is_some()
    }

    /// The delays that `input_lags` gives an input. One that names it comes before one for all.
    pub fn delays_of(&self, input: &str) -> Option<Vec<usize>> {
        let given = self.input_lags.iter();
        let named = given.clone().rfind(|own| own.column.as_deref().map(fold) == Some(fold(input)));
        named.or(given.clone().rfind(|own| own.column.is_none())).map(|own| own.delays.clone())
    }

    /// Refuses the flags of a series that are out of range, or at odds with one another.
    pub(in crate::data) fn check_series(&self) -> Result<(), DataError> {
        self.lags.iter().try_for_each(Lags::check)?;
        let counts = [
            ("--horizon", self.horizon, 1),
            ("--season", self.season, 1),
            ("--bridge", self.bridge, 0),
        ];
        for (flag, count, least) in counts {
            if let Some(count) = count.filter(|count| !(least..=MOST_DELAY).contains(count)) {
                return Err(DataError::value(
                    flag,
                    count,
                    &format!("{least} to {MOST_DELAY} rows"),
                ));
            }
        }
        let refuse = |problem, way_out| Err(DataError::setting(problem, way_out));
        if self.simulate && self.horizon.is_some() {
            return refuse("--simulate and --horizon are two jobs", "keep one");
        }
        if self.season.is_some() && self.horizon.is_none() {
            return refuse("--season is for a forecast", "add --horizon H");
        }
        let has_series_flags =
            !self.input_lags.is_empty() || self.bridge.is_some() || self.refit.is_some();
        if has_series_flags && !self.is_series() {
            let problem = "--input-lags, --bridge and --refit are for a series";
            return refuse(problem, "add --simulate, --horizon H or --lags N");
        }
        if self.is_series() && (self.pca.is_some() || self.autoencode) {
            return refuse(
                "a series goes with neither --pca nor an autoencoder",
                "drop one of them",
            );
        }
        Ok(())
    }

    /// The longest gap to bridge in a table of so many rows. A forecaster needs its seasons whole,
    /// and loses more by a break than by a long guess.
    pub(in crate::data) fn resolve_bridge(&mut self, rows: usize) -> usize {
        let for_horizon = self.horizon.map_or(0, |horizon| horizon.max(rows / 20).min(200));
        *self.bridge.get_or_insert(Series::SHORT_GAP.max(for_horizon))
    }

    /// The longest delay that the codec itself will have.
    pub(in crate::data) fn reach(&self) -> usize {
        if self.aim() != Some(Aim::NextRow) {
            return 0;
        }
        let of_inputs = self.input_lags.iter().flat_map(|own| own.delays.clone());
        self.lags.iter().flat_map(Lags::delays).chain(of_inputs).max().unwrap_or(0)
    }

    /// Fills in the split, the scaling and the refit, where the aim has defaults of its own.
    pub(in crate::data) fn resolve_series(
        &mut self,
        timeline: &TimeOrder,
        is_cross_validated: bool,
    ) {
        let has_default_split = self.split.is_none() && !is_cross_validated;
        self.refit.get_or_insert(has_default_split);
        if self.aim() != Some(Aim::NextRow) {
            self.scale.get_or_insert(Scale::MinMax);
        }
        let Some(horizon) = self.horizon else { return };
        // A forecaster transforms and scales each series for itself.
        self.target_scale = Some(Scale::None);
        if has_default_split {
            let length = timeline.len() / timeline.records.len();
            let usual = (length * 15 / 100).clamp(horizon, MOST_HORIZONS * horizon);
            let held_out = usual.min(length / 3);
            let is_split = length >= FEWEST_TO_TEST && self.has_test_share();
            // The first row of a series has no past, and so is in no split.
            let shares =
                Split::Blocks(length.saturating_sub(held_out + 1) as f64, 0.0, held_out as f64);
            self.split = Some(if is_split { shares } else { Split::None });
        }
    }
}
