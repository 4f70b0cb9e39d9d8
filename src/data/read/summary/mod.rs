//! Rows of totals, means and deviations, which would pass for examples.
//!
//! Their arithmetic tells them, so their labels may be in any language. Each row is held against
//! the rows above it, and then against those below. [`statistics`] gives the chance that an
//! ordinary row would fit as well, and [`marks`] whether the row stands out in other ways. The less
//! it does, the smaller the chance must be.

mod marks;
mod statistics;
#[cfg(test)]
mod tests;

use self::marks::RowMark;
use self::statistics::{Block, Statistic};
use crate::data::table::Column;
use crate::data::{Note, Table};
use crate::math::stats::range;
use crate::text::listed;

/// In a longer table, a row that does not stand out is only tried near either end.
const MOST_ROWS_TRIED: usize = 5_000;
/// How far from an end the rows that sum up a whole table may begin.
const NEAR_END: usize = 10;
/// So few rows beyond the outermost summary may be a block that is too short for one to be told.
const LONE_ROWS: usize = 3;
const USUAL: &[Statistic] = &[Statistic::Total, Statistic::Deviation];

/// Takes the summary rows out of the table, and names their lines.
pub fn drop_summaries(table: &mut Table) {
    let lines = table.lines_of(&find(table));
    let text = match &lines[..] {
        [] => return,
        [line] => format!("Left out line {line}, which sums up other rows."),
        _ => format!(
            "Left out lines {}, which sum up other rows.",
            listed(lines.iter().map(u32::to_string), 20)
        ),
    };
    table.reading.notes.push(Note::info(text));
    table.remove_summaries(lines);
}

/// The rows that are summaries, in order.
fn find(table: &Table) -> Vec<usize> {
    let FittingRows { all, totals } = fitting_rows(table, false);
    let found = marks::with_one_label(table, all);
    // Where blocks have summaries, so has the first or the last. Any others are coincidences.
    let is_at_an_end = |&row: &usize| row.min(table.rows() - 1 - row) <= LONE_ROWS;
    if found.iter().any(is_at_an_end) { found } else { totals }
}

/// The rows that the stored runs and studies of format 2 left out. Its rules were looser.
pub fn summaries_in_format_2(table: &Table) -> Vec<usize> {
    fitting_rows(table, true).all
}

/// The rows whose arithmetic is that of a summary.
struct FittingRows {
    all: Vec<usize>,
    /// Those that are the total of all the others, wherever they stand.
    totals: Vec<usize>,
}

fn fitting_rows(table: &Table, is_format_2: bool) -> FittingRows {
    let rows = table.rows();
    let is_numeric = |column: &&Column| column.present_numbers().nth(2).is_some();
    // A few columns are proof enough, and each one costs a pass through the table.
    let most_columns = if rows > MOST_ROWS_TRIED { 3 } else { 12 };
    let columns = table.columns.iter().rev().filter(is_numeric).take(most_columns);
    let marks = marks::of(table);
    let mut search = SummarySearch {
        columns: columns.map(|column| &column.numbers[..]).collect(),
        marked_rows: marks.iter().filter(|mark| mark.stands_out()).count(),
        marks,
        is_summary: vec![false; rows],
        is_format_2,
    };
    search.find_total_among_its_terms();
    let totals = search.found();
    if rows > MOST_ROWS_TRIED && !is_format_2 && !search.may_have_summaries() {
        return FittingRows { all: totals.clone(), totals };
    }
    search.scan((0..rows).collect());
    // A total at the top spoils the sums that the first scan held the subtotals against.
    if search.scan((0..rows).rev().collect()) {
        search.scan((0..rows).collect());
    }
    FittingRows { all: search.found(), totals }
}

/// The numeric columns that are looked at, and what is known of each row.
struct SummarySearch<'a> {
    columns: Vec<&'a [f64]>,
    marks: Vec<RowMark>,
    marked_rows: usize,
    is_summary: Vec<bool>,
    is_format_2: bool,
}

