//! The dashboard's way to runs, studies and files, and what it leaves in the scrollback.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::background::Errand;
use super::launch::{Audience, Launch, Manner, open_study};
use super::new_study::NewStudy;
use super::note_line;
use super::removal::Removal;
use super::steering::{RunHandle, command_live};
use super::studies::{Search, StudyHandle};
use super::top::{self, TopLines};
use super::tries::{self, NewTry};
use crate::api::fit::paragraph;
use crate::api::options::Options;
use crate::api::origin::is_scenario;
use crate::api::training::unsaved;
use crate::api::{
    Error, ErrorKind, ExportOptions, Lookup, Model, Monitor, Order, PredictOptions, Report,
    ReportOptions, Table,
};
use crate::cancel::CancelToken;
use crate::data::ColumnReport;
use crate::run::protocol::{Choice, Command, Edit, Interest, Phase, Stop};
use crate::run::store::{self, Connection, Folder};
use crate::show::tui::{
    self, Appearance, Catalog, DashboardExit, ExitCause, LastRun, Listing, OnQuit, OpenRun,
    OpenStudy, Opened, Request, Terminal, Tries,
};

const PICKED_LAGS: usize = 4;
const WATCHED: Manner = Manner { paused: false, pace: None, audience: Audience::Dashboard };

/// Does what the keys ask for, through the same calls as the commands.
#[derive(Default)]
pub struct Dashboard {
    begun: Mutex<Begun>,
    top: Mutex<TopLines>,
}

/// What this dashboard has set going.
#[derive(Default)]
struct Begun {
    /// Runs and studies, the latest last. Quitting stops them.
    folders: Vec<Folder>,
    /// What a reload trains; without it, the run's own scenario.
    reloads: BTreeMap<PathBuf, Order>,
    /// What the scrollback should be told.
    remarks: Vec<String>,
}

impl Dashboard {
    fn begun(&self) -> MutexGuard<'_, Begun> {
        self.begun.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a run that was started for this dashboard, and shows it.
    pub fn adopt(
        &self,
        run: &RunHandle,
        reload: Option<Order>,
        token: &CancelToken,
    ) -> Result<Opened, Error> {
        self.begun().folders.push(run.0.clone());
        self.begun().reloads.extend(reload.map(|order| (run.0.path().into(), order)));
        self.join(run, token)
    }

    /// Links to a run's trainer, starting one if need be, or failing that to its files.
    pub fn join(&self, run: &RunHandle, token: &CancelToken) -> Result<Opened, Error> {
        let folder = &run.0;
        let (link, on_quit) = match connect(run, token) {
            Ok((connection, on_quit)) => (store::link(connection, folder), on_quit),
            Err(why) => {
                let why = format!("This run is read-only: {why}.");
                (store::follow(folder, why, token)?, OnQuit::Release)
            }
        };
        let on_quit = if self.begun().folders.contains(folder) { OnQuit::Stop } else { on_quit };
        Ok(Opened::Run(OpenRun { folder: folder.path().into(), link, on_quit }))
    }

    /// Starts a study's work if need be, and shows it. Quitting stops it.
    pub fn race(&self, study: StudyHandle) -> Result<Opened, Error> {
        study.start_worker()?;
        self.begun().folders.push(study.0.folder.clone());
        Self::watch(study)
    }

    /// Shows a study, and leaves its workers as they are.
    pub fn watch(study: StudyHandle) -> Result<Opened, Error> {
        let folder = study.0.folder.path().into();
        let board = study.0.reader().leaderboard()?;
        let boards = study.boards_after(board.clone());
        Ok(Opened::Study(OpenStudy { folder, board, boards }))
    }

