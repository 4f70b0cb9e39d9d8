//! This user's runs and studies and how each stands, for `nntop runs` and for the top.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::contenders::StoredRun;
use super::steering::RunHandle;
use crate::api::error::Error;
use crate::run::protocol::{Contender, Leaderboard};
use crate::run::store::{Folder, RunState, StatusFile};
use crate::run::study::Study;
use crate::show::tui::Details;
use crate::stored::FileError;
use crate::text::{duration, percent, significant, thousands};

/// A run or a study, as it stands.
pub struct Listed {
    folder: Folder,
    content: Content,
}

enum Content {
    /// One that was killed before its first save has no status.
    Run(RunState, Option<StatusFile>),
    /// With the subcommand that makes its kind.
    Study(Leaderboard, &'static str),
}

/// The runs and then the other folders, each with the latest saved first.
pub(super) fn known() -> (Vec<Folder>, Vec<Folder>) {
    let mut folders = Folder::known();
    folders.sort_by_cached_key(|folder| Reverse(saved_at(folder)));
    folders.into_iter().partition(Folder::is_run)
}

/// A run is known here by its visible files, as a copy may have lost the others. Links are not
/// followed, and a run's tries are part of it.
fn runs_below(path: PathBuf) -> Vec<Folder> {
    if [Folder::SCENARIO, Folder::STATUS].iter().all(|name| path.join(name).is_file()) {
        return vec![Folder::of_path(path)];
    }
    let entries = path.read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let folders = BTreeSet::from_iter(folders.map(|entry| entry.path()));
    folders.into_iter().flat_map(runs_below).collect()
}

/// Every save renames a file into the folder or into one just below it.
pub(super) fn saved_at(folder: &Folder) -> SystemTime {
    let modified = |path: &Path| path.metadata().ok()?.modified().ok();
    let below = || {
        let entries = folder.path().read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| modified(&entry.path())).max()
    };
    modified(&folder.file(Folder::STATUS)).or_else(below).unwrap_or(UNIX_EPOCH)
}

impl RunHandle {
    /// One that is training, or else the latest; those here first.
    pub fn latest() -> Result<Self, Error> {
        let (mut runs, _) = known();
        runs.sort_by_cached_key(Folder::whereabouts);
        let latest = runs.iter().find(|run| run.state() == RunState::Training).or(runs.first());
        let latest = latest.cloned().map(Self);
        latest.ok_or_else(|| Error::input("there is no run to attach to; `nntop train` begins one"))
    }
}

impl Listed {
    /// The searches that have yet to become runs, and then the runs.
    pub fn runs() -> Vec<Self> {
        let (mut runs, mut searches) = known();
        let is_searching = |study: Option<Study>| study.is_some_and(|study| study.is_searching());
        searches.retain(|folder| Study::open(folder.path()).is_ok_and(is_searching));
        searches.append(&mut runs);
        searches.into_iter().filter_map(Self::read).collect()
    }

    /// The runs in a folder and in any below it, whoever trained them, in the order of their paths.
    pub fn runs_in(folder: &Path) -> Result<Vec<Self>, Error> {
        let top = folder.canonicalize().map_err(FileError::reading(folder))?;
        top.read_dir().map_err(FileError::reading(folder))?;
        Ok(runs_below(top).into_iter().filter_map(Self::read).collect())
    }

    /// None if the folder holds nothing that can be read.
    pub(super) fn read(folder: Folder) -> Option<Self> {
        let content = if folder.is_run() {
            Content::Run(folder.state(), StatusFile::read(&folder).ok())
        } else {
            let study = Study::open(folder.path()).ok()??;
            Content::Study(study.reader().leaderboard().ok()?, study.command())
        };
        Some(Self { folder, content })
    }

    /// Whether a process is at work on it.
    pub(super) fn is_live(&self) -> bool {
        match &self.content {
            Content::Run(RunState::Paused, _) => self.folder.is_locked(),
            Content::Run(state, _) => *state == RunState::Training,
            Content::Study(board, _) => board.workers > 0,
        }
    }

