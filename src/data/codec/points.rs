//! Between features and *points*: a value for each input in its own units, or its label's index.
//! Only [`Codec::points_in`] takes a series.

use std::f64::consts::TAU;

use faer::{Mat, MatRef};

use super::records::by_place;
use crate::data::{Codec, DataError, Input, Markers, Projection, Quantity, Table};
use crate::math::stats::least;

/// Undoing a scaling leaves a value this many digits.
const SOUND_DIGITS: usize = 12;

impl Codec {
    /// The points of some rows of a table, with NaN for a missing cell. In a series, an input has a
    /// value for each of its delays, and the rows must have their history.
    pub fn points_in(&self, table: &Table, rows: &[usize]) -> Result<Vec<Vec<f64>>, DataError> {
        let matched = self.bind(table, &mut Vec::new())?;
        let mut points = vec![Vec::new(); rows.len()];
        for (at, given) in matched.inputs.iter().enumerate() {
            let points = points.iter_mut().zip(rows);
            let Some((series, records)) = self.series.as_ref().zip(matched.records.as_ref()) else {
                points.for_each(|(point, &row)| point.push(given[row]));
                continue;
            };
            let values = by_place(self, series, &records.timeline, at, given);
            for (point, &row) in points {
                let place = records.timeline.place(row);
                point.extend(self.delays(at).iter().map(|delay| values[place - delay]));
            }
        }
        Ok(points)
    }

    /// Whether a row of these numbers is its own point, and one that would get no note: each input is
    /// a column of numbers, and lies within its training range.
    pub fn is_plain_point(&self, row: &[f64]) -> bool {
        let is_plain = |(input, value): (&Input, &f64)| {
            let is_within = |own: &Quantity| (own.min..=own.max).contains(value);
            input.as_number().is_some_and(is_within) && self.calendar_of(input).is_none()
        };
        let markers = Markers::new(&self.missing);
        row.len() == self.inputs.len()
            && self.inputs.iter().zip(row).all(is_plain)
            && !row.iter().any(|&value| markers.has_number(value))
    }

    /// The net's inputs, with a row for each point.
    pub fn features_of(&self, points: &[Vec<f64>]) -> Mat<f64> {
        let mut sources = Vec::new();
        for (at, input) in self.inputs.iter().enumerate() {
            sources.extend((0..input.width()).map(|which| (at, which)));
        }
        let features = Mat::from_fn(points.len(), sources.len(), |row, feature| {
            let (at, which) = sources[feature];
            self.inputs[at].feature(which, points[row][at])
        });
        match &self.pca {
            Some(pca) => pca.apply(&features),
            None => features,
        }
    }

    /// The places of the inputs that the net sees by their labels' effects.
    pub fn inputs_with_effects(&self) -> impl Iterator<Item = usize> {
        let has_effects =
            |&at: &usize| matches!(&self.inputs[at], Input::Category(own) if own.has_effects());
        (0..self.inputs.len()).filter(has_effects)
    }

    /// The point of each row. What principal components have left out stays lost, and a missing
    /// cell is its average.
    pub fn points_of(&self, features: MatRef<f64>) -> Vec<Vec<f64>> {
        let point = |row: faer::RowRef<f64>| {
            let mut plain = Vec::from_iter(row.iter().copied());
            if let Some(pca) = &self.pca {
                plain = pca.restore(&plain);
            }
            let mut rest = &plain[..];
            let value =
                |input: &Input| input.value_of(rest.split_off(..input.width()).unwrap_or_default());
            self.inputs.iter().map(value).collect()
        };
        features.row_iter().map(point).collect()
    }
}

impl Projection {
    /// The features that have these `scores` on the components, and nothing across them.
    fn restore(&self, scores: &[f64]) -> Vec<f64> {
        let feature = |(at, mean): (usize, &f64)| {
            let terms = self.components.iter().zip(scores).map(|(axis, score)| axis[at] * score);
            mean + terms.sum::<f64>()
        };
        self.means.iter().enumerate().map(feature).collect()
    }
}

impl Input {
    /// The number, or the index of the label, that gives these features or the nearest to them.
    fn value_of(&self, features: &[f64]) -> f64 {
        let category = match self {
            Self::Number(number) => return number.rounded(number.value_of(features)),
            Self::Category(category) => category,
        };
        if !category.has_effects() && category.labels.len() > 2 {
            return least(features.iter().map(|indicator| -indicator)) as f64;
        }
        let gap = |label: usize| -> f64 {
            let of_feature = |which: usize| features[which] - self.feature(which, label as f64);
            (0..features.len()).map(|which| of_feature(which).abs()).sum()
        };
        least((0..category.labels.len()).map(gap)) as f64
    }
}

impl Quantity {
    /// The value of an input that has these features. An angle is in the turn that its range is in.
    pub fn value_of(&self, features: &[f64]) -> f64 {
        if !self.is_angle() {
            return self.decode(features[0]);
        }
        let first = self.encode(self.min) - 1e-9;
        self.decode(first + (features[0].atan2(features[1]) - first).rem_euclid(TAU))
    }

    /// A decoded value without the error that scaling and unscaling have left in its last digits.
    pub(in crate::data) fn rounded(&self, value: f64) -> f64 {
        let size = if self.is_logged() { value } else { self.min.abs().max(self.max.abs()) };
        let size = size.max(1e-200);
        let unit = 10f64.powi(SOUND_DIGITS as i32 - size.log10().ceil() as i32);
        let value = (value * unit).round() / unit;
        // Through text, to the float nearest those digits. Adding 0 turns −0 into 0.
        format!("{value:.SOUND_DIGITS$e}").parse::<f64>().unwrap_or(value) + 0.0
    }
}
