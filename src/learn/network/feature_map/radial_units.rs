//! Radial units that share a width for each input.

use std::f64::consts::LOG2_E;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use serde::{Deserialize, Serialize};

/// Units that answer to r² = ‖gains·x − centre‖².
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RadialUnits {
    /// One over each input's width.
    pub gains: Vec<f64>,
    /// A row for each unit, already multiplied by the gains.
    pub centres: Vec<Vec<f64>>,
    pub profile: Profile,
}

/// How a unit's response falls with distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Profile {
    /// exp(−r²), for smooth functions.
    Gaussian,
    /// exp(−√(r² + [`Profile::TIP`])), whose peak lets a fit follow single rows.
    Peaked,
}

impl Profile {
    /// Rounds the peak, where the root would magnify the rounding of r².
    pub const TIP: f64 = 1e-6;

    /// Turns each r² into a response.
    pub fn respond(self, squares: &mut [f64]) {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || match self {
                Self::Gaussian => squares.iter_mut().for_each(|r2| *r2 = decay(*r2)),
                Self::Peaked => {
                    for r2 in squares.iter_mut() {
                        *r2 = decay((*r2 + Self::TIP).sqrt());
                    }
                }
            },
        );
    }

    /// For each of some points, a row of the responses of units at these centres.
    pub fn responses(self, points: MatRef<f64>, centres: MatRef<f64>) -> Mat<f64> {
        let mut responses = squared_distances(points, centres);
        for unit in 0..responses.ncols() {
            self.respond(responses.col_as_slice_mut(unit));
        }
        responses
    }

    /// The derivative of the response's logarithm by r².
    #[inline]
    pub fn log_slope(self, square: f64) -> f64 {
        match self {
            Self::Gaussian => -1.0,
            Self::Peaked => -0.5 / (square + Self::TIP).sqrt(),
        }
    }
}

/// exp(−x) for x ≥ 0, with no branch or call, so that a loop of it is vectorised. It levels off at
/// 1e-26, since smaller responses would fill a factorisation with slow subnormal numbers.
#[inline(always)]
fn decay(x: f64) -> f64 {
    /// Adding this rounds to a whole k, and leaves the exponent field of 2ᵏ in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    let x = if x > 60.0 { -60.0 } else { -x };
    let rounded = x * LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * std::f64::consts::LN_2;
    let r2 = r * r;
    // The (6, 6) Padé approximant.
    let even = ((r2 * (1.0 / 665_280.0) + 1.0 / 792.0) * r2 + 5.0 / 44.0) * r2 + 1.0;
    let odd = ((r2 * (1.0 / 15_840.0) + 1.0 / 66.0) * r2 + 0.5) * r;
    (even + odd) / (even - odd) * f64::from_bits(rounded.to_bits() << 52)
}

impl RadialUnits {
    /// A column of responses for each unit.
    pub fn apply(&self, rows: MatRef<f64>) -> Mat<f64> {
        let width = self.gains.len();
        let points = Mat::from_fn(rows.nrows(), width, |row, a| rows[(row, a)] * self.gains[a]);
        let centres = Mat::from_fn(self.centres.len(), width, |unit, a| self.centres[unit][a]);
        self.profile.responses(points.as_ref(), centres.as_ref())
    }

    /// Whether it is finite, and made for rows of this width.
    pub(super) fn takes(&self, width: usize) -> bool {
        let fits = |row: &Vec<f64>| row.len() == width && row.iter().all(|x| x.is_finite());
        fits(&self.gains) && self.centres.iter().all(fits)
    }
}

/// The squared distance from each row of `a` to each row of `b`, as ‖a‖² + ‖b‖² − 2·a·b.
pub fn squared_distances(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    let lengths = |rows: MatRef<f64>| -> Vec<f64> {
        rows.row_iter().map(|row| row.iter().map(|x| x * x).sum()).collect()
    };
    let of_a = lengths(a);
    let mut squares = Mat::zeros(a.nrows(), b.nrows());
    matmul(&mut squares, Accum::Replace, a, b.transpose(), -2.0, Par::Seq);
    for (column, of_b) in lengths(b).into_iter().enumerate() {
        for (square, of_a) in squares.col_as_slice_mut(column).iter_mut().zip(&of_a) {
            *square = (*square + of_a + of_b).max(0.0);
        }
    }
    squares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_decay_is_the_exponential() {
        for x in (0..6000).map(|step| f64::from(step) / 100.0) {
            assert!((decay(x) / (-x).exp() - 1.0).abs() < 2e-14, "at {x}");
        }
    }
}
