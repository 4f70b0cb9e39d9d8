//! An associative memory, and its ways of recalling a pattern from a cue.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::math::linalg::to_rows;
use crate::math::vector::dot;

/// Recall ends sooner than this, unless a cue lies just between two patterns.
const MOST_SWEEPS: usize = 200;

/// The weights that hold some patterns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    pub recall: Recall,
    /// A row for each value of the answer.
    pub weights: Vec<Vec<f64>>,
    pub biases: Vec<f64>,
}

/// How the units are updated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recall {
    /// Each unit in turn takes the sign of its sum.
    InTurn,
    /// All units at once take their sums, clipped to ±1.
    Together,
    /// The answer takes the signs of W·x, and the cue those of Wᵀ·answer.
    BackAndForth,
}

/// A sum of zero, give or take rounding, decides nothing.
fn sign(sum: f64, undecided: f64) -> f64 {
    if sum.abs() > 1e-9 { sum.signum() } else { undecided }
}

impl Memory {
    fn sums(&self, state: &[f64]) -> Vec<f64> {
        self.weights
            .iter()
            .zip(&self.biases)
            .map(|(weights, bias)| dot(weights, state) + bias)
            .collect()
    }

    /// Updates every unit once, and tells whether any changed.
    pub fn sweep(&self, state: &mut Vec<f64>) -> bool {
        let before = state.clone();
        match self.recall {
            Recall::InTurn => {
                for (unit, weights) in self.weights.iter().enumerate() {
                    state[unit] = sign(dot(weights, state), state[unit]);
                }
            }
            Recall::Together => {
                *state = self.sums(state).into_iter().map(|sum| sum.clamp(-1.0, 1.0)).collect()
            }
            Recall::BackAndForth => {
                let answer = self.answer(state);
                for (at, value) in state.iter_mut().enumerate() {
                    let sum = self.weights.iter().zip(&answer).map(|(row, y)| row[at] * y).sum();
                    *value = sign(sum, *value);
                }
            }
        }
        before.iter().zip(state).any(|(before, now)| (before - *now).abs() > 1e-6)
    }

    /// The ±1 pattern that a state stands for.
    pub fn answer(&self, state: &[f64]) -> Vec<f64> {
        let sums =
            if self.recall == Recall::BackAndForth { self.sums(state) } else { state.to_vec() };
        sums.into_iter().map(|sum| sign(sum, 1.0)).collect()
    }

    /// Sweeps until nothing changes, and gives the pattern that the cue has become.
    pub fn recall_from(&self, mut cue: Vec<f64>) -> Vec<f64> {
        for _ in 0..MOST_SWEEPS {
            if !self.sweep(&mut cue) {
                break;
            }
        }
        self.answer(&cue)
    }

    /// The recalled pattern for each row of cues.
    pub(super) fn predict(&self, cues: MatRef<f64>) -> Mat<f64> {
        let answers: Vec<_> = to_rows(cues).into_iter().map(|cue| self.recall_from(cue)).collect();
        Mat::from_fn(answers.len(), self.weights.len(), |row, at| answers[row][at])
    }

    /// The energy of a state, which no sweep raises.
    pub fn energy(&self, state: &[f64]) -> f64 {
        let sums = self.sums(state);
        match self.recall {
            Recall::InTurn => -0.5 * dot(state, &sums),
            Recall::Together => {
                0.5 * (dot(state, state) - dot(state, &sums) - dot(state, &self.biases))
            }
            Recall::BackAndForth => -dot(&self.answer(state), &sums),
        }
    }

    /// The length of a cue.
    pub(super) fn inputs(&self) -> usize {
        self.weights.first().map_or(0, Vec::len)
    }

    /// Whether its parts fit together and every number is finite.
    pub(super) fn is_sound(&self) -> bool {
        super::is_table(&self.weights)
            && self.biases.len() == self.weights.len()
            && self.biases.iter().all(|bias| bias.is_finite())
            && (self.recall == Recall::BackAndForth || self.inputs() == self.weights.len())
    }
}
