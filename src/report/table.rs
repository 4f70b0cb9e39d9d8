//! Words in a table for the page, and a figure's numbers for a CSV file.

use serde::Serialize;

use crate::text::spreadsheet_text;

#[derive(Serialize)]
pub struct Table {
    pub title: String,
    pub heads: Vec<String>,
    /// How many columns hold words. The rest hold figures, and are set to the right.
    pub words: usize,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &str, heads: &[&str], words: usize, rows: Vec<Vec<String>>) -> Self {
        let heads = heads.iter().map(|&head| head.into()).collect();
        Self { title: title.into(), heads, words, rows }
    }
}

/// Rows of names and then numbers, written as they come.
pub struct Numbers(csv::Writer<Vec<u8>>);

const IN_MEMORY: &str = "rows of one length can always be written to memory";

impl Numbers {
    pub fn new<S: AsRef<str>>(heads: impl IntoIterator<Item = S>) -> Self {
        let mut numbers = Self(csv::Writer::from_writer(Vec::new()));
        numbers.row(heads, []);
        numbers
    }

    /// NaN leaves a cell empty.
    pub fn row<S: AsRef<str>>(
        &mut self,
        names: impl IntoIterator<Item = S>,
        values: impl IntoIterator<Item = f64>,
    ) {
        let names = names.into_iter().map(|name| spreadsheet_text(name.as_ref()));
        let digits = |value: f64| match value.is_nan() {
            true => String::new(),
            false => ryu::Buffer::new().format(value).trim_end_matches(".0").into(),
        };
        self.0.write_record(names.chain(values.into_iter().map(digits))).expect(IN_MEMORY);
        self.0.flush().expect(IN_MEMORY);
    }

    pub fn csv(&self) -> Vec<u8> {
        self.0.get_ref().clone()
    }
}
