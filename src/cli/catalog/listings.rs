//! The lines of the top: runs and studies, the files here, and the presets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::api::origin::is_scenario;
use crate::api::presets;
use crate::run::protocol::{Choice, Row};
use crate::run::scenario::Scenario;
use crate::run::store::{self, Folder, HistoryReader, RunState, StatusFile};

use crate::run::study::Study;
use crate::show::tui::{Details, Listing, Request, Section};
use crate::text::{duration, significant, thousands};

const TABLE_ENDINGS: [&str; 14] = [
    "csv", "tsv", "tab", "txt", "dat", "data", "tra", "xls", "xlsx", "xlsm", "ods", "mat", "gz",
    "tes",
];
const MOST_RUNS: usize = 200;
const MOST_STUDIES: usize = 12;
const CURVE_POINTS: usize = 120;

/// From one unit to many, then other jobs, then other kinds of network. Any others follow.
const TEACHING_ORDER: [&str; 19] = [
    "momentum",
    "perceptron",
    "perceptron-xor",
    "xor",
    "adaline",
    "parabola-gd",
    "parabola-gdx",
    "parabola",
    "sine",
    "midges",
    "spirals",
    "drug-sales",
    "chaos",
    "plant",
    "autoencoder",
    "rbf",
    "elman",
    "som",
    "hopfield",
];

/// Of the runs and studies that have ended, what was read and when they were last saved.
#[derive(Default)]
pub struct DetailsCache(Mutex<BTreeMap<PathBuf, (u64, Details)>>);

pub fn all(cache: &DetailsCache) -> Vec<Listing> {
    let mut cache = cache.0.lock().unwrap_or_else(PoisonError::into_inner);
    let runs = store::known_runs()
        .into_iter()
        .take(MOST_RUNS)
        .map(|run| (Request::Run(run.path().into()), run));
    let mut studies = Study::known_folders();
    studies.retain(|folder| Folder::at(folder.path()).is_none());
    studies.sort_by_cached_key(|folder| std::cmp::Reverse(saved_at(folder)));
    let studies = studies
        .into_iter()
        .take(MOST_STUDIES)
        .map(|study| (Request::Study(study.path().into()), study));

    let mut dated = Vec::new();
    for (request, folder) in runs.chain(studies) {
        let saved = saved_at(&folder);
        let known = cache.get(folder.path()).filter(|(then, _)| *then == saved);
        let read = match (known, &request) {
            (Some((_, details)), _) => Some((Section::Recent, details.clone())),
            (None, Request::Run(_)) => of_run(&folder),
            (None, _) => of_study(&folder),
        };
        let Some((section, mut details)) = read else { continue };
        let age = store::now().saturating_sub(saved);
        if section == Section::Recent {
            // A save within the same second would go unseen.
            if age > 1 {
                cache.insert(folder.path().into(), (saved, details.clone()));
            }
            details.time =
                if age < 60 { "just now".into() } else { format!("{} ago", duration(age)) };
        }
        let choice = Choice { name: folder.name(), about: folder.to_string() };
        dated.push((saved, Listing { section, choice, request, details: Some(details) }));
    }
    // Live runs are saved all the time, and must not change places for that.
    dated.sort_by_key(|(saved, own)| {
        let recency = if own.section == Section::Running { 0 } else { u64::MAX - saved };
        (own.section, recency, own.choice.name.clone())
    });
    let runs = dated.into_iter().map(|(_, listing)| listing);
    runs.chain(files().into_iter().map(of_file)).chain(of_presets()).collect()
}

/// Seconds since 1970. Every save renames a file into the folder or into one just below it.
fn saved_at(folder: &Folder) -> u64 {
    let modified = |path: &Path| {
        let time = path.metadata().ok()?.modified().ok()?;
        Some(time.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs())
    };
    let below = || {
        let entries = folder.path().read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| modified(&entry.path())).max()
    };
    modified(&folder.file(Folder::STATUS)).or_else(below).unwrap_or(0)
}

