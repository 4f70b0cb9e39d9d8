//! `nntop compare`: making or finding a study, and the choice of how to show it.

mod entries;

use std::path::PathBuf;

use super::failure::{Failure, Outcome};
use super::flags::ScenarioFlags;
use super::study::RunningFlags;
use super::train::FrontFlags;
use super::{headless, output};
use crate::cli::lookup;
use crate::study::{Strategy, StudyFolder, Vary};
use crate::tui::Look;

#[derive(clap::Args)]
pub struct Args {
    /// A preset's name, a .ron scenario or study, a data file, or a study's folder to go on with
    source: PathBuf,
    #[command(flatten)]
    method: MethodFlags,
    #[command(flatten)]
    flags: ScenarioFlags,
    #[command(flatten)]
    running: RunningFlags,
    /// Make an ordinary run of this entry's best trial
    #[arg(long, value_name = "ENTRY", group = "mode")]
    keep: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Study")]
struct MethodFlags {
    /// A flag or setting and its values: hidden=2..8, hidden=10..50:10 or algorithm=lm,gdx; may be
    /// repeated. Put ; between values that hold commas
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Vec<Vary>,
    /// Starting weights to try for each entry [default: 5, or 1 with --folds]
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,
    /// Cross-validate over K folds of the rows that are not test rows
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// Add hidden units to a trained net until its error stops falling
    #[arg(long)]
    grow: bool,
    /// Remove a trained net's least useful hidden units, retraining each time
    #[arg(long, conflicts_with = "grow")]
    prune: bool,
}

impl MethodFlags {
    fn strategy(&self) -> Option<Strategy> {
        self.grow.then_some(Strategy::Grow).or(self.prune.then_some(Strategy::Prune))
    }

    fn is_empty(&self) -> bool {
        self.vary.is_empty() && self.restarts.or(self.folds).is_none() && self.strategy().is_none()
    }
}

pub fn run(Args { source, method, flags, running, keep }: Args, look: Look) -> Outcome {
    let out = &running.out;
    let is_preset = super::presets::names().any(|name| source.as_os_str() == name);
    let home = match StudyFolder::open(&lookup::locate(&source))?.filter(|_| !is_preset) {
        Some(home) if method.is_empty() && flags == ScenarioFlags::default() && out.is_none() => {
            home
        }
        Some(home) => {
            return Err(Failure::usage(format!(
                "{} is a study whose settings are fixed; leave out the flags to go on with it, or \
                 name its data or preset to begin another",
                home.folder
            )));
        }
        None if keep.is_some() => {
            return Err(Failure::usage(
                "--keep takes an entry from a study; name the study's folder",
            ));
        }
        None => {
            running.check_new()?;
            let create =
                |token: &_| entries::create(&source, &method, &flags, out.as_deref(), token);
            let (home, remarks) = output::with_progress("Loading", create)?;
            remarks.into_iter().for_each(output::remark);
            home
        }
    };
    if let Some(entry) = keep {
        let run = output::with_progress("Loading", |token| home.reader().run_of(entry, token))?;
        return headless::train(FrontFlags::default().trainer(run), running.json);
    }
    running.launch(&home, look)
}
