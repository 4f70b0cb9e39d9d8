//! The matrices that a net trains on, with all that is known of how they were made.
//!
//! Start with [`Dataset::prepare`]. Most of the other files here are its steps.

mod advice;
mod classes;
pub mod extracts;
mod fingerprint;
mod leaks;
pub mod met;
pub mod part;
mod prepare;
pub mod recover;
pub mod report;
mod splitting;
pub mod tables;
mod test_file;
mod trends;

use self::met::RowsMet;
use super::resample::{HeldOut, Partition, Resampling};
use super::{
    Codec, DataError, DataReport, DataSpec, Encoded, Input, Output, Part, PerSplit, Tables, limits,
};
use crate::math::net::Trends;
use crate::math::stats::evenly;

/// What bears on how the rows are split, beside the spec.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sampling {
    /// Decides a random split, and nothing else.
    pub seed: u64,
    /// The validation rows train too, as the learner has other ways to stop.
    pub pools_validation: bool,
    /// Folds give the score, so no test rows are held out unless the spec asks for them.
    pub is_cross_validated: bool,
    /// The learner scores itself on folds of its training rows, as a blend does.
    pub has_own_folds: bool,
    /// The rows that the starting weights have met, if there are such weights.
    pub rows_met: Option<RowsMet>,
}

impl Sampling {
    fn is_scored_by_folds(&self) -> bool {
        self.is_cross_validated || self.has_own_folds
    }
}

/// A plain split by this seed.
impl From<u64> for Sampling {
    fn from(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }
}

/// A table's rows, split by their use and encoded, with the codec that encoded them.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub codec: Codec,
    /// These fit the weights.
    pub train: Part,
    /// These choose the epoch.
    pub validation: Part,
    /// These give the score, and choose nothing.
    pub test: Part,
    /// In one fold of a cross-validation, the rows that it scores. They too choose nothing in it.
    pub fold: Part,
    /// These were left out, each for a value far beyond all the others.
    pub outliers: Part,
    /// Rows with no target, to predict once training ends.
    pub unknowns: Option<Encoded>,
    pub held_out: HeldOut,
    /// Which way the answer must move with the features, if with any.
    pub trends: Option<Trends>,
    /// What weights that are trained on this will have met.
    pub rows_met: RowsMet,
    pub report: DataReport,
    /// With the schema, split, group, scale and task filled in. Preparing it again gives the same dataset.
    pub spec: DataSpec,
    pub sampling: Sampling,
    /// Kept for a cross-validation, each fold of which fits its own codec.
    pub tables: Option<Tables>,
    /// A hash of the prepared values, the same in every release.
    pub fingerprint: u64,
    /// Format 1 hashed the very bits of any principal components.
    fingerprint_in_format_1: u64,
}

impl Dataset {
    /// The training, validation and test rows.
    pub fn parts(&self) -> [&Part; 3] {
        [&self.train, &self.validation, &self.test]
    }

    /// The same, by name.
    pub fn splits(&self) -> PerSplit<&Part> {
        self.parts().into()
    }

    /// Whether a fingerprint that any release stored is of this data.
    pub fn has_fingerprint(&self, stored: u64) -> bool {
        [self.fingerprint, self.fingerprint_in_format_1].contains(&stored)
    }

    /// Whether it is a table whose rows are held out in time order, and yet no series.
    pub fn drifts(&self) -> bool {
        self.held_out.is_in_order && self.codec.series.is_none()
    }

    /// Whether a net's loss is just the error of each output, at weights that are free.
    pub fn has_textbook_loss(&self) -> bool {
        self.train.cells.is_none() && self.codec.angles().is_empty() && self.trends.is_none()
    }

    /// Those of the three splits together.
    pub fn rows(&self) -> usize {
        self.parts().iter().map(|part| part.rows()).sum()
    }

