//! Fitting a codec: fills, scalings and categories, all from the training rows.

use super::encode::Bound;
use super::error::quoted;
use super::kind::Kind;
use super::labels::Tally;
use super::names::Names;
use super::report::{by_reason, few};
use super::roles::{Reason, Role, Roles};
use super::scale::{Spread, is_flat};
use super::{
    Category, ClassWeights, Classes, Codec, DataError, DataSpec, Input, Layout, Note, Output,
    Quantity, Scale, Table, Tables,
};
use crate::text::{brief, counted, listed, suggest};

pub struct Fit<'a> {
    pub table: &'a Table,
    /// The training rows, with the rows that their lags reach.
    pub rows: &'a [usize],
}

impl Fit<'_> {
    /// A codec without principal components, which are fitted to the features that it makes.
    pub fn codec(
        &self,
        spec: &DataSpec,
        roles: &mut Roles,
        classes: Option<Classes>,
        notes: &mut Vec<Note>,
    ) -> Result<Codec, DataError> {
        let scale = spec.scale.unwrap_or_default();
        let mut inputs = self.inputs(roles, scale, spec.keep_constants, notes)?;
        let targets = if spec.autoencode { roles.inputs() } else { roles.targets.clone() };
        let quantities = |scale: Scale| -> Result<Vec<_>, DataError> {
            targets.iter().filter_map(|&column| self.quantity(column, scale).transpose()).collect()
        };
        if spec.lags.is_some() {
            inputs.splice(..0, quantities(scale)?.into_iter().map(Input::Number));
        }
        if inputs.is_empty() {
            return Err(self.no_inputs(roles));
        }
        let output = match classes {
            Some(classes) => Output::Classes(classes),
            None if targets.is_empty() => Output::Nothing,
            None => Output::Numbers(quantities(spec.target_scale.unwrap_or(scale))?),
        };
        Ok(Codec {
            inputs,
            lags: spec.lags,
            pca: None,
            output,
            clock: roles
                .clock
                .iter()
                .map(|&column| self.table.columns[column].name.clone())
                .collect(),
            layout: Layout::of(self.table),
            missing: spec.read.missing.clone(),
        })
    }

    fn no_inputs(&self, roles: &Roles) -> DataError {
        let table = self.table;
        if self.rows.len() == 1 {
            let way_out = "add rows or, if each column is an example, --transpose";
            return DataError::content(&table.name, "one training row is too few", way_out);
        }
        let targets: Vec<_> =
            roles.targets.iter().map(|&c| quoted(&table.columns[c].name)).collect();
        let mut problem = String::from("there is no usable input");
        if !targets.is_empty() {
            problem += &format!(" for {}", few(&targets));
        }
        for (reason, names) in by_reason(table, roles) {
            problem += &format!(", leaving out {} ({})", few(&names), reason.phrase());
        }
        let way_out = "for a time series give --lags N, or else check --inputs and --delimiter";
        DataError::content(&table.name, problem, way_out)
    }

    fn quantity(&self, column: usize, scale: Scale) -> Result<Option<Quantity>, DataError> {
        let name = self.table.columns[column].name.clone();
        Ok(Spread::of(self.table.numbers(column)?, self.rows).map(|spread| Quantity {
            name,
            min: spread.min,
            max: spread.max,
            mean: spread.mean,
            scaling: scale.fit(&spread),
            unit: self.table.columns[column].unit.clone(),
        }))
    }

    /// The inputs that vary over the training rows. The others are marked as left out.
    fn inputs(
        &self,
        roles: &mut Roles,
        scale: Scale,
        keep_constants: bool,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Input>, DataError> {
        let mut inputs = Vec::new();
        for column in roles.inputs() {
            let is_numeric =
                roles.kinds[column].is_numeric() || !self.table.columns[column].has_words();
            let input = match is_numeric {
                true => self
                    .quantity(column, scale)?
                    .filter(|number| keep_constants || number.varies())
                    .map(Input::Number),
                false => self
                    .category(
                        column,
                        roles.roles[column] == Role::Input { named: true },
                        scale,
                        notes,
                    )?
                    .map(Input::Category),
            };
            match input {
                Some(input) => inputs.push(input),
                None => roles.roles[column] = Role::LeftOut(Reason::Constant),
            }
        }
        Ok(inputs)
    }

    fn category(
        &self,
        column: usize,
        is_named: bool,
        scale: Scale,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Category>, DataError> {
        let column = &self.table.columns[column];
        let labels =
            Tally::of(column, self.rows.iter().copied()).labels().accept(&column.name, notes)?;
        let total: usize = labels.counts.iter().sum();
        if is_named && labels.hardly_repeat() {
            let problem =
                format!("the text in column {} hardly ever repeats", quoted(&column.name));
            return Err(DataError::content(&self.table.name, problem, "take it out of --inputs"));
        }
        Ok((labels.names.len() > 1).then(|| Category {
            name: column.name.clone(),
            shares: labels.counts.iter().map(|&count| count as f64 / total as f64).collect(),
            labels: labels.names,
            levels: scale.indicator_levels(),
        }))
    }
}

impl Quantity {
    pub(super) fn varies(&self) -> bool {
        !is_flat(self.min, self.max)
    }
}

/// The classes of the target. Those of held-out rows count too, so that every row can be scored.
pub fn classes(
    tables: &Tables,
    roles: &Roles,
    spec: &DataSpec,
    notes: &mut Vec<Note>,
) -> Result<Classes, DataError> {
    let (table, target) = (&tables.main, roles.targets[0]);
    let (column, kind) = (&table.columns[target], roles.kinds[target]);
    // A few words among numbered classes are slips, not classes.
    if kind == Kind::Number && 10 * column.word_cells().count() < table.rows() {
        table.numbers(target)?;
    }
    let mut tally = Tally::of(column, 0..table.rows());
    if let Some(test) = &tables.test {
        let matched = Layout::of(table).matched(test, std::slice::from_ref(&column.name))?;
        tally.add(&test.columns[matched.require(test, &column.name)?], 0..test.rows());
    }
    let labels = tally.labels().accept(&column.name, notes)?;
    let (count, rows) = (labels.names.len(), labels.counts.iter().sum::<usize>());
    let refuse = |problem: String, way_out: &str| {
        let problem = format!("the target {} has {problem}", quoted(&column.name));
        Err(DataError::content(&table.name, problem, way_out))
    };
    if count < 2 {
        let problem =
            format!("only one class, {}", listed(labels.names.iter().map(|l| quoted(l)), 1));
        return refuse(problem, "add rows of another class, or choose another --target");
    }
    if labels.hardly_repeat() {
        let problem =
            format!("{count} different values in {}, too many for classes", counted(rows, "row"));
        return refuse(problem, "choose another --target, or --task regression for numbers");
    }
    Ok(Classes { name: column.name.clone(), labels: labels.names, coding: spec.coding })
}

/// How many of these rows each class has; empty if there are no classes.
pub fn class_counts(bound: &Bound, rows: &[usize]) -> Vec<usize> {
    let Some(labels) = bound.codec.labels() else { return Vec::new() };
    let mut counts = vec![0; labels.len()];
    rows.iter().for_each(|&row| counts[bound.targets[0][row] as usize] += 1);
    counts
}

/// The weight of each class, from the number of its training rows.
pub fn class_weights(
    given: &ClassWeights,
    codec: &Codec,
    counts: &[usize],
) -> Result<Vec<f64>, DataError> {
    let labels = codec.labels().ok_or_else(|| {
        DataError::setting("class weights need classes", "drop them, or use --task classification")
    })?;
    let ClassWeights::Given(given) = given else {
        let largest = counts.iter().copied().max().unwrap_or(1) as f64;
        return Ok(counts.iter().map(|&count| largest / count.max(1) as f64).collect());
    };
    let (names, mut weights) = (Names::of_labels(labels), vec![1.0; labels.len()]);
    for (label, &weight) in given {
        let problem = || format!("there is no class {} to weigh {}", quoted(label), brief(weight));
        weights[names
            .find(label)
            .ok_or_else(|| DataError::setting(problem(), suggest(label, labels)))?] = weight;
    }
    Ok(weights)
}
