//! Stopping on held-out rows that are also scored, with no row choosing its own answer.
//!
//! The rows are in two halves. Each half is answered by the epoch that suited the other half best,
//! so the answers are as honest as those on new rows. The member itself keeps the epoch that suited
//! both. Separate rows to stop on would have to be taken from the fit.

use faer::{Mat, MatRef};

use crate::math::loss::row_loss;
use crate::math::net::{Loss, Rows};
use crate::math::optim::Fails;

/// Rows that a member is not fitted to.
#[derive(Clone, Copy)]
pub struct Holdout<'a> {
    pub rows: Rows<'a>,
    /// Which half each row is in. Rows that depend on one another must share a half.
    pub in_second_half: &'a [bool],
}

/// Follows a fit from epoch to epoch, and keeps the best `T` of it.
pub struct EarlyStopping<'a, T> {
    holdout: Holdout<'a>,
    loss: Loss,
    /// The lowest summed loss of each half, and of both together.
    lowest_of_half: [f64; 2],
    lowest: f64,
    answers: Mat<f64>,
    best: Option<(u64, T)>,
    fails: Fails,
}

impl<'a, T> EarlyStopping<'a, T> {
    /// Before the first epoch.
    pub fn new(holdout: Holdout<'a>, loss: Loss) -> Self {
        let answers = Mat::zeros(holdout.rows.targets.nrows(), holdout.rows.targets.ncols());
        Self {
            holdout,
            loss,
            lowest_of_half: [f64::INFINITY; 2],
            lowest: f64::INFINITY,
            answers,
            best: None,
            fails: Fails::default(),
        }
    }

    /// Takes an epoch's outputs on the held-out rows, and gives their mean loss. A tie goes to the
    /// later epoch, so with no rows the last one is kept.
    pub fn offer(&mut self, epoch: u64, outputs: MatRef<f64>, state: impl FnOnce() -> T) -> f64 {
        let Holdout { rows, in_second_half } = self.holdout;
        let mut sums = [0.0; 2];
        for (row, &half) in in_second_half.iter().enumerate() {
            let loss = row_loss(self.loss, outputs, rows.targets, row);
            // The log loss of a few confident mistakes would stop a net long before it has learnt
            // the rest, and a temperature mends those afterwards. So classes are judged by (1 −
            // p)².
            let error = if self.loss == Loss::Mse { loss } else { (-loss).exp_m1().powi(2) };
            sums[usize::from(half)] += error * rows.weight(row);
        }
        self.fails
            .note(sums.iter().zip(self.lowest_of_half).any(|(&sum, lowest)| sum <= lowest), true);
        for (half, &sum) in sums.iter().enumerate() {
            if sum <= self.lowest_of_half[half] {
                self.lowest_of_half[half] = sum;

                for row in (0..outputs.nrows()).filter(|&row| in_second_half[row] != (half == 1)) {
                    self.answers.row_mut(row).copy_from(outputs.row(row));
                }
            }
        }
        let total = sums[0] + sums[1];
        if total <= self.lowest {
            self.lowest = total;
            self.best = Some((epoch, state()));
        }
        total / in_second_half.len() as f64
    }

    /// The epochs since either half did better than before.
    pub fn fails(&self) -> Fails {
        self.fails
    }

    /// The best epoch, its state and the answers; none if no loss was a number.
    pub fn finish(self) -> Option<(u64, T, Mat<f64>)> {
        self.best.map(|(epoch, state)| (epoch, state, self.answers))
    }
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    #[test]
    fn each_half_is_answered_by_the_epoch_that_the_other_chose() {
        let zeros = Mat::zeros(2, 1);
        let rows = Rows { inputs: zeros.as_ref(), targets: zeros.as_ref(), weights: None };
        let mut stopping =
            EarlyStopping::new(Holdout { rows, in_second_half: &[false, true] }, Loss::Mse);
        for (epoch, outputs) in (1..).zip([[0.0, 5.0], [1.0, 1.0], [4.0, 0.0], [9.0, 9.0]]) {
            stopping.offer(epoch, mat![[outputs[0]], [outputs[1]]].as_ref(), || outputs);
        }
        assert_eq!(stopping.fails(), Fails(1));
        assert_eq!(stopping.finish(), Some((2, [1.0, 1.0], mat![[4.0], [5.0]])));
    }
}
