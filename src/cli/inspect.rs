//! `nntop inspect`.

use std::path::PathBuf;

use super::failure::Outcome;
use super::flags::DataFlags;
use super::output;
use super::source::Origin;

#[derive(clap::Args)]
pub struct Args {
    /// A data file, a scenario or a preset, or - for standard input
    file: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: DataFlags,
}

pub fn run(Args { file, json, data }: Args) -> Outcome {
    let mut origin = Origin::of(&file)?;
    data.apply(&mut origin.scenario.data);
    let report = output::with_progress("Loading", |token| origin.dataset(token))?.report;
    if json {
        let mut findings = serde_json::json!(report);
        findings["facts"] = report.facts.into_iter().collect();
        return output::say_json(&findings);
    }
    let facts: Vec<_> = report.facts.into_iter().map(|(name, value)| [name, value]).collect();
    output::say_table(&facts)?;
    output::say("\n")?;
    let heads = ["#", "COLUMN", "ROLE", "KIND", "VALUES"].map(String::from);
    let columns = (1..).zip(report.columns).map(|(number, column): (usize, _)| {
        [
            number.to_string(),
            crate::text::clip(&column.name, 48),
            column.role,
            column.kind,
            column.detail,
        ]
    });
    output::say_table([heads].into_iter().chain(columns))?;
    if !report.notes.is_empty() {
        output::say("\n")?;
    }
    report.notes.iter().map(output::note).try_for_each(output::say)
}
