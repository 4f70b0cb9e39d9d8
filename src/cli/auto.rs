//! `nntop auto`: making or finding a search, which then runs as any study does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::failure::{Failure, Outcome};
use super::flags::{DataFlags, ScenarioFlags};
use super::output;
use super::predict::load_model;
use super::source::{self, Origin};
use super::study::RunningFlags;
use crate::data::Lags;
use crate::family::Recipe;
use crate::knob::KnobError;
use crate::learn::{Kind, Network};
use crate::run::{self, Folder, Run};
use crate::scenario::{NetworkSpec, Plan, Scenario, TIME, Training};
use crate::study::{DatasetCache, EFFORT, Method, Study, StudyFolder};
use crate::train::Session;
use crate::tui::Look;

/// Trains an ordinary run as `train` would.
pub type Launch = fn(Run, &RunningFlags, Look) -> Outcome;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// A data file, a preset's name, a .ron scenario, - for standard input, or the folder of an
    /// earlier auto to go on with
    source: PathBuf,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    running: RunningFlags,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// Multiplies the work that goes into each member [default: 1]
    #[arg(long, value_name = "N", value_parser = effort)]
    effort: Option<f64>,
    /// Finish within about this many seconds, even if the work is not done
    #[arg(long, value_name = "SECONDS", value_parser = time)]
    time: Option<f64>,
    /// Try only these beside linear: quadratic, small, small-deep, radial, radial-peaked, adam,
    /// adam-coarse, adam-fine or adam-sparse
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    recipes: Vec<Recipe>,
    /// Continue an earlier blend: train its recipes on this data, with its columns
    #[arg(long, value_name = "RUN", conflicts_with = "recipes")]
    init: Option<PathBuf>,
    /// Decides the split, the folds and the starting weights [default: 1]
    #[arg(long)]
    seed: Option<u64>,
}

fn effort(text: &str) -> Result<f64, KnobError> {
    EFFORT.parse(text)
}

fn time(text: &str) -> Result<f64, KnobError> {
    TIME.parse(text)
}

impl SearchFlags {
    /// What `train`'s flags ask for, if their `--init` names the folder of a blend.
    pub fn continuing(flags: &ScenarioFlags) -> Option<Self> {
        let init = flags.network.init.clone()?;
        StudyFolder::open(&run::locate(&init)).ok()?.filter(StudyFolder::has_blend)?;
        Some(Self { init: Some(init), seed: flags.training.seed, ..Self::default() })
    }

    /// A simulator's search is an ordinary run, and a forecaster is a blend already.
    fn series_run(
        &self,
        mut origin: Origin,
        method: &Method,
        running: &RunningFlags,
    ) -> Outcome<Run> {
        if self.init.is_some() || !self.recipes.is_empty() || running.is_partial() {
            return Err(Failure::usage(
                "--simulate and --horizon go with none of --init, --recipes, --shard and --show",
            ));
        }
        let scenario = &mut origin.scenario;
        let effort = self.effort.or(method.effort).unwrap_or(1.0);
        let effort = scenario.data.simulate.then_some(effort);
        scenario.network = NetworkSpec { effort, ..NetworkSpec::default() };
        let seed = self.seed.or(scenario.training.seed);
        let time = self.time.or(method.time);
        // The search ends by itself.
        let epochs = effort.map(|_| 1_000_000);
        scenario.training = Training { seed, time, epochs, ..Training::default() };
        output::with_progress("Loading", |token| {
            let plan = Plan::new(&origin.scenario, Arc::new(origin.dataset(token)?), &[])?;
            let session = Session::new(Arc::new(plan), token)?;
            let name = format!("{}-auto", origin.name);
            Ok(Run::create(session, &name, running.out.as_deref(), origin.piped.as_deref())?)
        })
    }

    fn apply(&self, scenario: &mut Scenario, method: &mut Method) -> Outcome {
        method.effort = self.effort.or(method.effort);
        method.time = self.time.or(method.time);
        if !self.recipes.is_empty() {
            method.recipes.clone_from(&self.recipes);
        }
        if let Some(earlier) = &self.init {
            continue_from(earlier, scenario, method)?;
        }
        scenario.network = NetworkSpec { kind: Kind::Blend, ..NetworkSpec::default() };
        scenario.training =
            Training { seed: self.seed.or(scenario.training.seed), ..Training::default() };
        Ok(())
    }
}

/// The members are trained afresh: had they gone on from their weights, every old row would have
/// been met by most of them, and could neither choose the shares nor score the result.
fn continue_from(earlier: &Path, scenario: &mut Scenario, method: &mut Method) -> Outcome {
    let model = load_model(earlier)?;
    let Network::Blend(blend) = &model.network else {
        let shown = earlier.display();
        return Err(Failure::usage(format!(
            "{shown} is no blend; `nntop train --init` continues a single net"
        )));
    };
    method.recipes = blend.ingredients.iter().filter_map(|own| own.recipe.parse().ok()).collect();
    let spec = &mut scenario.data;
    if spec.target.is_empty() && spec.inputs.is_empty() && spec.ignore.is_empty() {
        spec.target = model.columns.target_names();
        spec.inputs = model.columns.input_names();
    }
    spec.task.get_or_insert(model.columns.task());
    if let (None, Some(series)) = (&spec.lags, &model.columns.series) {
        spec.lags = Some(Lags::Listed(series.delays[0].clone()));
    }
    Ok(())
}

pub fn run(
    Args { source, search: flags, data, running }: Args,
    look: Look,
    launch: Launch,
) -> Outcome {
    let is_preset = super::presets::names().any(|name| source.as_os_str() == name);
    let earlier = StudyFolder::open(&run::locate(&source))?
        .filter(|home| home.study.search.is_some() && !is_preset);
    let is_bare =
        flags == SearchFlags::default() && data == DataFlags::default() && running.out.is_none();
    match earlier {
        Some(home) if is_bare => running.launch(&home, look),
        Some(home) if Folder::at(home.folder.path()).is_none() => Err(Failure::usage(format!(
            "{} is a search whose settings are fixed; leave out the flags to go on with it",
            home.folder
        ))),
        _ => search(&source, &flags, &data, &running, look, launch),
    }
}

/// Checks all the input, and only then makes a folder, or joins the same search in `--out`.
pub fn search(
    source: &Path,
    flags: &SearchFlags,
    data: &DataFlags,
    running: &RunningFlags,
    look: Look,
    launch: Launch,
) -> Outcome {
    running.check_new()?;
    let (mut origin, mut method) = source::outline(source)?;
    data.apply(&mut origin.scenario.data);

    if origin.scenario.data.simulate || origin.scenario.data.horizon.is_some() {
        return launch(flags.series_run(origin, &method, running)?, running, look);
    }
    let Origin { name, mut scenario, piped } = origin;
    flags.apply(&mut scenario, &mut method)?;
    let cache = DatasetCache::new(&scenario.data.source, piped);
    let data = output::with_progress("Loading", |token| cache.dataset(&scenario, token))?;
    let study = Study::of_search(&method, &scenario, &data)?;
    let home = StudyFolder::create(study, &name, running.out.as_deref(), &cache)?;
    output::remark_notes(&data.report.notes);
    drop((cache, data));
    running.launch(&home, look)
}
