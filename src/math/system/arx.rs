//! Linear models fitted one step ahead: the baseline, and the first guess at every net.

use super::identification::Identification;
use super::model::{System, Tap, Wiring};
use crate::cancel::Cancelled;
use crate::math::least_squares::ProductSums;
use crate::math::stats::least;

/// Enough rows to settle a linear model.
pub const LINEAR_ROWS: usize = 20_000;
/// An output may leave the range that it had in training by this many times that range's width.
pub const WIDE_MARGIN: f64 = 2.0;
const ORDERS: [usize; 8] = [1, 2, 3, 4, 6, 8, 12, 16];
const LONGEST_DEAD_TIME: usize = 40;

impl Wiring {
    /// Each output at delays 1 to `order`, and each input at `order` + 1 delays from its dead time.
    pub fn narx(outputs: usize, order: usize, dead_times: &[usize]) -> Self {
        let delays = |input: usize| dead_times[input]..=dead_times[input] + order;
        let feedback = Tap::on(0..outputs, |_| 1..=order);
        Self { outputs, states: 0, feedback, drive: Tap::on(0..dead_times.len(), delays) }
    }
}

impl Identification<'_> {
    /// The sums of products of the taps, a 1 and the outputs.
    fn moments(&self, wiring: &Wiring) -> ProductSums {
        let data = self.data;
        let columns = wiring.taps() + 1 + wiring.outputs;
        ProductSums::of(columns, self.thinned(LINEAR_ROWS).fitted_rows(), |(row, start), values| {
            let then = |tap: &Tap| row.saturating_sub(tap.delay).max(start);
            let fed_back = wiring.feedback.iter().map(|tap| data.outputs[(then(tap), tap.source)]);
            let driven = wiring.drive.iter().map(|tap| data.inputs[(then(tap), tap.source)]);
            let outputs = data.outputs.row(row).iter().copied();
            let all = fed_back.chain(driven).chain([1.0]).chain(outputs);
            for (slot, value) in values.iter_mut().zip(all) {
                *slot = value;
            }
        })
    }

    /// The least-squares fit of a wiring with no states.
    pub fn arx(&self, wiring: Wiring) -> System {
        let moments = self.moments(&wiring);
        let columns: Vec<usize> = (0..=wiring.taps()).collect();
        let fit = |output| moments.fit(columns.len() + output, &columns).slopes;
        let linear: Vec<_> = (0..wiring.outputs).map(fit).collect();
        let net = wiring.net(&[], &linear);
        System { wiring, net, gains: Vec::new(), limits: self.output_limits(WIDE_MARGIN) }
    }

    /// Whether there are rows enough for a linear model of this order.
    pub(super) fn affords(&self, order: usize) -> bool {
        let taps = (self.data.outputs.ncols() + self.data.inputs.ncols()) * (order + 1);
        order == 1 || (5 * taps <= self.rows() && taps <= 200)
    }

    /// The ARX model whose free run through these rows is best.
    pub fn best_arx(&self) -> Result<System, Cancelled> {
        let sample = self.thinned(LINEAR_ROWS);
        let no_dead_time = vec![0; self.data.inputs.ncols()];
        let fit = |order| self.arx(Wiring::narx(self.data.outputs.ncols(), order, &no_dead_time));
        let orders = ORDERS.into_iter().filter(|&order| self.affords(order));
        let mut systems: Vec<System> = orders.map(fit).collect();
        let losses = systems.iter().map(|system| sample.loss(system));
        let losses: Vec<f64> = losses.collect::<Result<_, _>>()?;
        Ok(systems.swap_remove(least(losses)))
    }

    /// For each input, the number of rows that pass before it moves any output: its first delays
    /// are dropped for as long as Schwarz's criterion gains by that.
    pub fn dead_times(&self) -> Vec<usize> {
        const ORDER: usize = 4;
        let inputs = self.data.inputs.ncols();
        let outputs = self.data.outputs.ncols();
        let affordable = self.rows().min(2000) / (10 * inputs.max(1));
        let longest = affordable.min(LONGEST_DEAD_TIME);
        let wiring = Wiring {
            drive: Tap::on(0..inputs, |_| 0..=longest + ORDER),
            ..Wiring::narx(outputs, ORDER, &[])
        };
        let moments = self.moments(&wiring);
        let bias = wiring.taps();
        let criterion = |input: usize, dead_time: usize| {
            let is_kept = |&column: &usize| {
                let tap =
                    column.checked_sub(wiring.feedback.len()).and_then(|at| wiring.drive.get(at));
                tap.is_none_or(|tap| tap.source != input || tap.delay >= dead_time)
            };
            let columns: Vec<usize> = (0..=bias).filter(is_kept).collect();
            (1..=outputs).map(|output| moments.fit(bias + output, &columns).bic()).sum::<f64>()
        };
        let dead_time = |input| {
            let best = least((0..=longest).map(|dead_time| criterion(input, dead_time)));
            // An input with no clear effect at any delay tells nothing of its dead time.
            if best < longest { best } else { 0 }
        };
        (0..inputs).map(dead_time).collect()
    }
}
