//! The commands that explain: `inspect`, `presets`, `completions` and `man`.

use std::io::Write;
use std::path::PathBuf;

use clap_complete::Shell;
use serde_json::json;

use super::flags::{ForInspect, OptionFlags};
use super::output::{self, CommandResult, Failure};
use crate::api::DataReport;
use crate::api::Order;
use crate::api::presets::{self, Preset};
use crate::api::runs::note_line;
use crate::stored::FileError;
use crate::text::{clip, suggest};

#[derive(clap::Args)]
pub struct InspectArgs {
    /// Data files or their folder, a scenario or a preset, or - for standard input
    #[arg(required = true)]
    file: Vec<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: OptionFlags<ForInspect>,
}

pub fn inspect(InspectArgs { file, json, flags }: InspectArgs) -> CommandResult {
    let order = Order::of_paths(&file, flags.options)?;
    let (report, refusal) = output::loading(|token| order.inspect(token))?;
    show_report(report, json)?;
    refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
}

fn show_report(report: DataReport, json: bool) -> CommandResult {
    if json {
        let mut findings = serde_json::json!(report);
        findings["facts"] = report.facts.into_iter().collect();
        return output::say_json(&findings);
    }
    let facts: Vec<_> = report.facts.into_iter().map(|(name, value)| [name, value]).collect();
    output::say_table(&facts)?;
    output::say("\n")?;
    let mut rows = vec![["#", "COLUMN", "ROLE", "KIND", "VALUES"].map(String::from)];
    for (index, column) in report.columns.into_iter().enumerate() {
        let number = (index + 1).to_string();
        rows.push([
            number,
            clip(&column.name, 48),
            column.role.name().into(),
            column.kind,
            column.detail,
        ]);
    }
    output::say_table(rows)?;
    if !report.notes.is_empty() {
        output::say("\n")?;
    }
    report.notes.iter().map(note_line).try_for_each(output::say)
}

#[derive(clap::Args)]
pub struct PresetsArgs {
    /// The preset to print
    name: Option<String>,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "name")]
    json: bool,
}

pub fn presets(PresetsArgs { name, json }: PresetsArgs) -> CommandResult {
    match name {
        Some(name) => say_preset(&name),
        None if json => output::say_json(&Vec::from_iter(presets::all().map(to_json))),
        None => output::say_table(presets::all().map(cells)),
    }
}

fn say_preset(name: &str) -> CommandResult {
    let Some(preset) = presets::find(name) else {
        let way_out = suggest(name, presets::all().map(|preset| preset.name));
        return Err(Failure::usage(format!("there is no preset `{name}`; {way_out}")));
    };
    output::say(preset.text)
}

fn to_json(preset: Preset) -> serde_json::Value {
    let (title, about) = preset.description();
    json!({ "name": preset.name, "command": command(preset), "title": title, "about": about })
}

fn cells(preset: Preset) -> [String; 3] {
    let (title, _) = preset.description();
    [preset.name.into(), command(preset).into(), title]
}

fn command(preset: Preset) -> &'static str {
    if preset.is_study { "compare" } else { "train" }
}

#[derive(clap::Args)]
pub struct CompletionArgs {
    /// The shell that is to read the script
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write a page for each command into this folder [default: the main page, to standard output]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn completions(
    CompletionArgs { shell }: CompletionArgs,
    mut line: clap::Command,
) -> CommandResult {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut line, "nntop", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

pub fn man(ManArgs { out }: ManArgs, line: clap::Command) -> CommandResult {
    let Some(folder) = out else {
        return Ok(clap_mangen::Man::new(line).render(&mut std::io::stdout())?);
    };
    let written = std::fs::create_dir_all(&folder);
    let written = written.and_then(|()| clap_mangen::generate_to(line, &folder));
    written.map_err(FileError::writing(&folder))?;
    output::remark(format!("Wrote the manual pages into {}.", folder.display()));
    Ok(())
}
