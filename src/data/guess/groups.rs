//! Finds the column that tells which subject, specimen or machine a row is of.
//!
//! A net recognises a subject by its other inputs and recalls its answer, so a score on rows of
//! known subjects says nothing of new ones. Such a column is an identifier, which a column of many
//! labels need not be. Its values must show that; a name only lowers the bar.
//!
//! A name such as `patient_id` needs only values that repeat. One such as `region_id` needs over 20
//! values, or 5 that each lie in one block of rows or keep another column fixed. Under one such as
//! `subject`, numbers must count 1, 2, 3 and show such a sign; labels need only the sign, or to be
//! 10 or more. Any other column needs 10 labels such as `M01` with that sign, or one target for
//! each value, or much the same target and two measurements of its own.

use std::collections::HashSet;

use super::likeness::{Values, count_distinct};
use crate::data::cell::names::words;
use crate::data::column::hashes::{are_same, cell_keys, distinct_count, first_with_same};
use crate::data::column::kind::ColumnKind;
use crate::data::error::quoted;
use crate::data::resample::FEWEST_GROUPS;
use crate::data::schema::Schema;
use crate::data::table::Column;
use crate::data::{Note, Table, Task};
use crate::math::stats::range;

/// With fewer, a column that has no telling name is more likely a factor of the experiment.
const FEWEST_UNNAMED_GROUPS: usize = 10;
/// With no more than this, a column such as `region_id` holds the codes of categories.
const MOST_CODES: usize = 20;

const ID_WORDS: &[&str] = &["id", "ids", "uid", "uuid", "guid", "identifier", "mrn", "pid", "编号"];
const NUMBER_WORDS: &[&str] = &["no", "nr", "num", "number", "code", "name", "key", "serial"];
#[rustfmt::skip]
const SUBJECT_WORDS: &[&str] = &[
    "subject", "subj", "usubj", "rand", "patient", "participant", "person", "individual",
    "respondent", "donor", "child", "student", "user", "customer", "speaker", "player", "household",
    "animal", "mouse", "rat", "chick", "specimen", "sample", "batch", "lot", "wafer", "machine",
    "engine", "device", "unit", "battery", "cell", "well", "proband", "sujet", "paciente", "患者",
];

/// What a column's name suggests, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hint {
    Nothing,
    /// `battery`, which may as well be a measurement.
    Noun,
    /// `region_id`, which may be the code of a category.
    Id,
    /// `patient_id`, `Batch no.` or `ID`.
    SubjectId,
}

impl Hint {
    fn of(name: &str) -> Self {
        let mut words = words(name);
        // `RANDID` runs its words together, and `acid` is a word of its own.
        if let [only] = &words[..]
            && let Some(stem) = only.strip_suffix("id").filter(|stem| SUBJECT_WORDS.contains(stem))
        {
            words = vec![stem.into(), "id".into()];
        }
        let has = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
        let is_id = has(ID_WORDS);
        let is_numbered = is_id || has(NUMBER_WORDS) || name.contains('#');
        let mut others: Vec<&str> = words.iter().map(String::as_str).collect();
        others.retain(|word| !ID_WORDS.contains(word) && !NUMBER_WORDS.contains(word));
        match others[..] {
            [] if is_id => Self::SubjectId,
            [word] if SUBJECT_WORDS.contains(&word) && is_numbered => Self::SubjectId,
            [word] if SUBJECT_WORDS.contains(&word) => Self::Noun,
            _ if is_id => Self::Id,
            _ => Self::Nothing,
        }
    }
}

/// Whether a column is called as a subject's ID is.
pub fn is_named_as_subject(name: &str) -> bool {
    Hint::of(name) == Hint::SubjectId
}

/// The likeliest of `columns` to be the group; of two that are as likely, the one with the larger
/// groups. Otherwise, a note if one would have been but for having too few.
pub fn find_group(
    table: &Table,
    schema: &Schema,
    columns: &[usize],
) -> Result<usize, Option<Note>> {
    let candidates = columns.iter().filter_map(|&index| Candidate::of(table, schema, index));
    let (enough, too_few): (Vec<_>, Vec<_>) = candidates
        .filter(Candidate::is_identifier)
        .partition(|candidate| candidate.usable_groups() >= FEWEST_GROUPS);
    let best = enough.iter().min_by_key(|found| (std::cmp::Reverse(found.hint), found.groups));
    best.map(|found| found.index).ok_or_else(|| {
        Some(Note::warning(format!(
            "{} has too few groups with a target to hold any out, so the score is for new rows \
             of these same ones.",
            quoted(&too_few.first()?.column.name)
        )))
    })
}

/// Whether most rows of the `test` table are of groups that the main table's `column` has too.
pub fn shares_groups(column: &Column, test: &Table) -> bool {
    let Ok(found) = test.select("--test", std::slice::from_ref(&column.name)) else { return false };
    let known: HashSet<u64> = cell_keys(column).collect();
    2 * cell_keys(&test.columns[found[0]]).filter(|key| known.contains(key)).count() > test.rows()
}

/// A column of labels or whole numbers, some of which repeat.
struct Candidate<'a> {
    table: &'a Table,
    schema: &'a Schema,
    index: usize,
    column: &'a Column,
    hint: Hint,
    /// For each row, the first row of its group.
    firsts: Vec<u32>,
    groups: usize,
}

