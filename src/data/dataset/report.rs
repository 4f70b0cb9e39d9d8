//! What was made of the data, in words: how it was read, each column's role, and what to beware of.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::column::kind::ColumnKind;
use crate::data::column::labels::Tally;
use crate::data::column::moments::Moments;
use crate::data::error::few;
use crate::data::schema::{ColumnUse, Reason, Role, Schema};
use crate::data::table::Column;
use crate::data::{Codec, DataSpec, HeldOut, Note, Part, SplitBy, Table, Tables};
use crate::math::stats::{evenly, range};
use crate::text::{brief, clip, counted, percent, printable, thousands};

const FIRST_ROWS: usize = 5;
const BINS: usize = 12;

/// What `nntop inspect` shows. All its text is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataReport {
    /// Named facts of the whole table, such as its format, size and split.
    pub facts: Vec<(String, String)>,
    pub columns: Vec<ColumnReport>,
    pub notes: Vec<Note>,
    /// Nobody named the target.
    pub target_guessed: bool,
    /// The place among `columns` of the first target.
    #[serde(default)]
    pub target: Option<usize>,
}

/// One column of the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnReport {
    pub name: String,
    pub role: ShownRole,
    /// What it holds, such as `number` or `3 categories`.
    pub kind: String,
    /// The range or the labels and the count of missing cells, or why the column is left out.
    pub detail: String,
    /// Why it has its role.
    pub reason: String,
    /// Its cells in the first few rows.
    pub first_cells: Vec<String>,
    /// How many of its numbers lie in each of some equal steps, or have each of its first labels.
    pub histogram: Vec<usize>,
    /// Of an input or a target, over all the table's rows.
    #[serde(default)]
    pub statistics: Option<ColumnStatistics>,
}

/// What a column is used for, without the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ShownRole {
    Input,
    Target,
    Group,
    #[serde(rename = "left out")]
    LeftOut,
}

impl ShownRole {
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Target => "target",
            Self::Group => "group",
            Self::LeftOut => "left out",
        }
    }
}

/// The figures that a paper's table of variables gives for a column.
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

impl DataReport {
    /// Describes a dataset from the pieces that it is about to be made of.
    pub(super) fn new(
        tables: &Tables,
        spec: &DataSpec,
        schema: &Schema,
        codec: &Codec,
        parts: &[Part; 3],
        held_out: &HeldOut,
        notes: Vec<Note>,
    ) -> Self {
        let table = &tables.main;
        let mut facts = facts_of(table);
        let mut add = |name: &str, value: String| facts.push((name.into(), printable(&value)));
        add("task", task_phrase(codec, spec));
        if let Some((split, scale)) = spec.split.as_ref().zip(spec.scale) {
            let [train, validation, test] =
                parts.each_ref().map(|part| thousands(part.rows() as u64));
            let own_file = if tables.test.is_some() { " (given apart)" } else { "" };
            let sizes = format!("{train} training, {validation} validation, {test} test");
            add("split", format!("{split}: {sizes}{own_file}"));
            if held_out.rows > 0 {
                add("score", held_out.sentence());
            } else if held_out.by != SplitBy::None {
                add("score", held_out.sentence_on_folds());
                if held_out.all_groups > 0 {
                    add("groups", thousands(held_out.all_groups as u64));
                }
            }
            match spec.target_scale.filter(|&of_targets| of_targets != scale) {
                Some(of_targets) => add("scaling", format!("inputs {scale}, targets {of_targets}")),
                None => add("scaling", scale.to_string()),
            }
        }
        if let Some(pca) = &codec.pca {
            let kept = pca.components.len();
            let all = pca.means.len();
            let share = percent(pca.variance_kept);
            add("components", format!("{kept} of {all}, with {share} of the variance"));
        }

        let column = |at: usize| ColumnReport::of(table, at, schema, Some(codec));
        Self {
            facts,
            columns: (0..table.columns.len()).into_par_iter().map(column).collect(),
            notes,
            target_guessed: schema.is_target_guessed(),
            target: schema.targets.first().copied(),
        }
    }

    /// Describes a table that cannot be trained on, as far as anything could be made of it.
    pub fn of_table(table: &Table, spec: &DataSpec) -> Self {
        let schema =
            Schema::guess(table, None, spec).unwrap_or_else(|_| Schema::undecided(table, spec));
        let column = |at: usize| ColumnReport::of(table, at, &schema, None);
        Self {
            facts: facts_of(table),
            columns: (0..table.columns.len()).into_par_iter().map(column).collect(),
            notes: [&table.reading.notes[..], &schema.notes].concat(),
            target_guessed: schema.is_target_guessed(),
            target: schema.targets.first().copied(),
        }
    }
}

fn facts_of(table: &Table) -> Vec<(String, String)> {
    let size =
        format!("{}, {}", counted(table.rows(), "row"), counted(table.columns.len(), "column"));
    [&table.reading.facts[..], &[("size".into(), size)]].concat()
}

fn task_phrase(codec: &Codec, spec: &DataSpec) -> String {
    match (codec.labels(), &codec.series) {
        (Some(labels), _) => format!("classification into {}", counted(labels.len(), "class")),
        (_, Some(series)) => series.task(),
        _ if spec.autoencode => "reproducing the inputs".into(),
        _ => codec.task().to_string(),
    }
}

