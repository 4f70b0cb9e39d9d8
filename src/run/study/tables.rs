//! A study's results for other programs: two CSV files and the summary.

use serde_json::{Map, Value, json};

use super::trial::Trial;
use crate::data::SplitId;
use crate::run::protocol::{EntryResult, Leaderboard, Quartiles};
use crate::run::store::Folder;
use crate::stored::{self, FileError};
use crate::text::spreadsheet_text;

pub const LEADERBOARD: &str = "leaderboard.csv";
pub const TRIALS: &str = "trials.csv";

/// A row's cells, each under its column's name.
type Cells = Vec<(String, Value)>;

/// The content of `summary.json`.
pub fn summary(folder: &Folder, board: &Leaderboard) -> Value {
    let label = |entry: Option<&EntryResult>| {
        entry.filter(|_| board.groups().count() == 1).map(EntryResult::name)
    };
    json!({
        "study": folder.to_string(),
        "title": board.title,
        "ranked_on": board.basis.word(),
        "measure": board.measure,
        "done": board.done,
        "planned": board.planned,
        "best": label(board.entries.iter().find(|entry| entry.rank == Some(1))),
        "recommended": label(board.entries.iter().find(|entry| entry.recommended)),
        "entries": entries(board),
        "verdict": board.verdict.iter().map(|line| &line.text).collect::<Vec<_>>(),
    })
}

fn entries(board: &Leaderboard) -> Value {
    let entry = |entry: &EntryResult| {
        let settings = entry.settings.iter().map(|(name, value)| (name.clone(), json!(value)));
        let mut all = json!(entry);
        all["settings"] = settings.collect::<Map<_, _>>().into();
        all
    };
    board.entries.iter().map(entry).collect()
}

pub(super) fn write_leaderboard(folder: &Folder, board: &Leaderboard) -> Result<(), FileError> {
    let names = varied(board);
    let row =
        |entry: &EntryResult| {
            let mut cells = identity(entry, &names);
            cells.extend(named([
                ("rank", json!(entry.rank)),
                ("recommended", json!(entry.recommended)),
                ("weights", json!(entry.weights)),
                ("trials", json!(entry.trials)),
                ("diverged", json!(entry.diverged)),
                ("goal_met", json!(entry.goal_met)),
            ]));
            if board.blends {
                cells.extend(named([("share", json!(entry.share.unwrap_or(0.0)))]));
            }
            let errors = SplitId::ALL.map(SplitId::key).into_iter().zip([
                entry.train,
                entry.validation,
                entry.test,
            ]);
            let costs = [
                ("epochs", entry.epochs),
                ("epochs_to_goal", entry.epochs_to_goal),
                ("seconds", entry.seconds),
            ];
            for (figure, spread) in errors.chain(costs) {
                let values =
                    spread.map(|Quartiles { median, q1, q3, min, max }| [median, q1, q3, min, max]);
                let parts = ["median", "q1", "q3", "min", "max"].into_iter().enumerate();
                cells.extend(parts.map(|(at, part)| {
                    (format!("{figure}_{part}"), json!(values.map(|all| all[at])))
                }));
            }
            cells
        };
    write_csv(folder, LEADERBOARD, board.entries.iter().map(row))
}

pub(super) fn write_trials<'a>(
    folder: &Folder,
    board: &Leaderboard,
    trials: impl Iterator<Item = &'a Trial>,
) -> Result<(), FileError> {
    let names = varied(board);
    let mut trials = Vec::from_iter(trials);
    trials.sort_by_key(|trial| trial.entry);
    let row = |trial: &Trial| {
        let mut cells =
            identity(board.entries.iter().find(|entry| entry.number == trial.entry + 1)?, &names);
        cells.extend(named([
            ("restart", json!(trial.restart + 1)),
            ("fold", json!(trial.fold + 1)),
            ("start_seed", json!(trial.seed)),
            ("stop", json!(trial.stop)),
            ("last_epoch", json!(trial.epochs)),
            ("seconds", json!(trial.seconds)),
            ("weights", json!(trial.weights)),
        ]));
        cells.extend(named(trial.errors.iter().map(|(split, error)| (split.key(), json!(error)))));
        Some(cells)
    };
    write_csv(folder, TRIALS, trials.into_iter().filter_map(row))
}

/// The settings that any entry has, in the order that they were given.
fn varied(board: &Leaderboard) -> Vec<&str> {
    let mut entries = Vec::from_iter(&board.entries);
    entries.sort_by_key(|entry| entry.number);
    let mut names = Vec::new();
    for (name, _) in entries.into_iter().flat_map(|entry| &entry.settings) {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    names
}

fn identity(entry: &EntryResult, names: &[&str]) -> Cells {
    let value = |name: &str| {
        entry.settings.iter().find(|(varied, _)| varied == name).map(|(_, value)| value)
    };
    let settings = names.iter().map(|&name| (name, json!(value(name))));
    named(
        [("entry", json!(entry.number)), ("group", json!(entry.group))].into_iter().chain(settings),
    )
    .collect()
}

fn named<'a>(
    cells: impl IntoIterator<Item = (&'a str, Value)>,
) -> impl Iterator<Item = (String, Value)> {
    cells.into_iter().map(|(name, value)| (name.into(), value))
}

fn write_csv(
    folder: &Folder,
    name: &str,
    rows: impl Iterator<Item = Cells>,
) -> Result<(), FileError> {
    stored::write_with(&folder.file(name), |out| {
        let mut csv = csv::Writer::from_writer(out);
        for (at, row) in rows.enumerate() {
            if at == 0 {
                csv.write_record(row.iter().map(|(name, _)| spreadsheet_text(name)))?;
            }
            csv.write_record(row.iter().map(|(_, value)| match value {
                Value::Null => String::new(),
                Value::String(text) => spreadsheet_text(text),
                other => other.to_string(),
            }))?;
        }
        csv.flush()
    })
}
