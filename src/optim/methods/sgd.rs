//! The textbook's back-propagation: dw = momentum·dw_prev − lr·g, with g over one row, a batch or
//! all rows. Momentum lengthens the step here, by up to 1/(1 − momentum).
//! Rumelhart, Hinton and Williams, "Learning representations by back-propagating errors", 1986.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::knob::Knob;
use crate::optim::Info;
use crate::optim::algorithm::{Algorithm, Epoch, Move, Probe};
use crate::optim::batches::{batch_size, sweep};
use crate::optim::settings::{DECAY, LR, MOMENTUM};
use crate::optim::vector::fit;

const BATCH: Knob = batch_size(0.0);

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
        knobs: &[LR, MOMENTUM, BATCH, DECAY],
        ..Info::FIRST_ORDER
    };

    fn step(&mut self, from: &Probe, epoch: &mut Epoch) -> Result<Move, Cancelled> {
        let [lr, momentum, batch] = epoch.values([&LR, &MOMENTUM, &BATCH]);
        fit(&mut self.last_step, from.gradient(), |_| 0.0);
        sweep(from, epoch, batch as usize, |weights, gradient| {
            for ((w, dw), g) in weights.iter_mut().zip(&mut self.last_step).zip(gradient) {
                *dw = momentum * *dw - lr * g;
                *w += *dw;
            }
        })
    }
}
