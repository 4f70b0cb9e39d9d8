//! What sets a row apart from the others, its arithmetic aside.

use std::collections::BTreeSet;

use crate::data::Table;
use crate::data::table::{Cell, Column};

/// In rising order of how much the row looks like a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowMark {
    None,
    /// A word that other rows have too, or a code like theirs.
    Label,
    /// A word of its own, as the other rows have: `Mean` may stand among towns.
    Name,
    /// An empty cell in a column that has few.
    Gap,
    /// A word unlike the rest of its column: among numbers, among codes such as `S12`, or alone
    /// among labels that repeat.
    OddLabel,
}

impl RowMark {
    pub fn stands_out(self) -> bool {
        self >= Self::Gap
    }
}

/// Each row's mark. A summary has its label in one of the first columns.
pub fn of(table: &Table) -> Vec<RowMark> {
    let mut marks = vec![RowMark::None; table.rows()];
    for column in table.columns.iter().filter(|column| !column.is_empty()).take(3) {
        let filled = column.filled();
        if filled == table.rows() && !column.has_words() {
            continue;
        }
        let has_few_gaps = 3 * filled >= 2 * table.rows();
        let uses = word_uses(column);
        let is_odd = odd_words(&uses, filled);
        for (row, mark) in marks.iter_mut().enumerate() {
            let own = match (column.cell(row), column.word_index(row)) {
                (Cell::Missing, _) if has_few_gaps => RowMark::Gap,
                (Cell::Word(_), Some(word)) if is_odd[word] => RowMark::OddLabel,
                (Cell::Word(_), Some(word)) if uses[word].cells == 1 && !uses[word].has_digit => {
                    RowMark::Name
                }
                (Cell::Word(_), _) => RowMark::Label,
                _ => RowMark::None,
            };
            *mark = own.max(*mark);
        }
    }
    marks
}

/// Those of the `rows` that have one label at most, as a summary has. The labels of its block, which
/// a row next to it has too, do not count, and words that are used equally often count as one.
pub fn with_one_label(table: &Table, mut rows: Vec<usize>) -> Vec<usize> {
    if rows.is_empty() {
        return rows;
    }
    let columns = Vec::from_iter(table.columns.iter().map(|column| (column, word_uses(column))));
    rows.retain(|&row| {
        let beside = [row.wrapping_sub(1), row + 1].into_iter().filter(|&at| at < table.rows());
        let own_label = |(column, uses): &(&Column, Vec<WordUse>)| {
            let cell @ Cell::Word(_) = column.cell(row) else { return None };
            let is_own = beside.clone().all(|at| column.cell(at) != cell);
            column.word_index(row).filter(|_| is_own).map(|word| uses[word].cells)
        };
        BTreeSet::from_iter(columns.iter().filter_map(own_label)).len() <= 1
    });
    rows
}

/// How one word is used in its column.
#[derive(Clone, Copy, Default)]
struct WordUse {
    cells: usize,
    has_digit: bool,
    /// It stands in two rows running.
    comes_in_runs: bool,
}

/// For each of the column's words, whether it lacks a trait that most of the cells have. A number
/// has every trait, and one of them is to be a number.
fn odd_words(uses: &[WordUse], filled: usize) -> Vec<bool> {
    let word_cells: usize = uses.iter().map(|word| word.cells).sum();
    let numbers = filled - word_cells;
    let is_number = |_: &WordUse| false;
    let has_digit = |word: &WordUse| word.has_digit;
    let repeats = |word: &WordUse| word.cells > 1;
    let comes_in_runs = |word: &WordUse| word.comes_in_runs;

    let mut is_odd = vec![false; uses.len()];
    for has_trait in [is_number, has_digit, repeats, comes_in_runs] {
        let words_with_trait = uses.iter().filter(|word| has_trait(word));
        let cells_with_trait: usize = words_with_trait.map(|word| word.cells).sum();
        if 2 * (numbers + cells_with_trait) > filled {
            for (is_odd, word) in is_odd.iter_mut().zip(uses) {
                *is_odd |= !has_trait(word);
            }
        }
    }
    is_odd
}

fn word_uses(column: &Column) -> Vec<WordUse> {
    let mut uses = vec![WordUse::default(); column.words.len()];
    for (word_use, word) in uses.iter_mut().zip(&column.words) {
        word_use.has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
    }
    for (row, _) in column.word_cells() {
        let Some(word) = column.word_index(row) else { continue };
        uses[word].cells += 1;
        uses[word].comes_in_runs |= row > 0 && column.word_index(row - 1) == Some(word);
    }
    uses
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::tests::read;

    fn last_mark(labels: &str) -> RowMark {
        let lines = labels.split(' ').zip(1..).map(|(label, at)| format!("\n{label},{}", at % 3));
        let table = read(format!("name,value{}", String::from_iter(lines)));
        of(&table)[table.rows() - 1]
    }

    #[test]
    fn a_label_is_odd_if_it_is_unlike_the_rest_of_its_column() {
        assert_eq!(last_mark("S1 S2 S3 S4 S5 blank"), RowMark::OddLabel);
        assert_eq!(last_mark("oak elm oak elm oak ash"), RowMark::OddLabel);
        assert_eq!(last_mark("oak elm fir yew box ash"), RowMark::Name);
        assert_eq!(last_mark("oak elm oak elm oak elm"), RowMark::Label);
    }
}
