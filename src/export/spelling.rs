//! A formula as the text of one expression.

use super::code::number;
use crate::data::stage::{Binary, Formula, Unary};

/// A language's names for ln, exp, max and min, and its signs for × and ÷ element by element.
pub struct Spelling {
    functions: [&'static str; 4],
    times: &'static str,
    over: &'static str,
}

pub const C: Spelling =
    Spelling { functions: ["log", "exp", "fmax", "fmin"], times: "*", over: "/" };
pub const PYTHON: Spelling =
    Spelling { functions: ["np.log", "np.exp", "np.maximum", "np.minimum"], ..C };
pub const MATLAB: Spelling =
    Spelling { functions: ["log", "exp", "max", "min"], times: ".*", over: "./" };
pub const WORKBOOK: Spelling = Spelling { functions: ["LN", "EXP", "MAX", "MIN"], ..C };

impl Spelling {
    /// `x` is the text that stands for the formula's argument.
    pub fn spell(&self, formula: &Formula, x: &str) -> String {
        let [ln, exp, max, min] = self.functions;
        let (operator, left, right) = match formula {
            Formula::X => return x.into(),
            Formula::Constant(value) => return number(*value),
            Formula::Unary(Unary::Ln, operand) => {
                return format!("{ln}({})", self.spell(operand, x));
            }
            Formula::Unary(Unary::Exp, operand) => {
                return format!("{exp}({})", self.spell(operand, x));
            }
            Formula::Binary(operator, left, right) => (operator, left, right),
        };
        let call =
            |name: &str| format!("{name}({}, {})", self.spell(left, x), self.spell(right, x));
        let between =
            |sign: &str| format!("{} {sign} {}", self.operand(left, x), self.operand(right, x));
        match operator {
            Binary::Add => between("+"),
            Binary::Subtract => between("-"),
            Binary::Multiply => between(self.times),
            Binary::Divide => between(self.over),
            Binary::Max => call(max),
            Binary::Min => call(min),
        }
    }

    /// In brackets where it could otherwise run into its neighbour.
    fn operand(&self, formula: &Formula, x: &str) -> String {
        let is_bare = match formula {
            Formula::Constant(value) => value.is_sign_positive(),
            Formula::Binary(operator, ..) => matches!(operator, Binary::Max | Binary::Min),
            Formula::X | Formula::Unary(..) => true,
        };
        let text = self.spell(formula, x);
        if is_bare { text } else { format!("({text})") }
    }
}
