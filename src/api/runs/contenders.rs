//! A stored run as it is compared: with other runs, with its tries, and branch against branch.

use std::collections::BTreeMap;

use crate::data::{Group, Lags};
use crate::learn::AlgorithmChoice;
use crate::math::optim::{SCHEDULE, Schedule};
use crate::run::protocol::{Change, Contender, JournalEntry, Row, Stop, Trace, Waypoint};
use crate::run::scenario::Scenario;
use crate::run::store::{Folder, HistoryReader, RunState, StatusFile, read_journal};
use crate::text::{layers, listed};

const CURVE_POINTS: usize = 120;

/// What a run's folder says of it.
pub struct StoredRun {
    folder: Folder,
    status: StatusFile,
    /// None if it cannot be read, which leaves the run with no settings to show.
    scenario: Option<Scenario>,
    journal: Vec<JournalEntry>,
}

/// A branch as far as it has been read.
struct Branch {
    /// From epoch 0, so with the part that it shares with the branch that it left.
    trace: Trace,
    /// The seconds that went into other branches.
    seconds_elsewhere: f64,
    best: Row,
    last: Row,
}

impl StoredRun {
    /// None for one that was killed before its first save.
    pub fn read(folder: &Folder) -> Option<Self> {
        Some(Self {
            folder: folder.clone(),
            status: StatusFile::read(folder).ok()?,
            scenario: Scenario::load(&folder.file(Folder::SCENARIO)).ok(),
            journal: read_journal(folder).unwrap_or_default(),
        })
    }

    pub fn state(&self) -> RunState {
        self.status.state(&self.folder)
    }

    fn history(&self) -> Option<HistoryReader> {
        HistoryReader::open(&self.folder.file(Folder::HISTORY)).ok()
    }

    /// By the model that is saved, and an outline of the path to its last epoch.
    pub fn whole(&self) -> Contender {
        let rows = self.history().map(|mut history| history.outline(CURVE_POINTS));
        let rows = rows.unwrap_or_default();
        let trace = self.branches_of(rows.iter().cloned()).pop().map(|branch| branch.trace);
        let last = rows.last().cloned().unwrap_or_default();
        let mut contender = self.contender(trace.unwrap_or_default(), &last);
        let loss = self.status.estimated_loss.or(self.status.best_loss);
        contender.error = loss.map(|loss| self.error_of(loss));
        contender.is_estimate = self.status.estimated_loss.is_some();
        // The final fit of a cross-validation has met every row that it could be ranked by.
        if last.losses.validation.is_none()
            && let Some((measure, error)) = self.cross_validated()
        {
            contender.measure = measure.into();
            contender.error = Some(error);
        }
        contender
    }

    /// Each by its best epoch. Folds are no rivals of each other, and a committee's error is not in
    /// its history, so those runs stay whole.
    pub fn branches(&self) -> Vec<Contender> {
        let changes = || self.journal.iter().map(|entry| &entry.change);
        let has_folds = changes().any(|change| *change == Change::NextFit);
        if !changes().any(Change::branches) || has_folds || self.status.estimated_loss.is_some() {
            return vec![self.whole()];
        }
        let mut branches = self.branches_of(self.history().into_iter().flatten());
        let latest = branches.last().map(|branch| branch.last.branch);
        // One that was left at once has nothing to show.
        branches.retain(|branch| branch.trace.0.len() > 1 || Some(branch.last.branch) == latest);
        let contender = |Branch { trace, best, last, .. }| {
            let mut contender = self.contender(trace, &last);
            contender.error = best.losses.deciding().map(|loss| self.error_of(loss));
            if Some(last.branch) != latest {
                let ending =
                    JournalEntry { step: last.step + 1, change: Change::Stop(Stop::Diverged) };
                contender.note =
                    if self.journal.contains(&ending) { "diverged" } else { "left" }.into();
            }
            contender
        };
        branches.into_iter().map(contender).collect()
    }

    fn branches_of(&self, rows: impl Iterator<Item = Row>) -> Vec<Branch> {
        let mut branches: Vec<Branch> = Vec::new();
        for row in rows {
            if branches.last().is_none_or(|branch| branch.last.branch != row.branch) {
                let mut trace = branches.last().map(|left| left.trace.clone()).unwrap_or_default();
                trace.0.retain(|point| point.epoch < row.epoch);
                let seconds_elsewhere =
                    row.seconds - trace.0.last().map_or(0.0, |point| point.seconds);
                branches.push(Branch {
                    trace,
                    seconds_elsewhere,
                    best: row.clone(),
                    last: row.clone(),
                });
            }
            let Some(branch) = branches.last_mut() else { continue };
            let error = self.error_of(row.losses.deciding().unwrap_or(f64::NAN));
            let seconds = row.seconds - branch.seconds_elsewhere;
            branch.trace.push(Waypoint { epoch: row.epoch, seconds, error });
            if row.charted().deciding() < branch.best.charted().deciding() {
                branch.best = row.clone();
            }
            branch.last = row;
        }
        branches
    }

