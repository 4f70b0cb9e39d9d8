//! A run or a study written up for a paper: one page, and each figure and table in files of its
//! own.
//!
//! ```text
//! Frame ─figures─► Figure ─draw─► SVG ─► PNG, PDF
//!                    └─► CSV        └─► the page
//! ```
//!
//! A [`Report`] is plain data, from `figures`, `tables` and `methods`. Start at [`Report::of_run`],
//! which gathers it, and [`Report::render`], which turns it into files.

mod colour;
mod contour;
mod draw;
mod figure;
mod figures;
mod fonts;
mod markup;
mod methods;
mod pdf;
mod png;
mod relabel;
mod run;
mod study;
mod tables;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use rayon::prelude::*;
use serde::Serialize;

use self::figure::Figure;
use self::tables::PrintedTable;
use crate::run::protocol::Line;
use crate::text::printable;

pub use self::fonts::Fonts;
pub use self::relabel::relabelled;

/// Near the top of every page, so that a later report knows what it may replace.
pub const SIGNATURE: &str = r#"<meta name="generator" content="nntop"#;

/// Why a report could not be made.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("cannot draw the figure {name}: {cause}")]
    Drawing { name: String, cause: String },
    #[error("that is not a TrueType or OpenType font")]
    Font,
    #[error("--label: there is no column `{name}`; {way_out}")]
    NoSuchColumn { name: String, way_out: String },
}

/// The content of the page, in its order.
#[derive(Default, Serialize)]
pub struct Report {
    title: String,
    subtitle: String,
    verdict: Vec<Line>,
    /// The results.
    tables: Vec<PrintedTable>,
    figures: Vec<Figure>,
    data: Option<PrintedTable>,
    methods: Vec<String>,
    /// Each after a sentence that says what it does.
    commands: Vec<(String, String)>,
    notes: Vec<Line>,
    /// How training went, and why it stopped.
    diagnostics: Vec<Figure>,
    reason: Option<Line>,
}

/// A report as the content of files.
pub struct Rendered {
    /// HTML, with the figures inside it.
    pub page: String,
    /// The figures' and the tables' files, by name.
    pub files: Vec<(String, Vec<u8>)>,
    /// What stands in the PNG and PDF files for text that no font could draw.
    pub stand_ins: Option<String>,
}

impl Report {
    /// Lays every figure out for a column of this width.
    pub fn set_figure_width(&mut self, millimetres: f64) {
        for figure in self.figures.iter_mut().chain(&mut self.diagnostics) {
            figure.set_width(millimetres);
        }
    }

    /// Each figure's name and SVG, the results first.
    pub fn drawings(&self) -> Vec<(String, String)> {
        let figures = self.figures.iter().chain(&self.diagnostics);
        figures.map(|figure| (figure.name.clone(), draw::svg(figure))).collect()
    }

    /// Draws the figures, and fills in the page.
    pub fn render(&self, fonts: &Fonts) -> Result<Rendered, ReportError> {
        let figures: Vec<&Figure> = self.figures.iter().chain(&self.diagnostics).collect();
        let svgs: Vec<String> = figures.iter().map(|figure| draw::svg(figure)).collect();
        let (legible, stand_ins) = fonts.legible(&svgs);
        let pictures: Vec<_> = legible.par_iter().map(|svg| png_and_pdf(svg, fonts)).collect();
        let mut files = Vec::new();
        for ((figure, svg), pictures) in figures.iter().zip(&svgs).zip(pictures) {
            let name = &figure.name;
            let (png, pdf) =
                pictures.map_err(|cause| ReportError::Drawing { name: name.clone(), cause })?;
            files.push((format!("{name}.svg"), svg.clone().into()));
            files.push((format!("{name}.pdf"), pdf));
            files.push((format!("{name}.png"), png));
            files.push((format!("{name}.csv"), figure.csv.bytes()));
        }
        for table in self.tables.iter().chain(&self.data) {
            files.push((format!("{}.tex", table.name), table.latex().into()));
            files.push((format!("{}.csv", table.name), table.csv()));
        }
        files.push(("README.txt".into(), self.guide(&figures).into()));
        Ok(Rendered { page: self.page(&svgs, stand_ins.as_deref()), files, stand_ins })
    }

    /// Says what to open, and what each of the other files is for.
    fn guide(&self, figures: &[&Figure]) -> String {
        let line = |name: &str, title: &str| format!("  {name:<20}{}\n", printable(title));
        let tables = self.tables.iter().chain(&self.data);
        format!(
            "Open the report's .html page: it holds everything.\n\
             The files here are its parts, to put in a paper.\n\n\
             Each figure is a .pdf for LaTeX, a .png for Word and slides, an .svg to edit,\n\
             and a .csv of its numbers, to draw it your own way:\n{}\n\
             Each table is a .tex for \\input, and a .csv for a spreadsheet or Word:\n{}",
            figures.iter().map(|figure| line(&figure.name, &figure.title)).collect::<String>(),
            tables.map(|table| line(&table.name, &table.title)).collect::<String>()
        )
    }

    fn page(&self, svgs: &[String], stand_ins: Option<&str>) -> String {
        let mut jinja = Environment::new();
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.add_filter("marked", |text: &str| Value::from_safe_string(markup::html(text)));
        let version = env!("CARGO_PKG_VERSION");
        let values = context! { report => Serde(self), svgs => Serde(svgs), stand_ins, version };
        // The name's ending turns escaping on.
        let page = jinja.render_named_str("page.html", include_str!("page.html"), values);
        let page = page.expect("the template fits every report");
        page.lines().map(|line| printable(line) + "\n").collect()
    }
}

fn png_and_pdf(svg: &str, fonts: &Fonts) -> Result<(Vec<u8>, Vec<u8>), String> {
    let tree = fonts.parse(svg)?;
    Ok((png::png(&tree)?, pdf::pdf(&tree)))
}
