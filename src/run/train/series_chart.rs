//! Lays a series and a model's answers along one axis of time.

use std::ops::{Range, RangeInclusive};

use faer::Mat;

use crate::data::{Aim, Dataset, Part, PerSplit, Records, SplitId};
use crate::math::stats::autocorrelation;
use crate::model::{Model, Predictions};
use crate::run::protocol::{SeriesChart, TargetChart, TimePoint};

const BUCKETS: usize = 700;
/// It has many divisors, so that the ticks of any width can be evenly spaced.
const TIME_STEPS: usize = 12;
const MOST_TARGETS: usize = 8;
const MOST_LAGS: usize = 40;
const CORRELATED_ROWS: usize = 20_000;
const LEVEL: f64 = 0.9;
/// A forecast is shown after this many times its length of the past, and at least so many rows.
const PAST_HORIZONS: usize = 3;
const LEAST_PAST: usize = 24;

/// Some rows of each split, and the answers for them.
pub struct Answered<'a> {
    pub parts: PerSplit<&'a Part>,
    pub predictions: &'a PerSplit<Predictions>,
    /// On the last split that has rows.
    pub free_run: Option<&'a Mat<f64>>,
    /// A report gives every row of that run, and the whole past of a forecast.
    pub is_for_report: bool,
}

/// None unless the data is a series. `model` draws the fan.
pub fn chart(data: &Dataset, model: &Model, answered: &Answered) -> Option<SeriesChart> {
    let aim = data.codec.aim()?;
    let records = &*data.train.history.as_ref()?.records;
    let timeline = &records.timeline;
    // Experiments follow one another on the axis; of many series, the first stands for all.
    let first = &timeline.records[0];
    let shown = if aim == Aim::FreeRun { 0..timeline.len() } else { first.places.clone() };
    let record = (shown.len() < timeline.len())
        .then(|| format!("{}, 1 of {}", first.labels.join(" "), timeline.records.len()));
    // The rows of a test file come after all the others.
    let test = data.test.history.as_ref().map(|history| &*history.records);
    let test_file = test.filter(|test| !std::ptr::eq(*test, records));
    let axis = TimeAxis { main: records, shown, test_file };

    let fan = fan(aim, model, &axis);
    let fan_end = fan.as_ref().map_or(0, |outlook| outlook.places.end);
    let end = axis.len().max(fan_end).max(2) - 1;
    let ahead = fan.as_ref().map_or(0..0, |outlook| outlook.places.clone());
    let past = (PAST_HORIZONS * ahead.len()).max(LEAST_PAST);
    let first = if answered.is_for_report { 0 } else { ahead.start.saturating_sub(past) };
    let drawn = first..=end;
    let mut places: Vec<usize> =
        (0..=TIME_STEPS).map(|step| first + step * (end - first) / TIME_STEPS).collect();
    places.dedup();

    let judged = answered.parts.most_held_out(|part| !part.is_empty());
    // A forecast's errors are alike within a horizon whatever the model, so the fit's are taken.
    let correlated = if matches!(aim, Aim::Horizon(_)) { SplitId::Train } else { judged };
    let target = |target: usize| {
        let line = |part: &Part, values: &Mat<f64>| {
            thinned(axis.points(part, values.col_as_slice(target)), &drawn)
        };
        let predicted =
            |split: SplitId| line(answered.parts[split], &answered.predictions[split].values);
        let along = |values: &Mat<f64>, first: usize| {
            values.col(target).iter().zip(first..).map(|(&y, place)| (place as f64, y)).collect()
        };
        let fan = fan.as_ref().and_then(|forecast| {
            let [low, high] = forecast.bounds.as_ref()?;
            Some([low, &forecast.values, high].map(|values| along(values, forecast.places.start)))
        });
        let errors = errors(answered.parts[correlated], &answered.predictions[correlated], target);
        TargetChart {
            actual: thinned(axis.actual(data, target), &drawn),
            predicted: PerSplit::from_fn(predicted),
            free_run: answered.free_run.map_or(Vec::new(), |run| {
                let points = axis.points(answered.parts[judged], run.col_as_slice(target));
                if answered.is_for_report { points.collect() } else { thinned(points, &drawn) }
            }),
            fan: fan.unwrap_or_default(),
            autocorrelation: autocorrelation(&errors, (errors.len() / 3).min(MOST_LAGS)),
            chance: 2.0 / (errors.iter().filter(|error| !error.is_nan()).count() as f64).sqrt(),
        }
    };
    let start =
        |part: &Part| (0..part.rows()).find_map(|row| axis.place(part, row)).map(|at| at as f64);
    Some(SeriesChart {
        record,
        start: first as f64,
        end: end as f64,
        fan_times: ahead.map(|place| axis.time(place)).collect(),
        times: places.into_iter().map(|place| (place as f64, axis.time(place))).collect(),
        borders: [&data.validation, &data.test].into_iter().filter_map(start).collect(),
        kind: match aim {
            Aim::NextRow => "one step ahead",
            Aim::FreeRun => "free run",
            Aim::Horizon(_) => "fit, then forecasts",
        }
        .into(),
        targets: (0..data.codec.output_count().min(MOST_TARGETS)).map(target).collect(),
    })
}

