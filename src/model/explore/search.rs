//! Local descents from many starts, over numbers, whole numbers and categories.
//!
//! The starts are promising ones among real and random points, and lie well apart. From each, the
//! `solver` moves the numbers, and then whole numbers and labels move a step at a time.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::optimisation::Range;
use super::solver::{CostAndExcesses, Solver};
use super::{Answer, ExploreError, InputPoint, Optimisation};
use crate::math::stats::{evenly, least, standard_deviation};
use crate::text::joined;

const KNOWN_CANDIDATES: usize = 1000;
const RANDOM_CANDIDATES: usize = 500;

/// The starts for one point of a front, or one suggestion.
pub(super) const FEW_STARTS: usize = 6;
/// The least distance between starts, in shares of an input's range.
const STARTS_APART: f64 = 0.15;
const DISCRETE_TURNS: usize = 3;
const MOST_MOVES: usize = 30;
/// With more whole inputs, no pair is moved together.
const MOST_PAIRED: usize = 16;
/// What a broken constraint costs when starts are chosen, and when ends are compared.
const RANKING_PENALTY: f64 = 2.0;
const FINAL_PENALTY: f64 = 1e4;
/// How far a constraint may be broken and still count as met.
const EQUALITY_SLACK: f64 = 1e-7;
const INEQUALITY_SLACK: f64 = 1e-10;

/// A function of a point and the model's answer there.
pub(super) type Cost<'a> = &'a (dyn Fn(&[f64], &Answer) -> f64 + Sync);

/// An optimisation with one cost, and everything scaled to a size near 1.
pub(super) struct MultiStart<'a> {
    optimisation: &'a Optimisation<'a>,
    candidates: &'a Candidates,
    cost: Cost<'a>,
    /// It holds where this is at most 0.
    extra_condition: Option<Cost<'a>>,
    cost_scale: f64,
    excess_scales: Vec<f64>,
    is_equality: Vec<bool>,
}

/// Points from which to choose starts, with the model's answers.
pub(super) struct Candidates {
    points: Vec<InputPoint>,
    answers: Vec<Answer>,
}

impl Candidates {
    /// Known points and then random ones, each moved to the nearest that the optimisation allows.
    pub(super) fn of(optimisation: &Optimisation) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let known = &optimisation.explorer.known;
        let sample = evenly(known.len(), KNOWN_CANDIDATES);
        let mut points: Vec<InputPoint> =
            sample.map(|at| optimisation.allowed(&known[at])).collect();
        for _ in 0..RANDOM_CANDIDATES {
            let values = optimisation.ranges.iter().map(|range| match &range.labels[..] {
                [] => range.low + rng.random::<f64>() * (range.high - range.low),
                labels => labels[rng.random_range(..labels.len())],
            });
            points.push(optimisation.allowed(&Vec::from_iter(values)));
        }
        Self { answers: optimisation.explorer.answers(&points), points }
    }

    fn iter(&self) -> impl Iterator<Item = (&InputPoint, &Answer)> {
        self.points.iter().zip(&self.answers)
    }
}

/// The standard deviation of the finite values, or 1 if they have none.
fn spread(values: impl Iterator<Item = f64>) -> f64 {
    let deviation = standard_deviation(&Vec::from_iter(values.filter(|value| value.is_finite())));
    if deviation > 1e-300 && deviation.is_finite() { deviation } else { 1.0 }
}

impl<'a> MultiStart<'a> {
    /// Takes its scales from the candidates.
    pub(super) fn new(
        optimisation: &'a Optimisation<'a>,
        cost: Cost<'a>,
        extra_condition: Option<Cost<'a>>,
        candidates: &'a Candidates,
    ) -> Self {
        let mut search = Self {
            optimisation,
            candidates,
            cost,
            extra_condition,
            cost_scale: 1.0,
            excess_scales: Vec::new(),
            is_equality: Vec::new(),
        };
        // Far from the data a cost can be of any size, so the known points set its scale.
        let known = candidates.iter().take(candidates.points.len() - RANDOM_CANDIDATES);
        search.cost_scale = spread(known.map(|(point, answer)| cost(point, answer)));

        let excesses: Vec<Vec<f64>> =
            candidates.iter().map(|(point, answer)| search.excesses(point, answer)).collect();
        for which in 0..excesses[0].len() {
            let is_novelty = which == optimisation.conditions.len() && !optimisation.goes_beyond;
            let scale =
                if is_novelty { 1.0 } else { spread(excesses.iter().map(|all| all[which])) };
            search.excess_scales.push(scale);
            let condition = optimisation.conditions.get(which);
            search.is_equality.push(condition.is_some_and(|condition| condition.is_equality));
        }
        search
    }

