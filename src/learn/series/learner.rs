//! Trains the nets of a [`SeriesModel`], an epoch at a time.

use std::sync::{Arc, OnceLock};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::rows::{TargetSeries, identification, rows_to_judge_on, rows_to_train_on};
use crate::cancel::{CancelToken, Cancelled, uncancellable};
use crate::data::{Dataset, History, Part, SplitId};
use crate::learn::loss::parts_with_rows;
use crate::learn::{
    AlgorithmChoice, LearnError, Learner, LearnerSpec, LearnerVerdict, LossKind, Measures, Network,
    SeriesModel, Steerable,
};
use crate::math::forecast::{Forecaster, Residuals};
use crate::math::optim::{Objective, Optimizer, Outcome, Point};
use crate::math::stats::{evenly, mean};
use crate::math::system::{Simulator, StructureSearch};
use crate::setting::{SettingError, SettingValue};
use crate::text::counted;

/// The series on which a forecaster's losses are measured.
const MEASURED_SERIES: usize = 50;
/// The newest rows of each on which its training loss is.
const MEASURED_ROWS: usize = 2000;

/// The learner of `narx`, `statespace` and `forecaster`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeriesLearner {
    model: SeriesModel,
    /// For each net of the model. A search has none, and trains its own.
    descents: Vec<NetInTraining>,
    search: Option<StructureSearch>,
    rng: Xoshiro256PlusPlus,
    measures: Measures,
    /// What each forecaster's net learns, which follows from the data.
    #[serde(skip)]
    residuals: Arc<OnceLock<Vec<Residuals>>>,
}

/// Where one net stands, and its optimizer.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NetInTraining {
    point: Point,
    optimizer: Optimizer,
}

impl SeriesLearner {
    /// With a `search`, that trains the nets in place of the spec's algorithm.
    pub(super) fn new(
        model: SeriesModel,
        search: Option<StructureSearch>,
        spec: LearnerSpec,
        token: &CancelToken,
    ) -> Result<Self, LearnError> {
        let descent =
            NetInTraining { point: Point::default(), optimizer: spec.algorithm.optimizer()? };
        let mut learner = Self {
            descents: vec![descent; if search.is_some() { 0 } else { model.nets().len() }],
            model,
            search,
            rng: Xoshiro256PlusPlus::seed_from_u64(spec.seed),
            measures: Measures::default(),
            residuals: Arc::default(),
        };
        learner.take_up_weights(spec.data, token)?;
        Ok(learner)
    }

    /// Of a search: its chosen structures, fitted to more rows.
    pub fn refitted(&self, data: &Dataset) -> Option<Network> {
        let (Some(search), SeriesModel::Simulator(simulator)) = (&self.search, &self.model) else {
            return None;
        };
        let members =
            uncancellable(|token| search.members_for(&identification(&data.train, token)));
        let members = if members.is_empty() { simulator.members.clone() } else { members };
        Some(Network::Series(SeriesModel::Simulator(Simulator { members, ..simulator.clone() })))
    }

    /// Does `work` on a copy of each descent with its net's objective, and keeps the results unless
    /// it is cancelled.
    fn descend(
        &mut self,
        data: &Dataset,
        token: &CancelToken,
        mut work: impl FnMut(&mut NetInTraining, &mut dyn Objective) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        let mut descents = self.descents.clone();
        match &mut self.model {
            SeriesModel::Simulator(Simulator { members, .. }) => {
                let identification = rows_to_train_on(data, token);
                for (descent, system) in descents.iter_mut().zip(members) {
                    work(descent, &mut identification.objective(system))?;
                    system.net.weights.clone_from(&descent.point.weights);
                }
            }
            SeriesModel::Forecasters(all) => {
                let of_target = |(target, forecaster): (usize, &Forecaster)| {
                    let linear = &forecaster.members.linear;
                    Residuals::of(
                        linear,
                        &TargetSeries::of(&data.train, target, linear.season()).series(),
                    )
                };
                let residuals =
                    self.residuals.get_or_init(|| all.iter().enumerate().map(of_target).collect());
                for ((descent, own), residuals) in descents.iter_mut().zip(&*all).zip(residuals) {
                    work(descent, &mut residuals.objective(&own.members.net.shape, token))?;
                }
                for (descent, own) in descents.iter().zip(all) {
                    own.members.net.weights.clone_from(&descent.point.weights);
                }
            }
        }
        self.descents = descents;
        self.measure(data);
        Ok(())
    }

