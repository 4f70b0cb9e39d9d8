//! An answer for each row from a model that keeps its own past.

use faer::Mat;
use rayon::prelude::*;

use crate::data::{Codec, History};
use crate::learn::{Network, SeriesModel};
use crate::math::forecast::Forecaster;
use crate::math::system::{Signals, Simulator, Stretch};
use crate::model::{BaselineKind, Predictions};

impl Predictions {
    /// A simulator runs free through the rows. A forecaster forecasts them a horizon at a time, or
    /// if it was trained on them, fits each from the rows before. None for any other network.
    pub fn of_history(
        network: &Network,
        codec: &Codec,
        history: Option<&History>,
        is_training: bool,
    ) -> Option<Self> {
        let Network::Series(model) = network else { return None };
        let history = history?;
        let outputs = match model {
            SeriesModel::Simulator(simulator) => free_run(simulator, history, Simulator::simulate),
            SeriesModel::Forecasters(all) => {
                let answer = if is_training { fitted } else { forecast };
                let mut outputs = Mat::zeros(history.places.len(), all.len());
                for (target, forecaster) in all.iter().enumerate() {
                    outputs
                        .col_as_slice_mut(target)
                        .copy_from_slice(&answer(forecaster, target, history));
                }
                outputs
            }
        };
        Some(Self::decode(outputs, codec))
    }

    /// Of a simulator, its linear model's free run through the same rows.
    pub(in crate::model) fn of_arx(
        network: &Network,
        codec: &Codec,
        history: Option<&History>,
    ) -> Option<(BaselineKind, Self)> {
        let Network::Series(SeriesModel::Simulator(simulator)) = network else { return None };
        let outputs = free_run(simulator, history?, Simulator::simulate_arx);
        Some((BaselineKind::Arx, Self::decode(outputs, codec)))
    }
}

/// Runs through each stretch of the rows from the true rows before it.
fn free_run(
    simulator: &Simulator,
    history: &History,
    simulate: fn(&Simulator, Signals, &Stretch) -> Mat<f64>,
) -> Mat<f64> {
    let mut outputs = Mat::zeros(history.places.len(), history.records.outputs.ncols());
    for (rows, stretch) in history.stretches() {
        let run =
            simulate(simulator, history.records.signals(), &stretch.trimmed(simulator.warm_up));
        for row in rows {
            outputs.row_mut(row).copy_from(run.row(history.place(row) - stretch.free.start));
        }
    }
    outputs
}

/// Each row's target, as fitted one step ahead.
fn fitted(forecaster: &Forecaster, target: usize, history: &History) -> Vec<f64> {
    let records = &history.records;
    let linear = &forecaster.members.linear;
    let mut all = Vec::new();
    for (rows, stretch) in history.stretches() {
        let earliest = stretch.free.start.saturating_sub(linear.window()).max(stretch.start);
        let first = records.known_in(earliest..stretch.free.end).start;
        let values = records.filled(target, first..stretch.free.end, linear.season());
        let fitted = forecaster.members.fitted(records.past(first, &values));
        all.extend(rows.map(|row| fitted[history.place(row) - first]));
    }
    all
}

/// Each row's target, as forecast in blocks of one horizon.
fn forecast(forecaster: &Forecaster, target: usize, history: &History) -> Vec<f64> {
    let mut blocks = Vec::new();
    for (rows, _) in history.stretches() {
        let mut places = &history.places[rows];
        while let Some(&first) = places.first() {
            let count =
                places.partition_point(|&place| ((place - first) as usize) < forecaster.horizon);
            blocks.extend(places.split_off(..count));
        }
    }
    let of_block = |places: &[u32]| {
        let first = places[0] as usize;
        let span = first..places[places.len() - 1] as usize + 1;
        let values = history.records.forecast(forecaster, target, span, None).values;
        places.iter().map(|&place| values[place as usize - first]).collect::<Vec<_>>()
    };
    blocks.into_par_iter().map(of_block).collect::<Vec<_>>().concat()
}