    fn state(&self) -> &'static str {
        match &self.content {
            Content::Run(state, _) => state.word(),
            Content::Study(..) if self.is_live() => "searching",
            Content::Study(..) => RunState::Interrupted.word(),
        }
    }

    /// To its limits, for a run that is training.
    fn seconds_left(&self) -> Option<u64> {
        let Content::Run(RunState::Training, Some(status)) = &self.content else { return None };
        Some(status.seconds_left?.saturating_sub(status.age_seconds()))
    }

    fn time_left(&self) -> Option<String> {
        self.seconds_left().map(|seconds| format!("{} left at most", duration(seconds)))
    }

    pub fn to_json(&self) -> Value {
        let name = self.folder.name();
        let run = self.folder.path().to_string_lossy();
        match &self.content {
            Content::Run(state, status) => {
                let status = status.as_ref();
                json!({
                    "name": name,
                    "run": run,
                    "state": self.state(),
                    "stop": if let RunState::Finished(stop) = state { Some(stop) } else { None },
                    "cause": state.cause(&self.folder),
                    "algorithm": status.map(|status| &status.algorithm),
                    "epoch": status.map_or(0, |status| status.epoch),
                    "best_error": status.and_then(|status| status.best_loss),
                    "loss": status.map(|status| &status.loss),
                    "age_seconds": status.map(StatusFile::age_seconds),
                    "seconds_left": self.seconds_left(),
                    "host": status.map(|status| &status.host),
                    "pid": status.and_then(|status| status.pid).filter(|_| self.folder.is_locked()),
                })
            }
            Content::Study(board, _) => json!({
                "name": name,
                "run": run,
                "state": self.state(),
                "done": board.done,
                "planned": board.planned,
                "best_error": best_error(board),
                "loss": board.measure,
            }),
        }
    }

    /// The name, state, epoch, best error, age and folder.
    pub fn cells(&self) -> [String; 6] {
        let mut state = self.state().to_owned();
        let (progress, best, age) = match &self.content {
            Content::Run(run_state, status) => {
                state.extend(self.folder.other_host().map(|host| format!(" on {host}")));
                state.extend(self.time_left().map(|time| format!(" ({time})")));
                state.extend(run_state.cause(&self.folder).map(|cause| format!(" ({cause})")));
                let status = status.as_ref();
                let epoch = status.map(|status| thousands(status.epoch));
                let age = status.map(|status| duration(status.age_seconds()));
                (epoch, status.map(StatusFile::best_error), age)
            }
            Content::Study(board, _) => {
                let fits = format!("{}/{} fits", board.done, board.planned);
                (Some(fits), Some((&*board.measure, best_error(board))), None)
            }
        };
        let best =
            best.and_then(|(measure, error)| Some(format!("{} {measure}", significant(error?, 4))));
        let [progress, best, age] = [progress, best, age].map(|cell| cell.unwrap_or("-".into()));
        [self.folder.name(), state, progress, best, age, self.folder.to_string()]
    }

    /// Its columns in the top. None if it has nothing to show yet.
    pub(super) fn details(&self) -> Option<Details> {
        match &self.content {
            Content::Run(state, status) => self.run_details(*state, status.as_ref()?),
            Content::Study(board, command) => self.study_details(board, command),
        }
    }

    fn run_details(&self, state: RunState, status: &StatusFile) -> Option<Details> {
        let folder = &self.folder;
        let contender = StoredRun::read(folder)?.whole();
        let (measure, best) = status.best_error();
        let epoch = contender.trace.0.last().map_or(0, |point| point.epoch).max(status.epoch);
        let limit = status.epoch_limit.filter(|_| self.is_live());
        Some(Details {
            folder: folder.path().into(),
            state: state.word().into(),
            method: status.algorithm.clone(),
            progress: thousands(epoch)
                + &limit.map(|limit| format!("/{}", thousands(limit))).unwrap_or_default(),
            contender,
            score: score(folder)
                .or(best.map(|best| format!("best {measure} {}", significant(best, 3))))
                .unwrap_or_default(),
            time: self.time_left().unwrap_or_default(),
        })
    }

    fn study_details(&self, board: &Leaderboard, command: &str) -> Option<Details> {
        let leader = board.entries.first()?;
        let state = match board.workers {
            _ if board.is_complete() => "finished",
            0 => "paused",
            _ => "racing",
        };
        let test = leader.test.map(|error| ("test", error));
        let error = test.or(leader.error(board.basis).map(|error| (board.basis.word(), error)));
        Some(Details {
            folder: self.folder.path().into(),
            state: state.into(),
            method: command.into(),
            progress: format!(
                "{}/{}",
                thousands(board.done as u64),
                thousands(board.planned as u64)
            ),
            contender: Contender {
                name: self.folder.name(),
                note: format!("its entry {}", leader.number),
                ..board.contender(leader)
            },
            score: error.map_or(String::new(), |(rows, error)| {
                format!("{rows} {} {}", board.measure, significant(error.median, 3))
            }),
            time: String::new(),
        })
    }
}

/// The leading entry's, on the validation rows.
fn best_error(board: &Leaderboard) -> Option<f64> {
    Some(board.entries.first()?.validation?.median)
}

/// On the rows that say most, from the summary.
fn score(folder: &Folder) -> Option<String> {
    let summary = folder.summary().ok()?;
    ["test", "folds", "validation", "train"].into_iter().find_map(|split| {
        let metrics = &summary["metrics"][split];
        match metrics["accuracy"].as_f64() {
            Some(accuracy) => Some(format!("{split} accuracy {}", percent(accuracy))),
            None => Some(format!("{split} RMSE {}", significant(metrics["rmse"].as_f64()?, 3))),
        }
    })
}
