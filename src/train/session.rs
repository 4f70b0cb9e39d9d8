//! A run as a pure function of its plan and its journal.
//!
//! Every stop is a journal entry too. While entries lie ahead, as in a replay or after a crash,
//! they alone steer, and no stop rule is consulted.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::keyframes::Keyframes;
use super::state::{Best, Place, State};
use super::{TrainError, rules};
use crate::cancel::CancelToken;
use crate::model::Model;
use crate::protocol::{Change, Entry, Row, Stop};
use crate::scenario::{Limits, Plan};

pub struct Session {
    plan: Arc<Plan>,
    progress: Progress,
    journal: Vec<Entry>,
    keyframes: Keyframes,
}

/// All of a session that its plan and journal do not give at once: what a checkpoint holds.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Progress {
    /// The last row of the history.
    pub row: Row,
    pub stop: Option<Stop>,
    pub limits: Limits,
    /// How many journal entries have taken effect.
    applied: usize,
    pub(super) seconds: f64,
    /// The time limit counts from the last restart.
    pub(super) restarted_at: f64,
    /// The best of the branches that were left.
    retired: Option<Best>,
    pub(super) state: State,
}

impl Progress {
    /// The best weights on any branch.
    pub(super) fn best(&self) -> &Best {
        let own = &self.state.best;
        self.retired.as_ref().filter(|retired| retired.score < own.score).unwrap_or(own)
    }

    pub fn milestone(&self) -> crate::protocol::Milestone {
        self.best().at
    }

    pub fn algorithm(&self) -> &'static str {
        self.state.algorithm.name()
    }

    pub fn loss_kind(&self) -> crate::learn::LossKind {
        self.state.learner.loss_kind()
    }

    fn next_place(&self, branches: bool) -> Place {
        Place { step: self.row.step + 1, branch: self.row.branch + u64::from(branches) }
    }
}

impl Session {
    /// A run at epoch 0, whose first row is in [`Self::progress`].
    pub fn new(plan: Arc<Plan>, token: &CancelToken) -> Result<Self, TrainError> {
        let state = State::new(&plan, plan.algorithm.clone(), plan.seed, Place::default(), token)?;
        rules::admit(&plan.limits, &state.learner)?;
        let progress = Progress {
            row: state.row(Place::default(), 0.0),
            stop: None,
            limits: plan.limits,
            applied: 0,
            seconds: 0.0,
            restarted_at: 0.0,
            retired: None,
            state,
        };
        Ok(Self { plan, progress, journal: Vec::new(), keyframes: Keyframes::default() })
    }

