//! `nntop report`.

use std::fs;
use std::path::{Path, PathBuf};

use super::export::vacant;
use super::failure::{Failure, Outcome};
use super::output;
use crate::protocol::Event;
use crate::report::{Fonts, Rendered, Report, SIGNATURE};
use crate::run::{self, Folder, Review, RunError};
use crate::stored::{self, FileError};
use crate::study::StudyFolder;

/// Lists the figures' files, which a later report may replace or remove.
const MANIFEST: &str = ".nntop-report";

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder or name, or the folder of a study
    run: PathBuf,
    /// A folder for the page and its figures, or NAME.html, with the figures in NAME-figures
    /// [default: RUN/report]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// A font for the characters that the PNG files' own font lacks, such as Chinese
    #[arg(long, value_name = "FILE")]
    font: Option<PathBuf>,
    /// Replace files that no report wrote
    #[arg(long)]
    force: bool,
}

pub fn run(Args { run, out, font, force }: Args) -> Outcome {
    let fonts = match &font {
        Some(path) => Fonts::new(Some(fs::read(path).map_err(FileError::reading(path))?))
            .map_err(|error| FileError::invalid(path, error))?,
        None => Fonts::new(None).map_err(Failure::fault)?,
    };
    let (report, folder) = read(&run::locate(&run))?;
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
    write(&rendered, &page, &figures, force)?;
    rendered.stand_ins.iter().for_each(|key| output::remark(format!("note: {key}")));
    output::remark(format!("The figures are in {}, as SVG, PNG and CSV.", figures.display()));
    output::say(page.display())
}

fn read(path: &Path) -> Outcome<(Report, Folder)> {
    let Some(home) = StudyFolder::open(path)? else {
        let folder = run::find(path)?;
        return Ok((of_run(&folder)?, folder));
    };
    let board = home.reader().leaderboard()?;
    let report = if home.has_blend() {
        of_run(&home.folder)?.with_recipes(&board)
    } else {
        Report::of_study(&board, &home.study.method(), &home.folder.to_string())
    };
    Ok((report, home.folder))
}

fn of_run(folder: &Folder) -> Outcome<Report> {
    output::with_progress("Loading", |token| match Review::of(folder, token) {
        Ok(review) => Ok(Report::of_run(&folder.name(), &folder.to_string(), &review)),
        Err(error @ (RunError::Scenario(_) | RunError::DataChanged { .. })) => {
            let events = run::follow(folder, String::new(), token)?.events;
            let (Ok(Event::Intro(intro)), Ok(Event::Frame(frame))) = (events.recv(), events.recv())
            else {
                return Err(error.into());
            };
            output::remark(format!("warning: only the curves and weights are shown, as {error}"));
            Ok(Report::without_data(&intro, &frame))
        }
        Err(error) => Err(error.into()),
    })
}

/// Every place is checked before anything is written.
fn write(rendered: &Rendered, page: &Path, figures: &Path, force: bool) -> Outcome {
    if figures.exists() && !figures.is_dir() {
        let shown = figures.display();
        return Err(Failure::usage(format!("{shown} is not a folder; give --out another name")));
    }
    let manifest = fs::read_to_string(figures.join(MANIFEST)).unwrap_or_default();
    let is_bare = |name: &&str| Path::new(name).file_name() == Some(name.as_ref());
    let earlier: Vec<&str> = manifest.lines().filter(is_bare).collect();
    let is_report =
        |path: &Path| stored::read_text(path).is_ok_and(|text| text.contains(SIGNATURE));
    let mut places = vec![(vacant(page, force, is_report)?, rendered.page.as_bytes())];
    for (name, content) in &rendered.files {
        places.push((vacant(&figures.join(name), force, |_| earlier.contains(&&**name))?, content));
    }

    fs::create_dir_all(figures).map_err(FileError::writing(figures))?;
    let names: Vec<&str> = rendered.files.iter().map(|(name, _)| name.as_str()).collect();
    // A figure of an earlier run would be taken for one of this.
    for stale in earlier.iter().filter(|name| !names.contains(name)) {
        fs::remove_file(figures.join(stale)).ok();
    }
    stored::write(&figures.join(MANIFEST), names.join("\n"))?;
    Ok(places.iter().try_for_each(|(path, content)| stored::write(path, content))?)
}
