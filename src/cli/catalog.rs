//! What the dashboard can open, and how each thing is joined to it.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::background::{self, ServeOptions};
use super::failure::{Failure, Outcome};
use super::flags::{FoldFlags, ScenarioFlags};
use super::source::{self, Origin};
use super::{presets, runs, train};
use crate::cancel::CancelToken;
use crate::data::ReadOptions;
use crate::protocol::{Choice, Interest, Link};
use crate::run::{self, Connection, Folder, StatusFile};
use crate::scenario::Scenario;
use crate::text::thousands;
use crate::tui::{Catalog, Listing, Pick};

const TABLE_ENDINGS: [&str; 12] =
    ["csv", "tsv", "tab", "txt", "dat", "data", "tra", "xls", "xlsx", "xlsm", "ods", "mat"];
const RECENT_RUNS: usize = 12;
const PICKED_LAGS: usize = 4;

/// What `nntop train` was given.
#[derive(Clone)]
pub struct Request {
    pub source: PathBuf,
    pub flags: ScenarioFlags,
    pub folds: FoldFlags,
}

pub struct RunOpener {
    present: Mutex<Present>,
    is_attached: bool,
}

struct Present {
    folder: Option<Folder>,
    /// What a reload trains; without it, the run's own scenario.
    request: Option<Request>,
}

impl Request {
    fn plain(source: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), flags: ScenarioFlags::default(), folds: FoldFlags::default() }
    }
}

impl RunOpener {
    pub fn new(request: Option<Request>) -> Self {
        // A pipe cannot be read again, but the run has a copy.
        let lasts = |request: &Request| {
            request.source.is_file() || presets::find(&request.source.to_string_lossy()).is_some()
        };
        let present = Mutex::new(Present { folder: None, request: request.filter(lasts) });
        Self { present, is_attached: false }
    }

    /// For a dashboard that looks in on a run which was begun elsewhere.
    pub fn attaching() -> Self {
        Self { is_attached: true, ..Self::new(None) }
    }

    fn present(&self) -> MutexGuard<'_, Present> {
        self.present.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn folder(&self) -> Option<Folder> {
        self.present().folder.clone()
    }

    /// Links to a run's trainer, starting one if need be, or failing that to its files.
    pub fn join(&self, folder: Folder, token: &CancelToken) -> Outcome<Link> {
        let connect = || {
            Connection::open(&folder, Interest::Frames)
                .map(|found| Some(run::link(found?, &folder)))
        };
        let start = || {
            background::start(
                &folder,
                ServeOptions { paused: true, pace: None, for_dashboard: true },
                token,
            )?;
            connect()?.ok_or_else(|| Failure::fault("its trainer left at once"))
        };
        let card = StatusFile::read(&folder).ok();
        let link = match card.as_ref().and_then(|card| card.elsewhere(&folder)) {
            Some(host) => Err(Failure::usage(format!("it is training on {host}"))),
            None => connect().map_err(Failure::from).and_then(|link| link.map_or_else(start, Ok)),
        };
        let link = link.or_else(|why| {
            run::follow(&folder, format!("This run is read-only: {}.", why.message), token)
        })?;
        self.present().folder = Some(folder);
        Ok(link)
    }

    fn train(&self, request: Request, token: &CancelToken) -> Outcome<Link> {
        let folder = train::create(&request, None, token)?.folder().clone();
        background::start(
            &folder,
            ServeOptions { paused: false, pace: None, for_dashboard: true },
            token,
        )?;
        token.check().map_err(Failure::fault)?;
        let link = self.join(folder, token)?;
        self.present().request = Some(request);
        Ok(link)
    }

