//! The rows of a part, as the numerics of series take them.

use crate::cancel::CancelToken;
use crate::data::{Dataset, Part, Records};
use crate::math::forecast::Past;
use crate::math::system::{Identification, Stretch, warm_up_for};

/// More rows than this hardly move a small net, and slow every epoch.
pub const MOST_ROWS: usize = 32_000;
/// A shorter stretch teaches a forecaster nothing.
pub const FEWEST_ROWS: usize = 3;

/// The free runs through a part, cut to length for training.
pub fn identification<'a>(part: &'a Part, token: &'a CancelToken) -> Identification<'a> {
    let history = part.history.as_ref().expect("the rows of a series have their history");
    let stretches: Vec<Stretch> =
        history.stretches().into_iter().map(|(_, stretch)| stretch).collect();
    let warm_up = warm_up_for(history.records.timeline.len());
    Identification::new(history.records.signals(), &stretches, warm_up, token)
}

/// Those that an epoch goes through.
pub fn rows_to_train_on<'a>(data: &'a Dataset, token: &'a CancelToken) -> Identification<'a> {
    identification(&data.train, token).sample(MOST_ROWS)
}

/// Those that a held-out loss is measured on: uncut, unless the rows are very many.
pub fn rows_to_judge_on<'a>(part: &'a Part, token: &'a CancelToken) -> Identification<'a> {
    let cut = identification(part, token);
    match &part.history {
        Some(history) if part.rows() <= MOST_ROWS => cut.on(history
            .stretches()
            .iter()
            .map(|(_, stretch)| stretch.trimmed(cut.warm_up))
            .collect()),
        _ => cut.thinned(MOST_ROWS),
    }
}

/// One target in each unbroken stretch of a part.
pub struct TargetSeries<'a> {
    pub records: &'a Records,
    /// The first place of each, and its values.
    pub values: Vec<(usize, Vec<f64>)>,
}

impl<'a> TargetSeries<'a> {
    /// Gaps in the target are filled, with the help of its `season`.
    pub fn of(part: &'a Part, target: usize, season: usize) -> Self {
        let history = part.history.as_ref().expect("the rows of a series have their history");
        let records = &*history.records;
        let mut values = Vec::new();
        for (_, stretch) in history.stretches() {
            // The first row of a series is in no part, as nothing comes before it.
            let is_first = records.known_in(stretch.start..stretch.free.start).len() == 1;
            let first = if is_first { stretch.start } else { stretch.free.start };
            let places = records
                .known_in(first.max(stretch.free.end.saturating_sub(MOST_ROWS))..stretch.free.end);
            if places.len() >= FEWEST_ROWS {
                values.push((places.start, records.filled(target, places, season)));
            }
        }
        Self { records, values }
    }

    /// Each stretch with its inputs.
    pub fn series(&self) -> Vec<Past<'_>> {
        self.values.iter().map(|(first, values)| self.records.past(*first, values)).collect()
    }
}
