//! Optima from many starts, over numbers, whole numbers and categories, and the front of two goals.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::solver::{Judgement, Solver};
use super::{Answer, ExploreError, Point, Problem};
use crate::stats::{evenly, standard_deviation};
use crate::text::joined;

const KNOWN_CANDIDATES: usize = 1000;
const RANDOM_CANDIDATES: usize = 500;
const STARTS: usize = 24;
/// For one point of a front, or one suggestion.
pub(super) const FEW_STARTS: usize = 6;
const FRONT_POINTS: usize = 11;
/// Distances, in shares of an input's range.
const STARTS_APART: f64 = 0.15;
const OPTIMA_APART: f64 = 0.3;
const DISCRETE_ROUNDS: usize = 3;
const MOST_MOVES: usize = 30;
/// With more whole inputs, no pair is moved together.
const MOST_PAIRED: usize = 16;
const RANKING_PENALTY: f64 = 2.0;
const FINAL_PENALTY: f64 = 1e4;
const EQUALITY_SLACK: f64 = 1e-7;
const INEQUALITY_SLACK: f64 = 1e-10;

pub(super) type Cost<'a> = &'a (dyn Fn(&[f64], &Answer) -> f64 + Sync);

/// A problem with one cost, and everything scaled to a size near 1.
pub(super) struct Search<'a> {
    problem: &'a Problem<'a>,
    cost: Cost<'a>,
    /// It holds where this is at most 0.
    extra_condition: Option<Cost<'a>>,
    cost_scale: f64,
    excess_scales: Vec<f64>,
    is_equality: Vec<bool>,
}

/// Points from which to choose starts, with the model's answers.
pub(super) struct Candidates {
    pub points: Vec<Point>,
    pub answers: Vec<Answer>,
}

impl Problem<'_> {
    /// Up to `count` optima that lie apart, the best first. Of two goals, their front.
    pub fn optima(&self, count: usize) -> Result<Vec<Point>, ExploreError> {
        let candidates = self.candidates();
        if self.has_two_goals() {
            return self.front(&candidates);
        }
        let goal = &self.goals[0];
        let cost = |point: &[f64], answer: &Answer| self.cost(goal, point, answer);
        let plain_cost = |point: &Point| goal.plain_cost(point, &self.explorer.answer(point));
        let mut optima: Vec<Point> = Vec::new();
        for point in Search::new(self, &cost, None, &candidates).run(&candidates, &[], STARTS)? {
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
    fn front(&self, candidates: &Candidates) -> Result<Vec<Point>, ExploreError> {
        let [first, second] = [0, 1].map(|goal| {
            move |point: &[f64], answer: &Answer| self.cost(&self.goals[goal], point, answer)
        });
        let mut points = Vec::new();
        for cost in [&first, &second] {
            points.push(
                Search::new(self, cost, None, candidates)
                    .run(candidates, &[], STARTS / 2)?
                    .swap_remove(0),
            );
        }
        let [worst, best] =
            [0, 1].map(|end| second(&points[end], &self.explorer.answer(&points[end])));
        for step in 1..FRONT_POINTS - 1 {
            let limit = worst + (best - worst) * step as f64 / (FRONT_POINTS - 1) as f64;
            let excess = |point: &[f64], answer: &Answer| second(point, answer) - limit;
            let found = Search::new(self, &first, Some(&excess), candidates).run(
                candidates,
                &points[points.len() - 1..],
                FEW_STARTS,
            );
            points.extend(found.into_iter().flatten().next());
        }

        let costs = |point: Point| {
            let answer = self.explorer.answer(&point);
            ([0, 1].map(|goal| self.goals[goal].plain_cost(&point, &answer)), point)
        };
        let mut front: Vec<_> = points.into_iter().map(costs).collect();
        front.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]).then(a.0[1].total_cmp(&b.0[1])));
        let least_gain = 1e-3 * (worst - best).abs();
        front.dedup_by(|later, kept| later.0[1] >= kept.0[1] - least_gain);
        Ok(front.into_iter().map(|(_, point)| point).collect())
    }

    pub(super) fn candidates(&self) -> Candidates {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let known = &self.explorer.known;
        let mut points: Vec<Point> =
            evenly(known.len(), KNOWN_CANDIDATES).map(|at| self.allowed(&known[at])).collect();
        for _ in 0..RANDOM_CANDIDATES {
            let values = self.ranges.iter().map(|range| match &range.labels[..] {
                [] => range.low + rng.random::<f64>() * (range.high - range.low),
                labels => labels[rng.random_range(..labels.len())],
            });
            points.push(self.allowed(&Vec::from_iter(values)));
        }
        Candidates { answers: self.explorer.answers(&points), points }
    }
}

