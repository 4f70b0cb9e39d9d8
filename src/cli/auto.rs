//! `nntop auto`: making or finding a search, which then runs as any study does.

use std::path::PathBuf;

use super::failure::{CommandResult, Failure};
use super::flags::{ForAuto, OptionFlags};
use super::launch::LaunchFlags;
use super::output;
use super::study::{self, StudyFlags};
use crate::api::{NewSearch, Scenario};
use crate::run::store::{self, Folder};
use crate::show::tui::Appearance;

#[derive(clap::Args)]
pub struct Args {
    /// A data file, a preset's name, a .ron scenario, - for standard input, or the folder of an
    /// earlier auto to go on with
    source: PathBuf,
    #[command(flatten)]
    flags: OptionFlags<ForAuto>,
    #[command(flatten)]
    running: StudyFlags,
}

pub fn run(Args { source, flags, running }: Args, appearance: Appearance) -> CommandResult {
    let earlier = study::unless_preset(&source, store::locate)?;
    match earlier.filter(|study| study.manifest.search.is_some()) {
        Some(study) if flags.options.is_empty() && running.out.is_none() => {
            running.launch(&study, appearance)
        }
        Some(study) if Folder::at(study.folder.path()).is_none() => Err(Failure::usage(format!(
            "{} is a search whose settings are fixed; leave out the flags to go on with it",
            study.folder
        ))),
        _ => {
            let scenario = Scenario::named(source).with_options(flags.options);
            begin(&scenario.with_out(running.out.clone()), &running, appearance)
        }
    }
}

/// Makes a new search, and does it or shows it.
pub fn begin(scenario: &Scenario, running: &StudyFlags, appearance: Appearance) -> CommandResult {
    running.check_new()?;
    let is_shared = running.is_partial();
    match output::with_progress("Loading", |token| scenario.create_search(is_shared, token))? {
        NewSearch::Series(run) => {
            let StudyFlags { headless, json, detach, .. } = *running;
            let launch = LaunchFlags { headless, json, detach, ..LaunchFlags::default() };
            launch.launch(launch.trainer(*run)?, None, appearance)
        }
        NewSearch::Table(study, notes) => {
            output::remark_notes(&notes);
            running.launch(&study, appearance)
        }
    }
}
