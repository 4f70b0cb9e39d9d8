//! The command line. This module alone prints and picks exit codes.
//!
//! A subcommand turns its flags into a call of [`crate::api`], and prints what comes back. Start
//! with `training.rs`; `launch.rs` then chooses between plain lines, the background and the
//! dashboard. `runs.rs` lists and steers, `models.rs` applies a model, and `reference.rs` explains.

mod allocator;
mod dashboard;
mod flags;
mod help;
mod launch;
mod models;
mod output;
mod reference;
mod runs;
mod training;

use std::ffi::OsString;
use std::num::NonZeroUsize;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::allocator::Allocator;
use self::output::{CommandResult, Failure};
use crate::api::{self, usable_cores};

/// Train small neural networks on tables, and watch them learn.
///
/// With no command, nntop lists what is running, your recent runs, the files here and its presets.
#[derive(Parser)]
#[command(name = "nntop", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Threads to work on [default: the cores that this process may use]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    appearance: dashboard::AppearanceFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Train on a preset, a .ron scenario or a data file
    Train(training::TrainArgs),
    /// Race settings against each other
    Compare(training::CompareArgs),
    /// Search for the best model unaided, and keep a blend of several families
    Auto(training::AutoArgs),
    /// Show how a table is read, and each column's role
    Inspect(reference::InspectArgs),
    /// List the presets, or print one as RON to start from
    Presets(reference::PresetsArgs),
    /// Write a model's predictions for a table, as CSV or JSON lines
    Predict(models::PredictArgs),
    /// Score a model on other rows, and check it against a limit or another model
    Evaluate(models::EvaluateArgs),
    /// Find the best inputs, or the next experiments to run
    #[command(visible_alias = "optimize")]
    Optimise(models::OptimiseArgs),
    /// Continue a series into the future, as CSV
    Forecast(models::ForecastArgs),
    /// Write a model as C, Python, MATLAB, ONNX, a workbook or JSON
    Export(models::ExportArgs),
    /// Write a run up as an HTML page, with its figures as SVG, PDF, PNG and CSV
    Report(models::ReportArgs),
    /// List your runs
    Runs(runs::ListArgs),
    /// Remove runs or studies, after asking
    Remove(runs::RemoveArgs),
    /// Open the dashboard on a run
    Attach(runs::AttachArgs),
    /// Change a run's settings, even while it trains
    Set(runs::SetArgs),
    /// Return when a run or a study ends, with its exit code
    Wait(flags::RunArg),
    /// Pause a run
    Pause(flags::RunArg),
    /// Stop a run and save it
    Stop(flags::RunArg),
    /// Go on with a run that was paused, stopped or killed
    Resume(training::ResumeArgs),
    /// Repeat a run from its journal, live changes and all
    Replay(training::ReplayArgs),
    /// Print a shell's completion script
    Completions(reference::CompletionArgs),
    /// Print or install the manual pages
    Man(reference::ManArgs),
    /// Train a run or do a study, for a dashboard or in the background
    #[command(hide = true)]
    Serve,
}

/// The whole of the `nntop` program. Gives its exit code.
///
/// `arguments` follow the program's name. `launcher` has the words that start the program again,
/// and is empty if that is this very binary.
pub fn main(arguments: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    allocator::end_process_on_failure();
    api::runs::set_launcher(launcher);
    let matches = command_line().get_matches_from(["nntop".into()].into_iter().chain(arguments));
    let line = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let Err(Failure { code, message }) = dispatch(line) else { return 0 };
    if !message.is_empty() {
        output::remark(format!("error: {message}"));
    }
    code
}

fn command_line() -> clap::Command {
    help::tailored(Cli::command())
}

fn dispatch(Cli { command, threads, appearance }: Cli) -> CommandResult {
    let threads = threads.map_or_else(usable_cores, |threads| threads.get().min(1024));
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(Failure::fault)?;
    let appearance = appearance.appearance();
    match command {
        None if dashboard::is_possible() => dashboard::browse(None, appearance),
        None => output::say(command_line().render_help()),
        Some(Command::Train(args)) => training::train(args, appearance),
        Some(Command::Compare(args)) => training::compare(args, appearance),
        Some(Command::Auto(args)) => training::auto(args, appearance),
        Some(Command::Inspect(args)) => reference::inspect(args),
        Some(Command::Presets(args)) => reference::presets(args),
        Some(Command::Predict(args)) => models::predict(args),
        Some(Command::Evaluate(args)) => models::evaluate(args),
        Some(Command::Optimise(args)) => models::optimise(args),
        Some(Command::Forecast(args)) => models::forecast(args),
        Some(Command::Export(args)) => models::export(args),
        Some(Command::Report(args)) => models::report(args),
        Some(Command::Runs(args)) => runs::list(args),
        Some(Command::Attach(args)) => runs::attach(args, appearance),
        Some(Command::Remove(args)) => runs::remove(args),
        Some(Command::Set(args)) => runs::set(args),
        Some(Command::Wait(args)) => runs::wait(args),
        Some(Command::Pause(args)) => runs::pause(args),
        Some(Command::Stop(args)) => runs::stop(args),
        Some(Command::Resume(args)) => training::resume(args, appearance),
        Some(Command::Replay(args)) => training::replay(args),
        Some(Command::Completions(args)) => reference::completions(args, command_line()),
        Some(Command::Man(args)) => reference::man(args, command_line()),
        Some(Command::Serve) => Ok(api::runs::serve()?),
    }
}
