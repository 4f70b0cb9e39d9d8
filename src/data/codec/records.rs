//! A series' values by place.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use faer::Mat;

use crate::data::series::{Aim, Series, TimeOrder};
use crate::data::{Codec, Input, Output, Quantity};
use crate::math::forecast::{Forecast, Forecaster, Past, spaced};
use crate::math::stats::evenly;
use crate::math::stats::range;
use crate::math::system::{Signals, Stretch};

/// A whole table, as a codec encodes it, with a row for each place.
#[derive(Debug)]
pub struct Records {
    pub timeline: TimeOrder,
    /// Each feature before any delay. Short gaps are bridged, and other cells take the average.
    pub inputs: Mat<f64>,
    /// The targets, scaled; NaN where missing.
    pub outputs: Mat<f64>,
}

/// A missing output equals a missing one.
impl PartialEq for Records {
    fn eq(&self, other: &Self) -> bool {
        let bits = |own: &Self| {
            let values = own.outputs.col_iter().flat_map(|column| column.iter());
            values.map(|value| value.to_bits()).collect::<Vec<_>>()
        };
        self.timeline == other.timeline && self.inputs == other.inputs && bits(self) == bits(other)
    }
}

impl Records {
    /// `inputs` and `targets` have a value for each row of the table. Where `targets` is empty,
    /// every target is unknown.
    pub(in crate::data) fn new(
        codec: &Codec,
        series: &Series,
        timeline: TimeOrder,
        inputs: &[Cow<[f64]>],
        targets: &[Cow<[f64]>],
    ) -> Self {
        let width = codec.inputs.iter().map(Input::width).sum();
        let mut features = Mat::zeros(timeline.len(), width);
        let mut columns = features.col_iter_mut();
        for (at, (input, given)) in codec.inputs.iter().zip(inputs).enumerate() {
            let values = by_place(codec, series, &timeline, at, given);
            for (which, column) in (0..input.width()).zip(&mut columns) {
                for (feature, &value) in column.iter_mut().zip(&values) {
                    *feature = input.feature(which, value);
                }
            }
        }
        drop(columns);
        let outputs = Mat::from_fn(timeline.len(), codec.output_count(), |place, target| {
            let known = timeline
                .row(place)
                .filter(|_| !timeline.is_unfinished(place))
                .zip(targets.get(target));
            let value = known.map(|(row, values)| values[row]).filter(|value| !value.is_nan());
            value.map_or(f64::NAN, |value| codec.quantities()[target].encode(value))
        });
        Self { timeline, inputs: features, outputs }
    }

    /// The values as a simulator takes them.
    pub fn signals(&self) -> Signals<'_> {
        Signals { inputs: self.inputs.as_ref(), outputs: self.outputs.as_ref() }
    }

    /// Whether a place has all its targets.
    pub fn is_known(&self, place: usize) -> bool {
        self.outputs.row(place).iter().all(|value| !value.is_nan())
    }

    /// From the first place with known targets in the unbroken run, to the last before `place`.
    pub fn known_before(&self, place: usize) -> Range<usize> {
        // A forecast may begin where the next record does, so it goes by the place before.
        let start = place.checked_sub(1).map_or(0, |before| self.timeline.run_around(before).start);
        self.known_in(start..place)
    }

    /// These places, without the unknown ones at either end.
    pub fn known_in(&self, places: Range<usize>) -> Range<usize> {
        let first = places.clone().find(|&place| self.is_known(place));
        let last = places.clone().rfind(|&place| self.is_known(place));
        first.zip(last).map_or(places.start..places.start, |(first, last)| first..last + 1)
    }

    /// The features of the row at `place`. From the place `known` on, each target's value comes
    /// from `later(place, target)`.
    pub fn delayed<'a>(
        &'a self,
        codec: &'a Codec,
        place: usize,
        known: usize,
        later: impl Fn(usize, usize) -> f64 + Copy + 'a,
    ) -> impl Iterator<Item = f64> + 'a {
        let targets = codec.quantities().len();
        codec.feature_taps().map(move |tap| {
            let then = place - tap.delay;
            if tap.source < targets && then >= known {
                later(then, tap.source)
            } else {
                self.inputs[(then, tap.source)]
            }
        })
    }

    /// One target through these places, which begin and end with known ones. A gap takes the shape
    /// that the series had one `season` earlier.
    pub fn filled(&self, target: usize, places: Range<usize>, season: usize) -> Vec<f64> {
        let mut values = self.outputs.col_as_slice(target)[places].to_vec();
        for gap in gaps(&values).into_iter().filter(|gap| gap.start > 0) {
            let before = gap.start - 1;
            let has_shape = season > gap.len() && before >= season;
            let shape =
                |values: &[f64], at: usize| if has_shape { values[at - season] } else { 0.0 };
            let [first, last] = [before, gap.end].map(|at| values[at] - shape(&values, at));
            let (low, high) = range(&values[before.saturating_sub(season)..=gap.end]);
            for at in gap.clone() {
                let share = (at - before) as f64 / (gap.end - before) as f64;
                values[at] = (shape(&values, at) + first + (last - first) * share).clamp(low, high);
            }
        }
        values
    }

    /// The first place and the values of the known rows that a forecast from `place` rests on.
    pub fn values_before(
        &self,
        forecaster: &Forecaster,
        target: usize,
        place: usize,
    ) -> (usize, Vec<f64>) {
        let linear = &forecaster.members.linear;
        let known = self.known_before(place);
        let newest =
            self.known_in(known.start.max(known.end.saturating_sub(linear.window()))..known.end);
        (newest.start, self.filled(target, newest, linear.season()))
    }

    /// One target at some places, from the known rows before them, of which there must be one.
    pub fn forecast(
        &self,
        forecaster: &Forecaster,
        target: usize,
        places: Range<usize>,
        level: Option<f64>,
    ) -> Forecast {
        let (first, values) = self.values_before(forecaster, target, places.start);
        let unknown = places.start - (first + values.len());
        let mut forecast =
            forecaster.forecast(self.past(first, &values), unknown + places.len(), level);
        forecast.values.drain(..unknown);
        forecast.without_net.drain(..unknown);
        forecast.bounds.drain(..unknown.min(forecast.bounds.len()));
        forecast
    }

    /// `values` from the place `first` on, with the inputs that go with them and come after.
    pub fn past<'a>(&'a self, first: usize, values: &'a [f64]) -> Past<'a> {
        let days = self.timeline.days(first..first + values.len());
        Past { values, inputs: self.inputs.get(first.., ..), days }
    }
}

