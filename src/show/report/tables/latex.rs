//! A table as LaTeX that needs no package, and fits a journal's column.
//!
//! How wide the column is, only TeX knows. So a wide table is written twice: whole, and in a narrow
//! form with its words wrapped and its figures in blocks, one below the other. TeX measures the
//! first, and sets the second if that does not fit.

use unicode_normalization::UnicodeNormalization;

use super::PrintedTable;
use crate::show::report::fonts::number_runs;
use crate::show::report::markup::{self, Script};
use crate::text::printable;

/// In points: a little less than the narrowest column of a two-column page.
const COLUMN: f64 = 215.0;
const GAP: f64 = 6.0;
const NARROW_TYPE: &str = "\\fontsize{8}{9.5}\\selectfont\\setlength{\\tabcolsep}{3pt}\n";
/// A float must fit on a page.
const MOST_LINES: usize = 48;
/// Wrapped words take this many times the room that their letters need.
const RAGGED: f64 = 1.1;
/// LaTeX keeps only so many floats waiting.
const MOST_FLOATS: usize = 15;
/// Stands where a line may be broken.
const BREAK: char = '\u{200b}';

const GREEK: &str = "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta \
    ιiota κkappa λlambda μmu µmu νnu ξxi πpi ρrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi \
    ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega";
const SIGNS: &str = "±pm ×times ÷div ·cdot ⋅cdot ≤leq ≥geq ≈approx ≠neq ∞infty ∂partial ∇nabla \
    √surd →rightarrow ★star ◇diamond ℓell …ldots";
/// Greek letters that TeX has only as their Latin likenesses.
const LIKENESSES: &str = "ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΧX οo –-- —--- ‘` ’' “`` ”'' ′'";
const LETTERS: &str = "ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi";
/// Combining marks, each with the command for that accent.
const ACCENTS: &str = "\u{300}` \u{301}' \u{302}^ \u{303}~ \u{304}= \u{306}u \u{307}. \u{308}\" \
    \u{30a}r \u{30b}H \u{30c}v \u{323}d \u{327}c";

/// How a table is cut to fit the column.
struct NarrowForm {
    /// In points, for each column of words that must be wrapped.
    wrapped: Vec<Option<f64>>,
    /// The columns of each block: all those of words, and some of figures.
    blocks: Vec<Vec<usize>>,
}

impl PrintedTable {
    /// For `\input`.
    pub fn latex(&self) -> String {
        let narrow = NarrowForm::of(self);
        let mut text = String::new();
        for (at, rows) in narrow.pages(&self.rows).into_iter().enumerate() {
            let caption = if at == 0 {
                let caption = spelt(format!("{}. {}", self.title, self.caption).trim_end());
                format!("\\caption{{{caption}}}\n\\label{{{}}}", self.name)
            } else {
                "\\addtocounter{table}{-1}\\caption[]{Continued.}".into()
            };
            let body = self.body(rows, &narrow);
            text += &format!("\\begin{{table}}\n\\centering\n{caption}\n{body}\\end{{table}}\n");
            if (at + 1) % MOST_FLOATS == 0 {
                text += "\\clearpage\n";
            }
        }
        // XeTeX and LuaTeX can set any script.
        let stand_in =
            |number, run: &str| format!("{{\\ifdefined\\Umathchar {run}\\else[{number}]\\fi}}");
        number_runs(&text, |c| !c.is_ascii(), &mut Vec::new(), stand_in)
    }

    fn body(&self, rows: &[Vec<String>], narrow: &NarrowForm) -> String {
        let whole = self.tabular(rows, &Vec::from_iter(0..self.heads.len()), &[]);
        if narrow.blocks.len() == 1 && narrow.wrapped.iter().all(Option::is_none) {
            return format!("{NARROW_TYPE}{whole}\n");
        }
        let blocks = narrow.blocks.iter().map(|block| self.tabular(rows, block, &narrow.wrapped));
        format!(
            "\\small\\sbox0{{{whole}}}\n\\ifdim\\wd0<\\linewidth\\usebox0\n\
             \\else % The same table, for a column that is too narrow for it.\n\
             {NARROW_TYPE}{}\n\\fi\n",
            Vec::from_iter(blocks).join("\n\n\\medskip\n")
        )
    }