fn of_run(folder: &Folder) -> Option<(Section, Details)> {
    let status = StatusFile::read(folder).ok()?;
    let state = status.state(folder);
    let is_live = state == RunState::Training || (state == RunState::Paused && folder.is_locked());
    let history = HistoryReader::open(&folder.file(Folder::HISTORY));
    let rows = history.map(|mut history| history.outline(CURVE_POINTS)).unwrap_or_default();
    let (measure, best) = status.best_error();
    let loss = |row: &Row| {
        let loss = row.losses.deciding()?;
        Some((row.epoch as f64, if measure == status.loss { loss } else { loss.sqrt() }))
    };
    let epoch = rows.last().map_or(status.epoch, |row| row.epoch);
    let limit = status.epoch_limit.filter(|_| is_live);
    let time_left =
        limit.zip(rows.last()).filter(|_| state == RunState::Training).and_then(|(limit, last)| {
            let seconds = last.seconds / last.step as f64 * limit.saturating_sub(epoch) as f64;
            seconds.is_finite().then(|| format!("{} left at most", duration(seconds as u64)))
        });
    let details = Details {
        folder: folder.path().into(),
        state: state.word().into(),
        method: status.algorithm.clone(),
        progress: thousands(epoch)
            + &limit.map(|limit| format!("/{}", thousands(limit))).unwrap_or_default(),
        curve: rows.iter().filter_map(loss).filter(|(_, loss)| loss.is_finite()).collect(),
        measure: measure.into(),
        score: score(folder)
            .or(best.map(|best| format!("best {measure} {}", significant(best, 3))))
            .unwrap_or_default(),
        time: time_left.unwrap_or_default(),
    };
    Some((if is_live { Section::Running } else { Section::Recent }, details))
}

/// On the rows that say most, from the summary.
fn score(folder: &Folder) -> Option<String> {
    let summary = folder.summary().ok()?;
    ["test", "folds", "validation", "train"].into_iter().find_map(|split| {
        let metrics = &summary["metrics"][split];
        match metrics["accuracy"].as_f64() {
            Some(accuracy) => Some(format!("{split} accuracy {:.1}%", 100.0 * accuracy)),
            None => Some(format!("{split} RMSE {}", significant(metrics["rmse"].as_f64()?, 3))),
        }
    })
}

fn of_study(folder: &Folder) -> Option<(Section, Details)> {
    let study = Study::open(folder.path()).ok()??;
    let board = study.reader().leaderboard().ok()?;
    let leader = board.entries.first()?;
    let state = match board.workers {
        _ if board.is_complete() => "finished",
        0 => "paused",
        _ => "racing",
    };
    let test = leader.test.map(|error| ("test", error));
    let error = test.or(leader.error(board.basis).map(|error| (board.basis.word(), error)));
    let takes_root = board.loss == "MSE";
    let points = leader.typical_curve().into_iter().flat_map(|curve| curve.points());
    let details = Details {
        folder: folder.path().into(),
        state: state.into(),
        method: study.command().into(),
        progress: format!("{}/{}", thousands(board.done as u64), thousands(board.planned as u64)),
        curve: points
            .map(|(epoch, loss)| (epoch, if takes_root { loss.sqrt() } else { loss }))
            .collect(),
        measure: if takes_root { "RMSE".into() } else { board.loss.clone() },
        score: error.map_or(String::new(), |(rows, error)| {
            format!("{rows} {} {}", board.measure, significant(error.median, 3))
        }),
        time: String::new(),
    };
    Some((if board.workers > 0 { Section::Running } else { Section::Recent }, details))
}

/// The tables and scenarios in the working directory.
pub fn files() -> Vec<PathBuf> {
    let is_table = |file: &Path| {
        let ending = file.extension().unwrap_or_default();
        TABLE_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
    };
    let entries = std::fs::read_dir(".").into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.file_name().into()).collect();
    files.retain(|file| (is_table(file) || is_scenario(file)) && file.is_file());
    files.sort();
    files
}

fn of_file(file: PathBuf) -> Listing {
    let name = file.to_string_lossy().into_owned();
    let (about, request) = if is_scenario(&file) {
        ("a scenario".into(), Request::Source(file))
    } else {
        let bytes = file.metadata().map_or(0, |found| found.len());
        (format!("a table of {} kB", thousands(bytes.div_ceil(1000))), Request::Table(file))
    };
    Listing { section: Section::Files, choice: Choice { name, about }, request, details: None }
}

fn of_presets() -> impl Iterator<Item = Listing> {
    let mut all: Vec<_> = presets::all().filter(|preset| !preset.is_study).collect();
    all.sort_by_key(|preset| {
        let place = |name: &str| TEACHING_ORDER.iter().position(|&known| known == name);
        let siblings = || place(preset.name.split('-').next()?);
        place(preset.name).or_else(siblings).unwrap_or(usize::MAX)
    });
    all.into_iter().map(|preset| {
        let Scenario { title, about, .. } = preset.scenario();
        let choice = Choice { name: preset.name.into(), about: format!("{title}. {about}") };
        Listing {
            section: Section::Presets,
            choice,
            request: Request::Source(preset.name.into()),
            details: None,
        }
    })
}