    fn excesses(&self, point: &[f64], answer: &Answer) -> Vec<f64> {
        let mut excesses = self.optimisation.excesses(point, answer);
        if let Some(excess) = self.extra_condition {
            excesses.push(excess(point, answer));
        }
        excesses
    }

    fn evaluation(&self, point: &[f64], answer: &Answer) -> CostAndExcesses {
        let mut excesses = self.excesses(point, answer);
        for (excess, scale) in excesses.iter_mut().zip(&self.excess_scales) {
            *excess /= scale;
        }
        CostAndExcesses { cost: (self.cost)(point, answer) / self.cost_scale, excesses }
    }

    fn evaluate(&self, points: &[InputPoint]) -> Vec<CostAndExcesses> {
        let answers = self.optimisation.explorer.answers(points);
        points.iter().zip(answers).map(|(point, answer)| self.evaluation(point, &answer)).collect()
    }

    /// The cost, with a heavy penalty for any broken constraint.
    fn merit(&self, evaluation: &CostAndExcesses) -> f64 {
        evaluation.merit(&self.is_equality, FINAL_PENALTY)
    }

    /// The constraints that are broken, by their places.
    fn broken(&self, evaluation: &CostAndExcesses) -> Vec<usize> {
        let mut broken = Vec::new();
        for (which, violation) in evaluation.violations(&self.is_equality).enumerate() {
            let slack = if self.is_equality[which] { EQUALITY_SLACK } else { INEQUALITY_SLACK };
            if violation > slack {
                broken.push(which);
            }
        }
        broken
    }

    /// The feasible ends of `count` descents, from `given` and from the best candidates. The best
    /// comes first, and there is at least one.
    pub(super) fn run(
        &self,
        given: &[InputPoint],
        count: usize,
    ) -> Result<Vec<InputPoint>, ExploreError> {
        let starts = self.starts(given, count).into_par_iter();
        let mut ends: Vec<_> = starts.map(|start| self.better_end(start)).collect();
        ends.sort_by(|(a, _), (b, _)| self.merit(a).total_cmp(&self.merit(b)));

        let mut feasible = Vec::new();
        for (evaluation, point) in &ends {
            if evaluation.cost.is_finite() && self.broken(evaluation).is_empty() {
                feasible.push(point.clone());
            }
        }
        if feasible.is_empty() {
            let (nearest, _) = &ends[0];
            return Err(self.why_none(nearest, count));
        }
        Ok(feasible)
    }

