//! Adds nodes and constants to a graph. Each method gives the name of the tensor that it makes.

use super::protobuf::{Attribute, DOUBLE, Graph, INT_ATTRIBUTE, INT64, Node, Tensor};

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
