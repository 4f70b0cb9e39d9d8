//! From a source and flags to a study. A varied value goes through the very flag that it names, so
//! whatever `train` can set, `compare` can vary.

use std::collections::BTreeMap;
use std::path::Path;

use super::MethodFlags;
use crate::api::options::{self, Draft, FOR_COMPARE, FlagForm, Options};
use crate::api::origin::Origin;
use crate::cancel::CancelToken;
use crate::cli::failure::{CommandResult, Failure};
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
    refusals: BTreeMap<SettingUse, Option<Failure>>,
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

/// Checks all the input, and only then makes a folder. Also gives the notes on the data.
pub fn create(
    source: &Path,
    given: &MethodFlags,
    options: &Options,
    out: Option<&Path>,
    token: &CancelToken,
) -> CommandResult<(Study, Vec<Note>)> {
    let Origin { name, scenario, method, held } = Origin::of(source)?;
    let mut method = method.unwrap_or_default();
    method.restarts = given.restarts.or(method.restarts);
    method.folds = given.folds.or(method.folds);
    method.strategy = given.strategy().unwrap_or(method.strategy);
    method.check(method.combinations(&given.vary)?.len())?;

    let cache = DatasetCache::new(&scenario.data.source, held);
    let mut planner = Planner {
        options,
        folds: method.folds,
        cache: &cache,
        refusals: BTreeMap::new(),
        notes: None,
    };
    if method.strategy != Strategy::Grid && !method.vary.iter().any(|vary| vary.name == "hidden") {
        let (plain, _) = planner.plan(scenario.clone(), &mut Vec::new(), token)?;
        let is_unlimited = method.strategy == Strategy::Grow && options.values("hidden").is_empty();
        if plain.design.kind == Kind::Mlp {
            method.vary.push(sizes(&plain, is_unlimited));
        }
    }
    let combinations = method.combinations(&given.vary)?;
    method.check(combinations.len())?;
    let planned_entries =
        combinations.into_iter().map(|(case, mut settings)| -> CommandResult<_> {
            let mut scenario = scenario.clone();
            scenario.data.source = case.source.unwrap_or(scenario.data.source);
            let planned = planner.plan(scenario, &mut settings, token);
            let (plan, _) = planned.map_err(|failure| with_entry(failure, &settings))?;
            Ok(PlannedEntry { case: case.name, settings, plan })
        });
    let manifest = Manifest::new(&method, planned_entries)?;
    if let Some(refusal) = planner.refusals.into_values().flatten().next() {
        return Err(refusal);
    }
    Ok((Study::create(manifest, &name, out, &cache)?, planner.notes.unwrap_or_default()))
}

/// Every size of the last hidden layer, up to the plan's own or else to a general limit.
fn sizes(plan: &Plan, unlimited: bool) -> Vary {
    let mut hidden = plan.design.hidden.clone().unwrap_or_default();
    let own = hidden.pop().unwrap_or(0);
    let before: String = hidden.iter().map(|units| format!("{units}x")).collect();
    let most = if unlimited { MOST_GROWN } else { own.min(MOST_ENTRIES + 1) };
    Vary {
        name: "hidden".into(),
        values: (most.min(1)..=most).map(|units| format!("{before}{units}")).collect(),
    }
}

/// Says which entry failed.
fn with_entry(failure: Failure, settings: &Combination) -> Failure {
    let each: String = settings
        .iter()
        .map(|(name, value)| format!(" {}", clip(&format!("{name}={value}"), 60)))
        .collect();
    if each.is_empty() {
        failure
    } else {
        Failure { message: format!("with{each}: {}", failure.message), ..failure }
    }
}

impl Planner<'_> {
    /// A setting that this entry's algorithm lacks is taken out of `settings`, so that
    /// `--vary algorithm=lm,gd --vary lr=0.1,0.01` has one entry for lm and two for gd.
    fn plan(
        &mut self,
        scenario: Scenario,
        settings: &mut Combination,
        token: &CancelToken,
    ) -> CommandResult<(Plan, Scenario)> {
        let mut draft = Draft::new(scenario, Method::default());
        self.options.apply(FOR_COMPARE, &mut draft)?;
        as_options(settings)?.apply(FOR_COMPARE, &mut draft)?;
        let Draft { mut scenario, mut overrides, .. } = draft;
        // A study has its own folds.
        scenario.training.folds = None;
        scenario.training.repeats = None;
        if let Some(folds) = self.folds {
            self.cache.fold(&mut scenario, folds, token)?;
        } else if scenario.network.is_committee() {
            return Err(Failure::usage(
                "a committee has no validation rows to be ranked on; add --folds 5",
            ));
        }
        let data = self.cache.dataset(&scenario, token)?;
        self.notes.get_or_insert_with(|| data.report.notes.clone());

        loop {
            match Plan::new(&scenario, data.clone(), &overrides) {
                Err(ScenarioError::NoSuchSetting { place, error }) => {
                    let refused = SettingUse::of(&overrides.remove(place));
                    settings.retain(|(varied, _)| refused.is_hold || *varied != refused.name);
                    self.refusals.entry(refused).or_insert(Some(error.into()));
                }
                planned => {
                    self.refusals.extend(overrides.iter().map(|one| (SettingUse::of(one), None)));
                    return Ok((planned?, scenario));
                }
            }
        }
    }
}

/// An entry's values, each under the option or the algorithm's setting that it names.
fn as_options(settings: &Combination) -> CommandResult<Options> {
    let mut given = Options::default();
    for (name, value) in settings {
        match options::find(FOR_COMPARE, name) {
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

fn unknown(name: &str) -> Failure {
    let flags = options::definitions(FOR_COMPARE).map(|option| option.name);
    let known: Vec<&str> =
        flags.chain(all_settings().into_iter().map(|setting| &*setting.name)).collect();
    let way_out = match nearest(name, &known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "`nntop train --help` lists them".into(),
    };
    Failure::usage(format!("there is no flag or setting `{}`; {way_out}", clip(name, 40)))
}

fn all_settings() -> Vec<&'static Setting> {
    let of_algorithms = Kind::all().flat_map(Kind::algorithms).flat_map(|info| info.settings);
    of_algorithms.chain(GeneticSearch::SETTINGS).chain(Limits::SETTINGS).collect()
}
