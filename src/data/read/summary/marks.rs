//! What sets a row apart from the others, its arithmetic aside.

use crate::data::Table;
use crate::data::table::{Cell, Column};

/// In rising order of how much the row looks like a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    None,
    /// A word, as the other rows have.
    Label,
    /// An empty cell in a column that has few.
    Gap,
    /// A word unlike the rest of its column: among numbers, among codes such as `S12`, or alone
    /// among labels that repeat.
    OddLabel,
}

impl Mark {
    pub fn stands_out(self) -> bool {
        self >= Self::Gap
    }
}

/// Each row's mark. A summary has its label in one of the first columns.
pub fn of(table: &Table) -> Vec<Mark> {
    let mut marks = vec![Mark::None; table.rows()];
    for column in table.columns.iter().filter(|column| !column.is_empty()).take(3) {
        let filled = column.filled();
        if filled == table.rows() && !column.has_words() {
            continue;
        }
        let has_few_gaps = 3 * filled >= 2 * table.rows();
        let is_odd = odd_words(column, filled);
        for (row, mark) in marks.iter_mut().enumerate() {
            let own = match (column.cell(row), column.word_index(row)) {
                (Cell::Missing, _) if has_few_gaps => Mark::Gap,
                (Cell::Word(_), Some(word)) if is_odd[word] => Mark::OddLabel,
                (Cell::Word(_), _) => Mark::Label,
                _ => Mark::None,
            };
            *mark = own.max(*mark);
        }
    }
    marks
}

/// For each of the column's words, whether it lacks a trait that most of the cells have.
fn odd_words(column: &Column, filled: usize) -> Vec<bool> {
    let mut counts = vec![0; column.words.len()];
    let mut comes_in_runs = vec![false; column.words.len()];
    for (row, _) in column.word_cells() {
        let Some(word) = column.word_index(row) else { continue };
        counts[word] += 1;
        comes_in_runs[word] |= row > 0 && column.word_index(row - 1) == Some(word);
    }
    let numbers = filled - counts.iter().sum::<usize>();
    let has_digit = |word: usize| column.words[word].bytes().any(|byte| byte.is_ascii_digit());
    let traits: [&dyn Fn(usize) -> bool; 4] =
        [&|_| false, &has_digit, &|word| counts[word] > 1, &|word| comes_in_runs[word]];
    let mut is_odd = vec![false; counts.len()];
    for has_trait in traits {
        let words = 0..counts.len();
        let with_trait: usize = words.filter(|&word| has_trait(word)).map(|w| counts[w]).sum();
        if 2 * (numbers + with_trait) > filled {
            for (word, is_odd) in is_odd.iter_mut().enumerate() {
                *is_odd |= !has_trait(word);
            }
        }
    }
    is_odd
}
