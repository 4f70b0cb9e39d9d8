//! Drives a session in real time: pace, pauses, commands, viewers and saving.

mod commands;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::conclusion::Conclusion;
use super::presenter::Presenter;
use super::rate_race::RaceHandle;
use super::session::{Session, stopwatch};
use super::viewers::{Message, Remote, Viewers};
use super::{TrainError, inside, recall};
use crate::cancel::Activity;
use crate::run::protocol::{Command, Event, Interest, Phase, Row, Status, Stop};
use crate::run::scenario::{PACE, Scenario};
use crate::setting::SettingValue;
use crate::stored::FileError;

const SAVE_PERIOD: Duration = Duration::from_secs(2);
/// Saving may take one part in this many of the trainer's time.
const SAVE_SHARE: u32 = 25;
/// How long a trainer that was started for a dashboard waits for it.
const DASHBOARD_WAIT: Duration = Duration::from_secs(10);
/// Unread events that a viewer may have and still be sent the frame that follows a command.
const COMMAND_BACKLOG: usize = 8;

/// Where a run is kept.
pub trait Recorder: Send {
    /// The scenario that the run began with, fit to be saved anywhere.
    fn scenario(&self) -> Scenario;

    /// Leaves word of the signal that the trainer goes for.
    fn note_signal(&self, _signal: i32) {}

    /// Takes a row of the history. It is kept until it has been written, whatever fails.
    fn row(&mut self, row: &Row) -> Result<(), FileError>;

    /// Lets readers of the history see every row so far.
    fn flush(&mut self) -> Result<(), FileError>;

    /// Makes the journal safe from a crash.
    fn journal(&mut self, session: &Session) -> Result<(), FileError>;

    /// Makes the whole run safe from a crash, with its results if it has been concluded.
    fn save(
        &mut self,
        session: &Session,
        phase: Phase,
        end: Option<&Conclusion>,
    ) -> Result<(), FileError>;
}

/// How a trainer begins, and how long it stays.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    pub paused: bool,
    pub pace: Pace,
    /// Wait for a dashboard before the first epoch, and stay after the last while one is open.
    pub for_dashboard: bool,
    /// Stay after the last epoch while a dashboard is open. A script's foreground run does not.
    pub lingers: bool,
}

/// A limit on the speed of training.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// Epochs a second; 0 for no limit.
    pub rate: f64,
    /// A pace that is there for watching is lifted while nobody watches.
    pub only_watched: bool,
}

/// How a trainer came to leave. In every case but `Unsaved` the run is on disk.
pub enum Exit {
    Ended(Box<Conclusion>),
    Signalled(i32, Box<Conclusion>),
    /// Paused, and its dashboard has gone.
    Abandoned,
    Unsaved(String),
}

/// Owns a session while it trains. Other threads reach it through a [`Remote`].
pub struct Trainer<R> {
    session: Session,
    presenter: Presenter,
    recorder: R,
    mode: Mode,
    remote: Remote,
    inbox: Receiver<Message>,
    viewers: Viewers,
    /// Started when a viewer first looks back.
    recall: Option<Sender<recall::RecallRequest>>,
    /// Started when a viewer first looks inside.
    inside: Option<Sender<(inside::Request, Sender<Event>)>>,
    race: Option<RaceHandle>,
    conclusion: Option<Conclusion>,
    trouble: Option<String>,
    clock: Box<dyn FnMut() -> f64 + Send>,
    next_epoch: Instant,
    next_save: Instant,
}

impl<R: Recorder> Trainer<R> {
    pub fn new(session: Session, presenter: Presenter, recorder: R, mode: Mode) -> Self {
        let (remote, inbox) = Remote::new();
        let now = Instant::now();
        Self {
            session,
            presenter,
            recorder,
            mode,
            remote,
            inbox,
            viewers: Viewers::default(),
            recall: None,
            inside: None,
            race: None,
            conclusion: None,
            trouble: None,
            clock: Box::new(stopwatch()),
            next_epoch: now,
            next_save: now + SAVE_PERIOD,
        }
    }

    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn recorder(&self) -> &R {
        &self.recorder
    }

