//! The commands that apply a model: `predict`, `evaluate`, `optimise`, `forecast`, `export` and
//! `report`.

use std::io::{self, IsTerminal, StdoutLock, Write};
use std::path::{Path, PathBuf};

use super::flags::{ForReading, OptionFlags};
use super::output::{self, CommandResult, Failure};
use crate::api::options::level;
use crate::api::{
    EvaluateOptions, Evaluation, Export, ExportOptions, ForecastOptions, Lookup, Model, Optima,
    OptimiseOptions, PredictOptions, Report, ReportOptions, ResultWriter, Table,
};
use crate::cancel::{Activity, CancelToken};
use crate::text::byte_size;

/// A model, and a table to apply it to.
#[derive(clap::Args)]
struct Operands {
    /// A model file, or a run's folder or name
    model: PathBuf,
    /// A data file, several or a folder of them, or - for standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    #[command(flatten)]
    reading: OptionFlags<ForReading>,
}

impl Operands {
    fn open(self) -> CommandResult<(Model, Table)> {
        let table = Table::from_files(self.data).with_options(self.reading.options);
        Ok((load_model(&self.model)?, table))
    }
}

#[derive(clap::Args)]
struct DecisionFlags {
    /// Of two classes, the one to detect [default: the model's own]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    positive: Option<String>,
    /// The probability from which a row is taken for that class [default: the model's own]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
}

impl DecisionFlags {
    fn apply(&self, model: &mut Model) -> CommandResult {
        Ok(model.decide_by(self.positive.as_deref(), self.threshold)?)
    }
}

#[derive(clap::Args)]
struct RowsFlag {
    /// Print a JSON object for each row, in place of CSV
    #[arg(long)]
    json: bool,
}

impl RowsFlag {
    fn writer(&self) -> ResultWriter<StdoutLock<'static>> {
        let out = io::stdout().lock();
        if self.json { ResultWriter::json_lines(out) } else { ResultWriter::csv(out) }
    }
}

fn load_model(name: &Path) -> CommandResult<Model> {
    let model = Model::load(Lookup::aloud(name, output::remark).path())?;
    output::remark_notes(&model.notes());
    Ok(model)
}

#[derive(clap::Args)]
pub struct PredictArgs {
    /// Copy the table's own columns along, after the predictions
    #[arg(long)]
    keep: bool,
    /// Add each target's prediction interval at this level, such as 0.9, and `unfamiliar`
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    interval: Option<f64>,
    /// Add the exact slopes d(TARGET)/d(INPUT) by each numeric input, in the data's units
    #[arg(long)]
    derivatives: bool,
    /// Add the SHAP values shap(INPUT), and the base_value with which they sum to the answer
    #[arg(long)]
    shap: bool,
    /// The file to write: Parquet, JSON lines or CSV, by its ending [default: standard output]
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    out: Option<PathBuf>,
    #[command(flatten)]
    decision: DecisionFlags,
    #[command(flatten)]
    rows: RowsFlag,
    #[command(flatten)]
    operands: Operands,
}

pub fn predict(
    PredictArgs { keep, interval, derivatives, shap, out, decision, rows, operands }: PredictArgs,
) -> CommandResult {
    let (mut model, table) = operands.open()?;
    decision.apply(&mut model)?;
    let options = PredictOptions { interval, derivatives, shap, keep };
    let out = out.filter(|out| out != Path::new("-"));
    let answer = |token: &CancelToken| {
        let table = table.with_token(token);
        if let Some(out) = &out {
            return model.answer_to(&table, options, out);
        }
        let mut writer = rows.writer();
        model.answer_in_parts(&table, options, |part| {
            output::remark_notes(part.notes());
            writer.write(&part)
        })
    };
    // Rows that go by on the terminal show their own progress.
    let notes = if out.is_none() && io::stdout().is_terminal() {
        answer(&CancelToken::default())?
    } else {
        output::loading(answer)?
    };
    output::remark_notes(&notes);
    Ok(())
}

