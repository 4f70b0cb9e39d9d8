//! Finds the column that tells which subject, specimen or machine a row is of.
//!
//! A net recognises a subject by its other inputs and recalls its answer, so a score on rows of
//! known subjects says nothing of new ones. The column is told by its name, or in any language by
//! how it behaves.

use std::collections::HashSet;

use crate::data::cell::names::words;
use crate::data::column::hashes::{cell_keys, distinct_count, first_with_same};
use crate::data::column::kind::ColumnKind;
use crate::data::error::quoted;
use crate::data::resample::group_keys;
use crate::data::table::Column;
use crate::data::{Note, Table};

/// With fewer, a column is more likely a factor of the experiment than a sample of subjects.
const FEWEST_GROUPS: usize = 5;
/// The same, where the name says nothing.
const FEWEST_UNNAMED_GROUPS: usize = 10;
/// With no more than this, a column such as `region_id` holds the codes of categories.
const MOST_CODES: usize = 20;

const TIME_WORDS: &[&str] = &["year", "month", "week", "day", "hour", "time", "period", "age"];

/// The likeliest of `candidates` to be the group; of two that are as likely, the one with the
/// larger groups.
pub fn find_group(
    table: &Table,
    kinds: &[ColumnKind],
    candidates: &[usize],
    targets: &[usize],
    notes: &mut Vec<Note>,
) -> Option<usize> {
    let mut found = Vec::new();
    let mut too_few = None;
    for &index in candidates {
        let Some(candidate) = Candidate::of(table, index, kinds[index]) else { continue };
        let groups = candidate.groups;
        let called = evidence_of_name(&candidate.column.name);
        match called {
            Some(Certainty::CalledSubject) if groups < FEWEST_GROUPS => too_few = Some(candidate),
            Some(Certainty::CalledSubject) => found.push((Certainty::CalledSubject, groups, index)),
            Some(evidence) if groups > MOST_CODES => found.push((evidence, groups, index)),
            _ if candidate.behaves_like_an_id(called.is_some(), targets) => {
                found.push((called.unwrap_or(Certainty::Behaviour), groups, index));
            }
            _ => {}
        }
    }
    let best = found
        .into_iter()
        .min_by_key(|&(evidence, groups, _)| (std::cmp::Reverse(evidence), groups));
    if let (None, Some(candidate)) = (best, too_few) {
        notes.push(Note::warning(format!(
            "{} has only {} values, too few groups to hold any out, so the score is for new rows \
             of these same ones. Name it with --group to hold one out all the same.",
            quoted(&candidate.column.name),
            candidate.groups
        )));
    }
    best.map(|(.., index)| index)
}

/// A column of labels or whole numbers, some of which repeat.
struct Candidate<'a> {
    table: &'a Table,
    index: usize,
    column: &'a Column,
    kind: ColumnKind,
    /// For each row, the first row of its group.
    firsts: Vec<u32>,
    groups: usize,
}

impl<'a> Candidate<'a> {
    fn of(table: &'a Table, index: usize, kind: ColumnKind) -> Option<Self> {
        let column = &table.columns[index];
        let is_named = evidence_of_name(&column.name).is_some();
        let is_whole = || column.present_numbers().all(|number| number.fract() == 0.0);
        let may_be = match kind {
            ColumnKind::Empty | ColumnKind::Date => false,
            _ if column.has_words() => true,
            // An unnamed number is suspected only where equal values lie together.
            _ => is_whole() && (is_named || 2 * run_count(column) <= table.rows()),
        };
        if !may_be || 2 * column.filled() < table.rows() {
            return None;
        }
        let firsts = first_with_same(group_keys(column));
        let groups = distinct_count(&firsts);
        if groups < 2 || groups == table.rows() {
            return None;
        }
        Some(Self { table, index, column, kind, firsts, groups })
    }

    /// Whether it has many small groups, which lie together or keep other columns fixed.
    fn behaves_like_an_id(&self, is_called_id: bool, targets: &[usize]) -> bool {
        let fewest = if is_called_id { FEWEST_GROUPS } else { FEWEST_UNNAMED_GROUPS };
        let rows = self.table.rows();
        if self.groups < fewest || 4 * self.largest_group() > rows || 3 * self.groups > 2 * rows {
            return false;
        }
        // Names that are no input in any case cost nothing to respect.
        if self.kind == ColumnKind::Text {
            return true;
        }
        let is_labelled = self.column.has_words();
        if !is_labelled && !is_called_id && !self.is_a_numbering() {
            return false;
        }
        let others = (0..self.table.columns.len()).filter(|&other| other != self.index);
        let (fixed_targets, fixed_traits): (Vec<usize>, Vec<usize>) =
            others.filter(|&other| self.fixes(other)).partition(|other| targets.contains(other));
        if is_called_id || (is_labelled && self.is_a_numbered_label()) {
            let lies_together = run_count(self.column) == self.groups;
            return lies_together || fixed_targets.len() + fixed_traits.len() > 0;
        }
        !fixed_targets.is_empty() || fixed_traits.len() >= 2
    }

