//! Each menu, prompt and text that the dashboard can open.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::menu::{Item, Menu};
use super::prompt::Prompt;
use super::{Overlay, Reply};
use crate::model::explore::{Explorer, InputPoint};
use crate::run::protocol::{
    Activation, Choice, ColumnReport, DataReport, Edit, Ending, Line, OptionValues, ShownRole, Tone,
};
use crate::setting::{SettingValue, Step};
use crate::show::tui::action::{Action, View};
use crate::show::tui::catalog::Request;
use crate::show::tui::keys;
use crate::show::tui::run::{Field, possible_inputs};
use crate::text::{clip, listed};

const WHICH_TARGET: &str = "Which column is to be predicted?";

/// One of each family, for those who do not know the rest by name.
const COMMON_ALGORITHMS: [&str; 6] = ["br", "lm", "lbfgs", "adam", "sgd", "gdm"];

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

fn train<const N: usize>(file: &Path, options: [&Edit; N]) -> Reply {
    Reply::Open(Request::Train { source: file.into(), options: options.map(Edit::clone).into() })
}

fn algorithm_items(choices: &[Choice]) -> Vec<Item> {
    let item =
        |Choice { name, about }: &Choice| Item::new(name, about, Reply::Algorithm(name.clone()));
    choices.iter().map(item).collect()
}

fn algorithm_menu(items: Vec<Item>, present: &str) -> Overlay {
    let mut listed = items.iter().filter(|item| !item.is_tucked_away);
    let at = listed.position(|item| item.choice.name == present).unwrap_or(0);
    Overlay::Menu(Menu::new("Switch algorithm, keeping the weights", items, at))
}

impl Overlay {
    /// The keys of a view.
    pub fn help(view: View) -> Self {
        Self::Help { view, scroll: 0 }
    }

    /// Every action of the screen that has this view, with its key, and then the `fields` of its
    /// settings. It opens on the `last` that was taken, so that Enter repeats that.
    pub fn actions(view: View, fields: Vec<Field>, last: Option<Action>) -> Self {
        let views = if view.is_of_a_run() { &View::OF_A_RUN[..] } else { &[] };
        let mut items = Vec::new();
        let mut chosen = 0;
        for binding in keys::bindings() {
            let Some(&view) = [view].iter().chain(views).find(|&&view| binding.applies_in(view))
            else {
                continue;
            };
            for (action, key) in binding.actions() {
                use Action::{Across, NextView, Open, Scroll};
                if matches!(action, Scroll(_) | Across(_) | Open | NextView(_) | Action::Menu) {
                    continue;
                }
                if last == Some(action) {
                    chosen = items.len();
                }
                let name = match action.variant() {
                    Some(variant) => format!("{}: {variant}", binding.help),
                    None => binding.help.into(),
                };
                items.push(Item::new(name, key, Reply::Perform(action, view)));
            }
        }
        let set =
            |field: Field| Item::new(format!("set {}", field.name()), "", Reply::Field(field));
        items.extend(fields.into_iter().map(set));
        Self::Menu(Menu::new("Do", items, chosen))
    }

    /// Lines that any key closes.
    pub fn text(title: &'static str, lines: Vec<Line>) -> Self {
        Self::Text { title, lines, scroll: 0, on_yes: None }
    }

    /// The whole verdict.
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

    /// Asks before folders are removed.
    pub fn removal(folders: Vec<PathBuf>) -> Self {
        let mut lines =
            vec![Tone::Warning.says("All that nntop wrote in these folders goes for good:")];
        lines.extend(folders.iter().map(|folder| Tone::Plain.says(folder.to_string_lossy())));
        let on_yes = Some(Reply::Open(Request::Remove(folders)));
        Self::Text { title: "Remove?", lines, scroll: 0, on_yes }
    }

    /// Asks which of a table's columns to train for.
    pub fn targets(file: &Path, columns: Vec<Choice>, guess: usize) -> Self {
        let item = |Choice { name, about }| {
            let source = file.to_owned();
            let target = Edit::new("target", &name);
            let train = train(&source, [&target]);
            let on_tab = Some(Reply::ask(move || Self::questions(&source, &target)));
            Item { on_tab, ..Item::new(name, about, train) }
        };
        let menu = Menu::new(WHICH_TARGET, columns.into_iter().map(item), guess);
        let keys = "enter trains · tab asks for classes, a forecast or a simulation";
        Self::Menu(menu.with_keys(keys))
    }

