//! The tables that a spec names.

use std::sync::Arc;

use crate::cancel::CancelToken;
use crate::data::{DataError, DataSpec, ReadOptions, Schema, Source, Table};

/// The tables that a spec names, read once and prepared any number of times.
#[derive(Clone, Debug)]
pub struct Tables {
    pub main: Arc<Table>,
    pub test: Option<Table>,
    pub unknowns: Option<Table>,
}

impl Tables {
    /// Reads every source of the spec.
    pub fn read(spec: &DataSpec, token: &CancelToken) -> Result<Self, DataError> {
        spec.check()?;
        Self::from_table(Table::read(&spec.source, &spec.reading(), token)?, spec, token)
    }

    /// Reads the other sources, where the main table is at hand already, as from standard input.
    pub fn from_table(
        main: impl Into<Arc<Table>>,
        spec: &DataSpec,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        let mut tables = Self { main: main.into(), test: None, unknowns: None };
        if let Some(source) = &spec.test {
            let known = spec.schema.as_ref().and_then(|schema| schema.test_file.clone());
            let mut options = options_for(source, spec).knowing(known);
            options.missing.extend_from_slice(&tables.main.reading.marks_found);
            tables.test = Some(Table::read(source, &options, token)?);
        }
        if let Some(source) = &spec.unknowns {
            let mut options = options_for(source, spec).to_predict(false);
            options.missing.extend_from_slice(&tables.main.reading.marks_found);
            tables.unknowns = Some(Table::read(source, &options, token)?);
        }
        Ok(tables)
    }

    /// The spec's own schema, for as long as that holds, and otherwise a fresh guess.
    pub(super) fn schema(&self, spec: &DataSpec) -> Result<Schema, DataError> {
        let test_file = self.test.as_ref().map(|table| table.reading.clone());
        let holds = |schema: &&Schema| {
            schema.file == self.main.reading
                && schema.test_file == test_file
                && schema.question == spec.question()
        };
        if let Some(stored) = spec.schema.as_deref().filter(holds) {
            return stored.check(&self.main).map(|()| stored.clone());
        }
        let mut guessed = Schema::guess(&self.main, self.test.as_ref(), spec)?;
        guessed.admit_many_labels(&self.main, spec);
        guessed.leave_out_withheld(&self.main)?;
        Ok(Schema { test_file, ..guessed })
    }
}

/// The layout of a file says nothing of a table that is written into the scenario.
pub fn options_for(source: &Source, spec: &DataSpec) -> ReadOptions {
    let options = spec.read.clone();
    if !source.paths().is_empty() || matches!(spec.source, Source::Table(_)) {
        return options;
    }
    let ReadOptions { missing, not_missing, .. } = options;
    ReadOptions { missing, not_missing, ..ReadOptions::default() }
}
