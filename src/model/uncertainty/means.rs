//! Makes the answer of a target that is fitted by its log a mean, so that totals come out right.
//!
//! Undoing a log gives the median. The mean is greater by the factor mean(actual / answer) (Duan,
//! "Smearing estimate", 1983). That is steady, but takes the noise to be alike in all rows. So it is
//! held near to Σ actual / Σ answer, which does not, but rests on the few largest rows.

use super::{CalibrationRows, MOST_ROWS};
use crate::data::{Codec, Dataset, Part};
use crate::model::{Model, Predictions, Truth};

/// The answers sum to within this share of the known rows' total.
const TOTAL_TOLERANCE: f64 = 0.03;

impl Model {
    pub(super) fn calibrate_means(&mut self, data: &Dataset, unmet: &CalibrationRows) {
        if !data.codec.quantities().iter().any(|target| target.is_logged()) {
            return;
        }
        let (part, predicted) = if unmet.are_out_of_fold {
            (unmet.part.clone(), unmet.predicted.clone())
        } else {
            // The validation rows alone are too few for a total.
            let parts = [&data.train, &data.validation].into_iter();
            let rows = parts.flat_map(|part| (0..part.rows()).map(move |row| (part, row)));
            let step = rows.clone().count().div_ceil(10 * MOST_ROWS);
            let part = data.train.gather(&Vec::from_iter(rows.step_by(step)));
            let predicted = self.predict(part.inputs.as_ref());
            (part, predicted)
        };
        self.codec = with_means(data, &part, &predicted);
    }
}

/// The codec of `data`, with the factors that make means of its `predicted` medians for a `part`.
pub fn with_means(data: &Dataset, part: &Part, predicted: &Predictions) -> Codec {
    let mut codec = data.codec.clone();
    let truth = Truth::of(&data.codec, part);
    // Without the rows that lie beyond a limit there is no total.
    let has_total = !part.cells.as_ref().is_some_and(|cells| cells.has_limits());
    for (at, target) in data.codec.quantities().iter().enumerate() {
        if !target.is_logged() || !data.spec.answers_means() {
            continue;
        }
        let actual = |row: usize| part.actual[(row, at)];
        let answer = |row: usize| predicted.values[(row, at)];
        let mut factor = truth.mean(at, |row| actual(row) / answer(row));
        if has_total {
            let by_total = truth.mean(at, actual) / truth.mean(at, answer);
            let [least, most] = [-1.0, 1.0].map(|side| by_total * (1.0 + side * TOTAL_TOLERANCE));
            factor = factor.max(least).min(most);
        }
        if factor.is_normal() && factor > 0.0 {
            codec.raise_to_mean(at, factor);
        }
    }
    codec
}
