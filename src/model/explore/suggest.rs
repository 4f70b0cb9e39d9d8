//! The next experiments: points that promise much, or that nothing has been tried near.
//!
//! Each in turn minimises cost − boldness · spread · doubt. The spread is that of the cost over the
//! known points. The doubt rises from 0 at a point that has been tried, or already suggested, to 1
//! at a few times the usual distance between them. Boldness rises from the first suggestion to the
//! last.

use super::search::{Candidates, FEW_STARTS, MultiStart};
use super::{Answer, ExploreError, Explorer, InputPoint, Optimisation};
use crate::math::stats::{evenly, quantile, sorted, standard_deviation};

const BOLDNESS: [f64; 2] = [0.1, 1.5];
/// Doubt has its full size at about this many times the usual distance between neighbours.
const REACH: f64 = 2.0;
const MOST_TRIED: usize = 1000;
const SPACING_SAMPLE: usize = 200;
/// How near a suggestion may come to a point that has been tried, in usual distances.
const LEAST_APART: f64 = 0.05;

impl Optimisation<'_> {
    /// `count` points to try next; fewer only where no more are to be had.
    pub fn suggestions(&self, count: usize) -> Result<Vec<InputPoint>, ExploreError> {
        let [goal] = &self.goals[..] else { return Err(ExploreError::TwoGoalsToSuggest) };
        let explorer = self.explorer;
        let mut tried: Vec<InputPoint> =
            evenly(explorer.known.len(), MOST_TRIED).map(|at| explorer.known[at].clone()).collect();
        let spacing = usual_spacing(explorer, &tried);
        let answers = explorer.answers(&tried);
        let costs =
            tried.iter().zip(&answers).map(|(point, answer)| goal.plain_cost(point, answer));
        let costs: Vec<f64> = costs.filter(|cost| cost.is_finite()).collect();
        let spread = standard_deviation(&costs).max(f64::MIN_POSITIVE);

        let candidates = Candidates::of(self);
        let first = tried.len();
        for number in 0..count {
            let share = if count == 1 { 0.3 } else { number as f64 / (count - 1) as f64 };
            let boldness = BOLDNESS[0] * (BOLDNESS[1] / BOLDNESS[0]).powf(share);
            let from_tried = |point: &[f64]| nearest(explorer, point, &tried, 0.0);
            let cost = |point: &[f64], answer: &Answer| {
                let reach = from_tried(point) / (REACH * spacing);
                let doubt = (1.0 - (-reach.powi(2)).exp()).sqrt();
                goal.plain_cost(point, answer) - boldness * spread * doubt
            };
            let crowding = |point: &[f64], _: &Answer| LEAST_APART * spacing - from_tried(point);
            let search = MultiStart::new(self, &cost, Some(&crowding), &candidates);
            let found = match search.run(&[], FEW_STARTS) {
                Ok(mut found) => found.swap_remove(0),
                Err(_) if number > 0 => break,
                // Either nothing is allowed, which this explains, or all that is has been tried.
                Err(_) => self.optima(1)?.swap_remove(0),
            };
            tried.push(found);
        }
        Ok(tried.split_off(first))
    }
}

/// The distance to the nearest of `others` that is at least `least` away.
fn nearest(explorer: &Explorer, point: &[f64], others: &[InputPoint], least: f64) -> f64 {
    let distances = others.iter().map(|other| explorer.distance(point, other));
    distances.filter(|&distance| distance >= least).fold(f64::INFINITY, f64::min)
}

/// The median distance from a point to its nearest neighbour, copies aside.
fn usual_spacing(explorer: &Explorer, points: &[InputPoint]) -> f64 {
    let spacing = |at: usize| nearest(explorer, &points[at], points, 1e-9).min(1.0);
    quantile(&sorted(evenly(points.len(), SPACING_SAMPLE).map(spacing)), 0.5)
}