impl ColumnReport {
    fn of(table: &Table, at: usize, schema: &Schema, codec: Option<&Codec>) -> Self {
        let column = &table.columns[at];
        let ColumnUse { kind, role, .. } = schema.columns[at];
        let classes = codec.and_then(Codec::labels).filter(|_| role == Role::Target);
        let missing = column.numbers.len() - column.filled();
        let has_labels = classes.is_some() || (!kind.is_numeric() && column.has_words());
        let statistics = match role {
            Role::LeftOut(_) => None,
            _ if kind == ColumnKind::Calendar => None,
            _ if matches!(kind, ColumnKind::ManyLabels(_)) => {
                Some(ColumnStatistics::of_commonest(column, missing))
            }
            _ if has_labels || matches!(kind, ColumnKind::Categories(_)) => {
                Some(ColumnStatistics::of_labels(column, missing))
            }
            _ => Some(ColumnStatistics::of_numbers(column, missing)),
        };
        let histogram = match &statistics {
            Some(ColumnStatistics::Labels { labels, .. }) => {
                labels.iter().take(BINS).map(|(_, count)| *count).collect()
            }
            _ => histogram(&column.numbers),
        };
        let mut detail = match role {
            Role::LeftOut(reason) => reason.phrase().into(),
            _ if kind == ColumnKind::Calendar => schema.columns[at].calendar_phrase(),
            _ if let (ColumnKind::ManyLabels(_), Some(ColumnStatistics::Labels { labels, .. })) =
                (kind, &statistics) =>
            {
                let labels = labels.iter().take(3).cloned().collect();
                format!("{} and rarer ones", ColumnStatistics::Labels { labels, missing }.phrase())
            }
            _ => statistics.as_ref().map(ColumnStatistics::phrase).unwrap_or_default(),
        };
        if missing > 0 && kind != ColumnKind::Empty {
            detail += &format!("; {} missing", thousands(missing as u64));
        }
        let role = match role {
            Role::Input { .. } => ShownRole::Input,
            Role::Target => ShownRole::Target,
            Role::LeftOut(Reason::Group) => ShownRole::Group,
            Role::LeftOut(_) => ShownRole::LeftOut,
        };
        let kind = classes.map_or(kind.describe(), |labels| counted(labels.len(), "class"));
        let cell = |row: usize| printable(&clip(&column.text(row), 24));
        Self {
            name: printable(&column.name),
            role,
            kind,
            detail,
            reason: schema.reason_for(at).into(),
            first_cells: (0..table.rows().min(FIRST_ROWS)).map(cell).collect(),
            histogram,
            statistics,
        }
    }
}

/// Empty if there are no numbers, or all are the same.
fn histogram(numbers: &[f64]) -> Vec<usize> {
    let sample =
        || evenly(numbers.len(), 10_000).map(|row| numbers[row]).filter(|value| !value.is_nan());
    let (least, greatest) = range(sample());
    if least >= greatest {
        return Vec::new();
    }
    let mut counts = vec![0; BINS];
    for value in sample() {
        counts[(((value - least) / (greatest - least) * BINS as f64) as usize).min(BINS - 1)] += 1;
    }
    counts
}

impl ColumnStatistics {
    fn of_labels(column: &Column, missing: usize) -> Self {
        let labels = column.labels();
        let names = labels.names.iter().map(|name| printable(name));
        Self::Labels { labels: names.zip(labels.counts).collect(), missing }
    }

    /// Of many labels, just the commonest.
    fn of_commonest(column: &Column, missing: usize) -> Self {
        let all = Tally::of_many(column, 0..column.numbers.len()).labels();
        let mut labels =
            Vec::from_iter(all.names.iter().map(|name| printable(name)).zip(all.counts));
        labels.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        labels.truncate(BINS);
        Self::Labels { labels, missing }
    }

    fn of_numbers(column: &Column, missing: usize) -> Self {
        let present = column.present_numbers().count();
        let moments = Moments::of_column(&column.numbers);
        let figures = moments.map(|all| [all.mean, all.deviation, all.min, all.max]);
        let [mean, deviation, least, greatest] = figures.unwrap_or([f64::NAN; 4]);
        Self::Numbers { present, missing, mean, deviation, least, greatest }
    }

    /// The range, or the first few labels with their counts.
    fn phrase(&self) -> String {
        match self {
            Self::Numbers { least, greatest, .. } => {
                format!("{} to {}", brief(*least), brief(*greatest))
            }
            Self::Labels { labels, .. } => {
                let each =
                    labels.iter().map(|(name, count)| format!("{} ({count})", clip(name, 30)));
                few(&Vec::from_iter(each))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_columns_figures_pass_over_its_missing_cells() {
        let column = Column::of_numbers("x".into(), vec![5.0, f64::NAN, 1.0, 3.0]);
        let expected = ColumnStatistics::Numbers {
            present: 3,
            missing: 1,
            mean: 3.0,
            deviation: 2.0,
            least: 1.0,
            greatest: 5.0,
        };
        assert_eq!(ColumnStatistics::of_numbers(&column, 1), expected);
        assert_eq!(expected.phrase(), "1 to 5");
    }
}
