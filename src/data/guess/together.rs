//! Finds the rows that would give one another away, from their values.
//!
//! A row that is drawn at random from a record has near copies on both sides among the training
//! rows, and any input that drifts serves to look them up. So does a row of a cluster.
//!
//! A table with no dates is a record if two inputs, or its only one, move both ways with a rank
//! correlation above 0.8 from row to row, and its unsorted target has one above 0.6. Each stretch
//! is three times as long as that correlation lasts, if the rows allow. Rows are near copies if two
//! in three have another close by and then none within [`GAP`] times that distance, in 8 clusters
//! or more that are not a grid's levels. A dated table drifts if the target's correlation between
//! neighbours in time is above 0.1 and 3.5 standard errors.

use rayon::prelude::*;

use super::likeness::{Values, count_distinct};
use crate::data::column::clock::clock_columns;
use crate::data::column::hashes::mixed;
use crate::data::resample::{Chronology, FEWEST_COMBINATIONS, Points};
use crate::data::schema::{Role, Schema, Together};
use crate::data::{DataError, DataSpec, Group, Source, Split, Table, Task};
use crate::math::stats::evenly;

/// With fewer rows, neither a record nor clusters can be told from chance.
const FEWEST_ROWS: usize = 30;
const FEWEST_MOMENTS: u32 = 10;
/// With this many stretches, one gives the score and one stops the training.
const FEWEST_STRETCHES: usize = 7;
const MOST_STRETCHES: usize = 60;
/// So many rows are asked whether they lie in a cluster, and this many may say no.
const PROBES: usize = 32;
const MOST_MISSES: usize = 10;
/// Beyond a row's near copies there is no other row, up to this many times as far.
const GAP: f64 = 2.0;

/// The rows to be split, and what is known of their columns.
pub struct Rows<'a> {
    table: &'a Table,
    schema: &'a Schema,
    /// Those with their targets, in the order of the file.
    rows: &'a [usize],
    targets: Vec<Values<'a>>,
}

impl<'a> Rows<'a> {
    pub fn new(table: &'a Table, schema: &'a Schema, rows: &'a [usize]) -> Self {
        let are_classes = schema.task == Task::Classification;
        let values = |&target: &usize| Values::of(&table.columns[target], are_classes);
        Self { table, schema, rows, targets: schema.targets.iter().map(values).collect() }
    }

    pub fn together(&self, spec: &DataSpec) -> Result<Together, DataError> {
        let Self { table, schema, .. } = *self;
        let chronology = || {
            let free = schema.having(|role| role != Role::Target);
            Chronology::of(table, &clock_columns(table, &schema.kinds(), &free))
        };
        if spec.split.as_ref().is_some_and(Split::is_by_time) {
            let problem = "no column tells the time";
            let way_out = "add a column of dates, or take the rows as they lie with --split blocks";
            let missing = || DataError::content(table.name(), problem, way_out);
            return Ok(Together::Moment(chronology().ok_or_else(missing)?.clock));
        }
        if let Some(group) = schema.group() {
            return Ok(Together::Group { column: group, parts_blanks: false });
        }
        let drifting = chronology().filter(|chronology| self.drift_along(chronology));
        let is_dealt_at_random = matches!(spec.split, None | Some(Split::Random(..)));
        let is_measured = !matches!(spec.source, Source::Formula { .. }) && !spec.keep_constants;
        let may_look = is_dealt_at_random && is_measured && !self.targets.is_empty();
        // Its copies would take their label with them, and leave nothing to answer them by.
        let has_one_category = schema.inputs().len() == 1 && schema.numeric_inputs().is_empty();
        Ok(match (drifting, &spec.group) {
            (Some(chronology), _) if spec.split.is_none() => Together::Moment(chronology.clock),
            (_, Some(Group::None)) => Together::Nothing,
            (None, None) if has_one_category => Together::Nothing,
            (None, None) if may_look && self.rows.len() >= FEWEST_ROWS => {
                let clusters = self.cluster_radius().map(Together::Clusters);
                clusters
                    .or_else(|| self.stretch().map(Together::Stretches))
                    .unwrap_or(Together::Copies)
            }
            _ => Together::Copies,
        })
    }

    /// Whether neighbours in time have like targets. Independent rows pass this once in about four
    /// thousand tables, and a weaker likeness gives too little away to matter.
    fn drift_along(&self, chronology: &Chronology) -> bool {
        let has_few_moments =
            chronology.moment_of.iter().all(|&moment| moment + 1 < FEWEST_MOMENTS);
        if has_few_moments || chronology.is_axis_among(&self.schema.inputs_but_calendars()) {
            return false;
        }
        // Within a moment the file's own order may follow the target, so it is not used.
        let mut order = self.rows.to_vec();
        order.sort_by_cached_key(|&row| (chronology.moment_of[row], mixed(3, row as u64)));
        let least = (3.5 / (order.len() as f64).sqrt()).max(0.1);
        self.targets.iter().any(|target| target.likeness(&order, 1) > least)
    }

