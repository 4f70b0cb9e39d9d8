//! Several nets that train side by side, each stopped on its own fold of the training rows, and
//! whose outputs are averaged. Every row then fits most of the members, and none is set aside.

use std::sync::{Arc, OnceLock};

use faer::Mat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::mlp::Mlp;
use super::{
    AlgorithmChoice, LearnError, Learner, LearnerSpec, LearnerVerdict, LossKind, Measures, Network,
    Steerable,
};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{Dataset, FEWEST_TO_SPLIT, Partition, SplitId};
use crate::math::linalg::stacked;
use crate::math::loss::log_loss;
use crate::math::net::Net;
use crate::math::optim::{Fails, MIN_GAIN, Outcome, is_gain};
use crate::math::stats::mean;
use crate::setting::{Setting, SettingError, SettingValue, Step};
use crate::text::counted;

/// The largest committee.
pub const MOST_MEMBERS: usize = 200;
/// A member stops on a tenth to a fifth of the rows.
pub const COMMITTEE_FOLDS: std::ops::RangeInclusive<usize> = 5..=10;

/// Enough to measure how far members differ.
const SPREAD_ROWS: usize = 2000;

const MEMBER_PATIENCE: Setting = Setting::new(
    "member_fail",
    0.0,
    [0.0, 1e15],
    Step::Count,
    "Stop a member after this many epochs with the loss on its fold above its best",
)
.zero_means("off");

/// The learner of `--members`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Committee {
    members: Vec<CommitteeMember>,
    seed: u64,
    patience: u64,
    /// Of the members' best nets together. The validation loss is the mean of theirs.
    measures: Measures,
    /// Each member's rows, which follow from the data and the seed.
    #[serde(skip)]
    folds: Arc<OnceLock<Vec<Dataset>>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CommitteeMember {
    learner: Mlp,
    best: Network,
    at_best: Measures,
    /// Its epochs since the last gain that counted.
    fails: Fails,
    /// Its algorithm found no step, or it blew up.
    is_stuck: bool,
}

/// Far apart, so that neighbouring seeds share no start. The first is the seed itself.
pub fn nth_seed(seed: u64, number: usize) -> u64 {
    seed.wrapping_add(number as u64 * 1_000_003)
}

/// For each member, the training rows split into those that it fits and those that stop it.
pub fn folds(data: &Dataset, members: usize, seed: u64) -> Vec<Dataset> {
    let fold = |member: usize| {
        let of = members.clamp(*COMMITTEE_FOLDS.start(), *COMMITTEE_FOLDS.end());
        let order = data.resampling(nth_seed(seed, member / of));
        let of = of.min(order.unit_count());
        if data.train.rows() < FEWEST_TO_SPLIT || of < 2 {
            return data.restricted(&Partition { fit: order.rows(), ..Partition::default() });
        }
        data.restricted(&order.stopping_fold(member % of, of))
    };
    (0..members).map(fold).collect()
}

impl Committee {
    /// `count` untrained members, each with a seed and a fold of its own.
    pub(super) fn new(
        spec: LearnerSpec,
        count: usize,
        token: &CancelToken,
    ) -> Result<Self, LearnError> {
        let folds = folds(spec.data, count, spec.seed);
        let member = |(number, data)| {
            let spec = LearnerSpec { data, seed: nth_seed(spec.seed, number), ..spec };
            let learner = Mlp::new(spec, token)?;
            let at_best = learner.measures().clone();
            Ok(CommitteeMember {
                best: learner.network(),
                at_best,
                learner,
                fails: Fails::default(),
                is_stuck: false,
            })
        };
        let members = folds.iter().enumerate().map(member).collect::<Result<_, LearnError>>()?;
        let mut committee = Self {
            members,
            seed: spec.seed,
            patience: spec.patience,
            measures: Measures::default(),
            folds: Arc::new(folds.into()),
        };
        committee.measure(spec.data);
        Ok(committee)
    }

    /// The lines of the rows that its members stopped on, and each member's outputs for its own.
    pub fn out_of_fold(&self, data: &Dataset) -> Option<(Vec<u32>, Mat<f64>)> {
        let folds = self.folds.get_or_init(|| folds(data, self.members.len(), self.seed));
        let pairs = self.members.iter().zip(folds);
        let outputs: Vec<_> = pairs
            .map(|(member, fold)| member.best.predict(fold.validation.inputs.as_ref()))
            .collect();
        let lines: Vec<u32> =
            folds.iter().flat_map(|fold| fold.validation.lines.iter().copied()).collect();
        (!lines.is_empty()).then(|| (lines, stacked(&Vec::from_iter(&outputs))))
    }

