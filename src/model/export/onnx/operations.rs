//! The nodes for a program's features and for each of its operations.

use super::Name;
use super::protobuf::Graph;
use crate::data::stage::{Binary, Formula, Unary};
use crate::learn::network::feature_map::PiecewiseLine;
use crate::math::net::Activation;
use crate::model::export::program::{Feature, FeatureRule, Operation, Program, Term};

impl Graph {
    /// Vector 0. Every feature is worked out both as a number and as an indicator, and keeps one.
    pub fn features(&mut self, program: &Program) -> Name {
        let features = &program.features;
        let inputs = self.with_places(program);
        let x = self.columns(&inputs, features.iter().map(|feature| feature.input));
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
    pub fn operation(
        &mut self,
        operation: &Operation,
        vectors: &[Name],
        program: &Program,
    ) -> Name {
        match operation {
            Operation::Layer { terms, biases, activation } => {
                let sums = self.weighted_sums(terms, biases, vectors);
                self.activate(*activation, sums)
            }
            Operation::Radial { from, centres, sharpness, tip } => {
                let mut distances = self.squared_distances(&vectors[*from], centres);
                if let Some(tip) = tip {
                    let raised = self.op_scalar("Add", &distances, *tip);
                    distances = self.op("Sqrt", &[&raised]);
                }
                self.decay(&distances, *sharpness)
            }
            Operation::Curves { from, curves } => {
                let values = self.curves(&vectors[*from], curves);
                self.concat(&[&vectors[*from], &values])
            }
            Operation::Products { from, pairs } => {
                let left = self.columns(&vectors[*from], pairs.iter().map(|pair| pair.0));
                let right = self.columns(&vectors[*from], pairs.iter().map(|pair| pair.1));
                let products = self.op("Mul", &[&left, &right]);
                self.concat(&[&vectors[*from], &products])
            }
            Operation::Elementwise { from, formulas } => {
                self.elementwise(&vectors[*from], formulas)
            }
            Operation::Nearest { from, centres } => {
                // Older operator sets give ReduceMin its axes as a list, and ArgMin as one number.
                let distances = self.squared_distances(&vectors[*from], centres);
                let nearest = self.op_with("ArgMin", &[&distances], "axis", 1);
                self.op_with("GatherElements", &[&distances, &nearest], "axis", 1)
            }
            Operation::Pick { sources } => {
                let mut parts = Vec::new();
                for of_one_vector in sources.chunk_by(|a, b| a.0 == b.0) {
                    let (from, _) = of_one_vector[0];
                    parts.push(
                        self.columns(&vectors[from], of_one_vector.iter().map(|&(_, at)| at)),
                    );
                }
                self.concat(&parts)
            }
            Operation::Mean { of } => {
                let members: Vec<&str> =
                    of.iter().map(|&member| vectors[member].as_str()).collect();
                let sum = self.op("Sum", &members);
                self.op_scalar("Div", &sum, of.len() as f64)
            }
            Operation::Classify { from } => self.classify(&vectors[*from], program.size_of(*from)),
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
    fn squared_distances(&mut self, x: &str, centres: &[Vec<f64>]) -> Name {
        let middle_axis = self.integers(vec![1]);
        let last_axis = self.integers(vec![2]);
        let centres = self.matrix(centres);
        let rows = self.op("Unsqueeze", &[x, &middle_axis]);
        let gaps = self.op("Sub", &[&rows, &centres]);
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
        let shares = self.clamp(&shares);
        let terms = self.op("Mul", &[&shares, &rises]);
        let sums = self.op_with("ReduceSum", &[&terms, &last_axis], "keepdims", 0);
        let first_values: Vec<f64> = curves.iter().map(|curve| curve.values[0]).collect();
        let first_values = self.vector(&first_values);
        self.op("Add", &[&sums, &first_values])
    }

    /// Elements whose formulas have one form are worked out together, and then put back in order.
    fn elementwise(&mut self, x: &str, formulas: &[Formula]) -> Name {
        let groups = group_by_form(formulas);
        let mut results = Vec::new();
        for group in &groups {
            let columns = self.columns(x, group.iter().copied());
            let by_column: Vec<_> = group.iter().map(|&at| formulas[at].constants()).collect();
            let mut constants = (0..).map(|place| by_column.iter().map(|all| all[place]).collect());
            results.push(self.formula(&formulas[group[0]], &columns, &mut constants));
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
        x: &str,
        constants: &mut dyn Iterator<Item = Vec<f64>>,
    ) -> Name {
        match formula {
            Formula::X => x.into(),
            Formula::Constant(_) => self.vector(&constants.next().unwrap_or_default()),
            Formula::Unary(function, operand) => {
                let operand = self.formula(operand, x, constants);
                let operator = match function {
                    Unary::Ln => "Log",
                    Unary::Exp => "Exp",
                };
                self.op(operator, &[&operand])
            }
            Formula::Binary(operator, left, right) => {
                let left = self.formula(left, x, constants);
                let right = self.formula(right, x, constants);
                let operator = match operator {
                    Binary::Add => "Add",
                    Binary::Subtract => "Sub",
                    Binary::Multiply => "Mul",
                    Binary::Divide => "Div",
                    Binary::Max => "Max",
                    Binary::Min => "Min",
                };
                self.op(operator, &[&left, &right])
            }
        }
    }

    fn activate(&mut self, activation: Activation, n: Name) -> Name {
        match activation {
            Activation::Purelin => n,
            Activation::Tansig => self.op("Tanh", &[&n]),
            Activation::Logsig | Activation::SlopedLogsig(_) => self.op("Sigmoid", &[&n]),
            Activation::Softmax => self.op("Softmax", &[&n]),
            Activation::Relu => self.op("Relu", &[&n]),
            Activation::Satlin => self.clamp(&n),
            Activation::Gaussian => {
                let square = self.op("Mul", &[&n, &n]);
                self.decay(&square, 1.0)
            }
            Activation::Silu => {
                // onnxruntime would fuse n · Sigmoid(n) into an operator that has no doubles.
                let decay = self.decay(&n, 1.0);
                let divisor = self.op_scalar("Add", &decay, 1.0);
                self.op("Div", &[&n, &divisor])
            }
            Activation::Hardlim => {
                let is_on = self.op_scalar("GreaterOrEqual", &n, 0.0);
                self.cast(&is_on)
            }
        }
    }

    fn classify(&mut self, outputs: &str, classes: usize) -> Name {
        let best = self.op_with("ArgMax", &[outputs], "axis", 1);
        let best = self.cast(&best);
        let clamped = self.clamp(outputs);
        let class_axis = self.integers(vec![1]);
        let total = self.op("ReduceSum", &[&clamped, &class_axis]);
        let has_total = self.op_scalar("Greater", &total, 0.0);
        let shares = self.op("Div", &[&clamped, &total]);
        let even_share = self.vector(&[1.0 / classes as f64]);
        let shares = self.op("Where", &[&has_total, &shares, &even_share]);
        self.concat(&[best, shares])
    }

    /// To 0..=1.
    fn clamp(&mut self, x: &str) -> Name {
        let raised = self.op_scalar("Max", x, 0.0);
        self.op_scalar("Min", &raised, 1.0)
    }

    /// exp(−rate · x)
    fn decay(&mut self, x: &str, rate: f64) -> Name {
        let exponent = self.op_scalar("Mul", x, -rate);
        self.op("Exp", &[&exponent])
    }
}

/// The four fields of [`FeatureRule::Indicator`], each with a value for every feature: 0 for a number.
fn indicator_fields(features: &[Feature]) -> [Vec<f64>; 4] {
    let fields = |feature: &Feature| match feature.rule {
        FeatureRule::Number => [0.0; 4],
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

/// The places of the formulas, with those together that differ in their constants alone.
fn group_by_form(formulas: &[Formula]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (at, formula) in formulas.iter().enumerate() {
        match groups.iter_mut().find(|group| formulas[group[0]].has_form_of(formula)) {
            Some(group) => group.push(at),
            None => groups.push(vec![at]),
        }
    }
    groups
}
