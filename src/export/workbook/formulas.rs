//! The sheet that does the arithmetic. Each vector is a row of formulas, under its constants.

use rust_xlsxwriter::utility::{cell_range_absolute, row_col_to_cell};
use rust_xlsxwriter::{Format, Worksheet, XlsxError};

use super::{BACK, front};
use crate::blend::Curve;
use crate::export::code::number;
use crate::export::program::{Feature, Operation, Program, Rule};
use crate::export::spelling::WORKBOOK;
use crate::net::Activation;
use crate::text::printable;

/// Cells side by side, from the second column on.
#[derive(Clone, Copy)]
pub struct Strip {
    row: u32,
    size: usize,
}

/// What the front sheet refers to.
pub struct Places {
    /// For each input: its number, or for a category its label's; empty text where it is missing.
    pub inputs: Strip,
    /// For each input that is a category.
    pub categories: Vec<Option<Strip>>,
    pub labels: Option<Strip>,
    pub answer: Strip,
}

struct Pen<'a> {
    sheet: &'a mut Worksheet,
    row: u32,
}

impl Strip {
    fn cell(self, at: usize) -> String {
        row_col_to_cell(self.row, at as u16 + 1)
    }

    fn range(self) -> String {
        cell_range_absolute(self.row, 1, self.row, self.size as u16)
    }

    /// As another sheet names it.
    pub fn far_cell(self, at: usize) -> String {
        format!("{BACK}!{}", self.cell(at))
    }

    pub fn far_range(self) -> String {
        format!("{BACK}!{}", self.range())
    }
}

pub fn write(sheet: &mut Worksheet, program: &Program) -> Result<Places, XlsxError> {
    sheet.set_column_width(0, 38)?;
    let mut pen = Pen { sheet, row: 0 };
    pen.heading("Labels and inputs")?;
    let labels = pen.labels("classes", &program.labels)?;
    let categories = program.inputs.iter().map(|inlet| pen.labels(&inlet.name, &inlet.labels));
    let categories: Vec<_> = categories.collect::<Result<_, _>>()?;
    let inputs = pen.formulas("inputs as numbers", categories.len(), |at| {
        read(&front::input_cell(at), categories[at], &program.marks)
    })?;
    pen.heading("Fill and encode the inputs")?;
    let encoded = |at: usize| encode(&program.features[at], inputs);
    let mut vectors = vec![pen.formulas("features", program.features.len(), encoded)?];
    for step in &program.steps {
        pen.heading(&step.title)?;
        vectors.push(pen.operation(&step.operation, step.size, &vectors)?);
    }
    Ok(Places { inputs, categories, labels, answer: vectors[program.steps.len()] })
}

/// Labels are compared with EXACT, since MATCH would take `*` and `?` in them for wildcards.
fn read(typed: &str, labels: Option<Strip>, marks: &[f64]) -> String {
    let Some(labels) = labels.map(Strip::range) else {
        let marks: String = marks.iter().map(|&m| format!(",{typed}={}", literal(m))).collect();
        return format!("IF(OR(TRIM({typed})=\"\"{marks}),\"\",{typed}*1)");
    };
    let lookup = |spelling: &str, otherwise: &str| {
        let hits = format!("EXACT({spelling}({labels}),{spelling}(TRIM({typed})))");
        format!("IF(SUMPRODUCT({hits}*1)=1,SUMPRODUCT({hits}*COLUMN({labels}))-2,{otherwise})")
    };
    lookup("", &lookup("LOWER", "\"\""))
}

fn encode(feature: &Feature, inputs: Strip) -> String {
    let x = inputs.cell(feature.input);
    let known = match feature.rule {
        Rule::Number => x.clone(),
        Rule::Indicator { label, off, on, .. } => {
            format!("IF({x}={label},{},{})", literal(on), literal(off))
        }
    };
    format!("IF({x}=\"\",{},{known})", literal(feature.fill))
}

fn literal(value: f64) -> String {
    number(value).to_uppercase()
}

/// A spreadsheet may call an underflow an error, so the exponent has a floor.
fn exp(exponent: &str) -> String {
    format!("EXP(MAX(-700,{exponent}))")
}

fn activate(activation: Activation, sums: Strip, at: usize) -> String {
    let n = sums.cell(at);
    match activation {
        Activation::Purelin => n,
        Activation::Tansig => format!("TANH({n})"),
        Activation::Logsig | Activation::SlopedLogsig(_) => format!("(1+TANH({n}/2))/2"),
        Activation::Satlin => format!("MIN(MAX({n},0),1)"),
        Activation::Gaussian => exp(&format!("-{n}*{n}")),
        Activation::Relu => format!("MAX({n},0)"),
        Activation::Silu => format!("{n}*(1+TANH({n}/2))/2"),
        Activation::Hardlim => format!("IF({n}<0,0,1)"),
        Activation::Softmax => exp(&format!("{n}-MAX({})", sums.range())),
    }
}

