//! A simulator as a step function with its state, in C, Python and MATLAB.
//!
//! The function's *memory* is the features of the present row, followed by the state. The state
//! holds the features of earlier rows and then each member's signals, all newest first.

use std::iter::repeat_n;

use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use super::Language;
use crate::data::stage::{Formula, Function};
use crate::data::{Codec, Input, Quantity};
use crate::math::stats::median;
use crate::math::system::{Simulator, System};
use crate::model::export::precision::Precision;
use crate::model::export::program::Program;

/// The length of the run on which single precision is tried, and how long its inputs stay put.
const TRIAL_ROWS: usize = 10_000;
const HOLDS: [usize; 5] = [1, 3, 10, 30, 200];

/// One of the simulator's nets, as the templates take it.
#[derive(Serialize)]
struct TemplateNet {
    /// Where each of the net's inputs lies in the memory.
    taps: Vec<usize>,
    /// Where its signals begin in the state, and how many numbers they take.
    first: usize,
    size: usize,
    /// A row for each unit: the weights on the taps, then the bias.
    hidden: Vec<Vec<f64>>,
    /// A row for each signal: the weights on the taps, the bias, then the weights on the units.
    output: Vec<Vec<f64>>,
    /// A row for each signal: how far it moves for an error in each output.
    gains: Vec<Vec<f64>>,
    /// The limits that each signal is kept within.
    lows: Vec<f64>,
    highs: Vec<f64>,
}

impl TemplateNet {
    /// `first` is where its signals begin in the state.
    fn of(system: &System, features: usize, first: usize) -> Self {
        let wiring = &system.wiring;
        let signals = wiring.signals();
        let mut taps = Vec::new();
        for tap in &wiring.feedback {
            taps.push(features + first + (tap.delay - 1) * signals + tap.source);
        }
        for tap in &wiring.drive {
            taps.push(tap.delay * features + tap.source);
        }

        let [mut hidden, mut on_units] = system.unit_parts();
        if hidden.is_empty() {
            // C has no empty arrays.
            hidden.push(vec![0.0; wiring.taps() + 1]);
            on_units.fill(vec![0.0]);
        }
        let rows = system.linear_part().into_iter().zip(on_units);
        let output = rows.map(|(on_taps, on_units)| [on_taps, on_units].concat()).collect();

        // An output is corrected by the whole of its own error.
        let unit_row =
            |output: usize| (0..wiring.outputs).map(|at| f64::from(at == output)).collect();
        let gains = (0..wiring.outputs).map(unit_row).chain(system.gains.iter().cloned()).collect();
        let (lows, highs) = system.limits.iter().copied().unzip();
        Self { taps, first, size: signals * wiring.depth(), hidden, output, gains, lows, highs }
    }

    /// Puts its next signals at the head of its part of the state.
    fn step(&self, memory: &[f64], state: &mut [f64], precision: Precision) {
        let mut values = Vec::from_iter(self.taps.iter().map(|&tap| memory[tap]).chain([1.0]));
        let tanh = Formula::X.through(Function::Tanh);
        let sums =
            Vec::from_iter(self.hidden.iter().map(|unit| precision.add_dot(0.0, unit, &values)));
        values.extend(sums.into_iter().map(|sum| precision.value(&tanh, &|_| sum)));
        let signals = &mut state[self.first..][..self.size];
        signals.rotate_right(self.output.len());
        for (at, weights) in self.output.iter().enumerate() {
            signals[at] =
                precision.add_dot(0.0, weights, &values).max(self.lows[at]).min(self.highs[at]);
        }
    }
}

/// A simulator as the templates take it.
#[derive(Serialize)]
pub struct StepFunction<'a> {
    #[serde(skip)]
    codec: &'a Codec,
    members: Vec<TemplateNet>,
    /// The state at rest.
    rest: Vec<f64>,
    /// How much of the state is the features of earlier rows.
    earlier: usize,
    warm_up: usize,
}

impl<'a> StepFunction<'a> {
    /// Lays out its state.
    pub fn of(simulator: &Simulator, codec: &'a Codec) -> Self {
        let taps = simulator.members.iter().flat_map(|system| &system.wiring.drive);
        let longest_delay = taps.map(|tap| tap.delay).max().unwrap_or(0);
        let mut rest = simulator.rest.repeat(longest_delay);
        let earlier = rest.len();
        let mut members = Vec::new();
        for system in &simulator.members {
            members.push(TemplateNet::of(system, codec.feature_count(), rest.len()));
            rest.extend(system.settled(&simulator.rest).repeat(system.wiring.depth()));
        }
        Self { codec, members, rest, earlier, warm_up: simulator.warm_up }
    }

    /// The outputs of a run from rest, as the C computes them in the program's precision. Each of
    /// the first `levels` of the inputs is held for its own while, so that errors can build up.
    pub fn free_run(&self, program: &Program, levels: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let mut state = self.rest.clone();
        let step = |inputs: &Vec<f64>| {
            let memory = [&program.run(inputs)[..], &state].concat();
            state[..self.earlier].copy_from_slice(&memory[..self.earlier]);
            for member in &self.members {
                member.step(&memory, &mut state, program.precision);
            }
            let output = |(at, target): (usize, &Quantity)| {
                let mut answers =
                    Vec::from_iter(self.members.iter().map(|own| state[own.first + at]));
                let scaled = median(&mut answers);
                program.precision.value(&target.decode(Formula::X), &|_| scaled)
            };
            self.codec.quantities().iter().enumerate().map(output).collect()
        };
        let held = levels.iter().zip(HOLDS.iter().cycle());
        held.flat_map(|(level, &rows)| repeat_n(level, rows)).take(TRIAL_ROWS).map(step).collect()
    }
}

impl Language {
    /// One source file with the step function. `program` describes its inputs and outputs.
    pub fn write_simulator(self, program: &Program, function: &StepFunction, name: &str) -> String {
        let codec = function.codec;
        let spell = |formula: Formula| self.spelling(program, name).spell(&formula, &["x"]);
        let mut scale_inputs = Vec::new();
        for input in &codec.inputs {
            match input {
                Input::Number(number) => scale_inputs.extend(
                    (0..number.formulas()).map(|which| spell(number.formula(which, Formula::X))),
                ),
                Input::Category(_) => scale_inputs.extend(vec![spell(Formula::X); input.width()]),
            }
        }
        let mut scale_outputs = Vec::new();
        let mut unscale_outputs = Vec::new();
        for target in codec.quantities() {
            scale_outputs.push(spell(target.encode(Formula::X)));
            unscale_outputs.push(spell(target.decode(Formula::X)));
        }

        let template = match self {
            Self::C => concat!(
                include_str!("templates/header.c.jinja"),
                include_str!("templates/step.c.jinja"),
                include_str!("templates/body.c.jinja"),
            ),
            Self::Python => include_str!("templates/step.python.jinja"),
            Self::Matlab => include_str!("templates/step.matlab.jinja"),
        };
        let values = context! {
            name,
            about => self.about(program),
            reading => self.reading(program, name),
            scale_inputs,
            scale_outputs,
            unscale_outputs,
            ..Value::from(Serde(function))
        };
        self.render(template, program, self.spelling(program, name), values)
    }
}
