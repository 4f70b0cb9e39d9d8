//! The sheet that does the arithmetic. Each vector is a row of formulas, under its constants.

use rust_xlsxwriter::{Format, Worksheet, XlsxError};

use super::cells::{self, CellRow, References, activate, exp, input_cell, literal};
use crate::learn::network::feature_map::PiecewiseLine;
use crate::math::net::Activation;
use crate::model::export::program::{Instruction, Operation, Program, Term};
use crate::model::export::spelling::Spelling;
use crate::text::printable;

/// Fills the sheet, and tells where the cells lie that the predict sheet needs.
pub fn write(sheet: &mut Worksheet, program: &Program) -> Result<References, XlsxError> {
    sheet.set_column_width(0, 38)?;
    let mut writer = SheetWriter { sheet, row: 0 };
    writer.heading("Labels and inputs")?;
    let labels = writer.labels("classes", &program.labels)?;
    let mut categories = Vec::new();
    for input in &program.inputs {
        categories.push(writer.labels(&input.name, &input.labels)?);
    }
    let read = |at: usize| match categories[at] {
        Some(labels) => cells::read_label(&input_cell(at), labels),
        None => cells::read_number(&input_cell(at), &program.missing_numbers),
    };
    let inputs = writer.formulas("inputs as numbers", categories.len(), read)?;

    writer.heading("Fill and encode the inputs")?;
    let feature = |at: usize| cells::feature(&program.features[at], inputs);
    let mut vectors = vec![writer.formulas("features", program.features.len(), feature)?];
    for step in &program.steps {
        writer.heading(&step.title)?;
        vectors.push(writer.step(step, &vectors)?);
    }
    Ok(References { inputs, categories, labels, answer: vectors[program.steps.len()] })
}

/// Writes one row below another, each with a title in its first cell.
struct SheetWriter<'a> {
    sheet: &'a mut Worksheet,
    row: u32,
}

