//! `nntop presets`, and the scenarios and studies that are built into the binary.

use include_dir::{Dir, include_dir};

use super::failure::{Failure, Outcome};
use super::output;
use crate::scenario::Scenario;
use crate::study::{Method, Outline};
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
        self.outline().0
    }

    pub fn outline(self) -> (Scenario, Method) {
        Outline::parse(self.text, self.name).expect("a test parses every preset")
    }

    fn is_called(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

/// In alphabetical order.
fn within(dir: Option<&'static Dir>) -> impl Iterator<Item = Preset> {
    let preset = |file: &'static include_dir::File| {
        Some(Preset { name: file.path().file_stem()?.to_str()?, text: file.contents_utf8()? })
    };
    let mut presets: Vec<_> = dir.into_iter().flat_map(Dir::files).filter_map(preset).collect();
    presets.sort_by_key(|preset| preset.name);
    presets.into_iter()
}

/// The scenarios.
pub fn all() -> impl Iterator<Item = Preset> {
    within(Some(&PRESETS))
}

fn studies() -> impl Iterator<Item = Preset> {
    within(PRESETS.get_dir("studies"))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    all().chain(studies()).map(|preset| preset.name)
}

pub fn find(name: &str) -> Option<Preset> {
    all().find(|preset| preset.is_called(name))
}

pub fn find_study(name: &str) -> Option<Preset> {
    studies().find(|preset| preset.is_called(name))
}

pub fn run(Args { name, json }: Args) -> Outcome {
    let listed = all().map(|one| (one, "train")).chain(studies().map(|one| (one, "compare")));
    if json {
        let entry = |(preset, command): (Preset, &str)| {
            let Scenario { title, about, .. } = preset.scenario();
            serde_json::json!({ "name": preset.name, "command": command, "title": title, "about": about })
        };
        return output::say_json(&listed.map(entry).collect::<Vec<_>>());
    }
    let Some(name) = name else {
        let row = |(preset, command): (Preset, &str)| {
            [preset.name.into(), command.into(), preset.scenario().title]
        };
        return output::say_table(listed.map(row));
    };
    let unknown = || format!("there is no preset `{name}`; {}", suggest(&name, names()));
    output::say(find(&name).or(find_study(&name)).ok_or_else(|| Failure::usage(unknown()))?.text)
}
