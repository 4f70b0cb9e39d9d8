//! `nntop report`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::export::vacant;
use super::failure::{Failure, Outcome};
use super::lookup;
use super::output;
use crate::protocol::Event;
use crate::report::{Fonts, Rendered, Report, SIGNATURE, relabelled};
use crate::run::{self, Folder, Review, RunError};
use crate::stored::{self, FileError};
use crate::study::StudyFolder;
use crate::text::printable;

/// Lists the files of a report, each with its checksum. A later one may replace or remove those
/// that are still as they were.
const MANIFEST: &str = ".nntop-report";
/// Stands there for the page, whatever it is called.
const PAGE: &str = "(page)";

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder or name, or the folder of a study
    run: PathBuf,
    /// A folder for the page and its figures, or NAME.html, with the figures in NAME-figures
    /// [default: RUN/report]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// What to call a column, such as fc="Strength (MPa)"; give it once for each
    #[arg(long = "label", value_name = "COLUMN=TEXT", value_parser = label)]
    labels: Vec<(String, String)>,
    /// The width of every figure in millimetres, such as 89 for a journal's column [default: up to 183]
    #[arg(long, value_name = "MM", value_parser = width)]
    width: Option<f64>,
    /// A font for the characters that the built-in one lacks, such as Chinese
    #[arg(long, value_name = "FILE")]
    font: Option<PathBuf>,
    /// Replace files that no report wrote, or that have been changed since
    #[arg(long)]
    force: bool,
}

fn label(text: &str) -> Result<(String, String), &'static str> {
    let (column, label) = text.split_once('=').ok_or("write it as COLUMN=TEXT")?;
    Ok((column.trim().into(), printable(label.trim())))
}

fn width(text: &str) -> Result<f64, &'static str> {
    let millimetres = text.trim_end_matches("mm").trim().parse().ok();
    millimetres
        .filter(|width| (50.0..=400.0).contains(width))
        .ok_or("give 50 to 400 millimetres, such as 89")
}

pub fn run(Args { run, out, labels, width, font, force }: Args) -> Outcome {
    let fonts = match &font {
        Some(path) => Fonts::new(Some(fs::read(path).map_err(FileError::reading(path))?))
            .map_err(|error| FileError::invalid(path, error))?,
        None => Fonts::new(None).map_err(Failure::fault)?,
    };
    let (Found { mut report, lacks_data }, folder) = read(&lookup::locate(&run), &labels)?;
    if let Some(width) = width {
        report.set_figure_width(width);
    }
    let rendered = report.render(&fonts).map_err(Failure::fault)?;
    let out = out.unwrap_or_else(|| Path::new(&folder.to_string()).join("report"));
    let is_page = out
        .extension()
        .is_some_and(|end| ["html", "htm"].iter().any(|html| end.eq_ignore_ascii_case(html)));
    let (page, figures) = if is_page {
        let mut figures = out.with_extension("").into_os_string();
        figures.push("-figures");
        (out, figures.into())
    } else {
        (out.join("report.html"), out)
    };
    write(&rendered, &page, &figures, lacks_data, force)?;
    rendered.stand_ins.iter().for_each(|key| output::remark(format!("note: {key}")));
    output::remark(format!(
        "The figures are in {}, as SVG, PDF, PNG and CSV, and the tables as LaTeX and CSV.",
        figures.display()
    ));
    output::say(page.display())
}

/// A report, and whether it had to do without the data of its run.
struct Found {
    report: Report,
    lacks_data: bool,
}

fn read(path: &Path, labels: &[(String, String)]) -> Outcome<(Found, Folder)> {
    let Some(home) = StudyFolder::open(path)? else {
        let folder = lookup::find(path)?;
        return Ok((of_run(&folder, labels)?, folder));
    };
    let board = home.reader().leaderboard()?;
    let found = if home.has_blend() {
        let Found { report, lacks_data } = of_run(&home.folder, labels)?;
        Found { report: report.with_recipes(&board), lacks_data }
    } else {
        let report = Report::of_study(&board, &home.study.method(), &home.folder.to_string());
        Found { report, lacks_data: false }
    };
    Ok((found, home.folder))
}

fn of_run(folder: &Folder, labels: &[(String, String)]) -> Outcome<Found> {
    output::with_progress("Loading", |token| match Review::of(folder, token) {
        Ok(review) => {
            let review = relabelled(review, labels).map_err(Failure::usage)?;
            let report = Report::of_run(&folder.name(), &folder.to_string(), &review);
            Ok(Found { report, lacks_data: false })
        }
        Err(error @ (RunError::Scenario(_) | RunError::DataChanged { .. })) => {
            let events = run::follow(folder, String::new(), token)?.events;
            let (Ok(Event::Intro(intro)), Ok(Event::Frame(frame))) = (events.recv(), events.recv())
            else {
                return Err(error.into());
            };
            output::remark(format!("warning: only the curves and weights are shown, as {error}"));
            Ok(Found { report: Report::without_data(&intro, &frame), lacks_data: true })
        }
        Err(error) => Err(error.into()),
    })
}

/// Every place is checked before anything is written.
fn write(
    rendered: &Rendered,
    page: &Path,
    figures: &Path,
    lacks_data: bool,
    force: bool,
) -> Outcome {
    let shown = figures.display();
    if figures.exists() && !figures.is_dir() {
        return Err(Failure::usage(format!("{shown} is not a folder; give --out another name")));
    }
    let earlier = Manifest::read(figures);
    let is_remade = |name: &str| name == PAGE || rendered.files.iter().any(|file| file.0 == name);
    let stale: Vec<&str> = earlier.names().filter(|name| !is_remade(name)).collect();
    if lacks_data && !force && stale.iter().any(|name| figures.join(name).exists()) {
        return Err(Failure::usage(format!(
            "{shown} holds a fuller report, which cannot be made again without the run's data; \
             give --out another name"
        )));
    }
    let is_report = |path: &Path| {
        let is_signed = stored::read_text(path).is_ok_and(|text| text.contains(SIGNATURE));
        is_signed && !earlier.has_changed(PAGE, path)
    };
    let mut places = vec![(PAGE, vacant(page, force, is_report)?, rendered.page.as_bytes())];
    for (name, content) in &rendered.files {
        let path = vacant(&figures.join(name), force, |path| earlier.has_unchanged(name, path))?;
        places.push((name, path, content));
    }

    fs::create_dir_all(figures).map_err(FileError::writing(figures))?;
    // A figure of an earlier run would be taken for one of this.
    for name in stale.into_iter().filter(|name| earlier.has_unchanged(name, &figures.join(name))) {
        fs::remove_file(figures.join(name)).ok();
    }
    let line = |(name, _, content): &(&str, _, &[u8])| format!("{name}\t{}\n", checksum(content));
    let written = places.iter().try_for_each(|(_, path, content)| stored::write(path, content));
    stored::write(&figures.join(MANIFEST), places.iter().map(line).collect::<String>())?;
    Ok(written?)
}

fn checksum(content: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(content))
}

/// The files of an earlier report. Release 0.1.0 listed them with no checksums.
struct Manifest(BTreeMap<String, Option<String>>);

impl Manifest {
    fn read(figures: &Path) -> Self {
        let text = fs::read_to_string(figures.join(MANIFEST)).unwrap_or_default();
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