    /// The loss that it would have on the rows that a single net validates on, had it not trained on
    /// them. None if the split has no such rows.
    ///
    /// A mean's loss is its members' mean loss less their spread about it (Krogh and Vedelsby, "Neural
    /// network ensembles, cross validation, and active learning", 1995). Each of those rows gives the
    /// loss of the members that only stopped on it, and the spread needs no targets.
    pub fn estimated_loss(&self, data: &Dataset) -> Option<f64> {
        let folds = self.folds.get_or_init(|| folds(data, self.members.len(), self.seed));
        let mut sum = 0.0;
        let mut count = 0;
        for (member, Dataset { validation, .. }) in self.members.iter().zip(folds) {
            let is_pooled =
                |&row: &usize| data.held_out.pooled_lines.contains(&validation.lines[row]);
            let part = validation.select(&Vec::from_iter((0..validation.rows()).filter(is_pooled)));
            if !part.is_empty() {
                let outputs = member.best.predict(part.inputs.as_ref());
                sum +=
                    self.loss_kind().of(&outputs, &part, &data.codec).original * part.rows() as f64;
                count += part.rows();
            }
        }
        let of_members = (count > 0).then(|| sum / count as f64)?;
        // A few far rows can swell the spread, and must not make the estimate absurd.
        Some((of_members - self.spread(data)).max(of_members / 2.0))
    }

    /// The members' mean loss if the committee's answers were the truth, less the committee's. It is
    /// taken on inputs that none has met, if there are any.
    fn spread(&self, data: &Dataset) -> f64 {
        let part = if data.test.is_empty() { &data.train } else { &data.test }.sample(SPREAD_ROWS);
        let together = self.network().predict(part.inputs.as_ref());
        let of_member = |member: &CommitteeMember| {
            let alone = member.best.predict(part.inputs.as_ref());
            if self.loss_kind() == LossKind::CrossEntropy {
                let cells = together.col_iter().zip(alone.col_iter());
                let shares = cells.flat_map(|(together, alone)| together.iter().zip(alone.iter()));
                let excess = shares
                    .map(|(&together, &alone)| together * (log_loss(alone) - log_loss(together)));
                return excess.sum::<f64>() / part.rows() as f64;
            }
            let has_units = !data.codec.quantities().is_empty();
            let gap = if has_units {
                data.codec.decode(alone.as_ref()) - data.codec.decode(together.as_ref())
            } else {
                alone - &together
            };
            gap.squared_norm_l2() / (gap.nrows() * gap.ncols()) as f64
        };
        mean(self.members.iter().map(of_member))
    }

    /// Any member would do for what they have in common, such as their settings.
    fn first(&self) -> &Mlp {
        &self.members[0].learner
    }

    fn active_count(&self) -> usize {
        self.members.iter().filter(|member| member.is_active(self.patience)).count()
    }

    fn measure(&mut self, data: &Dataset) {
        let network = self.network();
        for (split, part) in [(SplitId::Train, &data.train), (SplitId::Test, &data.test)] {
            if !part.is_empty() {
                let outputs = network.predict(part.inputs.as_ref());
                self.measures.record(split, self.loss_kind().of(&outputs, part, &data.codec));
            }
        }
        let over_members = |figure: fn(&CommitteeMember) -> Option<f64>| {
            self.members.iter().map(figure).collect::<Option<Vec<f64>>>().map(mean)
        };
        self.measures.losses.validation = over_members(|member| member.at_best.losses.validation);
        self.measures.scaled.validation = over_members(|member| member.at_best.scaled.validation);
        self.measure_steps();
    }

    fn measure_steps(&mut self) {
        let greatest = |figure: fn(&Measures) -> Option<f64>| {
            let each = self.members.iter().filter_map(|member| figure(member.learner.measures()));
            each.filter(|value| value.is_finite()).reduce(f64::max)
        };
        let gradient = greatest(|measures| measures.gradient);
        let movement = greatest(|measures| measures.movement);
        self.measures.gradient = gradient;
        self.measures.movement = movement;
    }

    /// Changes every member, and gives each its full patience again.
    fn change(
        &mut self,
        change: impl Fn(&mut Mlp) -> Result<(), SettingError>,
    ) -> Result<(), SettingError> {
        self.members.iter_mut().try_for_each(|member| change(&mut member.learner))?;
        self.members.iter_mut().for_each(CommitteeMember::reset_patience);
        Ok(())
    }
}

impl CommitteeMember {
    fn is_active(&self, patience: u64) -> bool {
        !self.is_stuck && !self.fails.exhaust(patience)
    }

    fn reset_patience(&mut self) {
        self.fails = Fails::default();
        self.is_stuck = false;
    }