    /// Shows `first`, or else the top, until the user leaves. Quitting stops what was begun here.
    /// `on_hang_up` is called from another thread if the terminal goes away.
    pub fn show(
        self,
        first: Option<Opened>,
        appearance: Appearance,
        on_hang_up: fn(),
    ) -> Result<Parting, Error> {
        std::thread::spawn(move || {
            store::wait_for_hang_up();
            on_hang_up();
        });
        let dashboard = Arc::new(self);
        let exit = tui::dashboard(&mut Terminal::open(appearance)?, first, dashboard.clone())?;
        let Begun { mut folders, remarks, .. } = std::mem::take(&mut *dashboard.begun());
        if matches!(exit.cause, ExitCause::Quit | ExitCause::Signalled(_)) {
            // The run on show has been told.
            folders.retain(|folder| {
                exit.last.as_ref().is_none_or(|last| last.folder != folder.path())
            });
            // One that cannot be reached is no longer this user's to stop.
            for folder in folders {
                stop(folder.path()).ok();
            }
        }
        Ok(Parting { remarks, exit })
    }

    fn train(&self, order: Order, token: &CancelToken) -> Result<Opened, Error> {
        let started = Launch::New(order.clone()).start(WATCHED, token)?;
        self.adopt(&started.run, Some(order), token)
    }

    fn train_picked(
        &self,
        source: &Path,
        options: &[Edit],
        token: &CancelToken,
    ) -> Result<Opened, Error> {
        let mut order = Order::named(source, options.iter().collect())?;
        let has_only_target = options.len() == 1;
        match self.train(order.clone(), token) {
            // A column with nothing beside it to predict from can only be a series.
            Err(error) if error.kind() == ErrorKind::NoInputs && has_only_target => {
                order.options.push("lags", PICKED_LAGS);
                self.train(order, token)
            }
            opened => opened,
        }
    }

    fn make_try(&self, new_try: NewTry, token: &CancelToken) -> Result<Opened, Error> {
        let started = Errand::Try(new_try).send(token)?;
        if !started.is_at_work {
            return self.join(&started.run, token);
        }
        tries::make_room(&started.run.0, self.begun().folders.clone());
        self.adopt(&started.run, None, token)
    }

    fn compare(&self, run: &Path, vary: &str, token: &CancelToken) -> Result<Opened, Error> {
        let mut order = order_of(run)?;
        order.options.push("vary", vary);
        self.race_anew(NewStudy::Comparison(order).start(token)?.0)
    }

    fn auto(&self, run: &Path, token: &CancelToken) -> Result<Opened, Error> {
        let order = order_of(run)?;
        match Search::of(&order)? {
            Search::Earlier(study) => self.race_anew(study),
            Search::Series(launch) => self.adopt(&launch.start(WATCHED, token)?.run, None, token),
            Search::New(search) => self.race_anew(search.start(token)?.0),
        }
    }

    fn race_anew(&self, study: StudyHandle) -> Result<Opened, Error> {
        let remark = format!("`nntop {} {study}` shows the race again.", study.0.command());
        self.begun().remarks.push(remark);
        self.race(study)
    }

