//! Inputs that give the answer away, as they were worked out from it or recorded after it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::data::codec::encode::MatchedTable;
use crate::data::error::{few, quoted};
use crate::data::{Input, Note};
use crate::math::least_squares::ProductSums;
use crate::math::stats::{correlation, deviation, evenly, mean, rank, sorted};
use crate::text::joined;

/// Fewer rows line up by chance.
const FEWEST_ROWS: usize = 10;
const MOST_ROWS: usize = 2000;
const MOST_TARGETS: usize = 20;
/// No more inputs than this are searched for the parts of a sum.
const MOST_TERMS: usize = 100;

/// An input or a target, in a sample of the training rows.
struct Sample<'a> {
    name: &'a str,
    values: Vec<f64>,
    is_number: bool,
}

/// One note on all such inputs, among these training `rows`.
pub fn note(bound: &MatchedTable, rows: &[usize]) -> Option<Note> {
    let codec = bound.codec;
    let sample =
        |values: &[f64]| evenly(rows.len(), MOST_ROWS).map(|at| values[rows[at]]).collect();
    let inputs = codec.inputs.iter().zip(&bound.inputs).map(|(input, values)| Sample {
        name: input.name(),
        values: sample(values),
        is_number: matches!(input, Input::Number(_)),
    });
    let inputs: Vec<Sample> = inputs.collect();
    let names = codec.target_names();
    let mut findings = Vec::new();
    for (name, values) in names.iter().zip(&bound.targets).take(MOST_TARGETS) {
        // Of a series or an autoencoder, the targets are inputs too.
        if rows.len() < FEWEST_ROWS || inputs.iter().any(|input| input.name == name) {
            continue;
        }
        let target = Sample { name, values: sample(values), is_number: codec.labels().is_none() };
        let finding = match codec.labels() {
            Some(labels) => telling(&target, labels, &inputs),
            None => summed(&target, &inputs).or_else(|| followed(&target, &inputs)),
        };
        findings.extend(finding.map(|finding| format!("{} {finding}", quoted(name))));
    }
    let text = format!("The target {}.", few(&findings));
    match (findings.len(), inputs.len()) {
        (0, _) => None,
        // A lone input is meant to explain the target.
        (_, 1) => Some(Note::info(text)),
        _ => Some(Note::warning(text + " If that is not known beforehand, --ignore it.")),
    }
}

/// The inputs that are all but the target itself, or its log or any such function.
fn followed(target: &Sample, inputs: &[Sample]) -> Option<String> {
    let target_ranks = ranks(&target.values);
    let if_close = |input: &Sample| {
        let r = correlation(input.values.iter().copied().zip(target.values.iter().copied()));
        let name = quoted(input.name);
        if r.abs() > 0.95 {
            return Some(format!("{name} (r = {r:.3})"));
        }
        let by_rank =
            correlation(ranks(&input.values).into_iter().zip(target_ranks.iter().copied()));
        let is_in_step = by_rank.abs() > 0.999 && target.is_number;
        is_in_step.then(|| format!("{name} (in the same order, as its log would be)"))
    };
    let close: Vec<String> =
        inputs.par_iter().filter(|input| input.is_number).filter_map(if_close).collect();
    (!close.is_empty()).then(|| format!("closely follows {}", few(&close)))
}

fn ranks(values: &[f64]) -> Vec<f64> {
    let rising = sorted(values.iter().copied());
    values.iter().map(|&value| if value.is_nan() { value } else { rank(&rising, value) }).collect()
}

/// The inputs that the target is a sum, a difference or a mean of.
fn summed(target: &Sample, inputs: &[Sample]) -> Option<String> {
    let terms: Vec<&Sample> =
        inputs.iter().filter(|input| input.is_number).take(MOST_TERMS).collect();
    let columns: Vec<&Sample> = terms.iter().copied().chain([target]).collect();
    let present = |column: &Sample| {
        Vec::from_iter(column.values.iter().copied().filter(|value| !value.is_nan()))
    };
    let means: Vec<f64> = columns.iter().map(|column| mean(present(column))).collect();
    let sums = ProductSums::of(columns.len(), 0..target.values.len(), |row, values| {
        for ((value, column), mean) in values.iter_mut().zip(&columns).zip(&means) {
            *value = column.values[row] - mean;
        }
    });
    let fit = sums.fit(terms.len(), &Vec::from_iter(0..terms.len()));
    let spread = deviation(&target.values);
    let is_exact = fit.variance.sqrt() < 0.01 * spread && sums.rows() >= terms.len() + FEWEST_ROWS;
    let mut parts: Vec<(&Sample, f64)> = terms.into_iter().zip(fit.slopes).collect();
    parts.retain(|(term, slope)| slope.abs() * deviation(&present(term)) > 0.01 * spread);
    let all_weigh =
        |weight: f64| parts.iter().all(|(_, slope)| (slope.abs() / weight - 1.0).abs() < 0.02);
    let names = parts.iter().map(|(term, _)| quoted(term.name)).collect();
    let is_sum =
        is_exact && parts.len() > 1 && (all_weigh(1.0) || all_weigh(1.0 / parts.len() as f64));
    is_sum.then(|| format!("is made up of {}", joined(names, "and")))
}

/// The inputs that tell one class from all the others by a label, or by being blank or zero.
fn telling(target: &Sample, labels: &[String], inputs: &[Sample]) -> Option<String> {
    let if_telling = |input: &Sample| {
        let state = |value: f64| match value {
            _ if value.is_nan() => -1,
            _ if input.is_number => i64::from(value != 0.0),
            label => label as i64,
        };
        // For each state: the one class that its rows are of, if there is just one.
        let mut class_of = BTreeMap::new();
        for (&value, &class) in input.values.iter().zip(&target.values) {
            class_of.entry(state(value)).or_insert(Some(class)).take_if(|first| *first != class);
        }
        let rows = || input.values.iter().zip(&target.values);
        let is_told = |&class: &f64| {
            let mut of_class = rows().filter(|&(_, &actual)| actual == class);
            let count = of_class.clone().count();
            let are_enough =
                count.min(target.values.len() - count) >= FEWEST_ROWS.max(2 * class_of.len());
            are_enough && of_class.all(|(&value, _)| class_of[&state(value)] == Some(class))
        };
        let class = class_of.values().flatten().copied().find(is_told)?;
        Some(format!(
            "{} (which tells {} without fail)",
            quoted(input.name),
            quoted(&labels[class as usize])
        ))
    };
    let telling: Vec<String> = inputs.par_iter().filter_map(if_telling).collect();
    if telling.is_empty() {
        return followed(target, inputs).filter(|_| labels.len() == 2);
    }
    Some(format!("closely follows {}", few(&telling)))
}
