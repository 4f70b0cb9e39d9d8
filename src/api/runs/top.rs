//! The lines of the top: runs and studies, the files here, and the presets.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use super::listing::{self, Listed};
use crate::api::origin::is_scenario;
use crate::api::presets::{self, Preset};
use crate::data::is_table_file;
use crate::run::protocol::Choice;
use crate::run::store::Folder;
use crate::show::tui::{Details, Listing, Request, Section};
use crate::text::{duration, thousands};

const MOST_RUNS: usize = 200;
const MOST_STUDIES: usize = 12;

/// From one neuron to Levenberg-Marquardt, as `docs/teaching.md` takes them, and on to the size of
/// a net.
const COURSE: [&str; 10] = [
    "neuron",
    "midges-online",
    "saturation",
    "momentum",
    "valley",
    "parabola-trainers",
    "overfit",
    "xor",
    "parabola-sizes",
    "sine-family",
];

/// Remembers, of the runs and studies that have ended, when they were saved and what was read.
#[derive(Default)]
pub struct TopLines(BTreeMap<Folder, (SystemTime, Details)>);

impl TopLines {
    pub fn read(&mut self) -> Vec<Listing> {
        let (runs, studies) = listing::known();
        let folders =
            runs.into_iter().take(MOST_RUNS).chain(studies.into_iter().take(MOST_STUDIES));
        let mut dated: Vec<_> = folders.filter_map(|folder| self.dated_line(folder)).collect();
        // Live runs are saved all the time, and must not change places for that.
        dated.sort_by_key(|(saved, line)| {
            let recency = (line.section != Section::Running).then_some(std::cmp::Reverse(*saved));
            (line.section, recency, line.choice.name.clone())
        });
        let runs = dated.into_iter().map(|(_, line)| line);
        runs.chain(files().into_iter().map(of_file)).chain(of_presets()).collect()
    }

    fn dated_line(&mut self, folder: Folder) -> Option<(SystemTime, Listing)> {
        let saved = listing::saved_at(&folder);
        let (is_live, mut details) = match self.0.get(&folder) {
            Some((then, details)) if *then == saved => (false, details.clone()),
            _ => {
                let listed = Listed::read(folder.clone())?;
                (listed.is_live(), listed.details()?)
            }
        };
        if !is_live {
            let age = saved.elapsed().map_or(0, |age| age.as_secs());
            // Some file systems would not show another save within the same second.
            if age > 1 {
                self.0.insert(folder.clone(), (saved, details.clone()));
            }
            details.time =
                if age < 60 { "just now".into() } else { format!("{} ago", duration(age)) };
        }
        let section = if is_live { Section::Running } else { Section::Recent };
        let choice = Choice { name: folder.name(), about: folder.to_string() };
        let path = folder.path().into();
        let request = if folder.is_run() { Request::Run(path) } else { Request::Study(path) };
        Some((saved, Listing { section, choice, request, details: Some(details) }))
    }
}

/// The tables and scenarios in the working directory.
pub fn files() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(".").into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.file_name().into()).collect();
    files.retain(|file| is_table_file(file) || (is_scenario(file) && file.is_file()));
    files.sort();
    files
}

fn of_file(file: PathBuf) -> Listing {
    let name = file.to_string_lossy().into_owned();
    let (about, request) = if is_scenario(&file) {
        ("a scenario".into(), Request::Train { source: file, options: Vec::new() })
    } else {
        let bytes = file.metadata().map_or(0, |found| found.len());
        (format!("a table of {} kB", thousands(bytes.div_ceil(1000))), Request::Table(file))
    };
    Listing { section: Section::Files, choice: Choice { name, about }, request, details: None }
}

/// The course, numbered, and then the others by name.
fn of_presets() -> impl Iterator<Item = Listing> {
    let number = |preset: &Preset| (1..).zip(COURSE).find(|(_, name)| *name == preset.name);
    let mut all: Vec<_> = presets::all().collect();
    all.sort_by_key(|preset| number(preset).map_or(usize::MAX, |(number, _)| number));
    all.into_iter().map(move |preset| {
        let (title, about) = preset.description();
        let (section, title) = match number(&preset) {
            Some((number, _)) => (Section::Course, format!("{number:>2}. {title}")),
            None => (Section::Presets, title),
        };
        let source = preset.name.into();
        let (request, about) = if preset.is_study {
            (Request::Race(source), format!("{title}: a race. {about}"))
        } else {
            (Request::Train { source, options: Vec::new() }, format!("{title}. {about}"))
        };
        Listing {
            section,
            choice: Choice { name: preset.name.into(), about },
            request,
            details: None,
        }
    })
}