    fn open_request(&self, request: &Request, token: &CancelToken) -> Result<Opened, Error> {
        let run_at = |path: &Path| RunHandle::find(&Lookup::of(path));
        let study_at = |path: &Path| open_study(path).map(StudyHandle);
        match request {
            Request::Train { source, options } => self.train_picked(source, options, token),
            Request::Race(preset) => {
                self.race_anew(NewStudy::Comparison(order_of(preset)?).start(token)?.0)
            }
            Request::Table(file) => columns(file, token),
            Request::Run(run) => self.join(&run_at(run)?, token),
            Request::Again(run) => {
                let reload = self.begun().reloads.get(run).cloned();
                self.train(reload.map_or_else(|| order_of(run), Ok)?, token)
            }
            Request::Try { run, scenario, inputs, edits } => {
                let run = run_at(run)?.0;
                let new_try = NewTry {
                    run,
                    scenario: scenario.clone(),
                    inputs: inputs.clone(),
                    edits: edits.clone(),
                };
                self.make_try(new_try, token)
            }
            Request::Keep(run) => keep(&run_at(run)?, token).map(Opened::Done),
            Request::Export { run, format } => export(&run_at(run)?.0, format).map(Opened::Done),
            Request::Model(path) => Ok(Opened::Model(Model::load(path)?.explorer(token)?.into())),
            Request::Report(run) => {
                let page = Report::write_with_token(run, &ReportOptions::default(), token)?.page;
                Ok(Opened::Done(format!("Wrote {}, with its figures beside it.", page.display())))
            }
            Request::Predict { run, file } => predict(run, file).map(Opened::Done),
            Request::Compare { run, vary } => self.compare(run, vary, token),
            Request::Auto(run) => self.auto(run, token),
            Request::Study(path) => Self::watch(study_at(path)?),
            Request::Entry { study, number } => {
                let run = study_at(study)?.entry(*number).start(WATCHED, token)?.run;
                self.begun().remarks.push(format!("Entry {number} is saved as the run {run}"));
                self.adopt(&run, None, token)
            }
            Request::Continue(path) => {
                study_at(path)?.start_worker()?;
                Ok(Opened::Done("The work goes on.".into()))
            }
            Request::Stop(folder) => {
                stop(folder).map(|()| Opened::Done("Stopped and saved.".into()))
            }
            Request::Remove(paths) => {
                let removals: Result<Vec<_>, _> =
                    paths.iter().map(|path| Removal::of(path)).collect();
                let done: Result<Vec<_>, _> =
                    removals?.iter().map(|removal| removal.carry_out(false)).collect();
                Ok(Opened::Done(done?.join(". ") + "."))
            }
        }
    }
}

impl Catalog for Dashboard {
    fn listings(&self) -> Vec<Listing> {
        self.top.lock().unwrap_or_else(PoisonError::into_inner).read()
    }

    fn tables(&self) -> Vec<PathBuf> {
        top::files().into_iter().filter(|file| !is_scenario(file)).collect()
    }

    fn tries(&self, run: &Path) -> Tries {
        Folder::at(run).map(|run| tries::list(&run)).unwrap_or_default()
    }

    fn open(&self, request: &Request, token: &CancelToken) -> Result<Opened, String> {
        self.open_request(request, token).map_err(|error| error.to_string())
    }

    fn save(&self, run: &Path, name: &str, scenario: &str) -> Result<PathBuf, String> {
        let has_ending = is_scenario(Path::new(name));
        let path = PathBuf::from(if has_ending { name.into() } else { format!("{name}.ron") });
        let written =
            File::create_new(&path).and_then(|mut file| file.write_all(scenario.as_bytes()));
        written.map_err(|cause| {
            format!("Cannot save {}: {cause}. Type :save for another name.", path.display())
        })?;
        self.begun().reloads.extend(order_of(&path).map(|order| (run.into(), order)));
        Ok(path)
    }
}

fn order_of(source: &Path) -> Result<Order, Error> {
    Order::named(source, Options::default())
}

/// To the run's trainer, or else to one that is started only to show it.
fn connect(run: &RunHandle, token: &CancelToken) -> Result<(Connection, OnQuit), Error> {
    if let Some(host) = run.0.other_host() {
        return Err(Error::input(format!("it is training on {host}")));
    }
    if let Some(connection) = Connection::open(&run.0, Interest::Frames)? {
        return Ok((connection, OnQuit::Detach));
    }
    Launch::Open(run.clone()).start(Manner { paused: true, ..WATCHED }, token)?;
    let connection = Connection::open(&run.0, Interest::Frames)?;
    Ok((connection.ok_or_else(|| Error::system("its trainer left at once"))?, OnQuit::Release))
}

