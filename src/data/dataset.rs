//! The matrices that a net trains on, with all that is known of how they were made.

use super::resample::{HeldOut, Partition, Resampling, RowsMet};
use super::{Codec, DataReport, DataSpec, Encoded, Input, Output, Part, PerSplit, Tables};

/// What bears on how the rows are split, beside the spec.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sampling {
    /// Decides a random split, and nothing else.
    pub seed: u64,
    /// The validation rows train too, as the learner has other ways to stop.
    pub pools_validation: bool,
    /// Folds give the score, so no test rows are held out unless the spec asks for them.
    pub is_cross_validated: bool,
    /// The rows that the starting weights have met, if there are such weights.
    pub rows_met: Option<RowsMet>,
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
    /// Rows with no target, to predict once training ends.
    pub unknowns: Option<Encoded>,
    pub held_out: HeldOut,
    /// What weights that are trained on this will have met.
    pub rows_met: RowsMet,
    pub report: DataReport,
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

    /// The same, by name.
    pub fn splits(&self) -> PerSplit<&Part> {
        self.parts().into()
    }

    /// Whether it is a table whose rows are held out in time order, and yet no series.
    pub fn drifts(&self) -> bool {
        self.held_out.is_in_order && self.codec.series.is_none()
    }

    /// The training rows, by their places in `train`, in an order to cut folds from.
    pub fn resampling(&self, seed: u64) -> Resampling {
        self.resampling_of(&self.train, seed)
    }

    /// As [`Self::resampling`], of any part.
    pub fn resampling_of(&self, part: &Part, seed: u64) -> Resampling {
        let rows: Vec<usize> = (0..part.rows()).collect();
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