    /// Asks what kind of answer is wanted for a target.
    fn questions(file: &Path, target: &Edit) -> Self {
        let fit = |option, text| train(file, [target, &Edit::new(option, text)]);
        let (source, column) = (file.to_owned(), target.clone());
        let horizon = Reply::ask(move || Self::horizon(source.clone(), column.clone()));
        let items = [
            Item::new("classes", "Each of its values is a label", fit("task", "classification")),
            Item::new(
                "a number",
                "Predict its value from the other columns",
                fit("task", "regression"),
            ),
            Item::new("a forecast", "The rows are a series: look some rows ahead", horizon),
            Item::new(
                "a simulation",
                "The rows are a system's record: run it from its inputs",
                fit("simulate", "yes"),
            ),
        ];
        Self::Menu(Menu::new("What is asked of it?", items, 0))
    }

    /// Asks how far to forecast.
    fn horizon(file: PathBuf, target: Edit) -> Self {
        Self::Prompt(Prompt::new("Horizon", "How many rows to look ahead.", "12", move |text| {
            let rows: NonZeroUsize = text.parse().map_err(|_| "Give a whole number from 1.")?;
            Ok(train(&file, [&target, &Edit::new("horizon", rows)]))
        }))
    }

    /// Asks which algorithm to switch to. The common ones and the `present` one are listed, and
    /// typing finds any.
    pub fn algorithms(choices: &[Choice], present: &str) -> Self {
        let is_few = choices.len() <= COMMON_ALGORITHMS.len();
        let is_listed = |name: &str| is_few || name == present || COMMON_ALGORITHMS.contains(&name);
        let mut items = algorithm_items(choices);
        for item in &mut items {
            item.is_tucked_away = !is_listed(&item.choice.name);
        }
        let others = items.iter().filter(|item| item.is_tucked_away).count();
        if others > 0 {
            let (choices, present) = (choices.to_vec(), present.to_owned());
            let all = Reply::ask(move || algorithm_menu(algorithm_items(&choices), &present));
            items.push(Item::new("more", format!("{others} others"), all));
        }
        algorithm_menu(items, present)
    }

    /// Asks for a setting's value.
    pub fn value(SettingValue { setting, value, .. }: SettingValue) -> Self {
        let title = setting.name.to_string();
        if setting.step == Step::Word {
            let item = |(value, word)| Item::new(word, "", Reply::Value(title.clone(), value));
            return Self::Menu(Menu::new("Choose", setting.words().map(item), value as usize));
        }
        let about = format!("{}: {}.", setting.help.trim_end_matches('.'), setting.allowed());
        let shown = setting.show(value);
        Self::Prompt(Prompt::new(title, about, shown.clone(), move |text| {
            // What is shown is rounded, so taking it would be a change.
            if text == shown {
                return Ok(Reply::Close);
            }
            let value = setting.parse(text).map_err(|problem| problem.to_string())?;
            Ok(Reply::Value(setting.name.to_string(), value))
        }))
    }

    /// Asks for the value of an option.
    pub fn field(field: Field, options: &OptionValues, report: &DataReport) -> Self {
        let column = |at: usize| {
            let column = &report.columns[at];
            let about = format!("{}: {}", column.kind, column.detail);
            Item::new(&column.name, about, Reply::Edit(Edit::new("target", &column.name)))
        };
        match field {
            Field::Inputs => {
                let items = possible_inputs(options, report).into_iter().map(column);
                Self::Menu(
                    Menu::new("Inputs", items, 0).with_ticks(options.texts("inputs").to_vec()),
                )
            }
            Field::Target => {
                let items = (0..report.columns.len()).map(column);
                Self::Menu(Menu::new(WHICH_TARGET, items, report.target.unwrap_or(0)))
            }
            Field::Activation => {
                let names = Activation::FOR_HIDDEN.map(|known| known.to_string());
                let at = names.iter().position(|name| Some(&**name) == options.text("activation"));
                let items = names
                    .map(|name| Item::new(&name, "", Reply::Edit(Edit::new("activation", &name))));
                Self::Menu(Menu::new("Activation", items, at.unwrap_or(0)))
            }
            _ => {
                let now = field.value(options, report).unwrap_or_default().replace("off", "0");
                let options = options.clone();
                let about = format!("{}.", field.help());
                Self::Prompt(Prompt::new(field.name().to_owned(), about, now, move |text| {
                    field.parse(text, &options).map(Reply::Edit)
                }))
            }
        }
    }

