//! Every decision about a table, each with its reason.
//!
//! A guess is made once. A run stores its [`Schema`], and whatever needs the data again applies
//! that, so a rule of `guess` or `read` may change without changing any stored run.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::column::kind::{ColumnKind, GivenKind};
use super::column::stamps::CalendarPart;
use super::error::{few, quoted};
use super::series::Keys;
use super::source::Reading;
use super::{DataError, Group, Note, Table, Weighing};

/// What was made of a table. Columns are given by their places, from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schema {
    /// It holds for as long as the file and this stay as they were.
    pub(super) question: Question,
    pub(super) file: Reading,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) test_file: Option<Reading>,
    pub(super) columns: Vec<ColumnUse>,
    /// In the order given. An autoencoder has none here: its targets follow from its inputs.
    pub(super) targets: Vec<usize>,
    pub(super) target_choice: TargetChoice,
    pub(super) task: Task,
    /// The clock and the records of a series.
    #[serde(default, skip_serializing_if = "Keys::is_empty")]
    pub(super) keys: Keys,
    pub(super) together: Together,
    /// By line, the column of a cell so far from the others that it must be a slip.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) outliers: BTreeMap<u32, usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) notes: Vec<Note>,
}

/// All that a spec says of the columns' uses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Question {
    pub target: Vec<String>,
    pub inputs: Vec<String>,
    pub ignore: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub kinds: BTreeMap<String, GivenKind>,
    pub task: Option<Task>,
    #[serde(with = "super::bare_option", skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    pub split_column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weighing: Option<Weighing>,
    pub is_split_by_time: bool,
    pub is_series: bool,
    pub autoencode: bool,
    pub keep_constants: bool,
    pub keep_outliers: bool,
}

/// What a column holds, and what it is used for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ColumnUse {
    pub name: String,
    pub kind: ColumnKind,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_kind_given: bool,
    /// Of an input of numbers: the net is told which cells are blank.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flags_blanks: bool,
    /// Of a calendar: the parts that are inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calendar: Vec<CalendarPart>,
    pub role: Role,
}

/// Why the targets are the targets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum TargetChoice {
    Given,
    /// The file calls them so.
    Called,
    /// It is the last column that could be one.
    Last,
}

/// The rows that are never parted by a split.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Together {
    Nothing,
    /// Those with the same inputs.
    Copies,
    /// Those with one value in this column. Format 2 took each blank in it for a group of its own.
    Group {
        column: usize,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        parts_blanks: bool,
    },
    /// Those of one stretch of a record, which is so many rows long.
    Stretches(usize),
    /// Near copies, which lie within this distance of one of them.
    Clusters(f64),
    /// Those of one moment, by these columns.
    Moment(Vec<usize>),
    /// Those that lie equally far through the records of a series.
    Series,
}

/// The kind of answer that a net is to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    Regression,
    Classification,
    /// No target: every usable column is an input.
    Clustering,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Regression => "regression",
            Self::Classification => "classification",
            Self::Clustering => "clustering",
        })
    }
}

impl FromStr for Task {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        let allowed = "regression, classification or clustering";
        [Self::Regression, Self::Classification, Self::Clustering]
            .into_iter()
            .find(|task| task.to_string().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| DataError::value("--task", text, allowed))
    }
}

/// What a column is to the net.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// `named` inputs were asked for, and are kept where others would be left out.
    Input {
        named: bool,
    },
    Target,
    LeftOut(Reason),
}

/// Why a column is left out. Notes list the reasons in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reason {
    Ignored,
    NotNamed,
    Split,
    Weights,
    Group,
    Record,
    Clock,
    Empty,
    MostlyEmpty,
    Constant,
    Serial,
    Date,
    Text,
    NotNumeric,
    Sibling,
    Withheld,
    Idle,
}

impl Reason {
    /// Whether it needs a note: the user did not ask for it, and no other note tells of it.
    pub(super) fn is_worth_telling(self) -> bool {
        use Reason::*;
        !matches!(self, Ignored | NotNamed | Split | Weights | Clock | Group)
    }

    /// Whether such a column might have told something of the target.
    pub(super) fn may_lose_information(self) -> bool {
        matches!(self, Self::MostlyEmpty | Self::Text | Self::NotNumeric | Self::Sibling)
    }

    /// The reason in words, to follow the column's name.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Ignored => "as asked",
            Self::NotNamed => "not among the inputs named",
            Self::Split => "gives the split",
            Self::Weights => "tells how much each row counts",
            Self::Group => "rows that share a value are held out together",
            Self::Record => "tells one record from another",
            Self::Clock => "gives the time order",
            Self::Empty => "empty",
            Self::MostlyEmpty => "mostly empty",
            Self::Constant => "the same in every training row",
            Self::Idle => "no bearing on the target was found",
            Self::Serial => "row numbers or IDs",
            Self::Date => "dates or times",
            Self::Text => "names or free text",
            Self::NotNumeric => "an autoencoder takes only numbers",
            Self::Withheld => "not in the run's copy of the data",
            Self::Sibling => "named like the target, so probably another result",
        }
    }
}