fn spread(values: impl Iterator<Item = f64>) -> f64 {
    let deviation = standard_deviation(&Vec::from_iter(values.filter(|value| value.is_finite())));
    if deviation > 1e-300 && deviation.is_finite() { deviation } else { 1.0 }
}

impl<'a> Search<'a> {
    pub(super) fn new(
        problem: &'a Problem<'a>,
        cost: Cost<'a>,
        extra_condition: Option<Cost<'a>>,
        candidates: &Candidates,
    ) -> Self {
        let mut search = Self {
            problem,
            cost,
            extra_condition,
            cost_scale: 1.0,
            excess_scales: Vec::new(),
            is_equality: Vec::new(),
        };
        let pairs = || candidates.points.iter().zip(&candidates.answers);
        let excesses: Vec<Vec<f64>> =
            pairs().map(|(point, answer)| search.excesses(point, answer)).collect();
        // Far from the data a cost can be of any size, so the known points, which come first, set its scale.
        search.cost_scale = spread(
            pairs()
                .take(candidates.points.len() - RANDOM_CANDIDATES)
                .map(|(point, answer)| cost(point, answer)),
        );
        for which in 0..excesses[0].len() {
            let is_novelty = which == problem.conditions.len() && !problem.goes_beyond;
            search.excess_scales.push(if is_novelty {
                1.0
            } else {
                spread(excesses.iter().map(|own| own[which]))
            });
            search
                .is_equality
                .push(problem.conditions.get(which).is_some_and(|condition| condition.is_equality));
        }
        search
    }

    fn excesses(&self, point: &[f64], answer: &Answer) -> Vec<f64> {
        let mut excesses = self.problem.excesses(point, answer);
        excesses.extend(self.extra_condition.map(|excess| excess(point, answer)));
        excesses
    }

    fn judgement(&self, point: &[f64], answer: &Answer) -> Judgement {
        let excesses = self
            .excesses(point, answer)
            .into_iter()
            .zip(&self.excess_scales)
            .map(|(excess, scale)| excess / scale);
        Judgement {
            cost: (self.cost)(point, answer) / self.cost_scale,
            excesses: excesses.collect(),
        }
    }

    fn judge(&self, points: &[Point]) -> Vec<Judgement> {
        points
            .iter()
            .zip(self.problem.explorer.answers(points))
            .map(|(point, answer)| self.judgement(point, &answer))
            .collect()
    }

    /// The constraints that are broken, by their places.
    fn broken(&self, judgement: &Judgement) -> Vec<usize> {
        let slack =
            |which: usize| if self.is_equality[which] { EQUALITY_SLACK } else { INEQUALITY_SLACK };
        judgement
            .violations(&self.is_equality)
            .enumerate()
            .filter(|&(which, violation)| violation > slack(which))
            .map(|(which, _)| which)
            .collect()
    }

    /// The feasible ends of descents from `given` and from the best candidates, the best first. There is at least one.
    pub(super) fn run(
        &self,
        candidates: &Candidates,
        given: &[Point],
        count: usize,
    ) -> Result<Vec<Point>, ExploreError> {
        let pairs = candidates.points.iter().zip(&candidates.answers);
        let mut ranked: Vec<_> = pairs
            .map(|(point, answer)| {
                (self.judgement(point, answer).merit(&self.is_equality, RANKING_PENALTY), point)
            })
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut starts = given.to_vec();
        for (_, point) in ranked {
            if starts.len() < count
                && starts
                    .iter()
                    .all(|known| self.problem.explorer.distance(known, point) > STARTS_APART)
            {
                starts.push(point.clone());
            }
        }

        // A descent may end just outside a constraint that its start met.
        let better_end = |start: Point| {
            let ends = [self.descend(start.clone()), start];
            let rank = |own: &Judgement| {
                (!self.broken(own).is_empty(), own.merit(&self.is_equality, FINAL_PENALTY))
            };
            let judged = self.judge(&ends).into_iter().zip(ends);
            judged.reduce(|end, start| if rank(&start.0) < rank(&end.0) { start } else { end })
        };
        let mut judged: Vec<_> = starts.into_par_iter().filter_map(better_end).collect();
        judged.sort_by(|a, b| {
            a.0.merit(&self.is_equality, FINAL_PENALTY)
                .total_cmp(&b.0.merit(&self.is_equality, FINAL_PENALTY))
        });
        let is_sound = |(judgement, _): &&(Judgement, Point)| {
            judgement.cost.is_finite() && self.broken(judgement).is_empty()
        };
        let feasible: Vec<Point> =
            judged.iter().filter(is_sound).map(|(_, point)| point.clone()).collect();
        if feasible.is_empty() {
            Err(self.why_none(candidates, &judged[0].0, count))
        } else {
            Ok(feasible)
        }
    }

