//! Deals a table's usable rows out to their uses, as the spec says or as an honest score needs.

use std::collections::HashSet;

use super::dataset::Sampling;
use super::error::quoted;
use super::outliers::Outliers;
use super::resample::{
    Chronology, Fold, Group, HeldOut, Partition, Resampling, Split, SplitBy, Tie, Units,
};
use super::roles::{Role, Roles};
use super::series::Timeline;
use super::spec::OutlierRule;
use super::{DataError, DataSpec, Layout, Note, Source, Table};
use crate::text::{counted, printable};

/// Training, validation and test each need one.
const FEWEST_GROUPS: usize = 3;

/// The rows to be dealt, and what is known of them.
pub struct UsableRows<'a> {
    pub table: &'a Table,
    /// In file order, or in time order for a series.
    pub rows: &'a [usize],
    pub roles: &'a Roles,
    pub timeline: &'a Timeline,
    /// Each table row's class index.
    pub class_of: Option<&'a [f64]>,
}

/// Rows of the table, each list in the order of the usable rows.
pub struct Dealt {
    pub train: Vec<usize>,
    pub validation: Vec<usize>,
    pub test: Vec<usize>,
    pub fold: Vec<usize>,
    pub unit_of: Vec<u32>,
    pub held_out: HeldOut,
}

