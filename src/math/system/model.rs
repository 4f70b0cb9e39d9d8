//! A net that feeds on its own outputs, and the rows that it runs through.
//!
//! ```text
//! s(t) = net(s(t − d) for each feedback tap, u(t − d) for each input tap)
//! ```
//!
//! The *signals* s are the outputs y, then the states x. A NARX net has no states and feeds back
//! its outputs; a state-space net feeds back only its states. While true outputs are known, they
//! correct the signals: y takes the true value, and x moves by a fixed gain times the error.

use std::ops::Range;

use faer::MatRef;
use serde::{Deserialize, Serialize};

use crate::math::net::{Activation, Net, Shape};

/// The longest delay that a tap may have.
pub const MOST_DELAY: usize = 10_000;

/// A signal or an input, as it was `delay` rows ago.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tap {
    pub source: usize,
    pub delay: usize,
}

/// What the net reads and gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wiring {
    pub outputs: usize,
    pub states: usize,
    /// On the signals, with delays of 1 or more. These are the net's first inputs.
    pub feedback: Vec<Tap>,
    /// On the inputs, with delays of 0 or more.
    pub drive: Vec<Tap>,
}

/// A NARX or state-space net, on scaled values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct System {
    pub wiring: Wiring,
    /// Linear, or a layer of tanh units beside a linear connection.
    pub net: Net,
    /// For each state, how far it moves for an error in each output.
    pub gains: Vec<Vec<f64>>,
    /// The least and greatest of each signal, which keep a run from growing without bound.
    pub limits: Vec<(f64, f64)>,
}

impl Tap {
    /// As `y[-2]`, given the name of its source.
    pub fn named(self, source: &str) -> String {
        if self.delay == 0 { source.into() } else { format!("{source}[-{}]", self.delay) }
    }
    /// Each of `sources` at each of its delays.
    pub fn on<D: IntoIterator<Item = usize>>(
        sources: std::ops::Range<usize>,
        delays: impl Fn(usize) -> D,
    ) -> Vec<Tap> {
        let taps = |source| delays(source).into_iter().map(move |delay| Tap { source, delay });
        sources.flat_map(taps).collect()
    }
}

impl Wiring {
    /// How many values the net gives: its outputs and its states.
    pub fn signals(&self) -> usize {
        self.outputs + self.states
    }

    /// How many values the net reads.
    pub fn taps(&self) -> usize {
        self.feedback.len() + self.drive.len()
    }

    /// The longest delay of a signal.
    pub fn depth(&self) -> usize {
        self.feedback.iter().map(|tap| tap.delay).max().unwrap_or(1)
    }

    /// Whether it suits these columns, and every tap is on one that exists.
    pub fn fits(&self, inputs: usize, outputs: usize) -> bool {
        let is_within = |tap: &Tap, sources: usize, least: usize| {
            tap.source < sources && (least..=MOST_DELAY).contains(&tap.delay)
        };
        let states = outputs..outputs + self.states.min(MOST_DELAY);
        self.outputs == outputs
            && self.states <= MOST_DELAY
            && (self.states == 0 || self.feedback == Tap::on(states, |_| [1]))
            && !self.drive.is_empty()
            && self.feedback.iter().all(|tap| is_within(tap, self.signals(), 1))
            && self.drive.iter().all(|tap| is_within(tap, inputs, 0))
    }

    /// The number of weights with this many hidden units.
    pub fn weight_count(&self, units: usize) -> usize {
        (units + self.signals()) * (self.taps() + 1) + self.signals() * units
    }

    /// A net from each hidden unit's weights and bias, and each signal's linear weights and bias.
    /// The hidden units add nothing yet.
    pub(super) fn net(&self, hidden: &[Vec<f64>], linear: &[Vec<f64>]) -> Net {
        let shape = Shape::shallow(self.taps(), hidden.len(), self.signals(), true);
        let mut weights = hidden.concat();
        for row in linear {
            if hidden.is_empty() {
                weights.extend(row);
            } else {
                weights.extend(vec![0.0; hidden.len()]);
                weights.push(row[self.taps()]);
                weights.extend(&row[..self.taps()]);
            }
        }
        Net { shape, weights }
    }
}

impl System {
    /// Its hidden units, of which a linear system has none.
    pub fn units(&self) -> usize {
        match self.net.shape.layers() {
            [hidden, _] => hidden.units,
            _ => 0,
        }
    }

    /// The place among the weights of a hidden unit's weight on a tap. The bias follows the taps.
    pub(super) fn hidden_weight(&self, unit: usize, tap: usize) -> usize {
        unit * (self.wiring.taps() + 1) + tap
    }

