//! Writing a report's files, which replace those of an earlier report and nothing else.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::api::error::Error;
use crate::api::export::writable;
use crate::show::report::{Rendered, SIGNATURE};
use crate::stored::{self, FileError};

/// Within the run's folder.
pub const USUAL_FOLDER: &str = "report";
pub const USUAL_PAGE: &str = "report.html";
/// Lists the files of a report, each with its checksum. A later one may replace or remove those
/// that are still as they were.
const FILE_LIST: &str = ".nntop-report";
/// Stands there for the page, whatever it is called.
const PAGE: &str = "(page)";

/// Every place is checked before anything is written.
pub fn write(
    rendered: &Rendered,
    page: &Path,
    figures: &Path,
    lacks_data: bool,
    force: bool,
) -> Result<(), Error> {
    let shown = figures.display();
    if figures.exists() && !figures.is_dir() {
        return Err(Error::input(format!("{shown} is not a folder; give --out another name")));
    }
    let earlier = FileList::read(figures);
    let is_remade = |name: &str| name == PAGE || rendered.files.iter().any(|file| file.0 == name);
    let stale: Vec<&str> = earlier.names().filter(|name| !is_remade(name)).collect();
    if lacks_data && !force && stale.iter().any(|name| figures.join(name).exists()) {
        return Err(Error::input(format!(
            "{shown} holds a fuller report, which cannot be made again without the run's data; \
             give --out another name"
        )));
    }
    let is_report = |path: &Path| {
        let is_signed = stored::read_text(path).is_ok_and(|text| text.contains(SIGNATURE));
        is_signed && !earlier.has_changed(PAGE, path)
    };
    let mut places = vec![(PAGE, writable(page, force, is_report)?, rendered.page.as_bytes())];
    for (name, content) in &rendered.files {
        let path = writable(&figures.join(name), force, |path| earlier.has_unchanged(name, path))?;
        places.push((name, path, content));
    }

    fs::create_dir_all(figures).map_err(FileError::writing(figures))?;
    // A figure of an earlier run would be taken for one of this.
    for name in stale.into_iter().filter(|name| earlier.has_unchanged(name, &figures.join(name))) {
        fs::remove_file(figures.join(name)).ok();
    }
    let line = |(name, _, content): &(&str, _, &[u8])| format!("{name}\t{}\n", checksum(content));
    let written = places.iter().try_for_each(|(_, path, content)| stored::write(path, content));
    stored::write(&figures.join(FILE_LIST), places.iter().map(line).collect::<String>())?;
    Ok(written?)
}

/// The files of the report in a run's own folder that are still as they were written.
#[cfg(feature = "cli")]
pub fn unchanged_files(run: &crate::run::store::Folder) -> Vec<std::path::PathBuf> {
    let figures = run.file(USUAL_FOLDER);
    let list = FileList::read(&figures);
    let path_of = |name: &str| figures.join(if name == PAGE { USUAL_PAGE } else { name });
    let unchanged = list.names().filter(|name| !list.has_changed(name, &path_of(name)));
    unchanged.chain([FILE_LIST]).map(path_of).collect()
}

fn checksum(content: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(content))
}

/// The files of an earlier report. Release 0.1.0 listed them with no checksums.
struct FileList(BTreeMap<String, Option<String>>);

impl FileList {
    fn read(figures: &Path) -> Self {
        let text = fs::read_to_string(figures.join(FILE_LIST)).unwrap_or_default();
        let entries = text.lines().map(|line| match line.split_once('\t') {
            Some((name, checksum)) => (name.to_owned(), Some(checksum.to_owned())),
            None => (line.to_owned(), None),
        });
        let is_bare = |name: &str| Path::new(name).file_name() == Some(name.as_ref());
        Self(entries.filter(|(name, _)| is_bare(name)).collect())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    fn has_changed(&self, name: &str, path: &Path) -> bool {
        let Some(Some(then)) = self.0.get(name) else { return false };
        !fs::read(path).is_ok_and(|content| checksum(&content) == *then)
    }

    fn has_unchanged(&self, name: &str, path: &Path) -> bool {
        self.0.contains_key(name) && !self.has_changed(name, path)
    }
}
