//! The textbook's back-propagation: dw = momentum·dw_prev − lr·g, with g over one row, a batch or
//! all rows. Momentum lengthens the step here, by up to 1/(1 − momentum).
//! Rumelhart, Hinton and Williams, "Learning representations by back-propagating errors", 1986.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, DeltaRule, EpochContext, Move};
use crate::math::optim::batches::{batch_size, sweep};
use crate::math::optim::settings::{DECAY, LR, MOMENTUM, Settings};
use crate::math::vector::start_if_stale;
use crate::setting::Setting;

const BATCH: Setting = batch_size(0.0);

/// Remembers dw_prev.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sgd {
    last_step: Vec<f64>,
}

impl Algorithm for Sgd {
    const INFO: Info = Info {
        name: "sgd",
        aliases: &["backprop"],
        about: "Textbook back-propagation with momentum: by row, by batch or on all rows",
        settings: &[LR, MOMENTUM, BATCH, DECAY],
        goes_row_by_row: true,
        ..Info::FIRST_ORDER
    };

    fn delta_rule(&self, settings: &Settings) -> Option<DeltaRule> {
        let [rate, momentum] = [&LR, &MOMENTUM].map(|setting| settings.of(setting));
        Some(DeltaRule { rate, is_smoothed: false, momentum, last_step: self.last_step.clone() })
    }

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [lr, momentum, batch] = epoch.values([&LR, &MOMENTUM, &BATCH]);
        start_if_stale(&mut self.last_step, from.gradient(), |_| 0.0);
        sweep(from, epoch, batch as usize, |weights, gradient| {
            for ((w, dw), g) in weights.iter_mut().zip(&mut self.last_step).zip(gradient) {
                *dw = momentum * *dw - lr * g;
                *w += *dw;
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::math::optim::tests::{assert_path, bowl};

    #[test]
    fn sgd_adds_momentum_to_each_step() {
        let run = bowl("sgd").with("lr", 0.1).with("momentum", 0.5);
        assert_path(run.clone(), &[0.2, 0.46, 0.698]);
        // The three rows are alike, so row by row one epoch takes those three steps.
        assert_path(run.clone().with("batch", 1.0), &[0.698]);
        assert_path(run.with("batch", 2.0), &[0.46]);
    }

    #[test]
    fn decay_acts_in_every_batch() {
        let run = bowl("sgd").with("lr", 0.1).with("momentum", 0.0).with("decay", 1.0);
        assert_path(run.with("batch", 1.0), &[0.392]);
    }
}
