//! What the dashboard can open and do, and how each thing is joined to it.

mod chores;
mod listings;
mod tries;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::background::{self, ServeOptions};
use super::failure::{Failure, Outcome};
use super::request::Request;
use super::source::{self, Origin};
use super::{control, remove, worker};
use crate::cancel::CancelToken;
use crate::data::{Lags, ReadOptions, Task};
use crate::protocol::{Choice, Command, Interest};
use crate::run::{self, Connection, Folder, StatusFile};
use crate::study::StudyFolder;
use crate::text::counted;
use crate::tui::{Catalog, Listing, OpenRun, OpenStudy, Opened, Parting, Pick, Question, Tries};

const PICKED_LAGS: usize = 4;

/// The dashboard's way to runs, studies and files.
#[derive(Default)]
pub struct RunOpener {
    begun: Mutex<Begun>,
    records: listings::RecordCache,
}

/// What this dashboard has set going.
#[derive(Default)]
struct Begun {
    /// Runs and studies, the latest last. Quitting stops them.
    folders: Vec<Folder>,
    /// What a reload trains; without it, the run's own scenario.
    requests: BTreeMap<PathBuf, Request>,
    /// What the scrollback should be told.
    remarks: Vec<String>,
}

impl RunOpener {
    fn begun(&self) -> MutexGuard<'_, Begun> {
        self.begun.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a run or a study for this dashboard's own.
    pub fn adopt(&self, folder: &Folder, request: Option<Request>) {
        let mut begun = self.begun();
        begun.folders.push(folder.clone());
        if let Some(request) = request.filter(Request::can_be_repeated) {
            begun.requests.insert(folder.path().into(), request);
        }
    }

    /// Stops and saves whatever of its own is still at work, but for the run on show, which has
    /// been told.
    pub fn stop_own(&self, on_show: Option<&Path>) {
        let mut folders = self.begun().folders.clone();
        folders.retain(|folder| Some(folder.path()) != on_show);
        // One that cannot be reached is no longer this user's to stop.
        folders.iter().for_each(|folder| _ = stop(folder.path()));
    }

    pub fn remarks(&self) -> Vec<String> {
        self.begun().remarks.clone()
    }

    /// Links to a run's trainer, starting one if need be, or failing that to its files.
    pub fn join(&self, folder: &Folder, token: &CancelToken) -> Outcome<Opened> {
        let connect = || Connection::open(folder, Interest::Frames);
        let start = || -> Outcome<_> {
            background::start(
                folder,
                ServeOptions { paused: true, pace: None, for_dashboard: true },
                token,
            )?;
            connect()?.ok_or_else(|| Failure::fault("its trainer left at once"))
        };
        let card = StatusFile::read(folder).ok();
        let connection = match card.as_ref().and_then(|card| card.elsewhere(folder)) {
            Some(host) => Err(Failure::usage(format!("it is training on {host}"))),
            None => match connect() {
                Ok(Some(connection)) => Ok((connection, Parting::Detach)),
                Ok(None) => start().map(|connection| (connection, Parting::Release)),
                Err(error) => Err(error.into()),
            },
        };
        let (link, parting) = match connection {
            Ok((connection, parting)) => (run::link(connection, folder), parting),
            Err(why) => {
                let why = format!("This run is read-only: {}.", why.message);
                (run::follow(folder, why, token)?, Parting::Release)
            }
        };
        let parting = if self.begun().folders.contains(folder) { Parting::Stop } else { parting };
        Ok(Opened::Run(OpenRun { folder: folder.path().into(), link, parting }))
    }

    pub fn watch(&self, home: StudyFolder) -> Outcome<Opened> {
        let folder = home.folder.path().into();
        let board = home.reader().leaderboard()?;
        let boards = worker::follow(home, board.clone());
        Ok(Opened::Study(OpenStudy { folder, board, boards }))
    }

    /// Sets a new run going, and shows it.
    fn launch(
        &self,
        folder: &Folder,
        request: Option<Request>,
        token: &CancelToken,
    ) -> Outcome<Opened> {
        self.adopt(folder, request);
        background::start(
            folder,
            ServeOptions { paused: false, pace: None, for_dashboard: true },
            token,
        )?;
        self.join(folder, token)
    }

    fn train(&self, request: Request, token: &CancelToken) -> Outcome<Opened> {
        let folder = request.create(None, token)?.folder().clone();
        self.launch(&folder, Some(request), token)
    }

    fn fit(
        &self,
        file: &Path,
        target: &str,
        question: Question,
        token: &CancelToken,
    ) -> Outcome<Opened> {
        let mut request = Request::plain(file);
        let data = &mut request.flags.data;
        data.target.push(target.into());
        match question {
            Question::Usual => {}
            Question::Number => data.task = Some(Task::Regression),
            Question::Classes => data.task = Some(Task::Classification),
            Question::Forecast { horizon } => data.horizon = Some(horizon),
            Question::Simulation => data.simulate = true,
        }
        match self.train(request.clone(), token) {
            // A column with nothing beside it to predict from can only be a series.
            Err(failure) if failure.is_for_want_of_inputs && question == Question::Usual => {
                request.flags.data.lags = Some(Lags::Last(PICKED_LAGS));
                self.train(request, token)
            }
            outcome => outcome,
        }
    }

    /// Shows a study that a chore has begun.
    fn race(&self, study: &Path) -> Outcome<Opened> {
        let home = open_study(study)?;
        self.adopt(&home.folder, None);
        self.begun().remarks.push(format!(
            "`nntop {} {}` shows the race again.",
            home.command(),
            home.folder
        ));
        self.watch(home)
    }

