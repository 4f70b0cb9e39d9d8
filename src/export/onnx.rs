//! A program as an ONNX graph in doubles: `inputs` [rows, inputs] to `outputs` [rows, outputs].

use prost::Message;
use serde_json::json;

use super::code::Language;
use super::program::{Feature, Operation, Program, Rule};
use super::protobuf::{
    Attribute, DOUBLE, Dimension, Graph, INT_ATTRIBUTE, INT64, Model, Node, OperatorSet, Property,
    Shape, Tensor, TensorType, Type, ValueInfo,
};
use crate::blend::Curve;
use crate::data::stage::{Binary, Formula, Unary};
use crate::net::Activation;

const IR_VERSION: i64 = 8;
const OPSET: i64 = 17;

/// A tensor of the graph, by its name.
type Name = String;

pub fn write(program: &Program) -> Vec<u8> {
    let mut graph = Graph {
        name: "predict".into(),
        input: rows_of("inputs", program.inputs.len()),
        output: rows_of("outputs", program.outputs.len()),
        ..Graph::default()
    };
    let mut vectors = vec![graph.features(program)];
    for step in &program.steps {
        vectors.push(graph.operation(&step.operation, &vectors, program));
    }
    if let Some(last) = graph.node.last_mut() {
        last.output = graph.output.name.clone();
    }
    let described = [
        ("inputs", json!(program.inputs)),
        ("outputs", json!(program.outputs)),
        ("labels", json!(program.labels)),
    ];
    let property =
        |(key, value): (&str, _)| Property { key: key.into(), value: format!("{value}") };
    let doc_string = Language::Python.about(program).join("\n");
    let model = Model {
        ir_version: IR_VERSION,
        producer_name: "nntop".into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        doc_string,
        graph,
        opset_import: OperatorSet { version: OPSET },
        metadata_props: described.map(property).into(),
    };
    model.encode_to_vec()
}

fn rows_of(name: &str, columns: usize) -> ValueInfo {
    let dim = vec![
        Dimension { dim_param: "rows".into(), ..Dimension::default() },
        Dimension { dim_value: columns as i64, ..Dimension::default() },
    ];
    let tensor_type = TensorType { elem_type: DOUBLE, shape: Shape { dim } };
    ValueInfo { name: name.into(), kind: Type { tensor_type } }
}

impl Graph {
    /// Both rules are worked out for every feature, and each then keeps its own.
    fn features(&mut self, program: &Program) -> Name {
        let features = &program.features;
        let x =
            self.columns("inputs", &Vec::from_iter(features.iter().map(|feature| feature.input)));
        let settings = |feature: &Feature| match feature.rule {
            Rule::Number => [0.0; 4],
            Rule::Indicator { label, labels, off, on } => [label as f64, labels as f64, off, on],
        };
        let setting = |at: usize| features.iter().map(|f| settings(f)[at]).collect::<Vec<_>>();
        let fills = self.vector(&features.iter().map(|feature| feature.fill).collect::<Vec<_>>());

        // NaN alone differs from itself.
        let present = self.op("Equal", &[&x, &x]);
        let mut numbers = self.op("Where", &[&present, &x, &fills]);
        for &mark in &program.marks {
            let marked = self.with("Equal", &x, &[mark]);
            numbers = self.op("Where", &[&marked, &fills, &numbers]);
        }
        if program.inputs.iter().all(|inlet| inlet.labels.is_empty()) {
            return numbers;
        }

        let [label, labels, off, on] = [0, 1, 2, 3].map(|at| self.vector(&setting(at)));
        let (hit, floor) = (self.op("Equal", &[&x, &label]), self.op("Floor", &[&x]));
        let mut indicators = self.op("Where", &[&hit, &on, &off]);
        let is_a_label = [
            self.op("Equal", &[&x, &floor]),
            self.with("Greater", &x, &[-1.0]),
            self.op("Less", &[&x, &labels]),
        ];
        for holds in is_a_label {
            indicators = self.op("Where", &[&holds, &indicators, &fills]);
        }
        let is_category = self.with("Greater", &labels, &[0.0]);
        self.op("Where", &[&is_category, &indicators, &numbers])
    }

