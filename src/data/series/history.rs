//! Some rows of a series, by their places among all of its rows.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;

use super::records::Records;
use crate::data::Codec;
use crate::math::forecast::spaced;
use crate::math::stats::evenly;
use crate::math::system::Stretch;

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
