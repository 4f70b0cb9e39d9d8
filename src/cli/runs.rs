//! The commands about runs that exist: `runs`, `attach`, `set`, `wait`, `pause`, `stop` and `remove`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::dashboard;
use super::flags::RunArg;
use super::launch::StudyFlags;
use super::output::{self, CommandResult, Failure};
use crate::api::options::assignment;
use crate::api::runs::{self, Awaited, Listed, Removal, RunHandle, StudyHandle};
use crate::api::{Lookup, Model};
use crate::show::tui::{Appearance, Opened};

#[derive(clap::Args)]
pub struct ListArgs {
    /// List the runs in this folder and below it, such as those that a class has handed in
    folder: Option<PathBuf>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

pub fn list(ListArgs { folder, json }: ListArgs) -> CommandResult {
    let runs = folder.as_deref().map_or_else(|| Ok(Listed::runs()), Listed::runs_in)?;
    if json {
        return output::say_json(&Vec::from_iter(runs.iter().map(Listed::to_json)));
    }
    if runs.is_empty() {
        return output::say(match folder {
            Some(_) => "There are no runs in that folder, or below it.",
            None => "No runs yet; `nntop train momentum` begins one.",
        });
    }
    let heads = ["RUN", "STATE", "EPOCH", "BEST ERROR", "AGE", "FOLDER"].map(String::from);
    output::say_table([heads].into_iter().chain(runs.iter().map(Listed::cells)))
}

#[derive(clap::Args)]
pub struct AttachArgs {
    /// A run's folder or name, or a model file to ask what if [default: one that is training, or
    /// else the latest; those here first]
    run: Option<PathBuf>,
}

pub fn attach(AttachArgs { run }: AttachArgs, appearance: Appearance) -> CommandResult {
    let run = match run {
        Some(name) if let Some(study) = StudyHandle::searching(&Lookup::of(&name)) => {
            return StudyFlags::only_showing().launch(&study, appearance);
        }
        Some(path) if path.is_file() => {
            let model = Model::load(path)?;
            let explorer = output::loading(|token| model.explorer(token))?;
            require_terminal()?;
            return dashboard::browse(Some(Opened::Model(explorer.into())), appearance);
        }
        Some(run) => RunArg { run }.find()?,
        None => RunHandle::latest()?,
    };
    require_terminal()?;
    dashboard::show_run(&run, appearance, |dashboard, token| dashboard.join(&run, token))
}

fn require_terminal() -> CommandResult {
    let way_out = "attach needs a terminal; `nntop runs` shows how runs stand without one";
    if dashboard::is_possible() { Ok(()) } else { Err(Failure::usage(way_out)) }
}

#[derive(clap::Args)]
pub struct SetArgs {
    #[command(flatten)]
    run: RunArg,
    /// Settings of the algorithm or the stop rules, `pace`, or `algorithm`
    #[arg(required = true, value_name = "NAME=VALUE", value_parser = assignment)]
    settings: Vec<(String, String)>,
}

pub fn set(SetArgs { run, settings }: SetArgs) -> CommandResult {
    let run = run.find()?;
    Ok(output::loading(|token| run.set(settings, token))?)
}

pub fn wait(RunArg { run }: RunArg) -> CommandResult {
    match runs::wait(&Lookup::aloud(&run, output::remark))? {
        Awaited::Diverged => Err(Failure::diverged("training")),
        Awaited::Ended(sentence) => output::say(sentence),
        Awaited::Signalled { signal, sentence } => {
            Err(Failure { message: sentence, ..Failure::signalled(signal) })
        }
        Awaited::Study(study) => StudyFlags::only_showing().say_results(&study),
    }
}

pub fn pause(run: RunArg) -> CommandResult {
    let run = run.find()?;
    Ok(output::loading(|token| run.pause(token))?)
}

pub fn stop(run: RunArg) -> CommandResult {
    let run = run.find()?;
    output::loading(|token| run.stop(token))?;
    output::say(format!("Saved in {run}"))
}

#[derive(clap::Args)]
pub struct RemoveArgs {
    /// The folders of runs and studies, or the names of those under the working folder
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    /// Also remove the files in them that nntop did not write
    #[arg(long)]
    force: bool,
}

pub fn remove(RemoveArgs { runs, yes, force }: RemoveArgs) -> CommandResult {
    let folders = runs.iter().map(|run| Removal::named(run)).collect::<Result<Vec<_>, _>>()?;
    if !yes {
        if !io::stdin().is_terminal() {
            return Err(Failure::usage(
                "there is no terminal to ask on, so nothing was removed; add --yes",
            ));
        }
        folders.iter().for_each(output::remark);
        let files = if force { "every file inside" } else { "all that nntop wrote there" };
        output::remark(format!("Remove for good, with {files}? [y/N]"));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            return output::say("Nothing was removed.");
        }
    }
    for folder in &folders {
        output::say(folder.carry_out(force)?)?;
    }
    Ok(())
}