impl Pen<'_> {
    fn operation(
        &mut self,
        operation: &Operation,
        size: usize,
        vectors: &[Strip],
    ) -> Result<Strip, XlsxError> {
        match operation {
            Operation::Layer { terms, biases, activation } => {
                let mut products = vec![String::new(); size];
                for term in terms {
                    let from = vectors[term.from].range();
                    for (sum, row) in products.iter_mut().zip(self.rows("weights", &term.weights)?)
                    {
                        *sum += &format!("+SUMPRODUCT({from},{})", row.range());
                    }
                }
                let biases = self.numbers("biases", biases)?;
                let sums = self.formulas("sums", size, |at| biases.cell(at) + &products[at])?;
                let outputs =
                    self.formulas("outputs", size, |at| activate(*activation, sums, at))?;
                if *activation != Activation::Softmax {
                    return Ok(outputs);
                }
                let share = |at| format!("{}/SUM({})", outputs.cell(at), outputs.range());
                self.formulas("shares", size, share)
            }
            Operation::Bumps { from, centres, sharpness, tip } => {
                let (centres, from) = (self.rows("centre", centres)?, vectors[*from].range());
                let rate = literal(*sharpness);
                self.formulas("outputs", size, |at| {
                    let squares = format!("SUMXMY2({from},{})", centres[at].range());
                    match tip {
                        Some(tip) => exp(&format!("-{rate}*SQRT({squares}+{})", literal(*tip))),
                        None => exp(&format!("-{rate}*{squares}")),
                    }
                })
            }
            Operation::Curves { from, curves } => {
                let from = vectors[*from];
                let values = curves.iter().map(|curve| self.curve(curve, &from.cell(curve.column)));
                let values = values.collect::<Result<_, _>>()?;
                self.extended(from, values)
            }
            Operation::Products { from, pairs } => {
                let from = vectors[*from];
                let products =
                    pairs.iter().map(|&(a, b)| format!("{}*{}", from.cell(a), from.cell(b)));
                self.extended(from, products.collect())
            }
            Operation::Elementwise { from, formulas } => self.formulas("values", size, |at| {
                WORKBOOK
                    .spell(&formulas[at], &vectors[*from].cell(at))
                    .replace(' ', "")
                    .to_uppercase()
            }),
            Operation::Nearest { from, centres } => {
                let centres = self.rows("centre", centres)?;
                let from = vectors[*from].range();
                let square = |at: usize| format!("SUMXMY2({from},{})", centres[at].range());
                let squares = self.formulas("squared distances", centres.len(), square)?;
                self.formulas("least", 1, |_| format!("MIN({})", squares.range()))
            }
            Operation::Pick { sources } => {
                self.formulas("values", size, |at| vectors[sources[at].0].cell(sources[at].1))
            }
            Operation::Mean { of } => self.formulas("mean", size, |at| {
                let cells: Vec<_> = of.iter().map(|&member| vectors[member].cell(at)).collect();
                format!("({})/{}", cells.join("+"), of.len())
            }),
            Operation::Classify { from } => {
                let (support, classes) = (vectors[*from], size - 1);
                let clamp = |at| activate(Activation::Satlin, support, at);
                let clamped = self.formulas("clamped", classes, clamp)?;
                let (all, total) = (support.range(), format!("SUM({})", clamped.range()));
                self.formulas("class and probabilities", size, |at| match at {
                    0 => format!("MATCH(MAX({all}),{all},0)-1"),
                    _ => format!("IF({total}>0,{}/{total},1/{classes})", clamped.cell(at - 1)),
                })
            }
        }
    }

    /// Writes a curve's knots and values, and gives the formula of its value at `x`.
    fn curve(&mut self, curve: &Curve, x: &str) -> Result<String, XlsxError> {
        let knots = self.numbers("knots", &curve.knots)?.range();
        let values = self.numbers("values", &curve.values)?.range();
        let x = format!("MEDIAN({x},MIN({knots}),MAX({knots}))");
        let bin = format!("MIN(MATCH({x},{knots},1),{})", curve.knots.len() - 1);
        let [[from, to], [low, high]] = [&knots, &values]
            .map(|row| [format!("INDEX({row},1,{bin})"), format!("INDEX({row},1,{bin}+1)")]);
        Ok(format!("{low}+({high}-{low})*({x}-{from})/({to}-{from})"))
    }

    /// A vector, and then more formulas.
    fn extended(&mut self, from: Strip, more: Vec<String>) -> Result<Strip, XlsxError> {
        let formula = |at: usize| {
            at.checked_sub(from.size).map_or_else(|| from.cell(at), |at| more[at].clone())
        };
        self.formulas("values", from.size + more.len(), formula)
    }

    fn heading(&mut self, title: &str) -> Result<(), XlsxError> {
        self.row += u32::from(self.row > 0);
        self.sheet.write_string_with_format(self.row, 0, title, &Format::new().set_bold())?;
        self.row += 1;
        Ok(())
    }

    fn strip(&mut self, title: &str, size: usize) -> Result<Strip, XlsxError> {
        self.sheet.write_string(self.row, 0, printable(title))?;
        self.row += 1;
        Ok(Strip { row: self.row - 1, size })
    }

    fn labels(&mut self, title: &str, labels: &[String]) -> Result<Option<Strip>, XlsxError> {
        if labels.is_empty() {
            return Ok(None);
        }
        let strip = self.strip(title, labels.len())?;
        self.sheet.write_row(strip.row, 1, labels.iter().map(|label| printable(label)))?;
        Ok(Some(strip))
    }

    fn numbers(&mut self, title: &str, values: &[f64]) -> Result<Strip, XlsxError> {
        let strip = self.strip(title, values.len())?;
        self.sheet.write_row(strip.row, 1, values.iter().copied())?;
        Ok(strip)
    }

    fn rows(&mut self, title: &str, rows: &[Vec<f64>]) -> Result<Vec<Strip>, XlsxError> {
        let units = (1..).zip(rows);
        units.map(|(unit, row)| self.numbers(&format!("{title} of unit {unit}"), row)).collect()
    }

    fn formulas(
        &mut self,
        title: &str,
        size: usize,
        formula: impl Fn(usize) -> String,
    ) -> Result<Strip, XlsxError> {
        let strip = self.strip(title, size)?;
        for at in 0..size {
            self.sheet.write_formula(strip.row, at as u16 + 1, formula(at).as_str())?;
        }
        Ok(strip)
    }
}
