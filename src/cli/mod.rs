//! The command line: a file for each subcommand. This module alone prints and picks exit codes.
//!
//! A subcommand turns its flags into a call of [`crate::api`], and prints what comes back. Start
//! with `train.rs`; `launch.rs` then chooses between plain lines, the background and the dashboard,
//! which reaches runs and files through `catalog`.

mod allocator;
mod auto;
mod background;
mod catalog;
mod compare;
mod control;
mod dashboard;
mod evaluate;
mod export;
mod failure;
mod flags;
mod forecast;
mod headless;
mod inspect;
mod launch;
mod lookup;
mod manual;
mod operands;
mod optimise;
mod output;

mod predict;
mod presets;
mod program;
mod remove;
mod replay;
mod report;

mod resume;
mod runs;
mod signals;
mod standings;
mod study;
mod train;
mod worker;

use std::ffi::OsString;
use std::num::NonZeroUsize;

use clap::{CommandFactory, Parser, Subcommand};

pub use self::allocator::Allocator;
use self::failure::{CommandResult, Failure};
use crate::run::store::usable_cores;

/// Train small neural networks on tables, and watch them learn.
///
/// With no command, nntop lists what is running, your recent runs, the files here and its presets.
#[derive(Parser)]
#[command(name = "nntop", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Threads to train on [default: the cores that this process may use]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    appearance: dashboard::AppearanceFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Train on a preset, a .ron scenario or a data file
    Train(train::Args),
    /// Race settings against each other: nntop compare DATA --vary hidden=2..8
    Compare(compare::Args),
    /// Search for the best model unaided, and keep a blend of several families
    Auto(auto::Args),
    /// Show how a table is read, and each column's role
    Inspect(inspect::Args),
    /// List the presets, or print one as RON to start from
    Presets(presets::Args),
    /// Write a model's predictions for a table, as CSV or JSON lines
    Predict(predict::Args),
    /// Score a model on other rows, and check it against a limit or another model
    Evaluate(evaluate::Args),
    /// Find the inputs that give the best answer, or the next experiments to run
    #[command(visible_alias = "optimize")]
    Optimise(optimise::Args),
    /// Continue a series into the future, as CSV
    Forecast(forecast::Args),
    /// Write a model as C, Python, MATLAB, ONNX, a workbook or JSON
    Export(export::Args),
    /// Write a run up as an HTML page, with its figures as SVG, PDF, PNG and CSV
    Report(report::Args),
    /// List your runs
    Runs(runs::Args),
    /// Remove runs or studies, after asking
    Remove(remove::Args),
    /// Open the dashboard on a run
    Attach(dashboard::AttachArgs),
    /// Change a run's settings: nntop set RUN lr=0.05 momentum=0.8
    Set(control::SetArgs),
    /// Pause a run
    Pause(control::RunArg),
    /// Stop a run and save it
    Stop(control::RunArg),
    /// Go on with a run that was paused, stopped or killed
    Resume(resume::Args),
    /// Repeat a run from its journal, live changes and all
    Replay(replay::Args),
    /// Print a shell's completion script
    Completions(manual::CompletionArgs),
    /// Print or install the manual pages
    Man(manual::ManArgs),
    /// Train a run for a dashboard or in the background
    #[command(hide = true)]
    Serve(background::Args),
    /// Do a study's trials for a race or in the background
    #[command(hide = true)]
    ServeStudy(study::ServeArgs),
}

/// The whole of the `nntop` program. Gives its exit code.
///
/// `arguments` follow the program's name. `launcher` has the words that start the program again,
/// and is empty if that is this very binary.
pub fn main(arguments: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    allocator::end_process_on_failure();
    program::set_launcher(launcher);
    let line = Cli::parse_from(["nntop".into()].into_iter().chain(arguments));
    let Err(Failure { code, message }) = dispatch(line) else { return 0 };
    if !message.is_empty() {
        output::remark(format!("error: {message}"));
    }
    code
}

fn dispatch(Cli { command, threads, appearance }: Cli) -> CommandResult {
    let threads = threads.map_or_else(usable_cores, |threads| threads.get().min(1024));
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(Failure::fault)?;
    let appearance = appearance.appearance();
    match command {
        None if dashboard::is_possible() => dashboard::pick(appearance),
        None => output::say(Cli::command().render_help()),
        Some(Command::Train(args)) => train::run(args, appearance),
        Some(Command::Compare(args)) => compare::run(args, appearance),
        Some(Command::Auto(args)) => auto::run(args, appearance),
        Some(Command::Inspect(args)) => inspect::run(args),
        Some(Command::Presets(args)) => presets::run(args),
        Some(Command::Predict(args)) => predict::run(args),
        Some(Command::Evaluate(args)) => evaluate::run(args),
        Some(Command::Optimise(args)) => optimise::run(args),
        Some(Command::Forecast(args)) => forecast::run(args),
        Some(Command::Export(args)) => export::run(args),
        Some(Command::Report(args)) => report::run(args),
        Some(Command::Runs(args)) => runs::run(args),
        Some(Command::Attach(args)) => match study::searching(args.run.as_deref()) {
            Some(study) => study::watch(&study, appearance),
            None => dashboard::attach(args, appearance),
        },
        Some(Command::Remove(args)) => remove::run(args),
        Some(Command::Set(args)) => control::set(args),
        Some(Command::Pause(args)) => control::pause(args),
        Some(Command::Stop(args)) => control::stop(args),
        Some(Command::Resume(args)) => resume::run(args, appearance),
        Some(Command::Replay(args)) => replay::run(args),
        Some(Command::Completions(args)) => manual::completions(args, Cli::command()),
        Some(Command::Man(args)) => manual::man(args, Cli::command()),
        Some(Command::Serve(args)) => background::serve(args),
        Some(Command::ServeStudy(args)) => study::serve(args),
    }
}