impl<'a> Candidate<'a> {
    fn of(table: &'a Table, schema: &'a Schema, index: usize) -> Option<Self> {
        let column = &table.columns[index];
        let hint = Hint::of(&column.name);
        let is_whole = || column.present_numbers().all(|number| number.fract() == 0.0);
        let may_be = match schema.columns[index].kind {
            ColumnKind::Empty | ColumnKind::Date => false,
            _ if column.has_words() => true,
            // This spares most columns of numbers their sorting.
            _ => is_whole() && (hint > Hint::Nothing || 2 * run_count(column) <= table.rows()),
        };
        if !may_be || 2 * column.filled() < table.rows() {
            return None;
        }
        let firsts = first_with_same(cell_keys(column));
        let groups = distinct_count(&firsts);
        let candidate = Self { table, schema, index, column, hint, firsts, groups };
        (2..column.filled()).contains(&groups).then_some(candidate)
    }

    fn is_identifier(&self) -> bool {
        let is_labelled = self.column.has_words();
        let is_many =
            self.groups >= FEWEST_UNNAMED_GROUPS && 3 * self.groups <= 2 * self.table.rows();
        let holds_together = || self.lies_in_blocks() || self.fixed_columns().next().is_some();
        match self.hint {
            Hint::SubjectId => true,
            Hint::Id => self.groups > MOST_CODES || (self.groups >= 5 && holds_together()),
            Hint::Noun if is_labelled => {
                self.groups >= FEWEST_UNNAMED_GROUPS || self.is_numbering() || holds_together()
            }
            Hint::Noun => self.is_numbering() && holds_together(),
            Hint::Nothing if !is_many => false,
            Hint::Nothing if is_labelled => {
                (self.is_numbering() && holds_together()) || self.can_be_recalled()
            }
            Hint::Nothing => self.is_numbering() && self.lies_in_blocks() && self.can_be_recalled(),
        }
    }

    /// The number of groups that have a row with its targets.
    fn usable_groups(&self) -> usize {
        let rows = self.table.rows_with(&[&self.schema.targets[..], &[self.index]].concat());
        HashSet::<u32>::from_iter(rows.into_iter().map(|row| self.firsts[row])).len()
    }

    fn lies_in_blocks(&self) -> bool {
        self.firsts.chunk_by(|a, b| a == b).count() == self.groups
    }

    /// Whether the values count the groups: 1, 2, 3 and so on, or `M01`, `M02`, `M03`.
    fn is_numbering(&self) -> bool {
        if self.column.has_words() {
            let stem = |word: &'a str| word.trim_end_matches(|c: char| c.is_ascii_digit());
            return self.column.words.windows(2).all(|pair| stem(&pair[0]) == stem(&pair[1]));
        }
        let (low, high) = range(&self.column.numbers);
        let is_year = (1900.0..2100.0).contains(&low);
        high - low < 1.5 * self.groups as f64 && !is_year
    }

    /// Whether a group has one target, or else has much the same target and two measurements of
    /// its own to be known by, as a subject has an age and a height.
    fn can_be_recalled(&self) -> bool {
        let Self { table, schema, .. } = *self;
        let (targets, traits): (Vec<usize>, Vec<usize>) =
            self.fixed_columns().partition(|column| schema.targets.contains(column));
        let is_telling = |&&column: &&usize| {
            2 * count_distinct(table.columns[column].present_numbers()) >= self.groups
        };
        let has_like_targets = || {
            let mut by_group = table.rows_with(&schema.targets);
            by_group.sort_by_key(|&row| self.firsts[row]);
            let are_classes = schema.task == Task::Classification;
            let likeness = |&target: &usize| {
                Values::of(&table.columns[target], are_classes).likeness(&by_group, 1)
            };
            schema.targets.iter().any(|target| likeness(target) > 0.4)
        };
        !targets.is_empty() || (traits.iter().filter(is_telling).count() >= 2 && has_like_targets())
    }

    /// The other columns that vary, but never within a group.
    fn fixed_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.table.columns.len()).filter(|&other| {
            let is_like = |row, first| are_same(&self.table.columns[other], [row, first]);
            let rows = 0..self.table.rows();
            let mut in_groups = rows.clone().filter(|&row| self.column.has(row));
            other != self.index
                && in_groups.all(|row| is_like(row, self.firsts[row] as usize))
                && !rows.into_iter().all(|row| is_like(row, 0))
        })
    }
}

/// The number of stretches of equal cells.
fn run_count(column: &Column) -> usize {
    let keys: Vec<u64> = cell_keys(column).collect();
    keys.chunk_by(|a, b| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_of_a_subject_of_some_id_or_of_nothing() {
        for name in ["ID", "Patient No.", "RANDID", "batch #", "cellID"] {
            assert_eq!(Hint::of(name), Hint::SubjectId, "{name}");
        }
        assert_eq!(Hint::of("region_id"), Hint::Id);
        assert_eq!(Hint::of("battery"), Hint::Noun);
        for name in ["acid", "patient age", "number"] {
            assert_eq!(Hint::of(name), Hint::Nothing, "{name}");
        }
    }
}