/// The values that are `given` for one input in each row, by place and with short gaps bridged.
pub(super) fn by_place(
    codec: &Codec,
    series: &Series,
    timeline: &TimeOrder,
    input: usize,
    given: &[f64],
) -> Vec<f64> {
    let value = |place| timeline.row(place).map_or(f64::NAN, |row| given[row]);
    let mut values: Vec<f64> = (0..timeline.len()).map(value).collect();
    let is_on_a_line = codec.inputs[input].as_number().is_some_and(|number| !number.is_angle());
    for run in timeline.runs() {
        bridge(&mut values[run], series.bridge, is_on_a_line);
    }
    // A net of the next row fills an input's empty cell as its exports must, with the average.
    if series.aim == Aim::NextRow && input >= codec.output_count() {
        for (row, &value) in given.iter().enumerate() {
            values[timeline.place(row)] = value;
        }
    }
    values
}

/// The runs of NaN.
fn gaps(values: &[f64]) -> Vec<Range<usize>> {
    let mut gaps = Vec::new();
    let mut start = 0;
    for run in values.chunk_by(|a, b| a.is_nan() == b.is_nan()) {
        if run[0].is_nan() {
            gaps.push(start..start + run.len());
        }
        start += run.len();
    }
    gaps
}

/// Fills each gap of up to `most` values that has a value on both sides: along a straight line, or
/// for labels and angles with the one before.
fn bridge(values: &mut [f64], most: usize, is_numeric: bool) {
    for gap in gaps(values) {
        if gap.start > 0 && gap.end < values.len() && gap.len() <= most {
            let first = values[gap.start - 1];
            let rise = if is_numeric { values[gap.end] - first } else { 0.0 };
            for (step, at) in (1u32..).zip(gap.clone()) {
                values[at] = first + rise * f64::from(step) / (gap.len() + 1) as f64;
            }
        }
    }
}

impl Codec {
    /// Makes the training ranges take in every row of some records. The scaling stays as it is.
    pub fn widen_ranges(&mut self, records: &Records) {
        let mut feature = 0;
        for input in &mut self.inputs {
            if let Input::Number(number) = input
                && !number.is_angle()
            {
                number.widen(records.inputs.col_as_slice(feature));
            }
            feature += input.width();
        }
        if let Output::Numbers(targets) = &mut self.output {
            for (at, target) in targets.iter_mut().enumerate() {
                target.widen(records.outputs.col_as_slice(at));
            }
        }
    }
}

impl Quantity {
    /// Makes its range take in some scaled values.
    fn widen(&mut self, scaled: &[f64]) {
        let (low, high) = range(scaled);
        // Decoding errs in the last digits, and the row at either end must not then lie outside.
        let slack = 1e-12 * (high - low);
        let end = |scaled: f64, outwards: f64| {
            let rounded = self.rounded(self.decode(scaled));
            if self.encode(rounded) == scaled { rounded } else { self.decode(scaled + outwards) }
        };
        let min = if low < self.encode(self.min) { end(low, -slack) } else { self.min };
        let max = if high > self.encode(self.max) { end(high, slack) } else { self.max };
        self.min = min;
        self.max = max;
    }
}

