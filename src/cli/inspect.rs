//! `nntop inspect`.

use std::path::PathBuf;

use super::failure::CommandResult;
use super::flags::{ForInspect, OptionFlags};
use super::output;
use crate::api::Scenario;
use crate::text::clip;

#[derive(clap::Args)]
pub struct Args {
    /// A data file, a scenario or a preset, or - for standard input
    file: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: OptionFlags<ForInspect>,
}

pub fn run(Args { file, json, flags }: Args) -> CommandResult {
    let scenario = Scenario::named(file).with_options(flags.options);
    let report = output::with_progress("Loading", |token| scenario.dataset(token))?.report;
    if json {
        let mut findings = serde_json::json!(report);
        findings["facts"] = report.facts.into_iter().collect();
        return output::say_json(&findings);
    }
    let facts: Vec<_> = report.facts.into_iter().map(|(name, value)| [name, value]).collect();
    output::say_table(&facts)?;
    output::say("\n")?;
    let mut rows = vec![["#", "COLUMN", "ROLE", "KIND", "VALUES"].map(String::from)];
    for (index, column) in report.columns.into_iter().enumerate() {
        let number = (index + 1).to_string();
        rows.push([number, clip(&column.name, 48), column.role, column.kind, column.detail]);
    }
    output::say_table(rows)?;
    if !report.notes.is_empty() {
        output::say("\n")?;
    }
    report.notes.iter().map(output::note).try_for_each(output::say)
}
