//! `nntop optimise`.

use std::path::PathBuf;

use super::failure::CommandResult;
use super::operands::{RowsFlag, load_model};
use super::output;
use crate::api::{Optima, OptimiseOptions};

#[derive(clap::Args)]
pub struct Args {
    /// A model file, or a run's folder or name
    model: PathBuf,
    /// A target, p(LABEL), an input or a formula of them. Two goals give their trade-offs
    #[arg(long, visible_alias = "maximize", value_name = "GOAL", allow_hyphen_values = true)]
    maximise: Vec<String>,
    /// The same, to be least
    #[arg(long, visible_alias = "minimize", value_name = "GOAL", allow_hyphen_values = true)]
    minimise: Vec<String>,
    /// The same, to be near a value
    #[arg(long, value_name = "GOAL=VALUE")]
    aim: Vec<String>,
    /// Hold an input at a number or a label
    #[arg(long, value_name = "INPUT=VALUE")]
    fix: Vec<String>,
    /// An input's range, or a category's allowed labels as a list [default: as in training]
    #[arg(long, value_name = "INPUT=LOW..HIGH")]
    bound: Vec<String>,
    /// A constraint on inputs or targets, such as "a + b <= 6" or "a + b + c = 100"
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    conditions: Vec<String>,
    /// Keep an input to whole numbers [default: those that had only whole numbers]
    #[arg(long, value_name = "INPUT")]
    whole: Vec<String>,
    /// Let such an input take fractions
    #[arg(long, value_name = "INPUT")]
    continuous: Vec<String>,
    /// Also search among inputs unlike any in the data
    #[arg(long)]
    beyond: bool,
    /// The most optima to print [default: 3]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Propose this many next experiments instead, weighing promise against doubt
    #[arg(long, value_name = "N", conflicts_with = "top")]
    suggest: Option<usize>,
    #[command(flatten)]
    rows: RowsFlag,
}

pub fn run(args: Args) -> CommandResult {
    let options = OptimiseOptions {
        maximise: args.maximise,
        minimise: args.minimise,
        aim: args.aim,
        fix: args.fix,
        bound: args.bound,
        conditions: args.conditions,
        whole: args.whole,
        continuous: args.continuous,
        beyond: args.beyond,
        top: args.top,
        suggest: args.suggest,
    };
    let model = load_model(&args.model)?;
    let explorer = output::with_progress("Loading", |token| model.explorer(token))?;
    let Optima { rows, description } = Optima::find(&explorer, &options)?;
    args.rows.writer().write(&rows)?;
    description.iter().for_each(output::remark);
    output::remark_notes(rows.notes());
    Ok(())
}
