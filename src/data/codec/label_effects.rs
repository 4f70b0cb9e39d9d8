//! Hundreds of labels as a few numbers: what each label adds to each target.
//!
//! An effect that a row's own target had a part in would give that target away. So the training
//! rows are dealt into folds, and each sees the effects that the other folds show.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::data::column::hashes::mixed;
use crate::data::column::kind::ColumnKind;
use crate::data::column::labels::{Tally, indices};
use crate::data::evidence::Evidence;
use crate::data::table::Column;
use crate::data::{Category, DataError, limits};
use crate::math::effects::{Grouping, fit_effects};
use crate::math::stats::deviation;

/// With many rows a label's effect is known from a part of them, and fewer folds do.
const FOLDS: usize = 10;
const FOLDS_OF_MANY_ROWS: usize = 3;
const MANY_ROWS: usize = 100_000;
/// Effects are scaled to a deviation of 1, but those under this share of the target's stay smaller.
const LEAST_DEVIATION: f64 = 0.25;

/// Each input of many labels, by its column in the table.
pub type LabelEffects = BTreeMap<usize, FittedLabels>;

/// One such input.
pub struct FittedLabels {
    pub category: Category,
    /// For each feature and each row of the table, what a training row sees. NaN for other rows.
    pub out_of_fold: Vec<Vec<f64>>,
}

/// Fits them all together to the training rows. `unit_of` has the unit of each of the table's rows.
pub fn fit_label_effects(training: Evidence, unit_of: &[u32]) -> Result<LabelEffects, DataError> {
    let Evidence { table, schema, rows } = training;
    let mut columns = schema.inputs();
    columns.retain(|&column| matches!(schema.columns[column].kind, ColumnKind::ManyLabels(_)));
    if columns.is_empty() {
        return Ok(LabelEffects::new());
    }
    let tallies = columns.iter().map(|&column| LabelColumn::of(&table.columns[column], rows));
    let mut inputs: Vec<LabelColumn> = tallies.collect::<Result<_, _>>()?;

    let folds = if rows.len() < MANY_ROWS { FOLDS } else { FOLDS_OF_MANY_ROWS };
    let fold_of =
        Vec::from_iter(rows.iter().map(|&row| mixed(4, unit_of[row].into()) as usize % folds));
    let responses = training.responses();
    let mut others =
        training.other_inputs(&responses[0], |kind| matches!(kind, ColumnKind::Categories(_)));
    others.extend(training.calendars());
    for response in &responses {
        let groupings = Vec::from_iter(others.iter().chain(inputs.iter().map(|own| &own.grouping)));
        // The last fit leaves out no row.
        let without_fold = |fold: usize| {
            let kept = Vec::from_iter((0..rows.len()).filter(|&at| fold_of[at] != fold));
            fit_effects(&groupings, response, &kept).split_off(others.len())
        };
        let by_fold: Vec<Vec<Vec<f64>>> = (0..=folds).into_par_iter().map(without_fold).collect();
        let present = Vec::from_iter(response.iter().copied().filter(|value| !value.is_nan()));
        let least_gain = (LEAST_DEVIATION * deviation(&present)).max(1.0 / limits::LARGEST);
        for (at, LabelColumn { grouping, kept, fitted }) in inputs.iter_mut().enumerate() {
            // A blank is level 0, which new rows have no effect for.
            let effect =
                |fold: usize, level| if level == 0 { 0.0 } else { by_fold[fold][at][level] };
            let seen = (0..rows.len()).map(|row| effect(fold_of[row], grouping.level(row)));
            let seen: Vec<f64> = seen.collect();
            let gain = deviation(&seen).max(least_gain);
            let mut by_row = vec![f64::NAN; table.rows()];
            for (&row, effect) in rows.iter().zip(seen) {
                by_row[row] = effect / gain;
            }
            fitted.out_of_fold.push(by_row);
            fitted
                .category
                .effects
                .push(kept.iter().map(|&label| effect(folds, label + 1) / gain).collect());
        }
    }
    Ok(columns.into_iter().zip(inputs.into_iter().map(|input| input.fitted)).collect())
}

/// An input on its way to being fitted.
struct LabelColumn {
    /// Of the training rows, by 1 + the place of their labels.
    grouping: Grouping,
    /// The places of the labels that are stored. One that a single row has would tell of that row.
    kept: Vec<usize>,
    fitted: FittedLabels,
}

impl LabelColumn {
    fn of(column: &Column, rows: &[usize]) -> Result<Self, DataError> {
        let labels = Tally::of_many(column, rows.iter().copied()).labels();
        limits::MANY_LABELS.check(labels.names.len(), || format!("column `{}`", column.name))?;
        let places = indices(column, &labels.names);
        let level = |&row: &usize| if places[row].is_nan() { 0 } else { places[row] as u32 + 1 };
        let kept =
            Vec::from_iter((0..labels.names.len()).filter(|&label| labels.counts[label] > 1));
        let category = Category {
            name: column.name.clone(),
            labels: kept.iter().map(|&label| labels.names[label].clone()).collect(),
            shares: kept
                .iter()
                .map(|&label| labels.counts[label] as f64 / rows.len() as f64)
                .collect(),
            levels: (-1.0, 1.0),
            effects: Vec::new(),
        };
        let fitted = FittedLabels { category, out_of_fold: Vec::new() };
        Ok(Self { grouping: Grouping::new(rows.iter().map(level).collect()), kept, fitted })
    }
}
