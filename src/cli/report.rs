//! `nntop report`.

use std::path::PathBuf;

use super::failure::CommandResult;
use super::{lookup, output};
use crate::api::{Report, ReportOptions};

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
    /// The width of every figure in millimetres, such as 89 for a journal's column [default: up to
    /// 183]
    #[arg(long, value_name = "MM", value_parser = millimetres)]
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
    Ok((column.trim().into(), label.trim().into()))
}

fn millimetres(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches("mm").trim().parse().map_err(|_| "give millimetres, such as 89")
}

pub fn run(Args { run, out, labels, width, font, force }: Args) -> CommandResult {
    let options = ReportOptions { out, labels, width, font, force };
    let run = lookup::locate(&run);
    let report =
        output::with_progress("Loading", |token| Report::write_with_token(&run, &options, token))?;
    output::remark_notes(&report.notes);
    output::remark(format!(
        "The figures are in {}, as SVG, PDF, PNG and CSV, and the tables as LaTeX and CSV.",
        report.figures.display()
    ));
    output::say(report.page.display())
}
