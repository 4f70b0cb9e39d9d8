//! The inputs that give the best answer, or the next experiments to run.

use super::error::Error;
use super::model::Model;
use super::results::ResultTable;
use crate::cancel::CancelToken;
use crate::data::Note;
use crate::model::explore::{
    Answer, Explorer, InputPoint, Nearness, Optimisation, OptimiseOptions, RealRow,
};
use crate::model::{Intervals, Level, Predictions};
use crate::run::protocol::Stop;
use crate::run::store::Review;
use crate::run::train::Conclusion;
use crate::text::{counted, first_few, significant};

/// How many inputs or outputs a sentence names.
const MOST_NAMED: usize = 12;

const USUAL_OPTIMA: usize = 3;
const MOST_OPTIMA: usize = 24;
const MOST_SUGGESTIONS: usize = 200;

/// What an optimisation found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Optima {
    /// The best first: the inputs, the answers with 90% intervals, any goal that is a formula, and
    /// if the model has its run, the nearest real row.
    pub rows: ResultTable,
    /// The best row of a single goal, in a sentence or two.
    pub description: Vec<String>,
}

impl Model {
    /// Finds the best inputs, as `nntop optimise` does.
    pub fn optimise(&self, options: &OptimiseOptions) -> Result<Optima, Error> {
        Optima::find(&self.explorer(&CancelToken::default())?, options)
    }

    /// With the run's rows if they are within reach. A model that its run has yet to calibrate is
    /// calibrated here.
    pub(crate) fn explorer(&self, token: &CancelToken) -> Result<Explorer, Error> {
        let review = self.run.as_ref().and_then(|folder| Review::of(folder, token).ok());
        let Some(Review { session, .. }) = review else {
            return Ok(Explorer::new(self.inner.clone(), None)?);
        };
        let model = match self.inner.uncertainty {
            Some(_) => self.inner.clone(),
            None => Conclusion::of(&session, Stop::User).model,
        };
        Ok(Explorer::new(model, Some(&session.present_plan().data))?)
    }
}

impl Optima {
    pub(crate) fn find(explorer: &Explorer, options: &OptimiseOptions) -> Result<Self, Error> {
        let problem = options.optimisation(explorer)?;
        let points = points(&problem, options)?;
        let found = Found { explorer, problem, answers: explorer.answers(&points), points };
        let mut rows = ResultTable::default();
        found.push_inputs(&mut rows);
        found.push_answers(&mut rows);
        found.push_nearest_rows(&mut rows);
        rows.notes = found.notes(options.suggest);
        let has_one_best = options.suggest.is_none() && !found.problem.has_two_goals();
        if has_one_best && explorer.rows.is_empty() {
            rows.notes.push(Note::info("The nearest real row is told only for a run's folder."));
        }
        let description = if has_one_best { found.describe_best() } else { Vec::new() };
        Ok(Self { rows, description })
    }
}

/// The optima, or the experiments to suggest.
fn points(problem: &Optimisation, options: &OptimiseOptions) -> Result<Vec<InputPoint>, Error> {
    let within = |name: &str, count: usize, most: usize| {
        if (1..=most).contains(&count) {
            return Ok(count);
        }
        Err(Error::input(format!("{name} cannot be `{count}`: give 1 to {most}")))
    };
    match (options.top, options.suggest) {
        (top, None) => {
            let count = within("--top", top.unwrap_or(USUAL_OPTIMA), MOST_OPTIMA)?;
            Ok(problem.optima(count)?)
        }
        (None, Some(count)) => {
            let count = within("--suggest", count, MOST_SUGGESTIONS)?;
            Ok(problem.suggestions(count)?)
        }
        _ => Err(Error::input("--suggest excludes --top; leave one out")),
    }
}

/// At least one point, the best first, and the model's answer at each.
struct Found<'a> {
    explorer: &'a Explorer,
    problem: Optimisation<'a>,
    points: Vec<InputPoint>,
    answers: Vec<Answer>,
}