impl UsableRows<'_> {
    /// Also fills in the split and the group of `spec`.
    pub fn deal(
        &self,
        spec: &mut DataSpec,
        sampling: &Sampling,
        notes: &mut Vec<Note>,
    ) -> Result<Dealt, DataError> {
        let units = self.units(spec)?;
        let is_in_time_order = matches!(units.tie, Tie::Time(_));
        let split =
            Split::settle(spec, self.rows.len(), is_in_time_order, sampling.is_cross_validated);
        let is_in_order = is_in_time_order || matches!(split, Split::Blocks(..));
        let is_met =
            sampling.rows_met.as_ref().map(|met| met.among(self.table, &Layout::of(self.table)));
        let order = |rows: &[usize], seed: u64| {
            let mut order = if is_in_order {
                Resampling::in_time_order(rows, &units.of_row)
            } else {
                Resampling::shuffled(rows, &units.of_row, self.class_of, seed)
            };
            is_met.iter().for_each(|is_met| order.mark_met(|row| is_met[row]));
            order
        };

        let whole = order(self.rows, sampling.seed);
        let all_units = whole.unit_count();
        if let Tie::Group(column) = &units.tie
            && all_units < FEWEST_GROUPS
            && !split.is_given()
            && split != Split::None
        {
            return Err(DataError::TooFewGroups {
                place: printable(self.table.name()),
                column: quoted(column),
                groups: all_units,
                fewest: FEWEST_GROUPS,
            });
        }
        let Partition { fit: mut train, stop: mut validation, score: mut test } =
            split.deal(whole, self.table, self.rows, spec.test.is_some())?;

        let met = is_met.as_deref().unwrap_or_default();
        train.extend(test.extract_if(.., |row| met.get(*row) == Some(&true)));
        let outliers = self.outliers(spec);
        let mut left_out = Vec::new();
        // Test rows that the user chose are all scored.
        let parts = [&mut train, &mut validation, &mut test];
        for rows in parts.into_iter().take(if split.is_given() { 2 } else { 3 }) {
            left_out.extend(rows.extract_if(.., |row| outliers.contains(*row)));
        }
        left_out.sort_unstable();
        notes.extend(outliers.note(self.table, &left_out));

        let mut fold = Vec::new();
        if let Some(Fold { index, of, repeat }) = spec.fold {
            let seed = (!sampling.seed).wrapping_sub(repeat as u64);
            let pool = order(&[train, validation].concat(), seed);
            if of > pool.most_folds() {
                let noun = match units.tie {
                    Tie::Group(_) => "group",
                    Tie::Copies => "distinct row",
                    _ => "row",
                };
                return Err(DataError::TooManyFolds {
                    place: printable(self.table.name()),
                    units: counted(pool.unmet_unit_count(), noun),
                    folds: of,
                    most: pool.most_folds(),
                });
            }
            Partition { fit: train, stop: validation, score: fold } = pool.scoring_fold(index, of);
        }
        if sampling.pools_validation {
            train.append(&mut validation);
        }

        let judged = if test.is_empty() { &validation } else { &test };
        let units_of = |rows: &[usize]| -> HashSet<u32> {
            rows.iter().map(|&row| units.of_row[row]).collect()
        };
        let trained = if split.is_given() { units_of(&train) } else { HashSet::new() };
        let held_out = HeldOut {
            by: match units.tie {
                _ if judged.is_empty() && !sampling.is_cross_validated => SplitBy::None,
                _ if split.is_given() => SplitBy::Given,
                Tie::Group(_) => SplitBy::Groups,
                Tie::Time(_) => SplitBy::Time,
                _ if is_in_order => SplitBy::Given,
                _ => SplitBy::Rows,
            },
            tie: units.tie.clone(),
            is_in_order: is_in_order && !split.is_given() || spec.is_series(),
            rows: judged.len(),
            units: units_of(judged).len(),
            all_units,
            rows_with_kin: judged
                .iter()
                .filter(|&&row| trained.contains(&units.of_row[row]))
                .count(),
            rows_met: met.iter().filter(|&&is_met| is_met).count(),
            start_is_unknown: sampling.rows_met.as_ref().is_some_and(|met| met.is_unknown()),
            outlier_lines: self.table.lines_of(&left_out),
        };

        spec.split = Some(split);
        spec.group = Some(match held_out.group() {
            Some(name) => Group::Column(name.into()),
            None => spec.group.take().unwrap_or(Group::Copies),
        });
        let [train, validation, test, fold] = [train, validation, test, fold].map(|mut rows| {
            rows.sort_unstable_by_key(|&row| self.timeline.place(row));
            rows
        });
        Ok(Dealt { train, validation, test, fold, unit_of: units.of_row, held_out })
    }

    fn units(&self, spec: &DataSpec) -> Result<Units, DataError> {
        let Self { table, roles, .. } = *self;
        if spec.is_series() {
            let clock = roles.keys.clock.first().map(|&column| table.columns[column].name.clone());
            return Ok(Units::of_series(self.timeline, clock));
        }
        let inputs = roles.inputs();
        let chronology = || {
            let free = roles.having(|role| role != Role::Target);
            Chronology::of(table, &roles.kinds, &free, &inputs)
        };
        if spec.split.as_ref().is_some_and(Split::is_by_time) {
            let problem = "no column tells the time";
            let way_out = "add a column of dates, or take the rows as they lie with --split blocks";
            let missing = || DataError::content(table.name(), problem, way_out);
            return chronology().map(Units::of_moments).ok_or_else(missing);
        }
        if let Some(group) = roles.group {
            return Ok(Units::of_groups(table, group, &inputs));
        }
        if spec.split.is_none()
            && let Some(chronology) = chronology().filter(|found| self.drifts(found))
        {
            return Ok(Units::of_moments(chronology));
        }
        Ok(if spec.group == Some(Group::None) {
            Units::single(table)
        } else {
            Units::of_copies(table, &inputs)
        })
    }

    fn drifts(&self, chronology: &Chronology) -> bool {
        let numbers =
            self.roles.targets.iter().map(|&target| &self.table.columns[target].numbers[..]);
        let targets: Vec<&[f64]> = self.class_of.map_or(numbers.collect(), |classes| vec![classes]);
        chronology.drifts(self.rows, &targets, self.class_of.is_some())
    }

    /// A series cannot lose a row, and a formula makes no slips.
    fn outliers(&self, spec: &DataSpec) -> Outliers {
        let is_exempt = spec.is_series()
            || self.roles.targets.is_empty()
            || spec.keep_constants
            || matches!(spec.source, Source::Formula { .. });
        if is_exempt || spec.outliers == Some(OutlierRule::Keep) {
            return Outliers::default();
        }
        let mut inputs = self.roles.inputs();
        inputs.retain(|&column| self.roles.kinds[column].is_numeric());
        let targets = if self.class_of.is_some() { &[] } else { &self.roles.targets[..] };
        Outliers::find(self.table, self.rows, &inputs, targets)
    }
}
