//! Splits a table's usable rows by their use, as the spec says or as an honest score needs.

use std::collections::BTreeSet;

use super::Sampling;
use crate::data::SMALL_TABLE;
use crate::data::codec::encode::too_short;
use crate::data::error::{few, quoted};
use crate::data::resample::{
    Chronology, FEWEST_GROUPS, FEWEST_TO_SPLIT, Fold, Group, HeldOut, Partition, Resampling, Split,
    SplitBy, Tie, Units,
};
use crate::data::schema::{Schema, Together};
use crate::data::series::TimeOrder;
use crate::data::{Aim, DataError, DataSpec, Layout, Note, Table};
use crate::text::{brief, counted, printable};

/// With fewer groups, the test rows would be those of just one.
const FEWEST_GROUPS_TO_TEST: usize = 14;

/// The rows to be split, and what is known of them.
pub struct UsableRows<'a> {
    pub table: &'a Table,
    /// In file order, or in time order for a series.
    pub rows: &'a [usize],
    pub schema: &'a Schema,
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
    pub outliers: Vec<usize>,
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
    /// Splits the rows, and fills in the split and the group of `spec`. Where the groups or the
    /// rows are few, it makes the `sampling` one of folds.
    pub fn split(
        &self,
        spec: &mut DataSpec,
        sampling: &mut Sampling,
        notes: &mut Vec<Note>,
    ) -> Result<RowSplit, DataError> {
        let units = self.units()?;
        let is_open = spec.split.is_none() && spec.has_test_share() && sampling.rows_met.is_none();
        let has_few_groups = (1..FEWEST_GROUPS_TO_TEST).contains(&units.group_count(self.rows));
        let fits_all_rows = self.is_small(spec);
        let needs_folds = fits_all_rows && spec.split.is_none() && !sampling.has_own_folds;
        if (needs_folds || (is_open && has_few_groups)) && spec.fold.is_none() {
            sampling.is_cross_validated = true;
            sampling.pools_validation = true;
        }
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

        let mut left_out = self.take_outliers(&mut train);
        left_out.extend(self.take_outliers(&mut validation));
        // Test rows that the user chose are all scored.
        if !split.is_given() {
            left_out.extend(self.take_outliers(&mut test));
        }
        left_out.sort_unstable();
        notes.extend(self.outlier_note(&left_out));

        let mut fold = Vec::new();
        if let Some(Fold { index, of, repeat }) = spec.fold {
            let seed = (!sampling.seed).wrapping_sub(repeat as u64);
            let needs_no_stop = fits_all_rows && validation.is_empty();
            let pool = row_order.of(&[train, validation].concat(), seed);
            self.check_folds(&units.tie, &pool, of)?;
            Partition { fit: train, stop: validation, score: fold } = pool.scoring_fold(index, of);
            if needs_no_stop {
                train.append(&mut validation);
            }
        }
        let mut pooled_lines = BTreeSet::new();
        if sampling.pools_validation {
            pooled_lines.extend(validation.iter().map(|&row| self.table.line(row) as u32));
            train.append(&mut validation);
        }

        let judged = if test.is_empty() { &validation } else { &test };
        let is_scored =
            !judged.is_empty() || (sampling.is_scored_by_folds() && split != Split::None);
        let held_out = HeldOut {
            by: if is_scored { split_by(&split, &units.tie) } else { SplitBy::None },
            tie: units.tie.clone(),
            is_in_order: (is_in_order && !split.is_given()) || spec.is_series(),
            rows: judged.len(),
            groups: units.group_count(judged),
            all_groups: units.group_count(self.rows),
            rows_sharing_a_unit: if split.is_given() { units.shared(judged, &train) } else { 0 },
            rows_met: is_met.iter().filter(|&&is_met| is_met).count(),
            pooled_lines,
            start_is_unknown: sampling.rows_met.as_ref().is_some_and(|met| met.is_unknown()),
        };

        spec.split = Some(split);
        match held_out.group() {
            Some(name) => spec.group = Some(Group::Column(name.into())),
            // These are looked for again if the question changes.
            None if matches!(units.tie, Tie::Stretches(_) | Tie::Clusters) => {}
            None if spec.group.is_none() => spec.group = Some(Group::Copies),
            None => {}
        }
        self.put_in_order([&mut train, &mut validation, &mut test, &mut fold]);
        Ok(RowSplit {
            train,
            validation,
            test,
            fold,
            outliers: left_out,
            unit_of: units.of_row,
            held_out,
        })
    }

    /// Gives each list the order of the usable rows. One pass is far quicker than sorting.
    fn put_in_order(&self, mut lists: [&mut Vec<usize>; 4]) {
        let mut list_of = vec![None; self.table.rows()];
        for (list, rows) in (0u8..).zip(&mut lists) {
            for row in rows.drain(..) {
                list_of[row] = Some(list);
            }
        }
        for &row in self.rows {
            if let Some(list) = list_of[row] {
                lists[usize::from(list)].push(row);
            }
        }
    }

    /// Whether the rows are too few to spare any, and the spec leaves it to that. A handful of
    /// labelled rows is a truth table, of which no part can be left out at all.
    fn is_small(&self, spec: &DataSpec) -> bool {
        let is_truth_table = self.class_of.is_some() && self.rows.len() < FEWEST_TO_SPLIT;
        spec.fit_all_rows == Some(true)
            && SMALL_TABLE.contains(&self.rows.len())
            && !spec.is_series()
            && !is_truth_table
    }

    /// The split to use: the one given, as it applies to this data, or else the default.
    fn resolve_split(&self, spec: &DataSpec, is_by_time: bool, is_cross_validated: bool) -> Split {
        let by_shares = if is_by_time { Split::Time } else { Split::Random };
        let mut split = match &spec.split {
            Some(given) => given.clone(),
            None if is_cross_validated || self.is_small(spec) => by_shares(100.0, 0.0, 0.0),
            None if self.rows.len() < FEWEST_TO_SPLIT => Split::None,
            None if !spec.has_test_share() => by_shares(85.0, 15.0, 0.0),
            None => by_shares(70.0, 15.0, 15.0),
        };
        if !spec.has_test_share() {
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

    /// Ties together the rows that the schema keeps together.
    fn units(&self) -> Result<Units, DataError> {
        let Self { table, schema, .. } = *self;
        Ok(match &schema.together {
            Together::Nothing => Units::single(table),
            Together::Copies => Units::of_copies(table, &schema.inputs_but_calendars()),
            &Together::Group { column, parts_blanks } => {
                Units::of_groups(table, column, parts_blanks, &schema.inputs_but_calendars())
            }
            &Together::Stretches(length) => Units::of_stretches(table, length),
            &Together::Clusters(radius) => {
                Units::of_clusters(table, &schema.numeric_inputs(), radius)
            }
            Together::Moment(clock) => {
                let way_out = "delete `schema` from the scenario";
                let unreadable =
                    || DataError::content(table.name(), "no time can be read", way_out);
                Units::of_moments(table, Chronology::of(table, clock).ok_or_else(unreadable)?)
            }
            Together::Series => {
                let clock = schema.keys.clock.first().map(|&at| table.columns[at].name.clone());
                Units::of_series(self.timeline, clock)
            }
        })
    }

    /// Takes the slips out of `rows`, and returns them.
    fn take_outliers(&self, rows: &mut Vec<usize>) -> Vec<usize> {
        let is_outlier =
            |row: &mut usize| self.schema.outliers.contains_key(&self.table.lines[*row]);
        rows.extract_if(.., is_outlier).collect()
    }

    /// Tells of the slips that were `left_out`, if any were.
    fn outlier_note(&self, left_out: &[usize]) -> Option<Note> {
        let cell = |&row: &usize| {
            let line = self.table.lines[row];
            let column = &self.table.columns[self.schema.outliers[&line]];
            format!("line {line} ({} is {})", quoted(&column.name), brief(column.numbers[row]))
        };
        let cells: Vec<String> = left_out.iter().map(cell).collect();
        (!cells.is_empty()).then(|| {
            Note::warning(format!(
                "Left out {} with a value far beyond all the others: {}. If that is no slip, add \
                 --outliers keep.",
                counted(cells.len(), "row"),
                few(&cells)
            ))
        })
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
            Tie::Stretches(_) => "stretch",
            Tie::Clusters => "cluster",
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
}

fn split_by(split: &Split, tie: &Tie) -> SplitBy {
    match tie {
        _ if split.is_given() => SplitBy::Given,
        Tie::Group(_) => SplitBy::Groups,
        Tie::Stretches(_) => SplitBy::Stretches,
        Tie::Clusters => SplitBy::Clusters,
        Tie::Time(_) => SplitBy::Time,
        _ if matches!(split, Split::Blocks(..)) => SplitBy::Given,
        _ => SplitBy::Rows,
    }
}

/// The rows that have all their `targets`, or any if they `may_be_partial`. The others get a note.
pub fn rows_with_targets(
    table: &Table,
    targets: &[usize],
    may_be_partial: bool,
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>, DataError> {
    let rows = table.rows_with_targets(targets, may_be_partial);
    if rows.is_empty() {
        let way_out = "check --target and --missing";
        return Err(DataError::content(&table.name, "no row has all the targets", way_out));
    }
    if let Some(first) = (0..table.rows()).find(|&row| rows.get(row) != Some(&row)) {
        notes.push(Note::omission(format!(
            "Dropped {} with a missing target, first on line {}.",
            counted(table.rows() - rows.len(), "row"),
            table.line(first)
        )));
    }
    let partial = rows.iter().filter(|&&row| !table.has_all(targets, row)).count();
    if partial > 0 {
        let rows = counted(partial, "row");
        notes
            .push(Note::info(format!("In {rows} some targets are missing, and the others count.")));
    }
    Ok(rows)
}

/// Those of the `rows` whose `weights` are not 0. The others get a note.
pub fn rows_with_weight(
    table: &Table,
    rows: &[usize],
    weights: &[f64],
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>, DataError> {
    let counting = rows.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0);
    let kept: Vec<usize> = counting.map(|(&row, _)| row).collect();
    if kept.is_empty() {
        return Err(DataError::content(&table.name, "every weight is zero", "check --weights"));
    }
    if kept.len() < rows.len() {
        let dropped = counted(rows.len() - kept.len(), "row");
        notes.push(Note::info(format!("Dropped {dropped} with a weight of 0.")));
    }
    Ok(kept)
}

/// The rows of a series that have their `targets`, and the rows before them that delays of up to
/// `reach` read.
pub fn rows_with_history(
    table: &Table,
    targets: &[usize],
    timeline: &TimeOrder,
    aim: Aim,
    reach: usize,
) -> Result<Vec<usize>, DataError> {
    let is_known =
        |row: usize| table.has_all(targets, row) && !timeline.is_unfinished(timeline.place(row));
    let mut rows = timeline.predictable(aim, reach, is_known);
    rows.retain(|&row| is_known(row));
    if rows.is_empty() {
        return Err(too_short(table, reach.max(1) + 1));
    }
    Ok(rows)
}
