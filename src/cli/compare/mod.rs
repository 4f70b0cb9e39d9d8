//! `nntop compare`: making or finding a study, and the choice of how to show it.

mod entries;

use std::path::PathBuf;

use super::failure::{CommandResult, Failure};
use super::flags::{ForCompare, OptionFlags};

use super::study::{self, StudyFlags};
use super::{headless, lookup, output};
use crate::run::study::{Strategy, Vary};
use crate::run::train::Mode;
use crate::show::tui::Appearance;

#[derive(clap::Args)]
pub struct Args {
    /// A preset's name, a .ron scenario or study, a data file, or a study's folder to go on with
    source: PathBuf,
    #[command(flatten)]
    method: MethodFlags,
    #[command(flatten)]
    flags: OptionFlags<ForCompare>,
    #[command(flatten)]
    running: StudyFlags,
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
        if self.grow {
            Some(Strategy::Grow)
        } else if self.prune {
            Some(Strategy::Prune)
        } else {
            None
        }
    }

    fn is_empty(&self) -> bool {
        self.vary.is_empty() && self.restarts.or(self.folds).is_none() && self.strategy().is_none()
    }
}

pub fn run(
    Args { source, method, flags, running, keep }: Args,
    appearance: Appearance,
) -> CommandResult {
    let out = &running.out;
    let study = match study::unless_preset(&source, lookup::locate)? {
        Some(study) if method.is_empty() && flags.options.is_empty() && out.is_none() => study,
        Some(study) => {
            return Err(Failure::usage(format!(
                "{} is a study whose settings are fixed; leave out the flags to go on with it, or \
                 name its data or preset to begin another",
                study.folder
            )));
        }
        None if keep.is_some() => {
            return Err(Failure::usage(
                "--keep takes an entry from a study; name the study's folder",
            ));
        }
        None => {
            running.check_new()?;
            let create = |token: &_| {
                entries::create(&source, &method, &flags.options, out.as_deref(), token)
            };
            let (study, notes) = output::with_progress("Loading", create)?;
            output::remark_notes(&notes);
            study
        }
    };
    if let Some(entry) = keep {
        let run = output::with_progress("Loading", |token| study.reader().run_of(entry, token))?;
        return headless::train(run.into_trainer(Mode::default()), running.json);
    }
    running.launch(&study, appearance)
}
