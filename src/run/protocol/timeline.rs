//! The history as viewers see it: the path that led to now, and what is left of abandoned branches.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Curve, Row, Span, Track};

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
}
