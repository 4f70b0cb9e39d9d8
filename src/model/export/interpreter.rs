//! Runs a program on one row. It is the meaning of each operation, which every format must match.

use super::program::{Feature, FeatureRule, Operation, Program, Term};
use crate::math::net::Activation;
use crate::math::stats::least;
use crate::math::vector::{dot, squared_distance};

impl Program {
    /// The outputs for one row of raw inputs, in which a category is its label's number.
    pub fn run(&self, inputs: &[f64]) -> Vec<f64> {
        let features = self.features.iter().map(|feature| self.feature(feature, inputs));
        let mut vectors = vec![features.collect()];
        for step in &self.steps {
            vectors.push(step.operation.run(&vectors));
        }
        vectors.pop().unwrap_or_default()
    }

    fn feature(&self, feature: &Feature, inputs: &[f64]) -> f64 {
        let x = self.inputs[feature.input].read(inputs[feature.input]);
        match feature.rule {
            FeatureRule::Number if x.is_nan() || self.missing_numbers.contains(&x) => feature.fill,
            FeatureRule::Number => x,
            FeatureRule::Indicator { label, on, .. } if x == label as f64 => on,
            FeatureRule::Indicator { labels, off, .. } if is_label(x, labels) => off,
            FeatureRule::Indicator { .. } => feature.fill,
        }
    }
}

fn is_label(x: f64, labels: usize) -> bool {
    x.fract() == 0.0 && (0.0..labels as f64).contains(&x)
}

impl Operation {
    fn run(&self, vectors: &[Vec<f64>]) -> Vec<f64> {
        match self {
            Self::Layer { terms, biases, activation } => {
                activate(*activation, &weighted_sums(terms, biases, vectors))
            }
            Self::Radial { from, centres, sharpness, tip } => {
                let squares = squared_distances(&vectors[*from], centres);
                let distances = squares.map(|r2| tip.map_or(r2, |tip| (r2 + tip).sqrt()));
                distances.map(|distance| (-sharpness * distance).exp()).collect()
            }
            Self::Curves { from, curves } => {
                let x = &vectors[*from];
                let values = curves.iter().map(|curve| curve.at(x[curve.column]));
                x.iter().copied().chain(values).collect()
            }
            Self::Products { from, pairs } => {
                let x = &vectors[*from];
                let products = pairs.iter().map(|&(a, b)| x[a] * x[b]);
                x.iter().copied().chain(products).collect()
            }
            Self::Elementwise { from, formulas } => {
                let pairs = formulas.iter().zip(&vectors[*from]);
                pairs.map(|(formula, &x)| formula.value_at(x)).collect()
            }
            Self::Nearest { from, centres } => {
                vec![squared_distances(&vectors[*from], centres).fold(f64::INFINITY, f64::min)]
            }
            Self::Pick { sources } => sources.iter().map(|&(from, at)| vectors[from][at]).collect(),
            Self::Mean { of } => {
                let sum = |at: usize| of.iter().map(|&member| vectors[member][at]).sum::<f64>();
                (0..vectors[of[0]].len()).map(|at| sum(at) / of.len() as f64).collect()
            }
            Self::Classify { from } => classify(&vectors[*from]),
        }
    }
}

fn weighted_sums(terms: &[Term], biases: &[f64], vectors: &[Vec<f64>]) -> Vec<f64> {
    let mut sums = Vec::new();
    for (unit, bias) in biases.iter().enumerate() {
        let products = terms.iter().map(|term| dot(&term.weights[unit], &vectors[term.from]));
        sums.push(bias + products.sum::<f64>());
    }
    sums
}

fn squared_distances(point: &[f64], centres: &[Vec<f64>]) -> impl Iterator<Item = f64> {
    centres.iter().map(move |centre| squared_distance(point, centre))
}

fn classify(outputs: &[f64]) -> Vec<f64> {
    let best = least(outputs.iter().map(|output| -output));
    let clamped = activate(Activation::Satlin, outputs);
    let total: f64 = clamped.iter().sum();
    let even_share = 1.0 / clamped.len() as f64;
    let mut answer = vec![best as f64];
    answer.extend(clamped.iter().map(|part| if total > 0.0 { part / total } else { even_share }));
    answer
}

fn activate(activation: Activation, sums: &[f64]) -> Vec<f64> {
    let each: fn(f64) -> f64 = match activation {
        Activation::Purelin => |n| n,
        Activation::Tansig => f64::tanh,
        Activation::Logsig | Activation::SlopedLogsig(_) => |n| 1.0 / (1.0 + (-n).exp()),
        Activation::Satlin => |n| n.clamp(0.0, 1.0),
        Activation::Gaussian => |n| (-n * n).exp(),
        Activation::Relu => |n| n.max(0.0),
        Activation::Silu => |n| n / (1.0 + (-n).exp()),
        Activation::Hardlim => |n| f64::from(n >= 0.0),
        Activation::Softmax => return softmax(sums),
    };
    sums.iter().copied().map(each).collect()
}

fn softmax(sums: &[f64]) -> Vec<f64> {
    let largest = sums.iter().copied().fold(f64::MIN, f64::max);
    let powers: Vec<f64> = sums.iter().map(|n| (n - largest).exp()).collect();
    let total: f64 = powers.iter().sum();
    powers.iter().map(|power| power / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_largest_output_wins_and_shares_are_of_the_clamped_outputs() {
        assert_eq!(classify(&[-1.0, 3.0, 3.0, 0.5]), [1.0, 0.0, 0.4, 0.4, 0.2]);
        assert_eq!(classify(&[-2.0, -1.0]), [1.0, 0.5, 0.5]);
    }

    #[test]
    fn softmax_does_not_overflow() {
        assert_eq!(softmax(&[1e4, 1e4, 0.0]), [0.5, 0.5, 0.0]);
    }
}
