//! Tries: edits of a run's problem. Each is an ordinary run, in the first run's `tries` folder.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::contenders::StoredRun;
use super::{launch, steering};
use crate::api::error::Error;
use crate::api::options::{Draft, FOR_TRAIN, Options};
use crate::cancel::CancelToken;
use crate::data::Group;
use crate::learn::Design;
use crate::run::protocol::{Command, Edit, Stop};
use crate::run::scenario::{Plan, Scenario, Training};
use crate::run::store::{Folder, Run, RunState, StatusFile};
use crate::run::study::Method;
use crate::run::train::Session;
use crate::show::tui::{Tries, Try};

pub const TRIES: &str = "tries";
/// The earlier tries that may go on training beside a new one.
const MOST_BESIDE: usize = 2;

/// Edits of a run.
#[derive(Serialize, Deserialize)]
pub struct NewTry {
    pub run: Folder,
    /// In RON, with the run's settings as they are now.
    pub scenario: String,
    /// The columns that the run came to use.
    pub inputs: Vec<String>,
    pub edits: Vec<Edit>,
}

pub enum Made {
    Now(Box<Run>),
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

/// The third branch of the second try is named `2.3`, and a try's only branch by its number alone.
pub fn list(run: &Folder) -> Tries {
    let mut all = Vec::new();
    for (number, folder) in siblings(run) {
        let Some(stored) = StoredRun::read(&folder) else { continue };
        let is_training = stored.state() == RunState::Training;
        let branches = stored.branches();
        let has_several = branches.len() > 1;
        for (place, mut contender) in (1..).zip(branches) {
            contender.name =
                if has_several { format!("{number}.{place}") } else { number.to_string() };
            all.push(Try { number, folder: folder.path().into(), is_training, contender });
        }
    }
    Tries { name: first(run).name(), all }
}

impl NewTry {
    pub fn make(&self, token: &CancelToken) -> Result<Made, Error> {
        let run = &self.run;
        let mut draft =
            Draft::new(Scenario::parse(&self.scenario, &run.name())?, Method::default());
        for edit in &self.edits {
            apply(edit, &self.inputs, &mut draft)?;
        }
        let scenario = draft.scenario;
        let plan = Plan::new(&scenario, Arc::new(scenario.dataset(None, token)?), &[])?;
        let siblings = siblings(run);
        let wanted = plan.scenario();
        if let Some((_, twin)) = siblings.iter().find(|(_, folder)| has_run(folder, &wanted)) {
            return Ok(Made::Before(twin.clone()));
        }
        let held = launch::data_within(run, &scenario.data.source)?;
        let first = first(run);
        let place = |number: usize| first.file(TRIES).join(format!("{}-try{number}", first.name()));
        let last = siblings.last().map_or(1, |(number, _)| *number);
        let out = (last + 1..).map(place).find(|path| !path.exists());
        let session = Session::new(Arc::new(plan), token)?;
        Ok(Made::Now(Box::new(Run::create(session, "", out.as_deref(), held.as_deref())?)))
    }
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
            .is_ok_and(|stored| pathless(stored) == pathless(wanted.clone()))
}

/// Stops the oldest tries among `started` that still train, lest they take every core from the
/// newest.
pub fn make_room(newest: &Folder, mut started: Vec<Folder>) {
    started.retain(|folder| first(folder) == first(newest));
    std::thread::spawn(move || {
        let is_training = |folder: &&Folder| folder.state() == RunState::Training;
        for folder in started.iter().rev().filter(is_training).skip(MOST_BESIDE) {
            steering::command_live(folder, &Command::Stop).ok();
        }
    });
}

/// Gives the option its value, and forgets what a stored scenario spells out that followed from the
/// old one.
fn apply(edit: &Edit, inputs: &[String], draft: &mut Draft) -> Result<(), Error> {
    let Edit { option, texts } = edit;
    let was_series = draft.scenario.data.lags.is_some();
    match option.as_str() {
        "inputs" => switch_inputs(texts, inputs, draft)?,
        "lags" if texts == &["0"] => draft.scenario.data.lags = None,
        _ => Options::from_iter([edit]).apply(FOR_TRAIN, draft)?,
    }
    let Scenario { data, network, .. } = &mut draft.scenario;
    match option.as_str() {
        "members" => return Ok(()),
        "hidden" => {
            let sizes = network.hidden.get_or_insert_default();
            sizes.retain(|&units| units > 0);
            if network.activation.len() != sizes.len() {
                network.activation.truncate(usize::from(!sizes.is_empty()));
            }
            network.linear.take_if(|_| sizes.is_empty());
        }
        "target" => {
            for names in [&mut data.inputs, &mut data.ignore, &mut data.switched_off] {
                names.retain(|name| !texts.contains(name));
            }
            release_group(&mut draft.scenario, texts);
            draft.scenario.data.task = None;
            choose_afresh(&mut draft.scenario);
        }
        "group" => {
            for names in [&mut data.inputs, &mut data.switched_off] {
                names.retain(|name| !texts.contains(name));
            }
            deal_afresh(&mut draft.scenario);
        }
        // The target's kind is the task.
        "as" if !inputs.iter().any(|input| texts[0].starts_with(&format!("{input}="))) => {
            data.task = None;
            choose_afresh(&mut draft.scenario);
        }
        "task" => choose_afresh(&mut draft.scenario),
        "lags" if !was_series || data.lags.is_none() => {
            data.input_lags.clear();
            data.bridge = None;
            data.refit = None;
            data.split = None;
            data.group = None;
            data.scale = None;
            choose_afresh(&mut draft.scenario);
        }
        _ => {}
    }
    draft.scenario.network.init = None;
    Ok(())
}

/// An input that is switched off still has its part in dealing the rows, so the split stays.
fn switch_inputs(wanted: &[String], in_use: &[String], draft: &mut Draft) -> Result<(), Error> {
    let mut dealt_by = [in_use, &draft.scenario.data.switched_off].concat();
    let added: Vec<String> =
        wanted.iter().filter(|name| !dealt_by.contains(name)).cloned().collect();
    if !added.is_empty() {
        draft.scenario.data.ignore.retain(|name| !added.contains(name));
        release_group(&mut draft.scenario, &added);
        dealt_by.extend(added);
        Options::from_iter([&Edit::list("inputs", dealt_by.clone())]).apply(FOR_TRAIN, draft)?;
    }
    dealt_by.retain(|name| !wanted.contains(name));
    draft.scenario.data.switched_off = dealt_by;
    Ok(())
}

/// Gives up the group, if its column is among those that are wanted for something else.
fn release_group(scenario: &mut Scenario, wanted: &[String]) {
    if matches!(&scenario.data.group, Some(Group::Column(name)) if wanted.contains(name)) {
        scenario.data.group = Some(Group::Copies);
        deal_afresh(scenario);
    }
}

/// Other groups call for another split, and perhaps for folds.
fn deal_afresh(scenario: &mut Scenario) {
    scenario.data.split = None;
    scenario.training.folds = None;
    scenario.training.repeats = None;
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
