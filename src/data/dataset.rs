//! The matrices that a net trains on, with all that is known of how they were made.

use std::sync::Arc;

use super::resample::{HeldOut, Partition, Resampling, RowsMet};
use super::{Codec, DataError, DataSpec, Encoded, Part, ReadOptions, Report, Source, Table};
use crate::cancel::CancelToken;

/// The tables that a spec names, read once and prepared any number of times.
#[derive(Clone, Debug)]
pub struct Tables {
    pub main: Arc<Table>,
    pub test: Option<Table>,
    pub unknowns: Option<Table>,
}

impl Tables {
    pub fn read(spec: &DataSpec, token: &CancelToken) -> Result<Self, DataError> {
        spec.check()?;
        Self::from_table(Table::read(&spec.source, &spec.read, token)?, spec, token)
    }

    /// With the main table already read, as from standard input.
    pub fn from_table(
        main: impl Into<Arc<Table>>,
        spec: &DataSpec,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        // The layout of a file says nothing of a table written into the scenario.
        let ReadOptions { missing, not_missing, .. } = spec.read.clone();
        let inline = ReadOptions { missing, not_missing, ..ReadOptions::default() };
        let options = |source: &Source| {
            let is_like_main =
                matches!(source, Source::File(_)) || matches!(spec.source, Source::Table(_));
            if is_like_main { &spec.read } else { &inline }
        };
        let read = |source| Table::read(source, options(source), token);
        let read_unknowns = |source| Table::read(source, &options(source).to_predict(false), token);
        let test = spec.test.as_ref().map(read).transpose()?;
        Ok(Self {
            main: main.into(),
            test,
            unknowns: spec.unknowns.as_ref().map(read_unknowns).transpose()?,
        })
    }
}

/// What bears on how the rows are dealt, beside the spec.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sampling {
    /// Decides a random split, and nothing else.
    pub seed: u64,
    /// The validation rows train too, as the learner has other ways to stop.
    pub pools_validation: bool,
    /// Folds give the score, so no test rows are held out unless the spec asks for them.
    pub is_cross_validated: bool,
    /// Of the starting weights, if there are any.
    pub rows_met: Option<RowsMet>,
}

/// A plain split by this seed.
impl From<u64> for Sampling {
    fn from(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }
}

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
    pub unknowns: Option<Encoded>,
    pub held_out: HeldOut,
    /// What weights that are trained on this will have met.
    pub rows_met: RowsMet,
    pub report: Report,
    /// With the split, group, scale and task filled in. Preparing it again gives the same dataset.
    pub spec: DataSpec,
    pub sampling: Sampling,
    /// Kept for a cross-validation, each fold of which fits its own codec.
    pub tables: Option<Tables>,
    /// A hash of the prepared values, the same in every release.
    pub fingerprint: u64,
}

impl Dataset {
    /// The training, validation and test rows.
    pub fn parts(&self) -> [&Part; 3] {
        [&self.train, &self.validation, &self.test]
    }

    /// Whether it is a table whose rows are held out in time order, and yet no series.
    pub fn drifts(&self) -> bool {
        self.held_out.is_in_order && self.codec.series.is_none()
    }

    /// The training rows, by their places in `train`, in an order to cut folds from.
    pub fn resampling(&self, seed: u64) -> Resampling {
        self.resampling_of(&self.train, seed)
    }

    pub fn resampling_of(&self, part: &Part, seed: u64) -> Resampling {
        let rows: Vec<usize> = (0..part.rows()).collect();
        if self.held_out.is_in_order {
            return Resampling::in_time_order(&rows, &part.units);
        }
        let classes = self.codec.labels().map(|_| part.actual.col_as_slice(0));
        // Not the order that dealt the test rows, of which the end has gone.
        Resampling::shuffled(&rows, &part.units, classes, !seed)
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
            unknowns: None,
            held_out: self.held_out.clone(),
            rows_met: self.rows_met.clone(),
            report: self.report.clone(),
            spec: self.spec.clone(),
            sampling: self.sampling.clone(),
            tables: None,
            fingerprint: self.fingerprint,
        }
    }
}
