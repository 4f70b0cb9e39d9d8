//! The order in time of a dated table's rows.

use crate::data::Table;
use crate::data::cell::dates::DATE_ORDERS;
use crate::data::column::clock::times;

/// The order in time of a table's rows, which may lie in any order.
pub struct Chronology {
    /// The columns that tell the time, the most significant first.
    pub clock: Vec<usize>,
    /// For each row, the place in time of its moment. Rows with no time count as the earliest.
    pub moment_of: Vec<u32>,
    is_sorted: bool,
}

impl Chronology {
    /// None if there is no `clock`, or it cannot be read.
    pub fn of(table: &Table, clock: &[usize]) -> Option<Self> {
        clock.first()?;
        let times = row_times(table, clock)?;
        let mut order = Vec::from_iter(times.iter().copied().zip(0..));
        order.sort_unstable_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0));
        let mut moment_of = vec![0; times.len()];
        for (rows, moment) in order.chunk_by(|a, b| a.0 == b.0).zip(0..) {
            rows.iter().for_each(|&(_, row)| moment_of[row] = moment);
        }

        Some(Self {
            clock: clock.into(),
            moment_of,
            is_sorted: times.is_sorted() || times.iter().rev().is_sorted(),
        })
    }

    /// Whether the time is an input with nothing beside it or in no order, as on a curve's axis.
    pub fn is_axis_among(&self, inputs: &[usize]) -> bool {
        let has_other_inputs = inputs.iter().any(|input| !self.clock.contains(input));
        let is_in_order = self.is_sorted || self.clock.len() > 1;
        inputs.contains(&self.clock[0]) && !(has_other_inputs && is_in_order)
    }
}

/// Each row's time, or minus infinity where it is missing. None if one cannot be read.
fn row_times(table: &Table, clock: &[usize]) -> Option<Vec<f64>> {
    let mut dated: Vec<usize> = (0..table.rows()).collect();
    dated.retain(|&row| clock.iter().all(|&column| table.columns[column].has(row)));
    let column = |&column: &usize| {
        let mut column = table.columns[column].clone();
        column.numbers = dated.iter().map(|&row| column.numbers[row]).collect();
        let code = |&row: &usize| column.word_codes.get(row).copied().unwrap_or(0);
        column.word_codes = dated.iter().map(code).collect();
        column
    };
    let (only_times, places);
    let (dated_table, clock) = if dated.len() == table.rows() {
        (table, clock)
    } else {
        let columns = clock.iter().map(column).collect();
        only_times = Table { columns, lines: table.lines_of(&dated), ..Table::default() };
        places = Vec::from_iter(0..clock.len());
        (&only_times, &places[..])
    };

    // Where days and months could be swapped, the reading that keeps the best order is right.
    let mut words = clock.iter().flat_map(|&column| &dated_table.columns[column].words);
    let begin_with_years =
        words.all(|word| word.get(..4).is_some_and(|year| year.parse::<u16>().is_ok()));
    let orders = if begin_with_years { &DATE_ORDERS[..1] } else { &DATE_ORDERS[..] };
    let readings =
        orders.iter().filter_map(|&date_order| times(dated_table, clock, date_order).ok());
    let reversals = |times: &Vec<f64>| {
        let falls = times.windows(2).filter(|pair| pair[1] < pair[0]).count();
        let rises = times.windows(2).filter(|pair| pair[1] > pair[0]).count();
        falls.min(rises)
    };
    let mut all = vec![f64::NEG_INFINITY; table.rows()];
    for (row, time) in dated.into_iter().zip(readings.min_by_key(reversals)?) {
        all[row] = time;
    }
    Some(all)
}
