//! A run as a pure function of its plan and its journal.
//!
//! Every stop is a journal entry too. While entries lie ahead, as in a replay or after a crash,
//! they alone steer, and no stop rule is consulted.
//!
//! A cross-validation is one run too. Each fold is a branch of its history, and so is the final
//! fit.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::keyframes::{Keyframes, Trail};
use super::progress::{FinishedFold, Progress};
use super::speed::Speed;
use super::state::{Place, StartingPoint, State};
use super::{TrainError, rules};
use crate::cancel::CancelToken;
use crate::learn::{AlgorithmChoice, AnyLearner};
use crate::model::{Answers, Model, Shuffles};
use crate::run::protocol::{Change, JournalEntry, Row, Stop};
use crate::run::scenario::Plan;

/// An epoch that is nearly done may run this far over the limit on time.
const LEEWAY_SECONDS: f64 = 0.5;

/// A run in memory: its plan, how far it has come, and the journal of changes that led there.
#[derive(Clone)]
pub struct Session {
    plan: Arc<Plan>,
    /// Of the fold under way, if any is.
    fold_plan: Option<Arc<Plan>>,
    progress: Progress,
    journal: Vec<JournalEntry>,
    keyframes: Keyframes,
    speed: Speed,
}

impl Session {
    /// A run at epoch 0, whose first row is in [`Self::progress`].
    pub fn new(plan: Arc<Plan>, token: &CancelToken) -> Result<Self, TrainError> {
        let fold_plan = plan.of_fold(0)?.map(Arc::new);
        let state =
            State::new(fold_plan.as_ref().unwrap_or(&plan), StartingPoint::of(&plan), token)?;
        rules::check_applicable(&plan.limits, &state.learner)?;
        let progress = Progress {
            row: state.row(Place::default(), 0.0),
            stop: None,
            limits: plan.limits,
            applied: 0,
            seconds: 0.0,
            restarted_at: 0.0,
            retired: None,
            state,
            folds: Vec::new(),
            origin: None,
        };
        Ok(Self {
            plan,
            fold_plan,
            progress,
            journal: Vec::new(),
            keyframes: Keyframes::default(),
            speed: Speed::default(),
        })
    }

    /// A run from its checkpoint. The journal may reach further.
    pub fn restore(
        plan: Arc<Plan>,
        mut progress: Progress,
        journal: Vec<JournalEntry>,
    ) -> Result<Self, TrainError> {
        let planned = plan.design.kind.name();
        let trained = progress.state.learner.kind().name();
        if planned != trained {
            return Err(TrainError::KindChanged { trained, planned });
        }
        if plan.library.is_some() {
            progress.retired = None;
            progress.state.rebuild(&plan)?;
        }
        let rewinds_forward =
            |e: &JournalEntry| matches!(e.change, Change::Rewind { step } if step >= e.step);
        if progress.applied > journal.len()
            || !journal.is_sorted_by_key(|entry| entry.step)
            || journal.iter().any(rewinds_forward)
        {
            return Err(TrainError::JournalMismatch);
        }
        let fold_plan = plan.of_fold(progress.folds.len())?.map(Arc::new);
        // A checkpoint of an earlier format does not have it.
        if progress.state.scheduler.last_epoch == 0 {
            progress.state.scheduler.last_epoch = progress.limits.epochs;
        }
        Ok(Self {
            plan,
            fold_plan,
            progress,
            journal,
            keyframes: Keyframes::default(),
            speed: Speed::default(),
        })
    }

    /// The same run, less the earlier states that only make a rewind quick.
    pub fn without_keyframes(self) -> Self {
        Self { keyframes: Keyframes::default(), ..self }
    }

    /// The same run, under a plan that differs only in its names.
    pub fn with_plan(self, plan: Arc<Plan>) -> Self {
        Self { plan, ..self }
    }

