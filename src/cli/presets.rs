//! `nntop presets`.

use serde_json::json;

use super::failure::{CommandResult, Failure};
use super::output;
use crate::api::presets::{self, Preset};
use crate::run::scenario::Scenario;
use crate::text::suggest;

#[derive(clap::Args)]
pub struct Args {
    /// The preset to print
    name: Option<String>,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "name")]
    json: bool,
}

pub fn run(Args { name, json }: Args) -> CommandResult {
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
    let Scenario { title, about, .. } = preset.scenario();
    json!({ "name": preset.name, "command": command(preset), "title": title, "about": about })
}

fn cells(preset: Preset) -> [String; 3] {
    [preset.name.into(), command(preset).into(), preset.scenario().title]
}

fn command(preset: Preset) -> &'static str {
    if preset.is_study { "compare" } else { "train" }
}
