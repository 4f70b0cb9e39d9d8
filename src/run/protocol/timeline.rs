//! The history: one epoch's [`Row`], a [`Curve`] of any number of them, and the [`Timeline`] of the
//! path that led to now with what is left of abandoned branches.
//!
//! A curve has a bounded number of buckets. Each keeps its low and high, so that a spike of one
//! epoch is never lost.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::PerSplit;

const MOST_ABANDONED: usize = 4;

/// The history, in a bounded size.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timeline {
    /// Along the present path.
    pub curve: Curve,
    /// The latest few, the oldest first.
    pub abandoned: Vec<Arc<AbandonedBranch>>,
    pub lineage: Lineage,
}

/// The training loss of an abandoned branch, by epoch, from where it was left.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AbandonedBranch(pub Vec<(u64, Span)>);

/// Which rows of the history make up the present path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage(Vec<Stretch>);

/// The epochs of one branch from `first` to `last`. `step` is the row of the first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Stretch {
    branch: u64,
    step: u64,
    first: u64,
    last: u64,
}

impl Timeline {
    /// Adds the next row of the history, which may begin a branch.
    pub fn push(&mut self, row: &Row) {
        match self.lineage.0.last_mut() {
            Some(stretch) if stretch.branch == row.branch => stretch.last = row.epoch,
            _ => {
                self.abandon_from(row.epoch);
                self.lineage.begin_branch(row);
            }
        }
        self.curve.push(row);
    }

    fn abandon_from(&mut self, epoch: u64) {
        let later = self.curve.buckets().iter().filter(|bucket| bucket.last >= epoch);
        let losses: Vec<_> =
            later.filter_map(|bucket| Some((bucket.last, bucket.span(Track::Train)?))).collect();
        if losses.len() > 1 {
            self.abandoned.push(Arc::new(AbandonedBranch(losses)));
        }
        if self.abandoned.len() > MOST_ABANDONED {
            self.abandoned.remove(0);
        }
        self.curve.cut(epoch);
    }
}

impl Lineage {
    fn begin_branch(&mut self, &Row { branch, step, epoch, .. }: &Row) {
        self.0.retain(|stretch| stretch.first < epoch);
        if let Some(stretch) = self.0.last_mut() {
            stretch.last = stretch.last.min(epoch - 1);
        }
        self.0.push(Stretch { branch, step, first: epoch, last: epoch });
    }

    /// The rows that hold these epochs.
    pub fn steps(&self, epochs: RangeInclusive<u64>) -> Vec<RangeInclusive<u64>> {
        let overlap = |stretch: &Stretch| {
            let first = stretch.first.max(*epochs.start());
            let last = stretch.last.min(*epochs.end());
            let step = |epoch| stretch.step + (epoch - stretch.first);
            (first <= last).then(|| step(first)..=step(last))
        };
        self.0.iter().filter_map(overlap).collect()
    }

    /// The row of an epoch on the present path.
    pub fn step_of(&self, epoch: u64) -> Option<u64> {
        self.steps(epoch..=epoch).first().map(|steps| *steps.start())
    }

    /// Whether this row is the latest.
    pub fn is_last(&self, step: u64) -> bool {
        self.0.last().is_some_and(|stretch| stretch.step + (stretch.last - stretch.first) == step)
    }

    /// The epoch of a row, if it lies on the present path.
    pub fn epoch_of(&self, step: u64) -> Option<u64> {
        self.0.iter().find_map(|stretch| {
            let epoch = stretch.first.checked_add(step.checked_sub(stretch.step)?)?;
            (epoch <= stretch.last).then_some(epoch)
        })
    }
}

/// The figures of one epoch: a line of `history.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// Counts the rows of the whole run, and so only rises.
    pub step: u64,
    /// Rises with each restart, rewind and return to the best weights.
    pub branch: u64,
    pub epoch: u64,
    pub seconds: f64,
    /// In the targets' own units.
    pub losses: PerSplit,
    /// On scaled targets; present only where they could rank epochs otherwise than `losses`.
    pub scaled: PerSplit,
    /// The gradient's norm.
    pub gradient: Option<f64>,
    pub lr: Option<f64>,
    pub momentum: Option<f64>,
    pub mu: Option<f64>,
    /// How much of the patience is used up, in epochs.
    pub val_fail: Option<u64>,
    /// Figures of the algorithm's own, by name.
    pub figures: Vec<(String, f64)>,
}

/// A figure that is followed over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    Train,
    Validation,
    Test,
    Gradient,
    Lr,
    Mu,
    /// [`Row::val_fail`].
    ValFail,
    /// The effective number of weights under Bayesian regularisation, by MATLAB's name for it.
    Gamk,
}

impl Track {
    pub const LOSSES: PerSplit<Self> = PerSplit::new(Self::Train, Self::Validation, Self::Test);
    pub(super) const ALL: [Self; 8] = {
        use Track::*;
        [Train, Validation, Test, Gradient, Lr, Mu, ValFail, Gamk]
    };
}

impl Row {
    /// The losses that choose the best epoch, which are the ones to draw.
    pub fn charted(&self) -> PerSplit {
        if self.scaled.train.is_some() { self.scaled } else { self.losses }
    }

    /// One of the algorithm's own figures.
    pub fn figure(&self, name: &str) -> Option<f64> {
        self.figures.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }

    /// None for a track that this algorithm or split lacks.
    pub fn value(&self, track: Track) -> Option<f64> {
        match track {
            Track::Train => self.charted().train,
            Track::Validation => self.charted().validation,
            Track::Test => self.charted().test,
            Track::Gradient => self.gradient,
            Track::Lr => self.lr,
            Track::Mu => self.mu,
            Track::ValFail => self.val_fail.map(|count| count as f64),
            Track::Gamk => self.figure("gamk"),
        }
    }
}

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
        for (span, next) in self.spans.iter_mut().zip(next.spans) {
            let Some(next) = next else { continue };
            let Span { low, high, .. } = span.unwrap_or(next);
            *span = Some(Span { low: low.min(next.low), high: high.max(next.high), ..next });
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
    fn a_rewind_keeps_the_path_before_it_and_abandons_the_rest() {
        let mut timeline = Timeline::default();
        let rows = (0..10).map(|epoch| (0, epoch)).chain((4..8).map(|epoch| (1, epoch)));
        for (step, (branch, epoch)) in (0..).zip(rows) {
            let losses = [Some(1.0), None, None].into();
            timeline.push(&Row { step, branch, epoch, losses, ..Row::default() });
        }
        assert_eq!(timeline.lineage.steps(2..=20), [2..=3, 10..=13]);
        assert_eq!(
            [3, 5, 11].map(|step| timeline.lineage.epoch_of(step)),
            [Some(3), None, Some(5)]
        );
        assert_eq!(timeline.curve.buckets().len(), 8);
        assert_eq!(timeline.abandoned[0].0.len(), 6);
    }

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
