//! A number or a formula as the text of one expression.

use super::precision::Precision;
use crate::data::stage::{Formula, Function};
use crate::text::rounded;

/// Whose functions and signs to write.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling<'a> {
    /// With the functions of `math.h`.
    C,
    /// In floats. The file has small functions of its own, whose names begin with this one.
    SingleC(&'a str),
    /// On NumPy arrays.
    Python,
    /// On columns of a matrix.
    Matlab,
    /// In a spreadsheet's cell.
    Workbook,
    /// For a reader, with constants of so many digits.
    Print { digits: usize },
}

/// The fewest digits that read back as the same double.
pub fn number(value: f64) -> String {
    ryu::Buffer::new().format(value).into()
}

/// The same for the nearest float, as C writes one.
pub fn float(value: f64) -> String {
    format!("{}f", ryu::Buffer::new().format(Precision::Single.round(value) as f32))
}

/// A function's names in C, NumPy, MATLAB, a workbook and ONNX.
pub fn names(function: Function) -> [&'static str; 5] {
    match function {
        Function::Ln => ["log", "np.log", "log", "LN", "Log"],
        Function::Exp => ["exp", "np.exp", "exp", "EXP", "Exp"],
        Function::Sqrt => ["sqrt", "np.sqrt", "sqrt", "SQRT", "Sqrt"],
        Function::Tanh => ["tanh", "np.tanh", "tanh", "TANH", "Tanh"],
        Function::Sin => ["sin", "np.sin", "sin", "SIN", "Sin"],
        Function::Atan => ["atan", "np.arctan", "atan", "ATAN", "Atan"],
        Function::Add => ["+", "+", "+", "+", "Add"],
        Function::Subtract => ["-", "-", "-", "-", "Sub"],
        Function::Multiply => ["*", "*", ".*", "*", "Mul"],
        Function::Divide => ["/", "/", "./", "/", "Div"],
        Function::Max => ["fmax", "np.maximum", "max", "MAX", "Max"],
        Function::Min => ["fmin", "np.minimum", "min", "MIN", "Min"],
        Function::IfBelow => ["?", "np.where", "nntop_where", "IF", "Where"],
    }
}

/// How tightly an operator binds; None for any other function.
fn precedence(function: Function) -> Option<u8> {
    match function {
        Function::Add | Function::Subtract => Some(1),
        Function::Multiply | Function::Divide => Some(2),
        _ => None,
    }
}

impl Spelling<'_> {
    /// What the language calls a function, or its sign for it.
    fn name(self, function: Function) -> String {
        use Function::{Ln, Max, Min, Tanh};

        let [c, python, matlab, workbook, _] = names(function);
        match self {
            Self::SingleC(own) if matches!(function, Ln | Tanh | Max | Min) => format!("{own}_{c}"),
            Self::SingleC(_) if precedence(function).is_none() => format!("{c}f"),
            Self::C | Self::SingleC(_) => c.into(),
            Self::Python => python.into(),
            Self::Matlab => matlab.into(),
            Self::Workbook => workbook.into(),
            Self::Print { .. } => match function {
                Ln => "ln".into(),
                Function::Subtract => "−".into(),
                Function::Multiply => "×".into(),
                _ => c.trim_start_matches('f').into(),
            },
        }
    }

    /// The formula as an expression, in which these texts stand for its operands.
    pub fn spell(self, formula: &Formula, operands: &[impl AsRef<str>]) -> String {
        let (function, arguments) = match formula {
            Formula::Operand(place) => return operands[*place].as_ref().into(),
            Formula::Constant(value) if matches!(self, Self::SingleC(_)) => return float(*value),
            Formula::Constant(value) if let Self::Print { digits } = self => {
                return rounded(*value, digits).replace('-', "−");
            }
            Formula::Constant(value) => return number(*value),
            Formula::Call(function, arguments) => (*function, arguments),
        };
        let name = self.name(function);
        if let Some(own) = precedence(function) {
            let left = self.side(&arguments[0], operands, own);
            let right = self.side(&arguments[1], operands, own + 1);
            return format!("{left} {name} {right}");
        }
        let texts: Vec<String> = arguments.iter().map(|own| self.spell(own, operands)).collect();
        match (self, function, &texts[..]) {
            (Self::C | Self::SingleC(_), _, [a, b, then, otherwise]) => {
                format!("({a} < {b} ? {then} : {otherwise})")
            }
            (Self::Print { .. }, _, [a, b, then, otherwise]) => {
                format!("({then} if {a} < {b} else {otherwise})")
            }
            (_, _, [a, b, then, otherwise]) => format!("{name}({a} < {b}, {then}, {otherwise})"),
            // A spreadsheet may call an underflow an error.
            (Self::Workbook, Function::Exp, [power]) => format!("{name}(MAX(-700, {power}))"),
            _ => format!("{name}({})", texts.join(", ")),
        }
    }

    /// One side of an operator: in brackets if it is negative, or binds less tightly than `least`.
    fn side(self, formula: &Formula, operands: &[impl AsRef<str>], least: u8) -> String {
        let is_bare = match formula {
            Formula::Operand(_) => true,
            Formula::Constant(value) => value.is_sign_positive(),
            Formula::Call(function, _) => precedence(*function).is_none_or(|own| own >= least),
        };
        let text = self.spell(formula, operands);
        if is_bare { text } else { format!("({text})") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::stage::Real;

    #[test]
    fn each_language_has_its_own_functions_and_signs() {
        let formula = (Formula::X.at_least(1.0).ln() * 2.0.into()).exp() / Formula::Y;
        let cases = [
            (Spelling::C, "exp(log(fmax(x, 1.0)) * 2.0) / y"),
            (Spelling::SingleC("net"), "expf(net_log(net_fmax(x, 1.0f)) * 2.0f) / y"),
            (Spelling::Python, "np.exp(np.log(np.maximum(x, 1.0)) * 2.0) / y"),
            (Spelling::Matlab, "exp(log(max(x, 1.0)) .* 2.0) ./ y"),
            (Spelling::Workbook, "EXP(MAX(-700, LN(MAX(x, 1.0)) * 2.0)) / y"),
        ];
        for (spelling, expected) in cases {
            assert_eq!(spelling.spell(&formula, &["x", "y"]), expected);
        }
    }

    #[test]
    fn brackets_keep_the_order_of_arithmetic_and_signs_apart() {
        let x = || Formula::X;
        let formula = (x() + x() * x() - (x() - (-3.0).into())) / (x() * x());
        assert_eq!(Spelling::C.spell(&formula, &["x"]), "(x + x * x - (x - (-3.0))) / (x * x)");
    }

    #[test]
    fn a_number_reads_back_to_the_bit_and_is_never_an_integer_literal() {
        assert_eq!([3.0, 0.1 + 0.2, 1e-300].map(number), ["3.0", "0.30000000000000004", "1e-300"]);
        let floats = [3.0, 0.1 + 0.2, 1e-300, -1e100].map(float);
        assert_eq!(floats, ["3.0f", "0.3f", "1.1754944e-38f", "-3.4028235e38f"]);
    }
}
