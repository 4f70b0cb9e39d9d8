//! What some rows show of an input's bearing on the targets, before any net is trained.
//!
//! Labels and the parts of a calendar are judged by an additive model, beside the other inputs, so
//! that they get no credit for what those explain.

use super::cell::dates::{DateOrder, Moment};
use super::column::hashes::{cell_keys, first_with_same};
use super::column::kind::ColumnKind;
use super::column::labels::{Tally, indices};
use super::schema::Schema;
use super::stage::Log;
use super::table::Column;
use super::{Table, Task};
use crate::math::effects::Grouping;
use crate::math::stats::{correlation, evenly, sorted};

/// Further targets or classes are not asked.
const MOST_RESPONSES: usize = 12;
/// Of the other inputs, those that follow the first target best are taken, within both bounds.
const MOST_OTHER_INPUTS: usize = 30;
const MOST_CELLS: usize = 10_000_000;

/// Some rows of a table, with the schema that says what its columns are.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub table: &'a Table,
    pub schema: &'a Schema,
    pub rows: &'a [usize],
}

impl Evidence<'_> {
    /// The rows' values among those of a whole column.
    pub fn among<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.rows.iter().map(|&row| values[row]).collect()
    }

    /// Each target on a scale where effects add up, or the indicator of each class but the first.
    pub fn responses(&self) -> Vec<Vec<f64>> {
        let of_target = |&target: &usize| match self.schema.task {
            Task::Classification => self.of_classes(target),
            _ => self.of_numbers(target),
        };
        self.schema.targets.iter().flat_map(of_target).take(MOST_RESPONSES).collect()
    }

    fn of_classes(&self, target: usize) -> Vec<Vec<f64>> {
        let column = &self.table.columns[target];
        let labels = Tally::of(column, 0..self.table.rows()).labels().names;
        let classes = self.among(&indices(column, &labels));
        let indicator =
            |class: usize| classes.iter().map(|&own| f64::from(own == class as f64)).collect();
        (1..labels.len()).take(MOST_RESPONSES).map(indicator).collect()
    }

    fn of_numbers(&self, target: usize) -> Vec<Vec<f64>> {
        let values = self.among(&self.table.columns[target].numbers);
        let through = |function: &dyn Fn(f64) -> f64| values.iter().map(|&y| function(y)).collect();
        if let ColumnKind::Angle(period) = self.schema.columns[target].kind {
            let turn = std::f64::consts::TAU / period;
            return vec![through(&|y| (y * turn).sin()), through(&|y| (y * turn).cos())];
        }
        let rising = sorted(evenly(values.len(), 20_000).map(|row| values[row]));
        let is_logged = values.iter().all(|&y| y > 0.0 || y.is_nan()) && Log::suits(&rising);
        vec![if is_logged { through(&f64::ln) } else { values }]
    }

    /// The parts of each calendar that is an input, each as a grouping.
    pub fn calendars(&self) -> Vec<Grouping> {
        let mut groupings = Vec::new();
        for at in self.schema.inputs() {
            let parts = &self.schema.columns[at].calendar;
            if !parts.is_empty() {
                let moments = self.moments(&self.table.columns[at]);
                groupings.extend(parts.iter().map(|part| part.grouping(&moments)));
            }
        }
        groupings
    }

    /// What a column of stamps shows in the rows.
    pub fn moments(&self, column: &Column) -> Vec<Option<Moment>> {
        self.among(&DateOrder::of_column(column).moments(column))
    }

    /// The inputs of numbers, and those of labels that `is_other` accepts, each as a grouping.
    pub fn other_inputs(
        &self,
        response: &[f64],
        is_other: impl Fn(ColumnKind) -> bool,
    ) -> Vec<Grouping> {
        let kind = |column: usize| self.schema.columns[column].kind;
        let weakness = |&column: &usize| {
            let numbers = &self.table.columns[column].numbers;
            let pairs =
                evenly(self.rows.len(), 2000).map(|at| (numbers[self.rows[at]], response[at]));
            let strength = if kind(column).is_numeric() { correlation(pairs).abs() } else { 1.0 };
            std::cmp::Reverse(strength.max(0.0).to_bits())
        };
        let mut columns = self.schema.inputs();
        columns.retain(|&column| kind(column).is_numeric() || is_other(kind(column)));
        columns.sort_by_cached_key(weakness);
        columns.truncate(MOST_OTHER_INPUTS.min(MOST_CELLS / self.rows.len().max(1)));
        let grouping = |column: usize| {
            let cells = &self.table.columns[column];
            if kind(column).is_numeric() {
                return Grouping::of_numbers(&self.among(&cells.numbers));
            }
            let keys: Vec<u64> = cell_keys(cells).collect();
            Grouping::new(first_with_same(self.rows.iter().map(|&row| keys[row])))
        };
        columns.into_iter().map(grouping).collect()
    }
}
