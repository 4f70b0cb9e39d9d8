//! A [`PrintedTable`] of text for the page, LaTeX and CSV. Each file here but `latex` makes one.

pub mod data;
pub mod equation;
mod latex;
pub mod quadratic;
pub mod scores;

use serde::Serialize;

use crate::text::spreadsheet_text;

const IN_MEMORY: &str = "rows of one length can always be written to memory";

/// Rows of cells that are already formatted.
#[derive(Serialize)]
pub struct PrintedTable {
    /// Its files' name.
    pub name: String,
    pub title: String,
    pub caption: String,
    pub heads: Vec<String>,
    /// How many columns hold words. The rest hold figures, and are set to the right.
    pub words: usize,
    pub rows: Vec<Vec<String>>,
}

impl PrintedTable {
    /// Its files are named after its title.
    pub fn new(title: &str, heads: &[&str], words: usize, rows: Vec<Vec<String>>) -> Self {
        let heads = heads.iter().map(|&head| head.into()).collect();
        let name = format!("table-{}", title.to_lowercase().replace(' ', "-"));
        Self { name, title: title.into(), caption: String::new(), heads, words, rows }
    }

    /// With the sentences that follow its title.
    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// Drops the first column, of targets, if it names the same one throughout.
    fn without_lone_target(mut self) -> Self {
        if self.rows.iter().all(|row| row[0] == self.rows[0][0]) {
            for row in self.rows.iter_mut().chain([&mut self.heads]) {
                row.remove(0);
            }
            self.words -= 1;
        }
        self
    }

    /// The content of its CSV file.
    pub fn csv(&self) -> Vec<u8> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        for row in [&self.heads].into_iter().chain(&self.rows) {
            let (words, figures) = row.split_at(self.words);
            let words = words.iter().map(|text| spreadsheet_text(text));
            let figures = figures.iter().map(|text| csv_figure(text));
            csv.write_record(words.chain(figures)).expect(IN_MEMORY);
        }
        csv.into_inner().expect(IN_MEMORY)
    }
}

/// A number without its thousands' commas, and anything else as text.
fn csv_figure(text: &str) -> String {
    let bare = text.replace(',', "");
    let is_number = text.contains(|c: char| c.is_ascii_digit()) && bare.parse::<f64>().is_ok();
    if is_number { bare } else { spreadsheet_text(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_in_csv_and_a_figure_is_a_number() {
        let table =
            PrintedTable::new("Data", &["a", "b"], 1, vec![vec!["=a".into(), "-1,200".into()]]);
        assert_eq!(table.csv(), b"a,b\n'=a,-1200\n");
    }
}
