//! Reads each table once and prepares each split once, however many trials use them.

use std::sync::{Arc, Mutex, PoisonError};

use crate::data::{DataSpec, Dataset, ReadOptions, Source, Split, Table};
use crate::learn::Kind;
use crate::scenario::{Scenario, ScenarioError};
use crate::watch::Watch;

/// The numbers that may be kept ready: a gigabyte's worth.
const MOST_VALUES: usize = 1 << 27;

#[derive(Default)]
pub struct Pantry {
    /// Data that cannot be read a second time, and the source that stands for it.
    piped: Option<(Source, Vec<u8>)>,
    shelves: Mutex<Shelves>,
}

#[derive(Default)]
struct Shelves {
    table: Option<((Source, ReadOptions), Table)>,
    datasets: Vec<((DataSpec, Kind, u64), Arc<Dataset>)>,
}

impl Pantry {
    pub fn new(source: &Source, piped: Option<Vec<u8>>) -> Self {
        Self { piped: piped.map(|bytes| (source.clone(), bytes)), ..Self::default() }
    }

    pub(super) fn piped(&self) -> Option<&(Source, Vec<u8>)> {
        self.piped.as_ref()
    }

    pub fn dataset(&self, of: &Scenario, watch: &Watch) -> Result<Arc<Dataset>, ScenarioError> {
        let mut shelves = self.shelves.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (of.data.clone(), of.network.kind, of.seed());
        if let Some((_, ready)) = shelves.datasets.iter().find(|(known, _)| *known == key) {
            return Ok(ready.clone());
        }
        let origin = (of.data.source.clone(), of.data.read.clone());
        let table = match shelves.table.take().filter(|(known, _)| *known == origin) {
            Some((_, table)) => table,
            None => match self.piped.as_ref().filter(|(source, _)| *source == origin.0) {
                Some((_, bytes)) => Table::from_bytes("standard input", bytes, &origin.1, watch)?,
                None => Table::read(&origin.0, &origin.1, watch)?,
            },
        };
        shelves.table = Some((origin, table.clone()));
        let data = Arc::new(of.dataset(Some(table), watch)?);
        if shelves.datasets.iter().map(|(_, data)| values(data)).sum::<usize>() > MOST_VALUES {
            shelves.datasets.clear();
        }
        shelves.datasets.push((key, data.clone()));
        Ok(data)
    }

    /// Turns a scenario's split into the first of `folds` folds, which keep its test rows apart.
    pub fn fold(
        &self,
        scenario: &mut Scenario,
        folds: usize,
        watch: &Watch,
    ) -> Result<(), ScenarioError> {
        let within = self.dataset(scenario, watch)?.spec.split.clone().map(Box::new);
        scenario.data.split = Some(Split::Fold { index: 0, of: folds, within });
        Ok(())
    }
}

fn values(data: &Dataset) -> usize {
    let width = data.codec.feature_count() + 2 * data.codec.output_count();
    data.parts().iter().map(|part| part.rows() * width).sum()
}
