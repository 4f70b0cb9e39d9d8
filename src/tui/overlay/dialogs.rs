//! Each menu, prompt and text that the dashboard can open.

use std::path::{Path, PathBuf};

use super::menu::{Item, Menu};
use super::prompt::Prompt;
use super::{Answer, Overlay};
use crate::knob::Setting;
use crate::protocol::{Choice, Edit, Ending, Line, Problem, Report, Tone};
use crate::tui::catalog::{Pick, Question};
use crate::tui::field::{Field, possible_inputs};
use crate::tui::keys::View;

const FORMATS: [(&str, &str); 6] = [
    ("python", "A module that needs only NumPy"),
    ("c", "One C file with no dependencies"),
    ("matlab", "A function for MATLAB or Octave"),
    ("onnx", "For onnxruntime and other engines"),
    ("xlsx", "A workbook whose formulas are the model"),
    ("json", "The weights and the scaling as data"),
];

/// What may be compared, and that as `--vary` says it.
const COMPARISONS: [(&str, &str); 3] = [
    ("hidden units", "hidden=2,4,8,16,32"),
    ("algorithms", "algorithm=lm,br,lbfgs,scg,adam"),
    ("activations", "activation=tansig,relu,logsig,gaussian"),
];

impl Overlay {
    pub fn help(view: View) -> Self {
        Self::Help { view, scroll: 0 }
    }

    pub fn text(title: &'static str, lines: Vec<Line>) -> Self {
        Self::Text { title, lines, scroll: 0, on_yes: None }
    }

    pub fn verdict(ending: &Ending) -> Self {
        let mut lines = vec![ending.reason.clone()];
        lines.extend(ending.verdict.iter().cloned());
        if let Some(earlier) = &ending.earlier {
            let saved = format!(
                "The saved model is a better one, by {} on an earlier branch:",
                earlier.algorithm
            );
            lines.push(Tone::Warning.says(saved));
            lines.extend(earlier.verdict.first().cloned());
        }
        Self::text("Verdict", lines)
    }

    pub fn removal(folders: Vec<PathBuf>) -> Self {
        let mut lines =
            vec![Tone::Warning.says("These folders go for good, with every file in them:")];
        lines.extend(folders.iter().map(|folder| Tone::Plain.says(folder.to_string_lossy())));
        Self::Text {
            title: "Remove?",
            lines,
            scroll: 0,
            on_yes: Some(Answer::Open(Pick::Remove(folders))),
        }
    }

    pub fn targets(file: &Path, columns: Vec<Choice>, guess: usize) -> Self {
        let item = |Choice { name, about }| {
            let fit =
                Pick::Fit { file: file.into(), target: name.clone(), question: Question::Usual };
            let on_tab = Some(Answer::AskAbout { file: file.into(), target: name.clone() });
            Item { on_tab, ..Item::new(name, about, Answer::Open(fit)) }
        };
        let menu =
            Menu::new("Which column is to be predicted?", columns.into_iter().map(item), guess);
        Self::Menu(
            menu.with_keys("enter trains · tab asks for classes, a forecast or a simulation"),
        )
    }

    pub fn questions(file: PathBuf, target: String) -> Self {
        let fit = |question| {
            Answer::Open(Pick::Fit { file: file.clone(), target: target.clone(), question })
        };
        let horizon = Answer::AskHorizon { file: file.clone(), target: target.clone() };
        let items = [
            Item::new("classes", "Each of its values is a label", fit(Question::Classes)),
            Item::new(
                "a number",
                "Predict its value from the other columns",
                fit(Question::Number),
            ),
            Item::new("a forecast", "The rows are a series: look some rows ahead", horizon),
            Item::new(
                "a simulation",
                "The rows are a system's record: run it from its inputs",
                fit(Question::Simulation),
            ),
        ];
        Self::Menu(Menu::new("What is asked of it?", items, 0))
    }

    pub fn horizon(file: PathBuf, target: String) -> Self {
        Self::Prompt(Prompt::new("Horizon", "How many rows to look ahead.", "12", move |text| {
            let horizon =
                text.parse().ok().filter(|&rows| rows > 0).ok_or("Give a whole number from 1.")?;
            let question = Question::Forecast { horizon };
            Ok(Answer::Open(Pick::Fit { file: file.clone(), target: target.clone(), question }))
        }))
    }

