//! `study.ron`: every entry with nothing left open, which is all that a worker needs to know.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::measure::Criterion;
use super::search::Search;
use super::{Combination, DatasetCache, Method, Strategy, StudyError};
use crate::cancel::CancelToken;
use crate::data::{DataSpec, Dataset, Fold, Split};
use crate::learn::auto::Recipe;
use crate::learn::{AlgorithmChoice, Design, Kind};
use crate::run::protocol::Basis;
use crate::run::scenario::{Plan, Scenario, Training};
use crate::text::listed;

/// Of `study.ron`, and of the files of finished jobs.
pub(super) const VERSION: u32 = 3;

const MOST_TRIALS: usize = 20_000;
/// Enough starts for a median, where no folds give one.
const RESTARTS: usize = 5;

/// What a study is to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub(super) version: u32,
    pub title: String,
    pub about: String,
    /// For whoever watches; the workers take no notice of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pace: Option<f64>,
    pub(super) strategy: Strategy,
    pub(super) restarts: usize,
    /// 1 for the scenario's own split.
    pub(super) folds: usize,
    pub(super) basis: Basis,
    pub(super) measure: Criterion,
    pub(super) data: Vec<SharedData>,
    pub(super) entries: Vec<Entry>,
    /// What makes it one of `auto`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
}

/// Data that some entries share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SharedData {
    pub spec: DataSpec,
    /// Of the first fold.
    pub fingerprint: u64,
}

/// One combination of settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub group: String,
    pub settings: Combination,
    /// Its place in the study's `data`.
    pub data: usize,
    pub network: Design,
    pub training: Training,
    /// Whether it starts from the trained net of the entry before it.
    pub follows: bool,
}

/// An entry on its way into a study.
pub struct PlannedEntry {
    pub case: String,
    pub settings: Combination,
    pub plan: Plan,
}

/// Entries that are trained one after another, from one start on one fold.
#[derive(Clone, Debug)]
pub(super) struct Job {
    pub number: usize,
    pub entries: Range<usize>,
    pub restart: usize,
    pub fold: usize,
}

impl Method {
    fn repeats(&self) -> (usize, usize) {
        let restarts = self.restarts.unwrap_or(if self.folds.is_some() { 1 } else { RESTARTS });
        (restarts, self.folds.unwrap_or(1))
    }

    /// Refuses a study that is too large, before any work is spent on it.
    pub fn check(&self, entries: usize) -> Result<(), StudyError> {
        let (restarts, folds) = self.repeats();
        if restarts == 0 || self.folds.is_some_and(|folds| folds < 2) {
            return Err(StudyError::NoRepeats);
        }
        let trials = entries.saturating_mul(restarts).saturating_mul(folds);
        if trials > MOST_TRIALS {
            return Err(StudyError::TooManyTrials { trials, most: MOST_TRIALS });
        }
        Ok(())
    }
}

impl Manifest {
    /// How each entry is tried.
    pub fn method(&self) -> Method {
        let restarts = Some(self.restarts);
        let folds = Some(self.folds).filter(|&folds| folds > 1);
        Method { restarts, folds, strategy: self.strategy, ..Method::default() }
    }

    fn empty(method: &Method) -> Self {
        let (restarts, folds) = method.repeats();
        Self {
            version: VERSION,
            title: String::new(),
            about: String::new(),
            pace: None,
            strategy: method.strategy,
            restarts,
            folds,
            basis: Basis::Validation,
            measure: Criterion::Rmse,
            data: Vec::new(),
            entries: Vec::new(),
            search: None,
        }
    }

