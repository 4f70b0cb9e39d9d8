//! A net of the next row, run on its own answers.

use std::ops::Range;

use faer::Mat;

use crate::data::{History, Quantity, Records};
use crate::learn::{Context, Network};
use crate::math::forecast::Spread;
use crate::math::stats::range;
use crate::model::Model;

/// How far ahead, and from how many origins, the errors are measured that give an interval.
const SPREAD_STEPS: usize = 12;
const SPREAD_ORIGINS: usize = 60;

/// Rows that were each predicted from the predictions before them.
pub struct FedBack {
    /// In the targets' own units.
    pub values: Mat<f64>,
    /// The first row on which one ran away, and was held back.
    pub first_held: Option<usize>,
}

impl Model {
    /// Runs through some places from the true rows before them. The run may leave the range of the
    /// known values by its width, and faster than any trend that made that range; no further.
    pub(super) fn feed_back(&self, records: &Records, places: Range<usize>) -> FedBack {
        let codec = &self.codec;
        let known = records.known_before(places.start);
        let mut context = Context::default();
        let mut predict = |features: Vec<f64>| {
            self.network.predict_next(faer::RowRef::from_slice(&features).as_mat(), &mut context)
        };
        // A recurrent net gets its state from the known rows.
        if matches!(self.network, Network::Recurrent(_)) {
            for place in known.start + codec.lags().unwrap_or(0)..known.end {
                predict(records.delayed(codec, place, place, |_, _| f64::NAN).collect());
            }
        }
        let known_range = |(target, quantity): (usize, &Quantity)| {
            let (low, high) = range(&records.outputs.col_as_slice(target)[known.clone()]);
            (quantity.decode(low).min(quantity.min), quantity.decode(high).max(quantity.max))
        };
        let ranges: Vec<_> = codec.quantities().iter().enumerate().map(known_range).collect();

        let mut values = Mat::<f64>::zeros(places.end - known.end, ranges.len());
        let mut first_held = None;
        for (step, place) in (known.end..places.end).enumerate() {
            let predicted = |then: usize, target: usize| {
                codec.inputs[target].feature(0, values[(then - known.end, target)])
            };
            let outputs = predict(records.delayed(codec, place, known.end, predicted).collect());
            let answers = codec.decode(outputs.as_ref());
            let widths = 1.0 + 3.0 * step as f64 / known.len().max(10) as f64;
            for (target, &(low, high)) in ranges.iter().enumerate() {
                let room = widths * (high - low);
                let answer = answers[(0, target)];
                values[(step, target)] = answer.max(low - room).min(high + room);
                if values[(step, target)] != answer && room > 0.0 {
                    first_held.get_or_insert(place.saturating_sub(places.start));
                }
            }
        }
        FedBack { values: values.get(places.start - known.end.., ..).to_owned(), first_held }
    }

    /// The rows of a part as they come out when predictions are fed back. The run starts afresh
    /// from the truth in each record, and after each long gap. None for a model that is scored that
    /// way in any case.
    pub(in crate::model) fn free_run(&self, history: Option<&History>) -> Option<FedBack> {
        let history = history.filter(|_| !matches!(self.network, Network::Series(_)))?;
        let values = Mat::zeros(history.places.len(), self.codec.output_count());
        let mut whole = FedBack { values, first_held: None };
        for (rows, stretch) in history.stretches() {
            let run = self.feed_back(&history.records, stretch.free.clone());
            whole.first_held = whole.first_held.or(run.first_held.map(|step| rows.start + step));
            for row in rows {
                let step = history.place(row) - stretch.free.start;
                whole.values.row_mut(row).copy_from(run.values.row(step));
            }
        }
        Some(whole)
    }

    /// The spread of each target's errors, from rolling origins among some held-out rows.
    pub(super) fn fed_back_spreads(&self, history: &History) -> Vec<Spread> {
        let records = &history.records;
        let steps = SPREAD_STEPS.min(history.places.len().div_ceil(2));
        let origins = history.origins(steps, SPREAD_ORIGINS);
        let runs: Vec<_> =
            origins.iter().map(|places| self.feed_back(records, places.clone())).collect();
        let spread = |(target, quantity): (usize, &Quantity)| {
            let mut errors_by_origin = Vec::new();
            for (places, run) in origins.iter().zip(&runs) {
                let error = |(step, place): (usize, usize)| {
                    quantity.decode(records.outputs[(place, target)]) - run.values[(step, target)]
                };
                let errors = places.clone().enumerate().map(error);
                errors_by_origin.push(errors.take_while(|error| !error.is_nan()).collect());
            }
            Spread::of(&errors_by_origin, history.places.len(), steps)
        };
        self.codec.quantities().iter().enumerate().map(spread).collect()
    }
}
