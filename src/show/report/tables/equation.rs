//! A small net as equations and a table of weights, from which a reader gets its answers.
//!
//! X is an input and x its scaled value, h a hidden unit, y an output and Y the target. Hidden units
//! are numbered on through the layers.

use std::ops::Range;

use super::PrintedTable;
use crate::data::stage::{Formula, Transform};
use crate::data::{Category, Codec, Input, Quantity};
use crate::learn::Network;
use crate::math::net::{Activation, LayerWeights, Net};
use crate::math::stats::range;
use crate::model::Model;
use crate::model::export::Spelling;
use crate::text::rounded;

/// Nobody copies more from a page.
const MOST_WEIGHTS: usize = 300;
const DIGITS: usize = 7;

/// What an equation is of, and the equation.
type Row = [String; 2];

/// The equations and the weights. None unless the model is one small net on plain columns.
pub fn tables(model: &Model) -> Option<[PrintedTable; 2]> {
    let codec = &model.codec;
    let Network::Layers(net) = &model.network else { return None };
    if net.weights.len() > MOST_WEIGHTS || codec.series.is_some() || codec.pca.is_some() {
        return None;
    }
    let rows = [scalings(codec)?, units(net), answers(codec, net)?].concat();
    let caption = "The whole model, from the inputs X in their own units to the answer. It holds \
                   over the ranges that are given. The next table has b, w and v.";
    let equations = rows.into_iter().map(Vec::from).collect();
    let equations = PrintedTable::new("Equation", &["Of", "Equation"], 2, equations);
    Some([equations.captioned(caption), weights(net)])
}

fn scalings(codec: &Codec) -> Option<Vec<Row>> {
    let mut rows = Vec::new();
    for (column, input) in (1..).zip(&codec.inputs) {
        for which in 0..input.width() {
            let i = rows.len() + 1;
            let [of, formula] = match input {
                Input::Number(number) => scaling(number, column, which),
                Input::Category(category) => indicator(category, |at| input.feature(which, at))?,
            };
            rows.push([of, format!("x_{{{i}}} = {formula}")]);
        }
    }
    Some(rows)
}

/// One feature of a number, without any stage that does nothing within its range.
fn scaling(number: &Quantity, column: usize, which: usize) -> Row {
    let Quantity { name, min, max, mean, .. } = number;
    if let Some((off, on)) = number.features.blank_levels.filter(|_| which == number.formulas()) {
        return [format!("{name} is blank, and taken as {}", signed(*mean)), either(on, off)];
    }
    let mut in_range = number.clone();
    in_range.stages.retain(|stage| !stage.is_identity_between(*min, *max));
    let symbol = format!("X_{{{column}}}");
    let formula = spelling(number).spell(&in_range.formula(which, Formula::X), &[&symbol]);
    [format!("{symbol}: {name}, {} to {}", signed(*min), signed(*max)), formula]
}

fn either(on: f64, off: f64) -> String {
    format!("{} if so, and otherwise {}", signed(on), signed(off))
}

/// None unless the `feature` marks one label out from the others.
fn indicator(category: &Category, feature: impl Fn(f64) -> f64) -> Option<Row> {
    let levels = Vec::from_iter((0..category.labels.len()).map(|at| feature(at as f64)));
    let (off, on) = range(&levels);
    let marked = Vec::from_iter(levels.iter().zip(&category.labels).filter(|(at, _)| **at != off));
    let [(_, label)] = marked[..] else { return None };
    Some([format!("{} = {label}", category.name), either(on, off)])
}

/// A column that varies little about a large value needs more digits.
fn spelling(Quantity { min, max, .. }: &Quantity) -> Spelling<'static> {
    let lost = (min.abs().max(max.abs()) / (max - min)).log10().clamp(0.0, 9.0);
    Spelling::Print { digits: DIGITS + lost as usize }
}

fn signed(value: f64) -> String {
    rounded(value, DIGITS).replace('-', "−")
}

/// The numbers of each hidden layer's units, from 1.
fn hidden_units(hidden: &[LayerWeights]) -> Vec<Range<usize>> {
    let mut end = 1;
    let numbers = |layer: &LayerWeights| {
        end += layer.biases.len();
        end - layer.biases.len()..end
    };
    hidden.iter().map(numbers).collect()
}

fn units(net: &Net) -> Vec<Row> {
    let layers = net.layers();
    let (hidden, output) = layers.split_at(layers.len() - 1);
    let mut rows = Vec::new();
    for (at, units) in hidden_units(hidden).into_iter().enumerate() {
        let source = if at == 0 { 'x' } else { 'h' };
        let sum = format!("b_{{j}} + Σ_{{i}} w_{{ji}} {source}_{{i}}");
        let of = format!("hidden unit j, {} to {}", units.start, units.end - 1);
        rows.push([of, format!("h_{{j}} = {}", activated(hidden[at].activation, &sum))]);
    }
    let mut sum = String::from("b_{k}");
    if !hidden.is_empty() {
        sum += " + Σ_{j} v_{kj} h_{j}";
    }
    if hidden.is_empty() || net.shape.has_linear() {
        sum += " + Σ_{i} w_{ki} x_{i}";
    }
    rows.push(["output k".into(), format!("y_{{k}} = {}", activated(output[0].activation, &sum))]);
    rows
}

