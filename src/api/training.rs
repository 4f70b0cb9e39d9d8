//! Training to the end in this process: a study, or a run with a folder or without.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::error::Error;
use super::fit::{Epoch, Fit, UnsavedRun};
use super::monitor::Monitor;
use crate::cancel::with_ticks;
use crate::run::protocol::{Event, Interest, Leaderboard, LossKind, Phase, Row, Timeline};
use crate::run::store::{Folder, Review, Run, Server, Store};
use crate::run::study::Study;
use crate::run::train::{Conclusion, Exit, Mode, Session, Trainer};
use crate::text::{significant, thousands};

const MONITOR_PERIOD: Duration = Duration::from_millis(100);
const STUDY_PERIOD: Duration = Duration::from_millis(250);

/// A run that has been saved, and has no trainer any more.
pub struct Saved {
    pub fit: Fit,
    /// What cut it short, if anything did.
    pub signal: Option<i32>,
}

pub(super) fn in_memory(
    mut session: Session,
    monitor: &Monitor,
    mut observe: impl FnMut(Epoch) -> ControlFlow<()>,
) -> Result<Fit, Error> {
    let wording = LossWording::of(&session);
    let mut due = Instant::now();
    let mut timeline = Timeline::default();
    timeline.push(&session.progress().row);
    let stop = session.run_to_end(monitor.token(), |row| {
        timeline.push(row);
        if Instant::now() >= due {
            monitor.show(wording.line(row));
            due = Instant::now() + MONITOR_PERIOD;
        }
        observe(Epoch::of(row))
    })?;
    let mut fit = Fit::of(&session, &Conclusion::of(&session, stop), None);
    let review = Review::unsteered(session, timeline);
    fit.unsaved = Some(Arc::new(UnsavedRun { review, recipes: None }));
    Ok(fit)
}

pub(super) fn in_folder(
    run: Run,
    monitor: &Monitor,
    observe: impl FnMut(Epoch) -> ControlFlow<()>,
) -> Result<Fit, Error> {
    let mut trainer = run.into_trainer(Mode::default());
    trainer.catch_up()?;
    monitor.connect(trainer.remote());
    match serve(trainer, |line| monitor.show(line), observe)? {
        Saved { fit, signal: None } => Ok(fit),
        Saved { signal: Some(_), .. } => Err(Error::interrupted()),
    }
}

/// Trains with the run's socket open, so that other processes can watch and steer. `tell` gets a
/// line of progress about once a second.
pub(super) fn serve(
    mut trainer: Trainer<Store>,
    tell: impl Fn(String) + Send,
    mut observe: impl FnMut(Epoch) -> ControlFlow<()>,
) -> Result<Saved, Error> {
    let folder = trainer.recorder().folder().clone();
    let server = Server::listen(&folder, trainer.remote());
    let mut server = server
        .inspect_err(|error| tell(format!("warning: attach and set will not work: {error}")))
        .ok();
    let wording = LossWording::of(trainer.session());
    let (_viewer, events) = trainer.remote().join(Interest::Status);
    let saved = std::thread::scope(|scope| {
        scope.spawn(move || {
            for event in events {
                let Event::Status(status) = event else { continue };
                let stage = status.prelude.as_ref().map(|stage| format!("{stage}  "));
                let paused = if status.phase == Phase::Paused { "  paused" } else { "" };
                tell(format!("{}{}{paused}", stage.unwrap_or_default(), wording.line(&status.row)));
            }
        });
        let exit = trainer.run_watched(|row| observe(Epoch::of(row)));
        trainer.recorder().note_exit(&exit);
        server.iter_mut().for_each(Server::close);
        let fit = |end: &Conclusion| Fit::of(trainer.session(), end, Some(&folder));
        let saved = match exit {
            Exit::Ended(end) => Ok(Saved { fit: fit(&end), signal: None }),
            Exit::Signalled(signal, end) => Ok(Saved { fit: fit(&end), signal: Some(signal) }),
            Exit::Abandoned => Err(Error::interrupted()),
            Exit::Unsaved(trouble) => Err(unsaved(&trouble, &folder)),
        };
        // That ends the events.
        drop(trainer);
        saved
    });
    server.into_iter().for_each(Server::drain);
    saved
}

pub(super) fn finish_study(study: &Study, monitor: &Monitor) -> Result<(), Error> {
    let mut reader = study.reader();
    let show = || {
        if let Ok(board) = reader.leaderboard() {
            monitor.show(leader_line(&board));
        }
    };
    Ok(with_ticks(STUDY_PERIOD, show, || study.work(None, monitor.token()))?)
}

/// How much of a study is done, and which entry leads.
pub(super) fn leader_line(board: &Leaderboard) -> String {
    let done = thousands(board.done as u64);
    let mut line = format!("{done}/{} done", thousands(board.planned as u64));
    if let Some(best) = board.entries.first()
        && let Some(error) = best.error(board.basis)
    {
        let error = significant(error.median, 3);
        let rows = board.basis.word();
        line += &format!("  leading: {}, {rows} {} {error}", best.name(), board.measure);
    }
    line
}

/// The error of a run that could not be saved.
pub(super) fn unsaved(trouble: &str, folder: &Folder) -> Error {
    let way_out = match Folder::at(folder.path()) {
        Some(_) => {
            format!("once that is mended, `nntop resume {folder}` goes on from the last save")
        }
        None => "the run is lost with its folder".into(),
    };
    Error::system(format!("{trouble}; {way_out}"))
}

/// How a run's losses are shown: a squared error by its root.
struct LossWording {
    measure: String,
    takes_root: bool,
}

impl LossWording {
    fn of(session: &Session) -> Self {
        let progress = session.progress();
        Self {
            measure: progress.loss_kind().label().replace("MSE", "RMSE"),
            takes_root: progress.loss_kind() == LossKind::Mse,
        }
    }

    fn line(&self, row: &Row) -> String {
        let losses =
            row.losses.map(|loss| if self.takes_root { loss.map(f64::sqrt) } else { loss });
        let mut line = format!("epoch {:<7}{}", row.epoch, self.measure);
        let losses = losses.iter().map(|(split, &loss)| (split.key(), loss));
        for (name, value) in losses.chain([("lr", row.lr), ("mu", row.mu)]) {
            if let Some(value) = value {
                line += &format!("  {name} {}", significant(value, 4));
            }
        }
        format!("{line}  {:.2} s", row.seconds)
    }
}