    /// If the rows are a record, the length of a stretch that outlasts their likeness.
    fn stretch(&self) -> Option<usize> {
        let rows = self.rows;
        let follows = |target: &&Values| target.likeness(rows, 1) > 0.6 && !target.are_sorted(rows);
        let target = self.targets.iter().find(follows)?;
        let numbers = |column: usize| Values::of(&self.table.columns[column], false);
        let inputs: Vec<Values> = self.schema.numeric_inputs().into_iter().map(numbers).collect();
        let is_sorted =
            is_in_sorted_runs(target, rows) || inputs.iter().any(|input| input.are_sorted(rows));
        let wandering = inputs.par_iter().filter(|input| wanders(input, rows, is_sorted)).count();
        if wandering < inputs.len().clamp(1, 2) {
            return None;
        }
        let longest = rows.len().div_ceil(FEWEST_STRETCHES);
        let mut lags = (0..).map(|power| 1 << power).take_while(|&lag| lag < longest);
        let lasts = lags.find(|&lag| target.likeness(rows, lag) < 0.2).unwrap_or(longest);
        let length = (3 * lasts).clamp(rows.len().div_ceil(MOST_STRETCHES), longest);
        // Rows with no target lie among them.
        Some((length * self.table.rows()).div_ceil(rows.len()))
    }

    /// If the rows lie in tight clusters that are far apart, a distance that holds each together.
    fn cluster_radius(&self) -> Option<f64> {
        let inputs = self.schema.numeric_inputs();
        let points = Points::of(self.table, &inputs);
        let radius = 2.0 * self.separating_distance(&points)?;
        let mut leaders = points.clusters(radius);
        leaders.sort_unstable();
        let sizes: Vec<usize> = leaders.chunk_by(|a, b| a == b).map(<[u32]>::len).collect();
        let are_many = sizes.len() >= FEWEST_COMBINATIONS;
        let are_small = sizes.iter().all(|&size| 4 * size <= leaders.len());
        // In a grid, close rows differ by a level that every cluster has.
        let is_jittered = |&input: &usize| {
            count_distinct(self.table.columns[input].present_numbers()) > sizes.len()
        };
        (are_many && are_small && inputs.iter().any(is_jittered)).then_some(radius)
    }

    /// The distance within which the most rows have a near copy, with a gap beyond it.
    fn separating_distance(&self, points: &Points) -> Option<f64> {
        // Each with the number of probes that speak against it.
        let mut cuts: Vec<(f64, usize)> =
            (0..15).map(|step| (0.32 / 2f64.sqrt().powi(step), 0)).collect();
        let probes = Vec::from_iter(evenly(self.rows.len(), PROBES).map(|at| self.rows[at]));
        // Where there are no clusters, the first batch shows it.
        for batch in probes.chunks(MOST_MISSES + 1) {
            cuts.first()?;
            let open = Vec::from_iter(cuts.iter().map(|&(cut, _)| (cut, false)));
            let mut surroundings = vec![Surroundings { open }; batch.len()];
            points.visit_distances(batch, |probe, squares| surroundings[probe].add(squares));
            for (cut, misses) in &mut cuts {
                *misses +=
                    surroundings.iter().filter(|own| !own.open.contains(&(*cut, true))).count();
            }
            cuts.retain(|&(_, misses)| misses <= MOST_MISSES);
        }
        let fewest = cuts.iter().map(|&(_, misses)| misses).min()?;
        cuts.retain(|&(_, misses)| misses == fewest);
        // A narrow cut makes clustering quick, and the narrowest but one leaves some room.
        Some(cuts[cuts.len().saturating_sub(2)].0)
    }
}

/// What lies around one row.
#[derive(Clone)]
struct Surroundings {
    /// The cuts with no row in the gap beyond them, the widest first, each with whether a near copy
    /// lies within it.
    open: Vec<(f64, bool)>,
}

impl Surroundings {
    /// Takes the squared distances of some more rows.
    fn add(&mut self, squares: &[f64]) {
        let reach = self.open.first().map_or(0.0, |&(cut, _)| (GAP * cut).powi(2));
        if squares.iter().fold(true, |all, &square| all & (square > reach)) {
            return;
        }
        for &square in squares.iter().filter(|&&square| square > 0.0 && square <= reach) {
            self.open.retain_mut(|(cut, has_copy)| {
                *has_copy |= square <= cut.powi(2);
                square <= cut.powi(2) || square > (GAP * *cut).powi(2)
            });
        }
    }
}

/// How many of the pairs go the commoner way, up or down, and how many change at all.
fn directions(pairs: &[(f64, f64)]) -> (usize, usize) {
    let rises = pairs.iter().filter(|(a, b)| b > a).count();
    let falls = pairs.iter().filter(|(a, b)| b < a).count();
    (rises.max(falls), rises + falls)
}

/// Whether values seldom turn back, as where lists that were sorted by them follow one another.
fn is_in_sorted_runs(values: &Values, rows: &[usize]) -> bool {
    let (onward, changes) = directions(&values.pairs(rows, 1));
    10 * onward > 9 * changes
}

/// Whether an input moves little from row to row, and both ways, as no sweep's or grid's does.
fn wanders(input: &Values, rows: &[usize], is_table_sorted: bool) -> bool {
    let pairs = input.pairs(rows, 1);
    let (onward, changes) = directions(&pairs);
    let moves_both_ways = 5 * changes >= pairs.len() && 4 * onward <= 3 * changes;
    let unlikeness = |lag: usize| 1.0 - input.likeness(rows, lag);
    // Sorting by one column makes all that goes with it smooth, but the next row is then little more
    // alike than the next but three.
    let has_own_course = || !is_table_sorted || unlikeness(4) > 2.0 * unlikeness(1);
    moves_both_ways
        && count_distinct(pairs.iter().map(|pair| pair.0)) >= 15
        && unlikeness(1) < 0.2
        && has_own_course()
}
