//! `compare`: from an order to a study. A varied value goes through the very option that it names,
//! so whatever `train` can set, `compare` can vary.

use std::collections::BTreeMap;

use super::error::Error;
use super::fit::Standings;
use super::monitor::Monitor;
use super::options::{self, Draft, FOR_COMPARE, FOR_ENTRY, FlagForm, Options};
use super::order::Order;
use super::origin::Origin;
use super::training;
use crate::cancel::CancelToken;
use crate::data::Note;
use crate::learn::Kind;
use crate::math::optim::GeneticSearch;
use crate::run::scenario::{Limits, Override, Plan, Scenario, ScenarioError};
use crate::run::study::{
    Combination, DatasetCache, MOST_ENTRIES, Manifest, Method, PlannedEntry, Strategy, Study, Vary,
};
use crate::setting::{self, Setting};
use crate::text::{clip, nearest};

/// Growth that nothing else limits ends at this many units.
const MOST_GROWN: usize = 50;

/// Plans entries, one at a time.
struct Planner<'a> {
    options: &'a Options,
    folds: Option<usize>,
    cache: &'a DatasetCache,
    /// For each of the algorithms' settings that was held or set: why no entry so far could take
    /// it.
    refusals: BTreeMap<SettingUse, Option<Error>>,
    /// On the first entry's data.
    notes: Option<Vec<Note>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SettingUse {
    is_hold: bool,
    /// As a flag would have it.
    name: String,
}

impl SettingUse {
    fn of(one: &Override) -> Self {
        let name = setting::canonical(one.name()).replace('_', "-");
        Self { is_hold: matches!(one, Override::Hold { .. }), name }
    }
}

/// Does the comparison in this process.
pub(super) fn perform(order: &Order, monitor: &Monitor) -> Result<Standings, Error> {
    let (study, notes) = create(order, monitor.token())?;
    training::finish_study(&study, monitor)?;
    Standings::of(&study, notes)
}

/// Checks all the input, and only then makes a folder. Also gives the notes on the data.
pub(super) fn create(order: &Order, token: &CancelToken) -> Result<(Study, Vec<Note>), Error> {
    let origin = order.origin()?;
    let Draft { mut method, vary, .. } = order.draft(&origin, FOR_COMPARE)?;
    method.check(method.combinations(&vary)?.len())?;

    let Origin { name, mut scenario, held, .. } = origin;
    // Every entry must have the same rows and inputs, whatever its algorithm.
    scenario.data.fit_all_rows.get_or_insert(false);
    scenario.data.screen.get_or_insert(false);
    let mut options = order.options.clone();
    options.retain(FOR_ENTRY);
    let cache = DatasetCache::new(&scenario.data.source, held);
    let mut planner = Planner {
        options: &options,
        folds: method.folds,
        cache: &cache,
        refusals: BTreeMap::new(),
        notes: None,
    };
    if method.folds.is_none() {
        method.folds = planner.folds_called_for(scenario.clone(), token);
        planner.folds = method.folds;
    }
    if method.strategy != Strategy::Grid && !method.vary.iter().any(|vary| vary.name == "hidden") {
        let plain = planner.plan(scenario.clone(), &mut Vec::new(), token)?;
        let is_unlimited = method.strategy == Strategy::Grow && options.values("hidden").is_empty();
        if plain.design.kind == Kind::Mlp {
            method.vary.push(sizes(&plain, is_unlimited));
        }
    }
    let combinations = method.combinations(&vary)?;
    method.check(combinations.len())?;
    let planned_entries =
        combinations.into_iter().map(|(case, mut settings)| -> Result<_, Error> {
            let mut scenario = scenario.clone();
            scenario.data.source = case.source.unwrap_or(scenario.data.source);
            let planned = planner.plan(scenario, &mut settings, token);
            let plan = planned.map_err(|error| with_entry(error, &settings))?;
            Ok(PlannedEntry { case: case.name, settings, plan })
        });
    let manifest = Manifest::new(&method, planned_entries)?;
    if let Some(refusal) = planner.refusals.into_values().flatten().next() {
        return Err(refusal);
    }
    let notes = planner.notes.unwrap_or_default();
    Ok((Study::create(manifest, &name, order.out(), cache)?, notes))
}

