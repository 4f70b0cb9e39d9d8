//! Everything that decides the next epoch. A copy of it is a keyframe to rewind to.

use serde::{Deserialize, Serialize, Serializer};

use super::TrainError;
use super::stability::Stability;
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{Dataset, PerSplit};
use crate::learn::network::blend::Blend;
use crate::learn::{AlgorithmChoice, AnyLearner, Learner, LossKind, Network, Steerable};
use crate::math::linalg::centred;
use crate::math::loss::log_loss;
use crate::math::net::Net;
use crate::math::optim::{Fails, MIN_GAIN, Outcome, SCHEDULE, Schedule, Scheduler, is_gain};
use crate::run::protocol::{BestEpoch, Change, Row, Stop};
use crate::run::scenario::Plan;
use crate::setting::SettingValue;

/// A loss this many times the untrained one has blown up, finite or not.
const BLOW_UP: f64 = 1e3;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub learner: AnyLearner,
    /// As the user set it, which is what a restart begins with.
    pub algorithm: AlgorithmChoice,
    /// Algorithms used before, so that switching back finds their settings.
    pub earlier: Vec<AlgorithmChoice>,
    pub seed: u64,
    pub epoch: u64,
    pub val_fail: Fails,
    /// The scaled training loss above which the run has diverged.
    pub ceiling: f64,
    /// Whether the targets are scaled unequally, so that the scaled loss is another curve.
    pub scaled_differs: bool,
    pub best: Best,
    #[serde(default)]
    pub scheduler: Scheduler,
    #[serde(default)]
    pub stability: Stability,
    /// While the best weights fit the training rows worse than a constant does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<Shortfall>,
}

/// Two scaled losses on the training rows. A few validation rows can favour weights that have learnt
/// nothing, and such weights give way to any that fit better.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shortfall {
    of_constant: f64,
    of_best: f64,
}

impl Shortfall {
    /// What is left of it once weights with this loss are the best.
    fn at(self, of_best: f64) -> Option<Self> {
        (of_best > self.of_constant).then_some(Self { of_best, ..self })
    }

    /// Of an untrained net.
    fn of(learner: &AnyLearner, data: &Dataset) -> Option<Self> {
        let of_best = learner.as_mlp()?.measures().scaled.train?;
        let (deviations, means) = centred(&data.train.targets);
        let of_constant = match learner.loss_kind() {
            LossKind::CrossEntropy => means.iter().map(|&share| share * log_loss(share)).sum(),
            _ => deviations.squared_norm_l2() / (deviations.nrows() * means.len()) as f64,
        };
        Self { of_constant, of_best }.at(of_best)
    }
}

/// The best weights so far.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Best {
    pub at: BestEpoch,
    /// The scaled validation loss, or without validation rows the scaled training loss.
    pub score: f64,
    #[serde(serialize_with = "without_members")]
    pub network: Network,
}

/// The row of the history that a state belongs to.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub step: u64,
    pub branch: u64,
}

/// What an untrained state is made from.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StartingPoint {
    pub algorithm: AlgorithmChoice,
    pub seed: u64,
    /// These two are its [`Place`].
    pub step: u64,
    pub branch: u64,
    #[serde(default)]
    pub scheduler: Scheduler,
}

impl StartingPoint {
    pub fn of(plan: &Plan) -> Self {
        let scheduler = Scheduler::new(plan.schedule, plan.limits.epochs);
        Self { algorithm: plan.algorithm.clone(), seed: plan.seed, step: 0, branch: 0, scheduler }
    }
}

/// A blend's members are large, and both its library and its model have them.
fn without_members<S: Serializer>(network: &Network, out: S) -> Result<S::Ok, S::Error> {
    match network {
        Network::Blend(blend) => {
            Network::Blend(Blend { components: Vec::new(), ..*blend }).serialize(out)
        }
        other => other.serialize(out),
    }
}

impl Best {
    fn of(learner: &AnyLearner, scaled_differs: bool, epoch: u64, place: Place) -> Self {
        let Place { step, branch } = place;
        let measures = learner.measures();
        let losses = measures.losses;
        let [score, loss] =
            [measures.scaled, losses].map(|each| each.deciding().unwrap_or(f64::NAN));
        let criterion = if scaled_differs { score } else { loss };
        let at = BestEpoch { step, branch, epoch, losses, criterion };
        Self { at, score, network: learner.network() }
    }
}