    /// How many copies of so many `rows` the memory can hold beside these. Refuses if not even one.
    pub fn room_for_copies(&self, rows: usize) -> Result<usize, DataError> {
        let width = (self.train.inputs.ncols() + self.train.targets.ncols()).max(1);
        limits::CELLS.check((self.rows() + rows) * width, || "the table, with its folds".into())?;
        Ok((limits::CELLS.most() / width - self.rows()) / rows.max(1))
    }

    /// The training rows, by their places in `train`, in an order to cut folds from.
    pub fn resampling(&self, seed: u64) -> Resampling {
        self.resampling_of(&self.train, seed)
    }

    /// As [`Self::resampling`], of any part.
    pub fn resampling_of(&self, part: &Part, seed: u64) -> Resampling {
        self.resampling_among(part, usize::MAX, seed)
    }

    /// The same, of at most `most` of its rows.
    pub fn resampling_among(&self, part: &Part, most: usize, seed: u64) -> Resampling {
        let rows = Vec::from_iter(evenly(part.rows(), most));
        if self.held_out.is_in_order {
            return Resampling::in_time_order(&rows, &part.units);
        }
        let classes = self.codec.labels().map(|_| part.actual.col_as_slice(0));
        // Another seed than the test rows were drawn by, as that order has lost its end.
        Resampling::shuffled(&rows, &part.units, classes, !seed)
    }

    /// Gives its columns other names, to be shown under. Its codec then no longer finds them in a
    /// table.
    pub fn rename_columns(&mut self, new_name: impl Fn(&str) -> Option<String>) {
        let inputs = self.codec.inputs.iter_mut().map(|input| match input {
            Input::Number(number) => &mut number.name,
            Input::Category(category) => &mut category.name,
        });
        let targets = match &mut self.codec.output {
            Output::Nothing => Vec::new(),
            Output::Numbers(targets) => targets.iter_mut().map(|target| &mut target.name).collect(),
            Output::Classes(classes) => vec![&mut classes.name],
        };
        let described = self.report.columns.iter_mut().map(|column| &mut column.name);
        for name in inputs.chain(targets).chain(described) {
            if let Some(new) = new_name(name) {
                *name = new;
            }
        }
    }

    /// A fold of [`Self::resampling`] as a dataset with this codec, as members of one committee
    /// need. It has no test rows.
    pub fn restricted(&self, partition: &Partition) -> Self {
        let part = |rows: &[usize]| {
            let mut rows = rows.to_vec();
            rows.sort_unstable();
            self.train.select(&rows)
        };
        Self {
            codec: self.codec.clone(),
            train: part(&partition.fit),
            validation: part(&partition.stop),
            fold: part(&partition.score),
            test: part(&[]),
            outliers: part(&[]),
            unknowns: None,
            held_out: self.held_out.clone(),
            trends: self.trends.clone(),
            rows_met: self.rows_met.clone(),
            report: self.report.clone(),
            spec: self.spec.clone(),
            sampling: self.sampling.clone(),
            tables: None,
            fingerprint: self.fingerprint,
            fingerprint_in_format_1: self.fingerprint_in_format_1,
        }
    }
}

impl Dataset {
    /// Whether the saved model goes on to learn from the rows that were held out.
    pub fn is_refitted(&self) -> bool {
        let has_own_test_rows = !self.test.is_empty() && self.spec.test.is_none();
        self.spec.refit == Some(true) && (has_own_test_rows || !self.validation.is_empty())
    }

    /// A series with every row of its own file for training, under the same codec.
    pub fn on_all_rows(&self) -> Self {
        let parts = &self.parts()[..if self.spec.test.is_some() { 2 } else { 3 }];
        let mut rows: Vec<_> =
            parts.iter().flat_map(|&part| (0..part.rows()).map(move |row| (part, row))).collect();
        rows.sort_by_key(|(part, row)| part.history.as_ref().map(|history| history.places[*row]));
        Self { train: self.train.gather(&rows), ..self.restricted(&Default::default()) }
    }
}