impl Schema {
    /// The columns whose role passes a test.
    pub(super) fn having(&self, test: impl Fn(Role) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&column| test(self.columns[column].role)).collect()
    }

    /// The columns that are inputs.
    pub(super) fn inputs(&self) -> Vec<usize> {
        self.having(|role| matches!(role, Role::Input { .. }))
    }

    /// Those by which rows are copies. Whether stamps are an input is decided after the split.
    pub(super) fn inputs_but_calendars(&self) -> Vec<usize> {
        let mut inputs = self.inputs();
        inputs.retain(|&at| {
            let ColumnUse { kind, role, .. } = self.columns[at];
            kind != ColumnKind::Calendar || role == Role::Input { named: true }
        });
        inputs
    }

    pub(super) fn numeric_inputs(&self) -> Vec<usize> {
        let mut inputs = self.inputs();
        inputs.retain(|&column| self.columns[column].kind.is_numeric());
        inputs
    }

    /// The column whose values are held out whole. A series has its records instead.
    pub(super) fn group(&self) -> Option<usize> {
        self.having(|role| role == Role::LeftOut(Reason::Group)).pop()
    }

    /// How the rows are weighed, and the place of the column that does it.
    pub(super) fn weighing(&self) -> Option<(Weighing, usize)> {
        let column = self.having(|role| role == Role::LeftOut(Reason::Weights)).pop()?;
        Some((self.question.weighing.as_ref()?.named(&self.columns[column].name), column))
    }

    pub(super) fn kinds(&self) -> Vec<ColumnKind> {
        self.columns.iter().map(|column| column.kind).collect()
    }

    pub(super) fn is_target_guessed(&self) -> bool {
        self.target_choice != TargetChoice::Given
    }

    /// Why a column has its role.
    pub(super) fn reason_for(&self, column: usize) -> &'static str {
        let ColumnUse { kind, role, is_kind_given, .. } = self.columns[column];
        match (role, self.target_choice) {
            (Role::LeftOut(reason), _) => reason.phrase(),
            (Role::Target, TargetChoice::Called) => "the file calls it so",
            (Role::Target, TargetChoice::Last) => "the last column that could be one",
            (Role::Target | Role::Input { named: true }, _) => "as asked",
            _ if is_kind_given => "as asked",
            _ if kind == ColumnKind::Calendar => "its calendar helps on held-out rows",
            _ if kind == ColumnKind::Log => "numbers that span decades",
            _ if kind.is_numeric() => "numbers that vary",
            _ => "labels that repeat",
        }
    }

    pub(super) fn assign(&mut self, columns: &[usize], role: Role) {
        for &column in columns {
            self.columns[column].role = role;
        }
    }

    /// Refuses one that was edited so that it no longer describes the table.
    pub(super) fn check(&self, table: &Table) -> Result<(), DataError> {
        let tied = match &self.together {
            Together::Group { column, .. } => std::slice::from_ref(column),
            Together::Moment(clock) => clock,
            _ => &[],
        };
        let listed = [&self.targets, &self.keys.clock, &self.keys.record, tied].concat();
        let mut mentioned = listed.iter().chain(self.outliers.values());
        let is_sound = self.columns.len() == table.columns.len()
            && mentioned.all(|&column| column < table.columns.len())
            && self.targets.iter().all(|&target| !table.columns[target].is_empty())
            && self.having(|role| role == Role::Target).len() == self.targets.len()
            && (self.task != Task::Classification || self.targets.len() == 1)
            && self.question.is_series == (self.together == Together::Series)
            && self.question.task.is_none_or(|task| task == self.task || self.question.autoencode)
            && ![Together::Moment(Vec::new()), Together::Stretches(0)].contains(&self.together);
        if is_sound {
            return Ok(());
        }
        let way_out = "delete `schema` from the scenario, and it is worked out again";
        Err(DataError::content(table.name(), "the scenario's schema does not fit it", way_out))
    }

    /// The quoted names of the columns that were left out without the user's asking.
    pub(super) fn left_out_unasked(&self, table: &Table) -> BTreeMap<Reason, Vec<String>> {
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for (column, ColumnUse { role, .. }) in table.columns.iter().zip(&self.columns) {
            let Role::LeftOut(reason) = *role else { continue };
            let is_blank = reason == Reason::Empty && column.unnamed;
            if reason.is_worth_telling() && !is_blank {
                names.entry(reason).or_default().push(quoted(&column.name));
            }
        }
        names
    }

    /// A note for each reason that columns were left out for, unasked.
    pub(super) fn left_out_notes(&self, table: &Table) -> impl Iterator<Item = Note> {
        self.left_out_unasked(table).into_iter().map(|(reason, names)| {
            let way_back = match reason {
                Reason::Sibling => " To use such a column, add it to --target or --inputs.",
                Reason::Date => " For the hour, weekday and season, give --as COLUMN=calendar.",
                Reason::Serial | Reason::MostlyEmpty | Reason::Idle => {
                    " To use such a column, list it in --inputs."
                }
                _ => "",
            };
            let text = format!("Left out {}: {}.{way_back}", few(&names), reason.phrase());
            if reason.may_lose_information() { Note::omission(text) } else { Note::info(text) }
        })
    }
}