impl State {
    /// Epoch 0.
    pub fn new(
        plan: &Plan,
        StartingPoint { algorithm, seed, step, branch, scheduler }: StartingPoint,
        token: &CancelToken,
    ) -> Result<Self, TrainError> {
        let learner = plan.learner(&algorithm, seed, token)?;
        let gains = plan.data.codec.target_gains();
        let scaled_differs = gains.is_none_or(|gains| gains.iter().any(|&gain| gain != gains[0]));
        let best = Best::of(&learner, scaled_differs, 0, Place { step, branch });
        // A start that is nearly perfect, as --init can give, must not make any step a blow-up.
        let targets = &plan.data.train.targets;
        let no_net = targets.squared_norm_l2() / (targets.nrows() * targets.ncols()).max(1) as f64;
        let untrained = learner.measures().scaled.train.unwrap_or(0.0).max(no_net).max(1e-6);
        let ceiling =
            if learner.loss_kind().is_open_ended() { BLOW_UP * untrained } else { f64::MAX };
        let earlier = Vec::new();
        let state = Self {
            shortfall: Shortfall::of(&learner, &plan.data),
            learner,
            algorithm,
            earlier,
            seed,
            epoch: 0,
            val_fail: Fails::default(),
            ceiling,
            scaled_differs,
            best,
            scheduler,
            stability: Stability::default(),
        };
        if state.has_diverged() {
            return Err(TrainError::StartOverflows);
        }
        Ok(state)
    }

    /// For an untrained state under the same algorithm.
    pub fn starting_point(&self, seed: u64, Place { step, branch }: Place) -> StartingPoint {
        let scheduler = self.scheduler.afresh();
        StartingPoint { algorithm: self.algorithm.clone(), seed, step, branch, scheduler }
    }

    /// Takes one epoch, or says why none can be taken.
    pub fn step(
        &mut self,
        data: &Dataset,
        place: Place,
        token: &CancelToken,
    ) -> Result<Option<Stop>, Cancelled> {
        let in_prelude = self.learner.prelude().is_some();
        match self.learner.step(data, token)? {
            Outcome::MuLimit => return Ok(Some(Stop::Mu)),
            Outcome::NoStep => return Ok(Some(Stop::NoStep)),
            Outcome::Moved | Outcome::Refused => self.epoch += 1,
        }
        if !in_prelude {
            let loss = self.learner.measures().scaled.train.unwrap_or(f64::NAN);
            self.stability.note_epoch(loss);
            self.follow_schedule(loss);
        }
        let score = self.learner.measures().scaled.deciding().unwrap_or(f64::NAN);
        let validates = self.learner.measures().scaled.validation.is_some();
        let lowest = self.best.score;
        let training = self.learner.measures().scaled.train.unwrap_or(f64::NAN);
        let makes_up = self.shortfall.is_some_and(|shortfall| training < shortfall.of_best);
        if score < lowest || makes_up || (!validates && self.learner.keeps_last()) {
            let best = Best::of(&self.learner, self.scaled_differs, self.epoch, place);
            if self.has_diverged() || !best.network.is_sound() {
                return Ok(None);
            }
            self.best = best;
            self.shortfall = self.shortfall.and_then(|shortfall| shortfall.at(training));
        }
        let min_gain = self.learner.get(&MIN_GAIN.name).unwrap_or(0.0);
        let has_gained = !validates || is_gain(score, lowest, min_gain);
        self.val_fail.note(has_gained, !in_prelude && score != lowest);
        Ok(None)
    }

    fn follow_schedule(&mut self, loss: f64) {
        if self.scheduler.schedule == Schedule::Constant
            || !Schedule::suits(self.algorithm.info().settings)
        {
            return;
        }
        let Some(rate) = self.learner.get("lr") else { return };
        let next = self.scheduler.next_rate(self.epoch, rate, loss);
        if next != rate
            && let Ok(learner) = self.learner.steer()
        {
            // A rate below the setting's range stays where it was.
            learner.set("lr", next).ok();
        }
    }

    /// Those of the learner, and the schedule if it has a rate for one.
    pub fn settings(&self) -> Vec<SettingValue> {
        let mut settings = self.learner.settings();
        if Schedule::suits(self.algorithm.info().settings) {
            let value = self.scheduler.schedule.value();
            settings.push(SettingValue { setting: SCHEDULE.clone(), value, held: false });
        }
        settings
    }

    /// The algorithm as it was chosen, but at the rate that it has come to.
    pub fn settings_in_force(&self) -> AlgorithmChoice {
        let mut choice = self.algorithm.clone();
        if let Some(rate) = self.learner.get("lr") {
            // The learner has passed the same check.
            choice.set("lr", rate).ok();
        }
        choice
    }

    /// Takes a blend from its library again, as a checkpoint leaves its members out.
    pub fn rebuild(&mut self, plan: &Plan) -> Result<(), TrainError> {
        self.learner = plan.learner(&self.algorithm, self.seed, &CancelToken::default())?;
        let BestEpoch { step, branch, epoch, .. } = self.best.at;
        self.best = Best::of(&self.learner, self.scaled_differs, epoch, Place { step, branch });
        Ok(())
    }

    pub fn has_diverged(&self) -> bool {
        let measures = self.learner.measures();
        let is_sound =
            measures.scaled.train.is_some_and(|loss| loss.is_finite() && loss <= self.ceiling);
        !is_sound || measures.movement.is_some_and(f64::is_infinite)
    }