/// Of a run or a study. One that is at rest stays as it is.
fn stop(path: &Path) -> Result<(), Error> {
    match (Folder::at(path), Lookup::of(path).study()?.map(StudyHandle)) {
        (Some(run), _) => command_live(&run, &Command::Stop).map(drop),
        (None, Some(study)) if !study.stop_worker() => {
            Err(Error::input("Shards and other hosts are stopped where they run."))
        }
        _ => Ok(()),
    }
}

fn columns(file: &Path, token: &CancelToken) -> Result<Opened, Error> {
    // A table whose guessed target will not do still has columns to choose from.
    let (report, _) = order_of(file)?.inspect(token)?;
    let choice = |column: ColumnReport| Choice {
        about: format!("{}: {}", column.kind, column.detail),
        name: column.name,
    };
    let columns: Vec<Choice> = report.columns.into_iter().map(choice).collect();
    let guess = report.target;
    let guess = guess.unwrap_or(columns.len().saturating_sub(1));
    Ok(Opened::Columns { file: file.into(), columns, guess })
}

/// The first of `name(1)`, `name(2)` and so on that does not exist.
fn vacant(name: impl Fn(usize) -> PathBuf) -> PathBuf {
    (1..).map(name).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

fn export(run: &Folder, format: &str) -> Result<String, Error> {
    let options = ExportOptions { to: Some(format.into()), ..ExportOptions::default() };
    // MATLAB and Python call it by its file's name.
    let name = run.name().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let file = format!("model_{name}.{}", options.format(None)?.ending());
    Model::load(run.path())?.export_to(&file, &options)?;
    Ok(format!("Wrote {file}."))
}

fn predict(run: &Path, file: &Path) -> Result<String, Error> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let out = vacant(|number| format!("{stem}-predicted-{number}.csv").into());
    let options = PredictOptions { keep: true, ..PredictOptions::default() };
    let notes = Model::load(run)?.answer_to(&Table::from_file(file), options, &out)?;
    let notes: Vec<String> = notes.iter().map(note_line).collect();
    Ok(format!("Wrote {}. {}", out.display(), notes.join("\n")))
}

/// Replays a try into a folder beside the first run's.
fn keep(run: &RunHandle, token: &CancelToken) -> Result<String, Error> {
    let first = tries::first(&run.0);
    let out = vacant(|number| first.path().with_file_name(format!("{}-{number}", first.stem())));
    let (ready, replay) = run.replay(Some(&out), token)?;
    let kept = ready.run();
    ready.train(&Monitor::default(), drop)?;
    replay.check(false)?;
    Ok(format!("Kept as the run {kept}."))
}

/// How the user left a dashboard.
pub struct Parting {
    /// On what was made while it was open.
    pub remarks: Vec<String>,
    pub exit: DashboardExit,
}

impl Parting {
    /// How the run that was last on show stands, if there was one.
    pub fn summary(&self) -> Result<Option<String>, Error> {
        let Some(LastRun { folder, frame, .. }) = &self.exit.last else { return Ok(None) };
        let folder = Folder::of_path(folder.clone());
        if let Some(trouble) = &frame.status.trouble {
            return Err(unsaved(trouble, &folder));
        }
        match &frame.ending {
            Some(ending) => {
                let (reason, verdict) = ending.of_saved_model();
                let verdict = paragraph([reason].into_iter().chain(verdict));
                Ok(Some(format!("{verdict}\nSaved in {folder}")))
            }
            None if self.exit.cause == ExitCause::Lost => Err(Error::system(format!(
                "the trainer was ended; `nntop resume {folder}` goes on from its last save"
            ))),
            None => {
                let epoch = frame.status.row.epoch;
                Ok(Some(format!("Left at epoch {epoch}; `nntop attach {folder}` comes back.")))
            }
        }
    }

    /// Whether the run that was last on show has.
    pub fn has_diverged(&self) -> bool {
        let phase = self.exit.last.as_ref().map(|last| last.frame.status.phase);
        phase == Some(Phase::Ended(Stop::Diverged))
    }
}
