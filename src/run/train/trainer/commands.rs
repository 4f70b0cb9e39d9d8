//! What each command does to a trainer.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::{COMMAND_BACKLOG, Pace, Recorder, Trainer};
use crate::math::optim::Schedule;
use crate::run::protocol::{Change, Command, Event, InsideQuery, Phase, Refusal, Stop};
use crate::run::train::viewers::ViewerId;
use crate::run::train::{TrainError, inside, rate_race, recall, rules};

impl<R: Recorder> Trainer<R> {
    pub(super) fn answer(&mut self, id: ViewerId, command: Command) {
        match command {
            Command::Recall { step } => return self.recall(id, step),
            Command::Inside(query) => return self.look_inside(id, query),
            Command::Preset => self.viewers.tell(id, Event::Preset(self.preset())),
            _ => {}
        }
        let outcome =
            if command == Command::RaceRates { self.race_rates(id) } else { self.obey(&command) };
        self.viewers.mark_behind(true);
        self.publish(COMMAND_BACKLOG);
        self.viewers.tell(id, Event::Reply(outcome));
        if command == Command::Detach {
            self.viewers.remove(id);
        }
    }

    fn race_rates(&mut self, id: ViewerId) -> Result<(), Refusal> {
        let Some(viewer) = self.viewers.queue(id) else { return Ok(()) };
        let race = rate_race::begin(&self.session, viewer);
        self.race = Some(race.map_err(|error| Refusal::Invalid(error.to_string()))?);
        Ok(())
    }

    fn recall(&mut self, id: ViewerId, step: u64) {
        let Some(viewer) = self.viewers.queue(id) else { return };
        let request = recall::RecallRequest {
            step: step.min(self.session.progress().row.step),
            trail: self.session.trail(),
            snapshotter: self.presenter.snapshotter(&self.session),
            viewer,
        };
        self.recall.get_or_insert_with(recall::serve).send(request).ok();
    }

    fn look_inside(&mut self, id: ViewerId, query: InsideQuery) {
        let Some(viewer) = self.viewers.queue(id) else { return };
        let snapshotter = self.presenter.snapshotter(&self.session);
        let request = inside::Request::new(query, &self.session, snapshotter);
        self.inside.get_or_insert_with(inside::serve).send((request, viewer)).ok();
    }

    /// Carries out a command, and returns once it has taken effect and is on disk.
    pub fn obey(&mut self, command: &Command) -> Result<(), Refusal> {
        if matches!(command, Command::Detach | Command::Preset) || !command.is_answered() {
            return Ok(());
        }
        let was = self.phase();
        loop {
            self.remote.token.reset();
            match self.carry_out(command) {
                Ok(()) => break,
                // With nothing waiting, the interruption was this command's own, arriving late.
                Err(error) if error.is_cancelled() && self.inbox.is_empty() => {}
                Err(error) => return Err(Refusal::Invalid(error.to_string())),
            }
        }
        if was != Phase::Training {
            self.restart_clock();
        }
        self.session.apply_rules();
        // While training goes on, the journal is enough: the next checkpoint is near.
        if was != Phase::Training || self.phase() != was {
            self.save();
        } else if let Err(error) = self.recorder.journal(&self.session) {
            self.fail(error.to_string());
        }
        self.trouble.clone().map(Refusal::Unsaved).map_or(Ok(()), Err)
    }

