//! Any number of epochs in a bounded number of buckets. Each keeps its low and high, so that a
//! spike of one epoch is never lost.

use serde::{Deserialize, Serialize};

use super::Row;

/// More than the dots across a wide terminal, even just after the buckets have been paired.
const MOST_BUCKETS: u64 = 1024;

/// A figure that is followed over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    Train,
    Validation,
    Test,
    Gradient,
    Lr,
    Mu,
    ValFail,
    Gamk,
}

impl Track {
    pub const LOSSES: [Self; 3] = [Self::Train, Self::Validation, Self::Test];
    const ALL: [Self; 8] = {
        use Track::*;
        [Train, Validation, Test, Gradient, Lr, Mu, ValFail, Gamk]
    };
}

/// The finite values of one track within a bucket.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub low: f64,
    pub high: f64,
    pub last: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bucket {
    pub first: u64,
    pub last: u64,
    /// A training loss in here was not finite.
    pub broken: bool,
    spans: [Option<Span>; Track::ALL.len()],
}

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
    pub fn buckets(&self) -> &[Bucket] {
        &self.buckets
    }

    pub fn push(&mut self, row: &Row) {
        let origin = self.buckets.first().map_or(row.epoch, |bucket| bucket.first);
        let slot = |epoch: u64, level: u32| epoch.saturating_sub(origin) >> level;
        while slot(row.epoch, self.level) >= MOST_BUCKETS {
            self.level += 1;
            let level = self.level;
            self.buckets.dedup_by(|next, kept| {
                let together = slot(next.first, level) == slot(kept.first, level);
                if together {
                    kept.absorb(next);
                }
                together
            });
        }
        let bucket = Bucket::of(row);
        match self.buckets.last_mut() {
            Some(last) if slot(last.first, self.level) >= slot(row.epoch, self.level) => {
                last.absorb(&bucket);
            }
            _ => self.buckets.push(bucket),
        }
    }

    /// Forgets `epoch` and all after it.
    pub fn cut(&mut self, epoch: u64) {
        self.buckets.retain(|bucket| bucket.last < epoch);
        self.level = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_of_one_epoch_in_a_million_survives_in_bounded_memory() {
        let mut curve = Curve::default();
        for epoch in 0..1_000_000 {
            let loss = if epoch == 123_457 { 50.0 } else { 1.0 };
            curve.push(&Row { epoch, losses: [Some(loss), None, None], ..Row::default() });
        }
        assert!((512..=1024).contains(&curve.buckets().len()));
        let spiked = |bucket: &&Bucket| bucket.span(Track::Train).unwrap().high == 50.0;
        let spikes: Vec<_> = curve.buckets().iter().filter(spiked).collect();
        assert!(matches!(spikes[..], [only] if (only.first..=only.last).contains(&123_457)));
    }
}
