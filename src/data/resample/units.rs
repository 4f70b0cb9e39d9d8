//! Ties the rows that must not be parted into units.

use std::collections::HashSet;
use std::convert::Infallible;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Points;
use super::chronology::Chronology;
use crate::data::Table;
use crate::data::column::hashes::{cell_keys, distinct_count, first_with_same, mixed, row_keys};
use crate::data::series::TimeOrder;

/// With fewer combinations of the inputs than this, any new row repeats one of them. Holding out
/// whole combinations would then ask a question that nobody has, and leave the model blind to them.
pub const FEWEST_COMBINATIONS: usize = 8;

/// Training, validation and test each need one.
pub const FEWEST_GROUPS: usize = 3;

/// What ties rows into a unit.
#[derive(Clone, Debug, PartialEq)]
pub enum Tie {
    /// Each row is its own.
    None,
    /// Each row is its own, though the inputs take only this many combinations.
    FewCombinations(usize),
    /// Rows with the same inputs.
    Copies,
    /// Rows with one value in this column, and their copies.
    Group(String),
    /// Rows of one stretch of a record, which is so many rows long.
    Stretches(usize),
    /// Rows whose inputs are nearly the same.
    Clusters,
    /// Rows of one moment, by this column if any tells the time.
    Time(Option<String>),
}

/// The unit that each row of a table is in.
pub struct Units {
    /// For each row of the table: the number of its unit's first row, or the unit's place in time.
    pub of_row: Vec<u32>,
    pub tie: Tie,
    /// For each row, the first row of its group, if it has one; empty unless a column is the group.
    group_of_row: Vec<Option<u32>>,
}

impl Units {
    fn new(of_row: Vec<u32>, tie: Tie) -> Self {
        Self { of_row, tie, group_of_row: Vec::new() }
    }

    /// Each row is a unit.
    pub fn single(table: &Table) -> Self {
        Self::new((0..table.rows() as u32).collect(), Tie::None)
    }

    /// The rows that lie equally far through their records are a unit. `clock` names the time.
    pub fn of_series(timeline: &TimeOrder, clock: Option<String>) -> Self {
        Self::new(timeline.ranks(), Tie::Time(clock))
    }

    /// The rows of one moment are a unit.
    pub fn of_moments(table: &Table, chronology: Chronology) -> Self {
        let name = table.columns[chronology.clock[0]].name.clone();
        Self::new(chronology.moment_of, Tie::Time(Some(name)))
    }

    /// Each stretch of so many rows is a unit.
    pub fn of_stretches(table: &Table, length: usize) -> Self {
        let of_row = (0..table.rows()).map(|row| (row - row % length) as u32).collect();
        Self::new(of_row, Tie::Stretches(length))
    }

    /// The near copies of one row, by these numeric inputs, are a unit.
    pub fn of_clusters(table: &Table, inputs: &[usize], radius: f64) -> Self {
        Self::new(Points::of(table, inputs).clusters(radius), Tie::Clusters)
    }

    /// The rows with the same inputs are a unit, unless the inputs have very few combinations.
    pub fn of_copies(table: &Table, inputs: &[usize]) -> Self {
        let of_row = first_with_same(row_keys(table, inputs).into_iter());
        match distinct_count(&of_row) {
            combinations if combinations == table.rows() => Self::new(of_row, Tie::None),
            combinations @ ..FEWEST_COMBINATIONS => {
                Self { tie: Tie::FewCombinations(combinations), ..Self::single(table) }
            }
            _ => Self::new(of_row, Tie::Copies),
        }
    }

    /// The rows of a group are a unit, and so are those of none, which may be of one subject.
    /// Groups that share a copy are one, unless the inputs are so
    /// coarse that this would chain most groups together.
    pub fn of_groups(table: &Table, group: usize, parts_blanks: bool, inputs: &[usize]) -> Self {
        let column = &table.columns[group];
        let key =
            |(key, row): (u64, u64)| if key == 0 && parts_blanks { mixed(2, row) } else { key };
        let groups = first_with_same(cell_keys(column).zip(0..).map(key));
        let is_named = |row: usize| parts_blanks || column.has(row);
        let joined = joined(&groups, &Self::of_copies(table, inputs).of_row);
        let left = distinct_count(&joined);
        let keeps_most = 5 * left >= 4 * distinct_count(&groups);
        Self {
            of_row: if keeps_most { joined } else { groups.clone() },
            tie: Tie::Group(column.name.clone()),
            group_of_row: (0..table.rows())
                .map(|row| is_named(row).then_some(groups[row]))
                .collect(),
        }
    }

    /// The number of groups that these rows are of, as the user counts them: two that were joined
    /// into one unit are still two.
    pub fn group_count(&self, rows: &[usize]) -> usize {
        let groups = rows.iter().filter_map(|&row| *self.group_of_row.get(row)?);
        groups.collect::<HashSet<_>>().len()
    }

    /// How many of these `rows` share their unit with one of the `others`.
    pub fn shared(&self, rows: &[usize], others: &[usize]) -> usize {
        let units: HashSet<u32> = others.iter().map(|&row| self.of_row[row]).collect();
        rows.iter().filter(|&&row| units.contains(&self.of_row[row])).count()
    }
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

/// What a scenario says of groups. Where it says nothing, a column is looked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Group {
    /// Every row is a unit of its own, even a copy of another.
    None,
    /// No column is a group, but rows with the same inputs stay together.
    Copies,
    /// Rows that share a value in this column stay together.
    Column(String),
}

impl FromStr for Group {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(if text.eq_ignore_ascii_case("none") { Self::None } else { Self::Column(text.into()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_that_share_a_copy_are_one_unit_but_count_as_two_groups() {
        // The last row has the input of the first.
        let rows: String = (0..20).map(|row| format!("{},{}\n", row / 2, row % 19)).collect();
        let units =
            Units::of_groups(&crate::data::tests::read(format!("id,x\n{rows}")), 0, false, &[1]);
        assert_eq!(units.of_row[16..], [16, 16, 0, 0]);
        assert_eq!(units.group_count(&Vec::from_iter(0..20)), 10);
    }
}
