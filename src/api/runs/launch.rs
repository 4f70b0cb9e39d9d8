//! The ways in which a run comes to be trained, and its training in this process.

use std::ops::ControlFlow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::steering::{self, RunHandle};
use crate::api::error::Error;
use crate::api::monitor::Monitor;
use crate::api::order::Order;
use crate::api::training::{self, Saved};
use crate::api::{Lookup, search};
use crate::cancel::CancelToken;
use crate::data::{Note, Source};
use crate::run::protocol::{Command, Row};
use crate::run::store::{Folder, HistoryReader, Run, Store};
use crate::run::study::Study;
use crate::run::train::{Mode, Pace, Trainer};
use crate::stored::FileError;
use crate::text::counted;

/// A run that is to be trained. Nothing has been read for it yet.
#[derive(Serialize, Deserialize)]
pub enum Launch {
    New(Order),
    /// The search for a simulator or a forecaster.
    Series(Order),
    /// A run as it stands.
    Open(RunHandle),
    /// A run that is to go on, perhaps to a new limit.
    Resume {
        run: RunHandle,
        epochs: Option<u64>,
    },
    /// A new run of the best trial of a study's entry.
    Entry {
        study: Folder,
        number: usize,
    },
}

/// How a trainer is to go about its run.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Manner {
    pub paused: bool,
    /// In place of the scenario's pace, which holds only while a dashboard watches.
    pub pace: Option<f64>,
    pub audience: Audience,
}

/// Whom a trainer works for.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Audience {
    /// The process that it runs in, which waits for the result.
    #[default]
    Caller,
    /// Whoever may attach later.
    Nobody,
    /// A dashboard, which it waits for.
    Dashboard,
}

/// A run whose data is loaded, and whose folder this process holds.
pub struct Ready {
    pub(super) trainer: Trainer<Store>,
    /// What the user should know of how it begins.
    pub remarks: Vec<String>,
}

impl Launch {
    /// Reads the data, and makes or opens the folder.
    pub fn prepare(&self, manner: Manner, token: &CancelToken) -> Result<Ready, Error> {
        let run = match self {
            Self::New(order) => order.create_run(token)?,
            Self::Series(order) => search::series_run(order, token)?,
            Self::Open(run) | Self::Resume { run, .. } => Run::open(run.0.clone(), token)?,
            Self::Entry { study, number } => {
                open_study(study.path())?.reader().run_of(*number, token)?
            }
        };
        // A lesson is read before it is run.
        let opens_a_lesson = matches!(self, Self::New(_))
            && manner.audience == Audience::Dashboard
            && !run.session.plan().lesson.is_empty();
        let manner = Manner { paused: manner.paused || opens_a_lesson, ..manner };
        let mut ready = Ready::new(run, manner)?;
        let Row { step, epoch, .. } = ready.trainer.session().progress().row;
        match self {
            Self::New(_) | Self::Series(_) if step > 0 && ready.run().has_ended() => {
                ready.remarks.push("note: This run has ended already; nothing is trained.".into());
            }
            Self::New(_) if step > 0 => {
                let remark =
                    format!("note: This run was cut short; it goes on from epoch {epoch}.");
                ready.remarks.push(remark);
            }
            Self::Resume { run, epochs } => {
                let stop = ready.trainer.session().ended();
                let tell = |remark| ready.remarks.push(remark);
                let mut commands = steering::to_resume(&run.0, stop, epoch, *epochs, tell)?;
                if manner.paused && commands.contains(&Command::Resume) {
                    commands.push(Command::Pause);
                }
                commands.iter().try_for_each(|command| ready.trainer.obey(command))?;
            }
            _ => {}
        }
        Ok(ready)
    }
}

pub(super) fn open_study(path: &Path) -> Result<Study, Error> {
    let study = Lookup::of(path).study()?;
    study.ok_or_else(|| Error::input(format!("{} is no study", path.display())))
}

