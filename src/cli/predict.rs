//! `nntop predict`, `evaluate` and `forecast`: a model applied to a table.

use std::io;
use std::path::PathBuf;

use super::failure::{Failure, Outcome};
use super::flags::DecisionFlags;
use super::lookup;
use super::read_flags::ReadFlags;
use super::{output, source};
use crate::data::{Encoded, Purpose, ReadOptions, Table};
use crate::model::{
    Comparison, CsvWriter, Evaluation, FreeRun, Influence, Intervals, Level, Metrics, Model,
};
use crate::run::Folder;
use crate::stored::FileError;
use crate::study::StudyFolder;
use crate::text::{listed, significant};

#[derive(clap::Args)]
pub struct Operands {
    /// A model file, or a run's folder or name
    model: PathBuf,
    /// A data file, or - for standard input
    data: PathBuf,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(clap::Args)]
pub struct PredictArgs {
    /// Copy the table's own columns along, after the predictions
    #[arg(long)]
    keep: bool,
    /// Add each target's prediction interval at this level, such as 0.9, and `unfamiliar`
    #[arg(long, value_name = "LEVEL")]
    interval: Option<Level>,
    #[command(flatten)]
    decision: DecisionFlags,
    #[command(flatten)]
    operands: Operands,
}

#[derive(clap::Args)]
pub struct EvaluateArgs {
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    /// Add each input's importance and the model's response to it
    #[arg(long)]
    importance: bool,
    #[command(flatten)]
    decision: DecisionFlags,
    #[command(flatten)]
    operands: Operands,
}

pub fn load_model(path: &std::path::Path) -> Outcome<Model> {
    let path = &lookup::locate(path);
    let shown = path.display();
    if let Some(home) =
        StudyFolder::open(path)?.filter(|home| Folder::at(home.folder.path()).is_none())
    {
        let way_out = if home.is_searching() {
            format!("it has no model until `nntop auto {shown}` has finished it")
        } else {
            format!("`nntop compare {shown} --keep ENTRY` makes a model of an entry")
        };
        return Err(Failure::usage(format!("{shown} is a study; {way_out}")));
    }
    if !path.exists() && path.components().count() == 1 && path.extension().is_none() {
        return Ok(Model::load(lookup::find(path)?.path())?);
    }
    Model::load(path).map_err(|error| match error {
        FileError::Syntax { .. } | FileError::Invalid { .. }
            if path.is_file() && !source::is_scenario(path) =>
        {
            Failure::usage(format!(
                "{shown} is not a model; name a run or its model.ron first, and then any data"
            ))
        }
        _ => error.into(),
    })
}

impl Operands {
    pub fn open(&self, purpose: Purpose) -> Outcome<(Model, Table)> {
        let model = load_model(&self.model)?;
        let mut options = ReadOptions { purpose, ..ReadOptions::default() };
        self.read.apply(&mut options);
        let options = model.columns.read_options(&options);
        Ok((
            model,
            output::with_progress("Loading", |token| source::table(&self.data, &options, token))?,
        ))
    }

    fn encode(
        &self,
        purpose: Purpose,
        decision: &DecisionFlags,
    ) -> Outcome<(Model, Table, Encoded)> {
        let (mut model, table) = self.open(purpose)?;
        let rows = model.columns.encode(&table)?;
        model.columns.decide_by(decision.positive.as_deref(), decision.threshold)?;
        output::remark_notes(&rows.notes);
        output::remark_notes(&model.on_unfamiliar_rows(&rows));
        Ok((model, table, rows))
    }
}

pub fn predict(PredictArgs { keep, interval, decision, operands }: PredictArgs) -> Outcome {
    let (model, table, rows) =
        operands.encode(Purpose::Questions { keeps_text: keep }, &decision)?;
    let prediction = model.predict_rows(&rows);
    let follows_gap = |&row: &usize| !keep && table.line(row) > table.line(row - 1) + 1;
    if let Some(row) = (1..table.rows()).find(follows_gap) {
        output::remark(format!(
            "note: Lines that hold no row get no answer, first after line {}; --keep shows each row beside its own.",
            table.line(row - 1)
        ));
    }
    let intervals = interval.map(|level| model.intervals(rows.inputs.as_ref(), &prediction, level));
    let intervals = intervals.transpose().map_err(Failure::usage)?;
    let interval_names =
        Vec::from_iter(intervals.iter().flat_map(|_| Intervals::names(&model.columns)));
    let mut csv = CsvWriter::new(io::stdout().lock(), &model.columns);
    let kept = if keep { table.column_names() } else { Vec::new() };
    let mut names = csv.prediction_names("");
    let disagreement = model.disagreement(rows.inputs.as_ref());
    names.extend(disagreement.iter().flat_map(|_| disagreement_names(&model)));
    names.extend(interval_names.iter().cloned());
    let apart =
        |name: &String| if names.contains(name) { format!("actual {name}") } else { name.clone() };
    csv.header(names.iter().cloned().chain(kept.iter().map(apart)))?;
    for (row, at) in rows.places(&table).into_iter().enumerate() {
        csv.prediction(&prediction, at)?;
        for column in disagreement.iter().flat_map(|all| all.col_iter()) {
            csv.number(at.map_or(f64::NAN, |at| column[at]))?;
        }
        let ends = intervals.as_ref().zip(at).map(|(all, at)| all.row(at));
        ends.unwrap_or(vec![f64::NAN; interval_names.len()])
            .into_iter()
            .try_for_each(|value| csv.number(value))?;
        (0..kept.len()).try_for_each(|column| csv.copied(&table.cell_text(row, column)))?;
        csv.end_row()?;
    }
    Ok(csv.finish()?)
}

