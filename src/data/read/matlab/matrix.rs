//! A file's variables as matrices of numbers or labels, taken out of their structs and cells.

use std::collections::HashMap;

use super::array::Array;
use crate::data::cell::look::Markers;
use crate::data::table::Column;

/// A variable or a struct's field that could be part of a table.
pub struct NamedMatrix {
    /// With the structs that it lies in: `data.x`.
    pub path: String,
    pub size: Vec<usize>,
    /// NaN where the element is a label.
    pub numbers: Vec<f64>,
    /// One for each element, or none.
    labels: Vec<String>,
    /// It was stored as numbers, and not put together from cells.
    pub is_plain: bool,
}

/// All that a file holds.
#[derive(Default)]
pub struct Contents {
    pub matrices: Vec<NamedMatrix>,
    pub others: Vec<UnusableValue>,
}

/// A value that makes no matrix.
pub struct UnusableValue {
    pub path: String,
    /// What it is, as a phrase.
    pub what: String,
    /// It is more than a setting or a title.
    pub could_be_data: bool,
}

impl Contents {
    pub fn add(&mut self, path: String, array: Array) {
        match array {
            Array::Numbers { size, values } => {
                let labels = Vec::new();
                self.add_matrix(NamedMatrix {
                    path,
                    size,
                    numbers: values,
                    labels,
                    is_plain: true,
                });
            }
            Array::Text(labels) => {
                let size = vec![labels.len(), 1];
                let numbers = vec![f64::NAN; labels.len()];
                self.add_matrix(NamedMatrix { path, size, numbers, labels, is_plain: false });
            }
            Array::Cells { size, cells } => self.add_cells(path, size, &cells),
            Array::Struct(fields) => {
                for (name, mut values) in fields {
                    let path = format!("{path}.{name}");
                    match values.len() {
                        1 => self.add(path, values.remove(0)),
                        count => self.add_cells(path, vec![count, 1], &values),
                    }
                }
            }
            Array::Unread(what) => {
                self.others.push(UnusableValue { path, what, could_be_data: true })
            }
        }
    }

    fn add_cells(&mut self, path: String, size: Vec<usize>, cells: &[Array]) {
        if let Some((size, numbers)) = side_by_side(&size, cells) {
            self.add_matrix(NamedMatrix {
                path,
                size,
                numbers,
                labels: Vec::new(),
                is_plain: false,
            });
        } else if let Some((numbers, labels)) = elements(cells) {
            self.add_matrix(NamedMatrix { path, size, numbers, labels, is_plain: false });
        } else {
            self.add(path, Array::Unread("a set of cells of unlike content".into()));
        }
    }

    fn add_matrix(&mut self, matrix: NamedMatrix) {
        let what = match matrix.numbers.len() {
            0 => "empty",
            1 if matrix.has_labels() => "one text",
            1 => "one number",
            _ => return self.matrices.push(matrix),
        };
        self.others.push(UnusableValue {
            path: matrix.path,
            what: what.into(),
            could_be_data: false,
        });
    }
}

/// A list of vectors of one length, as the toolbox holds the steps of a series.
fn side_by_side(size: &[usize], cells: &[Array]) -> Option<(Vec<usize>, Vec<f64>)> {
    let Array::Numbers { size: inner, values: first } = cells.first()? else { return None };
    if let [Array::Numbers { size, values }] = cells {
        return Some((size.clone(), values.clone()));
    }
    let is_list = size.contains(&cells.len()) && inner.contains(&first.len());
    let mut numbers = Vec::new();
    for cell in cells {
        match cell {
            Array::Numbers { values, .. } if is_list && values.len() == first.len() => {
                numbers.extend(values);
            }
            _ => return None,
        }
    }
    Some((vec![first.len(), cells.len()], numbers))
}

/// Cells that each hold one number, one label or nothing.
fn elements(cells: &[Array]) -> Option<(Vec<f64>, Vec<String>)> {
    let element = |cell: &Array| match cell {
        Array::Numbers { values, .. } if values.len() <= 1 => {
            Some((values.first().copied().unwrap_or(f64::NAN), String::new()))
        }
        Array::Text(rows) if rows.len() <= 1 => Some((f64::NAN, rows.concat())),
        _ => None,
    };
    cells.iter().map(element).collect()
}

impl NamedMatrix {
    /// The name of the variable, or of the field.
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// The path of the struct that it lies in.
    pub fn parent(&self) -> &str {
        &self.path[..self.path.len() - self.name().len()]
    }

    /// The first length and the last. The examples run along one of them.
    pub fn ends(&self) -> [usize; 2] {
        [self.size[0], self.size[self.size.len() - 1]]
    }

    pub fn has_labels(&self) -> bool {
        self.labels.iter().any(|label| !label.is_empty())
    }

    pub fn shape(&self) -> String {
        self.size.iter().map(usize::to_string).collect::<Vec<_>>().join("×")
    }

    /// A column for each element of an example. They are `name(1)`, `name(2)` and so on.
    pub fn columns(&self, name: &str, lies_across: bool, markers: &Markers) -> Vec<Column> {
        let examples = self.ends()[usize::from(lies_across)];
        let count = self.numbers.len() / examples;
        let between_columns = if lies_across { 1 } else { examples };
        let between_examples = if lies_across { count } else { 1 };
        let column = |index: usize| {
            let places = (index * between_columns..).step_by(between_examples).take(examples);
            let numbers = places.clone().map(|place| self.numbers[place]);
            let own = if count == 1 { name.into() } else { format!("{name}({})", index + 1) };
            let mut column = Column::of_numbers(own, numbers.collect());
            let mut codes = HashMap::new();
            for label in places.map_while(|place| self.labels.get(place)) {
                let code = if markers.has_word(label) {
                    0
                } else {
                    *codes.entry(label).or_insert_with(|| {
                        column.words.push(label.as_str().into());
                        column.words.len() as u32
                    })
                };
                column.word_codes.push(code);
            }
            column
        };
        (0..count).map(column).collect()
    }
}
