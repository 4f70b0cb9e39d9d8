//! `nntop auto`.

use std::path::PathBuf;

use std::time::Duration;

use super::failure::Outcome;
use super::flags::DataFlags;
use super::headless::Interruption;
use super::output;
use super::source::Origin;
use crate::cancel::CancelToken;
use crate::knob::KnobError;
use crate::run::Folder;
use crate::scenario::{NetworkSpec, TIME};
use crate::study::DatasetCache;
use crate::study::auto::{self, Budget, EFFORT, Tried};
use crate::text::{significant, thousands};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// A data file, a preset's name, a .ron scenario, or - for standard input
    source: PathBuf,
    /// Multiplies the work that goes into the search and the committee
    #[arg(long, value_name = "N", default_value = "1", value_parser = effort)]
    effort: f64,
    /// Finish within about this many seconds, even if the work is not done
    #[arg(long, value_name = "SECONDS", value_parser = time)]
    time: Option<f64>,
    /// Decides the split, the folds and the starting weights [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// The model's folder [default: runs/NAME-auto-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Accepted as by train; auto never has a dashboard
    #[arg(long, hide = true)]
    headless: bool,
    #[command(flatten)]
    data: DataFlags,
}

fn effort(text: &str) -> Result<f64, KnobError> {
    EFFORT.parse(text)
}

fn time(text: &str) -> Result<f64, KnobError> {
    TIME.parse(text)
}

pub fn run(Args { source, effort, time, seed, out, json, data, .. }: Args) -> Outcome {
    let Origin { name, mut scenario, piped } = Origin::of(&source)?;
    data.apply(&mut scenario.data);
    (scenario.network, scenario.training.seed) = (
        NetworkSpec { members: Some(2), ..NetworkSpec::default() },
        seed.or(scenario.training.seed),
    );
    scenario.training.folds = None;
    let cache = DatasetCache::new(&scenario.data.source, piped);
    let pool = output::with_progress("Loading", |token| cache.dataset(&scenario, token))?;
    drop(cache);
    auto::check(&pool)?;
    let folder = Folder::claim(&format!("{name}-auto"), out.as_deref())?;
    output::remark_notes(&pool.report.notes);

    let budget =
        Budget { effort, time: time.filter(|&time| time > 0.0).map(Duration::from_secs_f64) };
    let (interruption, progress) = (Interruption::listen()?, CancelToken::default());
    let found = output::with_status(
        || format!("searching and training: {:.0}% of the work", progress.progress() * 100.0),
        || auto::find(pool, scenario.seed(), budget, &interruption.token, &progress),
    );
    let finding = found.map_err(|error| interruption.check().err().unwrap_or(error.into()))?;
    finding.save(&folder)?;
    if json {
        output::say_json(&finding.summary(&folder))?;
    } else {
        let heads =
            ["RECIPE", "WEIGHTS", "EPOCHS", "FOLDS", "HELD-OUT RMSE", "MEMBERS"].map(String::from);
        output::say_table([heads].into_iter().chain(finding.tried.iter().map(cells)))?;
        output::say("\n")?;
        output::say_lines(&finding.verdict)?;
        output::say(format!("Saved in {folder}"))?;
    }
    interruption.check()
}

fn cells(tried: &Tried) -> [String; 6] {
    [
        tried.recipe.clone(),
        thousands(tried.weights as u64),
        tried.epochs.to_string(),
        tried.folds.to_string(),
        significant(tried.held_out_rmse, 4),
        tried.members.to_string(),
    ]
}
