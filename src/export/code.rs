//! A program as source code. Each language is a template, and a way to quote the user's text.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::program::{Operation, Program, Step};
use super::{SIGNATURE, seal, spelling};

use crate::data::stage::Formula;
use crate::text::printable;

/// How many numbers go on a line of code.
const PER_LINE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Python,
    Matlab,
}

impl Language {
    pub fn write(self, program: &Program, name: &str) -> String {
        let template = match self {
            Self::C => include_str!("templates/c.jinja"),
            Self::Python => include_str!("templates/python.jinja"),
            Self::Matlab => include_str!("templates/matlab.jinja"),
        };
        self.render(
            template,
            program,
            context! { name, about => self.about(program), formulas => self.formulas(program) },
        )
    }

    pub(super) fn spell(self, formula: &Formula, x: &str) -> String {
        match self {
            Self::C => spelling::C.spell(formula, x),
            Self::Python => spelling::PYTHON.spell(formula, x),
            Self::Matlab => spelling::MATLAB.spell(formula, x),
        }
    }

    /// For each step, the expression of each element if it is element-wise.
    fn formulas(self, program: &Program) -> Vec<Vec<String>> {
        let of_step = |step: &Step| {
            let Operation::Elementwise { from, formulas } = &step.operation else {
                return Vec::new();
            };
            let spell = |(at, formula)| match self {
                Self::C => spelling::C.spell(formula, &format!("v{from}[{at}]")),
                Self::Python => spelling::PYTHON.spell(formula, &format!("v{from}[:, {at}]")),
                Self::Matlab => spelling::MATLAB.spell(formula, &format!("v{from}(:, {})", at + 1)),
            };
            formulas.iter().enumerate().map(spell).collect()
        };
        program.steps.iter().map(of_step).collect()
    }

    /// The lines that list a program's inputs and outputs, fit for a comment.
    pub fn about(self, program: &Program) -> Vec<String> {
        let first = usize::from(self == Self::Matlab);
        let own = context! { first, signature => SIGNATURE, seal => seal::BLANK, version => env!("CARGO_PKG_VERSION") };
        let text = self.render(include_str!("templates/about.jinja"), program, own);
        text.lines().map(Into::into).collect()
    }

    pub(super) fn render(self, template: &str, program: &Program, own: Value) -> String {
        let mut syntax = SyntaxConfig::builder();
        syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
        let mut jinja = Environment::new();
        jinja.set_syntax(syntax.build().expect("the delimiters are the usual ones"));
        jinja.set_undefined_behavior(UndefinedBehavior::Strict);
        jinja.add_filter("quoted", move |text: &str| self.quoted(text));
        jinja.add_filter("number", number);
        jinja.add_filter("numbers", move |values: Vec<f64>, indent| self.numbers(&values, indent));
        let values = context! { program => Serde(program), ..own };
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

    fn numbers(self, values: &[f64], indent: usize) -> String {
        let line =
            |values: &[f64]| values.iter().map(|&v| number(v)).collect::<Vec<_>>().join(", ");
        let goes_on = if self == Self::Matlab { " ..." } else { "" };
        let lines: Vec<String> = values.chunks(PER_LINE).map(line).collect();
        lines.join(&format!(",{goes_on}\n{:indent$}", ""))
    }
}

/// The fewest digits that read back as the same double.
pub fn number(value: f64) -> String {
    ryu::Buffer::new().format(value).into()
}
