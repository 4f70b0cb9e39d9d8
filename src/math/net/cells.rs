//! The loss of each cell of the targets, where that is not just its squared error.
//!
//! With y an output and t its target, each loss is a deviance: twice the negative log likelihood,
//! up to a constant. Squared error is that of normal noise, so all of them add up.
//!
//! ```text
//!               loss                       slope / 2     curvature / 2
//! a number      (y − t)²                   y − t         1
//! a count       2·(t·ln(t/μ) − t + μ)      μ − t         μ                μ = exp y
//! 0 or 1        2·(ln(1 + exp y) − t·y)    p − t         p·(1 − p)        p = 1/(1 + exp −y)
//! t or more     −2σ²·ln Φ(−z)              −σ·λ          λ·(λ − z)        z = (t − y)/σ, λ = φ(z)/Φ(−z)
//! missing       0                          0             0
//! ```
//!
//! A limit's is Tobin's (1958), with σ the noise of the measured cells. At σ = 0 it is the square of
//! any shortfall. For JᵀJ, each cell is a squared error whose weight is its curvature.

use std::f64::consts::{SQRT_2, TAU};

use serde::{Deserialize, Serialize};

use crate::math::stats::softplus;

/// Beyond so many deviations the normal tail underflows, and its leading term serves.
const FAR_TAIL: f64 = 30.0;

/// How an output stands for the mean of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Identity,
    /// It is the log of the mean of a count.
    Log,
    /// It is the log of the odds of a 1.
    Logit,
}

/// What a cell tells of the true value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Known {
    Exactly,
    AtLeast,
    AtMost,
    Not,
}

/// How each cell of some rows' targets is scored.
#[derive(Clone, Debug, PartialEq)]
pub struct CellRules {
    /// One for each output.
    links: Vec<Link>,
    /// Row by row.
    known: Vec<Known>,
    /// Each output's σ.
    noise: Vec<f64>,
}

/// A cell's loss, with half of its first and second derivatives by the output.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellLoss {
    pub loss: f64,
    pub slope: f64,
    pub curvature: f64,
}

impl CellRules {
    /// `known` tells of a row and an output. None if every cell has its plain squared error.
    pub fn new(
        links: Vec<Link>,
        rows: usize,
        known: impl Fn(usize, usize) -> Known,
    ) -> Option<Self> {
        let outputs = links.len();
        let known = (0..rows * outputs).map(|cell| known(cell / outputs, cell % outputs));
        let is_plain = links.iter().all(|&link| link == Link::Identity)
            && known.clone().all(|known| known == Known::Exactly);
        (!is_plain).then(|| Self { known: known.collect(), noise: vec![0.0; outputs], links })
    }

    /// The same for some of its rows, in the order given.
    pub fn select(&self, rows: &[usize]) -> Self {
        let outputs = self.links.len();
        let known = rows.iter().flat_map(|row| &self.known[row * outputs..][..outputs]);
        let known = known.copied().collect();
        Self { links: self.links.clone(), known, noise: self.noise.clone() }
    }

    /// The same with each output's σ.
    pub fn with_noise(&self, noise: &[f64]) -> Self {
        Self { noise: noise.into(), ..self.clone() }
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    pub fn known(&self, row: usize, output: usize) -> Known {
        self.known[row * self.links.len() + output]
    }

    /// How many cells have a value.
    pub fn measured(&self) -> usize {
        self.known.iter().filter(|&&known| known == Known::Exactly).count()
    }

    pub fn has_limits(&self) -> bool {
        self.known.iter().any(|known| matches!(known, Known::AtLeast | Known::AtMost))
    }

    /// The table above, for the output `y` and the target `t`.
    pub fn loss(&self, row: usize, output: usize, y: f64, t: f64) -> CellLoss {
        match (self.known(row, output), self.links[output]) {
            (Known::Not, _) => CellLoss::default(),
            (Known::AtLeast, _) => CellLoss::of_shortfall(t - y, self.noise[output]).mirrored(),
            (Known::AtMost, _) => CellLoss::of_shortfall(y - t, self.noise[output]),
            (Known::Exactly, Link::Identity) => CellLoss::of_error(y - t),
            (Known::Exactly, Link::Log) => {
                let mean = y.exp();
                let surprise = if t > 0.0 { t * (t.ln() - y) } else { 0.0 };
                CellLoss { loss: 2.0 * (surprise - t + mean), slope: mean - t, curvature: mean }
            }
            (Known::Exactly, Link::Logit) => {
                let [p, q] = [-y, y].map(|power| 1.0 / (1.0 + power.exp()));
                CellLoss { loss: 2.0 * (softplus(y) - t * y), slope: p - t, curvature: p * q }
            }
        }
    }
}

impl CellLoss {
    fn of_error(error: f64) -> Self {
        Self { loss: error * error, slope: error, curvature: 1.0 }
    }

    /// Of an output that lies so far on the wrong side of its limit. The slope is by that distance.
    fn of_shortfall(shortfall: f64, noise: f64) -> Self {
        if noise == 0.0 {
            return if shortfall <= 0.0 { Self::default() } else { Self::of_error(shortfall) };
        }
        let z = shortfall / noise;
        let log_density = -(z * z + TAU.ln()) / 2.0;
        let (log_tail, ratio, curvature) = if z > FAR_TAIL {
            let ratio = z + z.recip();
            (log_density - ratio.ln(), ratio, 1.0)
        } else {
            let log_tail = (libm::erfc(z / SQRT_2) / 2.0).ln();
            let ratio = (log_density - log_tail).exp();
            (log_tail, ratio, ratio * (ratio - z))
        };
        Self { loss: -2.0 * noise * noise * log_tail, slope: noise * ratio, curvature }
    }

    fn mirrored(self) -> Self {
        Self { slope: -self.slope, ..self }
    }

    /// The error t − y of the squared error that has this slope, under a weight of its curvature.
    /// It comes multiplied by the root of that weight.
    pub fn scaled_error(self) -> f64 {
        -self.slope / self.curvature.max(f64::MIN_POSITIVE).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::net::tests::assert_close;

    #[test]
    fn slopes_and_curvatures_match_finite_differences() {
        use {Known::*, Link::*};
        let cases = [
            (Identity, Exactly, 0.7, 0.0),
            (Identity, Not, 0.7, 0.0),
            (Log, Exactly, 0.0, 0.0),
            (Log, Exactly, 2.5, 0.0),
            (Logit, Exactly, 0.0, 0.0),
            (Logit, Exactly, 1.0, 0.0),
            (Identity, AtLeast, 0.7, 0.0),
            (Identity, AtLeast, 0.7, 0.5),
            (Identity, AtMost, 0.7, 0.5),
            (Identity, AtMost, 0.7, 1e-3),
        ];
        for (link, known, t, noise) in cases {
            let rules = CellRules { links: vec![link], known: vec![known], noise: vec![noise] };
            for y in [-3.0, -0.2, 0.6, 0.9, 4.0] {
                let [before, at, after] = [-1e-5, 0.0, 1e-5].map(|by| rules.loss(0, 0, y + by, t));
                assert!(at.loss >= 0.0);
                assert_close(at.slope, (after.loss - before.loss) / 4e-5, 1e-6);
                assert_close(at.curvature, (after.slope - before.slope) / 2e-5, 1e-4);
            }
        }
    }

    #[test]
    fn an_output_at_its_limit_has_an_even_chance_of_being_right() {
        assert_close(CellLoss::of_shortfall(0.0, 3.0).loss, 18.0 * 2f64.ln(), 1e-14);
    }
}
