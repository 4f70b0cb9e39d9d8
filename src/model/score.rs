//! How far predictions lie from the truth.

use faer::MatRef;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::data::Codec;

/// The error on one numeric target, in its own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub rows: usize,
    pub mse: f64,
    pub rmse: f64,
    pub mae: f64,
    /// None where the target does not vary.
    pub r2: Option<f64>,
}

/// Counts of rows by actual class, then by predicted class. The last row is for labels that
/// training never saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confusion(pub Vec<Vec<usize>>);

#[derive(Clone, Debug, PartialEq)]
pub enum Metrics {
    /// A score for each target.
    Numbers(Vec<Score>),
    Classes(Confusion),
}

impl Score {
    /// Takes (actual, predicted) pairs, and passes over those without an actual value.
    pub fn of(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let pairs = pairs.filter(|(actual, _)| !actual.is_nan());
        let rows = pairs.clone().count();
        let mean_of = |term: &dyn Fn(f64, f64) -> f64| {
            pairs.clone().map(|(actual, predicted)| term(actual, predicted)).sum::<f64>()
                / rows as f64
        };
        let mean = mean_of(&|actual, _| actual);
        let variance = mean_of(&|actual, _| (actual - mean).powi(2));
        let mse = mean_of(&|actual, predicted| (actual - predicted).powi(2));
        let mae = mean_of(&|actual, predicted| (actual - predicted).abs());
        let varies = variance > (mean * 1e-14).powi(2);
        Self { rows, mse, rmse: mse.sqrt(), mae, r2: varies.then(|| 1.0 - mse / variance) }
    }
}

impl Confusion {
    pub fn of(classes: usize, pairs: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut counts = vec![vec![0; classes]; classes + 1];
        for (actual, predicted) in pairs.filter(|(actual, _)| !actual.is_nan()) {
            counts[(actual as usize).min(classes)][(predicted as usize).min(classes - 1)] += 1;
        }
        Self(counts)
    }

    pub fn rows(&self) -> usize {
        self.0.iter().flatten().sum()
    }

    pub fn right(&self) -> usize {
        self.0.iter().enumerate().filter_map(|(class, row)| row.get(class)).sum()
    }

    pub fn accuracy(&self) -> f64 {
        self.right() as f64 / self.rows() as f64
    }

    /// The share of a class's rows that were recognised, if it has any.
    pub fn recall(&self, class: usize) -> Option<f64> {
        let rows: usize = self.0[class].iter().sum();
        (rows > 0).then(|| self.0[class][class] as f64 / rows as f64)
    }
}

impl Metrics {
    pub fn of(codec: &Codec, actual: MatRef<f64>, predicted: MatRef<f64>) -> Self {
        let pairs = |column| {
            (0..actual.nrows()).map(move |row| (actual[(row, column)], predicted[(row, column)]))
        };
        match codec.labels() {
            Some(labels) => Self::Classes(Confusion::of(labels.len(), pairs(0))),
            None => Self::Numbers((0..actual.ncols()).map(pairs).map(Score::of).collect()),
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(scores) => scores.iter().map(|score| score.rows).max().unwrap_or(0),
            Self::Classes(confusion) => confusion.rows(),
        }
    }

    /// The RMSE of a target, or the share of rows in the wrong class.
    pub fn error(&self, target: usize) -> f64 {
        match self {
            Self::Numbers(scores) => scores[target].rmse,
            Self::Classes(confusion) => 1.0 - confusion.accuracy(),
        }
    }

    /// With several targets the top figures are means over them, and `targets` has each one's own.
    pub fn to_json(&self, codec: &Codec) -> Value {
        match self {
            Self::Numbers(scores) if scores.len() == 1 => json!(scores[0]),
            Self::Numbers(scores) => {
                let mean = |figure: fn(&Score) -> Option<f64>| {
                    Some(scores.iter().map(figure).sum::<Option<f64>>()? / scores.len() as f64)
                };
                let each = codec.target_names().into_iter().zip(scores.iter().map(|s| json!(s)));
                let mse = mean(|score| Some(score.mse));
                json!({
                    "rows": self.rows(),
                    "mse": mse,
                    "rmse": mse.map(f64::sqrt),
                    "mae": mean(|score| Some(score.mae)),
                    "r2": mean(|score| score.r2),
                    "targets": each.collect::<Map<_, _>>(),
                })
            }
            Self::Classes(confusion) => {
                let labels = codec.labels().unwrap_or_default();
                let recall = labels.iter().enumerate();
                let recall = recall.map(|(at, label)| (label.clone(), json!(confusion.recall(at))));
                json!({
                    "rows": confusion.rows(),
                    "accuracy": confusion.accuracy(),
                    "recall": recall.collect::<Map<_, _>>(),
                    "labels": labels,
                    "confusion": confusion.0[..labels.len()],
                })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_match_a_sum_by_hand() {
        let score = Score::of([(1.0, 2.0), (3.0, 3.0), (f64::NAN, 9.0), (5.0, 3.0)].into_iter());
        assert_eq!((score.rows, score.mse, score.mae), (3, 5.0 / 3.0, 1.0));
        assert!((score.r2.unwrap() - 0.375).abs() < 1e-15);
        assert_eq!(Score::of([(0.1, 0.0); 3].into_iter()).r2, None);
    }

    #[test]
    fn a_label_never_seen_in_training_counts_as_a_miss() {
        let confusion =
            Confusion::of(2, [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (2.0, 1.0)].into_iter());
        assert_eq!((confusion.accuracy(), confusion.recall(0)), (0.5, Some(0.5)));
    }
}
