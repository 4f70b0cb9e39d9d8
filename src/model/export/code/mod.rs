//! A program as source code. Each language is a template, and a way to quote the user's text.

mod simulator;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::program::{Instruction, Operation, Program, VectorId};
use super::spelling::{Spelling, number};
use super::{SIGNATURE, checksum};
use crate::data::stage::Formula;
use crate::text::printable;

/// How many numbers go on a line of code.
const PER_LINE: usize = 4;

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
            Self::C => include_str!("templates/c.jinja"),
            Self::Python => include_str!("templates/python.jinja"),
            Self::Matlab => include_str!("templates/matlab.jinja"),
        };
        let about = self.about(program);
        let reading = self.reading(program, name);
        let formulas: Vec<_> = program.steps.iter().map(|step| self.expressions(step)).collect();
        self.render(template, program, context! { name, about, formulas, reading })
    }

    /// The functions by which the caller's names and labels are read.
    fn reading(self, program: &Program, name: &str) -> String {
        let template = match self {
            Self::C => include_str!("templates/inputs.c.jinja"),
            Self::Python => include_str!("templates/inputs.python.jinja"),
            Self::Matlab => include_str!("templates/inputs.matlab.jinja"),
        };
        self.render(template, program, context! { name })
    }

    /// The lines that list a program's inputs and outputs, fit for a comment.
    pub fn about(self, program: &Program) -> Vec<String> {
        let values = context! {
            first => usize::from(self == Self::Matlab),
            signature => SIGNATURE,
            checksum => checksum::BLANK,
            version => env!("CARGO_PKG_VERSION"),
        };
        let text = self.render(include_str!("templates/about.jinja"), program, values);
        text.lines().map(Into::into).collect()
    }

    /// The expression of each element of an element-wise step; none for any other step.
    fn expressions(self, step: &Instruction) -> Vec<String> {
        let Operation::Elementwise { from, formulas } = &step.operation else { return Vec::new() };
        let spell = |(at, formula)| self.spell(formula, &self.element(*from, at));
        formulas.iter().enumerate().map(spell).collect()
    }

    /// How the templates refer to one element of a vector.
    fn element(self, vector: VectorId, at: usize) -> String {
        match self {
            Self::C => format!("v{vector}[{at}]"),
            Self::Python => format!("v{vector}[:, {at}]"),
            Self::Matlab => format!("v{vector}(:, {})", at + 1),
        }
    }

    fn spell(self, formula: &Formula, x: &str) -> String {
        match self {
            Self::C => Spelling::C.spell(formula, x),
            Self::Python => Spelling::PYTHON.spell(formula, x),
            Self::Matlab => Spelling::MATLAB.spell(formula, x),
        }
    }

    fn render(self, template: &str, program: &Program, extra: Value) -> String {
        let mut syntax = SyntaxConfig::builder();
        syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
        let mut jinja = Environment::new();
        jinja.set_syntax(syntax.build().expect("the delimiters are the usual ones"));
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.add_filter("quoted", move |text: &str| self.quoted(text));
        jinja.add_filter("number", number);
        jinja.add_filter("numbers", move |values: Vec<f64>, indent| self.numbers(&values, indent));
        let values = context! { program => Serde(program), ..extra };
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
    fn numbers(self, values: &[f64], indent: usize) -> String {
        let numbers: Vec<String> = values.iter().copied().map(number).collect();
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
        let values = [1.0, 2.0, 3.0, 4.0, 5.0];
        assert_eq!(Language::C.numbers(&values, 2), "1.0, 2.0, 3.0, 4.0,\n  5.0");
        assert_eq!(Language::Matlab.numbers(&values, 2), "1.0, 2.0, 3.0, 4.0, ...\n  5.0");
    }
}
