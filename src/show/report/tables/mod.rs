//! A [`PrintedTable`] of text for the page, LaTeX and CSV. Each other file here makes one of them.

pub mod data;
pub mod quadratic;
pub mod scores;

use serde::Serialize;

use crate::text::{printable, spreadsheet_text};

/// A column of longer words than this is set as a paragraph.
const LONGEST_UNBROKEN: usize = 24;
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

    /// For `\input`. It needs no package.
    pub fn latex(&self) -> String {
        let line = |cells: &Vec<String>| {
            let cells: Vec<String> = cells.iter().map(|cell| latex_text(cell)).collect();
            format!("{} \\\\\n", cells.join(" & "))
        };
        let is_long = |column: usize| {
            self.rows.iter().any(|row| row[column].chars().count() > LONGEST_UNBROKEN)
        };
        let words =
            (0..self.words).map(|column| if is_long(column) { "p{0.28\\linewidth}" } else { "l" });
        let columns = words.collect::<String>() + &"r".repeat(self.heads.len() - self.words);
        format!(
            "\\begin{{table}}\n\\centering\n\\small\n\\caption{{{}}}\n\\label{{{}}}\n\
             \\begin{{tabular}}{{{columns}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n\\end{{table}}\n",
            latex_text(format!("{}. {}", self.title, self.caption).trim_end()),
            self.name,
            line(&self.heads),
            self.rows.iter().map(line).collect::<String>()
        )
    }
}

/// A number without its thousands' commas, and anything else as text.
fn csv_figure(text: &str) -> String {
    let bare = text.replace(',', "");
    let is_number = text.contains(|c: char| c.is_ascii_digit()) && bare.parse::<f64>().is_ok();
    if is_number { bare } else { spreadsheet_text(text) }
}

/// Nothing in it is a command, and the signs that nntop itself writes need no Unicode font.
fn latex_text(text: &str) -> String {
    let spelt = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // After a row's end, these would be read as options of the line break.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '<' | '>' | '|' => format!("${c}$"),
        '²' => "$^2$".into(),
        '³' => "$^3$".into(),
        '±' => "$\\pm$".into(),
        '−' => "$-$".into(),
        '–' => "--".into(),
        '★' => "$\\star$".into(),
        '◇' => "$\\diamond$".into(),
        _ => c.into(),
    };
    printable(text).chars().map(spelt).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_in_latex_and_csv() {
        let rows = vec![vec!["=a_1\\input{x}".into(), "-1,200".into()]];
        let table = PrintedTable::new("Data", &["[name]", "R²"], 1, rows);
        assert!(table.latex().contains("{[}name{]} & R$^2$ \\\\"));
        assert!(table.latex().contains("=a\\_1\\textbackslash{}input\\{x\\} & -1,200 \\\\"));
        assert!(String::from_utf8(table.csv()).unwrap().ends_with("'=a_1\\input{x},-1200\n"));
    }
}
