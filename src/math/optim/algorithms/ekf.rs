//! The extended Kalman filter: the weights are a state of covariance C, and each row, with its
//! Jacobian H, is a noisy measurement of them. An epoch is one shuffled pass.
//!
//! ```text
//! K = C·Hᵀ(H·C·Hᵀ + noise·I)⁻¹        w += K·e        C += drift·I − K·H·C
//! ```
//!
//! A row's outputs are absorbed one at a time, which gives the same result without an inverse.
//! Weight decay is P more measurements in the pass, each saying that √(N·decay) times a weight is
//! 0.
//! Singhal and Wu, "Training multilayer perceptrons with the extended Kalman algorithm", 1989.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::batches::shuffled;
use crate::math::optim::settings::DECAY;
use crate::math::vector::{Symmetric, add, dot, scaled};
use crate::setting::{Setting, Step};

const COVARIANCE: Setting = Setting::new(
    "covariance",
    100.0,
    [1e-9, 1e12],
    Step::Decade,
    "How uncertain the weights are at the start",
);
const NOISE: Setting = Setting::new(
    "noise",
    1.0,
    [1e-9, 1e9],
    Step::Ladder,
    "The filter's r: the higher, the less one row moves the weights",
);
const DRIFT: Setting = Setting::new(
    "drift",
    1e-4,
    [0.0, 1e3],
    Step::Decade,
    "The filter's q: uncertainty added after each row",
);

/// Remembers C.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kalman {
    covariance: Symmetric,
}

impl Algorithm for Kalman {
    const INFO: Info = Info {
        name: "ekf",
        aliases: &["kalman"],
        about: "Extended Kalman filter: second-order learning, row by row",
        settings: &[NOISE, DRIFT, COVARIANCE, DECAY],
        patience: 50,
        squared_error_only: true,
        goes_row_by_row: true,
        ..Info::GAUSS_NEWTON
    };
    const STARTING_SETTINGS: &[Setting] = &[COVARIANCE];

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [covariance, noise, drift] = epoch.values([&COVARIANCE, &NOISE, &DRIFT]);
        let mut weights = from.weights().to_vec();
        self.covariance.start_if_stale(weights.len(), covariance);
        let rows = epoch.objective.rows();
        let pull = (epoch.objective.error_count() as f64 * epoch.decay).sqrt();
        let measurements = if pull > 0.0 { rows + weights.len() } else { rows };

        epoch.objective.token().begin(measurements);
        for index in shuffled(measurements, &mut epoch.rng) {
            let mut change = vec![0.0; weights.len()];
            if let Some(weight) = index.checked_sub(rows) {
                let mut slopes = vec![0.0; weights.len()];
                slopes[weight] = pull;
                self.absorb(&slopes, -pull * weights[weight], noise, &mut change);
            } else {
                let (jacobian, errors) = epoch.objective.jacobian(&weights, &[index]);
                for (slopes, error) in jacobian.row_iter().zip(errors) {
                    let slopes: Vec<f64> = slopes.iter().copied().collect();
                    self.absorb(&slopes, error, noise, &mut change);
                }
                self.covariance.add_to_diagonal(drift);
            }
            add(&mut weights, 1.0, &change);
            epoch.objective.token().advance(1)?;
        }
        epoch.evaluate(weights).map(Move::To)
    }
}

impl Kalman {
    /// Takes in one measurement, whose `error` dates from before the weights' `change` so far.
    fn absorb(&mut self, slopes: &[f64], error: f64, noise: f64, change: &mut [f64]) {
        let spread = self.covariance.times(slopes);
        let variance = dot(slopes, &spread).max(0.0) + noise;
        add(change, (error - dot(slopes, change)) / variance, &spread);
        self.covariance.add_products(&spread, &scaled(-0.5 / variance, &spread));
    }
}