    /// With no error yet. `last` is the row that it ends on.
    fn contender(&self, trace: Trace, last: &Row) -> Contender {
        let rows = if last.losses.validation.is_some() { "validation" } else { "training" };
        let is_series = self.scenario.as_ref().is_some_and(|scenario| scenario.data.is_series());
        let settings =
            self.scenario.as_ref().map(|scenario| settings(scenario, &self.journal, last.step));
        Contender {
            name: self.folder.name(),
            measure: format!("{rows} {}", self.status.best_error().0),
            question: listed(&self.status.targets, 2) + if is_series { " in time" } else { "" },
            settings: settings.unwrap_or_default(),
            trace,
            note: match self.state() {
                RunState::Finished(stop) if !matches!(stop, Stop::User | Stop::Diverged) => {
                    String::new()
                }
                state => state.word().into(),
            },
            ..Contender::default()
        }
    }

    fn error_of(&self, loss: f64) -> f64 {
        if self.status.best_error().0 == self.status.loss { loss } else { loss.sqrt() }
    }

    fn cross_validated(&self) -> Option<(&'static str, f64)> {
        let summary = self.folder.summary().ok()?;
        let measures = [("cross-validated RMSE", "rmse"), ("cross-validated log loss", "log_loss")];
        measures
            .into_iter()
            .find_map(|(measure, key)| Some((measure, summary["metrics"]["folds"][key].as_f64()?)))
    }
}

/// The changes that still hold at a row of the history, the earliest first.
fn changes_up_to(journal: &[JournalEntry], mut step: u64) -> Vec<&Change> {
    let mut changes = Vec::new();
    for entry in journal.iter().rev() {
        match entry.change {
            _ if entry.step > step => {}
            Change::Rewind { step: source } => step = source,
            _ => changes.push(&entry.change),
        }
    }
    changes.reverse();
    changes
}

/// As they were at a row of the history, with the most telling first.
fn settings(scenario: &Scenario, journal: &[JournalEntry], step: u64) -> Vec<(String, String)> {
    let Scenario { data, network, training, .. } = scenario;
    let Some(mut algorithm) = training.algorithm.clone() else { return Vec::new() };
    let mut earlier = BTreeMap::new();
    let mut schedule = training.schedule.unwrap_or_default();
    let mut seed = scenario.seed();
    for change in changes_up_to(journal, step) {
        match change {
            Change::Set { setting, value } if *setting == SCHEDULE.name => {
                schedule = Schedule::of_value(*value)
            }
            // A setting that it lacks was a prelude's.
            Change::Set { setting, value } => drop(algorithm.set(setting, *value)),
            Change::Switch { algorithm: name } if let Ok(fresh) = AlgorithmChoice::named(name) => {
                earlier.insert(algorithm.name(), algorithm);
                algorithm = earlier.remove(fresh.name()).unwrap_or(fresh);
            }
            Change::Restart { seed: next } => seed = *next,
            _ => {}
        }
    }
    let or_none = |text: String| if text.is_empty() { "-".into() } else { text };
    let lags = data.lags.iter().flat_map(Lags::delays).max();
    let group = match &data.group {
        Some(Group::Column(name)) => name.clone(),
        _ => String::new(),
    };
    let of_problem = [
        ("hidden", layers(network.hidden.as_deref().unwrap_or_default())),
        ("members", network.members.unwrap_or(1).to_string()),
        ("activation", or_none(listed(network.activation.iter().map(ToString::to_string), 1))),
        ("without", or_none(listed(&data.switched_off, 2))),
        (
            "inputs",
            if data.inputs.is_empty() { "usual".into() } else { data.inputs.len().to_string() },
        ),
        ("group", or_none(group)),
        ("as", or_none(listed(data.kinds.keys(), 2))),
        ("lags", lags.unwrap_or(0).to_string()),
        ("algorithm", algorithm.name().into()),
    ];
    let of_algorithm =
        algorithm.values().map(|(setting, value)| (&*setting.name, setting.show(value)));
    let of_run = [("schedule", schedule.to_string()), ("seed", seed.to_string())];
    let all = of_problem.into_iter().chain(of_algorithm).chain(of_run);
    all.map(|(name, value)| (name.into(), value)).collect()
}
