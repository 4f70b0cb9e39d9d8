//! A program as an ONNX graph: `inputs` [rows, inputs] to `outputs` [rows, outputs].
//!
//! `operations` has the nodes for each step, and `protobuf` the file's messages.

mod operations;
mod protobuf;

use prost::Message;
use serde_json::{Value, json};

use self::protobuf::{
    Attribute, DOUBLE, Dimension, FLOAT, Graph, INT_ATTRIBUTE, INT64, ModelProto, Node,
    OperatorSet, Property, Tensor, TensorShape, TensorType, Type, ValueInfo,
};
use super::code::Language;
use super::precision::Precision;
use super::program::Program;

const IR_VERSION: i64 = 8;
const OPSET: i64 = 17;

/// The bytes of an `.onnx` file.
pub fn write(program: &Program) -> Vec<u8> {
    let property = |key: &str, value: Value| Property { key: key.into(), value: value.to_string() };
    let model = ModelProto {
        ir_version: IR_VERSION,
        producer_name: "nntop".into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        doc_string: Language::Python.about(program).join("\n"),
        graph: graph_of(program),
        opset_import: OperatorSet { version: OPSET },
        metadata_props: vec![
            property("inputs", json!(program.inputs)),
            property("outputs", json!(program.outputs)),
            property("labels", json!(program.labels)),
        ],
    };
    model.encode_to_vec()
}

fn graph_of(program: &Program) -> Graph {
    let mut graph = Graph {
        name: "predict".into(),
        input: rows_of("inputs", program.inputs.len()),
        output: rows_of("outputs", program.outputs.len()),
        ..Graph::default()
    };
    let mut vectors = vec![graph.features(program)];
    for step in &program.steps {
        vectors.push(graph.operation(&step.operation, &vectors));
    }
    if let Some(last) = graph.node.last_mut() {
        last.output = graph.output.name.clone();
    }
    if program.precision == Precision::Single {
        turn_to_floats(&mut graph);
    }
    graph
}

/// A double can enter a graph only as its input, as a constant or by a cast.
fn turn_to_floats(graph: &mut Graph) {
    for end in [&mut graph.input, &mut graph.output] {
        end.kind.tensor_type.elem_type = FLOAT;
    }
    for tensor in graph.initializer.iter_mut().filter(|tensor| tensor.data_type == DOUBLE) {
        let floats = tensor.double_data.drain(..).map(|x| Precision::Single.round(x) as f32);
        tensor.float_data = floats.collect();
        tensor.data_type = FLOAT;
    }
    let casts = graph.node.iter_mut().filter(|node| node.op_type == "Cast");
    for to in casts.flat_map(|node| &mut node.attribute).filter(|to| to.i == i64::from(DOUBLE)) {
        to.i = FLOAT.into();
    }
}

/// Declares a matrix with any number of rows.
fn rows_of(name: &str, columns: usize) -> ValueInfo {
    let dim = vec![
        Dimension { dim_param: "rows".into(), ..Dimension::default() },
        Dimension { dim_value: columns as i64, ..Dimension::default() },
    ];
    let tensor_type = TensorType { elem_type: DOUBLE, shape: TensorShape { dim } };
    ValueInfo { name: name.into(), kind: Type { tensor_type } }
}

/// A tensor of the graph, by its name.
pub type Name = String;

impl Graph {
    /// A node with no attribute.
    pub fn op(&mut self, operator: &str, operands: &[&str]) -> Name {
        self.add_node(operator, operands, None)
    }

    /// A node with one attribute, which is a whole number.
    pub fn op_with(
        &mut self,
        operator: &str,
        operands: &[&str],
        attribute: &str,
        value: i64,
    ) -> Name {
        let attribute = Attribute { name: attribute.into(), i: value, kind: INT_ATTRIBUTE };
        self.add_node(operator, operands, Some(attribute))
    }

    /// A node whose second operand is one number.
    pub fn op_scalar(&mut self, operator: &str, x: &str, value: f64) -> Name {
        let constant = self.vector(&[value]);
        self.op(operator, &[x, &constant])
    }

    /// These columns of a matrix.
    pub fn columns(&mut self, x: &str, columns: impl IntoIterator<Item = usize>) -> Name {
        let columns = self.integers(columns.into_iter().map(|column| column as i64).collect());
        self.op_with("Gather", &[x, &columns], "axis", 1)
    }

    /// Matrices side by side.
    pub fn concat(&mut self, parts: &[impl AsRef<str>]) -> Name {
        let parts: Vec<&str> = parts.iter().map(AsRef::as_ref).collect();
        self.op_with("Concat", &parts, "axis", 1)
    }

    /// Whole numbers or truth values as doubles.
    pub fn cast(&mut self, x: &str) -> Name {
        self.op_with("Cast", &[x], "to", DOUBLE.into())
    }

    /// A constant of one dimension.
    pub fn vector(&mut self, values: &[f64]) -> Name {
        self.doubles(vec![values.len() as i64], values.into())
    }

    /// A constant of two dimensions.
    pub fn matrix(&mut self, rows: &[Vec<f64>]) -> Name {
        self.doubles(vec![rows.len() as i64, rows[0].len() as i64], rows.concat())
    }

    /// A constant list of places or axes.
    pub fn integers(&mut self, int64_data: Vec<i64>) -> Name {
        let dims = vec![int64_data.len() as i64];
        self.add_constant(Tensor { dims, data_type: INT64, int64_data, ..Tensor::default() })
    }

    fn doubles(&mut self, dims: Vec<i64>, double_data: Vec<f64>) -> Name {
        self.add_constant(Tensor { dims, data_type: DOUBLE, double_data, ..Tensor::default() })
    }

    fn add_constant(&mut self, tensor: Tensor) -> Name {
        let name = format!("constant{}", self.initializer.len());
        self.initializer.push(Tensor { name: name.clone(), ..tensor });
        name
    }

    fn add_node(
        &mut self,
        operator: &str,
        operands: &[&str],
        attribute: Option<Attribute>,
    ) -> Name {
        let output = format!("{}{}", operator.to_lowercase(), self.node.len());
        let input = operands.iter().map(|&name| name.into()).collect();
        self.node.push(Node { input, output: output.clone(), op_type: operator.into(), attribute });
        output
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::model::export::tests::example_programs;

    #[test]
    fn every_tensor_is_made_once_and_before_it_is_used() {
        for program in example_programs() {
            let graph = ModelProto::decode(&write(program)[..]).unwrap().graph;
            let mut made = HashSet::from(["inputs"]);
            for tensor in &graph.initializer {
                let length = tensor.double_data.len() + tensor.int64_data.len();
                assert_eq!(tensor.dims.iter().product::<i64>(), length as i64);
                assert!(made.insert(&tensor.name));
            }
            for node in &graph.node {
                assert!(node.input.iter().all(|name| made.contains(name.as_str())), "{node:?}");
                assert!(made.insert(&node.output));
            }
            assert!(made.contains("outputs"));
        }
    }
}
