//! A model beside its baselines on the same rows, and whether a lead is more than chance.
//!
//! The test flips signs. If two predictors were equally good, each unit's difference in loss would
//! as likely have had the other sign, so the sum that was seen is set among sums with signs drawn at
//! random. Unlike a t test, it is not blinded by one huge error of the baseline's.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use faer::Mat;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::baseline::BaselineKind;

use super::detection::Cases;
use super::{DetectionCurves, Metrics, Prediction};
use crate::data::Codec;
use crate::stats::stacked;

const CHANCE: f64 = 0.025;
/// A model whose error is within this share of a baseline's ties with it.
const TIE: f64 = 1e-3;
const DRAWS: u64 = 2000;
/// One for each bit of a draw. More units are merged.
const MOST_BLOCKS: usize = 64;
/// Errors at neighbouring times are alike, so rows in time order count as this many stretches.
const STRETCHES: usize = 12;

/// What a model and its baselines answered for rows whose targets are known.
#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    pub lines: Vec<u32>,
    /// As in [`crate::data::Part`].
    pub units: Vec<u32>,
    pub actual: Mat<f64>,
    pub model: Prediction,
    pub baselines: Vec<(BaselineKind, Prediction)>,
}

/// A simpler way to predict, scored on the same rows as the model.
#[derive(Clone)]
pub struct Baseline {
    pub kind: BaselineKind,
    pub metrics: Metrics,
    /// For each target, whether the model's lead is more than chance.
    pub clearly_beaten: Vec<bool>,
    /// And whether this baseline's lead is.
    pub clearly_ahead: Vec<bool>,
}

/// How the answers come out.
#[derive(Clone)]
pub struct Comparison {
    pub metrics: Metrics,
    pub baselines: Vec<Baseline>,
    /// For each target, whether the model or any baseline does clearly better than a constant.
    pub has_signal: Vec<bool>,
    pub curves: Option<DetectionCurves>,
}

impl Answers {
    /// The rows of several, one below the other.
    pub fn stacked(all: &[&Self]) -> Self {
        let of_baseline = |(at, (kind, _)): (usize, &(BaselineKind, _))| {
            let each: Option<Vec<_>> =
                all.iter().map(|one| Some(&one.baselines.get(at)?.1)).collect();
            Some((*kind, Prediction::stacked(&each?)))
        };
        let kinds = all.first().into_iter().flat_map(|first| &first.baselines);
        Self {
            lines: all.iter().flat_map(|one| one.lines.iter().copied()).collect(),
            units: all.iter().flat_map(|one| one.units.iter().copied()).collect(),
            actual: stacked(&all.iter().map(|one| &one.actual).collect::<Vec<_>>()),
            model: Prediction::stacked(&all.iter().map(|one| &one.model).collect::<Vec<_>>()),
            baselines: kinds.enumerate().filter_map(of_baseline).collect(),
        }
    }

    pub fn compare(&self, codec: &Codec, is_in_order: bool) -> Comparison {
        let actual = self.actual.as_ref();
        let blocks = blocks(&self.units, is_in_order);
        let metrics = Metrics::in_full(codec, actual, &self.model, &self.units);
        let targets = 0..actual.ncols();
        // Where a record drifts, any guess may happen to lie nearer than the mean for a whole
        // stretch. Only following the stretch's own ups and downs shows skill.
        let follows = |metrics: &Metrics, target: usize| match metrics {
            Metrics::Numbers(scores) if is_in_order => scores[target].r2.is_some_and(|r2| r2 > 0.0),
            _ => true,
        };
        let errs_less = |a: &Prediction, b: &Prediction, target: usize| {
            is_clear(&blocks, |row| {
                b.row_loss(actual, row, target) - a.row_loss(actual, row, target)
            })
        };
        let baseline =
            |(kind, rival): &(BaselineKind, Prediction)| Baseline {
                kind: *kind,
                metrics: Metrics::in_full(codec, actual, rival, &self.units),
                clearly_beaten: Vec::from_iter(targets.clone().map(|target| {
                    follows(&metrics, target) && errs_less(&self.model, rival, target)
                })),
                clearly_ahead: targets
                    .clone()
                    .map(|target| errs_less(rival, &self.model, target))
                    .collect(),
            };
        let baselines: Vec<Baseline> = self.baselines.iter().map(baseline).collect();

        let constant = self.baselines.iter().find(|(kind, _)| kind.is_constant());
        let rivals =
            self.baselines.iter().zip(&baselines).map(|((_, own), scored)| (own, &scored.metrics));
        let has_signal = |target: usize| {
            let Some((_, constant)) = constant else { return false };
            rivals.clone().chain([(&self.model, &metrics)]).any(|(own, metrics)| {
                let gain = |row| {
                    constant.row_loss(actual, row, target) - own.row_loss(actual, row, target)
                };
                follows(metrics, target) && is_clear(&blocks, gain)
            })
        };
        let has_signal = targets.clone().map(has_signal).collect();
        let cases = Cases::of(codec, actual, &self.model, &self.units);
        Comparison {
            metrics,
            baselines,
            has_signal,
            curves: cases.as_ref().and_then(DetectionCurves::of),
        }
    }
}

