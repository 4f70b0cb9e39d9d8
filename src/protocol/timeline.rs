//! The history as viewers see it: the path that led to now, and the ghosts of abandoned ones.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Curve, Row, Span, Track};

const MOST_GHOSTS: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timeline {
    pub curve: Curve,
    pub ghosts: Vec<Arc<Ghost>>,
    pub lineage: Lineage,
}

/// The training loss of an abandoned branch, by epoch, from where it was left.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ghost(pub Vec<(u64, Span)>);

/// Which rows of the history make up the present path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage(Vec<Stretch>);

/// Consecutive epochs of one branch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Stretch {
    branch: u64,
    step: u64,
    first: u64,
    last: u64,
}

impl Timeline {
    pub fn push(&mut self, row: &Row) {
        match self.lineage.0.last_mut() {
            Some(stretch) if stretch.branch == row.branch => stretch.last = row.epoch,
            _ => self.branch(row),
        }
        self.curve.push(row);
    }

    fn branch(&mut self, row: &Row) {
        let left = self.curve.buckets().iter().filter(|bucket| bucket.last >= row.epoch);
        let ghost: Vec<_> = left.filter_map(|b| Some((b.last, b.span(Track::Train)?))).collect();
        if ghost.len() > 1 {
            self.ghosts.push(Arc::new(Ghost(ghost)));
            self.ghosts.drain(..self.ghosts.len().saturating_sub(MOST_GHOSTS));
        }
        self.curve.cut(row.epoch);
        let stretches = &mut self.lineage.0;
        stretches.retain(|stretch| stretch.first < row.epoch);
        if let Some(stretch) = stretches.last_mut() {
            stretch.last = stretch.last.min(row.epoch - 1);
        }
        let Row { branch, step, epoch, .. } = *row;
        stretches.push(Stretch { branch, step, first: epoch, last: epoch });
    }
}

impl Lineage {
    /// The rows that hold these epochs.
    pub fn steps(&self, epochs: RangeInclusive<u64>) -> Vec<RangeInclusive<u64>> {
        let overlap = |stretch: &Stretch| {
            let (first, last) =
                (stretch.first.max(*epochs.start()), stretch.last.min(*epochs.end()));
            let step = |epoch| stretch.step + (epoch - stretch.first);
            (first <= last).then(|| step(first)..=step(last))
        };
        self.0.iter().filter_map(overlap).collect()
    }

    pub fn step_of(&self, epoch: u64) -> Option<u64> {
        self.steps(epoch..=epoch).first().map(|steps| *steps.start())
    }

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
    fn a_rewind_keeps_the_path_before_it_and_leaves_the_rest_as_a_ghost() {
        let mut timeline = Timeline::default();
        let rows = (0..10).map(|epoch| (0, epoch)).chain((4..8).map(|epoch| (1, epoch)));
        for (step, (branch, epoch)) in (0..).zip(rows) {
            let losses = [Some(1.0), None, None];
            timeline.push(&Row { step, branch, epoch, losses, ..Row::default() });
        }
        assert_eq!(timeline.lineage.steps(2..=20), [2..=3, 10..=13]);
        assert_eq!(
            [3, 5, 11].map(|step| timeline.lineage.epoch_of(step)),
            [Some(3), None, Some(5)]
        );
        assert_eq!(timeline.curve.buckets().len(), 8);
        assert_eq!(timeline.ghosts[0].0.len(), 6);
    }
}
