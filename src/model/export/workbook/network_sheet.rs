//! The sheet that does the arithmetic. Each vector is a row of formulas, under its constants.

use rust_xlsxwriter::{Format, Worksheet, XlsxError};

use super::cells::{self, CellRow, References, input_cell};
use crate::learn::network::feature_map::PiecewiseLine;
use crate::model::export::program::{Element, FeatureRule, Instruction, Operation, Program, Term};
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
    let mut effects = Vec::new();
    for feature in &program.features {
        effects.push(match &feature.rule {
            FeatureRule::Effect { values, .. } => {
                Some(writer.numbers("effects of labels", values)?)
            }
            _ => None,
        });
    }
    let feature = |at: usize| cells::feature(&program.features[at], inputs, effects[at]);
    let mut vectors = vec![writer.formulas("features", program.features.len(), feature)?];
    for step in &program.steps {
        writer.heading(&step.title)?;
        vectors.push(writer.step(step, &vectors)?);
    }
    Ok(References { inputs, categories, labels, answer: vectors[program.answer] })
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
            Operation::Sums { terms, biases } => self.sums(terms, biases, vectors),
            Operation::Formulas { elements } => self.formulas("values", step.size, |at| {
                let Element { formula, operands } = &elements[at];
                let cells = operands.iter().map(|&(from, element)| vectors[from].cell(element));
                let text = Spelling::Workbook.spell(formula, &Vec::from_iter(cells));
                text.replace(' ', "").to_uppercase()
            }),
            Operation::Distances { from, centres } => {
                let centres = self.unit_rows("centre", centres)?;
                self.squared_distances(vectors[*from], &centres)
            }
            Operation::Nearest { from, centres } => {
                let centres = self.unit_rows("centre", centres)?;
                let squares = self.squared_distances(vectors[*from], &centres)?.range();
                let (first, last) = (centres[0], centres[centres.len() - 1]);
                self.formulas("nearest", step.size, |at| {
                    let column = format!("{}:{}", first.cell(at), last.cell(at));
                    format!("INDEX({column},MATCH(MIN({squares}),{squares},0),1)")
                })
            }
            Operation::Curves { from, curves } => {
                let mut values = Vec::new();
                for curve in curves {
                    values.push(self.curve(curve, &vectors[*from].cell(curve.column))?);
                }
                self.formulas("values", step.size, |at| values[at].clone())
            }
            Operation::Greatest { from } => {
                let all = vectors[*from].range();
                let both = [format!("MATCH(MAX({all}),{all},0)-1"), format!("MAX({all})")];
                self.formulas("place and value", step.size, |at| both[at].clone())
            }
            Operation::Direction => unreachable!("a workbook is refused derivatives"),
        }
    }

    fn sums(
        &mut self,
        terms: &[Term],
        biases: &[f64],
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
        self.formulas("sums", size, |at| biases.cell(at) + &products[at])
    }

    fn squared_distances(
        &mut self,
        point: CellRow,
        centres: &[CellRow],
    ) -> Result<CellRow, XlsxError> {
        let square = |at: usize| format!("SUMXMY2({},{})", point.range(), centres[at].range());
        self.formulas("squared distances", centres.len(), square)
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