    fn operation(&mut self, operation: &Operation, vectors: &[Name], program: &Program) -> Name {
        match operation {
            Operation::Layer { terms, biases, activation } => {
                let mut sum = self.vector(biases);
                for term in terms {
                    let weights = self.matrix(&term.weights);
                    // onnxruntime before 1.18 would fuse a Gemm that adds its own bias with the
                    // activation, into an operator that has no doubles.
                    let operands = [&*vectors[term.from], &weights];
                    let product = self.node("Gemm", &operands, Some(("transB", 1)));
                    sum = self.op("Add", &[&product, &sum]);
                }
                self.activate(*activation, sum)
            }
            Operation::Bumps { from, centres, sharpness, tip } => {
                let mut distances = self.squared_distances(&vectors[*from], centres);
                if let Some(tip) = tip {
                    let raised = self.with("Add", &distances, &[*tip]);
                    distances = self.op("Sqrt", &[&raised]);
                }
                self.decay(&distances, *sharpness)
            }
            Operation::Curves { from, curves } => {
                let values = self.curves(&vectors[*from], curves);
                self.node("Concat", &[&vectors[*from], &values], Some(("axis", 1)))
            }
            Operation::Products { from, pairs } => {
                let (left, right): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
                let [left, right] = [left, right].map(|own| self.columns(&vectors[*from], &own));
                let products = self.op("Mul", &[&left, &right]);
                self.node("Concat", &[&vectors[*from], &products], Some(("axis", 1)))
            }
            Operation::Elementwise { from, formulas } => {
                self.elementwise(&vectors[*from], formulas)
            }
            Operation::Nearest { from, centres } => {
                // Older operator sets give ReduceMin its axes as a list, and ArgMin as one number.
                let distances = self.squared_distances(&vectors[*from], centres);
                let nearest = self.node("ArgMin", &[&distances], Some(("axis", 1)));
                self.node("GatherElements", &[&distances, &nearest], Some(("axis", 1)))
            }
            Operation::Pick { sources } => {
                let run = |run: &[(usize, usize)]| {
                    self.columns(&vectors[run[0].0], &Vec::from_iter(run.iter().map(|&(_, at)| at)))
                };
                let runs: Vec<Name> = sources.chunk_by(|a, b| a.0 == b.0).map(run).collect();
                self.node(
                    "Concat",
                    &Vec::from_iter(runs.iter().map(String::as_str)),
                    Some(("axis", 1)),
                )
            }
            Operation::Mean { of } => {
                let sum = self.op("Sum", &of.iter().map(|&k| &*vectors[k]).collect::<Vec<_>>());
                self.with("Div", &sum, &[of.len() as f64])
            }
            Operation::Classify { from } => self.classify(&vectors[*from], program.size_of(*from)),
        }
    }

    /// A column for each centre.
    fn squared_distances(&mut self, x: &str, centres: &[Vec<f64>]) -> Name {
        let middle = self.integers(vec![1]);
        let last = self.integers(vec![2]);
        let centres = self.matrix(centres);
        let rows = self.op("Unsqueeze", &[x, &middle]);
        let gaps = self.op("Sub", &[&rows, &centres]);
        let squares = self.op("Mul", &[&gaps, &gaps]);
        self.node("ReduceSum", &[&squares, &last], Some(("keepdims", 0)))
    }

    /// Each is its first value, plus each bin's rise times the share of that bin below the number.
    fn curves(&mut self, x: &str, curves: &[Curve]) -> Name {
        let bins = curves.iter().map(|curve| curve.knots.len() - 1).max().unwrap_or(0);
        let mut table = |of_bin: fn(&Curve, usize) -> f64, unused: f64| {
            let cell = |own: &Curve, bin| {
                if bin + 1 < own.knots.len() { of_bin(own, bin) } else { unused }
            };
            self.matrix(&Vec::from_iter(
                curves.iter().map(|own| (0..bins).map(|bin| cell(own, bin)).collect()),
            ))
        };
        let starts = table(|curve, bin| curve.knots[bin], 0.0);
        let widths = table(|curve, bin| curve.knots[bin + 1] - curve.knots[bin], 1.0);
        let rises = table(|curve, bin| curve.values[bin + 1] - curve.values[bin], 0.0);
        let last = self.integers(vec![2]);
        let numbers = self.columns(x, &Vec::from_iter(curves.iter().map(|curve| curve.column)));
        let numbers = self.op("Unsqueeze", &[&numbers, &last]);
        let gaps = self.op("Sub", &[&numbers, &starts]);
        let shares = self.op("Div", &[&gaps, &widths]);
        let shares = self.clamp(&shares);
        let terms = self.op("Mul", &[&shares, &rises]);
        let sums = self.node("ReduceSum", &[&terms, &last], Some(("keepdims", 0)));
        self.with("Add", &sums, &Vec::from_iter(curves.iter().map(|curve| curve.values[0])))
    }