    fn open_pick(&self, pick: &Pick, token: &CancelToken) -> Outcome<Link> {
        let here = || self.folder().ok_or_else(|| Failure::fault("no run is open"));
        match pick {
            Pick::Preset(name) => self.train(Request::plain(name), token),
            Pick::Scenario(file) => self.train(Request::plain(file), token),
            Pick::Data { file, target } => {
                let mut request = Request::plain(file);
                request.flags.data.target.extend(target.clone());
                // A column with nothing beside it to predict from can only be a series.
                self.train(request.clone(), token).or_else(|failure| {
                    request.flags.data.lags = Some(crate::data::Lags::Last(PICKED_LAGS));
                    if failure.is_for_want_of_inputs {
                        self.train(request, token)
                    } else {
                        Err(failure)
                    }
                })
            }
            Pick::Again => {
                let request = self.present().request.clone();
                self.train(request.unwrap_or(Request::plain(here()?.path())), token)
            }
            Pick::Run(path) if Folder::at(path) == self.folder() => {
                Err(Failure::usage("That run is the one on show."))
            }
            Pick::Run(path) => {
                self.join(run::find(path)?, token).inspect(|_| self.present().request = None)
            }
            Pick::Same => self.join(here()?, token),
        }
    }
}

impl Catalog for RunOpener {
    fn is_attached(&self) -> bool {
        self.is_attached
    }

    fn listings(&self) -> Vec<Listing> {
        let listing = |group, name: String, about: String, pick| Listing {
            group,
            choice: Choice { name, about },
            pick,
        };
        let mut files: Vec<_> = std::fs::read_dir(".").into_iter().flatten().flatten().collect();
        files.sort_by_key(|file| file.file_name());
        let files = files.into_iter().filter_map(|entry| {
            let (name, file) = (
                entry.file_name().to_string_lossy().into_owned(),
                PathBuf::from(entry.file_name()),
            );
            let bytes = file.metadata().ok().filter(|found| found.is_file())?.len();
            if source::is_scenario(&file) {
                let about =
                    Scenario::load(&file).map_or("a scenario".into(), |scenario| scenario.title);
                return Some(listing("Files here", name, about, Pick::Scenario(file)));
            }
            let is_table =
                TABLE_ENDINGS.contains(&file.extension()?.to_ascii_lowercase().to_str()?);
            let about = format!("a table of {} kB", thousands(bytes.div_ceil(1000)));
            is_table.then(|| listing("Files here", name, about, Pick::Data { file, target: None }))
        });
        let presets = presets::all().map(|preset| {
            let Scenario { title, about, .. } = preset.scenario();
            listing(
                "Presets",
                preset.name.into(),
                format!("{title}. {about}"),
                Pick::Preset(preset.name.into()),
            )
        });
        let runs = run::known_runs().into_iter().take(RECENT_RUNS);
        let runs = runs.map(|run| {
            listing("Recent runs", run.name(), runs::describe(&run), Pick::Run(run.path().into()))
        });
        files.chain(presets).chain(runs).collect()
    }

    fn columns(&self, file: &Path, token: &CancelToken) -> Result<(Vec<Choice>, usize), String> {
        // A table whose guessed target will not do still has columns to choose from.
        let Ok(data) = Origin::of(file).and_then(|origin| origin.dataset(token)) else {
            let table = source::table(file, &ReadOptions::default(), token)
                .map_err(|failure| failure.message)?;
            let choice = |(column, name)| Choice {
                name,
                about: format!("begins with {}", table.cell_text(0, column)),
            };
            let choices: Vec<_> =
                table.column_names().into_iter().enumerate().map(choice).collect();
            let last = choices.len().saturating_sub(1);
            return Ok((choices, last));
        };
        let columns = data.report.columns.iter();
        let guess = data.report.target.unwrap_or(0);
        let choice = |c: &crate::data::ColumnReport| Choice {
            name: c.name.clone(),
            about: format!("{}: {}", c.kind, c.detail),
        };
        Ok((columns.map(choice).collect(), guess))
    }

    fn open(&self, pick: &Pick, token: &CancelToken) -> Result<Link, String> {
        self.open_pick(pick, token).map_err(|failure| failure.message)
    }

    fn save(&self, name: &str, scenario: &str) -> Result<PathBuf, String> {
        let path = PathBuf::from(if source::is_scenario(Path::new(name)) {
            name.into()
        } else {
            format!("{name}.ron")
        });
        let written =
            File::create_new(&path).and_then(|mut file| file.write_all(scenario.as_bytes()));
        written.map_err(|cause| {
            format!("Cannot save {}: {cause}. Press s for another name.", path.display())
        })?;
        self.present().request = Some(Request::plain(&path));
        Ok(path)
    }
}
