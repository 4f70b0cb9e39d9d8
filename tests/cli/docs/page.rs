//! The pages of the manual, and the parts of them that can be checked.

use std::fs;
use std::path::{Path, PathBuf};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Page {
    pub path: PathBuf,
    pub text: String,
}

/// A `$` line of a `console` block, with the output that is shown below it.
pub struct Example<'a> {
    pub command: &'a str,
    pub shown: Vec<&'a str>,
}

/// The README and the pages for look-up.
pub fn reference() -> Vec<Page> {
    let mut pages = pages_in("docs");
    pages.push(Page::read(Path::new(ROOT).join("README.md")));
    pages
}

pub fn guides() -> Vec<Page> {
    pages_in("docs/guides")
}

pub fn manual() -> Vec<Page> {
    reference().into_iter().chain(guides()).collect()
}

fn pages_in(folder: &str) -> Vec<Page> {
    let entries = fs::read_dir(Path::new(ROOT).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let markdown = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    markdown.map(Page::read).collect()
}

impl Page {
    pub fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        Self { path, text }
    }

    /// The contents of the fenced blocks in one language.
    pub fn blocks<'a>(&'a self, language: &'a str) -> impl Iterator<Item = &'a str> {
        let fenced = self.text.split("```").skip(1).step_by(2);
        fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
    }

    /// The text between the fenced blocks.
    fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("```").step_by(2)
    }

    pub fn examples(&self) -> Vec<Example<'_>> {
        let mut examples = Vec::new();
        for line in self.blocks("console").flat_map(str::lines) {
            if let Some(command) = line.strip_prefix("$ ") {
                examples.push(Example { command, shown: Vec::new() });
            } else {
                examples.last_mut().expect("a console block begins with `$ `").shown.push(line);
            }
        }
        examples
    }

    /// Where its links and pictures lead, but for those on the web.
    pub fn links(&self) -> impl Iterator<Item = &str> {
        let openings = self.prose().flat_map(|text| text.split("](").skip(1));
        let links = openings.filter_map(|rest| Some(rest.split_once(')')?.0));
        links.filter(|link| !link.starts_with("http"))
    }

    pub fn has_anchor(&self, anchor: &str) -> bool {
        let mut headings = self.prose().flat_map(str::lines).filter(|line| line.starts_with('#'));
        headings.any(|heading| anchor_of(heading) == anchor)
    }
}

/// As GitHub makes it: in lower case, with hyphens for spaces and no punctuation.
fn anchor_of(heading: &str) -> String {
    let title = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    title.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}
