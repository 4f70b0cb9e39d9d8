//! The nodes for a program's features and for each of its operations.

use std::f64::consts::FRAC_PI_2;

use super::Name;
use super::protobuf::{FLOAT, Graph, INT64};
use crate::data::stage::{Formula, Function, Real};
use crate::learn::network::feature_map::PiecewiseLine;
use crate::model::export::program::{Element, Feature, FeatureRule, Operation, Program, Term};
use crate::model::export::spelling::names;

impl Graph {
    /// Vector 0. Every feature is worked out both as a number and as an indicator, and keeps one.
    pub fn features(&mut self, program: &Program) -> Name {
        let features = &program.features;
        let inputs = self.with_places(program);
        let x = self.with_effects(program, inputs);
        let fills: Vec<f64> = features.iter().map(|feature| feature.fill).collect();
        let fills = self.vector(&fills);

        // NaN alone differs from itself.
        let is_present = self.op("Equal", &[&x, &x]);
        let mut numbers = self.op("Where", &[&is_present, &x, &fills]);
        for &missing in &program.missing_numbers {
            let is_missing = self.op_scalar("Equal", &x, missing);
            numbers = self.op("Where", &[&is_missing, &fills, &numbers]);
        }
        if program.inputs.iter().all(|input| input.labels.is_empty()) {
            return numbers;
        }

        let [label, labels, off, on] = indicator_fields(features).map(|field| self.vector(&field));
        let is_own_label = self.op("Equal", &[&x, &label]);
        let floor = self.op("Floor", &[&x]);
        let mut indicators = self.op("Where", &[&is_own_label, &on, &off]);
        let is_whole = self.op("Equal", &[&x, &floor]);
        let is_from_first = self.op_scalar("Greater", &x, -1.0);
        let is_up_to_last = self.op("Less", &[&x, &labels]);
        for condition in [is_whole, is_from_first, is_up_to_last] {
            indicators = self.op("Where", &[&condition, &indicators, &fills]);
        }
        let is_category = self.op_scalar("Greater", &labels, 0.0);
        self.op("Where", &[&is_category, &indicators, &numbers])
    }

    /// A column for each feature: its input, or the effect of that input's label.
    fn with_effects(&mut self, program: &Program, inputs: Name) -> Name {
        let mut parts = vec![inputs];
        let mut sources = Vec::new();
        for feature in &program.features {
            let FeatureRule::Effect { values, labels } = &feature.rule else {
                sources.push(feature.input);
                continue;
            };
            let given = self.columns(&parts[0], [feature.input]);
            let whole = self.op("Floor", &[&given]);
            let whole = self.op_scalar("Max", &whole, 0.0);
            let nearest = self.op_scalar("Min", &whole, *labels as f64);
            let is_label = self.op("Equal", &[&given, &nearest]);
            let no_label = self.vector(&[*labels as f64]);
            let place = self.op("Where", &[&is_label, &given, &no_label]);
            let place = self.op_with("Cast", &[&place], "to", INT64.into());
            let effects = self.vector(&[&values[..], &[feature.fill]].concat());
            sources.push(program.inputs.len() + parts.len() - 1);
            parts.push(self.op("Gather", &[&effects, &place]));
        }
        let all = if parts.len() == 1 { parts.remove(0) } else { self.concat(&parts) };
        self.columns(&all, sources)
    }

    /// The inputs, with each code as its label's place, or −1 if it is no label's.
    fn with_places(&mut self, program: &Program) -> Name {
        let mut parts = vec![Name::from("inputs")];
        let mut sources = Vec::from_iter(0..program.inputs.len());
        for (at, input) in
            program.inputs.iter().enumerate().filter(|(_, input)| !input.codes.is_empty())
        {
            let given = self.columns("inputs", [at]);
            let codes = self.vector(&input.codes);
            let is_code = self.op("Equal", &[&given, &codes]);
            let is_code = self.cast(&is_code);
            let from_1 =
                self.matrix(&Vec::from_iter((1..=input.codes.len()).map(|n| vec![n as f64])));
            let place_from_1 = self.op("MatMul", &[&is_code, &from_1]);
            sources[at] = program.inputs.len() + parts.len() - 1;
            parts.push(self.op_scalar("Sub", &place_from_1, 1.0));
        }
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let all = self.concat(&parts);
        self.columns(&all, sources)
    }

