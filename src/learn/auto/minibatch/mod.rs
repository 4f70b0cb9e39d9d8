//! Deep nets under Adam, trained in small batches in f32 and kept in f64.
//!
//! The recipe follows RealMLP (Holzmüller, Grinsztajn and Steinwart, 2024): weights move in
//! proportion to their starting size, each feature has a scale that learns fast, and the rate rises
//! and falls four times, in ever longer cycles. What is kept is a moving average of the weights.
//! Muon in place of Adam took twice the time, and gained nothing on twelve tables. One net uses one thread.
//!
//! Start with [`fit`]. `network` has the passes, over each `layer` and the `encoder`; `kernel` has
//! their arithmetic.

mod encoder;
mod kernel;
mod layer;
mod network;
#[cfg(test)]
mod tests;

use std::f32::consts::TAU;

use faer::{Mat, MatRef};
use pulp::{Simd, WithSimd};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use self::kernel::Parameters;
use self::network::{Examples, TrainingNet};
use super::fitting::{EarlyStopping, Fitted, Fitting};
use crate::cancel::{CancelToken, Cancelled};
use crate::learn::network::blend::Member;
use crate::learn::network::feature_map::{FeatureMap, Warp};
use crate::math::net::Rows;
use crate::math::optim::is_gain;

/// The learning rate at the top of a cycle.
const RATE: f32 = 0.07;
/// The share of all the epochs that the moving average spans.
const AVERAGED_SHARE: f32 = 0.03;

/// The size of a net, and how it is trained.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MinibatchSettings {
    /// Hidden layers: one or more.
    pub layers: usize,
    pub units: usize,
    /// Of each number's learned encoding; 0 for none.
    pub bins: usize,
    pub epochs: u64,
    pub batch: usize,
    /// The share of the hidden units that each row goes without.
    pub dropout: f32,
    /// The weights shrink by this times the rate at each step.
    pub decay: f32,
    /// Pulls each feature's scale to 0, by this share of a full step.
    pub sparsity: f32,
    /// How many times as fast as the weights those scales learn.
    pub scale_rate: f32,
    /// Whether skewed inputs are evened out first.
    pub warps: bool,
    /// Training ends with a cycle that has not lowered the held-out loss by this share.
    pub least_gain: Option<f64>,
}

/// Trains a net; none if it cannot be trained.
pub fn fit(settings: MinibatchSettings, mut fitting: Fitting) -> Result<Option<Fitted>, Cancelled> {
    let warp = settings.warps.then(|| FeatureMap::Warp(Warp::fit(fitting.fit.inputs)));
    let warped = |rows: MatRef<f64>| warp.as_ref().map_or(rows.to_owned(), |warp| warp.apply(rows));
    let inputs = warped(fitting.fit.inputs);
    let rows = Rows { inputs: inputs.as_ref(), ..fitting.fit };
    let mut network = TrainingNet::new(settings, rows, fitting.loss, &mut fitting.rng);
    let examples = network.examples(rows);
    let inputs = warped(fitting.holdout.rows.inputs);
    let held_out = network.examples(Rows { inputs: inputs.as_ref(), ..fitting.holdout.rows });

    let mut order: Vec<usize> = (0..fitting.fit.inputs.nrows()).collect();
    let mut average = network.snapshot();
    let mut stopping = EarlyStopping::new(fitting.holdout, fitting.loss);
    let cycle_ends = [1, 3, 7].map(|fifteenths| (settings.epochs * fifteenths).div_ceil(15));
    let mut lowest_before = f64::INFINITY;
    for number in 1..=fitting.last_epoch.unwrap_or(settings.epochs) {
        order.shuffle(&mut fitting.rng);
        let outputs = pulp::Arch::new().dispatch(Pass {
            number,
            settings,
            network: &mut network,
            examples: &examples,
            held_out: &held_out,
            order: &order,
            average: &mut average,
            rng: &mut fitting.rng,
            token: fitting.token,
        });
        let Some(outputs) = fitting.token.unless_late(outputs)? else { break };
        let loss = stopping.offer(number, outputs.as_ref(), || average.clone());
        (fitting.observe)(number, loss);
        let least_gain = settings.least_gain.filter(|_| held_out.count > 0);
        if let Some(least_gain) = least_gain.filter(|_| cycle_ends.contains(&number)) {
            if !is_gain(stopping.lowest(), lowest_before, least_gain) {
                break;
            }
            lowest_before = stopping.lowest();
        }
    }
    let Some((epoch, snapshot, answers)) = stopping.finish() else { return Ok(None) };
    let Some((curves, net)) = network.export(&snapshot) else { return Ok(None) };
    let mut maps = Vec::from_iter(warp);
    if !curves.is_empty() {
        maps.push(FeatureMap::Curves(curves));
    }
    Ok(Some(Fitted { member: Member::new(maps, net), epoch, answers }))
}

/// One pass over the rows, which gives the outputs on the held-out ones.
struct Pass<'a> {
    /// From 1.
    number: u64,
    settings: MinibatchSettings,
    network: &'a mut TrainingNet,
    examples: &'a Examples,
    held_out: &'a Examples,
    order: &'a [usize],
    /// A moving average of the values, which is what answers, and what is kept.
    average: &'a mut [Vec<f32>],
    rng: &'a mut Xoshiro256PlusPlus,
    token: &'a CancelToken,
}

impl WithSimd for Pass<'_> {
    type Output = Result<Mat<f64>, Cancelled>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let rows = self.order.len();
        let batches = rows.div_ceil(self.settings.batch);
        for batch in 0..batches {
            self.token.check()?;
            let step = (self.number as usize - 1) * batches + batch + 1;
            let progress = step as f32 / (self.settings.epochs as usize * batches) as f32;
            let cycle = (1.0 - (TAU * (1.0 + 15.0 * progress).log2()).cos()) / 2.0;
            let batch = &self.order[batch * rows / batches..(batch + 1) * rows / batches];
            self.network.differentiate(simd, self.examples, batch, self.rng);
            self.network.update(RATE * cycle * Parameters::correction(step));
        }
        let span = (self.settings.epochs as f32 * AVERAGED_SHARE).clamp(1.0, self.number as f32);
        self.network.pull(self.average, span.recip());
        self.network.exchange(self.average);
        let outputs = self.network.predict(simd, self.held_out);
        self.network.exchange(self.average);
        Ok(outputs)
    }
}

/// The f64 with the same shortest decimal form, which halves the size of a model as text.
fn widen(value: f32) -> f64 {
    // What is left of an idle weight would be subnormal in the products of an export in f32.
    if value.abs() < 1e-12 {
        0.0
    } else {
        ryu::Buffer::new().format(value).parse().unwrap_or(f64::NAN)
    }
}