fn disagreement_names(model: &Model) -> Vec<String> {
    match &model.columns.target_names()[..] {
        [_] => vec!["disagreement".into()],
        targets => targets.iter().map(|target| format!("disagreement({target})")).collect(),
    }
}

pub fn evaluate(EvaluateArgs { json, importance, decision, operands }: EvaluateArgs) -> Outcome {
    let (model, table, mut rows) = operands.encode(Purpose::Examples, &decision)?;
    output::remark_notes(&Vec::from_iter(model.keep_rows_to_score(&table, &mut rows)));
    let (codec, targets) = (&model.columns, model.columns.target_names());
    if targets.is_empty() {
        let way_out = "`nntop predict` gives each row's unit and its distance from it";
        return Err(Failure::usage(format!("a map has no target to be scored on; {way_out}")));
    }
    let (Some((comparison, rolling)), Some(actual)) =
        (Comparison::on_new_rows(&model, &rows), &rows.actual)
    else {
        return Err(Failure::usage(format!(
            "{} has no values of {} to score against; `nntop predict` needs none",
            table.name(),
            listed(&targets, 6)
        )));
    };
    if importance && codec.is_sequential() {
        let way_out = "train with and without an input, by --ignore, and compare the scores";
        return Err(Failure::usage(format!(
            "shuffling an input would break the series; {way_out}"
        )));
    }
    let mut influences = if importance {
        Influence::on_rows(&model, rows.inputs.as_ref(), actual.as_ref())
    } else {
        Vec::new()
    };
    influences.sort_by(|a, b| b.importance[0].total_cmp(&a.importance[0]));
    let rows_met = (!model.rows_met.is_unknown()).then(|| {
        let is_met = model.rows_met.among(&table, &codec.layout);
        rows.rows.iter().filter(|&&row| is_met[row]).count()
    });
    let free_run = FreeRun::of(&model, rows.history.as_ref(), actual);
    if json {
        let mut evaluation = Evaluation::new(&model, &comparison, rows_met, free_run.as_ref());
        evaluation.rolling = rolling;
        evaluation.inputs = importance.then_some(influences);
        return output::say_json(&evaluation);
    }
    let more = |target| {
        Vec::from_iter(comparison.series_line(target, free_run.as_ref(), rolling.as_ref()))
    };
    output::say_lines(&comparison.verdict(codec, rows_met, more))?;
    if let (Metrics::Classes(score), Some(labels)) = (&comparison.metrics, codec.labels()) {
        output::say("\n")?;
        output::say_confusion(&score.confusion, labels)?;
    }
    if importance {
        output::say("\n")?;
        say_influences(
            &influences,
            codec.labels().map_or(targets[0].clone(), |labels| format!("p({})", labels[0])),
            codec.labels().is_some(),
        )?;
    }
    Ok(())
}

/// For the first target or class; the JSON has them all.
fn say_influences(influences: &[Influence], answer: String, classes: bool) -> Outcome {
    let measure = if classes { "LOG LOSS ADDED" } else { "RMSE ADDED" };
    let heads =
        vec!["INPUT".into(), format!("{measure} IF SHUFFLED"), format!("RESPONSE OF {answer}")];
    let row = |input: &Influence| {
        let stride =
            if input.categories.is_empty() { ((input.at.len() - 1) / 4).max(1) } else { 1 };
        let level = |at: usize| {
            input.categories.get(at).cloned().unwrap_or_else(|| significant(input.at[at], 3))
        };
        let points = (0..input.at.len())
            .step_by(stride)
            .map(|at| format!("{}: {}", level(at), significant(input.response[0][at], 3)));
        vec![input.name.clone(), significant(input.importance[0], 3), listed(points, 8)]
    };
    output::say_table([heads].into_iter().chain(influences.iter().map(row)))
}
