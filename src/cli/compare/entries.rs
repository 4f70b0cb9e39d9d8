//! From a source and flags to a study. A varied value goes through the very flag that it names, so
//! whatever `train` can set, `compare` can vary.

use std::collections::BTreeMap;
use std::path::Path;

use clap::builder::{BoolishValueParser, TypedValueParser};
use clap::{Arg, Args, Command, FromArgMatches};

use super::MethodFlags;
use crate::cancel::CancelToken;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::flags::ScenarioFlags;
use crate::cli::output;
use crate::cli::source::{self, Origin};
use crate::knob::{self, Knob};
use crate::learn::Kind;
use crate::optim::Search;
use crate::scenario::{Limits, Override, Plan, Scenario, ScenarioError};
use crate::study::{
    Candidate, Combination, DatasetCache, MOST_ENTRIES, Strategy, Study, StudyFolder, Vary,
};
use crate::text::{clip, suggest};

/// Growth that nothing else limits ends at this many units.
const MOST_GROWN: usize = 50;

/// Plans entries, one at a time.
struct Planner<'a> {
    flags: &'a ScenarioFlags,
    folds: Option<usize>,
    cache: &'a DatasetCache,
    parser: Command,
    /// For each of the algorithms' settings that was held or set: why no entry so far could take it.
    refusals: BTreeMap<(bool, String), Option<Failure>>,
    remarks: Option<Vec<String>>,
}

/// Checks all the input, and only then makes a folder. Also gives the notes on the data.
pub fn create(
    source: &Path,
    given: &MethodFlags,
    flags: &ScenarioFlags,
    out: Option<&Path>,
    token: &CancelToken,
) -> Outcome<(StudyFolder, Vec<String>)> {
    let (Origin { name, scenario, piped }, mut method) = source::outline(source)?;
    method.restarts = given.restarts.or(method.restarts);
    method.folds = given.folds.or(method.folds);
    method.strategy = given.strategy().unwrap_or(method.strategy);
    method.check(method.combinations(&given.vary)?.len())?;

    let cache = DatasetCache::new(&scenario.data.source, piped);
    let parser = ScenarioFlags::augment_args(Command::new("vary").no_binary_name(true));
    let (folds, refusals) = (method.folds, BTreeMap::new());
    let mut planner = Planner { flags, folds, cache: &cache, parser, refusals, remarks: None };
    if method.strategy != Strategy::Grid && !method.vary.iter().any(|vary| vary.name == "hidden") {
        let (plain, _) = planner.plan(scenario.clone(), &mut Vec::new(), token)?;
        let is_named = flags.network.names_sizes();
        let sizes = sizes(&plain, method.strategy == Strategy::Grow && !is_named);
        method.vary.extend((plain.design.kind == Kind::Mlp).then_some(sizes));
    }
    let combinations = method.combinations(&given.vary)?;
    method.check(combinations.len())?;
    let candidates = combinations.into_iter().map(|(case, mut settings)| -> Outcome<_> {
        let mut scenario = scenario.clone();
        scenario.data.source = case.source.unwrap_or(scenario.data.source);
        let (plan, scenario) =
            planner.plan(scenario, &mut settings, token).map_err(|f| blame(f, &settings))?;
        Ok(Candidate { case: case.name, settings, plan, init: scenario.network.init })
    });
    let study = Study::new(&method, candidates)?;
    if let Some(refusal) = planner.refusals.into_values().flatten().next() {
        return Err(refusal);
    }
    Ok((StudyFolder::create(study, &name, out, &cache)?, planner.remarks.unwrap_or_default()))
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

fn blame(failure: Failure, settings: &Combination) -> Failure {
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
        mut scenario: Scenario,
        settings: &mut Combination,
        token: &CancelToken,
    ) -> Outcome<(Plan, Scenario)> {
        let varied = self.parse(settings)?;
        let mut overrides = self.flags.apply(&mut scenario);
        overrides.extend(varied.apply(&mut scenario));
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
        self.remarks.get_or_insert_with(|| data.report.notes.iter().map(output::note).collect());

        let key = |one: &Override| {
            (matches!(one, Override::Hold { .. }), one.name().to_lowercase().replace('_', "-"))
        };
        loop {
            match Plan::new(&scenario, data.clone(), &overrides) {
                Err(ScenarioError::NoSuchSetting { place, error }) => {
                    let (is_hold, name) = key(&overrides.remove(place));
                    settings.retain(|(varied, _)| is_hold || *varied != name);
                    self.refusals.entry((is_hold, name)).or_insert(Some(error.into()));
                }
                planned => {
                    self.refusals.extend(overrides.iter().map(|one| (key(one), None)));
                    return Ok((planned?, scenario));
                }
            }
        }
    }

    fn parse(&mut self, settings: &Combination) -> Outcome<ScenarioFlags> {
        let mut words = Vec::new();
        for (name, value) in settings {
            match self.parser.get_arguments().find(|flag| flag.get_long() == Some(name)) {
                Some(flag) if flag.get_action().takes_values() => {
                    words.push(format!("--{name}={value}"))
                }
                Some(_) => {
                    let is_on =
                        BoolishValueParser::new().parse_ref(&self.parser, None, value.as_ref());
                    let is_on =
                        is_on.map_err(|_| Failure::usage(format!("{name} is yes or no")))?;
                    words.extend(is_on.then(|| format!("--{name}")));
                }
                None if knob::find(all_knobs(), name, "").is_ok() => {
                    words.push(format!("--set={name}={value}"))
                }
                None => {
                    let flags = self.parser.get_arguments().filter_map(Arg::get_long);
                    let known: Vec<_> =
                        flags.chain(all_knobs().into_iter().map(|knob| &*knob.name)).collect();
                    let hint = suggest(name, known);
                    let nearest =
                        hint.split_inclusive('?').next().filter(|start| start.ends_with('?'));
                    let way_out = nearest.unwrap_or("`nntop train --help` lists them");
                    return Err(Failure::usage(format!(
                        "there is no flag or setting `{}`; {way_out}",
                        clip(name, 40)
                    )));
                }
            }
        }
        let parsed = self
            .parser
            .try_get_matches_from_mut(words)
            .and_then(|found| ScenarioFlags::from_arg_matches(&found));
        parsed.map_err(|error| {
            let message = error.to_string();
            Failure::usage(message.lines().next().unwrap_or_default().trim_start_matches("error: "))
        })
    }
}

fn all_knobs() -> Vec<&'static Knob> {
    let of_algorithms = Kind::all().flat_map(Kind::algorithms).flat_map(|info| info.knobs);
    of_algorithms.chain(Search::KNOBS).chain(Limits::KNOBS).collect()
}
