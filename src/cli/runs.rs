//! `nntop runs`.

use serde_json::json;

use super::failure::Outcome;
use super::output;
use crate::protocol::Leaderboard;
use crate::run::{self, Folder, RunState, StatusFile};
use crate::study::StudyFolder;
use crate::text::{duration, significant, thousands};

#[derive(clap::Args)]
pub struct Args {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

struct Entry {
    folder: Folder,
    /// None for a run that was killed before its first save.
    card: Option<StatusFile>,
    standing: RunState,
}

impl Entry {
    fn of(folder: Folder) -> Self {
        let card = StatusFile::read(&folder).ok();
        let standing = card.as_ref().map_or(RunState::Interrupted, |card| card.state(&folder));
        Self { folder, card, standing }
    }

    fn to_json(&self) -> serde_json::Value {
        let card = self.card.as_ref();
        json!({
            "name": self.folder.name(),
            "run": self.folder.path().to_string_lossy(),
            "state": self.standing.word(),
            "stop": if let RunState::Finished(stop) = self.standing { Some(stop) } else { None },
            "cause": self.standing.cause(&self.folder),
            "algorithm": card.map(|card| &card.algorithm),
            "epoch": card.map_or(0, |card| card.epoch),
            "best_error": card.and_then(|card| card.best_loss),
            "loss": card.map(|card| &card.loss),
            "age_seconds": card.map(StatusFile::age_seconds),
            "host": card.map(|card| &card.host),
            "pid": card.and_then(|card| card.pid).filter(|_| self.folder.is_locked()),
        })
    }

    /// The name, state, epoch, best error, age and folder.
    fn cells(&self) -> [String; 6] {
        let of_card = |cell: fn(&StatusFile) -> Option<String>| {
            self.card.as_ref().and_then(cell).unwrap_or("-".into())
        };
        let host = self.card.as_ref().and_then(|card| card.elsewhere(&self.folder));
        let mut state = self.standing.word().to_owned();
        if let Some(host) = host {
            state += &format!(" on {host}");
        }
        if let Some(cause) = self.standing.cause(&self.folder) {
            state += &format!(" ({cause})");
        }
        [
            self.folder.name(),
            state,
            of_card(|card| Some(thousands(card.epoch))),
            of_card(|card| {
                let (measure, error) = card.best_error();
                Some(format!("{} {measure}", significant(error?, 4)))
            }),
            of_card(|card| Some(duration(card.age_seconds()))),
            self.folder.to_string(),
        ]
    }
}

/// An `auto` that has yet to become a run.
struct Search {
    folder: Folder,
    board: Leaderboard,
}

impl Search {
    fn of(home: &StudyFolder) -> Option<Self> {
        Some(Self { folder: home.folder.clone(), board: home.reader().leaderboard().ok()? })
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

pub fn run(Args { json }: Args) -> Outcome {
    let entries: Vec<_> = run::known_runs().into_iter().map(Entry::of).collect();
    let searches: Vec<_> = StudyFolder::searching().iter().filter_map(Search::of).collect();
    if json {
        return output::say_json(
            &searches
                .iter()
                .map(Search::to_json)
                .chain(entries.iter().map(Entry::to_json))
                .collect::<Vec<_>>(),
        );
    }
    if entries.is_empty() && searches.is_empty() {
        return output::say("No runs yet; `nntop train momentum` begins one.");
    }
    let heads = ["RUN", "STATE", "EPOCH", "BEST ERROR", "AGE", "FOLDER"].map(String::from);
    output::say_table(
        [heads]
            .into_iter()
            .chain(searches.iter().map(Search::cells))
            .chain(entries.iter().map(Entry::cells)),
    )
}