    fn tabular(&self, rows: &[Vec<String>], columns: &[usize], wrapped: &[Option<f64>]) -> String {
        let room = |column: usize| wrapped.get(column).copied().flatten();
        let format = |&column: &usize| match room(column) {
            Some(room) => format!("p{{{:.2}\\linewidth}}", room / COLUMN),
            None if column < self.words => "l".into(),
            None => "r".into(),
        };
        let cell = |text: &str, column: usize| match (room(column), text.strip_prefix('-')) {
            (Some(room), _) => format!("\\raggedright {}", spelt(&breakable(text, room))),
            (None, Some(size)) if column >= self.words => spelt(&format!("−{size}")),
            (None, _) => spelt(text),
        };
        let line = |cells: &Vec<String>| {
            let cells = Vec::from_iter(columns.iter().map(|&at| cell(&cells[at], at)));
            format!("{} \\tabularnewline\n", cells.join(" & "))
        };
        format!(
            "\\begin{{tabular}}{{@{{}}{}@{{}}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}",
            columns.iter().map(format).collect::<String>(),
            line(&self.heads),
            rows.iter().map(line).collect::<String>()
        )
    }

    /// In points, in the narrow form's type.
    fn width_of_column(&self, column: usize) -> f64 {
        self.rows.iter().chain([&self.heads]).map(|row| width(&row[column])).fold(0.0, f64::max)
    }
}

impl NarrowForm {
    fn of(table: &PrintedTable) -> Self {
        let widths = Vec::from_iter((0..table.heads.len()).map(|at| table.width_of_column(at)));
        let (words, figures) = widths.split_at(table.words);
        let of_figures: f64 = figures.iter().map(|width| width + GAP).sum();
        let for_words = (COLUMN - of_figures).max(COLUMN * (0.3 + 0.13 * words.len() as f64));
        let of_words = |limit: f64| words.iter().map(|width| width.min(limit) + GAP).sum::<f64>();
        let mut limits = (1..=COLUMN as u8).rev().map(f64::from);
        let limit = limits.find(|&limit| of_words(limit) <= for_words).unwrap_or(1.0);

        let mut blocks = Vec::new();
        let mut block = Vec::from_iter(0..words.len());
        let mut taken = of_words(limit);
        for (column, width) in (words.len()..).zip(figures) {
            if taken + width > COLUMN && block.len() > words.len() {
                blocks.push(std::mem::replace(&mut block, (0..words.len()).collect()));
                taken = of_words(limit);
            }
            block.push(column);
            taken += width + GAP;
        }
        blocks.push(block);
        Self { wrapped: words.iter().map(|&all| (all > limit).then_some(limit)).collect(), blocks }
    }

    /// The rows, in as many stretches as they need pages.
    fn pages<'a>(&self, rows: &'a [Vec<String>]) -> Vec<&'a [Vec<String>]> {
        // Each block has its heads and its rules.
        let room = (MOST_LINES / self.blocks.len()).saturating_sub(2);
        let mut pages = Vec::new();
        let mut start = 0;
        let mut taken = 0;
        for (at, row) in rows.iter().enumerate() {
            let cells = row.iter().zip(&self.wrapped);
            let lines =
                cells.filter_map(|(text, &room)| Some((RAGGED * width(text) / room?).ceil()));
            let lines = lines.fold(1.0, f64::max) as usize;
            if taken + lines > room && at > start {
                pages.push(&rows[std::mem::replace(&mut start, at)..at]);
                taken = 0;
            }
            taken += lines;
        }
        pages.push(&rows[start..]);
        pages
    }
}

/// No less than the text takes in Computer Modern at 8 points.
fn width(text: &str) -> f64 {
    markup::spans(text).iter().flat_map(|(_, text)| text.chars()).map(width_of_character).sum()
}

