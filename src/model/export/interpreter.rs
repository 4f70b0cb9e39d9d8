//! Runs a program on one row. It is the meaning of each operation, which every format must match.

use rayon::prelude::*;

use super::precision::Precision;
use super::program::{
    Element, Feature, FeatureRule, Instruction, Operation, Program, ProgramInput, Stride, Term,
};
use crate::math::stats::least;

impl Program {
    /// As [`Self::run`], for each row.
    pub fn run_all(&self, rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
        rows.par_iter().map(|row| self.run(row)).collect()
    }

    /// The outputs for one row of raw inputs, in which a category is its label's number.
    pub fn run(&self, inputs: &[f64]) -> Vec<f64> {
        let read = |(input, &x): (&ProgramInput, &f64)| self.precision.round(input.read(x));
        self.run_point(&Vec::from_iter(self.inputs.iter().zip(inputs).map(read)))
    }

    /// The same where a category is its label's place.
    pub fn run_point(&self, point: &[f64]) -> Vec<f64> {
        let mut vectors = vec![Vec::new(); self.steps.len() + 1];
        vectors[0] = self.features.iter().map(|feature| self.feature(feature, point)).collect();
        self.run_steps(&mut vectors, None);
        let mut outputs = vectors[self.answer].clone();
        let Some(slopes) = &self.slopes else { return outputs };
        let (first, inputs) = (outputs.len(), slopes.inputs.len());
        outputs.resize(first + inputs * self.size_of(slopes.result), 0.0);
        for along in 0..inputs {
            self.run_steps(&mut vectors, Some(along));
            for (at, &slope) in vectors[slopes.result].iter().enumerate() {
                outputs[first + at * inputs + along] = slope;
            }
        }
        outputs
    }

    /// Makes the slopes `along` one numeric input, or with none the other vectors.
    fn run_steps(&self, vectors: &mut [Vec<f64>], along: Option<usize>) {
        for (at, step) in self.steps.iter().enumerate() {
            if step.is_slope == along.is_some() {
                vectors[at + 1] = step.run(vectors, along, self.precision);
            }
        }
    }

    fn feature(&self, feature: &Feature, point: &[f64]) -> f64 {
        let x = point[feature.input];
        match feature.rule {
            FeatureRule::Number if x.is_nan() || self.missing_numbers.contains(&x) => feature.fill,
            FeatureRule::Number => x,
            FeatureRule::Indicator { label, on, .. } if x == label as f64 => on,
            FeatureRule::Indicator { labels, off, .. } if is_label(x, labels) => off,
            FeatureRule::Effect { ref values, labels } if is_label(x, labels) => values[x as usize],
            FeatureRule::Indicator { .. } | FeatureRule::Effect { .. } => feature.fill,
        }
    }
}

fn is_label(x: f64, labels: usize) -> bool {
    x.fract() == 0.0 && (0.0..labels as f64).contains(&x)
}

impl Instruction {
    fn run(&self, vectors: &[Vec<f64>], along: Option<usize>, precision: Precision) -> Vec<f64> {
        match &self.operation {
            Operation::Sums { terms, biases } => {
                let sum = |(unit, &bias): (usize, &f64)| {
                    let add = |sum, Term { from, weights }: &Term| {
                        precision.add_dot(sum, &weights[unit], &vectors[*from])
                    };
                    terms.iter().fold(bias, add)
                };
                biases.iter().enumerate().map(sum).collect()
            }
            Operation::Formulas { .. } => {
                let mut values = Vec::with_capacity(self.size);
                for Stride { count, element, .. } in &self.strides {
                    values.extend((0..*count).map(|step| element.value(vectors, step, precision)));
                }
                values
            }
            Operation::Distances { from, centres } => {
                let square =
                    |centre: &Vec<f64>| precision.squared_distance(&vectors[*from], centre);
                centres.iter().map(square).collect()
            }
            Operation::Nearest { from, centres } => {
                let square =
                    |centre: &Vec<f64>| precision.squared_distance(&vectors[*from], centre);
                centres[least(centres.iter().map(square))].clone()
            }
            Operation::Curves { from, curves } => {
                curves.iter().map(|curve| curve.at(vectors[*from][curve.column])).collect()
            }
            Operation::Greatest { from } => {
                let place = least(vectors[*from].iter().map(|value| -value));
                vec![place as f64, vectors[*from][place]]
            }
            Operation::Direction => (0..self.size).map(|at| f64::from(along == Some(at))).collect(),
        }
    }
}

impl Element {
    /// That of the element so many `steps` further along its stride.
    fn value(&self, vectors: &[Vec<f64>], steps: usize, precision: Precision) -> f64 {
        let operand = |operand: usize| {
            let (vector, at) = self.operands[operand];
            *vectors[vector].get(at + steps).unwrap_or(&vectors[vector][0])
        };
        precision.value(&self.formula, &operand)
    }
}
