//! The best points for one goal, the front of trade-offs between two, and the next experiments.
//!
//! Those are points that promise much, or that nothing has been tried near. Each in turn minimises
//! cost − boldness · spread · doubt. The spread is that of the cost over the known points. The doubt
//! rises from 0 at a point that has been tried, or already suggested, to 1 at a few times the usual
//! distance between them. Boldness rises from the first suggestion to the last.

use super::search::{Candidates, FEW_STARTS, MultiStart};
use super::{Answer, ExploreError, Explorer, InputPoint, Optimisation};
use crate::math::stats::{evenly, quantile, sorted, standard_deviation};

const STARTS: usize = 24;
const FRONT_POINTS: usize = 11;
/// The distance at which two optima count as different, in shares of an input's range.
const OPTIMA_APART: f64 = 0.3;

impl Optimisation<'_> {
    /// Up to `count` optima that lie apart, the best first. Of two goals, their front.
    pub fn optima(&self, count: usize) -> Result<Vec<InputPoint>, ExploreError> {
        let candidates = Candidates::of(self);
        if self.has_two_goals() {
            return self.front(&candidates);
        }
        let goal = &self.goals[0];
        let cost = |point: &[f64], answer: &Answer| self.cost(goal, point, answer);
        let plain_cost = |point: &InputPoint| goal.plain_cost(point, &self.explorer.answer(point));
        let mut optima: Vec<InputPoint> = Vec::new();
        for point in MultiStart::new(self, &cost, None, &candidates).run(&[], STARTS)? {
            let is_new =
                optima.iter().all(|known| self.explorer.distance(known, &point) > OPTIMA_APART);
            // One that is less sure, and only doubtfully better, would make the order hard to read.
            let is_in_order =
                optima.last().is_none_or(|last| plain_cost(&point) >= plain_cost(last));
            if is_new && is_in_order && optima.len() < count {
                optima.push(point);
            }
        }
        Ok(optima)
    }

    /// The best for the first goal under each of some limits on the second.
    fn front(&self, candidates: &Candidates) -> Result<Vec<InputPoint>, ExploreError> {
        let [first, second] = [0, 1].map(|goal| {
            move |point: &[f64], answer: &Answer| self.cost(&self.goals[goal], point, answer)
        });
        let mut points = Vec::new();
        for cost in [&first, &second] {
            let mut found = MultiStart::new(self, cost, None, candidates).run(&[], STARTS / 2)?;
            points.push(found.swap_remove(0));
        }
        let worst = second(&points[0], &self.explorer.answer(&points[0]));
        let best = second(&points[1], &self.explorer.answer(&points[1]));
        for step in 1..FRONT_POINTS - 1 {
            let limit = worst + (best - worst) * step as f64 / (FRONT_POINTS - 1) as f64;
            let excess = |point: &[f64], answer: &Answer| second(point, answer) - limit;
            let search = MultiStart::new(self, &first, Some(&excess), candidates);
            if let Ok(mut found) = search.run(&points[points.len() - 1..], FEW_STARTS) {
                points.push(found.swap_remove(0));
            }
        }
        Ok(self.undominated(points, 1e-3 * (worst - best).abs()))
    }

    /// In the order of the first goal, those that gain more than `least_gain` on the second.
    fn undominated(&self, points: Vec<InputPoint>, least_gain: f64) -> Vec<InputPoint> {
        let mut front = Vec::new();
        for point in points {
            let answer = self.explorer.answer(&point);
            let first = self.goals[0].plain_cost(&point, &answer);
            let second = self.goals[1].plain_cost(&point, &answer);
            front.push(FrontPoint { first, second, point });
        }
        front.sort_by(|a, b| a.first.total_cmp(&b.first).then(a.second.total_cmp(&b.second)));
        front.dedup_by(|later, kept| later.second >= kept.second - least_gain);
        front.into_iter().map(|kept| kept.point).collect()
    }
}

/// A point with its cost under each goal.
struct FrontPoint {
    first: f64,
    second: f64,
    point: InputPoint,
}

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
