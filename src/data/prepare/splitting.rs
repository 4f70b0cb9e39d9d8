//! Splits a table's usable rows by their use, as the spec says or as an honest score needs.

use super::outliers::Outliers;
use crate::data::dataset::Sampling;
use crate::data::error::quoted;
use crate::data::resample::{
    Chronology, FEWEST_TO_SPLIT, Fold, Group, HeldOut, Partition, Resampling, Split, SplitBy, Tie,
    Units,
};
use crate::data::roles::{Role, Roles};
use crate::data::series::TimeOrder;
use crate::data::spec::OutlierRule;
use crate::data::{DataError, DataSpec, Layout, Note, Source, Table};
use crate::text::{counted, printable};

/// Training, validation and test each need one.
const FEWEST_GROUPS: usize = 3;

/// The rows to be split, and what is known of them.
pub struct UsableRows<'a> {
    pub table: &'a Table,
    /// In file order, or in time order for a series.
    pub rows: &'a [usize],
    pub roles: &'a Roles,
    pub timeline: &'a TimeOrder,
    /// Each table row's class index.
    pub class_of: Option<&'a [f64]>,
}

/// Rows of the table, each list in the order of the usable rows.
pub struct RowSplit {
    pub train: Vec<usize>,
    pub validation: Vec<usize>,
    pub test: Vec<usize>,
    pub fold: Vec<usize>,
    /// The unit of each row of the table.
    pub unit_of: Vec<u32>,
    pub held_out: HeldOut,
}

/// Puts rows in the order that held-out rows are cut from.
struct RowOrder<'a> {
    units: &'a Units,
    class_of: Option<&'a [f64]>,
    is_in_order: bool,
    /// For each row of the table, whether starting weights have met it, if there are any.
    is_met: Option<Vec<bool>>,
}

impl RowOrder<'_> {
    fn of(&self, rows: &[usize], seed: u64) -> Resampling {
        let mut order = if self.is_in_order {
            Resampling::in_time_order(rows, &self.units.of_row)
        } else {
            Resampling::shuffled(rows, &self.units.of_row, self.class_of, seed)
        };
        if let Some(is_met) = &self.is_met {
            order.mark_met(|row| is_met[row]);
        }
        order
    }
}