    /// A run from its checkpoint. The journal may reach further.
    pub fn restore(
        plan: Arc<Plan>,
        progress: Progress,
        journal: Vec<Entry>,
    ) -> Result<Self, TrainError> {
        let (kind, trained) = (plan.design.kind, progress.state.learner.kind());
        if kind != trained {
            let (kind, trained) = (kind.name(), trained.name());
            return Err(TrainError::Refused(format!(
                "the run trained `{trained}`, but its scenario now says `{kind}`; change that back"
            )));
        }
        let rewinds_forward =
            |e: &Entry| matches!(e.change, Change::Rewind { step } if step >= e.step);
        if progress.applied > journal.len()
            || !journal.is_sorted_by_key(|entry| entry.step)
            || journal.iter().any(rewinds_forward)
        {
            return Err(TrainError::Refused("the journal does not fit the checkpoint".into()));
        }
        Ok(Self { plan, progress, journal, keyframes: Keyframes::default() })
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

    pub fn shared_plan(&self) -> Arc<Plan> {
        self.plan.clone()
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub fn journal(&self) -> &[Entry] {
        &self.journal
    }

    /// The entries that have taken effect.
    pub fn past(&self) -> &[Entry] {
        &self.journal[..self.progress.applied]
    }

    pub fn is_catching_up(&self) -> bool {
        self.progress.applied < self.journal.len()
    }

    /// Why training has ended, if it has and the journal holds no more.
    pub fn ended(&self) -> Option<Stop> {
        self.progress.stop.filter(|_| !self.is_catching_up())
    }

    pub fn model(&self) -> Model {
        Model::new(self.plan.data.codec.clone(), self.progress.best().network.clone())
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
        let stalled = self.progress.state.step(&self.plan.data, place, token)?;
        self.progress.seconds += clock();
        match stalled {
            Some(stop) => self.end(stop),
            None => self.write_row(place),
        }
        Ok(stalled.is_none())
    }

    /// Ends training if a stop rule holds.
    pub fn apply_rules(&mut self) {
        if self.progress.stop.is_none()
            && !self.is_catching_up()
            && let Some(stop) = rules::fired(&self.progress)
        {
            self.end(stop);
        }
    }

    /// Ends training here, whatever the journal held further on.
    pub fn end(&mut self, stop: Stop) {
        self.journal.truncate(self.progress.applied);
        self.journal.push(Entry { step: self.progress.row.step + 1, change: Change::Stop(stop) });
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
            return Err(TrainError::Refused("a replay takes no changes until it has ended".into()));
        }
        let before = self.progress.clone();
        let mut rows = Vec::new();
        for change in changes {
            self.journal.push(Entry { step: self.progress.row.step + 1, change: change.clone() });
            match self.enact(change, token) {
                Ok(wrote) => rows.extend(wrote.then(|| self.progress.row.clone())),
                Err(error) => {
                    self.journal.truncate(before.applied);
                    self.progress = before;
                    return Err(error);
                }
            }
        }
        Ok(rows)
    }

    fn enact(&mut self, change: &Change, token: &CancelToken) -> Result<bool, TrainError> {
        let place = self.progress.next_place(change.branches());
        let retiring = change.branches().then(|| self.progress.best().clone());
        self.progress.state.steer(change, &self.plan, place, token)?;
        match *change {
            Change::Limit { ref knob, value } => {
                self.progress.limits.set(knob, value)?;
                rules::admit(&self.progress.limits, &self.progress.state.learner)?;
            }
            Change::Restart { .. } => self.progress.restarted_at = self.progress.seconds,
            Change::Rewind { step } if step >= place.step => {
                return Err(TrainError::Refused(format!("the history has no step {step}")));
            }
            Change::Rewind { step } => {
                self.progress.state =
                    self.keyframes.recompute(step, &self.plan, self.past(), token)?;
            }
            Change::Stop(stop) => self.progress.stop = Some(stop),
            Change::Continue => self.progress.stop = None,
            _ => {}
        }
        self.progress.applied += 1;
        if retiring.is_some() {
            (self.progress.retired, self.progress.stop) = (retiring, None);
            self.progress.row = self.progress.state.row(place, self.progress.seconds);
        }
        Ok(change.branches())
    }

    fn write_row(&mut self, place: Place) {
        self.progress.row = self.progress.state.row(place, self.progress.seconds);
        self.keyframes.offer(place.step, &self.progress.state);
    }

    /// Trains to the end with nobody steering, and shows `observe` each new row.
    pub fn run_to_end(
        &mut self,
        token: &CancelToken,
        mut observe: impl FnMut(&Row),
    ) -> Result<Stop, TrainError> {
        let mut clock = stopwatch();
        loop {
            self.apply_rules();
            if let Some(stop) = self.ended() {
                return Ok(stop);
            }
            token.check()?;
            if self.advance(&mut clock, token)? {
                observe(&self.progress.row);
            }
        }
    }
}

/// A clock that gives the seconds since it was last asked.
pub fn stopwatch() -> impl FnMut() -> f64 + Send {
    let mut last = std::time::Instant::now();
    move || {
        let now = std::time::Instant::now();
        (now - std::mem::replace(&mut last, now)).as_secs_f64()
    }
}
