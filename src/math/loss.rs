//! The loss of answers that are at hand: raw outputs, or probabilities.

use faer::{Mat, MatRef};

use super::net::{Loss, Rows};
use super::stats::mean;

/// A probability of 0 for the true class costs as much as this one, so that a log loss is finite.
pub const LEAST_PROBABILITY: f64 = 1e-15;

/// The loss of a row that gave its true class this probability.
pub fn log_loss(probability: f64) -> f64 {
    -probability.max(LEAST_PROBABILITY).ln()
}

/// One row's mean loss over its outputs, or the log loss of its logits. The inputs of the `rows`
/// are not read.
pub fn row_loss(loss: Loss, outputs: MatRef<f64>, rows: Rows, row: usize) -> f64 {
    let pairs = outputs.row(row).iter().zip(rows.targets.row(row).iter());
    let of_cell = |(output, (&y, &t)): (usize, (&f64, &f64))| {
        rows.cells.map_or((y - t).powi(2), |cells| cells.loss(row, output, y, t).loss)
    };
    match loss {
        Loss::Mse => pairs.enumerate().map(of_cell).sum::<f64>() / outputs.ncols() as f64,
        Loss::CrossEntropy => log_total(outputs, row) - pairs.map(|(y, t)| y * t).sum::<f64>(),
    }
}

/// The mean of [`row_loss`], with each row counted by its weight.
pub fn mean_loss(loss: Loss, outputs: MatRef<f64>, rows: Rows) -> f64 {
    mean_over_rows(outputs.nrows(), rows.weights, |row| row_loss(loss, outputs, rows, row))
}

/// The mean of a loss over some rows, whose weights have a mean of 1.
pub fn mean_over_rows(rows: usize, weights: Option<&[f64]>, loss: impl Fn(usize) -> f64) -> f64 {
    mean((0..rows).map(|row| loss(row) * weights.map_or(1.0, |all| all[row])))
}

/// ln Σ exp over a row, from which a logit's probability is exp(logit − that).
fn log_total(logits: MatRef<f64>, row: usize) -> f64 {
    let largest = logits.row(row).iter().copied().fold(f64::MIN, f64::max);
    largest + logits.row(row).iter().map(|logit| (logit - largest).exp()).sum::<f64>().ln()
}

/// The softmax of each row.
pub fn probabilities(logits: MatRef<f64>) -> Mat<f64> {
    let totals: Vec<f64> = (0..logits.nrows()).map(|row| log_total(logits, row)).collect();
    Mat::from_fn(logits.nrows(), logits.ncols(), |row, k| (logits[(row, k)] - totals[row]).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_logits_give_their_probabilities_and_log_loss() {
        let logits = faer::mat![[1000.0, 1000.0 + 3f64.ln()]];
        assert!((probabilities(logits.as_ref()) - faer::mat![[0.25, 0.75]]).norm_max() < 1e-12);
        let first_class = faer::mat![[1.0, 0.0]];
        let loss = row_loss(
            Loss::CrossEntropy,
            logits.as_ref(),
            Rows::new(logits.as_ref(), first_class.as_ref()),
            0,
        );
        assert!((loss - 4f64.ln()).abs() < 1e-12);
    }
}
