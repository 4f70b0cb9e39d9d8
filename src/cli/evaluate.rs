//! `nntop evaluate`.

use std::path::PathBuf;

use super::failure::{CommandResult, Failure};
use super::operands::{DecisionFlags, Operands, load_model};
use super::output;
use crate::api::{EvaluateOptions, Evaluation, Model};
use crate::model::{Confusion, Influence};
use crate::text::{clip, listed, significant};

/// More cannot be read across a terminal.
const MOST_CLASSES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    /// Add each input's importance and the model's response to it
    #[arg(long)]
    importance: bool,
    /// Exit with 3 if a figure is worse than this, such as rmse=0.3 or auc=0.8; may be repeated
    #[arg(long, value_name = "FIGURE=VALUE", value_parser = limit)]
    limit: Vec<(String, f64)>,
    /// Exit with 3 if the RMSE or the log loss is worse than that of this other model
    #[arg(long, value_name = "MODEL")]
    against: Option<PathBuf>,
    /// The share by which it may be worse all the same, such as 0.02 [default: 0]
    #[arg(long, value_name = "SHARE", requires = "against")]
    tolerance: Option<f64>,
    #[command(flatten)]
    decision: DecisionFlags,
    #[command(flatten)]
    operands: Operands,
}

fn limit(text: &str) -> Result<(String, f64), &'static str> {
    let parse =
        |(figure, value): (&str, &str)| Some((figure.trim().into(), value.trim().parse().ok()?));
    text.rsplit_once('=').and_then(parse).ok_or("write it as FIGURE=VALUE, such as rmse=0.3")
}

pub fn run(args: Args) -> CommandResult {
    let (mut model, table) = args.operands.open()?;
    args.decision.apply(&mut model)?;
    let options = EvaluateOptions {
        importance: args.importance,
        limits: args.limit,
        against: args.against.as_deref().map(load_model).transpose()?,
        tolerance: args.tolerance.unwrap_or(0.0),
    };
    let evaluation = output::with_progress("Loading", |token| {
        model.evaluate(&table.with_token(token), &options)
    })?;
    output::remark_notes(evaluation.notes());
    let said = if args.json {
        output::say_json(evaluation.summary())
    } else {
        say_evaluation(&evaluation, &model)
    };
    // A reader that has left early must not turn a failed check into a success.
    if evaluation.has_passed() { said } else { Err(Failure::failed_check()) }
}

fn say_evaluation(evaluation: &Evaluation, model: &Model) -> CommandResult {
    output::say(evaluation.verdict())?;
    if let Some(confusion) = &evaluation.confusion
        && model.labels().len() <= MOST_CLASSES_SHOWN
    {
        output::say("\n")?;
        say_confusion(confusion, model.labels())?;
    }
    if !evaluation.influences.is_empty() {
        output::say("\n")?;
        say_influences(&evaluation.influences, model)?;
    }
    evaluation.checks().iter().try_for_each(|check| output::say(&check.text))
}

fn say_confusion(confusion: &Confusion, labels: &[String]) -> CommandResult {
    let labels: Vec<String> = labels.iter().map(|label| clip(label, 20)).collect();
    let mut rows = vec![[&["actual \\ predicted".into()], &labels[..]].concat()];
    for (label, counts) in labels.iter().zip(&confusion.0) {
        rows.push([label.clone()].into_iter().chain(counts.iter().map(usize::to_string)).collect());
    }
    output::say_table(rows)
}

/// For the first target or class; the JSON has them all.
fn say_influences(influences: &[Influence], model: &Model) -> CommandResult {
    let (measure, answer) = match model.labels().first() {
        Some(label) => ("LOG LOSS", format!("p({label})")),
        None => ("RMSE", model.targets().swap_remove(0)),
    };
    let heads =
        ["INPUT".into(), format!("{measure} ADDED IF SHUFFLED"), format!("RESPONSE OF {answer}")];
    let row = |input: &Influence| {
        [input.name.clone(), significant(input.importance[0], 3), response(input)]
    };
    output::say_table([heads].into_iter().chain(influences.iter().map(row)))
}

/// At each category, or at five values of a number.
fn response(input: &Influence) -> String {
    let stride = if input.categories.is_empty() { ((input.at.len() - 1) / 4).max(1) } else { 1 };
    let point = |index: usize| {
        let number = || significant(input.at[index], 3);
        let value = input.categories.get(index).cloned().unwrap_or_else(number);
        format!("{value}: {}", significant(input.response[0][index], 3))
    };
    listed((0..input.at.len()).step_by(stride).map(point), 8)
}
