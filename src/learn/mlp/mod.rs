//! The multilayer perceptron: a feed-forward net under any of the optimisers.
//!
//! [`Mlp`] is the learner. `defaults` chooses what the user left open, and
//! `objective` shows the net's loss to the optimiser. `elman` is the same learner with a context.
//! `rehearsal` watches the next epoch before it is taken.

mod defaults;
pub mod elman;
mod objective;
pub mod rehearsal;

use std::borrow::Cow;
use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use self::defaults::choose;
pub(super) use self::objective::NetObjective;
use super::learner::KindDefinition;
use super::loss::parts_with_rows;
use super::network::recurrent::with_context;
use super::{
    AlgorithmChoice, LearnError, Learner, LearnerSpec, LossKind, Measures, Network, Steerable,
};
use crate::cancel::{CancelToken, Cancelled, uncancellable};
use crate::data::{Dataset, Part};
use crate::math::net::{CellRules, Known, Losses, Net, Rows, Shape, Start};
use crate::math::optim::{self, GeneticSearch, Optimizer, Outcome, Point, Signs};
use crate::math::stats::{mean, range};
use crate::setting::{SettingError, SettingValue};
use crate::text::significant;

/// Its entry in the list of kinds.
pub static DEFINITION: KindDefinition = KindDefinition {
    name: "mlp",
    algorithms: || optim::all().collect(),
    choose,
    ..KindDefinition::DEFAULT
};

/// The learner of `--network mlp` and `--network elman`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mlp {
    shape: Shape,
    /// Whether the first layer also takes its own outputs from the row before.
    recurrent: bool,
    point: Point,
    optimizer: Optimizer,
    /// The genetic search, until it has handed over its best weights.
    search: Option<GeneticSearch>,
    rng: Xoshiro256PlusPlus,
    /// Original units per scaled unit, for each output. Empty where that is no fixed rate.
    gains: Vec<f64>,
    measures: Measures,
    /// Each output's error on the measured cells, once it is known. Only limits need it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    noise: Vec<f64>,
    /// Where weights must keep their signs, the `point` holds the parameters behind them.
    #[serde(default, skip_serializing_if = "Signs::are_free")]
    signs: Signs,
}

impl Mlp {
    /// The untrained net of a completed design.
    pub fn new(spec: LearnerSpec, token: &CancelToken) -> Result<Self, LearnError> {
        let LearnerSpec { design, algorithm, data, seed, .. } = spec;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let Net { shape, mut weights } = match spec.init {
            Some(net) => net.clone(),
            None => {
                let start = design.start.unwrap_or(Start::Glorot);
                starting_net(design.shape(data)?, start, data, &mut rng)
            }
        };
        let signs = Signs(data.trends.as_ref().map_or(Vec::new(), |trends| shape.signs(trends)));
        weights = signs.parameters(&signs.imposed(&weights));

        let objective = NetObjective::new(&shape, &data.train, token);
        let (point, losses) = objective.under(&signs, |objective| Point::at(weights, objective));
        let point = point?;
        let mut mlp = Self {
            shape,
            recurrent: design.is_recurrent(),
            point,
            optimizer: algorithm.optimizer()?,
            search: design.genetic.as_ref().map(genetic_search).transpose()?,
            rng,
            gains: data.codec.target_gains().unwrap_or_default(),
            measures: Measures::default(),
            noise: Vec::new(),
            signs,
        };
        mlp.measure(losses, data);
        Ok(mlp)
    }

    /// Finds each split's losses; `training` has the last that the step computed.
    /// The step is taken by now, so these short passes cannot be cancelled.
    fn measure(&mut self, mut training: Option<Losses>, data: &Dataset) {
        training.take_if(|losses| losses.mean != self.point.loss);
        let weights = &self.signs.weights(&self.point.weights);
        let mut state = Vec::new();
        for (split, part) in parts_with_rows(data) {
            let rows = part.as_rows();
            let context =
                self.recurrent.then(|| with_context(&self.shape, weights, rows.inputs, &mut state));
            let rows =
                Rows { inputs: context.as_ref().map_or(rows.inputs, |rows| rows.as_ref()), ..rows };
            let losses = training
                .take()
                .unwrap_or_else(|| uncancellable(|token| self.shape.loss(weights, rows, token)));
            self.measures.scaled[split] = Some(losses.mean);
            let original = if self.gains.is_empty() || part.cells.is_some() {
                let outputs =
                    uncancellable(|token| self.shape.forward(weights, rows.inputs, token));
                LossKind::Mse.of(&outputs, part, &data.codec).original
            } else {
                self.in_original_units(&losses)
            };
            self.measures.losses[split] = Some(original);
        }
        self.measures.gradient = Some(self.optimizer.gradient_norm(&self.point));
    }

