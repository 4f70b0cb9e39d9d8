//! A run or a study, written up as a page with its figures and tables.

mod files;

use std::path::{Path, PathBuf};

#[cfg(feature = "cli")]
pub(super) use self::files::unchanged_files;
use super::error::Error;
use super::fit::{Fit, UnsavedRun};
use super::lookup::Lookup;
use crate::cancel::{Activity, CancelToken};
use crate::data::Note;
use crate::run::store::{self, Folder, Review, RunError};
use crate::show::report::{self, Fonts, relabelled};
use crate::stored::FileError;
use crate::text::printable;

/// Where a [`Report`] goes, and how it looks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportOptions {
    /// A folder for the page and its figures, or `NAME.html`, with the figures in `NAME-figures`.
    /// By default, `report` in the run's folder, or with none in the working directory.
    pub out: Option<PathBuf>,
    /// Columns, each with what to call it.
    pub labels: Vec<(String, String)>,
    /// The width of every figure in millimetres, from 50 to 400.
    pub width: Option<f64>,
    /// A font for the characters that the built-in one lacks.
    pub font: Option<PathBuf>,
    /// Replaces files that no report wrote, or that have been changed since.
    pub force: bool,
}

/// A report that has been written. It takes the feature `report`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The HTML page.
    pub page: PathBuf,
    /// The folder of the figures, as SVG, PDF, PNG and CSV, and of the tables, as LaTeX and CSV.
    pub figures: PathBuf,
    /// What it had to do without.
    pub notes: Vec<Note>,
}

impl Report {
    /// Writes up a run or a study, by its folder or name, as `nntop report` does.
    pub fn write(run: impl AsRef<Path>, options: &ReportOptions) -> Result<Self, Error> {
        Self::write_with_token(run.as_ref(), options, &CancelToken::default())
    }

    /// The figures of such a report, each as its name and its SVG. Nothing is written.
    pub fn figures_of(run: impl AsRef<Path>) -> Result<Vec<(String, String)>, Error> {
        let content = Content::read(&Lookup::of(run.as_ref()), &[], &CancelToken::default())?;
        Ok(content.report.drawings())
    }

    /// `token` shows how far it has come.
    pub(crate) fn write_with_token(
        run: &Path,
        options: &ReportOptions,
        token: &CancelToken,
    ) -> Result<Self, Error> {
        Self::write_content(options, || {
            let content = Content::read(&Lookup::of(run), &options.labels, token);
            token.turn_to(Activity::Drawing);
            content
        })
    }

    /// The options are checked first, as the content may take long.
    fn write_content(
        options: &ReportOptions,
        content: impl FnOnce() -> Result<Content, Error>,
    ) -> Result<Self, Error> {
        if let Some(width) = options.width.filter(|width| !(50.0..=400.0).contains(width)) {
            let way_out = "give 50 to 400 millimetres, such as 89";
            return Err(Error::input(format!("--width cannot be `{width}`: {way_out}")));
        }
        let fonts = fonts(options.font.as_deref())?;
        let Content { mut report, folder, lack_of_data } = content()?;
        if let Some(width) = options.width {
            report.set_figure_width(width);
        }
        let rendered = report.render(&fonts).map_err(Error::system)?;
        let home = folder.as_ref().map(Folder::to_string).unwrap_or_default();
        let usual_out = || Path::new(&home).join(files::USUAL_FOLDER);
        let (page, figures) = places(options.out.clone().unwrap_or_else(usual_out));
        files::write(&rendered, &page, &figures, lack_of_data.is_some(), options.force)?;
        let notes = lack_of_data.into_iter().chain(rendered.stand_ins.map(Note::info)).collect();
        Ok(Self { page, figures, notes })
    }
}

impl Fit {
    /// Writes it up as [`Report::write`] does, whether or not it has a folder.
    pub fn report(&self, options: &ReportOptions) -> Result<Report, Error> {
        Report::write_content(options, || Content::of_fit(self, &options.labels))
    }

