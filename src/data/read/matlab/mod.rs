//! MATLAB's `.mat` files: matrices side by side, whichever way round they lie.
//!
//! [`v5`] and [`v73`] read the two file formats into [`array`]s, [`matrix`] takes those out of
//! their structs and cells, and this module joins the ones that belong together.

mod array;
mod matrix;
mod v5;
mod v73;

pub use self::array::Array;
use self::array::Damaged;
use self::matrix::{Contents, NamedMatrix, UnusableValue};
use super::marks::take_nines;
use crate::data::cell::names::{Names, is_result_variable};
use crate::data::error::quoted;
use crate::data::source::Dialect;
use crate::data::table::Column;
use crate::data::{DataError, Note, ReadOptions, Table, limits};
use crate::text::{first_few, listed, suggest};

const PLAIN_MATRICES: &str = "save the data as plain matrices, or as CSV with writetable";

/// The variables of a MATLAB file that belong together, side by side.
pub fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Table, DataError> {
    let is_hdf5 = bytes.get(512..).is_some_and(hdf5_pure::is_hdf5_bytes);
    let variables = if is_hdf5 { v73::variables(bytes) } else { v5::variables(bytes) };
    let variables = variables.map_err(|Damaged| {
        DataError::content(name, "this MATLAB file is cut short or damaged", "save it again")
    })?;
    join(name, Container::Matlab, variables, options)
}

/// What kind of file some variables came in.
#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Matlab,
    /// Here the examples run down the first axis, wherever they can.
    Numpy,
}

/// Those of a file's variables that belong together, side by side.
pub fn join(
    name: &str,
    container: Container,
    variables: Vec<(String, Array)>,
    options: &ReadOptions,
) -> Result<Table, DataError> {
    let mut contents = Contents::default();
    for (name, array) in variables {
        contents.add(name, array);
    }
    let variables = match options.known_dialect() {
        Some(Dialect::Matrices(known)) => known,
        _ => &options.variables,
    };
    let is_chosen = !variables.is_empty();
    let mut matrices = choose(name, &contents, variables)?;
    if !is_chosen {
        matrices = principal_matrices(name, &contents)?;
    }
    let height = matrices[0].size[0];
    let lie_down = container == Container::Numpy
        && !options.transpose
        && matrices.iter().all(|matrix| matrix.size[0] == height);
    let examples =
        if lie_down { height } else { shared_length(name, &matrices, options.transpose)? };
    let lines = (1..=examples as u32).collect();
    let mut table = Table { name: name.into(), lines, ..Table::default() };
    table.reading.has_header = true;
    if !is_chosen {
        let fits = |matrix: &&NamedMatrix| matrix.ends().contains(&examples);
        let (fitting, unfit): (Vec<_>, Vec<_>) = contents.matrices.iter().partition(fits);
        matrices = fitting;
        // The last column is the default target, and labels are likelier to be that.
        matrices.sort_by_key(|matrix| matrix.has_labels());
        table.reading.notes.extend(skipped(name, &contents, &unfit)?);
    }
    table.reading.dialect =
        Dialect::Matrices(matrices.iter().map(|matrix| matrix.path.clone()).collect());
    let format = match container {
        Container::Matlab => "MATLAB file",
        Container::Numpy => "NumPy arrays",
    };
    table.add_fact("format", format!("{format}: {}", described(&matrices)));
    for matrix in &matrices {
        let shares_name = matrices.iter().filter(|other| other.name() == matrix.name()).count() > 1;
        let variable = if shares_name { &matrix.path } else { matrix.name() };
        add_matrix(&mut table, matrix, variable, options)?;
    }
    if options.known.is_none() {
        let markers = options.markers();
        for column in &mut table.columns {
            column.take_as_missing(|cell| markers.has_number(cell));
        }
        if !options.keeps_every_row() {
            take_nines(&mut table, &markers);
        }
    }
    Ok(table)
}

fn add_matrix(
    table: &mut Table,
    matrix: &NamedMatrix,
    variable: &str,
    options: &ReadOptions,
) -> Result<(), DataError> {
    if matrix.numbers.iter().any(|number| number.is_infinite()) {
        let problem = format!("{} has infinite values", quoted(variable));
        return Err(DataError::content(&table.name, problem, "choose other --variables"));
    }
    let count = matrix.numbers.len() / table.rows();
    limits::COLUMNS.check(table.columns.len() + count, || table.name.clone())?;
    let [first, last] = matrix.ends();
    let lies_across = first != table.rows() || (first == last && options.transpose);
    let mut columns = matrix.columns(variable, lies_across, &options.markers());
    if let Some(classes) = as_classes(variable, &columns) {
        let name = quoted(variable);
        let text = format!("Read {name}, with a single 1 in each example, as {count} classes.");
        table.reading.notes.push(Note::info(text));
        columns = vec![classes];
    }
    for column in columns {
        table.columns.push(Column { variable: Some(variable.into()), ..column });
    }
    Ok(())
}