    /// Repeats what the journal holds beyond the checkpoint.
    pub fn catch_up(&mut self) -> Result<(), TrainError> {
        while self.session.is_catching_up() {
            self.advance()?;
        }
        Ok(())
    }

    /// Trains and obeys until there is no more to do.
    pub fn run(&mut self) -> Exit {
        self.run_watched(|_| ControlFlow::Continue(()))
    }

    /// The same, showing `observe` each new row. If it breaks, the run stops as if on request.
    pub fn run_watched(&mut self, mut observe: impl FnMut(&Row) -> ControlFlow<()>) -> Exit {
        self.session.apply_rules();
        self.save();
        let deadline = Instant::now() + DASHBOARD_WAIT;
        while self.mode.for_dashboard && !self.viewers.has_dashboard() {
            match self.inbox.recv_deadline(deadline).map(|message| self.handle(message)) {
                Ok(Some(exit)) => return exit,
                Ok(None) => {}
                Err(_) => break,
            }
        }
        self.restart_clock();
        loop {
            let step = self.session.progress().row.step;
            if let Some(exit) = self.turn() {
                return exit;
            }
            let row = &self.session.progress().row;
            if row.step != step && observe(row).is_break() {
                // A failure to save shows in the exit.
                self.obey(&Command::Stop).ok();
            }
            if let Some(exit) = self.is_done() {
                return exit;
            }
        }
    }

    /// Handles one message or takes one epoch, waiting first if there is neither to do.
    fn turn(&mut self) -> Option<Exit> {
        self.remote.token.reset();
        let now = Instant::now();
        let training = self.phase() == Phase::Training;
        let frame_due = self.viewers.due();
        if frame_due.is_some_and(|due| due <= now) {
            self.publish(0);
        }
        if let Ok(message) = self.inbox.try_recv() {
            return self.handle(message);
        }
        if training && (self.rate() == 0.0 || now >= self.next_epoch) {
            self.take_epoch(now);
            return None;
        }
        if self.wants_to_leave() {
            return None;
        }
        self.remote.token.turn_to(Activity::Waiting);
        let wake = self.viewers.due().into_iter().chain(training.then_some(self.next_epoch)).min();
        let message = match wake {
            Some(wake) => self.inbox.recv_deadline(wake).ok(),
            None => self.inbox.recv().ok(),
        };
        self.handle(message?)
    }

    fn take_epoch(&mut self, now: Instant) {
        if self.rate() > 0.0 {
            // Lateness is made up for, but only a little, so that a stall ends in no burst.
            let period = Duration::from_secs_f64((1.0 / self.rate()).min(3600.0));
            let earliest = now.checked_sub(Duration::from_millis(20)).unwrap_or(now);
            self.next_epoch = self.next_epoch.max(earliest) + period;
        }
        match self.advance() {
            Err(error) if !error.is_cancelled() => {
                self.fail(format!("training cannot go on: {error}"))
            }
            _ => {}
        }
        if self.session.ended().is_some() || now >= self.next_save {
            self.save();
        }
    }

    fn advance(&mut self) -> Result<(), TrainError> {
        self.remote.token.turn_to(Activity::Training);
        self.remote.working.store(true, Relaxed);
        let wrote = self.session.advance(&mut self.clock, &self.remote.token);
        self.remote.working.store(false, Relaxed);
        if wrote? {
            let row = &self.session.progress().row;
            self.presenter.timeline.push(row);
            if let Err(error) = self.recorder.row(row) {
                self.fail(error.to_string());
            }
        }
        self.session.apply_rules();
        self.viewers.mark_behind(false);
        Ok(())
    }

    fn wants_to_leave(&self) -> bool {
        let watched = self.mode.lingers && self.viewers.has_dashboard();
        !watched && (self.trouble.is_some() || self.conclusion.is_some())
    }

    fn is_done(&mut self) -> Option<Exit> {
        if !self.wants_to_leave() {
            return None;
        }
        self.publish(COMMAND_BACKLOG);
        match self.trouble.clone() {
            Some(trouble) => Some(Exit::Unsaved(trouble)),
            None => self.conclusion.take().map(|end| Exit::Ended(Box::new(end))),
        }
    }