    /// The vector that one step makes from the earlier `vectors`.
    pub fn operation(&mut self, operation: &Operation, vectors: &[Name]) -> Name {
        match operation {
            Operation::Sums { terms, biases } => self.weighted_sums(terms, biases, vectors),
            Operation::Formulas { elements } => self.formulas(elements, vectors),
            Operation::Distances { from, centres } => {
                let centres = self.matrix(centres);
                self.squared_distances(&vectors[*from], &centres)
            }
            Operation::Nearest { from, centres } => {
                let centres = self.matrix(centres);
                let squares = self.squared_distances(&vectors[*from], &centres);
                let nearest = self.op_with("ArgMin", &[&squares], "axis", 1);
                self.op("GatherND", &[&centres, &nearest])
            }
            Operation::Curves { from, curves } => self.curves(&vectors[*from], curves),
            Operation::Greatest { from } => {
                let place = self.op_with("ArgMax", &[&vectors[*from]], "axis", 1);
                let value = self.op_with("GatherElements", &[&vectors[*from], &place], "axis", 1);
                let place = self.cast(&place);
                self.concat(&[place, value])
            }
            Operation::Direction => unreachable!("ONNX is refused derivatives"),
        }
    }

    fn weighted_sums(&mut self, terms: &[Term], biases: &[f64], vectors: &[Name]) -> Name {
        let mut sums = self.vector(biases);
        for term in terms {
            let weights = self.matrix(&term.weights);
            // onnxruntime before 1.18 would fuse a Gemm that adds its own bias with the activation,
            // into an operator that has no doubles.
            let product = self.op_with("Gemm", &[&vectors[term.from], &weights], "transB", 1);
            sums = self.op("Add", &[&product, &sums]);
        }
        sums
    }

    /// A column for each centre.
    fn squared_distances(&mut self, x: &str, centres: &str) -> Name {
        let middle_axis = self.integers(vec![1]);
        let last_axis = self.integers(vec![2]);
        let rows = self.op("Unsqueeze", &[x, &middle_axis]);
        let gaps = self.op("Sub", &[&rows, centres]);
        let squares = self.op("Mul", &[&gaps, &gaps]);
        self.op_with("ReduceSum", &[&squares, &last_axis], "keepdims", 0)
    }

    /// Each is its first value, plus each bin's rise times the share of that bin below the number.
    fn curves(&mut self, x: &str, curves: &[PiecewiseLine]) -> Name {
        let starts = by_bin(curves, 0.0, |curve, bin| curve.knots[bin]);
        let widths = by_bin(curves, 1.0, |curve, bin| curve.knots[bin + 1] - curve.knots[bin]);
        let rises = by_bin(curves, 0.0, |curve, bin| curve.values[bin + 1] - curve.values[bin]);
        let [starts, widths, rises] = [starts, widths, rises].map(|rows| self.matrix(&rows));
        let last_axis = self.integers(vec![2]);
        let numbers = self.columns(x, curves.iter().map(|curve| curve.column));
        let numbers = self.op("Unsqueeze", &[&numbers, &last_axis]);
        let gaps = self.op("Sub", &[&numbers, &starts]);
        let shares = self.op("Div", &[&gaps, &widths]);
        let shares = self.op_scalar("Max", &shares, 0.0);
        let shares = self.op_scalar("Min", &shares, 1.0);
        let terms = self.op("Mul", &[&shares, &rises]);
        let sums = self.op_with("ReduceSum", &[&terms, &last_axis], "keepdims", 0);
        let first_values: Vec<f64> = curves.iter().map(|curve| curve.values[0]).collect();
        let first_values = self.vector(&first_values);
        self.op("Add", &[&sums, &first_values])
    }