    fn open_pick(&self, pick: &Pick, token: &CancelToken) -> Outcome<Opened> {
        match pick {
            Pick::Source(source) => self.train(Request::plain(source), token),
            Pick::Table(file) => columns(file, token),
            Pick::Fit { file, target, question } => self.fit(file, target, *question, token),
            Pick::Run(run) => self.join(&run::find(run)?, token),
            Pick::Again(run) => {
                let request = self.begun().requests.get(run).cloned();
                self.train(request.unwrap_or(Request::plain(run)), token)
            }
            Pick::Try { run, scenario, problem, edits } => {
                match tries::make(&run::find(run)?, scenario, problem, edits, token)? {
                    tries::Made::Before(folder) => self.join(&folder, token),
                    tries::Made::Now(folder) => {
                        tries::make_room(&folder, self.begun().folders.clone());
                        self.launch(&folder, None, token)
                    }
                }
            }
            Pick::Keep(run) => chores::keep(&run::find(run)?).map(Opened::Done),
            Pick::Export { run, format } => {
                chores::export(&run::find(run)?, format).map(Opened::Done)
            }
            Pick::Model(path) => Ok(Opened::Model(super::optimise::explorer(path, token)?.into())),
            Pick::Report(run) => chores::report(&run::find(run)?).map(Opened::Done),
            Pick::Predict { run, file } => {
                chores::predict(&run::find(run)?, file).map(Opened::Done)
            }
            Pick::Compare { run, vary } => self.race(&chores::compare(&run::find(run)?, vary)?),
            Pick::Auto(run) => self.race(&chores::auto(&run::find(run)?)?),
            Pick::Study(study) => self.watch(open_study(study)?),
            Pick::Entry { study, number } => {
                let folder = open_study(study)?.reader().run_of(*number, token)?.folder().clone();
                self.begun().remarks.push(format!("Entry {number} is saved as the run {folder}"));
                self.launch(&folder, None, token)
            }
            Pick::Continue(study) => {
                worker::start(&open_study(study)?)?;
                Ok(Opened::Done("The work goes on.".into()))
            }
            Pick::Stop(folder) => stop(folder).map(|()| Opened::Done("Stopped and saved.".into())),
            Pick::Remove(paths) => {
                let folders: Vec<Folder> =
                    paths.iter().map(|path| remove::removable(path)).collect::<Outcome<_>>()?;
                folders.iter().try_for_each(remove::remove)?;
                Ok(Opened::Done(format!("Removed {}.", counted(folders.len(), "folder"))))
            }
        }
    }
}

fn open_study(path: &Path) -> Outcome<StudyFolder> {
    StudyFolder::open(path)?
        .ok_or_else(|| Failure::usage(format!("{} is no study", path.display())))
}

/// Of a run or a study. One that is at rest stays as it is.
fn stop(path: &Path) -> Outcome {
    match (Folder::at(path), StudyFolder::open(path)?) {
        (Some(run), _) => control::order_live(&run, &Command::Stop).map(drop),
        (None, Some(home)) if !worker::stop(&home) => {
            Err(Failure::usage("Shards and other hosts are stopped where they run."))
        }
        _ => Ok(()),
    }
}

fn columns(file: &Path, token: &CancelToken) -> Outcome<Opened> {
    let (columns, guess): (Vec<Choice>, _) =
        match Origin::of(file).and_then(|origin| origin.dataset(token)) {
            Ok(data) => {
                let columns = data.report.columns.iter().map(|column| Choice {
                    name: column.name.clone(),
                    about: format!("{}: {}", column.kind, column.detail),
                });
                (columns.collect(), data.report.target)
            }
            // A table whose guessed target will not do still has columns to choose from.
            Err(_) => {
                let table = source::table(file, &ReadOptions::default(), token)?;
                let choice = |(column, name)| Choice {
                    name,
                    about: format!("begins with {}", table.cell_text(0, column)),
                };
                (table.column_names().into_iter().enumerate().map(choice).collect(), None)
            }
        };
    let guess = guess.unwrap_or(columns.len().saturating_sub(1));
    Ok(Opened::Columns { file: file.into(), columns, guess })
}

impl Catalog for RunOpener {
    fn listings(&self) -> Vec<Listing> {
        listings::all(&self.records)
    }

    fn tables(&self) -> Vec<PathBuf> {
        listings::files().into_iter().filter(|file| !source::is_scenario(file)).collect()
    }

    fn tries(&self, run: &Path) -> Tries {
        Folder::at(run).map(|run| tries::list(&run)).unwrap_or_default()
    }

    fn open(&self, pick: &Pick, token: &CancelToken) -> Result<Opened, String> {
        self.open_pick(pick, token).map_err(|failure| failure.message)
    }

    fn save(&self, run: &Path, name: &str, scenario: &str) -> Result<PathBuf, String> {
        let has_ending = source::is_scenario(Path::new(name));
        let path = PathBuf::from(if has_ending { name.into() } else { format!("{name}.ron") });
        let written =
            File::create_new(&path).and_then(|mut file| file.write_all(scenario.as_bytes()));
        written.map_err(|cause| {
            format!("Cannot save {}: {cause}. Press s for another name.", path.display())
        })?;
        self.begun().requests.insert(run.into(), Request::plain(&path));
        Ok(path)
    }
}
