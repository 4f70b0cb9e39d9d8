//! `nntop optimise`.

use std::io;
use std::path::{Path, PathBuf};

use super::failure::{Failure, Outcome};
use super::predict::load_model;
use super::{lookup, output};
use crate::cancel::CancelToken;
use crate::explore::{Answer, Explorer, Nearness, Point, Problem, Request};
use crate::model::{CsvWriter, Intervals, Level, Prediction};
use crate::protocol::Stop;
use crate::run::{Folder, Review};
use crate::text::{counted, significant};
use crate::train::Conclusion;

#[derive(clap::Args)]
pub struct Args {
    /// A model file, or a run's folder or name
    model: PathBuf,
    #[command(flatten)]
    request: RequestFlags,
    /// The most optima to print
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..=24))]
    top: u16,
    /// Propose this many next experiments instead, weighing promise against doubt
    #[arg(long, value_name = "N", conflicts_with = "top", value_parser = clap::value_parser!(u16).range(1..=200))]
    suggest: Option<u16>,
}

#[derive(clap::Args)]
struct RequestFlags {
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
    /// Also search among settings unlike any in the data
    #[arg(long)]
    beyond: bool,
}

impl From<RequestFlags> for Request {
    fn from(flags: RequestFlags) -> Self {
        Self {
            maximise: flags.maximise,
            minimise: flags.minimise,
            aim: flags.aim,
            fix: flags.fix,
            bound: flags.bound,
            conditions: flags.conditions,
            whole: flags.whole,
            continuous: flags.continuous,
            goes_beyond: flags.beyond,
        }
    }
}

/// With the run's rows if they are within reach. A run whose model has no calibration yet gets one here.
pub fn explorer(path: &Path, token: &CancelToken) -> Outcome<Explorer> {
    let mut model = load_model(path)?;
    let path = lookup::locate(path);
    let home = if path.is_file() {
        path.parent().filter(|_| path.ends_with(crate::model::FILE_NAME))
    } else {
        Some(&*path)
    };
    let folder = home
        .and_then(|home| Folder::at(&Path::new(".").join(home)))
        .or_else(|| lookup::find(&path).ok().filter(|_| !path.exists()));
    let session =
        folder.and_then(|folder| Review::of(&folder, token).ok()).map(|review| review.session);
    if let Some(session) = session.as_ref().filter(|_| model.uncertainty.is_none()) {
        model = Conclusion::of(session, Stop::User).model;
    }
    let data = session.as_ref().map(|session| &*session.present_plan().data);
    Explorer::new(model, data).map_err(Failure::usage)
}

pub fn run(Args { model, request, top, suggest }: Args) -> Outcome {
    let explorer = output::with_progress("Loading", |token| explorer(&model, token))?;
    let problem = Request::from(request).problem(&explorer).map_err(Failure::usage)?;
    let points = match suggest {
        Some(count) => problem.suggestions(count.into()),
        None => problem.optima(top.into()),
    };
    let points = points.map_err(Failure::usage)?;
    let answers = explorer.answers(&points);
    write_rows(&explorer, &problem, &points, &answers)?;

    if suggest.is_none() && !problem.has_two_goals() {
        describe_best(&explorer, &points[0], &answers[0]);
    }
    if let Some((goal, aim)) =
        problem.missed_aim(&points[0], &answers[0]).filter(|_| suggest.is_none())
    {
        output::remark(format!(
            "warning: {goal} does not reach {aim} under these conditions; these rows come nearest."
        ));
    }
    if suggest.is_some_and(|count| points.len() < count.into()) {
        output::remark(format!(
            "note: Only {} found that have not been tried.",
            counted(points.len(), "setting")
        ));
    }
    let strange = answers.iter().filter(|answer| answer.nearness() != Nearness::Familiar).count();
    if strange > 0 {
        output::remark(format!(
            "warning: Beyond the data, and marked unfamiliar: {strange} of {}. The answers there are guesses.",
            counted(points.len(), "row")
        ));
    }
    if let Err(why_not) = explorer.model().interval_recipe(Level::USUAL) {
        output::remark(format!("note: There are no intervals: {why_not}."));
    }
    Ok(())
}

