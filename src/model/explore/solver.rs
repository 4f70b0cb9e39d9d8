//! A local minimum in the unit box under constraints, by sequential quadratic programming.
//!
//! Slopes are forward differences of the user's formulas, along the model's exact tangents.
//! The curvature is BFGS's. Each quadratic programme is solved in its dual, a multiplier at a time
//! (Hildreth's method), and a cap on the multipliers lets it go on where the constraints conflict.

use crate::math::vector::{Symmetric, add, dot, plus, scaled};

const ITERATIONS: usize = 40;
const RESTORATIONS: usize = 8;
/// Of Hildreth's method.
const SWEEPS: usize = 200;
const DIFFERENCE: f64 = 1e-6;
/// The multiples of a step that are tried, all in one batch.
const LENGTHS: [f64; 7] = [3.0, 1.0, 0.5, 0.2, 0.05, 0.01, 0.002];
/// The inverse curvature that is assumed at first.
const FIRST_STEP: f64 = 0.05;
const GREATEST_MULTIPLIER: f64 = 100.0;
/// An inequality is aimed at from this far inside, so that rounding does not break it.
const MARGIN: f64 = 1e-8;

/// A cost and the constraints' excesses, each of a size near 1.
#[derive(Clone, Debug)]
pub struct CostAndExcesses {
    pub cost: f64,
    pub excesses: Vec<f64>,
}

/// Evaluates a batch of places.
type Evaluate<'a> = &'a dyn Fn(&[Vec<f64>]) -> Vec<CostAndExcesses>;

/// An optimisation on the unit box.
pub struct Solver<'a> {
    pub evaluate: Evaluate<'a>,
    /// For places that all lie very near the last of them. It need be right only to first order.
    pub evaluate_near: Evaluate<'a>,
    /// For each constraint.
    pub is_equality: &'a [bool],
}

impl CostAndExcesses {
    /// For each constraint, how far it is broken. NaN breaks it without limit.
    pub fn violations<'a>(&'a self, is_equality: &'a [bool]) -> impl Iterator<Item = f64> + 'a {
        self.excesses.iter().zip(is_equality).map(|(&excess, &is_equality)| {
            if excess.is_nan() {
                f64::INFINITY
            } else if is_equality {
                excess.abs()
            } else {
                excess.max(0.0)
            }
        })
    }

    /// The cost plus `penalty` times the violations; infinite if that is no number.
    pub fn merit(&self, is_equality: &[bool], penalty: f64) -> f64 {
        let merit = self.cost + penalty * self.violations(is_equality).sum::<f64>();
        if merit.is_finite() { merit } else { f64::INFINITY }
    }
}

/// A place with its evaluation and the slopes there.
struct Iterate {
    at: Vec<f64>,
    evaluation: CostAndExcesses,
    cost_slope: Vec<f64>,
    /// A row for each constraint.
    excess_slopes: Vec<Vec<f64>>,
}

impl Iterate {
    fn lagrangian_slope(&self, multipliers: &[f64]) -> Vec<f64> {
        let mut total = self.cost_slope.clone();
        for (slope, &multiplier) in self.excess_slopes.iter().zip(multipliers) {
            add(&mut total, multiplier, slope);
        }
        total
    }

    fn moved(&self, step: &[f64], length: f64) -> Vec<f64> {
        self.at.iter().zip(step).map(|(at, step)| (at + length * step).clamp(0.0, 1.0)).collect()
    }
}