    /// Asks what else a column is to be.
    pub fn column(column: &ColumnReport, options: &OptionValues) -> Self {
        let name = &column.name;
        let mut others = options.texts("inputs").to_vec();
        others.retain(|input| input != name);
        let with_it = [&others[..], std::slice::from_ref(name)].concat();
        let kind = |kind: &str| Edit::new("as", format!("{name}={kind}"));
        let roles = [
            (ShownRole::Input, "the net predicts from it", Edit::list("inputs", with_it)),
            (ShownRole::Target, "the net predicts it", Edit::new("target", name)),
            (
                ShownRole::Group,
                "rows that share a value are held out together",
                Edit::new("group", name),
            ),
            (ShownRole::LeftOut, "the net does not get it", Edit::list("inputs", others)),
        ];
        let is_open = |role: ShownRole| match column.role {
            // Another column must become the target first.
            ShownRole::Target => false,
            ShownRole::Group => matches!(role, ShownRole::Input | ShownRole::Target),
            present => role != present,
        };
        let roles = roles.into_iter().filter(|(role, ..)| is_open(*role));
        let roles = roles.map(|(role, about, edit)| (role.name(), about, edit));
        let kinds = [
            ("number", "its values are amounts", kind("number")),
            ("category", "its values are labels, in no order", kind("category")),
            ("log", "its values vary by factors", kind("log")),
            ("count", "it counts things or events", kind("count")),
            ("angle", "degrees, which come round again at 360", kind("angle")),
            ("calendar", "its stamps tell the hour, weekday and season", kind("calendar")),
        ];
        let items =
            roles.chain(kinds).map(|(name, about, edit)| Item::new(name, about, Reply::Edit(edit)));
        Self::Menu(Menu::new("Try this column as", items, 0))
    }

    /// Asks what to call a saved scenario.
    pub fn file_name(suggestion: String) -> Self {
        let about = "A new scenario file, with the settings as they are now.";
        Self::Prompt(Prompt::new("Save as a scenario", about, suggestion, |name| {
            Ok(Reply::SaveAs(name.into()))
        }))
    }

    /// Asks what to export a run's model as.
    pub fn formats(run: &Path) -> Self {
        let item = |(format, about): (&str, &str)| {
            let export = Request::Export { run: run.into(), format: format.into() };
            Item::new(format, about, Reply::Open(export))
        };
        Self::Menu(Menu::new("Export the model as", FORMATS.map(item), 0))
    }

    /// Asks what to vary in a race.
    pub fn comparisons(run: &Path) -> Self {
        let item = |(name, vary): (&str, &str)| {
            let compare = Request::Compare { run: run.into(), vary: vary.into() };
            Item::new(name, vary, Reply::Open(compare))
        };
        Self::Menu(Menu::new("Race, from five starts each", COMPARISONS.map(item), 0))
    }

    /// Asks which file a run is to predict.
    pub fn tables(run: &Path, files: Vec<PathBuf>) -> Self {
        let item = |file: PathBuf| {
            let name = file.to_string_lossy().into_owned();
            Item::new(name, "", Reply::Open(Request::Predict { run: run.into(), file }))
        };
        let folder = run.to_owned();
        let ask = Reply::ask(move || Self::path_to_predict(folder.clone()));
        let other = Item::new("another file", "Type its path", ask);
        Self::Menu(Menu::new("Predict the rows of", files.into_iter().map(item).chain([other]), 0))
    }

    /// Asks for the path of that file, if it lies elsewhere.
    fn path_to_predict(run: PathBuf) -> Self {
        Self::Prompt(Prompt::new("Predict the rows of", "The path of a table.", "", move |path| {
            match path {
                "" => Ok(Reply::Close),
                _ => Ok(Reply::Open(Request::Predict { run: run.clone(), file: path.into() })),
            }
        }))
    }
}

impl Overlay {
    /// Asks for the value of one input at the point.
    pub fn input_value(explorer: Arc<Explorer>, input: usize, point: &InputPoint) -> Self {
        let factor = &explorer.factors[input];
        let about = if factor.is_number() {
            format!(
                "The training rows had {} to {}.",
                factor.shown(factor.low),
                factor.shown(factor.high)
            )
        } else {
            format!("One of {}.", listed(&factor.labels, 12))
        };
        let title = clip(&factor.name, 40);
        let present = factor.shown(point[input]);
        let read = move |text: &str| {
            explorer.factors[input].read(text).map(Reply::Input).map_err(|error| error.to_string())
        };
        Self::Prompt(Prompt::new(title, about, present, read))
    }

    /// Asks for the line of a row. The explorer must have rows.
    pub fn row(explorer: Arc<Explorer>) -> Self {
        let first = explorer.rows[0].line;
        let read = move |text: &str| {
            let line =
                text.parse().ok().filter(|&line| explorer.rows.iter().any(|row| row.line == line));
            line.map(Reply::Row).ok_or_else(|| "No row that is at hand lies on that line.".into())
        };
        let about = "Its line in the data file.";
        Self::Prompt(Prompt::new("Go to a row", about, first.to_string(), read))
    }
}
