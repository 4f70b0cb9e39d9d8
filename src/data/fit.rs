//! Fitting a codec: fills, scalings and categories, all from the training rows.

use super::encode::Bound;
use super::error::quoted;
use super::kind::Kind;
use super::labels::Tally;
use super::names::Names;
use super::quantity::Sample;
use super::report::{by_reason, few};
use super::roles::{Reason, Role, Roles};
use super::spec::TargetTransform;
use super::{
    Aim, Category, ClassWeights, Classes, Codec, DataError, DataSpec, Input, Layout, Note, Output,
    Quantity, Scale, Table, Tables,
};
use crate::text::{brief, counted, joined, listed, printable, suggest};

pub struct Fit<'a> {
    pub table: &'a Table,
    pub spec: &'a DataSpec,
    /// The training rows, with the rows that their lags reach.
    pub rows: &'a [usize],
}

impl Fit<'_> {
    /// A codec without principal components, which are fitted to the features that it makes.
    pub fn codec(
        &self,
        roles: &mut Roles,
        classes: Option<Classes>,
        notes: &mut Vec<Note>,
    ) -> Result<Codec, DataError> {
        let spec = self.spec;
        let scale = spec.scale.unwrap_or(Scale::Std);
        let numeric_targets = match classes {
            Some(_) => Vec::new(),
            None => roles.targets.clone(),
        };
        // Targets that are inputs too keep to their plain scale.
        let transform = match spec.aim() {
            None => spec.target_transform,
            // A forecaster has a transform of its own.
            Some(Aim::Horizon(_)) => Some(TargetTransform::None),
            Some(_) => spec.target_transform.or(Some(TargetTransform::None)),
        };
        let target_scale = spec.target_scale.unwrap_or(scale);
        let mut targets = self.targets(&numeric_targets, target_scale, transform)?;
        notes.extend(targets.iter().filter_map(stage_note));

        let first_target = targets.first().zip(numeric_targets.first()).map(|(target, &column)| {
            move |row: usize| target.encode(self.table.columns[column].numbers[row])
        });
        let trend = first_target.as_ref().map(|target| target as &dyn Fn(usize) -> f64);
        let mut inputs = self.inputs(roles, trend, notes)?;
        if spec.autoencode {
            targets = self.targets(&roles.inputs(), target_scale, Some(TargetTransform::None))?;
        }
        let is_fed_back = spec.aim() == Some(Aim::NextRow);
        if is_fed_back {
            let past = self.targets(&numeric_targets, scale, transform)?;
            inputs.splice(..0, past.into_iter().map(Input::Number));
        }
        if inputs.is_empty() && spec.horizon.is_none() {
            return Err(self.no_inputs(roles));
        }
        let output = match classes {
            Some(classes) => Output::Classes(classes),
            None if targets.is_empty() => Output::Nothing,
            None => Output::Numbers(targets),
        };
        let names = |columns: &[usize]| {
            columns.iter().map(|&c| self.table.columns[c].name.clone()).collect()
        };
        let fed_back = if is_fed_back { numeric_targets.len() } else { 0 };
        Ok(Codec {
            series: spec.series(&inputs, fed_back, names(&roles.keys.record))?,
            inputs,
            pca: None,
            output,
            clock: names(&roles.keys.clock),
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
        if self.spec.simulate {
            let way_out = "name one with --inputs, or forecast the target with --horizon H";
            return DataError::content(&table.name, problem, way_out);
        }
        DataError::NoInputs { place: printable(&table.name), problem: printable(&problem) }
    }

    fn targets(
        &self,
        columns: &[usize],
        scale: Scale,
        transform: Option<TargetTransform>,
    ) -> Result<Vec<Quantity>, DataError> {
        let samples = columns
            .iter()
            .filter_map(|&c| Sample::of(self.table, c, self.rows, self.spec).transpose());
        samples.map(|sample| sample?.target(scale, transform)).collect()
    }

    /// The inputs that vary over the training rows. The others are marked as left out.
    fn inputs(
        &self,
        roles: &mut Roles,
        target: Option<&dyn Fn(usize) -> f64>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Input>, DataError> {
        let scale = self.spec.scale.unwrap_or(Scale::Std);
        let mut inputs = Vec::new();
        for column in roles.inputs() {
            let is_named = roles.roles[column] == Role::Input { named: true };
            let varies = |sample: &Sample| {
                !sample.is_constant() && (is_named || !sample.is_rounding_noise())
            };
            let input =
                if roles.kinds[column].is_numeric() || !self.table.columns[column].has_words() {
                    let sample = Sample::of(self.table, column, self.rows, self.spec)?;
                    let sample = sample.filter(|sample| self.spec.keep_constants || varies(sample));
                    sample.map(|sample| Input::Number(sample.input(scale, target)))
                } else {
                    self.category(column, is_named, scale, notes)?.map(Input::Category)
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

/// Says what was done to a target beyond scaling it.
fn stage_note(target: &Quantity) -> Option<Note> {
    let name = quoted(&target.name);
    if target.is_logged() {
        let range = format!("{} to {}", brief(target.min), brief(target.max));
        return Some(Note::info(format!(
            "The target {name} runs from {range}, and is fitted by its log; --target-transform none \
 fits it as it stands."
        )));
    }
    let bounds = target.bounds()?;
    let ends = [("below", bounds.floor), ("above", bounds.ceiling)];
    let ends = ends.into_iter().filter_map(|(side, end)| Some(format!("{side} {}", brief(end?))));
    let ends = joined(ends.collect(), "or");
    Some(Note::info(format!(
        "The target {name} piles up at its limit, and is never predicted {ends}."
    )))
}

/// The classes of the target. Those of held-out rows count too, so that every row can be scored.
pub fn classes(
    tables: &Tables,
    roles: &Roles,
    spec: &DataSpec,
    notes: &mut Vec<Note>,
) -> Result<Classes, DataError> {
    let (table, target) = (&*tables.main, roles.targets[0]);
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
    Ok(Classes { name: column.name.clone(), labels: labels.names, coding: spec.coding, rule: None })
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
