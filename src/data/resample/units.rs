//! Ties the rows that must not be parted into units.

use super::drift::Chronology;
use super::keys::{cell_keys, distinct_count, first_with_same, mixed, row_keys};
use crate::data::Table;
use crate::data::series::Timeline;
use crate::data::table::Column;

/// With fewer settings of the inputs than this, any new row repeats one of them. Holding out whole
/// settings would then ask a question that nobody has, and leave the model blind to them.
pub const FEWEST_SETTINGS: usize = 8;

/// What makes a unit.
#[derive(Clone, Debug, PartialEq)]
pub enum Tie {
    /// Each row is its own.
    None,
    /// Each row is its own, though the inputs take only this many settings.
    FewSettings(usize),
    /// Rows with the same inputs.
    Copies,
    /// Rows with one value in this column, and their copies.
    Group(String),
    /// Rows of one moment, by this column if any tells the time.
    Time(Option<String>),
}

pub struct Units {
    /// For each row of the table: the number of its unit's first row, or the unit's place in time.
    pub of_row: Vec<u32>,
    pub tie: Tie,
}

impl Units {
    pub fn single(table: &Table) -> Self {
        Self { of_row: (0..table.rows() as u32).collect(), tie: Tie::None }
    }

    pub fn of_series(timeline: &Timeline, clock: Option<String>) -> Self {
        Self { of_row: timeline.ranks(), tie: Tie::Time(clock) }
    }

    pub fn of_moments(chronology: Chronology) -> Self {
        Self { of_row: chronology.moment_of, tie: Tie::Time(Some(chronology.name)) }
    }

    pub fn of_copies(table: &Table, inputs: &[usize]) -> Self {
        let of_row = first_with_same(row_keys(table, inputs).into_iter());
        match distinct_count(&of_row) {
            settings if settings == table.rows() => Self { of_row, tie: Tie::None },
            settings @ ..FEWEST_SETTINGS => {
                Self { tie: Tie::FewSettings(settings), ..Self::single(table) }
            }
            _ => Self { of_row, tie: Tie::Copies },
        }
    }

    /// Groups that share a copy are one unit, unless the inputs are so coarse that this would
    /// chain most groups together.
    pub fn of_groups(table: &Table, group: usize, inputs: &[usize]) -> Self {
        let column = &table.columns[group];
        let groups = first_with_same(group_keys(column));
        let joined = joined(&groups, &Self::of_copies(table, inputs).of_row);
        let keeps_most = 5 * distinct_count(&joined) >= 4 * distinct_count(&groups);
        Self {
            of_row: if keeps_most { joined } else { groups },
            tie: Tie::Group(column.name.clone()),
        }
    }
}

/// A row with no group is a group of its own.
pub fn group_keys(column: &Column) -> impl Iterator<Item = u64> {
    cell_keys(column).zip(0..).map(|(key, row)| if key == 0 { mixed(2, row) } else { key })
}

/// The finest units that part neither those of `a` nor those of `b`, by union-find.
fn joined(a: &[u32], b: &[u32]) -> Vec<u32> {
    fn root(parents: &mut [u32], mut row: u32) -> u32 {
        while parents[row as usize] != row {
            parents[row as usize] = parents[parents[row as usize] as usize];
            row = parents[row as usize];
        }
        row
    }
    let mut parents = a.to_vec();
    for (row, &other) in (0..).zip(b) {
        let own = root(&mut parents, row);
        let other = root(&mut parents, other);
        parents[own.max(other) as usize] = own.min(other);
    }
    (0..a.len() as u32).map(|row| root(&mut parents, row)).collect()
}