    fn largest_group(&self) -> usize {
        let mut sizes = vec![0; self.firsts.len()];
        for &first in &self.firsts {
            sizes[first as usize] += 1;
        }
        sizes.into_iter().max().unwrap_or(0)
    }

    /// Whether the values are 1, 2, 3 and so on, each in one block, and not a time.
    fn is_a_numbering(&self) -> bool {
        let low = self.column.present_numbers().reduce(f64::min);
        let high = self.column.present_numbers().reduce(f64::max);
        let is_dense =
            low.zip(high).is_some_and(|(low, high)| high - low < 1.5 * self.groups as f64);
        let is_time =
            words(&self.column.name).iter().any(|word| TIME_WORDS.contains(&word.as_str()));
        is_dense && !is_time && run_count(self.column) == self.groups
    }

    /// Whether the labels are one stem with a number, as `M01`, `M02` and `M03` are.
    fn is_a_numbered_label(&self) -> bool {
        let stem = |word: &'a str| word.trim_end_matches(|c: char| c.is_ascii_digit());
        let stems: HashSet<&str> = self.column.words.iter().map(|word| stem(word)).collect();
        stems.len() == 1
    }

    /// Whether another column varies, but never within a group, as a subject's sex does.
    fn fixes(&self, other: usize) -> bool {
        let keys: Vec<u64> = cell_keys(&self.table.columns[other]).collect();
        let is_fixed =
            keys.iter().zip(&self.firsts).all(|(key, &first)| *key == keys[first as usize]);
        is_fixed && keys.iter().any(|key| *key != keys[0])
    }
}

/// The number of stretches of equal cells.
fn run_count(column: &Column) -> usize {
    let keys: Vec<u64> = cell_keys(column).collect();
    keys.chunk_by(|a, b| a == b).count()
}

const ID_WORDS: &[&str] =
    &["id", "ids", "uid", "uuid", "guid", "identifier", "ident", "mrn", "pid", "sn", "编号"];
const NUMBER_WORDS: &[&str] = &["no", "nr", "num", "number", "code", "name", "key", "serial"];
#[rustfmt::skip]
const SUBJECT_WORDS: &[&str] = &[
    "subject", "subj", "patient", "pat", "participant", "person", "individual", "respondent",
    "volunteer", "donor", "child", "student", "user", "customer", "client", "speaker", "writer",
    "athlete", "player", "driver", "household", "family",
    "animal", "mouse", "rat", "cow", "chick",
    "specimen", "sample", "batch", "lot", "wafer", "coupon",
    "machine", "engine", "device", "unit", "battery", "cell", "turbine", "vehicle", "bearing",
    "well",
    "proband", "probe", "maschine", "sujet", "sujeto", "paciente", "paziente", "患者", "受试者",
];
/// Words that are as often a measurement or a category, and so need `id` or `no` beside them.
const AMBIGUOUS_WORDS: &[&str] = &[
    "pat",
    "child",
    "family",
    "household",
    "lot",
    "batch",
    "cell",
    "bearing",
    "vehicle",
    "device",
];

/// How surely a column identifies something, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Behaviour,
    CalledId,
    CalledSubject,
}

/// None if the name does not say that the column identifies anything.
pub fn evidence_of_name(name: &str) -> Option<Certainty> {
    let words = words(name);
    if let [only] = &words[..]
        && is_run_together_id(only)
    {
        return Some(Certainty::CalledSubject);
    }
    let mut others: Vec<&str> = words.iter().map(String::as_str).collect();
    let has_id = others.iter().any(|word| ID_WORDS.contains(word));
    others.retain(|word| !ID_WORDS.contains(word) && !NUMBER_WORDS.contains(word));
    match others[..] {
        [] if has_id => Some(Certainty::CalledSubject),
        [word] if SUBJECT_WORDS.contains(&word) => {
            let is_bare = words.len() == 1 && !name.contains('#');
            let is_ambiguous = is_bare && AMBIGUOUS_WORDS.contains(&word);
            (!is_ambiguous).then_some(Certainty::CalledSubject)
        }
        _ => has_id.then_some(Certainty::CalledId),
    }
}

/// `RANDID` and `subjid` run their words together; `acid` and `COVID` are words of their own.
fn is_run_together_id(word: &str) -> bool {
    word.strip_suffix("id").is_some_and(|stem| {
        SUBJECT_WORDS.contains(&stem) || ["rand", "usubj", "case", "study"].contains(&stem)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_of_a_subject_of_some_id_or_of_nothing() {
        for name in ["ID", "Patient No.", "RANDID", "batch #", "cellID"] {
            assert_eq!(evidence_of_name(name), Some(Certainty::CalledSubject), "{name}");
        }
        assert_eq!(evidence_of_name("region_id"), Some(Certainty::CalledId));
        for name in ["acid", "batch", "patient age", "number"] {
            assert_eq!(evidence_of_name(name), None, "{name}");
        }
    }
}