/// Every size of the last hidden layer, up to the plan's own or else to a general limit.
fn sizes(plan: &Plan, unlimited: bool) -> Vary {
    let mut hidden = plan.design.hidden.clone().unwrap_or_default();
    let last = hidden.pop().unwrap_or(0);
    let before: String = hidden.iter().map(|units| format!("{units}x")).collect();
    let most = if unlimited { MOST_GROWN } else { last.min(MOST_ENTRIES + 1) };
    Vary {
        name: "hidden".into(),
        values: (most.min(1)..=most).map(|units| format!("{before}{units}")).collect(),
    }
}

/// Says which entry failed.
fn with_entry(error: Error, settings: &Combination) -> Error {
    let each: String = settings
        .iter()
        .map(|(name, value)| format!(" {}", clip(&format!("{name}={value}"), 60)))
        .collect();
    if each.is_empty() { error } else { Error::new(error.kind(), format!("with{each}: {error}")) }
}

impl Planner<'_> {
    /// A fold for each group, where those are too few to set any aside. A fault in the data is left
    /// for the entry that has it.
    fn folds_called_for(&self, scenario: Scenario, token: &CancelToken) -> Option<usize> {
        let mut draft = Draft::new(scenario, Method::default());
        self.options.apply(FOR_ENTRY, &mut draft).ok()?;
        draft.scenario.training.folds = None;
        let data = self.cache.dataset(&draft.scenario, token).ok()?;
        data.sampling.is_cross_validated.then(|| data.resampling(0).most_folds())
    }

    /// A setting that this entry's algorithm lacks is taken out of `settings`, so that
    /// `--vary algorithm=lm,gd --vary lr=0.1,0.01` has one entry for lm and two for gd.
    fn plan(
        &mut self,
        scenario: Scenario,
        settings: &mut Combination,
        token: &CancelToken,
    ) -> Result<Plan, Error> {
        let mut draft = Draft::new(scenario, Method::default());
        self.options.apply(FOR_ENTRY, &mut draft)?;
        as_options(settings)?.apply(FOR_ENTRY, &mut draft)?;
        let Draft { mut scenario, mut overrides, .. } = draft;
        // A study has its own folds.
        scenario.training.folds = None;
        scenario.training.repeats = None;
        if let Some(folds) = self.folds {
            self.cache.fold(&mut scenario, folds, token)?;
        } else if scenario.network.is_committee() {
            return Err(Error::input(
                "a committee has no validation rows to be ranked on; add --folds 5",
            ));
        }
        let data = self.cache.dataset(&scenario, token)?;
        self.notes.get_or_insert_with(|| {
            [data.report.notes.clone(), self.options.idle_for(FOR_ENTRY, &data)].concat()
        });

        loop {
            match Plan::new(&scenario, data.clone(), &overrides) {
                Err(ScenarioError::NoSuchSetting { place, error }) => {
                    let refused = SettingUse::of(&overrides.remove(place));
                    settings.retain(|(varied, _)| refused.is_hold || *varied != refused.name);
                    self.refusals.entry(refused).or_insert(Some(error.into()));
                }
                planned => {
                    self.refusals.extend(overrides.iter().map(|one| (SettingUse::of(one), None)));
                    let plan = planned?;
                    plan.check_sensitivity()?;
                    return Ok(plan);
                }
            }
        }
    }
}

/// An entry's values, each under the option or the algorithm's setting that it names.
fn as_options(settings: &Combination) -> Result<Options, Error> {
    let mut given = Options::default();
    for (name, value) in settings {
        match options::find(FOR_ENTRY, name) {
            Some(option) if option.form == FlagForm::List => {
                value.split(',').for_each(|item| given.push(name, item));
            }
            Some(_) => given.push(name, value),
            None if setting::find(all_settings(), name, "").is_ok() => {
                given.push("set", format!("{name}={value}"));
            }
            None => return Err(unknown(name)),
        }
    }
    Ok(given)
}

fn unknown(name: &str) -> Error {
    let flags = options::definitions(FOR_ENTRY).map(|option| option.name);
    let known: Vec<&str> =
        flags.chain(all_settings().into_iter().map(|setting| &*setting.name)).collect();
    let way_out = match nearest(name, &known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "`nntop train --help` lists them".into(),
    };
    Error::input(format!("there is no flag or setting `{}`; {way_out}", clip(name, 40)))
}

fn all_settings() -> Vec<&'static Setting> {
    let of_algorithms = Kind::all().flat_map(Kind::algorithms).flat_map(|info| info.settings);
    of_algorithms.chain(GeneticSearch::SETTINGS).chain(Limits::SETTINGS).collect()
}