impl SheetWriter<'_> {
    /// Gives the row of the vector that the step makes.
    fn step(&mut self, step: &Instruction, vectors: &[CellRow]) -> Result<CellRow, XlsxError> {
        match &step.operation {
            Operation::Layer { terms, biases, activation } => {
                self.layer(terms, biases, *activation, vectors)
            }
            Operation::Radial { from, centres, sharpness, tip } => {
                let squares = self.squared_distances(vectors[*from], centres)?;
                let rate = literal(*sharpness);
                self.formulas("outputs", step.size, |at| match tip {
                    Some(tip) => exp(&format!("-{rate}*SQRT({}+{})", squares[at], literal(*tip))),
                    None => exp(&format!("-{rate}*{}", squares[at])),
                })
            }
            Operation::Curves { from, curves } => {
                let from = vectors[*from];
                let mut values = Vec::new();
                for curve in curves {
                    values.push(self.curve(curve, &from.cell(curve.column))?);
                }
                self.extended(from, values)
            }
            Operation::Products { from, pairs } => {
                let from = vectors[*from];
                let product =
                    |&(a, b): &(usize, usize)| format!("{}*{}", from.cell(a), from.cell(b));
                self.extended(from, pairs.iter().map(product).collect())
            }
            Operation::Elementwise { from, formulas } => self.formulas("values", step.size, |at| {
                let text = Spelling::WORKBOOK.spell(&formulas[at], &vectors[*from].cell(at));
                text.replace(' ', "").to_uppercase()
            }),
            Operation::Nearest { from, centres } => {
                let squares = self.squared_distances(vectors[*from], centres)?;
                let squares =
                    self.formulas("squared distances", squares.len(), |at| squares[at].clone())?;
                self.formulas("least", 1, |_| format!("MIN({})", squares.range()))
            }
            Operation::Pick { sources } => self.formulas("values", step.size, |at| {
                let (from, element) = sources[at];
                vectors[from].cell(element)
            }),
            Operation::Mean { of } => self.formulas("mean", step.size, |at| {
                let cells: Vec<_> = of.iter().map(|&member| vectors[member].cell(at)).collect();
                format!("({})/{}", cells.join("+"), of.len())
            }),
            Operation::Classify { from } => self.classify(vectors[*from]),
        }
    }

    fn layer(
        &mut self,
        terms: &[Term],
        biases: &[f64],
        activation: Activation,
        vectors: &[CellRow],
    ) -> Result<CellRow, XlsxError> {
        let size = biases.len();
        let mut products = vec![String::new(); size];
        for term in terms {
            let from = vectors[term.from].range();
            let rows = self.unit_rows("weights", &term.weights)?;
            for (sum, weights) in products.iter_mut().zip(rows) {
                *sum += &format!("+SUMPRODUCT({from},{})", weights.range());
            }
        }
        let biases = self.numbers("biases", biases)?;
        let sums = self.formulas("sums", size, |at| biases.cell(at) + &products[at])?;
        let outputs = self.formulas("outputs", size, |at| activate(activation, sums, at))?;
        if activation != Activation::Softmax {
            return Ok(outputs);
        }
        self.formulas("shares", size, |at| format!("{}/SUM({})", outputs.cell(at), outputs.range()))
    }

    fn classify(&mut self, outputs: CellRow) -> Result<CellRow, XlsxError> {
        let classes = outputs.size;
        let clamped =
            self.formulas("clamped", classes, |at| activate(Activation::Satlin, outputs, at))?;
        let all = outputs.range();
        let total = format!("SUM({})", clamped.range());
        self.formulas("class and probabilities", 1 + classes, |at| match at {
            0 => format!("MATCH(MAX({all}),{all},0)-1"),
            _ => format!("IF({total}>0,{}/{total},1/{classes})", clamped.cell(at - 1)),
        })
    }

    /// Writes the centres, and gives the formula of each one's squared distance from `point`.
    fn squared_distances(
        &mut self,
        point: CellRow,
        centres: &[Vec<f64>],
    ) -> Result<Vec<String>, XlsxError> {
        let centres = self.unit_rows("centre", centres)?;
        let point = point.range();
        Ok(centres.iter().map(|centre| format!("SUMXMY2({point},{})", centre.range())).collect())
    }

    /// Writes a curve's knots and values, and gives the formula of its value at `x`.
    fn curve(&mut self, curve: &PiecewiseLine, x: &str) -> Result<String, XlsxError> {
        let knots = self.numbers("knots", &curve.knots)?.range();
        let values = self.numbers("values", &curve.values)?.range();
        let x = format!("MEDIAN({x},MIN({knots}),MAX({knots}))");
        let bin = format!("MIN(MATCH({x},{knots},1),{})", curve.knots.len() - 1);
        let bin_ends =
            |row: &str| [format!("INDEX({row},1,{bin})"), format!("INDEX({row},1,{bin}+1)")];
        let [from, to] = bin_ends(&knots);
        let [low, high] = bin_ends(&values);
        Ok(format!("{low}+({high}-{low})*({x}-{from})/({to}-{from})"))
    }

    /// A vector, and then more formulas.
    fn extended(&mut self, from: CellRow, more: Vec<String>) -> Result<CellRow, XlsxError> {
        let all: Vec<String> = (0..from.size).map(|at| from.cell(at)).chain(more).collect();
        self.formulas("values", all.len(), |at| all[at].clone())
    }

    fn heading(&mut self, title: &str) -> Result<(), XlsxError> {
        if self.row > 0 {
            self.row += 1;
        }
        self.sheet.write_string_with_format(self.row, 0, title, &Format::new().set_bold())?;
        self.row += 1;
        Ok(())
    }

    fn next_row(&mut self, title: &str, size: usize) -> Result<CellRow, XlsxError> {
        self.sheet.write_string(self.row, 0, printable(title))?;
        self.row += 1;
        Ok(CellRow { row: self.row - 1, size })
    }

    fn labels(&mut self, title: &str, labels: &[String]) -> Result<Option<CellRow>, XlsxError> {
        if labels.is_empty() {
            return Ok(None);
        }
        let cells = self.next_row(title, labels.len())?;
        self.sheet.write_row(cells.row, 1, labels.iter().map(|label| printable(label)))?;
        Ok(Some(cells))
    }

    fn numbers(&mut self, title: &str, values: &[f64]) -> Result<CellRow, XlsxError> {
        let cells = self.next_row(title, values.len())?;
        self.sheet.write_row(cells.row, 1, values.iter().copied())?;
        Ok(cells)
    }

    fn unit_rows(&mut self, title: &str, rows: &[Vec<f64>]) -> Result<Vec<CellRow>, XlsxError> {
        let units = (1..).zip(rows);
        units.map(|(unit, row)| self.numbers(&format!("{title} of unit {unit}"), row)).collect()
    }

    fn formulas(
        &mut self,
        title: &str,
        size: usize,
        formula: impl Fn(usize) -> String,
    ) -> Result<CellRow, XlsxError> {
        let cells = self.next_row(title, size)?;
        for at in 0..size {
            self.sheet.write_formula(cells.row, at as u16 + 1, formula(at).as_str())?;
        }
        Ok(cells)
    }
}