    /// The given points, and then the best candidates that lie apart, up to `count` in all.
    fn starts(&self, given: &[InputPoint], count: usize) -> Vec<InputPoint> {
        let mut ranked = Vec::new();
        for (point, answer) in self.candidates.iter() {
            let merit = self.evaluation(point, answer).merit(&self.is_equality, RANKING_PENALTY);
            ranked.push((merit, point));
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut starts = given.to_vec();
        for (_, point) in ranked {
            let is_apart = |start: &InputPoint| {
                self.optimisation.explorer.distance(start, point) > STARTS_APART
            };
            if starts.len() < count && starts.iter().all(is_apart) {
                starts.push(point.clone());
            }
        }
        starts
    }

    /// Where a descent ends, unless its start was better: it may end just outside a constraint that
    /// the start met.
    fn better_end(&self, start: InputPoint) -> (CostAndExcesses, InputPoint) {
        let mut ends = vec![self.descend(start.clone()), start];
        let mut evaluations = self.evaluate(&ends);
        let rank =
            |at: usize| (!self.broken(&evaluations[at]).is_empty(), self.merit(&evaluations[at]));
        let better = usize::from(rank(1) < rank(0));
        (evaluations.swap_remove(better), ends.swap_remove(better))
    }

    /// What kept every descent from a feasible end, of which `nearest` came closest.
    fn why_none(&self, nearest: &CostAndExcesses, count: usize) -> ExploreError {
        let optimisation = self.optimisation;
        if !optimisation.goes_beyond && self.extra_condition.is_none() {
            let beyond = Optimisation { goes_beyond: true, ..optimisation.clone() };
            let found = MultiStart::new(&beyond, self.cost, None, self.candidates).run(&[], count);
            return found.err().unwrap_or(ExploreError::OnlyUnfamiliar);
        }
        let broken =
            self.broken(nearest).into_iter().filter_map(|which| optimisation.conditions.get(which));
        let mut texts: Vec<String> =
            broken.map(|condition| format!("`{}`", condition.text)).collect();
        texts.dedup();
        if texts.is_empty() {
            return ExploreError::Undefined;
        }
        let others = if texts.len() < optimisation.conditions.len() {
            " with the other conditions"
        } else {
            ""
        };
        ExploreError::Unsatisfied(joined(texts, "and") + others)
    }

    /// Whole numbers move freely at first. Then they, the categories and the other numbers move in
    /// turn.
    fn descend(&self, start: InputPoint) -> InputPoint {
        let mut point = self.optimisation.allowed(&self.descend_continuously(start, true));
        let has_wholes =
            self.optimisation.ranges.iter().any(|range| range.is_whole && range.is_free_number());
        if has_wholes {
            point = self.descend_continuously(point, false);
        }
        for _ in 0..DISCRETE_TURNS {
            let stepped = self.step_discretely(point.clone());
            if stepped == point {
                break;
            }
            point = self.descend_continuously(stepped, false);
        }
        self.optimisation
            .ranges
            .iter()
            .zip(point)
            .map(|(range, value)| range.tidied(value))
            .collect()
    }

    /// Moves the free numbers, which the solver sees as shares of their ranges.
    fn descend_continuously(&self, start: InputPoint, moves_wholes: bool) -> InputPoint {
        let ranges = &self.optimisation.ranges;
        let free: Vec<usize> = (0..start.len())
            .filter(|&at| ranges[at].is_free_number() && (moves_wholes || !ranges[at].is_whole))
            .collect();
        if free.is_empty() {
            return start;
        }
        let point_at = |shares: &Vec<f64>| {
            let mut point = start.clone();
            for (&at, share) in free.iter().zip(shares) {
                let Range { low, high, .. } = ranges[at];
                point[at] = (low * (1.0 - share) + high * share).clamp(low, high);
            }
            point
        };
        let evaluate =
            |places: &[Vec<f64>]| self.evaluate(&Vec::from_iter(places.iter().map(point_at)));
        let evaluate_near = |places: &[Vec<f64>]| {
            let points = Vec::from_iter(places.iter().map(point_at));
            let answers =
                self.optimisation.explorer.answers_near(&points[points.len() - 1], &points);
            points
                .iter()
                .zip(answers)
                .map(|(point, answer)| self.evaluation(point, &answer))
                .collect()
        };
        let shares = free
            .iter()
            .map(|&at| (start[at] - ranges[at].low) / (ranges[at].high - ranges[at].low));
        let solver = Solver {
            evaluate: &evaluate,
            evaluate_near: &evaluate_near,
            is_equality: &self.is_equality,
        };
        point_at(&solver.solve(shares.collect()))
    }

    /// Moves to the best neighbour until that is the point itself.
    fn step_discretely(&self, mut point: InputPoint) -> InputPoint {
        for _ in 0..MOST_MOVES {
            let mut options = self.neighbours(&point);
            let evaluations = self.evaluate(&options);
            match least(evaluations.iter().map(|evaluation| self.merit(evaluation))) {
                0 => break,
                best => point = options.swap_remove(best),
            }
        }
        point
    }

    /// The point itself, then each with one label or whole number changed, or with a unit passed
    /// between two.
    fn neighbours(&self, point: &InputPoint) -> Vec<InputPoint> {
        let ranges = &self.optimisation.ranges;
        let changed = |changes: &[(usize, f64)]| {
            let mut other = point.clone();
            for &(at, value) in changes.iter() {
                other[at] = ranges[at].allowed(value);
            }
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
            if wholes.len() <= MOST_PAIRED {
                for &other in wholes.iter().filter(|&&other| other != at) {
                    all.push(changed(&[(at, point[at] + 1.0), (other, point[other] - 1.0)]));
                }
            }
        }
        all
    }
}