    fn carry_out(&mut self, command: &Command) -> Result<(), TrainError> {
        match *command {
            Command::Set(ref pairs) => self.set(pairs)?,
            Command::Adopt(ref pairs) => {
                self.race = None;
                self.lift()?;
                self.set(pairs)?;
                self.mode.paused = false;
            }
            Command::Hold { ref setting, held } => {
                self.change(&[Change::Hold { setting: setting.clone(), held }])?;
            }
            Command::Pause => self.mode.paused = true,
            Command::Resume => {
                self.lift()?;
                self.mode.paused = false;
            }
            Command::Step => {
                self.lift()?;
                self.mode.paused = true;
                self.restart_clock();
                self.advance()?;
            }
            Command::Restart { new_weights } => {
                let seed = self.next_seed(new_weights)?;
                self.mode.paused = self.phase() == Phase::Paused;
                let waived = rules::waived(self.session.past(), self.session.plan()).into_iter();
                let restored = waived.map(|(setting, value)| Change::Limit { setting, value });
                self.change(&Vec::from_iter(restored.chain([Change::Restart { seed }])))?;
            }
            Command::Rewind { step } => {
                if self.presenter.timeline.lineage.epoch_of(step).is_none() {
                    return Err(TrainError::AbandonedBranch);
                }
                self.change(&[Change::Rewind { step }])?;
                self.mode.paused = true;
            }
            Command::Weight { index, value } => {
                self.change(&[Change::Weight { index, value }])?;
                self.mode.paused = true;
            }
            Command::Stop if self.session.ended().is_none() => self.session.end(Stop::User),
            Command::Stop
            | Command::Detach
            | Command::Preset
            | Command::RaceRates
            | Command::Detail(_)
            | Command::Inside(_)
            | Command::Recall { .. } => {}
        }
        Ok(())
    }

    fn set(&mut self, pairs: &[(String, String)]) -> Result<(), TrainError> {
        let request = rules::interpret(pairs, self.session.progress(), self.session.plan())?;
        self.change(&request.changes)?;
        if let Some(rate) = request.pace {
            self.mode.pace = Pace { rate, only_watched: self.viewers.has_dashboard() };
            self.next_epoch = Instant::now();
        }
        Ok(())
    }

    fn next_seed(&self, new_weights: bool) -> Result<u64, TrainError> {
        let plan = self.session.plan();
        let progress = self.session.progress();
        if !new_weights {
            return Ok(progress.state.seed);
        }
        if plan.init.is_some() {
            return Err(TrainError::FixedStart);
        }
        Ok(plan.seed.wrapping_add(progress.row.branch + 1))
    }

    /// Lets a run that has ended go on.
    fn lift(&mut self) -> Result<(), TrainError> {
        let Some(stop) = self.session.ended() else { return Ok(()) };
        if self.session.fold().is_some() {
            // The rule that ends a fold must still end it.
            return self.change(&[Change::Continue]);
        }
        self.change(&rules::lift(stop, self.session.progress(), self.session.plan()))
    }

    fn change(&mut self, changes: &[Change]) -> Result<(), TrainError> {
        if changes.is_empty() {
            return Ok(());
        }
        self.remote.working.store(true, Relaxed);
        let rows = self.session.change(changes, &self.remote.token);
        self.remote.working.store(false, Relaxed);
        for row in rows? {
            self.presenter.timeline.push(&row);
            // A failure shows again in the save that follows every command.
            self.recorder.row(&row).ok();
        }
        let has_threshold = changes.iter().any(|change| matches!(change, Change::Threshold(_)));
        self.conclusion.take_if(|_| has_threshold || self.session.ended().is_none());
        Ok(())
    }

    /// The scenario that would start a run with the settings as they are now.
    fn preset(&self) -> String {
        let mut scenario = self.recorder.scenario();
        let progress = self.session.progress();
        let mut limits = progress.limits;
        for (setting, value) in rules::waived(self.session.past(), self.session.plan()) {
            // The value has passed this check before.
            limits.set(&setting, value).ok();
        }
        limits.write_to(&mut scenario.training);
        if self.session.fold().is_none() && !progress.folds.is_empty() {
            // The final fit's limit came from the folds, and is no setting.
            scenario.training.epochs = Some(self.session.plan().limits.epochs);
        }
        scenario.training.algorithm = Some(progress.state.algorithm.clone());
        let schedule = progress.state.scheduler.schedule;
        scenario.training.schedule = Some(schedule).filter(|&it| it != Schedule::Constant);
        scenario.training.pace = Some(self.mode.pace.rate);
        scenario.to_ron()
    }
}
