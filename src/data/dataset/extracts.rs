//! Which cells go into a run's copy of its data, and what follows from the lack of the others.

use crate::data::error::quoted;
use crate::data::read::{GroupNumbers, Kept};
use crate::data::schema::{Reason, Role, Schema, Together};
use crate::data::table::Column;
use crate::data::{DataError, DataSpec, Layout, Source, Table, Tables};

/// What a copy must serve.
#[derive(Clone, Copy, PartialEq)]
pub enum CopyFor {
    /// The same dataset again.
    Report,
    /// Also datasets with other inputs or targets.
    Tries,
}

impl Tables {
    /// An extract of each table that the spec has a path for, in the order of those paths.
    pub fn extracts(&self, spec: &DataSpec, purpose: CopyFor) -> Result<Vec<Vec<u8>>, DataError> {
        let schema = self.schema(spec)?;
        let columns = self.main.columns.iter().enumerate();
        let kept = Vec::from_iter(columns.map(|(at, column)| schema.kept(at, column, purpose)));
        let mut groups = GroupNumbers::default();
        let mut extracts = Vec::new();
        if let Source::File(_) = spec.source {
            extracts.push(self.main.extract(&kept, &mut groups));
        }
        for other in [(&spec.test, &self.test), (&spec.unknowns, &self.unknowns)] {
            if let (Some(Source::File(_)), Some(table)) = other {
                extracts.push(table.extract(&self.kept_of(table, &schema, &kept)?, &mut groups));
            }
        }
        Ok(extracts)
    }

    /// Of another table's columns, as much as is `kept` of the main table's that they match.
    fn kept_of(
        &self,
        other: &Table,
        schema: &Schema,
        kept: &[Kept],
    ) -> Result<Vec<Kept>, DataError> {
        let names = self.main.column_names();
        let targets = Vec::from_iter(schema.targets.iter().map(|&target| names[target].clone()));
        let matched = Layout::of(&self.main).matched(other, &targets)?;
        let mut kept_of_other = vec![Kept::Gaps; other.columns.len()];
        for (name, &kept) in names.iter().zip(kept) {
            if let Some(column) = matched.get(name) {
                kept_of_other[column] = kept;
            }
        }
        Ok(kept_of_other)
    }
}

impl Schema {
    fn kept(&self, at: usize, column: &Column, purpose: CopyFor) -> Kept {
        let tells_time = matches!(&self.together, Together::Moment(clock) if clock.contains(&at));
        // Whole numbers may be IDs, and words may be names.
        let is_measured =
            || !column.has_words() && column.present_numbers().any(|number| number.fract() != 0.0);
        let Role::LeftOut(reason) = self.columns[at].role else { return Kept::Cells };
        match reason {
            _ if tells_time => Kept::Cells,
            Reason::Split | Reason::Weights | Reason::Clock | Reason::Idle => Kept::Cells,
            Reason::Group | Reason::Record => Kept::Groups,
            Reason::NotNamed | Reason::Sibling | Reason::MostlyEmpty
                if purpose == CopyFor::Tries && is_measured() =>
            {
                Kept::Cells
            }
            Reason::Ignored
            | Reason::NotNamed
            | Reason::Sibling
            | Reason::Empty
            | Reason::MostlyEmpty
            | Reason::Constant
            | Reason::Serial
            | Reason::Date
            | Reason::Text
            | Reason::NotNumeric
            | Reason::Withheld => Kept::Gaps,
        }
    }

    /// After a fresh guess at a run's copy: leaves out the columns that it has only stand-ins for.
    pub(super) fn leave_out_withheld(&mut self, table: &Table) -> Result<(), DataError> {
        let columns = self.columns.iter_mut().zip(&table.columns);
        for (decided, column) in columns.filter(|(_, column)| column.is_withheld) {
            match decided.role {
                Role::Target | Role::Input { named: true } => {
                    let problem =
                        format!("the run's copy has no cells of {}", quoted(&column.name));
                    let way_out = "to use that column, train on the data that the run was given";
                    return Err(DataError::content(table.name(), problem, way_out));
                }
                Role::LeftOut(Reason::Ignored | Reason::NotNamed) => {}
                Role::LeftOut(Reason::Group | Reason::Record) => {}
                _ => decided.role = Role::LeftOut(Reason::Withheld),
            }
        }
        Ok(())
    }
}
