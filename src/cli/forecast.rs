//! `nntop forecast`.

use super::failure::CommandResult;
use super::operands::{Operands, RowsFlag, level};
use super::output;
use crate::api::ForecastOptions;

#[derive(clap::Args)]
pub struct Args {
    /// How many rows to look ahead [default: the rows that the file supplies, or else the horizon]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Add each target's prediction interval at this level, such as 0.9, and `unfamiliar`
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    interval: Option<f64>,
    #[command(flatten)]
    rows: RowsFlag,
    #[command(flatten)]
    operands: Operands,
}

pub fn run(Args { steps, interval, rows, operands }: Args) -> CommandResult {
    let (model, table) = operands.open()?;
    let forecast = output::with_progress("Loading", |token| {
        model.forecast(&table.with_token(token), ForecastOptions { steps, interval })
    })?;
    output::remark_notes(forecast.notes());
    Ok(rows.writer().write(&forecast)?)
}
