//! The lines that head a table, made into one name and one unit for each column.

use std::collections::HashSet;

use super::pattern::Pattern;
use super::record::TextRow;
use crate::data::cell::names::tidy;
use crate::data::table::Column;
use crate::data::{Note, Table};

/// The names of the columns, with the lines that belong to them.
pub struct Heading {
    /// The line that was found to hold names.
    pub main: TextRow,
    /// Where the names begin.
    pub first_line: usize,
    /// The lines that make up the names, from the top. `main` is among them.
    name_lines: Vec<TextRow>,
    units: Option<TextRow>,
    /// Lines below the names that say something else of the columns.
    others: Vec<TextRow>,
}

impl Heading {
    /// The lines `above` and `below` join the names only if those need them, to fill a gap or to
    /// tell two columns apart: `Inlet T` and `Outlet T`.
    pub fn new(above: &[&TextRow], main: TextRow, below: &[&TextRow]) -> Self {
        let mut below: Vec<TextRow> = below.iter().map(|&line| line.clone()).collect();
        let fills_gap = |line: &TextRow| {
            (1..line.width())
                .any(|column| main.text(column).is_empty() && !line.text(column).is_empty())
        };
        let is_wanted = |line: &TextRow| fills_gap(line) || !all_differ(main.filled());
        // A title has one cell.
        let groups = above.iter().rev().take_while(|line| line.filled().count() > 1);
        let mut name_lines: Vec<TextRow> = groups.map(|&line| line.clone()).collect();
        if !name_lines.iter().any(is_wanted) {
            name_lines.clear();
        }
        name_lines.reverse();
        name_lines.push(main.clone());
        name_lines.extend(below.extract_if(.., |line| is_wanted(line) && !line.has_units()));
        let most_units = (0..below.len()).rev().max_by_key(|&line| below[line].count_units());
        let units = most_units.filter(|&line| below[line].count_units() > 0);
        let units = units.map(|line| below.remove(line));
        Self { main, first_line: name_lines[0].line, name_lines, units, others: below }
    }

    /// Whether a record with these cells repeats one of these lines, as where files were joined.
    pub fn has<'a>(&self, texts: impl Iterator<Item = &'a str> + Clone) -> bool {
        let mut lines = self.name_lines.iter().chain(&self.units).chain(&self.others);
        lines.any(|line| line.texts().eq(texts.clone()))
    }

    /// Tells the table where its names and units came from.
    pub fn describe(&self, table: &mut Table) {
        let lines = match &self.name_lines[..] {
            [first, .., last] => format!("lines {} to {}", first.line, last.line),
            _ => format!("line {}", self.main.line),
        };
        table.add_fact("header", lines);
        if let Some(units) = &self.units {
            table.add_fact("units", format!("line {}", units.line));
        }
        for TextRow { line, .. } in &self.others {
            let text = format!("Passed over line {line}, which has words in place of numbers.");
            table.reading.notes.push(Note::info(text));
        }
    }

    /// A group's name stands above its first column, and holds for those after it.
    fn name(&self, column: usize) -> String {
        let mut parts = Vec::new();
        for (index, line) in self.name_lines.iter().enumerate() {
            let lower = &self.name_lines[index + 1..];
            let is_in_group = |column| lower.iter().any(|line| !line.text(column).is_empty());
            let group =
                (0..column).rev().take_while(|&left| is_in_group(left + 1) && is_in_group(left));
            let mut texts = [column].into_iter().chain(group).map(|column| line.text(column));
            parts.extend(texts.find(|text| !text.is_empty()));
        }
        // A cell that is merged downwards says the same twice.
        parts.dedup();
        let name = parts.join(" ");
        tidy(name.strip_prefix("# ").filter(|_| column == 0).unwrap_or(&name))
    }

    fn unit(&self, column: usize) -> Option<String> {
        let text = self.units.as_ref()?.text(column);
        let inner = text.strip_prefix(['(', '[']).and_then(|text| text.strip_suffix([')', ']']));
        let unit = inner.unwrap_or(text);
        let says_something = !["", "-", self.main.text(column)].contains(&unit);
        says_something.then(|| tidy(unit))
    }
}

/// Gives the table its columns, each with a name of its own.
pub fn name_columns(table: &mut Table, heading: Option<&Heading>, pattern: &Pattern) {
    let name = |index| heading.map_or(String::new(), |heading| heading.name(index));
    table.columns = unique_columns((0..pattern.width()).map(name));
    for (index, column) in table.columns.iter_mut().enumerate() {
        column.unit = heading.and_then(|heading| heading.unit(index));
    }
}

/// Empty columns of these names. One with no name, or with that of another, is told by its number.
pub fn unique_columns(names: impl Iterator<Item = String>) -> Vec<Column> {
    let mut taken = HashSet::new();
    let mut columns = Vec::new();
    for (number, mut name) in (1..).zip(names) {
        let unnamed = name.is_empty();
        if unnamed {
            name = format!("column {number}");
        }
        while !taken.insert(name.clone()) {
            name = format!("{name} ({number})");
        }
        columns.push(Column { name, unnamed, ..Column::default() });
    }
    columns
}

pub fn all_differ<'a>(mut texts: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    texts.all(|text| seen.insert(text))
}
