//! An input as the features that it becomes, which are shuffled or moved together.

use std::ops::Range;

use faer::Mat;

use crate::data::{Codec, Input};

/// An input column, or a principal component.
pub struct Variable<'a> {
    pub name: String,
    /// None for a principal component.
    pub input: Option<&'a Input>,
    pub features: Range<usize>,
}

impl<'a> Variable<'a> {
    /// The principal components if the codec has any, or else its inputs.
    pub fn all(codec: &'a Codec) -> Vec<Self> {
        if codec.pca.is_some() {
            let component = |(at, name)| Self { name, input: None, features: at..at + 1 };
            return codec.feature_names().into_iter().enumerate().map(component).collect();
        }
        let mut all = Vec::new();
        let mut start = 0;
        for (at, input) in codec.inputs.iter().enumerate() {
            let features = start..start + input.width() * codec.delays(at).len();
            start = features.end;
            if !features.is_empty() {
                all.push(Self { name: input.name().into(), input: Some(input), features });
            }
        }
        all
    }

    /// Each row's value of a number, in its own units; in a series, at its first lag.
    pub fn values(&self, inputs: &Mat<f64>) -> Vec<f64> {
        let value = |&feature: &f64| match self.input {
            Some(Input::Number(number)) => number.decode(feature),
            _ => feature,
        };
        inputs.col_as_slice(self.features.start).iter().map(value).collect()
    }

    /// The rows, each with this variable taken from the row that `order` has in its place.
    pub fn reordered(&self, inputs: &Mat<f64>, order: &[usize]) -> Mat<f64> {
        Mat::from_fn(inputs.nrows(), inputs.ncols(), |row, feature| {
            let source = if self.features.contains(&feature) { order[row] } else { row };
            inputs[(source, feature)]
        })
    }

    /// The rows with this variable at `value(row)`. In a series a number's other lags move with it.
    pub fn moved(&self, inputs: &Mat<f64>, value: impl Fn(usize) -> f64) -> Mat<f64> {
        let lags = self.features.len() / self.input.map_or(1, Input::width);
        let is_category = matches!(self.input, Some(Input::Category(_)));
        let mut moved = inputs.clone();
        for row in 0..inputs.nrows() {
            let value = value(row);
            let at_first_lag = inputs[(row, self.features.start)];
            for (at, feature) in self.features.clone().enumerate() {
                let level = self.input.map_or(value, |input| input.feature(at / lags, value));
                let offset = if is_category { 0.0 } else { inputs[(row, feature)] - at_first_lag };
                moved[(row, feature)] = level + offset;
            }
        }
        moved
    }
}
