//! The scenarios and studies that are built into nntop.

use include_dir::{Dir, include_dir};

use crate::run::scenario::Scenario;
use crate::run::study::{Method, Outline};

static PRESETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/presets");

#[derive(Clone, Copy)]
pub struct Preset {
    pub name: &'static str,
    /// In RON.
    pub text: &'static str,
    pub is_study: bool,
}

impl Preset {
    /// Its title, and a sentence or two about it.
    pub fn description(self) -> (String, String) {
        let (Scenario { title, about, .. }, _) = self.outline();
        (title, about)
    }

    pub(super) fn outline(self) -> (Scenario, Method) {
        Outline::parse(self.text, self.name).expect("a test parses every preset")
    }
}

/// The scenarios and then the studies, each in alphabetical order.
pub fn all() -> impl Iterator<Item = Preset> {
    let scenarios = PRESETS.files().map(|file| (file, false));
    let studies = PRESETS.dirs().flat_map(Dir::files).map(|file| (file, true));
    let preset = |(file, is_study): (&'static include_dir::File, bool)| {
        let name = file.path().file_stem()?.to_str()?;
        Some(Preset { name, text: file.contents_utf8()?, is_study })
    };
    let mut presets: Vec<Preset> = scenarios.chain(studies).filter_map(preset).collect();
    presets.sort_by_key(|preset| (preset.is_study, preset.name));
    presets.into_iter()
}

/// By its name, in any letter case.
pub fn find(name: &str) -> Option<Preset> {
    all().find(|preset| preset.name.eq_ignore_ascii_case(name))
}
