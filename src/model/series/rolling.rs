//! A forecaster's score: over the whole horizon, from one origin after another.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;
use serde::Serialize;

use crate::data::{Aim, Encoded, History, Note, Table};
use crate::learn::{Network, SeriesModel};
use crate::math::forecast::Forecaster;
use crate::math::linalg::select_rows;
use crate::math::stats::{differences, mean};
use crate::model::{Answers, BaselineKind, Model, Predictions};
use crate::text::counted;

const MOST_ORIGINS: usize = 300;
/// Of the intervals whose coverage is counted.
const LEVEL: f64 = 0.9;
const BASELINES: [BaselineKind; 3] =
    [BaselineKind::SeasonalNaive, BaselineKind::DampedTrend, BaselineKind::Theta];

/// What rolling origins show beside the errors themselves.
#[derive(Clone, Debug, Serialize)]
pub struct Rolling {
    /// The number of rows that a forecast was made from.
    pub origins: usize,
    /// The most rows that any of them looked ahead.
    pub steps: usize,
    pub targets: Vec<RollingTarget>,
}

/// One target's figures over all the origins.
#[derive(Clone, Debug, Serialize)]
pub struct RollingTarget {
    /// The mean absolute error, over that of repeating the last season among the earlier rows.
    pub mase: f64,
    /// The RMSE of the forecaster's other members alone.
    pub rmse_without_net: f64,
    /// The share of the true values within the 90% interval.
    pub coverage: f64,
}

/// One row as it was forecast from one origin.
struct ForecastRow {
    place: usize,
    actual: f64,
    forecast: f64,
    without_net: f64,
    baselines: [f64; 3],
    is_covered: bool,
    scaled_error: f64,
}

impl Answers {
    /// The answers that judge a model of a series: a simulator's beside its linear model's too, and
    /// a forecaster's from rolling origins. Any others stay as they are.
    pub(in crate::model) fn over_series(
        mut self,
        model: &Model,
        history: Option<&History>,
    ) -> (Self, Option<Rolling>) {
        self.baselines.extend(Predictions::of_arx(&model.network, &model.codec, history));
        match model.rolling(history, &self.lines) {
            Some((answers, rolling)) => (answers, Some(rolling)),
            None => (self, None),
        }
    }

    /// A row for each outcome. `lines` has the line of each row of `history`.
    fn of_outcomes(by_target: &[Vec<ForecastRow>], history: &History, lines: &[u32]) -> Self {
        let rows = &by_target[0];
        let matrix = |value: &dyn Fn(&ForecastRow) -> f64| {
            Mat::from_fn(rows.len(), by_target.len(), |row, target| value(&by_target[target][row]))
        };
        let baseline = |(at, kind): (usize, BaselineKind)| {
            (kind, Predictions::numbers(matrix(&|outcome| outcome.baselines[at])))
        };
        let line_at =
            |place| lines[history.places.partition_point(|&other| (other as usize) < place)];
        Self {
            lines: rows.iter().map(|outcome| line_at(outcome.place)).collect(),
            units: rows.iter().map(|outcome| outcome.place as u32).collect(),
            actual: matrix(&|outcome| outcome.actual),
            weights: None,
            model: Predictions::numbers(matrix(&|outcome| outcome.forecast)),
            baselines: BASELINES.into_iter().enumerate().map(baseline).collect(),
        }
    }
}

impl Model {
    /// Keeps the rows that a forecaster can fairly be scored on: those that it has not met, or if
    /// it has met them all, the later half of each record.
    pub fn keep_rows_to_score(&self, table: &Table, rows: &mut Encoded) -> Option<Note> {
        if !matches!(self.codec.aim(), Some(Aim::Horizon(_))) {
            return None;
        }
        let history = rows.history.as_mut()?;
        let actual = rows.actual.as_ref()?;
        let is_met = self.rows_met.among(table, &self.codec.layout);
        let mut kept: Vec<usize> = Vec::new();
        for (span, _) in history.stretches() {
            let known =
                span.filter(|&at| history.records.is_known(history.place(at))).collect::<Vec<_>>();
            let last_met = known.iter().rposition(|&at| is_met[rows.rows[at]]);
            let first = last_met.map(|last| last + 1).filter(|&first| first < known.len());
            kept.extend(&known[first.unwrap_or(known.len() / 2)..]);
        }
        history.places = kept.iter().map(|&at| history.places[at]).collect();
        rows.actual = Some(select_rows(actual.as_ref(), &kept));
        rows.inputs = select_rows(rows.inputs.as_ref(), &kept);
        rows.lines = kept.iter().map(|&at| rows.lines[at]).collect();
        rows.rows = kept.iter().map(|&at| rows.rows[at]).collect();
        let count = counted(kept.len(), "row");
        Some(Note::info(format!(
            "The last {count} are scored; those before them are only history."
        )))
    }

    /// An answer for each origin and each row that it looks ahead to. None for any other model.
    fn rolling(&self, history: Option<&History>, lines: &[u32]) -> Option<(Answers, Rolling)> {
        let Network::Series(SeriesModel::Forecasters(all)) = &self.network else { return None };
        let history = history?;
        let origins = history.origins(all[0].horizon, MOST_ORIGINS);
        let steps = origins.iter().map(Range::len).max()?;
        let mut by_target = Vec::new();
        for (target, forecaster) in all.iter().enumerate() {
            let from =
                |places: &Range<usize>| outcomes(forecaster, target, history, places.clone());
            by_target.push(origins.par_iter().flat_map_iter(from).collect::<Vec<ForecastRow>>());
        }
        let targets = by_target.iter().map(|outcomes| RollingTarget::of(outcomes)).collect();
        let rolling = Rolling { origins: origins.len(), steps, targets };
        Some((Answers::of_outcomes(&by_target, history, lines), rolling))
    }
}

impl RollingTarget {
    fn of(outcomes: &[ForecastRow]) -> Self {
        let scaled_errors = outcomes.iter().map(|outcome| outcome.scaled_error);
        let squares = outcomes.iter().map(|outcome| (outcome.without_net - outcome.actual).powi(2));
        Self {
            mase: mean(scaled_errors.filter(|error| error.is_finite())),
            rmse_without_net: mean(squares).sqrt(),
            coverage: mean(outcomes.iter().map(|outcome| f64::from(outcome.is_covered))),
        }
    }
}

/// One target's forecast of the known rows among `places`, from the origin just before them.
fn outcomes(
    forecaster: &Forecaster,
    target: usize,
    history: &History,
    places: Range<usize>,
) -> Vec<ForecastRow> {
    let records = &history.records;
    let season = forecaster.members.linear.season();
    let (first, values) = records.values_before(forecaster, target, places.start);
    let forecast = records.forecast(forecaster, target, places.clone(), Some(LEVEL));
    let baselines = forecaster.members.baselines(records.past(first, &values), places.len());
    let lag = if values.len() > season { season } else { 1 };
    let naive_error = mean(differences(&values, lag).into_iter().map(f64::abs));
    let outcome = |(step, place): (usize, usize)| {
        let actual = records.outputs[(place, target)];
        let (low, high) = forecast.bounds[step];
        ForecastRow {
            place,
            actual,
            forecast: forecast.values[step],
            without_net: forecast.without_net[step],
            baselines: baselines.each_ref().map(|path| path[step]),
            is_covered: (low..=high).contains(&actual),
            scaled_error: (forecast.values[step] - actual).abs() / naive_error,
        }
    };
    places.enumerate().filter(|&(_, place)| records.is_known(place)).map(outcome).collect()
}