/// Where some rows lie in their series.
#[derive(Clone, Debug, PartialEq)]
pub struct History {
    pub records: Arc<Records>,
    /// The place of each row.
    pub places: Vec<u32>,
}

impl History {
    /// The history of some rows of the table.
    pub(in crate::data) fn of(records: &Arc<Records>, rows: &[usize]) -> Self {
        let places = rows.iter().map(|&row| records.timeline.place(row) as u32).collect();
        Self { records: records.clone(), places }
    }

    /// The place of one of these rows.
    pub fn place(&self, row: usize) -> usize {
        self.places[row] as usize
    }

    /// The net's inputs for each row. A gap in a target is filled only from the rows before the one
    /// to predict, which would otherwise give itself away.
    pub(in crate::data) fn features(&self, codec: &Codec) -> Mat<f64> {
        let records = &self.records;
        let fed_back = if codec.is_sequential() { 0 } else { codec.output_count() };
        let mut features = Mat::zeros(self.places.len(), codec.feature_count());
        for (tap, column) in codec.feature_taps().zip(features.col_iter_mut()) {
            for (feature, &place) in column.iter_mut().zip(&self.places) {
                let mut then = place as usize - tap.delay;
                if tap.source < fed_back && records.outputs[(then, tap.source)].is_nan() {
                    then = then.min(records.known_before(place as usize).end.saturating_sub(1));
                }
                *feature = records.inputs[(then, tap.source)];
            }
        }
        features
    }

    /// The rows, in groups that have no break and no other known row between them. Each comes with
    /// its places as a stretch, which starts as far back as its record is known.
    pub fn stretches(&self) -> Vec<(Range<usize>, Stretch)> {
        let records = &*self.records;
        let mut all: Vec<(Range<usize>, Stretch)> = Vec::new();
        let mut run = 0..0;
        for (row, &place) in self.places.iter().enumerate() {
            let place = place as usize;
            if let Some((rows, Stretch { free, .. })) = all.last_mut()
                && (free.end..run.end).contains(&place)
                && !(free.end..place).any(|between| records.is_known(between))
            {
                rows.end = row + 1;
                free.end = place + 1;
            } else {
                run = records.timeline.run_around(place);
                let start = (run.start..place).find(|&at| records.is_known(at)).unwrap_or(place);
                all.push((row..row + 1, Stretch { start, free: place..place + 1 }));
            }
        }
        all
    }

    /// About `most` evenly spaced origins among the rows, each as the places that it looks ahead
    /// to: a whole horizon, or all of a stretch that is shorter.
    pub fn origins(&self, horizon: usize, most: usize) -> Vec<Range<usize>> {
        let stretches = self.stretches();
        let each = (most / stretches.len().max(1)).max(1);
        let mut origins = Vec::new();
        for (_, Stretch { start, free }) in evenly(stretches.len(), most).map(|at| &stretches[at]) {
            let last = free.end.saturating_sub(horizon).max(free.start);
            let follows_a_known =
                |&origin: &usize| origin > *start && self.records.is_known(origin - 1);
            let first = (free.start..free.end).find(follows_a_known).unwrap_or(free.end);
            let end = (last.max(first) + 1).min(free.end);
            let own = spaced(first..end, each, horizon).filter(follows_a_known);
            origins.extend(own.map(|origin| origin..(origin + horizon).min(free.end)));
        }
        origins
    }

    /// Each row's last known targets, in their own units; NaN where it has none before it.
    pub fn previous(&self, codec: &Codec) -> Mat<f64> {
        let scaled = Mat::from_fn(self.places.len(), codec.output_count(), |row, target| {
            let known = self.records.known_before(self.place(row));
            known.last().map_or(f64::NAN, |place| self.records.outputs[(place, target)])
        });
        codec.decode(scaled.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::stage::{Affine, Stage};

    #[test]
    fn only_a_short_gap_between_two_values_is_bridged() {
        let gap = f64::NAN;
        let mut values = [gap, 1.0, gap, gap, 7.0, gap, gap, gap, 0.0];
        bridge(&mut values, 2, true);
        assert_eq!(values[1..5], [1.0, 3.0, 5.0, 7.0]);
        assert_eq!(gaps(&values), [0..1, 5..8]);
    }

    #[test]
    fn a_widened_range_ends_at_the_values_that_the_file_has() {
        let stages = vec![Stage::Affine(Affine { gain: 5.35, offset: 6.05 })];
        let mut power = Quantity {
            name: "W".into(),
            min: 0.7,
            max: 11.4,
            mean: 6.0,
            stages,
            ..Quantity::default()
        };
        power.widen(&[0.0, 5.0, 11.9].map(|value| power.encode(value)));
        assert_eq!([power.min, power.max], [0.0, 11.9]);
    }
}
