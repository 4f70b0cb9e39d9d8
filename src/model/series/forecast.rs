//! The rows that follow the last known one, in each record of a table.

use std::ops::Range;

use faer::Mat;

use crate::data::{Aim, DataError, History, Note, Records, RowsToForecast, Table};
use crate::learn::{Network, SeriesModel};
use crate::math::forecast::{Forecaster, Spread};
use crate::math::system::{Simulator, Stretch};
use crate::model::{Metrics, Model};
use crate::text::{clip, counted};

/// The forecast of one record.
pub struct RecordForecast {
    /// The places that it is for, which may lie beyond the record's end.
    pub places: Range<usize>,
    /// A column for each target, in its own units.
    pub values: Mat<f64>,
    /// The lows and the highs, if an interval was asked for.
    pub bounds: Option<[Mat<f64>; 2]>,
    /// From this row on, the model is beyond what it was tested for.
    pub unfamiliar_from: usize,
    pub notes: Vec<Note>,
}

impl Model {
    /// Forecasts each record of a table, with intervals at `level` if that is given. Without
    /// `steps`, a forecast covers the rows that the table supplies, or else the horizon.
    pub fn forecast(
        &self,
        table: &Table,
        steps: Option<usize>,
        level: Option<f64>,
    ) -> Result<(RowsToForecast, Vec<RecordForecast>), DataError> {
        let is_forecaster = matches!(self.network, Network::Series(SeriesModel::Forecasters(_)));
        let has_intervals = is_forecaster || !self.spreads.is_empty();
        if level.is_some() && !has_intervals && self.codec.series.is_some() {
            return Err(DataError::Setting {
                problem:
                    "an interval comes from errors on held-out rows, and this model records none"
                        .into(),
                way_out: "train it again with some held out, or leave out --interval".into(),
            });
        }
        let future = self.codec.future(table, steps, self.least_input_delay())?;
        let outlook = |places: &Range<usize>| self.outlook(&future.records, places.clone(), level);
        let outlooks = future.places.iter().map(outlook).collect();
        Ok((future, outlooks))
    }

    /// How many rows pass before an input counts, which need not be supplied; None with no inputs.
    fn least_input_delay(&self) -> Option<usize> {
        if matches!(self.network, Network::Series(_)) {
            return (self.codec.feature_count() > 0).then_some(0);
        }
        let targets = self.codec.quantities().len();
        let of_inputs = self.codec.feature_taps().filter(|tap| tap.source >= targets);
        of_inputs.map(|tap| tap.delay).min()
    }

    /// Forecasts `places` from the true rows before them. Any inputs must reach as far as they are
    /// needed.
    pub fn outlook(
        &self,
        records: &Records,
        places: Range<usize>,
        level: Option<f64>,
    ) -> RecordForecast {
        let mut outlook = match &self.network {
            Network::Series(SeriesModel::Simulator(simulator)) => {
                self.simulated(simulator, records, places)
            }
            Network::Series(SeriesModel::Forecasters(all)) => {
                RecordForecast::of_forecasters(all, records, places, level)
            }
            _ => {
                let run = self.feed_back(records, places.clone());
                let unfamiliar_from = run.first_held.unwrap_or(places.len());
                RecordForecast { unfamiliar_from, ..RecordForecast::new(places, run.values) }
            }
        };
        self.warn_of_runaway(records, &mut outlook);
        if let Some(level) = level
            && outlook.bounds.is_none()
            && !self.spreads.is_empty()
        {
            outlook.bounds = Some([-1.0, 1.0].map(|side| self.bound(&outlook.values, side, level)));
        }
        outlook
    }

    fn simulated(
        &self,
        simulator: &Simulator,
        records: &Records,
        places: Range<usize>,
    ) -> RecordForecast {
        let run = records.timeline.run_around(places.start);
        let known = records.known_in(run.start..places.start);
        let stretch = Stretch { start: known.start, free: places.clone() };
        let outputs = simulator.simulate(records.signals(), &stretch.trimmed(simulator.warm_up));
        let mut outlook = RecordForecast::new(places, self.codec.decode(outputs.as_ref()));
        if known.is_empty() {
            outlook.notes.push(Note::info("No output is known, so the run starts from rest."));
        }
        outlook
    }

    /// The low ends of the intervals around `values` at a `side` of −1, and the high ends at 1.
    fn bound(&self, values: &Mat<f64>, side: f64, level: f64) -> Mat<f64> {
        let mut bound = values.clone();
        for (column, spread) in bound.col_iter_mut().zip(&self.spreads) {
            for (value, half_width) in column.iter_mut().zip(spread.half_widths(level)) {
                *value += side * half_width;
            }
        }
        bound
    }

