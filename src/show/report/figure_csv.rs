//! The numbers that a figure shows, as the CSV file beside it.

use crate::text::spreadsheet_text;

const IN_MEMORY: &str = "rows of one length can always be written to memory";

/// Rows of names and then numbers, written as they come.
pub struct FigureCsv(csv::Writer<Vec<u8>>);

impl FigureCsv {
    /// A file with only its header.
    pub fn new<S: AsRef<str>>(heads: impl IntoIterator<Item = S>) -> Self {
        let mut file = Self(csv::Writer::from_writer(Vec::new()));
        file.row(heads, []);
        file
    }

    /// Adds a row. NaN leaves a cell empty.
    pub fn row<S: AsRef<str>>(
        &mut self,
        names: impl IntoIterator<Item = S>,
        values: impl IntoIterator<Item = f64>,
    ) {
        let names = names.into_iter().map(|name| spreadsheet_text(name.as_ref()));
        let values = values.into_iter().map(digits);
        self.0.write_record(names.chain(values)).expect(IN_MEMORY);
        self.0.flush().expect(IN_MEMORY);
    }

    /// Adds a row that has no names.
    pub fn values(&mut self, values: impl IntoIterator<Item = f64>) {
        self.row::<&str>([], values);
    }

    /// The file's content.
    pub fn bytes(&self) -> Vec<u8> {
        self.0.get_ref().clone()
    }
}

fn digits(value: f64) -> String {
    if value.is_nan() {
        return String::new();
    }
    ryu::Buffer::new().format(value).trim_end_matches(".0").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_numbers_lose_nothing() {
        let mut file = FigureCsv::new(["input", "a", "b", "c"]);
        file.row(["=1+1"], [100.0, f64::NAN, 0.1 + 0.2]);
        assert_eq!(file.bytes(), b"input,a,b,c\n'=1+1,100,,0.30000000000000004\n");
    }
}
