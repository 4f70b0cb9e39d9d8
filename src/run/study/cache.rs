//! Reads each table once and prepares each split once, however many trials use them.

use std::sync::{Arc, Mutex, PoisonError};

use crate::cancel::CancelToken;
use crate::data::{DataSpec, Dataset, Fold, Sampling, Schema, Source, Table, Traces};
use crate::run::scenario::{Scenario, ScenarioError};
use crate::run::store::HeldData;

/// The numbers that may be kept ready: a gigabyte's worth.
const MOST_VALUES: usize = 1 << 27;

#[derive(Default)]
pub struct DatasetCache {
    /// Data that is in no file, and the source that stands for it.
    held: Option<(Source, Arc<HeldData>)>,
    cached: Mutex<Cached>,
}

#[derive(Default)]
struct Cached {
    table: Option<(Source, Arc<Table>)>,
    datasets: Vec<((DataSpec, Sampling), Arc<Dataset>)>,
    /// For the specs of a study that stored no schema, whatever their folds.
    recovered: Vec<(DataSpec, Option<Arc<Schema>>)>,
}

impl DatasetCache {
    pub fn new(source: &Source, held: Option<Arc<HeldData>>) -> Self {
        Self { held: held.map(|held| (source.clone(), held)), ..Self::default() }
    }

    pub(super) fn held(&self) -> Option<&(Source, Arc<HeldData>)> {
        self.held.as_ref()
    }

    pub fn dataset(
        &self,
        of: &Scenario,
        token: &CancelToken,
    ) -> Result<Arc<Dataset>, ScenarioError> {
        let mut cached = self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (with_absolute_paths(&of.data_spec()?), of.sampling()?);
        // A study's entries name the spec that the data came to, and not the one that was given.
        let is_ready = |(known, data): &&((DataSpec, Sampling), Arc<Dataset>)| {
            *known == key || (data.sampling == key.1 && with_absolute_paths(&data.spec) == key.0)
        };
        if let Some((_, ready)) = cached.datasets.iter().find(is_ready) {
            return Ok(ready.clone());
        }
        let mut of = of.clone();
        if let Some((_, schema)) =
            cached.recovered.iter().find(|(spec, _)| *spec == of_any_fold(&of))
        {
            of.data.schema.clone_from(schema);
        }
        let options = of.data.reading();
        let is_same = |(source, table): &(Source, Arc<Table>)| {
            *source == key.0.source && table.was_read_with(&options)
        };
        let table = match cached.table.take().filter(is_same) {
            Some((_, table)) => table,
            None => match self.held.as_ref().filter(|(source, _)| *source == of.data.source) {
                Some((_, held)) => held.table(&options, token)?.into(),
                None => Table::read(&of.data.source, &options, token)?.into(),
            },
        };
        cached.table = Some((key.0.source.clone(), table.clone()));
        let data = Arc::new(of.dataset(Some(table), token)?);
        if cached.datasets.iter().map(|(_, data)| values(data)).sum::<usize>() > MOST_VALUES {
            cached.datasets.clear();
        }
        cached.datasets.push((key, data.clone()));
        Ok(data)
    }

    /// Whether the scenario's data is still that which had this fingerprint.
    pub(super) fn finds(
        &self,
        scenario: &Scenario,
        fingerprint: u64,
        token: &CancelToken,
    ) -> Result<bool, ScenarioError> {
        let is_right = |data: &Dataset| data.has_fingerprint(fingerprint);
        let as_read_today = self.dataset(scenario, token).map(|data| is_right(&data));
        if matches!(as_read_today, Ok(true)) {
            return as_read_today;
        }
        let Some(data) = scenario.recover_dataset(Traces::default, is_right, token) else {
            return as_read_today;
        };
        let mut cached = self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        cached.datasets.clear();
        cached.recovered.push((of_any_fold(scenario), data.spec.schema));
        Ok(true)
    }

    /// Makes a scenario the first of `folds` folds, which keep its test rows apart.
    pub fn fold(
        &self,
        scenario: &mut Scenario,
        folds: usize,
        token: &CancelToken,
    ) -> Result<(), ScenarioError> {
        scenario.data.split = self.dataset(scenario, token)?.spec.split.clone();
        scenario.data.fold = Some(Fold { index: 0, of: folds, repeat: 0 });
        Ok(())
    }
}

fn with_absolute_paths(spec: &DataSpec) -> DataSpec {
    let mut spec = spec.clone();
    for path in spec.paths_mut() {
        *path = std::path::absolute(&path).unwrap_or(path.clone());
    }
    spec
}

fn of_any_fold(scenario: &Scenario) -> DataSpec {
    DataSpec { fold: None, split: None, ..scenario.data.clone() }
}

fn values(data: &Dataset) -> usize {
    let width = data.codec.feature_count() + 2 * data.codec.output_count();
    data.parts().iter().map(|part| part.rows() * width).sum()
}