    /// Takes the entries one at a time, as each may hold a dataset of its own.
    pub fn new<E: From<StudyError>>(
        method: &Method,
        planned_entries: impl IntoIterator<Item = Result<PlannedEntry, E>>,
    ) -> Result<Self, E> {
        let mut manifest = Self::empty(method);
        let mut targets = Vec::new();
        for planned in planned_entries {
            let planned = planned?;
            let names = listed(planned.plan.data.codec.target_names(), 3);
            if manifest.add(planned)? {
                targets.push(names);
            }
        }
        // Errors on different targets say nothing about each other.
        if method.cases.is_empty() && targets.iter().any(|names| *names != targets[0]) {
            for (entry, names) in manifest.entries.iter_mut().zip(targets) {
                entry.group = names;
            }
        }
        link(&mut manifest.entries, method.strategy)?;
        method.check(manifest.entries.len())?;
        Ok(manifest)
    }

    /// A search for the best blend. The scenario's network must be a blend, and `data` its data.
    pub fn of_search(
        method: &Method,
        scenario: &Scenario,
        data: &Dataset,
    ) -> Result<Self, StudyError> {
        let search = Search::new(method, data)?;
        let mut prepared = Scenario::new(data.spec.clone());
        prepared.make_paths_absolute()?;
        let entry = |recipe: &Recipe| Entry {
            group: String::new(),
            settings: vec![("recipe".into(), recipe.to_string())],
            data: 0,
            network: scenario.network.clone(),
            training: Training { seed: Some(scenario.seed()), ..Training::default() },
            follows: false,
        };
        Ok(Self {
            title: scenario.title.clone(),
            about: scenario.about.clone(),
            restarts: 1,
            folds: search.folds,
            measure: Criterion::of(data),
            data: vec![SharedData { spec: prepared.data, fingerprint: data.fingerprint }],
            entries: search.recipes.iter().map(entry).collect(),
            search: Some(search),
            ..Self::empty(&Method::default())
        })
    }

    /// False if the study has this entry already.
    fn add(&mut self, planned: PlannedEntry) -> Result<bool, StudyError> {
        let PlannedEntry { case, settings, plan } = planned;
        let measure = Criterion::of(&plan.data);
        if !self.entries.is_empty() && measure != self.measure {
            return Err(StudyError::MixedMeasures(self.measure.name(), measure.name()));
        }
        let mut scenario = plan.scenario();

        self.pace = scenario.training.pace.take().filter(|&pace| pace > 0.0);
        scenario.make_paths_absolute()?;
        let Scenario { title, about, data, network, training, .. } = scenario;
        self.title = title;
        self.about = about;
        self.measure = measure;
        if plan.data.validation.is_empty() && plan.data.fold.is_empty() {
            self.basis = Basis::Training;
        }
        let shared = SharedData { spec: data, fingerprint: plan.data.fingerprint };
        let data = self.data.iter().position(|known| *known == shared).unwrap_or_else(|| {
            self.data.push(shared);
            self.data.len() - 1
        });
        let entry = Entry { group: case, settings, data, network, training, follows: false };
        let is_new = !self.entries.contains(&entry);
        if is_new {
            self.entries.push(entry);
        }
        Ok(is_new)
    }

    pub(super) fn migrate_from_format_1(&mut self) {
        self.data.iter_mut().for_each(|shared| shared.spec.migrate_from_format_1());
        let algorithms = self.entries.iter_mut().flat_map(|entry| &mut entry.training.algorithm);
        algorithms.for_each(AlgorithmChoice::migrate_from_format_1);
    }

    /// Whether each fold both chose a trial's epoch and scored it, as folds did in format 1.
    pub(super) fn folds_chose_epochs(&self) -> bool {
        self.version == 1
            && self.folds > 1
            && self.data.iter().any(|shared| shared.spec.fold.is_none())
    }

    /// Whether the parts of a study that was read from a file fit together.
    pub(super) fn is_sound(&self) -> bool {
        let trials = self.entries.len().saturating_mul(self.restarts).saturating_mul(self.folds);
        (1..=MOST_TRIALS).contains(&trials)
            && self.entries.iter().all(|entry| entry.data < self.data.len())
            && self
                .search
                .as_ref()
                .is_none_or(|search| search.is_sound(self.entries.len(), self.folds))
    }

