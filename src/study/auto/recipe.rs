//! The kinds of net that the search tries, and the work that each takes.
//!
//! None stops early. A net that has been trained past its own best is still a good member of a
//! committee, and with a fixed number of epochs the held-out rows stay unseen.

use std::sync::Arc;

use crate::data::Dataset;
use crate::learn::Algorithm;
use crate::net::Activation::{self, Gaussian, Relu, Tansig};
use crate::net::{Layer, Shape, Start};
use crate::scenario::{Plan, Scenario, ScenarioError};

#[derive(Clone, Debug)]
pub struct Recipe {
    hidden: &'static [usize],
    activation: Activation,
    training: Training,
    pub epochs: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Training {
    /// Finds its own weight decay, and fits smooth functions most closely.
    Bayesian,
    /// The same from large weights, which give a net fine detail from the first epoch on.
    Sharp,
    /// These two are for wide nets, where a Gauss-Newton step costs too much. The decay is on the
    /// summed loss, so that it matters less as rows grow more.
    Lbfgs {
        decay: f64,
    },
    Adam {
        decay: f64,
    },
}

use Training::{Adam, Bayesian, Lbfgs, Sharp};

const fn recipe(
    hidden: &'static [usize],
    activation: Activation,
    training: Training,
    epochs: u64,
) -> Recipe {
    Recipe { hidden, activation, training, epochs }
}

const RECIPES: [Recipe; 13] = [
    recipe(&[], Tansig, Bayesian, 10),
    recipe(&[3], Tansig, Bayesian, 60),
    recipe(&[8], Tansig, Bayesian, 80),
    recipe(&[20], Tansig, Bayesian, 100),
    recipe(&[12, 8], Tansig, Bayesian, 150),
    recipe(&[18, 12], Tansig, Bayesian, 80),
    recipe(&[12, 12, 8], Gaussian, Sharp, 60),
    recipe(&[16, 12], Gaussian, Sharp, 60),
    recipe(&[64], Relu, Lbfgs { decay: 0.0 }, 100),
    recipe(&[64], Relu, Lbfgs { decay: 0.1 }, 400),
    recipe(&[48, 32], Relu, Lbfgs { decay: 0.1 }, 400),
    recipe(&[64, 32], Relu, Adam { decay: 1.5 }, 100),
    recipe(&[64, 48], Relu, Adam { decay: 0.0 }, 50),
];

/// Below this many epochs a method that takes one step in each is not worth beginning.
const FEWEST_STEPS: u64 = 40;
const ADAM_RATE: f64 = 0.002;
const STEPS_PER_EPOCH: usize = 40;

/// The recipes for this data, each with no more epochs than `most_work` pays for.
pub fn affordable(data: &Dataset, most_work: f64) -> Vec<Recipe> {
    let shortened = |recipe: Recipe| {
        let epochs = recipe.epochs.min((most_work / recipe.epoch_work(data)) as u64);
        match recipe.training {
            Adam { .. } => Some(Recipe { epochs: epochs.max(1), ..recipe }),
            _ => (epochs >= recipe.epochs.min(FEWEST_STEPS)).then_some(Recipe { epochs, ..recipe }),
        }
    };
    RECIPES.into_iter().filter_map(shortened).collect()
}

fn batch(data: &Dataset) -> usize {
    (data.train.rows() / STEPS_PER_EPOCH).clamp(4, 128)
}

impl Recipe {
    pub fn name(&self) -> String {
        let sizes: Vec<_> = self.hidden.iter().map(usize::to_string).collect();
        let net = if sizes.is_empty() {
            "linear".into()
        } else {
            format!("{} {}", sizes.join("x"), self.activation)
        };
        match self.training {
            Bayesian => format!("{net}, br"),
            Sharp => format!("{net}, br from large weights"),
            Lbfgs { decay: 0.0 } => format!("{net}, lbfgs"),
            Lbfgs { .. } => format!("{net}, lbfgs with decay"),
            Adam { decay: 0.0 } => format!("{net}, adam"),
            Adam { .. } => format!("{net}, adam with decay"),
        }
    }

    /// In operations of the speed that a matrix product reaches. It is an estimate from the sizes
    /// alone, and so the same on every machine.
    pub fn work(&self, data: &Dataset) -> f64 {
        self.epochs as f64 * self.epoch_work(data)
    }

    fn epoch_work(&self, data: &Dataset) -> f64 {
        let layers = self.hidden.iter().map(|&units| Layer { units, activation: self.activation });
        let output = Layer { units: data.codec.output_count(), activation: Activation::Purelin };
        let linear = data.codec.lags().is_some() && !self.hidden.is_empty();
        let Ok(shape) =
            Shape::new(data.codec.feature_count(), layers.chain([output]).collect(), linear)
        else {
            return f64::INFINITY;
        };
        let (rows, weights) = (data.train.rows(), shape.weight_count() as f64);
        let units: usize = self.hidden.iter().sum();
        let pass = rows as f64 * (6.0 * weights + 120.0 * units as f64);
        match self.training {
            Adam { .. } => 1.5 * pass + rows.div_ceil(batch(data)) as f64 * 250.0 * weights,
            Lbfgs { .. } => pass + 300.0 * weights,
            _ => 3.0 * pass + shape.gauss_newton_flops(rows) + 2.0 * weights.powi(3),
        }
    }

    pub fn plan(&self, data: &Arc<Dataset>, seed: u64) -> Result<Plan, ScenarioError> {
        let mut scenario = Scenario::new(data.spec.clone());
        scenario.network.hidden = Some(self.hidden.into());
        scenario.network.activation = Vec::from_iter(self.hidden.first().map(|_| self.activation));
        scenario.network.start = Some(Start::Glorot);
        let mut algorithm = Algorithm::named(match self.training {
            Bayesian | Sharp => "br",
            Lbfgs { .. } => "lbfgs",
            Adam { .. } => "adam",
        })?;
        match self.training {
            Bayesian => {}
            Sharp => {
                let bound = (3.0 / (data.codec.feature_count() as f64).sqrt()).min(1.25);
                scenario.network.start = Some(Start::Uniform(-bound, bound));
                // Gentler damping keeps the first steps from flattening the detail.
                algorithm.set("mu_inc", 3.0)?;
                algorithm.set("mu_dec", 0.3)?;
            }
            Lbfgs { decay } => algorithm.set("decay", decay / data.train.rows() as f64)?,
            Adam { decay } => {
                algorithm.set("lr", ADAM_RATE)?;
                algorithm.set("batch", batch(data) as f64)?;
                algorithm.set("decay", decay / data.train.rows() as f64)?;
            }
        }
        scenario.training.algorithm = Some(algorithm);
        (scenario.training.epochs, scenario.training.seed) = (Some(self.epochs), Some(seed));
        Plan::new(&scenario, data.clone(), &[])
    }
}