/// The inputs, the columns of `predict --interval 0.9`, any goal that is a formula, and the nearest real row.
fn write_rows(
    explorer: &Explorer,
    problem: &Problem,
    points: &[Point],
    answers: &[Answer],
) -> Outcome {
    let codec = &explorer.model().columns;
    let predicted: Prediction = explorer.model().predict(codec.features_of(points).as_ref());
    let mut csv = CsvWriter::new(io::stdout().lock(), codec);
    let mut names =
        [codec.input_names(), csv.prediction_names(""), Intervals::names(codec)].concat();
    names.extend(
        problem
            .formula_values(&points[0], &answers[0])
            .into_iter()
            .map(|(text, _)| text.to_owned()),
    );
    if !explorer.rows.is_empty() {
        names.push("nearest_line".into());
        names.extend(csv.prediction_names("nearest_").into_iter().take(predicted.values.ncols()));
    }
    csv.header(names)?;
    for (row, (point, answer)) in points.iter().zip(answers).enumerate() {
        for (factor, &value) in explorer.factors.iter().zip(point) {
            if factor.is_number() { csv.number(value)? } else { csv.text(&factor.shown(value))? }
        }
        csv.prediction(&predicted, Some(row))?;
        let ends = (0..codec.quantities().len())
            .flat_map(|target| answer.intervals.get(target).copied().unwrap_or([f64::NAN; 2]));
        let formulas = problem.formula_values(point, answer).into_iter().map(|(_, value)| value);
        ends.chain([f64::from(answer.nearness() != Nearness::Familiar)])
            .chain(formulas)
            .try_for_each(|value| csv.number(value))?;
        if let Some(nearest) = explorer.nearest_row(point) {
            csv.number(nearest.line.into())?;
            if explorer.has_classes() {
                csv.value(
                    nearest
                        .measured
                        .iter()
                        .position(|&is| is == 1.0)
                        .map_or(f64::NAN, |class| class as f64),
                )?;
            } else {
                nearest.measured.iter().try_for_each(|&value| csv.number(value))?;
            }
        }
        csv.end_row()?;
    }
    Ok(csv.finish()?)
}

fn describe_best(explorer: &Explorer, point: &Point, answer: &Answer) {
    let settings = |point: &Point| {
        first_few(
            explorer
                .factors
                .iter()
                .zip(point)
                .map(|(factor, &value)| format!("{} = {}", factor.name, factor.shown(value))),
        )
    };
    let outputs = |values: &[f64], intervals: &[[f64; 2]]| {
        let each = explorer.outputs.iter().zip(values).enumerate().map(|(at, (name, &value))| {
            let interval = intervals.get(at).map(|ends| {
                format!(" (90% interval {})", ends.map(|end| significant(end, 4)).join(" to "))
            });
            format!("{name} = {}{}", significant(value, 4), interval.unwrap_or_default())
        });
        first_few(each)
    };
    output::remark(format!(
        "Best: {}, at {}.",
        outputs(&answer.values, &answer.intervals),
        settings(point)
    ));
    match explorer.nearest_row(point) {
        Some(row) => output::remark(format!(
            "The nearest real row, on line {}, has {}, at {}.",
            row.line,
            outputs(&row.measured, &[]),
            settings(&row.point)
        )),
        None => output::remark("note: Name the run's folder to be told the nearest real row."),
    }
}

fn first_few(phrases: impl ExactSizeIterator<Item = String>) -> String {
    const MOST_SHOWN: usize = 12;
    let rest = if phrases.len() > MOST_SHOWN { " and more" } else { "" };
    Vec::from_iter(phrases.take(MOST_SHOWN)).join(", ") + rest
}