impl UsableRows<'_> {
    /// Splits the rows, and fills in the split and the group of `spec`.
    pub fn split(
        &self,
        spec: &mut DataSpec,
        sampling: &Sampling,
        notes: &mut Vec<Note>,
    ) -> Result<RowSplit, DataError> {
        let units = self.units(spec)?;
        let is_by_time = matches!(units.tie, Tie::Time(_));
        let split = self.resolve_split(spec, is_by_time, sampling.is_cross_validated);
        let is_in_order = is_by_time || matches!(split, Split::Blocks(..));
        let layout = Layout::of(self.table);
        let is_met = sampling.rows_met.as_ref().map(|met| met.among(self.table, &layout));
        let row_order = RowOrder { units: &units, class_of: self.class_of, is_in_order, is_met };

        let order = row_order.of(self.rows, sampling.seed);
        let all_units = order.unit_count();
        if !split.is_given() && split != Split::None {
            self.check_groups(&units.tie, all_units)?;
        }
        let Partition { fit: mut train, stop: mut validation, score: mut test } =
            split.apply(order, self.table, self.rows, spec.test.is_some())?;
        let is_met = row_order.is_met.as_deref().unwrap_or_default();
        train.extend(test.extract_if(.., |row| is_met.get(*row) == Some(&true)));

        let outliers = self.outliers(spec);
        let mut left_out = outliers.take_from(&mut train);
        left_out.extend(outliers.take_from(&mut validation));
        // Test rows that the user chose are all scored.
        if !split.is_given() {
            left_out.extend(outliers.take_from(&mut test));
        }
        left_out.sort_unstable();
        notes.extend(outliers.note(self.table, &left_out));

        let mut fold = Vec::new();
        if let Some(Fold { index, of, repeat }) = spec.fold {
            let seed = (!sampling.seed).wrapping_sub(repeat as u64);
            let pool = row_order.of(&[train, validation].concat(), seed);
            self.check_folds(&units.tie, &pool, of)?;
            Partition { fit: train, stop: validation, score: fold } = pool.scoring_fold(index, of);
        }
        if sampling.pools_validation {
            train.append(&mut validation);
        }

        let judged = if test.is_empty() { &validation } else { &test };
        let is_scored = !judged.is_empty() || sampling.is_cross_validated;
        let held_out = HeldOut {
            by: if is_scored { split_by(&split, &units.tie) } else { SplitBy::None },
            tie: units.tie.clone(),
            is_in_order: (is_in_order && !split.is_given()) || spec.is_series(),
            rows: judged.len(),
            groups: units.group_count(judged),
            all_groups: units.group_count(self.rows),
            rows_sharing_a_unit: if split.is_given() { units.shared(judged, &train) } else { 0 },
            rows_met: is_met.iter().filter(|&&is_met| is_met).count(),
            start_is_unknown: sampling.rows_met.as_ref().is_some_and(|met| met.is_unknown()),
            outlier_lines: self.table.lines_of(&left_out),
        };

        spec.split = Some(split);
        match held_out.group() {
            Some(name) => spec.group = Some(Group::Column(name.into())),
            None if spec.group.is_none() => spec.group = Some(Group::Copies),
            None => {}
        }
        for rows in [&mut train, &mut validation, &mut test, &mut fold] {
            rows.sort_unstable_by_key(|&row| self.timeline.place(row));
        }
        Ok(RowSplit { train, validation, test, fold, unit_of: units.of_row, held_out })
    }

    /// The split to use: the one given, as it applies to this data, or else the default.
    fn resolve_split(&self, spec: &DataSpec, is_by_time: bool, is_cross_validated: bool) -> Split {
        let by_shares = if is_by_time { Split::Time } else { Split::Random };
        let mut split = match &spec.split {
            Some(given) => given.clone(),
            None if is_cross_validated => by_shares(100.0, 0.0, 0.0),
            None if self.rows.len() < FEWEST_TO_SPLIT => Split::None,
            None if spec.test.is_some() => by_shares(85.0, 15.0, 0.0),
            None => by_shares(70.0, 15.0, 15.0),
        };
        if spec.test.is_some() {
            split.give_up_test_share();
        }
        match split {
            Split::Random(train, validation, test) | Split::Time(train, validation, test)
                if spec.is_series() =>
            {
                Split::Blocks(train, validation, test)
            }
            _ => split,
        }
    }

    fn check_groups(&self, tie: &Tie, groups: usize) -> Result<(), DataError> {
        match tie {
            Tie::Group(column) if groups < FEWEST_GROUPS => Err(DataError::TooFewGroups {
                place: printable(self.table.name()),
                column: quoted(column),
                groups,
                fewest: FEWEST_GROUPS,
            }),
            _ => Ok(()),
        }
    }

    fn check_folds(&self, tie: &Tie, pool: &Resampling, folds: usize) -> Result<(), DataError> {
        if folds <= pool.most_folds() {
            return Ok(());
        }
        let noun = match tie {
            Tie::Group(_) => "group",
            Tie::Copies => "distinct row",
            _ => "row",
        };
        Err(DataError::TooManyFolds {
            place: printable(self.table.name()),
            units: counted(pool.unmet_unit_count(), noun),
            folds,
            most: pool.most_folds(),
        })
    }

    /// Ties together the rows that would give one another away.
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
        if spec.group == Some(Group::None) {
            return Ok(Units::single(table));
        }
        Ok(Units::of_copies(table, &inputs))
    }

    fn drifts(&self, chronology: &Chronology) -> bool {
        if let Some(classes) = self.class_of {
            return chronology.drifts(self.rows, &[classes], true);
        }
        let numbers = |&target: &usize| &self.table.columns[target].numbers[..];
        let targets: Vec<&[f64]> = self.roles.targets.iter().map(numbers).collect();
        chronology.drifts(self.rows, &targets, false)
    }

    /// The rows to leave out as slips. A series cannot lose a row, and a formula makes no slips.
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

fn split_by(split: &Split, tie: &Tie) -> SplitBy {
    match tie {
        _ if split.is_given() => SplitBy::Given,
        Tie::Group(_) => SplitBy::Groups,
        Tie::Time(_) => SplitBy::Time,
        _ if matches!(split, Split::Blocks(..)) => SplitBy::Given,
        _ => SplitBy::Rows,
    }
}