    /// Elements whose formulas have one form are worked out together, and then put back in order.
    fn elementwise(&mut self, x: &str, formulas: &[Formula]) -> Name {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (at, formula) in formulas.iter().enumerate() {
            match groups.iter_mut().find(|group| formulas[group[0]].has_form_of(formula)) {
                Some(group) => group.push(at),
                None => groups.push(vec![at]),
            }
        }
        let mut results = Vec::new();
        for group in &groups {
            let own = self.columns(x, group);
            let each: Vec<Vec<f64>> = group.iter().map(|&at| formulas[at].constants()).collect();
            let mut constants = (0..).map(|place| each.iter().map(|own| own[place]).collect());
            results.push(self.formula(&formulas[group[0]], &own, &mut constants));
        }
        let joined = self.node(
            "Concat",
            &Vec::from_iter(results.iter().map(String::as_str)),
            Some(("axis", 1)),
        );
        let order = groups.concat();
        let mut places: Vec<usize> = (0..order.len()).collect();
        places.sort_by_key(|&place| order[place]);
        self.columns(&joined, &places)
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
                self.op(if *function == Unary::Ln { "Log" } else { "Exp" }, &[&operand])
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

    fn columns(&mut self, x: &str, columns: &[usize]) -> Name {
        let columns = self.integers(columns.iter().map(|&column| column as i64).collect());
        self.node("Gather", &[x, &columns], Some(("axis", 1)))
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
                let divisor = self.with("Add", &decay, &[1.0]);
                self.op("Div", &[&n, &divisor])
            }
            Activation::Hardlim => {
                let fires = self.with("GreaterOrEqual", &n, &[0.0]);
                self.doubles(&fires)
            }
        }
    }

    fn classify(&mut self, support: &str, classes: usize) -> Name {
        let best = self.node("ArgMax", &[support], Some(("axis", 1)));
        let (best, clamped) = (self.doubles(&best), self.clamp(support));
        let across = self.integers(vec![1]);
        let total = self.op("ReduceSum", &[&clamped, &across]);
        let (any, shares) =
            (self.with("Greater", &total, &[0.0]), self.op("Div", &[&clamped, &total]));
        let even = self.vector(&[1.0 / classes as f64]);
        let shares = self.op("Where", &[&any, &shares, &even]);
        self.node("Concat", &[&best, &shares], Some(("axis", 1)))
    }

    fn clamp(&mut self, x: &str) -> Name {
        let raised = self.with("Max", x, &[0.0]);
        self.with("Min", &raised, &[1.0])
    }

    /// exp(−rate · x)
    fn decay(&mut self, x: &str, rate: f64) -> Name {
        let exponent = self.with("Mul", x, &[-rate]);
        self.op("Exp", &[&exponent])
    }

    fn doubles(&mut self, x: &str) -> Name {
        self.node("Cast", &[x], Some(("to", DOUBLE.into())))
    }

    /// An operator whose second operand is a constant.
    fn with(&mut self, operator: &str, x: &str, values: &[f64]) -> Name {
        let constant = self.vector(values);
        self.op(operator, &[x, &constant])
    }

    fn op(&mut self, operator: &str, operands: &[&str]) -> Name {
        self.node(operator, operands, None)
    }

    fn node(&mut self, operator: &str, operands: &[&str], setting: Option<(&str, i64)>) -> Name {
        let output = format!("{}{}", operator.to_lowercase(), self.node.len());
        self.node.push(Node {
            input: operands.iter().map(|&name| name.into()).collect(),
            output: output.clone(),
            op_type: operator.into(),
            attribute: setting.map(|(name, i)| Attribute {
                name: name.into(),
                i,
                kind: INT_ATTRIBUTE,
            }),
        });
        output
    }

    fn vector(&mut self, values: &[f64]) -> Name {
        let (dims, double_data) = (vec![values.len() as i64], values.into());
        self.constant(Tensor { dims, data_type: DOUBLE, double_data, ..Tensor::default() })
    }

    fn matrix(&mut self, rows: &[Vec<f64>]) -> Name {
        let (dims, double_data) = (vec![rows.len() as i64, rows[0].len() as i64], rows.concat());
        self.constant(Tensor { dims, data_type: DOUBLE, double_data, ..Tensor::default() })
    }

    fn integers(&mut self, int64_data: Vec<i64>) -> Name {
        let dims = vec![int64_data.len() as i64];
        self.constant(Tensor { dims, data_type: INT64, int64_data, ..Tensor::default() })
    }

    fn constant(&mut self, tensor: Tensor) -> Name {
        let name = format!("constant{}", self.initializer.len());
        self.initializer.push(Tensor { name: name.clone(), ..tensor });
        name
    }
}