    /// The place of a signal's weight on a hidden unit.
    pub(super) fn unit_weight(&self, signal: usize, unit: usize) -> usize {
        let width = self.wiring.taps() + 1;
        self.units() * width + signal * (self.units() + width) + unit
    }

    /// The place of a signal's weight on a tap. The bias follows the taps.
    pub(super) fn linear_weight(&self, signal: usize, tap: usize) -> usize {
        let first = self.unit_weight(signal, self.units());
        if self.units() == 0 { first + tap } else { first + (tap + 1) % (self.wiring.taps() + 1) }
    }

    /// Each signal's weights on the taps, then its bias.
    pub fn linear_part(&self) -> Vec<Vec<f64>> {
        let row = |signal| {
            let weight = |tap| self.net.weights[self.linear_weight(signal, tap)];
            (0..=self.wiring.taps()).map(weight).collect()
        };
        (0..self.wiring.signals()).map(row).collect()
    }

    /// Each unit's weights on the taps with its bias, and each signal's weights on the units.
    pub fn unit_parts(&self) -> [Vec<Vec<f64>>; 2] {
        let run = |first: usize, count: usize| self.net.weights[first..first + count].to_vec();
        let hidden =
            (0..self.units()).map(|unit| run(self.hidden_weight(unit, 0), self.wiring.taps() + 1));
        let mixing =
            (0..self.wiring.signals()).map(|signal| run(self.unit_weight(signal, 0), self.units()));
        [hidden.collect(), mixing.collect()]
    }

    /// For one that was loaded: whether its parts fit together and every number is finite.
    pub fn fits(&self, inputs: usize, outputs: usize) -> bool {
        let Self { wiring, net, gains, limits } = self;

        let activations: Vec<_> = net.shape.layers().iter().map(|layer| layer.activation).collect();
        let has_form = match activations[..] {
            [Activation::Purelin] => true,
            [Activation::Tansig, Activation::Purelin] => net.shape.has_linear(),
            _ => false,
        };
        has_form
            && net.is_finite()
            && wiring.fits(inputs, outputs)
            && net.shape.inputs() == wiring.taps()
            && net.shape.outputs() == wiring.signals()
            && gains.len() == wiring.states
            && gains.iter().all(|row| row.len() == outputs && row.iter().all(|g| g.is_finite()))
            && limits.len() == wiring.signals()
            && limits.iter().all(|(low, high)| low <= high && (high - low).is_finite())
    }
}

/// Scaled values in time order, one record after another. An output that is not known is NaN.
#[derive(Clone, Copy)]
pub struct Signals<'a> {
    pub inputs: MatRef<'a, f64>,
    pub outputs: MatRef<'a, f64>,
}

/// Rows of one record to run free through. Those from `start` up to them are the warm-up, in which
/// the system sees the true outputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub start: usize,
    pub free: Range<usize>,
}

impl Stretch {
    /// A whole record, with no warm-up.
    pub fn whole(rows: Range<usize>) -> Self {
        Self { start: rows.start, free: rows }
    }

    /// With a warm-up of no more than this many rows.
    pub fn trimmed(&self, warm_up: usize) -> Self {
        let start = self.free.start.saturating_sub(warm_up).max(self.start);
        Self { start, free: self.free.clone() }
    }

    /// In nearly equal pieces of at most `longest` free rows, each with its own warm-up.
    pub fn pieces(&self, warm_up: usize, longest: usize) -> impl Iterator<Item = Self> {
        let count = self.free.len().div_ceil(longest);
        let edge = move |piece: usize| self.free.start + piece * self.free.len() / count;
        let piece = move |piece| Self { start: self.start, free: edge(piece)..edge(piece + 1) };
        (0..count).map(piece).map(move |piece| piece.trimmed(warm_up))
    }
}

/// The number of free rows.
pub fn rows_in(stretches: &[Stretch]) -> usize {
    stretches.iter().map(|stretch| stretch.free.len()).sum()
}

/// Evenly spaced stretches that hold about `rows` free rows, or all if they hold no more.
pub fn thinned(stretches: &[Stretch], rows: usize) -> Vec<Stretch> {
    let all = stretches.len();
    let kept = all.saturating_mul(rows).div_ceil(rows_in(stretches).max(1)).min(all);
    (0..kept).map(|place| stretches[(2 * place + 1) * all / (2 * kept)].clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_warms_up_on_the_rows_before_it() {
        let pieces: Vec<_> = Stretch { start: 8, free: 10..30 }.pieces(5, 12).collect();
        assert_eq!(
            pieces,
            [Stretch { start: 8, free: 10..20 }, Stretch { start: 15, free: 20..30 }]
        );
    }
}
