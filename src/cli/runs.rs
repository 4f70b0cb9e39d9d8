//! `nntop runs`.

use serde_json::json;

use super::failure::CommandResult;
use super::output;
use crate::run::protocol::Leaderboard;
use crate::run::store::{self, Folder, RunState, StatusFile};
use crate::run::study::Study;
use crate::text::{duration, significant, thousands};

#[derive(clap::Args)]
pub struct Args {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

struct ListedRun {
    folder: Folder,
    /// None for a run that was killed before its first save.
    status: Option<StatusFile>,
    state: RunState,
}

impl ListedRun {
    fn of(folder: Folder) -> Self {
        let status = StatusFile::read(&folder).ok();
        let state = status.as_ref().map_or(RunState::Interrupted, |status| status.state(&folder));
        Self { folder, status, state }
    }

    fn to_json(&self) -> serde_json::Value {
        let status = self.status.as_ref();
        json!({
            "name": self.folder.name(),
            "run": self.folder.path().to_string_lossy(),
            "state": self.state.word(),
            "stop": if let RunState::Finished(stop) = self.state { Some(stop) } else { None },
            "cause": self.state.cause(&self.folder),
            "algorithm": status.map(|status| &status.algorithm),
            "epoch": status.map_or(0, |status| status.epoch),
            "best_error": status.and_then(|status| status.best_loss),
            "loss": status.map(|status| &status.loss),
            "age_seconds": status.map(StatusFile::age_seconds),
            "host": status.map(|status| &status.host),
            "pid": status.and_then(|status| status.pid).filter(|_| self.folder.is_locked()),
        })
    }

    /// The name, state, epoch, best error, age and folder.
    fn cells(&self) -> [String; 6] {
        let of_status = |cell: fn(&StatusFile) -> Option<String>| {
            self.status.as_ref().and_then(cell).unwrap_or("-".into())
        };
        let host = self.status.as_ref().and_then(|status| status.elsewhere(&self.folder));
        let mut state = self.state.word().to_owned();
        if let Some(host) = host {
            state += &format!(" on {host}");
        }
        if let Some(cause) = self.state.cause(&self.folder) {
            state += &format!(" ({cause})");
        }
        [
            self.folder.name(),
            state,
            of_status(|status| Some(thousands(status.epoch))),
            of_status(|status| {
                let (measure, error) = status.best_error();
                Some(format!("{} {measure}", significant(error?, 4)))
            }),
            of_status(|status| Some(duration(status.age_seconds()))),
            self.folder.to_string(),
        ]
    }
}

/// An `auto` that has yet to become a run.
struct ListedSearch {
    folder: Folder,
    board: Leaderboard,
}

impl ListedSearch {
    fn of(study: &Study) -> Option<Self> {
        Some(Self { folder: study.folder.clone(), board: study.reader().leaderboard().ok()? })
    }

    fn state(&self) -> &'static str {
        if self.board.workers > 0 { "searching" } else { RunState::Interrupted.word() }
    }

    fn best_error(&self) -> Option<f64> {
        Some(self.board.entries.first()?.validation?.median)
    }

    fn to_json(&self) -> serde_json::Value {
        json!({
            "name": self.folder.name(),
            "run": self.folder.path().to_string_lossy(),
            "state": self.state(),
            "done": self.board.done,
            "planned": self.board.planned,
            "best_error": self.best_error(),
            "loss": self.board.measure,
        })
    }

    fn cells(&self) -> [String; 6] {
        let best = self
            .best_error()
            .map(|error| format!("{} {}", significant(error, 4), self.board.measure));
        [
            self.folder.name(),
            self.state().into(),
            format!("{}/{} fits", self.board.done, self.board.planned),
            best.unwrap_or("-".into()),
            "-".into(),
            self.folder.to_string(),
        ]
    }
}

pub fn run(Args { json }: Args) -> CommandResult {
    let runs: Vec<_> = store::known_runs().into_iter().map(ListedRun::of).collect();
    let searches: Vec<_> = Study::searching().iter().filter_map(ListedSearch::of).collect();
    if json {
        return output::say_json(
            &searches
                .iter()
                .map(ListedSearch::to_json)
                .chain(runs.iter().map(ListedRun::to_json))
                .collect::<Vec<_>>(),
        );
    }
    if runs.is_empty() && searches.is_empty() {
        return output::say("No runs yet; `nntop train momentum` begins one.");
    }
    let heads = ["RUN", "STATE", "EPOCH", "BEST ERROR", "AGE", "FOLDER"].map(String::from);
    output::say_table(
        [heads]
            .into_iter()
            .chain(searches.iter().map(ListedSearch::cells))
            .chain(runs.iter().map(ListedRun::cells)),
    )
}