    /// Warns of a forecast that was held back, or that lies far beyond every known value.
    fn warn_of_runaway(&self, records: &Records, outlook: &mut RecordForecast) {
        let is_fed_back = self.codec.aim() == Some(Aim::NextRow);
        if is_fed_back && outlook.unfamiliar_from < outlook.places.len() {
            outlook.notes.push(Note::warning(format!(
                "The forecast runs away, and is held back from step {} on. Do not trust it; train \
                 with --horizon or --simulate to look further than one row.",
                outlook.unfamiliar_from + 1
            )));
        } else if let Some((step, target)) = self.first_far_value(records, outlook) {
            let name = clip(&self.codec.quantities()[target].name, 40);
            outlook.unfamiliar_from = outlook.unfamiliar_from.min(step);
            outlook.notes.push(Note::warning(format!(
                "From step {} on, `{name}` lies far beyond every value that it was trained on.",
                step + 1
            )));
        }
    }

    /// The step and the target of the first value that is far outside the known ones.
    fn first_far_value(
        &self,
        records: &Records,
        outlook: &RecordForecast,
    ) -> Option<(usize, usize)> {
        let last_known = records.known_before(outlook.places.start).last();
        let is_far = |step: usize, target: usize| {
            let quantity = &self.codec.quantities()[target];
            let last = last_known
                .map_or(quantity.max, |at| quantity.decode(records.outputs[(at, target)]));
            let low = quantity.min.min(last);
            let high = quantity.max.max(last);
            // Just short of where a simulator is held.
            let room = 1.9 * (high - low) + 1e-6 * high.abs();
            !(low - room..=high + room).contains(&outlook.values[(step, target)])
        };
        (0..outlook.places.len()).find_map(|step| {
            let target = (0..outlook.values.ncols()).find(|&target| is_far(step, target))?;
            Some((step, target))
        })
    }

    /// The spread of each target's errors on some held-out rows, on which the model scored
    /// `metrics`. Empty for a forecaster, which has its own.
    pub fn spreads_on(&self, history: &History, metrics: &Metrics) -> Vec<Spread> {
        let level = |target| Spread::level(metrics.error(target), history.places.len());
        let spreads = match &self.network {
            Network::Series(SeriesModel::Forecasters(_)) => Vec::new(),
            Network::Series(_) => (0..self.codec.output_count()).map(level).collect(),
            _ => self.fed_back_spreads(history),
        };
        if spreads.iter().all(Spread::is_sound) { spreads } else { Vec::new() }
    }
}

impl RecordForecast {
    fn new(places: Range<usize>, values: Mat<f64>) -> Self {
        Self { unfamiliar_from: places.len(), places, values, bounds: None, notes: Vec::new() }
    }

    /// `forecasters` has one for each target.
    fn of_forecasters(
        forecasters: &[Forecaster],
        records: &Records,
        places: Range<usize>,
        level: Option<f64>,
    ) -> Self {
        let mut values = Mat::zeros(places.len(), forecasters.len());
        let mut lows = values.clone();
        let mut highs = values.clone();
        for (target, forecaster) in forecasters.iter().enumerate() {
            let forecast = records.forecast(forecaster, target, places.clone(), level);
            values.col_as_slice_mut(target).copy_from_slice(&forecast.values);
            for (step, (low, high)) in forecast.bounds.into_iter().enumerate() {
                lows[(step, target)] = low;
                highs[(step, target)] = high;
            }
        }
        let known = records.known_before(places.start).len();
        let mut outlook =
            Self { bounds: level.map(|_| [lows, highs]), ..Self::new(places, values) };
        let first = &forecasters[0];
        outlook.note_limits(first.horizon, first.members.linear.season(), known);
        outlook
    }

    /// Tells if it reaches beyond the `horizon`, or if the `known` rows are too few to show a
    /// season.
    fn note_limits(&mut self, horizon: usize, season: usize, known: usize) {
        if self.places.len() > horizon {
            self.unfamiliar_from = horizon;
            let horizon = counted(horizon, "row");
            self.notes.push(Note::info(format!("The model was tested only {horizon} ahead.")));
        }
        if season > 1 && known < 2 * season {
            self.notes.push(Note::warning(format!(
                "A season of {season} rows shows only in {} known rows or more, so the forecast \
                 has none. Give all the history there is.",
                2 * season
            )));
        }
    }
}