impl Found<'_> {
    fn push_inputs(&self, rows: &mut ResultTable) {
        for (index, factor) in self.explorer.factors.iter().enumerate() {
            let values = self.points.iter().map(|point| point[index]);
            if factor.is_number() {
                rows.push_numbers(&factor.name, values);
            } else {
                rows.push_texts(&factor.name, values.map(|value| factor.shown(value)));
            }
        }
    }

    /// The columns of `predict --interval 0.9`, and any goal that is a formula.
    fn push_answers(&self, rows: &mut ResultTable) {
        let model = self.explorer.model();
        let codec = &model.codec;
        let prediction = model.predict(codec.features_of(&self.points).as_ref());
        rows.push_prediction(codec, &prediction, &Vec::from_iter((0..self.points.len()).map(Some)));

        let mut names = Intervals::names(codec);
        let formulas = self.problem.formula_values(&self.points[0], &self.answers[0]);
        names.extend(formulas.into_iter().map(|(text, _)| text.to_owned()));
        let mut by_row = Vec::new();
        for (point, answer) in self.points.iter().zip(&self.answers) {
            let ends = |target| answer.intervals.get(target).copied().unwrap_or([f64::NAN; 2]);
            let mut cells: Vec<f64> = (0..codec.quantities().len()).flat_map(ends).collect();
            cells.push(f64::from(answer.nearness() != Nearness::Familiar));
            cells.extend(
                self.problem.formula_values(point, answer).into_iter().map(|(_, value)| value),
            );
            by_row.push(cells);
        }
        for (column, name) in names.iter().enumerate() {
            rows.push_numbers(name, by_row.iter().map(|cells| cells[column]));
        }
    }

    fn push_nearest_rows(&self, rows: &mut ResultTable) {
        let nearest: Option<Vec<&RealRow>> =
            self.points.iter().map(|point| self.explorer.nearest_row(point)).collect();
        let Some(nearest) = nearest else { return };
        rows.push_numbers("nearest_line", nearest.iter().map(|row| row.line.into()));
        let codec = &self.explorer.model().codec;
        let names = Predictions::column_names(codec, "nearest_");
        for (target, name) in names.iter().take(codec.target_names().len()).enumerate() {
            let measured = |row: &&RealRow| {
                if !self.explorer.has_classes() {
                    return row.measured[target];
                }
                row.measured.iter().position(|&is| is == 1.0).map_or(f64::NAN, |class| class as f64)
            };
            rows.push_values(name, nearest.iter().map(measured).collect(), codec);
        }
    }

    fn notes(&self, suggestions_wanted: Option<usize>) -> Vec<Note> {
        let mut notes = Vec::new();
        let found = self.points.len();
        match (suggestions_wanted, self.problem.missed_aim(&self.points[0], &self.answers[0])) {
            (None, Some((goal, aim))) => notes.push(Note::warning(format!(
                "{goal} does not reach {aim} under these conditions; these rows come nearest."
            ))),
            (Some(wanted), _) if found < wanted => notes.push(Note::info(format!(
                "Only {} found that have not been tried.",
                counted(found, "setting")
            ))),
            _ => {}
        }
        let is_unfamiliar = |answer: &&Answer| answer.nearness() != Nearness::Familiar;
        let unfamiliar = self.answers.iter().filter(is_unfamiliar).count();
        if unfamiliar > 0 {
            notes.push(Note::warning(format!(
                "Beyond the data, and marked unfamiliar: {unfamiliar} of {}. The answers there are \
                 guesses.",
                counted(found, "row")
            )));
        }
        if let Err(why_not) = self.explorer.model().interval_recipe(Level::USUAL) {
            notes.push(Note::info(format!("There are no intervals: {why_not}.")));
        }
        notes
    }

    fn describe_best(&self) -> Vec<String> {
        let point = &self.points[0];
        let outputs = self.describe_outputs(&self.answers[0].values, &self.answers[0].intervals);
        let mut sentences = vec![format!("Best: {outputs}, at {}.", self.describe_inputs(point))];
        if let Some(row) = self.explorer.nearest_row(point) {
            sentences.push(format!(
                "The nearest real row, on line {}, has {}, at {}.",
                row.line,
                self.describe_outputs(&row.measured, &[]),
                self.describe_inputs(&row.point)
            ));
        }
        sentences
    }

    fn describe_inputs(&self, point: &InputPoint) -> String {
        let inputs = self.explorer.factors.iter().zip(point);
        let phrases =
            inputs.map(|(factor, &value)| format!("{} = {}", factor.name, factor.shown(value)));
        first_few(&Vec::from_iter(phrases), MOST_NAMED)
    }

    fn describe_outputs(&self, values: &[f64], intervals: &[[f64; 2]]) -> String {
        let mut phrases = Vec::new();
        for (index, (name, &value)) in self.explorer.outputs.iter().zip(values).enumerate() {
            let mut phrase = format!("{name} = {}", significant(value, 4));
            if let Some(ends) = intervals.get(index) {
                let [low, high] = ends.map(|end| significant(end, 4));
                phrase += &format!(" (90% interval {low} to {high})");
            }
            phrases.push(phrase);
        }
        first_few(&phrases, MOST_NAMED)
    }
}