    /// Start by start, so that every entry has a result early on.
    pub(super) fn jobs(&self) -> Vec<Job> {
        let mut jobs = Vec::new();
        // A search has a number for every job that it might propose.
        let folds = self.folds + self.search.as_ref().map_or(0, |_| Search::MOST_FINALS);
        for (restart, fold) in (0..self.restarts * folds).map(|at| (at / folds, at % folds)) {
            let mut end = 0;
            for chain in self.entries.chunk_by(|_, next| next.follows) {
                let entries = end..end + chain.len();
                end = entries.end;
                jobs.push(Job { number: jobs.len() + 1, entries, restart, fold });
            }
        }
        jobs
    }

    /// An entry on one fold, with the seed that deals the rows.
    pub(super) fn scenario(&self, entry: usize, fold: usize) -> Scenario {
        let Entry { data, network, training, .. } = self.entries[entry].clone();
        let mut data = self.data[data].spec.clone();
        match (&mut data.fold, &mut data.split) {
            (Some(Fold { index, .. }), _) | (None, Some(Split::Fold { index, .. }))
                if self.folds > 1 =>
            {
                *index = fold
            }
            _ => {}
        }
        Scenario { title: self.entries[entry].label(), network, training, ..Scenario::new(data) }
    }

    pub(super) fn plan(
        &self,
        entry: usize,
        fold: usize,
        cache: &DatasetCache,
        token: &CancelToken,
    ) -> Result<Plan, StudyError> {
        let scenario = self.scenario(entry, fold);
        Ok(Plan::new(&scenario, cache.dataset(&scenario, token)?, &[])?)
    }

    /// Trials on other data must not join those that are done.
    pub(super) fn check_data(
        &self,
        cache: &DatasetCache,
        token: &CancelToken,
    ) -> Result<(), StudyError> {
        for (index, shared) in self.data.iter().enumerate() {
            let Some(entry) = self.entries.iter().position(|entry| entry.data == index) else {
                continue;
            };
            if !cache.finds(&self.scenario(entry, 0), shared.fingerprint, token)? {
                return Err(StudyError::DataChanged);
            }
        }
        Ok(())
    }
}

impl Entry {
    pub fn label(&self) -> String {
        let pairs: Vec<_> =
            self.settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
        if pairs.is_empty() { "as given".into() } else { pairs.join(" ") }
    }
}

/// Puts entries that differ only in the size of their last hidden layer into chains.
fn link(entries: &mut Vec<Entry>, strategy: Strategy) -> Result<(), StudyError> {
    if strategy == Strategy::Grid {
        return Ok(());
    }
    let units = |entry: &Entry| entry.network.hidden.as_ref()?.last().copied();
    if entries.iter().any(|entry| entry.network.kind != Kind::Mlp || units(entry).is_none()) {
        return Err(StudyError::NothingToResize);
    }
    let sizeless = |entry: &Entry| {
        let mut rest = entry.clone();
        rest.settings.retain(|(name, _)| name != "hidden");
        let mut hidden = rest.network.hidden.take().unwrap_or_default();
        hidden.pop();
        (rest.group, rest.settings, hidden)
    };
    let mut chains: Vec<(_, Vec<Entry>)> = Vec::new();
    for entry in entries.drain(..) {
        let key = sizeless(&entry);
        match chains.iter_mut().find(|(known, _)| *known == key) {
            Some((_, chain)) => chain.push(entry),
            None => chains.push((key, vec![entry])),
        }
    }
    for (_, mut chain) in chains {
        chain.sort_by_key(units);
        if strategy == Strategy::Prune {
            chain.reverse();
        }
        chain[1..].iter_mut().for_each(|entry| entry.follows = true);
        entries.append(&mut chain);
    }
    Ok(())
}
