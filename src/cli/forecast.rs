//! `nntop forecast`: the rows that follow a series, as CSV.

use std::io;

use super::failure::Outcome;
use super::output;
use super::predict::Operands;
use crate::data::Purpose;
use crate::model::CsvWriter;

#[derive(clap::Args)]
pub struct Args {
    /// How many rows to look ahead [default: the rows that the file supplies, or else the horizon]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Add the bounds that hold this share of the true values, such as 0.9
    #[arg(long, value_name = "SHARE", value_parser = share)]
    interval: Option<f64>,
    #[command(flatten)]
    operands: Operands,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.01..=0.999).contains(share));
    share.ok_or("give a share from 0.01 to 0.999, such as 0.9")
}

pub fn run(Args { steps, interval, operands }: Args) -> Outcome {
    let (model, table) = operands.open(Purpose::Examples)?;
    let (future, outlooks) = model.forecast(&table, steps, interval)?;
    let timeline = &future.records.timeline;
    output::remark_notes(&future.notes);
    let mut notes = Vec::new();
    for (record, outlook) in timeline.records.iter().zip(&outlooks) {
        for mut note in outlook.notes.iter().cloned() {
            if note.warning && timeline.records.len() > 1 {
                note.text =
                    format!("{}: {}", crate::text::printable(&record.labels.join(" ")), note.text);
            }
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    output::remark_notes(&notes);

    let mut csv = CsvWriter::new(io::stdout().lock(), &model.columns);
    let targets = model.columns.target_names();
    let mut names = targets.clone();
    if interval.is_some() {
        names.extend(
            targets.iter().flat_map(|name| [format!("{name}_low"), format!("{name}_high")]),
        );
        names.push("unfamiliar".into());
    }
    csv.header(
        names.into_iter().chain(future.time_name.clone()).chain(future.label_names.clone()),
    )?;
    for (record, outlook) in timeline.records.iter().zip(&outlooks) {
        for (step, place) in outlook.places.clone().enumerate() {
            outlook.values.row(step).iter().try_for_each(|&value| csv.number(value))?;
            if let Some([low, high]) = &outlook.bounds {
                for target in 0..targets.len() {
                    csv.number(low[(step, target)])?;
                    csv.number(high[(step, target)])?;
                }
                let is_strange =
                    place < record.places.end && future.has_strange_inputs(&model.columns, place);
                csv.number(f64::from(step >= outlook.unfamiliar_from || is_strange))?;
            }
            let known = place.min(record.places.end - 1);
            timeline.time_after(known, place - known).iter().try_for_each(|time| csv.text(time))?;
            record.labels.iter().try_for_each(|label| csv.text(label))?;
            csv.end_row()?;
        }
    }
    Ok(csv.finish()?)
}