/// The stretches of examples that a row may sum up. Each ends just before it.
struct Blocks {
    all: Block,
    since_summary: Block,
    since_odd_row: Block,
}

/// Where a row stands in a scan.
#[derive(Clone, Copy)]
struct ScanPosition {
    rows_left: usize,
    follows_summary: bool,
}

impl SummarySearch<'_> {
    fn block_from(&self, start: usize) -> Block {
        Block::new(start, self.columns.len(), self.is_format_2)
    }

    fn found(&self) -> Vec<usize> {
        (0..self.is_summary.len()).filter(|&row| self.is_summary[row]).collect()
    }

    /// Spares a long table of bare numbers its scans, unless a row near an end is far out, as a sum
    /// would be.
    fn may_have_summaries(&self) -> bool {
        if self.marks.iter().any(|&mark| mark != RowMark::None) {
            return true;
        }
        let Some(column) = self.columns.first() else { return false };
        let (head, rest) = column.split_at(NEAR_END);
        let (middle, tail) = rest.split_at(rest.len() - NEAR_END);
        let (least, greatest) = range(middle);
        let is_ordinary = |value: &f64| value.abs() <= 2.0 * greatest.max(-least);
        !head.iter().chain(tail).all(is_ordinary)
    }

    /// A total that was sorted in among its terms is the largest of them, and half of the sum.
    fn find_total_among_its_terms(&mut self) {
        let rows = 0..self.marks.len();
        for column in self.columns.iter().take(2) {
            let Some(row) = row_with_half_the_sum(column) else { continue };
            let others: Vec<usize> = rows.clone().filter(|&other| other != row).collect();
            let mut block = self.block_from(0);
            let comparison = block.compare(&self.columns, &others, row, self.marks[row], false);
            let chance = comparison.chance(Statistic::Total);
            self.is_summary[row] |= chance.is_some_and(|chance| chance < 1e-6);
        }
    }

    /// Holds each row against those before it in this order. Tells whether it found any summary.
    fn scan(&mut self, mut order: Vec<usize>) -> bool {
        order.retain(|&row| !self.is_summary[row]);
        let mut passed = Vec::with_capacity(order.len());
        let mut blocks = Blocks {
            all: self.block_from(0),
            since_summary: self.block_from(0),
            since_odd_row: self.block_from(0),
        };
        let mut found = Vec::new();
        let mut fits_of_odd_rows = Vec::new();
        // Rows near the end that fit, but too loosely unless a summary follows them.
        let mut pending = Vec::new();
        let mut follows_summary = false;
        let mut follows_odd_row = false;
        for (index, &row) in order.iter().enumerate() {
            let position = ScanPosition { rows_left: order.len() - 1 - index, follows_summary };
            let is_odd = self.marks[row] == RowMark::OddLabel;
            let statistics = self.statistics(row, position);
            let chance = self.chance(row, position, statistics, &mut blocks, &passed);
            let fits = |most: f64| chance.is_some_and(|chance| chance < most);
            if is_odd {
                // Among two or three rows, a value is all too easily their least or their median.
                let usual = if chance.is_some() { USUAL } else { &[] };
                let usual_chance = self.chance(row, position, usual, &mut blocks, &passed);
                fits_of_odd_rows.push((row, usual_chance));
            }
            // Among summaries, an odd label is of some statistic that is not known here.
            let is_summary = fits(self.most_chance(row, position)) || (is_odd && follows_summary);
            if is_summary {
                found.append(&mut pending);
                found.push(row);
            } else if position.rows_left < NEAR_END
                && self.marks[row] != RowMark::None
                && fits(1e-2)
            {
                pending.push(row);
            } else if !is_odd {
                passed.append(&mut pending);
                if follows_summary {
                    blocks.since_summary = self.block_from(passed.len());
                }
                if follows_odd_row {
                    blocks.since_odd_row = self.block_from(passed.len());
                }
                passed.push(row);
            } else if chance.is_none() && position.rows_left >= NEAR_END && index >= NEAR_END {
                passed.push(row);
            }
            follows_summary = is_summary;
            follows_odd_row = is_odd;
        }
        found.extend(proven_together(&fits_of_odd_rows));
        for &row in &found {
            self.is_summary[row] = true;
        }
        !found.is_empty()
    }

    /// The statistics that are worth trying on a row.
    fn statistics(&self, row: usize, position: ScanPosition) -> &'static [Statistic] {
        let mark = self.marks[row];
        let is_likely_position = position.rows_left < NEAR_END || position.follows_summary;
        let stands_out = mark.stands_out() && self.marked_rows <= MOST_ROWS_TRIED;
        // A designed experiment's centre point is the mean of its other rows, and the last row of a
        // sweep may repeat their greatest. So a row that does not stand out can only be a total,
        // unless it has a name of its own or follows a summary.
        match mark {
            _ if self.marks.len() > MOST_ROWS_TRIED && !is_likely_position && !stands_out => &[],
            RowMark::None if self.is_format_2 && position.follows_summary => USUAL,
            RowMark::None if self.is_format_2 && position.rows_left < 2 => {
                &[Statistic::Sum, Statistic::Mean]
            }
            RowMark::None => &[Statistic::Sum],
            RowMark::Label if !position.follows_summary && !self.is_format_2 => &[Statistic::Sum],
            RowMark::Label | RowMark::Name | RowMark::Gap if !is_likely_position => {
                &[Statistic::Total]
            }
            _ => &Statistic::ALL,
        }
    }

    /// The chance of the row's best fit to a statistic of one of the blocks, if it has any.
    fn chance(
        &self,
        row: usize,
        position: ScanPosition,
        statistics: &[Statistic],
        blocks: &mut Blocks,
        passed: &[usize],
    ) -> Option<f64> {
        if statistics.is_empty() {
            return None;
        }
        let mark = self.marks[row];
        let mut best: Option<f64> = None;
        let mut starts = Vec::new();
        for block in [&mut blocks.all, &mut blocks.since_summary, &mut blocks.since_odd_row] {
            if starts.contains(&block.start) {
                continue;
            }
            starts.push(block.start);
            let is_whole_table = block.start == 0 && position.rows_left < NEAR_END;
            let comparison = block.compare(&self.columns, passed, row, mark, is_whole_table);
            let chances = statistics.iter().filter_map(|&statistic| comparison.chance(statistic));
            best = chances.chain(best).reduce(f64::min);
        }
        best
    }

    /// The more rows there are like this one, the more of them will fit by chance.
    fn most_chance(&self, row: usize, position: ScanPosition) -> f64 {
        let rows = self.marks.len() as f64;
        match self.marks[row] {
            RowMark::None => 1e-4 / rows,
            _ if position.follows_summary => 1e-3,
            RowMark::OddLabel => 0.05 / self.marked_rows as f64,
            RowMark::Gap if position.rows_left == 0 => 0.05 / self.marked_rows as f64,
            _ if position.rows_left == 0 => 1e-3,
            _ => 1e-4 / rows,
        }
    }
}

/// The row of a column's largest value, if that is about as much as all the others.
fn row_with_half_the_sum(column: &[f64]) -> Option<usize> {
    let mut sum = 0.0;
    let mut largest = 0.0;
    let mut row_of_largest = 0;
    for (row, &value) in column.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
        sum += value;
        if value > largest {
            largest = value;
            row_of_largest = row;
        }
    }
    ((sum - 2.0 * largest).abs() <= 0.02 * largest).then_some(row_of_largest)
}

/// The mean of three replicates is too like them to prove itself, but one after every three does.
fn proven_together(fits: &[(usize, Option<f64>)]) -> Vec<usize> {
    let fitting = fits.iter().filter_map(|&(row, chance)| Some((row, chance?)));
    let (rows, chances): (Vec<usize>, Vec<f64>) = fitting.unzip();
    let are_most = 5 * rows.len() >= 4 * fits.len();
    // Each row had more than one statistic to fit.
    let together: f64 = chances.iter().map(|chance| (2.0 * chance).min(1.0)).product();
    if are_most && together < 1e-5 { rows } else { Vec::new() }
}
