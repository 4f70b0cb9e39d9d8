//! What was made of the data, in words: how it was read, each column's role, and what to beware of.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::error::quoted;
use super::kind::Kind;
use super::labels::Tally;
use super::roles::{Reason, Role, Roles};
use super::table::Column;
use super::{Codec, DataSpec, HeldOut, Input, Part, Table, Tables};
use crate::stats::{mean, standard_deviation};
use crate::text::{brief, clip, counted, printable, thousands};

/// All its text is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub facts: Vec<(String, String)>,
    pub columns: Vec<ColumnReport>,
    pub notes: Vec<Note>,
    pub target_guessed: bool,
    /// The place among `columns` of the first target.
    #[serde(default)]
    pub target: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnReport {
    pub name: String,
    /// `input`, `target`, `group` or `left out`.
    pub role: String,
    pub kind: String,
    /// The range or the labels and the count of missing cells, or why the column is left out.
    pub detail: String,
    /// Of an input or a target, over all the table's rows.
    #[serde(default)]
    pub statistics: Option<ColumnStatistics>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnStatistics {
    Numbers {
        present: usize,
        missing: usize,
        mean: f64,
        deviation: f64,
        least: f64,
        greatest: f64,
    },
    /// Each with its count.
    Labels {
        labels: Vec<(String, usize)>,
        missing: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The result may mislead unless the user acts on it.
    pub warning: bool,
    pub text: String,
}

impl Note {
    pub fn info(text: impl AsRef<str>) -> Self {
        Self { warning: false, text: printable(text.as_ref()) }
    }

    pub fn warning(text: impl AsRef<str>) -> Self {
        Self { warning: true, ..Self::info(text) }
    }
}

impl Report {
    pub(super) fn new(
        tables: &Tables,
        spec: &DataSpec,
        roles: &Roles,
        codec: &Codec,
        parts: &[Part; 3],
        held_out: &HeldOut,
        notes: Vec<Note>,
    ) -> Self {
        let table = &tables.main;
        let mut facts = table.facts.clone();
        let mut add = |name: &str, value: String| facts.push((name.into(), printable(&value)));
        add(
            "size",
            format!("{}, {}", counted(table.rows(), "row"), counted(table.columns.len(), "column")),
        );
        let task = match (codec.labels(), &codec.series) {
            (Some(labels), _) => format!("classification into {}", counted(labels.len(), "class")),
            (_, Some(series)) => series.task(),
            _ if spec.autoencode => "reproducing the inputs".into(),
            _ => codec.task().to_string(),
        };
        add("task", task);
        let [train, validation, test] = parts.each_ref().map(|part| thousands(part.rows() as u64));
        let own_file = if tables.test.is_some() { " (given apart)" } else { "" };
        if let Some((split, scale)) = spec.split.as_ref().zip(spec.scale) {
            add(
                "split",
                format!(
                    "{split}: {train} training, {validation} validation, {test} test{own_file}"
                ),
            );
            if held_out.rows > 0 {
                add("score", held_out.sentence());
            }
            let apart = spec.target_scale.filter(|&of_targets| of_targets != scale);
            add(
                "scaling",
                apart.map_or(scale.to_string(), |t| format!("inputs {scale}, targets {t}")),
            );
        }
        if let Some(pca) = &codec.pca {
            let (kept, all, share) =
                (pca.components.len(), pca.means.len(), 100.0 * pca.variance_kept);
            add("components", format!("{kept} of {all}, with {share:.1}% of the variance"));
        }
        let column = |i: usize| describe(&table.columns[i], roles.kinds[i], roles.roles[i], codec);
        let columns = (0..table.columns.len()).map(column).collect();
        Self {
            facts,
            columns,
            notes,
            target_guessed: roles.target_guessed,
            target: roles.targets.first().copied(),
        }
    }
}

fn describe(column: &Column, kind: Kind, role: Role, codec: &Codec) -> ColumnReport {
    let rows = column.numbers.len();
    let classes = codec.labels().filter(|_| role == Role::Target);
    let mut detail = match role {
        Role::LeftOut(reason) => reason.phrase().into(),
        _ if classes.is_none() && !column.has_words() => {
            let ends = [f64::min, f64::max].map(|end| column.present_numbers().reduce(end));
            ends.map(|end| end.map(brief).unwrap_or_default()).join(" to ")
        }
        _ => {
            let labels = Tally::of(column, 0..rows).labels();
            let counts = labels.names.iter().zip(labels.counts);
            few(&counts
                .map(|(name, count)| format!("{} ({count})", clip(name, 30)))
                .collect::<Vec<_>>())
        }
    };
    let missing = rows - column.filled();
    if missing > 0 && kind != Kind::Empty {
        detail += &format!("; {} missing", thousands(missing as u64));
    }
    let is_used = matches!(role, Role::Input { .. } | Role::Target);
    let is_category = codec
        .inputs
        .iter()
        .any(|input| matches!(input, Input::Category(own) if own.name == column.name));
    let statistics =
        is_used.then(|| ColumnStatistics::of(column, is_category || classes.is_some()));
    let role = match role {
        Role::Input { .. } => "input",
        Role::Target => "target",
        Role::LeftOut(Reason::Group) => "group",
        Role::LeftOut(_) => "left out",
    };
    let kind = classes.map_or(kind.describe(), |labels| counted(labels.len(), "class"));
    ColumnReport { name: printable(&column.name), role: role.into(), kind, detail, statistics }
}

impl ColumnStatistics {
    fn of(column: &Column, has_labels: bool) -> Self {
        let rows = column.numbers.len();
        let missing = rows - column.filled();
        if has_labels {
            let labels = Tally::of(column, 0..rows).labels();
            let names = labels.names.iter().map(|name| printable(name));
            return Self::Labels { labels: names.zip(labels.counts).collect(), missing };
        }

        let values: Vec<f64> = column.present_numbers().collect();

        Self::Numbers {
            present: values.len(),
            missing,
            mean: mean(values.iter().copied()),
            deviation: standard_deviation(&values),
            least: values.iter().copied().fold(f64::INFINITY, f64::min),

            greatest: values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        }
    }
}

/// The first few phrases, whole, and how many more there are.
pub(super) fn few(phrases: &[String]) -> String {
    match phrases.len() {
        ..=6 => phrases.join(", "),
        count => format!("{} and {} more", phrases[..5].join(", "), count - 5),
    }
}

/// The quoted names of the columns that were left out without the user's asking.
pub(super) fn by_reason(table: &Table, roles: &Roles) -> BTreeMap<Reason, Vec<String>> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for (column, role) in table.columns.iter().zip(&roles.roles) {
        match role {
            Role::LeftOut(
                Reason::Ignored | Reason::NotNamed | Reason::Split | Reason::Clock | Reason::Group,
            ) => {}
            Role::LeftOut(Reason::Empty) if column.unnamed => {}
            Role::LeftOut(reason) => names.entry(*reason).or_default().push(quoted(&column.name)),
            _ => {}
        }
    }
    names
}

pub(super) fn left_out(table: &Table, roles: &Roles) -> impl Iterator<Item = Note> {
    by_reason(table, roles).into_iter().map(|(reason, names)| {
        let way_back = match reason {
            Reason::Sibling => " To use such a column, add it to --target or --inputs.",
            Reason::Serial | Reason::MostlyEmpty => " To use such a column, list it in --inputs.",
            _ => "",
        };
        Note::info(format!("Left out {}: {}.{way_back}", few(&names), reason.phrase()))
    })
}
