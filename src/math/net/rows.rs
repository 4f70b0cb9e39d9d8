//! The examples that a pass runs over, and samples that stand for all of them.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::math::linalg::select_rows;

/// The rows that are worth waking a thread for.
const TASK_ROWS: usize = 1 << 14;

/// Examples, one to a row.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    pub inputs: MatRef<'a, f64>,
    /// Under cross-entropy, each row sums to 1.
    pub targets: MatRef<'a, f64>,
    /// How much each row counts, with a mean of 1.
    pub weights: Option<&'a [f64]>,
}

/// A copy of some rows, with weights of their own.
pub struct PickedRows {
    inputs: Mat<f64>,
    targets: Mat<f64>,
    weights: Vec<f64>,
}

impl PickedRows {
    /// The copy, as a pass takes it.
    pub fn rows(&self) -> Rows<'_> {
        let weights = Some(&self.weights[..]);
        Rows { inputs: self.inputs.as_ref(), targets: self.targets.as_ref(), weights }
    }
}

impl Rows<'_> {
    /// The rows in `list`, each with its weight multiplied by its factor.
    pub fn pick(&self, list: &[usize], factors: &[f64]) -> PickedRows {
        let weights = list.iter().zip(factors).map(|(&row, factor)| factor * self.weight(row));
        PickedRows {
            inputs: select_rows(self.inputs, list),
            targets: select_rows(self.targets, list),
            weights: weights.collect(),
        }
    }

    /// How far each row stands out: 2 for any row, plus the mean square of its inputs' standard
    /// scores, plus that of its targets'. So each column has a fixed share to give, and a rare
    /// class, a rare category or a few far values get nearly all of their column's.
    pub fn importance(&self) -> Vec<f64> {
        let mut scores = vec![2.0; self.inputs.nrows()];
        add_squared_scores(self.inputs, &mut scores);
        add_squared_scores(self.targets, &mut scores);
        scores
    }

    /// How much a row counts: 1, unless the rows have weights.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }
}

/// Adds to each row's score the mean square of its standard scores in `matrix`.
fn add_squared_scores(matrix: MatRef<f64>, scores: &mut [f64]) {
    let count = matrix.nrows() as f64;
    let columns = (0..matrix.ncols()).into_par_iter();
    let moments = columns.with_min_len(TASK_ROWS / scores.len().max(1)).map(|a| {
        let mean = matrix.col(a).sum() / count;
        let squares: f64 = matrix.col(a).iter().map(|x| (x - mean).powi(2)).sum();
        (mean, count / (squares * matrix.ncols() as f64))
    });
    let moments: Vec<(f64, f64)> = moments.collect();
    scores.par_chunks_mut(TASK_ROWS).enumerate().for_each(|(task, scores)| {
        let block = matrix.subrows(task * TASK_ROWS, scores.len());
        for (column, &(mean, gain)) in block.col_iter().zip(&moments) {
            if gain.is_normal() {
                for (score, x) in scores.iter_mut().zip(column.iter()) {
                    *score += gain * (x - mean).powi(2);
                }
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_stands_out_gets_most_of_its_columns_importance() {
        // The input has the mean 1 and the variance 3. The constant target adds nothing.
        let inputs = faer::mat![[0.0], [0.0], [0.0], [4.0]];
        let targets = Mat::ones(4, 1);
        let rows = Rows { inputs: inputs.as_ref(), targets: targets.as_ref(), weights: None };
        assert_eq!(rows.importance(), [2.0 + 1.0 / 3.0, 2.0 + 1.0 / 3.0, 2.0 + 1.0 / 3.0, 5.0]);
    }
}
