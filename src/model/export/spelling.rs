//! A number or a formula as the text of one expression.

use crate::data::stage::{Binary, Formula, Unary};

/// A language's functions, and its signs for × and ÷ element by element.
pub struct Spelling {
    ln: &'static str,
    exp: &'static str,
    max: &'static str,
    min: &'static str,
    times: &'static str,
    over: &'static str,
}

/// The fewest digits that read back as the same double.
pub fn number(value: f64) -> String {
    ryu::Buffer::new().format(value).into()
}

impl Spelling {
    /// With the functions of `math.h`.
    pub const C: Self =
        Self { ln: "log", exp: "exp", max: "fmax", min: "fmin", times: "*", over: "/" };
    /// On NumPy arrays.
    pub const PYTHON: Self =
        Self { ln: "np.log", exp: "np.exp", max: "np.maximum", min: "np.minimum", ..Self::C };
    /// On columns of a matrix.
    pub const MATLAB: Self = Self { max: "max", min: "min", times: ".*", over: "./", ..Self::C };
    /// In a spreadsheet's cell.
    pub const WORKBOOK: Self = Self { ln: "LN", exp: "EXP", max: "MAX", min: "MIN", ..Self::C };

    /// The formula as an expression, in which the text `x` stands for its argument.
    pub fn spell(&self, formula: &Formula, x: &str) -> String {
        match formula {
            Formula::X => x.into(),
            Formula::Constant(value) => number(*value),
            Formula::Unary(Unary::Ln, operand) => {
                format!("{}({})", self.ln, self.spell(operand, x))
            }
            Formula::Unary(Unary::Exp, operand) => {
                format!("{}({})", self.exp, self.spell(operand, x))
            }
            Formula::Binary(operator, left, right) => self.binary(*operator, left, right, x),
        }
    }

    fn binary(&self, operator: Binary, left: &Formula, right: &Formula, x: &str) -> String {
        let call = |name| format!("{name}({}, {})", self.spell(left, x), self.spell(right, x));
        let infix = |sign| format!("{} {sign} {}", self.operand(left, x), self.operand(right, x));
        match operator {
            Binary::Add => infix("+"),
            Binary::Subtract => infix("-"),
            Binary::Multiply => infix(self.times),
            Binary::Divide => infix(self.over),
            Binary::Max => call(self.max),
            Binary::Min => call(self.min),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::stage::Real;

    #[test]
    fn each_language_has_its_own_functions_and_signs() {
        let formula = (Formula::X.at_least(1.0).ln() * 2.0.into()).exp() / Formula::X;
        let cases = [
            (Spelling::C, "exp(log(fmax(x, 1.0)) * 2.0) / x"),
            (Spelling::PYTHON, "np.exp(np.log(np.maximum(x, 1.0)) * 2.0) / x"),
            (Spelling::MATLAB, "exp(log(max(x, 1.0)) .* 2.0) ./ x"),
            (Spelling::WORKBOOK, "EXP(LN(MAX(x, 1.0)) * 2.0) / x"),
        ];
        for (spelling, expected) in cases {
            assert_eq!(spelling.spell(&formula, "x"), expected);
        }
    }

    #[test]
    fn brackets_keep_the_order_of_arithmetic_and_signs_apart() {
        let formula = Formula::X - (Formula::X - (-3.0).into());
        assert_eq!(Spelling::C.spell(&formula, "x"), "x - (x - (-3.0))");
    }

    #[test]
    fn a_number_reads_back_to_the_bit_and_is_never_an_integer_literal() {
        assert_eq!([3.0, 0.1 + 0.2, 1e-300].map(number), ["3.0", "0.30000000000000004", "1e-300"]);
    }
}
