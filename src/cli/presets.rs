//! `nntop presets`, and the scenarios that are built into the binary.

use include_dir::{Dir, include_dir};

use super::failure::{Failure, Outcome};
use super::output;
use crate::scenario::Scenario;
use crate::text::suggest;

static PRESETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/presets");

#[derive(clap::Args)]
pub struct Args {
    /// The preset to print
    name: Option<String>,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "name")]
    json: bool,
}

#[derive(Clone, Copy)]
pub struct Preset {
    pub name: &'static str,
    text: &'static str,
}

impl Preset {
    pub fn scenario(self) -> Scenario {
        Scenario::parse(self.text, self.name).expect("a test parses every preset")
    }
}

/// In alphabetical order.
pub fn all() -> impl Iterator<Item = Preset> {
    let preset = |file: &'static include_dir::File| {
        Some(Preset { name: file.path().file_stem()?.to_str()?, text: file.contents_utf8()? })
    };
    let mut presets: Vec<_> = PRESETS.files().filter_map(preset).collect();
    presets.sort_by_key(|preset| preset.name);
    presets.into_iter()
}

pub fn find(name: &str) -> Option<Preset> {
    all().find(|preset| preset.name.eq_ignore_ascii_case(name))
}

pub fn run(Args { name, json }: Args) -> Outcome {
    if json {
        let entry = |preset: Preset| {
            let Scenario { title, about, .. } = preset.scenario();
            serde_json::json!({ "name": preset.name, "command": "train", "title": title, "about": about })
        };
        return output::say_json(&all().map(entry).collect());
    }
    let Some(name) = name else {
        let rows: Vec<_> =
            all().map(|preset| [preset.name.into(), preset.scenario().title]).collect();
        return output::say_table(&rows);
    };
    let unknown =
        || format!("there is no preset `{name}`; {}", suggest(&name, all().map(|p| p.name)));
    output::say(find(&name).ok_or_else(|| Failure::usage(unknown()))?.text)
}
