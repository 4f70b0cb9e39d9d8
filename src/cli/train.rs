//! `nntop train`.

use std::path::PathBuf;

use super::failure::CommandResult;
use super::flags::{ForTrain, OptionFlags};
use super::launch::LaunchFlags;
use super::study::StudyFlags;
use super::{auto, output};
use crate::api::{Scenario, presets};
use crate::show::tui::Appearance;

#[derive(clap::Args)]
pub struct Args {
    /// A preset's name, a .ron scenario, a data file, or - for standard input
    source: PathBuf,
    #[command(flatten)]
    flags: OptionFlags<ForTrain>,
    #[command(flatten)]
    launch: LaunchFlags,
    /// The run's folder [default: runs/NAME-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(Args { source, flags, launch, out }: Args, appearance: Appearance) -> CommandResult {
    let mut options = flags.options;
    if let Some(pace) = launch.pace {
        // In the scenario, the pace holds for whoever watches the run later.
        options.push("set", format!("pace={pace}"));
    }
    let in_any_folder = Scenario::named(&source).with_options(options);
    let scenario = in_any_folder.clone().with_out(out);
    if let Some(search) = scenario.continued_search() {
        output::remark("note: a blend is continued as `nntop auto --init` does it");
        return auto::begin(&search, &StudyFlags::like(launch), appearance);
    }
    let run = output::with_progress("Loading", |token| scenario.create_run(token))?;
    let trainer = launch.trainer(run)?;
    let reached = &trainer.session().progress().row;
    if reached.step > 0 {
        let epoch = reached.epoch;
        output::remark(format!("note: This run was cut short; it goes on from epoch {epoch}."));
    }
    // A pipe cannot be read again.
    let can_reload = source.is_file() || presets::find(&source.to_string_lossy()).is_some();
    launch.launch(trainer, Some(in_any_folder).filter(|_| can_reload), appearance)
}