    pub fn algorithms(choices: &[Choice], present: &str) -> Self {
        let item =
            |own: &Choice| Item::new(&own.name, &own.about, Answer::Algorithm(own.name.clone()));
        let at = choices.iter().position(|choice| choice.name == present).unwrap_or(0);
        Self::Menu(Menu::new("Switch algorithm, keeping the weights", choices.iter().map(item), at))
    }

    pub fn value(Setting { knob, value, .. }: Setting) -> Self {
        let about = format!("{}: {}.", knob.help.trim_end_matches('.'), knob.allowed());
        let shown = knob.show(value);
        Self::Prompt(Prompt::new(
            knob.name.to_string(),
            about,
            shown.clone(),
            move |text| match knob.parse(text) {
                // What is shown is rounded, so taking it would be a change.
                _ if text == shown => Ok(Answer::Close),
                Ok(value) => Ok(Answer::Value(knob.name.to_string(), value)),
                Err(problem) => Err(problem.to_string()),
            },
        ))
    }

    /// For a part of the problem.
    pub fn field(field: Field, problem: &Problem, report: &Report) -> Self {
        let column = |at: usize| {
            let own = &report.columns[at];
            let about = format!("{}: {}", own.kind, own.detail);
            Item::new(&own.name, about, Answer::Edit(Edit::Target(own.name.clone())))
        };
        match field {
            Field::Inputs => {
                let items = possible_inputs(problem, report).into_iter().map(column);
                Self::Menu(Menu::new("Inputs", items, 0).with_ticks(problem.inputs.clone()))
            }
            Field::Target => {
                let items = (0..report.columns.len()).map(column);
                Self::Menu(Menu::new(
                    "Which column is to be predicted?",
                    items,
                    report.target.unwrap_or(0),
                ))
            }
            Field::Activation => {
                let names = Problem::ACTIVATIONS;
                let at = names.iter().position(|&name| Some(name) == problem.activation.as_deref());
                let items = names
                    .map(|name| Item::new(name, "", Answer::Edit(Edit::Activation(name.into()))));
                Self::Menu(Menu::new("Activation", items, at.unwrap_or(0)))
            }
            _ => {
                let now = field.value(problem, report).unwrap_or_default().replace("off", "0");
                let problem = problem.clone();
                let about = format!("{}.", field.help());
                Self::Prompt(Prompt::new(field.name(), about, now, move |text| {
                    field.parse(text, &problem).map(Answer::Edit)
                }))
            }
        }
    }

    pub fn file_name(suggestion: String) -> Self {
        let about = "A new scenario file, with the settings as they are now.";
        Self::Prompt(Prompt::new("Save as a preset", about, suggestion, |name| {
            Ok(Answer::SaveAs(name.into()))
        }))
    }

    pub fn formats(run: &Path) -> Self {
        let item = |(format, about): (&str, &str)| {
            Item::new(
                format,
                about,
                Answer::Open(Pick::Export { run: run.into(), format: format.into() }),
            )
        };
        Self::Menu(Menu::new("Export the model as", FORMATS.map(item), 0))
    }

    pub fn comparisons(run: &Path) -> Self {
        let item = |(name, vary): (&str, &str)| {
            Item::new(
                name,
                vary,
                Answer::Open(Pick::Compare { run: run.into(), vary: vary.into() }),
            )
        };
        Self::Menu(Menu::new("Race, from five starts each", COMPARISONS.map(item), 0))
    }

    /// The files that a run may be asked to predict.
    pub fn tables(run: &Path, files: Vec<PathBuf>) -> Self {
        let item = |file: PathBuf| {
            let name = file.to_string_lossy().into_owned();
            Item::new(name, "", Answer::Open(Pick::Predict { run: run.into(), file }))
        };
        let other = Item::new("another file", "Type its path", Answer::AskFile(run.into()));
        Self::Menu(Menu::new("Predict the rows of", files.into_iter().map(item).chain([other]), 0))
    }

    pub fn path_to_predict(run: PathBuf) -> Self {
        Self::Prompt(Prompt::new("Predict the rows of", "The path of a table.", "", move |path| {
            match path {
                "" => Ok(Answer::Close),
                _ => Ok(Answer::Open(Pick::Predict { run: run.clone(), file: path.into() })),
            }
        }))
    }
}
