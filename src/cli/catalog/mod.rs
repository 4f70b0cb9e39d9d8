//! What the dashboard can open and do, and how each thing is joined to it.

mod commands;
mod listings;
mod tries;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::background::{self, ServeOptions};
use super::failure::{CommandResult, Failure};

use super::{control, remove, worker};
use crate::api::origin::is_scenario;
use crate::api::{ErrorKind, Model, Scenario, Table};
use crate::cancel::CancelToken;
use crate::data::ReadOptions;
use crate::run::protocol::{Choice, Command, Interest};
use crate::run::store::{self, Connection, Folder, StatusFile};
use crate::run::study::Study;
use crate::show::tui::{
    Catalog, Listing, OnQuit, OpenRun, OpenStudy, Opened, Question, Request, Tries,
};
use crate::text::counted;

const PICKED_LAGS: usize = 4;

/// The dashboard's way to runs, studies and files.
#[derive(Default)]
pub struct RunOpener {
    started: Mutex<Started>,
    details_cache: listings::DetailsCache,
}

/// What this dashboard has set going.
#[derive(Default)]
struct Started {
    /// Runs and studies, the latest last. Quitting stops them.
    folders: Vec<Folder>,
    /// What a reload trains; without it, the run's own scenario.
    reloads: BTreeMap<PathBuf, Scenario>,
    /// What the scrollback should be told.
    remarks: Vec<String>,
}

impl RunOpener {
    fn started(&self) -> MutexGuard<'_, Started> {
        self.started.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a run or a study for this dashboard's own.
    pub fn adopt(&self, folder: &Folder, reload: Option<Scenario>) {
        let mut started = self.started();
        started.folders.push(folder.clone());
        if let Some(scenario) = reload {
            started.reloads.insert(folder.path().into(), scenario);
        }
    }

    /// Stops and saves whatever of its own is still at work, but for the run on show, which has
    /// been told.
    pub fn stop_own(&self, on_show: Option<&Path>) {
        let mut folders = self.started().folders.clone();
        folders.retain(|folder| Some(folder.path()) != on_show);
        // One that cannot be reached is no longer this user's to stop.
        for folder in folders {
            stop(folder.path()).ok();
        }
    }

    pub fn remarks(&self) -> Vec<String> {
        self.started().remarks.clone()
    }

    /// Links to a run's trainer, starting one if need be, or failing that to its files.
    pub fn join(&self, folder: &Folder, token: &CancelToken) -> CommandResult<Opened> {
        let connect = || Connection::open(folder, Interest::Frames);
        let start = || -> CommandResult<_> {
            background::start(
                folder,
                ServeOptions { paused: true, pace: None, for_dashboard: true },
                token,
            )?;
            connect()?.ok_or_else(|| Failure::fault("its trainer left at once"))
        };
        let status = StatusFile::read(folder).ok();
        let connection = match status.as_ref().and_then(|status| status.elsewhere(folder)) {
            Some(host) => Err(Failure::usage(format!("it is training on {host}"))),
            None => match connect() {
                Ok(Some(connection)) => Ok((connection, OnQuit::Detach)),
                Ok(None) => start().map(|connection| (connection, OnQuit::Release)),
                Err(error) => Err(error.into()),
            },
        };
        let (link, on_quit) = match connection {
            Ok((connection, on_quit)) => (store::link(connection, folder), on_quit),
            Err(why) => {
                let why = format!("This run is read-only: {}.", why.message);
                (store::follow(folder, why, token)?, OnQuit::Release)
            }
        };
        let on_quit = if self.started().folders.contains(folder) { OnQuit::Stop } else { on_quit };
        Ok(Opened::Run(OpenRun { folder: folder.path().into(), link, on_quit }))
    }

    pub fn watch(&self, study: Study) -> CommandResult<Opened> {
        let folder = study.folder.path().into();
        let board = study.reader().leaderboard()?;
        let boards = worker::follow(study, board.clone());
        Ok(Opened::Study(OpenStudy { folder, board, boards }))
    }

    /// Sets a new run going, and shows it.
    fn launch(
        &self,
        folder: &Folder,
        reload: Option<Scenario>,
        token: &CancelToken,
    ) -> CommandResult<Opened> {
        self.adopt(folder, reload);
        background::start(
            folder,
            ServeOptions { paused: false, pace: None, for_dashboard: true },
            token,
        )?;
        self.join(folder, token)
    }

    fn train(&self, scenario: Scenario, token: &CancelToken) -> CommandResult<Opened> {
        let folder = scenario.create_run(token)?.folder().clone();
        self.launch(&folder, Some(scenario), token)
    }

    fn fit(
        &self,
        file: &Path,
        target: &str,
        question: Question,
        token: &CancelToken,
    ) -> CommandResult<Opened> {
        let plain = Scenario::named(file).option("target", target);
        let scenario = match question {
            Question::Usual => plain,
            Question::Number => plain.option("task", "regression"),
            Question::Classes => plain.option("task", "classification"),
            Question::Forecast { horizon } => plain.option("horizon", horizon),
            Question::Simulation => plain.option("simulate", true),
        };
        let folder = match scenario.create_run(token) {
            // A column with nothing beside it to predict from can only be a series.
            Err(error) if error.kind() == ErrorKind::NoInputs && question == Question::Usual => {
                return self.train(scenario.option("lags", PICKED_LAGS), token);
            }
            created => created?.folder().clone(),
        };
        self.launch(&folder, Some(scenario), token)
    }