    fn handle(&mut self, message: Message) -> Option<Exit> {
        match message {
            Message::Join(id, interest, events) => {
                self.viewers.add(id, interest, events);
                if interest == Interest::Frames {
                    let run_info = Arc::new(self.presenter.run_info(&self.session));
                    self.viewers.tell(id, Event::RunInfo(run_info));
                    self.publish(COMMAND_BACKLOG);
                }
            }
            Message::Command(id, command) => self.answer(id, command),
            Message::Leave(id) => {
                let hung_up = self.viewers.remove(id) == Some(Interest::Frames);
                let alone = self.mode.lingers && !self.viewers.has_dashboard();
                if hung_up && alone && self.phase() == Phase::Paused {
                    self.save();
                    return Some(self.trouble.clone().map_or(Exit::Abandoned, Exit::Unsaved));
                }
            }
            Message::Signal(signal) => return Some(self.leave_on(signal)),
        }
        None
    }

    /// A kill may follow at any moment, so the weights are saved before they are scored.
    fn leave_on(&mut self, signal: i32) -> Exit {
        self.recorder.note_signal(signal);
        self.save();
        let end = self.conclusion.take();
        let end = end.unwrap_or_else(|| Conclusion::of(&self.session, Stop::Interrupted));
        match self.recorder.save(&self.session, self.phase(), Some(&end)) {
            Ok(()) => Exit::Signalled(signal, Box::new(end)),
            Err(error) => Exit::Unsaved(error.to_string()),
        }
    }

    fn save(&mut self) {
        let began = Instant::now();
        if let (Some(stop), None) = (self.session.ended(), &self.conclusion) {
            self.remote.token.turn_to(Activity::Scoring);
            self.conclusion = Some(Conclusion::of(&self.session, stop));
            self.viewers.mark_behind(true);
        }
        match self.recorder.save(&self.session, self.phase(), self.conclusion.as_ref()) {
            Ok(()) => self.trouble = None,
            Err(error) => self.fail(error.to_string()),
        }
        self.next_save = Instant::now() + SAVE_PERIOD.max(began.elapsed() * SAVE_SHARE);
    }

    /// Training that cannot be kept would be lost, so it waits for the cause to be mended.
    fn fail(&mut self, trouble: String) {
        self.trouble = Some(trouble);
        self.mode.paused = true;
        self.viewers.mark_behind(true);
    }

    fn publish(&mut self, backlog: usize) {
        // A viewer that zooms in reads the history itself. A failure shows at the next save.
        self.recorder.flush().ok();
        let status = self.status();
        let Self { viewers, presenter, session, conclusion, .. } = self;
        // Apart from the frames, so that a costly snapshot does not slow the curve.
        if viewers.has_dashboard() {
            presenter.refresh(session, &status, conclusion.as_ref());
        }
        let mut frame = None;
        viewers.update(backlog, |interest| match interest {
            Interest::Frames => {
                let make =
                    || Arc::new(presenter.frame(session, status.clone(), conclusion.as_ref()));
                Event::Frame(frame.get_or_insert_with(make).clone())
            }
            _ => Event::Status(Arc::new(status.clone())),
        });
    }

    fn status(&self) -> Status {
        let mut status = self.session.progress().status(self.phase());
        status.limits.push(SettingValue { setting: PACE.clone(), value: self.rate(), held: false });
        if let Some((fold, fits)) = self.session.fold() {
            status.prelude = Some(format!("fold {fold} of {fits}"));
        }
        Status {
            seconds_left: self.session.seconds_left(),
            trouble: self.trouble.clone(),
            ..status
        }
    }

    fn phase(&self) -> Phase {
        match self.session.ended() {
            Some(stop) => Phase::Ended(stop),
            None if self.mode.paused => Phase::Paused,
            None => Phase::Training,
        }
    }

    fn rate(&self) -> f64 {
        let Pace { rate, only_watched } = self.mode.pace;
        if only_watched && !self.viewers.has_dashboard() { 0.0 } else { rate }
    }

    fn restart_clock(&mut self) {
        (self.clock)();
        self.next_epoch = Instant::now();
    }
}

/// A viewer whose request to join is still in the inbox would otherwise wait for ever.
impl<R> Drop for Trainer<R> {
    fn drop(&mut self) {
        self.inbox.try_iter().for_each(drop);
    }
}