    /// The same run at epoch 0, with a journal that leads to where this one stands and ends there.
    pub fn replayed(mut self, token: &CancelToken) -> Result<Self, TrainError> {
        while self.is_catching_up() {
            self.advance(&mut || 0.0, token)?;
        }
        if self.ended().is_none() {
            self.end(Stop::User);
        }
        Ok(Self { journal: self.journal, ..Self::new(self.plan, token)? })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The plan of the fit under way: that of a fold, or else the run's own.
    pub fn present_plan(&self) -> &Plan {
        self.fold_plan.as_ref().unwrap_or(&self.plan)
    }

    /// The fold under way, counted from 1, and how many there are in all the repeats.
    pub fn fold(&self) -> Option<(usize, usize)> {
        let fits = self.plan.cross_validation?.fits();
        self.fold_plan.as_ref().map(|_| (self.progress.folds.len() + 1, fits))
    }

    pub fn shared_plan(&self) -> Arc<Plan> {
        self.plan.clone()
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub fn journal(&self) -> &[JournalEntry] {
        &self.journal
    }

    /// The entries that have taken effect.
    pub fn past(&self) -> &[JournalEntry] {
        &self.journal[..self.progress.applied]
    }

    pub fn is_catching_up(&self) -> bool {
        self.progress.applied < self.journal.len()
    }

    /// Why training has ended, if it has and the journal holds no more.
    pub fn ended(&self) -> Option<Stop> {
        let ends_the_run = |stop: &Stop| self.fold_plan.is_none() || *stop == Stop::User;
        self.progress.stop.filter(ends_the_run).filter(|_| !self.is_catching_up())
    }

    /// To the limits on epochs and time, of this fit and any that follow it, at the present speed.
    pub fn seconds_left(&self) -> Option<u64> {
        let Progress { limits, row, seconds, restarted_at, .. } = &self.progress;
        let each = self.speed.seconds_per_epoch()?;
        let time = rules::seconds_for_a_fit(limits, &self.plan).unwrap_or(f64::INFINITY);
        let of_this = (limits.epochs.saturating_sub(row.epoch) as f64 * each)
            .min(time - (seconds - restarted_at));
        let later_fits = self.fold().map_or(0, |(fold, folds)| folds + 1 - fold);
        let of_later = later_fits as f64 * (limits.epochs as f64 * each).min(time);
        Some((of_this + of_later).ceil() as u64)
    }

    /// Of a committee: the loss that it would have on a single net's validation rows, had it not met
    /// them.
    pub fn estimated_loss(&self) -> Option<f64> {
        let AnyLearner::Committee(committee) = &self.progress.state.learner else { return None };
        committee.estimated_loss(&self.present_plan().data)
    }

    pub fn model(&self) -> Model {
        Model::new(&self.present_plan().data, self.progress.best().network.clone())
    }

    /// The threshold that the user last set while the run was open, if any.
    pub fn threshold(&self) -> Option<f64> {
        self.past().iter().rev().find_map(|entry| match entry.change {
            Change::Threshold(threshold) => Some(threshold),
            _ => None,
        })
    }

    /// The algorithm that found the best weights, which may be on an earlier branch.
    pub fn algorithm_of_best(&self) -> &'static str {
        let mut step = self.progress.best_epoch().step;
        for entry in self.past().iter().rev() {
            match &entry.change {
                _ if entry.step > step => {}
                Change::Rewind { step: source } => step = *source,
                Change::Switch { algorithm }
                    if let Ok(known) = AlgorithmChoice::named(algorithm) =>
                {
                    return known.name();
                }
                _ => {}
            }
        }
        self.plan.algorithm.name()
    }

    /// The run as if the branches that were left had never been.
    pub(super) fn present_branch(&self) -> Self {
        Self {
            plan: self.plan.clone(),
            fold_plan: self.fold_plan.clone(),
            progress: Progress { retired: None, ..self.progress.clone() },
            journal: self.journal.clone(),
            keyframes: Keyframes::default(),
            speed: self.speed,
        }
    }

    /// What any earlier state of the fit under way can be recomputed from.
    pub(super) fn trail(&self) -> Trail {
        let plan = self.fold_plan.as_ref().unwrap_or(&self.plan).clone();
        Trail {
            origin: self.progress.origin.clone().unwrap_or_else(|| StartingPoint::of(&plan)),
            plan,
            journal: self.past().to_vec(),
            keyframes: self.keyframes.clone(),
        }
    }

    /// Does the next thing: a journal entry that is due, or else an epoch. True if that wrote a
    /// row. `clock` gives the seconds since it was last asked.
    pub fn advance(
        &mut self,
        clock: &mut dyn FnMut() -> f64,
        token: &CancelToken,
    ) -> Result<bool, TrainError> {
        let place = self.progress.next_place(false);
        if let Some(entry) =
            self.journal.get(self.progress.applied).filter(|e| e.step <= place.step)
        {
            return self.enact(&entry.change.clone(), token);
        }
        if self.progress.stop.is_some() && self.fold_plan.is_some() {
            return self.change(&[Change::NextFit], token).map(|_| true);
        }
        let plan = self.fold_plan.as_ref().unwrap_or(&self.plan);
        let in_time = token.until(self.deadline());
        let stepped = self.progress.state.step(&plan.data, place, &in_time);
        let stalled = in_time.unless_late(stepped)?.unwrap_or(Some(Stop::Time));
        let seconds = clock();
        self.progress.seconds += seconds;
        self.speed.note_epoch(seconds);
        match stalled {
            Some(stop) => self.end(stop),
            None => self.write_row(place),
        }
        Ok(stalled.is_none())
    }

    /// When an epoch that begins now is to be given up, for the limit on time. A replay gives none up.
    fn deadline(&self) -> Option<Instant> {
        let allowed = rules::seconds_for_a_fit(&self.progress.limits, &self.plan)?;
        let spent = self.progress.seconds - self.progress.restarted_at;
        let left = Duration::try_from_secs_f64((allowed - spent).max(0.0) + LEEWAY_SECONDS).ok()?;
        Instant::now().checked_add(left).filter(|_| !self.is_catching_up())
    }

    /// Ends training if a stop rule holds.
    pub fn apply_rules(&mut self) {
        if self.progress.stop.is_none()
            && !self.is_catching_up()
            && let Some(stop) = rules::first_holding(&self.progress, &self.plan)
        {
            self.end(stop);
        }
    }

    /// Ends training here, whatever the journal held further on.
    pub fn end(&mut self, stop: Stop) {
        self.journal.truncate(self.progress.applied);
        self.record(Change::Stop(stop));
        self.progress.applied += 1;
        self.progress.stop = Some(stop);
    }

    /// Makes live changes and records them: all, or on an error none. Gives the rows they wrote.
    pub fn change(
        &mut self,
        changes: &[Change],
        token: &CancelToken,
    ) -> Result<Vec<Row>, TrainError> {
        if self.is_catching_up() {
            return Err(TrainError::Replaying);
        }
        let before = self.progress.clone();
        let mut rows = Vec::new();
        for change in changes {
            self.record(change.clone());
            match self.enact(change, token) {
                Ok(true) => rows.push(self.progress.row.clone()),
                Ok(false) => {}
                Err(error) => {
                    self.journal.truncate(before.applied);
                    self.progress = before;
                    return Err(error);
                }
            }
        }
        Ok(rows)
    }

    fn record(&mut self, change: Change) {
        self.journal.push(JournalEntry { step: self.progress.row.step + 1, change });
    }

    /// Makes the journal's next change. True if that wrote a row.
    fn enact(&mut self, change: &Change, token: &CancelToken) -> Result<bool, TrainError> {
        let place = self.progress.next_place(change.branches());
        let leaves_branch = change.branches() && *change != Change::NextFit;
        let retiring = leaves_branch.then(|| self.progress.best().clone());
        let plan = self.fold_plan.as_ref().unwrap_or(&self.plan);
        self.progress.state.steer(change, plan, place, token)?;
        match *change {
            Change::Limit { ref setting, value } => {
                self.progress.limits.set(setting, value)?;
                rules::check_applicable(&self.progress.limits, &self.progress.state.learner)?;
            }
            Change::Waive { ref setting } => self.progress.limits.set(setting, 0.0)?,
            Change::Restart { .. } => self.progress.restarted_at = self.progress.seconds,
            Change::Rewind { step } => {
                let trail = self.trail();
                if !(trail.origin.step..place.step).contains(&step) {
                    return Err(TrainError::NoSuchStep(step));
                }
                self.progress.state = trail.state_at(step, token)?;
            }
            Change::NextFit => self.begin_next_fit(place, token)?,
            Change::Stop(stop) => self.progress.stop = Some(stop),
            Change::Continue => self.progress.stop = None,
            Change::Threshold(threshold) => {
                let outcome = self.model().codec.decide_by(None, Some(threshold));
                outcome.map_err(|error| TrainError::Threshold(error.to_string()))?;
            }
            _ => {}
        }
        self.progress.applied += 1;
        if change.branches() {
            self.progress.retired = retiring;
            self.progress.stop = None;
            self.progress.row = self.progress.state.row(place, self.progress.seconds);
        }
        Ok(change.branches())
    }

    /// Changes nothing if it fails.
    fn begin_next_fit(&mut self, place: Place, token: &CancelToken) -> Result<(), TrainError> {
        let finished = self.fold_plan.as_ref().ok_or(TrainError::JournalMismatch)?;
        let model = self.model();
        let answers = Answers::of_fold(&model, &finished.data);
        let shuffles = Shuffles::of_fold(&model, &finished.data, &self.plan.data.codec);
        let stopped_early = !finished.data.validation.is_empty();
        let fold_plan = self.plan.of_fold(self.progress.folds.len() + 1)?.map(Arc::new);
        let origin = self.progress.state.starting_point(self.progress.state.seed, place);
        let state = State::new(fold_plan.as_ref().unwrap_or(&self.plan), origin.clone(), token)?;

        let progress = &mut self.progress;
        let best_epoch = progress.best_epoch().epoch;
        progress.folds.push(Arc::new(FinishedFold::new(best_epoch, answers, shuffles)));
        progress.state = state;
        progress.origin = Some(origin);
        progress.restarted_at = progress.seconds;
        // The final fit has no rows to stop on, so it trains for as long as a typical fold did.
        if fold_plan.is_none() && stopped_early {
            let mut epochs: Vec<u64> = progress.folds.iter().map(|fold| fold.best_epoch).collect();
            epochs.sort_unstable();
            progress.limits.epochs = epochs[epochs.len() / 2];
        }
        self.fold_plan = fold_plan;
        self.keyframes = Keyframes::default();
        Ok(())
    }

    fn write_row(&mut self, place: Place) {
        self.progress.row = self.progress.state.row(place, self.progress.seconds);
        self.keyframes.offer(place.step, &self.progress.state);
    }

    /// Trains to the end with nobody steering, and shows `observe` each new row, until it breaks.
    pub fn run_to_end(
        &mut self,
        token: &CancelToken,
        mut observe: impl FnMut(&Row) -> ControlFlow<()>,
    ) -> Result<Stop, TrainError> {
        let mut clock = stopwatch();
        loop {
            self.apply_rules();
            if let Some(stop) = self.ended() {
                return Ok(stop);
            }
            token.check()?;
            if self.advance(&mut clock, token)? && observe(&self.progress.row).is_break() {
                self.end(Stop::User);
            }
        }
    }
}

/// A clock that gives the seconds since it was last asked.
pub fn stopwatch() -> impl FnMut() -> f64 + Send {
    let mut last = Instant::now();
    move || {
        let now = Instant::now();
        (now - std::mem::replace(&mut last, now)).as_secs_f64()
    }
}
