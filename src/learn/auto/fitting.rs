//! What every family is given and gives back, and its stopping on held-out rows that are also scored.
//!
//! Those rows are in two halves. Each half is answered by the epoch that suited the other half best,
//! so the answers are as honest as those on new rows. The member itself keeps the epoch that suited
//! both. Separate rows to stop on would have to be taken from the fit.

use faer::{Mat, MatRef};
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::columns;
use crate::cancel::CancelToken;
use crate::data::Dataset;
use crate::learn::network::blend::Member;
use crate::math::loss::row_loss;
use crate::math::net::{Activation, Loss, Net, Rows};
use crate::math::optim::Fails;

/// The fitting of one member.
pub struct Fitting<'a> {
    /// Its training rows are those to fit, of which there is at least one.
    pub data: &'a Dataset,
    pub fit: Rows<'a>,
    /// It may have no rows.
    pub holdout: Holdout<'a>,
    pub loss: Loss,
    /// The epoch to end at, where other fits have found the best one.
    pub last_epoch: Option<u64>,
    pub rng: Xoshiro256PlusPlus,
    pub token: &'a CancelToken,
    /// Is told each epoch's loss on the held-out rows.
    pub observe: &'a mut dyn FnMut(u64, f64),
}

/// A member, and how it did.
#[derive(Serialize, Deserialize)]
pub struct Fitted {
    pub member: Member,
    /// The epoch whose weights it has.
    pub epoch: u64,
    /// Its outputs on the held-out rows, which chose nothing about their own.
    #[serde(with = "columns")]
    pub answers: Mat<f64>,
}

impl Fitting<'_> {
    /// The result for a member that has no epochs to choose from.
    pub(super) fn answered_by(&self, member: Member) -> Fitted {
        Fitted { answers: member.predict(self.holdout.rows.inputs), member, epoch: 1 }
    }
}

/// The net with a linear last layer, so that a softmax gives its logits.
pub(super) fn with_linear_output(net: &Net) -> Option<Net> {
    let mut layers = net.layers();
    layers.last_mut()?.activation = Activation::Purelin;
    Net::from_layers(layers, net.linear()).ok()
}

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
            let loss = row_loss(self.loss, outputs, rows, row);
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

    /// The least summed loss so far.
    pub fn lowest(&self) -> f64 {
        self.lowest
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
        let rows = Rows::new(zeros.as_ref(), zeros.as_ref());
        let mut stopping =
            EarlyStopping::new(Holdout { rows, in_second_half: &[false, true] }, Loss::Mse);
        for (epoch, outputs) in (1..).zip([[0.0, 5.0], [1.0, 1.0], [4.0, 0.0], [9.0, 9.0]]) {
            stopping.offer(epoch, mat![[outputs[0]], [outputs[1]]].as_ref(), || outputs);
        }
        assert_eq!(stopping.fails(), Fails(1));
        assert_eq!(stopping.finish(), Some((2, [1.0, 1.0], mat![[4.0], [5.0]])));
    }
}