impl Comparison {
    /// The model's loss beside a baseline's. NaN is greater than any.
    pub(super) fn standing(&self, rival: &Baseline, target: usize) -> Ordering {
        let own = self.metrics.loss(target);
        let rival = rival.metrics.loss(target);
        let is_level = (own - rival).abs() <= TIE * rival;
        if is_level {
            Ordering::Equal
        } else {
            own.partial_cmp(&rival).unwrap_or(Ordering::Greater)
        }
    }

    /// Whether the model is ahead of every baseline, if only by chance, or makes no error.
    pub(super) fn beats_all(&self, target: usize) -> bool {
        self.metrics.error(target) == 0.0
            || self.baselines.iter().all(|rival| self.standing(rival, target).is_lt())
    }
}

/// For each row, the block of whole units that it is in.
fn blocks(units: &[u32], is_in_order: bool) -> Vec<usize> {
    let mut places: BTreeMap<u32, usize> = units.iter().map(|&unit| (unit, 0)).collect();
    let count = places.len();
    let blocks = count.min(if is_in_order { STRETCHES } else { MOST_BLOCKS });
    places.values_mut().enumerate().for_each(|(place, block)| *block = place * blocks / count);
    units.iter().map(|unit| places[unit]).collect()
}

fn is_clear(blocks: &[usize], lead: impl Fn(usize) -> f64) -> bool {
    let mut leads = [0.0; MOST_BLOCKS];
    for (row, &block) in blocks.iter().enumerate() {
        leads[block] += Some(lead(row)).filter(|lead| !lead.is_nan()).unwrap_or(0.0);
    }
    // The flipped sum reaches the one that was seen just when the flipped leads add to 0 or less.
    let is_as_high = |draw: &u64| {
        let signs = xxh3_64_with_seed(&draw.to_le_bytes(), 0);
        let flipped = leads.iter().enumerate().filter(|(block, _)| signs >> block & 1 == 1);
        flipped.map(|(_, lead)| lead).sum::<f64>() <= 0.0
    };
    ((0..DRAWS).filter(is_as_high).count() as f64) < CHANCE * DRAWS as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uniform(seed: u64, row: usize) -> f64 {
        xxh3_64_with_seed(&row.to_le_bytes(), seed) as f64 / u64::MAX as f64
    }

    #[test]
    fn equal_predictors_seldom_differ_even_where_rows_come_in_groups() {
        let units: Vec<u32> = (0..200).map(|row| row / 10).collect();
        let blocks = blocks(&units, false);
        let lead = |seed| move |row: usize| uniform(seed, row / 10) - 0.5;
        let false_alarms = (0..400).filter(|&seed| is_clear(&blocks, lead(seed))).count();
        assert!(false_alarms <= 18, "{false_alarms} of 400");
    }

    #[test]
    fn one_huge_error_of_the_rival_hides_no_lead() {
        let blocks = blocks(&Vec::from_iter(0..15), false);
        assert!(is_clear(&blocks, |row| if row == 0 { 1e6 } else { 1.0 }));
    }
}