    /// Takes an epoch, and tells whether that gave it new best weights.
    fn step(&mut self, data: &Dataset, token: &CancelToken) -> Result<bool, Cancelled> {
        let is_searching = self.learner.prelude().is_some();
        let outcome = self.learner.step(data, token)?;
        let now = self.learner.measures();
        let has_blown_up = !now.scaled.train.is_some_and(f64::is_finite);
        self.is_stuck = has_blown_up || outcome.is_stuck();
        let losses = now.scaled.validation.zip(self.at_best.scaled.validation);
        let is_better = match losses {
            Some((loss, lowest)) => loss < lowest,
            None => self.learner.keeps_last() || now.scaled.train < self.at_best.scaled.train,
        };
        let is_better = is_better && !has_blown_up;
        let least_gain = self.learner.get(&MIN_GAIN.name).unwrap_or(0.0);
        let has_gained = losses.is_none_or(|(loss, lowest)| is_gain(loss, lowest, least_gain));
        let counts = now.scaled.validation.is_some() && outcome == Outcome::Moved && !is_searching;
        self.fails.note(is_better && has_gained, counts);
        if is_better {
            self.at_best = now.clone();
            self.best = self.learner.network();
        }
        Ok(is_better)
    }
}

impl Learner for Committee {
    fn step(&mut self, data: &Dataset, token: &CancelToken) -> Result<Outcome, Cancelled> {
        if self.active_count() == 0 {
            return Ok(Outcome::NoStep);
        }
        let folds = self.folds.get_or_init(|| folds(data, self.members.len(), self.seed));
        let before = self.members.clone();
        let pairs = self.members.par_iter_mut().zip(folds);
        let active = pairs.filter(|(member, _)| member.is_active(self.patience));
        let improved: Result<Vec<bool>, _> =
            active.map(|(member, fold)| member.step(fold, token)).collect();
        if improved.is_err() {
            self.members = before;
        }
        if improved?.contains(&true) {
            self.measure(data);
        } else {
            self.measure_steps();
        }
        Ok(Outcome::Moved)
    }

    fn measures(&self) -> &Measures {
        &self.measures
    }

    fn network(&self) -> Network {
        let nets = self.members.iter().filter_map(|member| member.best.as_layers());
        Network::Committee(nets.map(Net::clone).collect())
    }

    fn loss_kind(&self) -> LossKind {
        self.first().loss_kind()
    }

    fn keeps_last(&self) -> bool {
        true
    }

    fn prelude(&self) -> Option<&'static str> {
        self.first().prelude()
    }

    fn remark(&self) -> Option<String> {
        Some(format!(
            "{} of {} training",
            self.active_count(),
            counted(self.members.len(), "member")
        ))
    }

    fn verdict(&self, _: &Dataset) -> Option<LearnerVerdict> {
        let members = counted(self.members.len(), "member");
        let how = if self.measures.scaled.validation.is_some() {
            "stopped, each on its own fold"
        } else {
            "converged"
        };
        (self.active_count() == 0)
            .then(|| LearnerVerdict::new(true, format!("All {members} have {how}.")))
    }
}

impl Steerable for Committee {
    /// The committee is always at its best, so each member just goes back to its own.
    fn adopt(&mut self, _: &Network, data: &Dataset, token: &CancelToken) -> Result<(), Cancelled> {
        let folds = self.folds.get_or_init(|| folds(data, self.members.len(), self.seed));
        let mut members = self.members.clone();
        for (member, fold) in members.iter_mut().zip(folds) {
            member.learner.adopt(&member.best, fold, token)?;
            member.reset_patience();
        }
        self.members = members;
        Ok(())
    }

    fn switch(&mut self, algorithm: &AlgorithmChoice, data: &Dataset) -> Result<(), LearnError> {
        self.members.iter_mut().try_for_each(|member| member.learner.switch(algorithm, data))?;
        self.members.iter_mut().for_each(CommitteeMember::reset_patience);
        if self.patience > 0 {
            self.patience = self.patience.max(algorithm.info().patience);
        }
        Ok(())
    }

    fn settings(&self) -> Vec<SettingValue> {
        let mut settings = self.first().settings();
        settings.push(SettingValue {
            setting: MEMBER_PATIENCE,
            value: self.patience as f64,
            held: false,
        });
        settings
    }

    fn get(&self, setting: &str) -> Option<f64> {
        if setting == MEMBER_PATIENCE.name {
            Some(self.patience as f64)
        } else {
            self.first().get(setting)
        }
    }

    fn set(&mut self, setting: &str, value: f64) -> Result<(), SettingError> {
        if setting == MEMBER_PATIENCE.name {
            self.patience = MEMBER_PATIENCE.check(value)? as u64;
            return Ok(());
        }
        self.change(|learner| learner.set(setting, value))
    }

    fn hold(&mut self, setting: &str, held: bool) -> Result<(), SettingError> {
        self.change(|learner| learner.hold(setting, held))
    }

    fn lift(&mut self) {
        for member in &mut self.members {
            member.learner.lift();
            member.reset_patience();
        }
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        self.first().figures()
    }
}
