//! `nntop predict`.

use super::failure::CommandResult;
use super::operands::{DecisionFlags, Operands, RowsFlag, level};
use super::output;
use crate::api::PredictOptions;

#[derive(clap::Args)]
pub struct Args {
    /// Copy the table's own columns along, after the predictions
    #[arg(long)]
    keep: bool,
    /// Add each target's prediction interval at this level, such as 0.9, and `unfamiliar`
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    interval: Option<f64>,
    #[command(flatten)]
    decision: DecisionFlags,
    #[command(flatten)]
    rows: RowsFlag,
    #[command(flatten)]
    operands: Operands,
}

pub fn run(Args { keep, interval, decision, rows, operands }: Args) -> CommandResult {
    let (mut model, table) = operands.open()?;
    decision.apply(&mut model)?;
    let mut writer = rows.writer();
    let notes = model.answer_in_parts(&table, PredictOptions { interval, keep }, |part| {
        output::remark_notes(part.notes());
        writer.write(&part)
    })?;
    output::remark_notes(&notes);
    Ok(())
}
