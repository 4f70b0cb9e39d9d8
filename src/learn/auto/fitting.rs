//! What every family is given, and what it gives back.

use faer::Mat;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::columns;
use super::holdout::Holdout;
use crate::cancel::CancelToken;
use crate::data::Dataset;
use crate::learn::network::blend::Member;
use crate::math::net::{Activation, Loss, Net, Rows};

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
