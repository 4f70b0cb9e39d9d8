//! The part of `onnx.proto` that the export uses. A repeated field that only ever has one entry is
//! declared as a single one, which is the same on the wire.

use prost::Message;

/// Of `TensorProto.DataType`.
pub const INT64: i32 = 7;
pub const DOUBLE: i32 = 11;
/// Of `AttributeProto.AttributeType`.
pub const INT_ATTRIBUTE: i32 = 2;

#[derive(Message)]
pub struct Model {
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

#[derive(Message)]
pub struct OperatorSet {
    #[prost(int64, tag = 2)]
    pub version: i64,
}

#[derive(Message)]
pub struct Property {
    #[prost(string, tag = 1)]
    pub key: String,
    #[prost(string, tag = 2)]
    pub value: String,
}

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

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(int64, required, tag = 3)]
    pub i: i64,
    #[prost(int32, tag = 20)]
    pub kind: i32,
}

#[derive(Message)]
pub struct Tensor {
    #[prost(int64, repeated, tag = 1)]
    pub dims: Vec<i64>,
    #[prost(int32, tag = 2)]
    pub data_type: i32,
    #[prost(int64, repeated, tag = 7)]
    pub int64_data: Vec<i64>,
    #[prost(string, tag = 8)]
    pub name: String,
    #[prost(double, repeated, tag = 10)]
    pub double_data: Vec<f64>,
}

#[derive(Message)]
pub struct ValueInfo {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(message, required, tag = 2)]
    pub kind: Type,
}

#[derive(Message)]
pub struct Type {
    #[prost(message, required, tag = 1)]
    pub tensor_type: TensorType,
}

#[derive(Message)]
pub struct TensorType {
    #[prost(int32, tag = 1)]
    pub elem_type: i32,
    #[prost(message, required, tag = 2)]
    pub shape: Shape,
}

#[derive(Message)]
pub struct Shape {
    #[prost(message, repeated, tag = 1)]
    pub dim: Vec<Dimension>,
}

#[derive(Message)]
pub struct Dimension {
    #[prost(int64, tag = 1)]
    pub dim_value: i64,
    #[prost(string, tag = 2)]
    pub dim_param: String,
}