/// The rows to come or, where their inputs are not given, the last horizon that is known.
fn fan(aim: Aim, model: &Model, axis: &TimeAxis) -> Option<crate::model::RecordForecast> {
    let Aim::Horizon(horizon) = aim else { return None };
    let records = axis.main;
    let known = records.known_in(records.timeline.run_around(axis.shown.end - 1));
    let lacks_inputs = records.inputs.ncols() > 0 && known.end + horizon > axis.shown.end;
    let first = if lacks_inputs { known.end.checked_sub(horizon)? } else { known.end };
    (first >= known.start + 2).then(|| model.outlook(records, first..first + horizon, Some(LEVEL)))
}

struct TimeAxis<'a> {
    main: &'a Records,
    shown: Range<usize>,
    test_file: Option<&'a Records>,
}

impl TimeAxis<'_> {
    fn len(&self) -> usize {
        self.shown.end + self.test_file.map_or(0, |records| records.timeline.len())
    }

    fn place(&self, part: &Part, row: usize) -> Option<usize> {
        let history = part.history.as_ref()?;
        let place = history.place(row);
        if std::ptr::eq(&*history.records, self.main) {
            return self.shown.contains(&place).then_some(place);
        }
        Some(self.shown.end + place)
    }

    fn time(&self, place: usize) -> String {
        let (records, within, length) = match self.test_file {
            Some(test) if place >= self.shown.end => {
                (test, place - self.shown.end, test.timeline.len())
            }
            _ => (self.main, place, self.shown.end),
        };
        let known = within.min(length - 1);
        records
            .timeline
            .time_after(known, within - known)
            .unwrap_or_else(|| (within + 1).to_string())
    }

    /// A part's values, with a break wherever its rows do not follow one another.
    fn points(&self, part: &Part, values: &[f64]) -> impl Iterator<Item = TimePoint> {
        let stretches = part.history.iter().flat_map(|history| history.stretches());
        stretches.flat_map(move |(rows, _)| {
            let point = move |row: usize| Some((self.place(part, row)? as f64, values[row]));
            rows.filter_map(point).chain([(f64::NAN, f64::NAN)])
        })
    }

    fn actual(&self, data: &Dataset, target: usize) -> impl Iterator<Item = TimePoint> {
        let quantity = &data.codec.quantities()[target];
        let main = self.main.timeline.runs().take_while(move |run| run.start < self.shown.end);
        let main = main.map(move |run| (self.main, 0, run));
        let test = self.test_file.into_iter();
        let test = test
            .flat_map(move |test| test.timeline.runs().map(move |run| (test, self.shown.end, run)));
        main.chain(test).flat_map(move |(records, offset, run)| {
            let scaled = run.map(move |place| (place + offset, records.outputs[(place, target)]));
            let known = scaled.filter(|(_, value)| !value.is_nan());
            known
                .map(|(place, value)| (place as f64, quantity.decode(value)))
                .chain([(f64::NAN, f64::NAN)])
        })
    }
}

/// The latest errors in time order, with a NaN for each row that is missing and between stretches.
fn errors(part: &Part, prediction: &Predictions, target: usize) -> Vec<f64> {
    let mut errors = Vec::new();
    let Some(history) = &part.history else { return errors };
    for row in part.rows().saturating_sub(CORRELATED_ROWS)..part.rows() {
        let skipped = if errors.is_empty() {
            0
        } else {
            history.place(row).abs_diff(history.place(row - 1) + 1)
        };
        errors.extend(std::iter::repeat_n(f64::NAN, skipped.min(MOST_LAGS)));
        errors.push(part.actual[(row, target)] - prediction.values[(row, target)]);
    }
    errors
}

/// Keeps the lowest and the highest point of each bucket, so that no spike is lost.
fn thinned(
    points: impl Iterator<Item = TimePoint>,
    drawn: &RangeInclusive<usize>,
) -> Vec<TimePoint> {
    let width = drawn.clone().count().div_ceil(BUCKETS) as f64;
    let mut kept = Vec::new();
    let mut bucket: Option<[TimePoint; 2]> = None;
    for point in points.filter(|point| point.0.is_nan() || point.0 >= *drawn.start() as f64) {
        let is_in =
            |[low, _]: &[TimePoint; 2]| (low.0 / width).floor() == (point.0 / width).floor();
        if let Some(mut ends) = bucket.take_if(|bucket| !is_in(bucket)) {
            ends.sort_by(|a, b| a.0.total_cmp(&b.0));
            kept.extend(&ends[..if ends[0].0 == ends[1].0 { 1 } else { 2 }]);
        }
        if point.0.is_nan() {
            if kept.last().is_some_and(|last: &TimePoint| !last.0.is_nan()) {
                kept.push(point);
            }
            continue;
        }
        let [low, high] = bucket.get_or_insert([point; 2]);
        if point.1 < low.1 {
            *low = point;
        }
        if point.1 > high.1 {
            *high = point;
        }
    }
    kept
}
