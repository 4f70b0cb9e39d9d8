//! Running a series on its own predictions: through rows that are known, or on into the future.

use faer::{Mat, MatRef};

use super::encode::too_short;
use super::error::quoted;
use super::report::few;
use super::{Codec, DataError, Dataset, Note, Part, Table, limits};
use crate::text::counted;

/// From features to scaled outputs.
type Predict<'a> = &'a dyn Fn(MatRef<f64>) -> Mat<f64>;

impl Codec {
    /// The targets of the `steps` rows after the last known one. Other inputs are taken from the
    /// table's last rows, whose targets are empty; delays start at 1, so `steps - 1` are needed.
    pub fn forecast(
        &self,
        table: &Table,
        steps: usize,
        predict: Predict,
    ) -> Result<(Mat<f64>, Vec<Note>), DataError> {
        let lags = self.lags.ok_or_else(|| {
            DataError::setting("this model is not of a time series", "train it with --lags N")
        })?;
        limits::FORECAST.check(steps, || "the forecast".into())?;
        let mut notes = table.notes.clone();
        let bound = self.bind(table, &mut notes)?;
        let histories: Vec<_> = bound.timeline.histories(|row| bound.has_targets(row)).collect();
        let last = histories.iter().rposition(|&(row, _)| bound.has_targets(row));
        let last = last
            .filter(|&last| histories[last].1 + 1 >= lags)
            .ok_or_else(|| too_short(table, lags))?;
        let (targets, future) = (self.quantities().len(), table.rows() - 1 - last);
        if self.inputs.len() > targets && future + 1 < steps {
            let others: Vec<_> = self.inputs[targets..].iter().map(|i| quoted(i.name())).collect();
            let problem = format!(
                "{steps} steps need {} for {} after the last known target, and the file has \
                 {future}",
                few(&others),
                counted(steps - 1, "row"),
            );
            let way_out =
                format!("add such rows with the target empty, or give --steps {}", future + 1);
            return Err(DataError::content(&table.name, problem, way_out));
        }

        let mut features = Mat::zeros(1, self.feature_count());
        let mut forecast = Mat::zeros(steps, targets);
        let row_at = |place: usize| bound.timeline.row(place.min(table.rows() - 1));
        let advance = |features: &mut Mat<f64>, value: &dyn Fn(usize) -> f64| {
            self.shift(features, self.inputs.len(), value);
        };
        for place in last + 1 - lags..=last {
            advance(&mut features, &|input| bound.inputs[input][row_at(place)]);
        }
        for step in 0..steps {
            let predicted = self.decode(predict(features.as_ref()).as_ref());
            forecast.row_mut(step).copy_from(predicted.row(0));
            advance(&mut features, &|input| match input < targets {
                true => predicted[(0, input)],
                false => bound.inputs[input][row_at(last + 1 + step)],
            });
        }
        let known: Vec<usize> = (last + 1 - lags..=last).map(row_at).collect();
        bound.review(&known, &mut notes);
        let mut ahead = (last + 1..table.rows()).take(steps.saturating_sub(1)).map(row_at);
        let is_filled =
            |&row: &usize| bound.inputs[targets..].iter().any(|values| values[row].is_nan());
        if let Some(row) = ahead.find(is_filled) {
            let line = table.line(row);
            notes.push(Note::warning(format!(
                "Filled missing future inputs with the training average, first on line {line}."
            )));
        }
        Ok((forecast, notes))
    }

    /// Moves the first `inputs` inputs on by a row: each delay takes the one before, and delay 1
    /// the new value.
    fn shift(&self, features: &mut Mat<f64>, inputs: usize, value: &dyn Fn(usize) -> f64) {
        let lags = self.lags.unwrap_or(1);
        let mut first = 0;
        for (index, input) in self.inputs[..inputs].iter().enumerate() {
            for which in 0..input.width() {
                for delay in (1..lags).rev() {
                    features[(0, first + delay)] = features[(0, first + delay - 1)];
                }
                features[(0, first)] = match value(index) {
                    // A prediction that has blown up must not be filled in as if it were missing.
                    value if value.is_nan() && index < self.quantities().len() => value,
                    value => input.feature(which, value),
                };
                first += lags;
            }
        }
    }
}

impl Dataset {
    /// In a series, predictions in original units that are fed back in place of the true targets.
    /// They start afresh from the truth after each gap.
    pub fn free_run(&self, part: &Part, predict: Predict) -> Option<Mat<f64>> {
        let (history, lags) = (part.history.as_ref()?, self.codec.lags?);
        let targets = self.codec.quantities().len();
        let mut features = Mat::zeros(1, part.inputs.ncols());
        let mut run = Mat::zeros(part.rows(), targets);
        for row in 0..part.rows() {
            let fed_back = if history.follows[row] { targets } else { 0 };
            self.codec.shift(&mut features, fed_back, &|target| run[(row - 1, target)]);
            for feature in fed_back * lags..features.ncols() {
                features[(0, feature)] = part.inputs[(row, feature)];
            }
            run.row_mut(row)
                .copy_from(self.codec.decode(predict(features.as_ref()).as_ref()).row(0));
        }
        Some(run)
    }
}