    /// Elements whose formulas have one form are worked out together, and then put back in order.
    fn formulas(&mut self, elements: &[Element], vectors: &[Name]) -> Name {
        let groups = group_by_form(elements);
        let mut results = Vec::new();
        for group in &groups {
            let members = || group.iter().map(|&at| &elements[at]);
            let Element { formula, operands } = &elements[group[0]];
            let mut columns = Vec::new();
            for (operand, &(from, _)) in operands.iter().enumerate() {
                let places = members().map(|member| member.operands[operand].1);
                columns.push(self.columns(&vectors[from], places));
            }
            let by_column: Vec<_> = members().map(|member| member.formula.constants()).collect();
            let mut constants = (0..).map(|place| by_column.iter().map(|all| all[place]).collect());
            results.push(self.formula(formula, &columns, &mut constants));
        }
        if results.len() == 1 {
            return results.remove(0);
        }
        let joined = self.concat(&results);
        let order = groups.concat();
        let mut places: Vec<usize> = (0..order.len()).collect();
        places.sort_by_key(|&place| order[place]);
        self.columns(&joined, places)
    }

    /// `constants` gives, for each constant from left to right, its value in each column.
    fn formula(
        &mut self,
        formula: &Formula,
        operands: &[Name],
        constants: &mut dyn Iterator<Item = Vec<f64>>,
    ) -> Name {
        let (function, arguments) = match formula {
            Formula::Operand(place) => return operands[*place].clone(),
            Formula::Constant(_) => return self.vector(&constants.next().unwrap_or_default()),
            Formula::Call(function, arguments) => (*function, arguments),
        };
        let mut arguments: Vec<Name> =
            arguments.iter().map(|argument| self.formula(argument, operands, constants)).collect();
        if function == Function::IfBelow {
            let is_below = self.op("Less", &[&arguments[0], &arguments[1]]);
            arguments.splice(..2, [is_below]);
        }
        if function == Function::Atan {
            return self.atan(&arguments[0]);
        }
        let [.., operator] = names(function);
        self.op(operator, &Vec::from_iter(arguments.iter().map(Name::as_str)))
    }

    /// onnxruntime has it only in floats. What that guess y misses is (x cos y − sin y) / (cos y +
    /// x sin y), to well within a double's last bit.
    fn atan(&mut self, ratio: &str) -> Name {
        let float = self.op_with("Cast", &[ratio], "to", FLOAT.into());
        let guess = self.op("Atan", &[&float]);
        let guess = self.cast(&guess);
        let x = || Formula::X.at_least(-1e30).at_most(1e30);
        let sin = || Formula::Y.sin();
        let cos = || (Formula::Y + FRAC_PI_2.into()).sin();
        let refined = Formula::Y + (x() * cos() - sin()) / (cos() + x() * sin());
        let mut constants = refined.constants().into_iter().map(|constant| vec![constant]);
        self.formula(&refined, &[ratio.into(), guess], &mut constants)
    }
}

/// The four fields of [`FeatureRule::Indicator`], each with a value for every feature: 0 for a number.
fn indicator_fields(features: &[Feature]) -> [Vec<f64>; 4] {
    let fields = |feature: &Feature| match feature.rule {
        FeatureRule::Number | FeatureRule::Effect { .. } => [0.0; 4],
        FeatureRule::Indicator { label, labels, off, on } => [label as f64, labels as f64, off, on],
    };
    std::array::from_fn(|at| features.iter().map(|feature| fields(feature)[at]).collect())
}

/// A row for each curve and a column for each bin. A curve with fewer bins is filled with
/// `padding`.
fn by_bin(
    curves: &[PiecewiseLine],
    padding: f64,
    value: fn(&PiecewiseLine, usize) -> f64,
) -> Vec<Vec<f64>> {
    let most_bins = curves.iter().map(|curve| curve.knots.len() - 1).max().unwrap_or(0);
    let mut rows = Vec::new();
    for curve in curves {
        let mut row: Vec<f64> = (0..curve.knots.len() - 1).map(|bin| value(curve, bin)).collect();
        row.resize(most_bins, padding);
        rows.push(row);
    }
    rows
}

/// The places of the elements, with those together that have one form and read the same vectors.
fn group_by_form(elements: &[Element]) -> Vec<Vec<usize>> {
    let are_alike = |a: &Element, b: &Element| {
        let [own, others] = [a, b].map(|element| element.operands.iter().map(|place| place.0));
        own.eq(others) && a.formula.has_form_of(&b.formula)
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (at, element) in elements.iter().enumerate() {
        match groups.iter_mut().find(|group| are_alike(&elements[group[0]], element)) {
            Some(group) => group.push(at),
            None => groups.push(vec![at]),
        }
    }
    groups
}