/// Targets as `patternnet` takes them, with a 1 for the example's class and 0 for the others.
fn as_classes(variable: &str, columns: &[Column]) -> Option<Column> {
    if columns.len() < 2 || !is_result_variable(variable) {
        return None;
    }
    let rows = columns[0].numbers.len();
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

fn described(matrices: &[&NamedMatrix]) -> String {
    listed(matrices.iter().map(|matrix| format!("{} {}", matrix.path, matrix.shape())), 10)
}

fn described_others<'a>(others: impl Iterator<Item = &'a UnusableValue>) -> String {
    let phrase = |other: &UnusableValue| format!("{} ({})", quoted(&other.path), other.what);
    first_few(&Vec::from_iter(others.map(phrase)), 12)
}

/// The largest matrix and the plain ones beside it. Those that are far shorter than it are
/// settings, such as the sizes of layers.
fn principal_matrices<'a>(
    name: &str,
    contents: &'a Contents,
) -> Result<Vec<&'a NamedMatrix>, DataError> {
    let largest = contents.matrices.iter().max_by_key(|m| (!m.has_labels(), m.numbers.len()));
    let Some(largest) = largest else {
        let mut problem = String::from("there is no matrix");
        if !contents.others.is_empty() {
            problem += &format!(", only {}", described_others(contents.others.iter()));
        }
        return Err(DataError::content(name, problem, PLAIN_MATRICES));
    };
    let longest = |matrix: &NamedMatrix| matrix.size.iter().copied().max().unwrap_or(0);
    let is_principal = |matrix: &&NamedMatrix| {
        let is_long = 2 * longest(matrix) >= longest(largest);
        let is_beside = matrix.is_plain
            && matrix.size.len() == 2
            && (is_long || is_result_variable(&matrix.path));
        matrix.path == largest.path || (is_beside && matrix.parent() == largest.parent())
    };
    Ok(contents.matrices.iter().filter(is_principal).collect())
}

/// Names all that was not read. If a target is among it, an input would take its place.
fn skipped(
    name: &str,
    contents: &Contents,
    unfit: &[&NamedMatrix],
) -> Result<Option<Note>, DataError> {
    let other = |matrix: &&NamedMatrix| {
        let what = format!("{}, of another length", matrix.shape());
        UnusableValue { path: matrix.path.clone(), what, could_be_data: true }
    };
    let unfit: Vec<UnusableValue> = unfit.iter().map(other).collect();
    let all = contents.others.iter().chain(&unfit);
    let is_target = |other: &&UnusableValue| {
        other.could_be_data && is_result_variable(&other.path) && !other.path.contains('.')
    };
    if let Some(UnusableValue { path, what, .. }) = all.clone().find(is_target) {
        let problem = format!("{}, which is named like a target, is {what}", quoted(path));
        let way_out = format!("name the --variables to use without it, or {PLAIN_MATRICES}");
        return Err(DataError::content(name, problem, way_out));
    }
    let names = described_others(all);
    Ok((!names.is_empty()).then(|| Note::info(format!("Skipped {names}."))))
}

/// The matrices named, each by its path, by its own name or by its struct's.
fn choose<'a>(
    name: &str,
    contents: &'a Contents,
    wanted: &[String],
) -> Result<Vec<&'a NamedMatrix>, DataError> {
    let paths: Vec<String> = contents.matrices.iter().map(|matrix| matrix.path.clone()).collect();
    let names: Vec<String> = contents.matrices.iter().map(|matrix| matrix.name().into()).collect();
    let by_path = Names::new(&paths);
    let by_name = Names::new(&names);
    let mut chosen = Vec::new();
    for wanted in wanted {
        let is_field = |&index: &usize| paths[index].starts_with(&format!("{wanted}."));
        let found: Vec<usize> = match by_path.find(wanted).or_else(|| by_name.find(wanted)) {
            Some(index) => vec![index],
            None => (0..paths.len()).filter(is_field).collect(),
        };
        if found.is_empty() {
            if let Some(other) = contents.others.iter().find(|other| other.path == *wanted) {
                let problem = format!("{} is {}", quoted(wanted), other.what);
                return Err(DataError::content(name, problem, PLAIN_MATRICES));
            }
            let problem = format!("there is no matrix {}", quoted(wanted));
            return Err(DataError::content(name, problem, suggest(wanted, &paths)));
        }
        for index in found {
            if !chosen.contains(&index) {
                chosen.push(index);
            }
        }
    }
    Ok(chosen.into_iter().map(|index| &contents.matrices[index]).collect())
}

/// The length that all the matrices share. Of two, the longer, unless `transpose` asks otherwise.
fn shared_length(
    name: &str,
    matrices: &[&NamedMatrix],
    transpose: bool,
) -> Result<usize, DataError> {
    let is_shared = |length: &usize| matrices.iter().all(|matrix| matrix.ends().contains(length));
    let lengths = matrices[0].ends().into_iter().filter(|&length| length > 1 || transpose);
    let shared = lengths.filter(is_shared);
    let examples = if transpose { shared.min() } else { shared.max() };
    examples.ok_or_else(|| {
        let problem = format!("the matrices differ in length: {}", described(matrices));
        DataError::content(name, problem, "name those that belong together with --variables")
    })
}
