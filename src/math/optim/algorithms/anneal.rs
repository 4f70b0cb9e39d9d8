//! Simulated annealing: an epoch offers each weight in turn a Gaussian change, and accepts it if
//! the loss falls, or else with probability exp(−ΔE/T). T is `temperature` times the loss at the
//! start, and cools after each epoch.
//! Kirkpatrick, Gelatt and Vecchi, "Optimization by simulated annealing", 1983.

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::settings::{DECAY, fraction};
use crate::setting::{Setting, Step};

const TEMPERATURE: Setting = Setting::new(
    "temperature",
    0.1,
    [1e-30, 1e3],
    Step::Ladder,
    "The rise that is readily accepted, as a share of the first loss",
)
.adapting();
const COOLING: Setting = fraction("cooling", 0.9, "Multiplies the temperature after each epoch");
const SPREAD: Setting = Setting::new(
    "spread",
    0.1,
    [1e-9, 100.0],
    Step::Ladder,
    "The standard deviation of a weight's random change",
);

/// Remembers the cost at the start, which gives the temperature its units.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Anneal {
    first_cost: Option<f64>,
}

impl Algorithm for Anneal {
    const INFO: Info = Info {
        name: "anneal",
        aliases: &["annealing"],
        about: "Simulated annealing: random changes, no gradient; slow but can leave a local minimum",
        settings: &[TEMPERATURE, COOLING, SPREAD, DECAY],
        // A flat place is no reason to stop a method that does not follow the slope.
        min_grad: 0.0,
        patience: 200,
        epochs: 1000,
        ..Info::FIRST_ORDER
    };

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let [temperature, cooling, spread] = epoch.values([&TEMPERATURE, &COOLING, &SPREAD]);
        let absolute_temperature = temperature * *self.first_cost.get_or_insert(from.cost);
        let mut weights = from.weights().to_vec();
        let mut cost = from.cost;
        for (at, &before) in from.weights().iter().enumerate() {
            weights[at] += spread * epoch.rng.sample::<f64, _>(StandardNormal);
            let attempt = epoch.cost(&weights)?;
            if attempt < cost
                || epoch.rng.random::<f64>() < ((cost - attempt) / absolute_temperature).exp()
            {
                cost = attempt;
            } else {
                weights[at] = before;
            }
        }
        epoch.settings.adapt(&TEMPERATURE, temperature * cooling);
        if weights == from.weights() {
            Ok(Move::Refused)
        } else {
            epoch.evaluate(weights).map(Move::To)
        }
    }
}