#[derive(clap::Args)]
pub struct EvaluateArgs {
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    /// Add each input's permutation importance and partial dependence (ALE)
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

pub fn evaluate(args: EvaluateArgs) -> CommandResult {
    let (mut model, table) = args.operands.open()?;
    args.decision.apply(&mut model)?;
    let options = EvaluateOptions {
        importance: args.importance,
        limits: args.limit,
        against: args.against.as_deref().map(load_model).transpose()?,
        tolerance: args.tolerance.unwrap_or(0.0),
    };
    let evaluation = output::loading(|token| model.evaluate(&table.with_token(token), &options))?;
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
    for table in evaluation.tables(model) {
        output::say("\n")?;
        output::say_table(table)?;
    }
    evaluation.checks().iter().try_for_each(|check| output::say(&check.text))
}

#[derive(clap::Args)]
pub struct OptimiseArgs {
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

pub fn optimise(args: OptimiseArgs) -> CommandResult {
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
    let explorer = output::loading(|token| model.explorer(token))?;
    let Optima { rows, description } = output::loading(|token| {
        token.turn_to(Activity::Searching);
        Optima::find(&explorer, &options)
    })?;
    args.rows.writer().write(&rows)?;
    description.iter().for_each(output::remark);
    output::remark_notes(rows.notes());
    Ok(())
}

#[derive(clap::Args)]
pub struct ForecastArgs {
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

pub fn forecast(ForecastArgs { steps, interval, rows, operands }: ForecastArgs) -> CommandResult {
    let (model, table) = operands.open()?;
    let forecast = output::loading(|token| {
        model.forecast(&table.with_token(token), ForecastOptions { steps, interval })
    })?;
    output::remark_notes(forecast.notes());
    Ok(rows.writer().write(&forecast)?)
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A model file, or a run's folder or name
    model: PathBuf,
    /// json, c, h (its header), python, matlab, onnx or xlsx [default: by the ending of --out]
    #[arg(long, value_name = "FORMAT", required_unless_present = "out")]
    to: Option<String>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The function's name in c or matlab [default: predict, or in matlab the file's name]
    #[arg(long)]
    name: Option<String>,
    /// Append each target's prediction interval at this level, such as 0.9, and `unfamiliar`
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    interval: Option<f64>,
    /// Append the exact slopes d(TARGET)/d(INPUT), in c, python or matlab
    #[arg(long)]
    derivatives: bool,
    /// Compute in single precision, in c or onnx, and state the largest error that this costs
    #[arg(long)]
    float32: bool,
    #[command(flatten)]
    decision: DecisionFlags,
    /// Replace a file that is not an earlier export, or has been changed since
    #[arg(long)]
    force: bool,
}

pub fn export(args: ExportArgs) -> CommandResult {
    let ExportArgs { to, name, interval, derivatives, float32, force, .. } = args;
    let options = ExportOptions { to, name, interval, derivatives, float32, force };
    let out = args.out.filter(|out| out != Path::new("-"));
    let format = options.format(out.as_deref())?;
    let mut model = load_model(&args.model)?;
    args.decision.apply(&mut model)?;
    let mut stdout = io::stdout();
    if out.is_none() && !format.is_text() && stdout.is_terminal() {
        let ending = format.ending();
        return Err(Failure::usage(format!("{ending} is not text; add --out model.{ending}")));
    }
    let Export { content, notes, .. } = model.export_with_notes(out.as_deref(), &options)?;
    match out {
        Some(out) => {
            output::remark(format!("Wrote {} ({}).", out.display(), byte_size(content.len())))
        }
        None => stdout.write_all(&content)?,
    }
    output::remark_notes(&notes);
    Ok(stdout.flush()?)
}

#[derive(clap::Args)]
pub struct ReportArgs {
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

pub fn report(ReportArgs { run, out, labels, width, font, force }: ReportArgs) -> CommandResult {
    let options = ReportOptions { out, labels, width, font, force };
    let run = Lookup::aloud(&run, output::remark).path();
    let report = output::loading(|token| Report::write_with_token(&run, &options, token))?;
    output::remark_notes(&report.notes);
    output::remark(format!(
        "Open the page below: it holds everything. {}/README.txt lists its parts, for a paper.",
        report.figures.display()
    ));
    output::say(report.page.display())
}