    /// The rules of the training rows' cells, under the present noise.
    fn cells<'a>(&self, train: &'a Part) -> Option<Cow<'a, CellRules>> {
        let cells = train.cells.as_ref()?;
        let is_known = self.noise.len() == self.shape.outputs();
        Some(if is_known {
            Cow::Owned(cells.with_noise(&self.noise))
        } else {
            Cow::Borrowed(cells)
        })
    }

    /// How far beyond a limit its value is likely to lie depends on the noise, so the loss follows
    /// that from epoch to epoch.
    fn estimate_noise(&mut self, train: &Part) {
        let Some(cells) = train.cells.as_ref().filter(|cells| cells.has_limits()) else { return };
        let outputs = self.network().predict(train.inputs.as_ref());
        let noise = |output: usize| {
            let rows = (0..train.rows()).filter(|&row| cells.known(row, output) == Known::Exactly);
            let errors = rows.map(|row| outputs[(row, output)] - train.targets[(row, output)]);
            // Without a measured cell the mean is NaN, which `max` turns to 0.
            mean(errors.map(|error| error * error)).max(0.0).sqrt()
        };
        self.noise = (0..outputs.ncols()).map(noise).collect();
        let cells = cells.with_noise(&self.noise);
        let rows = Rows { cells: Some(&cells), ..train.as_rows() };
        self.point = uncancellable(|token| {
            let objective = NetObjective::of_rows(&self.shape, rows, token);
            let weights = self.point.weights.clone();
            objective.under(&self.signs, |objective| Point::at(weights, objective)).0
        });
        // A copy has none of the sums that were kept for the earlier loss.
        self.optimizer = self.optimizer.clone();
    }

    fn in_original_units(&self, losses: &Losses) -> f64 {
        if self.gains.iter().all(|&gain| gain == 1.0) {
            return losses.mean;
        }
        let each = losses.per_output.iter().zip(&self.gains).map(|(mse, gain)| mse * gain * gain);
        each.sum::<f64>() / self.gains.len() as f64
    }
}

fn genetic_search(settings: &BTreeMap<String, f64>) -> Result<GeneticSearch, SettingError> {
    let mut search = GeneticSearch::new();
    for (name, &value) in settings {
        search.set(name, value)?;
    }
    Ok(search)
}

fn starting_net(shape: Shape, start: Start, data: &Dataset, rng: &mut Xoshiro256PlusPlus) -> Net {
    let inputs = &data.train.inputs;
    let mut ranges: Vec<_> = (0..inputs.ncols()).map(|at| range(inputs.col_as_slice(at))).collect();
    ranges.resize(shape.inputs(), (-1.0, 1.0));
    let mut net = Net::start(shape, start, &ranges, rng);
    if net.can_start_from_linear_fit() && data.train.cells.is_none() {
        // A context of zeros gets no part in the fit.
        let mut inputs = inputs.clone();
        inputs.resize_with(inputs.nrows(), ranges.len(), |_, _| 0.0);
        net.start_from_linear_fit(Rows { inputs: inputs.as_ref(), ..data.train.as_rows() });
    }
    net
}

impl Learner for Mlp {
    fn step(&mut self, data: &Dataset, token: &CancelToken) -> Result<Outcome, Cancelled> {
        let before = self.point.weights.clone();
        let cells = self.cells(&data.train);
        let rows = Rows { cells: cells.as_deref(), ..data.train.as_rows() };
        let objective = NetObjective::of_rows(&self.shape, rows, token);
        let (outcome, losses) = objective.under(&self.signs, |objective| match &mut self.search {
            Some(search) => search.step(&mut self.point, objective, &mut self.rng),
            None => self.optimizer.step(&mut self.point, objective, &mut self.rng),
        });
        let outcome = outcome?;
        self.search.take_if(|search| search.is_done());
        self.measures.movement =
            (outcome == Outcome::Moved).then(|| self.point.movement_from(&before));
        if before != self.point.weights {
            let losses = losses.filter(|_| self.noise.is_empty());
            self.estimate_noise(&data.train);
            self.measure(losses, data);
        }
        Ok(outcome)
    }

    fn measures(&self) -> &Measures {
        &self.measures
    }

    fn network(&self) -> Network {
        let net =
            Net { shape: self.shape.clone(), weights: self.signs.weights(&self.point.weights) };
        if self.recurrent { Network::Recurrent(net) } else { Network::Layers(net) }
    }

    fn loss_kind(&self) -> LossKind {
        self.shape.loss_kind().into()
    }

    fn keeps_last(&self) -> bool {
        self.optimizer.keeps_last()
    }

    fn prelude(&self) -> Option<&'static str> {
        self.search.as_ref().map(|_| "genetic search")
    }

    fn remark(&self) -> Option<String> {
        let (_, effective) = self.figures().into_iter().find(|&(name, _)| name == optim::GAMK)?;
        Some(format!("{} effective weights", significant(effective, 3)))
    }
}

impl Steerable for Mlp {
    fn adopt(
        &mut self,
        network: &Network,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<(), Cancelled> {
        let (Network::Layers(net) | Network::Recurrent(net)) = network else { return Ok(()) };
        let objective = NetObjective::new(&self.shape, &data.train, token);
        let weights = self.signs.parameters(&net.weights);
        let (point, losses) =
            objective.under(&self.signs, |objective| Point::at(weights, objective));
        self.point = point?;
        self.noise.clear();
        self.optimizer.forget();
        self.measures.movement = None;
        self.measure(losses, data);
        Ok(())
    }

    fn switch(&mut self, algorithm: &AlgorithmChoice, _: &Dataset) -> Result<(), LearnError> {
        defaults::check_fit(algorithm.info(), &self.shape)?;
        self.optimizer = algorithm.optimizer()?;
        self.search = None;
        self.measures.gradient = Some(self.optimizer.gradient_norm(&self.point));
        Ok(())
    }

    fn settings(&self) -> Vec<SettingValue> {
        let search = self.search.iter().flat_map(GeneticSearch::settings);
        search.chain(self.optimizer.settings()).collect()
    }

    fn get(&self, setting: &str) -> Option<f64> {
        self.optimizer.get(setting)
    }

    fn set(&mut self, setting: &str, value: f64) -> Result<(), SettingError> {
        match &mut self.search {
            Some(search) if search.get(setting).is_some() => search.set(setting, value),
            _ => self.optimizer.set(setting, value),
        }
    }

    fn hold(&mut self, setting: &str, held: bool) -> Result<(), SettingError> {
        self.optimizer.hold(setting, held)
    }

    fn lift(&mut self) {
        self.optimizer.lift();
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        self.optimizer.figures()
    }
}
