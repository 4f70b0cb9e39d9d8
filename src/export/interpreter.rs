//! Runs a program on one row. It is the meaning of each operation, which every format must match.

use super::program::{Feature, Operation, Program, Rule};
use crate::net::Activation;
use crate::optim::dot;

impl Program {
    pub fn run(&self, inputs: &[f64]) -> Vec<f64> {
        let features =
            self.features.iter().map(|feature| self.feature(feature, inputs[feature.input]));
        let mut vectors = vec![features.collect()];
        for step in &self.steps {
            vectors.push(step.operation.run(&vectors));
        }
        vectors.pop().unwrap_or_default()
    }

    fn feature(&self, feature: &Feature, x: f64) -> f64 {
        match feature.rule {
            Rule::Number if x.is_nan() || self.marks.contains(&x) => feature.fill,
            Rule::Number => x,
            Rule::Indicator { label, on, .. } if x == label as f64 => on,
            Rule::Indicator { labels, off, .. }
                if x.fract() == 0.0 && (0.0..labels as f64).contains(&x) =>
            {
                off
            }
            Rule::Indicator { .. } => feature.fill,
        }
    }
}

impl Operation {
    fn run(&self, vectors: &[Vec<f64>]) -> Vec<f64> {
        match self {
            Self::Layer { terms, biases, activation } => {
                let sum = |(unit, bias): (usize, &f64)| {
                    bias + terms
                        .iter()
                        .map(|term| dot(&term.weights[unit], &vectors[term.from]))
                        .sum::<f64>()
                };
                activate(*activation, biases.iter().enumerate().map(sum).collect())
            }
            Self::Bumps { from, centres, sharpness, tip } => {
                let squares = |centre: &Vec<f64>| -> f64 {
                    centre.iter().zip(&vectors[*from]).map(|(c, x)| (x - c).powi(2)).sum()
                };
                let distance = |r2: f64| tip.map_or(r2, |tip| (r2 + tip).sqrt());
                centres
                    .iter()
                    .map(|centre| (-sharpness * distance(squares(centre))).exp())
                    .collect()
            }
            Self::Curves { from, curves } => {
                let x = &vectors[*from];
                x.iter().copied().chain(curves.iter().map(|own| own.at(x[own.column]))).collect()
            }
            Self::Products { from, pairs } => {
                let x = &vectors[*from];
                x.iter().copied().chain(pairs.iter().map(|&(a, b)| x[a] * x[b])).collect()
            }
            Self::Elementwise { from, formulas } => formulas
                .iter()
                .zip(&vectors[*from])
                .map(|(formula, &x)| formula.value_at(x))
                .collect(),
            Self::Nearest { from, centres } => {
                let squares = |centre: &Vec<f64>| {
                    centre.iter().zip(&vectors[*from]).map(|(c, x)| (x - c).powi(2)).sum()
                };
                vec![centres.iter().map(squares).fold(f64::INFINITY, f64::min)]
            }
            Self::Pick { sources } => sources.iter().map(|&(from, at)| vectors[from][at]).collect(),
            Self::Mean { of } => {
                let mean = |at| {
                    of.iter().map(|&member| vectors[member][at]).sum::<f64>() / of.len() as f64
                };
                (0..vectors[of[0]].len()).map(mean).collect()
            }
            Self::Classify { from } => {
                let support = &vectors[*from];
                let better =
                    |best: usize, at: usize| if support[at] > support[best] { at } else { best };
                let clamped = activate(Activation::Satlin, support.clone());
                let total: f64 = clamped.iter().sum();
                let share =
                    |own: &f64| if total > 0.0 { own / total } else { 1.0 / clamped.len() as f64 };
                [(0..support.len()).fold(0, better) as f64]
                    .into_iter()
                    .chain(clamped.iter().map(share))
                    .collect()
            }
        }
    }
}

fn activate(activation: Activation, sums: Vec<f64>) -> Vec<f64> {
    let top = sums.iter().copied().fold(f64::MIN, f64::max);
    let total = || sums.iter().map(|n| (n - top).exp()).sum::<f64>();
    let total = if activation == Activation::Softmax { total() } else { 1.0 };
    let output = |&n: &f64| match activation {
        Activation::Purelin => n,
        Activation::Tansig => n.tanh(),
        Activation::Logsig | Activation::SlopedLogsig(_) => 1.0 / (1.0 + (-n).exp()),
        Activation::Satlin => n.clamp(0.0, 1.0),
        Activation::Gaussian => (-n * n).exp(),
        Activation::Relu => n.max(0.0),
        Activation::Silu => n / (1.0 + (-n).exp()),
        Activation::Hardlim => f64::from(n >= 0.0),
        Activation::Softmax => (n - top).exp() / total,
    };
    sums.iter().map(output).collect()
}
