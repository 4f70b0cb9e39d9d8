//! Finding a column, a sheet or a label by a name that may be spelt a little differently.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::error::quoted;
use super::read::any_number;
use super::table::{Column, number_text};
use super::{DataError, Table};
use crate::text::{counted, listed, printable, suggest};

/// Text as it is kept: in one Unicode form, with single spaces.
pub fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// What the spellings of one label share, whatever their case, width or closing full stop. The
/// apostrophe is the one that guards `'=a` in a spreadsheet.
pub fn fold(text: &str) -> String {
    let text = printable(text.trim().trim_start_matches('\'')).nfkc().collect::<String>();
    match any_number(&text).filter(|_| text.len() <= 15) {
        Some(number) => number_text(number),
        None => tidy(&text.trim_end_matches('.').to_lowercase()),
    }
}

/// Letters and digits alone: `Bill length (mm)` is `bill_length_mm`.
fn bare(text: &str) -> String {
    fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The words of a name in lower case: `PassengerId` and `passenger_id` have the same two.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

type Key = fn(&str) -> String;

/// An index of names, searched from the strictest likeness to the loosest.
pub struct Names {
    count: usize,
    /// A key that two names share finds neither.
    tiers: Vec<(Key, HashMap<String, Option<usize>>)>,
}

impl Names {
    pub fn new(names: &[String]) -> Self {
        Self::with_keys(names, &[str::to_owned, fold, bare])
    }

    /// Punctuation tells labels apart: `A+` is not `A-`.
    pub fn of_labels(labels: &[String]) -> Self {
        Self::with_keys(labels, &[tidy, fold])
    }

    fn with_keys(names: &[String], keys: &[Key]) -> Self {
        let tier = |&key: &Key| {
            let mut index = HashMap::new();
            for (position, name) in names.iter().enumerate() {
                index.entry(key(name)).and_modify(|found| *found = None).or_insert(Some(position));
            }
            (key, index)
        };
        Self { count: names.len(), tiers: keys.iter().map(tier).collect() }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.tiers
            .iter()
            .find_map(|(key, index)| *index.get(&Some(key(name)).filter(|key| !key.is_empty())?)?)
    }

    /// By name, or else by number from 1.
    pub fn find_or_count(&self, name: &str) -> Option<usize> {
        let counted = || name.trim().parse::<usize>().ok()?.checked_sub(1);
        self.find(name).or_else(|| counted().filter(|&index| index < self.count))
    }
}

impl Table {
    /// The columns that a flag lists by name, by number, by a range of numbers or by matrix.
    pub(super) fn select(&self, flag: &str, given: &[String]) -> Result<Vec<usize>, DataError> {
        if given.is_empty() {
            return Ok(Vec::new());
        }
        let known = self.column_names();
        let names = Names::new(&known);
        let (mut columns, mut rest) = (Vec::new(), given);
        while let Some(first) = rest.first() {
            // A name with commas in it arrives in pieces.
            let rejoin = |pieces: usize| {
                let column = names.find(&rest[..pieces].join(","))?;
                known[column].contains(',').then(|| (pieces, vec![column]))
            };
            let (pieces, found) = (2..=rest.len().min(5))
                .find_map(rejoin)
                .unwrap_or_else(|| (1, self.columns_called(first, &names)));
            if found.is_empty() {
                let problem = format!("there is no column {} for {flag}", quoted(first));
                let way_out = match self.has_header {
                    true => suggest(first, &known),
                    false => format!("with no header, give a number from 1 to {}", known.len()),
                };
                return Err(DataError::content(&self.name, problem, way_out));
            }
            for column in found {
                if !columns.contains(&column) {
                    columns.push(column);
                }
            }
            rest = &rest[pieces..];
        }
        Ok(columns)
    }

    fn columns_called(&self, name: &str, names: &Names) -> Vec<usize> {
        let range = name.split_once('-').and_then(|(first, last)| {
            let (first, last) = (first.parse::<usize>().ok()?, last.parse::<usize>().ok()?);
            Some(first.checked_sub(1)?..last).filter(|_| last <= self.columns.len())
        });
        let is_part = |&column: &usize| {
            self.columns[column].variable.as_ref().is_some_and(|v| v.eq_ignore_ascii_case(name))
        };
        match (names.find_or_count(name), range) {
            (Some(column), _) => vec![column],
            (_, Some(range)) => range.collect(),
            _ => (0..self.columns.len()).filter(is_part).collect(),
        }
    }
}

/// The columns of the training file, by which a file with no header is read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub columns: Vec<String>,
    pub has_header: bool,
}

impl Layout {
    pub(super) fn of(table: &Table) -> Self {
        let mut columns = table.column_names();
        columns.truncate(used_width(table));
        Self { columns, has_header: table.has_header }
    }

    /// Matches another table's columns to these. `targets` may be absent from it.
    pub(super) fn matched(&self, table: &Table, targets: &[String]) -> Result<Matched, DataError> {
        let names = Names::new(&table.column_names());
        let mut found: Vec<Option<usize>> = self.columns.iter().map(|n| names.find(n)).collect();
        let is_by_name = table.has_header && (self.has_header || found.iter().any(Option::is_some));
        if is_by_name {
            // A column that is exactly `t` cannot also stand in for `T`.
            let own = Names::new(&self.columns);
            for (index, column) in found.iter_mut().enumerate() {
                let owner = column.and_then(|column| own.find(&table.columns[column].name));
                column.take_if(|_| owner != Some(index));
            }
        } else {
            let inputs: Vec<_> = self.columns.iter().filter(|n| !targets.contains(n)).collect();
            let widths = [table.columns.len(), used_width(table)];
            let width = widths.into_iter().find(|w| [self.columns.len(), inputs.len()].contains(w));
            let width = width.ok_or_else(|| self.other_width(table, inputs.len()))?;
            let mut next = 0..;
            let is_there = |name| width == self.columns.len() || !targets.contains(name);
            found =
                self.columns.iter().map(|n| is_there(n).then(|| next.next()).flatten()).collect();
        }
        let pairs = self.columns.iter().zip(found);
        Ok(Matched(pairs.filter_map(|(name, column)| Some((name.clone(), column?))).collect()))
    }

    fn other_width(&self, table: &Table, inputs: usize) -> DataError {
        let (has, all) = (counted(used_width(table), "column"), self.columns.len());
        let problem = format!(
            "it has {has} with no names to match, but the training file had {all} ({}), or \
             {inputs} without the target",
            listed(&self.columns, 8)
        );
        DataError::content(
            &table.name,
            problem,
            "give it that layout, or a header with those names",
        )
    }
}

/// Where the training file's columns are in another table.
pub struct Matched(HashMap<String, usize>);

impl Matched {
    pub fn get(&self, name: &str) -> Option<usize> {
        self.0.get(name).copied()
    }

    /// A column that must be there, and not be empty.
    pub fn require(&self, table: &Table, name: &str) -> Result<usize, DataError> {
        let (problem, way_out) = match self.get(name) {
            Some(column) if !table.columns[column].is_empty() => return Ok(column),
            Some(_) => ("is empty", "fill it in".into()),
            None => ("is missing", format!("the file has {}", listed(table.column_names(), 12))),
        };
        let problem = format!("column {}, which the model needs, {problem}", quoted(name));
        Err(DataError::content(&table.name, problem, way_out))
    }
}

fn used_width(table: &Table) -> usize {
    let is_used = |column: &Column| !(column.unnamed && column.is_empty());
    table.columns.iter().rposition(is_used).map_or(0, |last| last + 1)
}
