//! The rows that follow the last known one, in each record of a table.

use std::ops::Range;

use faer::Mat;

use crate::data::{Aim, DataError, Future, History, Note, Records, Table};
use crate::learn::Network;
use crate::model::{Metrics, Model};
use crate::series::{SeriesModel, Spread, Stretch};
use crate::text::{clip, counted};

/// What is to come in one record.
pub struct Outlook {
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
    /// An outlook for each record, with the table's records and what there is to say of them. By
    /// default each covers the rows that the table supplies, or else the horizon.
    pub fn forecast(
        &self,
        table: &Table,
        steps: Option<usize>,
        level: Option<f64>,
    ) -> Result<(Future, Vec<Outlook>), DataError> {
        let has_own = matches!(self.network, Network::Series(SeriesModel::Forecasters(_)));
        if level.is_some() && self.spreads.is_empty() && !has_own && self.columns.aim().is_some() {
            return Err(DataError::Setting {
                problem:
                    "an interval comes from errors on held-out rows, and this model records none"
                        .into(),
                way_out: "train it again with some held out, or leave out --interval".into(),
            });
        }
        let future = self.columns.future(table, steps, self.least_input_delay())?;
        let outlooks =
            future.places.iter().map(|places| self.outlook(&future.records, places.clone(), level));
        let outlooks = outlooks.collect();
        Ok((future, outlooks))
    }

    /// For one that was loaded: whether its network is of the kind that its columns are for.
    pub(in crate::model) fn suits_its_series(&self) -> bool {
        let is_of_its_kind = match (&self.network, self.columns.aim()) {
            (Network::Series(SeriesModel::Simulator(_)), aim) => aim == Some(Aim::FreeRun),
            (Network::Series(_), aim) => matches!(aim, Some(Aim::Horizon(_))),
            _ => !self.columns.is_sequential(),
        };
        is_of_its_kind
            && [0, self.columns.output_count()].contains(&self.spreads.len())
            && self.spreads.iter().all(Spread::is_sound)
    }

    /// How many rows pass before an input counts, which need not be supplied; None with no inputs.
    fn least_input_delay(&self) -> Option<usize> {
        let targets = self.columns.quantities().len();
        match &self.network {
            Network::Series(_) => (self.columns.feature_count() > 0).then_some(0),
            _ => self
                .columns
                .feature_taps()
                .filter(|tap| tap.source >= targets)
                .map(|tap| tap.delay)
                .min(),
        }
    }

    /// From the true rows before `places`. Any inputs must reach as far as they are needed.
    pub fn outlook(&self, records: &Records, places: Range<usize>, level: Option<f64>) -> Outlook {
        let steps = places.len();
        let mut outlook = Outlook {
            places: places.clone(),
            values: Mat::zeros(steps, self.columns.output_count()),
            bounds: None,
            unfamiliar_from: steps,
            notes: Vec::new(),
        };
        let known = records.known_before(places.start);
        match &self.network {
            Network::Series(SeriesModel::Simulator(simulator)) => {
                let known =
                    records.known_in(records.timeline.run_around(places.start).start..places.start);
                let start = known.start;
                let stretch = Stretch { start, free: places }.trimmed(simulator.warm_up);
                outlook.values =
                    self.columns.decode(simulator.simulate(records.signals(), &stretch).as_ref());
                if known.is_empty() {
                    outlook
                        .notes
                        .push(Note::info("No output is known, so the run starts from rest."));
                }
            }
            Network::Series(SeriesModel::Forecasters(all)) => {
                let mut bounds = [outlook.values.clone(), outlook.values.clone()];
                for (target, own) in all.iter().enumerate() {
                    let forecast = records.forecast(own, target, places.clone(), level);
                    outlook.values.col_as_slice_mut(target).copy_from_slice(&forecast.values);
                    for (step, (low, high)) in forecast.bounds.into_iter().enumerate() {
                        bounds[0][(step, target)] = low;
                        bounds[1][(step, target)] = high;
                    }
                }
                outlook.bounds = level.map(|_| bounds);
                outlook.mind_horizon(all[0].horizon, all[0].members.linear.season(), known.len());
            }
            _ => {
                let run = self.feed_back(records, places);
                outlook.values = run.values;
                outlook.unfamiliar_from = run.first_held.unwrap_or(steps);
            }
        }
        self.mind_runaway(records, known, &mut outlook);
        if let Some(level) = level.filter(|_| outlook.bounds.is_none() && !self.spreads.is_empty())
        {
            outlook.bounds = Some([-1.0, 1.0].map(|side| {
                let mut bound = outlook.values.clone();
                for (column, spread) in bound.col_iter_mut().zip(&self.spreads) {
                    column
                        .iter_mut()
                        .zip(spread.half_widths(level))
                        .for_each(|(y, half)| *y += side * half);
                }
                bound
            }));
        }
        outlook
    }

    /// Warns of a forecast that was held back, or that lies far beyond every known value.
    fn mind_runaway(&self, records: &Records, known: Range<usize>, outlook: &mut Outlook) {
        let is_held = self.columns.aim() == Some(Aim::NextRow)
            && outlook.unfamiliar_from < outlook.places.len();
        let is_far = |step: usize, target: usize| {
            let quantity = &self.columns.quantities()[target];
            let last = known
                .clone()
                .last()
                .map_or(quantity.max, |at| quantity.decode(records.outputs[(at, target)]));
            let (low, high) = (quantity.min.min(last), quantity.max.max(last));
            // Just short of where a simulator is held.
            let room = 1.9 * (high - low) + 1e-6 * high.abs();
            !(low - room..=high + room).contains(&outlook.values[(step, target)])
        };
        let cells = (0..outlook.places.len())
            .flat_map(|step| (0..outlook.values.ncols()).map(move |target| (step, target)));
        let far = cells.into_iter().find(|&(step, target)| is_far(step, target));
        if is_held {
            outlook.notes.push(Note::warning(format!(
                "The forecast runs away, and is held back from step {} on. Do not trust it; train \
                 with --horizon or --simulate to look further than one row.",
                outlook.unfamiliar_from + 1
            )));
        } else if let Some((step, target)) = far {
            let name = clip(&self.columns.quantities()[target].name, 40);
            outlook.unfamiliar_from = outlook.unfamiliar_from.min(step);
            outlook.notes.push(Note::warning(format!(
                "From step {} on, `{name}` lies far beyond every value that it was trained on.",
                step + 1
            )));
        }
    }

    /// Of each target's errors on some held-out rows, on which it scored `metrics`. A forecaster has
    /// its own.
    pub fn spreads_on(&self, history: &History, metrics: &Metrics) -> Vec<Spread> {
        let level = |target| Spread::level(metrics.error(target), history.places.len());
        let spreads = match &self.network {
            Network::Series(SeriesModel::Forecasters(_)) => Vec::new(),
            Network::Series(_) => (0..self.columns.output_count()).map(level).collect(),
            _ => self.fed_back_spreads(history),
        };
        if spreads.iter().all(Spread::is_sound) { spreads } else { Vec::new() }
    }
}

impl Outlook {
    fn mind_horizon(&mut self, horizon: usize, season: usize, known: usize) {
        if self.places.len() > horizon {
            self.unfamiliar_from = horizon;
            let horizon = counted(horizon, "row");
            self.notes.push(Note::info(format!("The model was tested only {horizon} ahead.")));
        }
        if season > 1 && known < 2 * season {
            self.notes.push(Note::warning(format!(
                "A season of {season} rows shows only in {} known rows or more, so the forecast has \
                 none. Give all the history there is.",
                2 * season
            )));
        }
    }
}