    /// The figures of that report, each as its name and its SVG.
    pub fn figures(&self) -> Result<Vec<(String, String)>, Error> {
        Ok(Content::of_fit(self, &[])?.report.drawings())
    }
}

fn fonts(extra: Option<&Path>) -> Result<Fonts, Error> {
    let Some(path) = extra else { return Fonts::new(None).map_err(Error::system) };
    let bytes = std::fs::read(path).map_err(FileError::reading(path))?;
    Ok(Fonts::new(Some(bytes)).map_err(|error| FileError::invalid(path, error))?)
}

/// The page, and the folder of the figures.
fn places(out: PathBuf) -> (PathBuf, PathBuf) {
    let ending = out.extension().unwrap_or_default();
    if !ending.eq_ignore_ascii_case("html") && !ending.eq_ignore_ascii_case("htm") {
        return (out.join(files::USUAL_PAGE), out);
    }
    let mut figures = out.with_extension("").into_os_string();
    figures.push("-figures");
    (out, figures.into())
}

/// What a report is to say.
struct Content {
    report: report::Report,
    folder: Option<Folder>,
    /// Why it must do without the run's data, if it must.
    lack_of_data: Option<Note>,
}

impl Content {
    fn read(
        lookup: &Lookup,
        labels: &[(String, String)],
        token: &CancelToken,
    ) -> Result<Self, Error> {
        let Some(study) = lookup.study()? else {
            return Self::of_run(lookup.run()?, labels, token);
        };
        let board = study.reader().leaderboard()?;
        if study.has_blend() {
            let content = Self::of_run(study.folder, labels, token)?;
            return Ok(Self { report: content.report.with_recipes(&board), ..content });
        }
        let report =
            report::Report::of_study(&board, &study.manifest.method(), &study.folder.to_string());
        Ok(Self { report, folder: Some(study.folder), lack_of_data: None })
    }

    fn of_fit(fit: &Fit, labels: &[(String, String)]) -> Result<Self, Error> {
        let Some(UnsavedRun { review, recipes }) = fit.unsaved.as_deref() else {
            let run = fit.model().run().expect("a fit is either saved or unsaved");
            return Self::read(&Lookup::of(run), labels, &CancelToken::default());
        };
        let mut content = Self::of_review(review.clone(), None, labels)?;
        if let Some(board) = recipes {
            content.report = content.report.with_recipes(board);
        }
        Ok(content)
    }

    fn of_run(
        folder: Folder,
        labels: &[(String, String)],
        token: &CancelToken,
    ) -> Result<Self, Error> {
        let review = match Review::of(&folder, token) {
            Ok(review) => review,
            Err(error @ (RunError::Scenario(_) | RunError::DataChanged { .. })) => {
                // Data that was given up on is not out of reach.
                token.check()?;
                return Self::without_data(folder, error, token);
            }
            Err(error) => return Err(error.into()),
        };
        token.turn_to(Activity::Scoring);
        Self::of_review(review, Some(folder), labels)
    }

    fn of_review(
        review: Review,
        folder: Option<Folder>,
        labels: &[(String, String)],
    ) -> Result<Self, Error> {
        let shown = |(column, label): &(String, String)| (column.clone(), printable(label));
        let review =
            relabelled(review, &Vec::from_iter(labels.iter().map(shown))).map_err(Error::input)?;
        let targets = || review.session.plan().data.codec.target_names().join(", ");
        let name = folder.as_ref().map_or_else(targets, Folder::name);
        let path = folder.as_ref().map(Folder::to_string);
        let report = report::Report::of_run(&name, path.as_deref(), &review);
        Ok(Self { report, folder, lack_of_data: None })
    }

    fn without_data(folder: Folder, cause: RunError, token: &CancelToken) -> Result<Self, Error> {
        let (run_info, frame) = store::last_saved(&folder, token)?;
        let note = Note::warning(format!("The report has only the curves and weights, as {cause}"));
        Ok(Self {
            report: report::Report::without_data(&run_info, &frame),
            folder: Some(folder),
            lack_of_data: Some(note),
        })
    }
}
