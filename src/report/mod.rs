//! A run or a study written up for a paper: one page, and each figure as SVG, PNG and CSV.
//!
//! ```text
//! Frame ─figures─► Figure ─draw─► SVG ─raster─► PNG
//!                    └─► CSV        └─► the page
//! ```

mod blend;
mod draw;
mod figure;
mod figures;
mod ink;
mod methods;
mod raster;
mod run;
mod study;
mod table;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use rayon::prelude::*;
use serde::Serialize;

pub use self::raster::Fonts;

use self::figure::Figure;
use self::table::Table;
use crate::protocol::Line;
use crate::text::printable;

/// Near the top of every page, so that a later report knows what it may replace.
pub const SIGNATURE: &str = r#"<meta name="generator" content="nntop"#;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("cannot draw the figure {name}: {cause}")]
    Drawing { name: String, cause: String },
    #[error("that is not a TrueType or OpenType font")]
    Font,
}

#[derive(Default, Serialize)]
pub struct Report {
    title: String,
    subtitle: String,
    verdict: Vec<Line>,
    /// Those above the figures, and those at the end.
    tables: Vec<Table>,
    appendix: Vec<Table>,
    figures: Vec<Figure>,
    methods: Vec<String>,
    /// Each after a sentence that says what it does.
    commands: Vec<(String, String)>,
    notes: Vec<Line>,
}

pub struct Rendered {
    pub page: String,
    /// Each figure's files, by name.
    pub files: Vec<(String, Vec<u8>)>,
    /// What stands in the PNG files for text that no font could draw.
    pub stand_ins: Option<String>,
}

impl Report {
    pub fn render(&self, fonts: &Fonts) -> Result<Rendered, ReportError> {
        let failed = |figure: &Figure| {
            let name = figure.name.clone();
            move |cause| ReportError::Drawing { name, cause }
        };
        let svgs = self.figures.iter().map(|figure| draw::svg(figure).map_err(failed(figure)));
        let svgs: Vec<String> = svgs.collect::<Result<_, _>>()?;
        let (legible, stand_ins) = fonts.legible(&svgs);
        let pngs: Vec<_> = legible.par_iter().map(|svg| fonts.png(svg)).collect();
        let mut files = Vec::new();
        for ((figure, svg), png) in self.figures.iter().zip(&svgs).zip(pngs) {
            let (png, csv) = (png.map_err(failed(figure))?, figure.numbers.csv());
            let forms = [("svg", svg.clone().into()), ("png", png), ("csv", csv)];
            files.extend(forms.map(|(ending, bytes)| (format!("{}.{ending}", figure.name), bytes)));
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