    /// Shows a study that a command has begun.
    fn race(&self, path: &Path) -> CommandResult<Opened> {
        let study = open_study(path)?;
        self.adopt(&study.folder, None);
        self.started().remarks.push(format!(
            "`nntop {} {}` shows the race again.",
            study.command(),
            study.folder
        ));
        self.watch(study)
    }

    fn open_request(&self, request: &Request, token: &CancelToken) -> CommandResult<Opened> {
        match request {
            Request::Source(source) => self.train(Scenario::named(source), token),
            Request::Table(file) => columns(file, token),
            Request::Fit { file, target, question } => self.fit(file, target, *question, token),
            Request::Run(run) => self.join(&store::find(run)?, token),
            Request::Again(run) => {
                let reload = self.started().reloads.get(run).cloned();
                self.train(reload.unwrap_or_else(|| Scenario::named(run)), token)
            }
            Request::Try { run, scenario, problem, edits } => {
                match tries::make(&store::find(run)?, scenario, problem, edits, token)? {
                    tries::Made::Before(folder) => self.join(&folder, token),
                    tries::Made::Now(folder) => {
                        tries::make_room(&folder, self.started().folders.clone());
                        self.launch(&folder, None, token)
                    }
                }
            }
            Request::Keep(run) => commands::keep(&store::find(run)?).map(Opened::Done),
            Request::Export { run, format } => {
                commands::export(&store::find(run)?, format).map(Opened::Done)
            }
            Request::Model(path) => Ok(Opened::Model(Model::load(path)?.explorer(token)?.into())),
            Request::Report(run) => commands::report(&store::find(run)?).map(Opened::Done),
            Request::Predict { run, file } => {
                commands::predict(&store::find(run)?, file).map(Opened::Done)
            }
            Request::Compare { run, vary } => {
                self.race(&commands::compare(&store::find(run)?, vary)?)
            }
            Request::Auto(run) => self.race(&commands::auto(&store::find(run)?)?),
            Request::Study(path) => self.watch(open_study(path)?),
            Request::Entry { study: path, number } => {
                let folder = open_study(path)?.reader().run_of(*number, token)?.folder().clone();
                self.started().remarks.push(format!("Entry {number} is saved as the run {folder}"));
                self.launch(&folder, None, token)
            }
            Request::Continue(path) => {
                worker::start(&open_study(path)?)?;
                Ok(Opened::Done("The work goes on.".into()))
            }
            Request::Stop(folder) => {
                stop(folder).map(|()| Opened::Done("Stopped and saved.".into()))
            }
            Request::Remove(paths) => {
                let folders: Vec<Folder> = paths
                    .iter()
                    .map(|path| remove::removable(path))
                    .collect::<CommandResult<_>>()?;
                folders.iter().try_for_each(remove::remove)?;
                Ok(Opened::Done(format!("Removed {}.", counted(folders.len(), "folder"))))
            }
        }
    }
}

fn open_study(path: &Path) -> CommandResult<Study> {
    Study::open(path)?.ok_or_else(|| Failure::usage(format!("{} is no study", path.display())))
}

/// Of a run or a study. One that is at rest stays as it is.
fn stop(path: &Path) -> CommandResult {
    match (Folder::at(path), Study::open(path)?) {
        (Some(run), _) => control::order_live(&run, &Command::Stop).map(drop),
        (None, Some(study)) if !worker::stop(&study) => {
            Err(Failure::usage("Shards and other hosts are stopped where they run."))
        }
        _ => Ok(()),
    }
}

fn columns(file: &Path, token: &CancelToken) -> CommandResult<Opened> {
    let (columns, guess): (Vec<Choice>, _) = match Scenario::named(file).dataset(token) {
        Ok(data) => {
            let columns = data.report.columns.iter().map(|column| Choice {
                name: column.name.clone(),
                about: format!("{}: {}", column.kind, column.detail),
            });
            (columns.collect(), data.report.target)
        }
        // A table whose guessed target will not do still has columns to choose from.
        Err(_) => {
            let table = Table::from_file(file).with_token(token).read(&ReadOptions::default())?;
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
        listings::all(&self.details_cache)
    }

    fn tables(&self) -> Vec<PathBuf> {
        listings::files().into_iter().filter(|file| !is_scenario(file)).collect()
    }

    fn tries(&self, run: &Path) -> Tries {
        Folder::at(run).map(|run| tries::list(&run)).unwrap_or_default()
    }

    fn open(&self, request: &Request, token: &CancelToken) -> Result<Opened, String> {
        self.open_request(request, token).map_err(|failure| failure.message)
    }

    fn save(&self, run: &Path, name: &str, scenario: &str) -> Result<PathBuf, String> {
        let has_ending = is_scenario(Path::new(name));
        let path = PathBuf::from(if has_ending { name.into() } else { format!("{name}.ron") });
        let written =
            File::create_new(&path).and_then(|mut file| file.write_all(scenario.as_bytes()));
        written.map_err(|cause| {
            format!("Cannot save {}: {cause}. Press s for another name.", path.display())
        })?;
        self.started().reloads.insert(run.into(), Scenario::named(&path));
        Ok(path)
    }
}
