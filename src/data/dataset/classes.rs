//! The classes of a target: their labels, their sizes and their weights.

use crate::data::cell::names::Names;
use crate::data::codec::encode::MatchedTable;
use crate::data::column::kind::ColumnKind;
use crate::data::column::labels::Tally;
use crate::data::error::quoted;
use crate::data::schema::Schema;
use crate::data::{ClassWeights, Classes, Codec, DataError, DataSpec, Layout, Note, Tables};
use crate::text::{brief, counted, listed, suggest};

/// The classes of the target. Those of held-out rows count too, so that every row can be scored.
pub fn find_classes(
    tables: &Tables,
    schema: &Schema,
    spec: &DataSpec,
    notes: &mut Vec<Note>,
) -> Result<Classes, DataError> {
    let table = &*tables.main;
    let target = schema.targets[0];
    let column = &table.columns[target];
    let kind = schema.columns[target].kind;
    // A few words among numbered classes are slips, not classes.
    if kind == ColumnKind::Number && 10 * column.word_cells().count() < table.rows() {
        table.numbers(target)?;
    }
    let mut tally = Tally::of(column, 0..table.rows());
    if let Some(test) = &tables.test {
        let matched = Layout::of(table).matched(test, std::slice::from_ref(&column.name))?;
        tally.add(&test.columns[matched.require(test, &column.name)?], 0..test.rows());
    }
    let labels = tally.labels().accept(&column.name, notes)?;
    let count = labels.names.len();
    let rows = labels.counts.iter().sum::<usize>();
    let refuse = |problem: String, way_out: &str| {
        let problem = format!("the target {} has {problem}", quoted(&column.name));
        Err(DataError::content(&table.name, problem, way_out))
    };
    if count < 2 {
        let only = listed(labels.names.iter().map(|label| quoted(label)), 1);
        let problem = format!("only one class, {only}");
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
pub fn class_counts(bound: &MatchedTable, rows: &[usize]) -> Vec<usize> {
    let Some(labels) = bound.codec.labels() else { return Vec::new() };
    let mut counts = vec![0; labels.len()];
    for &row in rows {
        counts[bound.targets[0][row] as usize] += 1;
    }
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
    let names = Names::of_labels(labels);
    let mut weights = vec![1.0; labels.len()];
    for (label, &weight) in given {
        let Some(class) = names.find(label) else {
            let problem = format!("there is no class {} to weigh {}", quoted(label), brief(weight));
            return Err(DataError::setting(problem, suggest(label, labels)));
        };
        weights[class] = weight;
    }
    Ok(weights)
}
