//! MATLAB's `.mat` files (v5 to v7): numeric matrices side by side, whichever way round they lie.

use std::collections::HashSet;

use matfile::{Array, MatFile, NumericData};

use super::cell::Markers;
use crate::data::error::quoted;
use crate::data::names::{Names, is_result_variable};
use crate::data::table::Column;
use crate::data::{DataError, Note, ReadOptions, Table, limits};
use crate::text::{listed, suggest};

const HEADER_BYTES: usize = 128;

pub fn is_matlab(bytes: &[u8]) -> bool {
    bytes.starts_with(b"MATLAB ") && matches!(bytes.get(126..HEADER_BYTES), Some(b"IM" | b"MI"))
}

pub fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Table, DataError> {
    let file = is_whole(bytes).then(|| MatFile::parse(bytes).ok()).flatten().ok_or_else(|| {
        let problem = "this MATLAB file is cut short, is in v7.3 format, or holds int32 arrays or \
                       objects";
        DataError::content(name, problem, "save the matrices as doubles, with save(…, '-v7')")
    })?;
    let matrices = choose(name, file.arrays(), &options.variables)?;
    let examples = count_examples(name, &matrices, options.transpose)?;
    let markers = Markers::new(&options.missing);
    let lines = (1..=examples as u32).collect();
    let mut table = Table { name: name.into(), lines, has_header: true, ..Table::default() };
    table.add_fact("format", format!("MATLAB file: {}", described(&matrices)));
    for matrix in matrices {
        let (variable, [rows, columns]) = (matrix.name(), size(matrix));
        let values = real_values(matrix).filter(|v| !v.iter().any(|value| value.is_infinite()));
        let values = values.ok_or_else(|| {
            let problem = format!("{} has complex or infinite values", quoted(variable));
            DataError::content(name, problem, "choose other --variables")
        })?;
        // MATLAB stores a matrix column by column.
        let lies_across = rows != examples || (rows == columns && options.transpose);
        let (count, stride, step) = if lies_across { (rows, 1, rows) } else { (columns, rows, 1) };
        limits::COLUMNS.check(table.columns.len() + count, || name.into())?;
        let column = |index: usize| {
            let cells = values[index * stride..].iter().step_by(step).take(examples);
            let cells =
                cells.map(|&value| if markers.has_number(value) { f64::NAN } else { value });
            let name =
                if count == 1 { variable.into() } else { format!("{variable}({})", index + 1) };
            Column::of_numbers(name, cells.collect())
        };
        let mut columns: Vec<Column> = (0..count).map(column).collect();
        if let Some(classes) = as_classes(variable, &columns) {
            let text = format!(
                "Read {}, with a single 1 in each example, as {count} classes.",
                quoted(variable)
            );
            table.notes.push(Note::info(text));
            columns = vec![classes];
        }
        table.columns.extend(
            columns.into_iter().map(|column| Column { variable: Some(variable.into()), ..column }),
        );
    }
    Ok(table)
}

/// Targets as `patternnet` takes them, with a 1 for the example's class and 0 for the others.
fn as_classes(variable: &str, columns: &[Column]) -> Option<Column> {
    let rows = columns.get(1).filter(|_| is_result_variable(variable))?.numbers.len();
    let class = |row: usize| {
        let mut set = columns.iter().zip(1..).filter(|(column, _)| column.numbers[row] != 0.0);
        let (column, code) = set.next()?;
        (column.numbers[row] == 1.0 && set.next().is_none()).then_some(code)
    };
    let digits = columns.len().to_string().len();
    Some(Column {
        word_codes: (0..rows).map(class).collect::<Option<_>>()?,
        words: (1..=columns.len()).map(|class| format!("class {class:0digits$}").into()).collect(),
        ..Column::of_numbers(variable.into(), vec![f64::NAN; rows])
    })
}

/// Whether the last variable ends within the file; the parser would drop it without a word.
fn is_whole(bytes: &[u8]) -> bool {
    let read = if bytes[126] == b'I' { u32::from_le_bytes } else { u32::from_be_bytes };
    let mut at = HEADER_BYTES;
    while let Some(length) = bytes.get(at + 4..).and_then(<[u8]>::first_chunk) {
        at += 8 + read(*length) as usize;
    }
    at <= bytes.len()
}

fn size(matrix: &Array) -> [usize; 2] {
    matrix.size()[..].try_into().unwrap_or_default()
}

fn described(matrices: &[&Array]) -> String {
    listed(matrices.iter().map(|m| format!("{} {}×{}", m.name(), size(m)[0], size(m)[1])), 10)
}

/// The variables named, or else all that are more than one number.
fn choose<'a>(
    name: &str,
    arrays: &'a [Array],
    wanted: &[String],
) -> Result<Vec<&'a Array>, DataError> {
    let is_matrix = |array: &&Array| {
        (2..=limits::CELLS.most).contains(&size(array)[0].saturating_mul(size(array)[1]))
    };
    let matrices: Vec<&Array> = arrays.iter().filter(is_matrix).collect();
    if matrices.is_empty() {
        let way_out = "save the data as plain matrices, not as tables, cells or structs";
        return Err(DataError::content(name, "there is no numeric matrix", way_out));
    }
    if wanted.is_empty() {
        return Ok(matrices);
    }
    let known: Vec<String> = matrices.iter().map(|matrix| matrix.name().into()).collect();
    let names = Names::new(&known);
    let find = |wanted: &String| {
        let problem = format!("there is no numeric matrix {}", quoted(wanted));
        let unknown = || DataError::content(name, problem, suggest(wanted, &known));
        names.find(wanted).map(|index| matrices[index]).ok_or_else(unknown)
    };
    let mut seen = HashSet::new();
    let matrices: Vec<&Array> = wanted.iter().map(find).collect::<Result<_, _>>()?;
    Ok(matrices.into_iter().filter(|matrix| seen.insert(matrix.name())).collect())
}

/// The length that all the matrices share. Of two, the longer, unless `transpose` asks otherwise.
fn count_examples(name: &str, matrices: &[&Array], transpose: bool) -> Result<usize, DataError> {
    let is_shared = |length: &usize| matrices.iter().all(|matrix| size(matrix).contains(length));
    let shared =
        size(matrices[0]).into_iter().filter(|&length| length > 1 || transpose).filter(is_shared);
    if transpose { shared.min() } else { shared.max() }.ok_or_else(|| {
        let problem = format!("the matrices differ in length: {}", described(matrices));
        DataError::content(name, problem, "name those that belong together with --variables")
    })
}

fn real_values(matrix: &Array) -> Option<Vec<f64>> {
    macro_rules! widen {
        ($($variant:ident),*) => {
            match matrix.data() {
                NumericData::Double { real, imag: None } => Some(real.clone()),
                $(NumericData::$variant { real, imag: None } => {
                    Some(real.iter().map(|&value| value as f64).collect())
                })*
                _ => None,
            }
        };
    }
    let values: Vec<f64> =
        widen!(Single, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64)?;
    (values.len() == size(matrix).iter().product::<usize>()).then_some(values)
}
