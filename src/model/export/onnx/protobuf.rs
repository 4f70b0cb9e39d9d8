//! The part of `onnx.proto` that the export uses. A repeated field that only ever has one entry is
//! declared as a single one, which is the same on the wire.

use prost::Message;

/// The `TensorProto.DataType` of floats.
pub const FLOAT: i32 = 1;
/// The `TensorProto.DataType` of whole numbers.
pub const INT64: i32 = 7;
/// The `TensorProto.DataType` of doubles.
pub const DOUBLE: i32 = 11;
/// The `AttributeProto.AttributeType` of a whole number.
pub const INT_ATTRIBUTE: i32 = 2;

/// The whole file.
#[derive(Message)]
pub struct ModelProto {
    #[prost(int64, tag = 1)]
    pub ir_version: i64,
    #[prost(string, tag = 2)]
    pub producer_name: String,
    #[prost(string, tag = 3)]
    pub producer_version: String,
    #[prost(string, tag = 6)]
    pub doc_string: String,
    #[prost(message, required, tag = 7)]
    pub graph: Graph,
    #[prost(message, required, tag = 8)]
    pub opset_import: OperatorSet,
    #[prost(message, repeated, tag = 14)]
    pub metadata_props: Vec<Property>,
}

/// `OperatorSetIdProto`, of the default domain.
#[derive(Message)]
pub struct OperatorSet {
    #[prost(int64, tag = 2)]
    pub version: i64,
}

/// `StringStringEntryProto`.
#[derive(Message)]
pub struct Property {
    #[prost(string, tag = 1)]
    pub key: String,
    #[prost(string, tag = 2)]
    pub value: String,
}

/// `GraphProto`: nodes in the order of their use, and their constants.
#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = 1)]
    pub node: Vec<Node>,
    #[prost(string, tag = 2)]
    pub name: String,
    #[prost(message, repeated, tag = 5)]
    pub initializer: Vec<Tensor>,
    #[prost(message, required, tag = 11)]
    pub input: ValueInfo,
    #[prost(message, required, tag = 12)]
    pub output: ValueInfo,
}

/// `NodeProto`: one operator, from named tensors to a new one.
#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = 1)]
    pub input: Vec<String>,
    #[prost(string, tag = 2)]
    pub output: String,
    #[prost(string, tag = 4)]
    pub op_type: String,
    #[prost(message, optional, tag = 5)]
    pub attribute: Option<Attribute>,
}

/// `AttributeProto`. The value is written even if it is 0.
#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(int64, required, tag = 3)]
    pub i: i64,
    #[prost(int32, tag = 20)]
    pub kind: i32,
}

/// `TensorProto`: a constant, row by row.
#[derive(Message)]
pub struct Tensor {
    #[prost(int64, repeated, tag = 1)]
    pub dims: Vec<i64>,
    #[prost(int32, tag = 2)]
    pub data_type: i32,
    #[prost(float, repeated, tag = 4)]
    pub float_data: Vec<f32>,
    #[prost(int64, repeated, tag = 7)]
    pub int64_data: Vec<i64>,
    #[prost(string, tag = 8)]
    pub name: String,
    #[prost(double, repeated, tag = 10)]
    pub double_data: Vec<f64>,
}

/// `ValueInfoProto`: the graph's input or its output.
#[derive(Message)]
pub struct ValueInfo {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(message, required, tag = 2)]
    pub kind: Type,
}

/// `TypeProto`.
#[derive(Message)]
pub struct Type {
    #[prost(message, required, tag = 1)]
    pub tensor_type: TensorType,
}

/// `TypeProto.Tensor`.
#[derive(Message)]
pub struct TensorType {
    #[prost(int32, tag = 1)]
    pub elem_type: i32,
    #[prost(message, required, tag = 2)]
    pub shape: TensorShape,
}

/// `TensorShapeProto`.
#[derive(Message)]
pub struct TensorShape {
    #[prost(message, repeated, tag = 1)]
    pub dim: Vec<Dimension>,
}

/// `TensorShapeProto.Dimension`: a length, or a name for one that is left open.
#[derive(Message)]
pub struct Dimension {
    #[prost(int64, tag = 1)]
    pub dim_value: i64,
    #[prost(string, tag = 2)]
    pub dim_param: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    // Each field is a key, which is its tag times 8 plus its wire type, and then its value.

    #[test]
    fn a_node_has_the_bytes_that_onnx_proto_gives_it() {
        let attribute = Attribute { name: "k".into(), i: 0, kind: INT_ATTRIBUTE };
        let node = Node {
            input: vec!["x".into()],
            output: "y".into(),
            op_type: "Op".into(),
            attribute: Some(attribute),
        };
        let expected = b"\x0a\x01x\x12\x01y\x22\x02Op\x2a\x08\x0a\x01k\x18\x00\xa0\x01\x02";
        assert_eq!(node.encode_to_vec(), expected);
    }

    #[test]
    fn a_tensor_has_the_bytes_that_onnx_proto_gives_it() {
        let tensor = Tensor {
            dims: vec![1],
            data_type: DOUBLE,
            name: "w".into(),
            double_data: vec![1.0],
            ..Tensor::default()
        };
        let expected = b"\x0a\x01\x01\x10\x0b\x42\x01w\x52\x08\0\0\0\0\0\0\xf0\x3f";
        assert_eq!(tensor.encode_to_vec(), expected);
    }
}