    fn why_none(&self, candidates: &Candidates, nearest: &Judgement, count: usize) -> ExploreError {
        let problem = self.problem;
        if !problem.goes_beyond && self.extra_condition.is_none() {
            let unbound = Problem { goes_beyond: true, ..problem.clone() };
            return Search::new(&unbound, self.cost, None, candidates)
                .run(candidates, &[], count)
                .err()
                .unwrap_or(ExploreError::OnlyUnfamiliar);
        }
        let broken =
            self.broken(nearest).into_iter().filter_map(|which| problem.conditions.get(which));
        let mut texts: Vec<String> =
            broken.map(|condition| format!("`{}`", condition.text)).collect();
        texts.dedup();
        match (texts.len(), problem.conditions.len()) {
            (0, _) => ExploreError::Undefined,
            (some, all) if some < all => {
                ExploreError::Unsatisfied(joined(texts, "and") + " with the other conditions")
            }
            _ => ExploreError::Unsatisfied(joined(texts, "and")),
        }
    }

    /// Whole numbers move freely at first. Then they, the categories and the other numbers move in turn.
    fn descend(&self, start: Point) -> Point {
        let mut point = self.problem.allowed(&self.slide(start, true));
        let has_wholes =
            self.problem.ranges.iter().any(|range| range.is_whole && range.is_free_number());
        if has_wholes {
            point = self.slide(point, false);
        }
        for _ in 0..DISCRETE_ROUNDS {
            let stepped = self.step_discretely(point.clone());
            if stepped == point {
                break;
            }
            point = self.slide(stepped, false);
        }
        self.problem.ranges.iter().zip(point).map(|(range, value)| range.tidied(value)).collect()
    }

    fn slide(&self, start: Point, moves_wholes: bool) -> Point {
        let ranges = &self.problem.ranges;
        let free: Vec<usize> = (0..start.len())
            .filter(|&at| ranges[at].is_free_number() && (moves_wholes || !ranges[at].is_whole))
            .collect();
        if free.is_empty() {
            return start;
        }
        let point_at = |shares: &Vec<f64>| {
            let mut point = start.clone();
            for (&at, share) in free.iter().zip(shares) {
                point[at] = (ranges[at].low * (1.0 - share) + ranges[at].high * share)
                    .clamp(ranges[at].low, ranges[at].high);
            }
            point
        };
        let judge = |places: &[Vec<f64>]| self.judge(&Vec::from_iter(places.iter().map(point_at)));
        let shares = free
            .iter()
            .map(|&at| (start[at] - ranges[at].low) / (ranges[at].high - ranges[at].low));
        point_at(&Solver { judge: &judge, is_equality: &self.is_equality }.solve(shares.collect()))
    }

    fn step_discretely(&self, mut point: Point) -> Point {
        for _ in 0..MOST_MOVES {
            let mut options = self.neighbours(&point);
            let merits = self
                .judge(&options)
                .into_iter()
                .map(|judgement| judgement.merit(&self.is_equality, FINAL_PENALTY));
            match merits.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((best @ 1.., _)) => point = options.swap_remove(best),
                _ => break,
            }
        }
        point
    }

    /// The point itself, then each with one label or whole number changed, or with a unit passed between two.
    fn neighbours(&self, point: &Point) -> Vec<Point> {
        let ranges = &self.problem.ranges;
        let changed = |changes: &[(usize, f64)]| {
            let mut other = point.clone();
            changes.iter().for_each(|&(at, value)| other[at] = ranges[at].allowed(value));
            other
        };
        let wholes: Vec<usize> = (0..point.len())
            .filter(|&at| ranges[at].is_whole && ranges[at].is_free_number())
            .collect();
        let mut all = vec![point.clone()];
        for (at, range) in ranges.iter().enumerate() {
            all.extend(range.labels.iter().map(|&label| changed(&[(at, label)])));
        }
        for &at in &wholes {
            all.extend([-1.0, 1.0].map(|step| changed(&[(at, point[at] + step)])));
            let partners =
                wholes.iter().filter(|&&other| other != at && wholes.len() <= MOST_PAIRED);
            all.extend(
                partners
                    .map(|&other| changed(&[(at, point[at] + 1.0), (other, point[other] - 1.0)])),
            );
        }
        all
    }
}
