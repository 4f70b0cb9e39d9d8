//! Tries: edits of a run's problem. Each is an ordinary run, in the first run's `tries` folder.

use std::sync::Arc;

use crate::cancel::CancelToken;
use crate::cli::control;
use crate::cli::failure::{CommandResult, Failure};
use crate::data::{Lags, Source, Task};
use crate::learn::Design;
use crate::run::protocol::{Command, Edit, Problem, Stop};
use crate::run::scenario::{Plan, Scenario, Training};
use crate::run::store::{Folder, HELD_DATA, Run, RunState, StatusFile};
use crate::run::train::Session;
use crate::show::tui::{Tries, Try};
use crate::stored::FileError;
use crate::text::listed;

const TRIES: &str = "tries";
/// The earlier tries that may go on training beside a new one.
const MOST_BESIDE: usize = 2;

pub enum Made {
    Now(Folder),
    /// A finished try has the very same scenario.
    Before(Folder),
}

/// The run that this one is a try of, or else itself.
pub fn first(run: &Folder) -> Folder {
    let tries = run.path().parent().filter(|parent| parent.ends_with(TRIES));
    tries.and_then(|tries| Folder::at(tries.parent()?)).unwrap_or_else(|| run.clone())
}

/// With their numbers, in order.
fn siblings(run: &Folder) -> Vec<(usize, Folder)> {
    let first = first(run);
    let numbered = |entry: std::fs::DirEntry| {
        let folder = Folder::at(&entry.path())?;
        Some((folder.name().rsplit_once("-try")?.1.parse().ok()?, folder))
    };
    let entries = first.file(TRIES).read_dir().into_iter().flatten().flatten();
    let mut all: Vec<_> = entries.filter_map(numbered).chain([(1, first)]).collect();
    all.sort();
    all
}

pub fn list(run: &Folder) -> Tries {
    let read = |(number, folder): (usize, Folder)| {
        let scenario = Scenario::load(&folder.file(Folder::SCENARIO)).ok()?;
        Some((number, StatusFile::read(&folder).ok()?, scenario, folder))
    };
    let all: Vec<_> = siblings(run).into_iter().filter_map(read).collect();
    let describe = |(number, status, scenario, folder): &(usize, StatusFile, Scenario, Folder)| {
        let state = status.state(folder);
        let (measure, error) = status.best_error();
        Try {
            number: *number,
            folder: folder.path().into(),
            label: label(scenario, &all[0].2, &status.algorithm),
            target: listed(&status.targets, 2)
                + if scenario.data.is_series() { " in time" } else { "" },
            measure: measure.into(),
            error,
            is_training: state == RunState::Training,
            is_finished: matches!(state, RunState::Finished(stop) if stop != Stop::User),
        }
    };
    Tries { name: first(run).name(), all: all.iter().map(describe).collect() }
}

/// Its size, and how else it differs from the first; that comes early, as the end may be cut off.
fn label(own: &Scenario, first: &Scenario, algorithm: &str) -> String {
    let sizes: Vec<String> = own.network.hidden.iter().flatten().map(usize::to_string).collect();
    let mut words = vec![if sizes.is_empty() { "linear".into() } else { sizes.join("x") }];
    words.extend(own.network.members.map(|count| format!("×{count}")));
    words.extend(own.data.switched_off.iter().map(|name| format!("-{name}")));
    if own.data.inputs.len() > first.data.inputs.len() {
        words.extend(own.data.inputs.last().map(|added| format!("+{added}")));
    }
    if own.data.lags != first.data.lags {
        words.push(format!(
            "lags {}",
            own.data.lags.iter().flat_map(Lags::delays).max().unwrap_or(0)
        ));
    }
    words.extend(
        own.network.activation.first().filter(|_| !sizes.is_empty()).map(ToString::to_string),
    );
    words.push(algorithm.into());
    words.join(" ")
}