impl Solver<'_> {
    /// The place where a descent from `start` ends. It may break constraints that conflict.
    pub fn solve(&self, start: Vec<f64>) -> Vec<f64> {
        let mut current = self.linearise(start);
        let mut inverse = Symmetric::diagonal(current.at.len(), FIRST_STEP);
        let mut is_fresh = true;
        let mut penalty: f64 = 1.0;
        for _ in 0..ITERATIONS {
            let (step, multipliers) = self.step(&current, &current.cost_slope, &inverse);
            penalty = multipliers
                .iter()
                .fold(penalty / 2.0, |most, next| most.max(1.5 * next.abs() + 0.1));
            let Some(next) = self.search_line(&current, &step, penalty) else {
                if is_fresh {
                    break;
                }
                inverse = Symmetric::diagonal(current.at.len(), FIRST_STEP);
                is_fresh = true;
                continue;
            };
            let next = self.linearise(next);
            let slope = |iterate: &Iterate| iterate.lagrangian_slope(&multipliers);
            let slope_change = plus(&slope(&next), -1.0, &slope(&current));
            let moved = plus(&next.at, -1.0, &current.at);
            // A step along which the slope did not rise tells nothing of the curvature.
            if dot(&moved, &slope_change) > 1e-3 * dot(&moved, &moved) {
                inverse.learn_curvature(&moved, &slope_change);
            }
            is_fresh = false;
            current = next;
        }
        self.restored(current)
    }

    /// The best place along a step, if it has a lower merit than the present one.
    fn search_line(&self, current: &Iterate, step: &[f64], penalty: f64) -> Option<Vec<f64>> {
        let merit_of = |evaluation: &CostAndExcesses| evaluation.merit(self.is_equality, penalty);
        let places = LENGTHS.map(|length| current.moved(step, length));
        let evaluations = (self.evaluate)(&places);
        let merits = evaluations.iter().map(merit_of);
        let (merit, best) = merits.zip(places).min_by(|a, b| a.0.total_cmp(&b.0))?;
        (merit < merit_of(&current.evaluation) - 1e-11).then_some(best)
    }

    /// The nearest place that meets the constraints, as far as their slopes can find it.
    fn restored(&self, mut current: Iterate) -> Vec<f64> {
        let size = current.at.len();
        for _ in 0..RESTORATIONS {
            if current.evaluation.violations(self.is_equality).all(|violation| violation < 1e-13) {
                break;
            }
            let (step, _) = self.step(&current, &vec![0.0; size], &Symmetric::diagonal(size, 1.0));
            current = self.linearise(current.moved(&step, 1.0));
        }
        current.at
    }

    fn linearise(&self, at: Vec<f64>) -> Iterate {
        let difference = |axis: usize| if at[axis] > 0.5 { -DIFFERENCE } else { DIFFERENCE };
        let mut places = vec![at.clone(); at.len() + 1];
        for (axis, place) in places[..at.len()].iter_mut().enumerate() {
            place[axis] += difference(axis);
        }
        let mut evaluated = (self.evaluate_near)(&places);
        let evaluation = evaluated.swap_remove(at.len());
        let slope = |of: &dyn Fn(&CostAndExcesses) -> f64| {
            let slopes = evaluated
                .iter()
                .enumerate()
                .map(|(axis, near)| (of(near) - of(&evaluation)) / difference(axis));
            slopes.map(|slope| if slope.is_finite() { slope } else { 0.0 }).collect::<Vec<f64>>()
        };
        let cost_slope = slope(&|near| near.cost);
        let excess_slopes = (0..evaluation.excesses.len())
            .map(|which| slope(&|near| near.excesses[which]))
            .collect();
        Iterate { at, evaluation, cost_slope, excess_slopes }
    }

    /// The least of the quadratic model within the linearised constraints, and their multipliers.
    fn step(&self, current: &Iterate, slope: &[f64], inverse: &Symmetric) -> (Vec<f64>, Vec<f64>) {
        let mut step = scaled(-1.0, &inverse.times(slope));
        let responses: Vec<Vec<f64>> =
            current.excess_slopes.iter().map(|slope| inverse.times(slope)).collect();
        let mut multipliers = vec![0.0; responses.len()];
        let mut of_box = vec![0.0; step.len()];
        for _ in 0..SWEEPS {
            let mut movement: f64 = 0.0;
            let mut shift = |step: &mut [f64], response: &[f64], change: f64| {
                for (part, response) in step.iter_mut().zip(response) {
                    *part -= change * response;
                    movement = movement.max((change * response).abs());
                }
            };
            for (which, response) in responses.iter().enumerate() {
                let slope = &current.excess_slopes[which];
                let least = if self.is_equality[which] { -GREATEST_MULTIPLIER } else { 0.0 };
                let margin = if self.is_equality[which] { 0.0 } else { MARGIN };
                let excess = current.evaluation.excesses[which] + margin + dot(slope, &step);
                let wanted = (multipliers[which] + excess / dot(slope, response))
                    .clamp(least, GREATEST_MULTIPLIER);
                if wanted.is_finite() {
                    shift(&mut step, response, wanted - multipliers[which]);
                    multipliers[which] = wanted;
                }
            }
            for (axis, response) in inverse.rows().enumerate() {
                let unheld = current.at[axis] + step[axis] + of_box[axis] * response[axis];
                let wanted = (unheld - unheld.clamp(0.0, 1.0)) / response[axis];
                if wanted != of_box[axis] {
                    shift(&mut step, response, wanted - of_box[axis]);
                    of_box[axis] = wanted;
                }
            }
            if movement < 1e-14 {
                break;
            }
        }
        for part in step.iter_mut().filter(|part| !part.is_finite()) {
            *part = 0.0;
        }
        (step, multipliers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solved(
        evaluate: impl Fn(&[f64]) -> (f64, Vec<f64>),
        is_equality: &[bool],
        start: &[f64],
    ) -> Vec<f64> {
        let evaluate = |places: &[Vec<f64>]| {
            places
                .iter()
                .map(|at| evaluate(at))
                .map(|(cost, excesses)| CostAndExcesses { cost, excesses })
                .collect()
        };
        Solver { evaluate: &evaluate, evaluate_near: &evaluate, is_equality }.solve(start.into())
    }

    fn assert_near(got: &[f64], expected: &[f64]) {
        assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-3), "{got:?}");
    }

    #[test]
    fn it_follows_a_curved_valley() {
        let valley =
            |u: &[f64]| ((0.8 - u[0]).powi(2) + 20.0 * (u[1] - u[0] * u[0]).powi(2), Vec::new());
        assert_near(&solved(valley, &[], &[0.1, 0.9]), &[0.8, 0.64]);
    }

    #[test]
    fn it_meets_a_sum_a_circle_and_the_box_at_once() {
        let evaluate = |u: &[f64]| {
            (u[2] - u[0], vec![u[0] + u[1] + u[2] - 1.0, u[0] * u[0] + (u[1] - 1.0).powi(2) - 0.5])
        };
        let best = solved(evaluate, &[true, false], &[0.9, 0.9, 0.9]);
        assert_near(&best, &[0.5, 0.5, 0.0]);
        let (_, excesses) = evaluate(&best);
        assert!(excesses[0].abs() < 1e-9 && excesses[1] <= 0.0);
    }
}
