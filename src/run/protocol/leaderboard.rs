//! A study as a viewer sees it: its entries in order of merit, each with its figures and curves.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Line, SplitId};
use crate::math::stats::quantile;

/// A curve keeps every early epoch, and later ones at gaps of one part in this many.
const EPOCHS_PER_GAP: u64 = 16;
/// More trials than this hardly move a median curve.
const MOST_IN_MEDIAN: usize = 40;

/// How a study stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaderboard {
    /// The name of the study's folder.
    pub name: String,
    pub title: String,
    pub about: String,
    /// The epochs a second at which to show the race.
    pub pace: Option<f64>,
    /// What every error is, such as `RMSE` or `log loss`.
    pub measure: String,
    /// What the curves show, which is seldom the measure.
    pub loss: String,
    pub basis: Basis,
    /// Group by group, and in each the best first.
    pub entries: Vec<EntryResult>,
    /// Counts trials; a chain of growing or pruning counts as one.
    pub done: usize,
    pub planned: usize,
    /// The processes that are at work on the study now.
    pub workers: usize,
    /// Whether it is a search, whose entries are recipes and which ends in a blend of them.
    pub blends: bool,
    pub verdict: Vec<Line>,
}

/// The rows whose error ranks the entries. They are never the test rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    Training,
    Validation,
}

/// One combination of settings, and how its trials went.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EntryResult {
    /// Its place in the study from 1, which never changes.
    pub number: usize,
    /// Entries of different groups solve different problems, and are not ranked together.
    pub group: String,
    /// What sets it apart, such as `hidden=4 algorithm=lm`.
    pub label: String,
    #[serde(skip)]
    pub settings: Vec<(String, String)>,
    /// Within its group, from 1; none until a trial has ended.
    pub rank: Option<usize>,
    /// The smallest net of its group that is within the noise of the best.
    pub recommended: bool,
    /// In a search, its share of the blend so far, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    pub weights: Option<usize>,
    pub trials: usize,
    /// The trials that blew up, or could not begin.
    pub diverged: usize,
    /// The trials that met the goal, if there is one.
    pub goal_met: Option<usize>,
    pub train: Option<Quartiles>,
    pub validation: Option<Quartiles>,
    pub test: Option<Quartiles>,
    /// For classes, on the rows that rank it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_rate: Option<Quartiles>,
    pub epochs: Option<Quartiles>,
    /// Over the trials that met the goal.
    pub epochs_to_goal: Option<Quartiles>,
    pub seconds: Option<Quartiles>,
    /// Of the trials that have ended, from the lowest error to the highest.
    #[serde(skip)]
    pub curves: Vec<Arc<LossCurve>>,
    /// The median of those at each epoch.
    #[serde(skip)]
    pub median_curve: Option<LossCurve>,
    /// Of the trials under way.
    #[serde(skip)]
    pub running: Vec<LossCurve>,
}

/// The median of some figures, with their quartiles and extremes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Quartiles {
    pub median: f64,
    pub q1: f64,
    pub q3: f64,
    pub min: f64,
    pub max: f64,
}

/// One trial's loss by epoch, thinned to suit a logarithmic axis. Every loss is finite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LossCurve(pub Vec<(u64, f32)>);

impl Leaderboard {
    /// Whether every planned trial has ended.
    pub fn is_complete(&self) -> bool {
        self.done >= self.planned
    }

    /// The entries that are ranked together, group by group.
    pub fn groups(&self) -> impl Iterator<Item = &[EntryResult]> {
        self.entries.chunk_by(|a, b| a.group == b.group)
    }
}

impl Basis {
    pub fn split(self) -> SplitId {
        match self {
            Self::Training => SplitId::Train,
            Self::Validation => SplitId::Validation,
        }
    }

    /// As in "the validation rows".
    pub fn word(self) -> &'static str {
        self.split().word()
    }
}

