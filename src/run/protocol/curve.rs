//! The history of any number of epochs in a bounded number of buckets. Each keeps its low and high,
//! so that a spike of one epoch is never lost.

use serde::{Deserialize, Serialize};

use super::{Row, Track};

/// More than the dots across a wide terminal, even just after the buckets have been paired.
const MOST_BUCKETS: u64 = 1024;

/// The finite values of one track within a bucket.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub low: f64,
    pub high: f64,
    pub last: f64,
}

/// What is kept of the epochs from `first` to `last`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bucket {
    pub first: u64,
    pub last: u64,
    /// A training loss in here was not finite.
    pub broken: bool,
    spans: [Option<Span>; Track::ALL.len()],
}

/// Buckets in the order of their epochs. When there are too many, neighbours are merged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    buckets: Vec<Bucket>,
    /// New buckets hold two to this power epochs.
    level: u32,
}

impl Bucket {
    fn of(row: &Row) -> Self {
        let span = |value| Span { low: value, high: value, last: value };
        Self {
            first: row.epoch,
            last: row.epoch,
            broken: row.value(Track::Train).is_some_and(|loss| !loss.is_finite()),
            spans: Track::ALL.map(|track| row.value(track).filter(|v| v.is_finite()).map(span)),
        }
    }

    /// None if the track has no finite value here.
    pub fn span(&self, track: Track) -> Option<Span> {
        self.spans[track as usize]
    }

    fn absorb(&mut self, next: &Self) {
        self.last = next.last;
        self.broken |= next.broken;
        for (own, next) in self.spans.iter_mut().zip(next.spans) {
            let Some(next) = next else { continue };
            let Span { low, high, .. } = own.unwrap_or(next);
            *own = Some(Span { low: low.min(next.low), high: high.max(next.high), ..next });
        }
    }
}

impl Curve {
    /// The earliest first.
    pub fn buckets(&self) -> &[Bucket] {
        &self.buckets
    }

    /// Adds the next epoch.
    pub fn push(&mut self, row: &Row) {
        let origin = self.buckets.first().map_or(row.epoch, |bucket| bucket.first);
        while slot(row.epoch, origin, self.level) >= MOST_BUCKETS {
            self.merge_pairs(origin);
        }
        let bucket = Bucket::of(row);
        let new_slot = slot(row.epoch, origin, self.level);
        match self.buckets.last_mut() {
            Some(last) if slot(last.first, origin, self.level) >= new_slot => last.absorb(&bucket),
            _ => self.buckets.push(bucket),
        }
    }

    fn merge_pairs(&mut self, origin: u64) {
        self.level += 1;
        let level = self.level;
        self.buckets.dedup_by(|next, kept| {
            let share_a_slot = slot(next.first, origin, level) == slot(kept.first, origin, level);
            if share_a_slot {
                kept.absorb(next);
            }
            share_a_slot
        });
    }

    /// Forgets `epoch` and all after it.
    pub fn cut(&mut self, epoch: u64) {
        self.buckets.retain(|bucket| bucket.last < epoch);
        self.level = 0;
    }
}

/// Which bucket an epoch belongs in, if buckets of 2^`level` epochs begin at `origin`.
fn slot(epoch: u64, origin: u64, level: u32) -> u64 {
    epoch.saturating_sub(origin) >> level
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_of_one_epoch_in_a_million_survives_in_bounded_memory() {
        let mut curve = Curve::default();
        for epoch in 0..1_000_000 {
            let loss = if epoch == 123_457 { 50.0 } else { 1.0 };
            curve.push(&Row { epoch, losses: [Some(loss), None, None].into(), ..Row::default() });
        }
        assert!((512..=1024).contains(&curve.buckets().len()));
        let spiked = |bucket: &&Bucket| bucket.span(Track::Train).unwrap().high == 50.0;
        let spikes: Vec<_> = curve.buckets().iter().filter(spiked).collect();
        assert!(matches!(spikes[..], [only] if (only.first..=only.last).contains(&123_457)));
    }
}