    /// Starts each descent afresh from its net's weights.
    fn take_up_weights(&mut self, data: &Dataset, token: &CancelToken) -> Result<(), Cancelled> {
        for (descent, net) in self.descents.iter_mut().zip(self.model.nets()) {
            descent.point.weights.clone_from(&net.weights);
            descent.optimizer.forget();
        }
        self.measures.movement = None;
        self.descend(data, token, |descent, objective| {
            descent.point = Point::at(descent.point.weights.clone(), objective)?;
            Ok(())
        })
    }

    fn search_on(
        &mut self,
        mut search: StructureSearch,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Outcome, Cancelled> {
        let SeriesModel::Simulator(simulator) = &mut self.model else { return Ok(Outcome::NoStep) };
        if search.is_done() {
            return Ok(Outcome::NoStep);
        }
        search.step(&identification(&data.train, token))?;
        simulator.members = search.members().iter().map(|member| member.best.clone()).collect();
        self.search = Some(search);
        self.measure(data);
        Ok(Outcome::Moved)
    }

    /// The step is taken by now, so these short passes are not left to be cancelled.
    fn measure(&mut self, data: &Dataset) {
        let gains = data.codec.quantities().iter().map(|target| target.scaling().gain);
        let gains: Vec<f64> = gains.collect();
        for (split, part) in parts_with_rows(data) {
            let Some(losses) =
                uncancellable(|token| Ok(self.losses(part, split == SplitId::Train, token)))
            else {
                continue;
            };
            let original = losses.iter().zip(&gains).map(|(loss, gain)| loss * gain * gain);
            self.measures.losses[split] = Some(mean(original));
            self.measures.scaled[split] = Some(mean(losses));
        }
        if let Some(search) = self.search.as_ref().filter(|search| !search.members().is_empty()) {
            // It is shown, but the search has made its own choice of weights.
            let held_out = mean(search.members().iter().map(|member| member.loss));
            self.measures.losses.validation =
                Some(held_out * mean(gains.iter().map(|gain| gain * gain)));
        }
        let gradients = self.descents.iter().map(|own| own.optimizer.gradient_norm(&own.point));
        self.measures.gradient = gradients.reduce(f64::max);
    }

    /// Each target's mean squared error, on the scaled values.
    fn losses(&self, part: &Part, is_training: bool, token: &CancelToken) -> Option<Vec<f64>> {
        let history = part.history.as_ref()?;
        let of_target = |(target, forecaster): (usize, &Forecaster)| {
            if is_training {
                fitted_loss(forecaster, part, target)
            } else {
                forecast_loss(forecaster, history, target)
            }
        };
        let losses: Vec<f64> = match &self.model {
            SeriesModel::Forecasters(all) => all.iter().enumerate().map(of_target).collect(),
            SeriesModel::Simulator(simulator) => {
                let identification = rows_to_judge_on(part, token);
                simulator.losses(identification.data, &identification.stretches)
            }
        };
        (is_training || losses.iter().all(|loss| !loss.is_nan())).then_some(losses)
    }

    fn optimizer(&self) -> Option<&Optimizer> {
        self.descents.first().map(|descent| &descent.optimizer)
    }

    fn change(
        &mut self,
        setting: &str,
        change: impl Fn(&mut Optimizer) -> Result<(), SettingError>,
    ) -> Result<(), SettingError> {
        if self.search.is_some() {
            // A search has no settings, which is what this error says.
            crate::setting::find(&[], setting, "a search")?;
        }
        self.descents.iter_mut().try_for_each(|descent| change(&mut descent.optimizer))
    }
}

/// The mean squared error of one step, on a sample of the series that it was fitted to.
fn fitted_loss(forecaster: &Forecaster, part: &Part, target: usize) -> f64 {
    let linear = &forecaster.members.linear;
    let target_series = TargetSeries::of(part, target, linear.season());
    let series = target_series.series();
    // The first rows lack some of their lags, and are not trained on.
    let reach = linear.autoregression.lags.last().map_or(0, |&lag| lag + 1);
    let mut squares = Vec::new();
    for at in evenly(series.len(), MEASURED_SERIES) {
        let past = series[at].newest(MEASURED_ROWS);
        let pairs = forecaster.members.fitted(past).into_iter().zip(past.values);
        let pairs = pairs.skip(reach.min(past.values.len() / 4));
        squares.extend(pairs.map(|(fitted, value)| (fitted - value).powi(2)));
    }
    mean(squares)
}

/// The mean squared error of forecasts over the horizon, from origins among held-out rows.
fn forecast_loss(forecaster: &Forecaster, history: &History, target: usize) -> f64 {
    let records = &history.records;
    let mut squares = Vec::new();
    for places in history.origins(forecaster.horizon, MEASURED_SERIES) {
        let forecast = records.forecast(forecaster, target, places.clone(), None).values;
        let errors = places.zip(forecast).map(|(at, y)| y - records.outputs[(at, target)]);
        squares.extend(errors.filter(|error| !error.is_nan()).map(|error| error * error));
    }
    mean(squares)
}

impl Learner for SeriesLearner {
    fn step(&mut self, data: &Dataset, token: &CancelToken) -> Result<Outcome, Cancelled> {
        if let Some(search) = self.search.clone() {
            return self.search_on(search, data, token);
        }
        let mut rng = self.rng.clone();
        let mut outcomes = Vec::new();
        let mut movement: f64 = 0.0;
        self.descend(data, token, |NetInTraining { point, optimizer }, objective| {
            let before = point.weights.clone();
            outcomes.push(optimizer.step(point, objective, &mut rng)?);
            movement = movement.max(point.movement_from(&before));
            Ok(())
        })?;
        self.rng = rng;
        // It goes on for as long as any net does.
        let going_on =
            [Outcome::Moved, Outcome::Refused].into_iter().find(|own| outcomes.contains(own));
        self.measures.movement = (going_on == Some(Outcome::Moved)).then_some(movement);
        Ok(going_on.or(outcomes.pop()).unwrap_or(Outcome::NoStep))
    }