/// `scenario` has the settings of `run` as they are now.
pub fn make(
    run: &Folder,
    scenario: &str,
    problem: &Problem,
    edits: &[Edit],
    token: &CancelToken,
) -> CommandResult<Made> {
    let mut scenario = Scenario::parse(scenario, &run.name())?;
    for edit in edits {
        apply(edit, problem, &mut scenario)?;
    }
    let plan = Plan::new(&scenario, Arc::new(scenario.dataset(None, token)?), &[])?;
    let siblings = siblings(run);
    let wanted = plan.scenario();
    if let Some((_, twin)) = siblings.iter().find(|(_, folder)| has_run(folder, &wanted)) {
        return Ok(Made::Before(twin.clone()));
    }
    // With its own copy of held data, a try can be kept when the first run has gone.
    let held = match &scenario.data.source {
        Source::File(path) if *path == run.file(HELD_DATA) => {
            Some(std::fs::read(path).map_err(FileError::reading(path))?)
        }
        _ => None,
    };
    let first = first(run);
    let place = |number: usize| first.file(TRIES).join(format!("{}-try{number}", first.name()));
    let last = siblings.last().map_or(1, |(number, _)| *number);
    let out = (last + 1..).map(place).find(|path| !path.exists());
    let session = Session::new(Arc::new(plan), token)?;
    Ok(Made::Now(Run::create(session, "", out.as_deref(), held.as_deref())?.folder().clone()))
}

/// Whether the folder holds this scenario, trained to its end with nobody steering.
fn has_run(folder: &Folder, wanted: &Scenario) -> bool {
    let is_plain = StatusFile::read(folder).is_ok_and(|status| {
        status.moment.1 == 1
            && matches!(status.state(folder), RunState::Finished(stop) if stop != Stop::User)
    });
    let pathless = |mut scenario: Scenario| {
        scenario.paths_mut().for_each(|path| path.clear());
        scenario.training.pace = None;
        scenario
    };
    is_plain
        && Scenario::load(&folder.file(Folder::SCENARIO))
            .is_ok_and(|own| pathless(own) == pathless(wanted.clone()))
}

/// Stops the oldest tries among `begun` that still train, lest they take every core from the
/// newest.
pub fn make_room(newest: &Folder, mut started: Vec<Folder>) {
    started.retain(|folder| first(folder) == first(newest));
    std::thread::spawn(move || {
        let is_training = |folder: &&Folder| {
            StatusFile::read(folder).is_ok_and(|status| status.state(folder) == RunState::Training)
        };
        for folder in started.iter().rev().filter(is_training).skip(MOST_BESIDE) {
            control::order_live(folder, &Command::Stop).ok();
        }
    });
}

fn apply(edit: &Edit, problem: &Problem, scenario: &mut Scenario) -> CommandResult {
    let Scenario { data, network, .. } = scenario;
    match edit {
        Edit::Hidden(sizes) => {
            if network.activation.len() != sizes.len() {
                network.activation.truncate(usize::from(!sizes.is_empty()));
            }
            network.linear.take_if(|_| sizes.is_empty());
            network.hidden = Some(sizes.clone());
            network.init = None;
        }
        Edit::Activation(name) => {
            network.activation = vec![name.parse().map_err(Failure::usage)?];
            network.init = None;
        }
        Edit::Members(count) => network.members = Some(*count),
        Edit::Inputs(names) => {
            let mut dealt_by = [&problem.inputs[..], &data.switched_off].concat();
            let added: Vec<String> =
                names.iter().filter(|name| !dealt_by.contains(name)).cloned().collect();
            if !added.is_empty() {
                data.ignore.retain(|name| !added.contains(name));
                dealt_by.extend(added);
                data.inputs.clone_from(&dealt_by);
            }
            dealt_by.retain(|name| !names.contains(name));
            data.switched_off = dealt_by;
            network.init = None;
        }
        Edit::Target(name) => {
            data.target = vec![name.clone()];
            for names in [&mut data.inputs, &mut data.ignore, &mut data.switched_off] {
                names.retain(|own| own != name);
            }
            data.task = None;
            choose_afresh(scenario);
        }
        Edit::Classes(has_classes) => {
            data.task = Some(if *has_classes { Task::Classification } else { Task::Regression });
            choose_afresh(scenario);
        }
        Edit::Lags(count) if *count > 0 && data.lags.is_some() => {
            data.lags = Some(Lags::Last(*count));
            network.init = None;
        }
        Edit::Lags(count) => {
            data.lags = Some(*count).filter(|&count| count > 0).map(Lags::Last);
            data.input_lags.clear();
            data.bridge = None;
            data.refit = None;
            data.split = None;
            data.group = None;
            data.scale = None;
            choose_afresh(scenario);
        }
    }
    Ok(())
}

/// Another question calls for other defaults.
fn choose_afresh(scenario: &mut Scenario) {
    let Scenario { data, network, training, .. } = scenario;
    data.target_scale = None;
    data.target_transform = None;
    data.coding = None;
    data.class_weights = None;
    data.autoencode = false;
    *network = Design { kind: network.kind, ..Design::default() };
    let Training { folds, repeats, seed, pace, .. } = *training;
    *training = Training { folds, repeats, seed, pace, ..Training::default() };
}
