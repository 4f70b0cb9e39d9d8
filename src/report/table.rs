//! Words in a table for the page, LaTeX and CSV, and a figure's numbers for a CSV file.

use serde::Serialize;

use crate::text::{printable, spreadsheet_text};

/// A column of longer words than this is set as a paragraph.
const LONGEST_UNBROKEN: usize = 24;

#[derive(Serialize)]
pub struct Table {
    /// Its files' name.
    pub name: String,
    pub title: String,
    pub caption: String,
    pub heads: Vec<String>,
    /// How many columns hold words. The rest hold figures, and are set to the right.
    pub words: usize,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &str, heads: &[&str], words: usize, rows: Vec<Vec<String>>) -> Self {
        let heads = heads.iter().map(|&head| head.into()).collect();
        let name = format!("table-{}", title.to_lowercase().replace(' ', "-"));
        Self { name, title: title.into(), caption: String::new(), heads, words, rows }
    }

    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn csv(&self) -> Vec<u8> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let cell = |text: &String| match text.replace(',', "") {
            figure
                if text.contains(|c: char| c.is_ascii_digit()) && figure.parse::<f64>().is_ok() =>
            {
                figure
            }
            _ => spreadsheet_text(text),
        };
        for row in [&self.heads].into_iter().chain(&self.rows) {
            let (words, figures) = row.split_at(self.words);
            let words = words.iter().map(|text| spreadsheet_text(text));
            csv.write_record(words.chain(figures.iter().map(cell))).expect(IN_MEMORY);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_in_latex_and_csv() {
        let rows = vec![vec!["=a_1\\input{x}".into(), "-1,200".into()]];
        let table = Table::new("Data", &["[name]", "R²"], 1, rows);
        assert!(table.latex().contains("{[}name{]} & R$^2$ \\\\"));
        assert!(table.latex().contains("=a\\_1\\textbackslash{}input\\{x\\} & -1,200 \\\\"));
        assert!(String::from_utf8(table.csv()).unwrap().ends_with("'=a_1\\input{x},-1200\n"));
    }
}