fn width_of_character(character: char) -> f64 {
    match character {
        ' ' | '.' | ',' | ':' | '(' | ')' | 'i' | 'l' | 't' | 'r' | 'f' => 3.4,
        'm' | 'w' => 7.1,
        'M' | 'W' | '—' | '…' => 8.8,
        '0'..='9' | 'a'..='z' => 4.5,
        _ => 7.3,
    }
}

/// With a break allowed after each underscore, and inside any word that is longer than `room`.
fn breakable(text: &str, room: f64) -> String {
    let mut broken = String::new();
    let mut unbroken = 0.0;
    for (at, character) in text.char_indices() {
        let (start, rest) = text.split_at(at);
        let is_full = unbroken + width_of_character(character) > room;
        if (is_full || start.ends_with('_')) && !markup::is_open(start, rest) {
            broken.push(BREAK);
            unbroken = 0.0;
        }
        broken.push(character);
        unbroken = if character == ' ' { 0.0 } else { unbroken + width_of_character(character) };
    }
    broken
}

/// Nothing in it is a command. What pdfLaTeX has no way to set is left as it is.
fn spelt(text: &str) -> String {
    let span = |(script, text): (Script, &str)| {
        let text: String = text.nfc().map(spelt_character).collect();
        match script {
            Script::Plain => text,
            Script::Sub => format!("\\textsubscript{{{text}}}"),
            Script::Super => format!("\\textsuperscript{{{text}}}"),
        }
    };
    markup::spans(text).into_iter().map(span).collect()
}

fn spelt_character(c: char) -> String {
    let plain = || spelt(&c.nfkc().collect::<String>());
    match c {
        '&' | '%' | '$' | '#' | '_' => format!("\\{c}"),
        // After a row's end, these would be read as options of the line break.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '{' | '}' => format!("$\\{c}$"),
        '\\' => "$\\backslash$".into(),
        '^' | '~' => format!("\\{c}{{}}"),
        '<' | '>' | '|' => format!("${c}$"),
        '−' => "$-$".into(),
        '°' => "$^\\circ$".into(),
        BREAK => "\\allowbreak{}".into(),
        '²' | '³' | '¹' | '⁰' | '⁴'..='⁾' | 'ⁿ' => {
            format!("\\textsuperscript{{{}}}", plain())
        }
        '₀'..='₎' | 'ₐ'..='ₒ' | 'ₕ'..='ₜ' => format!("\\textsubscript{{{}}}", plain()),
        _ if let Some(name) = listed(GREEK, c).or(listed(SIGNS, c)) => format!("$\\{name}$"),
        _ if let Some(name) = listed(LETTERS, c) => format!("\\{name}{{}}"),
        _ if let Some(likeness) = listed(LIKENESSES, c) => likeness.into(),
        _ if let Some(letter) = accented(c) => letter,
        _ if c.nfkc().ne([c]) => plain(),
        _ => printable(&c.to_string()),
    }
}

/// A Latin letter under its accents.
fn accented(letter: char) -> Option<String> {
    let mut parts = letter.nfd();
    let base = parts.next().filter(char::is_ascii_alphabetic)?.to_string();
    parts.try_fold(base, |under, mark| Some(format!("\\{}{{{under}}}", listed(ACCENTS, mark)?)))
}

/// What follows the character in a list of words that each begin with one.
fn listed(list: &'static str, character: char) -> Option<&'static str> {
    list.split(' ').find_map(|entry| entry.strip_prefix(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text_and_its_signs_are_spelt() {
        let cases = [
            ("a_1\\input{x}", r"a\_1$\backslash$input$\{$x$\}$"),
            ("Δp (µΩ)", r"$\Delta$p ($\mu$$\Omega$)"),
            ("CO₂ q_{e}", r"CO\textsubscript{2} q\textsubscript{e}"),
            ("Größe ℃", r#"Gr\"{o}\ss{}e $^\circ$C"#),
        ];
        for (text, expected) in cases {
            assert_eq!(spelt(text), expected);
        }
    }
}