fn activated(activation: Activation, sum: &str) -> String {
    let of_n = match activation {
        Activation::Purelin => return sum.into(),
        Activation::Tansig => "tanh(n)",
        Activation::Logsig => "1 / (1 + exp(−n))",
        Activation::SlopedLogsig(slope) => &format!("1 / (1 + exp(−{slope} × n))"),
        Activation::Silu => "n / (1 + exp(−n))",
        Activation::Satlin => "min(max(n, 0), 1)",
        Activation::Gaussian => "exp(−n × n)",
        Activation::Relu => "max(n, 0)",
        Activation::Hardlim => "1 if n ≥ 0, and otherwise 0",
        Activation::Softmax => "exp(n) / Σ_{k} exp(n)",
    };
    format!("{of_n}, where n = {sum}")
}

/// From the outputs to each target, or to each class's calibrated probability.
fn answers(codec: &Codec, net: &Net) -> Option<Vec<Row>> {
    let Some(labels) = codec.labels() else {
        let answer = |(k, (target, second)): (usize, (&Quantity, usize))| {
            let outputs = [k, second + 1].map(|output| format!("y_{{{output}}}"));
            let formula = spelling(target).spell(&target.answer(Formula::X, Formula::Y), &outputs);
            [target.name.clone(), format!("Y_{{{k}}} = {formula}")]
        };
        let targets = codec.quantities().iter().zip(codec.second_outputs());
        return codec.shares().is_none().then(|| (1..).zip(targets).map(answer).collect());
    };
    let is_softmax = net.shape.layers().last()?.activation == Activation::Softmax;
    let rule = codec.class_rule().filter(|_| is_softmax)?;
    let [least, power, floor] = [rule.least_share, rule.sharpness, rule.floor].map(signed);
    let mut rows = Vec::new();
    for (k, (label, shift)) in (1..).zip(labels.iter().zip(&rule.shifts)) {
        let odds = format!("{} × max(y_{{{k}}}, {least})^{{{power}}}", signed(shift.exp()));
        rows.push([format!("class {k}: {label}"), format!("q_{{{k}}} = {odds}")]);
    }
    let rest = signed(1.0 - labels.len() as f64 * rule.floor);
    let probability = format!("P_{{k}} = {floor} + {rest} × q_{{k}} / Σ_{{k}} q_{{k}}");
    rows.push(["probability of class k".into(), probability]);
    Some(rows)
}

/// A row for each unit. Those of the last hidden layer also have their weights to the outputs.
fn weights(net: &Net) -> PrintedTable {
    let layers = net.layers();
    let (hidden, output) = layers.split_at(layers.len() - 1);
    let output = &output[0];
    let inputs = net.shape.inputs();
    let units = hidden_units(hidden);
    let inner_units = units.last().map_or(0, |last| last.start - 1);
    let mut heads = vec!["Unit".to_owned(), "b".to_owned()];
    heads.extend((1..=inputs).map(|i| format!("w from x_{{{i}}}")));
    heads.extend((1..=inner_units).map(|i| format!("w from h_{{{i}}}")));
    let first_to_output = heads.len();
    if !hidden.is_empty() {
        heads.extend((1..=output.biases.len()).map(|k| format!("v to y_{{{k}}}")));
    }

    let cell = |weight: &f64| rounded(*weight, DIGITS);
    let row = |name: String, bias: &f64, skipped: usize, weights: &[f64]| {
        let mut row = vec![name, cell(bias)];
        row.resize(row.len() + skipped, String::new());
        row.extend(weights.iter().map(cell));
        row.resize(first_to_output, String::new());
        row
    };
    let mut rows = Vec::new();
    for (at, layer) in hidden.iter().enumerate() {
        let skipped = at.checked_sub(1).map_or(0, |before| inputs + units[before].start - 1);
        for (unit, j) in units[at].clone().enumerate() {
            let mut row =
                row(format!("h_{{{j}}}"), &layer.biases[unit], skipped, &layer.weights[unit]);
            if at + 1 == hidden.len() {
                row.extend(output.weights.iter().map(|weights| cell(&weights[unit])));
            }
            rows.push(row);
        }
    }
    let direct = if hidden.is_empty() { Some(output.weights.clone()) } else { net.linear() };
    for (at, bias) in output.biases.iter().enumerate() {
        let weights = direct.as_ref().map_or(&[][..], |all| &all[at]);
        rows.push(row(format!("y_{{{}}}", at + 1), bias, 0, weights));
    }
    rows.iter_mut().for_each(|row| row.resize(heads.len(), String::new()));
    let heads = Vec::from_iter(heads.iter().map(String::as_str));
    let caption = "Each unit's bias b and weights w and v. An empty cell is no connection.";
    PrintedTable::new("Weights", &heads, 1, rows).captioned(caption)
}