    /// Makes a change, or on an error none. A rewind or the next fit replaces the state, and is
    /// not made here.
    pub fn steer(
        &mut self,
        change: &Change,
        plan: &Plan,
        place: Place,
        token: &CancelToken,
    ) -> Result<(), TrainError> {
        if matches!(change, Change::Set { .. } | Change::Switch { .. }) {
            self.stability.note_change(self.settings_in_force(), self.has_diverged());
        }
        match change {
            Change::Set { setting, value } if *setting == SCHEDULE.name => {
                let schedule = Schedule::of_value(SCHEDULE.check(*value)?);
                self.scheduler = Scheduler::new(schedule, self.scheduler.last_epoch);
            }
            Change::Set { setting, value } => {
                self.learner.steer()?.set(setting, *value)?;
                if setting == "lr" {
                    self.scheduler = self.scheduler.afresh();
                }
                // The settings of a prelude are not the algorithm's.
                if self.algorithm.setting(setting).is_ok() {
                    self.algorithm.set(setting, *value)?;
                }
            }
            Change::Hold { setting, held } => {
                self.algorithm.hold(setting, *held)?;
                self.learner.steer()?.hold(setting, *held)?;
            }
            Change::Switch { algorithm } => {
                self.switch(AlgorithmChoice::named(algorithm)?, plan)?
            }
            Change::Limit { setting, value } if setting == "epochs" => {
                self.scheduler.last_epoch = *value as u64;
                return Ok(());
            }
            Change::Restart { seed } => {
                let fresh = Self::new(plan, self.starting_point(*seed, place), token)?;
                let earlier = std::mem::take(&mut self.earlier);
                *self = Self { earlier, stability: self.stability.restarted(), ..fresh };
            }
            Change::BackToBest => {
                self.learner.steer()?.adopt(&self.best.network, &plan.data, token)?;
                self.epoch = self.best.at.epoch;
                self.best.at = BestEpoch { step: place.step, branch: place.branch, ..self.best.at };
            }
            Change::Weight { index, value } => {
                self.set_weight(*index, *value, plan, place, token)?
            }
            // A blend has nothing to lift, and simply ends again.
            Change::Lift => self.learner.steer().into_iter().for_each(Steerable::lift),
            // The search for a step that came to nothing still left its trace, in mu for one.
            Change::Stop(Stop::Mu | Stop::NoStep) => {
                return Ok(self.learner.step(&plan.data, token).map(drop)?);
            }
            Change::Limit { .. }
            | Change::Waive { .. }
            | Change::Rewind { .. }
            | Change::NextFit
            | Change::Stop(_)
            | Change::Threshold(_)
            | Change::Continue => {
                return Ok(());
            }
        }
        // The patience starts afresh, so that the change has time to take effect.
        self.val_fail = Fails::default();
        Ok(())
    }

    /// The edited weights begin a branch, and so are its best.
    fn set_weight(
        &mut self,
        index: usize,
        value: f64,
        plan: &Plan,
        place: Place,
        token: &CancelToken,
    ) -> Result<(), TrainError> {
        let mlp = self.learner.as_mlp().ok_or(TrainError::NoSuchWeight(index))?;
        let mut net = Net { shape: mlp.shape().clone(), weights: mlp.weights().to_vec() };
        *net.weights.get_mut(index).ok_or(TrainError::NoSuchWeight(index))? = value;
        let mut edited = self.clone();
        edited.learner.steer()?.adopt(&Network::Layers(net), &plan.data, token)?;
        edited.best = Best::of(&edited.learner, self.scaled_differs, self.epoch, place);
        if edited.has_diverged() || !edited.best.network.is_sound() {
            return Err(TrainError::WeightBlowsUp(value));
        }
        *self = edited;
        Ok(())
    }

    fn switch(&mut self, next: AlgorithmChoice, plan: &Plan) -> Result<(), TrainError> {
        plan.design.kind.admit(&next)?;
        let same = |known: &&AlgorithmChoice| known.name() == next.name();
        let next = self.earlier.iter().chain([&self.algorithm]).find(same).cloned().unwrap_or(next);
        self.learner.steer()?.switch(&next, &plan.data)?;
        self.scheduler = self.scheduler.afresh();
        if self.has_diverged() {
            // Another algorithm is the user's way out, which no recovery should undo.
            self.stability = Stability::default();
        }
        self.earlier.push(std::mem::replace(&mut self.algorithm, next));
        self.earlier.retain(|earlier| earlier.name() != self.algorithm.name());
        Ok(())
    }

    pub fn row(&self, Place { step, branch }: Place, seconds: f64) -> Row {
        let learner = &self.learner;
        let measures = learner.measures();
        let figures = learner.steering().map(Steerable::figures).unwrap_or_default();
        Row {
            step,
            branch,
            epoch: self.epoch,
            seconds,
            losses: measures.losses,
            scaled: if self.scaled_differs { measures.scaled } else { PerSplit::default() },
            gradient: measures.gradient,
            lr: learner.get("lr"),
            momentum: learner.get("momentum"),
            mu: learner.get("mu"),
            val_fail: measures.losses.validation.map(|_| self.val_fail.0),
            figures: figures.into_iter().map(|(name, v)| (name.into(), v)).collect(),
        }
    }
}
