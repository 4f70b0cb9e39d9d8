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
mod draw;
mod figure;
mod figures;
mod fonts;
mod methods;
mod pdf;
mod relabel;
mod run;
mod study;
mod tables;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use rayon::prelude::*;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::Tree;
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
        Ok(Rendered { page: self.page(&svgs, stand_ins.as_deref()), files, stand_ins })
    }

    fn page(&self, svgs: &[String], stand_ins: Option<&str>) -> String {
        let mut jinja = Environment::new();
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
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
    Ok((png(&tree)?, pdf::pdf(&tree)))
}

/// From the 96 dots an inch of CSS to the 300 of print.
const ZOOM: f32 = 300.0 / 96.0;

/// The file's bytes, or why there can be none.
fn png(tree: &Tree) -> Result<Vec<u8>, String> {
    let size = tree.size().to_int_size().scale_by(ZOOM);
    let picture = size.and_then(|size| Pixmap::new(size.width(), size.height()));
    let mut picture = picture.ok_or("it is too large")?;
    resvg::render(tree, Transform::from_scale(ZOOM, ZOOM), &mut picture.as_mut());
    picture.encode_png().map_err(|error| error.to_string())
}
