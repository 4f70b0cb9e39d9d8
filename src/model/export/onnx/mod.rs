//! A program as an ONNX graph in doubles: `inputs` [rows, inputs] to `outputs` [rows, outputs].
//!
//! `operations` has the nodes for each step, `graph` the ways to add a node, and `protobuf` the
//! file's messages.

mod graph;
mod operations;
mod protobuf;

use prost::Message;
use serde_json::{Value, json};

use self::protobuf::{
    DOUBLE, Dimension, Graph, ModelProto, OperatorSet, Property, TensorShape, TensorType, Type,
    ValueInfo,
};
use super::code::Language;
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
        vectors.push(graph.operation(&step.operation, &vectors, program));
    }
    if let Some(last) = graph.node.last_mut() {
        last.output = graph.output.name.clone();
    }
    graph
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
