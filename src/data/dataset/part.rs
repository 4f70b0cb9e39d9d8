//! Rows that have one use, as matrices for a net.

use faer::Mat;

use crate::data::codec::encode::MatchedTable;
use crate::data::{Codec, DataError, History, Input, Weighing};
use crate::math::net::{CellRules, Known, Rows};
use crate::math::stats::{evenly, with_mean_one};

/// Rows that have one use, in file order, or in time order for a series.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// A column for each feature.
    pub inputs: Mat<f64>,
    /// For each input that is seen by its effects, the index of the label, which those do not show.
    pub many_labels: Mat<f64>,
    /// Scaled or coded, as the net should give them.
    pub targets: Mat<f64>,
    /// How each of those is scored, unless all have their squared error or are of classes.
    pub cells: Option<CellRules>,
    /// The targets in their own units, or one column of class indices. NaN for a gap or a limit.
    pub actual: Mat<f64>,
    /// How much each row counts in the fit, with a mean of 1.
    pub weights: Option<Vec<f64>>,
    /// The user's own weights, which count in the scores too. Those of classes do not.
    pub score_weights: Option<Vec<f64>>,
    /// Each row's line in its file.
    pub lines: Vec<u32>,
    /// Rows with the same number are of one group, set of copies or moment, and so not independent.
    pub units: Vec<u32>,
    /// Where the rows lie in their series, if they are of one.
    pub history: Option<History>,
}

impl Part {
    /// Encodes some `rows` of a table. `unit_of` has the unit of each of the table's rows.
    pub(super) fn new(
        bound: &MatchedTable,
        rows: &[usize],
        unit_of: &[u32],
        class_weights: Option<&[f64]>,
    ) -> Result<Self, DataError> {
        let codec = bound.codec;
        let actual = bound.actual(rows);
        let (targets, cells) = match codec.classes() {
            Some(classes) => (classes.outputs(actual.col_as_slice(0)), None),
            None => bound.outputs(rows),
        };
        let score_weights = codec.row_weights(bound.table, rows)?;
        let is_sigma = matches!(codec.weighing, Some(Weighing::Sigma(_)));
        let weight = |row: usize| {
            let own = score_weights.as_ref().map_or(1.0, |all| all[row]);
            match (class_weights, codec.quantities()) {
                (Some(of_class), _) => own * of_class[actual[(row, 0)] as usize],
                // The deviation of a log is σ over the value.
                (_, [target]) if is_sigma && target.is_logged() => {
                    own * bound.targets[0][rows[row]].powi(2)
                }
                _ => own,
            }
        };
        let is_weighted = class_weights.is_some() || score_weights.is_some();
        let weights = is_weighted.then(|| with_mean_one((0..rows.len()).map(weight)));

        Ok(Self {
            inputs: bound.features(rows)?,
            many_labels: bound.many_labels(rows),
            targets,
            cells,
            weights,
            score_weights,
            lines: bound.table.lines_of(rows),
            units: rows.iter().map(|&row| unit_of[row]).collect(),
            history: bound.history(rows),
            actual,
        })
    }

    /// The number of its rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Each row's value of each input, as [`Codec::points_of`] has it, with its own label of many.
    pub fn points(&self, codec: &Codec) -> Vec<Vec<f64>> {
        let mut points = codec.points_of(self.inputs.as_ref());
        for (input, labels) in codec.inputs_with_effects().zip(self.many_labels.col_iter()) {
            for (point, &label) in points.iter_mut().zip(labels.iter()) {
                // One that is not stored keeps the label whose effect is nearest to none.
                if matches!(&codec.inputs[input], Input::Category(own) if label < own.labels.len() as f64)
                {
                    point[input] = label;
                }
            }
        }
        points
    }

    /// As a net's passes take it.
    pub fn as_rows(&self) -> Rows<'_> {
        let (weights, cells) = (self.weights.as_deref(), self.cells.as_ref());
        Rows { weights, cells, ..Rows::new(self.inputs.as_ref(), self.targets.as_ref()) }
    }

    /// Some of its rows, in the order given.
    pub fn select(&self, rows: &[usize]) -> Self {
        self.gather(&rows.iter().map(|&row| (self, row)).collect::<Vec<_>>())
    }

    /// At most `most` of its rows, evenly spaced.
    pub fn sample(&self, most: usize) -> Self {
        self.select(&Vec::from_iter(evenly(self.rows(), most)))
    }

    /// A part like this one, made of the given rows of any parts that have its columns.
    pub fn gather(&self, rows: &[(&Self, usize)]) -> Self {
        let matrix = |of: fn(&Self) -> &Mat<f64>| {
            let cell = |at: usize, column| {
                let (part, row) = rows[at];
                of(part)[(row, column)]
            };
            Mat::from_fn(rows.len(), of(self).ncols(), cell)
        };
        let weights = |of: fn(&Self) -> Option<&Vec<f64>>| {
            let weight = move |&(part, row): &(&Self, usize)| of(part).map_or(1.0, |all| all[row]);
            of(self).map(|_| rows.iter().map(weight))
        };
        let known = |at: usize, output| {
            let (part, row) = rows[at];
            part.cells.as_ref().map_or(Known::Exactly, |cells| cells.known(row, output))
        };
        let mut parts = rows.iter().map(|&(part, _)| part).chain([self]);
        let links = parts.find_map(|part| Some(part.cells.as_ref()?.links().to_vec()));
        let place = |&(part, row): &(&Self, usize)| Some(part.history.as_ref()?.places[row]);
        Self {
            inputs: matrix(|part| &part.inputs),
            many_labels: matrix(|part| &part.many_labels),
            targets: matrix(|part| &part.targets),
            cells: links.and_then(|links| CellRules::new(links, rows.len(), known)),
            actual: matrix(|part| &part.actual),
            weights: weights(|part| part.weights.as_ref()).map(with_mean_one),
            score_weights: weights(|part| part.score_weights.as_ref()).map(Vec::from_iter),
            lines: rows.iter().map(|&(part, row)| part.lines[row]).collect(),
            units: rows.iter().map(|&(part, row)| part.units[row]).collect(),
            history: self.history.as_ref().map(|own| History {
                records: own.records.clone(),
                places: rows.iter().filter_map(place).collect(),
            }),
        }
    }
}
