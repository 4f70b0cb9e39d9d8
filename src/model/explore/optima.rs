//! The best points for one goal, and the front of trade-offs between two.

use super::search::{Candidates, FEW_STARTS, MultiStart};
use super::{Answer, ExploreError, InputPoint, Optimisation};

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
