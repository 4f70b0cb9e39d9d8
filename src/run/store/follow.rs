//! A run read from its files alone: to be written about, or to be shown while another host trains it
//! or after its data has gone.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, bounded, unbounded};

use super::checkpoint::{Checkpoint, read_journal};
use super::client::DetailReader;
use super::history::HistoryReader;
use super::opening::load;
use super::sources::Copies;
use super::{Folder, Run, RunError, StatusFile};
use crate::cancel::CancelToken;
use crate::model::Model;
use crate::run::protocol::{
    Change, Event, Frame, Link, Note, Phase, Refusal, RunInfo, Status, Timeline,
};
use crate::run::scenario::Plan;
use crate::run::train::{Conclusion, Presenter, Session};

const POLL: Duration = Duration::from_secs(1);

struct Follower {
    folder: Folder,
    why: String,
    /// None where the data cannot be had from here.
    plan: Option<Arc<Plan>>,
    history: HistoryReader,
    presenter: Presenter,
    shown: Option<StatusFile>,
}

/// How a run was last saved, from its files alone.
pub fn last_saved(folder: &Folder, token: &CancelToken) -> Result<(RunInfo, Frame), RunError> {
    let (mut follower, run_info) = Follower::open(folder, String::new(), token)?;
    Ok((run_info, follower.frame(StatusFile::read(folder)?.phase)?))
}

/// `why` says why the run takes no commands.
pub fn follow(folder: &Folder, why: String, token: &CancelToken) -> Result<Link, RunError> {
    let (mut follower, run_info) = Follower::open(folder, why, token)?;
    let first = follower.next_frame()?;

    let (commands, requests) = unbounded();
    let (sender, events) = bounded(1);
    let details = DetailReader::new(folder, sender.clone());
    thread::spawn(move || {
        let mut pending: Vec<Event> =
            [Event::RunInfo(Arc::new(run_info))].into_iter().chain(first).collect();
        while pending.drain(..).all(|event| sender.send(event).is_ok()) {
            match requests.recv_timeout(POLL).map(|command| details.take(command)) {
                Ok(Some(_)) => {
                    pending.push(Event::Reply(Err(Refusal::Invalid(follower.why.clone()))))
                }
                Ok(None) => {}
                // Files caught between two saves are read again at the next look.
                Err(RecvTimeoutError::Timeout) => {
                    pending.extend(follower.next_frame().ok().flatten())
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    Ok(Link { commands, events })
}

impl Follower {
    fn open(
        folder: &Folder,
        why: String,
        token: &CancelToken,
    ) -> Result<(Self, RunInfo), RunError> {
        let presenter = Presenter::new(folder.name(), Default::default());
        let session = Run::peek(folder, token);
        let run_info = match &session {
            Ok(session) => presenter.run_info(session),
            Err(error) => {
                let checkpoint = Checkpoint::read(folder)?;
                let model = Model::load(folder.path())?;
                let mut run_info =
                    presenter.run_info_without_data(&checkpoint.progress, &model.codec);
                run_info.report.notes.push(Note::warning(error.to_string()));
                run_info
            }
        };
        let plan = session.ok().map(|session| session.shared_plan());
        let history = HistoryReader::open(&folder.file(Folder::HISTORY))?;
        Ok((Self { folder: folder.clone(), why, plan, history, presenter, shown: None }, run_info))
    }

    /// A frame, if the run has been saved since the last.
    fn next_frame(&mut self) -> Result<Option<Event>, RunError> {
        let status = StatusFile::read(&self.folder)?;
        if self.shown.as_ref() == Some(&status) {
            return Ok(None);
        }
        let frame = self.frame(status.phase)?;
        self.shown = Some(status);
        Ok(Some(Event::Frame(Arc::new(frame))))
    }

    fn frame(&mut self, phase: Phase) -> Result<Frame, RunError> {
        let checkpoint = Checkpoint::read(&self.folder)?;
        let journal = read_journal(&self.folder)?;
        self.history.extend(&mut self.presenter.timeline, checkpoint.history_bytes)?;
        let mut progress = checkpoint.progress;
        if self.plan.is_none()
            && let Ok(model) = Model::load(self.folder.path())
        {
            progress.take_members_of(model.network);
        }
        let status = Status { read_only: Some(self.why.clone()), ..progress.status(phase) };
        let Some(plan) = self.plan.clone() else {
            return Ok(self.presenter.frame_without_data(&progress, &journal, status));
        };
        let session = Session::restore(plan, progress, journal)?;
        let end = session.ended().map(|stop| Conclusion::of(&session, stop));
        Ok(self.presenter.frame(&session, status, end.as_ref()))
    }
}

/// A run with its whole history.
#[derive(Clone)]
pub struct Review {
    pub session: Session,
    pub timeline: Timeline,
    /// The journal's changes, each with the epoch that the run had reached.
    pub changes: Vec<(u64, Change)>,
}

impl Review {
    /// Of a run that nobody steered, so that its only change is its end.
    pub fn unsteered(session: Session, timeline: Timeline) -> Self {
        let last_epoch = session.progress().row.epoch;
        let changes = session.past().iter().map(|entry| (last_epoch, entry.change.clone()));
        Self { changes: changes.collect(), session: session.without_keyframes(), timeline }
    }

    /// The run as last saved. Its trainer may still be at work.
    pub fn of(folder: &Folder, token: &CancelToken) -> Result<Self, RunError> {
        let (session, _, bytes) = load(folder, Copies::Allowed, token)?;
        let mut history = HistoryReader::open(&folder.file(Folder::HISTORY))?;
        let mut timeline = Timeline::default();
        history.extend(&mut timeline, bytes)?;
        if session.progress().row.branch > 0 {
            // A rewind into the middle of a bucket has dropped the epochs before it there.
            timeline.curve = history.curve(&timeline.lineage.steps(0..=u64::MAX));
        }
        let mut epoch_before = |step: u64| {
            let row = step.saturating_sub(1);
            history.curve(&[row..=row]).buckets().first().map_or(0, |bucket| bucket.last)
        };
        let changes = session.past().iter().map(|e| (epoch_before(e.step), e.change.clone()));
        Ok(Self { changes: changes.collect(), session, timeline })
    }
}