impl EntryResult {
    /// Its errors on those rows, once a trial has ended.
    pub fn error(&self, basis: Basis) -> Option<Quartiles> {
        match basis {
            Basis::Training => self.train,
            Basis::Validation => self.validation,
        }
    }

    /// The group and the label together.
    pub fn name(&self) -> String {
        format!("{} {}", self.group, self.label).trim().into()
    }

    /// The median curve, or failing that one that is under way.
    pub fn typical_curve(&self) -> Option<&LossCurve> {
        self.median_curve.as_ref().or(self.running.first())
    }
}

impl Quartiles {
    /// Passes over figures that are not finite.
    pub fn of(figures: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<f64> = figures.into_iter().filter(|value| value.is_finite()).collect();
        sorted.sort_by(f64::total_cmp);
        if sorted.is_empty() {
            return None;
        }
        let [min, q1, median, q3, max] =
            [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&sorted, share));
        Some(Self { median, q1, q3, min, max })
    }
}

impl LossCurve {
    /// Adds the next epoch, unless its loss is not finite.
    pub fn push(&mut self, epoch: u64, loss: f64) {
        if !(loss as f32).is_finite() {
            return;
        }
        // The latest point is always there, but stays only if it is clear of the one before.
        if let [.., (before, _), (latest, _)] = self.0[..]
            && latest.saturating_sub(before) <= before / EPOCHS_PER_GAP
        {
            self.0.pop();
        }
        self.0.push((epoch, loss as f32));
    }

    /// The median loss at each epoch, until half of the trials have ended. One that has ended keeps
    /// its last loss.
    pub fn median(curves: &[Arc<Self>]) -> Option<Self> {
        let stride = curves.len().div_ceil(MOST_IN_MEDIAN).max(1);
        let mut sample: Vec<_> =
            curves.iter().step_by(stride).filter(|curve| !curve.0.is_empty()).collect();
        sample.sort_by_key(|curve| curve.0.last().map(|&(epoch, _)| epoch));
        let of_median_length = sample.get(sample.len() / 2)?;
        let point = |&(epoch, _): &(u64, f32)| {
            let losses = sample.iter().map(|curve| curve.loss_at(epoch));
            Some((epoch, Quartiles::of(losses)?.median as f32))
        };
        Some(Self(of_median_length.0.iter().filter_map(point).collect()))
    }

    /// At the last point up to that epoch, or else at the first. There must be one.
    fn loss_at(&self, epoch: u64) -> f64 {
        let reached = self.0.partition_point(|&(kept, _)| kept <= epoch);
        f64::from(self.0[reached.saturating_sub(1)].1)
    }

    /// Each epoch with its loss.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.0.iter().map(|&(epoch, loss)| (epoch as f64, f64::from(loss)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_interpolate_and_ignore_what_is_not_finite() {
        let spread = Quartiles::of([4.0, f64::NAN, 1.0, 3.0, f64::INFINITY, 2.0]);
        assert_eq!(spread, Some(Quartiles { median: 2.5, q1: 1.75, q3: 3.25, min: 1.0, max: 4.0 }));
        assert_eq!(Quartiles::of([]), None);
    }

    #[test]
    fn the_median_curve_ends_with_the_median_trial() {
        let curve = |losses: &[f32]| Arc::new(LossCurve((0..).zip(losses.to_vec()).collect()));
        let curves = [curve(&[9.0, 1.0]), curve(&[7.0, 6.0, 0.5]), curve(&[8.0, 7.0, 6.0, 5.0])];
        assert_eq!(LossCurve::median(&curves), Some(LossCurve(vec![(0, 8.0), (1, 6.0), (2, 1.0)])));
    }

    #[test]
    fn a_curve_keeps_its_first_epochs_and_its_last_in_little_room() {
        let mut curve = LossCurve::default();
        for epoch in 0..=1_000_000 {
            curve.push(epoch, 1.0);
        }
        assert!(curve.0.len() < 250);
        assert_eq!((curve.0[12].0, curve.0[curve.0.len() - 1].0), (12, 1_000_000));
    }
}
