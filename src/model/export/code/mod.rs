//! A program as source code. Each language is a template, and a way to quote the user's text.

mod assignments;
mod simulator;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

pub use self::simulator::StepFunction;
use super::precision::{Precision, TANH, TANH_LIMIT};
use super::program::Program;
use super::spelling::{Spelling, float, number};
use super::{SIGNATURE, checksum};
use crate::text::printable;

/// How many numbers go on a line of code.
const PER_LINE: usize = 4;
/// The last line of `header.c.jinja`.
const HEADER_END: &str = "\n#endif /* The end of the header */\n";

/// A C file begins with its header, and so compiles without it too.
pub fn header_of(c_file: &str) -> &str {
    c_file.split_inclusive(HEADER_END).next().unwrap_or_default()
}

/// A language that has templates.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Python,
    Matlab,
}

impl Language {
    /// One source file, with a function called `name` where the language takes one.
    pub fn write(self, program: &Program, name: &str) -> String {
        let template = match self {
            Self::C => concat!(
                include_str!("templates/header.c.jinja"),
                include_str!("templates/c.jinja"),
                include_str!("templates/body.c.jinja"),
            ),
            Self::Python => include_str!("templates/python.jinja"),
            Self::Matlab => include_str!("templates/matlab.jinja"),
        };
        let spelling = self.spelling(program, name);
        let vectors = 1..=program.steps.len();
        let assignments = vectors.map(|vector| self.assignments(program, vector, spelling));
        let values = context! {
            name,
            about => self.about(program),
            reading => self.reading(program, name),
            assignments => Serde(Vec::from_iter(assignments)),
        };
        self.render(template, program, spelling, values)
    }

    /// The functions by which the caller's names and labels are read.
    fn reading(self, program: &Program, name: &str) -> String {
        let template = match self {
            Self::C => include_str!("templates/inputs.c.jinja"),
            Self::Python => include_str!("templates/inputs.python.jinja"),
            Self::Matlab => include_str!("templates/inputs.matlab.jinja"),
        };
        self.render(template, program, self.spelling(program, name), context! { name })
    }

    /// The lines that list a program's inputs and outputs, fit for a comment.
    pub fn about(self, program: &Program) -> Vec<String> {
        let values = context! {
            first => usize::from(self == Self::Matlab),
            signature => SIGNATURE,
            checksum => checksum::BLANK,
            version => env!("CARGO_PKG_VERSION"),
        };
        let text = self.render(include_str!("templates/about.jinja"), program, Spelling::C, values);
        text.lines().map(Into::into).collect()
    }

    fn spelling<'a>(self, program: &Program, name: &'a str) -> Spelling<'a> {
        match (self, program.precision) {
            (Self::C, Precision::Double) => Spelling::C,
            (Self::C, Precision::Single) => Spelling::SingleC(name),
            (Self::Python, _) => Spelling::Python,
            (Self::Matlab, _) => Spelling::Matlab,
        }
    }

    fn render(self, template: &str, program: &Program, spelling: Spelling, extra: Value) -> String {
        let is_single = matches!(spelling, Spelling::SingleC(_));
        let number = if is_single { float } else { number };
        let mut syntax = SyntaxConfig::builder();
        syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
        let mut jinja = Environment::new();
        jinja.set_syntax(syntax.build().expect("the delimiters are the usual ones"));
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.add_filter("quoted", move |text: &str| self.quoted(text));
        jinja.add_filter("number", number);
        jinja.add_filter("numbers", move |values: Vec<f64>, indent| {
            self.listed(&Vec::from_iter(values.into_iter().map(number)), indent)
        });
        let real = if is_single { "float" } else { "double" };
        let values = context! { program => Serde(program), real, tanh => Serde(TANH), tanh_limit => TANH_LIMIT, ..extra };
        jinja.render_str(template, values).expect("the templates fit every program")
    }

    /// A string literal, which is also harmless inside a comment.
    fn quoted(self, text: &str) -> String {
        let text = printable(text);
        let escaped = || text.replace('\\', "\\\\").replace('"', "\\\"");
        match self {
            Self::Matlab => format!("'{}'", text.replace('\'', "''")),
            Self::Python => format!("\"{}\"", escaped()),
            Self::C => {
                // Neither end of a comment, and no trigraph.
                let text = escaped().replace("*/", "*\\057").replace("/*", "/\\052");
                format!("\"{}\"", text.replace("??", "?\\077"))
            }
        }
    }

    /// A list over several lines, of which all but the first are indented.
    fn listed(self, numbers: &[String], indent: usize) -> String {
        let lines: Vec<String> = numbers.chunks(PER_LINE).map(|line| line.join(", ")).collect();
        let continuation = if self == Self::Matlab { " ..." } else { "" };
        lines.join(&format!(",{continuation}\n{:indent$}", ""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_cannot_end_its_literal() {
        let text = r#"it's "a\"#;
        assert_eq!(Language::C.quoted(text), r#""it's \"a\\""#);
        assert_eq!(Language::Python.quoted(text), r#""it's \"a\\""#);
        assert_eq!(Language::Matlab.quoted(text), r#"'it''s "a\'"#);
    }

    #[test]
    fn users_text_cannot_end_or_begin_a_comment() {
        assert_eq!(Language::C.quoted("a*/b /* ??/"), r#""a*\057b /\052 ?\077/""#);
        for language in [Language::C, Language::Python, Language::Matlab] {
            assert!(!language.quoted("a\nb\rc").contains(['\n', '\r']));
        }
    }

    #[test]
    fn a_long_list_goes_on_in_the_languages_own_way() {
        let values = [1.0, 2.0, 3.0, 4.0, 5.0].map(number);
        assert_eq!(Language::C.listed(&values, 2), "1.0, 2.0, 3.0, 4.0,\n  5.0");
        assert_eq!(Language::Matlab.listed(&values, 2), "1.0, 2.0, 3.0, 4.0, ...\n  5.0");
    }
}