    fn measures(&self) -> &Measures {
        &self.measures
    }

    fn network(&self) -> Network {
        Network::Series(self.model.clone())
    }

    fn loss_kind(&self) -> LossKind {
        LossKind::Mse
    }

    /// A forecaster's training loss is not quite what its net minimises.
    fn keeps_last(&self) -> bool {
        matches!(self.model, SeriesModel::Forecasters(_))
            || self.optimizer().is_none_or(Optimizer::keeps_last)
    }

    fn remark(&self) -> Option<String> {
        let (done, all) = self.search.as_ref()?.progress();
        Some(format!("search: {done} of {all} done"))
    }

    fn verdict(&self, _: &Dataset) -> Option<LearnerVerdict> {
        let search = self.search.as_ref().filter(|search| search.is_done())?;
        let members = search.members();
        let votes = |at: &usize| {
            members.iter().filter(|own| own.structure == members[*at].structure).count()
        };
        let usual = &members[(0..members.len()).rev().max_by_key(votes)?].structure;
        let kept = match members.len() {
            1 => format!("kept the best ({usual})"),
            count => format!("kept the median of the {count} best nets (such as {usual})"),
        };
        let tried = counted(search.structure_count(), "recipe");
        Some(LearnerVerdict::new(true, format!("Ranked {tried} by their free runs, and {kept}.")))
    }
}

impl Steerable for SeriesLearner {
    /// A forecaster's net is of use only beside the linear model that it was trained with.
    fn adopt(
        &mut self,
        network: &Network,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<(), Cancelled> {
        let mut next = self.clone();
        match (&mut next.model, network) {
            (SeriesModel::Simulator(own), Network::Series(SeriesModel::Simulator(given))) => {
                own.members.clone_from(&given.members);
                for system in own.members.iter_mut() {
                    identification(&data.train, token).cover(system);
                }
            }
            (SeriesModel::Forecasters(own), Network::Series(SeriesModel::Forecasters(given))) => {
                let pairs = own.iter_mut().zip(given);
                let alike = pairs.filter(|(own, given)| own.members.linear == given.members.linear);
                for (own, given) in alike {
                    own.clone_from(given);
                }
            }
            _ => {}
        }
        next.take_up_weights(data, token)?;
        *self = next;
        Ok(())
    }

    fn switch(&mut self, algorithm: &AlgorithmChoice, _: &Dataset) -> Result<(), LearnError> {
        if self.search.is_some() {
            return Err(LearnError::conflict(
                "a search chooses its own algorithm",
                "use `nntop train --simulate`",
            ));
        }
        let optimizer = algorithm.optimizer()?;
        for descent in &mut self.descents {
            descent.optimizer = optimizer.clone();
        }
        Ok(())
    }

    fn settings(&self) -> Vec<SettingValue> {
        self.optimizer().map(Optimizer::settings).unwrap_or_default()
    }

    fn get(&self, setting: &str) -> Option<f64> {
        self.optimizer()?.get(setting)
    }

    fn set(&mut self, setting: &str, value: f64) -> Result<(), SettingError> {
        self.change(setting, |optimizer| optimizer.set(setting, value))
    }

    fn hold(&mut self, setting: &str, held: bool) -> Result<(), SettingError> {
        self.change(setting, |optimizer| optimizer.hold(setting, held))
    }

    fn lift(&mut self) {
        for descent in &mut self.descents {
            descent.optimizer.lift();
        }
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        self.optimizer().map(Optimizer::figures).unwrap_or_default()
    }
}