impl Ready {
    /// Catches up with the run's journal.
    pub(super) fn new(run: Run, manner: Manner) -> Result<Self, Error> {
        let Manner { paused, pace, audience } = manner;
        let pace = match pace {
            None if audience != Audience::Caller => {
                Pace { rate: run.session.plan().pace, only_watched: true }
            }
            rate => Pace { rate: rate.unwrap_or(0.0), only_watched: false },
        };
        let for_dashboard = audience == Audience::Dashboard;
        let lingers = audience != Audience::Caller;
        let mut trainer = run.into_trainer(Mode { paused, pace, for_dashboard, lingers });
        trainer.catch_up()?;
        Ok(Self { trainer, remarks: Vec::new() })
    }

    pub fn run(&self) -> RunHandle {
        RunHandle(self.trainer.recorder().folder().clone())
    }

    /// Shows what the trainer is doing.
    pub fn token(&self) -> CancelToken {
        self.trainer.remote().token
    }

    /// On the data, and on the network for it.
    pub fn notes(&self) -> &[Note] {
        &self.trainer.session().plan().notes
    }

    /// A line for each choice that was made for the user.
    pub fn defaults(&self) -> &[String] {
        &self.trainer.session().plan().reasons
    }

    /// Trains to the end. `tell` gets a line of progress about once a second.
    pub fn train(self, monitor: &Monitor, tell: fn(String)) -> Result<Saved, Error> {
        monitor.connect(self.trainer.remote());
        training::serve(self.trainer, tell, |_| ControlFlow::Continue(()))
    }
}

/// A run's repetition, to be checked against it once it has been trained.
pub struct Replay {
    original: Folder,
    copy: Folder,
    /// How many the original's history had when it was saved.
    saved_rows: usize,
}

impl RunHandle {
    /// Makes a new run that will repeat this one from its journal.
    pub fn replay(
        &self,
        out: Option<&Path>,
        token: &CancelToken,
    ) -> Result<(Ready, Replay), Error> {
        let original = self.0.clone();
        let saved = Run::peek(&original, token)?;
        let saved_rows = saved.progress().row.step as usize + 1;
        let session = saved.replayed(token)?;
        let history = original.file(Folder::HISTORY);
        let found = HistoryReader::open(&history)?.count();
        if found < saved_rows {
            let problem =
                format!("it has only {found} of the run's {saved_rows} rows to check a replay by");
            return Err(FileError::invalid(&history, problem).into());
        }
        let held = data_within(&original, &session.plan().data.spec.source)?;
        let run =
            Run::create(session, &format!("{}-replay", original.stem()), out, held.as_deref())?;
        let replay = Replay { original, copy: run.folder().clone(), saved_rows };
        Ok((Ready { trainer: run.into_trainer(Mode::default()), remarks: Vec::new() }, replay))
    }
}

/// Data that lives in a run's folder. A run that is made from that one copies it, to stand alone.
pub(super) fn data_within(run: &Folder, source: &Source) -> Result<Option<Vec<u8>>, Error> {
    match source {
        Source::File(path) if path.starts_with(run.path()) => {
            Ok(Some(std::fs::read(path).map_err(FileError::reading(path))?))
        }
        _ => Ok(None),
    }
}

impl Replay {
    /// Says that the two match, or fails. None if they match as far as a replay went that is known
    /// to have been cut short.
    pub fn check(&self, was_cut_short: bool) -> Result<Option<String>, Error> {
        let Self { original, copy, saved_rows } = self;
        // As text, so that NaN equals NaN.
        let rows = |run: &Folder| -> Result<_, Error> {
            let history = HistoryReader::open(&run.file(Folder::HISTORY))?;
            Ok(history.map(|row| format!("{:?}", Row { seconds: 0.0, ..row })))
        };
        let mut same = 0;
        for (first, second) in rows(original)?.zip(rows(copy)?) {
            if first != second {
                return Err(Error::system(format!(
                    "the replay parts from {original} at step {same}: the same bits need the same \
                 release of nntop, the same kind of processor and an unedited scenario.ron"
                )));
            }
            same += 1;
        }
        if same >= *saved_rows {
            let rows = counted(same, "row");
            Ok(Some(format!("The replay matches {original} bit for bit, over {rows}.")))
        } else if was_cut_short {
            Ok(None)
        } else {
            Err(Error::system(format!(
                "the replay ended after {same} of the {saved_rows} rows of {original}"
            )))
        }
    }
}
