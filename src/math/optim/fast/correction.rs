//! The best step that one factored system gives.
//!
//! A plain step dw follows a straight line, and soon climbs the side of a curved valley. The same
//! factor can bend it back, by solving
//!
//! ```text
//! R(dw) = −Jᵀe(w + dw) + ridge·M·(w + dw) + shift·M·dw = 0
//! ```
//!
//! with J kept at w. The first correction is geodesic acceleration (Transtrum and Sethna, 2012),
//! and each costs a pass but no product or factor. R is over all the rows in play, so the
//! corrections also mend the error of a system that was made from a sample of them. Anderson's
//! mixing of the last few makes them converge where plain repetition would not.
//!
//! J must be the old one. A new gradient has parts along which the old system is almost singular,
//! and a step from it goes wild.
//!
//! On data with no noise, each point that is looked at is first projected: its output layer is
//! solved exactly. The valley is then far straighter, and the same time gives a digit more.

use super::budget::RowBudget;
use crate::cancel::Cancelled;
use crate::math::optim::linear_system::Damped;
use crate::math::optim::objective::Penalty;
use crate::math::optim::{Objective, Point};
use crate::math::vector::{add, dot, plus, scaled};

/// A step that multiplies the cost by more than this is past correcting.
const HOPELESS: f64 = 30.0;
/// The share of a failed step that is tried before the system is factored again.
const SHORTER: f64 = 0.45;

/// One value of mu, with the system factored for it.
pub struct Attempt<'a> {
    pub from: &'a Point,
    pub system: &'a Damped<'a>,
    pub penalty: &'a Penalty,
    /// The damping, as a multiple of the metric.
    pub shift: f64,
    pub budget: &'a RowBudget,
}

/// A point of lower cost.
pub struct Success {
    pub point: Point,
    /// What was gained, over what the linear model promised.
    pub gain_ratio: f64,
}

impl Attempt<'_> {
    /// Looks at up to `most` points, and if all fail at a shorter step. Gives the best, with the
    /// number of passes that it took.
    pub fn run(
        &self,
        objective: &mut dyn Objective,
        most: usize,
    ) -> Result<(Option<Success>, usize), Cancelled> {
        let start = self.penalty.cost(self.from);
        let mut iterate = self.iterate(self.from, &vec![0.0; self.from.weights.len()]);
        let damped = self.shift * dot(&iterate.solved, &self.penalty.weigh(&iterate.solved));
        let promised = iterate.promise(self.budget.errors) + damped / self.budget.errors;
        let mut mixer = AndersonMixer::default();
        let plain = iterate.next.clone();
        let mut step = plain.clone();
        let mut best: Option<Probe> = None;
        let mut previous = f64::INFINITY;
        let mut passes = 0;
        loop {
            passes += 1;
            let tried = self.evaluate(objective, &step, passes < most)?;
            let lowest = best.as_ref().map_or(start, |best| best.cost);
            let goes_on = tried.is_anchored && tried.cost < previous.min(HOPELESS * start);
            if goes_on {
                if self.budget.is_precise {
                    step = plus(&tried.point.weights, -1.0, &self.from.weights);
                }
                iterate = self.iterate(&tried.point, &step);
            }
            previous = tried.cost;
            if tried.cost < lowest {
                best = Some(tried);
            }
            let gained = start - lowest.min(previous);
            if !goes_on
                || iterate.promise(self.budget.errors) < self.budget.worthwhile_share() * gained
            {
                break;
            }
            step = mixer.mix(iterate.clone());
        }
        if best.is_none() {
            passes += 1;
            let tried = self.evaluate(objective, &scaled(SHORTER, &plain), false)?;
            best = Some(tried).filter(|tried| tried.cost < start);
        }
        let Some(Probe { mut point, cost, is_anchored }) = best else {
            return Ok((None, passes));
        };
        if is_anchored {
            point = Point::at(point.weights, objective)?;
            passes += 1;
        }
        Ok((Some(Success { point, gain_ratio: (start - cost) / promised }), passes))
    }

    fn evaluate(
        &self,
        objective: &mut dyn Objective,
        step: &[f64],
        may_go_on: bool,
    ) -> Result<Probe, Cancelled> {
        let mut weights = plus(&self.from.weights, 1.0, step);
        if self.budget.is_precise {
            // All of the output layer shares the metric of its last weight.
            let metric = self.penalty.metric.last().unwrap_or(&1.0);
            objective.project(&mut weights, self.penalty.decay * metric)?;
        }
        let mut gradient = vec![0.0; weights.len()];
        let mut anchored = None;
        if may_go_on {
            anchored = objective.anchored_gradient(&weights, &self.from.weights, &mut gradient)?;
        }
        let point = match anchored {
            Some(loss) => Point { weights, loss, gradient },
            None => Point::at(weights, objective)?,
        };
        Ok(Probe { cost: self.penalty.cost(&point), point, is_anchored: anchored.is_some() })
    }

    /// Solves for R at `step`, which led to `point`.
    fn iterate(&self, point: &Point, step: &[f64]) -> Iterate {
        let mut residual = scaled(self.budget.errors / 2.0, &self.penalty.gradient(point));
        add(&mut residual, self.shift, &self.penalty.weigh(step));
        let solved = self.system.solve(&residual);
        Iterate { next: plus(step, -1.0, &solved), residual, solved }
    }
}

/// Where a step leads.
struct Probe {
    point: Point,
    cost: f64,
    /// Whether the point's gradient is by the old J, and so not the true one.
    is_anchored: bool,
}

/// R at some step, the system's solution for it, and the step less that solution.
#[derive(Clone)]
struct Iterate {
    residual: Vec<f64>,
    solved: Vec<f64>,
    next: Vec<f64>,
}

impl Iterate {
    /// What the damped model expects `next` to gain.
    fn promise(&self, errors: f64) -> f64 {
        dot(&self.residual, &self.solved) / errors
    }

    fn add(&mut self, factor: f64, other: &Iterate) {
        add(&mut self.residual, factor, &other.residual);
        add(&mut self.solved, factor, &other.solved);
        add(&mut self.next, factor, &other.next);
    }

    /// Takes out all that lies along the changes of a [`AndersonMixer`].
    fn reduce(&mut self, changes: &[Iterate]) {
        for change in changes {
            let length = dot(&change.residual, &change.solved);
            self.add(-dot(&self.residual, &change.solved) / length, change);
        }
    }
}

/// Finds the mixture of the iterates so far whose R is least, as the system measures it.
#[derive(Default)]
struct AndersonMixer {
    last: Option<Iterate>,
    /// The differences between iterates, made orthogonal.
    changes: Vec<Iterate>,
}

impl AndersonMixer {
    fn mix(&mut self, mut newest: Iterate) -> Vec<f64> {
        if let Some(mut change) = self.last.replace(newest.clone()) {
            change.add(-1.0, &newest);
            change.reduce(&self.changes);
            if dot(&change.residual, &change.solved) > 0.0 {
                self.changes.push(change);
            }
        }
        newest.reduce(&self.changes);
        newest.next
    }
}
