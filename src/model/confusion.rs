//! The confusion matrix, and the figures that follow from it.

use serde::{Deserialize, Serialize};

/// Counts of rows by actual class, then by predicted class. The last row is for labels that
/// training never saw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confusion(pub Vec<Vec<usize>>);

impl Confusion {
    /// Counts (actual, predicted) pairs of class indices, passing over those without an actual
    /// class.
    pub fn of(classes: usize, pairs: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut counts = vec![vec![0; classes]; classes + 1];
        for (actual, predicted) in pairs.filter(|(actual, _)| !actual.is_nan()) {
            counts[(actual as usize).min(classes)][(predicted as usize).min(classes - 1)] += 1;
        }
        Self(counts)
    }

    /// The number of rows that were counted.
    pub fn rows(&self) -> usize {
        self.0.iter().flatten().sum()
    }

    /// The number of rows whose class was predicted.
    pub fn right(&self) -> usize {
        self.0.iter().enumerate().filter_map(|(class, row)| row.get(class)).sum()
    }

    /// The share of rows whose class was predicted.
    pub fn accuracy(&self) -> f64 {
        self.right() as f64 / self.rows() as f64
    }

    /// The share of a class's rows that were recognised, if it has any.
    pub fn recall(&self, class: usize) -> Option<f64> {
        let rows: usize = self.0[class].iter().sum();
        (rows > 0).then(|| self.0[class][class] as f64 / rows as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_never_seen_in_training_counts_as_a_miss() {
        let confusion =
            Confusion::of(2, [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (2.0, 1.0)].into_iter());
        assert_eq!((confusion.accuracy(), confusion.recall(0)), (0.5, Some(0.5)));
    }
}
