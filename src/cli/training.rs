//! The commands that train: `train`, `auto`, `compare`, `resume` and `replay`.

use std::path::PathBuf;

use super::flags::{ForAuto, ForCompare, ForTrain, OptionFlags, RunArg};
use super::launch::{LaunchFlags, StudyFlags, train_aloud};
use super::output::{self, CommandResult, Failure};
use crate::api::runs::{Launch, Manner, NewStudy, Search, StudyHandle};
use crate::api::{Lookup, Order};
use crate::show::tui::Appearance;

#[derive(clap::Args)]
pub struct TrainArgs {
    /// A preset's name, a .ron scenario, data files or their folder, or - for standard input
    #[arg(required = true)]
    source: Vec<PathBuf>,
    #[command(flatten)]
    flags: OptionFlags<ForTrain>,
    #[command(flatten)]
    launch: LaunchFlags,
    /// The run's folder [default: runs/NAME-N]
    #[arg(long, value_name = "DIR", help_heading = None)]
    out: Option<PathBuf>,
}

pub fn train(args: TrainArgs, appearance: Appearance) -> CommandResult {
    let TrainArgs { source, flags, launch, out } = args;
    let mut order = Order::of_paths(&source, flags.options)?.with_out(out);
    if let Some(pace) = launch.pace {
        // In the scenario, the pace holds for whoever watches the run later.
        order.options.push("set", format!("pace={pace}"));
    }
    if let Some(order) = order.continued_search() {
        output::remark("note: a blend is continued as `nntop auto --init` does it");
        return search(&order, &StudyFlags::like(launch), appearance);
    }
    let reload = order.again();
    launch.launch(Launch::New(order), reload, appearance)
}

#[derive(clap::Args)]
pub struct AutoArgs {
    /// A data file, a preset's name, a .ron scenario, - for standard input, or the folder of an
    /// earlier auto to go on with
    #[arg(required = true)]
    source: Vec<PathBuf>,
    #[command(flatten)]
    flags: OptionFlags<ForAuto>,
    #[command(flatten)]
    running: StudyFlags,
}

pub fn auto(
    AutoArgs { source, flags, running }: AutoArgs,
    appearance: Appearance,
) -> CommandResult {
    let order = Order::of_paths(&source, flags.options)?.with_out(running.out.clone());
    search(&order, &running, appearance)
}

fn search(order: &Order, running: &StudyFlags, appearance: Appearance) -> CommandResult {
    match Search::of(order)? {
        Search::Earlier(study) => running.launch(&study, appearance),
        Search::Series(_) if running.is_partial() => {
            Err(Failure::usage("--simulate and --horizon go with neither --shard nor --show"))
        }
        Search::Series(launch) => {
            let StudyFlags { headless, json, detach, .. } = *running;
            let flags = LaunchFlags { headless, json, detach, ..LaunchFlags::default() };
            flags.launch(launch, None, appearance)
        }
        Search::New(search) => running.begin(search, appearance),
    }
}

#[derive(clap::Args)]
pub struct CompareArgs {
    /// A preset's name, a .ron scenario or study, a data file, or a study's folder to go on with
    #[arg(required = true)]
    source: Vec<PathBuf>,
    #[command(flatten)]
    flags: OptionFlags<ForCompare>,
    #[command(flatten)]
    running: StudyFlags,
    /// Make an ordinary run of this entry's best trial
    #[arg(long, value_name = "ENTRY", group = "mode", help_heading = None)]
    keep: Option<usize>,
}

pub fn compare(args: CompareArgs, appearance: Appearance) -> CommandResult {
    let CompareArgs { source, flags, running, keep } = args;
    let order = Order::of_paths(&source, flags.options)?.with_out(running.out.clone());
    match (StudyHandle::earlier(&order, output::remark)?, keep) {
        (Some(study), None) => running.launch(&study, appearance),
        (Some(study), Some(entry)) => {
            let ready =
                output::loading(|token| study.entry(entry).prepare(Manner::default(), token))?;
            train_aloud(ready, running.json)
        }
        (None, Some(_)) => {
            Err(Failure::usage("--keep takes an entry from a study; name the study's folder"))
        }
        (None, None) => running.begin(NewStudy::Comparison(order), appearance),
    }
}

#[derive(clap::Args)]
pub struct ResumeArgs {
    #[command(flatten)]
    run: RunArg,
    /// A new limit on the run's epochs, which also lets a finished run go on
    #[arg(long, value_name = "N")]
    epochs: Option<u64>,
    #[command(flatten)]
    launch: LaunchFlags,
}

pub fn resume(
    ResumeArgs { run, epochs, launch }: ResumeArgs,
    appearance: Appearance,
) -> CommandResult {
    if let Some(study) = StudyHandle::searching(&Lookup::of(&run.run)) {
        return StudyFlags::like(launch).launch(&study, appearance);
    }
    let run = run.find()?;
    if run.resume_live(epochs, output::remark)? {
        return Ok(());
    }
    launch.launch(Launch::Resume { run, epochs }, None, appearance)
}

#[derive(clap::Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    run: RunArg,
    /// The new run's folder [default: runs/NAME-replay-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn replay(ReplayArgs { run, out, json }: ReplayArgs) -> CommandResult {
    let original = run.find()?;
    let (ready, replay) = output::loading(|token| original.replay(out.as_deref(), token))?;
    let trained = train_aloud(ready, json);
    if let Some(verdict) = replay.check(trained.is_err())? {
        output::remark(verdict);
    }
    trained
}
