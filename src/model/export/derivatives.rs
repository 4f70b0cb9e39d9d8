//! A model's exact slopes for nntop's own use, from the very program that an export would run.

use faer::Mat;
use rayon::prelude::*;

use super::program::Program;
use crate::model::{IntervalSource, Model};

/// The slopes of some of a model's outputs by each numeric input, in the data's units.
///
/// It takes *points*: a value for each input and each of its delays, or its label's index.
pub struct Derivatives(Program);

impl Derivatives {
    /// Of each target, or each class's probability. The error names what has none.
    pub fn of(model: &Model) -> Result<Self, String> {
        Program::of(model, None, true).map(Self)
    }

    /// Of those, then the ends of each target's interval, then the squared novelty.
    pub fn with_doubt(model: &Model, source: IntervalSource) -> Result<Self, String> {
        Program::with_doubt(model, source).map(Self)
    }

    /// The columns of [`Self::at`], such as `d(y)/d(x)`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.outputs.iter().skip(self.value_count()).map(|output| output.name.as_str())
    }

    /// A row for each point.
    pub fn at(&self, points: &[Vec<f64>]) -> Mat<f64> {
        let rows: Vec<Vec<f64>> = points.par_iter().map(|point| self.0.run_point(point)).collect();
        let first = self.value_count();
        Mat::from_fn(rows.len(), self.names().count(), |row, at| rows[row][first + at])
    }

    /// The outputs of [`Self::with_doubt`] at other points, along their tangents at this one.
    pub fn along_tangents(&self, point: &[f64], others: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let outputs = self.0.run_point(point);
        let (values, slopes) = outputs.split_at(self.value_count());
        let inputs = self.0.slopes.as_ref().map_or(&[][..], |slopes| &slopes.inputs);
        let at_other = |other: &Vec<f64>| {
            let mut values = values.to_vec();
            for (at, slope) in slopes.iter().enumerate() {
                let input = inputs[at % inputs.len()];
                values[at / inputs.len()] += slope * (other[input] - point[input]);
            }
            values
        };
        others.iter().map(at_other).collect()
    }

    fn value_count(&self) -> usize {
        self.0.size_of(self.0.answer)
    }
}
