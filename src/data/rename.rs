//! Gives a dataset's columns other names, to be shown under.

use super::{Dataset, Input, Output};

impl Dataset {
    /// Its codec then no longer finds those columns in a table.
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
}
